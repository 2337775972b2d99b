//! A rule, made ready for one kernel.

use super::check::Check;
use super::column::{Circuit, CircuitOp};
use super::interpreter::Interpreter;
use super::jit::MachineCode;
use super::life::Life;
use crate::base::Rule;
use crate::step::kernel::simd::{Kernel, SimdOp, Vector};
use std::sync::{Arc, Mutex};

/// The number of compiled rules that the process keeps, besides those that are in use.
const KEPT_RULES: usize = 8;

/// The fastest circuit that computes a rule.
#[derive(Clone)]
pub(crate) struct CompiledRule {
    rule: Rule,
    kernel: Kernel,
    circuit: Arc<AnyCircuit>,
}

enum AnyCircuit {
    Life,
    MachineCode(MachineCode),
    Interpreter(Interpreter),
}

impl CompiledRule {
    /// Returns a circuit that has been checked on all 512 neighbourhoods. That takes a millisecond or two, unless the rule
    /// is in use or is one of the last few that were compiled.
    pub fn new(rule: &Rule, kernel: Kernel) -> Self {
        // Nothing waits for the lock, since a forked process may find it taken for good.
        static KEPT: Mutex<Vec<CompiledRule>> = Mutex::new(Vec::new());
        let is_wanted = |kept: &&Self| kept.rule == *rule && kept.kernel == kernel;
        KEPT.try_lock().ok().and_then(|kept| kept.iter().find(is_wanted).cloned()).unwrap_or_else(|| {
            let compiled = Self::compile(rule, kernel);
            if let Ok(mut kept) = KEPT.try_lock() {
                kept.push(compiled.clone());
                let older = ..kept.len().saturating_sub(KEPT_RULES);
                kept.extract_if(older, |old| Arc::strong_count(&old.circuit) == 1).for_each(drop);
            }
            compiled
        })
    }

    fn compile(rule: &Rule, kernel: Kernel) -> Self {
        let check = Check::of(rule);
        let checked = |circuit| {
            Some(Self { rule: *rule, kernel, circuit: Arc::new(circuit) }).filter(|made| made.run(&check))
        };
        let fastest = if *rule == Rule::LIFE {
            Some(AnyCircuit::Life)
        } else {
            MachineCode::new(rule, kernel).map(AnyCircuit::MachineCode)
        };
        fastest
            .and_then(checked)
            .or_else(|| checked(AnyCircuit::Interpreter(Interpreter::new(rule, kernel))))
            .unwrap_or_else(|| panic!("the {kernel} circuit for {rule} is wrong"))
    }

    /// Returns the time that a generation takes, roughly, where Life's is 1.
    pub fn cost(&self) -> f64 {
        match &*self.circuit {
            AnyCircuit::Life => 1.0,
            AnyCircuit::MachineCode(code) => code.cost,
            AnyCircuit::Interpreter(interpreter) => interpreter.cost(),
        }
    }

    /// Runs `op` with this circuit, on its kernel's vectors.
    #[inline]
    pub(in crate::step::kernel) fn run<O: CircuitOp>(&self, op: O) -> O::Output {
        match &*self.circuit {
            AnyCircuit::Life => self.kernel.run(WithCircuit(&Life, op)),
            AnyCircuit::MachineCode(code) => self.kernel.run(WithCircuit(code, op)),
            AnyCircuit::Interpreter(interpreter) => self.kernel.run(WithCircuit(interpreter, op)),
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
    use crate::step::kernel::circuit::sample_rules;

    #[test]
    fn life_has_its_own_circuit_and_any_other_rule_is_machine_code_on_every_kernel_with_vectors() {
        for kernel in Kernel::available() {
            assert!(matches!(*CompiledRule::new(&Rule::LIFE, kernel).circuit, AnyCircuit::Life), "{kernel}");
            for rule in sample_rules() {
                let is_code =
                    matches!(*CompiledRule::compile(&rule, kernel).circuit, AnyCircuit::MachineCode(_));
                assert_eq!(is_code, kernel != Kernel::PORTABLE, "{rule} on {kernel}");
            }
        }
    }

    /// Makes the system refuse this thread memory that is executable.
    #[cfg(all(target_os = "linux", target_arch = "x86_64"))]
    #[allow(unsafe_code)]
    fn deny_executable_memory() {
        use libc::*;
        let step = |code: u32, k: u32, jf: u8| sock_filter { code: code as u16, jt: 0, jf, k };
        let mut steps = [
            step(BPF_LD | BPF_W | BPF_ABS, 0, 0),
            step(BPF_JMP | BPF_JEQ, SYS_mprotect as u32, 3),
            // The third argument, which is the protection.
            step(BPF_LD | BPF_W | BPF_ABS, 32, 0),
            step(BPF_JMP | BPF_JSET, PROT_EXEC as u32, 1),
            step(BPF_RET, SECCOMP_RET_ERRNO | EACCES as u32, 0),
            step(BPF_RET, SECCOMP_RET_ALLOW, 0),
        ];
        let filter = sock_fprog { len: steps.len() as u16, filter: steps.as_mut_ptr() };
        // SAFETY: the filter is valid during the call.
        unsafe {
            assert_eq!(prctl(PR_SET_NO_NEW_PRIVS, 1_u64, 0_u64, 0_u64, 0_u64), 0);
            assert_eq!(prctl(PR_SET_SECCOMP, u64::from(SECCOMP_MODE_FILTER), &raw const filter), 0);
        }
    }

    #[test]
    #[cfg(all(target_os = "linux", target_arch = "x86_64"))]
    fn where_executable_memory_is_denied_the_gates_are_interpreted() {
        let denied = std::thread::spawn(|| {
            deny_executable_memory();
            CompiledRule::compile(&"B2/S34H".parse().unwrap(), Kernel::best())
        });
        assert!(matches!(*denied.join().unwrap().circuit, AnyCircuit::Interpreter(_)));
    }

    #[test]
    fn the_interpreter_is_right_on_every_kernel() {
        for kernel in Kernel::available() {
            for rule in sample_rules() {
                let interpreter = Interpreter::new(&rule, kernel);
                assert!(kernel.run(WithCircuit(&interpreter, &Check::of(&rule))), "{rule} on {kernel}");
            }
        }
    }

    #[test]
    fn a_circuit_that_is_wrong_in_any_one_neighbourhood_fails_the_check() {
        for wrong in 0..512 {
            let check = Check::of(&Rule::from_table(|cells| Rule::LIFE.next(cells) != (cells == wrong)));
            for kernel in Kernel::available() {
                assert!(!kernel.run(WithCircuit(&Life, &check)), "{wrong} on {kernel}");
            }
        }
    }

    #[test]
    fn a_rule_is_kept_for_as_long_as_it_is_in_use() {
        let compile = |rule: &Rule| CompiledRule::new(rule, Kernel::PORTABLE).circuit;
        // Another test may hold the lock, so there are several tries.
        assert!((0..20).any(|only| {
            let [used, unused] = [only, 511 - only].map(|only| Rule::from_table(|cells| cells == only));
            let (held, let_go) = (compile(&used), Arc::downgrade(&compile(&unused)));
            sample_rules().iter().for_each(|other| drop(compile(other)));
            Arc::ptr_eq(&held, &compile(&used)) && let_go.upgrade().is_none()
        }));
    }
}
