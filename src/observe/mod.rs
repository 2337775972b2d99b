//! Turns rows into answers: a count of objects, or a picture. It knows nothing of runs.

pub(crate) mod census;
pub(crate) mod picture;
