//! Patterns as runs of cells, whose cost follows the cells rather than the area.

use super::summary::Remainder;
use super::{Region, RowSource, Size, Summary, Tree, bits, for_each_block, overlap};
use crate::error::Result;
use crate::kernel::spread;
use std::ops::Range;

/// Takes a run: its row, and its columns, which are not empty.
pub(crate) type Emit<'a> = &'a mut dyn FnMut(i64, Range<i64>) -> Result<()>;

/// The cells of a pattern that differ from its background.
pub(crate) trait Runs: Send + Sync {
    /// Gives the runs from top to bottom and left to right. They may touch, but do not overlap. Those
    /// outside `wanted` may be left out.
    fn each(&self, wanted: Region, emit: Emit<'_>) -> Result<()>;

    fn as_tree(&self) -> Option<&Tree> {
        None
    }
}

impl dyn Runs + '_ {
    /// Exactly the runs in `region`, measured from its top-left cell.
    pub fn each_within(&self, region: Region, emit: Emit<'_>) -> Result<()> {
        let (columns, rows) = (region.columns(), region.rows());
        self.each(region, &mut |y, run| {
            let run = overlap(&run, &columns);
            if run.is_empty() || !rows.contains(&y) {
                return Ok(());
            }
            emit(y - region.y, run.start - region.x..run.end - region.x)
        })
    }

    /// The population and digest of `region`, on a dead background.
    pub fn summary(&self, region: Region) -> Result<Summary> {
        // A run of ones from bit a to bit b is (xᵃ + xᵇ) / (x + 1), so only its two ends are added.
        let stride = u128::from(region.size.row_bytes()) * 8;
        let (mut ends, mut at, mut population) = (Remainder::default(), 0, 0);
        self.each_within(region, &mut |y, run| {
            population += u128::from(run.end.abs_diff(run.start));
            for x in [run.start, run.end] {
                let next = y as u128 * stride + x as u128;
                (ends, at) = (ends.followed_by(next - at).plus(Remainder::ONE), next);
            }
            Ok(())
        })?;
        let ends = ends.followed_by(u128::from(region.size.height) * stride - at + 64);
        Ok(Summary::new(population, ends.times(Remainder::shift(1).plus(Remainder::ONE).inverse())))
    }
}

/// Runs that were gathered in any order.
#[derive(Default)]
pub(crate) struct RunList(Vec<(i64, Range<i64>)>);

impl RunList {
    pub fn push(&mut self, y: i64, run: Range<i64>) {
        match self.0.last_mut() {
            Some((row, last)) if *row == y && last.end == run.start => last.end = run.end,
            _ => self.0.push((y, run)),
        }
    }

    pub fn bytes(&self) -> u64 {
        size_of_val(&*self.0) as u64
    }

    /// Puts the runs in order, and joins those that overlap.
    pub fn sorted(mut self) -> impl Runs {
        struct Sorted(Vec<(i64, Range<i64>)>);
        impl Runs for Sorted {
            fn each(&self, _wanted: Region, emit: Emit<'_>) -> Result<()> {
                self.0.iter().try_for_each(|(y, run)| emit(*y, run.clone()))
            }
        }
        self.0.sort_unstable_by_key(|(y, run)| (*y, run.start));
        self.0.dedup_by(|(y, run), (row, kept)| {
            let joins = y == row && run.start <= kept.end;
            if joins {
                kept.end = kept.end.max(run.end);
            }
            joins
        });
        Sorted(self.0)
    }
}

/// The bounding box of some runs.
#[derive(Default)]
pub(crate) struct Extent(Option<[Range<i64>; 2]>);

impl Extent {
    /// Takes in a run that is on or below every earlier one.
    pub fn add(&mut self, y: i64, run: Range<i64>) {
        let [columns, rows] = self.0.get_or_insert([run.clone(), y..y]);
        (*columns, rows.end) = (columns.start.min(run.start)..columns.end.max(run.end), y + 1);
    }

    pub fn region(self) -> Region {
        self.0.map_or(Region::default(), |[columns, rows]| Region::spanning(columns, rows))
    }
}

/// The cells of a dense board that differ from `blank`.
pub(crate) struct DenseRuns<'a> {
    pub source: &'a dyn RowSource,
    pub blank: bool,
}

impl Runs for DenseRuns<'_> {
    fn each(&self, _wanted: Region, emit: Emit<'_>) -> Result<()> {
        let Size { width, height } = self.source.size();
        for_each_block(self.source, 0..height, |top, rows| {
            for (y, row) in (top as i64..).zip(rows.iter()) {
                let find = |from, value: bool| bits::find(row, from, spread(!value)).min(width as usize);
                let mut start = find(0, !self.blank);
                while start < width as usize {
                    let end = find(start, self.blank);
                    emit(y, start as i64..end as i64)?;
                    start = find(end, !self.blank);
                }
            }
            Ok(())
        })
    }
}
