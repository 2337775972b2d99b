//! The server behind `rowlife view`, and its page.

mod access;
mod api;
mod board;
pub mod http;
mod tabs;

pub use api::Viewer;
