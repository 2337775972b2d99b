//! A rule, made ready for one kernel.

#[cfg(target_arch = "x86_64")]
use super::jit::{JitCounts, JitTable};
use super::life::Life;
use super::multiplexers::{General, Isotropic};
use super::totalistic::Totalistic;
use crate::kernel::simd::Kernel;
use crate::kernel::square::SquareStep;
use crate::kernel::tile::{Sweep, SweepArgs};
use crate::rule::{Neighbourhood, Rule};

/// The fastest circuit that computes a rule.
pub(crate) struct CompiledRule {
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
    JitCounts(JitCounts),
    #[cfg(target_arch = "x86_64")]
    JitTable(JitTable),
}

/// Runs a job that is made from whichever circuit a logic has.
macro_rules! run {
    ($logic:expr, $circuit:ident => $op:expr) => {
        match &$logic.circuit {
            AnyCircuit::Life($circuit) => $logic.kernel.run($op),
            AnyCircuit::Totalistic($circuit) => $logic.kernel.run($op),
            AnyCircuit::Isotropic($circuit) => $logic.kernel.run($op),
            AnyCircuit::General($circuit) => $logic.kernel.run($op),
            // SAFETY: the logic's kernel is AVX-512, so the processor has that.
            #[cfg(target_arch = "x86_64")]
            AnyCircuit::JitCounts($circuit) => unsafe { crate::kernel::simd::avx512::run($op) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            AnyCircuit::JitTable($circuit) => unsafe { crate::kernel::simd::avx512::run($op) },
        }
    };
}

impl CompiledRule {
    pub fn new(rule: &Rule, kernel: Kernel) -> Self {
        if *rule == Rule::LIFE {
            return Self { kernel, circuit: AnyCircuit::Life(Life) };
        }
        let counts = rule.counts(Neighbourhood::Moore);
        #[cfg(target_arch = "x86_64")]
        if kernel.is_avx512()
            && let Some(circuit) = match &counts {
                Some(counts) => JitCounts::new(counts).map(AnyCircuit::JitCounts),
                None => JitTable::new(rule).map(AnyCircuit::JitTable),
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
    pub(in crate::kernel) fn sweep(&self, step: SweepArgs<'_>) -> u64 {
        run!(self, circuit => Sweep(circuit, step))
    }

    /// Advances 32 rows of 32 cells, of which one more in from each side is spoilt by each generation.
    pub fn step_square(&self, rows: &mut [u32; 32], generations: u32) {
        run!(self, circuit => SquareStep { circuit, rows, generations });
    }
}
