//! What a user should know of a prediction: what it leaves out, and why it may not hold.

use super::forecast::Forecast;
use super::load::IDLE_SHARE;
use crate::base::Result;
use crate::run::Run;
use crate::run::engine::{Engine, hashlife_obstacle};
use bytesize::ByteSize;

impl Forecast {
    /// Returns notes on what the forecast of `run` leaves out.
    pub fn omissions(&self, run: &Run) -> Result<Vec<String>> {
        let Run { files, settings, .. } = run;
        let work = &self.work;
        let writes_text =
            files.resolved_output()?.is_some_and(|output| !output.encoding.format.is_container());
        let has_spare_threads = work.resources.threads.most() < settings.resources.threads.most();
        let omissions = [
            (
                self.may_leap(run),
                "A run that chooses its own k may use HashLife, which is often far faster. That cannot be predicted.",
            ),
            (
                work.is_watched,
                "The run may stop early, at a repeat. The times are for a board that never repeats.",
            ),
            (
                self.may_sleep,
                "With `auto`, a board that has wholly settled sleeps through the rest, which is far faster.",
            ),
            (writes_text, "The time that it takes to write text is left out."),
            (
                self.has_census,
                "The census is counted as one more reading of the board, and takes longer than that.",
            ),
            (files.resume, "The times are for the whole run, even if a checkpoint has part of it."),
            (has_spare_threads, "There are more threads than cores here, and those gain nothing."),
        ];
        Ok(omissions.into_iter().filter(|(applies, _)| *applies).map(|(_, note)| note.into()).collect())
    }

    /// Returns whether `run` could use HashLife, if it had no number for k.
    pub fn may_leap(&self, run: &Run) -> bool {
        run.settings.engine != Some(Engine::Stream)
            && hashlife_obstacle(&self.work.board, &self.goal).is_none()
    }

    /// Returns notes on why this machine's times, predicted or real, may not show what they are meant to.
    pub fn warnings(&self) -> Vec<String> {
        let share = self.machine.processor_share;
        let mut warnings = Vec::new();
        if share < IDLE_SHARE {
            warnings.push(format!(
                "The machine is busy: rowlife got only {:.0}% of the processor's time while it measured. \
                 On an idle one, computing may be {:.1} times as fast.",
                100.0 * share,
                1.0 / share
            ));
        }
        // A pass reads as much as it writes.
        let disk_rate = 2.0 / self.machine.disk_seconds(if self.work.is_cached { 0.0 } else { 1.0 }, 1.0);
        if let Some(limit) = self.work.io_limit.filter(|limit| *limit as f64 > disk_rate) {
            warnings.push(format!(
                "The cap of {}/s is above the disk's own rate, which is {}/s for reads and writes together, \
                 so it changes little or nothing.",
                ByteSize(limit).display().si(),
                ByteSize(disk_rate as u64).display().si()
            ));
        }
        warnings
    }
}

#[cfg(test)]
mod tests {
    use crate::{Input, Planner, Run, Size, Soup};

    #[test]
    fn a_busy_machine_and_a_cap_that_the_disk_cannot_reach_are_mentioned() {
        let run = Run::new(Input::soup(Soup::new(Size::new(64, 64), 0.5, 0).unwrap())).generations(1);
        let mut forecast = Planner::forecast_each(&[Planner::new(run)]).unwrap().remove(0);
        forecast.work.is_cached = false;
        (forecast.machine.read_rate, forecast.machine.write_rate) = (3e9, 1e9);
        let mut warnings = |share: f64, limit: u64| {
            (forecast.machine.processor_share, forecast.work.io_limit) = (share, Some(limit));
            forecast.warnings().join(" ")
        };
        assert_eq!(warnings(0.97, 1_400_000_000), "");
        let both = warnings(0.25, 1_600_000_000);
        assert!(
            ["only 25%", "4.0 times", "which is 1.5 GB/s"].iter().all(|words| both.contains(words)),
            "{both}"
        );
    }
}
