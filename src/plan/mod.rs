//! Predicting a run without making it.

use crate::board::BoardInfo;
use crate::cost::{Estimate, Machine, Workload};
use crate::error::{Error, Result};
use crate::format::{Input, Output};
use crate::geometry::{Edges, Size};
use crate::pass::{Layout, Resources};
use crate::rows::Soup;
use crate::run::{Files, Run};
use crate::storage::{folder_of, system};

/// Predicts what a run would take, without making it.
///
/// ```
/// use rowlife::{Input, Planner, Run, Size, Soup};
/// let soup = Input::soup(Soup::new(Size::new(1_000_000, 1_000_000), 0.5, 0)?);
/// let plan = Planner::new(Run::new(soup).generations(1000)).plan()?;
/// assert_eq!(plan.recommended.map(|best| best.passes), Some(1));
/// # Ok::<(), rowlife::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Planner {
    run: Run,
    is_stored: bool,
    ranks: u64,
    network: f64,
}

/// What a run would take, for a range of k.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Plan {
    /// The board's size.
    pub size: Size,
    /// The rates that were measured.
    pub machine: Machine,
    /// By rising k: the powers of two, the whole run, the run's own k and the recommended one. Some may
    /// need more memory than the run allows.
    pub estimates: Vec<Estimate>,
    /// What the run would choose for itself, unless no k fits its memory.
    pub recommended: Option<Estimate>,
    /// The bytes that are free where its boards would go, if the system says.
    pub free_disk: Option<u64>,
}

impl Planner {
    /// For one machine.
    pub fn new(run: Run) -> Self {
        Self { run, is_stored: false, ranks: 1, network: 0.0 }
    }

    /// Counts the input as a file in the scratch codec, so that a soup can stand for a board yet to be made.
    pub fn stored_input(self, is_stored: bool) -> Self {
        Self { is_stored, ..self }
    }

    /// For several machines like this one, each with its own disk, which send `bytes_per_second` to each
    /// other.
    pub fn ranks(self, ranks: u64, bytes_per_second: u64) -> Self {
        Self { ranks, network: bytes_per_second as f64, ..self }
    }

    /// Measures this machine, and predicts. That takes about a second, and a temporary file of up to
    /// 256 MiB where the run's boards would go.
    pub fn plan(&self) -> Result<Plan> {
        let Self { ref run, is_stored, ranks, network } = *self;
        if ranks == 0 || ranks > 1 && network == 0.0 {
            return Err(Error::usage(
                "a plan needs at least one rank, and several need a network rate above 0",
            ));
        }
        let (info, input_bits) = run.subject()?;
        if ranks > 1 && info.edges == Edges::Grow {
            return Err(Error::usage(
                "the infinite plane cannot be shared among ranks; give bounded --edges",
            ));
        }
        let machine = run.measure(&info)?;
        let target = run.output.as_ref().map(Output::resolve).transpose()?;
        let output_bits =
            target.map_or(0.0, |target| target.codec.row_bytes(64).map_or(1.0, |bytes| bytes as f64 / 8.0));
        let mut auto = Workload {
            ranks: ranks.min(info.size.height.max(1)),
            network: network.max(1.0),
            ..Workload::new(&Run { k: None, ..run.clone() }, &info, run.generations)
        };
        auto.bits = [if is_stored { auto.bits[1] } else { input_bits }, auto.bits[1], output_bits];
        auto.may_reside &= ranks == 1;
        let estimate = |work: &Workload, k: u64| {
            let unlimited = Resources { memory: u64::MAX / 4, ..work.resources };
            let least = info.size.row_bytes().saturating_mul(k.saturating_mul(2).saturating_add(1));
            // Laying out a vast window would itself take much memory.
            let roomy = || {
                (least < 1 << 44)
                    .then(|| Layout::new(info.size, info.edges.wraps_x(), k, work.block_rows, unlimited).ok())
                    .flatten()
            };
            let pass = work.layout(k).ok().or_else(roomy).map_or(least, |layout| layout.memory);
            Estimate { memory: pass.saturating_add(work.held_bytes(k)), ..work.estimate(&machine, k) }
        };
        let typical = Machine::typical(run.kernel, &info.rule);
        let recommended = auto.best_k(&typical).ok().map(|k| estimate(&auto, k));
        let powers = (0..17).map(|power| 1 << power).filter(|k| *k < run.generations);
        let mut depths: Vec<u64> = powers.chain([run.generations.max(1)]).chain(run.k).collect();
        depths.sort_unstable();
        depths.dedup();
        let fixed = Workload { may_reside: false, ..auto };
        let mut estimates: Vec<_> = depths.into_iter().map(|k| estimate(&fixed, k)).collect();
        if let Some(best) = recommended.filter(|best| estimates.iter().all(|other| other.k != best.k)) {
            estimates.insert(estimates.partition_point(|other| other.k < best.k), estimate(&fixed, best.k));
        }
        Ok(Plan {
            size: info.size,
            machine,
            estimates,
            recommended,
            free_disk: system::free_space(&run.folder()?),
        })
    }
}

