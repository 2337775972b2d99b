//! What a pass measures as rows go by, including generations that are never stored.

use super::effort::Effort;
use crate::base::{Point, Region, is_default, overlap};
use crate::step::rows::Summary;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// The rows in each part of a sample.
const SAMPLE_ROWS: i64 = 32;

/// The rows that a fingerprint is of. Each scope holds those before it. Checkpoints keep such fingerprints, so the
/// numbers are fixed for good.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Serialize, Deserialize)]
pub(crate) enum Scope {
    /// The first 32 rows of every 8192.
    ThinSample,
    /// The first 32 rows of every 1024.
    Sample,
    #[default]
    All,
}

impl Scope {
    pub const EACH: [Self; 3] = [Self::ThinSample, Self::Sample, Self::All];

    /// Returns the distance from one part of 32 rows to the next, which is a power of two.
    #[inline(always)]
    fn spacing(self) -> i64 {
        match self {
            Self::ThinSample => 8192,
            Self::Sample => 1024,
            Self::All => SAMPLE_ROWS,
        }
    }

    /// Returns the number of rows in the scope, of a board of `height` rows.
    pub fn rows_of(self, height: u64) -> u64 {
        height.min(height.div_ceil(self.spacing() as u64).saturating_mul(SAMPLE_ROWS as u64))
    }
}

/// What to measure. The default is nothing.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Measures {
    /// Whether to summarise the output rows.
    pub summary: bool,
    /// Whether to count each generation of the pass, from 0 to k. It is empty if none is counted.
    pub populations: Vec<bool>,
    /// Whether the counted generations also count the cells that have changed. The background must not change.
    pub changes: bool,
    /// The place of the board's top-left cell, if every generation is to be fingerprinted. Its x is a multiple of 64.
    pub fingerprints: Option<Point>,
    /// The widest scope that is fingerprinted.
    pub scope: Scope,
    /// Whether an earlier pass stopped at this one's first row. Its stages had then counted rows that its output had
    /// not reached, each stage one row more than the next, and those are not counted again.
    pub is_resumed: bool,
}

impl Measures {
    pub fn summary() -> Self {
        Self { summary: true, ..Self::default() }
    }

    pub fn counts(&self, generation: usize) -> bool {
        self.populations.get(generation) == Some(&true)
    }

    pub(super) fn sees_every_row(&self) -> bool {
        !self.populations.is_empty() || self.fingerprints.is_some() && self.scope == Scope::All
    }

    /// Returns those of `rows` that are fingerprinted in a scope. They must be too few to reach from one part of a
    /// sample to the next.
    #[inline(always)]
    pub(super) fn fingerprinted(&self, scope: Scope, rows: Range<i64>) -> Range<i64> {
        let Some(corner) = self.fingerprints.filter(|_| scope <= self.scope) else { return 0..0 };
        if scope == Scope::All {
            return rows;
        }
        let last = rows.end - 1;
        let first = last - ((corner.y + last) & (scope.spacing() - 1));
        overlap(&rows, &(first..first + SAMPLE_ROWS))
    }

    #[inline(always)]
    pub(super) fn fingerprints_any(&self, rows: Range<i64>) -> bool {
        !self.fingerprinted(self.scope, rows).is_empty()
    }

    /// Returns the tally of cells in row `y` that have this fingerprint.
    #[inline(always)]
    pub(super) fn of_row(&self, y: i64, fingerprint: u64) -> GenerationTally {
        let mut tally = GenerationTally::default();
        for scope in Scope::EACH.into_iter().filter(|scope| !self.fingerprinted(*scope, y..y + 1).is_empty())
        {
            *tally.fingerprint_of(scope) = fingerprint;
        }
        tally
    }

    pub fn sees_stages(&self) -> bool {
        !self.populations.is_empty() || self.fingerprints.is_some()
    }
}

/// The measurements of part of a pass. Tallies of different parts add up. Checkpoints store these fields by name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tally {
    pub summary: Summary,
    /// The counts of each generation of the pass. Those past the end are zero.
    pub generations: Vec<GenerationTally>,
    /// The stepping that this process has done. A checkpoint does not keep it.
    #[serde(skip)]
    pub effort: Effort,
    /// The places in a batch that are moving, until it leaves the pass.
    #[serde(skip)]
    pub moving: Vec<Region>,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, bytemuck::Pod, bytemuck::Zeroable,
)]
#[repr(C)]
pub(crate) struct GenerationTally {
    /// The number of cells that differ from the background.
    pub population: u64,
    /// The number of cells that differ from the generation before.
    #[serde(default, skip_serializing_if = "is_default")]
    pub changed: u64,
    /// A hash of the places of the cells that differ from the background.
    pub fingerprint: u64,
    /// The fingerprints of the narrower [`Scope`]s.
    #[serde(default, skip_serializing_if = "is_default")]
    pub sample: u64,
    #[serde(default, skip_serializing_if = "is_default")]
    pub thin_sample: u64,
}

impl GenerationTally {
    #[inline(always)]
    pub fn fingerprint_of(&mut self, scope: Scope) -> &mut u64 {
        match scope {
            Scope::ThinSample => &mut self.thin_sample,
            Scope::Sample => &mut self.sample,
            Scope::All => &mut self.fingerprint,
        }
    }
    #[inline(always)]
    pub(super) fn add(&mut self, other: GenerationTally) {
        self.population = self.population.wrapping_add(other.population);
        self.changed = self.changed.wrapping_add(other.changed);
        self.fingerprint = self.fingerprint.wrapping_add(other.fingerprint);
        self.sample = self.sample.wrapping_add(other.sample);
        self.thin_sample = self.thin_sample.wrapping_add(other.thin_sample);
    }
}

impl Tally {
    pub fn merge(&mut self, other: &Tally) {
        self.summary.merge(&other.summary);
        self.effort.add(other.effort);
        self.add(0, &other.generations);
    }

    pub fn at(&self, generation: usize) -> GenerationTally {
        self.generations.get(generation).copied().unwrap_or_default()
    }

    /// Adds the counts of consecutive generations, from `first`.
    pub(super) fn add(&mut self, first: usize, counts: &[GenerationTally]) {
        if counts.is_empty() {
            return;
        }
        if self.generations.len() < first + counts.len() {
            self.generations.resize(first + counts.len(), GenerationTally::default());
        }
        self.generations[first..].iter_mut().zip(counts).for_each(|(total, counts)| total.add(*counts));
    }
}
