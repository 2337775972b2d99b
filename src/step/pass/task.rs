//! The units of work that threads share.

/// The steps of a batch, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Step {
    /// A task for each few rows.
    Read,
    /// Through a group of stages: a task for each strip.
    Advance(usize),
    /// A task for each few rows.
    Write,
    Report,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Task {
    pub batch: i64,
    pub step: Step,
    pub part: usize,
}
