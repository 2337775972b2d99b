//! One generation of rows that lie end to end in memory, for work that is too small or too local for a pass.
#![allow(unsafe_code)]

use super::circuit::{Circuit, CircuitOp, Column, CompiledRule, Neighbours};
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
        assert!(stride > 0 && from.len() >= 12 * stride && to.len() == from.len());
        // The last word at which a vector has all its neighbours. Its vector overlaps those before it.
        let last = from.len() - stride - 1 - V::WORDS;
        for at in (stride + 1..=last.min(2 * stride)).step_by(V::WORDS).chain([last]) {
            // SAFETY: the column's vectors start from `stride + 1` to `last`, so a row and a word on each side is there.
            unsafe {
                let (top, to) = (from.as_ptr().add(at - stride).cast::<V>(), to.as_mut_ptr().add(at).cast());
                let rows = (last - at) / stride + 1;
                circuit.step_column(Column::unbroken(Neighbours::AcrossWords, top, to, 8 * stride, rows));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Rule;
    use crate::step::kernel::Kernel;

    #[test]
    fn every_word_that_has_all_its_neighbours_is_stepped_whatever_the_stride() {
        let mut rng = fastrand::Rng::with_seed(1);
        for rule in [Rule::LIFE, "B2-a/S12".parse().unwrap()] {
            for stride in 1..20 {
                let from: Vec<u64> = (0..stride * rng.usize(12..45)).map(|_| rng.u64(..)).collect();
                let next = |cell: usize| {
                    let rows = [cell - 64 * stride, cell, cell + 64 * stride];
                    let nine =
                        rows.iter().flat_map(|at| at - 1..=at + 1).map(|at| from[at / 64] >> (at % 64) & 1);
                    u64::from(rule.next(nine.fold(0, |cells, bit| cells << 1 | bit as usize))) << (cell % 64)
                };
                let inner = stride + 1..from.len() - stride - 1;
                let expected: Vec<u64> =
                    inner.clone().map(|word| (64 * word..64 * word + 64).map(next).sum()).collect();
                for kernel in Kernel::available() {
                    let mut to = vec![0; from.len()];
                    CompiledRule::new(&rule, kernel).step_rows(&from, &mut to, stride);
                    assert_eq!(to[inner.clone()], expected, "{rule} on {kernel}, stride {stride}");
                }
            }
        }
    }
}
