//! Sharing a deep or wide pass among threads, by strips and groups.
//!
//! Several batches are in flight, each at some step, and each step is a number of tasks. A batch moves
//! on when all of its tasks are done. A strip may enter a group as soon as the batch before has left
//! that strip of that group. So a thread that finds nothing left in one batch starts on the next, and
//! there is no barrier at which all must wait.

use super::leaving::Reporter;
use super::memory::{PassMemory, ThreadBuffers};
use super::pipeline::Pipeline;
use super::spec::Pass;
use super::task::{Step, Task};
use crate::base::error::Result;
use crate::base::meter::Phase;
use crate::base::threads::{lock, on_threads, unpoison};
use crate::step::rows::WrappedReader;
use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{Condvar, Mutex};
use std::time::Instant;

/// A batch in flight.
struct ActiveBatch {
    /// Its next task to hand out.
    next: Task,
    /// Which of the step's tasks are done.
    done: Vec<bool>,
    left: usize,
}

impl ActiveBatch {
    fn new(pipeline: &Pipeline<'_>, batch: i64, after: Option<Step>) -> Self {
        let (step, tasks) = pipeline.next_step(batch, after);
        Self { next: Task { batch, step, part: 0 }, done: vec![false; tasks], left: tasks }
    }

    fn has_tasks(&self) -> bool {
        self.next.part < self.done.len()
    }

    /// Whether the following batch may start `task`.
    fn allows(&self, task: Task) -> bool {
        match task.step {
            step if step != self.next.step => step < self.next.step,
            Step::Advance(_) => self.done[task.part],
            Step::Read | Step::Write => !self.has_tasks(),
            Step::Report => false,
        }
    }
}

struct Schedule {
    /// Oldest first.
    active: VecDeque<ActiveBatch>,
    waiting: Range<i64>,
    sleepers: usize,
    has_failed: bool,
}

impl Schedule {
    fn new(pipeline: &Pipeline<'_>) -> Self {
        let mut waiting = pipeline.pass.batches();
        let active = waiting
            .by_ref()
            .take(pipeline.slots())
            .map(|batch| ActiveBatch::new(pipeline, batch, None))
            .collect();
        Self { active, waiting, sleepers: 0, has_failed: false }
    }

    /// Hands out the most useful task that can start. Storage is kept busy first, then the oldest batch
    /// is advanced, and only when there is nothing else does a thread wait for storage.
    fn take(&mut self, pipeline: &Pipeline<'_>) -> Option<Task> {
        let rank = |task: Task| match task.step {
            Step::Report => 0,
            Step::Write if pipeline.would_wait(task) => 4,
            Step::Read if pipeline.would_wait(task) => 5,
            Step::Write => 1,
            Step::Read => 2,
            Step::Advance(_) => 3,
        };
        let active = &self.active;
        let can_start =
            |&i: &usize| active[i].has_tasks() && (i == 0 || active[i - 1].allows(active[i].next));
        let best = (0..active.len()).filter(can_start).min_by_key(|&i| rank(active[i].next))?;
        let task = self.active[best].next;
        self.active[best].next.part += 1;
        Some(task)
    }

    fn finish(&mut self, pipeline: &Pipeline<'_>, task: Task) {
        let index = (task.batch - self.active[0].next.batch) as usize;
        let active = &mut self.active[index];
        active.done[task.part] = true;
        active.left -= 1;
        if task.step == Step::Report {
            self.active.pop_front();
            self.active.extend(self.waiting.next().map(|batch| ActiveBatch::new(pipeline, batch, None)));
        } else if active.left == 0 {
            *active = ActiveBatch::new(pipeline, task.batch, Some(task.step));
        }
    }

    /// What a thread with nothing to do is waiting for, if it is storage.
    fn bottleneck(&self) -> Option<Phase> {
        match self.active.front()?.next.step {
            Step::Read => Some(Phase::ReadWait),
            Step::Advance(_) => None,
            Step::Write | Step::Report => Some(Phase::WriteWait),
        }
    }
}

