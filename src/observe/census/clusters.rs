//! Counting each cluster whose first live cell is a sector's own. This is the hot loop of a census.

use super::layer::{REACH, spread};
use super::limits::fits;
use super::sector::Sector;
use super::shape::shape_of;
use super::shapes::Shapes;
use super::tiny::Window;
use crate::base::bits::low_bits;
use crate::base::{Point, Region};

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
    /// Counts the live cells of each of the sector's own clusters as a shape. Any that is too large is left vast.
    #[inline(always)]
    pub fn count_clusters(&mut self, shapes: &mut Shapes<'_>) {
        self.start_counting();
        for y in self.own_rows() {
            for word in self.own_words() {
                while let pending @ 1.. = self.pending.row(y)[word] {
                    let x = 64 * word + pending.trailing_zeros() as usize;
                    if self.count_tiny_cluster(x, y, shapes).is_none()
                        && self.count_small_cluster(x, y, shapes).is_none()
                    {
                        self.count_any_cluster(Point::new(x as i64, y as i64), shapes);
                    }
                }
            }
        }
    }

    /// Counts the cluster that has `cell`.
    fn count_any_cluster(&mut self, cell: Point, shapes: &mut Shapes<'_>) {
        let Some(cluster) = self.cluster_at(cell) else {
            let (index, _) = self.pending.place_of(cell);
            self.pending.words[index] &= !self.vast.words[index];
            return;
        };
        cluster.remove_from(&mut self.pending);
        let alive = cluster.within(&self.cells).cells(&self.cells);
        if !fits(Region::around(&alive).size) {
            cluster.add_to(&mut self.vast);
        } else if alive.first().is_some_and(|first| self.owns(*first)) {
            let (shape, corner) = shape_of(&alive);
            shapes.count(&shape, self.on_board(corner));
        }
    }

    /// Does what [`Self::count_small_cluster`] does, faster still, if the cluster is tiny.
    #[inline(always)]
    fn count_tiny_cluster(&mut self, x: usize, y: usize, shapes: &mut Shapes<'_>) -> Option<()> {
        let window = Window::at(x, y);
        let cluster = window.cluster(&self.envelope)?;
        window.remove(cluster, &mut self.pending);
        let alive = window.within(cluster, &self.cells);
        if alive.first().is_some_and(|first| self.owns(window.corner().plus(first))) {
            shapes.count_tiny(alive, self.on_board(window.corner()));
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
            let mut row = spread(found[0] | found[1] | rows[down]) & all;
            if row | found[1] == 0 {
                return Some(if has_missed { Descent::Unfinished } else { Descent::Found(down - 1) });
            }
            let mut reach = spread(row);
            while reach & all != row {
                row = reach & all;
                reach = spread(row);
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
