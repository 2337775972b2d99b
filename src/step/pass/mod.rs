//! One pass: advancing a range of a source's rows by k generations, into a sink.
//!
//! A pass is a chain of k *stages*. Stage j keeps the last two rows of generation j. When another row arrives it has
//! three, from which it computes one row of generation j + 1 and hands that to the next stage. The 2k kept rows and
//! the arriving one are the *window*, and nothing else is remembered.
//!
//! ```text
//!            stage 0     stage 1     stage 2
//! y-4                                ########
//! y-3                    ########    ########--> sink
//! y-2        ########    ########--> ········
//! y-1        ########--> ········
//! y  source->········                # kept   · arriving
//! ```
//!
//! For speed, the work is cut up in three ways. Rows arrive in *batches*. Columns are cut into *strips*, which overlap
//! by a *halo*. Stages are taken in *groups*, and after each group the strips refill their halos from each other. The
//! unit of work is one strip of one batch, taken through one group.
//!
//! | To learn | Read |
//! |---|---|
//! | What a pass is given, and how it is started | [`spec`], [`resources`], [`run`] |
//! | How the work is cut up | [`layout`], [`strips`], [`geometry`] |
//! | What memory that takes | [`footprint`], [`memory`] |
//! | How one unit of work is done | [`window`], and then [`stepping`], which picks one of the next two |
//! | How every cell is stepped, or only what moves | [`stages`], [`patches`] |
//! | Where its rows come from and go | [`entering`], [`batch`], [`halos`], [`ports`], [`leaving`] |
//! | How it knows what moves | [`changes`] from group to group, and [`moving`] from pass to pass |
//! | How threads share the units | [`coordinator`], and then [`bands`] or [`wavefront`] with its [`schedule`] |
//! | What is counted on the way | [`tally`], [`own_cells`], [`effort`] |

mod bands;
mod batch;
mod changes;
mod coordinator;
mod effort;
mod entering;
mod footprint;
mod geometry;
mod halos;
mod layout;
mod leaving;
mod memory;
mod moving;
mod own_cells;
mod patches;
mod ports;
mod resources;
mod run;
mod schedule;
mod spec;
mod stages;
mod stepping;
mod strips;
mod tally;
#[cfg(test)]
mod tests;
mod wavefront;
mod window;

pub(crate) use effort::{CALM_ACTIVITY, DEEPEST_SWEPT, Effort, FINDING_SWEEPS, ash_activity};
pub(crate) use layout::Layout;
pub(crate) use memory::Workspace;
pub(crate) use moving::Moving;
pub(crate) use resources::{Resources, SHARING_SECONDS, Threads};
pub(crate) use run::run_pass;
pub(crate) use spec::PassSpec;
pub(crate) use tally::{GenerationTally, Measures, Scope, Tally};
