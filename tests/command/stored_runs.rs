//! Runs that the first release left unfinished, in each state that it can leave them in.

use crate::support::reference::{Grid, Table};
use crate::support::{Folder, crc};
use serde_json::{Value, json};
use std::time::{Duration, UNIX_EPOCH};

/// Resumes a run, and checks that it went on from the stored place rather than starting again.
fn resume(folder: &Folder, arguments: &str, generation: u64, row: u64) -> Value {
    let report = folder.json(&format!("rowlife run {arguments} --resume"));
    assert_eq!(report["resumed_from"], json!({"generation": generation, "row": row}));
    report
}

fn soup(size: &str, edges: &'static str) -> Grid {
    Folder::new().grid(&format!("--soup 0.4 --seed 5 --size {size}"), edges)
}

fn finish_the_pass_between_scratch_boards(folder: &Folder) {
    let arguments = "in.board -n 9 -k 3 -o out.board --scratch-codec zstd --stats pop.csv --stats-every 2";
    resume(folder, arguments, 3, 4096);
    let start = soup("8x9000", "wrap");
    assert!(folder.grid("out.board", "wrap") == start.after(&Table::life(), 9));
    assert_eq!(folder.statistics(), start.statistics(&Table::life(), [0, 2, 4, 6, 8, 9]));
    assert_eq!(folder.names(), ["in.board", "out.board", "pop.csv"]);
}

#[test]
fn a_pass_between_scratch_boards_resumes() {
    finish_the_pass_between_scratch_boards(&Folder::left_by("scratch"));
}

#[test]
fn a_file_whose_name_the_release_left_to_the_user_outlasts_its_run() {
    let folder = Folder::left_by("scratch");
    folder.write("out.board.scratch-2", "mine");
    let arguments = "in.board -n 9 -k 3 -o out.board --scratch-codec zstd --stats pop.csv --stats-every 2";
    resume(&folder, arguments, 3, 4096);
    assert_eq!(folder.text("out.board.scratch-2"), "mine");
}

