//! Locks and threads.

use crate::base::error::{Error, Result};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks a mutex. One that is poisoned is taken too, since the panic is already ending the run.
pub fn lock<T: ?Sized>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    unpoison(mutex.lock())
}

pub(crate) fn unpoison<T>(result: Result<T, PoisonError<T>>) -> T {
    result.unwrap_or_else(PoisonError::into_inner)
}

/// Starts a named thread that is not scoped.
pub(crate) fn spawn<T: Send + 'static>(
    name: &str,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<std::thread::JoinHandle<T>> {
    let thread = std::thread::Builder::new().name(name.into()).spawn(work);
    thread.map_err(|error| Error::from(error).within("cannot start a thread"))
}
