//! A few generations of one square of 64×64 cells: the step of a census.

use super::circuit::{Circuit, CircuitOp, CompiledRule};
use super::simd::{Vector, unzip_all, zip_all};

/// A square of 64×64 cells, with a word for each row.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(crate) struct BitmapRows(pub [u64; 64]);

impl CompiledRule {
    /// Fills `history` with the generations after `cells`. Each spoils one more cell in from every side.
    pub fn step_bitmap(&self, cells: &[u64; 64], history: &mut [BitmapRows]) {
        self.run(BitmapStep { cells, history });
    }
}

struct BitmapStep<'a> {
    cells: &'a [u64; 64],
    history: &'a mut [BitmapRows],
}

impl CircuitOp for BitmapStep<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector, C: Circuit>(self, circuit: &C) {
        match V::WORDS {
            8 => self.sized::<V, C, 8>(circuit),
            4 => self.sized::<V, C, 16>(circuit),
            2 => self.sized::<V, C, 32>(circuit),
            _ => self.sized::<V, C, 64>(circuit),
        }
    }
}

impl BitmapStep<'_> {
    /// Steps the square as `N` vectors. Row `j·N + i` is word `j` of vector `i`, so the rows above and below are whole
    /// vectors, except at the two ends.
    #[inline(always)]
    fn sized<V: Vector, C: Circuit, const N: usize>(self, circuit: &C) {
        let mut cells = load::<V, N>(self.cells);
        for kept in self.history {
            cells = circuit.next_between(cells[N - 1].rotate_words_up(), cells, cells[0].rotate_words_down());
            store(cells, &mut kept.0);
        }
    }
}

#[inline(always)]
fn load<V: Vector, const N: usize>(rows: &[u64; 64]) -> [V; N] {
    let mut vectors = [V::splat(0); N];
    for (i, vector) in vectors.iter_mut().enumerate() {
        *vector = V::load(&rows[i * V::WORDS..]);
    }
    zip_all(vectors)
}

#[inline(always)]
fn store<V: Vector, const N: usize>(vectors: [V; N], rows: &mut [u64; 64]) {
    for (i, vector) in unzip_all(vectors).iter().enumerate() {
        vector.store(&mut rows[i * V::WORDS..]);
    }
}
