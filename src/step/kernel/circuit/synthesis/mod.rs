//! Turning a rule's table into a small circuit of an instruction set's gates.
//!
//! 1. `draft` makes a circuit at random, from the sum of the neighbours where the rule is near a B/S rule. The smallest
//!    of many drafts is kept.
//! 2. `shrink` then makes its gates anew, one at a time.
//!
//! Both rest on `fit`, which finds three signals that a function can be made from. Nothing here knows of registers.

mod draft;
mod fit;
mod gates;
mod network;
mod shrink;
mod truth;

pub(crate) use gates::{Gate, GateSet, Logic, OPERANDS, Signal};
pub(crate) use network::{INPUTS, ONES, ROW_INPUTS, TWOS};

use crate::base::Rule;
use draft::{Structure, draft};
use fit::Dice;

/// The work that drafting may take for each gate of the circuit, and then shrinking. A small circuit is quick to run, so
/// it must be quick to make.
const WORK_PER_GATE: usize = 1500;

/// The most work for each of those two steps: about a millisecond.
const MOST_WORK: usize = 50_000;

/// The gates that compute a cell's next state from the [`INPUTS`].
pub(crate) struct Netlist {
    /// The gates, each after those that it reads. Gate i is the signal `INPUTS + i`.
    pub gates: Vec<Gate>,
    pub output: Signal,
    /// The number of gates for each cell, with those that add up a row.
    pub size: usize,
}

impl Netlist {
    /// Returns whether the result depends on a signal directly, or through a gate.
    pub fn reads(&self, signal: Signal) -> bool {
        self.output == signal || self.gates.iter().any(|gate| gate.inputs.contains(&signal))
    }
}

/// Returns a small circuit for a rule. It is the same on every call.
pub(crate) fn synthesise(rule: &Rule, set: GateSet) -> Netlist {
    let structure = Structure::of(rule);
    let dice = &mut Dice { rng: fastrand::Rng::with_seed(0), work: 0 };
    let drafts = structure.methods().iter().map(|method| (*method, draft(&structure, *method, set, dice)));
    let (method, mut best) = drafts.min_by_key(|(_, network)| network.size()).expect("there is a method");
    let budget = (WORK_PER_GATE * best.size()).min(MOST_WORK);
    while dice.work < budget && best.size() > 0 {
        let another = draft(&structure, method, set, dice);
        if another.size() < best.size() {
            best = another;
        }
    }
    for turn in 0.. {
        if dice.work >= 2 * budget || best.gates.is_empty() {
            break;
        }
        let gate = best.output - turn % best.gates.len();
        best = shrink::remade(&best, gate, dice).unwrap_or(best);
    }
    Netlist { size: best.size(), output: best.output, gates: best.gates }
}
