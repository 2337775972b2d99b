//! Eight generations of a patch of 64×64 cells, in registers, and the order in which patches are stored.

use super::circuit::{Circuit, CircuitOp, CompiledRule, Row};
use super::simd::{Kernel, SimdOp, Vector};
use super::tile::{round, undo};
use crate::base::bits::word_of;

/// The generations in one step of a patch. Each spoils one more cell in from every side.
pub(crate) const STEP: usize = 8;

/// Eight rows of one word: a cache line.
pub(crate) type Brick = [u64; STEP];

/// A square of 64×64 cells, with a word for each row.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(crate) struct Patch(pub [u64; 64]);

impl Default for Patch {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl Patch {
    pub const EMPTY: Self = Self([0; 64]);

    pub fn bricks(&self) -> &[Brick] {
        self.0.as_chunks().0
    }

    pub fn bricks_mut(&mut self) -> &mut [Brick] {
        self.0.as_chunks_mut().0
    }
}

/// One step of one patch.
pub(crate) struct PatchStep<'a> {
    pub cells: &'a Patch,
    /// The edge of the board, if the patch crosses one: a mask of the cells on the board, and the state of the others
    /// in each generation.
    pub edges: Option<(&'a Patch, [bool; STEP])>,
    /// The buffer for the cells after each generation. Unless `keeps_all`, only the sixth and the eighth are written.
    pub history: &'a mut [Patch; STEP],
    pub keeps_all: bool,
}

impl CompiledRule {
    pub fn step_patch(&self, step: PatchStep<'_>) {
        self.run(step);
    }
}

impl CircuitOp for PatchStep<'_> {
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

impl PatchStep<'_> {
    /// Steps the patch as `N` vectors. Row `j·N + i` is word `j` of vector `i`, so the rows above and below are whole
    /// vectors, except at the two ends.
    #[inline(always)]
    fn sized<V: Vector, C: Circuit, const N: usize>(self, circuit: &C) {
        let mut cells = load::<V, N>(self.cells);
        let mut inside = [V::splat(0); N];
        if let Some((patch, _)) = self.edges {
            inside = load(patch);
        }
        for (generation, kept) in self.history.iter_mut().enumerate() {
            if let Some((_, outside)) = &self.edges {
                for i in 0..N {
                    cells[i] = inside[i].select(cells[i], V::splat(word_of(outside[generation])));
                }
            }
            let bottom = cells[0].rotate_words_down();
            let mut above = C::Row::within_words(cells[N - 1].rotate_words_up());
            let mut here = C::Row::within_words(cells[0]);
            for pair in 0..N / 2 {
                let i = 2 * pair;
                let below = C::Row::within_words(cells[i + 1]);
                let further = C::Row::within_words(if i + 2 < N { cells[i + 2] } else { bottom });
                [cells[i], cells[i + 1]] = circuit.next_two([above, here, below, further]);
                (above, here) = (below, further);
            }
            if self.keeps_all || generation == STEP - 3 || generation == STEP - 1 {
                store(cells, kept);
            }
        }
    }
}

#[inline(always)]
fn load<V: Vector, const N: usize>(patch: &Patch) -> [V; N] {
    let mut vectors = [V::splat(0); N];
    for (i, vector) in vectors.iter_mut().enumerate() {
        *vector = V::load(&patch.0[i * V::WORDS..]);
    }
    for _ in 0..V::WORDS.ilog2() {
        vectors = round::<V, N, 64>(vectors);
    }
    vectors
}

#[inline(always)]
fn store<V: Vector, const N: usize>(mut vectors: [V; N], patch: &mut Patch) {
    for _ in 0..V::WORDS.ilog2() {
        vectors = undo::<V, N, 64>(vectors);
    }
    for (i, vector) in vectors.iter().enumerate() {
        vector.store(&mut patch.0[i * V::WORDS..]);
    }
}

impl Kernel {
    /// Turns eight rows of whole vectors into a brick for each word.
    pub(crate) fn to_bricks(self, rows: &[u64], bricks: &mut [Brick]) {
        self.run(Bricks::<true> { from: rows, to: bricks.as_flattened_mut() });
    }

    /// Turns bricks back into eight rows. It is the inverse of [`Kernel::to_bricks`].
    pub(crate) fn to_rows(self, bricks: &[Brick], rows: &mut [u64]) {
        self.run(Bricks::<false> { from: bricks.as_flattened(), to: rows });
    }
}

struct Bricks<'a, const FORWARD: bool> {
    from: &'a [u64],
    to: &'a mut [u64],
}

impl<const FORWARD: bool> SimdOp for Bricks<'_, FORWARD> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let words = self.from.len() / STEP;
        for x in (0..words).step_by(V::WORDS) {
            let in_rows = |i: usize| i * words + x;
            let in_bricks = |i: usize| STEP * x + i * V::WORDS;
            let mut vectors = [V::splat(0); STEP];
            for (i, vector) in vectors.iter_mut().enumerate() {
                *vector = V::load(&self.from[if FORWARD { in_rows(i) } else { in_bricks(i) }..]);
            }
            for _ in 0..STEP.ilog2() {
                vectors = if FORWARD { round::<V, STEP, 64>(vectors) } else { undo::<V, STEP, 64>(vectors) };
            }
            for (i, vector) in vectors.iter().enumerate() {
                vector.store(&mut self.to[if FORWARD { in_bricks(i) } else { in_rows(i) }..]);
            }
        }
    }
}
