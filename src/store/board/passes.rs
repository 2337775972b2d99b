//! Passes that only read a board: to copy it, to summarise it, or to sample its activity.

use super::Board;
use super::context::Context;
use crate::base::error::Result;
use crate::base::meter::Phase;
use crate::step::pass::{DEEPEST_SWEPT, Measures, PassSpec, Tally, Workspace, run_pass};
use crate::step::rows::{Delivery, RowSink, Summary};
use std::ops::Range;

/// The pass that samples a board's activity: the shallowest that skips, over one row of patches.
const SAMPLE_K: u64 = DEEPEST_SWEPT + 8;
const SAMPLE_ROWS: u64 = 48;

/// The fewest rows times generations that are worth a sample, which is some 300 times the sample's own work.
const LEAST_SAMPLED_WORK: u64 = 1 << 22;

/// A listener that is told the share of some work that is done, from 0 to 1.
pub(crate) type OnProgress<'a> = &'a (dyn Fn(f64) + Sync);

impl Board {
    /// Returns the population and the digest. A sparse board is not made dense for them.
    pub fn summarise(&self, context: &Context, on_progress: OnProgress<'_>) -> Result<Summary> {
        let sparse = context.meter().time(Phase::Decode, || self.sparse_summary());
        sparse.unwrap_or_else(|| self.copy(None, Measures::summary(), context, on_progress))
    }

    /// Gives every row to a sink, and returns the summary if that is among the measures.
    pub fn copy(
        &self,
        sink: Option<&dyn RowSink>,
        measures: Measures,
        context: &Context,
        on_progress: OnProgress<'_>,
    ) -> Result<Summary> {
        let spec = PassSpec { measures, ..self.info.pass(0, context.resources) };
        Ok(self.run_pass(&spec, sink, context, on_progress)?.summary)
    }

    /// Gives every row to a caller's sink, and returns the summary.
    pub fn deliver(
        &self,
        to: &Delivery<'_>,
        context: &Context,
        on_progress: OnProgress<'_>,
    ) -> Result<Summary> {
        to.start(self.info.region())?;
        self.copy(Some(to), Measures::summary(), context, on_progress)
    }

    /// Measures the activity of a band in the middle of `rows`, by running a short pass over it that writes nothing.
    ///
    /// It returns `None` unless the band costs next to nothing beside advancing all the `rows` by `generations`.
    pub fn sample_activity(
        &self,
        rows: Range<u64>,
        generations: u64,
        context: &Context,
    ) -> Result<Option<f64>> {
        let height = rows.end - rows.start;
        let is_worth_it = generations > DEEPEST_SWEPT
            && height >= 4 * SAMPLE_K
            && height.saturating_mul(generations) >= LEAST_SAMPLED_WORK;
        let middle = rows.start + height / 2;
        let spec =
            PassSpec { rows: middle..middle + SAMPLE_ROWS, ..self.info.pass(SAMPLE_K, context.resources) };
        if !is_worth_it || spec.check().is_err() {
            return Ok(None);
        }
        Ok(self.run_pass(&spec, None, context, &|_| {})?.effort.activity())
    }

    /// Runs one pass over the board, and returns its whole tally.
    pub fn run_pass(
        &self,
        spec: &PassSpec,
        sink: Option<&dyn RowSink>,
        context: &Context,
        on_progress: OnProgress<'_>,
    ) -> Result<Tally> {
        let source = self.rows(context)?;
        let mut tally = Tally::default();
        run_pass(spec, &*source, sink, &mut Workspace::default(), context.meter(), &mut |batch| {
            tally.merge(batch.tally);
            on_progress(batch.fraction);
            Ok(())
        })?;
        Ok(tally)
    }
}
