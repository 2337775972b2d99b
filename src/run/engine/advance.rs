//! What both engines are given.

use super::goal::Goal;
use super::statistics::Statistics;
use super::work_log::WorkLog;
use crate::store::board::Context;

/// A goal, the means to reach it, and those who are told of the work.
pub(crate) struct Advance<'a> {
    pub goal: &'a Goal,
    /// The generations in each pass, if the user chose that.
    pub k: Option<u64>,
    pub context: &'a Context,
    pub statistics: Statistics<'a>,
    pub log: &'a WorkLog,
}
