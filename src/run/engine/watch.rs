//! Choosing the rows that are fingerprinted, while a run looks for a repeat.
//!
//! Fingerprinting a cell costs more than stepping it. But a board cannot repeat before a sample of its rows does, and
//! a sample in which much moves does not repeat. So the sample widens as the board settles, and every cell is watched
//! once the few things that still move are there to stay. If a sample repeats all the same, the run goes back to a
//! board from before its first appearance, and watches every cell from there.

use crate::base::Size;
use crate::step::kernel::Kernel;
use crate::step::pass::{CALM_ACTIVITY, Scope, ash_activity};

/// A board has nearly settled if its activity is under this many times that of Life's ash, or if it is calm and a pass
/// leaves it this share of its activity. What still moves is then mostly oscillators and spaceships.
const ASH_MARGIN: f64 = 1.25;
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
    pub(super) fn widened(
        self,
        next: u64,
        size: Size,
        kernel: Kernel,
        [before, after]: [Option<f64>; 2],
    ) -> Self {
        let is_steady = |after: f64| before.is_none_or(|before| after > STEADY_SHARE * before);
        let thin_cells = size.width as f64 * Scope::ThinSample.rows_of(size.height) as f64;
        match after {
            _ if self.scope == Scope::All => self,
            Some(activity) if activity < ASH_MARGIN * ash_activity(kernel) => Self::all_from(next),
            Some(activity @ ..CALM_ACTIVITY) if is_steady(activity) => Self::all_from(next),
            Some(activity @ CALM_ACTIVITY..) if activity * thin_cells >= LEAST_THIN_ACTIVITY => self,
            _ => Self { scope: Scope::Sample, ..self },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_watch_widens_as_a_soup_settles_and_sooner_on_a_small_board() {
        let scopes = |side: u64, activities: &[f64]| -> Vec<usize> {
            let mut watch = Watch::THINNEST;
            let widen = |pair: &[f64]| {
                watch =
                    watch.widened(1, Size::new(side, side), Kernel::best(), [Some(pair[0]), Some(pair[1])]);
                watch.scope as usize
            };
            activities.windows(2).map(widen).collect()
        };
        assert_eq!(scopes(1 << 20, &[1.0, 0.9, 0.2, 0.03, 0.005, 1.0]), [0, 0, 1, 2, 2]);
        assert_eq!(scopes(8192, &[1.0, 0.9, 0.2, 0.2, 0.03, 0.029]), [0, 1, 1, 1, 2]);
    }
}
