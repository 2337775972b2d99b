//! Reading ahead: one thread makes items in order, and others take them as they need them.

use crate::error::{Error, Result};
use crate::meter::{Meter, PATIENCE, lock, spawn, unpoison};
use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{Arc, Condvar, Mutex};
use std::time::Instant;

/// Each item covers a range of numbered units, and is kept until every one of them has been taken.
pub(crate) struct Conveyor<T>(Arc<Shared<T>>);

/// The making end of a [`Conveyor`].
pub(crate) struct Feed<T>(Arc<Shared<T>>);

struct Shared<T> {
    state: Mutex<State<T>>,
    /// An item was added, or the feed ended.
    added: Condvar,
    /// There is room, or someone is waiting.
    drained: Condvar,
    capacity: u64,
    meter: Arc<Meter>,
}

struct State<T> {
    items: VecDeque<Item<T>>,
    bytes: u64,
    /// Every unit below this has been made.
    made: u64,
    /// Someone has waited for the units below this.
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

impl<T: Send + Sync + 'static> Conveyor<T> {
    /// Runs `make` on a thread of its own, about `capacity` bytes ahead.
    pub fn start(
        capacity: u64,
        meter: &Arc<Meter>,
        make: impl FnOnce(&Feed<T>) -> Result<()> + Send + 'static,
    ) -> Result<Self> {
        let state =
            State { items: VecDeque::new(), bytes: 0, made: 0, needed: 0, ending: None, is_abandoned: false };
        let (added, drained, meter) = (Condvar::new(), Condvar::new(), meter.clone());
        let shared = Arc::new(Shared { state: Mutex::new(state), added, drained, capacity, meter });
        let feed = Feed(shared.clone());
        // The thread is never joined, since it may be stuck in a read of a pipe.
        spawn("read", move || {
            let ending = make(&feed);
            lock(&feed.0.state).ending = Some(ending);
        })?;
        Ok(Self(shared))
    }

    /// The item that covers the first of `units`, and how many of them it covers.
    pub fn take(&self, units: Range<u64>) -> Result<(Arc<T>, u64)> {
        let shared = &*self.0;
        let (start, mut state) = (Instant::now(), lock(&shared.state));
        while state.made <= units.start && state.ending.is_none() {
            shared.meter.check()?;
            state.needed = state.needed.max(units.start + 1);
            shared.drained.notify_one();
            state = unpoison(shared.added.wait_timeout(state, PATIENCE)).0;
        }
        shared.meter.waited_to_read(start.elapsed());
        let index = state.items.partition_point(|item| item.units.end <= units.start);
        let Some(item) = state.items.get_mut(index).filter(|item| item.units.contains(&units.start)) else {
            return Err(state
                .ending
                .clone()
                .and_then(Result::err)
                .unwrap_or_else(|| Error::data("it ended early")));
        };
        let (value, count) = (item.value.clone(), units.end.min(item.units.end) - units.start);
        item.untaken -= count;
        if item.untaken == 0 {
            state.bytes -= state.items.remove(index).map_or(0, |item| item.bytes);
            // Waking the maker for each item would cost more than it gains.
            if state.bytes <= shared.capacity / 2 {
                shared.drained.notify_one();
            }
        }
        Ok((value, count))
    }

    pub fn is_ready(&self, unit: u64) -> bool {
        let state = lock(&self.0.state);
        unit < state.made || state.ending.is_some()
    }
}

impl<T> Drop for Conveyor<T> {
    fn drop(&mut self) {
        let mut state = lock(&self.0.state);
        state.is_abandoned = true;
        state.items.clear();
        self.0.drained.notify_one();
    }
}

impl<T> Feed<T> {
    /// Adds an item, then waits for room. It fails if nobody wants any more.
    pub fn put(&self, units: Range<u64>, bytes: u64, value: T) -> Result<()> {
        let shared = &*self.0;
        let mut state = lock(&shared.state);
        (state.made, state.bytes) = (units.end, state.bytes + bytes);
        state.items.push_back(Item {
            untaken: units.end - units.start,
            units,
            bytes,
            value: Arc::new(value),
        });
        shared.added.notify_all();
        let is_full = |state: &mut State<T>| {
            state.bytes >= shared.capacity && state.needed <= state.made && !state.is_abandoned
        };
        if unpoison(shared.drained.wait_while(state, is_full)).is_abandoned {
            Err(Error::interrupted())
        } else {
            Ok(())
        }
    }
}

impl<T> Drop for Feed<T> {
    fn drop(&mut self) {
        lock(&self.0.state).ending.get_or_insert_with(|| Err(Error::data("its reader failed")));
        self.0.added.notify_all();
    }
}