impl Run {
    /// Measures this machine with the run's rule, kernel, codec, I/O method and scratch folder.
    fn measure(&self, info: &BoardInfo) -> Result<Machine> {
        let folder = self.folder()?;
        let folder = tempfile::Builder::new().prefix("rowlife-").tempdir_in(&folder).map_err(|error| {
            Error::from(error).within(format_args!("cannot write in {}", folder.display()))
        })?;
        let like_this = |input: Input| Run {
            kernel: self.kernel,
            io: self.io,
            cancel: self.cancel.clone(),
            checkpoint_every: None,
            ..Run::new(input)
        };
        let soup = |size| Soup::new(size, 0.5, 0).map(|soup| Input::soup(soup).rule(info.rule));

        // Narrow boards are slower, so the sample is as wide as the real one, up to several strips.
        let width = info.size.width.clamp(1, 1 << 17);
        let edges = Edges::wrapping(info.edges.wraps_x(), false);
        let typical = Machine::typical(self.kernel, &info.rule);
        let size = Size::new(width, (typical.updates_per_second / 4000.0) as u64 / width.max(2048) + 64);
        let time = |k: u64| -> Result<f64> {
            let run = like_this(soup(size)?.edges(edges)).generations(k).k(k).threads(1);
            let mut times = (0..3)
                .map(|_| {
                    run.execute()
                        .map(|report| report.timing.compute + report.timing.decode + report.timing.encode)
                })
                .collect::<Result<Vec<_>>>()?;
            times.sort_by(f64::total_cmp);
            Ok(times[1] / size.cells() as f64)
        };
        let shallow = time(2)?;
        let deep = time(258)?;
        let per_generation = (deep - shallow).max(deep / 2.0) / 256.0;

        let bytes =
            system::free_space(folder.path()).map_or(u64::MAX, |free| free / 8).clamp(1 << 20, 256 << 20);
        let size = Size::new(1 << 16, bytes / self.scratch_codec.most_bytes(1 << 16, 1) + 1);
        let path = folder.path().join("sample.board");
        let output = Output::file(&path).codec(self.scratch_codec.clone());
        let written = like_this(soup(size)?).output(output).cold_cache(true).execute()?;
        let read =
            like_this(Input::file(&path).codec(self.scratch_codec.clone())).cold_cache(true).execute()?;
        let coding =
            (written.timing.encode + read.timing.decode) * written.threads as f64 / size.cells() as f64;
        Ok(Machine {
            updates_per_second: 1.0 / per_generation,
            cells_per_second: 1.0 / ((shallow - 2.0 * per_generation).max(0.0) + coding),
            read_rate: read.bytes_read as f64 / read.seconds,
            write_rate: written.bytes_written as f64 / written.seconds,
        })
    }

    /// The input's state, and the bits that each of its cells takes to read.
    fn subject(&self) -> Result<(BoardInfo, f64)> {
        self.check()?;
        let opened = self.input.open(&self.storage(), self.memory, &std::env::temp_dir())?;
        let bytes = self.input.path().and_then(|path| path.metadata().ok()).map_or(0, |file| file.len());
        Ok((opened.board.info, 8.0 * bytes as f64 / opened.board.info.size.cells().max(1) as f64))
    }

    fn folder(&self) -> Result<std::path::PathBuf> {
        let target = self.output.as_ref().map(Output::resolve).transpose()?;
        let beside = target.as_ref().and_then(|target| target.file()).map(folder_of);
        Ok(Files::new(None, self.scratch.as_deref().or(beside))?.scratch)
    }
}
