//! What the user should be told about an input.

use crate::base::sync::lock;
use std::fmt::Display;
use std::sync::{Arc, Mutex};

/// A record that its clones share, since the end of a pipe is seen only by the thread that reads the last rows.
#[derive(Clone, Default)]
pub(crate) struct Notes(Arc<Mutex<Record>>);

#[derive(Default)]
struct Record {
    notes: Vec<String>,
    left_out: Option<String>,
}

impl Notes {
    pub(super) fn add(&self, name: &str, note: impl Display) {
        lock(&self.0).notes.push(format!("{name}: {note}"));
    }

    pub(super) fn extend(&self, other: &Self) {
        lock(&self.0).notes.extend(other.so_far());
    }

    pub fn so_far(&self) -> Vec<String> {
        lock(&self.0).notes.clone()
    }

    /// Records a part of the file that writing the board back would not restore.
    pub(super) fn leave_out(&self, part: impl Into<String>) {
        lock(&self.0).left_out.get_or_insert(part.into());
    }

    /// The first part of the file that writing the board back would not restore, such as "its second image".
    pub fn left_out(&self) -> Option<String> {
        lock(&self.0).left_out.clone()
    }
}
