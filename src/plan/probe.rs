//! Measuring this machine, by short runs.

use super::load::processor_share;
use crate::base::{Edges, Result, Size, Within};
use crate::run::cost::{Machine, Workload, pass_seconds};
use crate::run::engine::Goal;
use crate::run::recovery::ScratchOptions;
use crate::run::{Run, Settings, advance_to_cells};
use crate::step::kernel::CompiledRule;
use crate::step::pass::{DEEPEST_SWEPT, Resources, Workspace};
use crate::step::rows::{Cells, Soup};
use crate::store::board::Board;
use crate::store::codec::{Bits, RowCodec};
use crate::store::format::{Input, Output};
use crate::store::storage::{PrivateFolder, system};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// The depth of the pass by which the cost of passes is measured. It is transposed as a deep one is.
const SHALLOW: u64 = 8;
const DEEP: u64 = 256;

/// The width of the widest board that is timed. A wider one is stepped no faster, since this is already
/// several strips.
const WIDEST: u64 = 1 << 16;

/// The memory that measuring takes, even if the run is allowed less.
const LEAST_MEMORY: u64 = 32 << 20;

/// The memory divided by the largest board that is timed in it. There are several copies of the board, and a
/// pass.
const BOARD_SHARE: u64 = 16;

/// A board on which only the fixed costs show.
const TINY: Size = Size::new(64, 64);

/// The number of files that a small board goes through, so that the start of the run hardly counts.
const MOST_FILES: u64 = 32;

/// The most time that moving a byte is taken to cost. On a board of a few bytes, what is measured is only noise.
const MOST_BYTE_SECONDS: f64 = 1e-8;

/// The cell updates below which a run is over at once, and is not worth measuring for long.
const BRIEF_UPDATES: f64 = 1e8;

/// The least time for which a measurement is repeated. Each is also made at least three times.
pub(super) const LEAST_TIME: Duration = Duration::from_millis(40);
const STEPPING_TIME: Duration = Duration::from_millis(400);

/// The means to measure this machine for one run.
pub(super) struct Probe<'a> {
    pub work: &'a Workload,
    /// The run's goal, which says what its passes count.
    pub goal: &'a Goal,
    pub settings: Settings,
    is_brief: bool,
    folder: PrivateFolder,
    /// The rule's code, which would otherwise be compiled again for each pass.
    _rule: CompiledRule,
}

/// The seconds that an average thread spends on one file.
struct FileTime {
    busy: f64,
    waiting: f64,
}

impl<'a> Probe<'a> {
    /// Prepares to measure for the rule and the width of `work`, with the threads, kernel, codec and I/O method of
    /// `settings`, on the disk of `folder`.
    pub fn new(work: &'a Workload, goal: &'a Goal, settings: &Settings, folder: &Path) -> Result<Self> {
        let folder = PrivateFolder::new(folder)?;
        // What compressing costs depends on the cells, so it is measured on a sample of them.
        let compresses = settings.scratch.codec.row_bytes(64).is_none();
        let codec: Arc<dyn RowCodec> =
            if compresses { Arc::new(Bits) } else { settings.scratch.codec.clone() };
        let usual = Settings::default();
        let cores = usual.resources.threads.most();
        let memory = work.resources.memory.clamp(LEAST_MEMORY, usual.resources.memory);
        let kernel = settings.resources.kernel;
        let resources = Resources { threads: work.resources.threads.within(cores), memory, kernel };
        let settings = Settings {
            resources: resources.fitted_to(Size::new(WIDEST, WIDEST)),
            io: settings.io,
            is_cold: settings.is_cold,
            scratch: ScratchOptions { folder: Some(folder.path().into()), codec },
            cancel: settings.cancel.clone(),
            ..usual
        };
        let updates = work.board.size.cells() as f64 * work.generations.max(SHALLOW) as f64;
        let _rule = CompiledRule::new(&work.board.rule, kernel);
        Ok(Self { work, goal, settings, is_brief: updates < BRIEF_UPDATES, folder, _rule })
    }

