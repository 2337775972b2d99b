//! Finding out whether other programs are taking the processor's time.

use crate::base::{Result, lock, on_threads};
use rustix::time::{ClockId, clock_gettime};
use std::sync::Mutex;
use std::time::{Duration, Instant};

/// The time for which the threads work. A scheduler favours a new thread for its first few milliseconds.
const SPIN_TIME: Duration = Duration::from_millis(30);

/// The share of the processor's time below which a machine counts as busy. One busy thread beside two of ours on two
/// cores leaves them three quarters at most.
pub(super) const IDLE_SHARE: f64 = 0.8;

/// Keeps `threads` threads at work for a moment, and returns the processor's time that they got, divided by the clock's.
pub(super) fn processor_share(threads: usize) -> Result<f64> {
    let shares = Mutex::new(0.0);
    on_threads(
        vec![(); threads],
        || {},
        |()| {
            let (start, before) = (Instant::now(), thread_seconds());
            while start.elapsed() < SPIN_TIME {}
            let share = (thread_seconds() - before) / start.elapsed().as_secs_f64();
            *lock(&shares) += share.min(1.0);
            Ok(())
        },
    )?;
    Ok(*lock(&shares) / threads as f64)
}

/// Returns the processor's time that this thread has had.
fn thread_seconds() -> f64 {
    let time = clock_gettime(ClockId::ThreadCPUTime);
    time.tv_sec as f64 + time.tv_nsec as f64 / 1e9
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn threads_that_outnumber_the_cores_get_only_a_share_of_the_time() {
        let cores = std::thread::available_parallelism().unwrap().get();
        let share = processor_share(8 * cores).unwrap();
        assert!(0.0 < share && share < IDLE_SHARE, "{share}");
    }
}
