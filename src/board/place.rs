//! Putting what a file holds on the board that was asked for.

use super::context::Context;
use super::info::BoardInfo;
use super::pattern::Pattern;
use super::{Board, Cells};
use crate::error::{Error, Result};
use crate::geometry::{Edges, Region, Size};
use crate::rows::{Boundary, MemoryBoard, RowSource, View};
use crate::rule::Rule;
use std::sync::Arc;

/// What the user may say about a board, over what its file says.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Placement {
    pub size: Option<Size>,
    pub at: Option<[i64; 2]>,
    pub tile: bool,
    pub rule: Option<Rule>,
    pub edges: Option<Edges>,
}

impl Placement {
    pub fn check(&self) -> Result<()> {
        let is_far = self.at.is_some_and(|at| at.iter().any(|at| at.unsigned_abs() > 1 << 61));
        if is_far || self.size.is_some_and(Size::is_empty) {
            return Err(Error::usage(
                "a board needs at least one cell, and a position must be within 2^61 of (0, 0)",
            ));
        }
        self.size.map(Size::check).transpose().map(drop)
    }

    pub fn pattern(&self, pattern: Pattern, context: &Context) -> Result<Board> {
        let Pattern { info: stated, spans, bounds } = pattern;
        let declared = stated.size.filter(|size| !size.is_empty()).map(|size| Region::new(0, 0, size));
        // The pattern's own rectangle, margins included.
        let frame = declared.unwrap_or_default().union(bounds);
        let own_edges = stated.grid.map(|(_, edges)| edges).or(self.size.map(|_| Edges::Dead));
        let edges = self.edges.or(own_edges).unwrap_or(Edges::Grow);
        let board = |region: Region, origin: [i64; 2], edges: Edges| {
            let rule = self.rule.unwrap_or(stated.rule);
            let background = stated.blank && edges == Edges::Grow;
            let info = BoardInfo {
                size: region.size,
                generation: stated.generation,
                rule,
                edges,
                origin,
                background,
            };
            Board {
                info,
                cells: Cells::Sparse { spans: spans.clone(), corner: region.corner(), blank: stated.blank },
            }
        };
        if self.tile {
            return self.tiled(board(frame, [0, 0], Edges::Dead), edges, context);
        }
        let size = self.size.or(stated.grid.map(|(size, _)| size));
        // Where the pattern's (0, 0) goes: from a board's top-left cell, or on the infinite plane.
        let [x, y] = match (self.at, stated.position, size) {
            (Some([x, y]), ..) => [x.saturating_sub(frame.x), y.saturating_sub(frame.y)],
            (None, position, None) => position.unwrap_or_default(),
            (None, Some(position), Some(size)) => {
                Region::default().moved_by(position).relative_to(grid_corner(size)).corner()
            }
            (None, None, Some(size)) => {
                let fits =
                    |region: &Region| region.size.width <= size.width && region.size.height <= size.height;
                // Golly centres by the header, and puts a pattern that has none in the corner.
                let centred = if self.size.is_some() {
                    Some(frame).filter(fits).or(Some(bounds))
                } else {
                    declared.filter(fits)
                };
                centred.map_or([0, 0], |region| {
                    Region::default()
                        .moved_by(centring(region.size, size))
                        .relative_to(region.corner())
                        .corner()
                })
            }
        };
        if let Some(size) = size {
            check_fit(bounds.moved_by([x, y]), size)?;
        }
        let placed = match size {
            _ if edges == Edges::Grow && bounds.size.is_empty() => board(bounds, [0, 0], edges),
            _ if edges == Edges::Grow => board(bounds, bounds.moved_by([x, y]).corner(), edges),
            Some(size) => board(Region::new(0, 0, size).relative_to([x, y]), [0, 0], edges),
            None if self.at.is_some() || frame.size.is_empty() => {
                return Err(Error::usage(format!("give --size for a board with {edges} edges")));
            }
            None => board(frame, [0, 0], edges),
        };
        Ok(placed)
    }

    pub fn dense(&self, mut board: Board, context: &Context) -> Result<Board> {
        let own = board.info;
        let size =
            self.size.filter(|size| *size != own.size || own.edges == Edges::Grow || self.at.is_some());
        let edges = self.edges.unwrap_or(if own.edges == Edges::Grow && size.is_some() {
            Edges::Dead
        } else {
            own.edges
        });
        board.info.rule = self.rule.unwrap_or(own.rule);
        if self.tile {
            return self.tiled(board, edges, context);
        }
        let mut rows = board.rows(context)?;
        if let Some(size) = size {
            let [x, y] = self.at.unwrap_or(centring(own.size, size));
            check_fit(Region::new(x, y, own.size), size)?;
            rows = View::of(
                rows,
                Region::new(0, 0, size).relative_to([x, y]),
                Boundary::uniform(own.background),
            );
            board.info = board.info.covering(Region::new(0, 0, size));
        } else if let Some(at) = self.at {
            board.info.origin = at;
        }
        if board.info.size.is_empty() && edges != Edges::Grow {
            return Err(Error::usage(format!(
                "the universe is empty; give --size for a board with {edges} edges"
            )));
        }
        Ok(Board::dense(
            BoardInfo { edges, background: own.background && edges == Edges::Grow, ..board.info },
            rows,
        ))
    }

    fn tiled(&self, tile: Board, edges: Edges, context: &Context) -> Result<Board> {
        let size = self.size.ok_or_else(|| Error::usage("--tile needs --size, for the board to fill"))?;
        if tile.info.size.is_empty() {
            return Err(Error::data("there is nothing to tile: the pattern is empty and has no size"));
        }
        if tile.info.size.packed_bytes() > context.resources.memory {
            return Err(Error::refused(format!(
                "a tile of {} does not fit the memory allowed; raise --memory",
                tile.info.size
            )));
        }
        let rows: Arc<dyn RowSource> =
            Arc::new(MemoryBoard::load(&*tile.rows(context)?, context.resources.kernel)?);
        let region = Region::new(0, 0, size);
        let rows = View::of(
            rows,
            region.relative_to(self.at.unwrap_or_default()),
            Boundary { wraps_x: true, wraps_y: true, alive: false },
        );
        Ok(Board::dense(BoardInfo { edges, background: false, ..tile.info.covering(region) }, rows))
    }
}

/// Where Golly puts the top-left cell of `inner` within `outer`. It rounds each half down.
fn centring(inner: Size, outer: Size) -> [i64; 2] {
    Region::default().moved_by(grid_corner(inner)).relative_to(grid_corner(outer)).corner()
}

fn check_fit(cells: Region, size: Size) -> Result<()> {
    let past = |end: i64, side: u64| end.saturating_sub_unsigned(side);
    let sides = [
        (cells.x.saturating_neg(), "left"),
        (cells.y.saturating_neg(), "top"),
        (past(cells.columns().end, size.width), "right"),
        (past(cells.rows().end, size.height), "bottom"),
    ];
    let outside: Vec<_> = sides
        .iter()
        .filter(|(by, _)| *by > 0)
        .map(|(by, side)| format!("{by} past the {side} edge"))
        .collect();
    if outside.is_empty() || cells.size.is_empty() {
        return Ok(());
    }
    let own = cells.size;
    let outside = outside.join(" and ");
    Err(Error::data(format!(
        "its {own} cells reach outside the {size} board, by {outside}; give a larger --size, or place it with --at"
    )))
}

/// A bounded grid's top-left cell.
pub(crate) fn grid_corner(size: Size) -> [i64; 2] {
    [size.width, size.height].map(|side| -((side / 2) as i64))
}
