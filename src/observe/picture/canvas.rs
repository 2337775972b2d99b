//! Counting the live cells under each pixel, from rows, spans or a tree.

use super::{Picture, shade};
use crate::base::{Edges, Error, Meter, Region, Result, bits, cut, lock, rows_within, say};
use crate::step::pass::Measures;
use crate::step::rows::{BlockRows, EncodedBlock, RowSink, Rows};
use crate::step::sparse::{EMPTY, LEAF_LEVEL, NodeId, Spans, Tree};
use crate::store::board::{Board, BoardCells, Context, OnProgress};
use bytesize::ByteSize;
use std::ops::Range;
use std::sync::Mutex;

pub(crate) struct Canvas {
    pub region: Region,
    scale: u64,
    width: usize,
    /// The counts of the cells under each row of pixels. A count is exact up to 2^53, and near enough for a
    /// shade beyond.
    lines: Vec<Mutex<Vec<f64>>>,
    /// Whether the cells that were counted are the dead ones, and how many they are.
    total: Mutex<(bool, u128)>,
}

impl Canvas {
    pub fn new(region: Region, scale: u64, memory: u64) -> Result<Self> {
        if !(scale.is_power_of_two() || scale > 0 && scale.is_multiple_of(64)) {
            return Err(Error::usage(format!(
                "a picture's scale must be a power of two or a multiple of 64, not {scale}"
            )));
        }
        let [width, height] = [region.size.width, region.size.height].map(|side| side.div_ceil(scale).max(1));
        if width.saturating_add(8).saturating_mul(height).saturating_mul(9) > memory {
            return Err(Error::out_of_memory(say![
                "a picture of {width}x{height} does not fit the " (ByteSize(memory)) " allowed";
                "lower " Pixels ", or raise " Memory
            ]));
        }
        let lines = (0..height).map(|_| Mutex::new(vec![0.0; width as usize])).collect();
        Ok(Self { region, scale, width: width as usize, lines, total: Mutex::default() })
    }

    fn add(&self, column: u64, row: u64, count: u128) {
        lock(&self.lines[row as usize])[column as usize] += count as f64;
        lock(&self.total).1 += count;
    }

    /// Counts the cells of a board, and of whatever lies beyond its edges.
    pub fn add_board(&self, board: &Board, context: &Context, on_progress: OnProgress<'_>) -> Result<()> {
        let whole = board.info.region();
        let shows_no_edge = board.info.edges == Edges::Grow || self.region.union(whole) == whole;
        if let BoardCells::Sparse { spans, corner, blank } = &board.cells
            && shows_no_edge
        {
            let region = self.region.relative_to(board.info.origin).moved_by(*corner);
            return self.add_spans(&**spans, region, *blank, context.meter());
        }
        board
            .cropped(self.region, context)?
            .copy(Some(self), Measures::default(), context, on_progress)
            .map(drop)
    }

    /// Counts the cells of a pattern that differ from `blank`. `region` is the canvas's, in its coordinates.
    fn add_spans(&self, spans: &dyn Spans, region: Region, blank: bool, meter: &Meter) -> Result<()> {
        lock(&self.total).0 = blank;
        if let Some(tree) = spans.as_tree() {
            let [x, y] = tree.corner();
            let corner = [x - i128::from(region.x), y - i128::from(region.y)];
            return Walk { canvas: self, tree, populations: tree.populations(), meter }
                .add(tree.root, tree.level, corner);
        }
        spans.each_within(region, &mut |y, span| {
            for part in cut(span, self.scale) {
                self.add(
                    part.start as u64 / self.scale,
                    y as u64 / self.scale,
                    part.end.abs_diff(part.start).into(),
                );
            }
            Ok(())
        })
    }

    pub fn picture(&self, background: bool) -> Picture {
        let Self { region, scale, width, .. } = self;
        let (counted_dead, total) = *lock(&self.total);
        let span = |pixel: usize, side: u64| (side - pixel as u64 * scale).min(*scale) as f64;
        let widths: Vec<f64> = (0..*width).map(|x| span(x, region.size.width)).collect();
        let is_inverse = counted_dead != background;
        let mask = if background { 255 } else { 0 };
        let mut shades = Vec::with_capacity(width * self.lines.len());
        for (y, line) in self.lines.iter().enumerate() {
            let height = span(y, region.size.height);
            let shares = |(count, width): (&f64, &f64)| count / (width * height).max(1.0);
            shades.extend(
                lock(line)
                    .iter()
                    .zip(&widths)
                    .map(shares)
                    .map(|share| shade(if is_inverse { 1.0 - share } else { share }) ^ mask),
            );
        }
        let population = if counted_dead == background { total } else { region.size.cells() - total };
        Picture {
            region: *region,
            scale: *scale,
            width: *width,
            height: self.lines.len(),
            shades,
            population,
            background,
            is_sampled: false,
            can_be_refined: false,
        }
    }
}

