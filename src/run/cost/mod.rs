//! Predicting what a run costs, and so choosing k. `notes/choosing-k.md` explains the model.

mod choose;
mod estimate;
mod machine;
mod model;

pub(crate) use choose::{KChooser, depths_up_to, even_k};
pub use estimate::Estimate;
pub use machine::Machine;
pub(crate) use machine::Skipping;
pub(crate) use model::{BitsPerCell, MOST_CACHED, Workload, pass_seconds};
