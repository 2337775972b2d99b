//! The description of a pass.

use super::layout::{DEEPEST_SWEPT, Layout, Outline, queue_bytes};
use super::resources::{PART_BYTES, Resources, Threads};
use super::tally::Measures;
use crate::base::error::Result;
use crate::base::geometry::{Edges, Size, overlap, rows_within};
use crate::base::meter::Meter;
use crate::base::rule::Rule;
use crate::step::kernel::CompiledRule;
use crate::step::rows::{RowSink, RowSource};
use std::ops::Range;

/// Taking a cell into and out of a pass costs about as much as this many generations of Life.
const ENTRY_GENERATIONS: f64 = 10.0;

/// A pass is calm if a generation takes less than this share of a sweep's time. Few strips then have to be swept.
pub(crate) const CALM: f64 = 0.25;

/// Where little moves, handing rows from group to group is much of the cost, so groups are this many times as deep.
const CALM_DEEPENING: usize = 4;

/// What one pass does, and what it may use.
#[derive(Clone)]
pub(crate) struct PassSpec {
    /// That of the source.
    pub size: Size,
    /// The rows to produce. They start where a block of the sink does.
    pub rows: Range<u64>,
    /// It may be 0, to copy the rows unchanged.
    pub k: u64,
    pub rule: Rule,
    pub edges: Edges,
    /// On the infinite plane, whether the cells outside the source start alive.
    pub background: bool,
    /// Whether the board grows old enough that it may be worth skipping. It changes only the speed.
    pub may_settle: bool,
    /// Whether little is expected to move. It changes only the speed.
    pub is_calm: bool,
    pub measures: Measures,
    pub resources: Resources,
}

/// What a caller may need to know of how a pass will run.
pub(crate) struct Footprint {
    /// An estimate of all the bytes that it needs.
    pub memory: u64,
    /// Of those, the most that wait to be decoded, and to be written.
    pub undecoded: u64,
    pub unwritten: u64,
    /// It reports its progress after each run of this many rows.
    pub batch_rows: u64,
    /// Whether it has given up much speed to fit the memory.
    pub is_cramped: bool,
}

impl PassSpec {
    /// For a sink that takes `block_rows` rows at a time.
    ///
    /// # Errors
    /// If the pass cannot fit its memory.
    pub fn footprint(&self, block_rows: u64) -> Result<Footprint> {
        let layout = self.layout(block_rows)?;
        Ok(Footprint {
            memory: layout.memory,
            undecoded: queue_bytes(self.band(), self.resources_used()),
            unwritten: layout.unwritten_bytes(self.band(), self.resources_used()),
            batch_rows: layout.batch_rows,
            is_cramped: layout.is_cramped,
        })
    }

    /// Refuses a pass that could not run with any sink, so that it fails before it has made a file.
    pub fn check(&self) -> Result<()> {
        self.layout(1).map(drop)
    }

    /// Its resources, with only the threads that it is worth starting, and that it has room for.
    pub fn resources_used(&self) -> Resources {
        let threads = match self.resources.threads {
            Threads::Exactly(_) => self.resources.threads,
            Threads::UpTo(_) => self.resources.fitted_to(self.band()).threads,
        };
        Resources { threads: threads.for_work(self.rough_seconds()), ..self.resources }
    }

    /// About the time that one thread would take.
    fn rough_seconds(&self) -> f64 {
        let Size { width, height } = self.band();
        let halo_rows = if self.edges.wraps_y() { self.k } else { 0 };
        let activity = if self.is_calm && self.k > DEEPEST_SWEPT { CALM } else { 1.0 };
        let sweeps = self.k as f64 * activity * CompiledRule::cost(&self.rule) + ENTRY_GENERATIONS;
        width as f64 * (height as f64 + halo_rows as f64) * sweeps / self.resources.kernel.typical_rate()
    }

    /// The size of what it produces.
    fn band(&self) -> Size {
        Size::new(self.size.width, self.rows.end - self.rows.start)
    }

    pub(super) fn layout(&self, block_rows: u64) -> Result<Layout> {
        let size = self.band();
        let resources = self.resources_used();
        let lay_out = |deepening| {
            Layout::new(
                Outline {
                    size,
                    wraps_x: self.edges.wraps_x(),
                    k: self.k,
                    is_measured: self.measures.sees_stages(),
                    may_settle: self.may_settle || self.is_calm,
                    deepening,
                },
                block_rows,
                resources,
            )
        };
        if self.is_calm
            && let Ok(layout) = lay_out(CALM_DEEPENING)
            && !layout.is_cramped
        {
            return Ok(layout);
        }
        lay_out(1)
    }
}

/// A pass that has been laid out, as its tasks see it.
pub(super) struct Pass<'a> {
    pub spec: &'a PassSpec,
    pub layout: &'a Layout,
    pub rule: &'a CompiledRule,
    pub source: &'a dyn RowSource,
    pub sink: Option<&'a dyn RowSink>,
    pub meter: &'a Meter,
}

