//! Carrying out a run while the interpreter goes on.
//!
//! Python handles signals only on its main thread, and only when asked. So long work has a thread of its own, and the
//! calling thread wakes now and then to ask, and to call `progress`.

use super::exceptions::as_keyword;
use super::keywords::Call;
use crate::base::{Error, Result, Within, lock};
use crate::run::Run;
use crate::run::engine::Progress;
use pyo3::prelude::*;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

const WAKE_EVERY: Duration = Duration::from_millis(100);

impl Call<'_> {
    /// Calls `work` with the interpreter free. An exception from a signal's handler or from `progress`
    /// cancels the work, and is raised when the work has stopped.
    pub fn carry_out<T: Send>(
        self,
        py: Python<'_>,
        work: impl FnOnce(&Run) -> Result<T> + Send,
    ) -> PyResult<T> {
        let Self { run, progress, is_brief } = self;
        let tell =
            |fraction: f64| progress.iter().try_for_each(|progress| progress.call1((fraction,)).map(drop));
        let result = if is_brief { py.detach(|| work(&run))? } else { watch(py, run, work, &tell)? };
        tell(1.0)?;
        Ok(result)
    }
}

fn watch<T: Send>(
    py: Python<'_>,
    run: Run,
    work: impl FnOnce(&Run) -> Result<T> + Send,
    tell: &dyn Fn(f64) -> PyResult<()>,
) -> PyResult<T> {
    let done = Arc::new(Mutex::new(0.0_f64));
    let shared = done.clone();
    let run = &run.on_progress(move |Progress { fraction, .. }| {
        // Looking for a repeat can go back, which a progress bar should not.
        let mut done = lock(&shared);
        *done = done.max(fraction);
    });
    std::thread::scope(|scope| {
        let (running, ending) = mpsc::channel::<()>();
        let worker = std::thread::Builder::new().spawn_scoped(scope, move || {
            let _until_it_ends = running;
            work(run)
        });
        let worker = worker.within("cannot start a thread")?;
        let ending = Mutex::new(ending);
        let is_running = || lock(&ending).recv_timeout(WAKE_EVERY) == Err(mpsc::RecvTimeoutError::Timeout);

        let mut raised = None;
        while raised.is_none() && py.detach(is_running) {
            let fraction = *lock(&done);
            raised = py.check_signals().and_then(|()| tell(fraction)).err();
        }
        run.settings.cancel.store(raised.is_some(), SeqCst);
        let result = py.detach(|| worker.join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        match raised {
            Some(exception) => Err(with_outcome(py, exception, result.err())),
            None => Ok(result?),
        }
    })
}

/// Adds to an exception how the work ended, which says whether there is a checkpoint.
fn with_outcome(py: Python<'_>, exception: PyErr, error: Option<Error>) -> PyErr {
    let note = error.map_or("the work was finished".into(), |error| error.worded(as_keyword));
    // The exception matters more than its note.
    let _ = exception.value(py).call_method1("add_note", (format!("rowlife: {note}"),));
    exception
}
