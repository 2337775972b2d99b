//! Patterns as spans of cells, whose cost follows the cells rather than the area.

use super::Emit;
use super::tree::Tree;
use crate::base::bits::{self, word_of};
use crate::base::{Meter, Region, Remainder, Result, Size, overlap};
use crate::step::kernel::Kernel;
use crate::step::rows::{RowSource, Summary, for_each_block};
use std::ops::Range;

/// The cells of a pattern that differ from its background.
pub(crate) trait Spans: Send + Sync {
    /// Gives the spans from top to bottom and left to right. They may touch, but do not overlap. Those
    /// outside `wanted` may be left out.
    fn each(&self, wanted: Region, emit: Emit<'_>) -> Result<()>;

    fn as_tree(&self) -> Option<&Tree> {
        None
    }
}

impl dyn Spans + '_ {
    /// Gives exactly the spans in `region`, measured from its top-left cell.
    pub fn each_within(&self, region: Region, emit: Emit<'_>) -> Result<()> {
        let columns = region.columns();
        let rows = region.rows();
        self.each(region, &mut |y, span| {
            let span = overlap(&span, &columns);
            if span.is_empty() || !rows.contains(&y) {
                return Ok(());
            }
            emit(y - region.y, span.start - region.x..span.end - region.x)
        })
    }

    /// Returns the population and digest of `region`, on a dead background.
    pub fn summary(&self, region: Region) -> Result<Summary> {
        // A span of ones from bit a to bit b is (xᵃ + xᵇ) / (x + 1), so only its two ends are added.
        let stride = u128::from(region.size.row_bytes()) * 8;
        let mut ends = Remainder::default();
        let mut at = 0;
        let mut population = 0;
        self.each_within(region, &mut |y, span| {
            population += u128::from(span.end.abs_diff(span.start));
            for x in [span.start, span.end] {
                let next = y as u128 * stride + x as u128;
                (ends, at) = (ends.followed_by(next - at).plus(Remainder::ONE), next);
            }
            Ok(())
        })?;
        let ends = ends.followed_by(u128::from(region.size.height) * stride - at + 64);
        Ok(Summary::new(population, ends.times(Remainder::shift(1).plus(Remainder::ONE).inverse())))
    }
}

/// Spans that were gathered in any order.
#[derive(Default)]
pub(crate) struct SpanList(Vec<(i64, Range<i64>)>);

impl SpanList {
    pub fn push(&mut self, y: i64, span: Range<i64>) {
        match self.0.last_mut() {
            Some((row, last)) if *row == y && last.end == span.start => last.end = span.end,
            _ => self.0.push((y, span)),
        }
    }

    pub fn bytes(&self) -> u64 {
        size_of_val(&*self.0) as u64
    }

    /// Puts the spans in order, and joins those that overlap.
    pub fn sorted(mut self) -> impl Spans {
        struct Sorted(Vec<(i64, Range<i64>)>);
        impl Spans for Sorted {
            fn each(&self, _wanted: Region, emit: Emit<'_>) -> Result<()> {
                self.0.iter().try_for_each(|(y, span)| emit(*y, span.clone()))
            }
        }
        self.0.sort_unstable_by_key(|(y, span)| (*y, span.start));
        self.0.dedup_by(|(y, span), (row, kept)| {
            let joins = y == row && span.start <= kept.end;
            if joins {
                kept.end = kept.end.max(span.end);
            }
            joins
        });
        Sorted(self.0)
    }
}

/// The bounding box of the spans that have been added.
#[derive(Default)]
pub(crate) struct Extent(Option<[Range<i64>; 2]>);

impl Extent {
    /// Returns the bounding box of all the spans of a list or a file.
    pub fn of(spans: &dyn Spans) -> Result<Region> {
        let mut extent = Self::default();
        spans.each(Region::default(), &mut |y, span| {
            extent.add(y, span);
            Ok(())
        })?;
        Ok(extent.region())
    }

    /// Takes in a span that is on or below every earlier one.
    pub fn add(&mut self, y: i64, span: Range<i64>) {
        let [columns, rows] = self.0.get_or_insert([span.clone(), y..y]);
        (*columns, rows.end) = (columns.start.min(span.start)..columns.end.max(span.end), y + 1);
    }

    pub fn region(self) -> Region {
        self.0.map_or(Region::default(), |[columns, rows]| Region::spanning(columns, rows))
    }
}

/// The cells of a dense board that differ from `blank`.
pub(crate) struct DenseSpans<'a> {
    pub source: &'a dyn RowSource,
    pub blank: bool,
    pub kernel: Kernel,
    pub meter: &'a Meter,
}

impl Spans for DenseSpans<'_> {
    fn each(&self, _wanted: Region, emit: Emit<'_>) -> Result<()> {
        let Size { width, height } = self.source.size();
        for_each_block(self.source, 0..height, self.kernel, |top, rows| {
            self.meter.check()?;
            for (y, row) in (top as i64..).zip(rows.iter()) {
                let find = |from, value: bool| bits::find(row, from, word_of(!value)).min(width as usize);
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

impl Spans for Tree {
    fn each(&self, wanted: Region, emit: Emit<'_>) -> Result<()> {
        let [left, top] = self.corner();
        self.band(self.level, top, &[(left, self.root)], wanted, emit)
    }

    fn as_tree(&self) -> Option<&Tree> {
        Some(self)
    }
}
