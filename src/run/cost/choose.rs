//! Choosing k.

use super::machine::Machine;
use super::model::Workload;
use crate::base::Result;
use crate::step::kernel::STEP;
use crate::step::pass::DEEPEST_SWEPT;

/// The deepest pass on a busy board, if its work is lost when the run is stopped or proves stable inside it. A deeper
/// one would gain less than 1%. The limit on any other board is this divided by its activity, or by the root of that if
/// the run is watched, since a calm board is the likelier to prove stable.
const DEEPEST_AT_RISK: u64 = 1024;

/// The deepest pass that may be cramped for memory. Beyond this, depth gains less than being cramped loses.
const DEEPEST_CRAMPED: u64 = 256;

/// The time that a pass over a small board should take. Progress is told, and checkpoints are saved, only between such
/// passes.
const SMALL_PASS_SECONDS: f64 = 0.1;

/// The deepest pass over a small board whose generations are measured, since it keeps what it finds of each.
const DEEPEST_SMALL_MEASURED: u64 = 1 << 13;

/// The factor by which the activity must change before k is chosen again.
const ACTIVITY_TOLERANCE: f64 = 4.0 / 3.0;

/// The chooser of k for each pass of a run. Runs, ranks, plans and the viewer all choose through this.
///
/// It uses typical rates, so that it measures nothing and always chooses alike. It keeps its last choice until the
/// board or its activity changes, since choosing lays out many passes.
#[derive(Default)]
pub(crate) struct KChooser {
    last: Option<(Workload, u64)>,
}

impl KChooser {
    /// Returns k for the first pass of `work`.
    ///
    /// # Errors
    /// If no pass fits the memory.
    pub fn choose(&mut self, work: &Workload) -> Result<u64> {
        if let Some((earlier, k)) = &self.last
            && work.continues(earlier)
            && let k = even_k(work.generations, *k)
            && work.has_room(k)
        {
            return Ok(work.in_whole_steps(k));
        }
        let machine = Machine::typical(work.resources.kernel, &work.board.rule);
        let k = Workload { is_cached: false, ..*work }.best_k(&machine)?;
        self.last = Some((*work, k));
        Ok(work.in_whole_steps(k))
    }

    /// Returns the k that was last worked out, if any was.
    pub fn last_k(&self) -> Option<u64> {
        self.last.map(|(_, k)| k)
    }
}

impl Workload {
    /// Returns whether this is what is left of `earlier`, on a board that has hardly changed.
    fn continues(&self, earlier: &Self) -> bool {
        let change = self.share_of_sweep() / earlier.share_of_sweep();
        (self.board.size, self.board.edges) == (earlier.board.size, earlier.board.edges)
            && self.generations <= earlier.generations
            && change.max(1.0 / change) < ACTIVITY_TOLERANCE
    }

    /// Returns the deepest pass over a [small](Self::is_small) board.
    pub fn deepest_small_k(&self, is_measured: bool) -> u64 {
        if is_measured {
            return DEEPEST_SMALL_MEASURED;
        }
        (SMALL_PASS_SECONDS / self.small_generation_seconds()).ceil() as u64
    }

    /// Raises k by up to 7, if the pass then sweeps fewer generations before it skips.
    fn in_whole_steps(&self, k: u64) -> u64 {
        // A pass that is told what moves need sweep none if k is a multiple of 8, so the first of a calm run takes the
        // odd ones. Any other pass sweeps two at least.
        let remainder = if self.hands_on_what_moves(k) { self.generations % STEP as u64 } else { 2 };
        let raised = k.saturating_add(remainder.wrapping_sub(k) % STEP as u64);
        let will_skip = k > DEEPEST_SWEPT && self.share_of_sweep() < 1.0;
        if will_skip && raised <= self.generations && self.has_room(raised) { raised } else { k }
    }

    /// Returns the fastest k that fits the memory, and that divides the generations into passes of even length.
    fn best_k(&self, machine: &Machine) -> Result<u64> {
        let limit = if self.is_watched {
            (DEEPEST_AT_RISK as f64 / self.share_of_sweep().sqrt()) as u64
        } else if self.resident_bytes(1) > 0 || self.ranks > 1 {
            (DEEPEST_AT_RISK as f64 / self.share_of_sweep()) as u64
        } else {
            u64::MAX
        };
        let deepest = self.generations.clamp(1, limit);
        let best = self.best_up_to(machine, deepest);
        if self.has_room(best) {
            return Ok(best);
        }
        self.layout(1)?;
        let mut fits = 1;
        let mut too_deep = best;
        while fits + 1 < too_deep {
            let middle = fits.midpoint(too_deep);
            if self.has_room(middle) {
                fits = middle;
            } else {
                too_deep = middle;
            }
        }
        // A shallower pass may be laid out in a way that takes more memory.
        Ok(Some(self.best_up_to(machine, fits)).filter(|k| self.has_room(*k)).unwrap_or(fits))
    }

