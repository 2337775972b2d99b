//! What moves on a board between two passes.
//!
//! A pass that knows nothing of its board must sweep a few generations to find what moves. On a calm board that is a
//! tenth of its time. So a pass lists where its result is moving, and the next marks those places and skips from its
//! first generation. The list is never stored, and is dropped if it grows too long.

use super::changes::ChangeMap;
use super::geometry::Pass;
use super::strips::Strip;
use crate::base::{Point, Region, Size, offsets_in, overlap};
use crate::step::kernel::{STEP, TIER_SLABS};
use std::ops::Range;
use std::sync::Arc;

/// Regions that hold every cell of a board which differs from two generations before. Whoever gives this to a pass
/// vouches that it is of that pass's source: a stale one gives wrong cells.
#[derive(Clone)]
pub(crate) struct Moving {
    /// The regions, from the top down. None is taller than a tier.
    regions: Arc<Vec<Region>>,
    /// The place of the board's top-left cell, in the coordinates of the regions.
    corner: Point,
}

impl Moving {
    pub fn new(mut regions: Vec<Region>) -> Self {
        regions.sort_unstable_by_key(|region| region.y);
        Self { regions: Arc::new(regions), corner: Point::ZERO }
    }

    /// Returns the same places, for a board whose top-left cell is at `corner` of this one.
    pub fn seen_from(&self, corner: Point) -> Self {
        Self { regions: self.regions.clone(), corner: self.corner.plus(corner) }
    }

    /// Returns the regions, some of which may reach past the board's top or bottom.
    pub fn regions(&self) -> impl Iterator<Item = Region> {
        self.regions.iter().map(|region| region.relative_to(self.corner))
    }

    /// Marks what moves in the `rows` of a strip, halos included, in a map for each tier.
    pub(super) fn mark(&self, pass: &Pass<'_>, strip: &Strip, rows: Range<i64>, tiers: &mut [ChangeMap<'_>]) {
        let Size { width, height } = pass.spec.size;
        let columns = strip.left()..strip.left() + strip.columns as i64;
        for rows in laps(rows, height, pass.spec.edges.wraps_y(), self.corner.y) {
            let above = |y: i64| self.regions.partition_point(|region| region.y < y);
            for region in &self.regions[above(rows.start - (STEP * TIER_SLABS) as i64)..above(rows.end)] {
                for columns in laps(columns.clone(), width, pass.spec.edges.wraps_x(), self.corner.x) {
                    for square in squares(&region.columns(), &columns) {
                        for slab in squares(&region.rows(), &rows) {
                            tiers[slab / TIER_SLABS].mark(1 + square, 1 << (slab % TIER_SLABS));
                        }
                    }
                }
            }
        }
    }
}

/// Adds to `regions` the changes in a strip's own columns, given a map for each tier from the board's row `top` on.
pub(super) fn list_changes(strip: &Strip, top: i64, tiers: &[ChangeMap<'_>], regions: &mut Vec<Region>) {
    let left = strip.left();
    for (top, changes) in (top..).step_by(STEP * TIER_SLABS).zip(tiers) {
        for (squares, slabs) in changes.runs() {
            let columns = overlap(&(8 * squares.start..8 * squares.end), &strip.own_columns());
            let rows = top + 8 * i64::from(slabs.trailing_zeros())..top + 8 * i64::from(slabs.ilog2() + 1);
            regions.push(Region::spanning(left + columns.start..left + columns.end, rows));
        }
    }
}

/// Returns a range of rows or columns once for each lap of a board of `side` that it lies on, moved so that that lap
/// starts at `start`.
fn laps(range: Range<i64>, side: u64, wraps: bool, start: i64) -> impl Iterator<Item = Range<i64>> {
    let side = side as i64;
    let laps = if wraps { range.start.div_euclid(side)..(range.end - 1).div_euclid(side) + 1 } else { 0..1 };
    laps.map(move |lap| range.start - lap * side + start..range.end - lap * side + start)
}

/// Returns the numbers of the eights of `whole` that `part` lies in.
fn squares(part: &Range<i64>, whole: &Range<i64>) -> Range<usize> {
    let part = offsets_in(part, whole);
    part.start / 8..part.end.div_ceil(8)
}
