//! Estimating a picture that would take too long to work out.
//!
//! Samples are taken from coarse to fine until the time is up, and are kept, so that the next call goes on from them.
//! They are [`bands`], which keep every column of pixels, or where those would cost too much, small [`squares`].

mod bands;
mod squares;

use super::Scene;
use super::cache::Samples;
use crate::base::{Edges, Error, Region, Result, Size, overlap};
use crate::observe::picture::{Canvas, Picture, whole_pixels};
use crate::run::Settings;
use std::collections::HashMap;
use std::time::Instant;

/// The most seconds that a band may cost. Bands are also taken if they cost no more than a square, for which
/// a file is read in whole rows too.
const SLOWEST_BAND: f64 = 0.005;

/// The number of samples at which all are forgotten.
const MOST_SAMPLES: usize = 1 << 13;

impl Scene {
    /// Returns an estimate of a picture, from as many evenly spread samples as take about `seconds`, and at least
    /// one. It has the size that the exact one would have. Earlier samples of that generation count too, so another
    /// call refines it.
    pub fn sample(&mut self, generation: u64, region: Region, scale: u64, seconds: f64) -> Result<Picture> {
        let first = self.first();
        let steps = generation.checked_sub(first.generation);
        let steps = steps.ok_or_else(|| Error::usage("a board cannot go back in time"))?;
        let background = first.after(steps).background;
        let blank = Canvas::new(region, scale, self.settings.resources.memory)?.picture(false);
        let mut picture = Picture { background, is_sampled: true, ..blank };
        picture.shades.fill(if background || first.edges == Edges::Alive { 255 } else { 0 });

        // Only the pixels that the board can reach are sampled.
        let reach = first.region().padded(if first.edges == Edges::Grow { steps } else { 0 });
        let columns = if first.edges.wraps_x() {
            region.columns()
        } else {
            overlap(&region.columns(), &reach.columns())
        };
        let rows = if first.edges.wraps_y() { region.rows() } else { overlap(&region.rows(), &reach.rows()) };
        if columns.is_empty() || rows.is_empty() {
            return Ok(picture);
        }
        let cells = Region::spanning(columns, rows);
        let mut part = Canvas::new(whole_pixels(cells, region, scale), scale, u64::MAX)?.picture(false);
        part.background = background;

        if self.samples.generation != generation || self.samples.pictures.len() > MOST_SAMPLES {
            self.samples = Samples { generation, pictures: HashMap::new() };
        }
        let scene = self.afresh(Settings { on_progress: None, ..self.settings.clone() });
        let cost = |size| scene.cost(generation, Region { size, ..cells });
        let square = Size::new(squares::LEAST_SIDE, squares::LEAST_SIDE);
        let is_band_cheap = cost(Size::new(cells.size.width, bands::ROWS)) <= cost(square).max(SLOWEST_BAND);
        let mut sampler =
            Sampler { scene, samples: &mut self.samples, seconds, start: Instant::now(), has_taken: false };
        if is_band_cheap {
            bands::fill(&mut part, &mut sampler)?;
        } else {
            squares::fill(&mut part, cells, steps, &mut sampler)?;
        }
        Ok(Picture { can_be_refined: part.can_be_refined, ..picture.with_part(&part) })
    }
}

struct Sampler<'a> {
    scene: Scene,
    samples: &'a mut Samples,
    seconds: f64,
    start: Instant,
    has_taken: bool,
}

impl Sampler<'_> {
    /// Returns the exact picture of a region, unless it is new and the time is up.
    fn take(&mut self, region: Region, scale: u64) -> Result<Option<&Picture>> {
        let key = (region.x, region.y, region.size.width, region.size.height, scale);
        let has_time = !self.has_taken || self.start.elapsed().as_secs_f64() < self.seconds;
        if has_time && !self.samples.pictures.contains_key(&key) {
            let picture = self.scene.picture(self.samples.generation, region, scale, 0)?;
            self.samples.pictures.insert(key, picture);
            self.has_taken = true;
        }
        Ok(self.samples.pictures.get(&key))
    }
}
