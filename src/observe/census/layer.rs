//! A bit for each cell of a sector.

use super::bitmap::{Bitmap, MIDDLE, REACH, spread};
use crate::base::{Point, Region, bits, overlap};

#[derive(Default)]
pub(super) struct Layer {
    pub words: Vec<u64>,
    /// The number of words in a row.
    pub stride: usize,
}

/// A set of cells of a layer that fits a bitmap.
#[derive(Clone, Copy)]
pub(super) struct Cluster {
    pub cells: Bitmap,
    /// The place of the bitmap's top-left corner in the layer.
    pub corner: Point,
}

impl Cluster {
    pub fn bounds(&self) -> Region {
        self.cells.bounds().moved_by(self.corner)
    }
}

impl Layer {
    /// Gives the layer a new size, and clears it.
    pub fn reset(&mut self, stride: usize, height: usize) {
        self.stride = stride;
        self.words.clear();
        self.words.resize(stride * height, 0);
    }

    pub fn height(&self) -> usize {
        self.words.len() / self.stride
    }

    #[inline(always)]
    pub fn row(&self, y: usize) -> &[u64] {
        &self.words[y * self.stride..][..self.stride]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, y: usize) -> &mut [u64] {
        &mut self.words[y * self.stride..][..self.stride]
    }

    /// Returns the 64 cells that start at a byte of a row.
    #[inline(always)]
    pub fn load(&self, byte: usize, y: usize) -> u64 {
        let bytes: &[u8] = bytemuck::cast_slice(&self.words);
        bytemuck::pod_read_unaligned(&bytes[8 * y * self.stride + byte..][..8])
    }

    /// Clears `cells` among the 64 that start at a byte of a row.
    #[inline(always)]
    pub fn clear(&mut self, byte: usize, y: usize, cells: u64) {
        let left = self.load(byte, y) & !cells;
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut self.words);
        bytes[8 * y * self.stride + byte..][..8].copy_from_slice(&left.to_le_bytes());
    }

    /// Returns the 64×64 cells whose top-left corner is `corner`. They may overlap the layer's top or bottom,
    /// but not a side.
    #[inline(always)]
    pub fn window(&self, corner: Point) -> Bitmap {
        let mut window = Bitmap::EMPTY;
        for y in overlap(&(corner.y..corner.y + 64), &(0..self.height() as i64)) {
            window.0[(y - corner.y) as usize] = bits::word_at(self.row(y as usize), corner.x as usize);
        }
        window
    }

    /// Sets or clears all the cells of a cluster.
    #[inline(always)]
    pub fn set(&mut self, Cluster { cells, corner }: &Cluster, alive: bool) {
        for (y, row) in (corner.y..).zip(cells.rows()).filter(|(_, row)| **row != 0) {
            let both = u128::from(*row) << (corner.x % 64);
            let words = &mut self.row_mut(y as usize)[corner.x as usize / 64..];
            for (word, cells) in words.iter_mut().zip([both as u64, (both >> 64) as u64]) {
                *word = if alive { *word | cells } else { *word & !cells };
            }
        }
    }

    /// Returns the cluster that has a cell, centred in its bitmap. If it is too large, the error holds a part
    /// of it.
    #[inline(always)]
    #[allow(clippy::result_large_err, reason = "so is the other side")]
    pub fn cluster_at(&self, cell: Point) -> Result<Cluster, Cluster> {
        let mut cluster = Cluster { cells: Bitmap::cell(MIDDLE), corner: cell.minus(MIDDLE) };
        loop {
            cluster.cells = self.window(cluster.corner).joined_to(&cluster.cells, REACH);
            let Some((cells, offset)) = cluster.cells.centred() else { return Err(cluster) };
            let is_whole = !cluster.cells.meets(&Bitmap::border());
            cluster = Cluster { cells, corner: cluster.corner.minus(offset) };
            if is_whole {
                return Ok(cluster);
            }
        }
    }

    /// Adds to a row the cells of `within` that are up to `reach` columns from a cell of `rows`. It leaves
    /// out the first word and the last.
    #[inline(always)]
    pub fn add_near<const N: usize>(&mut self, y: usize, rows: [&[u64]; N], reach: usize, within: &Layer) {
        let stride = self.stride;
        assert!(rows.iter().all(|row| row.len() == stride));
        let within = &within.row(y)[..stride];
        let words = &mut self.row_mut(y)[..stride];
        let any = |x: usize| rows.iter().fold(0, |any, row| any | row[x]);
        for x in 1..stride - 1 {
            let mut near = spread(any(x), reach);
            for distance in 1..=reach {
                near |= any(x - 1) >> (64 - distance) | any(x + 1) << (64 - distance);
            }
            words[x] |= near & within[x];
        }
    }
}
