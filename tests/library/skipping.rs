//! Boards on which little moves.

use crate::long_runs::{changes, changes_in, history, populations};
use crate::support::reference::{Grid, Table};
use crate::support::{BOUNDED, EDGES, Folder, for_seeds, pick};
use fastrand::Rng;
use rowlife::{Cells, Engine, Input, Kernel, Output, Region, Report, Run, Size};
use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};

pub const GLIDER: &str = ".O./..O/OOO";
const SPACESHIP: &str = ".O..O/O..../O...O/OOOO.";
const PENTADECATHLON: &str = "..O....O../OO.OOOO.OO/..O....O..";
/// A pulsar, as the runs of an RLE file.
pub const PULSAR: &str =
    "2b3o3b3o2$o4bobo4bo$o4bobo4bo$o4bobo4bo$2b3o3b3o2$2b3o3b3o$o4bobo4bo$o4bobo4bo$o4bobo4bo2$2b3o3b3o";
/// A pattern that becomes a pulsar.
const PULSAR_SEED: &str = "OOO...OOO/O.O...O.O/OOO...OOO";

/// A board that is empty or tiled with blocks and blinkers, with some things that move. Half are near an edge.
fn mostly_quiet(rng: &mut Rng, width: i64, height: i64, edges: &'static str, movers: usize) -> Grid {
    let tiled_rows = if rng.bool() { rng.i64(0..height) } else { 0 };
    let is_tile = |x: i64, y: i64| matches!((x % 11, y % 9), (1..=2, 1..=2) | (5..=7, 5));
    let is_tiled = |x: i64, y: i64| y < tiled_rows / 9 * 9 && x < width / 11 * 11 && is_tile(x, y);
    let mut grid = Grid::new(width, height, edges, |x, y| is_tiled(x, y).into());
    for _ in 0..movers {
        let [left, top] =
            [width, height].map(|side| if rng.bool() { rng.i64(0..side) } else { rng.i64(-20..10) });
        let (is_turned, sign) = (rng.bool(), pick(rng, &[-1, 1]));
        for (y, row) in
            (0..).zip(pick(rng, &[GLIDER, GLIDER, SPACESHIP, PENTADECATHLON, PULSAR_SEED]).split('/'))
        {
            for (x, cell) in (0..).zip(row.chars()) {
                let (x, y) = if is_turned { (y, x) } else { (x, y) };
                let place = (top + sign * y).rem_euclid(height) * width + (left + sign * x).rem_euclid(width);
                grid.cells[place as usize] = (cell == 'O').into();
            }
        }
    }
    grid
}

/// Life, a rule of each other kind, and rules whose background flashes or comes alive for good.
pub fn calm_rule(rng: &mut Rng) -> Table {
    let life = Table::life();
    let changed =
        |entries: &[usize]| Table((0..512).map(|cells| life.0[cells] != entries.contains(&cells)).collect());
    let rules = [
        Table::counting(&[3, 6], &[2, 3]),
        changed(&[0b010_101_010]),
        changed(&[0b110_101_011]),
        // Life, inverted in every generation or only in the first.
        Table(
            (0..512usize)
                .map(|cells| if cells.count_ones() > 6 { life.0[511 - cells] } else { !life.0[cells] })
                .collect(),
        ),
        Table::counting(&[0, 1, 2, 3, 4, 7, 8], &[0, 1, 2, 3, 4, 6, 7, 8]),
    ];
    if rng.bool() { Table::life() } else { pick(rng, &rules) }
}

fn any_way(rng: &mut Rng, run: Run) -> Run {
    run.kernel(pick(rng, &Kernel::available())).threads(rng.usize(1..=3)).engine(Engine::Stream).force(true)
}

/// Checks that enough runs stepped well under the cells that a sweep would have.
fn assert_skipped(fractions: &[f64], least_runs: usize) {
    let skipped = fractions.iter().filter(|fraction| **fraction < 0.75).count();
    assert!(skipped >= least_runs, "{fractions:?}");
}

