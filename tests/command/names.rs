//! No file has two roles, and none is removed that rowlife did not make.

use crate::support::Folder;

const SOUP: &str = "rowlife run --soup 0.5 --size 64 -n 4";

#[test]
fn a_file_that_has_the_name_of_another_in_the_same_run_is_refused() {
    let folder = Folder::new();
    let inputs = [
        "a.board.lock",
        "a.board.partial",
        "a.board.checkpoint",
        "a.board.scratch-1",
        "a.000002.board",
        "p.csv.lock",
    ];
    for input in inputs {
        folder.run(&format!("rowlife new {input} --to board --size 64 --soup 0.5; ln -s {input} link"));
        for name in [input, "link"] {
            let run = format!("rowlife run {name} -n 4 -k 1 -o a.board --stats p.csv --keep-every 2 --force");
            folder.refuses(&run, 1, &[input, "has the name of"]);
        }
        folder.run(&format!("rm {input} link"));
    }
    for stats in ["checkpoint", "lock", "partial", "snapshot", "half-advanced", "scratch-0"] {
        folder.refuses(&format!("{SOUP} -o b.board --stats b.board.{stats}"), 1, &["has the name of"]);
    }
    folder.refuses(&format!("{SOUP} -o b.board --keep-every 2 --stats b.000004.board"), 1, &["snapshots"]);
    folder.refuses(&format!("{SOUP} -o b.csv.partial --to board --stats b.csv"), 1, &["has the name of"]);
    folder.run("rowlife new a.board --size 9; ln -s a.board a.png");
    folder.refuses("rowlife render a.board -o a.png --force", 1, &["same file"]);
}

#[test]
fn a_file_of_the_users_is_never_taken_for_a_working_file() {
    let folder = Folder::new();
    for end in [
        "partial",
        "lock",
        "checkpoint",
        "scratch-0",
        "scratch-journal-0-0",
        "snapshot.partial",
        "half-advanced",
    ] {
        folder.write(&format!("d.board.{end}"), "mine");
        folder.refuses(&format!("{SOUP} -k 1 -o d.board --force"), 1, &[end, "move it"]);
        folder.run(&format!("rm d.board.{end}"));
    }
    let others =
        ["d.board.scratch-00", "d.board.scratch-2", "d.board.scratch-3", "d.board.scratch-notes.txt"];
    others.iter().for_each(|name| drop(folder.write(name, "mine")));
    folder.run(&format!("{SOUP} -k 1 -o d.board"));
    assert_eq!(folder.names()[1..], others);
}

#[test]
fn restart_discards_a_checkpoint_only_when_the_new_run_can_start() {
    let folder = Folder::new();
    folder.write("out.board.checkpoint", "rowlife checkpoint 1 …");
    folder.refuses("rowlife run typo.board -n 1 -o out.board --restart", 1, &["typo.board"]);
    folder.run(&format!("{SOUP} -o out.board --restart"));
    assert_eq!(folder.names(), ["out.board"]);
}

#[test]
fn what_could_fail_only_late_is_refused_before_any_work() {
    let folder = Folder::new();
    folder.run("rowlife new a.board --size 64 --soup 0.5; chmod a-w a.board");
    folder.refuses("rowlife run a.board -n 1 --in-place", 1, &["write-protected"]);

    let name = format!("{}.board", "n".repeat(238));
    folder.refuses(&format!("rowlife run --soup 0.5 --size 64Ki -n 1e9 -o {name}"), 1, &["too long"]);
    // With no checkpoint, that name is short enough.
    folder.run(&format!("rowlife convert a.board {name}"));
    let shorter = &name[8..];
    folder.run(&format!("mv {name} {shorter}"));
    folder.refuses(&format!("rowlife run {shorter} -n 1 --in-place"), 1, &["too long"]);
}

#[test]
fn every_output_is_written_through_a_link() {
    let folder = Folder::new();
    folder.run("mkdir far; for name in a.board a.csv a.png a.svg; do ln -s far/$name $name; done");
    // The links lead nowhere at first, and then to the first results.
    for _ in 0..2 {
        folder.run(&format!("{SOUP} -o a.board --stats a.csv --force"));
        folder.run("rowlife render a.board -o a.png --force && rowlife plot a.csv -o a.svg --force");
        assert_eq!(
            folder.run("find . -type f | sort"),
            "./far/a.board\n./far/a.csv\n./far/a.png\n./far/a.svg\n"
        );
    }
}
