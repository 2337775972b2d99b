//! Converting between packed boards, which lie one after another, and a packing.

use super::packing::Packing;
use super::{Line, SlicedBoards};
use crate::base::bits::{self, low_bits};
use crate::step::kernel::simd::{LINE_WORDS, SimdOp, Vector, exchange};

impl SlicedBoards {
    /// Replaces the first boards with those in `packed`.
    pub fn load(&mut self, packed: &[u64]) {
        let packing = &self.packing;
        let (row_words, board_words) = packing.packed_words();
        packing.fill(self.cells.all_mut(), packed.len() / board_words, |board, x, y| {
            bits::word_at(packed, 64 * (board * board_words + y * row_words) + x)
        });
    }

    /// Copies the first boards to `packed`, as many as fill it.
    pub fn store(&self, packed: &mut [u64]) {
        let (_, board_words) = self.packing.packed_words();
        if !self.packing.is_plain() {
            return self.packing.gather(self.cells.all(), packed);
        }
        packed.chunks_exact_mut(board_words).enumerate().for_each(|(board, to)| self.store_one(board, to));
    }

    /// Replaces one board of a plain packing.
    pub fn load_one(&mut self, board: usize, packed: &[u64]) {
        let cells = self.cells.all_mut();
        let (row_words, _) = self.packing.packed_words();
        self.packing.each_plain_word(board, |at, column, y| cells[at] = packed[y * row_words + column]);
    }

    /// Copies one board of a plain packing to `packed`.
    pub fn store_one(&self, board: usize, packed: &mut [u64]) {
        let cells: &[u64] = self.cells.all();
        let (row_words, _) = self.packing.packed_words();
        let tail_mask = bits::tail_mask(self.packing.size.width as usize);
        self.packing.each_plain_word(board, |at, column, y| {
            packed[y * row_words + column] = cells[at] & if column + 1 == row_words { tail_mask } else { !0 };
        });
    }
}

impl Packing {
    /// Returns the number of words in a row of a packed board, and in the whole board.
    fn packed_words(&self) -> (usize, usize) {
        (self.size.row_bytes() as usize / 8, self.size.packed_bytes() as usize / 8)
    }

    /// Calls `visit(place, column, y)` for each word of one board of a plain packing. The column counts words.
    #[inline(always)]
    fn each_plain_word(&self, board: usize, mut visit: impl FnMut(usize, usize, usize)) {
        assert!(self.is_plain() && board < self.boards());
        let words = self.kernel.words();
        let row_step = self.stride() * words;
        for column in 0..self.panels {
            let first = row_step + self.first_of(column) * words + board;
            for (band, top) in (0..self.size.height as usize).step_by(self.rows).enumerate() {
                for row in 0..self.rows.min(self.size.height as usize - top) {
                    visit(first + band + row * row_step, column, top + row);
                }
            }
        }
    }

    /// Calls `visit(place, board, x, y)` for each run of columns that the first `count` boards have in one row of vectors.
    /// The place is the word of a square that holds the run, before that is transposed.
    #[inline(always)]
    fn each_run(&self, row: usize, count: usize, mut visit: impl FnMut(usize, usize, usize, usize)) {
        let words = self.kernel.words();
        let slots_in_use = (self.size.width as usize).div_ceil(self.run);
        for word in 0..words {
            let (first_board, y) = match self.bands {
                1 => (word * self.boards_in_word(), row),
                _ => (0, word * self.rows + row),
            };
            if y >= self.size.height as usize {
                break;
            }
            for slot in 0..slots_in_use {
                for board in 0..self.boards_in_word().min(count.saturating_sub(first_board)) {
                    let place = (board * self.slots + slot) * words + word;
                    visit(place, first_board + board, slot * self.run, y);
                }
            }
        }
    }

    /// Returns the words of a row of vectors that hold its one panel.
    fn panel_words(&self, row: usize) -> std::ops::Range<usize> {
        let first = (row + 1) * self.stride() + 1;
        first * self.kernel.words()..(first + self.run) * self.kernel.words()
    }

    /// Writes the first `count` boards of a sheet. `word_at(board, x, y)` gives the 64 cells from a place on.
    #[inline(always)]
    pub(super) fn fill(&self, sheet: &mut [u64], count: usize, word_at: impl Fn(usize, usize, usize) -> u64) {
        if self.is_plain() {
            for board in 0..count {
                self.each_plain_word(board, |at, column, y| sheet[at] = word_at(board, 64 * column, y));
            }
            return;
        }
        for row in 0..self.rows {
            let mut square = Square::new();
            let words = square.words();
            self.each_run(row, count, |place, board, x, y| words[place] = word_at(board, x, y));
            self.kernel.run(&mut square);
            let panel = &mut sheet[self.panel_words(row)];
            panel.copy_from_slice(&square.words()[..panel.len()]);
        }
    }

    /// Copies the first boards of a sheet that is not plain to `packed`, as many as fill it.
    fn gather(&self, sheet: &[u64], packed: &mut [u64]) {
        let (row_words, board_words) = self.packed_words();
        let width = self.size.width as usize;
        packed.fill(0);
        for row in 0..self.rows {
            let mut square = Square::new();
            let panel = &sheet[self.panel_words(row)];
            square.words()[..panel.len()].copy_from_slice(panel);
            self.kernel.run(&mut square);
            let words = square.words();
            self.each_run(row, packed.len() / board_words, |place, board, x, y| {
                let cells = words[place] & low_bits((width - x).min(64));
                let at = board * board_words + y * row_words + x / 64;
                packed[at] |= cells << (x % 64);
                if x % 64 + self.run.min(width - x) > 64 {
                    packed[at + 1] |= cells >> (64 - x % 64);
                }
            });
        }
    }
}

/// Room for 64 vectors. Running it transposes the 64×64 bits that lie in each of their words.
struct Square([Line; 64]);

impl Square {
    fn new() -> Self {
        Self([Line([0; LINE_WORDS]); 64])
    }

    fn words(&mut self) -> &mut [u64] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}

impl SimdOp for &mut Square {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let rows: &mut [V] = &mut bytemuck::cast_slice_mut(&mut self.0)[..64];
        // In every block of twice this side, the top-right quarter changes places with the bottom-left.
        for side in [32, 16, 8, 4, 2, 1] {
            for block in rows.chunks_exact_mut(2 * side) {
                let (upper, lower) = block.split_at_mut(side);
                for (upper, lower) in upper.iter_mut().zip(lower) {
                    (*upper, *lower) = exchange(*upper, *lower, side as u32);
                }
            }
        }
    }
}
