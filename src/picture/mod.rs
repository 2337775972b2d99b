//! Rows as images. Nothing here knows of the command line.

mod canvas;
mod encode;

pub(crate) use canvas::Canvas;
pub use encode::Animation;

use crate::geometry::Region;

/// A region of a board, as shades of grey. [`Scene`](crate::Scene) makes them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Picture {
    /// The cells that it shows.
    pub region: Region,
    /// The side of a pixel, in cells.
    pub scale: u64,
    /// Pixels in a row.
    pub width: usize,
    /// Rows of pixels.
    pub height: usize,
    /// Row by row, from 0 where every cell is dead to 255 where every cell is alive.
    pub shades: Vec<u8>,
    /// The cells in the region that differ from the background.
    pub population: u128,
    /// Whether the background is alive.
    pub background: bool,
    /// Whether the shades and the population were estimated from samples.
    pub is_sampled: bool,
}

impl Picture {
    /// The least scale at which `cells` fit `pixels`. Scales are powers of two or multiples of 64, so that a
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
}

/// A pixel with any live cell is plainly brighter than one with none, and the square root spreads out the
/// low densities at which most boards spend their time.
fn shade(density: f64) -> u8 {
    if density == 0.0 { 0 } else { (72.5 + 183.0 * (density as f32).sqrt()) as u8 }
}
