//! An open board: what it is, and where its cells come from.

use super::painted::Painted;
use crate::error::{Error, Result};
use crate::rows::{
    Beyond, DenseRuns, Edges, Emit, Planter, Region, RowSource, Runs, Size, Summary, Tree, View,
};
use crate::rule::Rule;
use crate::storage::Storage;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// Everything about a board but its cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct State {
    #[serde(flatten)]
    pub size: Size,
    pub generation: u64,
    #[serde(with = "as_text")]
    pub rule: Rule,
    #[serde(with = "as_text")]
    pub edges: Edges,
    /// The place of the top-left cell.
    pub origin: [i64; 2],
    /// On the infinite plane, whether the cells outside the board are alive. Otherwise false.
    #[serde(with = "as_bit")]
    pub background: bool,
}

impl State {
    pub fn region(&self) -> Region {
        Region::new(self.origin[0], self.origin[1], self.size)
    }

    pub fn covering(self, region: Region) -> Self {
        Self { size: region.size, origin: region.corner(), ..self }
    }

    pub fn beyond(&self) -> Beyond {
        let alive = self.background || self.edges == Edges::Alive;
        Beyond { wraps_x: self.edges.wraps_x(), wraps_y: self.edges.wraps_y(), alive }
    }
}

#[derive(Clone)]
pub(crate) struct Board {
    pub state: State,
    pub cells: Cells,
}

#[derive(Clone)]
pub(crate) enum Cells {
    Dense(Arc<dyn RowSource>),
    Sparse {
        runs: Arc<dyn Runs>,
        /// The board's top-left cell, in the runs' own coordinates. The board holds every run.
        corner: [i64; 2],
        /// The state of the cells that are in no run.
        blank: bool,
    },
}

impl Board {
    /// A dense board's origin stays within this of (0, 0), far from overflow.
    pub const FURTHEST: i64 = 3 << 61;

    pub fn dense(state: State, rows: Arc<dyn RowSource>) -> Self {
        Self { state, cells: Cells::Dense(rows) }
    }

    /// A pattern on the infinite plane.
    pub fn of_tree(state: State, tree: Tree) -> Result<Self> {
        let state = state.covering(tree.bounds()?);
        Ok(Self {
            state,
            cells: Cells::Sparse { runs: Arc::new(tree), corner: state.origin, blank: state.background },
        })
    }

    pub fn is_one_shot(&self) -> bool {
        matches!(&self.cells, Cells::Dense(rows) if rows.is_one_shot())
    }

    pub fn rows(&self, storage: &Storage) -> Result<Arc<dyn RowSource>> {
        self.view(self.state.region(), storage)
    }

    /// The rows of a region, in the coordinates of `origin`. Past the edges it shows what lies there.
    pub fn view(&self, region: Region, storage: &Storage) -> Result<Arc<dyn RowSource>> {
        region.size.check()?;
        let (whole, beyond) = (Region::new(0, 0, self.state.size), self.state.beyond());
        let mut region = region.relative_to(self.state.origin);
        let rows = match &self.cells {
            Cells::Dense(rows) => rows.clone(),
            Cells::Sparse { runs, corner, blank } => {
                // Only what can be seen is painted, since the whole may be vast.
                let inside = region.intersection(whole);
                let part =
                    if inside == region || !(beyond.wraps_x || beyond.wraps_y) { inside } else { whole };
                let part = if part.size.is_empty() { Region::default() } else { part };
                region = region.relative_to(part.corner());
                Arc::new(Painted {
                    runs: runs.clone(),
                    region: part.moved_by(*corner),
                    blank: *blank,
                    storage: storage.clone(),
                })
            }
        };
        Ok(View::of(rows, region, beyond))
    }

    /// The part that `state` covers, as a board of its own.
    pub fn part(&self, state: State, storage: &Storage) -> Result<Self> {
        self.view(state.region(), storage).map(|rows| Self::dense(state, rows))
    }

    /// Lends the cells that differ from `blank` as runs, with the region of them that is the board.
    fn with_runs<T>(
        &self,
        blank: bool,
        storage: &Storage,
        work: impl FnOnce(&dyn Runs, Region) -> Result<T>,
    ) -> Result<T> {
        match self.sparse(blank) {
            Some((runs, region)) => work(runs, region),
            None => {
                work(&DenseRuns { source: &*self.rows(storage)?, blank }, Region::new(0, 0, self.state.size))
            }
        }
    }

    /// The runs and their region, if the board is held as the cells that differ from `blank`.
    pub fn sparse(&self, blank: bool) -> Option<(&dyn Runs, Region)> {
        match &self.cells {
            Cells::Sparse { runs, corner: [x, y], blank: own } if *own == blank => {
                Some((&**runs, Region::new(*x, *y, self.state.size)))
            }
            _ => None,
        }
    }

    /// Gives the runs of cells that differ from `blank`, each as long as it can be, measured from the
    /// top-left cell.
    pub fn each_run(&self, blank: bool, storage: &Storage, emit: Emit<'_>) -> Result<()> {
        if self.state.size.width.max(self.state.size.height) > i64::MAX as u64 {
            return Err(Error::refused("a pattern 2^63 or more cells across can only be kept as .mc"));
        }
        let mut last = (0, 0..0);
        let mut flush =
            |(y, run): (i64, std::ops::Range<i64>)| if run.is_empty() { Ok(()) } else { emit(y, run) };
        self.with_runs(blank, storage, |runs, region| {
            runs.each_within(region, &mut |y, run| {
                storage.meter.check()?;
                if (y, run.start) == (last.0, last.1.end) {
                    last.1.end = run.end;
                    return Ok(());
                }
                flush(std::mem::replace(&mut last, (y, run)))
            })
        })?;
        flush(last)
    }

    /// Lends the cells that differ from `blank` as a tree in which the top-left cell is at `corner`.
    pub fn with_tree<T>(
        &self,
        blank: bool,
        corner: [i64; 2],
        memory: u64,
        storage: &Storage,
        work: impl FnOnce(&Tree) -> Result<T>,
    ) -> Result<T> {
        self.with_runs(blank, storage, |runs, region| match runs.as_tree() {
            Some(tree) if region.corner() == corner => work(tree),
            _ => work(&Planter::new(memory).plant(runs, region, corner)?),
        })
    }

    /// The summary, if it can be had without making the board dense.
    pub fn sparse_summary(&self) -> Option<Result<Summary>> {
        let (runs, region) = self.sparse(false).filter(|_| !self.state.background)?;
        Some(runs.as_tree().map_or_else(|| runs.summary(region), |tree| Ok(tree.summary(region))))
    }
}

mod as_text {
    use serde::{Deserialize, Deserializer, Serializer, de::Error};
    use std::{fmt::Display, str::FromStr};

    pub fn serialize<S: Serializer>(value: &impl Display, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(value)
    }

    pub fn deserialize<'a, T: FromStr<Err: Display>, D: Deserializer<'a>>(
        deserializer: D,
    ) -> Result<T, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(D::Error::custom)
    }
}

mod as_bit {
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    pub fn serialize<S: Serializer>(value: &bool, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u8(u8::from(*value))
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(deserializer: D) -> Result<bool, D::Error> {
        match u8::deserialize(deserializer)? {
            bit @ 0..=1 => Ok(bit == 1),
            other => Err(D::Error::custom(format!("a background of {other} is not 0 or 1"))),
        }
    }
}
