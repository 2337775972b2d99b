//! The way down a column, written out for a number of rows as steps that each make one new value.
//!
//! ```text
//! read the two rows above
//! for each row:
//!     read it, do the gates, write the result, and return if it was the last
//! ```
//!
//! The code has no loop, so a row's values can stay in their registers for all three of their uses.

use super::instruction::{Address, Pointer, Target};
use crate::step::kernel::circuit::column::Neighbours;
use crate::step::kernel::circuit::synthesis::{Gate, Logic, Netlist, ROW_INPUTS};

/// The number of the step that makes a value.
pub(super) type Value = usize;

#[derive(Clone, Copy)]
pub(super) enum Step {
    Load(Address),
    /// A vector of ones, which is in memory from the start.
    Ones,
    Output(Value),
    Shift(Value, i8),
    Gate(Gate),
    /// Moves a pointer down a row.
    Down(Pointer),
}

impl Step {
    pub fn inputs(&self) -> &[Value] {
        match self {
            Self::Load(_) | Self::Ones | Self::Down(_) => &[],
            Self::Output(value) | Self::Shift(value, _) => std::slice::from_ref(value),
            Self::Gate(gate) => &gate.inputs[..gate.logic.arity()],
        }
    }

    pub fn makes_a_value(&self) -> bool {
        !matches!(self, Self::Output(_) | Self::Down(_))
    }
}

/// Returns the steps of a subroutine that makes at most `rows` rows. Some steps may make values that nothing needs.
pub(super) fn unroll(netlist: &Netlist, neighbours: Neighbours, target: Target, rows: usize) -> Vec<Step> {
    let mut steps = Steps { steps: Vec::new(), neighbours, target };
    let ones = steps.add(Step::Ones);
    let mut signals = steps.read(Pointer::Above).to_vec();
    steps.add(Step::Down(Pointer::Above));
    signals.extend(steps.read(Pointer::Above));
    for _ in 0..rows {
        signals.extend(steps.read(Pointer::Row));
        for gate in &netlist.gates {
            let inputs = gate.inputs.map(|input| signals[input]);
            signals.push(match gate.logic {
                Logic::Not => steps.gate(Logic::Xor, inputs[0], ones),
                logic => steps.add(Step::Gate(Gate { logic, inputs })),
            });
        }
        steps.add(Step::Output(signals[netlist.output]));
        steps.add(Step::Down(Pointer::Row));
        signals = signals[ROW_INPUTS..3 * ROW_INPUTS].to_vec();
    }
    steps.steps
}

struct Steps {
    steps: Vec<Step>,
    neighbours: Neighbours,
    target: Target,
}

impl Steps {
    fn add(&mut self, step: Step) -> Value {
        self.steps.push(step);
        self.steps.len() - 1
    }

    fn gate(&mut self, logic: Logic, a: Value, b: Value) -> Value {
        self.add(Step::Gate(Gate { logic, inputs: [a, b, b] }))
    }

    /// Makes the inputs that come from one row.
    fn read(&mut self, row: Pointer) -> [Value; ROW_INPUTS] {
        let centre = self.add(Step::Load(Address(row, 0)));
        let [left, right] = [-1, 1].map(|side: i8| {
            let beside = |bytes: i32| Step::Load(Address(row, i32::from(side) * bytes));
            match self.neighbours {
                Neighbours::InVectorsBeside => self.add(beside(self.target.vector_bytes())),
                Neighbours::AcrossWords => {
                    let word = self.add(beside(8));
                    let end = self.add(Step::Shift(word, 63 * side));
                    let rest = self.add(Step::Shift(centre, -side));
                    self.gate(Logic::Or, end, rest)
                }
                Neighbours::WithinWords => self.add(Step::Shift(centre, -side)),
            }
        });
        let [ones, twos] =
            self.target.gate_set().add_row([left, right, centre], |gate| self.add(Step::Gate(gate)));
        [left, centre, right, ones, twos]
    }
}
