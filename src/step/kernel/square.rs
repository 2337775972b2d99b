//! A few generations of a 32×32 square: the smallest step of HashLife.

use super::circuit::{Circuit, CircuitOp, CompiledRule};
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
            let [first, last] = [cells[0], cells[N - 1]];
            let above = last.shl(32).or(last.rotate_words_up().shr(32));
            let below = first.shr(32).or(first.rotate_words_down().shl(32));
            cells = circuit.next_between(above, cells, below);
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
