//! B3/S23. The circuits were found by search, so most of their gates have no meaning one by one.
//!
//! Two rows that are made together share the work on the two middle rows of their four. With the adding up of each
//! row, a cell then takes 7.5 three-input gates, 11.5 with a selecting gate, or 17 two-input gates.

use super::{Circuit, Summed};
use crate::step::kernel::simd::Vector;

pub(super) struct Life;

impl Circuit for Life {
    type Row<V: Vector> = Summed<V>;
    const IS_SMALL: bool = true;

    #[inline(always)]
    fn next<V: Vector>(&self, above: Summed<V>, here: Summed<V>, below: Summed<V>) -> V {
        // The compiler drops the row that is not used.
        self.next_two([above, here, below, below])[0]
    }

    #[inline(always)]
    fn next_two<V: Vector>(&self, [a, b, c, d]: [Summed<V>; 4]) -> [V; 2] {
        if V::HAS_TERNARY {
            let shared = ThreeInput::new(b, c);
            [shared.next(a, b.centre), shared.next(d, c.centre)]
        } else if V::HAS_SELECT {
            let shared = Selecting::new(b, c);
            [shared.next(a, b.centre), shared.next(d, c.centre)]
        } else {
            let shared = TwoInput::new(b, c);
            [shared.next(a, b.centre), shared.next(d, c.centre)]
        }
    }
}

/// The gates that two rows share, for an instruction set with three-input gates.
///
/// One three-input gate for each row is split into two-input ones, of which the first is shared. That is half a gate
/// more, but faster, since two-input gates leave their inputs alone and do not compete with stores.
struct ThreeInput<V> {
    x: V,
    p: V,
    q: V,
    r: V,
}

impl<V: Vector> ThreeInput<V> {
    #[inline(always)]
    fn new(b: Summed<V>, c: Summed<V>) -> Self {
        let p = V::ternary::<0x2B>(c.twos, b.twos, b.ones);
        let q = V::ternary::<0x97>(p, c.twos, b.twos);
        let r = V::ternary::<0x71>(p, c.ones, b.ones);
        Self { x: b.ones.xor(c.ones).opaque(), p, q, r }
    }

    /// Returns the next state of `cell`, given the third of its rows.
    #[inline(always)]
    fn next(&self, outer: Summed<V>, cell: V) -> V {
        let s = self.x.xor(outer.ones);
        let u = V::ternary::<0x71>(s, self.r, self.p);
        let v = V::ternary::<0x61>(self.q, u, outer.twos);
        V::ternary::<0xE0>(v, s, cell)
    }
}

struct Selecting<V> {
    x: V,
    z: V,
    w: V,
    g: V,
}

impl<V: Vector> Selecting<V> {
    #[inline(always)]
    fn new(b: Summed<V>, c: Summed<V>) -> Self {
        let x = b.ones.xor(c.ones);
        let y = b.twos.xor(c.twos);
        let o = b.ones.or(x);
        let h = y.select(o, c.twos);
        let z = o.xor(y);
        Self { x, z, w: h.or(z.xor(V::splat(u64::MAX))), g: x.or(h) }
    }

    #[inline(always)]
    fn next(&self, outer: Summed<V>, cell: V) -> V {
        let s = outer.ones.xor(self.x);
        outer.twos.select(self.w, self.z).select(s.and_not(self.g), s.select(self.x, cell))
    }
}

struct TwoInput<V> {
    x: V,
    y: V,
    g: V,
}

impl<V: Vector> TwoInput<V> {
    #[inline(always)]
    fn new(b: Summed<V>, c: Summed<V>) -> Self {
        let x = b.ones.xor(c.ones);
        let e = c.twos.xor(c.ones.and_not(x));
        let y = b.twos.xor(e);
        Self { x, y, g: c.twos.xor(y).or(e) }
    }

    #[inline(always)]
    fn next(&self, outer: Summed<V>, cell: V) -> V {
        let s = outer.ones.xor(self.x);
        let allowed = cell.or(s).and(self.g.xor(outer.twos.and_not(self.y)));
        allowed.and_not(self.x.or(s).xor(outer.twos.xor(self.y)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::step::kernel::circuit::Row;
    use crate::step::kernel::simd::{Kernel, SimdOp};

    /// Every form of the circuit on four rows of three cells, each a bit of a number.
    struct AllForms(u64);

    impl SimdOp for AllForms {
        type Output = [[u64; 2]; 3];

        #[inline(always)]
        fn run<V: Vector>(self) -> Self::Output {
            let cell = |bit: u64| V::splat(self.0 >> bit & 1);
            let [a, b, c, d] =
                [0, 3, 6, 9].map(|left| Summed::new(cell(left), cell(left + 1), cell(left + 2)));
            let rows = [(a, b.centre), (d, c.centre)];
            let forms = [
                rows.map(|(outer, cell)| ThreeInput::new(b, c).next(outer, cell)),
                rows.map(|(outer, cell)| Selecting::new(b, c).next(outer, cell)),
                rows.map(|(outer, cell)| TwoInput::new(b, c).next(outer, cell)),
            ];
            forms.map(|rows| rows.map(|row| row.words()[0] & 1))
        }
    }

    #[test]
    fn every_form_makes_both_rows_right_from_all_twelve_cells() {
        let life = |nine: u64| u64::from(nine.count_ones() == 3 || nine.count_ones() == 4 && nine & 16 != 0);
        for cells in 0..4096 {
            assert_eq!(Kernel::PORTABLE.run(AllForms(cells)), [[life(cells & 511), life(cells >> 3)]; 3]);
        }
    }
}
