//! What is known of a board without reading its cells.

use crate::geometry::{Edges, Region, Size};
use crate::rows::Boundary;
use crate::rule::Rule;
use serde::{Deserialize, Serialize};

/// Everything about a board but its cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct BoardInfo {
    #[serde(flatten)]
    pub size: Size,
    pub generation: u64,
    #[serde(with = "as_text")]
    pub rule: Rule,
    #[serde(with = "as_text")]
    pub edges: Edges,
    /// The place of the top-left cell.
    pub origin: [i64; 2],
    /// On the infinite plane, whether the cells outside the board are alive. Otherwise false.
    #[serde(with = "as_bit")]
    pub background: bool,
}

impl BoardInfo {
    pub fn region(&self) -> Region {
        Region::new(self.origin[0], self.origin[1], self.size)
    }

    pub fn covering(self, region: Region) -> Self {
        Self { size: region.size, origin: region.corner(), ..self }
    }

    pub fn boundary(&self) -> Boundary {
        let alive = self.background || self.edges == Edges::Alive;
        Boundary { wraps_x: self.edges.wraps_x(), wraps_y: self.edges.wraps_y(), alive }
    }
}

mod as_text {
    use serde::{Deserialize, Deserializer, Serializer, de::Error};
    use std::{fmt::Display, str::FromStr};

    pub fn serialize<S: Serializer>(value: &impl Display, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(value)
    }

    pub fn deserialize<'a, T: FromStr<Err: Display>, D: Deserializer<'a>>(
        deserializer: D,
    ) -> Result<T, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(D::Error::custom)
    }
}

mod as_bit {
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    pub fn serialize<S: Serializer>(value: &bool, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u8(u8::from(*value))
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(deserializer: D) -> Result<bool, D::Error> {
        match u8::deserialize(deserializer)? {
            bit @ 0..=1 => Ok(bit == 1),
            other => Err(D::Error::custom(format!("a background of {other} is not 0 or 1"))),
        }
    }
}
