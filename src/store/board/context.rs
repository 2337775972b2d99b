//! What work on a board may use.

use crate::base::Meter;
use crate::step::pass::Resources;
use crate::store::storage::Storage;

/// The processor, the memory and the storage of one run.
#[derive(Clone)]
pub(crate) struct Context {
    pub resources: Resources,
    pub storage: Storage,
}

impl Context {
    pub fn meter(&self) -> &Meter {
        &self.storage.meter
    }
}
