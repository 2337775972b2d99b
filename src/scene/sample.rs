//! Estimating a picture that would take too long to work out.

use super::Scene;
use crate::engine::Progress;
use crate::error::{Error, Result};
use crate::geometry::{Edges, Region, Size, overlap};
use crate::picture::{Canvas, Picture};
use std::ops::Range;

/// The side of a sample that is taken where whole bands would cost too much.
const PATCH: u64 = 128;

/// Fewer bands than this would hide more than patches do.
const FEWEST_BANDS: f64 = 32.0;

impl Scene {
    /// An estimate of a picture, from as many evenly spread samples as take about `seconds`. It has the
    /// size that the exact one would have.
    pub fn sample(&mut self, generation: u64, region: Region, scale: u64, seconds: f64) -> Result<Picture> {
        let first = self.first.info();
        let steps = generation.checked_sub(first.generation);
        let steps = steps.ok_or_else(|| Error::usage("a board cannot go back in time"))?;
        let mut picture = Canvas::new(region, scale, self.settings.resources.memory)?.picture(false);
        picture.background = first.after(steps).background;
        picture.shades.fill(if picture.background || first.edges == Edges::Alive { 255 } else { 0 });

        // Only the pixels that the board can reach are sampled.
        let reach = first.region().padded(if first.edges == Edges::Grow { steps } else { 0 });
        let all = Pixels {
            columns: pixels(region.columns(), reach.columns(), first.edges.wraps_x(), scale),
            rows: pixels(region.rows(), reach.rows(), first.edges.wraps_y(), scale),
        };
        let mut scene = self.afresh();
        let inside = all.cells(&picture);
        let affordable = |size| seconds / scene.cost(generation, Region { size, ..inside }).max(1e-4);
        let Sampling { size, scale, parts } = Sampling::choose(&all, inside.size.width, scale, affordable);

        let mut population = 0.0;
        for (done, part) in parts.iter().enumerate() {
            let whole = part.cells(&picture);
            let taken = middle(whole, size);
            let sample = scene.picture(generation, taken, scale, 0)?;
            population += sample.population as f64 * whole.size.cells() as f64 / taken.size.cells() as f64;
            part.fill(&mut picture, &sample.shades);
            if let Some(listener) = &self.settings.on_progress {
                let fraction = (done + 1) as f64 / parts.len() as f64;
                listener(Progress { generation: first.generation, fraction, cell_updates: 0.0 });
            }
        }
        Ok(Picture { population: population as u128, is_sampled: true, ..picture })
    }
}

/// The parts of a picture, and the sample that stands for each.
struct Sampling {
    size: Size,
    /// The side of a sample's pixels, in cells.
    scale: u64,
    parts: Vec<Pixels>,
}

impl Sampling {
    /// A band keeps every column of pixels. If too few can be had, small patches stand for large squares.
    fn choose(all: &Pixels, width: u64, scale: u64, affordable: impl Fn(Size) -> f64) -> Self {
        let band = Size::new(width, scale.min(8));
        if affordable(band) >= FEWEST_BANDS {
            return Self { size: band, scale, parts: all.split(1.0, affordable(band)) };
        }
        let patch = Size::new(PATCH, PATCH);
        let count = affordable(patch).sqrt();
        Self { size: patch, scale: PATCH, parts: all.split(count, count) }
    }
}

/// A rectangle of a picture.
struct Pixels {
    columns: Range<u64>,
    rows: Range<u64>,
}

impl Pixels {
    /// The cells under it.
    fn cells(&self, picture: &Picture) -> Region {
        let cells =
            |pixels: &Range<u64>| (pixels.start * picture.scale) as i64..(pixels.end * picture.scale) as i64;
        let region = Region::spanning(cells(&self.columns), cells(&self.rows));
        region.moved_by(picture.region.corner()).intersection(picture.region)
    }

    /// About so many parts across and down.
    fn split(&self, across: f64, down: f64) -> Vec<Self> {
        let line = |rows: Range<u64>| {
            shares(&self.columns, across).map(move |columns| Self { columns, rows: rows.clone() })
        };
        shares(&self.rows, down).flat_map(line).collect()
    }

    /// Repeats some shades along each of its rows.
    fn fill(&self, picture: &mut Picture, shades: &[u8]) {
        for y in self.rows.clone() {
            let line = &mut picture.shades[y as usize * picture.width..];
            let line = &mut line[self.columns.start as usize..self.columns.end as usize];
            line.iter_mut().zip(shades.iter().cycle()).for_each(|(shade, sampled)| *shade = *sampled);
        }
    }
}

/// The central part of a region, of at most some size.
fn middle(whole: Region, size: Size) -> Region {
    let margin = |all: u64, part: u64| (all.saturating_sub(part) / 2) as i64;
    let part =
        Region::new(margin(whole.size.width, size.width), margin(whole.size.height, size.height), size);
    part.moved_by(whole.corner()).intersection(whole)
}

/// Along one axis, the pixels of `wanted` that are over the board.
fn pixels(wanted: Range<i64>, board: Range<i64>, wraps: bool, scale: u64) -> Range<u64> {
    let part = if wraps { wanted.clone() } else { overlap(&wanted, &board) };
    if part.is_empty() {
        0..0
    } else {
        part.start.abs_diff(wanted.start) / scale..part.end.abs_diff(wanted.start).div_ceil(scale)
    }
}

/// Cuts a range into about `count` equal parts.
fn shares(all: &Range<u64>, count: f64) -> impl Iterator<Item = Range<u64>> + use<> {
    let start = all.start;
    let length = all.end - all.start;
    let count = (count as u64).max(1).min(length);
    (0..count).map(move |i| start + length * i / count..start + length * (i + 1) / count)
}