#[test]
fn every_cell_and_population_is_that_of_the_reference() {
    let fractions = RefCell::new(Vec::new());
    for_seeds(36, |rng, folder| {
        let (width, edges) = (pick(rng, &[37, 64, 128, 131]), pick(rng, &EDGES));
        let height = rng.i64(130..200);
        let (grid, table) = (mostly_quiet(rng, width, height, edges, 3), calm_rule(rng));
        let generations = rng.u64(65..110);
        let history = history(&grid, &table, generations as usize);
        let last = &history[generations as usize];
        let run = any_way(rng, Run::new(folder.input(&grid, &table))).generations(generations).k(generations);
        let checked = folder.check(run.clone(), last);

        // With no output the batches are short.
        let has_activity = rng.bool() && !(edges == "grow" && table.0[0]);
        let counted = run.clone().stats(folder.path("pop.csv")).activity(has_activity).execute().unwrap();
        assert!(!has_activity || changes(folder) == changes_in(&history));
        assert_eq!(populations(folder), history.iter().map(Grid::population).collect::<Vec<_>>());
        assert_eq!(counted.digest, checked.digest);
        let swept = run.k(64).execute().unwrap();
        fractions.borrow_mut().push(checked.stepped_fraction / swept.stepped_fraction);
    });
    // With short vectors, a patch is often no smaller than such a board's rows.
    assert_skipped(&fractions.into_inner(), 6);
}

#[test]
fn patches_give_the_cells_and_populations_of_the_reference_across_several_strips_and_groups() {
    // Every kernel cuts the first board into strips. Three threads cut its 72 stages into three groups at least, and
    // the portable kernel's groups have at most 64.
    let boards = [(17_003, 66, 72, Kernel::best(), 3), (4203, 130, 150, "portable".parse().unwrap(), 1)];
    for_seeds(2, |rng, folder| {
        for (width, height, generations, kernel, threads) in boards {
            let edges = pick(rng, &BOUNDED[2..]);
            let (grid, life) = (mostly_quiet(rng, width, height, edges, 40), Table::life());
            let history = history(&grid, &life, generations as usize);
            let run = Run::new(folder.input(&grid, &life)).generations(generations).k(generations);
            let run = run.kernel(kernel).threads(threads).force(true);
            let checked =
                folder.check(run.clone().stats(folder.path("pop.csv")), &history[generations as usize]);
            assert_eq!(populations(folder), history.iter().map(Grid::population).collect::<Vec<_>>());
            assert_skipped(&[checked.stepped_fraction / swept(&run).stepped_fraction], 1);
        }
    });
}

/// A board of several strips and many batches, with soups that make some of them too busy for patches.
fn large(rng: &mut Rng, folder: &Folder, edges: &'static str) -> Run {
    let (width, height) = pick(rng, &[(2048, 900), (4101, 700), (17_000, 400), (1000, 1500)]);
    let mut grid = mostly_quiet(rng, width, height, edges, 60);
    for _ in 0..rng.usize(..3) {
        let first = rng.i64(0..height - 90) * width;
        let rows = rng.i64(1..90);
        grid.cells[first as usize..][..(rows * width) as usize]
            .iter_mut()
            .for_each(|cell| *cell = rng.u8(..2));
    }
    let table = if rng.u8(..4) == 0 {
        Table::counting(&[0, 1, 2, 3, 4, 7, 8], &[0, 1, 2, 3, 4, 6])
    } else {
        Table::life()
    };
    let path = folder.path("in.board");
    Run::new(folder.input(&grid, &table)).output(Output::file(&path)).execute().unwrap();
    Run::new(Input::file(path)).generations(rng.u64(200..600)).engine(Engine::Stream).force(true)
}

/// A pass this shallow sweeps every cell.
fn swept(run: &Run) -> Report {
    run.clone().k(64).execute().unwrap()
}

