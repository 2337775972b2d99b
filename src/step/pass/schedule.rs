//! The order of the tasks in a [`wavefront`](super::wavefront).
//!
//! A batch is read, advanced through each group, encoded and finished, and each of those is a number of tasks. The
//! batch moves on when all the tasks of one kind are done. A strip may enter a group as soon as the batch before has
//! left that strip of that group. So a thread that finds nothing left in one batch starts on the next, and there is
//! no barrier at which all must wait.

use super::coordinator::{Schedule, Turn};
use super::geometry::Pass;
use crate::base::{Phase, cut};
use crate::step::rows::WrappedReader;
use std::collections::VecDeque;
use std::ops::Range;

/// The kinds of task that a batch goes through, in order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum TaskKind {
    /// Reads a few rows.
    Read,
    /// Takes one strip through the group of this number.
    Advance(usize),
    /// Encodes one block.
    Encode,
    /// Hands in the batch's counts.
    Finish,
}

#[derive(Clone, Copy)]
pub(super) struct Task {
    pub batch: i64,
    pub kind: TaskKind,
    /// The task's number among those of its kind in its batch.
    pub part: usize,
}

impl Task {
    /// Returns the rows that the task reads or encodes.
    pub fn rows(self, pass: &Pass<'_>) -> Range<i64> {
        let rows = match self.kind {
            TaskKind::Read => cut(pass.rows_to_read(self.batch), pass.part_rows()).nth(self.part),
            _ => pass.blocks(self.batch).nth(self.part),
        };
        rows.unwrap_or_default()
    }
}

/// How far a batch in flight has got.
struct BatchState {
    /// The next task to hand out.
    next: Task,
    /// Which tasks of the same kind are done, and how many are not.
    done: Vec<bool>,
    left: usize,
}

impl BatchState {
    /// Starts a batch on the first kind of task that it needs, or on the first after `after`.
    fn new(pass: &Pass<'_>, batch: i64, after: Option<TaskKind>) -> Self {
        let busy = pass.busy_groups(batch);
        let group = if let Some(TaskKind::Advance(group)) = after { group + 1 } else { busy.start };
        let counts = [
            (TaskKind::Read, cut(pass.rows_to_read(batch), pass.part_rows()).count()),
            (TaskKind::Advance(group), if busy.contains(&group) { pass.layout.strips.len() } else { 0 }),
            (TaskKind::Encode, pass.blocks(batch).count()),
        ];
        let needed = counts.into_iter().find(|(kind, tasks)| Some(*kind) > after && *tasks > 0);
        let (kind, tasks) = needed.unwrap_or((TaskKind::Finish, 1));
        Self { next: Task { batch, kind, part: 0 }, done: vec![false; tasks], left: tasks }
    }

    fn has_tasks(&self) -> bool {
        self.next.part < self.done.len()
    }

    fn is_encoding(&self) -> bool {
        self.next.kind == TaskKind::Encode && self.done.len() - self.left < self.next.part
    }

    /// Returns whether the following batch may start `task`.
    fn allows(&self, task: Task) -> bool {
        match task.kind {
            kind if kind != self.next.kind => kind < self.next.kind,
            TaskKind::Advance(_) => self.done[task.part],
            _ => !self.has_tasks(),
        }
    }
}

pub(super) struct WavefrontSchedule<'a, 'r> {
    pass: &'a Pass<'a>,
    reader: &'a WrappedReader<'r>,
    most_in_flight: usize,
    /// The batches in flight, oldest first.
    in_flight: VecDeque<BatchState>,
    unstarted: Range<i64>,
}

impl<'a, 'r> WavefrontSchedule<'a, 'r> {
    pub fn new(pass: &'a Pass<'a>, reader: &'a WrappedReader<'r>, most_in_flight: usize) -> Self {
        Self { pass, reader, most_in_flight, in_flight: VecDeque::new(), unstarted: pass.batches() }
    }

    /// Records that a task other than [`TaskKind::Finish`] is done.
    pub fn end(&mut self, task: Task) {
        let index = (task.batch - self.in_flight[0].next.batch) as usize;
        let batch = &mut self.in_flight[index];
        batch.done[task.part] = true;
        batch.left -= 1;
        if batch.left == 0 {
            *batch = BatchState::new(self.pass, task.batch, Some(task.kind));
        }
    }

