//! An open board: what it is, and where its cells come from.

mod ahead;
mod comments;
mod cone;
mod context;
mod difference;
mod info;
mod known;
mod notes;
mod overlay;
mod passes;
mod paste;
mod pattern;
mod place;
mod raster;

pub(crate) use ahead::read_from;
pub(crate) use comments::Comments;
pub(crate) use cone::light_cone;
pub(crate) use context::Context;
pub(crate) use info::BoardInfo;
pub(crate) use notes::Notes;
pub use overlay::PasteMode;
pub(crate) use passes::OnProgress;
pub(crate) use pattern::{Pattern, PatternInfo};
pub use place::Shade;
pub(crate) use place::{Placement, grid_corner};

use crate::base::{Edges, Error, Point, Region, Result};
use crate::step::rows::{RowBuffer, RowSource, Summary, View};
use crate::step::sparse::{DenseSpans, Emit, Spans, Tree, TreeBuilder};
use known::KnownMoving;
use raster::Rasterised;
use std::sync::Arc;

/// A board whose cells can be read, with all that is known of it.
#[derive(Clone)]
pub(crate) struct Board {
    pub info: BoardInfo,
    pub cells: BoardCells,
    /// Whether, on the infinite plane, the board is known to be its own bounding box.
    pub is_trimmed: bool,
    /// The board's activity, if the pass that made the board has measured it.
    pub activity: Option<f64>,
    /// What moves, if that pass has told it.
    pub moving: Option<KnownMoving>,
    /// The notes on the input, if the board has just been opened from one.
    pub notes: Notes,
    /// The comments of the pattern file, if the board has just been opened from one.
    pub comments: Arc<Comments>,
}

#[derive(Clone)]
pub(crate) enum BoardCells {
    Dense(Arc<dyn RowSource>),
    Sparse {
        spans: Arc<dyn Spans>,
        /// The board's top-left cell, in the spans' own coordinates. The board holds every span.
        corner: Point,
        /// The state of the cells that are in no span.
        blank: bool,
    },
}

impl Board {
    fn new(info: BoardInfo, cells: BoardCells, is_trimmed: bool) -> Self {
        Self {
            info,
            cells,
            is_trimmed,
            activity: None,
            moving: None,
            notes: Notes::default(),
            comments: Arc::default(),
        }
    }

    pub fn dense(info: BoardInfo, rows: Arc<dyn RowSource>) -> Self {
        Self::new(info, BoardCells::Dense(rows), false)
    }

    /// Creates a board from spans of the cells that differ from `blank`. `corner` is its top-left cell, in the
    /// coordinates of the spans. On the infinite plane, `info` must be their bounding box.
    pub fn of_spans(info: BoardInfo, spans: Arc<dyn Spans>, corner: Point, blank: bool) -> Self {
        Self::new(info, BoardCells::Sparse { spans, corner, blank }, true)
    }

    /// Creates a board whose cells will never be read, as when it has none.
    pub fn without_cells(info: BoardInfo) -> Self {
        Self::dense(info, Arc::new(RowBuffer::default()))
    }

    /// Creates a pattern on the infinite plane.
    pub fn of_tree(info: BoardInfo, tree: Tree) -> Result<Self> {
        let info = info.covering(tree.bounds()?);
        Ok(Self::of_spans(info, Arc::new(tree), info.origin, info.background))
    }

    pub fn is_one_shot(&self) -> bool {
        matches!(&self.cells, BoardCells::Dense(rows) if rows.is_one_shot())
    }

    /// Returns whether rows in the middle of the board can be read without reading those above them.
    pub fn can_seek(&self) -> bool {
        matches!(&self.cells, BoardCells::Dense(rows) if !rows.is_one_shot() && !rows.size().is_empty())
    }

    pub fn rows(&self, context: &Context) -> Result<Arc<dyn RowSource>> {
        self.view(self.info.region(), context)
    }

