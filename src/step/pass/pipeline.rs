//! What happens to each batch when threads share it: it is read, advanced through each group, written and reported.

use super::batch::Batch;
use super::entering::Entering;
use super::in_order::InOrder;
use super::leaving::Reporter;
use super::memory::{Arena, ThreadBuffers, WindowPart};
use super::ports::{StripInput, StripOutput};
use super::spec::Pass;
use super::tally::Tally;
use super::task::{Step, Task};
use crate::base::error::Result;
use crate::base::geometry::{cut, overlap};
use crate::base::meter::Phase;
use crate::base::threads::lock;
use crate::step::rows::{BlockRows, WrappedReader};
use std::ops::Range;
use std::sync::Mutex;

/// A batch in flight. Each group reads one side and writes the other.
struct Slot<'a> {
    sides: [Batch<'a>; 2],
    tally: Mutex<Tally>,
}

/// A pass in motion.
pub(super) struct Pipeline<'a> {
    pub pass: &'a Pass<'a>,
    reader: &'a WrappedReader<'a>,
    window: Vec<Mutex<WindowPart<'a>>>,
    slots: Vec<Slot<'a>>,
    pub appending: InOrder,
    reporter: Mutex<Reporter<'a>>,
}

impl<'a> Pipeline<'a> {
    pub fn new(
        pass: &'a Pass<'a>,
        reader: &'a WrappedReader<'a>,
        arena: &mut Arena<'a>,
        reporter: Reporter<'a>,
        slots: usize,
    ) -> Self {
        Self {
            pass,
            reader,
            window: arena.window().into_iter().map(Mutex::new).collect(),
            slots: (0..slots)
                .map(|_| Slot { sides: [arena.batch(), arena.batch()], tally: Mutex::default() })
                .collect(),
            appending: InOrder::new(pass.spec.rows.start),
            reporter: Mutex::new(reporter),
        }
    }

    /// The batches that can be in flight.
    pub fn slots(&self) -> usize {
        self.slots.len()
    }

    /// The rows that each task of a reading or writing step takes.
    fn parts(&self, batch: i64, step: Step) -> impl Iterator<Item = Range<i64>> {
        let pass = self.pass;
        match step {
            Step::Read => cut(overlap(&pass.entering(batch), &pass.input()), pass.part_rows()),
            _ => cut(pass.leaving(batch), pass.block_rows()),
        }
    }

    fn part(&self, task: Task) -> Range<i64> {
        self.parts(task.batch, task.step).nth(task.part).unwrap_or_default()
    }

    /// The first step after `done` in which a batch has anything to do, and its number of tasks.
    pub fn next_step(&self, batch: i64, done: Option<Step>) -> (Step, usize) {
        let busy = self.pass.busy_groups(batch);
        let group = match done {
            Some(Step::Advance(group)) => group + 1,
            _ => busy.start,
        };
        let tasks = |step| match step {
            Step::Read | Step::Write => self.parts(batch, step).count(),
            Step::Advance(_) if busy.contains(&group) => self.pass.layout.strips.len(),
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
            Step::Read => meter.time(Phase::Decode, || self.read(task, slot, buffers)),
            Step::Advance(group) => {
                meter.time(Phase::Compute, || self.advance(task, group, slot, buffers));
                Ok(())
            }
            Step::Write => {
                buffers.leaving.resize_with(1, BlockRows::default);
                self.write(task, slot, &mut buffers.leaving[0])
            }
            Step::Report => lock(&self.reporter).report(task.batch, &std::mem::take(&mut *lock(&slot.tally))),
        }
    }

    fn read(&self, task: Task, slot: &Slot<'_>, buffers: &mut ThreadBuffers) -> Result<()> {
        let rows = self.part(task);
        let input =
            Entering::take(self.pass, self.reader, rows.clone(), std::mem::take(&mut buffers.entering))?;
        slot.sides[0].put(self.pass.entering(task.batch).start, rows, &input, &mut buffers.tiles.plain);
        input.check()?;
        buffers.entering = input.into_buffer();
        Ok(())
    }

    fn advance(&self, task: Task, group: usize, slot: &Slot<'_>, buffers: &mut ThreadBuffers) {
        let pass = self.pass;
        let from = &slot.sides[group % 2];
        let input = if group == 0 {
            from.as_put(task.part)
        } else {
            from.with_halo(task.part, pass.spec.edges.wraps_x())
        };
        let mut output = slot.sides[(group + 1) % 2].strip_mut(task.part);
        let mut window = lock(&self.window[group * pass.layout.strips.len() + task.part]);
        let rows = pass.entering(task.batch);
        window.advance(
            pass,
            rows,
            &StripInput::Strips(input),
            &mut StripOutput::Strip(&mut output),
            &mut buffers.tiles,
            &mut buffers.skipping,
        );
        lock(&slot.tally).add(pass.layout.stages(group).start, &buffers.tiles.counts);
    }

    fn write(&self, task: Task, slot: &Slot<'_>, block: &mut BlockRows) -> Result<()> {
        let pass = self.pass;
        let rows = self.part(task);
        let (summary, parcel) = pass.meter.time(Phase::Encode, || {
            pass.start_block(&rows, block);
            let first = rows.start - pass.leaving(task.batch).start;
            slot.sides[pass.layout.groups() % 2].get(first as usize, block.rows_mut());
            pass.end_block(rows.start, block)
        })?;
        lock(&slot.tally).summary.merge(&summary);
        let Some((sink, parcel)) = pass.sink.zip(parcel) else { return Ok(()) };
        let rows = rows.start as u64..rows.end as u64;
        pass.meter.time(Phase::WriteWait, || self.appending.in_turn(rows, || sink.append(parcel)))
    }
}
