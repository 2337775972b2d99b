//! A circuit that is being made, with the truth table of each of its signals.

use super::gates::{Gate, GateSet, OPERANDS, Signal};
use super::truth::Truth;
use std::array::from_fn;
use std::sync::LazyLock;

/// The inputs that come from one row: its left, centre and right cells, and the two digits of their sum.
pub(crate) const ROW_INPUTS: usize = 5;
pub(crate) const ONES: Signal = 3;
pub(crate) const TWOS: Signal = 4;

/// The inputs of a circuit: those of the row above, of the cell's own row, and of the row below. A row is added up only
/// once for its three uses.
pub(crate) const INPUTS: usize = 3 * ROW_INPUTS;

/// The most gates on a path to a signal that is offered to other gates. Sharing deeper ones would save a few gates, but
/// make long chains in which each waits for the last.
const DEEPEST_SHARED: usize = 6;

#[derive(Clone)]
pub(super) struct Network {
    pub set: GateSet,
    pub gates: Vec<Gate>,
    /// The neighbourhoods in which each signal is 1.
    pub truths: Vec<Truth>,
    /// The most gates on a path to each signal.
    depths: Vec<usize>,
    pub output: Signal,
}

impl Network {
    pub fn new(set: GateSet) -> Self {
        static TRUTHS: LazyLock<[Truth; INPUTS]> = LazyLock::new(|| {
            from_fn(|input| {
                Truth::of(|cells| {
                    let row = cells >> (6 - input / ROW_INPUTS * 3) & 7;
                    let sum = row.count_ones() as usize;
                    [row >> 2, row >> 1, row, sum, sum >> 1][input % ROW_INPUTS] & 1 == 1
                })
            })
        });
        Self { set, gates: Vec::new(), truths: TRUTHS.to_vec(), depths: vec![0; INPUTS], output: 0 }
    }

    /// Returns the gates that a cell takes, with those that add up a row if its sum is used.
    pub fn size(&self) -> usize {
        let is_sum = |signal: Signal| signal < INPUTS && signal % ROW_INPUTS >= ONES;
        let mut size = self.gates.len();
        if self.gates.iter().flat_map(|gate| gate.inputs).any(is_sum) {
            self.set.add_row([0; 3], |_| {
                size += 1;
                0
            });
        }
        size
    }

    /// Returns a measure of the time that a cell takes, in which a three-input gate counts a third more than another.
    pub fn weight(&self) -> usize {
        3 * self.size() + self.gates.iter().filter(|gate| gate.logic.arity() == 3).count()
    }

    pub fn may_share(&self, signal: Signal) -> bool {
        self.depths[signal] <= DEEPEST_SHARED
    }

    /// Returns each gate with its signal, in order.
    pub fn numbered(&self) -> impl DoubleEndedIterator<Item = (Signal, &Gate)> {
        (INPUTS..self.truths.len()).zip(&self.gates)
    }

    pub fn add(&mut self, gate: Gate) -> Signal {
        self.truths.push(evaluate(&gate, &self.truths));
        self.depths.push(1 + gate.inputs.iter().fold(0, |most, input| self.depths[*input].max(most)));
        self.gates.push(gate);
        self.truths.len() - 1
    }

    /// Adds the fewest gates that compute a `table` of three signals.
    pub fn add_function(&mut self, table: u8, inputs: [Signal; 3]) -> Signal {
        let formula = self.set.formulas().iter().find(|formula| formula.table == table);
        let Some((logic, tables)) = formula.and_then(|formula| formula.last) else {
            return inputs[OPERANDS.iter().take_while(|operand| **operand != table).count()];
        };
        let mut signals = [0; 3];
        for i in 0..3 {
            signals[i] =
                if i < logic.arity() { self.add_function(tables[i], inputs) } else { signals[i - 1] };
        }
        self.add(Gate { logic, inputs: signals })
    }

    /// Returns a copy with only the gates that the output needs, where `new` has taken the place of `old`. Each gate
    /// comes as late as it can, which saves registers.
    pub fn replaced(&self, old: Signal, new: Signal) -> Self {
        let mut copy = Self::new(self.set);
        let mut copies: Vec<_> =
            (0..self.truths.len()).map(|signal| (signal < INPUTS).then_some(signal)).collect();
        copies[old] = Some(self.copy_signal(new, &mut copy, &mut copies));
        copy.output = self.copy_signal(self.output, &mut copy, &mut copies);
        copy
    }

    fn copy_signal(&self, signal: Signal, copy: &mut Self, copies: &mut [Option<Signal>]) -> Signal {
        copies[signal].unwrap_or_else(|| {
            let Gate { logic, inputs } = self.gates[signal - INPUTS];
            let inputs = inputs.map(|input| self.copy_signal(input, copy, copies));
            *copies[signal].insert(copy.add(Gate { logic, inputs }))
        })
    }
}

pub(super) fn evaluate(gate: &Gate, truths: &[Truth]) -> Truth {
    let [a, b, c] = gate.inputs.map(|input| &truths[input].0);
    Truth(from_fn(|word| gate.logic.apply([a[word], b[word], c[word]])))
}
