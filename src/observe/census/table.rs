//! The counts of all objects.

use super::limits::{LARGEST, Limit, LimitsMet};
use super::object::ObjectCount;
use crate::base::{Point, Region, Rule};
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
    pub limits: LimitsMet,
}

impl CellTotals {
    pub fn add(&mut self, more: Self) {
        self.population += more.population;
        self.limits.merge(more.limits);
    }
}

/// The count of each kind of object. When the table is full it keeps the shortest apgcodes, which belong to the
/// commonest objects. Its contents are then the same in whatever order the counts arrive.
pub(super) struct ObjectTable {
    counts: BTreeMap<(usize, String), ObjectCount>,
    most_kinds: usize,
    max_period: u64,
    /// The number of kinds in the table, where one with a long apgcode counts as several.
    kinds: usize,
    limits: LimitsMet,
}

/// The length of apgcode that takes as much memory as a whole kind with a short one.
const LONG_APGCODE: usize = 128;

impl ObjectTable {
    pub fn new(most_kinds: usize, max_period: u64) -> Self {
        Self { counts: BTreeMap::new(), most_kinds, max_period, kinds: 0, limits: LimitsMet::default() }
    }

    pub fn add(&mut self, more: ObjectCount) {
        if more.period > self.max_period {
            return self.limits.add(Limit::Period, more.example.corner());
        }
        let key = (more.apgcode.len(), more.apgcode.clone());
        let Some(known) = self.counts.get_mut(&key) else {
            self.kinds += 1 + key.0 / LONG_APGCODE;
            self.counts.insert(key, more);
            while self.kinds > self.most_kinds
                && let Some(((length, _), longest)) = self.counts.pop_last()
            {
                self.kinds -= 1 + length / LONG_APGCODE;
                self.limits.add(Limit::Kinds, longest.example.corner());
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
        let notes = self.notes(totals.limits, board.origin);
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

    fn notes(&self, mut limits: LimitsMet, origin: Point) -> Vec<String> {
        let Self { most_kinds, max_period, .. } = self;
        limits.merge(self.limits);
        let note = |(limit, place): (Limit, Point)| {
            let cause = match limit {
                Limit::Size => {
                    format!("they are or become part of something over the limit of {LARGEST} cells across")
                }
                Limit::Period => format!("they do not repeat within the limit of {max_period} generations"),
                Limit::Kinds => {
                    format!("their kind of object is past the limit of {most_kinds} kinds that memory sets")
                }
            };
            let Point { x, y } = place.plus(origin);
            format!("some cells, such as those at {x},{y}, are unsettled because {cause}")
        };
        limits.each().map(note).collect()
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
            let census = table.into_census(
                &BoardInfo::default(),
                CellTotals { population: 28, limits: LimitsMet::default() },
            );
            let kept: Vec<_> = census.objects.iter().map(|object| (&*object.apgcode, object.count)).collect();
            assert_eq!((kept, census.unsettled_cells), (vec![("ab", 2), ("c", 1)], 16));
            assert!(census.notes[0].contains("limit of 2"));
        }
    }
}
