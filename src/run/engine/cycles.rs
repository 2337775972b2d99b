//! Noticing when the board repeats.

use super::fingerprints::Fingerprints;
use super::position::StatsState;
use super::watch::Watch;
use crate::step::pass::{GenerationTally, Scope};
use hashbrown::HashTable;

/// The bytes that watching takes for each generation that is remembered: 8 for its fingerprint, 8 for one that only
/// the last checkpoint still has, 10 in the index, and 21 in the text of the next.
pub(super) const BYTES_PER_GENERATION: u64 = 48;

/// What a generation has shown.
pub(super) enum Sighting {
    Nothing,
    Period(u64),
    /// A sample is as it was in the given generation, so the board may be too.
    Maybe(u64),
}

/// A detector of repeats. It takes in a run's generations in order, and looks each up among those that the state
/// remembers.
pub(super) struct CycleFinder {
    longest_period: u64,
    /// The low 32 bits of each remembered generation, by its fingerprint. Entries are never removed: one that the state
    /// has forgotten matches nothing, and is left out when the index is full and is made again.
    index: HashTable<u32>,
}

/// A list of fingerprints, of which the newest is that of the generation before `end`.
#[derive(Clone, Copy)]
struct Remembered<'a> {
    fingerprints: &'a Fingerprints,
    end: u64,
}

impl Remembered<'_> {
    /// Returns the generation that has these low bits, and its fingerprint, if the list has it.
    fn entry(self, low_bits: u32) -> Option<(u64, u64)> {
        let age = (self.end as u32).wrapping_sub(low_bits) as usize;
        let fingerprint = self.fingerprints.get(self.fingerprints.len().checked_sub(age)?)?;
        Some((self.end - age as u64, fingerprint))
    }

    fn entries(self) -> impl Iterator<Item = (u64, u64)> {
        (self.end - self.fingerprints.len() as u64..self.end)
            .filter_map(move |generation| self.entry(generation as u32))
    }
}

impl StatsState {
    /// Returns each scope's list, given the generation that is to be added next.
    fn remembered(&self, next: u64) -> [Remembered<'_>; 3] {
        let mut end = next.max(self.watch.from);
        let mut lists = self.fingerprints.each_ref().map(|fingerprints| Remembered { fingerprints, end });
        for list in lists.iter_mut().rev() {
            list.end = end;
            end -= list.fingerprints.len() as u64;
        }
        lists
    }

    /// Returns whether a sample of the rows is being watched, or is remembered from earlier generations.
    pub(super) fn has_samples(&self) -> bool {
        self.watch.scope != Scope::All
            || self.fingerprints[..Scope::All as usize].iter().any(|list| list.len() > 0)
    }

    /// Forgets the generations from `first` on, and sets the state to watch every cell of them.
    pub(super) fn watch_all_from(&mut self, first: u64) {
        let next = self.measured.map_or(0, |measured| measured + 1);
        let too_new = self.remembered(next).map(|list| list.end.saturating_sub(first) as usize);
        for (list, too_new) in self.fingerprints.iter_mut().zip(too_new) {
            list.keep_oldest(list.len().saturating_sub(too_new));
        }
        self.watch = Watch::all_from(first);
        // Each generation is measured again, though none is recorded twice.
        self.measured = None;
    }
}

impl CycleFinder {
    pub fn new(longest_period: u64) -> Self {
        Self { longest_period, index: HashTable::new() }
    }

    /// Takes in the generation after the last that `state` has.
    pub fn add(
        &mut self,
        state: &mut StatsState,
        generation: u64,
        mut tally: GenerationTally,
        background: bool,
    ) -> Sighting {
        if generation < state.watch.from {
            return Sighting::Nothing;
        }
        let mut room = self.longest_period as usize;
        for list in state.fingerprints.iter_mut().rev() {
            list.keep_newest(room);
            room -= list.len();
        }
        let remembered = state.remembered(generation);
        if self.index.len() == self.index.capacity() {
            self.make_index(remembered);
        }

        let hashes = Scope::EACH.map(|scope| *tally.fingerprint_of(scope) ^ u64::from(background));
        let [in_thin_sample, in_sample, in_all] =
            [0, 1, 2].map(|scope| self.find(remembered[scope], hashes[scope]));
        let scope = state.watch.scope as usize;
        state.fingerprints[scope].push(hashes[scope]);
        self.insert(generation, hashes[scope]);
        match (in_thin_sample.or(in_sample), in_all) {
            (Some(then), _) => Sighting::Maybe(then),
            (None, Some(then)) => Sighting::Period(generation - then),
            (None, None) => Sighting::Nothing,
        }
    }

    /// Returns the generation in `among` that has `fingerprint`.
    fn find(&self, among: Remembered<'_>, fingerprint: u64) -> Option<u64> {
        let mut entries = self.index.iter_hash(fingerprint).filter_map(|low_bits| among.entry(*low_bits));
        entries.find(|(_, own)| *own == fingerprint).map(|(generation, _)| generation)
    }

    fn insert(&mut self, generation: u64, fingerprint: u64) {
        self.index.insert_unique(fingerprint, generation as u32, |_| unreachable!("the index has room"));
    }

    /// Makes the index again, with room for half as many more entries, so that making indexes costs a constant time
    /// for each generation.
    fn make_index(&mut self, remembered: [Remembered<'_>; 3]) {
        let count: usize = remembered.iter().map(|list| list.fingerprints.len()).sum();
        // The old one goes first, so that there are never two.
        self.index = HashTable::new();
        self.index = HashTable::with_capacity(count + count / 2 + 64);
        for (generation, fingerprint) in remembered.into_iter().flat_map(Remembered::entries) {
            self.insert(generation, fingerprint);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_period_is_found_up_to_the_longest_and_no_further_wherever_the_generations_lie() {
        for (period, first) in [(1, 0), (999, 7), (1000, (1 << 32) - 5500), (1001, 0)] {
            let mut finder = CycleFinder::new(1000);
            let mut state = StatsState::default();
            let found = (0..9000u64).find_map(|step| {
                let phase = if step < 5000 { step } else { 5000 + (step - 5000) % period };
                let fingerprint = fastrand::Rng::with_seed(phase).u64(..);
                match finder.add(
                    &mut state,
                    first + step,
                    GenerationTally { fingerprint, ..Default::default() },
                    false,
                ) {
                    Sighting::Period(found) => Some((step, found)),
                    _ => None,
                }
            });
            assert_eq!(found, (period <= 1000).then_some((5000 + period, period)));
            assert!(state.fingerprints[Scope::All as usize].len() <= 1001 && finder.index.capacity() < 4000);
        }
    }
}
