//! Any rule at all: a tree of 127 multiplexers, whose leaves are functions of two cells.
//!
//! There are only sixteen such functions, so all are made for each vector, and the rule decides once
//! which of them stands at each leaf. No step depends on the value of a cell.

use super::sweep::Circuit;
use super::vector::{Vector, binary};
use crate::rule::Rule;

/// For each state of the first seven cells, the truth table over the last two.
pub(crate) struct General([u8; 128]);

impl General {
    pub fn new(rule: &Rule) -> Self {
        Self(std::array::from_fn(|leaf| {
            (0..4).map(|last| u8::from(rule.next(4 * leaf + last)) << last).sum()
        }))
    }
}

impl Circuit for General {
    type Row<V: Vector> = [V; 3];
    const IS_SMALL: bool = false;

    #[inline(always)]
    fn row<V: Vector>(left: V, centre: V, right: V) -> [V; 3] {
        [left, centre, right]
    }

    #[inline(always)]
    fn next<V: Vector>(&self, above: [V; 3], here: [V; 3], [sw, s, se]: [V; 3]) -> V {
        let mut functions = [sw; 16];
        for (table, function) in functions.iter_mut().enumerate() {
            *function = binary(table as i32, s, se);
        }
        let mut by_above = [sw; 8];
        for (next, leaves) in by_above.iter_mut().zip(self.0.as_chunks::<16>().0) {
            let mut by_here = [sw; 8];
            for (next, [dead, alive]) in by_here.iter_mut().zip(leaves.as_chunks().0) {
                *next = sw.select(functions[usize::from(alive & 15)], functions[usize::from(dead & 15)]);
            }
            *next = choose(here, by_here);
        }
        choose(above, by_above)
    }
}

/// Each cell takes the option that its three cells number.
#[inline(always)]
fn choose<V: Vector>([high, middle, low]: [V; 3], [a, b, c, d, e, f, g, h]: [V; 8]) -> V {
    let first = middle.select(low.select(d, c), low.select(b, a));
    high.select(middle.select(low.select(h, g), low.select(f, e)), first)
}
