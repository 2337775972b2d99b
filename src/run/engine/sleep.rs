//! Sleeping through the whole cycles of a board that has [settled](crate::step::settled).

use super::position::Position;
use crate::base::{Edges, Phase, Result};
use crate::run::cost::Workload;
use crate::step::ensemble::small_period;
use crate::step::kernel::STEP;
use crate::step::pass::{DEEPEST_SWEPT, ash_activity};
use crate::store::board::{Board, Context};

/// A look may read the whole board in vain. So after one, the run goes on for one part in this many of its generations
/// so far.
const LOOKING_SHARE: u64 = 8;

/// A look at a small board steps a copy of it, by one part in this many of the generations so far.
const SMALL_LOOKING_SHARE: u64 = 16;

/// A board may well have settled if its activity is under this many times that of Life's ash, since a sample is rough.
const SETTLED_MARGIN: f64 = 2.0;

/// What a run knows of its board's cycle.
pub(super) struct Sleep {
    period: Option<u64>,
    first_generation: u64,
    /// The generation from which the board may be looked at again.
    next_look: u64,
}

impl Sleep {
    pub fn new(position: &Position) -> Self {
        Self { period: None, first_generation: position.info.generation, next_look: 0 }
    }

    /// Finds out whether the board has settled, if it is time to.
    pub fn look(&mut self, board: &Board, context: &Context) -> Result<()> {
        let now = board.info.generation;
        if self.period.is_none() && board.moving.is_some() && now >= self.next_look {
            self.period = board.period(context)?;
            self.next_look = now.saturating_add((now - self.first_generation) / LOOKING_SHARE);
        }
        Ok(())
    }

    /// Finds out whether a small board has settled, each time that the run has come twice as far.
    pub fn look_at_small(&mut self, board: &Board, context: &Context) -> Result<()> {
        let now = board.info.generation;
        let so_far = now - self.first_generation;
        if self.period.is_none() && so_far > 0 && now >= self.next_look {
            let spec = board.info.pass(so_far / SMALL_LOOKING_SHARE, context.resources);
            let (rows, meter) = (board.rows(context)?, context.meter());
            self.period = meter.time(Phase::Compute, || small_period(&spec, &*rows, meter))?;
            self.next_look = now.saturating_add(so_far);
        }
        Ok(())
    }

    /// Returns how many of the next `generations` need not be stepped. At least one is left.
    pub fn through(&self, generations: u64) -> u64 {
        self.period.map_or(0, |period| (generations - 1) / period * period)
    }
}

/// Returns the generations of a first pass that only finds out what moves, if the board may have settled already and
/// one more pass over it costs no I/O. `first` is the pass that would be run instead.
pub(super) fn short_first_pass(board: &Board, first: &Workload, context: &Context) -> Option<u64> {
    let k = first.generations;
    let is_sampled = board.activity.is_none() && first.board == board.info && board.info.edges != Edges::Grow;
    let looks_settled = first.share_of_sweep() < SETTLED_MARGIN * ash_activity(first.resources.kernel);
    let is_cheap = first.resident_bytes(k) > 0 || first.stays_in_cache(k, context.storage.uncached_from);
    // It takes the same odd generations, so that the later passes are still whole steps.
    let short = DEEPEST_SWEPT + STEP as u64 + k % STEP as u64;
    (is_sampled && looks_settled && is_cheap && short < k).then_some(short)
}
