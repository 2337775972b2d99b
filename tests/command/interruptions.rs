use crate::support::{Folder, for_seeds, pick};
use rustix::process::{Pid, Signal, kill_process};
use std::process::{Child, Stdio};
use std::time::Duration;

/// The limit makes this last about a second on any machine.
const SLOW: &str = "-n 12 -k 4 --stats pop.csv --io-limit 12MB/s --memory 8MiB";

fn start(folder: &Folder, arguments: &str) -> Child {
    folder
        .command(&format!("exec rowlife run {arguments}"))
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

fn wait_until(what: &str, has_happened: impl Fn() -> bool) {
    let has_happened = (0..6000).any(|_| {
        std::thread::sleep(Duration::from_millis(5));
        has_happened()
    });
    assert!(has_happened, "{what} never appeared");
}

fn wait_for(folder: &Folder, name: &str) {
    wait_until(name, || folder.path(name).exists());
}

/// Makes the input, and returns the digest and the statistics of an undisturbed run.
fn prepare(folder: &Folder) -> (serde_json::Value, String) {
    folder.run("rowlife new in.board --size 2000x8000 --soup 0.5 --edges wrap");
    (
        folder.json("rowlife run in.board -n 12 --stats all.csv")["digest"].clone(),
        folder.run("cat all.csv; rm all.csv"),
    )
}

#[test]
fn a_signal_saves_a_checkpoint_and_prints_the_command_that_continues() {
    for signal in [Signal::INT, Signal::TERM] {
        let folder = Folder::new();
        let (digest, statistics) = prepare(&folder);
        let child = start(&folder, &format!("in.board -o 'the out.board' {SLOW}"));
        wait_for(&folder, "the out.board.scratch-1");
        kill_process(Pid::from_child(&child), signal).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), folder.path("the out.board").exists()), (Some(130), false));
        let report = folder.json(String::from_utf8(output.stderr).unwrap().lines().last().unwrap());
        assert!(report["resumed_from"]["generation"].as_u64().unwrap() >= 4);
        assert_eq!((&report["digest"], folder.text("pop.csv")), (&digest, statistics));
        assert_eq!(folder.names(), ["in.board", "pop.csv", "the out.board"]);
    }
}

#[test]
fn a_run_that_is_killed_at_random_moments_ends_as_if_undisturbed() {
    for_seeds(4, |rng, folder| {
        let ((digest, statistics), (destination, result)) =
            (prepare(folder), pick(rng, &[("-o out.board", "out.board"), ("--in-place", "in.board")]));
        let arguments = format!("in.board {destination} {SLOW} --checkpoint-every 20ms --resume");
        for kill in 0..4 {
            let mut child = start(folder, &arguments);
            if kill == 0 {
                let checkpoint = folder.path(&format!("{result}.checkpoint"));
                let has_rows =
                    || std::fs::read_to_string(&checkpoint).is_ok_and(|text| text.contains(r#""row":"#));
                wait_until("a checkpoint inside a pass", has_rows);
            }
            std::thread::sleep(Duration::from_millis(rng.u64(..200)));
            child.kill().and_then(|()| child.wait()).unwrap();
            assert!(
                folder
                    .names()
                    .iter()
                    .filter(|name| name.contains("scratch-") && !name.contains("journal"))
                    .count()
                    <= 2
            );
        }
        let from = &folder.json(&format!("rowlife run {arguments}"))["resumed_from"];
        assert!(from["generation"].as_u64().unwrap() + from["row"].as_u64().unwrap() > 0);
        assert_eq!(
            (&folder.json(&format!("rowlife info {result}"))["digest"], folder.text("pop.csv")),
            (&digest, statistics)
        );
        assert!(
            folder.names().iter().all(|name| ["in.board", "pop.csv", result].contains(&name.as_str())),
            "{:?}",
            folder.names()
        );
    });
}

#[test]
fn a_second_run_on_the_same_output_is_refused() {
    let folder = Folder::new();
    let mut child = start(&folder, "--soup 0.5 --size 4000 -n 1 -o out.board --io-limit 1kB/s");
    wait_for(&folder, "out.board.partial");
    let second = folder
        .command("rowlife run --soup 0.5 --size 9 -n 1 -o out.board --force --resume")
        .output()
        .unwrap();
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(String::from_utf8_lossy(&second.stderr).contains("another run is writing out.board"));
}

#[test]
fn a_run_that_is_waiting_for_a_pipe_can_be_stopped() {
    let folder = Folder::new();
    let mut child = folder
        .command("exec rowlife run - -n 1 -o out.board")
        .stdin(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let _open = child.stdin.take();
    wait_for(&folder, "out.board.lock");
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    assert_eq!((child.wait().unwrap().code(), folder.names().len()), (Some(130), 0));
}
