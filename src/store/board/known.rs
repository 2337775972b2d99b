//! What a pass has learnt of the board that it made.

use super::{Board, BoardCells, BoardInfo, Context};
use crate::base::{Edges, Phase, Result};
use crate::step::pass::{Moving, PassSpec};
use crate::step::rows::RowSource;
use crate::step::settled;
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

    /// Returns a period of the whole board, if what is known to move proves that it has [`settled`].
    pub fn period(&self, context: &Context) -> Result<Option<u64>> {
        let spec = PassSpec { moving: self.moving_in(self.info), ..self.info.pass(0, context.resources) };
        let (rows, meter) = (self.rows(context)?, context.meter());
        meter.time(Phase::Decode, || settled::period(&spec, &rows, meter))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::{Region, Rule, Size};
    use crate::step::rows::Soup;

    #[test]
    fn what_moves_is_given_only_for_the_very_board_on_which_it_was_found() {
        for edges in [Edges::Dead, Edges::Grow] {
            let info = BoardInfo { size: Size::new(64, 64), edges, ..BoardInfo::default() };
            let cells = || Arc::new(Soup::new(info.size, 0.5, 0).unwrap());
            let board = Board::dense(info, cells()).knowing(Some(Moving::new(Vec::new())));
            assert!(board.moving_in(info).is_some());
            assert_eq!(
                board.moving_in(info.covering(info.region().padded(8))).is_some(),
                edges == Edges::Grow
            );
            assert!(board.moving_in(info.covering(Region::new(0, 0, Size::new(64, 32)))).is_none());

            let high_life: Rule = "B36/S23".parse().unwrap();
            for info in [
                info.after(1),
                BoardInfo { rule: high_life, ..info },
                BoardInfo { edges: Edges::Wrap, ..info },
            ] {
                assert!(Board { info, ..board.clone() }.moving_in(info).is_none());
            }
            assert!(Board { cells: BoardCells::Dense(cells()), ..board }.moving_in(info).is_none());
        }
    }
}
