//! Locks, and teams of threads that stop together.

use crate::base::{Error, ErrorKind, Result, Within, say};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{Builder, JoinHandle};

/// Locks a mutex, even a poisoned one, since the panic that poisoned it is already ending the run.
pub(crate) fn lock<T: ?Sized>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    unpoison(mutex.lock())
}

pub(crate) fn unpoison<T>(result: Result<T, PoisonError<T>>) -> T {
    result.unwrap_or_else(PoisonError::into_inner)
}

/// Starts a named thread, which the caller must join.
pub(crate) fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> Result<JoinHandle<()>> {
    Builder::new().name(name.into()).spawn(work).within("cannot start a thread")
}

/// A guard that calls a function if its thread panics, as a caller's own codec might.
struct OnPanic<F: Fn()>(F);

impl<F: Fn()> Drop for OnPanic<F> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0();
        }
    }
}

/// Runs `work` on each of `shares`, each on a thread of its own, and returns the first error. The calling thread takes
/// one share. If any thread fails or panics, `stop_all` is called, and must make the others end soon.
pub(crate) fn on_threads<T: Send>(
    mut shares: Vec<T>,
    stop_all: impl Fn() + Sync,
    work: impl Fn(T) -> Result<()> + Sync,
) -> Result<()> {
    let failure = Mutex::new(None::<Error>);
    let record = |result: Result<()>| {
        let Err(error) = result else { return };
        // Threads that were only told to stop report an interruption, which is not the cause.
        let mut first = lock(&failure);
        if first.as_ref().is_none_or(|first| first.kind() == ErrorKind::Interrupted) {
            *first = Some(error);
        }
        drop(first);
        stop_all();
    };
    let run = |share| {
        let _stop_on_panic = OnPanic(&stop_all);
        record(work(share));
    };
    std::thread::scope(|scope| {
        let own = shares.pop();
        let start = |share| Builder::new().spawn_scoped(scope, || run(share)).map(drop);
        let started = shares.into_iter().try_for_each(start).within("cannot start a thread");
        record(started.map_err(|error| error.followed_by(say!["; lower " Threads])));
        if let Some(share) = own {
            run(share);
        }
    });
    unpoison(failure.into_inner()).map_or(Ok(()), Err)
}
