//! What a pass that skips costs, and what it shows of its board.
//!
//! A board's *activity* is the time that a generation takes, where sweeping every cell takes 1.

use crate::store::board::BoardInfo;

/// A cell that is stepped in a patch costs as much as this many that are swept.
const PATCH_COST: f64 = 2.2;

/// The activity of a board on which nothing moves, whose rows still pass from group to group.
const LEAST_ACTIVITY: f64 = 0.01;

/// The time that it takes to find that a row has nothing to step, for each generation. It shows on narrow boards.
pub(super) const QUIET_ROW_SECONDS: f64 = 0.5e-9;

/// A board of this many generations has mostly settled, under the rules that are usually run so long.
const OLD: u64 = 4096;
const OLD_ACTIVITY: f64 = 0.2;

/// The cells that a pass steps for each that enters it, to find out what moves. It takes patches through eight
/// generations, and with their margins those cover the board about twice.
const FINDING_STEPS: f64 = 16.0;

/// The time that this takes, in sweeps.
pub(super) const FINDING_SWEEPS: f64 = 40.0;

/// The activity of a board, until a pass can tell. If an old one is still busy, that pass takes a tenth longer.
pub(crate) fn likely_activity(generation: u64) -> f64 {
    if generation >= OLD { OLD_ACTIVITY } else { 1.0 }
}

/// The time that a generation of a board takes in patches, in sweeps, from the share of its cell updates that a deep
/// pass stepped. Up to 1, that is its activity.
pub(crate) fn patch_sweeps(board: &BoardInfo, k: u64, stepped_fraction: f64) -> f64 {
    let height = board.size.height.max(1);
    let halo_rows = if board.edges.wraps_y() { k } else { 0 };
    let stepped = stepped_fraction * height as f64 / (height as f64 + halo_rows as f64);
    let finding = FINDING_STEPS * entering_ratio(height, halo_rows) / k as f64;
    PATCH_COST * (stepped - finding).max(0.0) + LEAST_ACTIVITY
}

/// The rows that enter a pass, for each that an average stage steps. The first stage has twice the average halo.
pub(super) fn entering_ratio(height: u64, halo_rows: u64) -> f64 {
    1.0 + halo_rows as f64 / (height as f64 + halo_rows as f64).max(1.0)
}
