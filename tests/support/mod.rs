//! What the test programs share.
#![allow(dead_code, reason = "each program uses a part")]

pub mod reference;

use fastrand::Rng;
use reference::{Grid, Table};
use rowlife::{Input, Output, Report, Run, Size};
use serde_json::Value;
use signal_hook::consts::{SIGHUP, SIGINT};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Once};

pub const BOUNDED: [&str; 5] = ["dead", "alive", "wrap", "wrap-x", "wrap-y"];
pub const EDGES: [&str; 6] = ["dead", "alive", "wrap", "wrap-x", "wrap-y", "grow"];

/// Runs a property on numbered seeds, and names the one that fails.
pub fn for_seeds(count: u64, property: impl Fn(&mut Rng, &Folder)) {
    for seed in 0..count {
        let checked = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            property(&mut Rng::with_seed(seed), &Folder::new())
        }));
        assert!(checked.is_ok(), "seed {seed} fails");
    }
}

pub fn pick<T: Clone>(rng: &mut Rng, options: &[T]) -> T {
    options[rng.usize(..options.len())].clone()
}

pub fn random_grid(rng: &mut Rng, width: i64, height: i64, edges: &'static str) -> Grid {
    let density = pick(rng, &[0.15, 0.35, 0.5]);
    Grid::new(width, height, edges, |_, _| (rng.f64() < density).into())
}

/// Life, a B/S rule, an isotropic rule or any table, since each has a circuit of its own.
pub fn random_table(rng: &mut Rng) -> Table {
    let bits: Vec<bool> = (0..512).map(|_| rng.f64() < 0.4).collect();
    let moved =
        |cells: usize, to: fn(usize) -> usize| (0..9).map(|bit| (cells >> bit & 1) << to(bit)).sum::<usize>();
    let least_image = |cells: usize| {
        let turns =
            std::iter::successors(Some(cells), |cells| Some(moved(*cells, |bit| bit % 3 * 3 + 2 - bit / 3)))
                .take(4);
        turns.flat_map(|cells| [cells, moved(cells, |bit| 6 - bit / 3 * 3 + bit % 3)]).min().unwrap()
    };
    match rng.u8(..4) {
        0 => Table::life(),
        1 => Table(
            (0..512usize).map(|cells| bits[(cells & 16) + (cells & !16).count_ones() as usize]).collect(),
        ),
        2 => Table((0..512).map(|cells| bits[least_image(cells)]).collect()),
        _ => Table(bits),
    }
}

pub fn data(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data").join(name)
}

/// CRC-64/NVME, a bit at a time.
pub fn crc(bytes: &[u8]) -> u64 {
    !bytes.iter().fold(u64::MAX, |crc, byte| {
        (0..8).fold(crc ^ u64::from(*byte), |crc, _| (crc >> 1) ^ ((crc & 1) * 0x9A6C_9329_AC4B_C9B5))
    })
}

/// A temporary folder, in which the command can be run.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A copy of the files that a run of the first release left behind.
    pub fn left_by(run: &str) -> Self {
        let folder = Self::new();
        for entry in std::fs::read_dir(data(&format!("stored/v1-runs/{run}"))).unwrap().flatten() {
            folder.write(entry.file_name().to_str().unwrap(), std::fs::read(entry.path()).unwrap());
        }
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        std::fs::write(self.path(name), bytes).unwrap();
        self.path(name)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    pub fn names(&self) -> Vec<String> {
        let mut names: Vec<_> = std::fs::read_dir(self.0.path())
            .unwrap()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }

    pub fn input(&self, grid: &Grid, table: &Table) -> Input {
        let input = Input::file(self.write("grid.raw", &grid.cells))
            .size(Size::new(grid.width as u64, grid.height as u64));
        input.edges(grid.edges.parse().unwrap()).rule(table.text().parse().unwrap())
    }

    /// Checks every cell of a run's result, and what its report says of them.
    pub fn check(&self, run: Run, expected: &Grid) -> Report {
        let report = run.output(Output::file(self.path("result.raw"))).force(true).execute().unwrap();
        assert_eq!(
            (report.size, report.origin),
            (Size::new(expected.width as u64, expected.height as u64), expected.origin)
        );
        let cells = self.read("result.raw");
        let wrong = cells
            .iter()
            .zip(&expected.cells)
            .position(|(a, b)| a != b)
            .map(|i| (i as i64 % expected.width, i as i64 / expected.width));
        assert_eq!(
            (wrong, cells.len()),
            (None, expected.cells.len()),
            "on {} with {} edges",
            report.size,
            report.edges
        );
        assert_eq!((report.population, report.background), (expected.population(), expected.background == 1));
        report
    }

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
        command.args(["-o", "pipefail", "-c", line]).env("PATH", path).current_dir(self.0.path());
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

    /// The generations and populations in `pop.csv`.
    pub fn statistics(&self) -> Vec<(u64, u128)> {
        let parse = |line: &str| {
            let fields: Vec<&str> = line.split(',').collect();
            (fields[0].parse().unwrap(), fields[1].parse().unwrap())
        };
        self.text("pop.csv").lines().skip(1).map(parse).collect()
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
