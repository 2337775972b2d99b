//! Timing real runs on real files.

use super::forecast::Forecast;
use super::planner::Planner;
use crate::base::{Error, Result, Setting, Within, reject_if};
use crate::run::cost::{Estimate, Machine};
use crate::run::engine::{Engine, Goal};
use crate::run::{Report, Run, Settings, Timing};
use crate::store::format::{Input, Output};
use crate::store::storage::{IoMethod, PrivateFolder, scratch_folder};
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Times one board through the same generations in several ways, each from a file to a file.
///
/// Every board is synced, and dropped from the page cache before it is read. A trial's input and output are in its
/// [scratch codec](Run::scratch_codec), which may be one of your own.
///
/// ```
/// use rowlife::{Bench, Input, Run, Size, Soup, codec::Zstd};
/// let run = Run::new(Input::soup(Soup::new(Size::new(512, 512), 0.5, 1)?)).generations(8);
/// let bench = Bench::new(run).trial(|run| run.k(1).scratch_codec(Zstd)).trial(|run| run.k(8).scratch_codec(Zstd));
/// for trial in bench.execute()? {
///     println!("{} s, where {} s was predicted", trial.median.seconds, trial.predicted.seconds);
/// }
/// # Ok::<(), rowlife::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Bench {
    run: Run,
    ways: Vec<Settings>,
    repeats: usize,
    on_round: Option<Arc<dyn Fn(usize) + Send + Sync>>,
}

impl fmt::Debug for Bench {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Bench")
            .field("run", &self.run)
            .field("trials", &self.ways.len())
            .finish_non_exhaustive()
    }
}

/// One way of running, and what it took.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Trial {
    /// The generations in each pass, at most as many as the run has. It is `None` if the run chose its own k.
    pub k: Option<u64>,
    /// The name of the codec of all its boards.
    pub codec: String,
    /// The method by which its boards were read and written.
    pub io: IoMethod,
    /// The cap on reads plus writes, in bytes a second.
    pub io_limit: Option<u64>,
    /// The seconds of each repeat, fastest first.
    pub seconds: Vec<f64>,
    /// The report of the repeat with the median time. With an even number of repeats, its times are the means
    /// of the middle two.
    pub median: Report,
    /// The prediction of a [`Planner`], which is made without seeing the measured times.
    pub predicted: Estimate,
    /// The measured rates that the prediction rests on.
    pub machine: Machine,
    /// Whether reading and writing its boards took longer than stepping them, as timed or at the machine's
    /// rates.
    pub is_io_bound: bool,
}

/// The report and the forecast of one run in each round.
#[derive(Clone, Default)]
struct Record {
    reports: Vec<Report>,
    forecasts: Vec<Forecast>,
}

impl Bench {
    /// Creates a benchmark of the input and the generations of `run`, in its scratch folder. Each trial
    /// starts from the other settings of `run`.
    pub fn new(run: Run) -> Self {
        Self { run, ways: Vec::new(), repeats: 3, on_round: None }
    }

    /// Adds a way of running: the run with another k, scratch codec, I/O method or limit, kernel or number of
    /// threads. A trial that comes to the same as an earlier one is left out.
    pub fn trial(mut self, change: impl FnOnce(Run) -> Run) -> Self {
        let mut way = change(self.run.clone()).cold_cache(true).engine(Engine::Stream).settings;
        way.k = way.k.map(|k| k.min(self.run.goal.generations.max(1)));
        let is_same = |other: &Settings| {
            is_on_same_machine(other, &way) && (other.k, other.io_limit) == (way.k, way.io_limit)
        };
        if !self.ways.iter().any(is_same) {
            self.ways.push(way);
        }
        self
    }

    /// Sets how many times each trial is made. The default is 3.
    pub fn repeats(self, repeats: usize) -> Self {
        Self { repeats, ..self }
    }

    /// Calls `listener` with the number of each round of trials as the round starts, counting from 1.
    pub fn on_round(self, listener: impl Fn(usize) + Send + Sync + 'static) -> Self {
        Self { on_round: Some(Arc::new(listener)), ..self }
    }

    /// Predicts and times every trial, and returns the results in the order in which the trials were added.
    ///
    /// # Errors
    /// If there is no trial, any trial fails, or two give different cells.
    pub fn execute(&self) -> Result<Vec<Trial>> {
        self.run.check_only("a bench", &[Setting::Generations, Setting::K])?;
        let settings = &self.run.settings;
        reject_if!(
            self.ways.is_empty() || self.repeats == 0,
            "a bench needs at least one trial, made at least once"
        );
        self.ways.iter().try_for_each(Settings::check)?;
        let parent = scratch_folder(settings.scratch.folder.as_deref(), None)?;
        let folder = PrivateFolder::new(&parent)?;
        let output = folder.path().join("out.board");
        let (inputs, notes) = self.store_inputs(folder.path())?;
        let runs: Vec<Run> =
            self.ways.iter().zip(inputs).map(|(way, input)| self.run_of(way, input, &output)).collect();
        let records = self.time(&runs, &output)?;
        Ok(self.ways.iter().zip(records).map(|(way, record)| Trial::new(way, record, &notes)).collect())
    }

