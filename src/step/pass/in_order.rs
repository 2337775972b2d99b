//! Making threads take turns.

use crate::base::error::{Error, Result};
use crate::base::threads::{lock, unpoison};
use std::ops::Range;
use std::sync::{Condvar, Mutex};

/// Lets threads through in the order of their rows.
pub(super) struct InOrder {
    /// The row whose turn it is, until the pass fails.
    next: Mutex<Option<u64>>,
    turned: Condvar,
}

impl InOrder {
    pub fn new(first: u64) -> Self {
        Self { next: Mutex::new(Some(first)), turned: Condvar::new() }
    }

    /// Does `work` once it has been done for all the rows above `rows`.
    pub fn in_turn(&self, rows: Range<u64>, work: impl FnOnce() -> Result<()>) -> Result<()> {
        let waiting = |next: &mut Option<u64>| next.is_some_and(|next| next != rows.start);
        let mut next = unpoison(self.turned.wait_while(lock(&self.next), waiting));
        let result = if next.is_some() { work() } else { Err(Error::interrupted()) };
        *next = result.is_ok().then_some(rows.end);
        self.turned.notify_all();
        result
    }

    /// Turns away every thread, now and later.
    pub fn close(&self) {
        *lock(&self.next) = None;
        self.turned.notify_all();
    }
}
