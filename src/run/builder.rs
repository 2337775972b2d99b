//! The description of a run.

use super::settings::{Settings, usable_memory};
use crate::base::{Region, Result, Setting, reject_if};
use crate::run::engine::{DEFAULT_PERIOD, Engine, Goal, Listener, Population, Progress};
use crate::run::recovery::{FileOptions, StatsOutput};
use crate::step::kernel::Kernel;
use crate::step::pass::Threads;
use crate::store::codec::RowCodec;
use crate::store::format::{Input, Output};
use crate::store::storage::{IoMethod, scratch_folder};
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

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
    pub(crate) goal: Goal,
    pub(crate) files: FileOptions,
    pub(crate) on_population: Listener<Population>,
    pub(crate) settings: Settings,
}

impl fmt::Debug for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Run")
            .field("input", &self.input)
            .field("goal", &self.goal)
            .field("files", &self.files)
            .finish_non_exhaustive()
    }
}

impl Run {
    /// Creates a run of no generations, with no output.
    pub fn new(input: Input) -> Self {
        Self {
            input,
            goal: Goal::after(0),
            files: FileOptions::default(),
            on_population: None,
            settings: Settings::default(),
        }
    }

    /// Sets the number of generations to advance, counted from the input's own generation.
    pub fn generations(mut self, generations: u64) -> Self {
        self.goal.generations = generations;
        self
    }

    /// Sets where the result goes.
    pub fn output(mut self, output: Output) -> Self {
        self.files.output = Some(output);
        self
    }

    /// Replaces the input file with the result. A bounded board in a plain codec needs no second copy.
    pub fn in_place(mut self, in_place: bool) -> Self {
        self.files.in_place = in_place;
        self
    }

    /// Makes the result just this region, at the cost of its light cone alone. Its coordinates are those
    /// of the board's origin, and it may reach past the edges.
    ///
    /// ```
    /// use rowlife::{Input, Region, Run, Size, Soup};
    /// let trillion = Input::soup(Soup::new(Size::new(1_000_000, 1_000_000), 0.5, 0)?);
    /// let middle = Region::new(500_000, 500_000, Size::new(80, 40));
    /// assert_eq!(Run::new(trillion).generations(100).region(middle).execute()?.size, middle.size);
    /// # Ok::<(), rowlife::Error>(())
    /// ```
    pub fn region(mut self, region: Region) -> Self {
        self.goal.region = Some(region);
        self
    }

    /// Puts the cells of the [`region`](Self::region) on an otherwise empty infinite plane, or with `false` on a board
    /// with dead edges. By default a region of the infinite plane stays on it, if the output's format can hold that.
    pub fn on_plane(mut self, is_on_plane: bool) -> Self {
        self.goal.on_plane = Some(is_on_plane);
        self
    }

    /// Allows existing outputs to be replaced. A checkpoint of the same run is continued, and another run's is refused.
    pub fn force(mut self, force: bool) -> Self {
        self.files.force = force;
        self
    }

    /// Sets the number of generations in each pass. Every pass then reads and writes storage. By default a cost model
    /// chooses, and a small board stays in memory.
    ///
    /// ```
    /// use rowlife::{Input, Run, Size, Soup};
    /// let soup = Input::soup(Soup::new(Size::new(500, 500), 0.5, 0)?);
    /// assert_eq!(Run::new(soup).generations(100).k(16).execute()?.passes, 7);
    /// # Ok::<(), rowlife::Error>(())
    /// ```
    pub fn k(mut self, k: u64) -> Self {
        self.settings.k = Some(k);
        self
    }

    /// Sets the engine. By default it is chosen from the input and the request.
    pub fn engine(mut self, engine: Engine) -> Self {
        self.settings.engine = Some(engine);
        self
    }

    /// Sets the number of threads that compute. By default there is one for each core, or fewer if the work is small
    /// or the memory short.
    pub fn threads(mut self, threads: usize) -> Self {
        self.settings.resources.threads = Threads::Exactly(threads);
        self
    }

    /// Sets the bytes of memory that the run may use. The default is 1 GiB. In a container or a batch job, the run
    /// uses at most three quarters of the limit that its cgroup sets.
    pub fn memory(mut self, memory: u64) -> Self {
        self.settings.memory_asked = memory;
        self.settings.resources.memory = usable_memory(memory);
        self
    }

    /// Sets the instruction set that steps the cells. The default is the fastest.
    pub fn kernel(mut self, kernel: Kernel) -> Self {
        self.settings.resources.kernel = kernel;
        self
    }

    /// Sets how boards are read and written.
    pub fn io(mut self, io: IoMethod) -> Self {
        self.settings.io = io;
        self
    }

