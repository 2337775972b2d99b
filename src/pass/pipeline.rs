//! What happens to each batch: it is read, advanced through each group, written and reported.

use super::batch::Batch;
use super::in_order::InOrder;
use super::quiet::Quiet;
use super::resources::PART_BYTES;
use super::spec::Pass;
use super::stages::{Stages, TileBuffers};
use super::tally::Tally;
use super::task::{Step, Task};
use crate::error::{Result, Within};
use crate::geometry::{Edges, cut, overlap, rows_within};
use crate::meter::Phase;
use crate::pages::map_pages;
use crate::rows::{RowBuffer, Summary, WrappedReader, open_wrapped};
use crate::sync::lock;
use bytesize::ByteSize;
use memmap2::{MmapMut, MmapOptions};
use std::ops::Range;
use std::sync::Mutex;

/// The window, the batches and each thread's buffers.
#[derive(Default)]
pub(super) struct PassMemory {
    arena: Option<MmapMut>,
    thread_buffers: Mutex<Vec<ThreadBuffers>>,
}

/// One thread's own memory.
#[derive(Default)]
pub(super) struct ThreadBuffers {
    rows: RowBuffer,
    tiles: TileBuffers,
}

/// A batch in flight. Each group reads one side and writes the other.
struct BatchMemory<'a> {
    sides: [Batch<'a>; 2],
    tally: Mutex<Tally>,
}

/// A batch that has left the pass.
pub(crate) struct FinishedBatch<'a> {
    /// The sink has every row above this one.
    pub next_row: u64,
    pub is_last: bool,
    /// The share of the pass's work that is done.
    pub fraction: f64,
    /// What was counted in this batch.
    pub tally: &'a Tally,
}

