//! One small board, advanced and measured just as a pass would.

use super::advance::advance_boards;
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
            return Ok(advance_boards(&mut boards, 1, spec.k, meter)?.stepped);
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
    let (mut cells, mut boards) = load_board(spec, source)?;
    let Some(period) = advance_boards(&mut boards, 1, spec.k, meter)?.period else { return Ok(None) };
    // The cycle that was found may start later than now.
    let now = cells.rows().words().to_vec();
    boards.load(&now);
    advance_boards(&mut boards, 1, period, meter)?;
    boards.store(cells.words_mut());
    Ok((cells.rows().words() == now).then_some(period))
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
