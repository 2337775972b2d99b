//! One board in memory, advanced again and again.

use super::advance::{advance_from, advance_to_cells};
use super::builder::Run;
use super::fate::Fate;
use super::settings::Settings;
use crate::base::{Edges, Point, Result, Setting, Size, reject_if};
use crate::run::engine::{DEFAULT_PERIOD, Goal, Position};
use crate::step::kernel::CompiledRule;
use crate::step::pass::Workspace;
use crate::step::rows::Cells;
use crate::store::board::{Board, BoardInfo, PasteMode};
use std::fmt;
use std::ops::Range;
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
    pub(crate) settings: Settings,
    workspace: Workspace,
    /// The compiled rule, which is held so that it stays in the cache of [`CompiledRule::new`].
    _rule: CompiledRule,
    /// The facts of the board. Its size is out of date if the caller has replaced the cells.
    pub(crate) info: BoardInfo,
    cells: Cells,
    notes: Vec<String>,
}

/// The cycle into which a board has settled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cycle {
    /// The first generation of the cycle.
    pub stable_at: u64,
    /// The generations that the cycle takes.
    pub period: u64,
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
        self.move_to(&self.board(), &Goal::after(generations))
    }

    /// Advances the board until it first repeats, as [`Run::until_stable`] does, or else by `generations`.
    ///
    /// ```
    /// use rowlife::{Input, Run, Stepper};
    /// let mut board = Stepper::open(Run::new(Input::text("b2o$2o$bo!")))?;
    /// let cycle = board.settle(10_000, None)?.unwrap();
    /// assert_eq!((cycle.stable_at, board.generation()), (1103, 1103 + cycle.period));
    /// # Ok::<(), rowlife::Error>(())
    /// ```
    ///
    /// # Errors
    /// If [`advance`](Self::advance) would fail, or `max_period` is too long. The board is then as it was.
    pub fn settle(&mut self, generations: u64, max_period: impl Into<Option<u64>>) -> Result<Option<Cycle>> {
        let longest_period = Some(max_period.into().unwrap_or(DEFAULT_PERIOD));
        let goal = Goal { longest_period, ..Goal::after(generations) };
        goal.check()?;
        self.settings.check_room_to_watch(&goal)?;
        let from = self.board();
        let position = &mut Position::first(from.info, generations)?;
        let goal = Fate::foresee(&from, &goal, &self.settings)?.apply(&goal, position);
        let last = advance_from(position, &from, &goal, &self.settings, &mut self.workspace, &|_| Ok(()))?;
        self.move_to(&last, &Goal::after(0))?;
        Ok(position.stats.period.map(|period| Cycle { stable_at: position.end - period, period }))
    }

    /// Inverts the cell at (`x`, `y`), in the coordinates of the [origin](Self::origin). The place goes round an edge that
    /// wraps, and the infinite plane has room for any.
    ///
    /// # Errors
    /// If the place is beyond an edge that does not wrap, or the bounding box would outgrow [`Run::memory`].
    pub fn flip(&mut self, x: i64, y: i64) -> Result<()> {
        let from = self.board();
        let one_cell = Cells::from_bytes(Size::new(1, 1), &[1])?;
        let cell =
            Board::dense(BoardInfo { size: one_cell.size(), ..BoardInfo::default() }, Arc::new(one_cell));
        let is_within = |wraps: bool, own: Range<i64>, at: i64| wraps || own.contains(&at);
        let (edges, whole) = (from.info.edges, from.info.region());
        let fits =
            is_within(edges.wraps_x(), whole.columns(), x) && is_within(edges.wraps_y(), whole.rows(), y);
        reject_if!(!fits && edges != Edges::Grow, "({x}, {y}) is outside the board, which is {whole}");
        let flipped = from.pasted(&cell, Point::new(x, y), PasteMode::Xor, &self.settings.context())?;
        self.move_to(&flipped, &Goal::after(0))
    }

    fn board(&self) -> Board {
        Board::dense(BoardInfo { size: self.cells.size(), ..self.info }, Arc::new(self.cells.clone()))
    }

    /// Replaces the board with the one that `from` gives at a goal.
    fn move_to(&mut self, from: &Board, goal: &Goal) -> Result<()> {
        (self.info, self.cells) = advance_to_cells(from, goal, &self.settings, &mut self.workspace)?;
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
