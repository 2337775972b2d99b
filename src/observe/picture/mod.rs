//! Rows as images. Nothing here knows of the command line.

mod canvas;
mod encode;

pub(crate) use canvas::Canvas;
pub use encode::Animation;

use crate::base::Region;
use std::ops::Range;

/// The shade of a pixel with hardly any live cell, and how much brighter a full one is.
const FAINTEST: f32 = 72.5;
const RANGE: f32 = 183.0;

/// A region of a board, as shades of grey. [`Scene`](crate::Scene) makes them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Picture {
    /// The region that the picture shows.
    pub region: Region,
    /// The side of a pixel, in cells.
    pub scale: u64,
    /// The number of pixels in a row.
    pub width: usize,
    /// The number of rows of pixels.
    pub height: usize,
    /// The shade of each pixel, row by row. It is 0 where every cell is dead, and 255 where every cell is
    /// alive.
    pub shades: Vec<u8>,
    /// The number of cells in the region that differ from the background.
    pub population: u128,
    /// Whether the background is alive.
    pub background: bool,
    /// Whether the shades and the population were estimated from samples.
    pub is_sampled: bool,
    /// Whether more samples would show more.
    pub can_be_refined: bool,
}

impl Picture {
    /// Returns the least scale at which `cells` fit `pixels`. Scales are powers of two or multiples of 64, so that a
    /// pixel is quickly counted.
    ///
    /// ```
    /// assert_eq!(rowlife::Picture::scale_to_fit(1_000_000, 2048), 512);
    /// ```
    pub fn scale_to_fit(cells: u64, pixels: u64) -> u64 {
        match cells.div_ceil(pixels.max(1)) {
            scale @ ..64 => scale.next_power_of_two(),
            scale => scale.checked_next_multiple_of(64).unwrap_or(1 << 63),
        }
    }

    /// Returns roughly the share of live cells under a pixel of `shade`. It is above 0 if any cell is alive.
    pub fn density_of(shade: u8) -> f64 {
        if shade == 0 { 0.0 } else { f64::from((f32::from(shade) - FAINTEST).max(0.25) / RANGE).powi(2) }
    }

    /// Pastes `part` into this picture, which must be empty. `part` shows a rectangle of the same pixels.
    pub(crate) fn with_part(mut self, part: &Self) -> Self {
        if !part.region.size.is_empty() {
            let Region { x, y, .. } = part.region.relative_to(self.region.corner());
            let [left, top] = [x, y].map(|cells| (cells as u64 / self.scale) as usize);
            for (row, shades) in
                self.shades.chunks_mut(self.width).skip(top).zip(part.shades.chunks(part.width))
            {
                row[left..][..part.width].copy_from_slice(shades);
            }
        }
        Self { population: part.population, ..self }
    }
}

/// Returns the cells under all the pixels that a part of a picture's region touches.
pub(crate) fn whole_pixels(part: Region, region: Region, scale: u64) -> Region {
    if part == region || part.size.is_empty() {
        return part;
    }
    let part = part.relative_to(region.corner());
    let out = |cells: Range<i64>| {
        (cells.start as u64 / scale * scale) as i64
            ..(cells.end as u64).next_multiple_of(scale).min(i64::MAX as u64) as i64
    };
    Region::spanning(out(part.columns()), out(part.rows()))
        .intersection(Region::new(0, 0, region.size))
        .moved_by(region.corner())
}

/// Returns the shade of a pixel with a given density. A pixel with any live cell is plainly brighter than one
/// with none, and the square root spreads out the low densities at which most boards spend their time.
pub(crate) fn shade(density: f64) -> u8 {
    if density == 0.0 { 0 } else { (FAINTEST + RANGE * (density as f32).sqrt()) as u8 }
}
