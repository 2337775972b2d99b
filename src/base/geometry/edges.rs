//! What lies outside a board.

use crate::base::error::Error;
use std::fmt;
use std::str::FromStr;

/// What lies outside a board, at every generation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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
    const ALL: [Edges; 6] = [Self::Dead, Self::Alive, Self::Wrap, Self::WrapX, Self::WrapY, Self::Grow];

    fn name(self) -> &'static str {
        match self {
            Self::Dead => "dead",
            Self::Alive => "alive",
            Self::Wrap => "wrap",
            Self::WrapX => "wrap-x",
            Self::WrapY => "wrap-y",
            Self::Grow => "grow",
        }
    }

    /// The edges that wrap on just these axes, and are otherwise dead.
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

impl fmt::Display for Edges {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Edges {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::ALL.into_iter().find(|edges| edges.name().eq_ignore_ascii_case(text)).ok_or_else(|| {
            Error::usage(format!(
                "unknown edges `{text}`; use one of {}",
                Self::ALL.map(Self::name).join(", ")
            ))
        })
    }
}