pub(super) type OnBatch<'a> = &'a mut (dyn FnMut(FinishedBatch<'_>) -> Result<()> + Send);

/// A pass in motion. Batch 0 is the first that gives output; those before it fill the window.
pub(super) struct Pipeline<'a> {
    pass: &'a Pass<'a>,
    reader: WrappedReader<'a>,
    /// The rows to read.
    input: Range<i64>,
    /// By group, then by strip.
    window: Vec<Mutex<(&'a mut [u64], Quiet)>>,
    slots: Vec<BatchMemory<'a>>,
    pub appending: InOrder,
    /// The caller's function, and the work done so far.
    report: Mutex<(OnBatch<'a>, f64)>,
    total_work: f64,
    pub thread_buffers: &'a Mutex<Vec<ThreadBuffers>>,
}

impl<'a> Pipeline<'a> {
    pub fn new(pass: &'a Pass<'a>, memory: &'a mut PassMemory, report: OnBatch<'a>) -> Result<Self> {
        let layout = pass.layout;
        let mut rest = arena(&mut memory.arena, layout.arena_words() as usize * 8)?;
        let mut take = |words: usize| rest.split_off_mut(..words).expect("the arena was sized for this");
        let all_strips = (0..layout.groups()).flat_map(|_| &layout.strips);
        let window = all_strips
            .map(|strip| Mutex::new((take(layout.window_words(strip)), Quiet::default())))
            .collect();
        let mut side = || Batch::new(&layout.strips, |strip| take(layout.batch_words(strip)));
        let slots = (0..layout.slots)
            .map(|_| BatchMemory { sides: [side(), side()], tally: Mutex::default() })
            .collect();
        let input =
            if pass.spec.edges.wraps_y() { pass.cone() } else { overlap(&pass.cone(), &(0..pass.height())) };
        let mut pipeline = Self {
            pass,
            reader: pass.meter.time(Phase::Decode, || open_wrapped(pass.source, input.clone()))?,
            input,
            window,
            slots,
            appending: InOrder::new(pass.spec.rows.start),
            report: Mutex::new((report, 0.0)),
            total_work: 0.0,
            thread_buffers: &memory.thread_buffers,
        };
        // Only the batches at the two ends differ, so a tall board's middle is not walked.
        let batches = pipeline.batches();
        let ends = 2 * (layout.k / layout.batch_rows) as usize + 4;
        let count = (batches.end - batches.start) as usize;
        let at_ends = batches.clone().take(ends).chain(batches.skip(ends.max(count.saturating_sub(ends))));
        let middle = count.saturating_sub(2 * ends) as f64 * (layout.k + 1) as f64;
        pipeline.total_work = middle + at_ends.map(|batch| pipeline.work(batch)).sum::<f64>();
        Ok(pipeline)
    }

    pub fn batches(&self) -> Range<i64> {
        let rows = &self.pass.spec.rows;
        let layout = self.pass.layout;
        let first = (self.pass.cone().start - self.entering(0).start).div_euclid(layout.batch_rows as i64);
        first..(rows.end - rows.start).div_ceil(layout.batch_rows) as i64
    }

    /// A batch's rows at generation 0.
    fn entering(&self, batch: i64) -> Range<i64> {
        let height = self.pass.layout.batch_rows as i64;
        let top = self.pass.rows().start + self.pass.k() + batch * height;
        top..top + height
    }

    /// A batch's rows at generation k, as far as they are wanted.
    fn leaving(&self, batch: i64) -> Range<i64> {
        let rows = self.entering(batch);
        let k = self.pass.k();
        overlap(&(rows.start - k..rows.end - k), &self.pass.rows())
    }

    fn work(&self, batch: i64) -> f64 {
        (self.pass.busy_stages(self.entering(batch)).len() + 1) as f64
    }

    /// The rows that each task of a reading or writing step takes.
    fn parts(&self, batch: i64, step: Step) -> impl Iterator<Item = Range<i64>> {
        let Pass { source, sink, .. } = self.pass;
        let usual = rows_within(PART_BYTES / 4, source.size().row_bytes()).max(source.block_rows());
        match step {
            Step::Read => cut(overlap(&self.entering(batch), &self.input), usual),
            _ => cut(self.leaving(batch), sink.map_or(usual, |sink| sink.block_rows())),
        }
    }

    fn part(&self, task: Task) -> Range<i64> {
        self.parts(task.batch, task.step).nth(task.part).unwrap_or_default()
    }

    /// The first step after `done` in which a batch has anything to do, and its number of tasks.
    pub fn next_step(&self, batch: i64, done: Option<Step>) -> (Step, usize) {
        let layout = self.pass.layout;
        let busy = self.pass.busy_stages(self.entering(batch));
        let group = match done {
            Some(Step::Advance(group)) => group + 1,
            _ => busy.start / layout.depth,
        };
        let is_busy = !busy.is_empty() && group * layout.depth < busy.end;
        let tasks = |step| match step {
            // With no stages, writing reads straight from the source.
            Step::Read if layout.k == 0 => 0,
            Step::Read | Step::Write => self.parts(batch, step).count(),
            Step::Advance(_) if is_busy => layout.strips.len(),
            Step::Advance(_) => 0,
            Step::Report => 1,
        };
        let steps =
            [Step::Read, Step::Advance(group), Step::Write].into_iter().filter(|step| Some(*step) > done);
        steps.map(|step| (step, tasks(step))).find(|(_, tasks)| *tasks > 0).unwrap_or((Step::Report, 1))
    }

    /// Whether a task would have to wait for storage.
    pub fn would_wait(&self, task: Task) -> bool {
        match task.step {
            Step::Read => !self.reader.is_ready(self.part(task).end - 1),
            Step::Write => self.pass.sink.is_some_and(|sink| !sink.has_room()),
            Step::Advance(_) | Step::Report => false,
        }
    }

    pub fn perform(&self, task: Task, buffers: &mut ThreadBuffers) -> Result<()> {
        let slot = &self.slots[task.batch.rem_euclid(self.slots.len() as i64) as usize];
        let meter = self.pass.meter;
        match task.step {
            Step::Read => meter.time(Phase::Decode, || {
                let rows = self.part(task);
                self.read(&rows, &mut buffers.rows)?;
                slot.sides[0]
                    .put((rows.start - self.entering(task.batch).start) as usize, buffers.rows.rows());
                Ok(())
            }),
            Step::Advance(group) => {
                meter.time(Phase::Compute, || self.advance(task, group, slot, &mut buffers.tiles));
                Ok(())
            }
            Step::Write => self.write(task, slot, &mut buffers.rows),
            Step::Report => {
                let tally = std::mem::take(&mut *lock(&slot.tally));
                let next_row = (self.entering(task.batch).end - self.pass.k()).max(0) as u64;
                let next_row = next_row.clamp(self.pass.spec.rows.start, self.pass.spec.rows.end);
                let (report, done) = &mut *lock(&self.report);
                *done += self.work(task.batch);
                report(FinishedBatch {
                    next_row,
                    is_last: next_row == self.pass.spec.rows.end,
                    fraction: (*done / self.total_work).min(1.0),
                    tally: &tally,
                })
            }
        }
    }

    fn read(&self, rows: &Range<i64>, buffer: &mut RowBuffer) -> Result<()> {
        let width = self.pass.source.size().width as usize;
        let height = (rows.end - rows.start) as usize;
        buffer.fill(self.pass.spec.resources.kernel, width, height, |buffer| {
            self.reader.read(0, rows.start, buffer)
        })
    }

    fn advance(&self, task: Task, group: usize, slot: &BatchMemory<'_>, buffers: &mut TileBuffers) {
        let pass = self.pass;
        let layout = self.pass.layout;
        let (window, quiet) = &mut *lock(&self.window[group * layout.strips.len() + task.part]);
        let mut stages =
            Stages { pass, strip: &layout.strips[task.part], stages: layout.stages(group), window };
        let input = slot.sides[group % 2].with_halo(task.part, pass.spec.edges.wraps_x());
        let mut output = slot.sides[(group + 1) % 2].strip_mut(task.part);
        quiet.advance(&mut stages, self.entering(task.batch), &input, &mut output, buffers);
        if !buffers.counts.is_empty() {
            lock(&slot.tally).add(stages.stages.start, &buffers.counts);
        }
    }

    fn write(&self, task: Task, slot: &BatchMemory<'_>, buffer: &mut RowBuffer) -> Result<()> {
        let Pass { source, sink, layout, meter, .. } = self.pass;
        let rows = self.part(task);
        let y = rows.start as u64;
        let size = source.size();
        if layout.k == 0 {
            meter.time(Phase::Decode, || self.read(&rows, buffer))?;
        }
        let bytes = meter.time(Phase::Encode, || {
            if layout.k > 0 {
                let first = rows.start - self.leaving(task.batch).start;
                let side = &slot.sides[layout.groups() % 2];
                buffer.fill(
                    self.pass.spec.resources.kernel,
                    size.width as usize,
                    (rows.end - rows.start) as usize,
                    |to| side.get(first as usize, to),
                );
            }
            if self.pass.spec.measures.summary {
                let background =
                    (self.pass.spec.edges == Edges::Grow).then(|| self.pass.outside(layout.k as usize));
                let summary = Summary::of(buffer.rows(), y, size.height, background);
                lock(&slot.tally).summary.merge(&summary);
            }
            sink.map(|sink| sink.encode(y, buffer.rows())).transpose()
        })?;
        match sink.zip(bytes) {
            Some((sink, bytes)) => meter
                .time(Phase::WriteWait, || self.appending.in_turn(y..rows.end as u64, || sink.append(bytes))),
            None => Ok(()),
        }
    }
}

/// At least `bytes` of aligned memory. Whatever it holds is harmless: no rubbish reaches a wanted cell.
fn arena(arena: &mut Option<MmapMut>, bytes: usize) -> Result<&mut [u64]> {
    if arena.as_ref().is_none_or(|arena| arena.len() < bytes) {
        *arena = None;
        let place = format_args!("cannot get {} of memory for the window", ByteSize(bytes as u64));
        let map = map_pages(MmapOptions::new().len(bytes.max(8))).within(place)?;
        *arena = Some(map);
    }
    Ok(arena.as_deref_mut().map(bytemuck::cast_slice_mut).unwrap_or_default())
}
