//! Running a pass.

use super::geometry::Pass;
use super::layout::{Layout, Sharing};
use super::leaving::{Exit, OnBatch};
use super::memory::Workspace;
use super::moving::Moving;
use super::spec::PassSpec;
use super::{bands, wavefront};
use crate::base::{Meter, Result};
use crate::step::rows::{RowSink, RowSource, WrappedReader};

/// Takes rows from `source` through a pass to `sink`. With no sink they are only measured.
///
/// `on_batch` is told of each batch in order, on any thread. An error from it ends the pass. The result is what moves
/// in the new board, if the pass can tell.
pub(crate) fn run_pass(
    spec: &PassSpec,
    source: &dyn RowSource,
    sink: Option<&dyn RowSink>,
    workspace: &mut Workspace,
    meter: &Meter,
    on_batch: OnBatch<'_>,
) -> Result<Option<Moving>> {
    if spec.band().is_empty() {
        return Ok(None);
    }
    let block_rows = match sink {
        Some(sink) => sink.block_rows(),
        None if spec.k == 0 => source.block_rows(),
        None => 1,
    };
    let layout = Layout::new(spec, block_rows)?;

    let rule = &spec.compiled_rule();
    let pass = Pass { spec, layout: &layout, rule, source, sink, meter };
    let reader = WrappedReader::open(source, pass.input());
    let mut moving = (layout.most_moving > 0).then(|| Vec::with_capacity(layout.most_moving));
    let exit = Exit::new(&pass, on_batch, &mut moving);
    meter.on_threads(layout.threads, || match layout.sharing {
        Sharing::Bands { batches } => bands::run(&pass, &reader, workspace, exit, batches),
        Sharing::Wavefront { batches } => wavefront::run(&pass, &reader, workspace, exit, batches),
    })?;
    Ok(moving.map(Moving::new))
}
