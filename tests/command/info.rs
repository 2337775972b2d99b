//! `rowlife info` on a run that is going or was stopped.

use crate::processes::{signal, start, wait_for, wait_until};
use crate::support::Folder;
use rustix::process::Signal;
use serde_json::Value;

/// A run of two passes, which the limit makes last a few seconds.
const SLOW: &str = "--soup 0.5 --size 2000x8000 -n 8 -k 4 --stats pop.csv --io-limit 2MB/s --memory 8MiB";

/// Waits until `info` shows that a run has got some way into a pass, and returns what it shows.
fn wait_for_rows(folder: &Folder, name: &str) -> Value {
    wait_for(folder, &format!("{name}.lock"));
    let mut info = Value::Null;
    wait_until("a row", || {
        let output = folder.command(&format!("rowlife info {name} --json")).output().unwrap();
        info = serde_json::from_slice(&output.stdout).unwrap_or_default();
        info["row"].as_u64() > Some(0) && info["generations_per_second"].is_f64()
    });
    info
}

#[test]
fn info_follows_a_run_and_its_command_continues_that_from_anywhere_even_if_the_folder_is_moved() {
    let folder = Folder::new();
    folder.run("mkdir -p 'a job/out'");
    let line = format!("cd 'a job'; exec rowlife run {SLOW} -o out/a.board -q 2> /dev/null");
    let mut child = folder.command(&line).spawn().unwrap();
    folder.run("ln -s 'a job/out' out");
    let going = wait_for_rows(&folder, "out/a.board");
    assert_eq!((&going["state"], &going["saved"]), (&"running".into(), &Value::Null));
    assert!(going["last_generation"] == 8 && going["seconds_left"].as_f64() > Some(0.0), "{going}");
    signal(&child, Signal::INT);
    child.wait().unwrap();

    let stopped = folder.json("rowlife info out/a.board");
    assert!(stopped["state"] == "stopped" && stopped["generations_per_second"].is_f64(), "{stopped}");
    for name in ["out/a.board.checkpoint", "'a job/pop.csv'"] {
        assert_eq!(folder.json(&format!("rowlife info {name}")), stopped);
    }
    folder.refuses("rowlife show out/a.board.checkpoint", 1, &["checkpoint", "rowlife info"]);

    folder.run("rm out 'a job/out/a.board.lock'; mv 'a job' moved");
    let text = folder.run("rowlife info moved/out/a.board");
    assert!(
        ["stopped", "2000x8000", " ago, at 20", " left"].iter().all(|words| text.contains(words)),
        "{text}"
    );
    let command = text.lines().last().unwrap().strip_prefix("to continue").unwrap();
    let from = &folder.json(command)["resumed_from"];
    assert_eq!((&from["generation"], &from["row"]), (&stopped["generation"], &stopped["row"]));
    assert_eq!(folder.json("rowlife info moved/out/a.board")["generation"], 8);
}

#[test]
fn info_says_that_a_killed_run_saved_nothing_and_shows_an_older_board_as_that() {
    let folder = Folder::new();
    let mut child = start(&folder, &format!("{SLOW} -o a.board --force"));
    wait_for_rows(&folder, "a.board");
    child.kill().and_then(|()| child.wait()).unwrap();
    let text = folder.run("rowlife info a.board");
    assert!(text.contains("stopped") && text.contains("start again") && !text.contains("left"), "{text}");

    folder.run("rowlife new b.board --soup 0.5 --size 9; mv b.board a.board");
    let old = folder.json("rowlife info a.board");
    assert!(old["width"] == 9 && old["notes"][0].as_str().unwrap().contains("will replace"), "{old}");
}

#[test]
fn info_reads_the_checkpoints_of_the_first_release() {
    let folder = Folder::left_by("scratch");
    let text = folder.run("rowlife info out.board");
    assert!(text.contains("stopped") && text.contains("repeat its command"), "{text}");
    assert_eq!(Folder::left_by("in-place-board").json("rowlife info in.board")["state"], "stopped");
}

#[test]
fn a_damaged_checkpoint_does_not_hide_a_whole_board_beside_it() {
    let folder = Folder::left_by("scratch");
    folder.run("truncate -s -9 out.board.checkpoint");
    folder.refuses("rowlife info out.board", 1, &["out.board.checkpoint"]);
    folder.run("rowlife new b.board --soup 0.5 --size 9; mv b.board out.board");
    let old = folder.json("rowlife info out.board");
    assert!(old["width"] == 9 && old["notes"][0].as_str().unwrap().contains("out.board.checkpoint"), "{old}");
    folder.refuses("rowlife info out.board.checkpoint", 1, &["out.board.checkpoint"]);
}
