//! Bands over MPI. Each rank keeps a band of rows in its own scratch folder, and runs the ordinary pass.
//!
//! Rank 0 also conducts: it owns the checks, the checkpoint and the statistics, and tells every rank, itself
//! included, what pass comes next.
//!
//! - [`conductor`] is that loop.
//! - [`player`] is one rank's part of a pass.
//! - [`bands`] shares out the rows, and trades halos.
//! - [`link`] is all the MPI.

mod bands;
mod comm;
mod executor;
mod worker;

use crate::error::{Error, Result};
use crate::run::{Report, Run};
use comm::Link;
use worker::Player;

impl Run {
    /// Carries out the run as one rank of an MPI job, every rank of which must call this with the same
    /// settings, though each may have its own scratch folder and resources. It starts and ends MPI, so it can
    /// be called only once. Rank 0 gets the report.
    ///
    /// A rank that returned an error would leave the others waiting for ever. So `on_failure` is told of it
    /// instead, and the whole job is aborted with the exit status that it returns.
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
    /// If MPI has been started before.
    pub fn execute_on_ranks(&self, on_failure: impl FnOnce(&Error) -> i32) -> Result<Option<Report>> {
        let link = Link::start()?;
        let result = if link.rank() == 0 {
            executor::conduct(self, &link).map(Some)
        } else {
            let run = Run { on_progress: None, ..self.clone() };
            Player::follow(&run, &link)
                .map(|()| None)
                .map_err(|error| error.within(format_args!("rank {}", link.rank())))
        };
        result.map_err(|error| link.abort(on_failure(&error)))
    }
}
