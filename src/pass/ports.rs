//! Where one strip's rows come from as they enter a group, and where they go as they leave it.

use super::batch::{StripBuffer, StripWithHalo};
use super::entering::Entering;
use super::spec::Pass;
use super::strips::Strip;
use crate::rows::BlockRows;
use std::ops::Range;

/// Rows of a strip with their halo, in plain order.
pub(super) trait StripRows {
    /// Shows some rows, each as wide as `spare`, which it may be put together in. Rows that nothing needs may be
    /// left out.
    fn each_row(&self, rows: Range<usize>, spare: &mut [u64], visit: impl FnMut(usize, &[u64]));
}

pub(super) enum StripInput<'a, 'm> {
    /// Whole rows, of which `top` is the first to be shown.
    Whole {
        rows: &'a Entering<'a>,
        top: i64,
        strip: &'a Strip,
        width: usize,
    },
    Strips(StripWithHalo<'a, 'm>),
}

impl<'a> StripInput<'a, '_> {
    pub fn whole(pass: &Pass<'_>, rows: &'a Entering<'a>, top: i64, strip: &'a Strip) -> Self {
        Self::Whole { rows, top, strip, width: pass.spec.size.width as usize }
    }

    pub fn is_unchanged(&self) -> bool {
        matches!(self, Self::Strips(strips) if strips.is_unchanged())
    }
}

impl StripRows for StripInput<'_, '_> {
    fn each_row(&self, wanted: Range<usize>, spare: &mut [u64], mut visit: impl FnMut(usize, &[u64])) {
        match self {
            Self::Whole { rows, top, strip, width } => {
                let wanted = top + wanted.start as i64..top + wanted.end as i64;
                rows.each_row(wanted, |y, row| visit((y - top) as usize, strip.cut_from(row, *width, spare)));
            }
            Self::Strips(strips) => wanted.for_each(|y| visit(y, strips.row(y, spare))),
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
    /// The rows only fill the window, and are not counted.
    Nowhere,
}

impl StripOutput<'_, '_> {
    /// Has `make` write row `y`, as wide as `spare`, unless it is not wanted.
    #[inline]
    pub fn put(&mut self, y: usize, spare: &mut [u64], make: impl FnOnce(&mut [u64])) {
        match self {
            Self::Strip(buffer) => make(buffer.row_mut(y)),
            Self::Blocks { blocks, block_rows, height, strip } if y < *height => {
                strip.paste_into(blocks[y / *block_rows].rows_mut().into_row(y % *block_rows), spare, make);
            }
            _ => {}
        }
    }

    pub fn set_unchanged(&mut self, are_unchanged: bool) {
        if let Self::Strip(buffer) = self {
            buffer.are_unchanged = are_unchanged;
        }
    }
}
