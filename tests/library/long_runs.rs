use crate::engine::any_way;
use crate::support::reference::{Grid, Table};
use crate::support::{BOUNDED, EDGES, Folder, for_seeds, pick, random_grid, random_table};
use rowlife::{Edges, ErrorKind, Input, Output, Run, Size, Soup, codec};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

pub fn populations(folder: &Folder) -> Vec<u128> {
    folder
        .text("pop.csv")
        .lines()
        .skip(1)
        .map(|line| line.split(',').nth(1).unwrap().parse().unwrap())
        .collect()
}

/// The column `changed`, without the first generation, for which it is empty.
pub fn changes(folder: &Folder) -> Vec<usize> {
    let text = folder.text("pop.csv");
    let column: Vec<&str> = text.lines().map(|line| line.split(',').nth(3).unwrap()).collect();
    assert_eq!(column[..2], ["changed", ""]);
    column[2..].iter().map(|count| count.parse().unwrap()).collect()
}

/// The cells in which each of some grids differs from the one before.
pub fn changes_in(history: &[Grid]) -> Vec<usize> {
    let changed = |old: &Grid, new: &Grid| {
        let margin = i64::from(old.edges == "grow");
        let [left, top] = old.origin.map(|start| start - margin);
        let [old, new] = [old, new]
            .map(|grid| grid.crop(left, top, old.width + 2 * margin, old.height + 2 * margin).cells);
        old.iter().zip(new).filter(|(old, new)| **old != *new).count()
    };
    history.windows(2).map(|pair| changed(&pair[0], &pair[1])).collect()
}

pub fn history(grid: &Grid, table: &Table, generations: usize) -> Vec<Grid> {
    std::iter::successors(Some(grid.trimmed()), |grid| Some(grid.step(table))).take(generations + 1).collect()
}

/// Cancels a run once it has done a share of its work.
pub fn interrupt(run: Run, share: f64) {
    let flag = Arc::new(AtomicBool::new(false));
    let result = run
        .cancel_on(flag.clone())
        .on_progress(move |progress| flag.store(progress.fraction >= share, Relaxed))
        .execute();
    assert_eq!(result.unwrap_err().kind(), ErrorKind::Interrupted);
}

fn tall_soup() -> Input {
    Input::soup(Soup::new(Size::new(70, 60_000), 0.4, 2).unwrap())
}

#[test]
fn every_generation_is_counted_once() {
    for_seeds(80, |rng, folder| {
        let ([width, height], edges) =
            (pick(rng, &[[1, 1], [37, 150], [2300, 40], [17000, 5]]), pick(rng, &EDGES));
        let (grid, table, generations) =
            (random_grid(rng, width, height, edges), random_table(rng), pick(rng, &[0, 1, 9]));
        let (history, heard) = (history(&grid, &table, generations), Arc::new(Mutex::new(Vec::new())));
        let listener = heard.clone();
        let run = any_way(rng, folder.input(&grid, &table))
            .on_population(move |count| listener.lock().unwrap().push(count.cells));
        folder.check(
            run.generations(generations as u64).k(rng.u64(2..12)).stats(folder.path("pop.csv")),
            &history[generations],
        );
        assert_eq!(populations(folder), history.iter().map(Grid::population).collect::<Vec<_>>());
        assert_eq!(populations(folder), *heard.lock().unwrap());
    });
}

#[test]
fn thinned_statistics_keep_the_multiples_and_the_last() {
    let folder = Folder::new();
    let blinker = Grid::new(5, 4, "dead", |x, y| u8::from(y == 1 && (1..4).contains(&x)));
    Run::new(folder.input(&blinker, &Table::life()))
        .generations(25)
        .k(7)
        .stats(folder.path("pop.csv"))
        .stats_every(10)
        .execute()
        .unwrap();
    assert_eq!(
        folder.text("pop.csv"),
        "generation,population,density\n0,3,0.15\n10,3,0.15\n20,3,0.15\n25,3,0.15\n"
    );
}

#[test]
fn a_run_stops_at_the_first_repeat_whatever_k_is() {
    for_seeds(80, |rng, folder| {
        let (width, height, edges, longest) =
            (rng.i64(1..9), rng.i64(1..9), pick(rng, &EDGES), pick(rng, &[1, 2, 64]));
        let (grid, table) = (
            random_grid(rng, width, height, edges),
            pick(rng, &[Table::life(), Table::counting(&[0, 1, 2, 3, 4, 7, 8], &[0, 1, 2, 3, 4, 6])]),
        );
        let history = history(&grid, &table, 60);
        let repeats = |end: usize| {
            (1..=end.min(longest))
                .find(|period| history[end - period] == history[end])
                .map(|period| (end, period as u64))
        };
        let (end, period) =
            (0..=60).find_map(repeats).map_or((60, None), |(end, period)| (end, Some(period)));
        let run = any_way(rng, folder.input(&grid, &table))
            .generations(60)
            .until_stable(longest as u64)
            .stats(folder.path("pop.csv"));
        let report =
            folder.check(pick(rng, &[None, Some(3), Some(16)]).into_iter().fold(run, Run::k), &history[end]);
        assert_eq!((report.period, report.stable_at), (period, period.map(|period| end as u64 - period)));
        assert_eq!(populations(folder).len(), end + 1);
    });
}