#[test]
fn skipping_and_sweeping_agree_across_strips_groups_and_passes() {
    let fractions = RefCell::new(Vec::new());
    for_seeds(24, |rng, folder| {
        let edges = pick(rng, &EDGES);
        let run = large(rng, folder, edges);
        let counted = run.clone().stats(folder.path("pop.csv")).activity(edges != "grow");
        let run = pick(rng, &[run.clone(), run, counted.clone(), counted.stats_every(7)]);
        let expected = swept(&run);
        let counts = std::fs::read(folder.path("pop.csv")).ok();
        let report = any_way(rng, run).k(rng.u64(130..600)).execute().unwrap();
        assert_eq!(report.digest, expected.digest);
        assert!(std::fs::read(folder.path("pop.csv")).ok() == counts);
        fractions.borrow_mut().push(report.stepped_fraction / expected.stepped_fraction);
    });
    assert_skipped(&fractions.into_inner(), 13);
}

#[test]
fn a_strip_sweeps_a_band_of_soup_and_skips_the_rows_above_and_below_it() {
    let (size, mut rng) = (Size::new(2048, 16_384), Rng::with_seed(0));
    let mut bytes = vec![0; size.cells() as usize];
    bytes[2048 * 1024..2048 * 10_240].fill_with(|| rng.u8(..2));
    let run = Run::new(Input::cells(Cells::from_bytes(size, &bytes).unwrap())).generations(128).threads(1);
    let report = run.clone().k(128).execute().unwrap();
    assert_eq!(report.digest, swept(&run).digest);
    // The soup is 0.56 of the rows, and patches would step 0.8 of the board there. Sweeping from the soup to the bottom
    // would step 0.94.
    assert!((0.56..0.8).contains(&report.stepped_fraction), "{}", report.stepped_fraction);
}

#[test]
fn a_calm_pass_starts_from_what_the_last_one_found_moving() {
    let savings = RefCell::new(Vec::new());
    for_seeds(20, |rng, folder| {
        let (width, height) = pick(rng, &[(2048, 1500), (4101, 1003), (9001, 509)]);
        let edges = pick(rng, &EDGES);
        let (grid, table) = (mostly_quiet(rng, width, height, edges, 4), calm_rule(rng));
        let path = folder.path("in.board");
        Run::new(folder.input(&grid, &table)).output(Output::file(&path)).execute().unwrap();
        let run = any_way(rng, Run::new(Input::file(path))).generations(720).threads(rng.usize(1..=2));
        let [told, finding] = [72, 73].map(|k| run.clone().k(k).execute().unwrap());
        assert_eq!([told.digest, finding.digest], [swept(&run).digest; 2]);
        savings.borrow_mut().push(2.0 * told.stepped_fraction / finding.stepped_fraction);
    });
    // A pass of 73 sweeps nine generations, and only the first two passes of 72 sweep eight.
    assert_skipped(&savings.into_inner(), 10);
}

#[test]
fn a_region_and_a_resumed_pass_skip_too() {
    let [of_regions, of_resumed] = [(); 2].map(|()| RefCell::new(Vec::new()));
    for_seeds(8, |rng, folder| {
        let edges = pick(rng, &BOUNDED);
        let run = large(rng, folder, edges);
        let part = run.clone().region(Region::new(rng.i64(-50..900), rng.i64(-50..300), Size::new(333, 222)));
        let (report, expected) = (any_way(rng, part.clone()).k(600).execute().unwrap(), swept(&part));
        assert_eq!(report.digest, expected.digest);
        of_regions.borrow_mut().push(report.stepped_fraction / expected.stepped_fraction);

        let run = run.stats(folder.path("pop.csv")).activity(rng.bool());
        let (expected, counts) = (swept(&run), folder.read("pop.csv"));
        let flag = Arc::new(AtomicBool::new(false));
        let stop = flag.clone();
        let listener = move |progress: rowlife::Progress| stop.store(progress.fraction > 0.5, SeqCst);
        let stopped = any_way(rng, run.clone()).threads(1).k(600).cancel_on(flag).on_progress(listener);
        stopped.execute().unwrap_err();
        let resumed = any_way(rng, run).resume(true).execute().unwrap();
        assert!(resumed.digest == expected.digest && folder.read("pop.csv") == counts);
        if resumed.resumed_from.is_some_and(|from| from.row > 0) {
            of_resumed.borrow_mut().push(resumed.stepped_fraction / expected.stepped_fraction);
        }
    });
    assert_skipped(&of_regions.into_inner(), 2);
    assert_skipped(&of_resumed.into_inner(), 1);
}

