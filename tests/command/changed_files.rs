//! Files that someone changes during a run, or between two.

use crate::processes::{ending, kill_at, start, wait_for, wait_until};
use crate::support::Folder;

const IN_PLACE: &str = "b.bits --size 4000x16000 -n 64 -k 64 --in-place --scratch sc";

#[test]
fn a_headerless_board_is_not_resumed_without_its_journal_or_from_its_backup() {
    let folder = Folder::new();
    folder.run("rowlife new b.bits --size 4000x16000 --soup 0.5; cp b.bits backup; ln -s b.bits soft.bits");
    let digest = folder.json("rowlife run b.bits --size 4000x16000 -n 64")["digest"].clone();
    kill_at(&folder, &format!("{IN_PLACE} --io-limit 20MB/s"), "b.bits.checkpoint", r#""end":6144"#);
    let resume = format!("rowlife run {IN_PLACE} --resume");
    folder.refuses("rowlife show soft.bits --size 4000x16000", 1, &["half-advanced"]);

    folder.run("mv sc away; mkdir sc");
    folder.refuses(&resume, 1, &["has gone", "from a backup"]);
    folder.run("rmdir sc; mv away sc; cp b.bits half; cp backup b.bits");
    folder.refuses(&resume, 1, &["does not hold the rows", "from a backup"]);
    folder.run("cp half b.bits; mv b.bits.checkpoint away");
    folder.refuses(&resume, 1, &["its checkpoint", "has gone"]);
    folder.refuses("rowlife info b.bits --size 4000x16000", 1, &["half-advanced"]);
    folder.run("mv away b.bits.checkpoint");
    folder.run(&resume);
    assert_eq!(folder.json("rowlife info b.bits --size 4000x16000")["digest"], digest);
}

#[test]
fn a_half_advanced_board_is_not_read_through_a_hard_link() {
    let folder = Folder::new();
    folder.run("rowlife new b.bits --size 4000x16000 --soup 0.5; ln b.bits hard.bits");
    if xattr::set(folder.path("b.bits"), "user.probe", b"").is_ok() {
        kill_at(&folder, &format!("{IN_PLACE} --io-limit 20MB/s"), "b.bits.checkpoint", "segments");
        folder.refuses("rowlife info hard.bits --size 4000x16000", 1, &["half-advanced"]);
        folder.run(&format!("rowlife run {IN_PLACE} --resume && rowlife info hard.bits --size 4000x16000"));
        return;
    }
    folder.run("mkdir sc");
    folder.refuses(&format!("rowlife run {IN_PLACE}"), 1, &["hard links"]);
}

#[test]
fn an_input_that_changes_under_a_run_is_an_error_and_the_checkpoint_stays() {
    for (io, change) in [
        ("mmap", "dd if=other of=in.board conv=notrunc"),
        ("read", "cp other in.board"),
        ("mmap", ": > in.board"),
    ] {
        let folder = Folder::new();
        folder.run(
            "for seed in 1 2; do rowlife new $seed.board --size 4000x16000 --soup 0.5 --seed $seed; done",
        );
        folder.run("cp -p 1.board in.board; mv 2.board other");
        let run = format!("in.board -n 2 -o out.board --memory 8MiB --io {io} --checkpoint-every 1ms");
        let child = start(&folder, &format!("{run} --io-limit 8MB/s"));
        wait_for(&folder, "out.board.checkpoint");
        folder.run(change);
        let (status, said) = ending(child);
        assert!(status == Some(1) && said.contains("in.board: the file"), "{said}");

        let report = folder.json(&format!("cp -p 1.board in.board; rowlife run {run} --resume"));
        assert!(report["resumed_from"]["row"].as_u64().unwrap() > 0);
        assert_eq!(report["digest"], folder.json("rowlife run 1.board -n 2")["digest"]);
    }
}

#[test]
fn an_output_that_is_deleted_as_it_is_written_is_an_error() {
    let folder = Folder::new();
    folder.write("out.board", "old");
    let child = start(&folder, "--soup 0.5 --size 4000 -n 1 -o out.board --force --io-limit 4MB/s");
    wait_for(&folder, "out.board.partial");
    folder.run("rm out.board.partial");
    let (status, said) = ending(child);
    assert!(status == Some(1) && said.contains("out.board.partial was deleted"), "{said}");
    assert_eq!((folder.names(), folder.text("out.board")), (vec!["out.board".into()], "old".into()));
}

#[test]
fn a_run_is_complete_only_if_all_its_files_are() {
    let folder = Folder::new();
    let run = "rowlife run --soup 0.5 --size 64 -n 20 -o out.board --stats pop.csv --keep-every 10 --resume";
    let passes = |line: &str| folder.json(line)["passes"].as_u64().unwrap();
    folder.run(&format!("{run}; rowlife run --soup 0.5 --seed 9 --size 64 -n 20 --stats other.csv"));
    let [statistics, snapshot] = ["pop.csv", "out.000010.board"].map(|name| folder.read(name));
    assert_eq!(passes(run), 0);

    for lost in ["out.000010.board", "pop.csv"] {
        assert!(passes(&format!("rm {lost}; {run}")) > 0);
    }
    for change in ["cp other.csv pop.csv", "rm pop.csv; cat other.csv > pop.csv", "mv other.csv pop.csv"] {
        folder.run(change);
        folder.refuses(run, 1, &["pop.csv", "not this run's", "--force"]);
    }
    folder.run(&format!("{run} --force"));
    assert_eq!([folder.read("pop.csv"), folder.read("out.000010.board")], [statistics, snapshot]);
    // A copy has no attribute, and is known by its last line.
    assert_eq!(passes(&format!("cat pop.csv > copy; mv copy pop.csv; {run}")), 0);

    let in_place = "rowlife run out.board -n 5 --in-place --stats more.csv --resume";
    folder.run(&format!("{in_place}; rm more.csv"));
    folder.refuses(in_place, 1, &["more.csv", "cannot be made again"]);
}

#[test]
fn a_snapshot_that_goes_during_a_run_is_an_error_that_costs_no_work() {
    let folder = Folder::new();
    let child =
        start(&folder, "--soup 0.5 --size 2000 -n 4 -k 1 -o out.board --keep-every 1 --io-limit 10MB/s");
    wait_for(&folder, "out.000001.board");
    folder.run("rm out.000001.board");
    let (status, said) = ending(child);
    assert!(status == Some(1) && said.contains("out.000001.board has gone"), "{said}");
    assert_eq!(folder.json("rowlife info out.board")["generation"], 4);
}

#[test]
fn a_scratch_folder_is_remembered_from_the_start_and_its_loss_is_explained() {
    let folder = Folder::new();
    let run = "--soup 0.5 --size 4000 -n 3 -k 1 -o out.board --resume";
    let mut child = start(&folder, &format!("{run} --scratch first --io-limit 1kB/s"));
    wait_until("a scratch board", || {
        folder
            .path("first")
            .read_dir()
            .is_ok_and(|files| files.flatten().any(|file| file.path().to_string_lossy().ends_with("-0")))
    });
    child.kill().and_then(|()| child.wait()).unwrap();
    let slow = format!("{run} --scratch second --io-limit 8MB/s --checkpoint-every 1ms");
    kill_at(&folder, &slow, "out.board.checkpoint", "Scratch");
    folder.run("rmdir first; rm -r second");
    let said = folder.run(&format!("! rowlife run {run} 2>&1"));
    assert!(
        said.contains("has gone")
            && said.contains("--restart without --resume")
            && !said.contains("To continue"),
        "{said}"
    );
    folder.run("rowlife run --soup 0.5 --size 4000 -n 3 -k 1 -o out.board --restart");
    assert_eq!(folder.names(), ["out.board"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_failed_write_to_standard_output_is_an_error() {
    let folder = Folder::new();
    folder.run("rowlife run --soup 0.5 --size 9 -n 3 --stats pop.csv");
    for command in
        ["render --soup 0 --size 1 --pixels 1 -o -", "plot pop.csv -o -", "manual", "completions bash"]
    {
        folder.refuses(&format!("rowlife {command} > /dev/full"), 1, &["standard output"]);
    }
}

#[test]
fn a_run_is_not_complete_if_a_snapshot_is_damaged_or_is_another_board() {
    for format in ["board", "rle", "raw"] {
        let folder = Folder::new();
        let run = format!("rowlife run --soup 0.5 --size 64 -n 30 -o out.{format} --keep-every 10 --resume");
        let snapshot = format!("out.000010.{format}");
        folder.run(&format!("{run}; rowlife run --soup 0.5 --seed 9 --size 64 -n 10 -o other.{format}"));
        let original = folder.read(&snapshot);
        for change in [
            format!("truncate -s -9 {snapshot}"),
            format!("printf xy | dd of={snapshot} bs=1 seek={} conv=notrunc", original.len() - 20),
            format!("cp other.{format} {snapshot}"),
            format!("rm {snapshot}; cat other.{format} > {snapshot}"),
            format!("cp -a out.000020.{format} {snapshot}"),
        ] {
            folder.run(&change);
            let said = folder.run(&format!("! {run} 2>&1"));
            assert!(said.contains(&format!("{snapshot} exists and is not this run's")), "{change}: {said}");
            folder.run(&format!("{run} --force"));
            assert!(folder.read(&snapshot) == original, "{change}");
            assert_eq!(folder.json(&run)["passes"], 0);
        }
    }
}

#[test]
fn a_copied_snapshot_is_known_by_its_header_but_is_never_taken_for_the_output() {
    let folder = Folder::new();
    folder.run("rowlife new in.board --soup 0.5 --size 64");
    let run = "rowlife run in.board -n 20 --in-place --keep-every 10 --resume";
    folder.run(&format!("{run}; cat in.000010.board > copy; cp copy again; mv again in.000010.board"));
    assert_eq!(folder.json(run)["passes"], 0);
    folder.run("truncate -s -9 in.000010.board");
    folder.refuses(run, 1, &["in.000010.board", "cannot be made again"]);
    assert_eq!(folder.json(&format!("mv copy in.board; {run}"))["generation"], 30);
}

#[test]
fn a_snapshot_that_is_changed_before_a_run_is_resumed_is_an_error() {
    let folder = Folder::new();
    let run = "--soup 0.5 --size 2000 -n 9 -k 1 -o out.board --keep-every 2 --resume";
    kill_at(
        &folder,
        &format!("{run} --io-limit 4MB/s --checkpoint-every 1ms"),
        "out.board.checkpoint",
        r#""generation":3,"#,
    );
    let said = folder.run(&format!("truncate -s -9 out.000002.board; ! rowlife run {run} 2>&1"));
    assert!(said.contains("out.000002.board has been changed"), "{said}");
}

#[test]
fn a_closed_pipe_is_no_success_if_a_file_is_left_unwritten() {
    let folder = Folder::new();
    for (outputs, file) in
        [("-o out.board --stats -", "out.board"), ("-o - --to raw --stats pop.csv", "pop.csv")]
    {
        let run = format!("rowlife run --soup 0.5 --size 1024 -n 20000 {outputs} -q | head -c 9 > /dev/null");
        folder.refuses(&run, 1, &["pipe was closed", file]);
    }
    folder.run("rowlife census --soup 0.5 --size 512 -n 900 --csv - --sheet ash.svg -q | true");
    assert_eq!(folder.names(), ["ash.svg"]);
}