impl Pass<'_> {
    pub fn k(&self) -> i64 {
        self.spec.k as i64
    }

    pub fn height(&self) -> i64 {
        self.spec.size.height as i64
    }

    /// The rows to produce.
    pub fn rows(&self) -> Range<i64> {
        self.spec.rows.start as i64..self.spec.rows.end as i64
    }

    /// Whether the cells past an edge that does not wrap are alive, at a generation of the pass.
    #[inline]
    pub fn outside(&self, generation: usize) -> bool {
        match self.spec.edges {
            Edges::Grow => self.spec.rule.background_after(self.spec.background, generation as u64),
            edges => edges == Edges::Alive,
        }
    }

    /// The rows of generation 0 that the output depends on. Beyond an edge, one row stands for all.
    pub fn cone(&self) -> Range<i64> {
        let cone = self.rows().start - self.k()..self.rows().end + self.k();
        if self.spec.edges.wraps_y() { cone } else { cone.start.max(-1)..cone.end.min(self.height() + 1) }
    }

    /// The rows to read.
    pub fn input(&self) -> Range<i64> {
        self.needed_rows(0)
    }

    /// Batch 0 is the first that gives output. Those before it fill the window.
    pub fn batches(&self) -> Range<i64> {
        let batch_rows = self.layout.batch_rows;
        let first = (self.cone().start - self.entering(0).start).div_euclid(batch_rows as i64);
        first..(self.spec.rows.end - self.spec.rows.start).div_ceil(batch_rows) as i64
    }

    /// A batch's rows at generation 0.
    pub fn entering(&self, batch: i64) -> Range<i64> {
        let height = self.layout.batch_rows as i64;
        let top = self.rows().start + self.k() + batch * height;
        top..top + height
    }

    /// A batch's rows at generation k, as far as they are wanted.
    pub fn leaving(&self, batch: i64) -> Range<i64> {
        let rows = self.entering(batch);
        overlap(&(rows.start - self.k()..rows.end - self.k()), &self.rows())
    }

    /// The rows that are read at a time.
    pub fn part_rows(&self) -> u64 {
        rows_within(PART_BYTES / 4, self.spec.size.row_bytes()).max(self.source.block_rows())
    }

    /// The rows that are summarised and encoded at a time.
    pub fn block_rows(&self) -> u64 {
        self.sink.map_or_else(|| self.part_rows(), |sink| sink.block_rows())
    }

    /// Those rows of a batch, a block at a time.
    pub fn blocks(&self, batch: i64) -> impl Iterator<Item = Range<i64>> + use<> {
        let rows = self.leaving(batch);
        let height = self.block_rows();
        rows.clone().step_by(height as usize).map(move |top| top..rows.end.min(top + height as i64))
    }

    /// The groups that have something to do with a batch.
    pub fn busy_groups(&self, batch: i64) -> Range<usize> {
        let busy = self.busy_stages(self.entering(batch));
        if busy.is_empty() {
            0..0
        } else {
            busy.start / self.layout.depth..busy.end.div_ceil(self.layout.depth)
        }
    }

    /// Of the rows that entered the pass as `rows`, those that this pass counts at a generation.
    pub fn own_rows(&self, generation: usize, rows: &Range<i64>) -> Range<i64> {
        let generation = generation as i64;
        let lead = if self.spec.measures.is_resumed { self.k() - generation } else { 0 };
        overlap(
            &(self.rows().start + lead..self.rows().end),
            &(rows.start - generation..rows.end - generation),
        )
    }

    /// The rows of the board that the output depends on, at a generation.
    pub fn needed_rows(&self, generation: usize) -> Range<i64> {
        let margin = self.k() - generation as i64;
        let rows = self.rows().start - margin..self.rows().end + margin;
        if self.spec.edges.wraps_y() { rows } else { overlap(&rows, &(0..self.height())) }
    }

    /// The state that populations and fingerprints leave out, at a generation.
    pub fn background(&self, generation: usize) -> bool {
        self.spec.edges == Edges::Grow && self.outside(generation)
    }

    /// The stages that have something to do as `rows` of generation 0 enter the chain. Stage j then
    /// receives those rows less j, and needs the ones within k - j of the output.
    pub fn busy_stages(&self, rows: Range<i64>) -> Range<usize> {
        if rows.start >= self.rows().end + self.k() {
            return 0..0;
        }
        let mut stages = 0..self.k().min((rows.end - self.rows().start + self.k() + 1) / 2);
        if !self.spec.edges.wraps_y() {
            stages = (rows.start - self.height()).max(0)..stages.end.min(rows.end + 1);
        }
        stages.start as usize..stages.end.max(stages.start) as usize
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;
    use crate::step::kernel::Kernel;

    /// A pass of Life over the whole of a young board.
    pub fn plain_pass(size: Size, k: u64, resources: Resources) -> PassSpec {
        PassSpec {
            size,
            rows: 0..size.height,
            k,
            rule: Rule::LIFE,
            edges: Edges::Dead,
            background: false,
            may_settle: false,
            is_calm: false,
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
        assert!(threads(&PassSpec { is_calm: true, ..busy.clone() }) < threads(&busy));
        let swept = pass(4096, DEEPEST_SWEPT, Threads::UpTo(64));
        assert_eq!(threads(&PassSpec { is_calm: true, ..swept.clone() }), threads(&swept));
    }

    #[test]
    fn many_cores_give_as_many_threads_as_fit_but_a_number_that_does_not_is_refused() {
        for k in [0, 1, 16, 128] {
            assert_eq!(wide_pass(k, Threads::UpTo(384)).layout(8).unwrap().threads, 57, "k = {k}");
            let refusal = wide_pass(k, Threads::Exactly(384)).check().unwrap_err().to_string();
            assert!(refusal.contains("`Run::threads`"), "{refusal}");
            assert_eq!(refusal.contains("`Run::k`"), k > 1, "{refusal}");
        }
    }
}
