//! Predicting a run without making it.

use super::forecast::Forecast;
use super::probe::Probe;
use super::sample::{Coding, Stretch, follow, reading_seconds};
use super::skipping::SkippingCosts;
use crate::base::{Edges, Error, Result, Size, reject_if, say};
use crate::run::cost::{BitsPerCell, Estimate, Machine, Workload, depths_up_to, even_k};
use crate::run::engine::Position;
use crate::run::recovery::can_overwrite;
use crate::run::{Run, Settings};
use crate::step::pass::{DEEPEST_SWEPT, Resources};
use crate::store::board::{Board, BoardInfo};
use crate::store::codec::RowCodec;
use crate::store::format::{Input, ResolvedOutput};
use crate::store::storage::{IoMethod, system};
use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Instant;

/// About the most time that is spent on a sample of the board.
const SAMPLE_SECONDS: f64 = 0.25;

/// The activity below which a board is not expected to get much quicker.
const SETTLED: f64 = 0.1;

/// The factor by which a number for k must be faster to be recommended. A run that chooses its own k follows
/// the real board, so it is preferred.
const WORTH_A_NUMBER: f64 = 1.05;

/// The share by which two times may differ and still be the same sum, added in another order.
const ROUNDING: f64 = 1e-9;

/// Predicts what a run would take, without making it.
///
/// ```
/// use rowlife::{Input, Planner, Run, Size, Soup};
/// let soup = Input::soup(Soup::new(Size::new(1_000_000, 1_000_000), 0.5, 0)?);
/// let plan = Planner::new(Run::new(soup).generations(1000)).plan()?;
/// assert_eq!(plan.auto.map(|auto| auto.passes), Some(1));
/// # Ok::<(), rowlife::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Planner {
    run: Run,
    is_stored: bool,
    ranks: u64,
    network: f64,
}

/// A prediction of what a run would take, for a range of k.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Plan {
    /// The board's size.
    pub size: Size,
    /// The rates that were measured.
    pub machine: Machine,
    /// The estimates for runs with a number for [`Run::k`], by rising k. They cover the powers of two, the
    /// whole run, the run's own k and the recommended k. An estimate may need more memory than the run
    /// allows.
    pub estimates: Vec<Estimate>,
    /// The estimate when [`Run::k`] is not set, so that the run chooses each k and a small board stays in memory.
    pub auto: Option<Estimate>,
    /// The way to run: `auto`, unless a number for k is clearly faster. It is `None` if nothing fits the memory.
    pub recommended: Option<Estimate>,
    /// The free bytes on the disk where the run's boards would go, if the system reports them.
    pub free_disk: Option<u64>,
    /// Notes on what the times rest on, and on what they leave out.
    pub notes: Vec<String>,
}

impl Planner {
    /// Creates a planner for `run` on this machine.
    pub fn new(run: Run) -> Self {
        Self { run, is_stored: false, ranks: 1, network: 0.0 }
    }

    /// Counts the input as a file in the scratch codec whose cells are not known, so that a soup can stand for a board
    /// yet to be made.
    pub fn stored_input(self, is_stored: bool) -> Self {
        Self { is_stored, ..self }
    }

    /// Plans for `ranks` machines like this one, each with its own disk, which send `bytes_per_second` to
    /// each other.
    pub fn ranks(mut self, ranks: u64, bytes_per_second: u64) -> Self {
        if ranks > 1 {
            // The ranks will not be in this process's cgroup.
            self.run.settings.resources.memory = self.run.settings.memory_asked;
        }
        Self { ranks, network: bytes_per_second as f64, ..self }
    }

    /// Measures this machine, runs a sample of the board, and predicts. Planning takes a second or two, and a
    /// temporary file of up to 128 MiB where the run's boards would go.
    pub fn plan(&self) -> Result<Plan> {
        self.check()?;
        self.plan_from(&self.forecast()?, &Vec::from_iter(self.run.settings.k))
    }

    /// Plans several runs that differ only in their settings and their output's codec. Each plan has an estimate for each
    /// of `depths` too.
    #[cfg(feature = "cli")]
    pub(crate) fn plan_each(planners: &[Self], depths: &[u64]) -> Result<Vec<Plan>> {
        let forecasts = Self::forecast_each(planners)?;
        planners
            .iter()
            .zip(&forecasts)
            .map(|(planner, forecast)| planner.plan_from(forecast, depths))
            .collect()
    }

