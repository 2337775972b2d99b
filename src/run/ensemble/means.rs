//! Means over the boards of an ensemble.

use serde::Serialize;
use std::collections::BTreeMap;

/// The mean of a quantity over some boards.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Mean {
    /// The mean itself.
    pub mean: f64,
    /// The standard error of the mean: the sample's standard deviation over the root of its size. One board has none.
    pub standard_error: Option<f64>,
}

impl Mean {
    /// Creates the mean of `count` values, whose squared distances from it add up to `spread`.
    fn new(mean: f64, spread: f64, count: u64) -> Self {
        Self {
            mean,
            standard_error: (count > 1).then(|| (spread / (count - 1) as f64 / count as f64).sqrt()),
        }
    }
}

/// The mean of values that come one at a time, by Welford's method.
#[derive(Clone, Copy, Default)]
pub(super) struct RunningMean {
    pub count: u64,
    mean: f64,
    spread: f64,
}

impl RunningMean {
    pub fn add(&mut self, value: f64) {
        let distance = value - self.mean;
        self.count += 1;
        self.mean += distance / self.count as f64;
        self.spread += distance * (value - self.mean);
    }

    pub fn mean(&self) -> Option<Mean> {
        (self.count > 0).then(|| Mean::new(self.mean, self.spread, self.count))
    }
}

/// A sum of populations, and of their squares. It is exact, so it does not depend on the order of the boards.
#[derive(Clone, Copy, Default)]
struct Sums([i128; 2]);

impl Sums {
    fn of(population: u64) -> Self {
        Self([population.into(), i128::from(population).wrapping_pow(2)])
    }

    fn add(&mut self, other: Self) {
        self.0 = [0, 1].map(|power| self.0[power].wrapping_add(other.0[power]));
    }

    fn negated(self) -> Self {
        Self(self.0.map(i128::wrapping_neg))
    }
}

/// The populations of many boards, added up by generation.
///
/// A board that has settled counts as if it had always gone round its cycle, plus its departures from that before it
/// settled. So it costs only the generations that it lived, however long the others do.
#[derive(Default)]
pub(super) struct PopulationSums {
    /// The cycles of each period, by the remainder of the generation.
    cycles: BTreeMap<usize, Vec<Sums>>,
    /// The departures from those cycles, by generation. A board that has not settled has no cycle.
    departures: Vec<Sums>,
}

impl PopulationSums {
    /// The most bytes that one generation takes, in vectors that may be half empty, and as a mean.
    pub const BYTES_PER_GENERATION: u64 = 160;

    /// Adds a board's populations from generation 0 on. With a `period`, the last is the first to repeat.
    pub fn add_board(&mut self, populations: &[u64], period: Option<u64>) {
        add_each(&mut self.departures, populations.iter().map(|population| Sums::of(*population)));
        let Some(period) = period.filter(|_| !populations.is_empty()).map(|period| period as usize) else {
            return;
        };
        let first = populations.len() - period;
        let mut cycle: Vec<Sums> =
            populations[first..].iter().map(|population| Sums::of(*population)).collect();
        cycle.rotate_right(first % period);
        add_each(
            &mut self.departures,
            cycle.iter().cycle().take(populations.len()).map(|sums| sums.negated()),
        );
        add_each(self.cycles.entry(period).or_default(), cycle.into_iter());
    }

    pub fn plus(mut self, other: Self) -> Self {
        add_each(&mut self.departures, other.departures.into_iter());
        for (period, cycle) in other.cycles {
            add_each(self.cycles.entry(period).or_default(), cycle.into_iter());
        }
        self
    }

    /// Returns the mean density at each generation, given the number of boards and the cells in each.
    pub fn densities(mut self, count: u64, cells: f64) -> Vec<Mean> {
        let generations = self.departures.len();
        for cycle in self.cycles.values() {
            add_each(&mut self.departures, cycle.iter().cycle().take(generations).copied());
        }
        let mean = |Sums([sum, squares]): Sums| {
            let spread_times_count = squares.wrapping_mul(count.into()).wrapping_sub(sum.wrapping_pow(2));
            let spread = spread_times_count as f64 / count as f64 / cells.powi(2);
            Mean::new(sum as f64 / count as f64 / cells, spread, count)
        };
        self.departures.into_iter().map(mean).collect()
    }
}

/// Adds each of `terms` to the total in the same place, and lengthens `totals` if need be.
fn add_each(totals: &mut Vec<Sums>, mut terms: impl Iterator<Item = Sums>) {
    totals.iter_mut().zip(&mut terms).for_each(|(total, term)| total.add(term));
    totals.extend(terms);
}