    /// Caps the bytes read and written, together, each second.
    pub fn io_limit(mut self, bytes_per_second: u64) -> Self {
        self.settings.io_limit = Some(bytes_per_second);
        self
    }

    /// Syncs each board and drops it from the page cache after use, so that a small board is timed as one
    /// larger than memory would be.
    pub fn cold_cache(mut self, is_cold: bool) -> Self {
        self.settings.is_cold = is_cold;
        self
    }

    /// Sets the folder for boards between passes. By default they go beside the output, or failing that in a
    /// temporary folder on a disk.
    pub fn scratch(mut self, folder: impl Into<PathBuf>) -> Self {
        self.settings.scratch.folder = Some(folder.into());
        self
    }

    /// Sets the codec of boards between passes. The default is [`Bits`](crate::codec::Bits).
    pub fn scratch_codec(mut self, codec: impl RowCodec + 'static) -> Self {
        self.settings.scratch.codec = Arc::new(codec);
        self
    }

    /// Sets how often a run that writes a file saves its progress. The default is a minute. With `None` it never
    /// does, even when it is cancelled. An interval is refused for a run that can have no checkpoints: one that
    /// writes no file, or that reads or writes a pipe.
    pub fn checkpoint_every(mut self, interval: Option<Duration>) -> Self {
        self.files.checkpoint_every = interval;
        self.files.expects_checkpoints = interval.is_some();
        self
    }

    /// Continues from a checkpoint if there is one, and only reports if the output is already complete. It is refused
    /// for a run that can have no checkpoints.
    ///
    /// The [`generations`](Self::generations) may differ from the checkpoint's, as long as it has not passed them.
    ///
    /// ```
    /// use rowlife::{Input, Output, Run, Size, Soup};
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("ash.board");
    /// let soup = Input::soup(Soup::new(Size::new(500, 500), 0.5, 0)?);
    /// let run = Run::new(soup).generations(100).output(Output::file(&path)).resume(true);
    /// let (first, again) = (run.execute()?, run.execute()?);
    /// assert_eq!((again.digest, again.passes), (first.digest, 0));
    /// # Ok::<(), rowlife::Error>(())
    /// ```
    pub fn resume(mut self, resume: bool) -> Self {
        self.files.resume = resume;
        self
    }

    /// Discards the checkpoint beside the output, whichever run left it, and starts from the input.
    pub fn restart(mut self, restart: bool) -> Self {
        self.files.restart = restart;
        self
    }

    /// Sets the command that errors offer to someone who finds this run unfinished.
    pub fn resume_command(mut self, command: impl Into<String>) -> Self {
        self.files.resume_command = Some(command.into());
        self
    }

    /// Saves a snapshot at each multiple of `generations`. It is named like the output with the generation before its
    /// extension.
    pub fn keep_every(mut self, generations: u64) -> Self {
        self.goal.snapshot_every = Some(generations);
        self
    }

    /// Writes `generation,population,density` as CSV, to a path or to [`StatsOutput::Stdout`].
    ///
    /// ```
    /// use rowlife::{Input, Run};
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("glider.csv");
    /// Run::new(Input::apgcode("xq4_153")).generations(2).stats(&path).execute()?;
    /// assert_eq!(std::fs::read_to_string(path)?.lines().count(), 4);
    /// # Ok::<(), rowlife::Error>(())
    /// ```
    pub fn stats(mut self, to: impl Into<StatsOutput>) -> Self {
        self.files.stats = Some(to.into());
        self.goal.is_counted = true;
        self
    }

    /// Adds a column `changed` to the statistics: the cells that differ from the generation before. It is empty for
    /// the first.
    pub fn activity(mut self, activity: bool) -> Self {
        self.goal.counts_changes = activity;
        self
    }

    /// Limits the statistics to the first generation, the last, and the multiples of `generations`.
    pub fn stats_every(mut self, generations: u64) -> Self {
        self.goal.count_every = generations;
        self
    }

    /// Counts the objects of the last board as [`census`](Self::census) does, with periods of up to 256, and writes them
    /// as CSV. The file appears with the run's other outputs, and [`Report::census`](crate::Report) has the counts too.
    ///
    /// ```
    /// use rowlife::{Input, Run};
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("objects.csv");
    /// Run::new(Input::apgcode("xq4_153")).generations(10).census_file(&path).execute()?;
    /// assert!(std::fs::read_to_string(path)?.contains("xq4_153,glider,spaceship,4,1,"));
    /// # Ok::<(), rowlife::Error>(())
    /// ```
    pub fn census_file(mut self, path: impl Into<PathBuf>) -> Self {
        self.files.census = Some(path.into());
        self
    }

