//! The generations that a scene has worked out, from which it can go on.

use crate::base::{Error, Region, Result, Size};
use crate::observe::picture::Picture;
use crate::run::engine::Goal;
use crate::store::board::{Board, BoardInfo};

#[derive(Clone)]
pub(super) struct CachedBoard {
    pub board: Board,
    /// The part of the board whose cells are right, or `None` if all are.
    pub region: Option<Region>,
}

impl CachedBoard {
    pub fn info(&self) -> BoardInfo {
        self.board.info
    }

    pub fn goal(&self, generation: u64, region: Option<Region>) -> Goal {
        Goal { region, ..Goal::after(generation - self.info().generation) }
    }

    /// Returns the part of `wanted` that can be taken from here to a generation.
    pub fn reaches(&self, generation: u64, wanted: Region) -> Region {
        let Some(right) = self.region else { return wanted };
        let steps = generation - self.info().generation;
        let size = Size::new(right.size.width - 2 * steps, right.size.height - 2 * steps);
        Region::new(steps as i64, steps as i64, size).moved_by(right.corner()).intersection(wanted)
    }

    /// Returns whether a region, or the whole board, can be taken from here to a generation.
    fn leads_to(&self, generation: u64, region: Option<Region>) -> bool {
        let Some(steps) = generation.checked_sub(self.info().generation) else { return false };
        let Some(right) = self.region else { return true };
        region.is_some_and(|region| right.union(region.padded(steps)) == right)
    }

    fn cells(&self) -> u128 {
        self.region.unwrap_or(self.info().region()).size.cells()
    }
}

pub(super) struct Cache {
    pub first: CachedBoard,
    /// An earlier board that was far larger than the one that followed it, and so is worth going back to.
    wide: Option<CachedBoard>,
    latest: Option<CachedBoard>,
}

impl Cache {
    pub fn new(first: Board) -> Self {
        Self { first: CachedBoard { board: first, region: None }, wide: None, latest: None }
    }

    /// Returns the latest board from which a region, or the whole board, can be taken to a generation.
    pub fn nearest(&self, generation: u64, region: Option<Region>) -> Result<&CachedBoard> {
        let earliest = self.first.info().generation;
        if generation < earliest {
            return Err(Error::usage(format!(
                "the board is at generation {earliest}, and cannot go back to {generation}"
            )));
        }
        let mut later = self.latest.iter().chain(&self.wide);
        Ok(later.find(|board| board.leads_to(generation, region)).unwrap_or(&self.first))
    }

    pub fn remember(&mut self, board: CachedBoard) {
        let cells = board.cells();
        if let Some(before) = self.latest.replace(board).filter(|before| before.cells() / 16 > cells) {
            self.wide = Some(before);
        }
    }
}

/// The exact pictures that have been taken as samples of one generation, by their corner, size and scale.
#[derive(Default)]
pub(super) struct Samples {
    pub generation: u64,
    pub pictures: std::collections::HashMap<(i64, i64, u64, u64, u64), Picture>,
}
