//! The loop down a column, written out for several rows as steps that each make one new value.
//!
//! ```text
//! read the two rows above, and put what is needed of them in scratch
//! loop:
//!     for each of several rows:
//!         read it, do the gates, write the result, and return if it was the last
//!     put what is needed of the last two rows in scratch
//! ```
//!
//! So registers need not agree between the two ends of the loop, and from row to row no value has to be moved.

use super::instruction::{Address, Flow, Pointer, Target};
use crate::step::kernel::circuit::column::Neighbours;
use crate::step::kernel::circuit::synthesis::{Gate, Logic, Netlist, ROW_INPUTS};

/// The most rows in one turn of the loop.
pub(crate) const MOST_UNROLLED: usize = 16;

/// The gates in one turn of the loop, roughly. They should fit in a processor's cache of decoded instructions.
const UNROLLED_GATES: usize = 384;

/// The vector of scratch that the caller fills with ones. Those before it hold the inputs from two rows.
pub(super) const ALL_ONES: usize = 2 * ROW_INPUTS;

/// The number of the step that makes a value.
pub(super) type Value = usize;

#[derive(Clone, Copy)]
pub(super) enum Step {
    Load(Address),
    /// A value that is in memory already, and stays there while it is needed.
    Kept(Address),
    Store(Address, Value),
    Output(Value),
    Shift(Value, i8),
    Gate(Gate),
    Flow(Flow),
}

impl Step {
    pub fn inputs(&self) -> &[Value] {
        match self {
            Self::Load(_) | Self::Kept(_) | Self::Flow(_) => &[],
            Self::Store(_, value) | Self::Output(value) | Self::Shift(value, _) => {
                std::slice::from_ref(value)
            }
            Self::Gate(gate) => &gate.inputs[..gate.logic.arity()],
        }
    }

    pub fn makes_a_value(&self) -> bool {
        !matches!(self, Self::Store(..) | Self::Output(_) | Self::Flow(_))
    }
}

/// Returns the address of a vector of scratch.
pub(super) fn scratch(target: Target, vector: usize) -> Address {
    Address(Pointer::Scratch, vector as i32 * target.vector_bytes())
}

/// Returns the steps of the whole subroutine. Some may make values that nothing needs.
pub(super) fn unroll(netlist: &Netlist, neighbours: Neighbours, target: Target) -> Vec<Step> {
    let mut steps = Steps { steps: Vec::new(), netlist, neighbours, target };
    let top = steps.read(Pointer::Above);
    steps.add(Step::Flow(Flow::NextAbove));
    let second = steps.read(Pointer::Above);
    steps.keep(&[top, second].concat());

    steps.add(Step::Flow(Flow::Loop));
    let mut signals: Vec<Value> = (0..=ALL_ONES).map(|i| steps.add(Step::Kept(scratch(target, i)))).collect();
    let ones = signals.remove(ALL_ONES);
    // With two rows or more, no value that was kept at the top of the loop has to be kept again.
    for _ in 0..(UNROLLED_GATES / netlist.size.max(1)).clamp(2, MOST_UNROLLED) {
        signals.extend(steps.read(Pointer::Row));
        for gate in &netlist.gates {
            let inputs = gate.inputs.map(|input| signals[input]);
            signals.push(match gate.logic {
                Logic::Not => steps.gate(Logic::Xor, inputs[0], ones),
                logic => steps.add(Step::Gate(Gate { logic, inputs })),
            });
        }
        steps.add(Step::Output(signals[netlist.output]));
        steps.add(Step::Flow(Flow::NextRow));
        signals = signals[ROW_INPUTS..3 * ROW_INPUTS].to_vec();
    }
    steps.keep(&signals);
    steps.add(Step::Flow(Flow::Repeat));
    steps.steps
}

struct Steps<'a> {
    steps: Vec<Step>,
    netlist: &'a Netlist,
    neighbours: Neighbours,
    target: Target,
}

impl Steps<'_> {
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
            self.target.gate_set().add_three([left, right, centre], |gate| self.add(Step::Gate(gate)));
        [left, centre, right, ones, twos]
    }

    /// Puts the inputs from two rows in scratch, but for those that no later row reads.
    fn keep(&mut self, inputs: &[Value]) {
        for (input, value) in inputs.iter().enumerate() {
            if self.netlist.reads(input) || self.netlist.reads(input % ROW_INPUTS) {
                self.add(Step::Store(scratch(self.target, input), *value));
            }
        }
    }
}
