//! Choosing the rows that are fingerprinted, while a run looks for a repeat.
//!
//! Fingerprinting a cell costs more than stepping it. But a board cannot repeat before a sample of its rows does, and a
//! sample in which much moves does not repeat. So the sample widens as the board settles, and once so little is stepped
//! that it costs next to nothing, every cell is watched. If a sample repeats all the same, the run goes back to before
//! its first appearance, and watches every cell from there.

use crate::base::Size;
use crate::step::pass::Scope;

/// The activity below which every cell is watched. A soup reaches it at about generation 10,000.
const CALM_ACTIVITY: f64 = 0.02;

/// The least that the cells of the thin sample times the activity may be. It is about a hundred moving patches, some
/// of which will outlast the next pass.
const LEAST_THIN_ACTIVITY: f64 = (1 << 18) as f64;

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

    /// Returns the watch for the generations from `next` on, given the size and the activity of the board before them.
    pub(super) fn widened(self, next: u64, size: Size, activity: Option<f64>) -> Self {
        let thin_cells = size.width as f64 * Scope::ThinSample.rows_of(size.height) as f64;
        match activity {
            _ if self.scope == Scope::All => self,
            Some(activity) if activity < CALM_ACTIVITY => Self::all_from(next),
            Some(activity) if activity * thin_cells >= LEAST_THIN_ACTIVITY => self,
            _ => Self { scope: Scope::Sample, ..self },
        }
    }
}
