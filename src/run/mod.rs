//! Whole runs: choosing k, chaining passes, checkpoints and statistics. Nothing here prints.
//!
//! - [`checks`] and [`start`] turn a [`Run`] into a [`job`], whose working [`files`] are published at its end.
//! - [`chain`] is the loop over passes. [`leg`] shapes each one, [`model`] chooses its k, and its rows go to
//!   a [`destination`].
//! - [`checkpoint`] is what a resumed run is told, [`keeper`] decides when, and [`in_place`] is the journal
//!   that spares a copy.
//! - [`stats`] writes populations and finds cycles, and [`save`] writes a finished board.
//! - [`sparse`] uses HashLife in place of passes, and [`scene`] makes runs that end in pictures.

mod chain;
mod checkpoint;
mod checks;
mod destination;
#[cfg(test)]
mod fault_tests;
mod files;
mod in_place;
mod job;
mod keeper;
mod report;
mod save;
mod sparse;
mod start;
mod stats;
mod verify;

#[cfg(feature = "mpi")]
pub(crate) use checkpoint::{Home, Outcome, Position};
pub(crate) use files::Files;
#[cfg(feature = "mpi")]
pub(crate) use files::{check_space, partial};
#[cfg(feature = "mpi")]
pub(crate) use job::Job;
pub use report::{Progress, Report, Resumed, Timing};
#[cfg(feature = "mpi")]
pub(crate) use start::Start;
#[cfg(feature = "mpi")]
pub(crate) use stats::Stats;
pub use verify::Damage;

use crate::codec::{Bits, RowCodec};
use crate::error::{Error, Result};
use crate::format::{Input, Output};
use crate::geometry::Region;
use crate::kernel::Kernel;
use crate::meter::Meter;
use crate::pass::Resources;
use crate::storage::{Disk, IoMethod, Limiter, RealDisk, Storage};
use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

/// The method that steps the cells. Both give the same ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// Passes over rows, for dense boards of any size.
    Stream,
    /// A quadtree with memoised steps, for sparse or regular patterns on the infinite plane.
    HashLife,
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(if *self == Self::Stream { "stream" } else { "hashlife" })
    }
}

impl FromStr for Engine {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let found = [Self::Stream, Self::HashLife]
            .into_iter()
            .find(|engine| engine.to_string().eq_ignore_ascii_case(text));
        found.ok_or_else(|| Error::usage(format!("unknown engine `{text}`; use auto, stream or hashlife")))
    }
}

type Listener<T> = Option<Arc<dyn Fn(T) + Send + Sync>>;

/// A description of a run, which [`execute`](Self::execute) carries out. With no generations it converts
/// its input, and with no output it only reports.
///
/// The cells never depend on k, threads, kernel, codec, I/O method, engine or interruptions.
///
/// ```
/// use rowlife::{Input, Output, Run, Size, Soup};
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("soup.board");
/// let soup = Input::soup(Soup::new(Size::new(500, 500), 0.5, 7)?);
/// Run::new(soup.clone()).generations(60).k(16).output(Output::file(&path)).execute()?;
/// let in_two_runs = Run::new(Input::file(&path)).generations(40).execute()?;
/// assert_eq!(in_two_runs.digest, Run::new(soup).generations(100).execute()?.digest);
/// # Ok::<(), rowlife::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Run {
    pub(crate) input: Input,
    pub(crate) generations: u64,
    pub(crate) output: Option<Output>,
    pub(crate) in_place: bool,
    pub(crate) region: Option<Region>,
    pub(crate) force: bool,
    pub(crate) k: Option<u64>,
    pub(crate) engine: Option<Engine>,
    pub(crate) threads: Option<usize>,
    pub(crate) memory: u64,
    pub(crate) kernel: Kernel,
    pub(crate) io: IoMethod,
    pub(crate) io_limit: Option<u64>,
    pub(crate) is_cold: bool,
    pub(crate) scratch: Option<PathBuf>,
    pub(crate) scratch_codec: Arc<dyn RowCodec>,
    pub(crate) checkpoint_every: Option<Duration>,
    pub(crate) resume: bool,
    pub(crate) resume_command: Option<String>,
    pub(crate) keep_every: Option<u64>,
    pub(crate) stats: Option<PathBuf>,
    pub(crate) stats_every: u64,
    pub(crate) longest_period: Option<u64>,
    pub(crate) cancel: Arc<AtomicBool>,
    pub(crate) on_progress: Listener<Progress>,
    pub(crate) on_population: Listener<(u64, u128)>,
    pub(crate) disk: Arc<dyn Disk>,
    pub(crate) look: Option<crate::scene::Look>,
}

impl Run {
    /// A run of no generations, with no output.
    pub fn new(input: Input) -> Self {
        Self {
            input,
            generations: 0,
            output: None,
            in_place: false,
            region: None,
            force: false,
            k: None,
            engine: None,
            threads: None,
            memory: 1 << 30,
            kernel: Kernel::best(),
            io: IoMethod::default(),
            io_limit: None,
            is_cold: false,
            scratch: None,
            scratch_codec: Arc::new(Bits),
            checkpoint_every: Some(Duration::from_secs(60)),
            resume: false,
            resume_command: None,
            keep_every: None,
            stats: None,
            stats_every: 1,
            longest_period: None,
            cancel: Arc::default(),
            on_progress: None,
            on_population: None,
            disk: Arc::new(RealDisk),
            look: None,
        }
    }

    /// Carries out the run. Its output appears whole or not at all.
    ///
    /// # Errors
    /// If a setting or the input is bad, storage fails, or the run is cancelled. What a checkpoint needs
    /// is kept, and every other working file is removed.
    pub fn execute(&self) -> Result<Report> {
        job::execute(self)
    }

