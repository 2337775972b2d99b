//! The stepping loop: one strip of one batch, through one group of stages.

use super::Pass;
use super::batch::Haloed;
use super::layout::Strip;
use super::tally::{Counts, fingerprint};
use crate::kernel::{Tile, spread};
use crate::rows::{Edges, overlap};
use std::ops::Range;

/// A thread's working memory.
#[derive(Default)]
pub(super) struct Bench {
    tile: Vec<u64>,
    plain: Vec<u64>,
    /// What the last task counted, from its group's first generation.
    pub counts: Vec<Counts>,
}

/// One group's stages, for one strip.
pub(super) struct Stages<'a> {
    pub pass: &'a Pass<'a>,
    pub strip: &'a Strip,
    pub stages: Range<usize>,
    /// The two rows that each stage keeps.
    pub window: &'a mut [u64],
}

impl Stages<'_> {
    /// Advances the batch that entered the pass at row `top`, a tile at a time.
    pub fn advance(&mut self, top: i64, input: &Haloed<'_, '_>, output: &mut [u64], bench: &mut Bench) {
        let (pass, strip, shape) = (self.pass, self.strip, self.strip.shape);
        let Bench { tile, plain, counts } = bench;
        plain.resize(shape.words(), 0);
        counts.clear();
        counts.resize(if pass.census.sees_stages() { self.stages.len() + 1 } else { 0 }, Counts::default());
        let mut stepped = 0;

        for first in (0..pass.layout.batch_rows as usize).step_by(shape.rows()) {
            let height = shape.rows().min(pass.layout.batch_rows as usize - first);
            let rows = top + first as i64..top + (first + height) as i64;
            let busy = overlap(&pass.busy_stages(rows.clone()), &self.stages);
            if busy.is_empty() {
                continue;
            }
            let mut tile = Tile::new(shape, height, busy.len(), tile);
            for y in 0..height {
                tile.load(y, input.row(first + y, plain));
            }
            if busy.start == 0 && !counts.is_empty() {
                counts[0].add(self.measure(&tile, 0, &rows, plain));
            }
            for stage in busy.clone() {
                self.step(&mut tile, stage, &rows);
                if let Some(counts) = counts.get_mut(stage + 1 - self.stages.start) {
                    counts.add(self.measure(&tile, stage + 1, &rows, plain));
                }
            }
            for (y, own) in output.chunks_exact_mut(strip.own_words()).skip(first).take(height).enumerate() {
                tile.store(y, plain);
                own.copy_from_slice(&plain[strip.left_halo / 64..][..own.len()]);
            }
            stepped += busy.len() * height * shape.words();
        }
        pass.meter.words_stepped.add(stepped as u64);
    }

    /// Takes a tile, which entered the pass as `rows`, through one stage.
    fn step(&mut self, tile: &mut Tile<'_>, stage: usize, rows: &Range<i64>) {
        let (pass, words) = (self.pass, self.strip.shape.saved_words());
        let outside = pass.outside.at(stage as u64);
        if !pass.edges.wraps_y() {
            for edge in [-1, pass.height()].map(|y| y + stage as i64) {
                if rows.contains(&edge) {
                    tile.fill((edge - rows.start) as usize, outside);
                }
            }
        }
        let saved = &mut self.window[(stage - self.stages.start) * words..][..words];
        tile.step(pass.logic, &self.strip.fences, outside, saved);
    }

    /// Counts a tile that entered the pass as `rows`, leaving out its halo and the rows of other bands.
    fn measure(&self, tile: &Tile<'_>, generation: usize, rows: &Range<i64>, plain: &mut [u64]) -> Counts {
        let (pass, strip) = (self.pass, self.strip);
        let top = rows.start - generation as i64;
        let lead = if pass.census.is_resumed { pass.k() - generation as i64 } else { 0 };
        let own = overlap(
            &(pass.rows.start as i64 + lead..pass.rows.end as i64),
            &(top..rows.end - generation as i64),
        );
        let mut counts = Counts::default();
        if own.is_empty() {
            return counts;
        }
        let own = (own.start - top) as usize..(own.end - top) as usize;
        let background = pass.edges == Edges::Grow && pass.outside.at(generation as u64);
        if pass.census.counts(generation) {
            let (alive, cells) =
                (tile.count(own.clone(), &strip.selection), (own.len() * strip.own.len()) as u64);
            counts.population = if background { cells - alive } else { alive };
        }
        if let Some([left, origin]) = pass.census.fingerprints {
            for y in own {
                tile.store(y, plain);
                let words = &mut plain[strip.left_halo / 64..][..strip.own_words()];
                let place = [left + strip.own.start as i64, origin + top + y as i64];
                let hash = fingerprint(words, strip.own.len(), place, spread(background));
                counts.fingerprint = counts.fingerprint.wrapping_add(hash);
            }
        }
        counts
    }
}
