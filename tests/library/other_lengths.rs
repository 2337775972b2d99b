//! Resuming a run with more generations or fewer.

use crate::engine::any_way;
use crate::long_runs::interrupt;
use crate::support::{Folder, for_seeds, pick};
use rowlife::{Edges, Engine, ErrorKind, Input, Output, Region, Run, Size, Soup, codec};

fn tall_soup() -> Input {
    Input::soup(Soup::new(Size::new(70, 40_000), 0.4, 2).unwrap())
}

fn assert_same_files(folder: &Folder, expected: &Folder) {
    assert_eq!(folder.names(), expected.names());
    for name in folder.names() {
        assert!(folder.read(&name) == expected.read(&name), "{name} differs");
    }
}

/// The least `-n` that an error advises.
fn advised_length(error: &rowlife::Error) -> u64 {
    let text = error.to_string();
    let (_, advice) = text.split_once("give `Run::generations` ").unwrap_or_else(|| panic!("{text}"));
    advice.split(' ').next().unwrap().parse().unwrap()
}

#[test]
fn a_run_that_changes_its_length_twice_leaves_the_files_of_one_that_had_the_last_from_the_start() {
    for_seeds(60, |rng, folder| {
        let input = tall_soup().edges(pick(rng, &[Edges::Dead, Edges::Wrap, Edges::Grow]));
        let output =
            pick(rng, &[Some("out.board"), Some("out.npy"), Some("out.rle"), Some("out.raw.gz"), None]);
        let is_compressed = output == Some("out.board") && rng.bool();
        let [has_activity, has_snapshots, is_watched] = [2, 4, 5].map(|odds| rng.u8(..odds) == 0);
        let every = pick(rng, &[1, 5]);
        let run = |rng: &mut fastrand::Rng, folder: &Folder, generations: u64| {
            let mut run = any_way(rng, input.clone()).scratch_codec(codec::Bits).generations(generations);
            run = run.k(pick(rng, &[4, 7, 30])).stats(folder.path("pop.csv")).stats_every(every);
            if let Some(name) = output {
                let file = Output::file(folder.path(name));
                run = run.output(if is_compressed { file.codec(codec::Zstd) } else { file });
                run = if has_snapshots { run.keep_every(6) } else { run };
            }
            let run = run.activity(has_activity).resume(true);
            if is_watched { run.until_stable(8) } else { run }
        };
        let first_length = rng.u64(4..16);
        interrupt(run(rng, folder, first_length).threads(1), 0.1 + 0.7 * rng.f64());
        let longer = first_length + rng.u64(4..12);
        interrupt(run(rng, folder, longer).threads(1), 0.1 + 0.6 * rng.f64());

        let mut last = rng.u64(1..longer + 4);
        let report = run(rng, folder, last).execute().unwrap_or_else(|error| {
            last = advised_length(&error);
            run(rng, folder, last).execute().unwrap()
        });
        assert!(report.resumed_from.is_some());
        let whole = Folder::new();
        assert_eq!(report.digest, run(rng, &whole, last).execute().unwrap().digest);
        assert_same_files(folder, &whole);
        assert_eq!(run(rng, folder, last).execute().unwrap().passes, 0);
    });
}

#[test]
fn the_rows_of_an_unfinished_pass_are_kept_whether_it_was_the_last_or_becomes_it() {
    let outputs = [("out.board", "bits"), ("out.board", "zstd"), ("out.npy", "bits"), ("out.bits", "bits")];
    for ((name, codec), (before, after)) in
        outputs.into_iter().flat_map(|it| [(it, (10, 25)), (it, (20, 10))])
    {
        let run = |folder: &Folder, generations| {
            let output = Output::file(folder.path(name));
            let output = if codec == "zstd" { output.codec(codec::Zstd) } else { output };
            Run::new(tall_soup()).generations(generations).k(10).threads(1).output(output).resume(true)
        };
        let [folder, whole] = [Folder::new(), Folder::new()];
        interrupt(run(&folder, before), 7.0 / before as f64);
        let report = run(&folder, after).execute().unwrap();
        let share_done = report.resumed_from.unwrap().row as f64 / 40_000.0;
        let generations_stepped = report.cell_updates_per_second * report.seconds / (70.0 * 40_000.0);
        assert!(share_done > 0.6 && (generations_stepped + 10.0 * share_done - after as f64).abs() < 0.01);
        run(&whole, after).execute().unwrap();
        assert_same_files(&folder, &whole);
    }
}

