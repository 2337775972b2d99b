//! Small bounded boards that lie wholly in the cache, and are stepped together.
//!
//! A [`Packing`] says where each cell lies. The boards are put there by [`convert`], advanced by [`step`], and counted or
//! fingerprinted by [`measure`].

mod convert;
mod measure;
mod packing;
mod step;

pub(crate) use measure::ByBoard;
pub(crate) use packing::Packing;

use super::circuit::CompiledRule;
use super::fingerprint::key_at;
use super::simd::LINE_WORDS;
use crate::base::bits::low_bits;
use crate::base::{Edges, Point, Rule};
use std::cell::OnceCell;

/// One cache line.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
struct Line([u64; LINE_WORDS]);

/// A word for each place of a packing, aligned for any vector.
struct Sheet(Vec<Line>);

impl Sheet {
    fn new(packing: &Packing) -> Self {
        Self(vec![Line([0; LINE_WORDS]); packing.words().div_ceil(LINE_WORDS)])
    }

    /// Creates a sheet in which every board has the cells that `word_at(x, y)` gives, 64 at a time.
    fn of_equal_boards(packing: &Packing, word_at: impl Fn(usize, usize) -> u64) -> Self {
        let mut sheet = Self::new(packing);
        packing.fill(sheet.all_mut(), packing.boards(), |_, x, y| word_at(x, y));
        sheet
    }

    /// Returns the whole sheet, as words or as vectors.
    fn all<T: bytemuck::Pod>(&self) -> &[T] {
        bytemuck::cast_slice(&self.0)
    }

    fn all_mut<T: bytemuck::Pod>(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}

/// Boards of one size, rule and kind of edges.
pub(crate) struct SlicedBoards {
    packing: Packing,
    rule: CompiledRule,
    edges: Edges,
    cells: Sheet,
    /// The generation before, once there has been a step.
    before: Sheet,
    /// The bits that hold cells, and not halos or padding.
    own_bits: OnceCell<Sheet>,
    /// The key with which each word is fingerprinted.
    keys: OnceCell<Sheet>,
}

impl SlicedBoards {
    /// Creates as many boards as `packing` holds. The edges must be bounded.
    pub fn new(packing: Packing, rule: &Rule, edges: Edges) -> Self {
        Self {
            packing,
            rule: CompiledRule::new(rule, packing.kernel),
            edges,
            cells: Sheet::new(&packing),
            before: Sheet::new(&packing),
            own_bits: OnceCell::new(),
            keys: OnceCell::new(),
        }
    }

    pub fn packing(&self) -> &Packing {
        &self.packing
    }

    /// Returns the present generation, as vector after vector.
    pub fn words(&self) -> &[u64] {
        self.cells.all()
    }

    pub fn words_mut(&mut self) -> &mut [u64] {
        self.cells.all_mut()
    }

    /// Returns the bits of [`words`](Self::words) that hold cells. The others may hold anything.
    pub fn own_bits(&self) -> &[u64] {
        let width = self.packing.size.width as usize;
        let make = || Sheet::of_equal_boards(&self.packing, |x, _| low_bits((width - x).min(64)));
        self.own_bits.get_or_init(make).all()
    }

    fn keys(&self) -> &[u64] {
        let make = || Sheet::of_equal_boards(&self.packing, |x, y| key_at(Point::new(x as i64, y as i64)));
        self.keys.get_or_init(make).all()
    }
}
