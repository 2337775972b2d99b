//! B3/S23. The circuits were found by search, so most of their gates have no meaning one by one.
//!
//! Two rows that are made together share the work on the two middle rows of their four. With the adding up of each
//! row, a cell then takes 7.5 three-input gates, 11.5 with a selecting gate, or 17 two-input gates.
#![allow(unsafe_code)]

use super::column::{Circuit, Column};
use crate::step::kernel::simd::Vector;

pub(crate) struct Life;

/// The middle cell of three, and their sum in binary. A row is added up once, and kept in registers for its three uses.
#[derive(Clone, Copy)]
pub(crate) struct Summed<V> {
    centre: V,
    ones: V,
    twos: V,
}

impl<V: Vector> Summed<V> {
    #[inline(always)]
    pub fn new([left, centre, right]: [V; 3]) -> Self {
        let (ones, twos) = V::add3(left, right, centre);
        Self { centre, ones, twos }
    }
}

impl Life {
    /// Returns the next generation of the middle two of four rows.
    #[inline(always)]
    pub fn next_two<V: Vector>([a, b, c, d]: [Summed<V>; 4]) -> [V; 2] {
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

impl Circuit for Life {
    const IS_LIFE: bool = true;

    #[inline(always)]
    unsafe fn step_column<V: Vector>(&self, column: Column<V>) {
        // SAFETY: the caller's promise. Only rows below `column.rows` are read or written.
        unsafe {
            let mut kept = [Summed::new(column.read_above(0)), Summed::new(column.read_above(1))];
            // With four rows a turn the sums stay in their registers, rather than being moved from one to another.
            for four in 0..column.rows / 4 {
                two_rows(&column, &mut kept, 4 * four);
                two_rows(&column, &mut kept, 4 * four + 2);
            }
            if column.rows % 4 >= 2 {
                two_rows(&column, &mut kept, column.rows / 4 * 4);
            }
            if column.rows % 2 == 1 {
                let last = Summed::new(column.read(column.rows - 1));
                column.write(column.rows - 1, Self::next_two([kept[0], kept[1], last, last])[0]);
            }
        }
    }
}

/// Takes in rows `y` and `y + 1`, and writes the two new rows that they complete.
///
/// # Safety
/// The column must be valid, and have those rows.
#[inline(always)]
unsafe fn two_rows<V: Vector>(column: &Column<V>, kept: &mut [Summed<V>; 2], y: usize) {
    let [above, here] = *kept;
    // SAFETY: the caller's promise.
    unsafe {
        *kept = [Summed::new(column.read(y)), Summed::new(column.read(y + 1))];
        let [first, second] = Life::next_two([above, here, kept[0], kept[1]]);
        column.write(y, first);
        column.write(y + 1, second);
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
    use crate::step::kernel::simd::{Kernel, SimdOp};

    /// Every form of the circuit on four rows of three cells, each a bit of a number.
    struct AllForms(u64);

    impl SimdOp for AllForms {
        type Output = [[u64; 2]; 3];

        #[inline(always)]
        fn run<V: Vector>(self) -> Self::Output {
            let cell = |bit: u64| V::splat(self.0 >> bit & 1);
            let [a, b, c, d] =
                [0, 3, 6, 9].map(|left| Summed::new([cell(left), cell(left + 1), cell(left + 2)]));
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
