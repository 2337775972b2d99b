//! What is asked of an engine.

use super::cycles::BYTES_PER_GENERATION;
use crate::base::{Edges, FURTHEST_REGION, Region, Result, reject_if};
use crate::store::board::{Board, BoardInfo, Context};

/// The longest period that can be watched for. Each checkpoint holds a fingerprint for every generation of it.
const LONGEST_PERIOD: u64 = 1 << 20;

/// The longest period that is watched for by default. It covers a glider's lap of a torus of 16,384, in step with a
/// pulsar.
pub(crate) const DEFAULT_PERIOD: u64 = 1 << 18;

/// How far to advance a board, and what to look at on the way.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Goal {
    pub generations: u64,
    /// The only part of the last board that need be right.
    pub region: Option<Region>,
    /// Whether the region is left on the infinite plane, and not given dead edges, once that has been decided.
    pub on_plane: Option<bool>,
    /// The generations between snapshots.
    pub snapshot_every: Option<u64>,
    /// Whether populations are wanted, at the first generation, the last, and the multiples of `count_every`.
    pub is_counted: bool,
    pub count_every: u64,
    /// Whether the cells that differ from the generation before are counted too.
    pub counts_changes: bool,
    /// The longest period to watch for, if the run is to stop when the whole board first repeats.
    pub longest_period: Option<u64>,
    /// Whether `longest_period` is the default, and not the user's choice.
    pub has_default_period: bool,
}

impl Goal {
    /// Creates the goal of the whole board after `generations`, with nothing measured on the way.
    pub fn after(generations: u64) -> Self {
        Self {
            generations,
            region: None,
            on_plane: None,
            snapshot_every: None,
            is_counted: false,
            count_every: 1,
            counts_changes: false,
            longest_period: None,
            has_default_period: false,
        }
    }

    /// Refuses what is wrong whatever the board is.
    pub fn check(&self) -> Result<()> {
        let is_far = |region: Region| !region.corner().is_within(FURTHEST_REGION);
        let needs_whole_board = self.is_counted || self.longest_period.is_some();
        reject_if!(self.snapshot_every == Some(0), KeepEvery " must be at least 1");
        reject_if!(self.counts_changes && !self.is_counted, Activity " adds a column to the statistics"; "give " Stats);
        reject_if!(self.is_on_plane() && self.region.is_none(), OnPlane " is for a part of a board"; "give " Region);
        reject_if!(self.count_every == 0, StatsEvery " must be at least 1");
        reject_if!(
            self.longest_period.is_some_and(|period| !(1..=LONGEST_PERIOD).contains(&period)),
            MaxPeriod " must be from 1 to 2^20"
        );
        reject_if!(
            self.region.is_some_and(|region| region.size.is_empty() || is_far(region)),
            Region " needs at least one cell, within 2^62 of (0, 0)"
        );
        reject_if!(
            self.region.is_some() && needs_whole_board,
            Stats " and " UntilStable " need the whole board, so they cannot go with " Region
        );
        Ok(())
    }

    /// Returns the most memory that watching for a repeat can take.
    pub fn watching_bytes(&self) -> u64 {
        self.longest_period.map_or(0, |period| period.min(self.generations) * BYTES_PER_GENERATION)
    }

    pub fn is_on_plane(&self) -> bool {
        self.on_plane == Some(true)
    }

    /// Returns the rectangle of the last board, given the first, unless the run will find that by trimming it.
    pub fn last_region(&self, first: &BoardInfo) -> Option<Region> {
        let bounded = (first.edges != Edges::Grow).then(|| first.region());
        self.region.or(bounded).filter(|_| !self.is_on_plane())
    }

    /// Returns whether the rows of a pass over `board` that ends the run at generation `end` can be its result as they
    /// come. They cannot if they must be trimmed, cropped or saved as a snapshot.
    pub fn may_deliver(&self, board: &BoardInfo, end: u64) -> bool {
        board.edges != Edges::Grow && self.region.is_none() && !self.is_snapshot(end)
    }

    /// Returns whether a board that has been advanced to this generation is to be saved.
    pub fn is_snapshot(&self, generation: u64) -> bool {
        self.snapshot_every.is_some_and(|every| generation.is_multiple_of(every))
    }

    /// Returns the generations from this one to the next snapshot.
    pub fn until_snapshot(&self, generation: u64) -> u64 {
        self.snapshot_every.map_or(u64::MAX, |every| every - generation % every)
    }

    /// Returns how many snapshots a run makes that starts at generation `first`, unless it stops early.
    pub fn snapshot_count(&self, first: u64) -> u64 {
        self.snapshot_every.map_or(0, |every| (first + self.generations) / every - first / every)
    }

    /// Returns the generations from this one to the next that is counted.
    pub(super) fn until_count(&self, generation: u64) -> u64 {
        if self.is_counted { self.count_every - generation % self.count_every } else { u64::MAX }
    }

    /// Returns the part of a board that was asked for.
    pub fn wanted_part(&self, board: &Board, context: &Context) -> Result<Board> {
        match self.region {
            Some(region) if self.is_on_plane() => board.cut_out(region, context),
            Some(region) => board.cropped(region, context),
            None => Ok(board.clone()),
        }
    }
}
