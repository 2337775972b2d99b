//! Sets of neighbourhoods.

use crate::base::bits;
use std::array::from_fn;
use std::ops::{BitAnd, BitOr, BitXor, Not};

/// A set of the 512 neighbourhoods, such as those in which a signal is 1. They are numbered as in a rule's table.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Truth(pub [u64; 8]);

impl Truth {
    pub const NONE: Self = Self([0; 8]);

    pub fn of(contains: impl Fn(usize) -> bool) -> Self {
        Self(bits::from_fn(contains))
    }

    pub fn contains(&self, cells: usize) -> bool {
        self.0[cells / 64] >> (cells % 64) & 1 == 1
    }

    pub fn is_empty(self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    pub fn len(self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    /// Returns one neighbourhood of the set, if it has any. Which one depends on `seed`.
    pub fn any(&self, seed: usize) -> Option<usize> {
        let word = (0..8).map(|i| (seed + i) % 8).find(|word| self.0[*word] != 0)?;
        let turn = (seed / 8 % 64) as u32;
        Some(64 * word + (self.0[word].rotate_right(turn).trailing_zeros() + turn) as usize % 64)
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident),*) => {$(
        impl $operator for Truth {
            type Output = Self;
            fn $method(self, other: Self) -> Self {
                Self(from_fn(|word| self.0[word].$method(other.0[word])))
            }
        }
    )*};
}
operators!(BitAnd bitand, BitOr bitor, BitXor bitxor);

impl Not for Truth {
    type Output = Self;
    fn not(self) -> Self {
        Self(self.0.map(Not::not))
    }
}

/// A function that is still to be made: the neighbourhoods in which it is 1, and those in which it is 0. In all others
/// its value does not matter.
#[derive(Clone, Copy)]
pub(super) struct Goal {
    pub on: Truth,
    pub off: Truth,
}

impl Goal {
    pub fn exactly(on: Truth) -> Self {
        Self { on, off: !on }
    }

    /// Returns the part of the goal that lies in `part`.
    pub fn within(self, part: Truth) -> Self {
        Self { on: self.on & part, off: self.off & part }
    }

    pub fn with(self, other: Self) -> Self {
        Self { on: self.on | other.on, off: self.off | other.off }
    }

    pub fn negated(self) -> Self {
        Self { on: self.off, off: self.on }
    }

    /// Returns whether no constant meets the goal.
    pub fn is_mixed(&self) -> bool {
        !self.on.is_empty() && !self.off.is_empty()
    }
}
