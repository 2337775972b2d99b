//! Counting a pattern by its spans, in only those sectors that have cells.

use super::sector::{BAND_ROWS, MARGIN};
use super::taker::{CensusTaker, SectorCounter};
use crate::base::{Error, Meter, Region, Result, Size, bits, cut, overlap, say};
use crate::step::sparse::Spans;
use crate::store::board::{BoardInfo, Context, OnProgress};
use std::collections::VecDeque;
use std::ops::Range;

/// The width of a sector. It is narrow, since it may hold only one object.
const SECTOR_COLUMNS: i64 = 512;

/// The longest side of a board that is counted. It leaves room for the margins.
const LONGEST_SIDE: u64 = i64::MAX as u64 - 4096;

/// The most live cells that are counted. A tree or a few runs can stand for more than there would ever be
/// time to visit.
const MOST_CELLS: u128 = 1 << 40;

/// A row, and a range of its columns.
type Span = (i64, Range<i64>);

/// Counts the objects on a board that is given as a region of spans.
pub(crate) fn count_spans(
    taker: &CensusTaker,
    board: &BoardInfo,
    (spans, region): (&dyn Spans, Region),
    context: &Context,
    on_progress: OnProgress<'_>,
) -> Result<()> {
    let size = board.size;
    if size.width.max(size.height) > LONGEST_SIDE {
        return Err(too_large());
    }
    check_population(spans, region, context.meter())?;
    let spare_memory = context.resources.memory.saturating_sub(taker.least_memory);
    let mut window = SpanWindow {
        counter: taker.counter(),
        size,
        meter: context.meter(),
        most_spans: spare_memory as usize / (4 * size_of::<Span>()),
        spans: VecDeque::new(),
        next_band: 0,
    };
    let margin = if board.edges.wraps_y() { MARGIN as i64 } else { 0 };
    for lap in cut(-margin..size.height as i64 + margin, size.height) {
        let top = lap.start.rem_euclid(size.height as i64);
        let part = Region::new(0, top, Size::new(size.width, lap.end.abs_diff(lap.start)));
        spans.each_within(part.moved_by(region.corner()), &mut |y, columns| {
            let y = lap.start + y;
            if window.count_above(y)? {
                on_progress(y as f64 / size.height as f64);
            }
            window.add(y, columns, board.edges.wraps_x())
        })?;
    }
    window.count_above(i64::MAX).map(drop)
}

/// Refuses more than [`MOST_CELLS`], before any is visited.
fn check_population(spans: &dyn Spans, region: Region, meter: &Meter) -> Result<()> {
    let check = |population| if population > MOST_CELLS { Err(too_large()) } else { meter.check() };
    if let Some(tree) = spans.as_tree() {
        return check(tree.populations()[tree.root as usize]);
    }
    if region.size.cells() <= MOST_CELLS {
        return Ok(());
    }
    let mut population = 0;
    spans.each_within(region, &mut |_, columns| {
        population += u128::from(columns.end.abs_diff(columns.start));
        check(population)
    })
}

fn too_large() -> Error {
    Error::refused(say!["a census is limited to 2^40 live cells, less than 2^63 apart"; "give " Region])
}

/// The spans of the next band and its margins.
struct SpanWindow<'a> {
    counter: SectorCounter<'a>,
    size: Size,
    meter: &'a Meter,
    most_spans: usize,
    spans: VecDeque<Span>,
    /// The first row of the next band.
    next_band: i64,
}

impl SpanWindow<'_> {
    fn add(&mut self, y: i64, columns: Range<i64>, wraps: bool) -> Result<()> {
        let width = self.size.width as i64;
        let margin = MARGIN as i64;
        let laps = if wraps { MARGIN.div_ceil(self.size.width) as i64 } else { 0 };
        for shift in (-laps..=laps).map(|lap| lap * width) {
            let copy = columns.start.saturating_add(shift)..columns.end.saturating_add(shift);
            let copy = overlap(&copy, &(-margin..width + margin));
            if !copy.is_empty() {
                self.spans.push_back((y, copy));
            }
        }
        if self.spans.len() > self.most_spans {
            return Err(Error::out_of_memory(
                say!["a few hundred of the pattern's rows have more than the " (self.most_spans) " runs of live cells that fit the memory allowed"; "raise " Memory],
            ));
        }
        Ok(())
    }

    /// Counts the bands that need no row from `y` on, and returns whether there were any.
    fn count_above(&mut self, y: i64) -> Result<bool> {
        let height = self.size.height as i64;
        let first = self.next_band;
        while let Some((top, _)) = self.spans.front() {
            self.next_band = self.next_band.max(top / BAND_ROWS as i64 * BAND_ROWS as i64);
            let rows = self.next_band..height.min(self.next_band + BAND_ROWS as i64);
            if rows.is_empty() || rows.end + MARGIN as i64 > y {
                break;
            }
            self.count_band(rows.clone())?;
            self.next_band = rows.end;
            self.spans.retain(|(y, _)| *y >= rows.end - MARGIN as i64);
        }
        Ok(self.next_band > first)
    }

    fn count_band(&mut self, rows: Range<i64>) -> Result<()> {
        let width = self.size.width as i64;
        let margin = MARGIN as i64;
        let mut waiting: Vec<&Span> = self.spans.iter().collect();
        waiting.sort_unstable_by_key(|(_, columns)| columns.start);
        let mut waiting = waiting.into_iter().peekable();
        let mut near: Vec<&Span> = Vec::new();
        let mut x = 0;
        while x < width {
            self.meter.check()?;
            let columns = x..width.min(x + SECTOR_COLUMNS);
            near.retain(|(_, span)| span.end > x - margin);
            near.extend(std::iter::from_fn(|| {
                waiting.next_if(|(_, span)| span.start < columns.end + margin)
            }));
            let place = Region::spanning(columns.clone(), rows.clone());
            if near.iter().any(|(y, span)| rows.contains(y) && !overlap(span, &columns).is_empty()) {
                self.counter.count(place, |region, layer| {
                    for (y, span) in near.iter().filter(|(y, _)| region.rows().contains(y)) {
                        let span = overlap(span, &region.columns());
                        let span = (span.start - region.x) as usize..(span.end - region.x) as usize;
                        bits::flip(layer.row_mut((y - region.y) as usize), span);
                    }
                });
            }
            x = match waiting.peek() {
                _ if !near.is_empty() => columns.end,
                Some((_, span)) => span.start / SECTOR_COLUMNS * SECTOR_COLUMNS,
                None => width,
            };
        }
        Ok(())
    }
}
