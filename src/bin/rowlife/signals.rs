//! Signals. The first SIGINT or SIGTERM asks the command to stop, and a second ends it at once.

use rowlife::Result;
use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;
use signal_hook::low_level::exit;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};
use std::thread::{Builder, sleep};
use std::time::{Duration, Instant};

/// The exit status of a command that a signal has stopped.
pub const INTERRUPTED: u8 = 130;

/// How long a command with nothing to save may take to stop of its own accord.
const GRACE: Duration = Duration::from_millis(1500);

/// Signals this close together count as one: `timeout` signals a command, and then its whole group.
const ECHO: Duration = Duration::from_millis(50);

/// Set by SIGINT and SIGTERM.
pub static STOP: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

static HAS_FILES: AtomicBool = AtomicBool::new(false);

pub fn install() -> Result<()> {
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, STOP.clone())?;
    }
    // With any handler, passing a limit on file sizes is an error rather than sudden death.
    signal_hook::flag::register(SIGXFSZ, Arc::default())?;
    let signals = Signals::new([SIGINT, SIGTERM])?;
    Builder::new().name("signals".into()).spawn(|| watch(signals))?;
    Ok(())
}

/// Does work that has files to save or remove when it is stopped, and is given the time for that.
pub fn with_files<T>(work: impl FnOnce() -> T) -> T {
    HAS_FILES.store(true, SeqCst);
    let result = work();
    HAS_FILES.store(false, SeqCst);
    result
}

fn watch(mut signals: Signals) {
    signals.forever().next();
    sleep(ECHO);
    signals.pending().for_each(drop);
    let mut since = Instant::now();
    while signals.pending().next().is_none() && since.elapsed() < GRACE {
        sleep(ECHO / 10);
        if HAS_FILES.load(SeqCst) {
            since = Instant::now();
        }
    }
    exit(INTERRUPTED.into());
}
