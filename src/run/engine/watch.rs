//! Choosing the rows that are fingerprinted, while a run looks for a repeat.
//!
//! Fingerprinting a cell costs more than stepping it. But a board cannot repeat before a sample of its rows does, and a
//! sample in which much moves does not repeat. So the sample widens as the board settles, and once so little is stepped
//! that it costs next to nothing, every cell is watched. If a sample repeats all the same, the run goes back to before
//! its first appearance, and watches every cell from there.

use crate::base::Size;
use crate::step::pass::{CALM_ACTIVITY, Scope};

/// A calm board has nearly settled if a pass leaves it this share of its activity, since what is left is mostly
/// oscillators and spaceships.
const STEADY_SHARE: f64 = 0.75;

/// The least that the cells of the thin sample times the activity may be. It is about fifty moving patches, some
/// of which will outlast the next pass.
const LEAST_THIN_ACTIVITY: f64 = (1 << 17) as f64;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Watch {
    pub scope: Scope,
    /// The first generation that is watched. It is 0 unless the scope is every cell.
    pub from: u64,
}

impl Watch {
    /// The watch with which a run starts, if it can go back.
    pub const THINNEST: Self = Self { scope: Scope::ThinSample, from: 0 };

    pub(super) fn all_from(generation: u64) -> Self {
        Self { scope: Scope::All, from: generation }
    }

    /// Returns the watch for the generations from `next` on, given the size of the board and its activity before and
    /// after the last pass.
    pub(super) fn widened(self, next: u64, size: Size, [before, after]: [Option<f64>; 2]) -> Self {
        let Some(activity) = after.filter(|_| self.scope != Scope::All) else {
            return if self.scope == Scope::All { self } else { Self { scope: Scope::Sample, ..self } };
        };
        let is_calm = activity < CALM_ACTIVITY;
        let thin_cells = size.width as f64 * Scope::ThinSample.rows_of(size.height) as f64;
        if is_calm && before.is_none_or(|before| activity > STEADY_SHARE * before) {
            Self::all_from(next)
        } else if is_calm || activity * thin_cells < LEAST_THIN_ACTIVITY {
            Self { scope: Scope::Sample, ..self }
        } else {
            self
        }
    }
}
