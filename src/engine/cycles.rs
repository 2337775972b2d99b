//! Noticing when the board repeats.

use super::position::{StatsState, Watch};
use crate::pass::GenerationTally;
use rustc_hash::FxHashMap;
use std::collections::VecDeque;

/// What a generation has shown.
pub(super) enum Sighting {
    Nothing,
    Period(u64),
    /// The sample is as it was in this generation, so the board may be. The state is now that for watching every cell
    /// from there.
    Maybe(u64),
}

/// Takes in the generations of one pass.
pub(super) struct CycleFinder {
    longest_period: u64,
    /// The generation of each fingerprint in the state, of the sample and of the whole.
    samples: FxHashMap<u64, u64>,
    recent: FxHashMap<u64, u64>,
}

impl CycleFinder {
    /// For a state that has taken in the generations before `next`.
    pub fn new(state: &mut StatsState, next: u64, longest_period: u64) -> Self {
        let samples_end = if let Watch::AllFrom(first) = state.watch { first } else { next };
        if next.saturating_sub(samples_end) >= longest_period {
            state.samples.clear();
        }
        let numbered = |fingerprints: &VecDeque<u64>, end: u64| {
            fingerprints.iter().copied().zip(end - fingerprints.len() as u64..).collect()
        };
        Self {
            longest_period,
            samples: numbered(&state.samples, samples_end),
            recent: numbered(&state.recent, next),
        }
    }

    pub fn add(
        &mut self,
        state: &mut StatsState,
        generation: u64,
        tally: GenerationTally,
        background: bool,
    ) -> Sighting {
        let [fingerprint, sample] =
            [tally.fingerprint, tally.sample].map(|hash| hash ^ u64::from(background));
        let samples_end = match state.watch {
            Watch::AllFrom(first) if generation < first => return Sighting::Nothing,
            Watch::AllFrom(first) => first,
            Watch::Sample => generation,
        };
        let is_near = |then: &u64| generation - then <= self.longest_period;
        if let Some(then) = self.samples.get(&sample).copied().filter(is_near) {
            state.samples.truncate(state.samples.len() - (samples_end - then) as usize);
            state.recent.clear();
            state.watch = Watch::AllFrom(then);
            // Each generation is measured again, though none is recorded twice.
            state.measured = None;
            return Sighting::Maybe(then);
        }
        let (kept, seen, hash) = match state.watch {
            Watch::Sample => (&mut state.samples, &mut self.samples, sample),
            Watch::AllFrom(_) => (&mut state.recent, &mut self.recent, fingerprint),
        };
        kept.push_back(hash);
        if kept.len() as u64 > self.longest_period {
            kept.pop_front();
        }
        seen.insert(hash, generation)
            .filter(is_near)
            .map_or(Sighting::Nothing, |then| Sighting::Period(generation - then))
    }
}
