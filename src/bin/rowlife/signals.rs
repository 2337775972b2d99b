//! Signals.

use rowlife::Result;
use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, LazyLock};

/// Set by SIGINT and SIGTERM.
pub static STOP: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

pub fn install() -> Result<()> {
    stop_on_signal(&STOP)?;
    // With any handler, passing a limit on file sizes is an error rather than sudden death.
    signal_hook::flag::register(SIGXFSZ, Arc::default())?;
    Ok(())
}

/// Has SIGINT and SIGTERM set a flag.
pub fn stop_on_signal(flag: &Arc<AtomicBool>) -> Result<()> {
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, flag.clone())?;
    }
    Ok(())
}
