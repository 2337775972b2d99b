//! Progress on standard error: a bar on a terminal, and an occasional line elsewhere.

use super::streams::tell;
use super::units::{metric, seconds};
use crate::cli::signals::with_files;
use crate::{Progress, Run};
use indicatif::{ProgressBar, ProgressStyle};
use std::io::IsTerminal;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

const STEPS: u64 = 1000;

/// A function that is told the share of the work that is done, the cell updates so far, and how to say where the work has
/// got to.
pub trait ShowProgress: Fn(f64, f64, &dyn Fn() -> String) + Send + Sync + 'static {}

impl<F: Fn(f64, f64, &dyn Fn() -> String) + Send + Sync + 'static> ShowProgress for F {}

/// The display of some work's progress, unless that is to be quiet. Dropping it clears its bar.
pub struct ProgressDisplay(Option<Arc<Display>>);

struct Display {
    bar: Option<ProgressBar>,
    started: Instant,
    /// The time at which the display is next brought up to date, and the pace of the work.
    state: Mutex<(Duration, Pace)>,
}

impl ProgressDisplay {
    pub fn new(is_quiet: bool) -> Self {
        let style =
            ProgressStyle::with_template("{wide_bar} {msg}").unwrap_or_else(|_| ProgressStyle::default_bar());
        Self((!is_quiet).then(|| {
            let bar = std::io::stderr().is_terminal().then(|| ProgressBar::new(STEPS).with_style(style));
            let due = Duration::from_secs_f64(if bar.is_some() { 0.2 } else { 2.0 });
            Arc::new(Display { bar, started: Instant::now(), state: Mutex::new((due, Pace::default())) })
        }))
    }

    /// Returns a run that shows its progress, and the display.
    pub fn attach(run: Run, is_quiet: bool) -> (Run, Self) {
        let display = Self::new(is_quiet);
        if is_quiet {
            return (run, display);
        }
        let show = display.listener();
        let listener = move |Progress { generation, fraction, cell_updates }| {
            show(fraction, cell_updates, &|| format!("generation {generation}"));
        };
        (run.on_progress(listener), display)
    }

    pub fn listener(&self) -> impl ShowProgress + use<> {
        let display = self.0.clone();
        move |fraction, cell_updates, place: &dyn Fn() -> String| {
            display.iter().for_each(|display| display.show(fraction, cell_updates, place));
        }
    }
}

impl Display {
    fn show(&self, fraction: f64, cell_updates: f64, place: &dyn Fn() -> String) {
        let now = self.started.elapsed();
        let Ok(mut state) = self.state.try_lock() else { return };
        let (due, pace) = &mut *state;
        let left = pace.seconds_left(now.as_secs_f64(), fraction);
        if now < *due {
            return;
        }
        let mut line = format!("{:.0}%, {}", 100.0 * fraction, place());
        if cell_updates > 0.0 {
            line += &format!(", {}", metric(cell_updates / now.as_secs_f64(), " updates/s"));
        }
        if let Some(left) = left {
            line += &format!(", {} left", seconds(left));
        }
        if let Some(bar) = &self.bar {
            bar.set_position((fraction * STEPS as f64) as u64);
            bar.set_message(line);
            *due = now + Duration::from_millis(100);
        } else {
            tell(line);
            *due = now + now.min(Duration::from_secs(60));
        }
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
        if let Some(bar) = self.0.as_ref().and_then(|display| display.bar.as_ref()) {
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
