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
        let info = self.first.info();
        let mut scene = self.afresh();
        let steps = generation
            .checked_sub(info.generation)
            .ok_or_else(|| Error::usage("a board cannot go back in time"))?;
        let is_plane = info.edges == Edges::Grow;
        let mut picture = Canvas::new(region, scale, self.settings.resources.memory)?.picture(false);
        picture.background = is_plane && info.rule.background_after(info.background, steps);
        picture.shades.fill(if picture.background || info.edges == Edges::Alive { 255 } else { 0 });

        // Only the pixels that the board can reach are sampled.
        let reach = info.region().padded(if is_plane { steps } else { 0 });
        let columns = pixels(region.columns(), reach.columns(), info.edges.wraps_x(), scale);
        let rows = pixels(region.rows(), reach.rows(), info.edges.wraps_y(), scale);
        let under = |columns: &Range<u64>, rows: &Range<u64>| {
            let cells = |pixels: &Range<u64>| (pixels.start * scale) as i64..(pixels.end * scale) as i64;
            Region::spanning(cells(columns), cells(rows)).moved_by(region.corner()).intersection(region)
        };

        // A band keeps every column of pixels. If too few can be had, small patches stand for large squares.
        let inside = under(&columns, &rows);
        let affordable = |size| seconds / scene.cost(generation, Region { size, ..inside }).max(1e-4);
        let band = Size::new(inside.size.width, scale.min(8));
        let patch = Size::new(PATCH, PATCH);
        let is_banded = affordable(band) >= FEWEST_BANDS;
        let (size, [across, down]) =
            if is_banded { (band, [1.0, affordable(band)]) } else { (patch, [affordable(patch).sqrt(); 2]) };
        let parts = shares(&rows, down)
            .flat_map(|rows| shares(&columns, across).map(move |columns| (columns, rows.clone())));
        let parts = parts.collect::<Vec<_>>();
        let mut population = 0.0;
        for (done, (columns, rows)) in (1..).zip(&parts) {
            let whole = under(columns, rows);
            let margin = |all: u64, part: u64| (all.saturating_sub(part) / 2) as i64;
            let middle = Region::new(
                margin(whole.size.width, size.width),
                margin(whole.size.height, size.height),
                size,
            );
            let taken = middle.moved_by(whole.corner()).intersection(whole);
            let part = scene.picture(generation, taken, if is_banded { scale } else { PATCH }, 0)?;
            population += part.population as f64 * whole.size.cells() as f64 / taken.size.cells() as f64;
            for line in
                picture.shades.chunks_mut(picture.width).take(rows.end as usize).skip(rows.start as usize)
            {
                let shades = &mut line[columns.start as usize..columns.end as usize];
                shades
                    .iter_mut()
                    .zip(part.shades.iter().cycle())
                    .for_each(|(shade, sampled)| *shade = *sampled);
            }
            let progress = Progress {
                generation: info.generation,
                fraction: f64::from(done) / parts.len() as f64,
                cell_updates: 0.0,
            };
            self.settings.on_progress.iter().for_each(|listener| listener(progress));
        }
        Ok(Picture { population: population as u128, is_sampled: true, ..picture })
    }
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
