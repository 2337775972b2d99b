//! Populations by generation, and noticing when the board repeats.

use super::Run;
use super::files::partial;
use crate::board::BoardInfo;
use crate::error::{Error, Result};
use crate::geometry::Edges;
use crate::pass::{Measures, Tally};
use crate::storage::{Storage, WriteBehind};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::collections::VecDeque;
use std::io::Write;

/// What has been recorded so far, as a checkpoint keeps it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Ledger {
    /// The last generation that was looked at, and the last that was written.
    seen: Option<u64>,
    written: Option<u64>,
    /// The length of the CSV file.
    bytes: u64,
    /// The fingerprints of the last few generations, oldest first.
    recent: VecDeque<u64>,
    /// Once it is found.
    pub period: Option<u64>,
}

pub(crate) struct Stats<'a> {
    run: &'a Run,
    start: BoardInfo,
    file: Option<WriteBehind>,
}

impl<'a> Stats<'a> {
    /// Starts the file, or cuts it back to what `ledger` knows of.
    pub fn open(run: &'a Run, start: BoardInfo, storage: &Storage, ledger: &Ledger) -> Result<Self> {
        let path = run.stats.as_deref().map(partial);
        if let Some(path) =
            path.as_ref().filter(|path| path.metadata().map_or(0, |file| file.len()) < ledger.bytes)
        {
            return Err(Error::data(format!(
                "{} has lost lines since the checkpoint; start again with --force",
                path.display()
            )));
        }
        // These few bytes are not the I/O that a run accounts for, limits or does directly.
        let storage = Storage { disk: storage.disk.clone(), ..Storage::default() };
        let file = path.map(|path| WriteBehind::file(&storage, &path, ledger.bytes, false)).transpose()?;
        Ok(Self { run, start, file })
    }

    pub fn is_counting(&self) -> bool {
        self.run.stats.is_some() || self.run.on_population.is_some()
    }

    /// Whether any generation may still prove to be the last.
    pub fn is_watching(&self, ledger: &Ledger) -> bool {
        self.run.longest_period.is_some() && ledger.period.is_none()
    }

    pub fn wants(&self, generation: u64) -> bool {
        self.is_counting()
            && (generation == self.start.generation || generation.is_multiple_of(self.run.stats_every))
    }

    /// What a pass of `k` generations over `frame` must measure.
    pub fn measures(&self, ledger: &Ledger, frame: &BoardInfo, k: u64) -> Measures {
        let counted =
            |step| self.wants(frame.generation + step) && Some(frame.generation + step) > ledger.seen;
        let is_on = k > 0 && ledger.period.is_none();
        // Only the plane moves, so a bounded board need not start at a multiple of 64.
        let corner = if frame.edges == Edges::Grow { frame.origin } else { [0, 0] };
        Measures {
            populations: if is_on && self.is_counting() {
                (0..=k).map(counted).collect()
            } else {
                Vec::new()
            },
            fingerprints: (is_on && self.is_watching(ledger)).then_some(corner),
            ..Measures::default()
        }
    }

    /// Records a pass. If the board repeats, it stops there and returns that generation.
    pub fn absorb(
        &self,
        ledger: &mut Ledger,
        frame: &BoardInfo,
        k: u64,
        tally: &Tally,
    ) -> Result<Option<u64>> {
        if k == 0 || ledger.period.is_some() || !self.is_counting() && !self.is_watching(ledger) {
            return Ok(None);
        }
        let first = ledger.seen.map_or(frame.generation, |seen| seen + 1);
        let mut last_seen: FxHashMap<u64, u64> =
            ledger.recent.iter().rev().zip(1..).map(|(print, ago)| (*print, first - ago)).collect();
        let mut populations = Vec::new();
        let mut repeats_at = None;
        for generation in first..=frame.generation + k {
            let counts = tally.at((generation - frame.generation) as usize);
            ledger.seen = Some(generation);
            populations.extend(self.wants(generation).then_some((generation, counts.population.into())));
            if let Some(longest) = self.run.longest_period {
                let is_alive = frame.edges == Edges::Grow
                    && frame.rule.background_after(frame.background, generation - frame.generation);
                let print = counts.fingerprint ^ u64::from(is_alive);
                ledger.period = last_seen
                    .insert(print, generation)
                    .map(|then| generation - then)
                    .filter(|period| *period <= longest);
                ledger.recent.push_back(print);
                ledger.recent.drain(..ledger.recent.len().saturating_sub(longest as usize));
                if ledger.period.is_some() {
                    repeats_at = Some(generation);
                    break;
                }
            }
        }
        self.write(ledger, &populations)?;
        Ok(repeats_at)
    }

    /// Records the generations that have not been recorded yet.
    pub fn write(&self, ledger: &mut Ledger, populations: &[(u64, u128)]) -> Result<()> {
        let mut text =
            if ledger.bytes == 0 { b"generation,population,density\n".to_vec() } else { Vec::new() };
        for &(generation, population) in populations {
            if Some(generation) > ledger.written {
                ledger.written = Some(generation);
                writeln!(
                    text,
                    "{generation},{population},{}",
                    population as f64 / self.start.size.cells().max(1) as f64
                )?;
                self.run.on_population.iter().for_each(|listener| listener((generation, population)));
            }
        }
        ledger.bytes += if self.run.stats.is_some() { text.len() as u64 } else { 0 };
        self.file.as_ref().map_or(Ok(()), |file| file.append(text))
    }

    pub fn sync(&self) -> Result<()> {
        self.file.as_ref().map_or(Ok(()), WriteBehind::sync)
    }
}
