//! Measuring this machine, by short runs.

use crate::board::BoardInfo;
use crate::cost::Machine;
use crate::error::{Result, Within};
use crate::format::{Input, Output};
use crate::geometry::{Edges, Size};
use crate::rows::Soup;
use crate::run::{Report, Run, Settings};
use crate::storage::system;
use std::path::Path;

/// Measures with a board's rule and width, and a run's kernel, codec and I/O method, on the disk of `folder`.
pub(super) fn measure(board: &BoardInfo, settings: &Settings, folder: &Path) -> Result<Machine> {
    let folder = tempfile::Builder::new().prefix("rowlife-").tempdir_in(folder).cannot("write in", folder)?;
    let probe = Probe { board, settings };
    let (per_generation, per_pass) = probe.time_stepping()?;
    let (written, read) = probe.write_and_read(folder.path())?;
    let coding =
        (written.timing.encode + read.timing.decode) * written.threads as f64 / written.size.cells() as f64;
    Ok(Machine {
        updates_per_second: 1.0 / per_generation,
        cells_per_second: 1.0 / (per_pass + coding),
        read_rate: read.bytes_read as f64 / read.seconds,
        write_rate: written.bytes_written as f64 / written.seconds,
    })
}

struct Probe<'a> {
    board: &'a BoardInfo,
    settings: &'a Settings,
}

impl Probe<'_> {
    /// The seconds that one thread spends on a cell for each generation, and for each pass.
    fn time_stepping(&self) -> Result<(f64, f64)> {
        // Narrow boards are slower, so the sample is as wide as the real one, up to several strips.
        let width = self.board.size.width.clamp(1, 1 << 17);
        let typical = Machine::typical(self.settings.resources.kernel, &self.board.rule);
        let size = Size::new(width, (typical.updates_per_second / 4000.0) as u64 / width.max(2048) + 64);
        let soup = self.soup(size)?.edges(Edges::wrapping(self.board.edges.wraps_x(), false));
        let median_time = |k: u64| -> Result<f64> {
            let run = self.run(soup.clone()).generations(k).k(k).threads(1);
            let mut times = [0.0; 3];
            for time in &mut times {
                let timing = run.execute()?.timing;
                *time = timing.decode + timing.compute + timing.encode;
            }
            times.sort_by(f64::total_cmp);
            Ok(times[1] / size.cells() as f64)
        };
        // Both are transposed once.
        let shallow = median_time(8)?;
        let deep = median_time(256)?;
        let per_generation = (deep - shallow).max(deep / 2.0) / (256.0 - 8.0);
        Ok((per_generation, (shallow - 8.0 * per_generation).max(0.0)))
    }

    /// The reports of writing a board and of reading it back, past the page cache.
    fn write_and_read(&self, folder: &Path) -> Result<(Report, Report)> {
        let codec = &self.settings.scratch.codec;
        let bytes = system::free_space(folder).map_or(u64::MAX, |free| free / 8).clamp(1 << 20, 256 << 20);
        let size = Size::new(1 << 16, bytes / codec.most_bytes(1 << 16, 1) + 1);
        let path = folder.join("sample.board");
        let output = Output::file(&path).codec(codec.clone());
        let written = self.run(self.soup(size)?).output(output).cold_cache(true).execute()?;
        let read = self.run(Input::file(&path).codec(codec.clone())).cold_cache(true).execute()?;
        Ok((written, read))
    }

    fn soup(&self, size: Size) -> Result<Input> {
        Ok(Input::soup(Soup::new(size, 0.5, 0)?).rule(self.board.rule))
    }

    fn run(&self, input: Input) -> Run {
        let Settings { resources, io, cancel, .. } = self.settings;
        Run::new(input).kernel(resources.kernel).io(*io).cancel_on(cancel.clone()).checkpoint_every(None)
    }
}
