use crate::support::reference::Table;
use crate::support::{Folder, for_seeds, pick, random_grid, random_table};
use rowlife::{Edges, Engine, ErrorKind, Input, Kernel, Output, Region, Run, Scene, Size};

const ACORN: &str = "bo$3bo$2o2b3o!";

fn pattern(folder: &Folder, rle: &str) -> Run {
    Run::new(Input::file(folder.write("in.rle", rle))).force(true)
}

#[test]
fn it_matches_the_reference_on_random_patterns_and_rules() {
    for_seeds(120, |rng, folder| {
        let (width, height, mut table) = (rng.i64(1..50), rng.i64(1..50), random_table(rng));
        table.0[0] = false;
        let (grid, generations) = (random_grid(rng, width, height, "grow"), rng.u64(0..50));
        let run = Run::new(folder.input(&grid, &table))
            .generations(generations)
            .kernel(pick(rng, &Kernel::available()));
        let leapt = folder.check(run.clone().engine(Engine::HashLife), &grid.after(&table, generations));
        assert_eq!(
            run.clone().engine(Engine::HashLife).execute().unwrap().digest,
            leapt.digest,
            "the tree's own digest"
        );
        assert_eq!(run.engine(Engine::Stream).execute().unwrap().digest, leapt.digest);
    });
}

#[test]
fn both_engines_give_the_published_populations() {
    let folder = Folder::new();
    let known =
        [("b2o$2o$bo!", 1103, 116), (ACORN, 5000, 804), (ACORN, 5206, 633), ("6bo$2o$bo3b3o!", 130, 0)];
    for (rle, generations, population) in known {
        let [streamed, leapt] = [Engine::Stream, Engine::HashLife]
            .map(|engine| pattern(&folder, rle).generations(generations).engine(engine).execute().unwrap());
        assert_eq!(
            (streamed.population, streamed.digest, streamed.origin),
            (population, leapt.digest, leapt.origin)
        );
    }
    assert_eq!(pattern(&folder, "o3b3o$3o2bo$bo!").generations(17331).execute().unwrap().population, 1744);
}

#[test]
fn populations_beyond_64_bits_are_exact_and_survive_a_macrocell_file() {
    // Under this rule one cell grows into a full square of side 2n + 1.
    let (folder, n) = (Folder::new(), 1u64 << 40);
    let run = pattern(&folder, "x = 1, y = 1, rule = B12345678/S012345678\no!").generations(n);
    let report = run.output(Output::file(folder.path("out.mc"))).execute().unwrap();
    assert_eq!(report.population, (2 * u128::from(n) + 1).pow(2));
    let read = Run::new(Input::file(folder.path("out.mc"))).execute().unwrap();
    assert_eq!((read.population, read.digest, read.generation), (report.population, report.digest, n));
}

#[test]
fn a_glider_can_be_found_after_two_to_the_63_generations() {
    let (folder, far) = (Folder::new(), 1i64 << 61);
    let run = pattern(&folder, "bo$2bo$3o!").generations(1 << 63);
    assert_eq!(run.execute().unwrap().origin, [far, far]);
    assert_eq!(
        run.clone().region(Region::new(far - 1, far - 1, Size::new(5, 5))).execute().unwrap().population,
        5
    );
    let picture = Scene::open(run.generations(0))
        .unwrap()
        .picture(1 << 63, Region::new(0, 1, Size::new(1 << 62, 1 << 62)), 1 << 58, 0)
        .unwrap();
    assert_eq!(picture.population, 5);
}

#[test]
fn collecting_garbage_changes_nothing_and_too_little_memory_is_an_error() {
    let folder = Folder::new();
    let run = pattern(&folder, ACORN).generations(4096).engine(Engine::HashLife);
    assert_eq!(run.clone().memory(600 << 10).execute().unwrap().digest, run.execute().unwrap().digest);
    assert!(run.memory(8 << 10).execute().unwrap_err().to_string().contains("`Run::memory`"));
}

#[test]
fn thinned_statistics_and_snapshots_are_the_same_from_both_engines() {
    let files = [Engine::Stream, Engine::HashLife].map(|engine| {
        let folder = Folder::new();
        let run = pattern(&folder, ACORN)
            .generations(250)
            .engine(engine)
            .stats(folder.path("pop.csv"))
            .stats_every(32)
            .keep_every(100);
        run.output(Output::file(folder.path("out.rle"))).execute().unwrap();
        folder.names().into_iter().map(|name| (folder.text(&name), name)).collect::<Vec<_>>()
    });
    assert_eq!((files[0].len(), &files[0]), (5, &files[1]));
}

#[test]
fn auto_leaps_with_sparse_patterns_and_streams_the_rest() {
    let (folder, life) = (Folder::new(), Table::life());
    let engine = |run: Run| run.generations(100).execute().unwrap().engine;
    let soup = folder.input(&random_grid(&mut fastrand::Rng::with_seed(1), 300, 300, "grow"), &life);
    Run::new(soup.clone()).output(Output::file(folder.path("soup.rle"))).execute().unwrap();
    assert_eq!(engine(pattern(&folder, ACORN)), Engine::HashLife);
    let chaos = pattern(&folder, "x = 4, y = 3, rule = B2/S\n2obo$o$b3o!").generations(1500);
    assert_eq!(chaos.execute().unwrap().engine, Engine::Stream);
    for run in [
        Run::new(soup),
        Run::new(Input::file(folder.path("soup.rle"))),
        pattern(&folder, ACORN).k(4),
        pattern(&folder, ACORN).until_stable(4),
    ] {
        assert_eq!(engine(run), Engine::Stream);
    }
}

#[test]
fn what_it_cannot_do_is_refused_by_name() {
    let folder = Folder::new();
    let input = Input::file(folder.write("in.rle", ACORN));
    let runs = [
        (Run::new(input.clone().edges(Edges::Wrap)), "wrap"),
        (Run::new(input.clone().rule("B0/S".parse().unwrap())), "B0"),
        (Run::new(input).until_stable(2), "`Run::until_stable`"),
    ];
    for (run, word) in runs {
        let error = run.generations(1).engine(Engine::HashLife).execute().unwrap_err();
        assert!(error.kind() == ErrorKind::Usage && error.to_string().contains(word), "{error}");
    }
}
