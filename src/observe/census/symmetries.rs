//! The ways to turn or flip an object that its rule cannot tell apart, and the one apgcode that they share.

use crate::base::{Point, Rule, bits};
use crate::store::format::apgcode;

/// A way to turn or flip the plane: the rows of a matrix.
#[derive(Clone, Copy, PartialEq)]
struct Orientation([[i64; 2]; 2]);

/// The least turn and a flip of each grid that a rule can stand for: squares, hexagons that leave out NE and SW, and
/// hexagons that leave out NW and SE.
const GRIDS: [[Orientation; 2]; 3] = [
    [Orientation([[0, -1], [1, 0]]), Orientation([[0, 1], [1, 0]])],
    [Orientation([[1, -1], [1, 0]]), Orientation([[0, 1], [1, 0]])],
    [Orientation([[1, 1], [-1, 0]]), Orientation([[0, 1], [1, 0]])],
];

impl Orientation {
    const UPRIGHT: Self = Self([[1, 0], [0, 1]]);

    /// Returns all the orientations of a grid: eight of squares, and twelve of hexagons.
    fn all([turn, flip]: [Self; 2]) -> impl Iterator<Item = Self> {
        let next = move |last: &Self| Some(last.then(turn)).filter(|next| *next != Self::UPRIGHT);
        std::iter::successors(Some(Self::UPRIGHT), next).flat_map(move |turned| [turned, turned.then(flip)])
    }

    fn then(self, next: Self) -> Self {
        let Self([top, bottom]) = self;
        Self(next.0.map(|[a, b]| [0, 1].map(|column| a * top[column] + b * bottom[column])))
    }

    fn apply(self, Point { x, y }: Point) -> Point {
        let [x, y] = self.0.map(|[a, b]| a * x + b * y);
        Point::new(x, y)
    }

    /// Returns whether a rule is the same when it is turned. Turning hexagons takes two corners out of the
    /// neighbourhood, so the rule must not look at those.
    fn suits(self, rule: &Rule) -> bool {
        let place = |bit: usize| Point::new(bit as i64 % 3 - 1, bit as i64 / 3 - 1);
        let bit = |Point { x, y }: Point| if x.abs().max(y.abs()) > 1 { 0 } else { 1 << (3 * y + x + 4) };
        let turned = |cells: usize| bits::ones(cells as u64).map(|one| bit(self.apply(place(one)))).sum();
        (0..512).all(|cells| rule.next(cells) == rule.next(turned(cells)))
    }
}

/// The orientations in which a rule is the same.
pub(super) struct Symmetries(Vec<Orientation>);

impl Symmetries {
    /// Finds the symmetries of a rule, on the grid where it has the most. A tie goes to the squares.
    pub fn of(rule: &Rule) -> Self {
        let suited = |grid| Orientation::all(grid).filter(|orientation| orientation.suits(rule)).collect();
        Self(GRIDS.into_iter().rev().map(suited).max_by_key(Vec::len).unwrap_or_default())
    }

    /// Returns the turn of a displacement that goes furthest right, and then down.
    pub fn usual_displacement(&self, displacement: Point) -> [i64; 2] {
        let turned = self.0.iter().map(|orientation| orientation.apply(displacement));
        turned.map(|Point { x, y }| [x, y]).max().unwrap_or_default()
    }

    /// Returns the part of an object's apgcode after its prefix: of all its phases in all orientations, the shortest text, and
    /// of those the first.
    pub fn spelling(&self, phases: impl Iterator<Item = Vec<Point>>) -> String {
        let texts = phases.flat_map(|cells| {
            let turned = move |orientation: &Orientation| {
                Vec::from_iter(cells.iter().map(|cell| orientation.apply(*cell)))
            };
            self.0.iter().map(turned).map(|cells| apgcode::encode(&cells))
        });
        texts.min_by(|a, b| (a.len(), a).cmp(&(b.len(), b))).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_rule_has_the_symmetries_of_its_grid() {
        let count = |rule: Rule| Symmetries::of(&rule).0.len();
        let named = ["B3/S23", "B2-a/S12", "B2/S013V", "B2/S34H"].map(|rule| count(rule.parse().unwrap()));
        assert_eq!(named, [8, 8, 8, 12]);
        let other_hexagons = Rule::from_table(|cells| (cells & 0b011_101_110).count_ones() == 2);
        let looks_one_way = Rule::from_table(|cells| cells & 0b011 == 0b001);
        assert_eq!([count(other_hexagons), count(looks_one_way)], [12, 1]);
    }
}