#[test]
fn a_repeat_is_found_across_strips() {
    // Rows of five become traffic lights after six generations, and those far apart are put across every seam.
    let (folder, life) = (Folder::new(), Table::life());
    for edges in ["dead", "wrap", "grow"] {
        let grid = Grid::new(33_000, 13, edges, |x, y| u8::from(y == 6 && (5..10).contains(&(x % 15))));
        let history = history(&grid, &life, 8);
        assert!(history[6] == history[8] && history[5] != history[7]);
        for kernel in rowlife::Kernel::available() {
            let run = Run::new(folder.input(&grid, &life)).generations(50).until_stable(64).kernel(kernel);
            assert_eq!(folder.check(run, &history[8]).stable_at, Some(6));
        }
    }
    // A glider near the end of the last strip is all that keeps this board from repeating.
    let glider = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)];
    let grid = Grid::new(33_000, 13, "dead", |x, y| glider.contains(&(x - 32_980, y)).into());
    assert_eq!(
        Run::new(folder.input(&grid, &life)).generations(30).until_stable(64).execute().unwrap().period,
        None
    );
}

#[test]
fn an_interrupted_run_resumes_with_other_resources() {
    for_seeds(10, |rng, folder| {
        let (input, codec) =
            (tall_soup().edges(pick(rng, &EDGES).parse().unwrap()), pick(rng, &["bits", "zstd"]));
        let (k, has_output) = (pick(rng, &[8, 20]), rng.u8(..3) > 0);
        let run = |rng: &mut _, folder: &Folder| {
            let run = any_way(rng, input.clone())
                .scratch_codec(codec::Bits)
                .generations(20)
                .k(k)
                .stats(folder.path("pop.csv"));
            if has_output {
                run.output(Output::file(folder.path("out.board")).codec(codec::named(codec).unwrap()))
            } else {
                run
            }
        };
        let whole = Folder::new();
        let expected = run(rng, &whole).execute().unwrap();
        interrupt(run(rng, folder).threads(1), 0.2);
        interrupt(run(rng, folder).threads(1).resume(true), 0.6);
        let report = run(rng, folder).resume(true).execute().unwrap();
        assert!(report.resumed_from.is_some_and(|from| from.row > 0 || from.generation > 0));
        assert_eq!((report.digest, folder.names()), (expected.digest, whole.names()));
        assert!(folder.names().iter().all(|name| folder.read(name) == whole.read(name)));
    });
}

#[test]
fn a_checkpoint_keeps_its_small_board_until_another_is_due_and_a_pass_resumes_in_any_slot() {
    let run = |folder: &Folder| {
        let run = Run::new(tall_soup()).generations(40).k(4).threads(1);
        run.checkpoint_every(Some(Duration::from_secs(3600))).output(Output::file(folder.path("out.board")))
    };
    let expected = run(&Folder::new()).execute().unwrap();
    let mut written_slots = Vec::new();
    for share in [0.35, 0.45, 0.55] {
        let folder = Folder::new();
        interrupt(run(&folder), 0.15);
        interrupt(run(&folder).resume(true), share);
        let checkpoint = folder.text("out.board.checkpoint");
        let checkpoint: serde_json::Value = serde_json::from_str(checkpoint.lines().nth(1).unwrap()).unwrap();
        written_slots.push(checkpoint["flight"]["scratch_slot"].as_u64().unwrap());

        let report = run(&folder).resume(true).execute().unwrap();
        assert!(report.resumed_from.is_some_and(|from| from.row > 0));
        assert_eq!((report.digest, folder.names()), (expected.digest, vec!["out.board".to_owned()]));
    }
    // The checkpoint names slot 1 from the end of the second pass on.
    assert_eq!(written_slots, [2, 0, 2]);
}

#[test]
fn a_checkpoint_of_another_run_is_refused_and_kept() {
    let folder = Folder::new();
    let run =
        |input: Input| Run::new(input).generations(8).k(8).output(Output::file(folder.path("out.board")));
    interrupt(run(tall_soup()).threads(1), 0.3);
    let other = Input::soup(Soup::new(Size::new(70, 60_000), 0.4, 3).unwrap());
    let runs = [
        (run(other).resume(true), "another input"),
        (run(tall_soup().rule("B2/S".parse().unwrap())).resume(true), "another rule"),
        (run(tall_soup().edges(Edges::Wrap)).resume(true), "other edges"),
        (run(tall_soup()), "`Run::resume`"),
    ];
    runs.iter()
        .for_each(|(run, words)| assert!(run.execute().unwrap_err().to_string().contains(words), "{words}"));
    assert!(run(tall_soup()).resume(true).execute().unwrap().resumed_from.unwrap().row > 0);
}

