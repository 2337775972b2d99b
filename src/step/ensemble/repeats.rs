//! Noticing the first generation at which one of many boards repeats.

use rustc_hash::FxHashMap;

/// The entries that a table has room for when it is cleared. Most boards need fewer, and a larger table takes longer to
/// clear.
const KEPT_ENTRIES: usize = 4096;

/// The fingerprints of one board's last generations.
pub(super) struct RepeatFinder {
    longest_period: u64,
    /// The generations by their fingerprints. When `newer` holds a longest period's worth, it becomes `older`.
    newer: FxHashMap<u64, u64>,
    older: FxHashMap<u64, u64>,
}

impl RepeatFinder {
    /// The most bytes that it takes for each generation of the longest period: 17 for an entry, in two tables that may
    /// be under half full, and a third that is being outgrown.
    pub const BYTES_PER_GENERATION: u64 = 100;

    pub fn new(longest_period: u64) -> Self {
        Self { longest_period, newer: FxHashMap::default(), older: FxHashMap::default() }
    }

    /// Forgets every generation, so as to start on another board.
    pub fn clear(&mut self) {
        self.older = FxHashMap::default();
        self.newer.clear();
        self.newer.shrink_to(KEPT_ENTRIES);
    }

    /// Takes in the next generation, and returns the period if it equals one that is within the longest period.
    #[inline]
    pub fn add(&mut self, generation: u64, fingerprint: u64) -> Option<u64> {
        if self.newer.len() as u64 == self.longest_period {
            std::mem::swap(&mut self.newer, &mut self.older);
            self.newer.clear();
        }
        let earlier =
            self.newer.insert(fingerprint, generation).or_else(|| self.older.get(&fingerprint).copied());
        earlier.map(|earlier| generation - earlier).filter(|period| *period <= self.longest_period)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_period_is_found_up_to_the_longest_and_no_further_wherever_the_cycle_starts() {
        for (period, start) in (1..=12).flat_map(|period| (0..25).map(move |start| (period, start))) {
            let mut finder = RepeatFinder::new(10);
            let state = |at: u64| if at < start { at } else { start + (at - start) % period };
            let found = (0..100).find_map(|at| Some((at, finder.add(at, state(at))?)));
            assert_eq!(found, (period <= 10).then_some((start + period, period)));
        }
    }
}
