//! Finding out whether a circuit really computes its rule.
#![allow(unsafe_code)]

use super::column::{Circuit, CircuitOp, Column, Neighbours};
use super::jit::MOST_ROWS;
use crate::base::Rule;
use crate::step::kernel::simd::Vector;
use std::array::from_fn;

/// The rows that the check makes, which are enough to take more than one call of machine code.
const ROWS: usize = MOST_ROWS + 3;

/// The words in a row. Each group of four bits is a *lane* of three cells, and there is a lane for each neighbourhood.
const WORDS: usize = 512 / 16;

/// The middle cell of each lane.
const MIDDLES: u64 = 0x2222_2222_2222_2222;

/// Returns three cells of a row, with the left one in the highest bit. Any three rows in succession make a different
/// neighbourhood in each lane.
fn cells(y: usize, lane: usize) -> usize {
    (lane >> (y % 3 * 3) ^ (y / 3)) & 7
}

fn row(lanes: impl Fn(usize) -> u8) -> [u64; WORDS] {
    from_fn(|word| (0..16).map(|i| u64::from(lanes(16 * word + i)) << (4 * i)).sum())
}

/// Runs a circuit on all 512 neighbourhoods, in every row of a column and with each kind of [`Neighbours`].
pub(super) struct Check {
    from: [[u64; WORDS]; ROWS + 2],
    expected: [[u64; WORDS]; ROWS],
}

impl Check {
    pub fn of(rule: &Rule) -> Self {
        let next = |y, lane| rule.next(cells(y, lane) << 6 | cells(y + 1, lane) << 3 | cells(y + 2, lane));
        Self {
            from: from_fn(|y| row(|lane| (cells(y, lane) as u8).reverse_bits() >> 5)),
            expected: from_fn(|y| row(|lane| u8::from(next(y, lane)) << 1)),
        }
    }

    #[inline(always)]
    fn passes<V: Vector>(&self, circuit: &impl Circuit, neighbours: Neighbours, word: usize) -> bool {
        let mut from = [[V::splat(0); 3]; ROWS + 2];
        for (three, row) in from.iter_mut().zip(&self.from) {
            // SAFETY: a vector of the row, which has its neighbours within it.
            *three = unsafe { Neighbours::WithinWords.read(row[word..][..V::WORDS].as_ptr().cast()) };
        }
        let mut to = [[V::splat(0); 3]; ROWS];
        let top = from.as_ptr().cast::<V>().wrapping_add(1);
        let column = Column::unbroken(neighbours, top, to.as_mut_ptr().cast(), size_of::<[V; 3]>(), ROWS);
        // SAFETY: the column is the middle one of three, and the results go to another array.
        unsafe { circuit.step_column(column) };
        to.iter().zip(&self.expected).all(|([made, ..], expected)| {
            made.words().iter().zip(&expected[word..]).all(|(made, expected)| made & MIDDLES == *expected)
        })
    }
}

impl CircuitOp for &Check {
    /// Whether every result was right.
    type Output = bool;

    #[inline(always)]
    fn run<V: Vector, C: Circuit>(self, circuit: &C) -> bool {
        let mut is_right = true;
        for neighbours in Neighbours::ALL {
            for word in (0..WORDS).step_by(V::WORDS) {
                is_right &= self.passes::<V>(circuit, neighbours, word);
            }
        }
        is_right
    }
}
