//! Bands over MPI. Each rank keeps a band of rows in its own scratch folder, and runs the ordinary pass.
//!
//! Rank 0 also leads. It owns the checks, the checkpoint and the statistics, and runs the ordinary driver, whose
//! executor tells every rank, itself included, what pass comes next.
//!
//! - [`leader`] is rank 0's run, and [`executor`] is that executor.
//! - [`worker`] is one rank's part of a pass, whose rows go to a [`band_output`].
//! - [`bands`] shares out the rows, and trades halos.
//! - [`messages`] are what the ranks say to each other, and [`comm`] is all the MPI.

mod band_output;
mod bands;
mod comm;
mod executor;
mod leader;
mod messages;
mod worker;

use crate::base::{Error, Result, Within};
use crate::run::{Report, Run};
use comm::Comm;
use leader::lead;
use std::panic::{AssertUnwindSafe, catch_unwind};
use worker::Worker;

impl Run {
    /// Carries out the run as one rank of an MPI job, every rank of which must call this with the same
    /// settings, though each may have its own scratch folder and resources. It starts and ends MPI, so it can
    /// be called only once. Rank 0 gets the report.
    ///
    /// A rank that returned an error, or panicked, would leave the others waiting for ever. So `on_failure` is told
    /// of it instead, and the whole job is aborted with the exit status that it returns.
    ///
    /// ```no_run
    /// use rowlife::{Input, Output, Run};
    /// let run = Run::new(Input::file("in.board")).generations(10_000).output(Output::file("out.board"));
    /// let report = run.execute_on_ranks(|error| {
    ///     eprintln!("error: {error}");
    ///     1
    /// })?;
    /// # Ok::<(), rowlife::Error>(())
    /// ```
    ///
    /// # Errors
    /// If MPI has been started before, or allows no threads.
    pub fn execute_on_ranks(&self, on_failure: impl FnOnce(&Error) -> i32) -> Result<Option<Report>> {
        let comm = Comm::start()?;
        let work = || match comm.rank() {
            0 => lead(self, &comm).map(Some),
            rank => Worker::follow(self, &comm).map(|()| None).within(format_args!("rank {rank}")),
        };
        // A panic must not unwind as far as `comm`, which would wait for the other ranks to end too.
        let panicked = |_| Err(Error::of_caller(format!("rank {} has panicked", comm.rank()).into()));
        let result = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(panicked);
        result.map_err(|error| comm.abort(catch_unwind(AssertUnwindSafe(|| on_failure(&error))).unwrap_or(1)))
    }
}
