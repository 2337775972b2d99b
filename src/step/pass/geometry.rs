//! The rows that each batch, stage and block of a pass covers.

use super::layout::Layout;
use super::resources::PART_BYTES;
use super::spec::PassSpec;
use crate::base::{Edges, Meter, overlap, rows_within};
use crate::step::kernel::CompiledRule;
use crate::step::rows::{RowSink, RowSource};
use std::ops::Range;

/// A pass that has been laid out, with its source and its sink.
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

    /// Returns the rows to produce.
    pub fn rows(&self) -> Range<i64> {
        self.spec.rows.start as i64..self.spec.rows.end as i64
    }

    /// Returns whether the cells past an edge that does not wrap are alive, at a generation of the pass.
    #[inline]
    pub fn outside(&self, generation: usize) -> bool {
        match self.spec.edges {
            Edges::Grow => self.spec.rule.background_after(self.spec.background, generation as u64),
            edges => edges == Edges::Alive,
        }
    }

    /// Returns the rows at `generation` that the output depends on. Beyond an edge, one row stands for all.
    #[inline]
    pub fn cone(&self, generation: usize) -> Range<i64> {
        let margin = self.k() - generation as i64;
        let cone = self.rows().start - margin..self.rows().end + margin;
        if self.spec.edges.wraps_y() { cone } else { overlap(&cone, &(-1..self.height() + 1)) }
    }

    /// Returns all the rows that the pass reads.
    pub fn input(&self) -> Range<i64> {
        self.needed_rows(0)
    }

    /// Returns the numbers of the batches. Batch 0 is the first that gives output, and those before it only fill the
    /// window.
    pub fn batches(&self) -> Range<i64> {
        let batch_rows = self.layout.batch_rows;
        let first = (self.cone(0).start - self.entering(0).start).div_euclid(batch_rows as i64);
        first..(self.spec.rows.end - self.spec.rows.start).div_ceil(batch_rows) as i64
    }

    /// Returns a batch's rows at generation 0.
    pub fn entering(&self, batch: i64) -> Range<i64> {
        let height = self.layout.batch_rows as i64;
        let top = self.rows().start + self.k() + batch * height;
        top..top + height
    }

    /// Returns the rows of a batch that must be read.
    pub fn rows_to_read(&self, batch: i64) -> Range<i64> {
        overlap(&self.entering(batch), &self.input())
    }

    /// Returns a batch's rows at generation k, as far as they are to be produced.
    pub fn leaving(&self, batch: i64) -> Range<i64> {
        let rows = self.entering(batch);
        overlap(&(rows.start - self.k()..rows.end - self.k()), &self.rows())
    }

    /// Returns the number of rows that one task reads.
    pub fn part_rows(&self) -> u64 {
        rows_within(PART_BYTES / 4, self.spec.size.row_bytes()).max(self.source.block_rows())
    }

    /// Returns the number of rows that are summarised and encoded at a time.
    pub fn block_rows(&self) -> u64 {
        self.sink.map_or_else(|| self.part_rows(), |sink| sink.block_rows())
    }

    /// Returns the rows that leave in a batch, a block at a time.
    pub fn blocks(&self, batch: i64) -> impl Iterator<Item = Range<i64>> + use<> {
        let rows = self.leaving(batch);
        let height = self.block_rows();
        rows.clone().step_by(height as usize).map(move |top| top..rows.end.min(top + height as i64))
    }

    /// Returns the groups that have work to do on a batch.
    pub fn busy_groups(&self, batch: i64) -> Range<usize> {
        let busy = self.busy_stages(self.entering(batch));
        if busy.is_empty() {
            0..0
        } else {
            self.layout.group_of(busy.start)..self.layout.group_of(busy.end - 1) + 1
        }
    }

    /// Returns whether an earlier pass has counted the batch that has the row `entered` at generation 0.
    #[inline(always)]
    pub fn has_counted(&self, entered: i64) -> bool {
        self.spec.measures.is_resumed && entered < self.entering(0).start
    }

    /// Returns the rows that this pass counts at `generation`, among those of one batch that entered it as `rows`.
    pub fn own_rows(&self, generation: usize, rows: &Range<i64>) -> Range<i64> {
        let generation = generation as i64;
        let own = if self.has_counted(rows.start) { 0..0 } else { self.rows() };
        overlap(&own, &(rows.start - generation..rows.end - generation))
    }

    /// Returns whether any of `rows` is measured in any way. Those above or below the pass's own never are.
    #[inline(always)]
    pub fn measures_any(&self, rows: &Range<i64>) -> bool {
        let measures = &self.spec.measures;
        let own = overlap(rows, &self.rows());
        !own.is_empty() && (!measures.populations.is_empty() || measures.fingerprints_any(own))
    }

    /// Returns the rows of the board at `generation` that the output depends on.
    pub fn needed_rows(&self, generation: usize) -> Range<i64> {
        let cone = self.cone(generation);
        if self.spec.edges.wraps_y() { cone } else { overlap(&cone, &(0..self.height())) }
    }

    /// Returns the state of the cells that populations and fingerprints leave out, at `generation`.
    pub fn background(&self, generation: usize) -> bool {
        self.spec.edges == Edges::Grow && self.outside(generation)
    }

    /// Returns the stages that have work to do as `rows` of generation 0 enter the pass. Stage j then receives the
    /// rows that lie j higher, and needs only those within k - j of the output.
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