#[test]
fn resuming_a_complete_run_only_reports_it() {
    let folder = Folder::new();
    let run = |generations| {
        Run::new(tall_soup())
            .generations(generations)
            .output(Output::file(folder.path("out.board")))
            .resume(true)
    };
    let (first, again) = (run(5).execute().unwrap(), run(5).execute().unwrap());
    assert_eq!(
        (first.resumed_from, again.passes, again.bytes_written, again.digest),
        (None, 0, 0, first.digest)
    );
}

#[test]
fn in_place_matches_an_ordinary_run_even_when_interrupted() {
    for_seeds(8, |rng, folder| {
        let (edges, name) =
            (pick(rng, &BOUNDED).parse().unwrap(), pick(rng, &["a.board", "a.raw", "a.bits"]));
        Run::new(tall_soup()).output(Output::file(folder.path(name))).execute().unwrap();
        let input = Input::file(folder.path(name)).size(Size::new(70, 60_000)).edges(edges);
        let run = any_way(rng, input.clone()).generations(9).k(pick(rng, &[4, 9])).in_place(true);
        interrupt(run.clone().threads(1), rng.f64() * 0.6);
        assert!(Run::new(input.clone()).execute().unwrap_err().to_string().contains("--in-place --resume"));
        run.resume(true).execute().unwrap();
        let expected = Run::new(tall_soup().edges(edges)).generations(9).execute().unwrap();
        assert_eq!(
            (Run::new(input).execute().unwrap().digest, folder.names()),
            (expected.digest, vec![name.into()])
        );
    });
}

#[test]
fn in_place_keeps_the_format_of_a_file_that_it_cannot_overwrite() {
    let folder = Folder::new();
    Run::new(Input::file(folder.write("a.rle", "3o!"))).generations(1).in_place(true).execute().unwrap();
    assert_eq!(folder.text("a.rle"), "#CXRLE Pos=1,-1 Gen=1\nx = 1, y = 3, rule = B3/S23\no$o$o!\n");
}

#[test]
fn snapshots_are_the_boards_of_their_generations() {
    let (folder, life) = (Folder::new(), Table::life());
    let grid = random_grid(&mut fastrand::Rng::with_seed(1), 50, 50, "wrap");
    Run::new(folder.input(&grid, &life))
        .generations(25)
        .k(4)
        .keep_every(10)
        .output(Output::file(folder.path("out.board")))
        .execute()
        .unwrap();
    assert_eq!(folder.names(), ["grid.raw", "out.000010.board", "out.000020.board", "out.board"]);
    folder.check(Run::new(Input::file(folder.path("out.000020.board"))), &grid.after(&life, 20));
}

#[test]
fn an_input_that_shrinks_under_a_run_is_an_error() {
    let folder = Folder::new();
    let (path, size) = (folder.write("in.bits", vec![0x5A; 32 << 20]), Size::new(16384, 16384));
    let file = std::fs::File::options().write(true).open(&path).unwrap();
    let run = Run::new(Input::file(&path).size(size))
        .generations(2)
        .k(2)
        .output(Output::file(folder.path("out.board")));
    let error = run.on_progress(move |_| file.set_len(4096).unwrap()).execute().unwrap_err();
    assert!(error.to_string().contains("shrank"), "{error}");
    assert_eq!(folder.names(), ["in.bits"]);
}

#[test]
fn activity_is_the_cells_that_differ_from_the_generation_before() {
    for_seeds(80, |rng, folder| {
        let ([width, height], edges) =
            (pick(rng, &[[1, 1], [37, 150], [2300, 40], [17000, 5]]), pick(rng, &EDGES));
        let (grid, table) = (random_grid(rng, width, height, edges), random_table(rng));
        let (generations, every) = (rng.usize(..14), pick(rng, &[1, 1, 4]));
        let run = any_way(rng, folder.input(&grid, &table)).generations(generations as u64);
        let run = run.stats(folder.path("pop.csv")).stats_every(every as u64).activity(true);
        if edges == "grow" && table.0[0] {
            return assert_eq!(run.execute().unwrap_err().kind(), ErrorKind::Refused);
        }
        let report = if rng.bool() { run.until_stable(4) } else { run }.execute().unwrap();
        let last = report.generation as usize;
        let all = (1..).zip(changes_in(&history(&grid, &table, last)));
        let kept = all.filter(|(generation, _)| generation % every == 0 || *generation == last);
        assert_eq!(changes(folder), kept.map(|(_, changed)| changed).collect::<Vec<_>>());
    });
}

#[test]
fn progress_is_a_bound_until_the_repeat_is_found() {
    let heard = Arc::new(Mutex::new(Vec::new()));
    let listener = heard.clone();
    let soup = Input::soup(Soup::new(Size::new(64, 64), 0.5, 1).unwrap());
    let run = Run::new(soup).generations(1 << 40).k(100).until_stable(None);
    run.on_progress(move |progress| listener.lock().unwrap().push(progress)).execute().unwrap();
    let heard = heard.lock().unwrap();
    let [first, last] = [heard[0], heard[heard.len() - 1]];
    assert!(first.may_stop_early && first.fraction < 1e-9, "{first:?}");
    assert!(!last.may_stop_early && last.fraction == 1.0, "{last:?}");
}
