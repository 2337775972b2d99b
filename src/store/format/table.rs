//! The table of formats: what each is called, how it is recognised, read and written, and what it keeps of a board.

use super::container::{self, BlockForm, npy, pbm};
use super::image::{self, ImageForm};
use super::text::{TextForm, grid, lif, macrocell, plain_pbm, plaintext, rle};
use crate::base::Edges::{Alive, Dead, Grow, Wrap, WrapX, WrapY};
use crate::base::{Edges, Error, Result};
use Fact::*;
use std::fmt;
use std::path::Path;
use std::str::FromStr;

/// A file format, named by its extension: `board`, `raw`, `bits`, `rle`, `cells`, `lif`, `mc`, `npy`, `pbm`, `txt`,
/// `csv` or `tsv`, and any of those with `.gz` after it. The images `png` and `pgm` are only read.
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

/// The key of a row of [`FORMATS`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Board,
    Raw,
    Bits,
    Npy,
    Macrocell,
    Pbm,
    Png,
    Pgm,
    Rle,
    Lif,
    Plaintext,
    /// A grid of text, with the byte that separates its cells when it is written.
    Grid(Option<u8>),
}

/// Something that a format may keep of a board, beside its cells and its edges.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fact {
    /// The rule, the generation and the background.
    History,
    BoundedSize,
    PlaneSize,
    BoundedOrigin,
    PlaneOrigin,
    /// The comments of a pattern's author.
    Remarks,
}

pub(super) struct FormatRow {
    pub kind: Kind,
    /// The format's extensions. It prints as the first.
    names: &'static [&'static str],
    pub facts: &'static [Fact],
    pub edges: &'static [Edges],
    /// The format as a container, and as text. One that has both is written as a container.
    pub blocks: Option<BlockForm>,
    pub text: Option<TextForm>,
    /// The format as an image, which cannot be written.
    pub image: Option<ImageForm>,
}

/// The columns of a format that holds just a rectangle of cells.
const RECTANGLE: FormatRow = FormatRow {
    kind: Kind::Raw,
    names: &[],
    facts: &[BoundedSize, PlaneSize],
    edges: &[Dead],
    blocks: None,
    text: None,
    image: None,
};

/// The columns that Golly's two formats share.
const GOLLY: FormatRow = FormatRow {
    facts: &[History, BoundedSize, PlaneSize, PlaneOrigin, Remarks],
    edges: &[Dead, Wrap, Grow],
    ..RECTANGLE
};

const EVERYTHING: FormatRow = FormatRow {
    facts: &[History, BoundedSize, PlaneSize, BoundedOrigin, PlaneOrigin],
    edges: &[Dead, Alive, Wrap, WrapX, WrapY, Grow],
    ..RECTANGLE
};

/// Every format. A file is given to the first that recognises it.
#[rustfmt::skip]
pub(super) static FORMATS: [FormatRow; 14] = [
    FormatRow { kind: Kind::Board, names: &["board"], blocks: Some(container::BOARD), ..EVERYTHING },
    FormatRow { kind: Kind::Raw, names: &["raw"], blocks: Some(container::RAW), facts: &[BoundedSize], ..RECTANGLE },
    FormatRow { kind: Kind::Bits, names: &["bits"], blocks: Some(container::BITS), facts: &[BoundedSize], ..RECTANGLE },
    FormatRow { kind: Kind::Npy, names: &["npy"], blocks: Some(npy::BLOCKS), ..RECTANGLE },
    FormatRow { kind: Kind::Macrocell, names: &["mc", "macrocell"], text: Some(macrocell::TEXT), ..GOLLY },
    FormatRow { kind: Kind::Pbm, names: &["pbm"], blocks: Some(pbm::BLOCKS), text: Some(plain_pbm::TEXT), ..RECTANGLE },
    FormatRow { kind: Kind::Png, names: &["png"], image: Some(image::PNG), ..RECTANGLE },
    FormatRow { kind: Kind::Pgm, names: &["pgm", "ppm"], image: Some(image::GREY_OR_COLOUR), ..RECTANGLE },
    FormatRow { kind: Kind::Rle, names: &["rle"], text: Some(rle::TEXT), ..GOLLY },
    FormatRow { kind: Kind::Lif, names: &["lif", "life", "life106"], text: Some(lif::TEXT),
                facts: &[PlaneSize, BoundedOrigin, PlaneOrigin], edges: &[Grow], ..RECTANGLE },
    FormatRow { kind: Kind::Plaintext, names: &["cells"], text: Some(plaintext::TEXT),
                facts: &[BoundedSize, PlaneSize, Remarks], edges: &[Grow], ..RECTANGLE },
    FormatRow { kind: Kind::Grid(None), names: &["txt", "text", "grid"], text: Some(grid::DRAWN), ..RECTANGLE },
    FormatRow { kind: Kind::Grid(Some(b',')), names: &["csv"], text: Some(grid::separated::<b','>()), ..RECTANGLE },
    FormatRow { kind: Kind::Grid(Some(b'\t')), names: &["tsv"], text: Some(grid::separated::<b'\t'>()), ..RECTANGLE },
];

impl Kind {
    pub(super) fn row(self) -> &'static FormatRow {
        FORMATS.iter().find(|row| row.kind == self).expect("every kind has a row")
    }

    pub(super) fn keeps(self, fact: Fact) -> bool {
        self.row().facts.contains(&fact)
    }

    /// Returns whether the format has two colours, and not live and dead cells.
    pub(super) fn has_colours(self) -> bool {
        self == Self::Pbm || self.row().image.is_some()
    }

    /// Returns whether the format is only cells, so that its content cannot tell it and its size must be given.
    pub(crate) fn is_headerless(self) -> bool {
        matches!(self, Self::Raw | Self::Bits)
    }
}

impl Format {
    pub(crate) const BOARD: Self = Self { kind: Kind::Board, gzip: false };

    pub(crate) fn is_container(self) -> bool {
        self.kind.row().blocks.is_some()
    }

    /// Returns the format that a file's extension names.
    pub(crate) fn of_path(path: &Path) -> Result<Self> {
        Self::extension(path).parse()
    }

    /// Returns a path's extension, with the one before it if the last is `gz`.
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
        write!(f, "{}{}", self.kind.row().names[0], if self.gzip { ".gz" } else { "" })
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let lower = text.trim_start_matches('.').to_ascii_lowercase();
        let (name, gzip) = lower.strip_suffix(".gz").map_or((&*lower, false), |name| (name, true));
        let Some(row) = FORMATS.iter().find(|row| row.names.contains(&name)) else {
            let written = FORMATS.iter().filter(|row| row.image.is_none());
            let names = Vec::from_iter(written.map(|row| row.names[0])).join(", ");
            return Err(Error::usage(format!(
                "unknown format `{text}`; use one of {names}, with or without .gz"
            )));
        };
        Ok(Self { kind: row.kind, gzip })
    }
}
