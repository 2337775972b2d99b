//! Every packing against the ordinary pass. `tests/library/ensembles.rs` compares the chosen ones with the reference.

use super::advance::advance_boards;
use super::pass::run_small_pass;
use crate::base::{Edges, Meter, Point, Rule, Size, bits};
use crate::step::kernel::{Kernel, Packing, SlicedBoards};
use crate::step::pass::{Measures, PassSpec, Resources, Tally, Threads, Workspace, run_pass};
use crate::step::rows::{MemoryBoard, MemorySink, RowBuffer, load};
use std::sync::Arc;

const BOUNDED: [Edges; 5] = [Edges::Dead, Edges::Alive, Edges::Wrap, Edges::WrapX, Edges::WrapY];

fn random_spec(rng: &mut fastrand::Rng, kernel: Kernel, size: Size) -> PassSpec {
    let rule = ["B3/S23", "B3/S23", "B2/S34H", "B0124/S035"][rng.usize(..4)].parse::<Rule>().unwrap();
    PassSpec {
        size,
        rows: 0..size.height,
        k: rng.u64(1..12),
        rule,
        edges: BOUNDED[rng.usize(..5)],
        background: false,
        activity: None,
        moving: None,
        measures: Measures::default(),
        resources: Resources { kernel, threads: Threads::Exactly(1), memory: 1 << 30 },
    }
}

fn random_board(rng: &mut fastrand::Rng, size: Size) -> RowBuffer {
    let mut board = RowBuffer::default();
    board.fill(Kernel::PORTABLE, size.width as usize, size.height as usize, |mut rows| {
        rows.iter_mut().flatten().for_each(|word| *word = rng.u64(..));
    });
    board
}

/// Returns the cells and the tally that the ordinary pass gives.
fn by_pass(spec: &PassSpec, board: &RowBuffer) -> (Vec<u64>, Tally) {
    let sink = MemorySink(Arc::new(MemoryBoard::new(spec.size)));
    let mut tally = Tally::default();
    run_pass(spec, board, Some(&sink), &mut Workspace::default(), &Meter::default(), &mut |batch| {
        tally.merge(batch.tally);
        Ok(())
    })
    .unwrap();
    (load(&*sink.0, Kernel::PORTABLE).unwrap().rows().words().to_vec(), tally)
}

#[test]
fn every_packing_on_every_kernel_gives_the_cells_that_a_pass_does() {
    let mut rng = fastrand::Rng::with_seed(0);
    for kernel in Kernel::available() {
        for width in [1, 2, 3, 7, 16, 31, 63, 64, 65, 100, 127, 128, 129, 200] {
            for height in [1, 2, 8, rng.u64(3..40)] {
                let size = Size::new(width, height);
                let spec = random_spec(&mut rng, kernel, size);
                let kinds = [0; 3].map(|_| random_board(&mut rng, size));
                let results = kinds.each_ref().map(|board| by_pass(&spec, board).0);
                for packing in Packing::all(size, kernel) {
                    let chosen: Vec<usize> = (0..packing.boards()).map(|_| rng.usize(..3)).collect();
                    let mut packed: Vec<u64> =
                        chosen.iter().flat_map(|kind| kinds[*kind].rows().words()).copied().collect();
                    let mut boards = SlicedBoards::new(packing, &spec.rule, spec.edges);
                    boards.load(&packed);
                    boards.step(spec.k);
                    boards.store(&mut packed);
                    let expected = chosen.iter().flat_map(|kind| &results[*kind]);
                    assert!(packed.iter().eq(expected), "{packing:?}, {}, {}", spec.edges, spec.rule);
                }
            }
        }
    }
}

#[test]
fn a_small_pass_measures_what_an_ordinary_one_does() {
    let mut rng = fastrand::Rng::with_seed(1);
    for kernel in Kernel::available() {
        for _ in 0..40 {
            let size = Size::new(rng.u64(1..200), rng.u64(1..50));
            let mut spec = random_spec(&mut rng, kernel, size);
            let populations = vec![true; spec.k as usize + 1];
            let fingerprints = Some(Point::ZERO);
            spec.measures = Measures { populations, changes: true, fingerprints, ..Measures::summary() };
            let board = random_board(&mut rng, size);
            let small = run_small_pass(&spec, &board, None, &mut Workspace::default(), &Meter::default());
            let [small, ordinary] = [small.unwrap(), by_pass(&spec, &board).1].map(|tally| {
                let each = (0..=spec.k as usize).map(|generation| tally.at(generation));
                (
                    each.map(|at| (at.population, at.changed, at.fingerprint)).collect::<Vec<_>>(),
                    tally.summary,
                )
            });
            assert_eq!(small, ordinary, "{size}, {}, {}", spec.edges, spec.rule);
        }
    }
}

#[test]
fn boards_that_have_settled_are_not_stepped_through_their_cycles_and_end_as_if_they_were() {
    let mut rng = fastrand::Rng::with_seed(2);
    let size = Size::new(9, 10);
    for packing in Kernel::available().into_iter().flat_map(|kernel| Packing::all(size, kernel)) {
        let count = rng.usize(1..=packing.boards().min(70));
        let start: Vec<u64> = (0..10 * count).map(|_| rng.u64(..) & bits::low_bits(9)).collect();
        let generations = rng.u64(10_000..11_000);
        let [mut stepped, mut advanced] =
            [0; 2].map(|_| SlicedBoards::new(packing, &Rule::LIFE, Edges::Wrap));
        stepped.load(&start);
        stepped.step(generations);
        advanced.load(&start);
        // A glider's lap of this torus takes 360 generations, or 1440 in step with the comparisons.
        assert!(advance_boards(&mut advanced, count, generations, &Meter::default()).unwrap() < generations);
        let [mut expected, mut found] = [start.clone(), start];
        stepped.store(&mut expected);
        advanced.store(&mut found);
        assert_eq!(found, expected, "{packing:?}");
    }
}
