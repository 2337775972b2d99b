//! Commands that a test watches, signals and waits for.

use crate::support::Folder;
use rustix::process::{Pid, Signal, kill_process};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, ExitStatus, Stdio};
use std::time::Duration;

pub fn start(folder: &Folder, arguments: &str) -> Child {
    folder
        .command(&format!("exec rowlife run {arguments}"))
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

pub fn wait_until(what: &str, mut has_happened: impl FnMut() -> bool) {
    let has_happened = (0..6000).any(|_| {
        std::thread::sleep(Duration::from_millis(5));
        has_happened()
    });
    assert!(has_happened, "{what} never appeared");
}

pub fn wait_for(folder: &Folder, name: &str) {
    wait_until(name, || folder.path(name).exists());
}

pub fn signal(child: &Child, signal: Signal) {
    kill_process(Pid::from_child(child), signal).unwrap();
}

/// Kills a run when its checkpoint has some text.
pub fn kill_at(folder: &Folder, arguments: &str, checkpoint: &str, text: &str) {
    let mut child = start(folder, arguments);
    wait_until(text, || {
        std::fs::read_to_string(folder.path(checkpoint)).is_ok_and(|found| found.contains(text))
    });
    child.kill().and_then(|()| child.wait()).unwrap();
}

/// The exit status of a command, and what it said.
pub fn ending(child: Child) -> (Option<i32>, String) {
    let output = child.wait_with_output().unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

/// The signal that a command has died of.
pub fn fatal_signal(status: ExitStatus) -> Option<Signal> {
    status.signal().and_then(Signal::from_named_raw)
}
