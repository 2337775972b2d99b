//! The counts of all objects.

use super::bitmap::LARGEST;
use super::object::ObjectCount;
use crate::base::{Region, Rule};
use crate::store::board::BoardInfo;
use serde::Serialize;
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// The objects on a board. It serialises as the command's `--json` prints it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Census {
    /// The generation that was counted.
    pub generation: u64,
    /// The rule under which the objects repeat.
    #[serde(with = "crate::base::as_text")]
    pub rule: Rule,
    /// Each kind of object, commonest first.
    pub objects: Vec<ObjectCount>,
    /// The number of live cells that are in no object.
    pub unsettled_cells: u128,
    /// The number of live cells.
    pub population: u128,
    /// The limits that were met, in words.
    pub notes: Vec<String>,
}

/// The totals of any number of sectors, apart from their objects.
#[derive(Clone, Copy, Default)]
pub(super) struct CellTotals {
    pub population: u128,
    pub has_large_cluster: bool,
}

impl CellTotals {
    pub fn add(&mut self, more: Self) {
        self.population += more.population;
        self.has_large_cluster |= more.has_large_cluster;
    }
}

/// The count of each kind of object. When the table is full it keeps the shortest apgcodes, which belong to the
/// commonest objects. Its contents are then the same in whatever order the counts arrive.
pub(super) struct ObjectTable {
    counts: BTreeMap<(usize, String), ObjectCount>,
    most_kinds: usize,
    max_period: u64,
    has_overflowed: bool,
    has_longer_period: bool,
}

impl ObjectTable {
    pub fn new(most_kinds: usize, max_period: u64) -> Self {
        Self {
            counts: BTreeMap::new(),
            most_kinds,
            max_period,
            has_overflowed: false,
            has_longer_period: false,
        }
    }

    pub fn add(&mut self, more: ObjectCount) {
        if more.period > self.max_period {
            self.has_longer_period = true;
            return;
        }
        let key = (more.apgcode.len(), more.apgcode.clone());
        let Some(known) = self.counts.get_mut(&key) else {
            self.counts.insert(key, more);
            if self.counts.len() > self.most_kinds {
                self.counts.pop_last();
                self.has_overflowed = true;
            }
            return;
        };
        known.count += more.count;
        known.cells += more.cells;
        let order = |Region { x, y, size }: &Region| (*y, *x, size.width, size.height);
        known.example = std::cmp::min_by_key(known.example, more.example, order);
    }

    /// Makes the census, and moves each example from the board's top-left cell to the coordinates of its origin.
    pub fn into_census(self, board: &BoardInfo, totals: CellTotals) -> Census {
        let notes = self.notes(totals);
        let mut objects: Vec<ObjectCount> = self.counts.into_values().collect();
        objects.iter_mut().for_each(|object| object.example = object.example.moved_by(board.origin));
        objects.sort_by_key(|object| Reverse(object.count));
        let settled = objects.iter().map(|object| object.cells).sum();
        Census {
            generation: board.generation,
            rule: board.rule,
            objects,
            unsettled_cells: totals.population.saturating_sub(settled),
            population: totals.population,
            notes,
        }
    }

    fn notes(&self, totals: CellTotals) -> Vec<String> {
        let Self { most_kinds, max_period, .. } = self;
        let limits = [
            (totals.has_large_cluster, format!("some clusters are over the limit of {LARGEST} cells across")),
            (self.has_longer_period, format!("some objects have a period above the limit of {max_period}")),
            (
                self.has_overflowed,
                format!("some kinds of object are past the limit of {most_kinds} that memory sets"),
            ),
        ];
        limits
            .into_iter()
            .filter(|(is_met, _)| *is_met)
            .map(|(_, limit)| limit + ", and count as unsettled")
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Size;

    #[test]
    fn a_full_table_keeps_whole_counts_of_the_shortest_codes_in_any_order() {
        let one = |apgcode: &str| ObjectCount {
            apgcode: apgcode.into(),
            name: None,
            period: 1,
            displacement: [0, 0],
            count: 1,
            cells: 4,
            example: Region::new(0, 0, Size::new(2, 2)),
        };
        let mut codes = ["dd", "dd", "dd", "c", "ab", "ab", "eee"];
        let mut rng = fastrand::Rng::with_seed(0);
        for _ in 0..50 {
            rng.shuffle(&mut codes);
            let mut table = ObjectTable::new(2, 1);
            codes.iter().for_each(|code| table.add(one(code)));
            let census = table
                .into_census(&BoardInfo::default(), CellTotals { population: 28, has_large_cluster: false });
            let kept: Vec<_> = census.objects.iter().map(|object| (&*object.apgcode, object.count)).collect();
            assert_eq!((kept, census.unsettled_cells), (vec![("ab", 2), ("c", 1)], 16));
            assert!(census.notes[0].contains("limit of 2"));
        }
    }
}
