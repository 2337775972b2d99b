//! Choosing k.

use super::machine::Machine;
use super::model::Workload;
use crate::base::error::Result;

/// The deepest pass whose work is lost if the run is stopped or proves stable inside it. A deeper one
/// would gain less than one part in a hundred. Where little moves, a pass may go as deep as it can in the same time.
const DEEPEST_AT_RISK: u64 = 1024;

/// Beyond this, depth gains less than a pass loses by being cramped.
const DEEPEST_CRAMPED: u64 = 256;

impl Workload {
    /// The fastest k that fits the memory, and that divides the generations into passes of even length.
    pub fn best_k(&self, machine: &Machine) -> Result<u64> {
        let is_at_risk = self.resident_bytes(1) > 0 || self.is_watched || self.ranks > 1;
        let deepest = self
            .generations
            .clamp(1, if is_at_risk { (DEEPEST_AT_RISK as f64 / self.activity) as u64 } else { u64::MAX });
        let best = self.best_up_to(machine, deepest);
        if self.has_room(best) {
            return Ok(best);
        }
        self.pass_memory(1)?;
        let mut fits = 1;
        let mut too_deep = best;
        while fits + 1 < too_deep {
            let middle = fits.midpoint(too_deep);
            if self.has_room(middle) {
                fits = middle;
            } else {
                too_deep = middle;
            }
        }
        Ok(self.best_up_to(machine, fits))
    }

    /// Whether a pass fits the memory, and if it is deep, does so with no great loss of speed.
    pub fn has_room(&self, k: u64) -> bool {
        self.footprint(k).is_ok_and(|footprint| k <= DEEPEST_CRAMPED || !footprint.is_cramped)
    }

    fn best_up_to(&self, machine: &Machine, deepest: u64) -> u64 {
        depths_up_to(self.generations, deepest)
            .map(|k| self.estimate(machine, k))
            .min_by(|a, b| a.seconds.total_cmp(&b.seconds))
            .map_or(1, |best| best.k)
    }
}

/// The values of k that are worth comparing, from the deepest down. Each gives passes of even length.
pub(crate) fn depths_up_to(generations: u64, deepest: u64) -> impl Iterator<Item = u64> {
    let depths = std::iter::successors(Some(deepest), |k| (*k > 1).then(|| k - k.div_ceil(4)));
    depths.map(move |k| even_k(generations, k))
}

/// The least k that takes no more passes than `deepest` does.
pub(crate) fn even_k(generations: u64, deepest: u64) -> u64 {
    generations.div_ceil(generations.div_ceil(deepest).max(1)).max(1)
}
