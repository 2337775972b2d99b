//! What the test programs share.
#![allow(dead_code, reason = "each program uses a part")]

pub mod codecs;
pub mod reference;

use fastrand::Rng;
use reference::{Grid, Table};
use rowlife::{Input, Output, Report, Run, Size};
use std::path::{Path, PathBuf};

pub const BOUNDED: [&str; 5] = ["dead", "alive", "wrap", "wrap-x", "wrap-y"];
pub const EDGES: [&str; 6] = ["dead", "alive", "wrap", "wrap-x", "wrap-y", "grow"];

pub const GOSPER_GUN: &str =
    "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$2o8bo3bob2o4bobo$10bo5bo7bo$11bo3bo$12b2o!";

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

/// A temporary folder.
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

    /// The generations and populations in `pop.csv`.
    pub fn statistics(&self) -> Vec<(u64, u128)> {
        let parse = |line: &str| {
            let fields: Vec<&str> = line.split(',').collect();
            (fields[0].parse().unwrap(), fields[1].parse().unwrap())
        };
        self.text("pop.csv").lines().skip(1).map(parse).collect()
    }
}
