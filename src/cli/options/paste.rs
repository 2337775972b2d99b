//! The value of `--paste`.

use super::is_pipe;
use super::values::parse_point;
use crate::{Error, Input, PasteMode, Result};
use std::path::Path;
use std::str::FromStr;

#[derive(Clone)]
pub struct PasteOption {
    pattern: Input,
    at: [i64; 2],
    mode: PasteMode,
}

impl FromStr for PasteOption {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (pattern, place) =
            text.rsplit_once('@').filter(|(pattern, _)| !pattern.is_empty()).ok_or_else(|| {
                Error::usage("write FILE@X,Y, perhaps with :or, :xor or :copy, as in gun.rle@100,-50")
            })?;
        let (place, mode) = place.split_once(':').unwrap_or((place, "or"));
        let pattern =
            if is_pipe(Path::new(pattern)) { Input::stdin() } else { Input::file_or_apgcode(pattern) };
        Ok(Self { pattern, at: parse_point(place)?, mode: mode.parse()? })
    }
}

impl PasteOption {
    /// Returns the path of the pattern's file, if it has one.
    pub fn path(&self) -> Option<&Path> {
        self.pattern.path()
    }

    pub fn apply(&self, input: Input) -> Input {
        input.paste(self.pattern.clone(), self.at[0], self.at[1], self.mode)
    }
}
