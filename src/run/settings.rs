//! How a run is worked out. None of this changes its cells.

use crate::base::{Error, Meter, Result, Setting, Wording, as_rust_item, reject_if, say};
use crate::run::cost::{BitsPerCell, Workload};
use crate::run::engine::{Engine, Goal, Listener, Progress};
use crate::run::recovery::ScratchOptions;
use crate::step::kernel::Kernel;
use crate::step::pass::{Resources, Threads};
use crate::store::board::{Board, BoardInfo, Context};
use crate::store::codec::Bits;
use crate::store::format::Input;
use crate::store::storage::{
    Disk, IoMethod, Limiter, RealDisk, Storage, cgroup_memory_limit, scratch_folder,
};
use bytesize::ByteSize;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, LazyLock};

const MOST_THREADS: usize = 4096;

const USUAL_MEMORY: u64 = 1 << 30;

/// Returns the bytes that were `asked` for, or three quarters of a cgroup's limit if that is less. The last quarter
/// is for the program, and for pages on their way to disk.
pub(super) fn usable_memory(asked: u64) -> u64 {
    cgroup_memory_limit().map_or(asked, |limit| asked.min(limit - limit / 4))
}

#[derive(Clone)]
pub(crate) struct Settings {
    pub k: Option<u64>,
    pub engine: Option<Engine>,
    pub resources: Resources,
    /// The bytes that the user allows, which may be more than this process can have.
    pub memory_asked: u64,
    pub io: IoMethod,
    /// The most bytes a second that may be read and written together.
    pub io_limit: Option<u64>,
    /// Whether every board is synced, and dropped from the page cache after use.
    pub is_cold: bool,
    pub scratch: ScratchOptions,
    pub cancel: Arc<AtomicBool>,
    pub on_progress: Listener<Progress>,
    pub disk: Arc<dyn Disk>,
    /// The names that notes give to settings.
    pub wording: Wording,
}

impl Default for Settings {
    fn default() -> Self {
        // Asking reads several files.
        static CORES: LazyLock<usize> =
            LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
        Self {
            k: None,
            engine: None,
            resources: Resources {
                kernel: Kernel::best(),
                threads: Threads::UpTo(*CORES),
                memory: usable_memory(USUAL_MEMORY),
            },
            memory_asked: USUAL_MEMORY,
            io: IoMethod::default(),
            io_limit: None,
            is_cold: false,
            scratch: ScratchOptions { folder: None, codec: Arc::new(Bits) },
            cancel: Arc::default(),
            on_progress: None,
            disk: Arc::new(RealDisk),
            wording: as_rust_item,
        }
    }
}

impl Settings {
    pub fn check(&self) -> Result<()> {
        reject_if!(self.k == Some(0), K " must be at least 1");
        reject_if!(!(1..=MOST_THREADS).contains(&self.resources.threads.most()), Threads " must be from 1 to 4096");
        reject_if!(self.io_limit == Some(0), IoLimit " must be above 0");
        Ok(())
    }

    /// Refuses a goal whose history of generations would leave the passes less than a quarter of the memory.
    pub fn check_room_to_watch(&self, goal: &Goal) -> Result<()> {
        let needed = goal.watching_bytes() + goal.watching_bytes() / 3;
        if needed <= self.resources.memory {
            return Ok(());
        }
        Err(Error::out_of_memory(say![
            "watching for a repeat needs at least " (ByteSize(needed)) ", more than the "
            (ByteSize(self.resources.memory)) " allowed";
            "lower " MaxPeriod ", or raise " Memory
        ]))
    }

    /// Adds to an error about memory that a cgroup has set the limit, and not the user, if that is so.
    pub fn explain(&self, error: Error) -> Error {
        let is_held_back = self.resources.memory < self.memory_asked
            && error.settings().any(|setting| setting == Setting::Memory);
        match cgroup_memory_limit().filter(|_| is_held_back) {
            Some(limit) => error.followed_by(format_args!(
                "\nMemory is held to three quarters of the {} that this container or job may have.",
                ByteSize(limit)
            )),
            None => error,
        }
    }

