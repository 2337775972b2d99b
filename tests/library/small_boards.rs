//! One small bounded board, which has an engine of its own unless k is given.

use crate::skipping::GLIDER;
use crate::support::reference::{Grid, Table};
use crate::support::{BOUNDED, Folder, for_seeds, pick, random_grid, random_table};
use rowlife::{Edges, ErrorKind, Input, Kernel, Output, PasteMode, Region, Rule, Run, Size, Soup, Stepper};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

fn glider_on(width: i64, height: i64, edges: &'static str) -> Grid {
    let rows: Vec<&str> = GLIDER.split('/').collect();
    Grid::new(width, height, edges, |x, y| {
        (x < 3 && y < 3 && rows[y as usize].as_bytes()[x as usize] == b'O').into()
    })
}

#[test]
fn a_small_board_steps_no_halo_and_gives_the_cells_of_the_reference() {
    for_seeds(60, |rng, folder| {
        let (width, height, edges) = (rng.i64(1..200), rng.i64(1..40), pick(rng, &BOUNDED));
        let (grid, table, generations) =
            (random_grid(rng, width, height, edges), random_table(rng), rng.u64(64..200));
        let run = Run::new(folder.input(&grid, &table))
            .generations(generations)
            .kernel(pick(rng, &Kernel::available()));
        let report = folder.check(run, &grid.after(&table, generations));
        assert!(report.passes == 1 && report.stepped_fraction < 2.0, "{report:?}");
    });
}

#[test]
fn a_small_board_that_has_settled_reaches_any_generation_in_a_few_passes() {
    let folder = Folder::new();
    for (grid, period) in
        [(glider_on(16, 16, "dead"), 1), (glider_on(16, 16, "wrap"), 64), (glider_on(13, 17, "wrap"), 884)]
    {
        let generations = 10u64.pow(18) + 7;
        let run = Run::new(folder.input(&grid, &Table::life())).generations(generations);
        let report = folder.check(run, &grid.after(&Table::life(), 100 * period + generations % period));
        assert!(report.generation == generations && report.passes < 5, "{report:?}");
    }
}

#[test]
fn a_small_board_sleeps_between_its_counts_and_gives_the_statistics_that_passes_do() {
    let folder = Folder::new();
    let soup = Input::soup(Soup::new(Size::new(40, 30), 0.4, 1).unwrap()).edges(Edges::Wrap);
    let run = Run::new(soup).stats(folder.path("pop.csv")).activity(true).force(true);
    let statistics = |run: Run, generations, every| {
        run.generations(generations).stats_every(every).execute().unwrap();
        folder.text("pop.csv")
    };
    for (generations, every) in
        [(50_000, 20_001), (40_002, 20_001), (40_003, 20_001), (30_000, 8193), (30_000, 99_999)]
    {
        assert_eq!(
            statistics(run.clone(), generations, every),
            statistics(run.clone().k(64), generations, every)
        );
    }
    // The period of this ash divides 480.
    let counts = |text: String| {
        text.lines().map(|line| line.split_once(',').unwrap().1.to_owned()).collect::<Vec<_>>()
    };
    let [far, near] =
        [480 * 10u64.pow(12) + 1, 4801].map(|every| counts(statistics(run.clone(), 3 * every, every)));
    assert_eq!(far, near);
}

#[test]
fn snapshots_and_regions_of_a_small_board_are_those_of_ordinary_passes() {
    let folder = Folder::new();
    let soup = Input::soup(Soup::new(Size::new(40, 30), 0.4, 1).unwrap()).edges(Edges::Wrap);
    let digest = |run: Run| run.execute().unwrap().digest;
    for generations in [5, 3000] {
        let run =
            Run::new(soup.clone()).generations(generations).region(Region::new(-3, 25, Size::new(9, 9)));
        assert_eq!(digest(run.clone()), digest(run.k(100)));
    }
    // The period of this ash divides 480.
    let every = 480 * 10u64.pow(12) + 1;
    digest(
        Run::new(soup.clone())
            .generations(3 * every)
            .keep_every(every)
            .output(Output::file(folder.path("a.board"))),
    );
    let snapshot = Input::file(folder.path(&format!("a.{:016}.board", 2 * every)));
    assert_eq!(digest(Run::new(snapshot)), digest(Run::new(soup).generations(4802).k(100)));
}

