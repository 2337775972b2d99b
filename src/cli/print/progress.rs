//! Progress on standard error: a bar on a terminal, and an occasional line elsewhere.

use super::streams::tell;
use super::units::{metric, seconds};
use crate::cli::signals::with_files;
use crate::{Progress, Run};
use indicatif::{ProgressBar, ProgressStyle};
use std::io::IsTerminal;
use std::sync::Mutex;
use std::time::{Duration, Instant};

const STEPS: u64 = 1000;

/// The display of a run's progress. Dropping it clears its bar.
pub struct ProgressDisplay(Option<ProgressBar>);

impl ProgressDisplay {
    pub fn attach(run: Run, is_quiet: bool) -> (Run, Self) {
        if is_quiet {
            return (run, Self(None));
        }
        let style =
            ProgressStyle::with_template("{wide_bar} {msg}").unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = std::io::stderr().is_terminal().then(|| ProgressBar::new(STEPS).with_style(style));
        let display = Self(bar.clone());
        let started = Instant::now();
        let due = Duration::from_secs_f64(if bar.is_some() { 0.2 } else { 2.0 });
        let state = Mutex::new((due, Pace::default()));
        let listener = move |progress: Progress| {
            let now = started.elapsed();
            let Ok(mut state) = state.try_lock() else { return };
            let (due, pace) = &mut *state;
            let left = pace.seconds_left(now.as_secs_f64(), progress.fraction);
            if now < *due {
                return;
            }
            let mut line = format!("{:.0}%, generation {}", 100.0 * progress.fraction, progress.generation);
            if progress.cell_updates > 0.0 {
                line += &format!(
                    ", {}",
                    metric(progress.cell_updates / now.as_secs_f64(), " updates/s").replace("  ", " ")
                );
            }
            if let Some(left) = left {
                line += &format!(", {} left", seconds(left));
            }
            if let Some(bar) = &bar {
                bar.set_position((progress.fraction * STEPS as f64) as u64);
                bar.set_message(line);
                *due = now + Duration::from_millis(100);
            } else {
                tell(line);
                *due = now + now.min(Duration::from_secs(60));
            }
        };
        (run.on_progress(listener), display)
    }
}

/// Calls `work` with a run whose progress is on display. A signal then leaves the work time to save or remove
/// its files.
pub fn with_progress<T>(run: Run, is_quiet: bool, work: impl FnOnce(&Run) -> T) -> T {
    let (run, _display) = ProgressDisplay::attach(run, is_quiet);
    with_files(|| work(&run))
}

impl Drop for ProgressDisplay {
    fn drop(&mut self) {
        if let Some(bar) = &self.0 {
            bar.finish_and_clear();
        }
    }
}

/// The recent speed of a run. A soup's generations get many times cheaper as it settles, so the average of
/// the whole run would be far out.
#[derive(Default)]
struct Pace {
    /// Two earlier times, the older first, each with the share that was done by then.
    marks: Option<[(f64, f64); 2]>,
}

impl Pace {
    /// Estimates the seconds that remain, from the pace of about the last tenth of the time so far.
    fn seconds_left(&mut self, now: f64, done: f64) -> Option<f64> {
        let marks = self.marks.get_or_insert([(now, done); 2]);
        if now - marks[1].0 > (now / 10.0).max(1.0) {
            *marks = [marks[1], (now, done)];
        }
        let (then, done_then) = marks[0];
        (done > done_then).then(|| (now - then) * (1.0 - done) / (done - done_then))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_time_left_follows_a_run_that_gets_faster() {
        let done =
            |second: f64| if second <= 100.0 { second / 1000.0 } else { 0.1 + (second - 100.0) / 100.0 };
        let mut pace = Pace::default();
        let left: Vec<_> = (0..=150).map(f64::from).map(|now| pace.seconds_left(now, done(now))).collect();
        assert_eq!([left[100], left[150]].map(|left| left.unwrap().round()), [900.0, 40.0]);
    }
}
