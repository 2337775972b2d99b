//! The value of `--paste`.

use super::is_pipe;
use super::values::parse_point;
use crate::store::format::apgcode::is_apgcode;
use crate::{Error, Input, PasteMode, Result};
use std::path::Path;
use std::str::FromStr;

#[derive(Clone)]
pub struct PasteOption {
    /// A file or an apgcode.
    pattern: String,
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
        Ok(Self { pattern: pattern.into(), at: parse_point(place)?, mode: mode.parse()? })
    }
}

impl PasteOption {
    /// Returns the path of the pattern's file, or `None` for an apgcode. A file that exists wins over an
    /// apgcode of the same name.
    pub fn path(&self) -> Option<&Path> {
        let is_code = is_apgcode(&self.pattern) && !self.pattern.contains('.');
        Some(Path::new(&self.pattern)).filter(|path| !is_code || path.exists())
    }

    pub fn apply(&self, input: Input) -> Input {
        let pattern = match self.path() {
            Some(path) if is_pipe(path) => Input::stdin(),
            Some(path) => Input::file(path),
            None => Input::apgcode(&self.pattern),
        };
        input.paste(pattern, self.at[0], self.at[1], self.mode)
    }
}
