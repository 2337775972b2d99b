//! What the user should be told about an input.

use crate::sync::lock;
use std::fmt::Display;
use std::sync::{Arc, Mutex};

/// A list that its clones share, since the end of a pipe is seen only by the thread that reads the last rows.
#[derive(Clone, Default)]
pub(crate) struct Notes(Arc<Mutex<Vec<String>>>);

impl Notes {
    pub(super) fn add(&self, name: &str, note: impl Display) {
        lock(&self.0).push(format!("{name}: {note}"));
    }

    pub(super) fn extend(&self, other: &Self) {
        lock(&self.0).extend(other.so_far());
    }

    pub fn so_far(&self) -> Vec<String> {
        lock(&self.0).clone()
    }
}
