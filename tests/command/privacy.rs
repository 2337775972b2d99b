//! Who can read a run's files, and what a run leaves in a folder that others share.

use crate::processes::{signal, start, wait_for, wait_until};
use crate::support::Folder;
use rustix::process::Signal;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};

/// A run with no output that takes minutes, and has a scratch board from the start.
const ENDLESS: &str = "--soup 0.5 --size 2000 -n 9 -k 1 --io-limit 10kB/s";

fn mode(path: &Path) -> u32 {
    path.metadata().unwrap().mode() & 0o777
}

/// The first scratch boards in the private folders of a folder.
fn scratch_boards(parent: &Path) -> Vec<PathBuf> {
    let entries = parent.read_dir().into_iter().flatten().flatten();
    let folders = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with("rowlife-"));
    folders.map(|entry| entry.path().join("0")).filter(|board| board.exists()).collect()
}

/// Starts an endless run, and waits for its scratch board in `parent`.
fn start_with_scratch(folder: &Folder, parent: &str) -> (Child, PathBuf) {
    let before = scratch_boards(&folder.path(parent));
    let child = start(folder, &format!("{ENDLESS} --scratch {parent}"));
    let new = || scratch_boards(&folder.path(parent)).into_iter().find(|board| !before.contains(board));
    wait_until("a scratch board", || new().is_some());
    (child, new().unwrap())
}

#[test]
fn working_files_are_private_and_a_new_output_follows_the_umask() {
    let folder = Folder::new();
    let run = "rowlife run --soup 0.5 --size 2000 -n 2 -k 1 -o out.board --stats pop.csv --resume";
    let line = format!("umask 022; exec {run} --io-limit 1MB/s");
    let mut child = folder.command(&line).stderr(Stdio::null()).spawn().unwrap();
    wait_for(&folder, "out.board.partial");
    signal(&child, Signal::TERM);
    child.wait().unwrap();
    for name in [
        "out.board.scratch-0",
        "pop.csv.partial",
        "out.board.partial",
        "out.board.checkpoint",
        "out.board.lock",
    ] {
        assert_eq!(mode(&folder.path(name)), 0o600, "{name}");
    }
    folder.run(&format!("umask 027; {run}; rowlife plot pop.csv -o pop.svg"));
    for name in folder.names() {
        assert_eq!(mode(&folder.path(&name)), 0o640, "{name}");
    }
}

#[test]
fn a_replaced_file_keeps_its_owner_and_its_permissions() {
    let folder = Folder::new();
    folder.run("echo 'bo$2bo$3o!' > in.rle; touch out.board out.png; chmod 640 *");
    // Only root can give a file away. For anyone else, the owner to keep is themselves.
    folder.run("[ $(id -u) != 0 ] || chown 1234:5678 *");
    let access =
        |name: &str| folder.path(name).metadata().map(|file| (file.uid(), file.gid(), file.mode())).unwrap();
    let before = access("in.rle");
    folder.run("rowlife run in.rle -n 4 --in-place --keep-every 4; rowlife convert in.rle out.board --force");
    folder.run("rowlife render in.rle -o out.png --force");
    for name in ["in.rle", "in.000004.rle", "out.board", "out.png"] {
        assert_eq!(access(name), before, "{name}");
    }
}

#[test]
fn a_private_scratch_folder_goes_with_its_run_or_else_with_the_next() {
    let folder = Folder::new();
    let (mut killed, abandoned) = start_with_scratch(&folder, "shared");
    assert_eq!(
        [&folder.path("shared"), abandoned.parent().unwrap(), &abandoned].map(mode),
        [0o700, 0o700, 0o600]
    );
    let (mut live, in_use) = start_with_scratch(&folder, "shared");
    killed.kill().and_then(|()| killed.wait()).unwrap();
    folder.run("mkdir shared/rowlife-notes; echo mine > shared/rowlife-notes/owner.lock");
    assert!(abandoned.exists());

    folder.run("rowlife run --soup 0.5 --size 64 -n 2 -k 1 --scratch shared");
    assert!(!abandoned.parent().unwrap().exists() && in_use.exists());
    signal(&live, Signal::HUP);
    live.wait().unwrap();
    assert_eq!(folder.run("ls shared"), "rowlife-notes\n");
}

#[test]
#[cfg(target_os = "linux")]
fn scratch_boards_avoid_a_temporary_folder_that_is_in_memory() {
    let in_memory = tempfile::tempdir_in("/dev/shm").unwrap();
    let mut command = Folder::new().command(&format!("exec rowlife run {ENDLESS}"));
    let mut child =
        command.current_dir("/").env("TMPDIR", in_memory.path()).stderr(Stdio::null()).spawn().unwrap();
    let open_files = format!("/proc/{}/fd", child.id());
    let open_board = || {
        let mut files =
            std::fs::read_dir(&open_files).unwrap().flatten().filter_map(|file| file.path().read_link().ok());
        files.find(|path| path.ends_with("0") && path.to_string_lossy().contains("/rowlife-"))
    };
    wait_until("a scratch board", || open_board().is_some());
    let board = open_board().unwrap();
    signal(&child, Signal::TERM);
    child.wait().unwrap();
    assert!(!board.starts_with(in_memory.path()) && !board.exists(), "{board:?}");
}
