//! Counting rows as a pass gives them out.
//!
//! Blocks are held until a band has arrived with its margins. Its sectors then wait in a queue, and each thread that
//! brings a block counts a block's share of them, so that all blocks take equally long. When the pass has ended, all
//! threads count what is left. On a torus that includes the first bands, whose margins reach round to the last rows.

use super::layer::Layer;
use super::sector::{BAND_ROWS, MARGIN};
use super::taker::{COUNTER_BYTES, CensusTaker, SectorCounter};
use crate::base::{
    Edges, Error, Meter, Region, Result, Size, bits, cut, lock, on_threads, overlap, rows_within, say,
};
use crate::step::pass::Resources;
use crate::step::rows::{BlockRows, EncodedBlock, RowBuffer, RowSink};
use crate::store::board::BoardInfo;
use bytesize::ByteSize;
use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::sync::{Arc, Mutex};

/// The width of a sector, which then stays in a core's own cache.
const SECTOR_COLUMNS: u64 = 2048;

/// The rows at the top of a torus whose bands are counted last.
const LAST_COUNTED: u64 = MARGIN.next_multiple_of(BAND_ROWS);

const BLOCK_BYTES: u64 = 256 << 10;

/// Blocks, by their first row.
type Blocks = BTreeMap<u64, Arc<RowBuffer>>;

pub(crate) struct CensusSink<'a> {
    taker: &'a CensusTaker,
    size: Size,
    edges: Edges,
    /// The resources that are left for the pass that brings the rows. The pass's threads also do the
    /// counting.
    pub left_for_pass: Resources,
    meter: &'a Meter,
    intake: Mutex<Intake>,
    idle: Mutex<Vec<SectorCounter<'a>>>,
}

#[derive(Default)]
struct Intake {
    blocks: Blocks,
    /// The first row that has not arrived.
    arrived: u64,
    /// The first row of the next band to be queued.
    next_band: u64,
    /// The sectors of each band that no thread has taken, and the blocks that they need.
    queue: VecDeque<(Region, Arc<Blocks>)>,
}

impl<'a> CensusSink<'a> {
    /// Creates a sink that counts the rows of `board`.
    ///
    /// # Errors
    ///
    /// If even one thread would leave the pass less than a quarter of the memory.
    pub fn new(
        taker: &'a CensusTaker,
        board: &BoardInfo,
        resources: Resources,
        meter: &'a Meter,
    ) -> Result<Self> {
        let BoardInfo { size, edges, .. } = *board;
        let left_for_pass = left_for_pass(taker, board, resources)?;
        let intake =
            Intake { next_band: if edges.wraps_y() { LAST_COUNTED } else { 0 }, ..Intake::default() };
        Ok(Self {
            taker,
            size,
            edges,
            left_for_pass,
            meter,
            intake: Mutex::new(intake),
            idle: Mutex::default(),
        })
    }

    /// Counts the sectors that still wait when the last row has arrived.
    pub fn count_rest(&self) -> Result<()> {
        let waiting = lock(&self.intake).queue.len() * self.sectors_per_band();
        let stop_all = || lock(&self.intake).queue.clear();
        on_threads(vec![(); self.threads().min(waiting)], stop_all, |()| self.count_sectors(waiting))
    }

    fn threads(&self) -> usize {
        self.left_for_pass.threads.most()
    }

    fn sectors_per_band(&self) -> usize {
        self.size.width.div_ceil(SECTOR_COLUMNS) as usize
    }

    /// Returns the number of sectors that a thread counts for each block that it brings. A lone thread keeps
    /// no other waiting, so it counts a whole band at once, and holds fewer rows.
    fn sectors_per_block(&self) -> usize {
        let blocks = if self.threads() == 1 { 1 } else { BAND_ROWS / self.block_rows() };
        self.sectors_per_band().div_ceil(blocks as usize)
    }

    fn count_sectors(&self, most: usize) -> Result<()> {
        let mut counter = lock(&self.idle).pop().unwrap_or_else(|| self.taker.counter());
        for (place, blocks) in std::iter::from_fn(|| self.take_sector()).take(most) {
            self.meter.check()?;
            counter.count(place, |region, layer| self.fill(&blocks, region, layer));
        }
        lock(&self.idle).push(counter);
        Ok(())
    }

