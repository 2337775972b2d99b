//! What the model predicts.

/// The time, memory and disk that a run would take with one k.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// The generations in each pass, or in the deepest if the run chooses them.
    pub k: u64,
    /// Whether the run chooses each k itself, because [`Run::k`](crate::Run::k) is not set.
    pub is_auto: bool,
    /// The number of passes.
    pub passes: u64,
    /// The bytes that each rank sets aside from [`Run::memory`](crate::Run::memory). It may touch fewer.
    pub memory: u64,
    /// Whether the run would fit the memory that it is allowed. If not, `memory` is what it would need.
    pub fits_memory: bool,
    /// The most bytes on disk at once, beside the input.
    pub disk: f64,
    /// The number of bytes that are read and written, in all.
    pub io_bytes: f64,
    /// The number of bytes that each rank sends to its neighbours, in all.
    pub halo_bytes: f64,
    /// The cells stepped for each that is wanted.
    pub redundancy: f64,
    /// The time that computing would take alone.
    pub compute_seconds: f64,
    /// The part of `compute_seconds` that stepping takes, as against moving rows in and out of passes.
    pub stepping_seconds: f64,
    /// The time that reading and writing would take alone.
    pub io_seconds: f64,
    /// The time that sending halos would take.
    pub network_seconds: f64,
    /// The time that the run would take.
    pub seconds: f64,
    /// Whether the run may take much less time, as when nothing is known of what could be skipped.
    pub is_upper_bound: bool,
}

impl Estimate {
    /// Returns the time that moving the board through its passes would take alone: that of storage, or the
    /// processor's if that is more. Raising k pays while this is above `stepping_seconds`.
    pub fn moving_seconds(&self) -> f64 {
        self.io_seconds.max(self.compute_seconds - self.stepping_seconds)
    }

    /// Returns the estimate of doing these passes a number of `times`.
    pub(crate) fn repeated(self, times: u64) -> Self {
        let factor = times as f64;
        Self {
            passes: self.passes * times,
            io_bytes: self.io_bytes * factor,
            halo_bytes: self.halo_bytes * factor,
            compute_seconds: self.compute_seconds * factor,
            stepping_seconds: self.stepping_seconds * factor,
            io_seconds: self.io_seconds * factor,
            network_seconds: self.network_seconds * factor,
            seconds: self.seconds * factor,
            ..self
        }
    }

    /// Returns the estimate of these passes followed by the `later` ones.
    pub(crate) fn then(self, later: Self) -> Self {
        Self {
            k: self.k.max(later.k),
            is_auto: self.is_auto,
            passes: self.passes + later.passes,
            memory: self.memory.max(later.memory),
            fits_memory: self.fits_memory && later.fits_memory,
            disk: self.disk.max(later.disk),
            io_bytes: self.io_bytes + later.io_bytes,
            halo_bytes: self.halo_bytes + later.halo_bytes,
            redundancy: self.redundancy.max(later.redundancy),
            compute_seconds: self.compute_seconds + later.compute_seconds,
            stepping_seconds: self.stepping_seconds + later.stepping_seconds,
            io_seconds: self.io_seconds + later.io_seconds,
            network_seconds: self.network_seconds + later.network_seconds,
            seconds: self.seconds + later.seconds,
            is_upper_bound: self.is_upper_bound || later.is_upper_bound,
        }
    }
}
