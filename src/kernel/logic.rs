//! A rule, made ready for one kernel.

use super::Kernel;
#[cfg(target_arch = "x86_64")]
use super::compiled::{CompiledCounts, CompiledTable};
use super::general::{General, Isotropic};
use super::life::Life;
use super::square::Square;
use super::sweep::{Step, Sweep};
use super::totalistic::Totalistic;
use crate::rule::{Neighbourhood, Rule};

/// The fastest circuit that computes a rule.
pub(crate) struct Logic {
    kernel: Kernel,
    circuit: AnyCircuit,
}

enum AnyCircuit {
    Life(Life),
    Totalistic(Totalistic),
    Isotropic(Isotropic),
    General(General),
    /// These two are made only for AVX-512.
    #[cfg(target_arch = "x86_64")]
    CompiledCounts(CompiledCounts),
    #[cfg(target_arch = "x86_64")]
    CompiledTable(CompiledTable),
}

/// Runs a job that is made from whichever circuit a logic has.
macro_rules! run {
    ($logic:expr, $circuit:ident => $job:expr) => {
        match &$logic.circuit {
            AnyCircuit::Life($circuit) => $logic.kernel.run($job),
            AnyCircuit::Totalistic($circuit) => $logic.kernel.run($job),
            AnyCircuit::Isotropic($circuit) => $logic.kernel.run($job),
            AnyCircuit::General($circuit) => $logic.kernel.run($job),
            // SAFETY: the logic's kernel is AVX-512, so the processor has that.
            #[cfg(target_arch = "x86_64")]
            AnyCircuit::CompiledCounts($circuit) => unsafe { super::avx512::run($job) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            AnyCircuit::CompiledTable($circuit) => unsafe { super::avx512::run($job) },
        }
    };
}

impl Logic {
    pub fn new(rule: &Rule, kernel: Kernel) -> Self {
        if *rule == Rule::LIFE {
            return Self { kernel, circuit: AnyCircuit::Life(Life) };
        }
        let counts = rule.counts(Neighbourhood::Moore);
        #[cfg(target_arch = "x86_64")]
        if kernel.0 == super::Isa::Avx512
            && let Some(circuit) = match &counts {
                Some(counts) => CompiledCounts::new(counts).map(AnyCircuit::CompiledCounts),
                None => CompiledTable::new(rule).map(AnyCircuit::CompiledTable),
            }
        {
            return Self { kernel, circuit };
        }
        let circuit = match counts {
            Some(counts) => AnyCircuit::Totalistic(Totalistic::new(counts)),
            None if rule.is_isotropic() => AnyCircuit::Isotropic(Isotropic::new(rule)),
            None => AnyCircuit::General(General::new(rule)),
        };
        Self { kernel, circuit }
    }

    /// The time that a generation of a rule takes, roughly, where Life's is 1.
    pub fn cost(rule: &Rule) -> f64 {
        match rule.counts(Neighbourhood::Moore) {
            _ if *rule == Rule::LIFE => 1.0,
            Some(_) => 2.0,
            None => 9.0,
        }
    }

    /// The tile must be made of this logic's kernel's vectors.
    pub(super) fn sweep(&self, step: Step<'_>) -> u64 {
        run!(self, circuit => Sweep(circuit, step))
    }

    /// Advances 32 rows of 32 cells, of which one more in from each side is spoilt by each generation.
    pub fn step_square(&self, rows: &mut [u32; 32], generations: u32) {
        run!(self, circuit => Square { circuit, rows, generations });
    }
}
