//! The description of a pass.

use super::effort::{BUSY_ACTIVITY, CALM_ACTIVITY, DEEPEST_SWEPT, FINDING_SWEEPS};
use super::moving::Moving;
use super::resources::{Resources, Threads};
use super::tally::Measures;
use crate::base::{Edges, Rule, Size};
use crate::step::kernel::CompiledRule;
use std::ops::Range;

/// The time that a cell takes to enter a pass and leave it, in generations of Life.
const ENTRY_GENERATIONS: f64 = 10.0;

/// What one pass does, and what it may use.
#[derive(Clone)]
pub(crate) struct PassSpec {
    /// The size of the source.
    pub size: Size,
    /// The rows to produce. They start where a block of the sink does.
    pub rows: Range<u64>,
    /// The generations to advance. With 0, the rows are copied unchanged.
    pub k: u64,
    pub rule: Rule,
    pub edges: Edges,
    /// On the infinite plane, whether the cells outside the source start alive.
    pub background: bool,
    /// The board's [activity](super::effort), if it has been measured. It changes only the speed.
    pub activity: Option<f64>,
    /// What moves in the source, if the pass that made it has told.
    pub moving: Option<Moving>,
    pub measures: Measures,
    pub resources: Resources,
}

impl PassSpec {
    /// Returns the resources with only as many threads as are worth starting, and fit the memory.
    pub fn resources_used(&self) -> Resources {
        let threads = match self.resources.threads {
            Threads::Exactly(_) => self.resources.threads,
            Threads::UpTo(_) => self.resources.fitted_to(self.band()).threads,
        };
        Resources { threads: threads.for_work(self.rough_seconds()), ..self.resources }
    }

    pub(super) fn is_calm(&self) -> bool {
        self.activity.is_some_and(|activity| activity < CALM_ACTIVITY)
    }

    pub(super) fn is_busy(&self) -> bool {
        self.activity.is_some_and(|activity| activity > BUSY_ACTIVITY)
    }

    /// Returns whether the pass lists what moves in its result. A measured pass could not use the list, since it needs
    /// the odd phase too, and on a busy board the list would be long and save little.
    pub fn tells_what_moves(&self) -> bool {
        self.is_calm() && !self.measures.sees_stages() && self.rows == (0..self.size.height)
    }

    /// Returns the circuit that the pass steps with. A copy steps nothing, so it takes Life, which is ready made.
    pub fn compiled_rule(&self) -> CompiledRule {
        CompiledRule::new(if self.k == 0 { &Rule::LIFE } else { &self.rule }, self.resources.kernel)
    }

    /// Estimates the time that one thread would take.
    fn rough_seconds(&self) -> f64 {
        let Size { width, height } = self.band();
        let halo_rows = if self.edges.wraps_y() { self.k } else { 0 };
        let skipping = self.k as f64 * self.activity.unwrap_or(1.0) + FINDING_SWEEPS;
        let generations = if self.k > DEEPEST_SWEPT { skipping.min(self.k as f64) } else { self.k as f64 };
        let sweeps = generations * self.compiled_rule().cost() + ENTRY_GENERATIONS;
        width as f64 * (height as f64 + halo_rows as f64) * sweeps / self.resources.kernel.typical_rate()
    }

    /// Returns the size of the rows that the pass produces.
    pub(super) fn band(&self) -> Size {
        Size::new(self.size.width, self.rows.end - self.rows.start)
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;
    use crate::{Kernel, Setting};

    /// Describes a pass of Life over the whole of a busy board.
    pub fn plain_pass(size: Size, k: u64, resources: Resources) -> PassSpec {
        PassSpec {
            size,
            rows: 0..size.height,
            k,
            rule: Rule::LIFE,
            edges: Edges::Dead,
            background: false,
            activity: Some(1.0),
            moving: None,
            measures: Measures::default(),
            resources,
        }
    }

    fn wide_pass(k: u64, threads: Threads) -> PassSpec {
        let resources = Resources { kernel: Kernel::best(), threads, memory: 256 << 20 };
        plain_pass(Size::new(1_000_000, 1_000_000), k, resources)
    }

    #[test]
    fn another_thread_starts_only_for_enough_work_unless_a_number_is_given() {
        let threads = |pass: &PassSpec| pass.resources_used().threads.most();
        let pass = |side: u64, k: u64, threads: Threads| {
            plain_pass(
                Size::new(side, side),
                k,
                Resources { kernel: Kernel::best(), threads, memory: 1 << 30 },
            )
        };
        assert_eq!(threads(&pass(256, 128, Threads::UpTo(64))), 1);
        assert_eq!(threads(&pass(256, 128, Threads::Exactly(3))), 3);
        assert_eq!(threads(&pass(65536, 128, Threads::UpTo(64))), 64);

        let busy = pass(2048, 256, Threads::UpTo(64));
        assert!(threads(&PassSpec { activity: Some(0.02), ..busy.clone() }) < threads(&busy));
        let swept = pass(4096, DEEPEST_SWEPT, Threads::UpTo(64));
        assert_eq!(threads(&PassSpec { activity: Some(0.02), ..swept.clone() }), threads(&swept));
    }

    #[test]
    fn many_cores_give_as_many_threads_as_fit_but_a_number_that_does_not_is_refused() {
        for k in [0, 1, 16, 128] {
            // Each thread takes 2.25 MiB, and together they may have half of the 256 MiB.
            let threads = wide_pass(k, Threads::UpTo(384)).resources_used().threads.most();
            assert_eq!(threads, (128.25 / 2.25) as usize, "k = {k}");
            wide_pass(k, Threads::UpTo(384)).check().unwrap();
            let refusal = wide_pass(k, Threads::Exactly(384)).check().unwrap_err();
            let remedies: Vec<Setting> = refusal.settings().collect();
            assert!(remedies.contains(&Setting::Threads), "{refusal}");
            assert_eq!(remedies.contains(&Setting::K), k > 1, "{refusal}");
        }
    }
}
