//! Cells in *bricks*: turning rows into bricks and back, and reading and writing the patches that lie among them.
//!
//! A brick is one word of each of eight rows, and fills a cache line. A patch therefore touches two lines for every
//! eight rows, where plain rows would take one each.

use super::patch::STEP;
use super::simd::{Kernel, SimdOp, Vector};

/// Eight rows of one word.
pub(crate) type Brick = [u64; STEP];

/// Where a patch lies in some slabs, each of which is a row of bricks.
#[derive(Clone, Copy)]
pub(crate) struct Patch {
    /// The columns that the patch makes, as a mask of its 64.
    pub own: u64,
    /// The number of bytes in a row before the patch's own. Its left margin is the last of those.
    pub square: u16,
    /// The number of the slab that is the patch's top margin, and the number of slabs that it makes.
    pub top: u8,
    pub slabs: u8,
}

impl Patch {
    /// Returns the two bricks of a slab that the patch's columns lie in, and its first column in the first of them. A
    /// slab is a ring of `words` bricks, which is a power of two.
    #[inline(always)]
    fn place(self, words: usize) -> ([usize; 2], u32) {
        let left = usize::from(self.square).wrapping_sub(1);
        ([(left / 8) & (words - 1), (left / 8 + 1) & (words - 1)], 8 * (left % 8) as u32)
    }
}

impl Kernel {
    /// Turns eight rows of whole vectors into a brick for each word.
    pub(crate) fn to_bricks(self, rows: &[u64], bricks: &mut [Brick]) {
        self.run(Transposition::<true> { from: rows, to: bricks.as_flattened_mut() });
    }

    /// Turns bricks back into eight rows. It is the inverse of [`Kernel::to_bricks`].
    pub(crate) fn to_rows(self, bricks: &[Brick], rows: &mut [u64]) {
        self.run(Transposition::<false> { from: bricks.as_flattened(), to: rows });
    }

    /// Copies a bundle of patches into `rows`, with their margins. There must be a patch for each word of a vector,
    /// and all must be of one height.
    pub(crate) fn read_patches(self, slabs: &[&mut [Brick]], bundle: &[Patch], rows: &mut [u64]) {
        self.run(ReadPatches { slabs, bundle, rows });
    }

    /// Copies the own cells of a bundle from `rows`, which have margins, back into the slabs.
    pub(crate) fn write_patches(self, rows: &[u64], bundle: &[Patch], slabs: &mut [&mut [Brick]]) {
        self.run(WritePatches { rows, bundle, slabs });
    }
}

struct Transposition<'a, const TO_BRICKS: bool> {
    from: &'a [u64],
    to: &'a mut [u64],
}

impl<const TO_BRICKS: bool> SimdOp for Transposition<'_, TO_BRICKS> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let words = self.from.len() / STEP;
        for x in (0..words).step_by(V::WORDS) {
            let in_rows = |i: usize| i * words + x;
            let in_bricks = |i: usize| STEP * x + i * V::WORDS;
            let mut vectors = [V::splat(0); STEP];
            for (i, vector) in vectors.iter_mut().enumerate() {
                *vector = V::load(&self.from[if TO_BRICKS { in_rows(i) } else { in_bricks(i) }..]);
            }
            vectors = if TO_BRICKS { V::rows_to_bricks(vectors) } else { V::bricks_to_rows(vectors) };
            for (i, vector) in vectors.iter().enumerate() {
                vector.store(&mut self.to[if TO_BRICKS { in_bricks(i) } else { in_rows(i) }..]);
            }
        }
    }
}

struct ReadPatches<'a, 's> {
    slabs: &'a [&'s mut [Brick]],
    bundle: &'a [Patch],
    rows: &'a mut [u64],
}

impl SimdOp for ReadPatches<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let parts = STEP / V::WORDS;
        let words = self.slabs[1].len();
        let rows = bytemuck::cast_slice_mut::<_, V>(self.rows);
        for (slab, rows) in rows.as_chunks_mut::<STEP>().0.iter_mut().enumerate() {
            let mut bricks = [V::splat(0); STEP];
            for (i, patch) in self.bundle[..V::WORDS].iter().enumerate() {
                let ([low, high], shift) = patch.place(words);
                let slab = &self.slabs[usize::from(patch.top) + slab];
                for part in 0..parts {
                    let at = part * V::WORDS;
                    bricks[i * parts + part] =
                        V::load(&slab[low][at..]).shr(shift).or(V::load(&slab[high][at..]).shl(64 - shift));
                }
            }
            *rows = V::bricks_to_rows(bricks);
        }
    }
}

struct WritePatches<'a, 's> {
    rows: &'a [u64],
    bundle: &'a [Patch],
    slabs: &'a mut [&'s mut [Brick]],
}

impl SimdOp for WritePatches<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let parts = STEP / V::WORDS;
        let words = self.slabs[1].len();
        let rows = bytemuck::cast_slice::<_, V>(self.rows).as_chunks::<STEP>().0;
        for slab in 1..=usize::from(self.bundle[0].slabs) {
            let bricks = V::rows_to_bricks(rows[slab]);
            for (i, patch) in self.bundle[..V::WORDS].iter().enumerate() {
                let ([low, high], shift) = patch.place(words);
                let slab = &mut self.slabs[usize::from(patch.top) + slab];
                let own = V::splat(patch.own);
                for part in 0..parts {
                    let cells = bricks[i * parts + part];
                    let left = &mut slab[low][part * V::WORDS..];
                    own.shl(shift).select(cells.shl(shift), V::load(left)).store(left);
                    let right = &mut slab[high][part * V::WORDS..];
                    own.shr(64 - shift).select(cells.shr(64 - shift), V::load(right)).store(right);
                }
            }
        }
    }
}
