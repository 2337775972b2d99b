//! A rule, made ready for one kernel.

use super::check::Truth;
#[cfg(target_arch = "x86_64")]
use super::jit::{JitCounts, JitTable};
use super::life::Life;
use super::multiplexers::{General, Isotropic};
use super::totalistic::Totalistic;
use super::{Circuit, CircuitOp};
use crate::base::{Neighbourhood, Rule};
use crate::step::kernel::simd::{Kernel, SimdOp, Vector};

/// The fastest circuit that computes a rule.
pub(crate) struct CompiledRule {
    rule: Rule,
    kernel: Kernel,
    circuit: AnyCircuit,
}

enum AnyCircuit {
    Life(Life),
    Totalistic(Totalistic),
    Isotropic(Isotropic),
    General(General),
    /// Machine code for a B/S rule. This and `JitTable` are made only for AVX-512.
    #[cfg(target_arch = "x86_64")]
    JitCounts(JitCounts),
    #[cfg(target_arch = "x86_64")]
    JitTable(JitTable),
}

impl CompiledRule {
    /// Chooses a circuit, and checks it on all 512 neighbourhoods. Machine code that fails the check gives way
    /// to a fixed circuit.
    pub fn new(rule: &Rule, kernel: Kernel) -> Self {
        #[cfg(target_arch = "x86_64")]
        if let Some(compiled) = Self::jit(rule, kernel).filter(Self::is_right) {
            return compiled;
        }
        let compiled = Self::fixed(rule, kernel);
        assert!(compiled.is_right(), "the {kernel} circuit for {rule} is wrong");
        compiled
    }

    /// Compiles the rule to machine code, if that would be faster and the system allows it.
    #[cfg(target_arch = "x86_64")]
    fn jit(rule: &Rule, kernel: Kernel) -> Option<Self> {
        if !kernel.is_avx512() || *rule == Rule::LIFE {
            return None;
        }
        let circuit = match rule.counts(Neighbourhood::Moore) {
            Some(counts) => AnyCircuit::JitCounts(JitCounts::new(&counts)?),
            None => AnyCircuit::JitTable(JitTable::new(rule)?),
        };
        Some(Self { rule: *rule, kernel, circuit })
    }

    /// Returns the smallest of the built-in circuits that can express the rule.
    fn fixed(rule: &Rule, kernel: Kernel) -> Self {
        let circuit = match rule.counts(Neighbourhood::Moore) {
            _ if *rule == Rule::LIFE => AnyCircuit::Life(Life),
            Some(counts) => AnyCircuit::Totalistic(Totalistic::new(counts)),
            None if rule.is_isotropic() => AnyCircuit::Isotropic(Isotropic::new(rule)),
            None => AnyCircuit::General(General::new(rule)),
        };
        Self { rule: *rule, kernel, circuit }
    }

    fn is_right(&self) -> bool {
        self.run(Truth) == self.rule
    }

    pub fn is_for(&self, rule: &Rule, kernel: Kernel) -> bool {
        self.rule == *rule && self.kernel == kernel
    }

    /// Returns the time that a generation of a rule takes, roughly, where Life's is 1.
    pub fn cost(rule: &Rule) -> f64 {
        match rule.counts(Neighbourhood::Moore) {
            _ if *rule == Rule::LIFE => 1.0,
            Some(_) => 2.0,
            None => 9.0,
        }
    }

    /// Runs `op` with this circuit, on its kernel's vectors.
    #[inline]
    pub(in crate::step::kernel) fn run<O: CircuitOp>(&self, op: O) -> O::Output {
        match &self.circuit {
            AnyCircuit::Life(circuit) => self.kernel.run(WithCircuit(circuit, op)),
            AnyCircuit::Totalistic(circuit) => self.kernel.run(WithCircuit(circuit, op)),
            AnyCircuit::Isotropic(circuit) => self.kernel.run(WithCircuit(circuit, op)),
            AnyCircuit::General(circuit) => self.kernel.run(WithCircuit(circuit, op)),
            #[cfg(target_arch = "x86_64")]
            AnyCircuit::JitCounts(circuit) => self.kernel.run_avx512(WithCircuit(circuit, op)),
            #[cfg(target_arch = "x86_64")]
            AnyCircuit::JitTable(circuit) => self.kernel.run_avx512(WithCircuit(circuit, op)),
        }
    }
}

struct WithCircuit<'a, C, O>(&'a C, O);

impl<C: Circuit, O: CircuitOp> SimdOp for WithCircuit<'_, C, O> {
    type Output = O::Output;

    #[inline(always)]
    fn run<V: Vector>(self) -> O::Output {
        self.1.run::<V, C>(self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// One or more for each circuit.
    fn rules() -> Vec<Rule> {
        let named = ["B3/S23", "B36/S23", "B0123478/S01234678", "B/S", "B2-a/S12", "B2/S34H"];
        let random = (0..20).map(|seed| {
            let mut rng = fastrand::Rng::with_seed(seed);
            let table: Vec<bool> = (0..512).map(|_| rng.bool()).collect();
            Rule::from_fn(|cells| table[cells])
        });
        named.iter().map(|name| name.parse().unwrap()).chain(random).collect()
    }

    #[test]
    fn the_fixed_circuits_are_right_on_every_kernel() {
        for kernel in Kernel::available() {
            for rule in rules() {
                assert_eq!(CompiledRule::fixed(&rule, kernel).run(Truth), rule, "{kernel}");
            }
        }
    }

    #[test]
    fn a_circuit_that_is_wrong_in_any_one_neighbourhood_fails_the_check() {
        for kernel in Kernel::available() {
            for wrong in 0..512 {
                let rule = Rule::from_fn(|cells| Rule::LIFE.next(cells) != (cells == wrong));
                assert!(!CompiledRule { rule, ..CompiledRule::fixed(&Rule::LIFE, kernel) }.is_right());
            }
        }
    }

    #[test]
    #[cfg(target_arch = "x86_64")]
    fn machine_code_is_used_with_avx512_for_every_rule_but_life() {
        for kernel in Kernel::available() {
            for rule in rules() {
                let circuit = CompiledRule::new(&rule, kernel).circuit;
                let is_jit = matches!(circuit, AnyCircuit::JitCounts(_) | AnyCircuit::JitTable(_));
                assert_eq!(is_jit, kernel.name() == "avx512" && rule != Rule::LIFE, "{rule} on {kernel}");
            }
        }
    }
}
