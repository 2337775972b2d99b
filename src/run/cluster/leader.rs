//! Rank 0's run.

use super::comm::Comm;
use super::executor::{RankExecutor, Ranks};
use super::messages::{Introduction, PassRequest};
use super::worker::Worker;
use crate::base::{Edges, Result, reject_if};
use crate::run::engine::Engine;
use crate::run::execution::Execution;
use crate::run::recovery::WorkingFiles;
use crate::run::{Report, Run};
use crate::store::format::Format;

pub(super) fn lead(run: &Run, comm: &Comm) -> Result<Report> {
    refuse_what_needs_one_process(run)?;
    let (mut execution, remaining) = Execution::start(run, Some(comm.ranks()))?;
    let recovery = &execution.start.recovery;
    reject_if!(recovery.input.info.edges == Edges::Grow,
        Mpi " needs a bounded board, and the edges are grow"; "give " Size " or " Edges);
    let WorkingFiles { main_output, scratch, .. } = recovery.files();
    let made_by = recovery.scratch.made_by.clone();
    comm.share(Some(&Introduction {
        main_output: main_output.clone().map(Into::into),
        made_by: made_by.clone(),
    }))?;
    let mut worker =
        Worker::new(run, comm, WorkingFiles::new(main_output.as_deref(), Some(scratch))?, made_by)?;

    let outcome = execution.complete(remaining, |advance, recovery, store, position| {
        RankExecutor { advance, recovery, store, ranks: Ranks { comm, worker: &mut worker } }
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
    reject_if!(run.input.is_pipe(), Mpi " cannot read a pipe, which only one rank would see");
    reject_if!(is_pipe, Mpi " cannot write a pipe, which would take every row through one rank");
    reject_if!(run.files.recipient().is_some(), Mpi " cannot give its rows to memory or a sink");
    reject_if!(
        format.gzip || !format.is_container(),
        Mpi " cannot write text or gzip"; "write a .board and convert that"
    );
    reject_if!(run.files.census.is_some(), Mpi " cannot take a " Census; "count the objects of its output afterwards");
    reject_if!(run.files.in_place, Mpi " cannot run " InPlace; "its bands are in scratch folders, so give " Output);
    reject_if!(run.goal.region.is_some(), Mpi " cannot take a " Region; "a light cone needs only one process");
    reject_if!(run.settings.engine == Some(Engine::HashLife), Mpi " cannot use hashlife, which runs in one process");
    Ok(())
}