#[test]
fn fingerprints_from_patches_match_those_from_sweeps() {
    // A glider laps a torus in four times its side. The start of the lap is swept, and its end is not.
    for_seeds(6, |rng, folder| {
        let side = rng.i64(500..700);
        let glider = |x, y| [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)].contains(&(x, y));
        let grid =
            Grid::new(side, side, "wrap", |x, y| (glider(x, y) || y == 30 && (1..4).contains(&x)).into());
        let run = Run::new(folder.input(&grid, &Table::life())).generations(4000).until_stable(3000);
        let run = run.output(Output::file(folder.path("out.board")));
        let flag = Arc::new(AtomicBool::new(false));
        let stop = flag.clone();
        let listener = move |progress: rowlife::Progress| stop.store(progress.generation >= 128, SeqCst);
        run.clone().k(32).cancel_on(flag).on_progress(listener).execute().unwrap_err();
        let report = any_way(rng, run).k(300).resume(true).execute().unwrap();
        assert_eq!((report.stable_at, report.period), (Some(0), Some(4 * side as u64)));
        assert!(report.stepped_fraction < 0.5, "{}", report.stepped_fraction);
    });
}

#[test]
fn settled_cells_are_stepped_only_to_find_that_out() {
    let folder = Folder::new();
    let tile = Input::file(folder.write("tile.rle", "x = 8, y = 8\n2o$2o3$4b3o!")).tile();
    for kernel in Kernel::available() {
        let run =
            Run::new(tile.clone().size(Size::new(20_000, 512))).generations(2048).k(2048).kernel(kernel);
        for threads in [1, 2, 256] {
            let fraction = run.clone().threads(threads).execute().unwrap().stepped_fraction;
            assert!(fraction < 0.04, "{kernel} on {threads} threads: {fraction}");
        }
    }
}

#[test]
fn a_run_stops_at_its_first_repeat_wherever_that_lies_among_the_rows_that_are_sampled() {
    let life = Table::life();
    let gone_back = Arc::new(AtomicBool::new(false));
    for_seeds(14, |rng, folder| {
        // Things that settle, or lap the torus for ever, in the sampled rows at the top or below them.
        let side = pick(rng, &[40, 48, 60]);
        let mut grid = mostly_quiet(rng, side, side, "wrap", 1);
        let top = rng.i64(0..side - 6) * side;
        (0..rng.usize(..20))
            .for_each(|_| grid.cells[(top + rng.i64(0..5) * side + rng.i64(0..5)) as usize] = 1);
        let history = history(&grid, &life, 1200);
        let mut seen = std::collections::HashMap::new();
        let repeat =
            (0u64..).zip(&history).find_map(|(now, grid)| Some((seen.insert(&grid.cells, now)?, now)));
        let end = repeat.map_or(1200, |(_, now)| now) as usize;

        let run = Run::new(folder.input(&grid, &life))
            .generations(1200)
            .until_stable(None)
            .stats(folder.path("pop.csv"));
        let run = any_way(rng, run).k(pick(rng, &[7, 70, 300])).checkpoint_every(None);
        let (furthest, gone_back) = (AtomicU64::new(0), gone_back.clone());
        let run = run.on_progress(move |progress| {
            gone_back.fetch_or(furthest.fetch_max(progress.generation, SeqCst) > progress.generation, SeqCst);
        });
        let report = folder.check(run, &history[end]);
        assert_eq!(report.stable_at.zip(report.period), repeat.map(|(then, now)| (then, now - then)));
        assert_eq!(populations(folder), history[..=end].iter().map(Grid::population).collect::<Vec<_>>());
    });
    assert!(gone_back.load(SeqCst), "no run went back to where its sample first repeated");
}

