//! B3/S23 in 8 three-input gates, or 19 two-input gates.

use super::{Circuit, Summed};
use crate::kernel::simd::Vector;

pub(super) struct Life;

impl Circuit for Life {
    type Row<V: Vector> = Summed<V>;
    const IS_SMALL: bool = true;

    #[inline(always)]
    fn next<V: Vector>(&self, above: Summed<V>, here: Summed<V>, below: Summed<V>) -> V {
        if V::HAS_TERNARY {
            // The circuit published by binary-banter. It was found by search; its last four gates have no
            // meaning one by one.
            let (s, q) = V::add3(above.ones, here.left, here.right);
            let u = V::ternary::<0x3E>(below.ones, s, here.centre);
            let v = V::ternary::<0x5B>(u, here.centre, q);
            let w = V::ternary::<0x91>(v, below.twos, above.twos);
            V::ternary::<0x58>(w, u, v)
        } else {
            // Two or three neighbours means that exactly one of the four twos is set.
            let (ones, carry) = V::add3(above.ones, below.ones, here.left.xor(here.right));
            let beside = here.left.and(here.right);
            let one_pair = above.twos.or(below.twos).xor(carry.or(beside));
            let crowded = above.twos.and(below.twos).or(carry.and(beside));
            one_pair.and_not(crowded).and(ones.or(here.centre))
        }
    }
}
