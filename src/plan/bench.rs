//! Timing real runs on real files.

use super::forecast::Forecast;
use super::load::processor_share;
use super::planner::{Planner, has_same_rates};
use crate::base::{Error, Result, Setting, Within, reject_if};
use crate::run::cost::{Estimate, Machine};
use crate::run::engine::{Engine, Goal, Listener};
use crate::run::{Report, Run, Settings, Timing};
use crate::store::format::{Input, Output};
use crate::store::storage::{IoMethod, PrivateFolder, scratch_folder};
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

/// The time of a run after which the load on the machine is looked at again.
const LONG_RUN_SECONDS: f64 = 0.5;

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
    on_progress: Listener<BenchProgress>,
}

impl fmt::Debug for Bench {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Bench")
            .field("run", &self.run)
            .field("trials", &self.ways.len())
            .finish_non_exhaustive()
    }
}

/// The run that a [`Bench`] is about to make.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BenchProgress {
    /// The number of this run, counting from 1.
    pub run: usize,
    /// The number of all the runs: the trials times their repeats.
    pub runs: usize,
    /// The generations in each pass of this run, unless it chooses them.
    pub k: Option<u64>,
    /// The time that this run and the rest should take, by the times so far and the predictions for the others.
    pub seconds_left: f64,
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
    /// of the middle two. Its notes say if the machine was busy, or if the cap is above the disk's own rate.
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
        Self { run, ways: Vec::new(), repeats: 3, on_progress: None }
    }

    /// Adds a way of running: the run with another k, scratch codec, I/O method or limit, kernel or number of
    /// threads. A trial that comes to the same as an earlier one is left out.
    pub fn trial(mut self, change: impl FnOnce(Run) -> Run) -> Self {
        let mut way = change(self.run.clone()).cold_cache(true).engine(Engine::Stream).settings;
        way.k = way.k.map(|k| k.min(self.run.goal.generations.max(1)));
        let as_run = |way: &Settings| Run { settings: way.clone(), ..self.run.clone() };
        let is_same = |other: &Settings| {
            has_same_rates(&as_run(other), &as_run(&way))
                && (other.k, other.io_limit) == (way.k, way.io_limit)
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

    /// Calls `listener` before each run.
    pub fn on_progress(self, listener: impl Fn(BenchProgress) + Send + Sync + 'static) -> Self {
        Self { on_progress: Some(Arc::new(listener)), ..self }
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
        let forecasts = records.iter().flat_map(|record| &record.forecasts);
        let shares: Vec<f64> = forecasts.map(|forecast| forecast.machine.processor_share).collect();
        let share = shares.iter().sum::<f64>() / shares.len() as f64;
        Ok(self
            .ways
            .iter()
            .zip(records)
            .map(|(way, record)| Trial::new(way, record, share, &notes))
            .collect())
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
        let planners: Vec<Planner> = runs.iter().cloned().map(Planner::new).collect();
        let mut records = vec![Record::default(); runs.len()];
        let mut digest = None;
        for round in 0..self.repeats {
            let start = Instant::now();
            let forecasts = Planner::forecast_each(&planners)?;
            let forecasting_seconds = start.elapsed().as_secs_f64();
            records.iter_mut().zip(forecasts).for_each(|(record, forecast)| record.forecasts.push(forecast));
            for (place, run) in runs.iter().enumerate() {
                if let Some(listener) = &self.on_progress {
                    let each = || records.iter().zip(runs).map(|(record, run)| record.expected_seconds(run));
                    let later_rounds =
                        (self.repeats - round - 1) as f64 * (forecasting_seconds + each().sum::<f64>());
                    listener(BenchProgress {
                        run: round * runs.len() + place + 1,
                        runs: self.repeats * runs.len(),
                        k: run.settings.k,
                        seconds_left: each().skip(place).sum::<f64>() + later_rounds,
                    });
                }
                let record = &mut records[place];
                let report = run.execute()?;
                std::fs::remove_file(output).cannot("remove", output)?;
                if *digest.get_or_insert(report.digest) != report.digest {
                    return Err(Error::data(format!(
                        "the run with k = {} and the codec `{}` gave other cells than the first; the codec, this machine or rowlife is faulty",
                        report.k,
                        run.settings.scratch.codec.name()
                    )));
                }
                if report.seconds > LONG_RUN_SECONDS {
                    let threads = record.forecasts[round].work.resources.threads.most();
                    let machine = &mut record.forecasts[round].machine;
                    machine.processor_share = machine.processor_share.midpoint(processor_share(threads)?);
                }
                record.reports.push(report);
            }
        }
        Ok(records)
    }
}

impl Record {
    /// Returns the seconds that a run took last time, or else the prediction.
    fn expected_seconds(&self, run: &Run) -> f64 {
        self.reports
            .last()
            .map_or_else(|| predict(&self.forecasts[0], run.settings.k).seconds, |last| last.seconds)
    }
}

fn predict(forecast: &Forecast, k: Option<u64>) -> Estimate {
    k.is_none().then(|| forecast.auto()).flatten().unwrap_or_else(|| forecast.with_k(k.unwrap_or(1)))
}

impl Trial {
    fn new(way: &Settings, record: Record, processor_share: f64, notes: &[String]) -> Self {
        let Record { mut reports, mut forecasts } = record;
        forecasts.sort_by(|a, b| a.machine.updates_per_second.total_cmp(&b.machine.updates_per_second));
        let mut forecast = forecasts.swap_remove(forecasts.len() / 2);
        forecast.machine.processor_share = processor_share;
        reports.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        let mut median = mean(&reports[(reports.len() - 1) / 2], &reports[reports.len() / 2]);
        median.notes.extend_from_slice(notes);
        median.notes.extend(forecast.warnings());
        let time = median.timing;
        let moving = forecast.work.io_seconds(
            &forecast.machine,
            median.bytes_read as f64,
            median.bytes_written as f64,
        );
        Self {
            k: way.k,
            codec: way.scratch.codec.name().into(),
            io: way.io,
            io_limit: way.io_limit,
            seconds: reports.iter().map(|report| report.seconds).collect(),
            predicted: predict(&forecast, way.k),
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
