//! Any B/S rule: add up the nine cells, then let the bits of the sum choose among the rule's entries.

use super::{Circuit, Summed};
use crate::base::BirthSurvival;
use crate::base::bits::word_of;
use crate::step::kernel::simd::Vector;

/// A circuit for any B/S rule. For each pair of sums 2j and 2j + 1, it holds the next state as `k[0] ^ k[1]·odd ^
/// k[2]·centre ^ k[3]·odd·centre`.
pub(crate) struct Totalistic([[u64; 4]; 5]);

impl Totalistic {
    pub fn new([birth, survival]: BirthSurvival) -> Self {
        // A sum of 0 with a live centre, or of 9 with a dead one, cannot occur. They are chosen to make
        // the last term vanish in the first pair and in the last.
        let dead = |sum: usize| birth.get(sum).copied().unwrap_or(birth[8] ^ survival[7] ^ survival[8]);
        let alive = |sum: usize| if sum == 0 { birth[0] ^ birth[1] ^ survival[0] } else { survival[sum - 1] };
        Self(std::array::from_fn(|pair| {
            let [a, b, c, d] = [dead(2 * pair), dead(2 * pair + 1), alive(2 * pair), alive(2 * pair + 1)];
            [a, a ^ b, a ^ c, a ^ b ^ c ^ d].map(word_of)
        }))
    }
}

impl Circuit for Totalistic {
    type Row<V: Vector> = Summed<V>;
    const IS_SMALL: bool = false;

    #[inline(always)]
    fn next<V: Vector>(&self, above: Summed<V>, here: Summed<V>, below: Summed<V>) -> V {
        let [odd, carry, twos, fours] = Summed::nine(above, here, below);
        let both = odd.and(here.centre);
        let mut pairs = [odd; 5];
        for (pair, (next, k)) in pairs.iter_mut().zip(&self.0).enumerate() {
            *next = V::splat(k[0]).xor_and(odd, V::splat(k[1])).xor_and(here.centre, V::splat(k[2]));
            if pair % 4 != 0 {
                *next = next.xor_and(both, V::splat(k[3]));
            }
        }
        // The pair's number is carry + twos + 2·fours.
        let even = carry.select(fours.select(pairs[4], pairs[2]), fours.select(pairs[2], pairs[0]));
        carry.xor(twos).select(fours.select(pairs[3], pairs[1]), even)
    }
}
