//! Measuring this machine, by short runs.

use crate::codec::{Bits, RowCodec};
use crate::cost::{Machine, SHALLOW, Workload};
use crate::error::{Result, Within};
use crate::format::{Input, Output};
use crate::geometry::{Edges, Size};
use crate::pass::{DEEPEST_SWEPT, Resources};
use crate::recovery::ScratchOptions;
use crate::rows::{Cells, Soup};
use crate::run::{Report, Run, Settings, Stepper};
use crate::storage::system;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

const DEEP: u64 = 256;

/// No part of a board that is measured is wider.
const WIDEST: u64 = 1 << 16;

/// Measuring takes this much memory even if the run is allowed less.
const LEAST_MEMORY: u64 = 32 << 20;

/// A board in memory takes at most this share of it, since there are several copies and a pass.
const BOARD_SHARE: u64 = 16;

/// A board on which only the fixed costs show.
const TINY: Size = Size::new(64, 64);

/// Small boards go through this many files, so that the start of the run hardly counts.
const MOST_FILES: u64 = 32;

/// A run of fewer cell updates is over at once, and is not worth measuring for long.
const BRIEF_UPDATES: f64 = 1e8;

/// Something is timed at least three times, and until this has gone by.
const LEAST_TIME: Duration = Duration::from_millis(40);
const STEPPING_TIME: Duration = Duration::from_millis(400);

/// Measures with the rule and width of some work, and a run's threads, kernel, codec and I/O method, on the disk of
/// `folder`.
pub(super) fn measure(work: &Workload, settings: &Settings, folder: &Path) -> Result<Machine> {
    let folder = tempfile::Builder::new().prefix("rowlife-").tempdir_in(folder).cannot("write in", folder)?;
    // What compressing costs depends on the cells, so it is measured on a sample of them.
    let compresses = settings.scratch.codec.row_bytes(64).is_none();
    let codec: Arc<dyn RowCodec> = if compresses { Arc::new(Bits) } else { settings.scratch.codec.clone() };
    let usual = Settings::default();
    let cores = usual.resources.threads.most();
    let memory = work.resources.memory.clamp(LEAST_MEMORY, usual.resources.memory);
    let resources = Resources { threads: work.resources.threads.within(cores), memory, ..usual.resources }
        .fitted_to(Size::new(WIDEST, WIDEST));
    let settings = Settings {
        resources: Resources { kernel: settings.resources.kernel, ..resources },
        io: settings.io,
        is_cold: settings.is_cold,
        scratch: ScratchOptions { folder: Some(folder.path().into()), codec },
        cancel: settings.cancel.clone(),
        ..usual
    };
    let updates = work.board.size.cells() as f64 * work.generations.max(SHALLOW) as f64;
    let probe = Probe { work, settings, is_brief: updates < BRIEF_UPDATES, folder: folder.path() };
    let mut machine = Machine::typical(resources.kernel, &work.board.rule);
    probe.time_stepping(&mut machine)?;
    probe.time_stored_passes(&mut machine)?;
    probe.time_disk(&mut machine)?;
    Ok(machine)
}

struct Probe<'a> {
    work: &'a Workload,
    settings: Settings,
    is_brief: bool,
    folder: &'a Path,
}

