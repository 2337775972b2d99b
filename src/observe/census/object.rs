//! A kind of object.

use crate::base::{Point, Region};
use crate::store::format::apgcode;
use serde::ser::{Serialize, SerializeStruct, Serializer};

/// The objects on a board that are the same but for their place, phase and orientation.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ObjectCount {
    /// The objects' name in apgsearch and Catagolue, such as `xq4_153`.
    pub apgcode: String,
    /// The objects' common name, if they have one and evolve as they do in Life.
    pub name: Option<&'static str>,
    /// The number of generations after which an object repeats.
    pub period: u64,
    /// The distance that an object moves right and down in one period, when it is turned to go as far right as the
    /// rule allows.
    pub displacement: [i64; 2],
    /// The number of these objects.
    pub count: u64,
    /// The number of live cells in all these objects together.
    pub cells: u128,
    /// The bounding box of the topmost object, in the coordinates of the board's origin.
    pub example: Region,
}

/// The way in which an object repeats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum ObjectKind {
    /// An object that never changes.
    #[strum(to_string = "still life")]
    StillLife,
    /// An object that repeats in the same place.
    Oscillator,
    /// An object that repeats in another place.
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

impl Serialize for ObjectCount {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("ObjectCount", 8)?;
        fields.serialize_field("apgcode", &self.apgcode)?;
        fields.serialize_field("name", &self.name)?;
        fields.serialize_field("kind", &self.kind().to_string())?;
        fields.serialize_field("period", &self.period)?;
        fields.serialize_field("displacement", &self.displacement)?;
        fields.serialize_field("count", &self.count)?;
        fields.serialize_field("cells", &self.cells)?;
        fields.serialize_field("example", &self.example.to_string())?;
        fields.end()
    }
}

impl ObjectCount {
    /// Returns how the objects repeat.
    pub fn kind(&self) -> ObjectKind {
        ObjectKind::of(self.period, self.displacement)
    }

    /// Returns the x and y of each live cell of one object, in the phase and orientation of its apgcode.
    pub fn shape(&self) -> Vec<[i64; 2]> {
        let cells = apgcode::decode(&self.apgcode).unwrap_or_default();
        cells.into_iter().map(Point::into).collect()
    }
}
