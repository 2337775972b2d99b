//! Running a pass.

use super::geometry::Pass;
use super::layout::{Layout, Sharing};
use super::leaving::{Exit, OnBatch};
use super::memory::PassMemory;
use super::moving::Moving;
use super::spec::PassSpec;
use super::{bands, wavefront};
use crate::base::{Meter, Result, Rule};
use crate::step::kernel::CompiledRule;
use crate::step::rows::{RowSink, RowSource, WrappedReader};

/// The memory and the compiled rule that one pass leaves for the next, so that short passes do not spend their time
/// on page faults and compiling.
#[derive(Default)]
pub(crate) struct Workspace {
    memory: PassMemory,
    rule: Option<CompiledRule>,
}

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

    // A copy steps nothing, and Life takes no time to compile.
    let rule = if spec.k == 0 { Rule::LIFE } else { spec.rule };
    let kernel = spec.resources.kernel;
    workspace.rule.take_if(|compiled| !compiled.is_for(&rule, kernel));
    let rule = workspace.rule.get_or_insert_with(|| CompiledRule::new(&rule, kernel));

    let pass = Pass { spec, layout: &layout, rule, source, sink, meter };
    let reader = WrappedReader::open(source, pass.input());
    let mut moving = (layout.most_moving > 0).then(|| Vec::with_capacity(layout.most_moving));
    let exit = Exit::new(&pass, on_batch, &mut moving);
    let memory = &mut workspace.memory;
    meter.on_threads(layout.threads, || match layout.sharing {
        Sharing::Bands { batches } => bands::run(&pass, &reader, memory, exit, batches),
        Sharing::Wavefront { batches } => wavefront::run(&pass, &reader, memory, exit, batches),
    })?;
    Ok(moving.map(Moving::new))
}
