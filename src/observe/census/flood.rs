//! Finding the cells of a layer that are joined to one cell, by steps of up to [`REACH`].

use super::layer::{Layer, REACH, spill, spread};
use crate::base::{Point, Region, bits};
use std::ops::RangeInclusive;

/// Some cells of a layer, as the number and the bits of each word that has any. The words are in order.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Piece(Vec<(usize, u64)>);

impl Piece {
    /// Returns the cells that are also alive in `layer`.
    pub fn within(&self, layer: &Layer) -> Self {
        let words = self.0.iter().map(|(index, bits)| (*index, bits & layer.words[*index]));
        Self(words.filter(|(_, bits)| *bits != 0).collect())
    }

    /// Returns the place of each cell, row by row. `layer` is any that has the size of the piece's own.
    pub fn cells(&self, layer: &Layer) -> Vec<Point> {
        let mut cells = Vec::new();
        for (index, word) in &self.0 {
            let Point { x, y } = layer.first_of(*index, 1);
            cells.extend(bits::ones(*word).map(|bit| Point::new(x + bit as i64, y)));
        }
        cells
    }

    /// Returns the numbers of the words from the piece's first to its last.
    pub fn span(&self) -> RangeInclusive<usize> {
        self.0[0].0..=self.0[self.0.len() - 1].0
    }

    pub fn has(&self, (index, bit): (usize, u64)) -> bool {
        self.0.binary_search_by_key(&index, |(index, _)| *index).is_ok_and(|at| self.0[at].1 & bit != 0)
    }

    /// Returns a word in which two layers differ among these cells, as its number and these cells' bits.
    pub fn difference(&self, a: &Layer, b: &Layer) -> Option<(usize, u64)> {
        self.0.iter().copied().find(|(index, bits)| (a.words[*index] ^ b.words[*index]) & bits != 0)
    }

    pub fn add_to(&self, layer: &mut Layer) {
        self.0.iter().for_each(|(index, bits)| layer.words[*index] |= bits);
    }

    pub fn remove_from(&self, layer: &mut Layer) {
        self.0.iter().for_each(|(index, bits)| layer.words[*index] &= !bits);
    }

    /// Clears these cells in a layer, and the eight neighbours of each. None may be at the border.
    pub fn remove_with_neighbours_from(&self, layer: &mut Layer) {
        for (index, bits) in &self.0 {
            for index in [index - layer.stride, *index, index + layer.stride] {
                layer.words[index - 1] &= !(bits << 63);
                layer.words[index] &= !(bits | bits << 1 | bits >> 1);
                layer.words[index + 1] &= !(bits >> 63);
            }
        }
    }
}

/// Working memory for finding pieces.
#[derive(Default)]
pub(super) struct Flood {
    /// The cells that have been reached. It is empty between calls.
    reached: Vec<u64>,
    /// The words whose surroundings have yet to be looked at.
    waiting: Vec<usize>,
}

impl Flood {
    /// Returns the piece of `layer` that has `cell`.
    ///
    /// It returns `None`, and adds the piece to `vast`, if the piece is over `longest` across, or comes near the border of
    /// the layer or a cell of `vast`.
    pub fn piece_at(&mut self, cell: Point, layer: &Layer, vast: &mut Layer, longest: u64) -> Option<Piece> {
        let Self { reached, waiting } = self;
        reached.resize(reached.len().max(layer.words.len()), 0);
        let (stride, height) = (layer.stride, layer.height());
        let (start, bit) = layer.place_of(cell);
        if vast.words[start] & bit != 0 {
            return None;
        }
        let mut is_vast = false;
        let mut indices = vec![start];
        reached[start] = bit;
        waiting.push(start);
        let mut bounds = Region::default();
        while let Some(index) = waiting.pop() {
            let (x, y) = (index % stride, index / stride);
            let open = layer.words[index] & !vast.words[index];
            let mut own = reached[index];
            while spread(own) & open != own {
                own = spread(own) & open;
            }
            reached[index] = own;
            let left = 64 * x as i64;
            let columns = left + i64::from(own.trailing_zeros())..left + 64 - i64::from(own.leading_zeros());
            bounds = bounds.union(Region::spanning(columns, y as i64..y as i64 + 1));
            let near = [(x.wrapping_sub(1), spill(0, own)), (x, spread(own)), (x + 1, spill(own, 0))];
            for (x, near) in near.into_iter().filter(|(x, near)| *near != 0 && *x < stride) {
                for index in (y.saturating_sub(REACH)..height.min(y + REACH + 1)).map(|y| y * stride + x) {
                    let found = near & layer.words[index] & !reached[index];
                    is_vast |= found & vast.words[index] != 0;
                    if found & !vast.words[index] != 0 {
                        indices.extend((reached[index] == 0).then_some(index));
                        reached[index] |= found & !vast.words[index];
                        waiting.push(index);
                    }
                }
            }
        }
        indices.sort_unstable();
        let piece =
            Piece(indices.into_iter().map(|index| (index, std::mem::take(&mut reached[index]))).collect());
        let surroundings = bounds.padded(BORDER);
        if is_vast
            || bounds.size.width.max(bounds.size.height) > longest
            || surroundings.intersection(layer.whole()) != surroundings
        {
            piece.add_to(vast);
            return None;
        }
        Some(piece)
    }
}

/// The distance from a layer's border within which a piece may be cut off, or spoiled by stepping.
const BORDER: u64 = 2 * REACH as u64;
