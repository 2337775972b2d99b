//! Stopping when stable on the infinite plane, from which spaceships escape.

use crate::long_runs::history;
use crate::support::reference::{Grid, Table};
use crate::support::{Folder, GOSPER_GUN, for_seeds, random_grid};
use rowlife::{Engine, ErrorKind, Input, Output, PasteMode, Report, Run};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

const R_PENTOMINO: &str = "b2o$2o$bo!";
/// A glider that flies down and to the right.
const GLIDER: &str = "bo$2bo$3o!";

fn settled(input: Input, generations: u64) -> Report {
    Run::new(input).generations(generations).until_stable(None).execute().unwrap()
}

#[test]
fn methuselahs_have_their_known_lifespans_and_populations() {
    let known = [
        (R_PENTOMINO, 1103, 116),
        ("bo$3bo$2o2b3o!", 5206, 633),
        ("o3b3o$3o2bo$bo!", 17_331, 1744),
        ("6bo$2o$bo3b3o!", 130, 0),
        (GLIDER, 0, 5),
    ];
    for (pattern, lifespan, population) in known {
        let report = settled(Input::text(pattern), 1_000_000);
        assert_eq!((report.stable_at, report.population), (Some(lifespan), population));
        assert_eq!((report.generation, report.why_unstable), (lifespan + report.period.unwrap(), None));
    }
}

#[test]
fn a_pattern_is_stable_only_if_its_first_period_ends_within_the_run() {
    let [enough, too_few] = [1107, 1106].map(|generations| settled(Input::text(R_PENTOMINO), generations));
    assert_eq!((enough.stable_at, enough.period), (Some(1103), Some(4)));
    assert_eq!((too_few.stable_at, too_few.generation), (None, 1106));
    assert!(too_few.why_unstable.unwrap().contains("1103"));

    let short_period = Run::new(Input::text(GLIDER)).generations(100).until_stable(3).execute().unwrap();
    assert!(short_period.period.is_none() && short_period.why_unstable.unwrap().contains("max_period"));
}

#[test]
fn a_spaceship_is_not_set_aside_while_something_lies_in_its_way_however_far() {
    let with = |code: &str, x, y| Input::text(GLIDER).paste(Input::apgcode(code), x, y, PasteMode::Or);
    // The population is 9 for 8000 generations before the glider hits the block.
    let hit = settled(with("xs4_33", 2000, 2000), 100_000);
    assert!(hit.stable_at.is_some_and(|generation| generation > 7900), "{hit:?}");
    assert_eq!(
        hit.population,
        Run::new(with("xs4_33", 2000, 2000))
            .generations(hit.generation + 120_000)
            .execute()
            .unwrap()
            .population
    );
    for (x, y) in [(2000, 2100), (-2000, -2000)] {
        assert_eq!(settled(with("xs4_33", x, y), 100_000).stable_at, Some(0));
    }
    // A collision after the end of the run counts too.
    assert_eq!(settled(with("xs4_33", 2000, 2000), 100).stable_at, None);
}

#[test]
fn the_population_of_the_reference_is_periodic_from_stable_at_and_not_before() {
    let escapes = std::sync::atomic::AtomicUsize::new(0);
    for_seeds(150, |rng, folder| {
        let grid = random_grid(rng, 7, 7, "grow");
        let run = Run::new(folder.input(&grid, &Table::life())).generations(150).until_stable(None);
        let run = if rng.bool() { run.k(rng.u64(1..40)) } else { run };
        let report = run.clone().execute().unwrap();
        let Some((stable_at, period)) =
            report.stable_at.zip(report.period).filter(|_| !report.notes.is_empty())
        else {
            return;
        };
        escapes.fetch_add(1, SeqCst);

        let history = history(&grid, &Table::life(), 399);
        let populations: Vec<u128> = history.iter().map(Grid::population).collect();
        let last_change =
            (0..400 - period as usize).rfind(|at| populations[*at] != populations[at + period as usize]);
        assert_eq!(stable_at, last_change.map_or(0, |at| at as u64 + 1));
        folder.check(run.stats(folder.path("pop.csv")), &history[(stable_at + period) as usize]);
        assert!(folder.statistics().into_iter().eq((0..=stable_at + period).zip(populations)));
    });
    assert!(escapes.into_inner() >= 3);
}

#[test]
fn a_gun_is_never_stable_and_the_report_says_why() {
    for (generations, engine) in [(500, Engine::Stream), (30_000_000_000, Engine::HashLife)] {
        let report = settled(Input::text(GOSPER_GUN), generations);
        assert_eq!((report.stable_at, report.generation, report.engine), (None, generations, engine));
        assert!(report.why_unstable.unwrap().contains("by 5 every 30 generations"));
    }
}

#[test]
fn a_run_whose_spaceships_were_set_aside_is_resumed_to_the_same_end() {
    let folder = Folder::new();
    let run = Run::new(Input::text(R_PENTOMINO)).generations(5000).until_stable(None).k(100).resume(true);
    let run = run.stats(folder.path("pop.csv")).activity(true).output(Output::file(folder.path("out.rle")));
    let flag = Arc::new(AtomicBool::new(false));
    let stopping = run.clone().cancel_on(flag.clone());
    let stopped =
        stopping.on_progress(move |progress| flag.store(progress.generation >= 500, SeqCst)).execute();
    assert_eq!(stopped.unwrap_err().kind(), ErrorKind::Interrupted);
    let [resumed, again] = [0; 2].map(|_| run.execute().unwrap());
    assert!(resumed.resumed_from.is_some() && again.passes == 0);
    assert_eq!([resumed.stable_at, again.stable_at], [Some(1103); 2]);
    assert_eq!((folder.statistics().len(), folder.statistics()[1107]), (1108, (1107, 116)));
}
