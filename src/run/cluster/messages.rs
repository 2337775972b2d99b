//! What the ranks say to each other.

use crate::base::Usage;
use crate::run::recovery::Slot;
use crate::step::pass::Measures;
use crate::store::board::BoardInfo;
use crate::store::format::MadeBy;
use serde::{Deserialize, Serialize};
use std::ffi::OsString;

/// What rank 0 says first. Paths are sent as bytes, since they need not be UTF-8.
#[derive(Serialize, Deserialize)]
pub(super) struct Introduction {
    pub main_output: Option<OsString>,
    pub made_by: Option<MadeBy>,
}

/// One pass, as rank 0 describes it.
#[derive(Serialize, Deserialize)]
pub(super) struct PassRequest {
    pub board: BoardInfo,
    pub k: u64,
    pub measures: Measures,
    pub activity: Option<f64>,
    /// The scratch boards to read, or else the input.
    pub from: Option<Slot>,
    pub to: BandTarget,
}

#[derive(Serialize, Deserialize)]
pub(super) enum BandTarget {
    Nowhere,
    Scratch {
        slot: Slot,
        is_synced: bool,
    },
    /// A file that all the ranks share, in the output's format.
    Shared {
        path: OsString,
        made_by: Option<MadeBy>,
    },
}

/// What one rank has done.
#[derive(Serialize, Deserialize)]
pub(super) struct RankTotals {
    pub usage: Usage,
    pub halos_sent: u64,
    pub peak_memory: u64,
}
