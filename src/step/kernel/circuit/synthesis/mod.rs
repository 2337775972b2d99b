//! Turning a rule's table into a small circuit of an instruction set's gates.
//!
//! The search goes in rounds, and keeps the best circuit that it meets. In each round:
//!
//! 1. `draft` makes a few circuits at random, from the sum of the neighbours where the rule is near a B/S rule.
//! 2. `shrink` makes each gate of the best one anew.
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
use network::Network;

/// The work that the search may take for each gate of the circuit. A small circuit is quick to run, so it must be quick
/// to make.
const WORK_PER_GATE: usize = 3000;

/// The most work for a search: a millisecond or two.
const MOST_WORK: usize = 100_000;

/// The drafts in one round of the search.
const DRAFTS: usize = 4;

/// The gates that compute a cell's next state from the [`INPUTS`].
pub(crate) struct Netlist {
    /// The gates, each after those that it reads. Gate i is the signal `INPUTS + i`.
    pub gates: Vec<Gate>,
    pub output: Signal,
    /// The number of gates for each cell, with those that add up a row.
    pub size: usize,
}

/// Returns a small circuit for a rule. It is the same on every call.
pub(crate) fn synthesise(rule: &Rule, set: GateSet) -> Netlist {
    let structure = Structure::of(rule);
    let dice = &mut Dice { rng: fastrand::Rng::with_seed(0), work: 0 };
    let drafts = structure.methods().iter().map(|method| (*method, draft(&structure, *method, set, dice)));
    let (method, mut best) = drafts.min_by_key(|(_, network)| network.weight()).expect("there is a method");
    let most_work = (WORK_PER_GATE * best.size()).min(MOST_WORK);
    while dice.work < most_work && !best.gates.is_empty() {
        let drafts = (0..DRAFTS).map(|_| draft(&structure, method, set, dice));
        let mut network = drafts.min_by_key(Network::weight).expect("there are drafts");
        for turn in 0.. {
            if network.weight() < best.weight() {
                best = network.clone();
            }
            if turn >= network.gates.len() || dice.work >= most_work {
                break;
            }
            network = shrink::remade(&network, network.output - turn, dice).unwrap_or(network);
        }
    }
    Netlist { size: best.size(), output: best.output, gates: best.gates }
}
