//! Samples that are as wide as the picture. Each stands for the rows of pixels that are nearest to it.

use super::Sampler;
use crate::base::{Region, Result, Size};
use crate::observe::picture::Picture;
use std::collections::BTreeMap;

/// The most rows of cells in a band.
pub(super) const ROWS: u64 = 8;

pub(super) fn fill(picture: &mut Picture, sampler: &mut Sampler<'_>) -> Result<()> {
    let Picture { region, scale, width, height, .. } = *picture;
    let cells_of = |row: usize| {
        let top = row as u64 * scale;
        Region::new(0, top as i64, Size::new(region.size.width, scale.min(region.size.height - top)))
            .moved_by(region.corner())
    };
    let mut rows: Vec<usize> = (0..height).collect();
    // The middle comes first, and then the middles of the gaps.
    rows.sort_by_key(|row| ((row + height / 2) % height).reverse_bits());
    let mut taken = BTreeMap::new();
    for row in rows {
        let cells = cells_of(row);
        let size = Size::new(cells.size.width, cells.size.height.min(ROWS));
        let band =
            Region::new(0, ((cells.size.height - size.height) / 2) as i64, size).moved_by(cells.corner());
        taken.extend(sampler.take(band, scale)?.map(|sample| (row, sample.clone())));
    }
    let mut population = 0.0;
    for (row, shades) in picture.shades.chunks_mut(width).enumerate() {
        let around = taken.range(..row).next_back().into_iter().chain(taken.range(row..).next());
        let Some((_, nearest)) = around.min_by_key(|(other, _)| other.abs_diff(row)) else { continue };
        shades.copy_from_slice(&nearest.shades);
        population +=
            nearest.population as f64 * cells_of(row).size.height as f64 / nearest.region.size.height as f64;
    }
    picture.population = population as u128;
    picture.can_be_refined = taken.len() < height;
    Ok(())
}
