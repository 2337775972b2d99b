//! What the user should be told about an input.

use crate::base::{Message, Wording, lock, say};
use std::sync::{Arc, Mutex};

/// The notes on an input. Clones share them, since only the thread that reads the last rows sees the end of a pipe.
#[derive(Clone, Default)]
pub(crate) struct Notes(Arc<Mutex<NoteList>>);

#[derive(Default)]
struct NoteList {
    notes: Vec<Message>,
    left_out: Option<String>,
}

impl Notes {
    /// Adds a note on the input called `name`.
    pub fn add(&self, name: &str, note: impl Into<Message>) {
        lock(&self.0).notes.push(say!["{name}: "(note)]);
    }

    pub fn extend(&self, other: &Self) {
        let more = lock(&other.0).notes.clone();
        lock(&self.0).notes.extend(more);
    }

    /// Returns the notes so far, in a front end's words.
    pub fn worded(&self, wording: Wording) -> Vec<String> {
        lock(&self.0).notes.iter().map(|note| note.worded(wording)).collect()
    }

    /// Records a part of the file that writing the board back would not restore.
    pub fn leave_out(&self, part: impl Into<String>) {
        lock(&self.0).left_out.get_or_insert(part.into());
    }

    /// Returns the first part of the file that writing the board back would not restore, such as "its second image".
    pub fn left_out(&self) -> Option<String> {
        lock(&self.0).left_out.clone()
    }
}