impl RowSink for Canvas {
    fn block_rows(&self) -> u64 {
        rows_within(256 << 10, self.region.size.row_bytes()).min(4096)
    }

    fn encode(&self, y: u64, block: &mut BlockRows) -> Result<EncodedBlock> {
        let rows = block.rows();
        for part in cut(y as i64..y as i64 + rows.height() as i64, self.scale) {
            let rows = rows.part((part.start as u64 - y) as usize..(part.end as u64 - y) as usize);
            let counts = rows.kernel().vectorise(
                #[inline(always)]
                || count(rows, self.scale as usize),
            );
            lock(&self.lines[(part.start as u64 / self.scale) as usize])
                .iter_mut()
                .zip(&counts)
                .for_each(|(sum, count)| *sum += *count as f64);
            lock(&self.total).1 += u128::from(counts.iter().sum::<u64>());
        }
        Ok(EncodedBlock::Written(0))
    }
}

/// Returns the live cells in each `scale` columns.
#[inline(always)]
fn count(rows: Rows<'_>, scale: usize) -> Vec<u64> {
    #[inline(always)]
    fn by_unit<T: bytemuck::Pod>(rows: Rows<'_>, units: usize, ones: impl Fn(T) -> u32) -> Vec<u64> {
        let mut sums = vec![0u32; rows.width().next_multiple_of(64) / (8 * size_of::<T>())];
        for row in rows.iter() {
            for (sum, unit) in sums.iter_mut().zip(bytemuck::cast_slice(row)) {
                *sum += ones(*unit);
            }
        }
        if units == 1 {
            return sums.into_iter().map(u64::from).collect();
        }
        sums.chunks(units).map(|sums| sums.iter().copied().map(u64::from).sum()).collect()
    }
    match scale {
        64.. => by_unit(rows, scale / 64, u64::count_ones),
        32 => by_unit(rows, 1, u32::count_ones),
        16 => by_unit(rows, 1, u16::count_ones),
        8 => by_unit(rows, 1, u8::count_ones),
        _ => {
            let mut sums = vec![0; rows.width().next_multiple_of(64) / scale];
            for row in rows.iter() {
                for (sums, word) in sums.chunks_exact_mut(64 / scale).zip(row) {
                    for (i, sum) in sums.iter_mut().enumerate() {
                        *sum += u64::from((word >> (i * scale) & bits::low_bits(scale)).count_ones());
                    }
                }
            }
            sums
        }
    }
}

/// A descent that stops at each square that lies within one pixel.
struct Walk<'a> {
    canvas: &'a Canvas,
    tree: &'a Tree,
    populations: Vec<u128>,
    meter: &'a Meter,
}

impl Walk<'_> {
    fn add(&self, id: NodeId, level: u8, [x, y]: [i128; 2]) -> Result<()> {
        let Canvas { region, scale, .. } = self.canvas;
        let [columns, rows]: [Range<i128>; 2] =
            [region.size.width, region.size.height].map(|side| 0..side.into());
        let side = 1 << level;
        if id == EMPTY || x + side <= 0 || y + side <= 0 || x >= columns.end || y >= rows.end {
            return Ok(());
        }
        let pixel = |x: i128, y: i128| {
            (columns.contains(&x) && rows.contains(&y)).then(|| (x as u64 / scale, y as u64 / scale))
        };
        if let Some((column, row)) =
            pixel(x, y).filter(|first| Some(*first) == pixel(x + side - 1, y + side - 1))
        {
            self.canvas.add(column, row, self.populations[id as usize]);
        } else if level == LEAF_LEVEL {
            let cells = bits::ones(self.tree.cells(id))
                .filter_map(|bit| pixel(x + bit as i128 % 8, y + bit as i128 / 8));
            cells.for_each(|(column, row)| self.canvas.add(column, row, 1));
        } else {
            self.meter.check()?;
            for (i, quarter) in (0..).zip(self.tree.quarters(id)) {
                self.add(quarter, level - 1, [x + i % 2 * side / 2, y + i / 2 * side / 2])?;
            }
        }
        Ok(())
    }
}
