//! What was stored with a release must open in every later one. Add to these files; never remake them.

use crate::support::{Folder, data};
use rowlife::{Edges, Input, Output, Run, Size, Soup};

/// The digest of `--soup 0.37 --seed 42 --size 70x50 --edges wrap --rule B36/S23 -n 30`.
const STORED_DIGEST: &str = "d5ed884cc80ceaa2";

#[test]
fn boards_of_format_1_open_whole() {
    for codec in ["bits", "bytes", "zstd"] {
        let report = Run::new(Input::file(data(&format!("stored/v1-{codec}.board")))).execute().unwrap();
        assert_eq!((report.size, report.generation, report.edges), (Size::new(70, 50), 30, Edges::Wrap));
        assert_eq!(
            (report.rule.to_string(), report.digest.to_string()),
            ("B36/S23".into(), STORED_DIGEST.into())
        );
    }
}

#[test]
fn a_seed_gives_the_same_soup_for_good() {
    let digest = |density, seed| {
        Run::new(Input::soup(Soup::new(Size::new(1000, 1000), density, seed).unwrap()))
            .execute()
            .unwrap()
            .digest
            .to_string()
    };
    assert_eq!([digest(0.5, 0), digest(0.37, 42)], ["cef59c877a6d1c70", "8f598583d79dd8d3"]);
}

#[test]
fn a_checkpoint_of_format_1_resumes() {
    let folder = Folder::new();
    for name in ["out.board.checkpoint", "out.board.partial", "pop.csv.partial"] {
        folder.write(name, std::fs::read(data(&format!("stored/v1-{name}"))).unwrap());
    }
    let run = Run::new(Input::soup(Soup::new(Size::new(8, 12_000), 0.5, 1).unwrap())).generations(6).k(6);
    let report = run
        .clone()
        .output(Output::file(folder.path("out.board")))
        .stats(folder.path("pop.csv"))
        .resume(true)
        .execute()
        .unwrap();
    let expected = run.stats(folder.path("expected.csv")).execute().unwrap();
    assert_eq!((report.resumed_from.unwrap().row, report.digest), (4096, expected.digest));
    assert_eq!(folder.text("pop.csv"), folder.text("expected.csv"));
    assert_eq!(Run::new(Input::file(folder.path("out.board"))).execute().unwrap().digest, expected.digest);
}
