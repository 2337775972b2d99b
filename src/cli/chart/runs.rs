//! The runs that a chart against k shows: those in the files that `bench --csv` writes, or those that `plan` predicts.

use super::table::CsvTable;
use crate::cli::print::{counted, grouped, metric};
use crate::{Result, Size};

/// The columns of the phases, in the order in which they are stacked.
const PHASES: [&str; 5] =
    ["compute_seconds", "decode_seconds", "encode_seconds", "read_wait_seconds", "write_wait_seconds"];

/// The cell updates to which the times are scaled, if benchmarks of different work are compared.
const COMMON_UPDATES: f64 = 1e12;

pub struct Runs {
    /// A few lines that say what the runs have in common.
    pub details: Vec<String>,
    /// The title of the axis of time.
    pub quantity: &'static str,
    pub series: Vec<Series>,
}

/// Runs that differ only in k.
pub struct Series {
    /// The file and the settings that set the series apart from the others. It is empty if there are no others.
    pub name: String,
    /// The runs by rising k, and then any that chose its own k.
    pub runs: Vec<TimedRun>,
    /// The number of the benchmark that the series is from.
    source: usize,
    setup: Setup,
}

pub struct TimedRun {
    pub k: f64,
    pub is_auto: bool,
    pub measured: Option<Measured>,
    /// The predicted times, unless the run is from a file that lacks them.
    pub model: Option<Model>,
}

pub struct Measured {
    pub seconds: f64,
    /// The seconds of computing, decoding, encoding, waiting to read and waiting to write.
    pub phases: Vec<f64>,
}

/// Predicted seconds.
#[derive(Clone, Copy)]
pub struct Model {
    pub all: f64,
    pub io: f64,
    pub compute: f64,
}

/// The settings of a run, apart from k.
#[derive(PartialEq)]
pub struct Setup {
    pub codec: String,
    pub io: String,
    /// The cap on I/O in bytes a second, or `Some(None)` for none. It is `None` if the file does not say.
    pub io_limit: Option<Option<f64>>,
    pub kernel: String,
    pub threads: u64,
}

/// The runs of one board on one machine.
struct Source {
    name: String,
    /// The board and the generations in words, and the cell updates that they come to.
    work: (String, f64),
    machine: String,
    series: Vec<(Setup, Vec<TimedRun>)>,
}

impl Runs {
    pub fn are_in(table: &CsvTable) -> bool {
        table.find("k").is_some() && table.find("seconds").is_some()
    }

    /// Reads one benchmark or several, each with the name of its file.
    pub fn read(tables: impl IntoIterator<Item = Result<(String, CsvTable)>>) -> Result<Self> {
        let sources =
            tables.into_iter().map(|table| table.and_then(|(name, table)| Source::read(name, table)));
        Ok(Self::new(sources.collect::<Result<_>>()?))
    }

    pub fn predicted(
        size: Size,
        generations: u64,
        machine: String,
        series: impl Iterator<Item = (Setup, Vec<TimedRun>)>,
    ) -> Self {
        let work = describe_work("", size, generations);
        Self::new(vec![Source { name: String::new(), work, machine, series: series.collect() }])
    }

    fn new(sources: Vec<Source>) -> Self {
        let is_same_work = sources.iter().all(|source| source.work == sources[0].work);
        let is_scaled = sources.iter().any(|source| source.work.1 != sources[0].work.1);
        let all_words: Vec<_> =
            sources.iter().flat_map(|source| &source.series).map(|(setup, _)| setup.words()).collect();
        let is_common = |words: &String| all_words.iter().all(|own| own.contains(words));

        let mut details = Vec::from_iter(is_same_work.then(|| sources[0].work.0.clone()));
        details.push(listed(all_words[0].iter().filter(|words| is_common(words))));
        let is_alone = sources.len() == 1;
        let mut series = Vec::new();
        for (number, Source { name, work: (work, updates), machine, series: own }) in
            sources.into_iter().enumerate()
        {
            let facts =
                [machine].into_iter().chain((!is_same_work).then_some(work)).filter(|fact| !fact.is_empty());
            details.extend(facts.map(|fact| if is_alone { fact } else { format!("{name}: {fact}") }));
            let name = if is_alone { String::new() } else { name };
            for (setup, mut runs) in own {
                runs.sort_by(|a, b| a.is_auto.cmp(&b.is_auto).then(a.k.total_cmp(&b.k)));
                if is_scaled {
                    runs.iter_mut().for_each(|run| run.scale(COMMON_UPDATES / updates.max(1.0)));
                }
                let words = setup.words();
                let name = listed([&name].into_iter().chain(words.iter().filter(|words| !is_common(words))));
                series.push(Series { name, runs, source: number, setup });
            }
        }
        details.retain(|line| !line.is_empty());
        Self {
            details,
            quantity: if is_scaled { "time for a trillion cell updates" } else { "time" },
            series,
        }
    }