    fn receive(&self, y: u64, block: RowBuffer) {
        let height = self.size.height;
        let mut intake = lock(&self.intake);
        intake.blocks.insert(y, Arc::new(block));
        while let Some(block) = intake.blocks.get(&intake.arrived) {
            intake.arrived += block.rows().height() as u64;
            if intake.arrived == height && self.edges.wraps_y() {
                let tops = (0..height.min(LAST_COUNTED)).step_by(BAND_ROWS as usize);
                tops.for_each(|top| self.queue_band(&mut intake, top));
            }
        }
        while intake.next_band < height && intake.arrived >= height.min(intake.next_band + BAND_ROWS + MARGIN)
        {
            let top = intake.next_band;
            self.queue_band(&mut intake, top);
            intake.next_band = height.min(top + BAND_ROWS);
            let first_needed = intake.next_band.saturating_sub(MARGIN);
            let is_kept_for_last = |top: u64| self.edges.wraps_y() && top < LAST_COUNTED + MARGIN;
            intake.blocks.retain(|top, _| top + self.block_rows() > first_needed || is_kept_for_last(*top));
        }
    }

    fn queue_band(&self, intake: &mut Intake, top: u64) {
        let rows = top as i64..self.size.height.min(top + BAND_ROWS) as i64;
        let band = Region::spanning(0..self.size.width as i64, rows);
        intake.queue.push_back((band, Arc::new(intake.blocks.clone())));
    }

    fn take_sector(&self) -> Option<(Region, Arc<Blocks>)> {
        let queue = &mut lock(&self.intake).queue;
        let (band, blocks) = queue.pop_front()?;
        let Range { start, end } = band.columns();
        let cut = end.min(start + SECTOR_COLUMNS as i64);
        if cut < end {
            queue.push_front((Region::spanning(cut..end, band.rows()), blocks.clone()));
        }
        Some((Region::spanning(start..cut, band.rows()), blocks))
    }

    fn fill(&self, blocks: &Blocks, region: Region, layer: &mut Layer) {
        let Size { width, height } = self.size;
        let supplied = |wanted: Range<i64>, length: u64, wraps: bool| {
            if wraps { wanted } else { overlap(&wanted, &(0..length as i64)) }
        };
        let laps: Vec<_> = cut(supplied(region.columns(), width, self.edges.wraps_x()), width).collect();
        for rows in cut(supplied(region.rows(), height, self.edges.wraps_y()), height) {
            let shift = rows.start - rows.start.rem_euclid(height as i64);
            for rows in cut(rows.start - shift..rows.end - shift, self.block_rows()) {
                let skipped = rows.start as u64 % self.block_rows();
                let block = blocks[&(rows.start as u64 - skipped)].rows();
                for (y, from) in rows.zip(block.iter().skip(skipped as usize)) {
                    let to = layer.row_mut((y + shift - region.y) as usize);
                    for lap in &laps {
                        let start = lap.start.rem_euclid(width as i64) as usize;
                        bits::copy(
                            from,
                            start,
                            to,
                            (lap.start - region.x) as usize,
                            (lap.end - lap.start) as usize,
                        );
                    }
                }
            }
        }
    }
}

/// Returns the resources for the pass: as many threads as can count and still leave it a quarter of the
/// memory, and all the memory that they leave.
fn left_for_pass(taker: &CensusTaker, board: &BoardInfo, resources: Resources) -> Result<Resources> {
    let BoardInfo { size, edges, .. } = *board;
    // One band is counted while the next arrives.
    let kept_for_last = if edges.wraps_y() { LAST_COUNTED + MARGIN } else { 0 };
    let rows = (2 * (BAND_ROWS + MARGIN) + kept_for_last).min(size.height);
    let row_bytes = rows.saturating_mul(size.row_bytes());
    let least = row_bytes.saturating_add(taker.least_memory);
    let memory = resources.memory;
    let Some(spare) = (memory - memory / 4).checked_sub(least) else {
        // The pass and the table each take a share of any larger memory too, which together is less than a third.
        let enough = (row_bytes.saturating_add(COUNTER_BYTES) / 2).saturating_mul(3).div_ceil(1 << 20);
        return Err(Error::out_of_memory(say![
            "a census of " (size.width) " columns needs " (enough) " MiB, more than the " (ByteSize(memory)) " allowed";
            "raise " Memory
        ]));
    };
    let threads = resources.threads.within(1 + (spare / COUNTER_BYTES) as usize);
    let taken = least + (threads.most() as u64 - 1) * COUNTER_BYTES;
    Ok(Resources { threads, memory: memory - taken, ..resources }.fitted_to(size))
}

impl RowSink for CensusSink<'_> {
    fn block_rows(&self) -> u64 {
        rows_within(BLOCK_BYTES, self.size.row_bytes()).min(BAND_ROWS)
    }

    fn encode(&self, y: u64, block: &mut BlockRows) -> Result<EncodedBlock> {
        let rows = block.rows();
        let mut copy = RowBuffer::default();
        copy.fill(rows.kernel(), rows.width(), rows.height(), |mut copy| copy.copy_from(rows, 0));
        self.receive(y, copy);
        self.count_sectors(self.sectors_per_block())?;
        Ok(EncodedBlock::Written(0))
    }
}