#[test]
fn a_repeat_that_starts_just_before_a_pass_sends_the_run_back_one_pass_and_no_further() {
    // A thin torus, all of which is in the sample.
    let soup = rowlife::Soup::new(Size::new(256, 32), 0.5, 3).unwrap();
    let run = Run::new(Input::soup(soup).edges(rowlife::Edges::Wrap)).generations(50_000).until_stable(None);
    let expected = run.execute().unwrap();
    let (first, period) = expected.stable_at.zip(expected.period).unwrap();
    assert!(first > 400 && period == 2, "{first} {period}");
    // The first repeat is of the last generation but one of a pass.
    let k = (3..=64).rev().find(|k| (first + 1) % k == 0).unwrap();
    let report = run.k(k).execute().unwrap();
    assert_eq!((report.stable_at, report.digest), (Some(first), expected.digest));
    assert!(report.passes <= first / k + 6, "{} passes of {k} to {first}", report.passes);
}

#[test]
fn a_glider_that_laps_a_calm_torus_sends_the_run_back_nowhere() {
    let folder = Folder::new();
    let input = Input::file(folder.write("a.rle", "x = 2048, y = 2048\n8$100bo$101bo$99b3o!"))
        .edges(rowlife::Edges::Wrap);
    let report = Run::new(input).generations(20_000).until_stable(None).k(1000).execute().unwrap();
    assert_eq!((report.stable_at, report.period), (Some(0), Some(8192)));
    // The first pass is made again when the glider has left the sample, and the last is made again shorter.
    assert_eq!(report.passes, 11);
}

#[test]
fn the_default_finds_the_lap_of_a_glider_in_step_with_a_pulsar_and_a_pentadecathlon() {
    let folder = Folder::new();
    let pattern = format!("x = 256, y = 256\n100bo$101bo$99b3o40${PULSAR}20$12bo4bo$10b2ob4ob2o$12bo4bo!");
    let input = Input::file(folder.write("a.rle", pattern)).edges(rowlife::Edges::Wrap);
    let report = Run::new(input.clone()).generations(1 << 20).until_stable(None).execute().unwrap();
    assert_eq!((report.stable_at, report.period), (Some(0), Some(4 * 256 * 15)));
    let report = Run::new(input).generations(10_000).until_stable(None).execute().unwrap();
    assert_eq!((report.period, report.max_period), (None, Some(1 << 18)));
}

#[test]
fn auto_goes_deeper_on_a_calm_board() {
    let folder = Folder::new();
    // A glider keeps the board from sleeping.
    let glider = Input::file(folder.write("glider.rle", "x = 3, y = 3\nbo$2bo$3o!"));
    let torus = |input: Input| Run::new(input.edges(rowlife::Edges::Wrap)).threads(1);
    let size = Size::new(2048, 2048);
    let settled = torus(glider.size(size)).generations(20_000).execute().unwrap();
    let soup =
        torus(Input::soup(rowlife::Soup::new(size, 0.5, 1).unwrap())).generations(600).execute().unwrap();
    assert!(settled.k > 3 * soup.k && settled.stepped_fraction < 0.05, "{settled:?} {soup:?}");
}

#[test]
fn auto_samples_a_large_board_so_that_its_first_pass_is_deep_if_it_has_settled() {
    let folder = Folder::new();
    let tile = Input::file(folder.write("tile.rle", "x = 8, y = 8\n2o$2o3$4b3o!")).tile();
    let run = Run::new(tile.size(Size::new(4096, 16_384))).generations(4096).threads(1);
    assert_eq!(run.execute().unwrap().passes, 1);
}

#[test]
fn a_soup_whose_gliders_escape_is_handed_over_to_hashlife() {
    let folder = Folder::new();
    for side in [16, 100] {
        let soup = Input::soup(rowlife::Soup::new(Size::new(side, side), 0.5, 0).unwrap())
            .edges(rowlife::Edges::Grow);
        let run =
            Run::new(soup).generations(1_000_000).stats(folder.path("pop.csv")).stats_every(500).force(true);
        let by_hashlife =
            (run.clone().engine(Engine::HashLife).execute().unwrap().digest, folder.read("pop.csv"));
        let report = run.execute().unwrap();
        assert!((report.digest, folder.read("pop.csv")) == by_hashlife);
        assert_eq!((report.engine, report.passes > 0), (Engine::HashLife, side == 100));
    }
}
