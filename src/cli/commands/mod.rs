//! A file for each subcommand.

pub mod bench;
pub mod census;
pub mod convert;
pub mod diff;
pub mod docs;
pub mod ensemble;
pub mod info;
pub mod new;
pub mod plan;
pub mod plot;
pub mod render;
pub mod run;
pub mod show;
pub mod verify;
pub mod view;
