//! The shape of one pass: which cells go in, and which of those that come out are kept.

use crate::base::{Edges, Error, FURTHEST_ORIGIN, Region, Result, say};
use crate::step::pass::{Measures, PassSpec, Resources};
use crate::store::board::BoardInfo;

/// One pass, as the driver gives it to an executor.
pub(crate) struct PlannedPass {
    pub k: u64,
    /// The generations that go by besides those, with no stepping, since they are whole cycles of the board.
    pub slept: u64,
    /// The rectangle that is advanced, as a board of its own.
    pub frame: BoardInfo,
    /// Whether the engine for small boards is to do the work.
    pub is_small: bool,
    pub measures: Measures,
    /// The board's activity, if it has been measured.
    pub activity: Option<f64>,
    /// The passes from this one on whose boards will be stored and read again, if k stays the same. If there
    /// are none, this one's rows are the result.
    pub stored_passes: u64,
    /// The cell updates: cells times generations, without halos or margins.
    pub cell_updates: f64,
}

impl PlannedPass {
    /// Returns whether the pass's rows are the result.
    pub fn is_last(&self) -> bool {
        self.stored_passes == 0
    }

    /// Describes the pass over the whole frame.
    pub fn spec(&self, resources: Resources) -> PassSpec {
        PassSpec {
            measures: self.measures.clone(),
            activity: self.activity,
            ..self.frame.pass(self.k, resources)
        }
    }

    /// Returns the frame when the pass is over.
    pub fn after(&self) -> BoardInfo {
        self.frame.after(self.k + self.slept)
    }

    /// Returns the part of the frame that is kept after the pass, given the bounding box that the pass found.
    pub(super) fn kept(&self, bounds: Region) -> BoardInfo {
        match self.frame.edges {
            Edges::Grow if bounds.size.is_empty() => self.after().covering(Region::default()),
            Edges::Grow => self.after().covering(bounds.moved_by(self.frame.origin)),
            _ => self.after(),
        }
    }
}

/// Returns a board's [frame](BoardInfo::frame) as a board of its own, unless that has grown too far to stream.
pub(super) fn frame_for(board: BoardInfo, k: u64) -> Result<BoardInfo> {
    let frame = board.frame(k);
    let can_stream = frame.size.check().is_ok() && frame.corner().is_within(FURTHEST_ORIGIN);
    if board.edges == Edges::Grow && !can_stream {
        return Err(Error::refused(
            say!["a pattern of " (frame.size) " is too large or too far out to stream: the limits are 2^48 cells a side, 2^60 in all, and 3 × 2^61 from (0, 0)"; "set " Engine " to hashlife"],
        ));
    }
    Ok(board.covering(frame))
}
