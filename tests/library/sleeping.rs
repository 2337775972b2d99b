//! Boards that have settled, whose whole cycles are not stepped.

use crate::skipping::{GLIDER, PULSAR, calm_rule};
use crate::support::reference::{Grid, Table};
use crate::support::{BOUNDED, Folder, for_seeds, pick};
use rowlife::{Edges, Input, Kernel, Output, Region, Run, Size};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

/// Far too many generations to step. It is 1 more than a multiple of 30.
const AEON: u64 = 30_000_000_000_000_001;

/// Writes a torus with a pentadecathlon, and a pulsar that lies across both of its edges. Its period is 15.
fn oscillators(folder: &Folder, side: u64) -> Input {
    let pattern = format!("x = 200, y = 200\n{PULSAR}90$102bo4bo$100b2ob4ob2o$102bo4bo!");
    let torus = Input::file(folder.write("a.rle", pattern)).size(Size::new(side, side)).at(0, 0);
    let moved = Run::new(torus.edges(Edges::Wrap)).region(Region::new(6, 6, Size::new(side, side)));
    moved.output(Output::file(folder.path("in.board"))).execute().unwrap();
    Input::file(folder.path("in.board")).edges(Edges::Wrap)
}

#[test]
fn sleeping_gives_the_cells_that_stepping_does_wherever_soups_settle_and_under_any_rule() {
    let (slept, stepped) = (AtomicUsize::new(0), AtomicUsize::new(0));
    for_seeds(40, |rng, folder| {
        let (width, height) = pick(rng, &[(1024, 700), (701, 1100), (1999, 403)]);
        let mut grid = Grid::new(width, height, pick(rng, &BOUNDED), |_, _| 0);
        let mut put =
            |x: i64, y: i64| grid.cells[(y.rem_euclid(height) * width + x.rem_euclid(width)) as usize] = 1;
        for _ in 0..rng.usize(1..6) {
            // Half are near an edge. A row of ten becomes a pentadecathlon, and the second shape a pulsar.
            let [left, top] =
                [width, height].map(|side| if rng.bool() { rng.i64(0..side) } else { rng.i64(-20..10) });
            let shape = pick(
                rng,
                &["OOOOOOOOOO", ".O./OOO/O.O/OOO/.O.", ".O./OOO/O.O/OOO/.O.", GLIDER, ".OO/OO./.O."],
            );
            for (y, row) in (top..).zip(shape.split('/')) {
                (left..).zip(row.chars()).filter(|(_, cell)| *cell == 'O').for_each(|(x, _)| put(x, y));
            }
        }
        let run = Run::new(folder.input(&grid, &calm_rule(rng))).memory(12 << 20);
        if run.clone().generations(400).execute().unwrap().stepped_fraction > 0.1 {
            // Chaos is spreading, and would take long to follow.
            return;
        }
        let run = run.generations(rng.u64(20_000..21_000));
        let given = run.clone().k(1000).execute().unwrap();
        let auto = run.kernel(pick(rng, &Kernel::available())).threads(rng.usize(1..=2)).execute().unwrap();
        assert_eq!((auto.generation, auto.digest), (given.generation, given.digest));
        let has_slept = auto.passes * auto.k < auto.generation;
        if has_slept { &slept } else { &stepped }.fetch_add(1, SeqCst);
    });
    let counts = [slept, stepped].map(AtomicUsize::into_inner);
    assert!(counts[0] >= 10 && counts[1] >= 5, "{counts:?}");
}

#[test]
fn any_number_of_generations_takes_a_few_passes_and_gives_the_cells_of_the_reference() {
    let folder = Folder::new();
    Run::new(oscillators(&folder, 1024)).output(Output::file(folder.path("in.raw"))).execute().unwrap();
    let cells = folder.read("in.raw");
    let start = Grid::new(1024, 1024, "wrap", |x, y| cells[(1024 * y + x) as usize]);
    let run = Run::new(folder.input(&start, &Table::life())).generations(AEON + 1);
    let report = folder.check(run, &start.after(&Table::life(), 2));
    assert!(report.generation == AEON + 1 && report.passes < 6, "{report:?}");
}

#[test]
fn snapshots_and_regions_sleep_too_but_a_given_k_and_statistics_step_every_generation() {
    let folder = Folder::new();
    let run = Run::new(oscillators(&folder, 1024)).force(true);
    let digest = |run: Run, generations: u64| run.generations(generations).execute().unwrap().digest;

    let kept = run.clone().output(Output::file(folder.path("out.board"))).keep_every(AEON);
    assert_eq!(digest(kept, 2 * AEON + 5), digest(run.clone(), 7));
    for times in [1, 2] {
        let snapshot = Input::file(folder.path(&format!("out.{}.board", times * AEON)));
        assert_eq!(digest(Run::new(snapshot), 0), digest(run.clone(), times));
    }
    let part = run.clone().region(Region::new(-9, -9, Size::new(20, 20)));
    assert_eq!(digest(part.clone(), AEON), digest(part, 1));

    assert_eq!(run.clone().generations(40_000).k(400).execute().unwrap().passes, 100);
    run.generations(40_000).stats(folder.path("pop.csv")).memory(12 << 20).execute().unwrap();
    assert_eq!(folder.statistics().len(), 40_001);
}

#[test]
fn a_pass_that_sleeps_is_resumed_from_the_row_where_it_stopped() {
    for in_place in [false, true] {
        let folder = Folder::new();
        let run = Run::new(oscillators(&folder, 8192)).threads(1);
        let expected = run.clone().generations(1).execute().unwrap();
        let result = folder.path(if in_place { "in.board" } else { "out.board" });
        let run = if in_place { run.in_place(true) } else { run.output(Output::file(&result)) };
        // The boards do not fit in this memory, so they are stored.
        let run = run.generations(AEON).memory(24 << 20);

        let flag = Arc::new(AtomicBool::new(false));
        let stop = flag.clone();
        let listener = move |progress: rowlife::Progress| stop.store(progress.fraction > 0.5, SeqCst);
        run.clone().cancel_on(flag).on_progress(listener).execute().unwrap_err();
        let resumed = run.resume(true).execute().unwrap();
        assert!(resumed.resumed_from.is_some_and(|from| from.row > 0) && resumed.passes == 1, "{resumed:?}");
        let stored = Run::new(Input::file(result)).execute().unwrap();
        assert_eq!((stored.generation, stored.digest), (AEON, expected.digest));
    }
}

#[test]
fn the_first_pass_over_a_settled_board_is_short_unless_it_costs_io() {
    let folder = Folder::new();
    let run = Run::new(oscillators(&folder, 8192)).generations(AEON).threads(1).memory(64 << 20);
    let [cached, in_place] = [run.clone(), run.in_place(true)].map(|run| run.execute().unwrap());
    assert!(cached.passes == 2 && cached.k < 80, "{cached:?}");
    assert!(in_place.passes == 2 && in_place.k > 1000, "{in_place:?}");
}