    /// Stops when the whole board first repeats, with a period of at most `max_period`. `None` means 262,144, which
    /// covers real ash, or else the period of the checkpoint that the run continues.
    ///
    /// On the infinite plane, spaceships that escape are set aside once nothing can ever collide.
    ///
    /// ```
    /// use rowlife::{Input, Run};
    /// let report = Run::new(Input::apgcode("xp2_7")).generations(1000).until_stable(None).execute()?;
    /// assert_eq!((report.stable_at, report.period), (Some(0), Some(2)));
    /// # Ok::<(), rowlife::Error>(())
    /// ```
    pub fn until_stable(mut self, max_period: impl Into<Option<u64>>) -> Self {
        let max_period = max_period.into();
        self.goal.longest_period = Some(max_period.unwrap_or(DEFAULT_PERIOD));
        self.goal.has_default_period = max_period.is_none();
        self
    }

    /// Stops the run soon after `flag` is set, with [`ErrorKind::Interrupted`](crate::ErrorKind).
    ///
    /// ```
    /// use rowlife::{ErrorKind, Input, Run, Size, Soup};
    /// use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
    /// let flag = std::sync::Arc::new(AtomicBool::new(false));
    /// let soup = Input::soup(Soup::new(Size::new(500, 500), 0.5, 0)?);
    /// let run = Run::new(soup).generations(1_000_000).cancel_on(flag.clone());
    /// let run = run.on_progress(move |progress| flag.store(progress.generation >= 1000, Relaxed));
    /// assert_eq!(run.execute().unwrap_err().kind(), ErrorKind::Interrupted);
    /// # Ok::<(), rowlife::Error>(())
    /// ```
    pub fn cancel_on(mut self, flag: Arc<AtomicBool>) -> Self {
        self.settings.cancel = flag;
        self
    }

    /// Calls `listener` often, from any of the run's threads. It should be quick.
    pub fn on_progress(mut self, listener: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        self.settings.on_progress = Some(Arc::new(listener));
        self
    }

    /// Calls `listener` with the counts of each counted generation, in order, as passes end.
    ///
    /// ```
    /// use rowlife::{Input, Run};
    /// let (sender, counts) = std::sync::mpsc::channel();
    /// let toad = Run::new(Input::apgcode("xp2_7e")).generations(2);
    /// toad.on_population(move |count| sender.send(count.cells).unwrap()).execute()?;
    /// assert_eq!(Vec::from_iter(counts), [6, 6, 6]);
    /// # Ok::<(), rowlife::Error>(())
    /// ```
    pub fn on_population(mut self, listener: impl Fn(Population) + Send + Sync + 'static) -> Self {
        self.on_population = Some(Arc::new(listener));
        self.goal.is_counted = true;
        self
    }

    /// Sets the names that the run's notes give to settings.
    #[cfg(feature = "cli")]
    pub(crate) fn wording(mut self, wording: crate::base::Wording) -> Self {
        self.settings.wording = wording;
        self
    }

    /// Refuses what is wrong whatever the input holds.
    pub(crate) fn check(&self) -> Result<()> {
        if let Some(region) = self.goal.region {
            region.size.check()?;
        }
        self.settings.check()?;
        self.goal.check()?;
        self.settings.check_room_to_watch(&self.goal)?;
        self.files.check(&self.input, &self.goal)
    }

    /// Checks the settings for `work` other than executing the run. Of the settings that say how far to go and what
    /// to write, it refuses every one that is not `obeyed`.
    pub(crate) fn check_only(&self, work: &str, obeyed: &[Setting]) -> Result<()> {
        let Self { goal, files, settings, .. } = self;
        let given = [
            (Setting::Generations, goal.generations > 0),
            (Setting::K, settings.k.is_some()),
            (Setting::Engine, settings.engine.is_some()),
            (Setting::Region, goal.region.is_some()),
            (Setting::Stats, goal.is_counted),
            (Setting::StatsEvery, goal.count_every != 1),
            (Setting::Census, files.census.is_some()),
            (Setting::UntilStable, goal.longest_period.is_some()),
            (Setting::KeepEvery, goal.snapshot_every.is_some()),
            (Setting::Output, files.output.is_some()),
            (Setting::InPlace, files.in_place),
            (Setting::Resume, files.resume),
            (Setting::Restart, files.restart),
            (Setting::CheckpointEvery, files.expects_checkpoints),
        ];
        for (setting, is_given) in given {
            reject_if!(is_given && !obeyed.contains(&setting), "{work} has no use for " (setting); "leave it out");
        }
        self.check()
    }

    /// Returns the folder for boards between passes, and makes it if need be.
    pub(crate) fn scratch_folder(&self) -> Result<PathBuf> {
        let output = self.files.resolved_output()?;
        scratch_folder(
            self.settings.scratch.folder.as_deref(),
            output.as_ref().and_then(|output| output.file()),
        )
    }
}
