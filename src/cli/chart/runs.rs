//! The runs in the file that `bench --csv` writes.

use super::table::CsvTable;
use crate::Result;
use crate::cli::print::{counted, grouped, metric};

/// The columns of the phases, in the order in which they are stacked.
const PHASES: [&str; 5] =
    ["compute_seconds", "decode_seconds", "encode_seconds", "read_wait_seconds", "write_wait_seconds"];

/// The runs of one benchmark, which are all of one board.
pub struct Runs {
    /// A few lines that say what the runs have in common.
    pub details: Vec<String>,
    pub series: Vec<Series>,
}

/// Runs that differ only in k.
pub struct Series {
    /// The settings that set the series apart from the others. It is empty if there are no others.
    pub name: String,
    /// The runs by rising k, and then any that chose its own k.
    pub runs: Vec<TimedRun>,
    way: Way,
}

pub struct TimedRun {
    pub k: f64,
    pub is_auto: bool,
    pub seconds: f64,
    /// The seconds of computing, decoding, encoding, waiting to read and waiting to write.
    pub phases: Vec<f64>,
    /// The predicted times, if the file has them.
    pub model: Option<Model>,
}

/// Predicted seconds.
#[derive(Clone, Copy)]
pub struct Model {
    pub all: f64,
    pub io: f64,
    pub compute: f64,
}

/// The codec, the I/O method, the I/O limit, the kernel and the threads, in words.
type Way = [String; 5];

impl Runs {
    pub fn are_in(table: &CsvTable) -> bool {
        table.find("k").is_some() && table.find("seconds").is_some()
    }

    pub fn read(mut table: CsvTable) -> Result<Self> {
        let mut series: Vec<Series> = Vec::new();
        let mut first: Option<(String, String)> = None;
        while table.next_row()? {
            let row = BenchRow(&table);
            let work = row.work()?;
            if first.get_or_insert_with(|| (work.clone(), row.optional_text("machine"))).0 != work {
                return Err(table.fault(format!("a chart is of one board, but this also has: {work}")));
            }
            let way = row.way()?;
            match series.iter_mut().find(|series| series.way == way) {
                Some(series) => series.runs.push(row.run()?),
                None => series.push(Series { name: String::new(), runs: vec![row.run()?], way }),
            }
        }
        let (work, machine) = first.ok_or_else(|| table.fault("it has no runs"))?;
        let common = series[0]
            .way
            .clone()
            .into_iter()
            .filter(|words| series.iter().all(|own| own.way.contains(words)));
        let common: Vec<String> = common.collect();
        for own in &mut series {
            own.name = listed(own.way.iter().filter(|words| !common.contains(words)));
            own.runs.sort_by(|a, b| a.is_auto.cmp(&b.is_auto).then(a.k.total_cmp(&b.k)));
        }
        let mut details = vec![work, listed(&common), machine];
        details.retain(|line| !line.is_empty());
        Ok(Self { details, series })
    }

    pub fn all(&self) -> impl Iterator<Item = &TimedRun> + Clone {
        self.series.iter().flat_map(|series| &series.runs)
    }
}

impl Series {
    /// Returns whether two series have the same kernel and threads.
    pub fn computes_like(&self, other: &Self) -> bool {
        self.way[3..] == other.way[3..]
    }
}

fn listed<'a>(parts: impl IntoIterator<Item = &'a String>) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).cloned().collect::<Vec<_>>().join(", ")
}

/// The current row of a table. The columns that are read as optional were not written by every release.
struct BenchRow<'a>(&'a CsvTable);

impl BenchRow<'_> {
    fn work(&self) -> Result<String> {
        let size = format!("{} × {}", grouped(self.count("width")?), grouped(self.count("height")?));
        let generations =
            self.count(if self.0.find("generations").is_some() { "generations" } else { "generation" })?;
        Ok(listed(&[self.optional_text("input"), size, counted(generations, "generation", "generations")]))
    }

    fn way(&self) -> Result<Way> {
        let limit = match self.optional_number("io_limit")? {
            Some(limit) => format!("capped at {}", metric(limit, "B/s")),
            None if self.0.find("io_limit").is_some() => "no cap on I/O".into(),
            None => String::new(),
        };
        Ok([
            format!("codec {}", self.text("codec")?),
            format!("I/O by {}", self.text("io")?),
            limit,
            format!("kernel {}", self.text("kernel")?),
            counted(self.count("threads")?, "thread", "threads"),
        ])
    }

    fn run(&self) -> Result<TimedRun> {
        let all = self.optional_number("predicted_seconds")?;
        let io = self.optional_number("predicted_io_seconds")?;
        let compute = self.optional_number("predicted_compute_seconds")?;
        Ok(TimedRun {
            k: self.count("k")?.max(1) as f64,
            is_auto: self.is_auto()?,
            seconds: self.number("seconds")?,
            phases: PHASES.iter().map(|title| self.number(title)).collect::<Result<_>>()?,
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
