//! Finding out what rule a circuit really computes.

use super::{Circuit, CircuitOp, Row};
use crate::base::Rule;
use crate::step::kernel::simd::Vector;

/// The state of each of the nine cells, from SE back to NW, in each of the 512 neighbourhoods.
const CELLS: [[u64; 8]; 9] = {
    let mut cells = [[0; 8]; 9];
    let mut i = 0;
    while i < 9 * 512 {
        let cell = i / 512;
        let neighbourhood = i % 512;
        cells[cell][neighbourhood / 64] |= (neighbourhood as u64 >> cell & 1) << (neighbourhood % 64);
        i += 1;
    }
    cells
};

/// Runs a circuit on every neighbourhood, each in a bit of its own.
pub(super) struct Truth;

impl CircuitOp for Truth {
    type Output = Rule;

    #[inline(always)]
    fn run<V: Vector, C: Circuit>(self, circuit: &C) -> Rule {
        let mut table = [0; 8];
        for word in (0..8).step_by(V::WORDS) {
            let next = circuit.next(row::<V, C>(6, word), row::<V, C>(3, word), row::<V, C>(0, word));
            next.store(&mut table[word..]);
        }
        Rule::from_table(table)
    }
}

/// Returns three cells of a row, for the neighbourhoods that start at `word`. `right` is the number of the rightmost
/// cell.
#[inline(always)]
fn row<V: Vector, C: Circuit>(right: usize, word: usize) -> C::Row<V> {
    Row::new(
        V::load(&CELLS[right + 2][word..]),
        V::load(&CELLS[right + 1][word..]),
        V::load(&CELLS[right][word..]),
    )
}
