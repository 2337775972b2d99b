//! What the threads of one census share.

use super::analysis::Analyser;
use super::layer::Layer;
use super::limits::Limit;
use super::scattered;
use super::search::Search;
use super::sector::Sector;
use super::shapes::{SHAPE_BYTES, Shapes};
use super::table::{CellTotals, Census, ObjectTable};
use crate::base::{Error, Region, Result, lock, say, unpoison};
use crate::step::pass::Resources;
use crate::store::board::BoardInfo;
use std::sync::Mutex;

/// The longest period that an object may have, unless the user chooses another.
pub(crate) const USUAL_PERIOD: u64 = 256;

/// The longest period that may be asked for. Anything that moves may be run for that long.
const LONGEST_PERIOD: u64 = 1 << 14;

/// The fewest generations for which an object is followed, so that the parts of one whose period is too long
/// are not taken for objects themselves.
const LEAST_HORIZON: u64 = 256;

/// The memory divided by the most that the table may take.
const TABLE_SHARE: u64 = 16;
/// The most kinds of object in the table, however much memory there is.
const MOST_KINDS: u64 = 1 << 18;
/// The bytes that one kind of object takes in the table, roughly.
const KIND_BYTES: u64 = 256;

/// The bytes that one thread needs for its sector: eleven layers of half a MiB, and the seeds of a search.
const SECTOR_BYTES: u64 = 9 << 20;

/// The most bytes that each counting thread takes.
pub(super) const COUNTER_BYTES: u64 = SHAPE_BYTES as u64 + SECTOR_BYTES;

pub(crate) struct CensusTaker {
    analyser: Analyser,
    table: Mutex<ObjectTable>,
    totals: Mutex<CellTotals>,
    /// The bytes that the table and one thread may come to take.
    pub(super) least_memory: u64,
}

impl CensusTaker {
    /// Prepares a census of `board`.
    ///
    /// # Errors
    ///
    /// If `max_period` is out of range, or empty space is not dead for ever, so that nothing can be alone.
    pub fn new(board: &BoardInfo, max_period: u64, resources: Resources) -> Result<Self> {
        if !(1..=LONGEST_PERIOD).contains(&max_period) {
            return Err(Error::usage(say![MaxPeriod " must be from 1 to {LONGEST_PERIOD}"]));
        }
        if board.rule.has_b0() {
            return Err(Error::refused(format!(
                "a census runs each object alone in empty space, which comes alive under a B0 rule, such as {}",
                board.rule
            )));
        }
        if board.background {
            return Err(Error::refused("a census needs empty space, but this plane's background is alive"));
        }
        let most_kinds = (resources.memory / TABLE_SHARE / KIND_BYTES).clamp(1, MOST_KINDS);
        Ok(Self {
            analyser: Analyser::new(&board.rule, resources.kernel, max_period.max(LEAST_HORIZON)),
            table: Mutex::new(ObjectTable::new(most_kinds as usize, max_period)),
            totals: Mutex::default(),
            least_memory: most_kinds * KIND_BYTES + COUNTER_BYTES,
        })
    }

    pub(super) fn counter(&self) -> SectorCounter<'_> {
        SectorCounter {
            taker: self,
            shapes: Shapes::new(&self.analyser, &self.table),
            sector: Sector::default(),
            search: Search::default(),
        }
    }

    /// Returns the result, when every sector of a board has been counted.
    pub fn finish(self, board: &BoardInfo) -> Census {
        unpoison(self.table.into_inner()).into_census(board, unpoison(self.totals.into_inner()))
    }
}

/// One thread's share of a census. Its objects are in the table when it is dropped.
pub(super) struct SectorCounter<'a> {
    taker: &'a CensusTaker,
    shapes: Shapes<'a>,
    sector: Sector,
    search: Search,
}

impl SectorCounter<'_> {
    /// Counts the objects that start in a region. `fill` puts the cells of a larger region in an empty layer.
    pub fn count(&mut self, place: Region, fill: impl FnOnce(Region, &mut Layer)) {
        let Self { taker, shapes, sector, search } = self;
        let Analyser { compiled, kernel, .. } = &taker.analyser;
        fill(sector.move_to(place), &mut sector.cells);
        let totals = kernel.vectorise(
            #[inline(always)]
            || {
                let population = sector.population().into();
                sector.look_ahead(compiled);
                let mut limits = scattered::count(sector, search, shapes);
                sector.count_clusters(shapes);
                if let Some(cell) = sector.first_vast_cell() {
                    limits.add(Limit::Size, sector.on_board(cell));
                }
                CellTotals { population, limits }
            },
        );
        lock(&taker.totals).add(totals);
    }
}

impl Drop for SectorCounter<'_> {
    fn drop(&mut self) {
        self.shapes.finish();
    }
}
