//! Turning a truth table into a short list of three-input gates on registers.
//!
//! For some order of the inputs, a function of the last three is one gate, and each further input chooses
//! between two such functions with one more. Functions that are equal or opposite are made once, since a
//! gate can negate its inputs for nothing. Many orders are tried, and the shortest list is kept.

use rustc_hash::FxHashMap;
use std::ops::Range;

/// The number of orders of the inputs that are tried. A millisecond finds most of what there is to find.
const ORDERS: usize = 200;

#[derive(Clone, Copy, Debug)]
pub(super) enum Instruction {
    Copy {
        to: u8,
        from: u8,
    },
    /// A gate, whose result replaces the first of its three registers. The result is bit `4a + 2b + c` of the table.
    Gate {
        table: u8,
        registers: [u8; 3],
    },
}

impl Instruction {
    /// Returns the register that the instruction changes.
    pub fn target(self) -> u8 {
        match self {
            Self::Copy { to, .. } => to,
            Self::Gate { registers, .. } => registers[0],
        }
    }
}

/// A signal, and whether it is negated.
type Wire = (Signal, bool);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Signal {
    Zero,
    Input(u8),
    Gate(usize),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Gate {
    table: u8,
    inputs: [Signal; 3],
}

/// Returns a program that changes only the `writable` registers, and leaves in the first of them `function` of all the
/// registers below it. It may need two fewer writable registers than it has inputs.
pub(super) fn synthesise(writable: Range<u8>, function: impl Fn(usize) -> bool) -> Vec<Instruction> {
    let inputs = writable.start;
    let table: Vec<bool> = (0..1 << inputs).map(function).collect();
    let mut order = (0..inputs).collect::<Vec<_>>();
    let mut random = 1u64;
    let mut best = Vec::new();
    let cost = |program: &[Instruction]| {
        program.len() + 2 * program.iter().filter(|step| matches!(step, Instruction::Gate { .. })).count()
    };
    for _ in 0..ORDERS {
        let mut tried = order.clone();
        for _ in 0..2 {
            random = random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            tried.swap((random >> 33) as usize % order.len(), (random >> 48) as usize % order.len());
        }
        // Sharing less frees registers, and with no sharing they always suffice.
        let allocate = |shared_from| Allocator::run(&network(&table, &tried, shared_from), writable.clone());
        let program = (0..order.len()).find_map(allocate).unwrap_or_default();
        if best.is_empty() || !program.is_empty() && cost(&program) <= cost(&best) {
            (order, best) = (tried, program);
        }
    }
    best
}

/// Returns the gates for one order of the inputs, the result last. Below layer `shared_from`, none is used twice.
fn network(table: &[bool], order: &[u8], shared_from: usize) -> Vec<Gate> {
    let mut network =
        Network { gates: Vec::new(), known: FxHashMap::default(), is_sharing: shared_from == 0 };
    let places = order.iter().fold(vec![0], |places: Vec<usize>, input| {
        places.iter().copied().chain(places.iter().map(|place| place | 1 << input)).collect()
    });
    let leaf = |places: &[usize]| (0..8).map(|i| u8::from(table[places[i]]) << i).sum();
    let lowest = [order[2], order[1], order[0]].map(Signal::Input);
    let mut wires: Vec<Wire> = places.chunks(8).map(|places| network.gate(leaf(places), lowest)).collect();
    for (layer, input) in (1..).zip(&order[3..]) {
        network.is_sharing = layer >= shared_from;
        wires = wires.chunks(2).map(|pair| network.choose(*input, pair[0], pair[1])).collect();
    }
    network.finish(wires[0])
}

/// The tables of the gates that give their first, second and third input.
const FIRST: u8 = 0xF0;
const SECOND: u8 = 0xCC;
const THIRD: u8 = 0xAA;

struct Network {
    gates: Vec<Gate>,
    known: FxHashMap<Gate, usize>,
    /// Whether a gate that has been made before is used again.
    is_sharing: bool,
}

impl Network {
    fn gate(&mut self, table: u8, inputs: [Signal; 3]) -> Wire {
        let is_negated = table & 1 == 1;
        let gate = Gate { table: if is_negated { !table } else { table }, inputs };
        let signal = match gate.table {
            0 => Signal::Zero,
            FIRST => inputs[0],
            SECOND => inputs[1],
            THIRD => inputs[2],
            _ => {
                let next = self.gates.len();
                let index = if self.is_sharing { *self.known.entry(gate).or_insert(next) } else { next };
                if index == next {
                    self.gates.push(gate);
                }
                Signal::Gate(index)
            }
        };
        (signal, is_negated)
    }

    /// Returns a wire that is `yes` where `input` is set, and `no` elsewhere.
    fn choose(&mut self, input: u8, no: Wire, yes: Wire) -> Wire {
        let is_one_signal = yes.0 == no.0;
        let table =
            table_of(no, FIRST) & !THIRD | table_of(yes, if is_one_signal { FIRST } else { SECOND }) & THIRD;
        self.gate(table, [no.0, if is_one_signal { Signal::Zero } else { yes.0 }, Signal::Input(input)])
    }

    /// Makes the last gate give `result`.
    fn finish(mut self, result: Wire) -> Vec<Gate> {
        match (result, self.gates.last_mut()) {
            ((Signal::Gate(_), true), Some(last)) => last.table = !last.table,
            ((Signal::Gate(_), false), _) => {}
            _ => self.gates.push(Gate { table: table_of(result, FIRST), inputs: [result.0; 3] }),
        }
        self.gates
    }
}

/// Returns the table that gives a wire, when its signal is the input that `input` gives.
fn table_of((signal, is_negated): Wire, input: u8) -> u8 {
    let table = if signal == Signal::Zero { 0 } else { input };
    if is_negated { !table } else { table }
}

struct Allocator<'a> {
    gates: &'a [Gate],
    /// The uses of each gate that are still to come. `homes` has its register, once it has been made.
    uses: Vec<usize>,
    homes: Vec<Option<u8>>,
    free: Vec<u8>,
    program: Vec<Instruction>,
}

