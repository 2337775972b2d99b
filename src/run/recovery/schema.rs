//! The JSON of a checkpoint and of an attribute. Every name in quotes here is fixed for good, so these types are
//! apart from those that the program works with, which are free to change. [`BoardInfo`] and [`Header`] are
//! stored as in a board's header, and [`Region`] is public, so their names are fixed too.

use super::request::Request;
use super::state::{BoardLocation, Checkpoint, Evidence, MadeByAttribute, PartialPass, Saved, Slot, Status};
use crate::base::crc::Remainder;
use crate::base::geometry::Region;
use crate::run::engine::{Fingerprints, Outcome, Position, StatsState, Watch};
use crate::step::pass::{GenerationTally, Tally};
use crate::step::rows::Summary;
use crate::store::board::BoardInfo;
use crate::store::format::Header;
use crate::store::storage::Stamp;
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::path::PathBuf;
use std::time::SystemTime;

#[derive(Serialize, Deserialize)]
pub(super) struct StoredCheckpoint {
    #[serde(rename = "request")]
    request: StoredRequest,
    #[serde(rename = "force")]
    force: bool,
    #[serde(rename = "scratch")]
    scratch: Option<PathBuf>,
    #[serde(rename = "position")]
    position: StoredPosition,
    #[serde(rename = "flight")]
    partial_pass: Option<StoredPartialPass>,
    #[serde(rename = "outcome")]
    outcome: Option<StoredOutcome>,
    #[serde(rename = "stats_sum", default, skip_serializing_if = "Option::is_none")]
    stats_sum: Option<u64>,
    #[serde(rename = "old_rows", default, skip_serializing_if = "Option::is_none")]
    old_rows: Option<u64>,
    #[serde(rename = "stamps", default, skip_serializing_if = "Vec::is_empty")]
    stamps: Vec<(u64, SystemTime)>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredAttribute {
    #[serde(rename = "job")]
    run: String,
    #[serde(rename = "stamp")]
    stamp: (u64, SystemTime),
    #[serde(rename = "outcome")]
    outcome: StoredOutcome,
}

#[derive(Serialize, Deserialize)]
struct StoredRequest {
    #[serde(rename = "input")]
    input: String,
    #[serde(rename = "start")]
    start: BoardInfo,
    #[serde(rename = "generations")]
    generations: u64,
    #[serde(rename = "options")]
    options: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct StoredPosition {
    #[serde(rename = "state")]
    info: BoardInfo,
    #[serde(rename = "is_trimmed")]
    is_trimmed: bool,
    #[serde(rename = "home")]
    location: StoredLocation,
    #[serde(rename = "end")]
    end: u64,
    #[serde(rename = "ledger")]
    stats: StoredStats,
}

#[derive(Serialize, Deserialize)]
enum StoredLocation {
    #[serde(rename = "Input")]
    Input,
    #[serde(rename = "InPlace")]
    InPlace(Option<Header>),
    #[serde(rename = "Scratch")]
    Scratch(u8),
    #[serde(rename = "Tree")]
    Tree {
        #[serde(rename = "slot")]
        slot: u8,
        #[serde(rename = "checksum")]
        checksum: u64,
    },
    #[serde(rename = "Bands")]
    Bands {
        #[serde(rename = "slot")]
        slot: u8,
        #[serde(rename = "ranks")]
        ranks: u64,
    },
    #[serde(rename = "Memory")]
    Memory,
}

#[derive(Serialize, Deserialize)]
struct StoredStats {
    #[serde(rename = "seen")]
    measured: Option<u64>,
    #[serde(rename = "written")]
    recorded: Option<u64>,
    #[serde(rename = "bytes")]
    bytes: u64,
    #[serde(rename = "is_sampling", default, skip_serializing_if = "std::ops::Not::not")]
    is_sampling: bool,
    #[serde(rename = "watch_from", default, skip_serializing_if = "is_zero")]
    watch_from: u64,
    #[serde(rename = "samples", default, skip_serializing_if = "Fingerprints::is_empty")]
    samples: Fingerprints,
    #[serde(rename = "recent")]
    recent: Fingerprints,
    #[serde(rename = "period")]
    period: Option<u64>,
}

#[derive(Serialize, Deserialize)]
struct StoredPartialPass {
    #[serde(rename = "k")]
    k: u64,
    #[serde(rename = "row")]
    row: u64,
    #[serde(rename = "tally")]
    tally: StoredTally,
    #[serde(rename = "scratch_codec")]
    scratch_codec: Option<String>,
    #[serde(rename = "segments")]
    segments: Vec<Range<u64>>,
}

#[derive(Serialize, Deserialize)]
struct StoredTally {
    #[serde(rename = "summary")]
    summary: StoredSummary,
    #[serde(rename = "generations")]
    generations: Vec<StoredGeneration>,
}

#[derive(Serialize, Deserialize)]
struct StoredGeneration {
    #[serde(rename = "population")]
    population: u64,
    #[serde(rename = "changed", default, skip_serializing_if = "is_zero")]
    changed: u64,
    #[serde(rename = "fingerprint")]
    fingerprint: u64,
    #[serde(rename = "sample", default, skip_serializing_if = "is_zero")]
    sample: u64,
}

fn is_zero(number: &u64) -> bool {
    *number == 0
}

#[derive(Serialize, Deserialize)]
struct StoredSummary {
    #[serde(rename = "population")]
    population: u128,
    #[serde(rename = "bounds")]
    bounds: Region,
    #[serde(rename = "remainder")]
    remainder: u64,
}

#[derive(Serialize, Deserialize)]
struct StoredOutcome {
    #[serde(rename = "state")]
    info: BoardInfo,
    #[serde(rename = "summary")]
    summary: StoredSummary,
    #[serde(rename = "period")]
    period: Option<u64>,
}

impl From<&Checkpoint> for StoredCheckpoint {
    fn from(checkpoint: &Checkpoint) -> Self {
        let Request { input, start, generations, options } = checkpoint.request.clone();
        let Saved { position, location, stats_bytes, status, evidence } = checkpoint.saved.clone();
        let Position { info, is_trimmed, end, stats } = position;
        let StatsState { measured, recorded, watch, samples, recent, period } = stats;
        let is_sampling = watch == Watch::Sample;
        let watch_from = if let Watch::AllFrom(first) = watch { first } else { 0 };
        let stats = StoredStats {
            measured,
            recorded,
            bytes: stats_bytes,
            is_sampling,
            watch_from,
            samples,
            recent,
            period,
        };
        let (partial_pass, outcome) = match status {
            Status::BetweenPasses => (None, None),
            Status::InPass(partial) => (Some(partial.into()), None),
            Status::Finished(outcome) => (None, Some(outcome.into())),
        };
        Self {
            request: StoredRequest { input, start, generations, options },
            force: checkpoint.force,
            scratch: checkpoint.scratch.clone(),
            position: StoredPosition { info, is_trimmed, location: location.into(), end, stats },
            partial_pass,
            outcome,
            stats_sum: evidence.stats_sum,
            old_rows: evidence.old_rows.map(|remainder| remainder.0),
            stamps: evidence.stamps.iter().map(|stamp| (stamp.length, stamp.modified)).collect(),
        }
    }
}

impl TryFrom<StoredCheckpoint> for Checkpoint {
    type Error = String;