    /// Returns whether the next task of the batch at `index` can start. Each thread may have two blocks waiting for
    /// their turn.
    fn can_start(&self, index: usize, turn: Turn) -> bool {
        let batch = &self.in_flight[index];
        let blocks_ahead = || {
            index * (self.pass.layout.batch_rows.div_ceil(self.pass.block_rows())) as usize + batch.next.part
        };
        let is_far_ahead = batch.next.kind == TaskKind::Encode
            && blocks_ahead() >= turn.piece + 2 * self.pass.layout.threads;
        batch.has_tasks() && !is_far_ahead && (index == 0 || self.in_flight[index - 1].allows(batch.next))
    }

    /// Ranks a task, from the most urgent. Storage is kept busy first, and a thread waits for it only if it has no
    /// other task. A file takes one write at a time, so a second thread that encoded would often wait too.
    fn rank(&self, task: Task) -> u8 {
        match task.kind {
            TaskKind::Encode if self.in_flight.iter().any(BatchState::is_encoding) => 3,
            TaskKind::Finish | TaskKind::Encode => 0,
            TaskKind::Read if self.reader.is_ready(task.rows(self.pass).end - 1) => 1,
            TaskKind::Advance(_) => 2,
            TaskKind::Read => 4,
        }
    }
}

impl Schedule for WavefrontSchedule<'_, '_> {
    type Task = Task;

    fn take(&mut self, turn: Turn) -> Option<Task> {
        self.in_flight.retain(|batch| batch.next.batch >= turn.batch);
        let started = self.unstarted.by_ref().take(self.most_in_flight - self.in_flight.len());
        self.in_flight.extend(started.map(|batch| BatchState::new(self.pass, batch, None)));

        let ready = (0..self.in_flight.len()).filter(|index| self.can_start(*index, turn));
        let best = ready.min_by_key(|index| self.rank(self.in_flight[*index].next))?;
        let task = self.in_flight[best].next;
        self.in_flight[best].next.part += 1;
        Some(task)
    }

    fn bottleneck(&self) -> Phase {
        let is_reading = self.in_flight.front().is_some_and(|batch| batch.next.kind == TaskKind::Read);
        if is_reading { Phase::ReadWait } else { Phase::Compute }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Meter;
    use crate::step::pass::layout::{Layout, Sharing};
    use crate::step::pass::spec::tests::plain_pass;
    use crate::step::pass::{Resources, Threads};
    use crate::{Kernel, Size, Soup};

    /// Returns the threads that are busy on average, if every task takes as long as any other.
    fn busy_threads(size: Size, resources: Resources) -> f64 {
        let spec = plain_pass(size, 256, resources);
        let layout = Layout::new(&spec, 2).unwrap();
        let rule = spec.compiled_rule();
        let soup = Soup::new(size, 0.0, 0).unwrap();
        let meter = &Meter::default();
        let pass = Pass { spec: &spec, layout: &layout, rule: &rule, source: &soup, sink: None, meter };
        let reader = WrappedReader::open(&soup, pass.input());
        let Sharing::Wavefront { batches } = layout.sharing else { panic!("a deep pass is a wavefront") };
        let mut schedule = WavefrontSchedule::new(&pass, &reader, batches);
        let mut turn = Turn { batch: pass.batches().start, piece: 0 };
        let mut busy = Vec::new();
        while turn.batch < pass.batches().end {
            let tasks: Vec<Task> = std::iter::from_fn(|| schedule.take(turn)).take(layout.threads).collect();
            busy.push(tasks.len());
            for task in tasks {
                match task.kind {
                    TaskKind::Finish => turn = Turn { batch: task.batch + 1, piece: 0 },
                    TaskKind::Encode if task.batch == turn.batch => {
                        turn.piece = task.part + 1;
                        schedule.end(task);
                    }
                    _ => schedule.end(task),
                }
            }
        }
        busy.iter().sum::<usize>() as f64 / busy.len() as f64
    }

    #[test]
    fn most_of_sixty_four_threads_have_a_task_on_wide_square_and_tall_boards() {
        for kernel in Kernel::available() {
            for size in [Size::new(1_000_000, 8192), Size::new(65536, 65536), Size::new(4096, 1_000_000)] {
                let busy =
                    busy_threads(size, Resources { kernel, threads: Threads::Exactly(64), memory: 1 << 30 });
                assert!(busy > 48.0, "{size} with {kernel}: {busy} threads");
            }
        }
    }
}
