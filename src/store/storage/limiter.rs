//! A cap on the rate of reads and writes together.

use crate::base::{Meter, POLL_INTERVAL, lock};
use std::sync::Mutex;
use std::time::{Duration, Instant};

/// The most idle time that may be made up for. It absorbs late wake-ups, and is too short to bank a burst.
const SLACK: Duration = Duration::from_millis(5);

#[derive(Default)]
pub(crate) struct Limiter {
    bytes_per_second: Option<u64>,
    /// The time at which the bytes so far will have been paid for.
    paid_until: Mutex<Option<Instant>>,
}

impl Limiter {
    pub fn new(bytes_per_second: Option<u64>) -> Self {
        Self { bytes_per_second, ..Self::default() }
    }

    /// Waits for as long as `bytes` should take. A cancelled run is let through, to save its work.
    pub(super) fn pass(&self, bytes: u64, meter: &Meter) {
        let Some(rate) = self.bytes_per_second else { return };
        let due = {
            let mut paid_until = lock(&self.paid_until);
            let now = Instant::now();
            let start = paid_until.map_or(now, |paid| paid.max(now - SLACK));
            *paid_until.insert(start + Duration::from_secs_f64(bytes as f64 / rate.max(1) as f64))
        };
        while let Some(wait) = due.checked_duration_since(Instant::now()).filter(|_| !meter.is_cancelled()) {
            std::thread::sleep(wait.min(POLL_INTERVAL));
        }
    }
}
