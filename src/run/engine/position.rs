//! How far a board has got.

use super::fingerprints::Fingerprints;
use super::watch::Watch;
use crate::base::{Error, Result, say};
use crate::step::rows::Summary;
use crate::store::board::BoardInfo;
use serde::{Deserialize, Serialize};

/// A board between two passes, without its cells.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Position {
    /// The part of the board that still matters.
    pub info: BoardInfo,
    /// The generation to stop at, which finding a cycle brings forward.
    pub end: u64,
    pub stats: StatsState,
}

impl Position {
    /// Creates the position at the start of a run of `generations`.
    pub fn first(info: BoardInfo, generations: u64) -> Result<Self> {
        let end = info.generation.checked_add(generations);
        let end =
            end.ok_or_else(|| Error::usage(say![Generations " would take the generation past 2^64 - 1"]))?;
        Ok(Self { info, end, stats: StatsState::default() })
    }

    pub fn generations_left(&self) -> u64 {
        self.end - self.info.generation
    }

    /// Returns how the run ends, given its last board.
    pub fn outcome(&self, info: BoardInfo, summary: Summary) -> Outcome {
        Outcome { info, summary, period: self.stats.period }
    }
}

/// What the statistics remember from one pass to the next.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct StatsState {
    /// The last generation that was measured.
    pub measured: Option<u64>,
    /// The last generation whose population was recorded.
    pub recorded: Option<u64>,
    pub watch: Watch,
    /// The fingerprints of the last few generations, by scope. Those of a wider scope are of later generations, and
    /// there is no gap between them.
    pub fingerprints: [Fingerprints; 3],
    /// The period of the board's cycle, once that is found.
    pub period: Option<u64>,
}

/// The board that a run ended with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Outcome {
    #[serde(rename = "state")]
    pub info: BoardInfo,
    pub summary: Summary,
    pub period: Option<u64>,
}
