//! Reading a whole board as it is: a pass of no generations.

use super::Board;
use super::context::Context;
use crate::base::error::Result;
use crate::base::meter::Phase;
use crate::step::pass::{Measures, PassSpec, Workspace, run_pass};
use crate::step::rows::{RowSink, Summary};

/// Is told the share of some work that is done.
pub(crate) type OnProgress<'a> = &'a (dyn Fn(f64) + Sync);

impl Board {
    /// The population and the digest. A sparse board is not made dense for them.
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
        let source = self.rows(context)?;
        let mut summary = Summary::default();
        if self.info.size.is_empty() {
            return Ok(summary);
        }
        let spec = PassSpec { measures, ..self.info.pass(0, context.resources) };
        run_pass(&spec, &*source, sink, &mut Workspace::default(), context.meter(), &mut |batch| {
            summary.merge(&batch.tally.summary);
            on_progress(batch.fraction);
            Ok(())
        })?;
        Ok(summary)
    }
}
