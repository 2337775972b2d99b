//! The shape of one pass: which cells go in, and which of those that come out are kept.

use crate::board::{Board, BoardInfo};
use crate::error::{Error, Result};
use crate::geometry::{Edges, Region, Size};
use crate::pass::Outside;

#[derive(Clone, Copy)]
pub(crate) struct Leg {
    pub k: u64,
    /// The rectangle that is advanced, as a board of its own.
    pub frame: BoardInfo,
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