    fn plan_from(&self, forecast: &Forecast, wanted_depths: &[u64]) -> Result<Plan> {
        reject_if!(wanted_depths.contains(&0), K " must be at least 1");
        let goal = &self.run.goal;
        let deepest = goal.generations.min(goal.snapshot_every.unwrap_or(u64::MAX)).max(1);
        let powers = (0..17).map(|power| 1 << power).filter(|k| *k < deepest);
        let wanted = wanted_depths.iter().map(|k| goal.generations.clamp(1, *k));
        let mut depths: BTreeSet<u64> = powers.chain([deepest]).chain(wanted).collect();

        let listed = depths.iter().flat_map(|k| [*k, even_k(deepest, *k)]);
        let best = fastest(forecast, listed.chain(depths_up_to(deepest, deepest.min(1 << 20))).collect());
        depths.extend(best.map(|best| best.k));

        let auto = forecast.auto();
        let is_as_good =
            |auto: &Estimate| best.is_some_and(|best| auto.seconds <= WORTH_A_NUMBER * best.seconds);
        // Only a run that chooses its own k can take these, and what they save cannot be predicted.
        let has_shortcuts = forecast.may_leap(&self.run) || forecast.may_sleep || forecast.work.is_small();
        let recommended = auto.filter(|auto| is_as_good(auto) || has_shortcuts).or(best);
        Ok(Plan {
            size: forecast.work.board.size,
            machine: forecast.machine,
            estimates: depths.into_iter().map(|k| forecast.with_k(k)).collect(),
            recommended,
            auto,
            free_disk: system::free_space(&self.run.scratch_folder()?),
            notes: [forecast.notes.clone(), forecast.omissions(&self.run)?, forecast.warnings()].concat(),
        })
    }

    /// Returns a forecast for each planner. Runs that differ only in k or the I/O limit share their measurements.
    pub(super) fn forecast_each(planners: &[Self]) -> Result<Vec<Forecast>> {
        let mut forecasts: Vec<Forecast> = Vec::new();
        for (number, planner) in planners.iter().enumerate() {
            planner.check()?;
            let earlier =
                planners[..number].iter().position(|other| has_same_rates(&other.run, &planner.run));
            let mut forecast =
                earlier.map_or_else(|| planner.forecast(), |earlier| Ok(forecasts[earlier].clone()))?;
            forecast.work.io_limit = planner.run.settings.io_limit;
            forecasts.push(forecast);
        }
        Ok(forecasts)
    }

    fn check(&self) -> Result<()> {
        if self.ranks == 0 || self.ranks > 1 && self.network == 0.0 {
            return Err(Error::usage(
                "a plan needs at least one rank, and several need a network rate above 0",
            ));
        }
        // An input that stands for a file is checked as one.
        if self.is_stored {
            Run { input: Input::file(""), ..self.run.clone() }.check()
        } else {
            self.run.check()
        }
    }

    /// Measures the machine and the board.
    fn forecast(&self) -> Result<Forecast> {
        let Run { input, goal, files, settings, .. } = &self.run;
        let sampling = Settings {
            resources: settings.resources,
            scratch: settings.scratch.clone(),
            cancel: settings.cancel.clone(),
            io: IoMethod::Read,
            ..Settings::default()
        };
        let folder = self.run.scratch_folder()?;
        let start = Instant::now();
        let opened = input.open(&sampling.context(), &folder)?;
        let opening_seconds = start.elapsed().as_secs_f64();
        let board = &opened.board;
        let end = Position::first(board.info, goal.generations)?.end;
        let work = self.workload(board)?;
        let probe = Probe::new(&work, goal, settings, &folder)?;
        let mut machine = probe.machine()?;
        machine.run_seconds += opening_seconds;

        let output_codec = self.output_codec()?;
        let needs_last_board = files.needs_last_board(files.resolved_output()?.as_ref());
        let mut forecast = Forecast {
            machine,
            skipping: SkippingCosts::TYPICAL,
            work,
            goal: *goal,
            stretches: vec![Stretch::at_worst(&*settings.scratch.codec)],
            output: Coding::at_worst(output_codec.as_deref()),
            reading_seconds: 0.0,
            is_overwritten: files.in_place
                && (can_overwrite(&opened) || self.is_stored && board.info.edges != Edges::Grow),
            stores_last: goal.generations > 0
                && (needs_last_board || work.is_watched || !goal.may_deliver(&board.info, end)),
            has_census: files.census.is_some(),
            may_skip_more: true,
            may_sleep: false,
            may_do_less: work.is_watched || work.board.edges == Edges::Grow,
            notes: board.notes.worded(settings.wording),
        };
        let note = match self.why_not_sampled(board) {
            Some(reason) => reason,
            None => sample(board, output_codec.as_deref(), &sampling, &mut forecast)?,
        };
        forecast.notes.push(note);
        if goal.generations > DEEPEST_SWEPT {
            forecast.skipping = probe.time_skipping(&machine, &forecast.stretches)?;
        }
        Ok(forecast)
    }

