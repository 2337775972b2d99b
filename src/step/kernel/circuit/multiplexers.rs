//! Rules that need more than a count: trees of multiplexers, whose leaves are functions of two cells.
//!
//! There are only sixteen such functions, so all are made for each vector, and the rule decides once
//! which of them stands at each leaf. No step depends on the value of a cell.
#![allow(unsafe_code)]

use super::Circuit;
use crate::base::Rule;
use crate::step::kernel::simd::{Vector, binary};

/// Eight leaves of a tree. Each is its function's truth table times 8, which an address can scale to any vector.
#[derive(Clone, Copy)]
struct Leaves([u8; 8]);

impl Leaves {
    /// Creates the leaves of a function of five cells, of which the three highest will choose the leaf.
    fn new(function: impl Fn(usize) -> bool) -> Self {
        Self(std::array::from_fn(|leaf| {
            (0..4).map(|low| u8::from(function(4 * leaf + low)) << low << 3).sum()
        }))
    }

    #[inline(always)]
    fn choose<V: Vector>(&self, by: [V; 3], functions: &[V; 16]) -> V {
        const { assert!(size_of::<V>() == 8 * V::WORDS) };
        // This depends on the rule alone, so it is always predicted.
        if self.0 == [0; 8] {
            return V::splat(0);
        }
        macro_rules! leaves {
            ($($leaf:literal)*) => {
                // SAFETY: a leaf is 8 times a truth table, which is below 16, and a vector has 8 × `WORDS` bytes. So
                // the offset is that of one of the 16 functions. The reads are volatile only so that the compiler
                // neither gathers them into vectors nor keeps them all on the stack.
                unsafe {
                    [$({
                        let offset = usize::from((&raw const self.0[$leaf]).read_volatile()) * V::WORDS;
                        *functions.as_ptr().byte_add(offset)
                    }),*]
                }
            };
        }
        choose(by, leaves!(0 1 2 3 4 5 6 7))
    }
}

#[inline(always)]
fn functions<V: Vector>(a: V, b: V) -> [V; 16] {
    macro_rules! all {
        ($($table:literal)*) => { [$(binary($table, a, b)),*] };
    }
    all!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)
}

/// Gives each cell one of eight options. Its bits in the three selecting vectors spell the option's number.
#[inline(always)]
fn choose<V: Vector>([high, middle, low]: [V; 3], [a, b, c, d, e, f, g, h]: [V; 8]) -> V {
    let first = middle.select(low.select(d, c), low.select(b, a));
    high.select(middle.select(low.select(h, g), low.select(f, e)), first)
}

/// A circuit for any rule at all, in 127 multiplexers.
pub(crate) struct General([Leaves; 16]);

impl General {
    pub fn new(rule: &Rule) -> Self {
        Self(std::array::from_fn(|high| Leaves::new(|low| rule.next(32 * high + low))))
    }
}

impl Circuit for General {
    type Row<V: Vector> = [V; 3];
    const IS_SMALL: bool = false;

    #[inline(always)]
    fn next<V: Vector>(&self, above: [V; 3], [w, c, e]: [V; 3], [sw, s, se]: [V; 3]) -> V {
        let functions = functions(s, se);
        macro_rules! by_above {
            ($($i:literal)*) => {
                [$(w.select(
                    self.0[2 * $i + 1].choose([c, e, sw], &functions),
                    self.0[2 * $i].choose([c, e, sw], &functions),
                )),*]
            };
        }
        choose(above, by_above!(0 1 2 3 4 5 6 7))
    }
}

/// A circuit for a rule that rotation and reflection leave alone. Each neighbourhood is first reflected so that its
/// four sides take one of six forms, which leaves 47 multiplexers.
pub(crate) struct Isotropic([Leaves; 6]);

impl Isotropic {
    pub fn new(rule: &Rule) -> Self {
        const FORMS: [usize; 6] =
            [0, 0b000_000_010, 0b010_000_010, 0b000_001_010, 0b010_001_010, 0b010_101_010];
        // The places of SE, C, SW, NE and NW.
        let spread = |five: usize| {
            [0, 4, 2, 6, 8].iter().enumerate().map(|(i, place)| (five >> i & 1) << place).sum::<usize>()
        };
        Self(FORMS.map(|sides| Leaves::new(|five| rule.next(sides | spread(five)))))
    }
}

impl Circuit for Isotropic {
    type Row<V: Vector> = [V; 3];
    const IS_SMALL: bool = false;

    #[inline(always)]
    fn next<V: Vector>(&self, [nw, n, ne]: [V; 3], [w, c, e]: [V; 3], [sw, s, se]: [V; 3]) -> V {
        // Mirror until east is at least west, south at least north, and the column at least the row.
        let across = w.and_not(e);
        let (nw, ne) = swap(across, nw, ne);
        let (sw, se) = swap(across, sw, se);
        let (w, e) = (w.and(e), w.or(e));
        let down = n.and_not(s);
        let (nw, sw) = swap(down, nw, sw);
        let (ne, se) = swap(down, ne, se);
        let (n, s) = (n.and(s), n.or(s));
        let (ne, sw) = swap(w.and_not(n).or(e.and_not(s)), ne, sw);
        let (w, e, n, s) = (w.and(n), e.and(s), w.or(n), e.or(s));

        let by = [nw, ne, sw];
        let functions = &functions(c, se);
        let [none, one, opposite, adjacent, three, four] = &self.0;
        let column = n.select(
            opposite.choose(by, functions),
            s.select(one.choose(by, functions), none.choose(by, functions)),
        );
        let bent = n.select(three.choose(by, functions), adjacent.choose(by, functions));
        w.select(four.choose(by, functions), e.select(bent, column))
    }
}

#[inline(always)]
fn swap<V: Vector>(when: V, a: V, b: V) -> (V, V) {
    (when.select(b, a), when.select(a, b))
}
