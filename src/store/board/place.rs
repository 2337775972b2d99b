//! Putting what a file holds on the board that was asked for.

use super::Board;
use super::context::Context;
use super::info::BoardInfo;
use super::pattern::Pattern;
use crate::base::{Edges, Error, FURTHEST_PLACEMENT, Point, Region, Result, Rule, Size, say};
use crate::step::rows::{Boundary, RowSource, View, load};
use bytesize::ByteSize;
use std::sync::Arc;

/// What the user may say about a board, over what its file says.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Placement {
    pub size: Option<Size>,
    pub at: Option<Point>,
    pub tile: bool,
    pub rule: Option<Rule>,
    pub edges: Option<Edges>,
    pub alive: Option<Shade>,
}

/// One of the two colours of an image, for [`Input::alive`](crate::Input::alive).
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive, parse_err_ty = Error, parse_err_fn = unknown_shade)]
pub enum Shade {
    /// The lighter colour, which is alive in a [`Picture`](crate::Picture).
    White,
    /// The darker colour.
    Black,
}

fn unknown_shade(text: &str) -> Error {
    Error::usage(format!(
        "unknown colour `{text}`; use white for the lighter of the two, or black for the darker"
    ))
}

impl Placement {
    pub fn check(&self) -> Result<()> {
        let is_far = self.at.is_some_and(|at| !at.is_within(FURTHEST_PLACEMENT));
        if is_far || self.size.is_some_and(Size::is_empty) {
            return Err(Error::usage(
                "a board needs at least one cell, and a position must be within 2^61 of (0, 0)",
            ));
        }
        self.size.map(Size::check).transpose().map(drop)
    }

    pub fn pattern(&self, pattern: Pattern, context: &Context) -> Result<Board> {
        let Pattern { info: stated, bounds, .. } = pattern;
        let own_edges = stated.grid.map(|(_, edges)| edges).or(self.size.map(|_| Edges::Dead));
        let edges = self.edges.or(own_edges).unwrap_or(Edges::Grow);
        let board = |region: Region, origin: Point, edges: Edges| {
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
            Board::of_spans(info, pattern.spans.clone(), region.corner(), stated.blank)
        };
        if self.tile {
            return self.tiled(board(pattern.frame(), Point::ZERO, Edges::Dead), edges, context);
        }
        let size = self.size.or(stated.grid.map(|(size, _)| size));
        let offset = self.offset(&pattern, size);
        if let Some(size) = size {
            check_fit(bounds.moved_by(offset), size)?;
        }
        match size {
            _ if edges == Edges::Grow && bounds.size.is_empty() => Ok(board(bounds, Point::ZERO, edges)),
            _ if edges == Edges::Grow => Ok(board(bounds, bounds.corner().plus(offset), edges)),
            Some(size) => Ok(board(Region::new(0, 0, size).relative_to(offset), Point::ZERO, edges)),
            None if self.at.is_some() || pattern.frame().size.is_empty() => {
                Err(Error::usage(say!["a board with {edges} edges needs a size"; "give " Size]))
            }
            None => Ok(board(pattern.frame(), Point::ZERO, edges)),
        }
    }

    /// Returns where a pattern's (0, 0) goes: from the top-left cell of a board of `size`, or on the infinite plane.
    fn offset(&self, pattern: &Pattern, size: Option<Size>) -> Point {
        match (self.at, pattern.info.position, size) {
            (Some(at), ..) => at.minus(pattern.frame().corner()),
            (None, position, None) => position.unwrap_or_default(),
            (None, Some(position), Some(size)) => position.minus(grid_corner(size)),
            (None, None, Some(size)) => {
                let fits =
                    |region: &Region| region.size.width <= size.width && region.size.height <= size.height;
                // Golly centres by the header, and puts a pattern that has none in the corner.
                let centred = match self.size {
                    Some(_) => Some(pattern.frame()).filter(fits).or(Some(pattern.bounds)),
                    None => pattern.declared().filter(fits),
                };
                centred.map_or(Point::ZERO, |region| centring(region.size, size).minus(region.corner()))
            }
        }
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
            let corner = self.at.unwrap_or(centring(own.size, size));
            check_fit(Region::at(corner, own.size), size)?;
            rows = View::of(
                rows,
                Region::new(0, 0, size).relative_to(corner),
                Boundary::uniform(own.background),
            );
            board.info = board.info.covering(Region::new(0, 0, size));
        } else if let Some(at) = self.at {
            board.info.origin = at;
        }
        if board.info.size.is_empty() && edges != Edges::Grow {
            return Err(Error::usage(
                say!["the universe is empty"; "give " Size " for a board with {edges} edges"],
            ));
        }
        let info = BoardInfo { edges, background: own.background && edges == Edges::Grow, ..board.info };
        // A board of the infinite plane was trimmed before it was stored.
        Ok(Board {
            is_trimmed: own.edges == Edges::Grow && info.size == own.size,
            ..Board::dense(info, rows)
        })
    }

    fn tiled(&self, tile: Board, edges: Edges, context: &Context) -> Result<Board> {
        let size =
            self.size.ok_or_else(|| Error::usage(say![Tile " needs " Size ", for the board to fill"]))?;
        if tile.info.size.is_empty() {
            return Err(Error::data("there is nothing to tile: the pattern is empty and has no size"));
        }
        if tile.info.size.packed_bytes() > context.resources.memory {
            return Err(Error::out_of_memory(
                say!["a tile of " (tile.info.size) " does not fit the " (ByteSize(context.resources.memory)) " allowed"; "raise " Memory],
            ));
        }
        let rows: Arc<dyn RowSource> = Arc::new(load(&*tile.rows(context)?, context.resources.kernel)?);
        let region = Region::new(0, 0, size);
        let rows = View::of(
            rows,
            region.relative_to(self.at.unwrap_or_default()),
            Boundary { wraps_x: true, wraps_y: true, alive: false },
        );
        Ok(Board::dense(BoardInfo { edges, background: false, ..tile.info.covering(region) }, rows))
    }
}

/// Returns where Golly puts the top-left cell of `inner` within `outer`. It rounds each half down.
fn centring(inner: Size, outer: Size) -> Point {
    grid_corner(inner).minus(grid_corner(outer))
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
    Err(Error::data(say![
        "its {own} cells reach outside the {size} board, by {outside}";
        "give a larger " Size ", or place it with " At
    ]))
}

/// Returns a bounded grid's top-left cell.
pub(crate) fn grid_corner(size: Size) -> Point {
    Point::new(-((size.width / 2) as i64), -((size.height / 2) as i64))
}
