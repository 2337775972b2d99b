//! How far HashLife goes in one leap. A checkpoint can be saved only between leaps, but one long leap can be far
//! cheaper than many short ones.

use std::time::Duration;

/// The work of a leap that is short enough to lose, in typical seconds.
const SHORT: f64 = 1.0;

/// The most that doubling a leap may multiply its work by, if it is to be doubled again.
const GAINFUL: f64 = 1.5;

/// The multiple of the last leap's work at which a leap is given up, since the pattern has changed its ways.
const SURPRISE: f64 = 8.0;

/// The divisor of the generations so far that gives the shortest leap, which bounds what short leaps can waste.
const LEAST_SHARE: u64 = 16;

/// The longest leap to try. It starts without a limit, so that a quick run is not slowed at all. After a leap has taken
/// too long it falls to one generation, and then doubles for as long as leaps are short or doubling pays.
pub(super) struct Stride {
    /// The generations in the next leap, which is a power of two.
    generations: u64,
    /// The work, in typical seconds, below which a leap is short.
    short: f64,
    /// The work that any leap may take. It doubles whenever one is given up.
    patience: f64,
    last_work: f64,
    /// The work of the last leap that was half as long.
    work_of_half: f64,
}

impl Stride {
    /// Creates the stride of a run that has `interval` between its checkpoints, if it has any.
    pub fn new(interval: Option<Duration>) -> Self {
        let short = interval.map_or(f64::INFINITY, |interval| interval.as_secs_f64().clamp(1e-3, SHORT));
        Self { generations: 1 << 63, short, patience: short, last_work: 0.0, work_of_half: 0.0 }
    }

    /// Returns the generations of the next leap towards a stop that is `left` away, and the work that it may take.
    pub fn next(&self, left: u64) -> (u64, f64) {
        let generations = self.generations.min(1 << left.trailing_zeros());
        let allowed =
            if generations == 1 { f64::INFINITY } else { self.patience.max(SURPRISE * self.last_work) };
        (generations, allowed)
    }

    /// Takes in a leap of `generations` that took `work`, and brought the run's leaps to `total` generations.
    pub fn has_arrived(&mut self, generations: u64, work: f64, total: u64) {
        self.last_work = work;
        let should_double = work < self.short / 2.0
            || work < GAINFUL * self.work_of_half
            || generations < total / LEAST_SHARE;
        if generations == self.generations && should_double {
            self.generations = generations.checked_mul(2).unwrap_or(generations);
            self.work_of_half = work;
        }
    }

    pub fn has_given_up(&mut self) {
        self.generations = 1;
        self.patience *= 2.0;
        self.work_of_half = f64::INFINITY;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the work of a whole run whose leaps cost what `cost` says, and the most that one leap took.
    fn work_of(generations: u64, cost: impl Fn(u64) -> f64) -> (f64, f64) {
        let mut stride = Stride::new(Some(Duration::from_secs(60)));
        let mut done = 0;
        let mut total = 0.0;
        let mut longest = 0f64;
        while done < generations {
            let (leap, allowed) = stride.next(generations - done);
            let work = cost(leap).min(allowed);
            total += work;
            longest = longest.max(work);
            if cost(leap) > allowed {
                stride.has_given_up();
            } else {
                done += leap;
                stride.has_arrived(leap, work, done);
            }
        }
        (total, longest)
    }

    #[test]
    fn a_quick_run_is_one_leap() {
        assert_eq!(work_of(1 << 40, |_| 0.5), (0.5, 0.5));
    }

    #[test]
    fn chaos_is_taken_in_short_leaps_at_almost_no_cost() {
        let (total, longest) = work_of(1 << 20, |leap| leap as f64 / 1024.0);
        assert!(total < 1030.0 && longest <= 64.0, "{total}, {longest}");
    }

    #[test]
    fn a_pattern_whose_leaps_all_cost_alike_is_not_held_to_short_ones() {
        let (total, _) = work_of(1 << 40, |_| 20.0);
        assert!(total < 43.0 * 20.0, "{total}");
    }
}
