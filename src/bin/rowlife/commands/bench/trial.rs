//! One of the runs that are compared.

use rowlife::codec::RowCodec;
use rowlife::{IoMethod, Kernel, Report};
use std::sync::Arc;

/// One way of running, and its repeats from fastest to slowest.
pub struct Trial {
    pub codec: Arc<dyn RowCodec>,
    pub io: IoMethod,
    pub kernel: Kernel,
    pub threads: Option<usize>,
    pub k: u64,
    pub reports: Vec<Report>,
}

impl Trial {
    pub fn median(&self) -> &Report {
        &self.reports[self.reports.len() / 2]
    }

    /// Everything that sets it apart, except k.
    pub fn settings(&self) -> [String; 4] {
        [
            self.codec.name().into(),
            self.io.to_string(),
            self.kernel.to_string(),
            self.median().threads.to_string(),
        ]
    }
}
