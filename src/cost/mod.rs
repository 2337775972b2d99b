//! Predicting what a run costs, and so choosing k. `notes/choosing-k.md` explains the model.

mod model;

pub use model::{Estimate, Machine};
pub(crate) use model::{Workload, even_k};
