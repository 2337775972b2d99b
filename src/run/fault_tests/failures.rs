//! Every kind of fault, at every call to the disk, in turn.

use super::{Contents, contents, folder_with, on_disk, soup, stored};
use crate::store::codec::Zstd;
use crate::store::storage::{Fault, FaultyDisk};
use crate::{Edges, Engine, Input, IoMethod, Output, Run, Size};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

/// Checks that no file with a finished name is ever wrong, and that resuming leaves exactly the files of an
/// undisturbed run.
fn survives(threads: usize, before: &Contents, describe: impl Fn(&Path) -> Run) {
    survives_saving_every(Duration::ZERO, threads, before, describe);
}

fn survives_saving_every(
    interval: Duration,
    threads: usize,
    before: &Contents,
    describe: impl Fn(&Path) -> Run,
) {
    let on = |disk: &Arc<FaultyDisk>| {
        // Only what is not mapped is read by a call that can fail.
        let run = describe(disk.folder()).threads(threads).io(IoMethod::Read);
        on_disk(run, disk, interval)
    };
    let sound = |folder: &Path| Arc::new(FaultyDisk::sound(folder));
    let undisturbed = folder_with(before);
    let expected = on(&sound(undisturbed.path())).execute().unwrap();
    let finished = contents(undisturbed.path());
    let mut resumed_inside = 0;

    for fault in Fault::ALL {
        for call in 0.. {
            let folder = folder_with(before);
            let case = format!("{fault:?} at call {call}");
            let disk = Arc::new(FaultyDisk::new(folder.path(), fault, call));
            let result = on(&disk).execute();
            assert_eq!(result.is_err(), disk.has_failed(), "{case}: {result:?}");
            disk.restart();
            let found = contents(folder.path());
            for (name, bytes) in &finished {
                let is_whole =
                    found.get(name).is_none_or(|found| found == bytes || Some(found) == before.get(name));
                let is_refused = || {
                    Run::new(Input::file(folder.path().join(name)).size(expected.size))
                        .execute()
                        .is_err_and(|error| error.to_string().contains("half-advanced"))
                };
                assert!(is_whole || is_refused(), "{case}: {name} looks finished");
                assert!(result.is_err() || found.get(name) == Some(bytes), "{case}: {name} was not durable");
            }

            let report = on(&sound(folder.path()))
                .resume(true)
                .execute()
                .unwrap_or_else(|error| panic!("{case}: {error}"));
            assert_eq!(
                (report.digest, report.population, report.period),
                (expected.digest, expected.population, expected.period),
                "{case}"
            );
            let found = contents(folder.path());
            assert_eq!(found.keys().collect::<Vec<_>>(), finished.keys().collect::<Vec<_>>(), "{case}");
            assert!(found == finished, "{case}: the files differ");
            let had_work_left = report.passes > 0 || report.engine == Engine::HashLife;
            resumed_inside += usize::from(
                report.resumed_from.is_some_and(|from| from.generation + from.row > 0 && had_work_left),
            );
            if !disk.has_failed() {
                break;
            }
        }
    }
    assert!(resumed_inside > 0, "no fault led to resuming part way");
}

#[test]
fn passes_through_scratch_boards_with_statistics() {
    survives(1, &stored(soup(3, 3).edges(Edges::Wrap)), |folder| {
        let run = Run::new(Input::file(folder.join("in.board"))).generations(7).k(3);
        run.output(Output::file(folder.join("out.board"))).stats(folder.join("pop.csv"))
    });
}

#[test]
fn passes_beside_a_checkpoint_that_is_not_due() {
    let describe = |folder: &Path| {
        let run = Run::new(soup(3, 3)).generations(12).k(2).resume(true);
        run.output(Output::file(folder.join("out.board"))).stats(folder.join("pop.csv"))
    };
    let folder = tempfile::tempdir().unwrap();
    let flag = Arc::new(AtomicBool::new(false));
    let run = describe(folder.path()).cancel_on(flag.clone());
    run.on_progress(move |progress| flag.store(progress.fraction > 0.2, Relaxed)).execute().unwrap_err();
    survives_saving_every(Duration::MAX, 1, &contents(folder.path()), describe);
}

#[test]
fn a_soup_to_a_compressed_board_on_three_threads() {
    survives(3, &Contents::new(), |folder| {
        Run::new(soup(3, 3))
            .generations(4)
            .k(2)
            .scratch_codec(Zstd)
            .output(Output::file(folder.join("out.board")).codec(Zstd))
    });
}

#[test]
fn statistics_with_no_board() {
    survives(1, &Contents::new(), |folder| {
        Run::new(soup(3, 3)).generations(5).k(5).stats(folder.join("pop.csv"))
    });
}

#[test]
fn in_place_on_a_torus() {
    survives(1, &stored(soup(13, 3).edges(Edges::Wrap)), |folder| {
        Run::new(Input::file(folder.join("in.board"))).generations(3).k(2).in_place(true)
    });
}

#[test]
fn the_infinite_plane_in_memory_with_snapshots_until_stable() {
    let before = Contents::from([("in.rle".into(), b"x = 5, y = 1\n5o!".to_vec())]);
    survives(1, &before, |folder| {
        let run = Run::new(Input::file(folder.join("in.rle"))).generations(30).keep_every(3).until_stable(4);
        run.output(Output::file(folder.join("out.rle"))).stats(folder.join("pop.csv"))
    });
}

#[test]
fn hashlife_with_snapshots_and_statistics() {
    let before = Contents::from([("in.rle".into(), b"b2o$2o$bo!".to_vec())]);
    survives(1, &before, |folder| {
        let run = Run::new(Input::file(folder.join("in.rle"))).generations(70).engine(Engine::HashLife);
        let run = run.keep_every(48).stats(folder.join("pop.csv")).stats_every(32);
        run.output(Output::file(folder.join("out.rle")))
    });
}

#[test]
fn in_place_with_no_header_on_three_threads() {
    let before = Contents::from([("in.bits".into(), (0..4000u32).map(|i| (i * i / 7) as u8).collect())]);
    survives(3, &before, |folder| {
        Run::new(Input::file(folder.join("in.bits")).size(Size::new(40, 800)))
            .generations(2)
            .k(2)
            .in_place(true)
    });
}

#[test]
fn a_last_pass_in_the_output_when_the_run_is_made_longer() {
    let describe = |folder: &Path| {
        let run = Run::new(soup(4, 3)).k(3).resume(true);
        run.output(Output::file(folder.join("out.board"))).stats(folder.join("pop.csv"))
    };
    let folder = tempfile::tempdir().unwrap();
    let flag = Arc::new(AtomicBool::new(false));
    let run = describe(folder.path()).generations(3).threads(1).cancel_on(flag.clone());
    run.on_progress(move |progress| flag.store(progress.fraction > 0.3, Relaxed)).execute().unwrap_err();
    let before = contents(folder.path());
    assert!(before.contains_key("out.board.partial"));
    survives(1, &before, |folder| describe(folder).generations(5));
}

#[test]
fn a_census_beside_the_output_and_the_statistics() {
    survives(1, &Contents::new(), |folder| {
        let run = Run::new(Input::apgcode("xq4_153").size(Size::new(40, 100))).generations(4).k(2);
        let run = run.output(Output::file(folder.join("out.board"))).stats(folder.join("pop.csv"));
        run.census_file(folder.join("objects.csv"))
    });
}
