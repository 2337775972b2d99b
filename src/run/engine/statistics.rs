//! What passes measure: populations by generation, and fingerprints.

use super::cycles::{CycleFinder, Sighting};
use super::goal::Goal;
use super::planned_pass::PlannedPass;
use super::position::{Position, StatsState};
use crate::base::{Edges, Point, Result};
use crate::step::pass::{Measures, Tally};
use crate::store::board::BoardInfo;

/// The fewest generations that are worth a pass with no watch. Watching them would cost about as much as one more
/// pass.
const LEAST_UNWATCHED: u64 = 1024;

/// The counts of one generation, as [`Run::on_population`](crate::Run::on_population) gives them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Population {
    /// The generation that was counted.
    pub generation: u64,
    /// The number of cells that differ from the background.
    pub cells: u128,
    /// The number of cells that differ from the generation before, if [`Run::activity`](crate::Run::activity) asks
    /// for it. It is `None` for the run's first generation.
    pub changed: Option<u64>,
}

/// What a pass has shown.
pub(super) enum Absorbed {
    /// The populations to record.
    Populations(Vec<Population>),
    /// A sample has repeated, so the board may have, from this generation on. The pass counts for nothing.
    MayRepeat { from: u64 },
}

/// The part of a run that decides what each pass measures, and makes sense of the result.
pub(crate) struct Statistics<'a> {
    pub goal: &'a Goal,
    /// The input's generation, which is always counted.
    pub first_generation: u64,
    /// The callback that is given each counted generation once, in order.
    pub on_populations: &'a dyn Fn(&[Population]) -> Result<()>,
}

impl Statistics<'_> {
    /// Returns whether any generation may still prove to be the last.
    pub(super) fn is_watching(&self, state: &StatsState) -> bool {
        self.goal.longest_period.is_some() && state.period.is_none()
    }

    pub(super) fn counts(&self, generation: u64) -> bool {
        self.goal.is_counted
            && (generation == self.first_generation || generation.is_multiple_of(self.goal.count_every))
    }

    /// Returns the generations that can be passed with no watch, if they are enough for a pass of their own.
    pub(super) fn until_watched(&self, at: &Position) -> Option<u64> {
        let unwatched = at.stats.watch.from.checked_sub(at.info.generation + 1);
        unwatched.filter(|generations| *generations >= LEAST_UNWATCHED && self.is_watching(&at.stats))
    }

    /// Returns the generations that can go by with nothing measured. They stop one short of the next that is counted, since
    /// its changes are those from the one before.
    pub(super) fn until_measured(&self, at: &Position) -> u64 {
        if self.is_watching(&at.stats) || self.goal.is_counted && at.stats.recorded.is_none() {
            0
        } else if self.goal.is_counted {
            self.goal.until_count(at.info.generation).min(at.generations_left()) - 1
        } else {
            u64::MAX
        }
    }

    /// Returns the most generations that the next pass should take, which is at least `least`. While any generation may be
    /// the last, that is as many as have gone by, so that the work beyond the last is in proportion to the rest.
    pub(super) fn worth_watching(&self, at: &Position, least: u64) -> u64 {
        let so_far = at.info.generation - self.first_generation;
        if self.is_watching(&at.stats) { so_far.max(least) } else { u64::MAX }
    }

    /// Returns what a pass of `k` generations over `frame` must measure.
    pub(super) fn measures(&self, from: &Position, frame: &BoardInfo, k: u64) -> Measures {
        let state = &from.stats;
        let mut measures = Measures::default();
        // A cycle is found by a pass that has measured every generation up to it.
        if k == 0 || state.period.is_some() && state.measured >= Some(from.end) {
            return measures;
        }
        if self.goal.is_counted {
            measures.changes = self.goal.counts_changes;
            // The last board tells its own population, but not what has changed.
            let may_be_last = |generation| generation == from.end || self.is_watching(state);
            let is_counted =
                |generation| self.counts(generation) || self.goal.counts_changes && may_be_last(generation);
            let is_wanted = |generation| is_counted(generation) && Some(generation) > state.measured;
            measures.populations = (frame.generation..=frame.generation + k).map(is_wanted).collect();
        }
        if self.is_watching(state) && frame.generation + k >= state.watch.from {
            measures.scope = state.watch.scope;
            // Only the plane moves, so a bounded board need not start at a multiple of 64.
            measures.fingerprints = Some(if frame.edges == Edges::Grow { frame.origin } else { Point::ZERO });
        }
        measures
    }

    /// Takes in what a pass measured. If the board repeats, the
    /// position's end is brought forward to that generation.
    pub(super) fn absorb(
        &self,
        position: &mut Position,
        pass: &PlannedPass,
        tally: &Tally,
        cycles: Option<&mut CycleFinder>,
    ) -> Absorbed {
        let mut populations = Vec::new();
        if !pass.measures.sees_stages() {
            if pass.is_small && position.stats.period.is_none() {
                // The next pass measures from its own start, and not from where the last that measured stopped.
                position.stats.measured = None;
            }
            return Absorbed::Populations(populations);
        }
        let state = &mut position.stats;
        let first = state.measured.map_or(pass.frame.generation, |measured| measured + 1);
        let mut cycles = cycles.filter(|_| pass.measures.fingerprints.is_some());
        for generation in first..=pass.frame.generation + pass.k {
            let step = generation - pass.frame.generation;
            let measured = tally.at(step as usize);
            state.measured = Some(generation);
            let background = pass.frame.after(step).background;
            match cycles.as_mut().map(|cycles| cycles.add(state, generation, measured, background)) {
                None | Some(Sighting::Nothing) => {}
                Some(Sighting::Maybe(from)) => return Absorbed::MayRepeat { from },
                Some(Sighting::Period(period)) => {
                    state.period = Some(period);
                    position.end = generation;
                }
            }
            let is_last = generation == position.end;
            if self.counts(generation) || self.goal.counts_changes && is_last {
                let changed = Some(measured.changed).filter(|_| self.goal.counts_changes && step > 0);
                populations.push(Population { generation, cells: measured.population.into(), changed });
            }
            if is_last {
                break;
            }
        }
        Absorbed::Populations(populations)
    }

    /// Hands on each of `populations` that has not been recorded yet.
    pub fn record(&self, state: &mut StatsState, populations: &[Population]) -> Result<()> {
        let old = populations.partition_point(|population| Some(population.generation) <= state.recorded);
        let Some(last) = populations[old..].last() else { return Ok(()) };
        state.recorded = Some(last.generation);
        (self.on_populations)(&populations[old..])
    }
}