#[test]
fn a_run_in_place_must_finish_its_pass_and_can_then_stop_or_go_on() {
    for last in [8, 30] {
        let folder = Folder::new();
        Run::new(tall_soup()).output(Output::file(folder.path("a.board"))).execute().unwrap();
        let run = |generations| {
            let run = Run::new(Input::file(folder.path("a.board"))).generations(generations);
            run.k(8).threads(1).in_place(true).resume(true)
        };
        interrupt(run(16), 0.4);
        let error = run(5).execute().unwrap_err();
        assert!(advised_length(&error) == 8 && !error.to_string().contains("restart"), "{error}");
        let expected = Run::new(tall_soup()).generations(last).execute().unwrap().digest;
        assert_eq!(run(last).execute().unwrap().digest, expected);
        assert_eq!((run(last).execute().unwrap().digest, folder.names().len()), (expected, 1));
    }
}

#[test]
fn a_region_can_be_made_shorter_but_has_too_few_cells_to_be_made_longer() {
    let run = |folder: &Folder, generations| {
        let run = Run::new(tall_soup()).region(Region::new(30, 100, Size::new(5, 30_000))).k(4).threads(1);
        run.generations(generations).output(Output::file(folder.path("out.board"))).resume(true)
    };
    let [folder, whole] = [Folder::new(), Folder::new()];
    interrupt(run(&folder, 16), 0.4);
    assert!(run(&folder, 17).execute().unwrap_err().to_string().contains("only the cells that can reach"));
    assert_eq!(run(&folder, 9).execute().unwrap().resumed_from.unwrap().generation, 4);
    run(&whole, 9).execute().unwrap();
    assert_same_files(&folder, &whole);
}

#[test]
fn hashlife_goes_on_too_and_knows_its_snapshots_when_their_numbers_get_longer() {
    let folder = Folder::new();
    let run = |generations| {
        let run = Run::new(Input::apgcode("xq4_153")).engine(Engine::HashLife).keep_every(400_000);
        run.generations(generations).output(Output::file(folder.path("out.rle"))).resume(true)
    };
    interrupt(run(900_000), 0.6);
    let report = run(1_200_000).execute().unwrap();
    assert!(report.origin == [300_000, -300_000] && report.resumed_from.unwrap().generation >= 400_000);
    assert_eq!(folder.names(), ["out.0800000.rle", "out.1200000.rle", "out.400000.rle", "out.rle"]);
    assert!(run(1_200_000).execute().unwrap().notes[0].contains("already complete"));
}

#[test]
fn only_resuming_changes_a_length_and_a_finished_output_is_the_next_runs_input() {
    for name in ["out.board", "out.npy"] {
        let folder = Folder::new();
        let run = |generations| {
            Run::new(tall_soup()).generations(generations).k(4).output(Output::file(folder.path(name)))
        };
        interrupt(run(8).threads(1), 0.3);
        let error = run(12).force(true).execute().unwrap_err();
        assert!(error.to_string().contains("to go on to the new one, give `Run::resume`"), "{error}");
        run(8).resume(true).execute().unwrap();
        let error = run(12).resume(true).execute().unwrap_err();
        assert_eq!(error.kind(), ErrorKind::AlreadyExists);
        assert!(error.to_string().contains("the input of another run, with `Run::generations` 4"), "{error}");
    }
}