    /// Returns whether a pass fits the memory, and if it is deep, does so with no great loss of speed.
    pub fn has_room(&self, k: u64) -> bool {
        self.layout(k).is_ok_and(|layout| k <= DEEPEST_CRAMPED || !layout.is_cramped)
    }

    fn best_up_to(&self, machine: &Machine, deepest: u64) -> u64 {
        depths_up_to(self.generations, deepest)
            .map(|k| self.estimate(machine, k))
            .min_by(|a, b| a.seconds.total_cmp(&b.seconds))
            .map_or(1, |best| best.k)
    }
}

/// Returns the values of k that are worth comparing, from the deepest down. Each gives passes of even length.
pub(crate) fn depths_up_to(generations: u64, deepest: u64) -> impl Iterator<Item = u64> {
    let depths = std::iter::successors(Some(deepest), |k| (*k > 1).then(|| k - k.div_ceil(4)));
    depths.map(move |k| even_k(generations, k))
}

/// Returns the least k that takes no more passes than `deepest` does.
pub(crate) fn even_k(generations: u64, deepest: u64) -> u64 {
    generations.div_ceil(generations.div_ceil(deepest).max(1)).max(1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::{Edges, Size};
    use crate::run::Settings;
    use crate::run::cost::BitsPerCell;
    use crate::run::engine::Goal;
    use crate::store::board::BoardInfo;

    /// Returns the work of watching a large board for 100,000 generations.
    fn watched(activity: f64) -> Workload {
        let board = BoardInfo { size: Size::new(50_000, 50_000), ..BoardInfo::default() };
        let goal = Goal { longest_period: Some(2), ..Goal::after(100_000) };
        Workload { activity: Some(activity), ..Settings::default().workload(board, &goal) }
    }

    #[test]
    fn a_watched_pass_deepens_as_one_over_the_root_of_the_activity() {
        for (activity, deepest) in [(1.0, 1024), (0.25, 2048), (0.01, 10_240)] {
            let k = KChooser::default().choose(&watched(activity)).unwrap();
            // Only a pass that skips is raised to whole steps.
            let most = if activity < 1.0 { deepest + 7 } else { deepest };
            assert!((deepest * 7 / 8..=most).contains(&k), "{k} at {activity}");
        }
    }

    #[test]
    fn a_pass_in_memory_or_on_ranks_deepens_as_one_over_the_activity() {
        for (side, ranks) in [(20_000, 1), (200_000, 2)] {
            for (activity, deepest) in [(1.0, 1024), (0.25, 4096)] {
                let mut work = Workload { is_watched: false, ranks, ..watched(activity) };
                work.board.size = Size::new(side, side);
                work.board.edges = Edges::Dead;
                let k = KChooser::default().choose(&work).unwrap();
                assert!((deepest * 7 / 8..=deepest + 7).contains(&k), "{k} at {activity} on {ranks}");
            }
        }
    }

    #[test]
    fn a_calm_pass_is_whole_steps_only_where_the_next_is_told_what_moves() {
        let remainder = |is_watched: bool, ranks: u64| {
            KChooser::default().choose(&Workload { is_watched, ranks, ..watched(0.04) }).unwrap() % 8
        };
        assert_eq!([remainder(false, 1), remainder(true, 1), remainder(false, 2)], [0, 2, 2]);
    }

    #[test]
    fn scratch_boards_stay_in_the_cache_only_if_they_are_small_and_k_is_not_given() {
        let work = watched(1.0);
        assert!(work.stays_in_cache(100, 1 << 30));
        assert!(!work.stays_in_cache(100, 300_000_000));
        assert!(!Workload { may_reside: false, ..work }.stays_in_cache(100, 1 << 30));
        let in_bytes = Workload { bits: BitsPerCell { scratch: 8.0, ..work.bits }, ..work };
        assert!(!in_bytes.stays_in_cache(100, u64::MAX));
    }

    #[test]
    fn k_is_chosen_again_only_when_the_activity_has_changed_by_a_third() {
        let mut chooser = KChooser::default();
        let [first, near, far] = [0.4, 0.35, 0.2].map(|activity| chooser.choose(&watched(activity)).unwrap());
        assert!(near == first && far > first, "{first} {near} {far}");
    }
}
