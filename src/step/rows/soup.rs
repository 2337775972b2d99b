//! Random boards that need no file.

use super::packed::RowsMut;
use super::{RowReader, RowSource};
use crate::base::{Error, Result, Size, bits};
use crate::step::kernel::{Kernel, Random, RandomBoards};
use std::ops::Range;

/// A random board. Each cell is a pure function of the seed, the density and its position, so any part
/// can be made alone, and is the same on every machine and in every release.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Soup {
    size: Size,
    seed: u64,
    /// The density in units of 2⁻³², from 0 to 2³² inclusive.
    threshold: u64,
}

const CERTAIN: u64 = 1 << 32;

impl Soup {
    /// Creates a soup whose cells are alive with probability `density`, rounded to a multiple of 2⁻³².
    ///
    /// # Errors
    /// If the density is not from 0 to 1, or the size is empty or absurd.
    pub fn new(size: Size, density: f64, seed: u64) -> Result<Self> {
        if !(0.0..=1.0).contains(&density) {
            return Err(Error::usage(format!("a soup's density must be from 0 to 1, not {density}")));
        }
        if size.is_empty() {
            return Err(Error::usage(format!("a soup of {size} has no cells; the smallest is 1x1")));
        }
        Ok(Self { size: size.check()?, seed, threshold: (density * CERTAIN as f64).round() as u64 })
    }

    pub(crate) fn seed(&self) -> u64 {
        self.seed
    }

    pub(crate) fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Fills `packed` with the rows of this soup, and then of those with the next seeds.
    pub(crate) fn make_consecutive(&self, packed: &mut [u64], kernel: Kernel) {
        let Self { size, seed: first_seed, threshold } = *self;
        if threshold == CERTAIN {
            let mut rows = RowsMut::new(packed, size.width as usize, kernel);
            rows.fill(true);
            return rows.tidy();
        }
        RandomBoards { first_seed, threshold: threshold as u32, size, words: packed }.fill(kernel);
    }

    /// Returns whether no cell is alive.
    pub(crate) fn is_empty(&self) -> bool {
        self.threshold == 0
    }

    /// Returns text that differs between any two soups.
    pub(crate) fn identity(&self) -> String {
        format!("soup {} {} {}", self.size, self.seed, self.threshold)
    }
}

impl RowSource for Soup {
    fn size(&self) -> Size {
        self.size
    }

    fn open(&self, _rows: Range<u64>) -> Result<Box<dyn RowReader + '_>> {
        Ok(Box::new(*self))
    }
}

impl RowReader for Soup {
    fn read(&self, x: u64, y: u64, mut rows: RowsMut<'_>) -> Result<()> {
        if self.threshold.is_multiple_of(CERTAIN) {
            rows.fill(self.threshold == CERTAIN);
            return Ok(());
        }
        let kernel = rows.kernel();
        let width = rows.width();
        let mut spare = Vec::new();
        for (y, row) in (y..).zip(rows.iter_mut()) {
            let make = |x: u64, words: &mut [u64]| {
                let seed = self.seed;
                let threshold = self.threshold as u32;
                Random { seed, threshold, y, first_pair: x / 128, words }.fill(kernel);
            };
            let mut x = x;
            let mut done = 0;
            while done < width {
                let skip = x as usize % 128;
                let run = (width - done).min((self.size.width - x) as usize);
                if skip == 0 && run == width {
                    make(x, row);
                } else {
                    spare.resize((skip + run).div_ceil(64), 0);
                    make(x, &mut spare);
                    bits::copy(&spare, skip, row, done, run);
                }
                (x, done) = (0, done + run);
            }
        }
        Ok(())
    }
}
