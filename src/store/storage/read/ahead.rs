//! Reading ahead: one thread makes items in order, and others take them as they need them.

use crate::base::{Error, Meter, POLL_INTERVAL, Result, lock, spawn, unpoison};
use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{Arc, Condvar, Mutex};
use std::thread::JoinHandle;
use std::time::Instant;

/// A queue of items that a thread of its own fills. Each item covers a range of numbered units, such as rows, and is
/// kept until every one of them has been taken.
pub(crate) struct ReadAhead<T> {
    shared: Arc<ReadChannel<T>>,
    /// The thread that makes the items, which is joined when this is dropped.
    thread: Option<JoinHandle<()>>,
}

/// The making end of a [`ReadAhead`].
pub(crate) struct Producer<T>(Arc<ReadChannel<T>>);

struct ReadChannel<T> {
    queue: Mutex<ReadQueue<T>>,
    /// The signal that an item was added, or that the feed ended.
    added: Condvar,
    /// The signal that there is room, or that someone is waiting.
    drained: Condvar,
    capacity: u64,
    meter: Arc<Meter>,
}

struct ReadQueue<T> {
    items: VecDeque<Item<T>>,
    bytes: u64,
    /// The first unit that has not been made.
    made: u64,
    /// The end of the units that someone has waited for.
    needed: u64,
    ending: Option<Result<()>>,
    is_abandoned: bool,
}

struct Item<T> {
    units: Range<u64>,
    untaken: u64,
    bytes: u64,
    value: Arc<T>,
}

impl<T: Send + Sync + 'static> ReadAhead<T> {
    /// Runs `make` on a thread of its own, about `capacity` bytes ahead.
    pub fn start(
        capacity: u64,
        meter: &Arc<Meter>,
        make: impl FnOnce(&Producer<T>) -> Result<()> + Send + 'static,
    ) -> Result<Self> {
        let queue = ReadQueue {
            items: VecDeque::new(),
            bytes: 0,
            made: 0,
            needed: 0,
            ending: None,
            is_abandoned: false,
        };
        let shared = Arc::new(ReadChannel {
            queue: Mutex::new(queue),
            added: Condvar::new(),
            drained: Condvar::new(),
            capacity,
            meter: meter.clone(),
        });
        let producer = Producer(shared.clone());
        let thread = spawn("read", move || {
            let ending = make(&producer);
            lock(&producer.0.queue).ending = Some(ending);
        })?;
        Ok(Self { shared, thread: Some(thread) })
    }

    /// Returns the item that covers the first of `units`, and how many of them it covers.
    pub fn take(&self, units: Range<u64>) -> Result<(Arc<T>, u64)> {
        let shared = &*self.shared;
        let start = Instant::now();
        let mut queue = lock(&shared.queue);
        while queue.made <= units.start && queue.ending.is_none() {
            shared.meter.check()?;
            queue.needed = queue.needed.max(units.start + 1);
            shared.drained.notify_one();
            queue = unpoison(shared.added.wait_timeout(queue, POLL_INTERVAL)).0;
        }
        shared.meter.waited_to_read(start.elapsed());
        let index = queue.items.partition_point(|item| item.units.end <= units.start);
        let Some(item) = queue.items.get_mut(index).filter(|item| item.units.contains(&units.start)) else {
            return Err(queue
                .ending
                .clone()
                .and_then(Result::err)
                .unwrap_or_else(|| Error::data("it ended early")));
        };
        let value = item.value.clone();
        let count = units.end.min(item.units.end) - units.start;
        item.untaken -= count;
        if item.untaken == 0 {
            queue.bytes -= queue.items.remove(index).map_or(0, |item| item.bytes);
            // Waking the maker for each item would cost more than it gains.
            if queue.bytes <= shared.capacity / 2 {
                shared.drained.notify_one();
            }
        }
        Ok((value, count))
    }

    pub fn is_ready(&self, unit: u64) -> bool {
        let queue = lock(&self.shared.queue);
        unit < queue.made || queue.ending.is_some()
    }
}

impl<T> Drop for ReadAhead<T> {
    fn drop(&mut self) {
        let mut queue = lock(&self.shared.queue);
        queue.is_abandoned = true;
        queue.items.clear();
        drop(queue);
        self.shared.drained.notify_one();
        if let Some(thread) = self.thread.take() {
            // A panic there has already ended the feed with an error.
            let _ = thread.join();
        }
    }
}

impl<T> Producer<T> {
    /// Adds an item, then waits for room. It fails if nobody wants any more.
    pub fn put(&self, units: Range<u64>, bytes: u64, value: T) -> Result<()> {
        let shared = &*self.0;
        let mut queue = lock(&shared.queue);
        (queue.made, queue.bytes) = (units.end, queue.bytes + bytes);
        queue.items.push_back(Item {
            untaken: units.end - units.start,
            units,
            bytes,
            value: Arc::new(value),
        });
        shared.added.notify_all();
        let is_full = |queue: &mut ReadQueue<T>| {
            queue.bytes >= shared.capacity && queue.needed <= queue.made && !queue.is_abandoned
        };
        if unpoison(shared.drained.wait_while(queue, is_full)).is_abandoned {
            Err(Error::interrupted())
        } else {
            Ok(())
        }
    }
}

impl<T> Drop for Producer<T> {
    fn drop(&mut self) {
        lock(&self.0.queue).ending.get_or_insert_with(|| Err(Error::data("its reader failed")));
        self.0.added.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

    #[test]
    fn items_are_made_only_a_little_ahead_and_a_failure_comes_after_them() {
        let made = Arc::new(AtomicU64::new(0));
        let counter = made.clone();
        let items = ReadAhead::start(4, &Arc::default(), move |producer| {
            for item in 0..100 {
                counter.store(item + 1, SeqCst);
                producer.put(10 * item..10 * item + 10, 1, item)?;
            }
            Err(Error::data("no more"))
        });
        let items = items.unwrap();
        for item in 0..100 {
            // An item is kept until all its units have been taken, in whatever order.
            assert_eq!(items.take(10 * item + 7..2000).unwrap(), (Arc::new(item), 3));
            assert!(made.load(SeqCst) <= item + 4);
            assert_eq!(items.take(10 * item..10 * item + 7).unwrap(), (Arc::new(item), 7));
        }
        assert_eq!(items.take(1000..1001).unwrap_err().to_string(), "no more");
    }

    #[test]
    fn the_thread_has_ended_when_the_items_are_dropped() {
        let held_by_thread = Arc::new(());
        let theirs = held_by_thread.clone();
        let items = ReadAhead::start(1, &Arc::default(), move |producer| {
            let _held = theirs;
            let ending = (0..).try_for_each(|item| producer.put(item..item + 1, 1, item));
            std::thread::sleep(POLL_INTERVAL);
            ending
        });
        drop(items);
        assert_eq!(Arc::strong_count(&held_by_thread), 1);
    }
}