#[test]
fn watching_a_board_in_memory_costs_about_the_generations_that_were_needed() {
    for (side, deepest) in [(16, 128), (128, 128), (1024, 1024)] {
        let empty = Input::soup(Soup::new(Size::new(side, side), 0.0, 0).unwrap()).edges(Edges::Wrap);
        let block = empty.paste(Input::apgcode("xs4_33"), 5, 5, PasteMode::Or);
        let report = Run::new(block).generations(1_000_000).until_stable(None).execute().unwrap();
        assert!(report.stable_at == Some(0) && report.k <= deepest && report.passes < 4, "{report:?}");
    }
}

#[test]
fn a_watch_goes_on_from_a_checkpoint_of_either_engine_in_the_other() {
    // The glider's lap takes 884 generations, so the repeat is of a generation from before the checkpoint.
    for (first_k, then_k) in [(None, Some(50)), (Some(50), None), (None, None)] {
        let (folder, grid) = (Folder::new(), glider_on(13, 17, "wrap"));
        let run = Run::new(folder.input(&grid, &Table::life())).generations(5000).until_stable(None);
        let run =
            run.stats(folder.path("pop.csv")).output(Output::file(folder.path("out.board"))).resume(true);
        let flag = Arc::new(AtomicBool::new(false));
        let first = first_k.into_iter().fold(run.clone(), Run::k).cancel_on(flag.clone());
        let stopped =
            first.on_progress(move |progress| flag.store(progress.generation >= 200, SeqCst)).execute();
        assert_eq!(stopped.unwrap_err().kind(), ErrorKind::Interrupted);
        let report = then_k.into_iter().fold(run, Run::k).execute().unwrap();
        assert!(report.resumed_from.is_some_and(|from| from.generation >= 200));
        assert_eq!((report.stable_at, report.period), (Some(0), Some(884)));
        assert!(folder.statistics().into_iter().eq((0..=884).map(|generation| (generation, 5))));
    }
}

#[test]
fn a_stepper_settles_where_a_run_stops_and_a_flip_goes_round_a_torus_or_widens_the_plane() {
    let soup = Input::soup(Soup::new(Size::new(30, 20), 0.4, 2).unwrap());
    for edges in [Edges::Wrap, Edges::Dead, Edges::Grow] {
        let run = Run::new(soup.clone().edges(edges));
        let expected =
            run.clone().generations(100_000).until_stable(None).output(Output::memory()).execute().unwrap();
        let mut board = Stepper::open(run).unwrap();
        assert_eq!((board.settle(3, None).unwrap(), board.generation()), (None, 3));
        let cycle = board.settle(100_000, None).unwrap().unwrap();
        assert_eq!((Some(cycle.stable_at), Some(cycle.period)), (expected.stable_at, expected.period));
        assert_eq!((board.generation(), Some(board.cells())), (expected.generation, expected.cells.as_ref()));
    }

    let empty = |edges| {
        Stepper::open(Run::new(Input::soup(Soup::new(Size::new(5, 4), 0.0, 0).unwrap()).edges(edges)))
            .unwrap()
    };
    let mut torus = empty(Edges::Wrap);
    torus.flip(-1, 9).unwrap();
    assert_eq!((torus.cells().get(4, 1), torus.cells().population()), (Some(true), 1));
    assert_eq!(empty(Edges::WrapX).flip(0, 4).unwrap_err().kind(), ErrorKind::Usage);
    let mut plane = empty(Edges::Grow);
    [(-7, 3), (2, 9), (50, 50), (50, 50)].into_iter().for_each(|(x, y)| plane.flip(x, y).unwrap());
    assert_eq!(
        (plane.origin(), plane.cells().size(), plane.cells().population()),
        ([-7, 3], Size::new(10, 7), 2)
    );
}

#[test]
fn a_rule_from_a_function_sees_its_rows_from_the_top_and_its_columns_from_the_left() {
    let folder = Folder::new();
    let grid = random_grid(&mut fastrand::Rng::with_seed(0), 9, 7, "wrap");
    let from_top_right = folder.input(&grid, &Table::life()).rule(Rule::from_fn(|cells| cells[0][2]));
    folder.check(
        Run::new(from_top_right).generations(1),
        &Grid::new(9, 7, "wrap", |x, y| grid.at(x + 1, y - 1)),
    );
}
