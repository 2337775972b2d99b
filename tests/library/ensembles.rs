//! Many boards at once, each against the reference or against a run of its own.

use crate::long_runs::history;
use crate::support::reference::{Grid, Table};
use crate::support::{BOUNDED, for_seeds, pick, random_grid, random_table};
use fastrand::Rng;
use rowlife::{Cells, Edges, Ensemble, ErrorKind, Input, Kernel, Output, PasteMode, Region, Run, Size, Soup};
use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

/// A board's generation, population, `stable_at`, period and cells.
type Ending = (u64, u128, Option<u64>, Option<u64>, Option<Vec<u8>>);

fn endings(ensemble: &Ensemble) -> Vec<Ending> {
    let mut endings = Vec::new();
    let each = ensemble.execute_each(|board| {
        let cells = board.cells.map(|rows| {
            let cells_of = |row: &[u64]| {
                (0..rows.width()).map(|x| (row[x / 64] >> (x % 64) & 1) as u8).collect::<Vec<_>>()
            };
            rows.iter().flat_map(cells_of).collect()
        });
        endings.push((board.generation, board.population, board.stable_at, board.period, cells));
        Ok(())
    });
    assert_eq!(each.unwrap().count, endings.len() as u64);
    endings
}

/// Returns a count that is at or beside the number of boards in a word or in some kernel's vector.
fn awkward_count(rng: &mut Rng) -> usize {
    pick(rng, &[2, 4, 8, 64, 128, 256, 512, 1024]) - 1 + rng.usize(..3)
}

fn stacked(rng: &mut Rng, grids: &[Grid], table: &Table) -> Run {
    let Grid { width, height, edges, .. } = grids[0];
    let bytes: Vec<u8> = grids.iter().flat_map(|grid| grid.cells.clone()).collect();
    let cells =
        Cells::from_bytes(Size::new(width as u64, height as u64 * grids.len() as u64), &bytes).unwrap();
    let input = Input::cells(cells).edges(edges.parse().unwrap()).rule(table.text().parse().unwrap());
    Run::new(input).output(Output::memory()).kernel(pick(rng, &Kernel::available())).threads(rng.usize(1..=3))
}

#[test]
fn every_board_of_a_stack_is_that_of_the_reference_for_counts_around_a_vectors_width() {
    for_seeds(60, |rng, _| {
        let count = awkward_count(rng);
        let widest = if count > 100 { 20 } else { 140 };
        let (width, height, edges) = (rng.i64(1..widest), rng.i64(1..12), pick(rng, &BOUNDED));
        let grids: Vec<Grid> = (0..count).map(|_| random_grid(rng, width, height, edges)).collect();
        let (table, generations) = (random_table(rng), pick(rng, &[0, 1, 7, 60]));
        let ensemble = Ensemble::new(stacked(rng, &grids, &table).generations(generations), count as u64);
        let expected = grids.iter().map(|grid| grid.after(&table, generations));
        let expected = expected.map(|last| (generations, last.population(), None, None, Some(last.cells)));
        assert!(endings(&ensemble).into_iter().eq(expected));
    });
}

#[test]
fn each_board_stops_at_its_first_repeat_and_the_mean_density_goes_on_by_its_period() {
    for_seeds(30, |rng, _| {
        let count = pick(rng, &[1, 3, 8, 9, 70, 513, 1600]);
        let (width, height, edges) =
            (pick(rng, &[3, 6, 9, if count < 1000 { 66 } else { 4 }]), rng.i64(1..7), pick(rng, &BOUNDED));
        let grids: Vec<Grid> = (0..count).map(|_| random_grid(rng, width, height, edges)).collect();
        let table = if rng.bool() { Table::life() } else { random_table(rng) };
        let (generations, longest) = (pick(rng, &[20, 150]), pick(rng, &[1, 2, 100]));
        let histories: Vec<Vec<Grid>> = grids.iter().map(|grid| history(grid, &table, generations)).collect();
        let ending = |history: &Vec<Grid>| {
            let mut seen = HashMap::new();
            let mut repeats =
                (0u64..).zip(history).filter_map(|(now, grid)| Some((seen.insert(&grid.cells, now)?, now)));
            let repeat = repeats.find(|(then, now)| now - then <= longest);
            let end = repeat.map_or(generations as u64, |(_, now)| now);
            let last = &history[end as usize];
            (
                end,
                last.population(),
                repeat.map(|(then, _)| then),
                repeat.map(|(then, now)| now - then),
                Some(last.cells.clone()),
            )
        };
        let expected: Vec<Ending> = histories.iter().map(ending).collect();

        let run = stacked(rng, &grids, &table).generations(generations as u64).until_stable(longest);
        // With a number for k, each board has an ordinary run.
        let run = if rng.u8(..4) == 0 { run.k(16) } else { run };
        let ensemble = Ensemble::new(run, count).densities(true);
        assert_eq!(endings(&ensemble), expected);

        let report = ensemble.execute().unwrap();
        assert_eq!(report.densities.len() as u64, 1 + expected.iter().map(|ending| ending.0).max().unwrap());
        for (generation, found) in report.densities.iter().enumerate() {
            let density =
                |history: &Vec<Grid>| history[generation].population() as f64 / (width * height) as f64;
            assert_mean(*found, histories.iter().map(density).collect());
        }
        assert_mean(
            report.density,
            expected.iter().map(|ending| ending.1 as f64 / (width * height) as f64).collect(),
        );
        let times: Vec<f64> = expected.iter().filter_map(|ending| Some(ending.2? as f64)).collect();
        assert_eq!((report.settled, report.stable_at.is_some()), (times.len() as u64, !times.is_empty()));
        report.stable_at.into_iter().for_each(|found| assert_mean(found, times.clone()));
    });
}

