//! Doing numbered tasks on several threads, and delivering their results in order.

use crate::base::{Result, lock, on_threads, unpoison};
use std::collections::BTreeMap;
use std::sync::{Condvar, Mutex};

/// The tasks for each thread that may have been started and not yet delivered. More would ride out a slow task for
/// longer, and take more memory.
pub(super) const TASKS_IN_FLIGHT: u64 = 4;

struct Queue<T, F> {
    started: u64,
    delivered: u64,
    /// The results that are waiting for an earlier one.
    finished: BTreeMap<u64, T>,
    deliver: F,
    is_stopped: bool,
}

/// Has the `workers`, each on a thread of its own, do the tasks from 0 up to `tasks`.
pub(super) fn in_order<W: Send, T: Send>(
    workers: &mut [W],
    tasks: u64,
    work: impl Fn(&mut W, u64) -> Result<T> + Sync,
    deliver: impl FnMut(T) -> Result<()> + Send,
) -> Result<()> {
    let most_in_flight = TASKS_IN_FLIGHT * workers.len() as u64;
    let queue =
        Mutex::new(Queue { started: 0, delivered: 0, finished: BTreeMap::new(), deliver, is_stopped: false });
    let has_room = Condvar::new();
    let next_task = || {
        let is_full =
            |queue: &mut Queue<_, _>| queue.started - queue.delivered == most_in_flight && !queue.is_stopped;
        let mut queue = unpoison(has_room.wait_while(lock(&queue), is_full));
        let task = Some(queue.started).filter(|task| *task < tasks && !queue.is_stopped)?;
        queue.started += 1;
        Some(task)
    };
    let stop_all = || {
        lock(&queue).is_stopped = true;
        has_room.notify_all();
    };
    on_threads(workers.iter_mut().collect(), stop_all, |worker| {
        while let Some(task) = next_task() {
            let result = work(worker, task)?;
            let Queue { delivered, finished, deliver, .. } = &mut *lock(&queue);
            finished.insert(task, result);
            while let Some(result) = finished.remove(delivered) {
                deliver(result)?;
                *delivered += 1;
                has_room.notify_all();
            }
        }
        Ok(())
    })
}
