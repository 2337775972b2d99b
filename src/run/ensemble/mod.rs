//! Many boards of one kind, each with the result that a run of its own would give.
//!
//! The boards are taken in chunks. A [`worker`] on each thread advances one chunk at a time, in the way that a
//! [`method`] has chosen, and the chunks are handed to the caller [`mod@in_order`]. [`means`] adds up what they show.

mod in_order;
mod means;
mod members;
mod method;
mod worker;

pub use means::Mean;

use super::builder::Run;
use super::engine::Progress;
use crate::base::{BoxError, Edges, Error, Result, Setting, reject_if};
use crate::step::rows::Rows;
use crate::store::format::Recipient;
use in_order::in_order;
use means::{PopulationSums, RunningMean};
use members::Members;
use method::Method;
use serde::Serialize;
use std::time::Instant;
use worker::{Chunk, Worker};

/// Many boards of one size that are advanced alike, in memory and on all threads. Small boards are stepped hundreds at a
/// time. Memory does not grow with their number.
///
/// ```
/// use rowlife::{Edges, Ensemble, Input, Run, Size, Soup};
/// let soup = Input::soup(Soup::new(Size::new(16, 16), 0.3, 0)?).edges(Edges::Wrap);
/// let run = Run::new(soup).generations(100_000).until_stable(None);
/// let mut periods = Vec::new();
/// let report = Ensemble::new(run.clone(), 1000).execute_each(|board| {
///     periods.push(board.period);
///     Ok(())
/// })?;
/// assert_eq!((report.settled, periods[0]), (1000, run.execute()?.period));
/// println!("they settle in {:.0} generations", report.stable_at.unwrap().mean);
/// # Ok::<(), rowlife::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Ensemble {
    run: Run,
    count: u64,
    wants_densities: bool,
}

/// One board of an [`Ensemble`], as it ended. The fields are those of a [`Report`](crate::Report).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Member<'a> {
    /// The board's seed, if it is a soup.
    pub seed: Option<u64>,
    /// The generation reached.
    pub generation: u64,
    /// The number of cells that differ from the background.
    pub population: u128,
    /// The first generation of the cycle, if the board stopped because it repeats.
    pub stable_at: Option<u64>,
    /// The period of the cycle, if the board stopped because it repeats.
    pub period: Option<u64>,
    /// The cells, if the run's output is [`Output::memory`](crate::Output::memory).
    pub cells: Option<Rows<'a>>,
}

/// What the boards of an [`Ensemble`] show together.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct EnsembleReport {
    /// The number of boards.
    pub count: u64,
    /// The density of a board at its last generation.
    pub density: Mean,
    /// The number of boards that stopped because they repeat.
    pub settled: u64,
    /// The first generation of the cycle, among the boards that settled, if any did.
    pub stable_at: Option<Mean>,
    /// The density at each generation from 0 to the last that any board reached, if [`Ensemble::densities`] asks for it.
    #[serde(skip)]
    pub densities: Vec<Mean>,
    /// The time on the clock.
    pub seconds: f64,
    /// The cells times the generations of all boards, divided by `seconds`.
    pub cell_updates_per_second: f64,
}

impl Ensemble {
    /// Creates an ensemble of `count` boards, each of which is advanced as `run` says.
    ///
    /// If the run's input is a [`Soup`](crate::Soup), the boards' seeds count up from that soup's. If it is
    /// [`Cells`](crate::Cells), they are cut into `count` boards of equal height, from the top.
    pub fn new(run: Run, count: u64) -> Self {
        Self { run, count, wants_densities: false }
    }

    /// Asks for the mean density at every generation. A board that has stopped because it repeats goes on by its period.
    pub fn densities(mut self, are_wanted: bool) -> Self {
        self.wants_densities = are_wanted;
        self
    }

    /// Advances every board, and returns their means.
    ///
    /// # Errors
    /// If the input is neither a soup nor cells, the run has a region, statistics or files, or
    /// [`Run::execute`] would fail.
    pub fn execute(&self) -> Result<EnsembleReport> {
        self.execute_each(|_| Ok(()))
    }

    /// Advances every board, and gives each to `on_board` in order, on any of the threads.
    ///
    /// # Errors
    /// If [`execute`](Self::execute) would fail, or `on_board` does.
    pub fn execute_each(
        &self,
        on_board: impl FnMut(Member<'_>) -> Result<(), BoxError> + Send,
    ) -> Result<EnsembleReport> {
        self.advance_all(on_board).map_err(|error| self.run.settings.explain(error))
    }

    /// Refuses an ensemble that could not start.
    #[cfg(feature = "cli")]
    pub(crate) fn check(&self) -> Result<()> {
        let method = self.members().and_then(|members| Method::choose(&members, self.wants_densities));
        method.map(drop).map_err(|error| self.run.settings.explain(error))
    }

    fn members(&self) -> Result<Members<'_>> {
        use Setting::{Engine, Generations, K, Output, UntilStable};
        let files = &self.run.files;
        self.run.check_only("an ensemble", &[Generations, K, Engine, UntilStable, Output])?;
        let wants_cells = matches!(files.recipient(), Some(Recipient::Memory));
        reject_if!(files.output.is_some() && !wants_cells, "an ensemble's boards can go only to memory"; "leave out " Output);
        let members = Members::new(&self.run, self.count)?;
        reject_if!(
            wants_cells && members.info.edges == Edges::Grow,
            "on the infinite plane each board would have a size of its own"; "give bounded " Edges
        );
        Ok(members)
    }

    fn advance_all(
        &self,
        mut on_board: impl FnMut(Member<'_>) -> Result<(), BoxError> + Send,
    ) -> Result<EnsembleReport> {
        let started = Instant::now();
        let members = &self.members()?;
        let method = &Method::choose(members, self.wants_densities)?;
        let cells = members.info.size.cells().max(1) as f64;
        let [mut density, mut stable_at] = [RunningMean::default(); 2];
        let mut cell_updates = 0.0;
        let deliver = |chunk: Chunk| {
            for member in chunk.members(members) {
                density.add(member.population as f64 / cells);
                member.stable_at.into_iter().for_each(|generation| stable_at.add(generation as f64));
                cell_updates += cells * member.generation as f64;
                on_board(member).map_err(Error::of_caller)?;
            }
            if let Some(listener) = &self.run.settings.on_progress {
                let fraction = density.count as f64 / self.count as f64;
                listener(Progress::new(0, fraction, cell_updates));
            }
            Ok(())
        };
        let mut workers: Vec<Worker> = (0..method.threads).map(|_| Worker::new(members, method)).collect();
        in_order(&mut workers, self.count.div_ceil(method.chunk), Worker::advance_chunk, deliver)?;

        let sums = workers
            .into_iter()
            .map(|worker| worker.sums)
            .fold(PopulationSums::default(), PopulationSums::plus);
        let densities = sums.densities(self.count, cells);
        let seconds = started.elapsed().as_secs_f64();
        Ok(EnsembleReport {
            count: self.count,
            density: density.mean().expect("there is a board"),
            settled: stable_at.count,
            stable_at: stable_at.mean(),
            densities,
            seconds,
            cell_updates_per_second: cell_updates / seconds,
        })
    }
}
