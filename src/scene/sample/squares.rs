//! Small square samples, with smooth shading between them.
//!
//! They lie at the multiples of a power of two. So a finer lattice holds the coarser ones, and other views share them.

use super::Sampler;
use crate::base::{Region, Result, Size};
use crate::observe::picture::{Picture, shade};
use std::ops::Range;

/// The least side of a square. One of half the generations costs little more than its light cone does anyway.
pub(super) const LEAST_SIDE: u64 = 128;

/// The least spacing of the lattice, in pixels.
const FINEST_PIXELS: u64 = 8;
/// The most steps of the lattice along the picture.
const MOST_STEPS: u64 = 64;

/// The number of squares after which sampling may stop because they are alike.
const ENOUGH_ALIKE: usize = 64;
/// The share of their mean by which squares that are alike may differ, as a root mean square. More squares would
/// show only noise.
const ALIKE: f64 = 0.1;

/// Shades `picture` from squares. `cells` is the part of the picture's region that can have live cells.
pub(super) fn fill(
    picture: &mut Picture,
    cells: Region,
    steps: u64,
    sampler: &mut Sampler<'_>,
) -> Result<()> {
    let side = (steps / 2).max(LEAST_SIDE).next_power_of_two();
    let longer = cells.size.width.max(cells.size.height);
    let finest = side.max(picture.scale.saturating_mul(FINEST_PIXELS)).max(longer / MOST_STEPS);
    let mut lattice = Lattice::over(cells, longer.min(1 << 61).next_power_of_two() as i64);
    let mut coarser = None;
    picture.can_be_refined = loop {
        let found = lattice.measure(cells, side, coarser.as_ref(), sampler)?;
        if found.len() < lattice.densities.len() {
            break true;
        } else if are_alike(&found) || lattice.spacing as u64 / 2 < finest {
            break false;
        }
        let finer = Lattice::over(cells, lattice.spacing / 2);
        coarser = Some(std::mem::replace(&mut lattice, finer));
    };

    let Picture { region, scale, width, background, .. } = *picture;
    let centre = |start: i64, pixel: usize| start as f64 + (pixel as f64 + 0.5) * scale as f64;
    let mut sum = 0.0;
    for (pixel, own) in picture.shades.iter_mut().enumerate() {
        let density = lattice.density_at(centre(region.x, pixel % width), centre(region.y, pixel / width));
        *own = if background { !shade(density) } else { shade(density) };
        sum += density;
    }
    picture.population = (sum / picture.shades.len() as f64 * cells.size.cells() as f64) as u128;
    Ok(())
}

fn are_alike(densities: &[f64]) -> bool {
    let count = densities.len() as f64;
    let mean = densities.iter().sum::<f64>() / count;
    let variance = densities.iter().map(|density| (density - mean).powi(2)).sum::<f64>() / count;
    densities.len() >= ENOUGH_ALIKE && variance.sqrt() < ALIKE * mean
}

struct Lattice {
    spacing: i64,
    /// The columns and rows of the lattice's points, in multiples of `spacing`.
    columns: Range<i64>,
    rows: Range<i64>,
    /// The density at each point, row by row.
    densities: Vec<f64>,
}

impl Lattice {
    fn over(cells: Region, spacing: i64) -> Self {
        let points =
            |cells: Range<i64>| cells.start.div_euclid(spacing)..(cells.end - 1).div_euclid(spacing) + 2;
        Self { spacing, columns: points(cells.columns()), rows: points(cells.rows()), densities: Vec::new() }
    }

    /// Samples each point, and returns the densities that there was time to find. The other points are
    /// guessed.
    fn measure(
        &mut self,
        cells: Region,
        side: u64,
        coarser: Option<&Self>,
        sampler: &mut Sampler<'_>,
    ) -> Result<Vec<f64>> {
        let size = Size::new(side.min(cells.size.width), side.min(cells.size.height));
        let mut found = Vec::new();
        for row in self.rows.clone() {
            for column in self.columns.clone() {
                let [x, y] = [column, row].map(|point| point.saturating_mul(self.spacing));
                // Points beyond the cells are taken just within them.
                let left = x.clamp(cells.x, cells.columns().end - size.width as i64);
                let top = y.clamp(cells.y, cells.rows().end - size.height as i64);
                let square = sampler.take(Region::new(left, top, size), side)?;
                let density = square.map(|square| square.population as f64 / size.cells() as f64);
                found.extend(density);
                let guess = || match coarser {
                    Some(coarser) => coarser.density_at(x as f64, y as f64),
                    None => found.first().copied().unwrap_or_default(),
                };
                self.densities.push(density.unwrap_or_else(guess));
            }
        }
        Ok(found)
    }

    fn density_at(&self, x: f64, y: f64) -> f64 {
        let between = |cell: f64, points: &Range<i64>| {
            let last = (points.end - points.start - 1) as f64;
            let place = (cell / self.spacing as f64 - points.start as f64).clamp(0.0, last);
            let before = place.floor().min(last - 1.0);
            (before as usize, place - before)
        };
        let (column, across) = between(x, &self.columns);
        let (row, down) = between(y, &self.rows);
        let along = |row: usize| {
            let pair = &self.densities[row * self.columns.clone().count() + column..];
            pair[0] + across * (pair[1] - pair[0])
        };
        along(row) + down * (along(row + 1) - along(row))
    }
}
