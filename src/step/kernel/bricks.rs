//! Cells in *bricks*: turning rows into bricks and back, and reading and writing the patches that lie among them.
//!
//! A brick is one word of each of eight rows, and fills a cache line. A patch therefore touches two lines for every
//! eight rows, where plain rows would take one each.
#![allow(unsafe_code)]

use super::patch::STEP;
use super::simd::{Kernel, LINE_WORDS, SimdOp, Vector};

/// Eight rows of one word.
pub(crate) type Brick = [u64; STEP];

/// Where a patch lies in some slabs, each of which is a row of bricks.
#[derive(Clone, Copy)]
#[repr(align(8))]
pub(crate) struct Patch {
    /// The number of bytes in a row before the patch's own columns. Its left margin is the last of those.
    pub square: u16,
    /// The number of its own columns, which is at most 48.
    pub width: u16,
    /// The number of the slab that is its top margin, and the number of slabs that it makes.
    pub top: u16,
    pub slabs: u16,
}

impl Patch {
    /// Returns the columns that the patch makes, as a mask of its 64.
    #[inline(always)]
    pub fn own(self) -> u64 {
        ((1 << self.width) - 1) << STEP
    }

    /// Returns the column of the slabs that is the first of the patch's 64.
    #[inline(always)]
    pub fn left(self) -> i64 {
        8 * i64::from(self.square) - 8
    }

    /// Returns the two bricks that hold those columns, in a slab that is a ring of `words`, which is a power of two.
    #[inline(always)]
    pub fn bricks(self, words: usize) -> [usize; 2] {
        let first = self.left() as usize / 64;
        [first & (words - 1), (first + 1) & (words - 1)]
    }
}

/// Returns the own columns of each patch in a bundle.
#[inline(always)]
pub(super) fn own_columns<V: Vector>(bundle: &[Patch]) -> V {
    let mut words = [0; LINE_WORDS];
    for i in 0..V::WORDS {
        words[i] = bundle[i].own();
    }
    V::load(&words)
}

/// Where a patch lies in memory.
#[derive(Clone, Copy, Default)]
struct PatchAddress {
    top: usize,
    /// The two bricks of a slab that hold its columns, and its first column in the first of them.
    bricks: [usize; 2],
    shift: u32,
}

/// Returns the address of each patch in a bundle that is `height` slabs tall, with its margins.
///
/// # Panics
/// Unless `slabs` has both bricks of each address, in `height` slabs from its top. Checking each brick as it was used
/// would take more instructions than moving it does.
#[inline(always)]
fn addresses<V: Vector>(
    bundle: &[Patch],
    height: usize,
    slabs: &[&mut [Brick]],
) -> [PatchAddress; LINE_WORDS] {
    let words = slabs[0].len();
    let whole_slabs = slabs.iter().take_while(|slab| slab.len() == words).count();
    let mut addresses = [PatchAddress::default(); LINE_WORDS];
    for i in 0..V::WORDS {
        let (patch, top) = (bundle[i], bundle[i].top.into());
        assert!(words > 0 && top + height <= whole_slabs);
        addresses[i] = PatchAddress { top, bricks: patch.bricks(words), shift: patch.left() as u32 % 64 };
    }
    addresses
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

    /// Writes the own cells of a bundle back into the slabs. `before` is what was read from them, and `after` is what
    /// they will hold. Both have margins.
    pub(crate) fn write_patches(
        self,
        [before, after]: [&[u64]; 2],
        bundle: &[Patch],
        slabs: &mut [&mut [Brick]],
    ) {
        self.run(WritePatches { before, after, bundle, slabs });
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
        let rows = bytemuck::cast_slice_mut::<_, V>(self.rows).as_chunks_mut::<STEP>().0;
        let addresses = addresses::<V>(self.bundle, rows.len(), self.slabs);
        for (slab, rows) in rows.iter_mut().enumerate() {
            let mut bricks = [V::splat(0); STEP];
            for i in 0..V::WORDS {
                let PatchAddress { top, bricks: [low, high], shift } = addresses[i];
                // SAFETY: `addresses` has checked these.
                let [low, high] = unsafe {
                    let slab = self.slabs.get_unchecked(top + slab);
                    [slab.get_unchecked(low), slab.get_unchecked(high)]
                };
                for part in 0..parts {
                    let at = part * V::WORDS;
                    bricks[i * parts + part] =
                        V::load(&low[at..]).shr(shift).or(V::load(&high[at..]).shl(64 - shift));
                }
            }
            *rows = V::bricks_to_rows(bricks);
        }
    }
}

struct WritePatches<'a, 's> {
    before: &'a [u64],
    after: &'a [u64],
    bundle: &'a [Patch],
    slabs: &'a mut [&'s mut [Brick]],
}

impl SimdOp for WritePatches<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let parts = STEP / V::WORDS;
        let own = own_columns::<V>(self.bundle);
        let before = bytemuck::cast_slice::<_, V>(self.before).as_chunks::<STEP>().0;
        let after = bytemuck::cast_slice::<_, V>(self.after).as_chunks::<STEP>().0;
        let addresses = addresses::<V>(self.bundle, before.len(), self.slabs);
        for slab in 1..before.len().saturating_sub(1) {
            let mut flipped = before[slab];
            for row in 0..STEP {
                flipped[row] = flipped[row].xor(after[slab][row]).and(own);
            }
            let flipped = V::rows_to_bricks(flipped);
            for i in 0..V::WORDS {
                let PatchAddress { top, bricks: [low, high], shift } = addresses[i];
                for part in 0..parts {
                    let cells = flipped[i * parts + part];
                    for (brick, cells) in [(low, cells.shl(shift)), (high, cells.shr(64 - shift))] {
                        // SAFETY: `addresses` has checked these.
                        let brick =
                            unsafe { self.slabs.get_unchecked_mut(top + slab).get_unchecked_mut(brick) };
                        let words = &mut brick[part * V::WORDS..];
                        V::load(words).xor(cells).store(words);
                    }
                }
            }
        }
    }
}
