//! Proving that a board on which little moves has settled into a cycle, and finding its period.
//!
//! Each place that moves is put in an *island*, a rectangle with quiet cells along its rim. An island is stepped alone,
//! in its own light cone, until its cells are as they were. If its rim stays quiet meanwhile, nothing can leave it.
//! And if that holds of every island, nothing can reach one either, so the board repeats whenever they all do. Cells
//! are compared with cells, so this is exact.
//!
//! ```text
//! · · · · · · · · ·
//! · · ░ ░ ░ ░ ░ · ·     █ moves
//! · · ░ ▒ █ ▒ ░ · ·     ▒ may move
//! · · ░ ░ ░ ░ ░ · ·     ░ the rim, which must stay quiet
//! · · · · · · · · ·     · the light cone
//! ```

use super::kernel::CompiledRule;
use super::pass::PassSpec;
use super::rows::{Boundary, RowSource, Rows, View, for_each_block};
use crate::base::{Edges, Meter, Point, Region, Result, Size, bits, least_common_multiple, offsets_in};
use std::collections::BTreeMap;
use std::sync::Arc;

/// The cells between what moves and the rim of its island, which leave room for a shuttle's other phases.
const ROOM: u64 = 24;

/// The longest side of an island, and its longest period.
const LONGEST_SIDE: u64 = 512;
const LONGEST_PERIOD: u64 = 64;

/// The cells around an island that are stepped with it. Two corners are spoiled one row ahead of the sides.
const CONE_MARGIN: u64 = LONGEST_PERIOD + 1;

/// The islands whose tops lie in a band of this many rows are read together.
const BAND_ROWS: i64 = 1024;

/// Returns a number of generations after which the `source` of a pass is as it is now, if the pass is told what moves
/// and that is only oscillators of short periods. It reads the board at most about once, and stops at the first island
/// that fails.
pub(crate) fn period(spec: &PassSpec, source: &Arc<dyn RowSource>, meter: &Meter) -> Result<Option<u64>> {
    let Some(islands) = islands(spec) else { return Ok(None) };
    let PassSpec { size, edges, resources, .. } = *spec;
    let rule = CompiledRule::new(&spec.rule, resources.kernel);
    let mut period = 2;
    for band in islands.chunk_by(|a, b| band_of(a.y) == band_of(b.y)) {
        let cones = band.iter().map(|island| island.padded(CONE_MARGIN));
        // No pass is running, so its queue for writing leaves this much memory.
        if cones.clone().map(|cone| cone.size.packed_bytes()).sum::<u64>() > resources.queue_bytes() {
            return Ok(None);
        }
        let rows =
            Region::spanning(0..size.width as i64, cones.fold(Region::default(), Region::union).rows());
        let boundary = Boundary { wraps_y: edges.wraps_y(), ..Boundary::uniform(false) };
        let view = View::of(source.clone(), rows, boundary);
        let mut band: Vec<_> = band.iter().copied().map(Island::new).collect();
        for_each_block(&*view, 0..rows.size.height, resources.kernel, |y, block| {
            band.iter_mut().for_each(|island| island.take_rows(rows.y + y as i64, block));
            meter.check()
        })?;
        for island in band {
            let common = island.period(&rule, size, edges).and_then(|own| least_common_multiple(period, own));
            let Some(common) = common else { return Ok(None) };
            period = common;
        }
    }
    Ok(Some(period))
}

fn band_of(row: i64) -> i64 {
    row.div_euclid(BAND_ROWS)
}

/// Returns islands that hold all that moves, band by band, unless one would be too large. No two overlap. One that lies
/// across an edge that wraps is there twice, once on each side.
fn islands(spec: &PassSpec) -> Option<Vec<Region>> {
    let PassSpec { size, edges, .. } = *spec;
    let moving = spec.moving.as_ref().filter(|_| edges != Edges::Grow)?;
    let board = Region::at(Point::ZERO, size);
    // Along an axis that wraps, an island must not meet itself.
    let [(lefts, widest), (tops, tallest)] = [(edges.wraps_x(), size.width), (edges.wraps_y(), size.height)]
        .map(|(wraps, side)| match wraps {
            true => (vec![-(side as i64), 0, side as i64], LONGEST_SIDE.min(side / 2)),
            false => (vec![0], LONGEST_SIDE),
        });
    let laps: Vec<Point> = lefts.iter().flat_map(|x| tops.iter().map(|y| Point::new(*x, *y))).collect();
    let places = moving.regions().filter(|place| place.meets(board));
    let places = places.flat_map(|place| laps.iter().map(move |lap| place.moved_by(*lap).padded(ROOM)));

    let mut islands = BTreeMap::new();
    for mut island in places.filter(|place| place.meets(board.padded(LONGEST_SIDE))) {
        loop {
            if island.size.width > widest || island.size.height > tallest {
                return None;
            }
            let near = island.padded(LONGEST_SIDE);
            let mut neighbours = (band_of(near.y)..=band_of(island.rows().end)).flat_map(|band| {
                islands.range((band, near.x, i64::MIN)..(band, island.columns().end, i64::MIN))
            });
            let Some((&key, &other)) = neighbours.find(|(_, other)| island.meets(**other)) else { break };
            islands.remove(&key);
            island = island.union(other);
        }
        islands.insert((band_of(island.y), island.x, island.y), island);
    }
    Some(islands.into_values().filter(|island| island.meets(board)).collect())
}

