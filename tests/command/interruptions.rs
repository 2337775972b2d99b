use crate::processes::{ending, fatal_signal, signal, start, wait_for, wait_until};
use crate::support::{Folder, for_seeds, pick};
use rustix::process::Signal;
use std::process::Stdio;
use std::time::Duration;

/// The limit makes this last about a second on any machine.
const SLOW: &str = "-n 12 -k 4 --stats pop.csv --io-limit 12MB/s --memory 8MiB";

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
    for kind in [Signal::INT, Signal::TERM, Signal::HUP] {
        let folder = Folder::new();
        let (digest, statistics) = prepare(&folder);
        let child = start(&folder, &format!("in.board -o 'the out.board' {SLOW}"));
        wait_for(&folder, "the out.board.scratch-1");
        signal(&child, kind);
        let output = child.wait_with_output().unwrap();
        assert_eq!((fatal_signal(output.status), folder.path("the out.board").exists()), (Some(kind), false));
        let report = folder.json(String::from_utf8(output.stderr).unwrap().lines().last().unwrap());
        assert!(report["resumed_from"]["generation"].as_u64().unwrap() >= 4);
        assert_eq!((&report["digest"], folder.text("pop.csv")), (&digest, statistics));
        assert_eq!(folder.names(), ["in.board", "pop.csv", "the out.board"]);
    }
}

#[test]
fn a_signal_that_was_inherited_as_ignored_stays_ignored() {
    let folder = Folder::new();
    let (digest, _) = prepare(&folder);
    let line = format!("trap '' INT HUP; exec rowlife run in.board -o out.board {SLOW} -q > report");
    let mut child = folder.command(&line).spawn().unwrap();
    wait_for(&folder, "out.board.scratch-0");
    [Signal::INT, Signal::HUP].into_iter().for_each(|kind| signal(&child, kind));
    assert!(child.wait().unwrap().success());
    assert_eq!(folder.json("rowlife info out.board")["digest"], digest);
}

#[test]
fn ctrl_c_stops_a_shells_loop() {
    use std::os::unix::process::CommandExt;
    let folder = Folder::new();
    prepare(&folder);
    let line =
        format!("for name in a b; do rowlife run in.board -o $name.board {SLOW}; touch $name.done; done");
    let mut shell = folder.command(&line).process_group(0).stderr(Stdio::null()).spawn().unwrap();
    wait_for(&folder, "a.board.scratch-1");
    rustix::process::kill_process_group(rustix::process::Pid::from_child(&shell), Signal::INT).unwrap();
    shell.wait().unwrap();
    assert!(folder.path("a.board.checkpoint").exists() && !folder.path("a.done").exists());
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
    signal(&child, Signal::INT);
    assert_eq!((fatal_signal(child.wait().unwrap()), folder.names().len()), (Some(Signal::INT), 0));
}

/// Whether a process has got as far as handling signals.
#[cfg(target_os = "linux")]
fn is_listening(child: &std::process::Child) -> bool {
    let mut threads = std::fs::read_dir(format!("/proc/{}/task", child.id())).unwrap().flatten();
    threads.any(|thread| {
        std::fs::read_to_string(thread.path().join("comm")).is_ok_and(|name| name == "signals\n")
    })
}

#[test]
#[cfg(target_os = "linux")]
fn a_signal_stops_every_command_that_would_never_end_and_leaves_nothing() {
    let folder = Folder::new();
    folder.run("mkfifo silent.board unread.board silent.csv");
    let before = folder.names();
    let commands = [
        "run silent.board -n 1 -o out.board",
        "new unread.board --size 64",
        "new - --size 64Ki --to board",
        "render --soup 0.5 --size 2048 -o -",
        "show --soup 0.5 --size 200 --play --frames 9999",
        "new empty.mc --size 1Mx1G",
        "plot silent.csv -o out.svg",
        "ensemble --soup 0.3 --size 16 --count 1e15 -n 99 --csv boards.csv",
        "ensemble --soup 0.2 --size 64 --rule B2/S --count 9 -n 1e15 --csv boards.csv",
    ];
    for command in commands {
        let mut line = folder.command(&format!("exec rowlife {command}"));
        let mut child = line.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        wait_until(command, || is_listening(&child));
        std::thread::sleep(Duration::from_millis(200));
        signal(&child, Signal::TERM);
        wait_until(command, || child.try_wait().unwrap().is_some());
        assert_eq!(
            (fatal_signal(child.wait().unwrap()), folder.names()),
            (Some(Signal::TERM), before.clone()),
            "{command}"
        );
    }
}

#[test]
fn a_later_signal_ends_a_run_that_cannot_stop() {
    let folder = Folder::new();
    let mut child = start(&folder, "--soup 0.5 --size 4000 -n 2 -k 1 -o out.board --io-limit 1kB/s");
    wait_for(&folder, "out.board.scratch-0");
    // A stopped process gets both kinds of signal only when it goes on, so that they count as one.
    [Signal::STOP, Signal::INT, Signal::TERM, Signal::CONT].into_iter().for_each(|kind| signal(&child, kind));
    assert!(ending(child).1.contains("A checkpoint is saved"));

    // Reading a checkpoint that is a pipe never ends.
    folder.run("rm out.board.checkpoint; mkfifo out.board.checkpoint");
    child = start(&folder, "--soup 0.5 --size 4000 -n 2 -o out.board --resume");
    std::thread::sleep(Duration::from_millis(300));
    wait_until("the end", || {
        signal(&child, Signal::INT);
        child.try_wait().unwrap().is_some()
    });
    assert_eq!(ending(child).1, "");
}

#[test]
fn the_command_that_continues_names_the_same_files_whatever_their_bytes() {
    let folder = Folder::new();
    let (digest, _) = prepare(&folder);
    let name = r"$'a\xff\e[31m\n\'b'";
    let child = start(&folder, &format!("in.board -o {name}.board {SLOW} --keep-every 12"));
    wait_for(&folder, "pop.csv.partial");
    signal(&child, Signal::INT);
    let (_, said) = ending(child);
    assert!(!said.contains('\x1b'), "{said}");
    folder.run(said.lines().last().unwrap());
    for end in ["board", "000012.board"] {
        assert_eq!(folder.json(&format!("rowlife info {name}.{end}"))["digest"], digest);
    }
}

#[test]
fn a_foreign_bus_error_leaves_mapped_files_guarded() {
    let folder = Folder::new();
    folder.run("rowlife new in.board --size 8000x40000 --soup 0.5");
    let child = start(&folder, "in.board -n 1 -o out.board --io-limit 20MB/s");
    wait_until("some output", || {
        folder.path("out.board.partial").metadata().is_ok_and(|file| file.len() > 4096)
    });
    signal(&child, Signal::BUS);
    std::thread::sleep(Duration::from_millis(50));
    folder.run("truncate -s 4096 in.board");
    let (status, said) = ending(child);
    assert!(status == Some(1) && said.contains("shrank"), "{status:?}: {said}");
}
