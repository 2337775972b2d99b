//! Saying what a format leaves out.

use super::table::Fact;
use super::text::golly_background;
use super::{Format, Kind};
use crate::base::{Edges, Point, Rule};
use crate::store::board::BoardInfo;

/// Returns the notes on what is lost by writing a board in `format`.
pub(crate) fn losses(format: Format, info: &BoardInfo) -> impl Iterator<Item = String> {
    lost_to_us(format, info).into_iter().chain(lost_to_golly(format.kind, info).map(String::from))
}

impl Format {
    /// Returns whether a file of this format can hold the infinite plane with the rule, generation and background of
    /// `info`.
    pub(crate) fn holds_plane(self, info: &BoardInfo) -> bool {
        let background = self.kind.keeps(Fact::History) && golly_background(info.rule, info.generation);
        self.kind.row().edges.contains(&Edges::Grow)
            && (self.kind == Kind::Board || info.background == background)
    }
}

/// Returns why Golly could not go on from the file, if it could not.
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

/// Returns what would be different if the board were read back, if anything would.
fn lost_to_us(format: Format, info: &BoardInfo) -> Option<String> {
    let is_plane = info.edges == Edges::Grow;
    let keeps = |fact| format.kind.keeps(fact);
    let keeps_size = keeps(if is_plane { Fact::PlaneSize } else { Fact::BoundedSize });
    let keeps_origin = keeps(if is_plane { Fact::PlaneOrigin } else { Fact::BoundedOrigin });
    let BoardInfo { size, generation, rule, edges, origin: Point { x, y }, background } = *info;
    let facts = [
        (keeps(Fact::History) || rule == Rule::LIFE, format!("rule ({rule})")),
        (keeps(Fact::History) || generation == 0, format!("generation ({generation})")),
        (format.kind.row().edges.contains(&edges), format!("edges ({edges})")),
        (keeps_size, format!("size ({size})")),
        (keeps_origin || info.origin == Point::ZERO, format!("origin ({x},{y})")),
        (keeps(Fact::History) || !background, "background (alive)".into()),
    ];
    let lost: Vec<_> = facts.into_iter().filter(|(is_kept, _)| !is_kept).map(|(_, fact)| fact).collect();
    (!lost.is_empty()).then(|| format!("a .{format} file cannot hold the board's {}", lost.join(", ")))
}
