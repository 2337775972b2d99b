//! Rank 0's loop over passes.

use super::comm::Link;
use super::worker::{Destination, Effort, Order, Player};
use crate::board::BoardInfo;
use crate::cost::{Machine, Workload};
use crate::error::{Error, Result};
use crate::format::Target;
use crate::geometry::Edges;
use crate::pass::{Measures, Tally};
use crate::run::{Engine, Home, Job, Outcome, Position, Report, Run, Start, Stats, check_space, partial};
use crate::storage::folder_of;
use crate::sync::lock;
use std::path::Path;

pub(super) fn conduct(run: &Run, link: &Link) -> Result<Report> {
    refuse_what_needs_one_process(run)?;
    let Start { job, work } = Start::new(run)?;
    let conducted = || {
        if job.request.start.edges == Edges::Grow {
            return Err(Error::usage(
                "--mpi needs a bounded board, and the edges are grow; give --size or --edges",
            ));
        }
        link.share(Some(&job.files.anchor))?;
        let player = Player::new(run, link, job.files.anchor.as_deref(), Some(&job.files.scratch))?;
        let mut conductor = Conductor { job: &job, link, player };
        let outcome = job.complete(work, |stats, begun| conductor.advance(stats, begun.position))?;
        link.share(Some(&None::<Order>))?;
        Ok((outcome, conductor.player.leave()?))
    };
    let (outcome, efforts) = conducted().map_err(|error| job.abandon(error))?;
    Ok(report(&job, &outcome, &efforts))
}

fn refuse_what_needs_one_process(run: &Run) -> Result<()> {
    let target = run.output.as_ref().map(|output| output.resolve()).transpose()?;
    let obstacles = [
        (run.input.is_pipe(), "read a pipe, which only one rank would see"),
        (
            target.as_ref().is_some_and(|target| target.file().is_none()),
            "write a pipe, which would take every row through one rank",
        ),
        (
            target.is_some_and(|target| target.format.gzip || !target.format.is_container()),
            "write text or gzip; write a .board and convert that",
        ),
        (run.in_place, "run --in-place; its bands are in scratch folders, so give -o"),
        (run.region.is_some(), "take a --region; a light cone needs only one process"),
        (run.engine == Some(Engine::HashLife), "use hashlife, which runs in one process"),
    ];
    obstacles
        .into_iter()
        .find(|(is_met, _)| *is_met)
        .map_or(Ok(()), |(_, what)| Err(Error::usage(format!("--mpi cannot {what}"))))
}

fn report(job: &Job<'_>, outcome: &Outcome, efforts: &[Effort]) -> Report {
    let meter = &job.storage.meter;
    let ranks = efforts.len() as f64;
    for effort in efforts {
        meter.bytes_read.add(effort.bytes[0]);
        meter.bytes_written.add(effort.bytes[1]);
        meter.words_stepped.add(effort.words_stepped);
        lock(&job.account)
            .seconds
            .iter_mut()
            .zip(effort.seconds)
            .for_each(|(sum, time)| *sum += time / ranks);
    }
    let mut report = job.report(outcome);
    report.ranks = efforts.len() as u64;
    report.halo_messages = efforts.iter().map(|effort| effort.halos).sum();
    report.timing.halo_wait = efforts.iter().map(|effort| effort.halo_wait / ranks).sum();
    report.peak_memory = efforts.iter().map(|effort| effort.peak_memory).max().unwrap_or(0);
    report
}

struct Conductor<'a> {
    job: &'a Job<'a>,
    link: &'a Link,
    player: Player<'a>,
}

