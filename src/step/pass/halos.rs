//! Refilling the halos of a batch between two groups.
//!
//! A halo is a copy of columns that another strip owns. If neither strip has written to those columns in a slab, the
//! copy is still right, so quiet cells are not moved even here.

use super::batch::StripBatch;
use super::strips::Strip;
use crate::base::bits::low_bits;
use crate::step::kernel::{Brick, STEP};
use std::ops::DerefMut;

/// A run of a halo's columns that have one owner, and lie in one word of the halo.
pub(super) struct HaloPiece {
    /// The strip whose halo this is, and the first column in its tile.
    pub strip: usize,
    column: usize,
    /// The strip that owns the columns, and the first of them in its tile.
    pub owner: usize,
    owner_column: usize,
    width: usize,
}

/// Returns the pieces of every strip's halos, which come from its neighbours or from round the board.
pub(super) fn cut_halos(strips: &[Strip], wraps_x: bool) -> Vec<HaloPiece> {
    let board_width = strips.last().map_or(0, |strip| strip.own.end);
    let mut pieces = Vec::new();
    for (index, strip) in strips.iter().enumerate() {
        for halo in [0..strip.left_halo, strip.left_halo + strip.own.len()..strip.columns] {
            let mut column = halo.start;
            while column < halo.end {
                let x = strip.left() + column as i64;
                let x = if wraps_x { x.rem_euclid(board_width as i64) } else { x } as usize;
                let owner = strips.partition_point(|strip| strip.own.end <= x);
                let Strip { own, left_halo, .. } = &strips[owner];
                let width = (own.end - x).min(halo.end - column).min(64 - column % 64);
                pieces.push(HaloPiece {
                    strip: index,
                    column,
                    owner,
                    owner_column: x - own.start + left_halo,
                    width,
                });
                column += width;
            }
        }
    }
    pieces
}

impl HaloPiece {
    /// Copies the piece's cells in each slab that has been touched, and the marks of their changes.
    pub fn refill<'a>(&self, strips: &mut [impl DerefMut<Target = StripBatch<'a>>]) {
        let mask = low_bits(self.width) << (self.column % 64);
        let shift = self.owner_column % 64;
        for slab in 0..strips[self.strip].slabs.len() {
            let from = &strips[self.owner].slabs[slab];
            if !from.is_touched && !strips[self.strip].slabs[slab].is_touched {
                continue;
            }
            let bricks: &[Brick] = &from.cells.as_chunks().0[self.owner_column / 64..];
            let [low, high] = [bricks[0], bricks[usize::from(shift + self.width > 64)]];
            let to = &mut strips[self.strip].slabs[slab].cells[self.column / 64 * STEP..][..STEP];
            for row in 0..STEP {
                let cells = low[row] >> shift | high[row] << 1 << (63 - shift);
                to[row] = to[row] & !mask | cells << (self.column % 64) & mask;
            }
        }

        let squares = |column: usize| (column + self.width).div_ceil(8) - column / 8;
        for tier in 0..strips[self.strip].changes.len() {
            let owners = &strips[self.owner].changes[tier];
            if owners.is_empty() {
                continue;
            }
            let mut marks =
                owners.eight(1 + self.owner_column / 8) & low_bits(8 * squares(self.owner_column).min(8));
            if self.column % 8 != self.owner_column % 8 {
                // Each square of the halo lies across two of the owner's.
                let beside = owners.eight(2 + self.owner_column / 8);
                marks |= marks << 8 | beside;
            }
            strips[self.strip].changes[tier]
                .mark(1 + self.column / 8, marks & low_bits(8 * squares(self.column)));
        }
    }
}
