//! One board in memory, advanced again and again.

use super::advance::advance_to_cells;
use super::builder::Run;
use super::settings::Settings;
use crate::base::{Result, Setting};
use crate::run::engine::Goal;
use crate::step::kernel::CompiledRule;
use crate::step::pass::Workspace;
use crate::step::rows::Cells;
use crate::store::board::{Board, BoardInfo};
use std::fmt;
use std::sync::Arc;

/// A board in memory that can be advanced many times, and looked at or changed in between. It keeps its compiled rule
/// and its window, so that a step of a small board takes microseconds.
///
/// ```
/// use rowlife::{Edges, Input, Run, Size, Soup, Stepper};
/// let soup = Input::soup(Soup::new(Size::new(64, 64), 0.5, 1)?).edges(Edges::Wrap);
/// let mut board = Stepper::open(Run::new(soup))?;
/// while board.cells().population() > 400 {
///     board.advance(1)?;
/// }
/// board.cells_mut().set(32, 32, true)?;
/// board.advance(100)?;
/// # assert!(board.generation() > 101);
/// # Ok::<(), rowlife::Error>(())
/// ```
pub struct Stepper {
    settings: Settings,
    workspace: Workspace,
    /// The compiled rule, which is held so that it stays in the cache of [`CompiledRule::new`].
    _rule: CompiledRule,
    /// The facts of the board. Its size is out of date if the caller has replaced the cells.
    info: BoardInfo,
    cells: Cells,
    notes: Vec<String>,
}

impl fmt::Debug for Stepper {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stepper")
            .field("info", &self.info)
            .field("cells", &self.cells)
            .finish_non_exhaustive()
    }
}

impl Stepper {
    /// Reads a run's input into memory. The run's resources, listener and cancel flag serve for every advance.
    ///
    /// # Errors
    /// If the input cannot be read or is larger than [`Run::memory`], or the run has generations, a region or
    /// outputs.
    pub fn open(run: Run) -> Result<Self> {
        run.check_only("a stepper", &[Setting::K, Setting::Engine])?;
        let Run { input, settings, .. } = run;
        let mut workspace = Workspace::default();
        let first = settings.open(&input)?;
        let (info, cells) = advance_to_cells(&first, &Goal::after(0), &settings, &mut workspace)?;
        let _rule = CompiledRule::new(&info.rule, settings.resources.kernel);
        Ok(Self { notes: first.notes.worded(settings.wording), settings, workspace, _rule, info, cells })
    }

    /// Advances the board by `generations`.
    ///
    /// # Errors
    /// If the run is cancelled, or the infinite plane outgrows [`Run::memory`]. The board is then as it was.
    pub fn advance(&mut self, generations: u64) -> Result<()> {
        let info = BoardInfo { size: self.cells.size(), ..self.info };
        let from = Board::dense(info, Arc::new(self.cells.clone()));
        (self.info, self.cells) =
            advance_to_cells(&from, &Goal::after(generations), &self.settings, &mut self.workspace)?;
        Ok(())
    }

    /// Returns the whole board, or on the infinite plane its bounding box.
    pub fn cells(&self) -> &Cells {
        &self.cells
    }

    /// Returns the cells, to change or replace.
    pub fn cells_mut(&mut self) -> &mut Cells {
        &mut self.cells
    }

    /// Returns the notes on what was left out of the input, or guessed.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Returns the generation reached.
    pub fn generation(&self) -> u64 {
        self.info.generation
    }

    /// Returns the x and y of the top-left cell.
    pub fn origin(&self) -> [i64; 2] {
        self.info.origin.into()
    }

    /// Returns whether the infinite plane is alive outside the cells. False for a bounded board.
    pub fn background(&self) -> bool {
        self.info.background
    }
}
