//! One small board, advanced and measured just as a pass would.

use super::advance::{advance_boards, step_until_as_it_was};
use crate::base::{Meter, Phase, Result};
use crate::step::kernel::{Packing, SlicedBoards};
use crate::step::pass::{GenerationTally, Measures, PassSpec, Tally, Workspace, run_pass};
use crate::step::rows::{RowBuffer, RowSink, RowSource, load};

/// Takes a whole small board from `source` to `sink`, and returns what [`run_pass`] would have measured. Of the
/// fingerprints it gives only those of every cell.
pub(crate) fn run_small_pass(
    spec: &PassSpec,
    source: &dyn RowSource,
    sink: Option<&dyn RowSink>,
    workspace: &mut Workspace,
    meter: &Meter,
) -> Result<Tally> {
    let (mut cells, mut boards) = meter.time(Phase::Decode, || load_board(spec, source))?;
    let mut tally = Tally::default();
    let stepped = meter.time(Phase::Compute, || -> Result<u64> {
        if !spec.measures.sees_stages() {
            return advance_boards(&mut boards, 1, spec.k, meter);
        }
        for generation in 0..=spec.k as usize {
            meter.check()?;
            boards.step(generation.min(1) as u64);
            tally.generations.push(measure(&boards, &spec.measures, generation));
        }
        Ok(spec.k)
    })?;
    tally.effort.words_stepped = (stepped as u128 * spec.size.cells()).div_ceil(64) as u64;
    boards.store(cells.words_mut());

    let measures = Measures { summary: spec.measures.summary, ..Measures::default() };
    let copy = PassSpec { k: 0, measures, resources: spec.resources.on_one_thread(), ..spec.clone() };
    run_pass(&copy, &cells, sink, workspace, meter, &mut |batch| {
        tally.summary.merge(&batch.tally.summary);
        Ok(())
    })?;
    Ok(tally)
}

/// Returns a number of generations after which a small board is as it is now, if stepping it by at most the k of `spec`
/// shows one.
pub(crate) fn small_period(spec: &PassSpec, source: &dyn RowSource, meter: &Meter) -> Result<Option<u64>> {
    let (_, mut board) = load_board(spec, source)?;
    step_until_as_it_was(&mut board, spec.k, meter)
}

fn load_board(spec: &PassSpec, source: &dyn RowSource) -> Result<(RowBuffer, SlicedBoards)> {
    let kernel = spec.resources.kernel;
    let packing = match spec.measures.sees_stages() {
        true => Packing::fastest_plain(spec.size, kernel, 1),
        false => Packing::fastest(spec.size, kernel, 1, spec.k),
    };
    let cells = load(source, kernel)?;
    let mut boards = SlicedBoards::new(packing, &spec.rule, spec.edges);
    boards.load(cells.rows().words());
    Ok((cells, boards))
}

/// Measures the first board, which is at a `generation` of the pass.
fn measure(boards: &SlicedBoards, measures: &Measures, generation: usize) -> GenerationTally {
    let mut tally = GenerationTally::default();
    if measures.counts(generation) {
        tally.population = boards.populations()[0];
        if measures.changes && generation > 0 {
            tally.changed = boards.changes()[0];
        }
    }
    if measures.fingerprints.is_some() {
        tally.fingerprint = boards.fingerprints()[0];
    }
    tally
}
