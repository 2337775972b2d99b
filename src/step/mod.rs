//! Turns cells into later cells. It knows nothing of files.

pub(crate) mod ensemble;
pub(crate) mod hashlife;
pub(crate) mod kernel;
mod pages;
pub(crate) mod pass;
pub(crate) mod rows;
pub(crate) mod settled;
pub(crate) mod sparse;
