//! What becomes of a checkpoint, and which runs have one.

use crate::processes::{ending, kill_at, signal, start, wait_for};
use crate::support::Folder;
use rustix::process::Signal;

const RUN: &str = "--soup 0.5 --size 2000 -n 12 -k 2 -o out.board --stats pop.csv";

/// Leaves a checkpoint of [`RUN`] that holds at least one pass.
fn interrupted(more: &str) -> Folder {
    let folder = Folder::new();
    let slow = format!("{RUN} --io-limit 3MB/s --checkpoint-every 1ms {more}");
    kill_at(&folder, &slow, "out.board.checkpoint", "Scratch");
    folder
}

#[test]
fn force_continues_a_checkpoint_of_the_same_run() {
    let folder = interrupted("--force");
    folder.write("out.board", "old");
    let report = folder.json(&format!("rowlife run {RUN} --force"));
    assert!(report["resumed_from"]["generation"].as_u64().unwrap() >= 2);
    assert_eq!(report["digest"], folder.json("rowlife run --soup 0.5 --size 2000 -n 12")["digest"]);
    assert_eq!(folder.names(), ["out.board", "pop.csv"]);
}

#[test]
fn only_restart_discards_a_checkpoint() {
    let others = [
        format!("run {RUN} --seed 1"),
        "run --soup 0.5 --size 9 -n 1 -o out.board".into(),
        "new out.board --size 9".into(),
        "convert --soup 0.5 --size 9 out.board".into(),
        "run - -n 1 -o out.board <<< 'o!'".into(),
    ];
    let folder = interrupted("");
    for other in &others {
        folder.refuses(&format!("rowlife {other} --force"), 1, &["out.board.checkpoint", "--restart"]);
    }
    folder.refuses(&format!("rowlife run {RUN} --restart --resume"), 2, &["only one"]);
    assert!(folder.json(&format!("rowlife run {RUN} --restart"))["resumed_from"].is_null());
    assert_eq!(folder.names(), ["out.board", "pop.csv"]);
    folder.refuses(&format!("rowlife run {RUN} --restart"), 1, &["already exists", "--force"]);

    let folder = interrupted("");
    assert_eq!(folder.json("rowlife new out.board --size 9 --restart")["width"], 9);
}

#[test]
fn a_run_leaves_alone_the_statistics_that_another_runs_checkpoint_needs() {
    let folder = interrupted("");
    for output in ["-o other.board", ""] {
        let other = format!("rowlife run --soup 0.5 --size 9 -n 1 --stats pop.csv --force {output}");
        folder.refuses(&other, 1, &["out.board.checkpoint", "pop.csv", "--restart"]);
    }
    // A copy of the run's files is a run of its own.
    let resume = format!("rowlife run {RUN} --resume");
    folder.run(&format!(
        "mkdir copy; cp out.* pop.* copy; (cd copy; {resume}); {resume}; cmp pop.csv copy/pop.csv"
    ));
}

#[test]
fn flags_for_checkpoints_are_refused_where_there_can_be_none() {
    let folder = Folder::new();
    let cases = [
        ("--soup 0.5 --size 9", "writes no file"),
        ("--soup 0.5 --size 9 -o - --to rle", "output is a pipe"),
        ("--soup 0.5 --size 9 -o out.rle --stats -", "statistics go to a pipe"),
        ("- -o out.rle <<< 'o!'", "cannot be read again"),
    ];
    for (arguments, cause) in cases {
        folder.refuses(&format!("rowlife run -n 1 --resume {arguments}"), 2, &["--resume", cause]);
        let every = format!("rowlife run -n 1 --checkpoint-every 5s {arguments}");
        folder.refuses(&every, 2, &["--checkpoint-every", cause]);
    }
    folder.refuses("rowlife run --soup 0.5 --size 9 -n 1 --restart", 2, &["--restart", "writes none"]);
    folder.run("rowlife run --soup 0.5 --size 9 -n 1 --checkpoint-every never");
}

#[test]
fn the_command_that_continues_does_not_restart() {
    let folder = Folder::new();
    let child = start(&folder, &format!("{RUN} --restart --io-limit 10MB/s"));
    wait_for(&folder, "out.board.scratch-1");
    signal(&child, Signal::TERM);
    let said = ending(child).1;
    assert!(!folder.json(said.lines().last().unwrap())["resumed_from"].is_null());
}

#[test]
fn hashlife_goes_on_from_its_checkpoint_with_either_engine() {
    let start_pattern = "rowlife new in.rle --soup 0.4 --size 700 --edges grow";
    let arguments = "in.rle -n 3000 -o out.mc --stats pop.csv --stats-every 500 --keep-every 1000";
    let undisturbed = Folder::new();
    undisturbed.run(&format!("{start_pattern}; rowlife run {arguments} --engine stream"));
    for engine in ["hashlife", "stream", "auto"] {
        let folder = Folder::new();
        folder.run(start_pattern);
        kill_at(
            &folder,
            &format!("{arguments} --engine hashlife --checkpoint-every 5ms"),
            "out.mc.checkpoint",
            "Tree",
        );
        let report = folder.json(&format!("rowlife run {arguments} --resume --engine {engine}"));
        assert!((1..3000).contains(&report["resumed_from"]["generation"].as_u64().unwrap()), "{report}");
        assert_eq!(folder.names(), undisturbed.names());
        assert!(folder.names().iter().all(|name| folder.read(name) == undisturbed.read(name)), "{engine}");
    }
}

#[test]
fn a_signal_saves_the_work_of_hashlife_when_auto_has_chosen_that() {
    let folder = Folder::new();
    // Seeds turns this to chaos, which would not reach the end in a lifetime.
    folder.write("in.rle", "x = 4, y = 3, rule = B2/S\n2obo$o$b3o!");
    let arguments = "in.rle -n 2^30 -o out.mc --keep-every 64 --resume";
    let child = start(&folder, arguments);
    wait_for(&folder, "out.0000000128.mc");
    signal(&child, Signal::INT);
    assert!(ending(child).1.contains("A checkpoint is saved"));
    assert!(folder.text("out.mc.checkpoint").contains("Tree"));
    assert!(folder.json("rowlife info out.mc.scratch-0")["generation"].as_u64().unwrap() >= 128);

    folder.run("echo '*$' >> out.mc.scratch-0");
    folder.refuses(&format!("rowlife run {arguments}"), 1, &["out.mc.scratch-0", "not the file"]);
}

#[test]
fn a_lack_of_disk_for_text_or_snapshots_is_found_before_the_work() {
    let folder = Folder::new();
    for (arguments, what) in [
        ("--size 100M -n 1000 -o out.txt", "the output"),
        ("--size 1G -n 1000 --region 0,0,100M -o out.csv", "the output"),
        ("--size 1Mx1G --edges grow -n 1000 -o out.raw", "the output would take"),
        ("--size 1Mx1G --edges grow -n 1000 -o out.txt", "the output would take"),
        ("--size 10k -n 1e12 --keep-every 1000 -o out.board", "its snapshots"),
    ] {
        folder.refuses(
            &format!("timeout 60 rowlife run --soup 0.5 {arguments}"),
            1,
            &["too little disk", what],
        );
    }
    // A run that may stop early need not have room for them all.
    folder.run("rowlife run --soup 0 --size 1000 -n 1e15 --keep-every 1000 --until-stable -o out.board");
}