    /// Measures all the rates but those of skipping.
    pub fn machine(&self) -> Result<Machine> {
        let Resources { kernel, threads, .. } = self.settings.resources;
        let mut machine = Machine::typical(kernel, &self.work.board.rule);
        let share_before = processor_share(threads.most())?;
        self.time_stepping(&mut machine)?;
        machine.processor_share = share_before.midpoint(processor_share(threads.most())?);
        self.time_empty_run(&mut machine)?;
        self.time_stored_passes(&mut machine)?;
        self.time_disk(&mut machine)?;
        Ok(machine)
    }

    /// Finds what one thread spends on a cell for each generation and for each pass, while the others work too.
    fn time_stepping(&self, machine: &mut Machine) -> Result<()> {
        let cells = self.soup(self.part(self.cells_to_time(machine), WIDEST))?;
        let stepped = |k: u64| self.run(&cells).generations(k).k(k).execute().map(|run| run.stepped_fraction);
        // Under some rules a soup soon settles, and a deep pass would skip. It has a narrower halo in any case.
        let deep_k = if stepped(DEEP)? > 0.8 * stepped(DEEPEST_SWEPT)? { DEEP } else { DEEPEST_SWEPT };
        let board = self.settings.open(&self.run(&cells).input)?;
        let mut ways = [SHALLOW, deep_k].map(|k| (k, Workspace::default()));
        let per_cell = |(k, workspace): &mut (u64, Workspace)| -> Result<f64> {
            let Goal { is_counted, count_every, counts_changes, .. } = *self.goal;
            let goal = Goal { is_counted, count_every, counts_changes, ..Goal::after(*k) };
            let settings = Settings { k: Some(*k), ..self.settings.clone() };
            let start = Instant::now();
            advance_to_cells(&board, &goal, &settings, workspace)?;
            let seconds = start.elapsed().as_secs_f64();
            let threads = self.threads(cells.size(), *k);
            let shared_seconds = (seconds - pass_seconds(threads)).max(seconds / 2.0);
            Ok(shared_seconds * threads / cells.size().cells() as f64)
        };
        let time = if self.is_brief { LEAST_TIME } else { STEPPING_TIME };
        // They take turns, and for long enough that a slow spell does not decide.
        let [shallow, deep] = medians(time, || Ok([per_cell(&mut ways[0])?, per_cell(&mut ways[1])?]))?;
        let per_generation = (deep - shallow).max(deep / 2.0) / (deep_k - SHALLOW) as f64;
        machine.updates_per_second = 1.0 / per_generation;
        machine.cells_per_second = 1.0 / (shallow - SHALLOW as f64 * per_generation).max(per_generation);
        Ok(())
    }

    /// Finds what a run costs with no pass at all.
    fn time_empty_run(&self, machine: &mut Machine) -> Result<()> {
        let mut copy = self.run(&self.soup(TINY)?).force(true);
        if self.work.bits.output > 0.0 {
            copy = copy.output(Output::file(self.folder.path().join("tiny.board")));
        }
        [machine.run_seconds] = medians(LEAST_TIME, || Ok([copy.execute()?.seconds]))?;
        Ok(())
    }

    /// Finds what files add to a pass, for each file and for each byte.
    fn time_stored_passes(&self, machine: &mut Machine) -> Result<()> {
        let codec = &self.settings.scratch.codec;
        let most_cells = self.sample_bytes(32 << 20) / codec.most_bytes(64, 1).max(1) * 64;
        // Rows that outgrow the cache cost more to move, so this part is as wide as it can be.
        let size = self.part(most_cells, u64::MAX);
        let [tiny, large] = [self.soup(TINY)?, self.soup(size)?];
        let [file_seconds, extra] = medians(2 * LEAST_TIME, || {
            let tiny = self.time_files(&tiny, machine)?;
            let large = self.time_files(&large, machine)?;
            Ok([tiny.busy + tiny.waiting, large.busy - tiny.busy])
        })?;
        let bytes_moved = 2 * codec.most_bytes(size.width, size.height);
        machine.file_seconds = file_seconds.max(0.0);
        let byte_seconds = extra * self.threads(size, SHALLOW) / bytes_moved.max(1) as f64;
        machine.byte_seconds = byte_seconds.clamp(0.0, MOST_BYTE_SECONDS);
        Ok(())
    }

