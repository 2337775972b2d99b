//! A kind of object.

use crate::base::geometry::{Point, Region};
use crate::store::format::apgcode;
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

#[inline(always)]
pub(super) fn population(rows: &[u64]) -> u64 {
    rows.iter().map(|row| u64::from(row.count_ones())).sum()
}