    pub fn all(&self) -> impl Iterator<Item = &TimedRun> + Clone {
        self.series.iter().flat_map(|series| &series.runs)
    }
}

impl Series {
    /// Returns whether two series have the same machine, kernel and threads.
    pub fn computes_like(&self, other: &Self) -> bool {
        let key = |Self { source, setup, .. }: &Self| (*source, setup.kernel.clone(), setup.threads);
        key(self) == key(other)
    }
}

impl TimedRun {
    fn scale(&mut self, factor: f64) {
        let measured = self.measured.iter_mut().flat_map(|it| it.phases.iter_mut().chain([&mut it.seconds]));
        let predicted = self.model.iter_mut().flat_map(|Model { all, io, compute }| [all, io, compute]);
        measured.chain(predicted).for_each(|seconds| *seconds *= factor);
    }
}

impl Setup {
    fn words(&self) -> [String; 5] {
        let limit = match self.io_limit {
            Some(Some(limit)) => format!("capped at {}", metric(limit, "B/s")),
            Some(None) => "no cap on I/O".into(),
            None => String::new(),
        };
        [
            format!("codec {}", self.codec),
            format!("I/O by {}", self.io),
            limit,
            format!("kernel {}", self.kernel),
            counted(self.threads, "thread", "threads"),
        ]
    }
}

impl Source {
    fn read(name: String, mut table: CsvTable) -> Result<Self> {
        let mut series: Vec<(Setup, Vec<TimedRun>)> = Vec::new();
        let mut first = None;
        while table.next_row()? {
            let row = BenchRow(&table);
            let setup = row.setup()?;
            let work = row.work()?;
            if first.get_or_insert_with(|| (work.clone(), row.optional_text("machine"))).0 != work {
                return Err(
                    table.fault(format!("a benchmark is of one board, but this also has: {}", work.0))
                );
            }
            match series.iter_mut().find(|(own, _)| *own == setup) {
                Some((_, runs)) => runs.push(row.run()?),
                None => series.push((setup, vec![row.run()?])),
            }
        }
        let (work, machine) = first.ok_or_else(|| table.fault("it has no runs"))?;
        Ok(Self { name, work, machine, series })
    }
}

/// Returns a board and its generations in words, and the cell updates that they come to.
fn describe_work(input: &str, size: Size, generations: u64) -> (String, f64) {
    let sides = format!("{} × {}", grouped(size.width), grouped(size.height));
    let words = listed(&[input.into(), sides, counted(generations, "generation", "generations")]);
    (words, size.cells() as f64 * generations as f64)
}

fn listed<'a>(parts: impl IntoIterator<Item = &'a String>) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).cloned().collect::<Vec<_>>().join(", ")
}

/// The current row of a table. The columns that are read as optional were not written by every release.
struct BenchRow<'a>(&'a CsvTable);

impl BenchRow<'_> {
    fn work(&self) -> Result<(String, f64)> {
        let size = Size::new(self.count("width")?, self.count("height")?);
        let generations =
            self.count(if self.0.find("generations").is_some() { "generations" } else { "generation" })?;
        Ok(describe_work(&self.optional_text("input"), size, generations))
    }

    fn setup(&self) -> Result<Setup> {
        let limit = self.optional_number("io_limit")?;
        Ok(Setup {
            codec: self.text("codec")?,
            io: self.text("io")?,
            io_limit: self.0.find("io_limit").map(|_| limit),
            kernel: self.text("kernel")?,
            threads: self.count("threads")?,
        })
    }

    fn run(&self) -> Result<TimedRun> {
        let all = self.optional_number("predicted_seconds")?;
        let io = self.optional_number("predicted_io_seconds")?;
        let compute = self.optional_number("predicted_compute_seconds")?;
        let phases = PHASES.iter().map(|title| self.number(title)).collect::<Result<_>>()?;
        Ok(TimedRun {
            k: self.count("k")?.max(1) as f64,
            is_auto: self.is_auto()?,
            measured: Some(Measured { seconds: self.number("seconds")?, phases }),
            model: all.zip(io).zip(compute).map(|((all, io), compute)| Model { all, io, compute }),
        })
    }

    fn is_auto(&self) -> Result<bool> {
        let Some(column) = self.0.find("auto") else { return Ok(false) };
        self.0.text(column).to_lowercase().parse().map_err(|_| self.0.unexpected(column, "true or false"))
    }

    fn text(&self, title: &str) -> Result<String> {
        Ok(self.0.text(self.0.column(title, "bench")?))
    }

    fn optional_text(&self, title: &str) -> String {
        self.text(title).unwrap_or_default()
    }

    fn number(&self, title: &str) -> Result<f64> {
        self.0.number(self.0.column(title, "bench")?)
    }

    fn optional_number(&self, title: &str) -> Result<Option<f64>> {
        self.0.optional_number(self.0.find(title))
    }

    fn count(&self, title: &str) -> Result<u64> {
        Ok(self.0.count(self.0.column(title, "bench")?)? as u64)
    }
}