    /// Opens the input of work that writes no file of its own.
    pub fn open(&self, input: &Input) -> Result<Board> {
        let scratch = scratch_folder(self.scratch.folder.as_deref(), None)?;
        Ok(input.open(&self.context(), &scratch)?.board)
    }

    /// Returns the means for one piece of work, with a meter of its own.
    pub fn context(&self) -> Context {
        let storage = Storage {
            disk: self.disk.clone(),
            own: Arc::default(),
            method: self.io,
            limiter: Arc::new(Limiter::new(self.io_limit)),
            meter: Arc::new(Meter::new(self.cancel.clone())),
            uncached_from: if self.is_cold { 0 } else { Storage::default().uncached_from },
            queue_bytes: self.resources.queue_bytes(),
            // One thread would lose the overlap of writing with stepping, and so would any that wait for a limit.
            workers_write: self.resources.threads.most() > 1 && self.io_limit.is_none(),
            pushes_writes: true,
        };
        Context { resources: self.resources, storage }
    }

    /// Returns the work of reaching a goal on one machine, from a file of one bit a cell to another.
    pub fn workload(&self, board: BoardInfo, goal: &Goal) -> Workload {
        Workload {
            board,
            generations: goal.generations,
            resources: Resources {
                memory: self.resources.memory.saturating_sub(goal.watching_bytes()),
                ..self.resources
            },
            bits: BitsPerCell { input: 1.0, scratch: BitsPerCell::of(&*self.scratch.codec), output: 1.0 },
            may_reside: self.k.is_none(),
            is_watched: goal.longest_period.is_some(),
            is_counted: goal.is_counted,
            activity: None,
            is_told: false,
            coding_seconds: 0.0,
            is_cached: false,
            io_limit: self.io_limit,
            ranks: 1,
            network: 1e9,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::codec::RowCodec;
    use crate::{Edges, Input, Output, Region, Rows, RowsMut, Run, Size, Soup};
    use std::sync::Mutex;

    /// Notes the kernel that its rows come with, which is the one that packs them and makes a soup of them.
    #[derive(Default)]
    struct Spy(Mutex<Vec<Kernel>>);

    impl RowCodec for Spy {
        fn name(&self) -> &str {
            "spy"
        }

        fn row_bytes(&self, width: u64) -> Option<u64> {
            Bits.row_bytes(width)
        }

        fn encode(&self, rows: Rows<'_>, bytes: &mut Vec<u8>) -> Result<()> {
            self.0.lock().unwrap().push(rows.kernel());
            Bits.encode(rows, bytes)
        }

        fn decode(&self, first_row: u64, bytes: &[u8], rows: RowsMut<'_>) -> Result<()> {
            self.0.lock().unwrap().push(rows.kernel());
            Bits.decode(first_row, bytes, rows)
        }
    }

    #[test]
    fn the_chosen_kernel_reaches_every_row_that_is_read_or_written() {
        for kernel in Kernel::available() {
            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join("a.board");
            let spy = Arc::new(Spy::default());
            let soup = Input::soup(Soup::new(Size::new(70, 300), 0.5, 0).unwrap()).edges(Edges::Wrap);
            let stored = Input::file(&path).codec(spy.clone());
            let runs = [
                Run::new(soup).generations(3).output(Output::file(&path).codec(spy.clone())),
                Run::new(stored.clone()).generations(400).k(400),
                Run::new(stored.clone()).region(Region::new(60, -5, Size::new(20, 20))),
                Run::new(stored.clone()).output(Output::file(folder.path().join("a.rle"))),
                Run::new(stored.size(Size::new(100, 400)).tile()),
            ];
            for run in runs {
                run.kernel(kernel).execute().unwrap();
                let mut seen = std::mem::take(&mut *spy.0.lock().unwrap());
                seen.dedup();
                assert_eq!(seen, [kernel]);
            }
        }
    }
}
