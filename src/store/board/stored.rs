//! What is known of a board, as its header and a checkpoint store it. These names are fixed for good.

use crate::base::geometry::Edges;
use crate::base::rule::Rule;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub(super) struct StoredBoardInfo {
    #[serde(rename = "width")]
    pub width: u64,
    #[serde(rename = "height")]
    pub height: u64,
    #[serde(rename = "generation")]
    pub generation: u64,
    #[serde(rename = "rule", with = "as_text")]
    pub rule: Rule,
    #[serde(rename = "edges", with = "as_text")]
    pub edges: Edges,
    #[serde(rename = "origin")]
    pub origin: [i64; 2],
    #[serde(rename = "background", with = "as_bit")]
    pub background: bool,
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