    /// Returns a note on what is assumed in place of a sample of the board, if none can be taken.
    fn why_not_sampled(&self, board: &Board) -> Option<String> {
        let all_stepped =
            "so every cell is taken to be stepped. A pass deeper than 64 skips what has settled";
        Some(if board.info.edges == Edges::Grow {
            "The pattern is taken to spread no faster than gliders do, and its whole box to be stepped."
                .into()
        } else if self.is_stored || board.info.size.is_empty() {
            format!("The cells are not known, {all_stepped}.")
        } else if board.is_one_shot() {
            format!("The input can be read only once, {all_stepped}.")
        } else {
            return None;
        })
    }

    /// Returns the codec of the run's output, if it writes one.
    fn output_codec(&self) -> Result<Option<Arc<dyn RowCodec>>> {
        let Run { files, settings, .. } = &self.run;
        Ok(match files.resolved_output()? {
            Some(ResolvedOutput { encoding, .. }) => {
                // A container that is not a `.board` has a codec of its own.
                let container =
                    encoding.container(BoardInfo { size: Size::new(64, 1), ..BoardInfo::default() }, None);
                Some(container.map_or(encoding.codec, |container| container.layout.codec))
            }
            None => files.in_place.then(|| settings.scratch.codec.clone()),
        })
    }

    /// Returns the work of the run, if it were to choose its own k.
    fn workload(&self, board: &Board) -> Result<Workload> {
        let Self { ref run, is_stored, ranks, network } = *self;
        let board = board.info;
        if ranks > 1 && board.edges == Edges::Grow {
            return Err(Error::usage(
                say!["the infinite plane cannot be shared among ranks"; "give bounded " Edges],
            ));
        }
        let mut usual = run.settings.workload(board, &run.goal);
        if ranks == 1 {
            usual.resources.threads =
                usual.resources.threads.within(Settings::default().resources.threads.most());
        }
        let cells = board.size.cells().max(1) as f64;
        let input_bytes = run.input.path().and_then(|path| path.metadata().ok()).map_or(0, |file| file.len());
        let bits = BitsPerCell {
            input: if is_stored { usual.bits.scratch } else { 8.0 * input_bytes as f64 / cells },
            output: self.output_codec()?.map_or(0.0, |codec| BitsPerCell::of(&*codec)),
            ..usual.bits
        };
        let storage = run.settings.context().storage;
        let board_bytes = bits.scratch / 8.0 * cells / ranks as f64;
        Ok(Workload {
            bits,
            may_reside: ranks == 1 && !run.files.in_place,
            is_cached: storage.method != IoMethod::Direct && board_bytes < storage.uncached_from as f64,
            ranks: ranks.min(board.size.height.max(1)),
            network: network.max(1.0),
            ..usual
        })
    }
}

/// Fills in `forecast` from a sample of the board, and returns a note on how far the sample went.
fn sample(
    board: &Board,
    output_codec: Option<&dyn RowCodec>,
    settings: &Settings,
    forecast: &mut Forecast,
) -> Result<String> {
    let generations = forecast.work.generations;
    let most_updates = SAMPLE_SECONDS * forecast.machine.updates_per_second;
    forecast.reading_seconds = reading_seconds(board, settings)?;
    (forecast.stretches, forecast.output) = follow(board, generations, most_updates, output_codec, settings)?;
    let Stretch { end, activity, .. } = forecast.stretches[forecast.stretches.len() - 1];
    forecast.may_skip_more = end < generations / 2 && activity > SETTLED;
    let work = &forecast.work;
    forecast.may_sleep = end < generations / 2 && !(work.is_counted || work.is_watched) && work.ranks == 1;
    Ok(if end >= generations {
        "What is skipped was judged by running a sample of the board.".into()
    } else {
        format!(
            "What is skipped was judged by running a sample of the board for {end} generations. The rest are taken to be like the last of those."
        )
    })
}

/// Returns whether two runs of one board would measure the same rates.
pub(super) fn has_same_rates(a: &Run, b: &Run) -> bool {
    let key = |Run { settings, files, .. }: &Run| {
        let Resources { kernel, threads, memory } = settings.resources;
        let output = files.output_codec_name();
        (settings.io, kernel, threads.most(), memory, settings.scratch.codec.name().to_owned(), output)
    };
    key(a) == key(b)
}

/// Returns the fastest of the depths that fit the memory. Of two that differ only by rounding, the smaller needs less.
fn fastest(forecast: &Forecast, depths: BTreeSet<u64>) -> Option<Estimate> {
    let fitting = depths.into_iter().map(|k| forecast.with_k(k)).take_while(|estimate| estimate.fits_memory);
    fitting.reduce(|best, next| if next.seconds < best.seconds * (1.0 - ROUNDING) { next } else { best })
}
