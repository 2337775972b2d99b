//! What a pass has learnt of the board that it made.

use super::{Board, BoardCells, BoardInfo};
use crate::base::Edges;
use crate::step::pass::Moving;
use crate::step::rows::RowSource;
use std::sync::{Arc, Weak};

/// What moves on one board. It would give wrong cells on any other, so it names the cells and the facts that it is of.
#[derive(Clone)]
pub(crate) struct KnownMoving {
    moving: Moving,
    cells: Weak<dyn RowSource>,
    info: BoardInfo,
}

impl Board {
    /// Records what moves on the board.
    pub fn knowing(self, moving: Option<Moving>) -> Self {
        let BoardCells::Dense(cells) = &self.cells else { return self };
        let moving =
            moving.map(|moving| KnownMoving { moving, cells: Arc::downgrade(cells), info: self.info });
        Self { moving, ..self }
    }

    /// Returns what moves in `frame`, if that is known and the frame behaves as the board does. Only on the infinite
    /// plane may it be another rectangle.
    pub fn moving_in(&self, frame: BoardInfo) -> Option<Moving> {
        let (BoardCells::Dense(cells), Some(known)) = (&self.cells, &self.moving) else { return None };
        let is_of_this_board = known.info == self.info && Weak::ptr_eq(&known.cells, &Arc::downgrade(cells));
        let holds_board = frame.region().intersection(self.info.region()) == self.info.region();
        let is_alike = frame == self.info
            || frame.edges == Edges::Grow && holds_board && frame == self.info.covering(frame.region());
        (is_of_this_board && is_alike).then(|| known.moving.seen_from(frame.origin.minus(self.info.origin)))
    }
}