/// An island, with the cells of its light cone.
struct Island {
    place: Region,
    cone: Region,
    /// The rows of the cone, each of `stride` words.
    cells: Vec<u64>,
    stride: usize,
}

impl Island {
    fn new(place: Region) -> Self {
        let cone = place.padded(CONE_MARGIN);
        let stride = cone.size.width.div_ceil(64) as usize;
        Self { place, cone, cells: vec![0; stride * cone.size.height as usize], stride }
    }

    /// Copies the cone's part of some of the board's rows, from row `top` on, as if they wrapped.
    fn take_rows(&mut self, top: i64, rows: Rows<'_>) {
        let held = top..top + rows.height() as i64;
        let from = rows.part(offsets_in(&self.cone.rows(), &held));
        let to = self.cells.chunks_exact_mut(self.stride).skip(offsets_in(&held, &self.cone.rows()).start);
        let left = self.cone.x.rem_euclid(rows.width() as i64) as usize;
        for (from, to) in from.iter().zip(to) {
            bits::copy_ring(from, rows.width(), left, to, self.cone.size.width as usize);
        }
    }

    /// Returns the least even period, unless the island has none that is short or its rim is disturbed.
    fn period(&self, rule: &CompiledRule, size: Size, edges: Edges) -> Option<u64> {
        let Region { x, y, size: Size { width, height } } = self.place;
        let whole = self.mask(self.place);
        let inside = self.mask(Region::new(x + 1, y + 1, Size::new(width - 2, height - 2)));
        let rim: Vec<u64> = whole.iter().zip(inside).map(|(whole, inside)| whole & !inside).collect();
        let on_board = self.mask(Region::spanning(
            if edges.wraps_x() { self.cone.columns() } else { 0..size.width as i64 },
            if edges.wraps_y() { self.cone.rows() } else { 0..size.height as i64 },
        ));
        let outside = bits::word_of(edges == Edges::Alive);
        let fenced = |mut cells: Vec<u64>| {
            cells.iter_mut().zip(&on_board).for_each(|(word, on)| *word = *word & on | outside & !on);
            cells
        };
        let next = |cells: &[u64]| {
            let mut next = vec![0; cells.len()];
            rule.step_rows(cells, &mut next, self.stride);
            fenced(next)
        };
        let agree = |a: &[u64], b: &[u64], mask: &[u64]| {
            a.iter().zip(b).zip(mask).all(|((a, b), mask)| (a ^ b) & mask == 0)
        };

        let even = fenced(self.cells.clone());
        let odd = next(&even);
        let mut cells = odd.clone();
        for generation in (2..=LONGEST_PERIOD).step_by(2) {
            let later = next(&cells);
            if !agree(&cells, &odd, &rim) || !agree(&later, &even, &rim) {
                return None;
            }
            if agree(&later, &even, &whole) {
                return Some(generation);
            }
            cells = next(&later);
        }
        None
    }

    /// Returns the cells of the cone that lie in a region.
    fn mask(&self, region: Region) -> Vec<u64> {
        let mut mask = vec![0; self.cells.len()];
        for row in offsets_in(&region.rows(), &self.cone.rows()) {
            bits::fill(
                &mut mask[row * self.stride..],
                offsets_in(&region.columns(), &self.cone.columns()),
                true,
            );
        }
        mask
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Rule;
    use crate::step::kernel::Kernel;
    use crate::step::rows::RowBuffer;

    /// Returns the period of an island, on a board that has a pentadecathlon whose top row is at `top`.
    fn period_of(place: Region, top: usize, edges: Edges) -> Option<u64> {
        let mut board = RowBuffer::uniform(300, 300, false);
        for (y, columns) in [(0, 2..3), (0, 7..8), (1, 0..2), (1, 3..7), (1, 8..10), (2, 2..3), (2, 7..8)] {
            board.flip(top + y, 100 + columns.start..100 + columns.end);
        }
        let mut island = Island::new(place);
        island.take_rows(0, board.rows());
        island.period(&CompiledRule::new(&Rule::LIFE, Kernel::best()), board.size(), edges)
    }

    #[test]
    fn an_island_has_a_period_only_if_its_rim_is_quiet_in_every_phase() {
        // Its phases take 16 columns and 9 rows in all.
        let [left, right, top, bottom] = [96, 114, 96, 107];
        assert_eq!(period_of(Region::spanning(left..right, top..bottom), 100, Edges::Dead), Some(30));
        for cramped in [
            Region::spanning(left + 1..right, top..bottom),
            Region::spanning(left..right - 1, top..bottom),
            Region::spanning(left..right, top + 1..bottom),
            Region::spanning(left..right, top..bottom - 1),
        ] {
            assert_eq!(period_of(cramped, 100, Edges::Dead), None, "{cramped}");
        }
    }

    #[test]
    fn an_island_feels_the_edges_of_its_board() {
        let period = |top, edges| period_of(Region::spanning(70..140, -30..40), top, edges);
        assert_eq!([period(3, Edges::Dead), period(0, Edges::Dead)], [Some(30), None]);
        assert_eq!([period(3, Edges::Alive), period(0, Edges::Wrap)], [None, Some(30)]);
    }
}
