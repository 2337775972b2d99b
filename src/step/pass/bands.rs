//! Sharing a shallow pass among threads by bands of rows. With one thread, any pass is one band.
//!
//! Each thread has a [`Lane`], and takes the next band of a few batches. It fills its own window from the last batch
//! of the band above, the *seam*, which is read once for both. Finished batches wait for their turn to be appended.
//!
//! ```text
//! batch     0   1   2   3   4   5   6   7   8
//! thread A  ███████████         ·   ███████████
//! thread B          ·   ███████████             · fills the window
//! ```

use super::entering::Entering;
use super::lane::{Lane, Made};
use super::leaving::Reporter;
use super::memory::PassMemory;
use super::spec::Pass;
use crate::base::error::{Error, Result};
use crate::base::meter::Phase;
use crate::base::threads::{lock, on_threads, unpoison};
use crate::step::rows::{RowBuffer, WrappedReader};
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Condvar, Mutex, OnceLock};

/// The last batch of a band, which whoever needs it first reads.
type Seam<'a> = Arc<OnceLock<Result<Entering<'a>>>>;

struct Band<'a> {
    batches: Range<i64>,
    above: Option<Seam<'a>>,
    below: Option<Seam<'a>>,
}

struct Progress<'a> {
    /// The batches that no thread has taken, and the seam above them.
    untaken: Range<i64>,
    seam: Option<Seam<'a>>,
    /// The batches that wait for their turn.
    made: BTreeMap<i64, Made>,
    next_to_report: i64,
    /// Whoever has taken this is appending and reporting.
    reporter: Option<Reporter<'a>>,
    has_failed: bool,
}

struct Bands<'a> {
    pass: &'a Pass<'a>,
    band_batches: i64,
    progress: Mutex<Progress<'a>>,
    reported: Condvar,
}

pub(super) fn run<'a>(
    pass: &'a Pass<'a>,
    reader: &'a WrappedReader<'a>,
    memory: &'a mut PassMemory,
    reporter: Reporter<'a>,
    band_batches: i64,
) -> Result<()> {
    let (mut arena, pool) = memory.divide(pass.layout)?;
    let lanes = (0..pass.layout.threads)
        .map(|_| Lane::new(pass, reader, &mut arena, lock(pool).pop().unwrap_or_default()));
    let progress = Progress {
        untaken: pass.batches(),
        seam: None,
        made: BTreeMap::new(),
        next_to_report: pass.batches().start,
        reporter: Some(reporter),
        has_failed: false,
    };
    let bands = Bands { pass, band_batches, progress: Mutex::new(progress), reported: Condvar::new() };
    on_threads(
        lanes.collect(),
        || bands.stop_all(),
        |mut lane| {
            while let Some(band) = bands.take() {
                bands.run_band(&mut lane, band)?;
            }
            lock(pool).push(lane.buffers);
            Ok(())
        },
    )
}

impl Bands<'_> {
    fn stop_all(&self) {
        lock(&self.progress).has_failed = true;
        self.reported.notify_all();
    }
}

impl<'a> Bands<'a> {
    /// The next band, as soon as few enough batches are waiting.
    fn take(&self) -> Option<Band<'a>> {
        let most_waiting = self.band_batches.saturating_mul(self.pass.layout.bands_in_flight() - 1);
        let is_far_ahead = |progress: &mut Progress<'_>| {
            !progress.has_failed
                && !progress.untaken.is_empty()
                && progress.untaken.start - progress.next_to_report > most_waiting
        };
        let progress = lock(&self.progress);
        // That is the fault of storage only if someone is appending.
        let phase = if progress.reporter.is_none() { Phase::WriteWait } else { Phase::Compute };
        let mut progress =
            self.pass.meter.time(phase, || unpoison(self.reported.wait_while(progress, is_far_ahead)));
        let Range { start, end } = progress.untaken;
        if start == end || progress.has_failed {
            return None;
        }
        let batches = start..start.saturating_add(self.band_batches).min(end);
        progress.untaken.start = batches.end;
        let below = (batches.end < end && self.pass.spec.k > 0).then(Seam::default);
        let above = std::mem::replace(&mut progress.seam, below.clone());
        Some(Band { batches, above, below })
    }

    fn run_band(&self, lane: &mut Lane<'a>, Band { batches, above, below }: Band<'a>) -> Result<()> {
        if let Some(seam) = above {
            let batch = batches.start - 1;
            lane.fill_window(batch, read_seam(&seam, lane, batch)?)?;
        }
        for batch in batches.clone() {
            self.pass.meter.check()?;
            let made = match &below {
                Some(seam) if batch + 1 == batches.end => {
                    lane.make_from(batch, read_seam(seam, lane, batch)?)?
                }
                _ => lane.make(batch)?,
            };
            self.hand_in(batch, made)?;
        }
        Ok(())
    }

    /// Appends and reports every batch whose turn has come, unless another thread is doing that.
    fn hand_in(&self, batch: i64, made: Made) -> Result<()> {
        let mut progress = lock(&self.progress);
        if progress.has_failed {
            return Err(Error::interrupted());
        }
        progress.made.insert(batch, made);
        let Some(mut reporter) = progress.reporter.take() else { return Ok(()) };
        loop {
            let batch = progress.next_to_report;
            let Some(Made { parcels, tally }) = progress.made.remove(&batch) else { break };
            drop(progress);
            if let Some(sink) = self.pass.sink {
                self.pass.meter.time(Phase::WriteWait, || {
                    parcels.into_iter().try_for_each(|parcel| sink.append(parcel))
                })?;
            }
            reporter.report(batch, &tally)?;
            progress = lock(&self.progress);
            progress.next_to_report += 1;
            if self.pass.layout.threads > 1 {
                self.reported.notify_all();
            }
        }
        progress.reporter = Some(reporter);
        Ok(())
    }
}

fn read_seam<'s, 'a>(seam: &'s Seam<'a>, lane: &Lane<'a>, batch: i64) -> Result<&'s Entering<'a>> {
    seam.get_or_init(|| lane.read(batch, RowBuffer::default())).as_ref().map_err(Error::clone)
}