#[test]
fn scratch_boards_in_a_folder_of_their_own_are_found_by_their_specified_names() {
    // Their names and the checkpoint depend on where the folders are, so the stored ones are moved.
    let folder = Folder::left_by("scratch");
    let scratch = Folder::new();
    let place = crc(folder.path("").canonicalize().unwrap().as_os_str().as_encoded_bytes()) as u32;
    for slot in 0..2 {
        let moved = scratch.path(&format!("out.board.{place:08x}.scratch-{slot}"));
        std::fs::rename(folder.path(&format!("out.board.scratch-{slot}")), moved).unwrap();
    }
    let stored = folder.text("out.board.checkpoint");
    let named = format!(r#""scratch":{}"#, json!(scratch.path("")));
    let body = stored.lines().nth(1).unwrap().replace(r#""scratch":null"#, &named);
    let head = format!("rowlife checkpoint 1 {:016x}", crc(body.as_bytes()));
    folder.write("out.board.checkpoint", format!("{head}\n{body}\n"));

    finish_the_pass_between_scratch_boards(&folder);
    assert_eq!(scratch.names(), [""; 0]);
}

#[test]
fn a_region_with_snapshots_resumes() {
    let folder = Folder::left_by("region");
    let input = "in.rle --tile --size 60x50";
    resume(&folder, &format!("{input} -n 12 -k 3 --keep-every 5 --region 10,-2,20x15 -o out.rle.gz"), 8, 0);
    let start = folder.grid(input, "dead");
    for (name, generation) in [("out.000005.rle.gz", 5), ("out.000010.rle.gz", 10), ("out.rle.gz", 12)] {
        let expected = start.after(&Table::life(), generation).crop(10, -2, 20, 15);
        assert_eq!(folder.grid(name, "dead").cells, expected.cells, "{name}");
    }
    assert_eq!(folder.names().len(), 4);
}

#[test]
fn stored_fingerprints_find_the_first_repeat() {
    let folder = Folder::left_by("watching");
    let input = "in.rle --size 15 --at 5,7 --edges wrap";
    let arguments = format!("{input} -n 100 -k 7 -o out.rle --stats pop.csv --until-stable --max-period 4");
    let report = resume(&folder, &arguments, 7, 0);
    // A row of five is a traffic light from generation 6 on.
    assert_eq!((&report["stable_at"], &report["period"]), (&json!(6), &json!(2)));
    let start = folder.grid(input, "wrap");
    assert!(folder.grid("out.rle", "wrap") == start.after(&Table::life(), 8));
    assert_eq!(folder.statistics(), start.statistics(&Table::life(), 0..=8));
}

#[test]
fn a_run_that_has_found_its_period_goes_to_the_repeat() {
    let folder = Folder::left_by("period-found");
    let report = resume(&folder, "in.rle -n 100 -k 5 -o out.rle --stats pop.csv --until-stable", 5, 0);
    assert_eq!((&report["stable_at"], &report["period"]), (&json!(6), &json!(2)));
    let start = folder.grid("in.rle", "grow");
    assert!(folder.grid("out.rle", "grow") == start.after(&Table::life(), 8));
    assert_eq!(folder.statistics(), start.statistics(&Table::life(), 0..=8));
}

#[test]
fn a_watch_on_the_plane_sets_its_spaceships_aside_even_if_it_was_left_inside_a_pass() {
    let arguments =
        "in.rle -n 2000 -k 100 -o out.rle --stats pop.csv --stats-every 100 --until-stable --max-period 4";
    for (run, generation, row) in [("gliders", 300, 0), ("gliders-in-pass", 700, 523)] {
        let folder = Folder::left_by(run);
        let report = resume(&folder, arguments, generation, row);
        assert_eq!(report["stable_at"], 1103);
        let plain = folder.json("rowlife run in.rle -n 1107 --stats plain.csv --stats-every 100");
        assert_eq!((&report["digest"], folder.text("pop.csv")), (&plain["digest"], folder.text("plain.csv")));
    }
}

#[test]
fn a_journal_beside_a_board_resumes() {
    let folder = Folder::left_by("in-place-board");
    resume(&folder, "in.board -n 4 -k 2 --in-place", 2, 49152);
    assert!(folder.grid("in.board", "wrap") == soup("8x50000", "wrap").after(&Table::life(), 4));
    assert_eq!(folder.names(), ["in.board"]);
}

#[test]
fn a_journal_beside_a_headerless_board_resumes() {
    let folder = Folder::left_by("in-place-bits");
    let input = "in.bits --size 8x50000 --edges alive";
    resume(&folder, &format!("{input} -n 4 -k 2 --in-place"), 0, 32768);
    assert!(folder.grid(input, "alive") == soup("8x50000", "alive").after(&Table::life(), 4));
    assert_eq!(folder.names(), ["in.bits"]);
}

#[test]
fn a_board_that_is_finished_in_place_gets_its_header() {
    let folder = Folder::left_by("in-place-finished");
    assert_eq!(resume(&folder, "in.board -n 4 -k 4 --in-place", 4, 0)["passes"], 0);
    assert_eq!(folder.json("rowlife info in.board")["generation"], 4);
    assert!(folder.grid("in.board", "dead") == soup("8x100", "dead").after(&Table::life(), 4));
    assert_eq!(folder.names(), ["in.board"]);
}

#[test]
fn finished_files_are_published() {
    let folder = Folder::left_by("unpublished");
    let arguments = "--soup 0.4 --seed 5 --size 40x30 --rule B36/S23 -n 7 -k 7 -o out.npy --stats pop.csv";
    let report = resume(&folder, arguments, 7, 0);
    assert_eq!(report["passes"], 0);
    assert_eq!(report["digest"], folder.json("rowlife info out.npy")["digest"]);
    let start = soup("40x30", "dead");
    let high_life = Table::counting(&[3, 6], &[2, 3]);
    assert!(folder.grid("out.npy", "dead") == start.after(&high_life, 7));
    assert_eq!(folder.statistics(), start.statistics(&high_life, 0..=7));
    assert_eq!(folder.names(), ["out.npy", "pop.csv"]);
}

#[test]
fn a_complete_output_is_known_by_its_header_or_its_attribute() {
    let folder = Folder::left_by("complete");
    let attribute = folder.read("out.raw.attribute");
    xattr::set(folder.path("out.raw"), "user.rowlife", &attribute).unwrap();
    let time = &serde_json::from_slice::<Value>(&attribute).unwrap()["stamp"][1];
    let since_epoch = Duration::from_secs(time["secs_since_epoch"].as_u64().unwrap())
        + Duration::from_nanos(time["nanos_since_epoch"].as_u64().unwrap());
    std::fs::File::open(folder.path("out.raw")).unwrap().set_modified(UNIX_EPOCH + since_epoch).unwrap();

    let expected = soup("40x30", "dead").after(&Table::life(), 7);
    for name in ["out.board", "out.raw"] {
        let report = resume(&folder, &format!("--soup 0.4 --seed 5 --size 40x30 -n 7 -o {name}"), 7, 0);
        assert_eq!((&report["passes"], &report["population"]), (&json!(0), &json!(expected.population())));
        assert_eq!(report["digest"], folder.json("rowlife info out.board")["digest"]);
        assert!(folder.grid(&format!("{name} --size 40x30"), "dead") == expected);
    }
}
