//! Advancing a board.

mod frame;

pub(crate) use frame::Leg;
