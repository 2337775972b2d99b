//! Signals. The first SIGINT, SIGTERM or SIGHUP asks the command to stop, and a second ends it at once. Either way it
//! dies of the signal in the end, since a shell stops a loop only for a child that did.

use crate::Result;
use crate::store::storage::system::is_signal_ignored;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;
use signal_hook::low_level::{emulate_default_handler, exit};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};
use std::thread::{Builder, sleep};
use std::time::{Duration, Instant};

/// The time that a command with nothing to save is given to stop by itself.
const GRACE: Duration = Duration::from_millis(1500);

/// The time within which two signals count as one. `timeout` signals a command, and then its whole group.
const ECHO: Duration = Duration::from_millis(50);

/// The flag that a signal sets to ask the command to stop.
pub static STOP: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// The number of the latest signal that asked the command to stop, or 0.
static RECEIVED: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

static HAS_FILES: AtomicBool = AtomicBool::new(false);

pub fn install() -> Result<()> {
    // Whoever started the command with a signal ignored, as `nohup` does, wants it to outlive that signal.
    let stopping: Vec<i32> =
        [SIGINT, SIGTERM, SIGHUP].into_iter().filter(|signal| !is_signal_ignored(*signal)).collect();
    for &signal in &stopping {
        signal_hook::flag::register_usize(signal, RECEIVED.clone(), signal as usize)?;
        signal_hook::flag::register(signal, STOP.clone())?;
    }
    // With any handler, passing a limit on file sizes is an error rather than sudden death.
    signal_hook::flag::register(SIGXFSZ, Arc::default())?;
    let signals = Signals::new(stopping)?;
    Builder::new().name("signals".into()).spawn(|| watch(signals))?;
    Ok(())
}

/// Runs `work`, and gives it all the time that it needs to save or remove its files after a signal.
pub fn with_files<T>(work: impl FnOnce() -> T) -> T {
    HAS_FILES.store(true, SeqCst);
    let result = work();
    HAS_FILES.store(false, SeqCst);
    result
}

/// Returns the status that a shell gives a command which has died of the signal that was received.
pub fn interrupted_status() -> u8 {
    128 + RECEIVED.load(SeqCst) as u8
}

/// Ends the process by the signal that has asked it to stop, if one has.
pub fn die_if_signalled() {
    let signal = RECEIVED.load(SeqCst) as i32;
    if signal == 0 {
        return;
    }
    // The first process of a container cannot die of its own signal.
    if std::process::id() != 1 {
        let _ = emulate_default_handler(signal);
    }
    exit(interrupted_status().into());
}

fn watch(mut signals: Signals) {
    signals.forever().next();
    sleep(ECHO);
    signals.pending().for_each(drop);
    let mut since = Instant::now();
    // A terminal that closes sends SIGHUP, and so does its shell, so a second one is no sign of impatience.
    while signals.pending().all(|signal| signal == SIGHUP) && since.elapsed() < GRACE {
        sleep(ECHO / 10);
        if HAS_FILES.load(SeqCst) {
            since = Instant::now();
        }
    }
    die_if_signalled();
}