    /// Takes a board through several files, and finds what each adds to a pass in memory.
    fn time_files(&self, cells: &Cells, machine: &Machine) -> Result<FileTime> {
        let size = cells.size();
        let files = ((32 << 20) / size.packed_bytes()).clamp(3, MOST_FILES);
        let report = self.run(cells).generations(SHALLOW * (files + 1)).k(SHALLOW).execute()?;
        let threads = self.threads(size, SHALLOW);
        let cell_seconds = SHALLOW as f64 / machine.updates_per_second + 1.0 / machine.cells_per_second;
        let in_memory = pass_seconds(threads) + size.cells() as f64 * cell_seconds / threads;
        let waiting = report.timing.read_wait + report.timing.write_wait;
        let busy = report.seconds - waiting - in_memory * report.passes as f64;
        Ok(FileTime { busy: busy / files as f64, waiting: waiting / files as f64 })
    }

    /// Writes a board and reads it back, past the page cache.
    fn time_disk(&self, machine: &mut Machine) -> Result<()> {
        let size = Size::new(
            WIDEST,
            self.sample_bytes(if self.is_brief { 16 << 20 } else { 128 << 20 }) / (WIDEST / 8),
        );
        let path = self.folder.path().join("sample.board");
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

    /// Returns `wanted`, or fewer bytes if the disk is nearly full.
    fn sample_bytes(&self, wanted: u64) -> u64 {
        system::free_space(self.folder.path()).map_or(wanted, |free| (free / 8).clamp(1 << 20, wanted))
    }

    /// Returns the most cells in a board that is timed.
    pub fn most_cells(&self) -> u64 {
        self.settings.resources.memory / BOARD_SHARE * 8
    }

    /// Returns the cells on which a deep pass takes long enough to time: some tens of milliseconds.
    pub fn cells_to_time(&self, machine: &Machine) -> u64 {
        let threads = self.settings.resources.threads.most() as u64;
        ((machine.updates_per_second / 8000.0) as u64 * threads).min(self.most_cells())
    }

    /// Returns the size of a part of the board with about `cells` cells. Narrow boards are slower, so the
    /// part is as wide as the board, up to `widest`.
    fn part(&self, cells: u64, widest: u64) -> Size {
        // A pattern on the infinite plane spreads.
        let Size { width, height } = self.work.board.frame(self.work.generations.min(WIDEST) / 8).size;
        let cells = cells.min(self.most_cells());
        let width = width.clamp(1, (cells / DEEP).clamp(WIDEST, widest));
        Size::new(width, height.clamp(1, (cells / width.max(1024)).max(DEEP)))
    }

    fn threads(&self, size: Size, k: u64) -> f64 {
        let mut work = Workload { resources: self.settings.resources, ranks: 1, ..*self.work };
        work.board.size = size;
        work.board.edges = Edges::Dead;
        work.threads(k)
    }

    fn soup(&self, size: Size) -> Result<Cells> {
        self.cells_of(Input::soup(Soup::new(size, 0.5, 0)?))
    }

    pub fn cells_of(&self, input: Input) -> Result<Cells> {
        self.cells_in(&self.settings.open(&input)?)
    }

    pub fn cells_in(&self, board: &Board) -> Result<Cells> {
        Ok(advance_to_cells(board, &Goal::after(0), &self.settings, &mut Workspace::default())?.1)
    }

    fn run(&self, cells: &Cells) -> Run {
        let edges = Edges::wrapping(self.work.board.edges.wraps_x(), false);
        self.run_on(Input::cells(cells.clone()).rule(self.work.board.rule).edges(edges))
    }

    fn run_on(&self, input: Input) -> Run {
        Run { settings: self.settings.clone(), ..Run::new(input) }
    }
}

/// Calls `seconds` at least three times and for at least `time`, and returns the median of each of its `N`
/// results.
pub(super) fn medians<const N: usize>(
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
