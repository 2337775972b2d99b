//! What a checkpoint holds. The types here that derive `Serialize` are stored by the names of their fields, so those
//! are fixed.

use super::heartbeat::Outlook;
use super::request::RunIdentity;
use crate::base::{Message, Remainder, is_default, say};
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

/// The place from which a run continued a checkpoint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Resumed {
    /// The generation that the unfinished pass started from.
    pub generation: u64,
    /// The number of rows of the unfinished pass that were already done.
    pub row: u64,
}

/// A run, and how far it had got.
pub(super) struct Checkpoint {
    pub request: RunIdentity,
    /// Whether the run was allowed to replace its outputs.
    pub force: bool,
    /// The scratch folder, unless it is the checkpoint's own, which may then be moved.
    pub scratch: Option<PathBuf>,
    pub saved: Saved,
    pub outlook: Outlook,
}

/// The state of a run, as it was made durable.
#[derive(Clone)]
pub(crate) struct Saved {
    pub(super) position: Position,
    /// Whether the board is its own bounding box. A run that is resumed works this out again.
    pub(super) is_trimmed: bool,
    pub location: BoardLocation,
    /// The length of the statistics file.
    pub stats_bytes: u64,
    pub(super) status: Status,
    pub(super) evidence: Evidence,
}

impl Saved {
    /// Returns whether a run that continued from this state would have less to do than a new one.
    pub fn holds_work(&self) -> bool {
        self.location != BoardLocation::Input || !matches!(self.status, Status::BetweenPasses)
    }

    /// Returns the place from which a run would continue.
    pub(super) fn place(&self) -> Resumed {
        match &self.status {
            Status::BetweenPasses => Resumed { generation: self.position.info.generation, row: 0 },
            Status::InPass(pass) => Resumed { generation: self.position.info.generation, row: pass.row },
            Status::Finished(outcome) => Resumed { generation: outcome.info.generation, row: 0 },
        }
    }

    /// Returns the generation that the unfinished pass makes, if there is such a pass.
    pub(super) fn pass_end(&self) -> Option<u64> {
        let Status::InPass(pass) = &self.status else { return None };
        Some(self.position.info.generation + pass.k + pass.slept)
    }

    /// Returns the slot that an unfinished pass has been writing, if it writes a scratch board.
    pub(super) fn written_slot(&self) -> Option<Slot> {
        let Status::InPass(PartialPass { scratch_codec: Some(_), scratch_slot, .. }) = self.status else {
            return None;
        };
        Some(scratch_slot.unwrap_or(Slot::other_than([self.location.slot(), None])))
    }
}

/// Evidence that the files which a checkpoint names are still the same.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Evidence {
    /// The CRC of the statistics file.
    #[serde(skip_serializing_if = "is_default")]
    pub stats_sum: Option<u64>,
    /// The CRC remainder of the old rows that a run in place still needs.
    #[serde(skip_serializing_if = "is_default")]
    pub old_rows: Option<Remainder>,
    /// The stamps of a finished run's new files, in the order in which they are published.
    #[serde(skip_serializing_if = "is_default")]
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
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum BoardLocation {
    Input,
    /// The input, which is being overwritten, with the header that it had if it had one.
    InPlace(Option<Header>),
    Scratch(Slot),
    /// A scratch board that is a macrocell file, with the CRC of that file.
    Tree {
        slot: Slot,
        checksum: u64,
    },
    /// Bands, one in a scratch board of each rank.
    Bands {
        slot: Slot,
        ranks: u64,
    },
    /// Memory, which does not outlast the process.
    Memory,
}

impl BoardLocation {
    /// Returns the slot of this process's own scratch board, if the cells are in one.
    pub(super) fn own_slot(&self) -> Option<Slot> {
        if let Self::Scratch(slot) | Self::Tree { slot, .. } = *self { Some(slot) } else { None }
    }

    /// Returns the slot that the cells are in, here or on each rank.
    pub(super) fn slot(&self) -> Option<Slot> {
        if let Self::Bands { slot, .. } = *self { Some(slot) } else { self.own_slot() }
    }
}

/// One of the scratch boards, which passes read and write in turn. The third is used only while the checkpoint names an
/// older board than the one that is being read.
#[derive(Clone, Copy, Debug, PartialEq, serde_repr::Serialize_repr, serde_repr::Deserialize_repr)]
#[repr(u8)]
pub(crate) enum Slot {
    First = 0,
    Second = 1,
    Third = 2,
}

impl Slot {
    pub(super) const EACH: [Self; 3] = [Self::First, Self::Second, Self::Third];

    /// Returns the first slot that is neither of two.
    pub(super) fn other_than(taken: [Option<Self>; 2]) -> Self {
        Self::EACH.into_iter().find(|slot| !taken.contains(&Some(*slot))).expect("there are three")
    }
}

/// A pass that has finished its rows above `row`.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct PartialPass {
    pub k: u64,
    /// The generations that the pass adds to k without stepping them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub slept: u64,
    pub row: u64,
    pub tally: Tally,
    /// The codec of the scratch board that the pass writes, if it writes one.
    pub scratch_codec: Option<String>,
    /// The slot of that board. With none, it is the first that the pass does not read.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) scratch_slot: Option<Slot>,
    /// The finished rows of a run in place that may be only in the journal.
    pub(super) segments: Vec<Range<u64>>,
}

/// The extended attribute in which an output records its run, since it may have no header of ours.
#[derive(Serialize, Deserialize)]
pub(super) struct MadeByAttribute {
    /// The hash of the request.
    #[serde(rename = "job")]
    pub run: String,
    /// The file's stamp. The attribute holds only while the file still has it.
    pub stamp: Stamp,
    pub outcome: Outcome,
}
