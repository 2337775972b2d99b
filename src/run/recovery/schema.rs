//! The JSON of a checkpoint, where its shape differs from that of the types in [`state`](super::state).
//!
//! The names here are fixed for good. The stored runs in `tests/data/stored` pin them.

use super::heartbeat::Outlook;
use super::request::RunIdentity;
use super::state::{BoardLocation, Checkpoint, Evidence, PartialPass, Saved, Status};
use crate::base::is_default;
use crate::run::engine::{Fingerprints, Outcome, Position, StatsState, Watch};
use crate::step::pass::Scope;
use crate::store::board::BoardInfo;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

#[derive(Serialize, Deserialize)]
pub(super) struct StoredCheckpoint {
    request: RunIdentity,
    force: bool,
    scratch: Option<PathBuf>,
    position: StoredPosition,
    #[serde(rename = "flight")]
    partial_pass: Option<PartialPass>,
    outcome: Option<Outcome>,
    #[serde(flatten)]
    evidence: Evidence,
    #[serde(default, skip_serializing_if = "is_default")]
    outlook: Outlook,
}

#[derive(Serialize, Deserialize)]
struct StoredPosition {
    #[serde(rename = "state")]
    info: BoardInfo,
    is_trimmed: bool,
    #[serde(rename = "home")]
    location: BoardLocation,
    end: u64,
    #[serde(rename = "ledger")]
    stats: StoredStats,
}

#[derive(Serialize, Deserialize)]
struct StoredStats {
    #[serde(rename = "seen")]
    measured: Option<u64>,
    #[serde(rename = "written")]
    recorded: Option<u64>,
    bytes: u64,
    #[serde(default, skip_serializing_if = "is_default")]
    is_sampling: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    is_thin: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    watch_from: u64,
    #[serde(default, skip_serializing_if = "is_default")]
    thin_samples: Fingerprints,
    #[serde(default, skip_serializing_if = "is_default")]
    samples: Fingerprints,
    recent: Fingerprints,
    period: Option<u64>,
}

impl From<&Checkpoint> for StoredCheckpoint {
    fn from(checkpoint: &Checkpoint) -> Self {
        let Saved { position, is_trimmed, location, stats_bytes: bytes, status, evidence } =
            checkpoint.saved.clone();
        let StatsState { measured, recorded, watch, fingerprints: [thin_samples, samples, recent], period } =
            position.stats;
        let stats = StoredStats {
            measured,
            recorded,
            bytes,
            is_sampling: watch.scope != Scope::All,
            is_thin: watch.scope == Scope::ThinSample,
            watch_from: watch.from,
            thin_samples,
            samples,
            recent,
            period,
        };
        let (partial_pass, outcome) = match status {
            Status::BetweenPasses => (None, None),
            Status::InPass(pass) => (Some(pass), None),
            Status::Finished(outcome) => (None, Some(outcome)),
        };
        Self {
            request: checkpoint.request.clone(),
            force: checkpoint.force,
            scratch: checkpoint.scratch.clone(),
            position: StoredPosition { info: position.info, is_trimmed, location, end: position.end, stats },
            partial_pass,
            outcome,
            evidence,
            outlook: checkpoint.outlook.clone(),
        }
    }
}

impl From<StoredCheckpoint> for Checkpoint {
    fn from(stored: StoredCheckpoint) -> Self {
        let StoredPosition { info, is_trimmed, location, end, stats } = stored.position;
        let StoredStats { measured, recorded, thin_samples, samples, recent, period, .. } = stats;
        let scope = match (stats.is_sampling, stats.is_thin) {
            (false, _) => Scope::All,
            (true, false) => Scope::Sample,
            (true, true) => Scope::ThinSample,
        };
        let watch = Watch { scope, from: stats.watch_from };
        let stats_bytes = stats.bytes;
        let fingerprints = [thin_samples, samples, recent];
        let position =
            Position { info, end, stats: StatsState { measured, recorded, watch, fingerprints, period } };
        let status = match (stored.outcome, stored.partial_pass) {
            (Some(outcome), _) => Status::Finished(outcome),
            (None, Some(pass)) => Status::InPass(pass),
            (None, None) => Status::BetweenPasses,
        };
        let saved = Saved { position, is_trimmed, location, stats_bytes, status, evidence: stored.evidence };
        Self {
            request: stored.request,
            force: stored.force,
            scratch: stored.scratch,
            saved,
            outlook: stored.outlook,
        }
    }
}
