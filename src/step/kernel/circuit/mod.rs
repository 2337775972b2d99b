//! Circuits: the logic gates that compute a rule on three rows, with one cell in each bit.

mod check;
mod compiled_rule;
#[cfg(target_arch = "x86_64")]
mod jit;
mod life;
mod multiplexers;
#[cfg(target_arch = "x86_64")]
mod synthesis;
mod totalistic;

pub(crate) use compiled_rule::CompiledRule;

use super::simd::Vector;

pub(super) trait Circuit {
    type Row<V: Vector>: Row<V>;

    /// Whether two copies of the circuit fit in the registers together.
    const IS_SMALL: bool;

    /// Returns the next generation of `here`.
    fn next<V: Vector>(&self, above: Self::Row<V>, here: Self::Row<V>, below: Self::Row<V>) -> V;

    /// Returns the next generation of the middle two of four rows.
    #[inline(always)]
    fn next_two<V: Vector>(&self, [a, b, c, d]: [Self::Row<V>; 4]) -> [V; 2] {
        [self.next(a, b, c), self.next(b, c, d)]
    }
}

/// Work that is written once for every circuit and every kind of vector.
pub(crate) trait CircuitOp {
    type Output;
    /// Does the work. Implementations are `inline(always)`.
    fn run<V: Vector, C: Circuit>(self, circuit: &C) -> Self::Output;
}

/// The values that a circuit computes once from three cells of a row, and keeps in registers for its three uses.
pub(super) trait Row<V: Vector>: Copy {
    fn new(left: V, centre: V, right: V) -> Self;

    /// Prepares rows that each lie within one word, so that the cells at their ends are spoiled.
    #[inline(always)]
    fn within_words(rows: V) -> Self {
        Self::new(rows.shl(1), rows, rows.shr(1))
    }
}

impl<V: Vector> Row<V> for [V; 3] {
    #[inline(always)]
    fn new(left: V, centre: V, right: V) -> Self {
        [left, centre, right]
    }
}

/// The middle cell of three, and their sum in binary.
#[derive(Clone, Copy)]
pub(super) struct Summed<V> {
    pub centre: V,
    pub ones: V,
    pub twos: V,
}

impl<V: Vector> Row<V> for Summed<V> {
    #[inline(always)]
    fn new(left: V, centre: V, right: V) -> Self {
        let (ones, twos) = V::add3(left, right, centre);
        Self { centre, ones, twos }
    }
}

impl<V: Vector> Summed<V> {
    /// Returns the sum of all nine cells, as digits worth 1, 2, 2 and 4.
    #[inline(always)]
    pub fn nine(above: Self, here: Self, below: Self) -> [V; 4] {
        let (odd, carry) = V::add3(above.ones, here.ones, below.ones);
        let (twos, fours) = V::add3(above.twos, here.twos, below.twos);
        [odd, carry, twos, fours]
    }
}
