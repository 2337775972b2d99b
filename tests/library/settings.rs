//! Each kind of work obeys a setting or refuses it, and an error says by its kind and its settings what to change.

use crate::support::Folder;
use rowlife::{
    Bench, Edges, Engine, Error, ErrorKind, Input, Output, Run, Scene, Setting, Size, Soup, Stepper,
};

fn soup() -> Input {
    Input::soup(Soup::new(Size::new(64, 64), 0.5, 0).unwrap())
}

fn summary(error: Error) -> (ErrorKind, Vec<Setting>) {
    (error.kind(), error.settings().collect())
}

#[test]
fn work_that_writes_no_statistics_refuses_them_and_leaves_no_file() {
    let folder = Folder::new();
    let run = || Run::new(soup()).stats(folder.path("pop.csv"));
    let errors = [
        run().census(4).unwrap_err(),
        run().verify().unwrap_err(),
        run().diff(&soup()).unwrap_err(),
        Stepper::open(run()).unwrap_err(),
        Scene::open(run()).unwrap_err(),
        Bench::new(run()).trial(|run| run.k(1)).execute().unwrap_err(),
    ];
    for error in errors {
        assert_eq!(summary(error), (ErrorKind::Usage, vec![Setting::Stats]));
    }
    assert!(folder.names().is_empty());
}

#[test]
fn work_that_has_no_last_generation_refuses_a_number_of_them() {
    let run = || Run::new(soup()).generations(5);
    let errors =
        [run().verify().unwrap_err(), Stepper::open(run()).unwrap_err(), Scene::open(run()).unwrap_err()];
    for error in errors {
        assert_eq!(summary(error), (ErrorKind::Usage, vec![Setting::Generations]));
    }
}

#[test]
fn a_file_that_exists_and_a_lack_of_memory_are_kinds_of_their_own_whatever_the_file_is_called() {
    let folder = Folder::new();
    let path = folder.write("--memory already exists.board", "");
    let error = Run::new(soup()).output(Output::file(&path)).execute().unwrap_err();
    assert!(error.to_string().contains("--memory already exists.board"), "{error}");
    assert_eq!(summary(error), (ErrorKind::AlreadyExists, vec![Setting::Force]));

    let error = Run::new(soup()).generations(1 << 20).k(1 << 20).memory(1 << 20).execute().unwrap_err();
    assert_eq!(summary(error), (ErrorKind::OutOfMemory, vec![Setting::K, Setting::Memory]));
}

#[test]
fn the_k_that_is_chosen_fits_however_little_memory_there_is_to_spare() {
    for edges in [Edges::Dead, Edges::Wrap, Edges::Grow] {
        let soup = Input::soup(Soup::new(Size::new(3000, 3000), 0.4, 0).unwrap()).edges(edges);
        let run = Run::new(soup).generations(700).engine(Engine::Stream);
        let expected = run.clone().execute().unwrap().digest;
        for kibibytes in (2900..3500).step_by(100) {
            let report = run.clone().memory(kibibytes << 10).execute();
            assert_eq!(report.unwrap().digest, expected, "{edges} in {kibibytes} KiB");
        }
    }
}

#[test]
fn an_error_in_a_file_has_its_place_apart_from_its_cause() {
    let folder = Folder::new();
    let path = folder.write("a.rle", "x = 3, y = 1\n2o?!");
    let error = Run::new(Input::file(&path)).execute().unwrap_err();
    assert_eq!(
        (error.kind(), error.place()),
        (ErrorKind::Data, Some(format!("{}: line 2, column 3", path.display())))
    );
}

#[test]
fn a_run_shows_its_input_and_its_output_for_debugging() {
    let shown =
        format!("{:?}", Run::new(Input::file("in.rle")).generations(77).output(Output::file("out.board")));
    assert!(["in.rle", "out.board", "generations: 77"].iter().all(|part| shown.contains(part)), "{shown}");
}
