//! Measuring one generation of a tile that is being swept.

use super::geometry::Pass;
use super::strips::Strip;
use super::tally::GenerationTally;
use crate::base::bits::{fill_tail, word_of};
use crate::base::{Point, offsets_in};
use crate::step::kernel::{Tile, fingerprint, key_at};
use std::ops::Range;

/// The cells of a tile that a pass counts at one generation. They leave out its halo, and the rows of other bands.
pub(super) struct OwnCells<'a> {
    pass: &'a Pass<'a>,
    strip: &'a Strip,
    generation: usize,
    /// The board's row that is the tile's first, and the tile's rows that are counted.
    top: i64,
    pub rows: Range<usize>,
}

impl<'a> OwnCells<'a> {
    pub fn of(pass: &'a Pass<'a>, strip: &'a Strip, generation: usize, entered: &Range<i64>) -> Self {
        let top = entered.start - generation as i64;
        let rows = offsets_in(&pass.own_rows(generation, entered), &(top..entered.end - generation as i64));
        Self { pass, strip, generation, top, rows }
    }

    pub fn count(&self, tile: &Tile<'_>) -> u64 {
        if self.rows.is_empty() { 0 } else { tile.count(self.rows.clone(), &self.strip.selection) }
    }

    /// Returns the population and the fingerprint, as far as they are wanted. `alive` is the number of live cells, if
    /// it is known.
    pub fn measure(&self, tile: &Tile<'_>, alive: Option<u64>, plain: &mut [u64]) -> GenerationTally {
        let Self { pass, strip, .. } = *self;
        let measures = &pass.spec.measures;
        let background = pass.background(self.generation);
        let mut counts = GenerationTally::default();
        if measures.counts(self.generation) {
            let alive = alive.unwrap_or_else(|| self.count(tile));
            counts.population =
                if background { (self.rows.len() * strip.own.len()) as u64 - alive } else { alive };
        }
        let Some(corner) = measures.fingerprints else { return counts };
        if !measures.fingerprints_any(self.top + self.rows.start as i64..self.top + self.rows.end as i64) {
            return counts;
        }
        for row in self.rows.clone() {
            let y = self.top + row as i64;
            if measures.fingerprints_any(y..y + 1) {
                tile.store(row, plain);
                let place = corner.plus(Point::new(strip.own.start as i64, y));
                let words = &mut plain[strip.own_words()];
                fill_tail(words, strip.own.len(), word_of(background));
                let hash = fingerprint(words, key_at(place), word_of(background), pass.spec.resources.kernel);
                counts.add(measures.of_row(y, hash));
            }
        }
        counts
    }
}
