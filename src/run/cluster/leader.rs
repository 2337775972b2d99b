//! Rank 0's run.

use super::comm::Comm;
use super::executor::{RankExecutor, Ranks};
use super::messages::{Introduction, PassRequest};
use super::worker::Worker;
use crate::base::error::{Error, Result, first_fault};
use crate::base::geometry::Edges;
use crate::run::engine::Engine;
use crate::run::recovery::WorkingFiles;
use crate::run::{Execution, Report, Run};
use crate::store::format::Format;

pub(super) fn lead(run: &Run, comm: &Comm) -> Result<Report> {
    refuse_what_needs_one_process(run)?;
    let (mut execution, remaining) = Execution::start(run)?;
    if execution.first.edges == Edges::Grow {
        return Err(Error::usage(
            "`Run::execute_on_ranks` needs a bounded board, and the edges are grow; give `Input::size` or `Input::edges`",
        ));
    }
    let WorkingFiles { main_output, scratch, .. } = execution.recovery.files();
    let made_by = execution.recovery.scratch.made_by.clone();
    comm.share(Some(&Introduction {
        main_output: main_output.clone().map(Into::into),
        made_by: made_by.clone(),
    }))?;
    let mut worker =
        Worker::new(run, comm, WorkingFiles::new(main_output.as_deref(), Some(scratch))?, made_by)?;

    let outcome = execution.complete(remaining, |advance, recovery, position| {
        RankExecutor { advance, recovery, ranks: Ranks { comm, worker: &mut worker } }
            .advance_to_output(position)
    })?;
    comm.share(Some(&None::<PassRequest>))?;
    let ranks = worker.leave()?;

    let mut usage = execution.context.meter().usage();
    for rank in &ranks {
        usage.add_rank(&rank.usage, ranks.len());
    }
    Ok(Report {
        ranks: ranks.len() as u64,
        halo_messages: ranks.iter().map(|rank| rank.halos_sent).sum(),
        peak_memory: ranks.iter().map(|rank| rank.peak_memory).max().unwrap_or(0),
        ..execution.report(&outcome, usage)
    })
}

fn refuse_what_needs_one_process(run: &Run) -> Result<()> {
    let output = run.files.resolved_output()?;
    let is_pipe = output.as_ref().is_some_and(|output| output.file().is_none());
    let format = output.map_or(Format::BOARD, |output| output.encoding.format);
    first_fault([
        (run.input.is_pipe(), "`Run::execute_on_ranks` cannot read a pipe, which only one rank would see"),
        (is_pipe, "`Run::execute_on_ranks` cannot write a pipe, which would take every row through one rank"),
        (run.files.recipient().is_some(), "`Run::execute_on_ranks` cannot give its rows to memory or a sink"),
        (
            format.gzip || !format.is_container(),
            "`Run::execute_on_ranks` cannot write text or gzip; write a .board and convert that",
        ),
        (
            run.files.in_place,
            "`Run::execute_on_ranks` cannot run `Run::in_place`; its bands are in scratch folders, so give `Run::output`",
        ),
        (
            run.goal.region.is_some(),
            "`Run::execute_on_ranks` cannot take a `Run::region`; a light cone needs only one process",
        ),
        (
            run.settings.engine == Some(Engine::HashLife),
            "`Run::execute_on_ranks` cannot use hashlife, which runs in one process",
        ),
    ])
}
