//! The server behind `rowlife view`, and its page.

mod api;
pub mod http;

pub use api::Viewer;
