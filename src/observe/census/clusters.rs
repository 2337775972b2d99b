//! Counting each cluster whose first live cell is a sector's own. This is the hot loop of a census.

use super::bitmap::{REACH, spread};
use super::layer::Cluster;
use super::sector::Sector;
use super::shapes::Shapes;
use crate::base::Point;
use crate::base::bits::low_bits;

/// The most rows of a cluster that is counted by the fast path. Nearly all clusters are shorter.
const SMALL_ROWS: usize = 24;

/// The result of one sweep down a cluster.
enum Descent {
    /// The whole cluster has been found, and has this height.
    Found(usize),
    /// The sweep found more cells in rows that it had passed, so it must be repeated.
    Unfinished,
}

impl Sector {
    /// Counts the live cells of each of the sector's own clusters as a shape, and returns whether any cluster
    /// was too large.
    #[inline(always)]
    pub fn count_clusters(&mut self, shapes: &mut Shapes<'_>) -> bool {
        let mut has_large_cluster = false;
        for y in self.own_rows() {
            for word in self.own_words() {
                while let pending @ 1.. = self.pending.row(y)[word] {
                    let x = 64 * word + pending.trailing_zeros() as usize;
                    if self.count_small_cluster(x, y, shapes).is_none() {
                        has_large_cluster |=
                            self.count_any_cluster(Point::new(x as i64, y as i64), shapes).is_none();
                    }
                }
            }
        }
        has_large_cluster
    }

    /// Counts the cluster that has `cell`, or returns `None` if it is too large.
    #[inline(always)]
    fn count_any_cluster(&mut self, cell: Point, shapes: &mut Shapes<'_>) -> Option<()> {
        let found = self.envelope.cluster_at(cell);
        let (Ok(cluster) | Err(cluster)) = &found;
        self.pending.set(cluster, false);
        let Cluster { cells: envelope, corner } = found.ok()?;
        let alive = Cluster { cells: envelope & self.cells.window(corner), corner };
        if alive.cells.first().is_some_and(|first| self.owns(first.plus(corner))) {
            shapes.count(&alive.cells.shape(), self.on_board(alive.bounds().corner()));
        }
        Some(())
    }

    /// Counts the cluster that has the cell at `x`, `y`, far faster than [`Self::count_any_cluster`]. It
    /// returns `None`, and changes nothing, unless the cluster is small and has no cell above that one.
    #[inline(always)]
    fn count_small_cluster(&mut self, x: usize, y: usize, shapes: &mut Shapes<'_>) -> Option<()> {
        let byte = x / 8 - 3;
        let mut rows = [0; SMALL_ROWS];
        rows[0] = 1 << (x - 8 * byte);
        let height = loop {
            if let Descent::Found(height) = self.sweep_down(byte, y, &mut rows)? {
                break height;
            }
        };
        let mut columns = 0;
        let mut live_rows = 0u32;
        for (down, row) in rows[..height].iter_mut().enumerate() {
            self.pending.clear(byte, y + down, *row);
            *row &= self.cells.load(byte, y + down);
            columns |= *row;
            live_rows |= u32::from(*row != 0) << down;
        }
        let top = live_rows.trailing_zeros() as usize;
        let leftmost =
            |cells: u64| Point::new((8 * byte) as i64 + i64::from(cells.trailing_zeros()), (y + top) as i64);
        if columns != 0 && self.owns(leftmost(rows[top])) {
            let shape = &mut rows[top..=live_rows.ilog2() as usize];
            shape.iter_mut().for_each(|row| *row >>= columns.trailing_zeros());
            shapes.count(shape, self.on_board(leftmost(columns)));
        }
        Some(())
    }

    /// Adds to `rows`, which start at row `y`, the envelope's cells that hang from them. It fails if they go outside.
    #[inline(always)]
    fn sweep_down(&self, byte: usize, y: usize, rows: &mut [u64; SMALL_ROWS]) -> Option<Descent> {
        let sides = low_bits(REACH) | !low_bits(64 - REACH);
        // In the two rows above, the cells that are in the cluster, and those that are not.
        let mut found = [0; REACH];
        let mut others = [2, 1].map(|up| self.envelope.load(byte, y - up));
        let mut has_missed = false;
        for down in 0..SMALL_ROWS {
            let all = self.envelope.load(byte, y + down);
            let mut row = spread(found[0] | found[1] | rows[down], REACH) & all;
            if row | found[1] == 0 {
                return Some(if has_missed { Descent::Unfinished } else { Descent::Found(down - 1) });
            }
            let mut reach = spread(row, REACH);
            while reach & all != row {
                row = reach & all;
                reach = spread(row, REACH);
            }
            if row & sides != 0 {
                return None;
            }
            for (up, others) in [2, 1].into_iter().zip(others) {
                if reach & others != 0 {
                    rows[down.checked_sub(up)?] |= reach & others;
                    has_missed = true;
                }
            }
            rows[down] = row;
            found = [found[1], row];
            others = [others[1], all & !row];
        }
        None
    }
}
