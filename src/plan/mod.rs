//! Predicting a run without making it.

mod probe;

use crate::cost::{BitsPerCell, Estimate, Machine, Workload};
use crate::error::{Error, Result};
use crate::format::ResolvedOutput;
use crate::geometry::{Edges, Size};
use crate::pass::Resources;
use crate::recovery::scratch_folder;
use crate::run::Run;
use crate::storage::system;
use probe::measure;
use std::collections::BTreeSet;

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
        let Run { goal, files, settings, .. } = &self.run;
        let auto = self.workload()?;
        let output = files.resolved_output()?;
        let folder = scratch_folder(
            settings.scratch.folder.as_deref(),
            output.as_ref().and_then(ResolvedOutput::file),
        )?;
        let machine = measure(&auto.board, settings, &folder)?;
        let best_k = auto.best_k(&Machine::typical(settings.resources.kernel, &auto.board.rule)).ok();

        let powers = (0..17).map(|power| 1 << power).filter(|k| *k < goal.generations);
        let depths: BTreeSet<u64> =
            powers.chain([goal.generations.max(1)]).chain(settings.k).chain(best_k).collect();
        let fixed = Workload { may_reside: false, ..auto };
        Ok(Plan {
            size: auto.board.size,
            machine,
            estimates: depths.into_iter().map(|k| estimate(&fixed, &machine, k)).collect(),
            recommended: best_k.map(|k| estimate(&auto, &machine, k)),
            free_disk: system::free_space(&folder),
        })
    }

    /// The work of the run, if it were to choose its own k.
    fn workload(&self) -> Result<Workload> {
        let Self { ref run, is_stored, ranks, network } = *self;
        if ranks == 0 || ranks > 1 && network == 0.0 {
            return Err(Error::usage(
                "a plan needs at least one rank, and several need a network rate above 0",
            ));
        }
        run.check()?;
        let board = run.input.open(&run.settings.context(), &std::env::temp_dir())?.board.info;
        if ranks > 1 && board.edges == Edges::Grow {
            return Err(Error::usage(
                "the infinite plane cannot be shared among ranks; give bounded `Input::edges`",
            ));
        }
        let usual = run.settings.workload(board, &run.goal);
        let input_bytes = run.input.path().and_then(|path| path.metadata().ok()).map_or(0, |file| file.len());
        let bits = BitsPerCell {
            input: if is_stored {
                usual.bits.scratch
            } else {
                8.0 * input_bytes as f64 / board.size.cells().max(1) as f64
            },
            output: run
                .files
                .resolved_output()?
                .map_or(0.0, |output| BitsPerCell::of(&*output.encoding.codec)),
            ..usual.bits
        };
        Ok(Workload {
            bits,
            may_reside: ranks == 1 && !run.files.in_place,
            ranks: ranks.min(board.size.height.max(1)),
            network: network.max(1.0),
            ..usual
        })
    }
}

/// An estimate with its memory, which may be more than the run allows.
fn estimate(workload: &Workload, machine: &Machine, k: u64) -> Estimate {
    let window = workload.board.size.row_bytes().saturating_mul(k.saturating_mul(2).saturating_add(1));
    let unlimited =
        Workload { resources: Resources { memory: u64::MAX / 4, ..workload.resources }, ..*workload };
    let pass = match workload.pass_memory(k) {
        Ok(memory) => memory,
        // Laying out a vast window would itself take much memory.
        Err(_) if window >= 1 << 44 => window,
        Err(_) => unlimited.pass_memory(k).unwrap_or(window),
    };
    Estimate { memory: pass.saturating_add(workload.held_bytes(k)), ..workload.estimate(machine, k) }
}
