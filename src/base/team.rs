//! Running some threads until all have ended, and stopping all when one fails.

use crate::base::error::{Error, ErrorKind, Result, Within};
use crate::base::sync::{lock, unpoison};
use std::sync::Mutex;

/// What the threads share.
pub(crate) trait Failure: Sync {
    /// Wakes every thread that is waiting, and has each end soon.
    fn stop_all(&self);
}

/// Stops the others if a thread leaves by a panic, as in someone's codec.
struct StopOnPanic<'a>(&'a dyn Failure);

impl Drop for StopOnPanic<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.stop_all();
        }
    }
}

/// Gives each of `shares` to `work` on a thread of its own. The calling thread is one of them.
pub(crate) fn on_threads<T: Send>(
    mut shares: Vec<T>,
    shared: &dyn Failure,
    work: impl Fn(T) -> Result<()> + Sync,
) -> Result<()> {
    let failure = Mutex::new(None::<Error>);
    let note = |result: Result<()>| {
        let Err(error) = result else { return };
        // Threads that were only told to stop report an interruption, which is not the cause.
        let mut first = lock(&failure);
        if first.as_ref().is_none_or(|first| first.kind() == ErrorKind::Interrupted) {
            *first = Some(error);
        }
        drop(first);
        shared.stop_all();
    };
    let run = |share| {
        let _stop_on_panic = StopOnPanic(shared);
        note(work(share));
    };
    std::thread::scope(|scope| {
        let own = shares.pop();
        let start = |share| std::thread::Builder::new().spawn_scoped(scope, || run(share)).map(drop);
        note(shares.into_iter().try_for_each(start).within("cannot start a thread; lower `Run::threads`"));
        own.into_iter().for_each(run);
    });
    unpoison(failure.into_inner()).map_or(Ok(()), Err)
}
