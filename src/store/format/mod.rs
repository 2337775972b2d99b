//! Board files and other programs' files, each as a source and a sink. Nothing here steps a cell.
//!
//! Formats are of two kinds, [`container`] and [`text`]. [`Input`] and [`Output`] hide the difference.

mod container;
pub(crate) mod half_advanced;
mod input;
mod losses;
mod open;
mod output;
mod strangers;
mod stream;
mod text;
mod write;

pub(crate) use container::NewContainer;
#[cfg(feature = "cli")]
pub(crate) use container::name_rows;
pub(crate) use container::{BlockSink, BlockSource, Container, Header, MadeBy};
pub use input::Input;
pub(crate) use input::{Paste, Source};
pub(crate) use losses::losses;
pub(crate) use open::Opened;
pub use output::Output;
pub(crate) use output::{OutputPath, Recipient, ResolvedOutput};
pub(crate) use text::apgcode;
#[cfg(feature = "cli")]
pub(crate) use text::decode_text;

use crate::base::error::{Error, Result};
use crate::store::board::Comments;
use crate::store::codec::RowCodec;
use std::fmt;
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

/// A file format, named by its extension: `board`, `raw`, `bits`, `rle`, `cells`, `lif`, `mc`, `npy`,
/// `pbm`, `txt`, `csv` or `tsv`, and any of those with `.gz` after it.
///
/// ```
/// assert_eq!("RLE.gz".parse::<rowlife::Format>()?.to_string(), "rle.gz");
/// # Ok::<(), rowlife::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    pub(crate) kind: Kind,
    pub(crate) gzip: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Board,
    Raw,
    Bits,
    Rle,
    Plaintext,
    /// Life 1.05 or 1.06.
    Lif,
    Macrocell,
    Npy,
    Pbm,
    /// With the byte that separates cells when it is written.
    Grid(Option<u8>),
}

/// How a board becomes bytes.
#[derive(Clone)]
pub(crate) struct Encoding {
    pub format: Format,
    /// It matters only in a `.board`.
    pub codec: Arc<dyn RowCodec>,
    /// Those of the input, for a format that has comments.
    pub comments: Arc<Comments>,
}

/// The first of a kind's names is the one that it prints as.
#[rustfmt::skip]
const NAMES: [(&str, Kind); 17] = [
    ("board", Kind::Board), ("raw", Kind::Raw), ("bits", Kind::Bits), ("rle", Kind::Rle),
    ("cells", Kind::Plaintext), ("lif", Kind::Lif), ("mc", Kind::Macrocell), ("npy", Kind::Npy),
    ("pbm", Kind::Pbm), ("txt", Kind::Grid(None)), ("csv", Kind::Grid(Some(b','))),
    ("tsv", Kind::Grid(Some(b'\t'))), ("life", Kind::Lif), ("life106", Kind::Lif),
    ("macrocell", Kind::Macrocell), ("text", Kind::Grid(None)), ("grid", Kind::Grid(None)),
];

impl Format {
    pub(crate) const BOARD: Self = Self { kind: Kind::Board, gzip: false };

    pub(crate) fn is_container(self) -> bool {
        matches!(self.kind, Kind::Board | Kind::Raw | Kind::Bits | Kind::Npy | Kind::Pbm)
    }

    /// The format that a file's extension names.
    pub(crate) fn of_path(path: &Path) -> Result<Self> {
        Self::extension(path).parse()
    }

    /// A path's extension, with the one before it if that is `gz`.
    pub(crate) fn extension(path: &Path) -> String {
        let of = |path: &Path| path.extension().unwrap_or_default().to_string_lossy().into_owned();
        let last = of(path);
        if last.eq_ignore_ascii_case("gz") {
            format!("{}.{last}", of(&path.with_extension("")))
        } else {
            last
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = NAMES.iter().find(|(_, kind)| *kind == self.kind).map_or("", |(name, _)| name);
        write!(f, "{name}{}", if self.gzip { ".gz" } else { "" })
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let lower = text.trim_start_matches('.').to_ascii_lowercase();
        let (name, gzip) = lower.strip_suffix(".gz").map_or((&*lower, false), |name| (name, true));
        NAMES.iter().find(|(known, _)| *known == name).map(|&(_, kind)| Self { kind, gzip }).ok_or_else(
            || {
                let names: Vec<_> = NAMES[..12].iter().map(|(name, _)| *name).collect();
                Error::usage(format!(
                    "unknown format `{text}`; use one of {}, with or without .gz",
                    names.join(", ")
                ))
            },
        )
    }
}
