//! Predictions, and the machine that they are for.

use super::units::{counted, metric, seconds};
use crate::{Estimate, Machine};
use sysinfo::{CpuRefreshKind, RefreshKind, System};

pub fn predicted_time(estimate: &Estimate) -> String {
    format!("{}{}", if estimate.is_upper_bound { "≤ " } else { "" }, seconds(estimate.seconds))
}

/// Describes this machine's processor, and its disk as measured.
pub fn machine_in_words(machine: &Machine) -> String {
    let system = System::new_with_specifics(RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing()));
    let brand = system.cpus().first().map(|cpu| cpu.brand().trim()).filter(|brand| !brand.is_empty());
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    format!(
        "{} of {}; the disk reads {} and writes {}",
        counted(cores as u64, "core", "cores"),
        brand.unwrap_or(std::env::consts::ARCH),
        metric(machine.read_rate, "B/s"),
        metric(machine.write_rate, "B/s"),
    )
}
