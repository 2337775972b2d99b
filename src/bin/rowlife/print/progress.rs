//! Progress on standard error: a bar on a terminal, and an occasional line elsewhere.

use super::streams::tell;
use super::units::{metric, seconds};
use indicatif::{ProgressBar, ProgressStyle};
use rowlife::{Progress, Run};
use std::io::IsTerminal;
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

const STEPS: u64 = 1000;

/// Clears its bar when it is dropped.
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
        let first = OnceLock::new();
        let due = Mutex::new(Duration::from_secs_f64(if bar.is_some() { 0.2 } else { 2.0 }));
        let listener = move |progress: Progress| {
            // A resumed run does not start from nothing.
            let &(then, done_then) = first.get_or_init(|| (started.elapsed(), progress.fraction));
            let now = started.elapsed();
            let Some(mut due) = due.try_lock().ok().filter(|due| now >= **due) else { return };
            let mut line = format!("{:.0}%, generation {}", 100.0 * progress.fraction, progress.generation);
            if progress.cell_updates > 0.0 {
                line += &format!(
                    ", {}",
                    metric(progress.cell_updates / now.as_secs_f64(), " updates/s").replace("  ", " ")
                );
            }
            if progress.fraction > done_then {
                let left =
                    (now - then).as_secs_f64() * (1.0 - progress.fraction) / (progress.fraction - done_then);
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

impl Drop for ProgressDisplay {
    fn drop(&mut self) {
        if let Some(bar) = &self.0 {
            bar.finish_and_clear();
        }
    }
}
