//! A few generations of a 32×32 square, in registers: the smallest step of HashLife.

use super::circuit::{Circuit, CircuitOp, CompiledRule, Row};
use super::simd::Vector;

impl CompiledRule {
    /// Advances 32 rows of 32 cells. Each generation spoils one more cell in from every side.
    pub fn step_square(&self, rows: &mut [u32; 32], generations: u32) {
        self.run(SquareStep { rows, generations });
    }
}

struct SquareStep<'a> {
    rows: &'a mut [u32; 32],
    generations: u32,
}

impl SquareStep<'_> {
    /// Steps the square as `N` vectors. Row `j·N + i` is half-word `j` of vector `i`, so only the two end vectors
    /// need moving.
    #[inline(always)]
    fn sized<V: Vector, C: Circuit, const N: usize>(self, circuit: &C) {
        let place = |row: usize| row % N * (32 / N) + row / N;
        let mut cells = [V::splat(0); N];
        for (y, row) in self.rows.iter().enumerate() {
            bytemuck::cast_slice_mut(&mut cells)[place(y)] = *row;
        }
        for _ in 0..self.generations {
            let first = cells[0];
            let last = cells[N - 1];
            let mut above = C::Row::within_words(last.shl(32).or(last.rotate_words_up().shr(32)));
            let mut here = C::Row::within_words(first);
            for i in 0..N {
                let below = if i + 1 < N {
                    cells[i + 1]
                } else {
                    first.shr(32).or(first.rotate_words_down().shl(32))
                };
                let below = C::Row::within_words(below);
                cells[i] = circuit.next(above, here, below);
                (above, here) = (here, below);
            }
        }
        for (y, row) in self.rows.iter_mut().enumerate() {
            *row = bytemuck::cast_slice(&cells)[place(y)];
        }
    }
}

impl CircuitOp for SquareStep<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector, C: Circuit>(self, circuit: &C) {
        match V::WORDS {
            8 => self.sized::<V, C, 2>(circuit),
            4 => self.sized::<V, C, 4>(circuit),
            2 => self.sized::<V, C, 8>(circuit),
            _ => self.sized::<V, C, 16>(circuit),
        }
    }
}
