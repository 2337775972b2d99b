//! Passes that only read a board: to copy it, to summarise it, or to sample its activity.

use super::Board;
use super::cone::light_cone;
use super::context::Context;
use crate::base::{Phase, Region, Result, Size};
use crate::step::pass::{DEEPEST_SWEPT, Effort, Measures, PassSpec, Tally, Workspace, run_pass};
use crate::step::rows::{Delivery, RowSink, Summary};
use std::ops::Range;

/// The depth and the largest output of a pass that samples activity: the shallowest that skips, over one tier.
const SAMPLE_K: u64 = DEEPEST_SWEPT + 2;
const SAMPLE: Size = Size::new(1 << 14, 64);

/// The fewest rows times generations that are worth a sample, which is 80 times the work of its passes on a narrow
/// board.
const LEAST_SAMPLED_WORK: u64 = 1 << 21;

/// A listener that is told the share of the work that is done, from 0 to 1.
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

    /// Measures the activity of `rows`, by running short passes that write nothing over three small parts of the board.
    ///
    /// It returns `None` unless that costs next to nothing beside advancing all the `rows` by `generations`.
    pub fn sample_activity(
        &self,
        rows: Range<u64>,
        generations: u64,
        context: &Context,
    ) -> Result<Option<f64>> {
        let height = rows.end - rows.start;
        let is_worth_it = generations > DEEPEST_SWEPT
            && height >= 2 * (SAMPLE_K + SAMPLE.height)
            && height.saturating_mul(generations) >= LEAST_SAMPLED_WORK;
        if !is_worth_it {
            return Ok(None);
        }
        let size = Size::new(self.info.size.width.min(SAMPLE.width), SAMPLE.height);
        let mut effort = Effort::default();
        for sixths in [1, 3, 5] {
            let along = |spare: u64| spare / 6 * sixths;
            let top = rows.start + SAMPLE_K + along(height - size.height - 2 * SAMPLE_K);
            let part = Region::new(along(self.info.size.width - size.width) as i64, top as i64, size);
            let cone =
                self.part(light_cone(self.info, Some(part.moved_by(self.info.origin)), SAMPLE_K), context)?;
            let spec = PassSpec {
                rows: SAMPLE_K..SAMPLE_K + size.height,
                ..cone.info.pass(SAMPLE_K, context.resources)
            };
            if spec.check().is_err() {
                return Ok(None);
            }
            effort.add(cone.run_pass(&spec, None, context, &|_| {})?.effort);
        }
        Ok(effort.activity())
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
