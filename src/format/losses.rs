//! Saying what a format leaves out.

use super::{Format, Kind};
use crate::board::BoardInfo;
use crate::geometry::{Edges, Point};
use crate::rule::Rule;

/// A sentence on what would be different if the board were read back from this format, if anything would.
pub(crate) fn losses(format: Format, info: &BoardInfo) -> Option<String> {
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
    if lost.is_empty() {
        let differs = is_golly && info.edges == Edges::Dead && rule.has_b0();
        let note = "under a B0 rule Golly does not keep the outside of a bounded plane dead, so it will go on \
                    differently";
        return differs.then(|| note.into());
    }
    Some(format!("a .{format} file cannot hold the board's {}", lost.join(", ")))
}