impl<'a> Allocator<'a> {
    /// Gives each gate a register and returns the program, or `None` if the registers are too few.
    fn run(gates: &'a [Gate], writable: Range<u8>) -> Option<Vec<Instruction>> {
        let to = writable.start;
        let mut uses = vec![0; gates.len()];
        for signal in gates.iter().flat_map(|gate| gate.inputs) {
            if let Signal::Gate(gate) = signal {
                uses[gate] += 1;
            }
        }
        let mut allocator = Self {
            gates,
            uses,
            homes: vec![None; gates.len()],
            free: writable.rev().collect(),
            program: Vec::new(),
        };
        let from = allocator.make(Signal::Gate(gates.len() - 1))?;
        if from != to {
            allocator.program.push(Instruction::Copy { to, from });
        }
        Some(allocator.program)
    }

    fn make(&mut self, signal: Signal) -> Option<u8> {
        let index = match signal {
            // No table looks at it, so any register will do.
            Signal::Zero => return Some(0),
            Signal::Input(register) => return Some(register),
            Signal::Gate(index) => index,
        };
        if self.homes[index].is_some() {
            return self.homes[index];
        }
        let Gate { mut table, inputs } = self.gates[index];
        let mut registers = [self.make(inputs[0])?, self.make(inputs[1])?, self.make(inputs[2])?];
        let [first, second, _] = inputs.map(|input| {
            let Signal::Gate(gate) = input else { return false };
            self.uses[gate] -= 1;
            self.uses[gate] == 0
        });
        // A gate overwrites its first input, so that must be one that is no longer needed, or a copy.
        match (first, second) {
            (true, true) => self.free.push(registers[1]),
            (true, false) => {}
            (false, true) => {
                registers.swap(0, 1);
                table = table & 0xC3 | (table & 0x0C) << 2 | (table & 0x30) >> 2;
            }
            (false, false) => {
                let to = self.free.pop()?;
                self.program.push(Instruction::Copy { to, from: std::mem::replace(&mut registers[0], to) });
            }
        }
        self.program.push(Instruction::Gate { table, registers });
        self.homes[index] = Some(registers[0]);
        self.homes[index]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the registers after a program, where each holds one bit.
    fn interpret(program: &[Instruction], mut bits: u32) -> u32 {
        for instruction in program {
            let bit = |register: u8| bits >> register & 1;
            let value = match *instruction {
                Instruction::Copy { from, .. } => bit(from),
                Instruction::Gate { table, registers: [a, b, c] } => {
                    u32::from(table) >> (4 * bit(a) + 2 * bit(b) + bit(c)) & 1
                }
            };
            bits = bits & !(1 << instruction.target()) | value << instruction.target();
        }
        bits
    }

    #[test]
    fn a_program_computes_its_function_whatever_its_other_registers_hold() {
        let mut rng = fastrand::Rng::with_seed(0);
        for writable in [5..9, 9..32] {
            for density in [0.0, 0.02, 0.1, 0.5, 0.5, 0.5, 0.9, 1.0] {
                let table: Vec<bool> = (0..1 << writable.start).map(|_| rng.f64() < density).collect();
                let program = synthesise(writable.clone(), |inputs| table[inputs]);
                assert!(program.iter().all(|instruction| writable.contains(&instruction.target())));
                for (inputs, expected) in (0..).zip(&table) {
                    let after = interpret(&program, rng.u32(..) << writable.start | inputs);
                    assert_eq!(after >> writable.start & 1 == 1, *expected);
                }
            }
        }
    }
}
