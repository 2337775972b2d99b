//! A kind of object, and its apgcode.

use super::bitmap::Bitmap;
use crate::bits;
use crate::format::apgcode;
use crate::geometry::{Point, Region};
use crate::rule::Rule;
use std::fmt;

/// The objects on a board that are the same but for their place, phase and orientation.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ObjectCount {
    /// Their name in apgsearch and Catagolue, such as `xq4_153`.
    pub apgcode: String,
    /// Their common name, if they have one and evolve as they do in Life.
    pub name: Option<&'static str>,
    /// The generations after which they repeat.
    pub period: u64,
    /// How far right and down they go in that time, when turned to go as far right as the rule allows.
    pub displacement: [i64; 2],
    /// How many there are.
    pub count: u64,
    /// The live cells in all of them.
    pub cells: u128,
    /// The bounding box of the topmost, in the coordinates of the board's origin.
    pub example: Region,
}

/// How an object repeats.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ObjectKind {
    /// It never changes.
    StillLife,
    /// It comes back to the same place.
    Oscillator,
    /// It comes back to another.
    Spaceship,
}

impl ObjectKind {
    pub(super) fn of(period: u64, displacement: [i64; 2]) -> Self {
        match (period, displacement) {
            (1, [0, 0]) => Self::StillLife,
            (_, [0, 0]) => Self::Oscillator,
            _ => Self::Spaceship,
        }
    }
}

impl fmt::Display for ObjectKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::StillLife => "still life",
            Self::Oscillator => "oscillator",
            Self::Spaceship => "spaceship",
        })
    }
}

impl ObjectCount {
    /// How they repeat.
    pub fn kind(&self) -> ObjectKind {
        ObjectKind::of(self.period, self.displacement)
    }

    /// The x and y of each live cell of one, in the phase and orientation that its apgcode has.
    pub fn shape(&self) -> Vec<[i64; 2]> {
        let cells = apgcode::decode(&self.apgcode).unwrap_or_default();
        cells.into_iter().map(|Point { x, y }| [x, y]).collect()
    }
}

/// One of the eight ways to turn or flip the plane.
#[derive(Clone, Copy)]
struct Orientation {
    swaps_axes: bool,
    signs: [i64; 2],
}

impl Orientation {
    fn apply(self, Point { x, y }: Point) -> Point {
        let [x, y] = if self.swaps_axes { [y, x] } else { [x, y] };
        Point::new(self.signs[0] * x, self.signs[1] * y)
    }

    fn suits(self, rule: &Rule) -> bool {
        let place = |bit: usize| Point::new(bit as i64 % 3 - 1, bit as i64 / 3 - 1);
        let bit = |Point { x, y }: Point| 1 << (3 * y + x + 4);
        let turned = |cells: usize| bits::ones(cells as u64).map(|one| bit(self.apply(place(one)))).sum();
        (0..512).all(|cells| rule.next(cells) == rule.next(turned(cells)))
    }

    fn shape_of(self, cells: &Bitmap) -> Vec<u64> {
        let mut turned = Bitmap::EMPTY;
        for (y, row) in (0..).zip(cells.rows()) {
            for x in bits::ones(*row) {
                let Point { x, y } = self.apply(Point::new(x as i64, y));
                // A centred shape has no cell in row or column 0, so this keeps it in one piece.
                turned.0.0[y.rem_euclid(64) as usize] |= 1 << x.rem_euclid(64);
            }
        }
        turned.shape()
    }
}

/// The orientations in which a rule is the same.
pub(super) struct Symmetries(Vec<Orientation>);

impl Symmetries {
    pub fn of(rule: &Rule) -> Self {
        let all = [[1, 1], [1, -1], [-1, 1], [-1, -1]]
            .into_iter()
            .flat_map(|signs| [false, true].map(|swaps_axes| Orientation { swaps_axes, signs }));
        Self(all.filter(|orientation| orientation.suits(rule)).collect())
    }

    /// That which goes furthest right, and then down.
    pub fn usual_displacement(&self, displacement: Point) -> [i64; 2] {
        let turned = self.0.iter().map(|orientation| orientation.apply(displacement));
        turned.map(|Point { x, y }| [x, y]).max().unwrap_or_default()
    }

    /// Of all centred phases in all orientations, the shortest text, and of those the first.
    pub fn apgcode(&self, phases: &[Bitmap], kind: ObjectKind) -> String {
        let shapes =
            phases.iter().flat_map(|phase| self.0.iter().map(|orientation| orientation.shape_of(phase)));
        let texts = shapes.map(|shape| apgcode::encode(&shape));
        let text = texts.min_by(|a, b| (a.len(), a).cmp(&(b.len(), b))).unwrap_or_default();
        match kind {
            ObjectKind::StillLife => format!("xs{}_{text}", population(phases[0].rows())),
            ObjectKind::Oscillator => format!("xp{}_{text}", phases.len()),
            ObjectKind::Spaceship => format!("xq{}_{text}", phases.len()),
        }
    }
}

#[inline(always)]
pub(super) fn population(rows: &[u64]) -> u64 {
    rows.iter().map(|row| u64::from(row.count_ones())).sum()
}
