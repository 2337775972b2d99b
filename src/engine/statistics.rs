//! Populations by generation, and noticing when the board repeats.

use super::goal::Goal;
use super::planned_pass::PlannedPass;
use super::position::{Position, StatsState};
use crate::board::BoardInfo;
use crate::error::Result;
use crate::geometry::{Edges, Point};
use crate::pass::{Measures, Tally};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;

/// A generation, and its cells that differ from the background.
#[derive(Clone, Copy)]
pub(crate) struct Population {
    pub generation: u64,
    pub cells: u128,
}

/// Decides what a pass measures, and makes sense of the result.
pub(crate) struct Statistics<'a> {
    pub goal: &'a Goal,
    /// That of the input, which is always counted.
    pub first_generation: u64,
    /// Is given each counted generation once, in order.
    pub on_populations: &'a dyn Fn(&[Population]) -> Result<()>,
}

impl Statistics<'_> {
    /// Whether any generation may still prove to be the last.
    pub(super) fn is_watching(&self, state: &StatsState) -> bool {
        self.goal.longest_period.is_some() && state.period.is_none()
    }

    pub(super) fn counts(&self, generation: u64) -> bool {
        self.goal.is_counted
            && (generation == self.first_generation || generation.is_multiple_of(self.goal.count_every))
    }

    /// What a pass of `k` generations over `frame` must measure.
    pub(super) fn measures(&self, state: &StatsState, frame: &BoardInfo, k: u64) -> Measures {
        let mut measures = Measures::default();
        // A cycle is found by a pass that has measured every generation up to it.
        if k == 0 || state.period.is_some() {
            return measures;
        }
        if self.goal.is_counted {
            let is_wanted = |generation| self.counts(generation) && Some(generation) > state.measured;
            measures.populations = (frame.generation..=frame.generation + k).map(is_wanted).collect();
        }
        if self.is_watching(state) {
            // Only the plane moves, so a bounded board need not start at a multiple of 64.
            measures.fingerprints = Some(if frame.edges == Edges::Grow { frame.origin } else { Point::ZERO });
        }
        measures
    }

    /// Takes in what a pass measured, and returns the populations to record. If the board repeats, the
    /// position's end is brought forward to that generation.
    pub(super) fn absorb(
        &self,
        position: &mut Position,
        pass: &PlannedPass,
        tally: &Tally,
    ) -> Vec<Population> {
        let mut populations = Vec::new();
        if !pass.measures.sees_stages() {
            return populations;
        }
        let state = &mut position.stats;
        let first = state.measured.map_or(pass.frame.generation, |measured| measured + 1);
        let mut cycles =
            self.goal.longest_period.map(|longest| CycleFinder::new(&mut state.recent, first, longest));
        for generation in first..=pass.frame.generation + pass.k {
            let step = generation - pass.frame.generation;
            let measured = tally.at(step as usize);
            state.measured = Some(generation);
            if self.counts(generation) {
                populations.push(Population { generation, cells: measured.population.into() });
            }
            let Some(cycles) = &mut cycles else { continue };
            state.period =
                cycles.add(generation, measured.fingerprint ^ u64::from(pass.frame.after(step).background));
            if state.period.is_some() {
                position.end = generation;
                break;
            }
        }
        populations
    }

    /// Hands on those of some populations that have not been recorded yet.
    pub fn record(&self, state: &mut StatsState, populations: &[Population]) -> Result<()> {
        let old = populations.partition_point(|population| Some(population.generation) <= state.recorded);
        let Some(last) = populations[old..].last() else { return Ok(()) };
        state.recorded = Some(last.generation);
        (self.on_populations)(&populations[old..])
    }
}

/// The fingerprints of the last few generations, and where each was last seen.
struct CycleFinder<'a> {
    recent: &'a mut VecDeque<u64>,
    last_seen: FxHashMap<u64, u64>,
    longest_period: u64,
}

impl<'a> CycleFinder<'a> {
    /// `recent` ends just before the generation `next`.
    fn new(recent: &'a mut VecDeque<u64>, next: u64, longest_period: u64) -> Self {
        let last_seen =
            recent.iter().rev().zip(1..).map(|(fingerprint, ago)| (*fingerprint, next - ago)).collect();
        Self { recent, last_seen, longest_period }
    }

    /// Adds the next generation, and returns the period if it is a repeat.
    fn add(&mut self, generation: u64, fingerprint: u64) -> Option<u64> {
        self.recent.push_back(fingerprint);
        if self.recent.len() as u64 > self.longest_period {
            self.recent.pop_front();
        }
        let period = generation - self.last_seen.insert(fingerprint, generation)?;
        (period <= self.longest_period).then_some(period)
    }
}
