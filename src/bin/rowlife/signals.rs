//! Signals.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, LazyLock};

/// Set by SIGINT and SIGTERM.
pub static STOP: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
