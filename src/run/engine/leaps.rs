//! Advancing a board by HashLife, which stops only where a count, a snapshot or a checkpoint needs it to.

use super::advance::Advance;
use super::executor::{Executor, Snapshot};
use super::position::Position;
use super::progress::Task;
use super::statistics::Population;
use super::stride::Stride;
use crate::base::{ErrorKind, Phase, Result, is_interruption};
use crate::step::hashlife::{Leap, Universe};
use crate::store::board::{Board, BoardInfo};
use std::time::Duration;

/// The holder of the board that HashLife starts from, which is given the later boards too.
pub(crate) trait BoardHolder: Executor {
    /// Returns the time between checkpoints, if there are any.
    fn checkpoint_interval(&self) -> Option<Duration>;

    fn is_checkpoint_due(&self) -> bool;

    /// Makes a later board the one that is held, once any snapshot of it is written.
    fn hold(&mut self, board: Board, snapshot: Snapshot) -> Result<()>;

    /// Saves the board that is held, if a checkpoint is due.
    fn save_if_due(&mut self, at: &Position) -> Result<()>;
}

/// Advances a holder's board towards the end of `position`, which is kept up to date even if this fails. With a budget,
/// in typical seconds, HashLife gives up if it cannot get there within that, or within the memory.
pub(crate) fn leap(
    advance: &Advance<'_>,
    holder: &mut dyn BoardHolder,
    position: &mut Position,
    budget: Option<f64>,
) -> Result<Leap> {
    let ending = match Leaper::new(advance, holder, position).and_then(|leaper| leaper.go_to_end(budget)) {
        // What is too much for a quadtree may still stream.
        Err(error)
            if budget.is_some() && matches!(error.kind(), ErrorKind::Refused | ErrorKind::OutOfMemory) =>
        {
            Leap::OverBudget
        }
        result => result?,
    };
    if ending == Leap::Arrived {
        advance.log.used_hashlife();
    }
    Ok(ending)
}

struct Leaper<'a> {
    advance: &'a Advance<'a>,
    holder: &'a mut dyn BoardHolder,
    /// The position of the board that is held.
    position: &'a mut Position,
    universe: Universe,
    /// The universe's generation, which may be ahead of that board's.
    generation: u64,
}

impl<'a> Leaper<'a> {
    fn new(
        advance: &'a Advance<'a>,
        holder: &'a mut dyn BoardHolder,
        position: &'a mut Position,
    ) -> Result<Self> {
        let context = advance.context;
        let board = holder.board();
        let BoardInfo { rule, origin, generation, .. } = board.info;
        let load = |tree: &_| Universe::new(tree, &rule, context.resources.kernel, context.resources.memory);
        let universe =
            context.meter().time(Phase::Decode, || board.with_tree(false, origin, context, load))?;
        Ok(Self { advance, holder, position, universe, generation })
    }

    fn go_to_end(mut self, budget: Option<f64>) -> Result<Leap> {
        let goal = self.advance.goal;
        let budget = budget.unwrap_or(f64::INFINITY);
        let first = self.generation;
        let mut stride = Stride::new(self.holder.checkpoint_interval());
        self.advance.log.will_stop_by(self.position.end, false);
        self.count()?;
        if first == self.position.end {
            // The board may still need trimming.
            self.hand_over(Snapshot::NotDue)?;
        }
        while self.generation < self.position.end {
            let until_stop = (self.position.end - self.generation)
                .min(goal.until_snapshot(self.generation))
                .min(goal.until_count(self.generation));
            let (generations, allowed) = stride.next(until_stop);
            let before = self.universe.seconds_worked();
            self.universe.set_budget(budget.min(before + allowed));
            match self.leap_by(generations)? {
                Leap::OverBudget if budget <= before + allowed => return Ok(Leap::OverBudget),
                Leap::OverBudget => stride.has_given_up(),
                Leap::Arrived => {
                    stride.has_arrived(
                        generations,
                        self.universe.seconds_worked() - before,
                        self.generation - first,
                    );
                    self.count()?;
                    if goal.is_snapshot(self.generation) {
                        self.hand_over(Snapshot::Due)?;
                    } else if self.generation == self.position.end || self.holder.is_checkpoint_due() {
                        self.hand_over(Snapshot::NotDue)?;
                    }
                }
            }
        }
        Ok(Leap::Arrived)
    }

    /// Makes one leap, of a power of two. If the run is cancelled, the holder is given the board from before it, to
    /// save.
    fn leap_by(&mut self, generations: u64) -> Result<Leap> {
        let Advance { context, log, .. } = self.advance;
        let meter = context.meter();
        let on_share = |share: f64| {
            log.tell(Task::Advancing, self.generation, share * generations as f64, 0.0);
            meter.check()
        };
        let power = generations.ilog2() as u8;
        let ending = meter
            .check()
            .and_then(|()| meter.time(Phase::Compute, || self.universe.advance(power, &on_share)));
        let has_unsaved_work = self.generation > self.position.info.generation;
        if is_interruption(&ending) && has_unsaved_work && self.holder.checkpoint_interval().is_some() {
            self.hand_over(Snapshot::NotDue)?;
        }
        if let Ok(Leap::Arrived) = ending {
            self.generation += generations;
            log.tell(Task::Advancing, self.generation, 0.0, 0.0);
        }
        ending
    }

    /// Records the population, if this generation is one that is counted.
    fn count(&mut self) -> Result<()> {
        let statistics = &self.advance.statistics;
        if !statistics.counts(self.generation) {
            return Ok(());
        }
        let population =
            Population { generation: self.generation, cells: self.universe.population()?, changed: None };
        statistics.record(&mut self.position.stats, &[population])
    }

    /// Gives the holder the universe as it is now.
    fn hand_over(&mut self, snapshot: Snapshot) -> Result<()> {
        let info = BoardInfo { generation: self.generation, ..self.position.info };
        let meter = self.advance.context.meter();
        let board = meter.time(Phase::Encode, || Board::of_tree(info, self.universe.to_tree()?))?;
        let info = board.info;
        self.holder.hold(board, snapshot)?;
        self.position.info = info;
        // A pass that follows measures from here, and not from where the last one stopped.
        self.position.stats.measured = None;
        self.holder.save_if_due(self.position)
    }
}
