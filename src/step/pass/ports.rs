//! Where one strip's rows come from as they enter a group, and where they go as they leave it.

use super::batch::{ChangeMap, StripBuffer, StripWithHalo};
use super::entering::Entering;
use super::geometry::Pass;
use super::strips::Strip;
use crate::step::rows::BlockRows;
use std::ops::Range;

/// The rows of a strip with their halo, in plain bit order.
pub(super) enum StripInput<'a, 'm> {
    /// Consecutive rows in one slice, of which the first has the number `first`.
    Plain {
        words: &'a [u64],
        first: usize,
    },
    /// The whole rows that are entering the pass. The board's row `top` is numbered 0.
    Whole {
        rows: &'a [Entering<'a>],
        top: i64,
        strip: &'a Strip,
        width: usize,
    },
    Strips(StripWithHalo<'a, 'm>),
}

impl<'a> StripInput<'a, '_> {
    pub fn whole(pass: &Pass<'_>, rows: &'a [Entering<'a>], top: i64, strip: &'a Strip) -> Self {
        Self::Whole { rows, top, strip, width: pass.spec.size.width as usize }
    }

    /// Returns `rows`, one after another. They may be put together in `room`, with `spare` as the space for one row.
    pub fn rows<'r>(&'r self, rows: Range<usize>, room: &'r mut [u64], spare: &mut [u64]) -> &'r [u64] {
        if let Self::Strips(strips) = self {
            return strips.rows(rows, room);
        }
        self.each_row(rows.clone(), spare, |y, row| {
            room[(y - rows.start) * row.len()..][..row.len()].copy_from_slice(row)
        });
        room
    }

    /// Returns where the strip's own columns changed, if the group before knew that.
    pub fn change_map(&self) -> Option<&ChangeMap<'_>> {
        if let Self::Strips(strips) = self { strips.change_map() } else { None }
    }

    /// Calls `visit` with each of the `wanted` rows, in any order. A row may be put together in `spare`, which is one
    /// row long. Rows that nothing needs may be left out.
    pub fn each_row(&self, wanted: Range<usize>, spare: &mut [u64], mut visit: impl FnMut(usize, &[u64])) {
        match self {
            Self::Whole { rows, top, strip, width } => {
                let wanted = top + wanted.start as i64..top + wanted.end as i64;
                for part in *rows {
                    part.each_row(wanted.clone(), |y, row| {
                        visit((y - top) as usize, strip.cut_from(row, *width, spare))
                    });
                }
            }
            Self::Plain { words, first } => {
                wanted.for_each(|y| visit(y, &words[(y - first) * spare.len()..][..spare.len()]))
            }
            Self::Strips(strips) => wanted.for_each(|y| visit(y, strips.rows(y..y + 1, spare))),
        }
    }
}

pub(super) enum StripOutput<'a, 'm> {
    Strip(&'a mut StripBuffer<'m>),
    /// The sink's blocks, which take the first `height` rows. The strips must come from left to right.
    Blocks {
        blocks: &'a mut [BlockRows],
        block_rows: usize,
        height: usize,
        strip: &'a Strip,
    },
    /// Consecutive rows in one slice, of which the first has the number `first`.
    Plain {
        words: &'a mut [u64],
        first: usize,
    },
    /// No place: the rows only fill the window, and are not counted.
    Nowhere,
}

impl<'m> StripOutput<'_, 'm> {
    /// Has `make` write row `y`, as wide as `spare`, unless it is not wanted.
    #[inline]
    pub fn put(&mut self, y: usize, spare: &mut [u64], make: impl FnOnce(&mut [u64])) {
        match self {
            Self::Strip(buffer) => make(buffer.rows_mut(y..y + 1)),
            Self::Blocks { blocks, block_rows, height, strip } if y < *height => {
                strip.paste_into(blocks[y / *block_rows].rows_mut().into_row(y % *block_rows), spare, make);
            }
            Self::Plain { words, first } => make(&mut words[(y - *first) * spare.len()..][..spare.len()]),
            _ => {}
        }
    }

    /// Has `make` write `rows`, one after another. It writes in `room` if they must then be copied.
    pub fn put_rows(
        &mut self,
        rows: Range<usize>,
        room: &mut [u64],
        spare: &mut [u64],
        make: impl FnOnce(&mut [u64]),
    ) {
        if let Self::Strip(buffer) = self {
            return make(buffer.rows_mut(rows));
        }
        make(room);
        for (y, row) in rows.zip(room.chunks_exact(spare.len())) {
            self.put(y, spare, |to| to.copy_from_slice(row));
        }
    }

    /// Returns the map in which to say where the rows changed, if another group will read it.
    pub fn change_map(&mut self) -> Option<&mut ChangeMap<'m>> {
        if let Self::Strip(buffer) = self { Some(&mut buffer.change_map) } else { None }
    }
}
