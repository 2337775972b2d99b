//! Saying what a format leaves out.

use super::text::golly_background;
use super::{Format, Kind};
use crate::base::geometry::{Edges, Point};
use crate::base::rule::Rule;
use crate::store::board::BoardInfo;

/// Notes on writing a board in a format.
pub(crate) fn losses(format: Format, info: &BoardInfo) -> impl Iterator<Item = String> {
    lost_to_us(format, info).into_iter().chain(lost_to_golly(format.kind, info).map(String::from))
}

impl Format {
    /// Whether a file of this format can hold the infinite plane with the rule, generation and background of `info`.
    pub(crate) fn holds_plane(self, info: &BoardInfo) -> bool {
        match self.kind {
            Kind::Board => true,
            Kind::Rle | Kind::Macrocell => info.background == golly_background(info.rule, info.generation),
            Kind::Lif | Kind::Plaintext => !info.background,
            _ => false,
        }
    }
}

/// Why Golly could not go on from the file, if it could not.
fn lost_to_golly(kind: Kind, info: &BoardInfo) -> Option<&'static str> {
    let region = info.region();
    let is_plane = info.edges == Edges::Grow;
    let ends = [region.x, region.y, region.columns().end - 1, region.rows().end - 1];
    let is_far = ends.into_iter().any(|end| i32::try_from(end).is_err());
    let is_long = info.size.width.max(info.size.height) > i32::MAX as u64;
    match kind {
        Kind::Rle | Kind::Macrocell if !is_plane && is_long => {
            Some("Golly cannot read a grid whose side is past 32 bits")
        }
        Kind::Rle | Kind::Lif if is_long || is_far && (is_plane || kind == Kind::Lif) => Some(
            "Golly silently loses cells whose coordinates are past 32 bits in this format; for Golly, write .mc",
        ),
        Kind::Macrocell if info.rule.has_b0() => {
            Some("Golly cannot run a B0 rule from a .mc file; for Golly, write .rle")
        }
        Kind::Rle if info.edges == Edges::Dead && info.rule.has_b0() => Some(
            "under a B0 rule Golly does not keep the outside of a bounded plane dead, so it will go on differently",
        ),
        _ => None,
    }
}

/// What would be different if the board were read back, if anything would.
fn lost_to_us(format: Format, info: &BoardInfo) -> Option<String> {
    let is_plane = info.edges == Edges::Grow;
    let (is_golly, is_pattern) = match format.kind {
        Kind::Board => return None,
        Kind::Rle | Kind::Macrocell => (true, true),
        Kind::Lif | Kind::Plaintext => (false, true),
        _ => (false, false),
    };
    let keeps_edges = match info.edges {
        Edges::Grow => is_pattern,
        Edges::Dead => is_golly || !is_pattern,
        Edges::Wrap => is_golly,
        _ => false,
    };
    let Point { x, y } = info.origin;
    let rule = info.rule;
    let keeps_origin = info.origin == Point::ZERO || format.kind == Kind::Lif || is_golly && is_plane;
    let lost = [
        (!is_golly && rule != Rule::LIFE, format!("rule ({rule})")),
        (!is_golly && info.generation != 0, format!("generation ({})", info.generation)),
        (!keeps_edges, format!("edges ({})", info.edges)),
        (
            !is_plane && format.kind == Kind::Lif
                || matches!(format.kind, Kind::Raw | Kind::Bits) && is_plane,
            format!("size ({})", info.size),
        ),
        (!keeps_origin, format!("origin ({x},{y})")),
        (!is_golly && info.background, "background (alive)".into()),
    ];
    let lost: Vec<_> = lost.into_iter().filter(|(is_lost, _)| *is_lost).map(|(_, what)| what).collect();
    (!lost.is_empty()).then(|| format!("a .{format} file cannot hold the board's {}", lost.join(", ")))
}