    /// How far to go, from the input's own generation.
    pub fn generations(self, generations: u64) -> Self {
        Self { generations, ..self }
    }

    /// Where the result goes.
    pub fn output(self, output: Output) -> Self {
        Self { output: Some(output), ..self }
    }

    /// Replaces the input file with the result. A bounded board in a plain codec needs no second copy.
    pub fn in_place(self, in_place: bool) -> Self {
        Self { in_place, ..self }
    }

    /// Makes the result just this region, at the cost of its light cone alone. Its coordinates are those
    /// of the board's origin, and it may reach past the edges.
    pub fn region(self, region: Region) -> Self {
        Self { region: Some(region), ..self }
    }

    /// Allows existing outputs, and the checkpoint of another run, to be replaced.
    pub fn force(self, force: bool) -> Self {
        Self { force, ..self }
    }

    /// The generations in each pass. Every pass then reads and writes storage. By default a cost model
    /// chooses, and a small board stays in memory.
    pub fn k(self, k: u64) -> Self {
        Self { k: Some(k), ..self }
    }

    /// By default the engine is chosen from the input and the request.
    pub fn engine(self, engine: Engine) -> Self {
        Self { engine: Some(engine), ..self }
    }

    /// The threads that compute. By default there is one for each core.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: Some(threads), ..self }
    }

    /// The bytes of memory that the run may use. The default is 1 GiB.
    pub fn memory(self, memory: u64) -> Self {
        Self { memory, ..self }
    }

    /// The instruction set that steps the cells. The default is the fastest.
    pub fn kernel(self, kernel: Kernel) -> Self {
        Self { kernel, ..self }
    }

    /// How boards are read and written.
    pub fn io(self, io: IoMethod) -> Self {
        Self { io, ..self }
    }

    /// Caps the bytes read and written, together, each second.
    pub fn io_limit(self, bytes_per_second: u64) -> Self {
        Self { io_limit: Some(bytes_per_second), ..self }
    }

    /// Syncs each board and drops it from the page cache after use, so that a small board is timed as one
    /// larger than memory would be.
    pub fn cold_cache(self, is_cold: bool) -> Self {
        Self { is_cold, ..self }
    }

    /// The folder for boards between passes. By default they go beside the output, or failing that in the
    /// system's temporary folder.
    pub fn scratch(self, folder: impl Into<PathBuf>) -> Self {
        Self { scratch: Some(folder.into()), ..self }
    }

    /// The codec of boards between passes. The default is [`Bits`].
    pub fn scratch_codec(self, codec: impl RowCodec + 'static) -> Self {
        Self { scratch_codec: Arc::new(codec), ..self }
    }

    /// How often a run that writes a file saves its progress. The default is a minute. With `None` it
    /// never does, even when it is cancelled.
    pub fn checkpoint_every(self, interval: Option<Duration>) -> Self {
        Self { checkpoint_every: interval, ..self }
    }

    /// Continues from a checkpoint if there is one, and only reports if the output is already complete.
    pub fn resume(self, resume: bool) -> Self {
        Self { resume, ..self }
    }

    /// The command that errors offer to someone who finds this run unfinished.
    pub fn resume_command(self, command: impl Into<String>) -> Self {
        Self { resume_command: Some(command.into()), ..self }
    }

    /// Saves a snapshot at each multiple of this many generations, named like the output with the
    /// generation before its extension.
    pub fn keep_every(self, generations: u64) -> Self {
        Self { keep_every: Some(generations), ..self }
    }

    /// Writes `generation,population,density` to a CSV file.
    pub fn stats(self, path: impl Into<PathBuf>) -> Self {
        Self { stats: Some(path.into()), ..self }
    }

    /// Counts only the first generation, the last, and the multiples of this.
    pub fn stats_every(self, generations: u64) -> Self {
        Self { stats_every: generations, ..self }
    }

    /// Stops when the whole board first repeats, with a period of at most `longest_period`.
    pub fn until_stable(self, longest_period: u64) -> Self {
        Self { longest_period: Some(longest_period), ..self }
    }

    /// Stops the run soon after `flag` is set, with [`ErrorKind::Interrupted`](crate::ErrorKind).
    pub fn cancel_on(self, flag: Arc<AtomicBool>) -> Self {
        Self { cancel: flag, ..self }
    }

    /// Calls `listener` often, from any of the run's threads. It should be quick.
    pub fn on_progress(self, listener: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self { on_progress: Some(Arc::new(listener)), ..self }
    }

    /// Calls `listener` with each counted generation and its population, in order, as passes end.
    pub fn on_population(self, listener: impl Fn(u64, u128) + Send + Sync + 'static) -> Self {
        Self {
            on_population: Some(Arc::new(move |(generation, population)| listener(generation, population))),
            ..self
        }
    }

    pub(crate) fn storage(&self) -> Storage {
        let usual = Storage::default();
        Storage {
            disk: self.disk.clone(),
            method: self.io,
            limiter: Arc::new(Limiter::new(self.io_limit)),
            meter: Arc::new(Meter::new(self.cancel.clone())),
            uncached_from: if self.is_cold { 0 } else { usual.uncached_from },
            queue_bytes: self.resources().queue_bytes(),
        }
    }

    pub(crate) fn resources(&self) -> Resources {
        // Asking reads several files.
        static CORES: LazyLock<usize> =
            LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
        Resources { kernel: self.kernel, threads: self.threads.unwrap_or(*CORES), memory: self.memory }
    }
}
