//! One generation of rows that lie end to end in memory, for work that is too small or too local for a pass.

use super::circuit::{Circuit, CircuitOp, CompiledRule, Row};
use super::simd::Vector;

impl CompiledRule {
    /// Advances rows of `stride` words. The outermost cells on every side are spoiled, and so are the first word of
    /// the second row and the last word of the row before last.
    ///
    /// # Panics
    /// If there are fewer than twelve rows.
    pub fn step_rows(&self, from: &[u64], to: &mut [u64], stride: usize) {
        self.run(FlatStep { from, to, stride });
    }
}

struct FlatStep<'a> {
    from: &'a [u64],
    to: &'a mut [u64],
    stride: usize,
}

impl CircuitOp for FlatStep<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector, C: Circuit>(self, circuit: &C) {
        let Self { from, to, stride } = self;
        let last = from.len() - stride - 1 - V::WORDS;
        for at in (stride + 1..last + V::WORDS).step_by(V::WORDS) {
            // The last vector overlaps the one before it.
            let at = at.min(last);
            let above = row::<V, C>(from, at - stride);
            let below = row::<V, C>(from, at + stride);
            circuit.next(above, row::<V, C>(from, at), below).store(&mut to[at..]);
        }
    }
}

#[inline(always)]
fn row<V: Vector, C: Circuit>(words: &[u64], at: usize) -> C::Row<V> {
    let words = &words[at - 1..][..V::WORDS + 2];
    let centre = V::load(&words[1..]);
    let left = centre.shl(1).or(V::load(words).shr(63));
    let right = centre.shr(1).or(V::load(&words[2..]).shl(63));
    Row::new(left, centre, right)
}
