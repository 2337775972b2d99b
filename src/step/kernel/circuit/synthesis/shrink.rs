//! Making a circuit smaller, one gate at a time.

use super::fit::{Candidate, Dice, Wanted, fit};
use super::gates::Signal;
use super::network::{Network, evaluate};
use super::truth::Goal;

/// Returns a circuit in which the gate `old` is made anew from other signals, if one is found that is no larger. A change
/// that saves nothing is still worth making, since it often opens the way for one that does.
pub(super) fn remade(network: &Network, old: Signal, dice: &mut Dice) -> Option<Network> {
    dice.work += 4 * network.gates.len();
    let signals = network.truths.len();

    // The gate matters only in the neighbourhoods where flipping it flips the output.
    let mut flipped = network.truths.clone();
    flipped[old] = !flipped[old];
    let mut follows = vec![false; signals];
    follows[old] = true;
    for (signal, gate) in network.numbered() {
        if gate.inputs.iter().any(|input| follows[*input]) {
            follows[signal] = true;
            flipped[signal] = evaluate(gate, &flipped);
        }
    }
    let matters = flipped[network.output] ^ network.truths[network.output];
    let goal = Goal::exactly(network.truths[old]).within(matters);

    // Without the gate, others may not be needed either.
    let mut is_needed = vec![false; signals];
    is_needed[network.output] = true;
    for (signal, gate) in network.numbered().rev() {
        if is_needed[signal] && signal != old {
            gate.inputs.iter().for_each(|input| is_needed[*input] = true);
        }
    }
    let mut keeps = vec![0u64; signals];
    let mut freed = 0;
    for (signal, gate) in network.numbered().filter(|(signal, _)| !is_needed[*signal]) {
        keeps[signal] = gate.inputs.iter().fold(1 << (freed % 64), |all, input| all | keeps[*input]);
        freed += 1;
    }

    let others = (0..signals)
        .filter(|signal| !follows[*signal] && (network.may_share(*signal) || !is_needed[*signal]));
    let candidates = others.map(|signal| Candidate { signal, keeps: keeps[signal] }).collect();
    let found = fit(network, candidates, Wanted { goal, may_negate: false, most_gates: freed }, dice)?;
    let mut changed = network.clone();
    let new = changed.add_function(found.table, found.inputs);
    Some(changed.replaced(old, new)).filter(|changed| changed.size() <= network.size())
}
