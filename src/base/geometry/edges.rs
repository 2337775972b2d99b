//! What lies outside a board.

use crate::base::Error;
use strum::VariantNames;

/// What lies outside a board, at every generation.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantNames,
)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive, parse_err_ty = Error, parse_err_fn = unknown_edges)]
#[non_exhaustive]
pub enum Edges {
    /// Dead cells.
    #[default]
    Dead,
    /// Live cells.
    Alive,
    /// The opposite side: a torus.
    Wrap,
    /// Left joins right; above and below are dead.
    WrapX,
    /// Top joins bottom; left and right are dead.
    WrapY,
    /// The infinite plane. The board is the bounding box of the cells that differ from the background.
    Grow,
}

impl Edges {
    /// Returns the edges that wrap on just these axes, and are otherwise dead.
    pub(crate) fn wrapping(x: bool, y: bool) -> Self {
        [[Self::Dead, Self::WrapY], [Self::WrapX, Self::Wrap]][usize::from(x)][usize::from(y)]
    }

    pub(crate) fn wraps_x(self) -> bool {
        matches!(self, Self::Wrap | Self::WrapX)
    }

    pub(crate) fn wraps_y(self) -> bool {
        matches!(self, Self::Wrap | Self::WrapY)
    }
}

fn unknown_edges(text: &str) -> Error {
    Error::usage(format!("unknown edges `{text}`; use one of {}", Edges::VARIANTS.join(", ")))
}