fn assert_mean(found: rowlife::Mean, values: Vec<f64>) {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let error =
        (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0) / count).sqrt();
    assert!((found.mean - mean).abs() < 1e-9, "{found:?} for {mean}");
    assert!(
        found.standard_error.map_or(count == 1.0, |found| (found - error).abs() < 1e-9),
        "{found:?} for {error}"
    );
}

#[test]
fn each_soup_gives_what_a_run_of_its_seed_does_whatever_its_size_and_edges() {
    for_seeds(40, |rng, _| {
        let (width, height) = pick(rng, &[(1, 1), (16, 16), (33, 5), (130, 9), (300, 40), (400, 400)]);
        let (density, first_seed) =
            (pick(rng, &[0.0, 0.3, 0.5, 1.0]), pick(rng, &[0, (1 << 32) - 3, u64::MAX - 40]));
        let count = if width < 400 { rng.u64(1..=41) } else { 3 };
        let edges = pick(rng, &[Edges::Wrap, Edges::Dead, Edges::WrapX, Edges::Grow]);
        let (generations, is_watched, is_pasted) =
            (pick(rng, &[0, 50, 2500]), rng.bool(), width == 33 && rng.bool());
        let run_of = |seed| {
            let input = Input::soup(Soup::new(Size::new(width, height), density, seed).unwrap()).edges(edges);
            let input =
                if is_pasted { input.paste(Input::apgcode("xq4_153"), 1, 1, PasteMode::Xor) } else { input };
            let run = Run::new(input).generations(if edges == Edges::Grow {
                generations.min(50)
            } else {
                generations
            });
            let run = if is_watched { run.until_stable(None) } else { run };
            if edges == Edges::Grow { run } else { run.output(Output::memory()) }
        };
        let alone = |seed| {
            let report = run_of(seed).k(500).execute().unwrap();
            (
                report.generation,
                report.population,
                report.stable_at,
                report.period,
                report.cells.map(|cells| cells.to_bytes()),
            )
        };
        let ensemble = Ensemble::new(run_of(first_seed).kernel(pick(rng, &Kernel::available())), count);
        assert!(endings(&ensemble).into_iter().eq((0..count).map(|index| alone(first_seed + index))));
    });
}

#[test]
fn boards_that_settle_reach_any_generation() {
    let soup = Input::soup(Soup::new(Size::new(12, 12), 0.4, 0).unwrap()).edges(Edges::Wrap);
    let run = Run::new(soup).output(Output::memory());
    let cells = |generations| {
        let endings = endings(
            &Ensemble::new(run.clone().generations(generations), 300).densities(generations < 10_000),
        );
        endings.into_iter().map(|ending| ending.4).collect::<Vec<_>>()
    };
    // Every period here divides 48. Boards that are counted are stepped through every generation.
    assert_eq!(cells(48 * 10u64.pow(16) + 5), cells(48 * 50 + 5));
}

#[test]
fn what_an_ensemble_cannot_do_is_refused_and_an_error_or_a_flag_stops_it() {
    let soup = |seed| Input::soup(Soup::new(Size::new(16, 16), 0.5, seed).unwrap());
    let run = Run::new(soup(0)).generations(10);
    let refused = [
        (Ensemble::new(run.clone(), 0), "at least one board"),
        (Ensemble::new(Run::new(soup(u64::MAX)), 2), "seeds"),
        (Ensemble::new(Run::new(Input::apgcode("xs4_33")), 2), "soups"),
        (Ensemble::new(Run::new(Input::cells(Cells::new(Size::new(4, 7)).unwrap())), 2), "7 rows"),
        (Ensemble::new(run.clone().region(Region::new(0, 0, Size::new(2, 2))), 2), "`Run::region`"),
        (Ensemble::new(run.clone().output(Output::file("a.board")), 2), "`Run::output`"),
        (Ensemble::new(Run::new(soup(0).edges(Edges::Grow)).output(Output::memory()), 2), "infinite plane"),
        (Ensemble::new(run.clone().generations(u64::MAX), 2).densities(true), "`Run::memory`"),
    ];
    for (ensemble, words) in refused {
        let error = ensemble.execute().unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }

    let endless = Ensemble::new(run.clone().threads(3), 1 << 60);
    assert_eq!(endless.execute_each(|_| Err("enough".into())).unwrap_err().kind(), ErrorKind::Caller);
    let flag = Arc::new(AtomicBool::new(false));
    let run =
        run.cancel_on(flag.clone()).on_progress(move |progress| flag.store(progress.fraction > 0.0, SeqCst));
    assert_eq!(Ensemble::new(run, 1 << 60).execute().unwrap_err().kind(), ErrorKind::Interrupted);
}

#[test]
fn statistics_that_outgrow_the_memory_are_an_error_and_not_cut_short() {
    for side in [32, 400] {
        let chaos =
            Input::soup(Soup::new(Size::new(side, 200), 0.2, 0).unwrap()).rule("B2/S".parse().unwrap());
        let run = Run::new(chaos.edges(Edges::Wrap)).generations(1 << 40).until_stable(2).memory(28 << 20);
        assert_eq!(
            Ensemble::new(run, 1).densities(true).execute().unwrap_err().kind(),
            ErrorKind::OutOfMemory
        );
    }
}