    fn try_from(stored: StoredCheckpoint) -> Result<Self, String> {
        let StoredRequest { input, start, generations, options } = stored.request;
        let StoredPosition { info, is_trimmed, location, end, stats } = stored.position;
        let StoredStats {
            measured,
            recorded,
            bytes: stats_bytes,
            is_sampling,
            watch_from,
            samples,
            recent,
            period,
        } = stats;
        let watch = if is_sampling { Watch::Sample } else { Watch::AllFrom(watch_from) };
        let position = Position {
            info,
            is_trimmed,
            end,
            stats: StatsState { measured, recorded, watch, samples, recent, period },
        };
        let status = match (stored.outcome, stored.partial_pass) {
            (Some(outcome), _) => Status::Finished(outcome.into()),
            (None, Some(partial)) => Status::InPass(partial.into()),
            (None, None) => Status::BetweenPasses,
        };
        let evidence = Evidence {
            stats_sum: stored.stats_sum,
            old_rows: stored.old_rows.map(Remainder),
            stamps: stored.stamps.into_iter().map(|(length, modified)| Stamp { length, modified }).collect(),
        };
        Ok(Self {
            request: Request { input, start, generations, options },
            force: stored.force,
            scratch: stored.scratch,
            saved: Saved { position, location: location.try_into()?, stats_bytes, status, evidence },
        })
    }
}

impl From<&MadeByAttribute> for StoredAttribute {
    fn from(MadeByAttribute { run, stamp, outcome }: &MadeByAttribute) -> Self {
        Self { run: run.clone(), stamp: (stamp.length, stamp.modified), outcome: outcome.clone().into() }
    }
}

impl From<StoredAttribute> for MadeByAttribute {
    fn from(StoredAttribute { run, stamp: (length, modified), outcome }: StoredAttribute) -> Self {
        Self { run, stamp: Stamp { length, modified }, outcome: outcome.into() }
    }
}

impl From<BoardLocation> for StoredLocation {
    fn from(location: BoardLocation) -> Self {
        match location {
            BoardLocation::Input => Self::Input,
            BoardLocation::InPlace(header) => Self::InPlace(header),
            BoardLocation::Scratch(slot) => Self::Scratch(slot as u8),
            BoardLocation::Tree { slot, checksum } => Self::Tree { slot: slot as u8, checksum },
            BoardLocation::Bands { slot, ranks } => Self::Bands { slot: slot as u8, ranks },
            BoardLocation::Memory => Self::Memory,
        }
    }
}

impl TryFrom<StoredLocation> for BoardLocation {
    type Error = String;