    /// Writes the input once in each codec. It returns an input for each way of running, and the notes on the
    /// original.
    fn store_inputs(&self, folder: &Path) -> Result<(Vec<Input>, Vec<String>)> {
        let mut notes = Vec::new();
        let mut inputs: Vec<Input> = Vec::new();
        for (number, way) in self.ways.iter().enumerate() {
            let codec = &way.scratch.codec;
            if let Some(earlier) =
                self.ways[..number].iter().position(|other| other.scratch.codec.name() == codec.name())
            {
                inputs.push(inputs[earlier].clone());
                continue;
            }
            let path = folder.join(format!("in-{number}.board"));
            // The run's own input may be a pipe, or slow to parse.
            let from = inputs.first().unwrap_or(&self.run.input).clone();
            let settings = Settings { io_limit: None, k: None, ..way.clone() };
            let copy = Run { settings, ..Run::new(from) }.checkpoint_every(None);
            notes.extend(copy.output(Output::file(&path).codec(codec.clone())).execute()?.notes);
            inputs.push(Input::file(path).codec(codec.clone()));
        }
        Ok((inputs, notes))
    }

    fn run_of(&self, way: &Settings, input: Input, output: &Path) -> Run {
        let run =
            Run { goal: Goal::after(self.run.goal.generations), settings: way.clone(), ..Run::new(input) };
        let folder = output.parent().map_or_else(PathBuf::new, Path::to_owned);
        run.output(Output::file(output).codec(way.scratch.codec.clone()))
            .scratch(folder)
            .checkpoint_every(None)
    }

    /// Times each run in every round. A round has all the runs and their forecasts, so that a slow spell of
    /// the machine does not fall on one k or on the model alone.
    fn time(&self, runs: &[Run], output: &Path) -> Result<Vec<Record>> {
        let mut records = vec![Record::default(); runs.len()];
        let mut digest = None;
        for round in 1..=self.repeats {
            self.on_round.iter().for_each(|listener| listener(round));
            for ((run, forecast), record) in runs.iter().zip(forecasts_of(runs)?).zip(&mut records) {
                let report = run.execute()?;
                std::fs::remove_file(output).cannot("remove", output)?;
                if *digest.get_or_insert(report.digest) != report.digest {
                    return Err(Error::data(format!(
                        "the run with k = {} and the codec `{}` gave other cells than the first; the codec, this machine or rowlife is faulty",
                        report.k,
                        run.settings.scratch.codec.name()
                    )));
                }
                record.reports.push(report);
                record.forecasts.push(forecast);
            }
        }
        Ok(records)
    }
}

/// Returns a forecast for each run. Runs that differ only in k or the I/O limit share their measurements.
fn forecasts_of(runs: &[Run]) -> Result<Vec<Forecast>> {
    let mut forecasts: Vec<Forecast> = Vec::new();
    for (number, run) in runs.iter().enumerate() {
        let earlier =
            runs[..number].iter().position(|other| is_on_same_machine(&other.settings, &run.settings));
        let mut forecast = match earlier {
            Some(earlier) => forecasts[earlier].clone(),
            None => Planner::new(run.clone()).forecast()?.0,
        };
        forecast.work.io_limit = run.settings.io_limit;
        forecasts.push(forecast);
    }
    Ok(forecasts)
}

/// Returns whether two ways of running would measure the same rates.
fn is_on_same_machine(a: &Settings, b: &Settings) -> bool {
    let key =
        |way: &Settings| (way.io, way.resources.kernel, way.resources.threads.most(), way.resources.memory);
    key(a) == key(b) && a.scratch.codec.name() == b.scratch.codec.name()
}

impl Trial {
    fn new(way: &Settings, Record { mut reports, mut forecasts }: Record, notes: &[String]) -> Self {
        forecasts.sort_by(|a, b| a.machine.updates_per_second.total_cmp(&b.machine.updates_per_second));
        let forecast = &forecasts[forecasts.len() / 2];
        reports.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        let mut median = mean(&reports[(reports.len() - 1) / 2], &reports[reports.len() / 2]);
        median.notes.extend_from_slice(notes);
        let time = median.timing;
        let moving = forecast.work.io_seconds(
            &forecast.machine,
            median.bytes_read as f64,
            median.bytes_written as f64,
        );
        let auto = || forecast.auto().unwrap_or_else(|| forecast.with_k(median.k));
        Self {
            k: way.k,
            codec: way.scratch.codec.name().into(),
            io: way.io,
            io_limit: way.io_limit,
            seconds: reports.iter().map(|report| report.seconds).collect(),
            predicted: way.k.map_or_else(auto, |k| forecast.with_k(k)),
            machine: forecast.machine,
            is_io_bound: moving.max(time.read_wait + time.decode + time.encode + time.write_wait)
                > time.compute,
            median,
        }
    }
}

/// Returns the first of two reports of one run, with the mean of their times.
fn mean(a: &Report, b: &Report) -> Report {
    let seconds = a.seconds.midpoint(b.seconds);
    let of = |phase: fn(&Timing) -> f64| phase(&a.timing).midpoint(phase(&b.timing));
    let timing = Timing {
        read_wait: of(|time| time.read_wait),
        decode: of(|time| time.decode),
        compute: of(|time| time.compute),
        encode: of(|time| time.encode),
        write_wait: of(|time| time.write_wait),
        halo_wait: of(|time| time.halo_wait),
    };
    Report {
        seconds,
        cell_updates_per_second: a.cell_updates_per_second * a.seconds / seconds,
        timing,
        ..a.clone()
    }
}