impl Conductor<'_> {
    fn advance(&mut self, stats: &Stats<'_>, mut position: Position) -> Result<(Position, Outcome)> {
        let job = self.job;
        let ranks = self.link.ranks();
        let is_saved = job.checkpoints() || job.has_checkpoint();
        match position.home {
            Home::Bands { ranks: then, .. } if then != ranks => {
                return Err(Error::refused(format!(
                    "the checkpoint was made by {then} ranks, and there are {ranks}"
                )));
            }
            Home::Input if job.has_checkpoint() => job.save(stats, &position, None, None)?,
            Home::Input | Home::Bands { .. } => {}
            _ => {
                return Err(Error::refused(
                    "the checkpoint was made by one process; resume it without --mpi",
                ));
            }
        }
        let output = job.target.as_ref().and_then(Target::file).map(partial);
        if let Some(path) = &output {
            job.storage.remove(path)?;
            check_space(
                folder_of(path),
                job.output_bytes(position.info.size),
                "the output",
                "free some, or write elsewhere",
            )?;
        }
        loop {
            let info = position.info;
            let left = position.end - position.info.generation;
            let k = self.choose_k(&info, job.until_snapshot(info.generation, left))?;
            let measures = stats.measures(&position.ledger, &info, k);
            let after = BoardInfo { generation: info.generation + k, ..info };
            let is_last = k == 0
                || k == left
                    && !stats.is_watching(&position.ledger)
                    && job.snapshot_at(after.generation).is_none();
            let slot = if let Home::Bands { slot, .. } = position.home { 1 - slot } else { 0 };
            let tally = if is_last {
                self.write(&position, k, measures, output.as_deref(), true)?
            } else {
                self.order(&position, k, measures, Destination::Scratch { slot, is_synced: is_saved })?
            };
            position.end = stats.absorb(&mut position.ledger, &info, k, &tally)?.unwrap_or(position.end);
            if is_last {
                let outcome = Outcome { info: after, summary: tally.summary, period: position.ledger.period };
                return Ok((position, outcome));
            }
            // A pass that went beyond the end is made again, shorter.
            if after.generation <= position.end {
                (position.info, position.home) = (after, Home::Bands { slot, ranks });
                if let Some([finished, name]) = job.snapshot_at(after.generation) {
                    self.write(&position, 0, Measures::default(), Some(&finished), false)?;
                    job.replace(&finished, &name)?;
                }
            }
            if is_saved {
                job.save(stats, &position, None, None)?;
            }
        }
    }

    fn choose_k(&self, info: &BoardInfo, left: u64) -> Result<u64> {
        let run = self.job.run;
        let work = Workload { ranks: self.link.ranks(), may_reside: false, ..Workload::new(run, info, left) };
        run.k.map_or_else(|| work.best_k(&Machine::typical(run.kernel, &info.rule)), Ok).map(|k| k.min(left))
    }

    /// A pass that summarises the board, and may write it to a shared file.
    fn write(
        &mut self,
        position: &Position,
        k: u64,
        measures: Measures,
        path: Option<&Path>,
        has_receipt: bool,
    ) -> Result<Tally> {
        let storage = &self.job.storage;
        path.iter()
            .try_for_each(|path| storage.remove(path).and_then(|()| storage.overwrite(path, 0, &[])))?;
        let receipt = self.job.receipt(position.ledger.period).filter(|_| has_receipt);
        self.order(
            position,
            k,
            Measures { summary: true, ..measures },
            path.map_or(Destination::Nowhere, |path| Destination::Shared(path.into(), receipt)),
        )
    }

    fn order(&mut self, position: &Position, k: u64, measures: Measures, to: Destination) -> Result<Tally> {
        let job = self.job;
        let frame = position.info;
        let from = if let Home::Bands { slot, .. } = position.home { Some(slot) } else { None };
        let order = self
            .link
            .share(Some(&Some(Order { frame, k, measures, from, to })))?
            .ok_or_else(Error::interrupted)?;
        let updates = frame.size.cells() as f64 * k as f64;
        let tally = self
            .player
            .play(&order, &|share| job.progress(frame.generation, share * k as f64, share * updates))?;
        job.count_pass(k, updates);
        Ok(tally)
    }
}
