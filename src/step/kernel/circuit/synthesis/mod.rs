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
const MOST_WORK: usize = 75_000;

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
        let another = |_| (dice.work < most_work).then(|| draft(&structure, method, set, dice));
        let drafts = (0..DRAFTS).map_while(another);
        let mut network = drafts.min_by_key(Network::weight).expect("there was work left for a draft");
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::step::kernel::circuit::sample_rules;
    use network::evaluate;

    const SETS: [GateSet; 3] = [GateSet::Ternary, GateSet::Selecting, GateSet::TwoInput];

    #[test]
    fn a_circuit_computes_its_rule_with_only_the_gates_of_its_set() {
        for (rule, set) in sample_rules().into_iter().flat_map(|rule| SETS.map(|set| (rule, set))) {
            let netlist = synthesise(&rule, set);
            let mut truths = Network::new(set).truths;
            for gate in &netlist.gates {
                truths.push(evaluate(gate, &truths));
                let is_in_set = match gate.logic {
                    Logic::Ternary(_) => set == GateSet::Ternary,
                    Logic::Select => set != GateSet::TwoInput,
                    _ => true,
                };
                assert!(is_in_set, "{gate:?} in {set:?}");
            }
            assert_eq!(Rule::from_table(|cells| truths[netlist.output].contains(cells)), rule, "{set:?}");
        }
    }

    #[test]
    fn a_rule_with_structure_has_few_gates() {
        for (name, most) in [
            ("B36/S23", [13, 17, 25]),
            ("B3678/S34678", [14, 19, 27]),
            ("B2/S34H", [10, 16, 22]),
            ("B2/S013V", [6, 10, 13]),
            ("B2-a/S12", [17, 23, 32]),
            ("B3/S2-i34q", [22, 33, 42]),
            (
                "MAPdbFlIkpYt5HfavHYMD5hzcS7hsPRxCcQPDRMQYnrLx571dR+RG/OwqPYEXNhEOV4G8zOppZ2LmEWxunJLZm/NQ",
                [115, 185, 215],
            ),
        ] {
            let sizes = SETS.map(|set| synthesise(&name.parse().unwrap(), set).size);
            assert!(sizes.iter().zip(most).all(|(size, most)| *size <= most), "{name} has {sizes:?}");
        }
    }
}
