//! The part of a board on which a region depends.

use super::info::BoardInfo;
use crate::base::{Edges, Region, overlap};
use std::ops::Range;

/// Returns the part of a board that can still reach `wanted` within `generations`. An axis stops wrapping when that
/// part no longer goes round it. What happens at such a cut is wrong, but cannot arrive in time.
pub(crate) fn light_cone(info: BoardInfo, wanted: Option<Region>, generations: u64) -> BoardInfo {
    let Some(cone) = wanted.map(|region| region.padded(generations)) else { return info };
    let cut = |cone: Range<i64>, whole: Range<i64>, wraps: bool| match wraps {
        true if cone.end.abs_diff(cone.start) >= whole.end.abs_diff(whole.start) => (whole, true),
        true => (cone, false),
        false => (overlap(&cone, &whole), false),
    };
    let (columns, wraps_x) = cut(cone.columns(), info.region().columns(), info.edges.wraps_x());
    let (rows, wraps_y) = cut(cone.rows(), info.region().rows(), info.edges.wraps_y());
    let edges = if matches!(info.edges, Edges::Alive | Edges::Grow) {
        info.edges
    } else {
        Edges::wrapping(wraps_x, wraps_y)
    };
    let region = Region::spanning(columns, rows);
    BoardInfo { edges, ..info.covering(if region.size.is_empty() { Region::default() } else { region }) }
}