    /// Returns the rows of a region, in the coordinates of `origin`. Past the edges it shows what lies there.
    pub fn view(&self, region: Region, context: &Context) -> Result<Arc<dyn RowSource>> {
        region.size.check()?;
        let whole = Region::new(0, 0, self.info.size);
        let boundary = self.info.boundary();
        let mut region = region.relative_to(self.info.origin);
        let rows = match &self.cells {
            BoardCells::Dense(rows) => rows.clone(),
            BoardCells::Sparse { spans, corner, blank } => {
                // Only what can be seen is painted, since the whole may be vast.
                let inside = region.intersection(whole);
                let part =
                    if inside == region || !(boundary.wraps_x || boundary.wraps_y) { inside } else { whole };
                let part = if part.size.is_empty() { Region::default() } else { part };
                region = region.relative_to(part.corner());
                Arc::new(Rasterised {
                    spans: spans.clone(),
                    region: part.moved_by(*corner),
                    blank: *blank,
                    storage: context.storage.clone(),
                })
            }
        };
        Ok(View::of(rows, region, boundary))
    }

    /// Returns the part that `info` covers, as a board of its own.
    pub fn part(&self, info: BoardInfo, context: &Context) -> Result<Self> {
        self.view(info.region(), context).map(|rows| Self::dense(info, rows))
    }

    /// Returns any region, as a bounded board of its own.
    pub fn cropped(&self, region: Region, context: &Context) -> Result<Self> {
        self.part(BoardInfo { edges: Edges::Dead, background: false, ..self.info.covering(region) }, context)
    }

    /// Returns the cells of any region, alone on the infinite plane.
    pub fn cut_out(&self, region: Region, context: &Context) -> Result<Self> {
        let info = BoardInfo { edges: Edges::Grow, ..self.info.covering(region) };
        let bounds = self.part(info, context)?.summarise(context, &|_| {})?.bounds;
        if bounds.size.is_empty() {
            return Ok(Self::without_cells(info.covering(Region::default())));
        }
        self.part(info.covering(bounds.moved_by(region.corner())), context)
    }

    /// Lends the cells that differ from `blank` as spans, with the region of them that is the board.
    fn with_spans<T>(
        &self,
        blank: bool,
        context: &Context,
        work: impl FnOnce(&dyn Spans, Region) -> Result<T>,
    ) -> Result<T> {
        match self.sparse(blank) {
            Some((spans, region)) => work(spans, region),
            None => work(
                &DenseSpans {
                    source: &*self.rows(context)?,
                    blank,
                    kernel: context.resources.kernel,
                    meter: context.meter(),
                },
                Region::new(0, 0, self.info.size),
            ),
        }
    }

    /// Returns the spans and their region, if the board is held as the cells that differ from `blank`.
    pub fn sparse(&self, blank: bool) -> Option<(&dyn Spans, Region)> {
        match &self.cells {
            BoardCells::Sparse { spans, corner, blank: own } if *own == blank => {
                Some((&**spans, Region::at(*corner, self.info.size)))
            }
            _ => None,
        }
    }

    /// Gives the spans of cells that differ from `blank`, each as long as it can be, measured from the
    /// top-left cell.
    pub fn each_span(&self, blank: bool, context: &Context, emit: Emit<'_>) -> Result<()> {
        if self.info.size.width.max(self.info.size.height) > i64::MAX as u64 {
            return Err(Error::refused("a pattern 2^63 or more cells across can only be kept as .mc"));
        }
        let mut last = (0, 0..0);
        let mut flush =
            |(y, span): (i64, std::ops::Range<i64>)| if span.is_empty() { Ok(()) } else { emit(y, span) };
        self.with_spans(blank, context, |spans, region| {
            spans.each_within(region, &mut |y, span| {
                context.meter().check()?;
                if (y, span.start) == (last.0, last.1.end) {
                    last.1.end = span.end;
                    return Ok(());
                }
                flush(std::mem::replace(&mut last, (y, span)))
            })
        })?;
        flush(last)
    }

    /// Lends the cells that differ from `blank` as a tree in which the top-left cell is at `corner`.
    pub fn with_tree<T>(
        &self,
        blank: bool,
        corner: Point,
        context: &Context,
        work: impl FnOnce(&Tree) -> Result<T>,
    ) -> Result<T> {
        self.with_spans(blank, context, |spans, region| match spans.as_tree() {
            Some(tree) if region.corner() == corner => work(tree),
            _ => work(&TreeBuilder::new(context.resources.memory).build(
                spans,
                region,
                corner,
                context.meter(),
            )?),
        })
    }

    /// Returns the summary, if it can be had without making the board dense.
    pub fn sparse_summary(&self) -> Option<Result<Summary>> {
        let (spans, region) = self.sparse(false).filter(|_| !self.info.background)?;
        Some(spans.as_tree().map_or_else(|| spans.summary(region), |tree| Ok(tree.summary(region))))
    }
}
