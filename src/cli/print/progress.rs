//! Progress on standard error: a bar on a terminal, and an occasional line elsewhere.

use super::streams::tell;
use super::units::{grouped, metric, seconds};
use crate::base::{Pace, lock};
use crate::cli::signals::with_files;
use crate::run::engine::Task;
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
    /// The time at which the display is next brought up to date.
    due: Mutex<Duration>,
    /// The pace of work that does not measure its own.
    pace: Mutex<Pace>,
}

impl ProgressDisplay {
    pub fn new(is_quiet: bool) -> Self {
        let style = ProgressStyle::with_template("{wide_bar}\n{msg}")
            .unwrap_or_else(|_| ProgressStyle::default_bar());
        Self((!is_quiet).then(|| {
            let bar = std::io::stderr().is_terminal().then(|| ProgressBar::new(STEPS).with_style(style));
            let due = Mutex::new(Duration::from_secs_f64(if bar.is_some() { 0.2 } else { 2.0 }));
            Arc::new(Display { bar, started: Instant::now(), due, pace: Mutex::default() })
        }))
    }

    /// Returns a run that shows its progress, and the display.
    pub fn attach(run: Run, is_quiet: bool) -> (Run, Self) {
        let display = Self::new(is_quiet);
        let Some(shared) = display.0.clone() else { return (run, display) };
        let listener = move |progress: Progress| {
            shared.show_if_due(share_of(&progress), |elapsed| describe(&progress, elapsed));
        };
        (run.on_progress(listener), display)
    }

    pub fn listener(&self) -> impl ShowProgress + use<> {
        let display = self.0.clone();
        move |share, cell_updates, place: &dyn Fn() -> String| {
            let Some(display) = &display else { return };
            let pace = lock(&display.pace).per_second(display.started.elapsed().as_secs_f64(), share);
            display.show_if_due(share, |elapsed| {
                let left = pace.map(|pace| time_left((1.0 - share) / pace, false));
                listed([Some(percent(share)), Some(place()), update_rate(cell_updates, elapsed), left])
            });
        }
    }

    /// Returns a function that shows a share of the work and a line at once, for work that has few steps.
    pub fn announcer(&self) -> impl Fn(f64, String) + Send + Sync + use<> {
        let display = self.0.clone();
        move |share, line| {
            if let Some(display) = &display {
                display.show(share, line);
            }
        }
    }
}

impl Display {
    /// Shows the line that `describe` gives for the seconds so far, if it is time to.
    fn show_if_due(&self, share: f64, describe: impl FnOnce(f64) -> String) {
        let now = self.started.elapsed();
        let Some(mut due) = self.due.try_lock().ok().filter(|due| now >= **due) else { return };
        self.show(share, describe(now.as_secs_f64()));
        let wait =
            if self.bar.is_some() { Duration::from_millis(100) } else { now.min(Duration::from_secs(60)) };
        *due = now + wait;
    }

    fn show(&self, share: f64, line: String) {
        let Some(bar) = &self.bar else { return tell(line) };
        bar.set_position((share * STEPS as f64) as u64);
        bar.set_message(line);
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

/// Returns the share that is done of what the run is busy with: its generations, or else its last board.
fn share_of(progress: &Progress) -> f64 {
    match progress.task {
        Task::Counting(share) | Task::Copying(share) => share,
        Task::Advancing | Task::Pass { .. } => progress.fraction,
    }
}

/// Describes the progress of a run that has taken `elapsed` seconds.
fn describe(progress: &Progress, elapsed: f64) -> String {
    let is_advancing = matches!(progress.task, Task::Advancing | Task::Pass { .. });
    // Nobody can know how far a run is from its first repeat.
    let done = if progress.may_stop_early { "no repeat yet".into() } else { percent(share_of(progress)) };
    listed([
        Some(done),
        Some(place_in_words(progress.generation, progress.task)),
        update_rate(progress.cell_updates, elapsed).filter(|_| is_advancing),
        progress.seconds_left.map(|left| time_left(left, progress.may_stop_early)),
    ])
}

/// Says where a run is whose whole board has reached `generation`.
pub(super) fn place_in_words(generation: u64, task: Task) -> String {
    match task {
        Task::Pass { to, row, rows } if to > generation => {
            format!("generation {generation} to {to}, row {} of {}", grouped(row), grouped(rows))
        }
        Task::Counting(_) => format!("counting the objects of generation {generation}"),
        _ => format!("generation {generation}"),
    }
}

pub(super) fn time_left(left: f64, is_bound: bool) -> String {
    format!("{}{} left", if is_bound { "at most " } else { "" }, seconds(left))
}

fn percent(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
}

fn update_rate(cell_updates: f64, elapsed: f64) -> Option<String> {
    (cell_updates > 0.0).then(|| metric(cell_updates / elapsed, " updates/s"))
}

fn listed(parts: [Option<String>; 4]) -> String {
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_has_the_row_of_a_pass_and_calls_a_bound_a_bound() {
        let task = Task::Pass { to: 1000, row: 2500, rows: 10_000 };
        let progress = Progress { task, seconds_left: Some(30.0), ..Progress::new(0, 0.25, 2e12) };
        let place = "generation 0 to 1000, row 2,500 of 10,000, 200 G updates/s";
        assert_eq!(describe(&progress, 10.0), format!("25%, {place}, 30.0 s left"));
        assert_eq!(
            describe(&Progress { may_stop_early: true, ..progress }, 10.0),
            format!("no repeat yet, {place}, at most 30.0 s left")
        );
        assert_eq!(
            describe(&Progress { task: Task::Counting(0.5), generation: 1000, ..progress }, 10.0),
            "50%, counting the objects of generation 1000, 30.0 s left"
        );
    }
}
