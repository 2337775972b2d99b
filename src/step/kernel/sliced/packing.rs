//! Where each cell of several small boards lies, among rows of vectors.

use crate::base::Size;
use crate::base::bits::low_bits;
use crate::step::kernel::simd::Kernel;
use std::ops::Range;

/// The bytes of cells that stay in the first-level cache, and in the second, each with the factor by which stepping
/// slows down beyond it.
const CACHES: [(usize, f64); 2] = [(48 << 10, 1.25), (512 << 10, 2.5)];

/// The instructions that step one vector of cells, roughly.
const VECTOR_COST: usize = 8;

/// The most generations that a choice of packing allows for. Boards have often settled by then, and loading them has
/// long ceased to matter.
const MOST_FORESEEN: u64 = 4096;

/// An arrangement of boards of one size in rows of vectors.
///
/// A board has `slots` bits of each word. Its columns are dealt out in runs: slot j of the vectors of a panel holds the
/// `run` columns from j × `run` on. So a cell's left and right neighbours are in the same bit of the vectors beside it.
/// A halo vector on each side of a panel, and a halo row above and below, hold the neighbours of the outermost.
///
/// ```text
///           halo  ├── a panel ──┤  halo      two boards, A and B, of width 6, with 2 slots and a run of 3
/// bit 0      A5    A0   A1   A2     A3
/// bit 1      A2    A3   A4   A5     A0
/// bit 2      B5    B0   B1   B2     B3
/// bit 3      B2    B3   B4   B5     B0
/// ```
///
/// The words of a vector hold either further boards, or bands of rows of the same boards.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Packing {
    pub size: Size,
    pub kernel: Kernel,
    /// The bits of a word that one board takes, which is a power of two.
    pub(super) slots: usize,
    /// The columns in one slot, and so the vectors in one panel. It is at most 64.
    pub(super) run: usize,
    /// The number of panels in a row. Only plain rows have more than one.
    pub(super) panels: usize,
    /// The number of bands in a board: 1, or one for each word of a vector.
    pub(super) bands: usize,
    /// The rows in a band.
    pub(super) rows: usize,
}

impl Packing {
    /// Returns the fastest packing for advancing `count` boards by `generations`.
    pub fn fastest(size: Size, kernel: Kernel, count: u64, generations: u64) -> Self {
        let cost = |packing: &Self| packing.cost(count, generations);
        Self::all(size, kernel).min_by(|a, b| cost(a).total_cmp(&cost(b))).expect("plain rows always fit")
    }

    /// Returns the fastest packing whose words are [plain](Self::is_plain), for `count` boards.
    pub fn fastest_plain(size: Size, kernel: Kernel, count: u64) -> Self {
        let cost = |packing: &Self| packing.cost(count, MOST_FORESEEN);
        let plain = Self::all(size, kernel).filter(Self::is_plain);
        plain.min_by(|a, b| cost(a).total_cmp(&cost(b))).expect("plain rows always fit")
    }

    /// Returns every packing of boards of this size.
    pub fn all(size: Size, kernel: Kernel) -> impl Iterator<Item = Self> {
        let width = size.width as usize;
        let dealt = (0..=6).map(move |power| (1 << power, width.div_ceil(1 << power), 1));
        let columns = dealt.filter(|(_, run, _)| *run <= 64).chain([(64, 1, width.div_ceil(64))]);
        columns.flat_map(move |(slots, run, panels)| {
            [1, kernel.words()].map(|bands| {
                let rows = (size.height as usize).div_ceil(bands);
                Self { size, kernel, slots, run, panels, bands, rows }
            })
        })
    }

    /// Returns whether each word is 64 consecutive cells of one row, as in a packed board. Only then can the boards be
    /// measured, or replaced one at a time.
    pub fn is_plain(&self) -> bool {
        (self.slots, self.run) == (64, 1)
    }

    /// Returns the number of boards that are stepped together.
    pub fn boards(&self) -> usize {
        self.boards_in_word() * self.kernel.words() / self.bands
    }

    pub(super) fn boards_in_word(&self) -> usize {
        64 / self.slots
    }

    /// Returns the number of vectors from one row to the next. It is odd, so that a column spreads over the cache.
    pub(super) fn stride(&self) -> usize {
        (self.panels * (self.run + 2)) | 1
    }

    /// Returns the number of words in one generation, halos included.
    pub fn words(&self) -> usize {
        (self.rows + 2) * self.stride() * self.kernel.words()
    }

    /// Returns the vector of a row at which a panel starts, after its halo.
    pub(super) fn first_of(&self, panel: usize) -> usize {
        panel * (self.run + 2) + 1
    }

    /// Returns the vector of a row that holds column `x`, and the column's slot in it.
    pub(super) fn place_of(&self, x: usize) -> (usize, usize) {
        let panel_columns = self.slots * self.run;
        (self.first_of(x / panel_columns) + x % self.run, x % panel_columns / self.run)
    }

    /// Returns the words of a vector that hold a board, and its bits in each of them.
    pub fn bits_of(&self, board: usize) -> (Range<usize>, u64) {
        let first_word = board / self.boards_in_word();
        let first_bit = board % self.boards_in_word() * self.slots;
        (first_word..first_word + self.bands, low_bits(self.slots) << first_bit)
    }

    /// Estimates the cells that a sweep steps in the time of one generation of all the boards.
    pub fn equivalent_cells(&self) -> f64 {
        self.generation_cost() / VECTOR_COST as f64 * (64 * self.kernel.words()) as f64
    }

    /// Estimates the vector instructions that one generation of Life takes, for all the boards together.
    fn generation_cost(&self) -> f64 {
        let Self { run, panels, rows, .. } = *self;
        let stepping = panels * run * (VECTOR_COST * rows + 12);
        let halos = rows * (10 * panels + 6) + self.stride() * if self.bands == 1 { 5 } else { 14 };
        // Plain rows may be measured, which takes two more sheets.
        let bytes = if self.is_plain() { 4 } else { 2 } * 8 * self.words();
        let slowing = CACHES.iter().rfind(|(cached, _)| bytes > *cached).map_or(1.0, |(_, factor)| *factor);
        slowing * (stepping + halos + 100) as f64
    }

    /// Estimates the vector instructions that it takes to load `count` boards, advance them and store them.
    fn cost(&self, count: u64, generations: u64) -> f64 {
        let words = self.kernel.words();
        let converting_a_row = if self.is_plain() { 8 * words * self.panels } else { 1000 * words + 2400 };
        let stepping = generations.min(MOST_FORESEEN) as f64 * self.generation_cost();
        count.div_ceil(self.boards() as u64) as f64 * ((self.rows * converting_a_row) as f64 + stepping)
    }
}