    fn try_from(stored: StoredLocation) -> Result<Self, String> {
        let numbered = |number| match number {
            0 => Ok(Slot::First),
            1 => Ok(Slot::Second),
            _ => Err(format!("there is no scratch board {number}")),
        };
        Ok(match stored {
            StoredLocation::Input => Self::Input,
            StoredLocation::InPlace(header) => Self::InPlace(header),
            StoredLocation::Scratch(slot) => Self::Scratch(numbered(slot)?),
            StoredLocation::Tree { slot, checksum } => Self::Tree { slot: numbered(slot)?, checksum },
            StoredLocation::Bands { slot, ranks } => Self::Bands { slot: numbered(slot)?, ranks },
            StoredLocation::Memory => Self::Memory,
        })
    }
}

impl From<PartialPass> for StoredPartialPass {
    fn from(PartialPass { k, row, tally, scratch_codec, segments }: PartialPass) -> Self {
        let store = |GenerationTally { population, changed, fingerprint, sample }| StoredGeneration {
            population,
            changed,
            fingerprint,
            sample,
        };
        let generations = tally.generations.into_iter().map(store).collect();
        Self {
            k,
            row,
            tally: StoredTally { summary: tally.summary.into(), generations },
            scratch_codec,
            segments,
        }
    }
}

impl From<StoredPartialPass> for PartialPass {
    fn from(StoredPartialPass { k, row, tally, scratch_codec, segments }: StoredPartialPass) -> Self {
        let load = |StoredGeneration { population, changed, fingerprint, sample }| GenerationTally {
            population,
            changed,
            fingerprint,
            sample,
        };
        let generations = tally.generations.into_iter().map(load).collect();
        Self { k, row, tally: Tally { summary: tally.summary.into(), generations }, scratch_codec, segments }
    }
}

impl From<Outcome> for StoredOutcome {
    fn from(Outcome { info, summary, period }: Outcome) -> Self {
        Self { info, summary: summary.into(), period }
    }
}

impl From<StoredOutcome> for Outcome {
    fn from(StoredOutcome { info, summary, period }: StoredOutcome) -> Self {
        Self { info, summary: summary.into(), period }
    }
}

impl From<Summary> for StoredSummary {
    fn from(Summary { population, bounds, remainder }: Summary) -> Self {
        Self { population, bounds, remainder: remainder.0 }
    }
}

impl From<StoredSummary> for Summary {
    fn from(StoredSummary { population, bounds, remainder }: StoredSummary) -> Self {
        Self { population, bounds, remainder: Remainder(remainder) }
    }
}
