//! The shape of one pass: which cells go in, and which of those that come out are kept.

use crate::error::{Error, Result};
use crate::format::{Board, BoardInfo};
use crate::pass::Outside;
use crate::rows::{Edges, Region, Size, overlap};
use std::ops::Range;

#[derive(Clone, Copy)]
pub(crate) struct Leg {
    pub k: u64,
    /// The rectangle that is advanced, as a board of its own.
    pub frame: BoardInfo,
}

/// The part of a board that can still reach `wanted` within some generations. An axis stops wrapping when
/// that part no longer goes round it. What happens at such a cut is wrong, but cannot arrive in time.
pub(super) fn light_cone(info: BoardInfo, wanted: Option<Region>, generations: u64) -> BoardInfo {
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

impl Leg {
    pub fn new(info: BoardInfo, k: u64) -> Result<Self> {
        if info.edges != Edges::Grow {
            return Ok(Self { k, frame: info });
        }
        // Whole words keep their columns, which fingerprints need and copying likes.
        let grown = info.region().padded(k);
        let frame = Region::spanning(grown.x & !63..grown.columns().end, grown.rows());
        let is_near = |at: i64| at.unsigned_abs() < Board::FURTHEST as u64;
        if frame.size.check().is_err() || !frame.corner().into_iter().all(is_near) {
            return Err(Error::refused(format!(
                "a pattern of {} is too large or too far out to stream; use --engine hashlife",
                frame.size
            )));
        }
        Ok(Self { k, frame: info.covering(frame) })
    }

    pub fn size(&self) -> Size {
        self.frame.size
    }

    pub fn outside(&self) -> Outside {
        let BoardInfo { rule, edges, background, .. } = self.frame;
        Outside([0, 1, 2].map(|step| {
            if edges == Edges::Grow { rule.background_after(background, step) } else { edges == Edges::Alive }
        }))
    }

    /// The frame when the pass is over.
    pub fn after(&self) -> BoardInfo {
        let background = self.frame.edges == Edges::Grow && self.outside().at(self.k);
        BoardInfo { generation: self.frame.generation + self.k, background, ..self.frame }
    }

    /// What is kept of it, given the bounding box that the pass found.
    pub fn kept(&self, bounds: Region) -> BoardInfo {
        match self.frame.edges {
            Edges::Grow if bounds.size.is_empty() => self.after().covering(Region::default()),
            Edges::Grow => self.after().covering(bounds.moved_by(self.frame.origin)),
            _ => self.after(),
        }
    }
}
