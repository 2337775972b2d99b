//! Running the command in a [`Folder`].
#![allow(dead_code, reason = "each program uses a part")]

use crate::support::Folder;
use crate::support::reference::Grid;
use serde_json::Value;
use signal_hook::consts::{SIGHUP, SIGINT};
use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Once};

impl Folder {
    /// A shell command, in which `rowlife` is the program under test.
    pub fn command(&self, line: &str) -> Command {
        // A child inherits a signal that is ignored, as some are in a background job, but not one that is handled.
        static HANDLED: Once = Once::new();
        HANDLED.call_once(|| {
            for signal in [SIGINT, SIGHUP] {
                signal_hook::flag::register_conditional_default(signal, Arc::new(true.into())).unwrap();
            }
        });
        let program = Path::new(env!("CARGO_BIN_EXE_rowlife"));
        let path = format!("{}:{}", program.parent().unwrap().display(), std::env::var("PATH").unwrap());
        let mut command = Command::new("bash");
        command.args(["-o", "pipefail", "-c", line]).env("PATH", path).current_dir(self.path(""));
        command
    }

    /// The standard output of a command that must succeed.
    pub fn run(&self, line: &str) -> String {
        let output = self.command(line).output().unwrap();
        assert!(output.status.success(), "`{line}` failed: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).into()
    }

    /// The cells of whatever input `arguments` name.
    pub fn grid(&self, arguments: &str, edges: &'static str) -> Grid {
        let info = self.json(&format!("rowlife info {arguments}"));
        let number = |value: &Value| value.as_i64().unwrap();
        Grid {
            width: number(&info["width"]),
            height: number(&info["height"]),
            cells: self.run(&format!("rowlife convert {arguments} - --to raw")).into_bytes(),
            edges,
            origin: [number(&info["origin"][0]), number(&info["origin"][1])],
            background: number(&info["background"]) as u8,
        }
    }

    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{line} --json"))).unwrap()
    }

    /// Checks that a command fails with a status and some words, and leaves the folder as it was.
    pub fn refuses(&self, line: &str, status: i32, words: &[&str]) {
        let contents = || {
            self.names()
                .into_iter()
                .map(|name| (std::fs::read(self.path(&name)).ok(), name))
                .collect::<Vec<_>>()
        };
        let (before, output) = (contents(), self.command(line).output().unwrap());
        let error = String::from_utf8_lossy(&output.stderr);
        assert!(
            error.starts_with("error:") && words.iter().all(|word| error.contains(word)),
            "`{line}` said: {error}"
        );
        assert_eq!(output.status.code(), Some(status), "`{line}` said: {error}");
        assert!(contents() == before, "`{line}` left {:?}", self.names());
    }
}