impl Probe<'_> {
    /// Finds what one thread spends on a cell for each generation and for each pass, while the others work too.
    fn time_stepping(&self, machine: &mut Machine) -> Result<()> {
        let Resources { kernel, threads, .. } = self.settings.resources;
        let rate = Machine::typical(kernel, &self.work.board.rule).updates_per_second;
        let cells = self.soup(self.part((rate / 8000.0) as u64 * threads.most() as u64))?;
        let run = |k: u64| self.run(&cells).generations(k).k(k);
        // Under some rules a soup soon settles, and a deep pass would skip.
        let swept = run(DEEPEST_SWEPT).execute()?.stepped_fraction;
        let deep_k = if run(DEEP).execute()?.stepped_fraction > 0.9 * swept { DEEP } else { DEEPEST_SWEPT };
        let mut steppers = [(SHALLOW, Stepper::open(run(SHALLOW))?), (deep_k, Stepper::open(run(deep_k))?)];
        let per_cell = |(k, stepper): &mut (u64, Stepper)| -> Result<f64> {
            *stepper.cells_mut() = cells.clone();
            let start = Instant::now();
            stepper.advance(*k)?;
            Ok(start.elapsed().as_secs_f64() * self.threads(cells.size(), *k) / cells.size().cells() as f64)
        };
        let time = if self.is_brief { LEAST_TIME } else { STEPPING_TIME };
        // They take turns, and for long enough that a slow spell does not decide.
        let [shallow, deep] =
            medians(time, || Ok([per_cell(&mut steppers[0])?, per_cell(&mut steppers[1])?]))?;
        let per_generation = (deep - shallow).max(deep / 2.0) / (deep_k - SHALLOW) as f64;
        machine.updates_per_second = 1.0 / per_generation;
        machine.cells_per_second = 1.0 / (shallow - SHALLOW as f64 * per_generation).max(per_generation);
        Ok(())
    }

    /// Finds what files add to a pass, for each file and for each byte, and what a run costs with no pass at all.
    fn time_stored_passes(&self, machine: &mut Machine) -> Result<()> {
        let tiny = self.soup(TINY)?;
        let mut copy = self.run(&tiny).force(true);
        if self.work.bits.output > 0.0 {
            copy = copy.output(Output::file(self.folder.join("tiny.board")));
        }
        machine.run_seconds = median(|| Ok(copy.execute()?.seconds))?;

        let busy_seconds =
            |report: Report| report.seconds - report.timing.read_wait - report.timing.write_wait;
        let per_file = |cells: &Cells, files: u64, time: &dyn Fn(Report) -> f64| {
            let run = self.run(cells).generations(SHALLOW * (files + 1)).k(SHALLOW);
            median(|| Ok(time(run.execute()?) / files as f64))
        };
        machine.file_seconds = per_file(&tiny, MOST_FILES, &|report| report.seconds)?;

        let codec = &self.settings.scratch.codec;
        let size = self.part(self.sample_bytes(32 << 20) / codec.most_bytes(64, 1).max(1) * 64);
        let threads = self.threads(size, SHALLOW);
        let in_memory = SHALLOW as f64 / machine.updates_per_second + 1.0 / machine.cells_per_second;
        let files = ((32 << 20) / size.packed_bytes()).clamp(3, MOST_FILES);
        let stepping = size.cells() as f64 * in_memory / threads * (files + 1) as f64 / files as f64;
        let stored = per_file(&self.soup(size)?, files, &busy_seconds)?;
        let extra = stored - stepping - per_file(&tiny, MOST_FILES, &busy_seconds)?;
        machine.byte_seconds =
            extra.max(0.0) * threads / (2 * codec.most_bytes(size.width, size.height)).max(1) as f64;
        Ok(())
    }

    /// Writes a board and reads it back, past the page cache.
    fn time_disk(&self, machine: &mut Machine) -> Result<()> {
        let size = Size::new(
            WIDEST,
            self.sample_bytes(if self.is_brief { 16 << 20 } else { 128 << 20 }) / (WIDEST / 8),
        );
        let path = self.folder.join("sample.board");
        let run = |input| self.run_on(input).cold_cache(true);
        let soup = Input::soup(Soup::new(size, 0.5, 0)?);
        let write = run(soup).output(Output::file(&path)).checkpoint_every(None);
        let [writing, reading] = medians(Duration::ZERO, || {
            let written = write.execute()?;
            let read = run(Input::file(&path)).execute()?;
            std::fs::remove_file(&path).cannot("remove", &path)?;
            Ok([written.seconds / written.bytes_written as f64, read.seconds / read.bytes_read as f64])
        })?;
        machine.write_rate = 1.0 / writing;
        machine.read_rate = 1.0 / reading;
        Ok(())
    }

    /// As many bytes as are wanted, unless the disk is nearly full.
    fn sample_bytes(&self, wanted: u64) -> u64 {
        system::free_space(self.folder).map_or(wanted, |free| (free / 8).clamp(1 << 20, wanted))
    }

    /// Part of the board, of about so many cells. Narrow boards are slower, so it is as wide, up to several strips.
    fn part(&self, cells: u64) -> Size {
        let Size { width, height } = self.work.board.size;
        let width = width.clamp(1, WIDEST);
        let cells = cells.min(self.settings.resources.memory / BOARD_SHARE * 8);
        Size::new(width, height.clamp(1, (cells / width.max(1024)).max(DEEP)))
    }

    fn threads(&self, size: Size, k: u64) -> f64 {
        let mut work = Workload { resources: self.settings.resources, ranks: 1, ..*self.work };
        work.board.size = size;
        work.board.edges = Edges::Dead;
        work.threads(k)
    }

    fn soup(&self, size: Size) -> Result<Cells> {
        let run = self.run_on(Input::soup(Soup::new(size, 0.5, 0)?));
        Ok(Stepper::open(run)?.cells().clone())
    }

    fn run(&self, cells: &Cells) -> Run {
        let edges = Edges::wrapping(self.work.board.edges.wraps_x(), false);
        self.run_on(Input::cells(cells.clone()).rule(self.work.board.rule).edges(edges))
    }

    fn run_on(&self, input: Input) -> Run {
        Run { settings: self.settings.clone(), ..Run::new(input) }
    }
}

/// The median of the seconds that something gives, as it is done again and again.
fn median(mut seconds: impl FnMut() -> Result<f64>) -> Result<f64> {
    Ok(medians(LEAST_TIME, || Ok([seconds()?]))?[0])
}

/// The same for several things, which are done for at least some time.
fn medians<const N: usize>(
    time: Duration,
    mut seconds: impl FnMut() -> Result<[f64; N]>,
) -> Result<[f64; N]> {
    let start = Instant::now();
    let mut all = Vec::new();
    while all.len() < 3 || start.elapsed() < time {
        all.push(seconds()?);
    }
    Ok(std::array::from_fn(|thing| {
        all.sort_by(|a, b| a[thing].total_cmp(&b[thing]));
        all[all.len() / 2][thing]
    }))
}