struct Workers<'a> {
    pipeline: Pipeline<'a>,
    schedule: Mutex<Schedule>,
    wake: Condvar,
}

impl Workers<'_> {
    fn work(&self, buffers: &mut ThreadBuffers) -> Result<()> {
        let meter = self.pipeline.pass.meter;
        let mut schedule = lock(&self.schedule);
        while !schedule.has_failed && !schedule.active.is_empty() {
            let Some(task) = schedule.take(&self.pipeline) else {
                let start = Instant::now();
                let bottleneck = schedule.bottleneck();
                schedule.sleepers += 1;
                schedule = unpoison(self.wake.wait(schedule));
                schedule.sleepers -= 1;
                if let Some(phase) = bottleneck {
                    meter.add(phase, start.elapsed());
                }
                continue;
            };
            // There may be more to do. Each thread that finds some wakes one other.
            if schedule.sleepers > 0 {
                self.wake.notify_one();
            }
            drop(schedule);
            meter.check()?;
            self.pipeline.perform(task, buffers)?;
            schedule = lock(&self.schedule);
            schedule.finish(&self.pipeline, task);
        }
        self.wake.notify_all();
        Ok(())
    }
}

impl Workers<'_> {
    fn stop_all(&self) {
        self.pipeline.appending.close();
        lock(&self.schedule).has_failed = true;
        self.wake.notify_all();
    }
}

/// Runs every task of a pass, with some batches in flight.
pub(super) fn run<'a>(
    pass: &'a Pass<'a>,
    reader: &'a WrappedReader<'a>,
    memory: &'a mut PassMemory,
    reporter: Reporter<'a>,
    slots: usize,
) -> Result<()> {
    let (mut arena, pool) = memory.divide(pass.layout)?;
    let pipeline = Pipeline::new(pass, reader, &mut arena, reporter, slots);
    let workers = Workers { schedule: Mutex::new(Schedule::new(&pipeline)), pipeline, wake: Condvar::new() };
    let buffers = (0..pass.layout.threads).map(|_| lock(pool).pop().unwrap_or_default());
    on_threads(
        buffers.collect(),
        || workers.stop_all(),
        |mut buffers| {
            workers.work(&mut buffers)?;
            lock(pool).push(buffers);
            Ok(())
        },
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::meter::Meter;
    use crate::step::kernel::CompiledRule;
    use crate::step::pass::layout::Sharing;
    use crate::step::pass::spec::tests::plain_pass;
    use crate::step::pass::{Resources, Threads};
    use crate::{Kernel, Size, Soup};

    /// The threads that are busy on average, if every task takes as long as any other.
    fn busy_threads(size: Size, resources: Resources) -> f64 {
        let spec = plain_pass(size, 256, resources);
        let layout = spec.layout(2).unwrap();
        let rule = CompiledRule::new(&spec.rule, resources.kernel);
        let soup = Soup::new(size, 0.0, 0).unwrap();
        let pass = Pass {
            spec: &spec,
            layout: &layout,
            rule: &rule,
            source: &soup,
            sink: None,
            meter: &Meter::default(),
        };
        let mut memory = PassMemory::default();
        let on_batch = &mut |_: crate::step::pass::FinishedBatch<'_>| Ok(());
        let reader = crate::step::rows::open_wrapped(&soup, pass.input()).unwrap();
        let Sharing::Strips { slots } = layout.sharing else { panic!("a deep pass is shared by strips") };
        let mut arena = memory.divide(&layout).unwrap().0;
        let pipeline = Pipeline::new(&pass, &reader, &mut arena, Reporter::new(&pass, on_batch), slots);

        let mut schedule = Schedule::new(&pipeline);
        let mut busy = Vec::new();
        while !schedule.active.is_empty() {
            let tasks: Vec<Task> =
                std::iter::from_fn(|| schedule.take(&pipeline)).take(layout.threads).collect();
            busy.push(tasks.len());
            tasks.into_iter().for_each(|task| schedule.finish(&pipeline, task));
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
