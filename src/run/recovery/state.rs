//! What a checkpoint holds.

use super::request::Request;
use crate::base::crc::Remainder;
use crate::base::message::{Message, say};
use crate::run::engine::{Outcome, Position};
use crate::step::pass::Tally;
use crate::store::format::Header;
use crate::store::storage::Stamp;
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::path::PathBuf;

/// Returns the remedy for an error that is about a checkpoint.
pub(super) fn to_restart() -> Message {
    say!["to discard it and start again, give " Restart " without " Resume]
}

/// A run, and how far it had got.
pub(super) struct Checkpoint {
    pub request: Request,
    /// Whether the run was allowed to replace its outputs.
    pub force: bool,
    /// The scratch folder, unless it is the checkpoint's own, which may then be moved.
    pub scratch: Option<PathBuf>,
    pub saved: Saved,
}

/// The state of a run, as it was made durable.
#[derive(Clone)]
pub(super) struct Saved {
    pub position: Position,
    pub location: BoardLocation,
    /// The length of the statistics file.
    pub stats_bytes: u64,
    pub status: Status,
    pub evidence: Evidence,
}

impl Saved {
    /// Whether a run that went on from this would have less to do than a new one.
    pub fn holds_work(&self) -> bool {
        self.location != BoardLocation::Input || !matches!(self.status, Status::BetweenPasses)
    }
}

/// What shows that the files which a checkpoint names are still the same. The first release stored none of it.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Evidence {
    /// The checksum of the statistics.
    pub stats_sum: Option<u64>,
    /// In place, the share of the digest of the old rows that are not yet free to be overwritten.
    pub old_rows: Option<Remainder>,
    /// Of a finished run, those of its new files, in the order in which they are published.
    pub stamps: Vec<Stamp>,
}

#[derive(Clone)]
pub(super) enum Status {
    BetweenPasses,
    /// Part of the pass from the saved position is done.
    InPass(PartialPass),
    /// Only the publishing of the files is left.
    Finished(Outcome),
}

/// Where a board's cells are.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum BoardLocation {
    Input,
    /// The input, which is being overwritten, with the header that it had if it had one.
    InPlace(Option<Header>),
    Scratch(Slot),
    /// In a scratch board that is a macrocell file, with the checksum of that file.
    Tree {
        slot: Slot,
        checksum: u64,
    },
    /// In bands, one in a scratch board of each rank.
    Bands {
        slot: Slot,
        ranks: u64,
    },
    /// Nowhere that outlasts the process.
    Memory,
}

impl BoardLocation {
    /// The slot of this process's own scratch board, if the cells are in one.
    pub(super) fn own_slot(&self) -> Option<Slot> {
        if let Self::Scratch(slot) | Self::Tree { slot, .. } = *self { Some(slot) } else { None }
    }
}

/// One of the two scratch boards, which passes read and write in turn.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Slot {
    First = 0,
    Second = 1,
}

impl Slot {
    pub fn other(self) -> Self {
        if self == Self::First { Self::Second } else { Self::First }
    }
}

/// A pass that has finished its rows above `row`.
#[derive(Clone, Default)]
pub(crate) struct PartialPass {
    pub k: u64,
    pub row: u64,
    pub tally: Tally,
    /// The codec of the scratch board that it writes, if it writes one.
    pub(super) scratch_codec: Option<String>,
    /// In place, the finished rows that may be only in the journal.
    pub(super) segments: Vec<Range<u64>>,
}

/// What an output with no header of ours keeps of its run, as an extended attribute.
pub(super) struct MadeByAttribute {
    /// The hash of the request.
    pub run: String,
    /// It is true only while the file still has this stamp.
    pub stamp: Stamp,
    pub outcome: Outcome,
}
