//! Eight generations of a *bundle* of patches, which has a different patch in each word of a vector.
//!
//! A row of a patch is one word, so the rows above and below are whole vectors and nothing moves between words. Each
//! generation spoils one more cell in from every side, and the spoiled rows are not computed:
//!
//! ```text
//! generation 0     generation 4     generation 8
//! ░░░░░░░░░░░░
//! ░░░░░░░░░░░░     ·░░░░░░░░░░·                      █ a patch's own cells, 48 wide and 8 to 64 tall
//! ░░████████░░     ·░████████░·     ··████████··     ░ its margin, 8 cells on every side
//! ░░████████░░     ·░████████░·     ··████████··     · spoiled
//! ░░░░░░░░░░░░     ·░░░░░░░░░░·
//! ░░░░░░░░░░░░
//! ```

use super::bricks::{Patch, own_columns};
use super::circuit::{Circuit, CircuitOp, CompiledRule};
use super::simd::{LINE_WORDS, Vector};
use crate::base::bits::word_of;
use std::ops::Range;

/// The generations in one step of a patch, the width of its margin, and the rows in a slab.
pub(crate) const STEP: usize = 8;

/// The most slabs that a patch makes, so that a byte has a bit for each.
pub(crate) const TIER_SLABS: usize = 8;

/// The rows of the tallest patch, with its margins.
pub(crate) const TIER_ROWS: usize = STEP * (TIER_SLABS + 2);

/// Room for the rows of a bundle. With n patches in a bundle, row y of patch i is word `y·n + i`.
#[derive(Clone)]
#[repr(align(64))]
pub(crate) struct BundleRows(pub [u64; TIER_ROWS * LINE_WORDS]);

impl Default for BundleRows {
    fn default() -> Self {
        Self([0; _])
    }
}

/// One step of one bundle.
pub(crate) struct PatchStep<'a> {
    pub bundle: &'a [Patch],
    /// The rows of the bundle, with their margins.
    pub cells: &'a mut [u64],
    pub edges: Option<&'a PatchEdges>,
    /// The rows after each generation. Unless `keeps_all`, only the last four generations are left there.
    pub history: &'a mut [BundleRows; STEP],
    pub keeps_all: bool,
}

/// Where a bundle crosses an edge of the board, or the end of the rows that are needed.
pub(crate) struct PatchEdges {
    /// The rows that are on the board, and for each patch a mask of the columns that are.
    pub rows: Range<usize>,
    pub columns: [u64; LINE_WORDS],
    /// The state of the cells that are off the board, in each generation.
    pub outside: [bool; STEP],
    /// The rows that matter after the step. The others may hold anything, and do not count as changed.
    pub needed_rows: Range<usize>,
}

impl CompiledRule {
    /// Steps a bundle, and returns for each patch the squares of 8×8 cells in which the eighth generation differs from
    /// the sixth. Bit s of byte b stands for byte b of the patch's own slab s.
    pub fn step_patches(&self, step: PatchStep<'_>) -> [u64; LINE_WORDS] {
        self.run(step)
    }
}

impl CircuitOp for PatchStep<'_> {
    type Output = [u64; LINE_WORDS];

    #[inline(always)]
    fn run<V: Vector, C: Circuit>(self, circuit: &C) -> [u64; LINE_WORDS] {
        let Self { bundle, cells, edges, history, keeps_all } = self;
        let height = cells.len() / V::WORDS;
        // Taking turns with two buffers leaves more of the cache for the board.
        let place =
            |generation: usize| if keeps_all || generation >= 4 { generation } else { 4 + generation % 2 };
        for generation in 0..STEP {
            let [from, to]: [&mut [u64]; 2] = match generation.checked_sub(1) {
                None => [cells, &mut history[place(0)].0],
                Some(before) => {
                    let [from, to] =
                        history.get_disjoint_mut([place(before), place(generation)]).expect("two places");
                    [&mut from.0, &mut to.0]
                }
            };
            let [from, to]: [&mut [V]; 2] = [bytemuck::cast_slice_mut(from), bytemuck::cast_slice_mut(to)];
            if let Some(edges) = edges {
                edges.fill_outside(&mut from[..height], generation);
            }
            let end = height - generation;
            circuit.step_words(&from[generation..end], &mut to[generation + 1..end - 1]);
        }

        let [.., sixth, _, eighth] = history;
        let sixth = &bytemuck::cast_slice::<_, V>(&sixth.0)[STEP..height - STEP];
        let eighth = &mut bytemuck::cast_slice_mut::<_, V>(&mut eighth.0)[STEP..height - STEP];
        if let Some(edges) = edges {
            for row in (0..sixth.len()).filter(|row| !edges.needed_rows.contains(&(STEP + row))) {
                eighth[row] = sixth[row];
            }
        }
        changed_squares(sixth, eighth, bundle)
    }
}

impl PatchEdges {
    #[inline(always)]
    fn fill_outside<V: Vector>(&self, rows: &mut [V], generation: usize) {
        let outside = V::splat(word_of(self.outside[generation]));
        let columns = V::load(&self.columns);
        for (y, row) in rows.iter_mut().enumerate() {
            *row = if self.rows.contains(&y) { columns.select(*row, outside) } else { outside };
        }
    }
}

/// Returns the squares of each patch's own cells in which two generations differ.
#[inline(always)]
fn changed_squares<V: Vector>(before: &[V], after: &[V], bundle: &[Patch]) -> [u64; LINE_WORDS] {
    let own = own_columns::<V>(bundle);
    let mut squares = V::splat(0);
    for (before, after) in before.as_chunks::<STEP>().0.iter().zip(after.as_chunks::<STEP>().0).rev() {
        let mut changed = V::splat(0);
        for row in 0..STEP {
            changed = changed.or(before[row].xor(after[row]));
        }
        changed = changed.and(own);
        // The low bit of each byte becomes the OR of all eight.
        for bits in [4, 2, 1] {
            changed = changed.or(changed.shr(bits));
        }
        squares = squares.shl(1).or(changed.and(V::splat(0x0101_0101_0101_0101)));
    }
    let mut words = [0; LINE_WORDS];
    squares.store(&mut words);
    words
}
