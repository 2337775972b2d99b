//! Finding up to three signals of which a goal is a function.
//!
//! Signals can meet a goal only if, for each neighbourhood that is on and each that is off, one of them tells the two
//! apart. Every failed trial yields such a pair, called a *witness*, which rules out most of the trials to come.

use super::gates::{GateSet, Signal};
use super::network::Network;
use super::truth::Goal;
use crate::base::bits::ones;
use fastrand::Rng;

/// The most candidates and the most witnesses, so that a word has a bit for each.
const MOST: usize = 64;

/// The prices that one gate is divided into. Fits of as many gates get a random price, so that any of them may win.
const SHADES: u32 = 4;

/// A signal that a fit may use.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub signal: Signal,
    /// A bit for each gate that is needed only if the signal is used.
    pub keeps: u64,
}

/// A function of three signals.
#[derive(Clone, Copy)]
pub(super) struct Fit {
    pub table: u8,
    pub inputs: [Signal; 3],
}

/// What a fit must do.
#[derive(Clone, Copy)]
pub(super) struct Wanted {
    pub goal: Goal,
    /// Whether the opposite of the goal would do as well.
    pub may_negate: bool,
    /// The most gates that the fit may add and keep.
    pub most_gates: u32,
}

/// The state of a randomised search, whose length is measured in work and not in time, so that its result is always the
/// same.
pub(super) struct Dice {
    pub rng: Rng,
    /// The work that has been done, in units of roughly ten nanoseconds.
    pub work: usize,
}

/// Returns the cheapest function of up to three `candidates` that does what is `wanted`. Of more than 64 candidates, a
/// random 64 are tried.
pub(super) fn fit(
    network: &Network,
    mut candidates: Vec<Candidate>,
    wanted: Wanted,
    dice: &mut Dice,
) -> Option<Fit> {
    dice.rng.shuffle(&mut candidates);
    candidates.truncate(MOST);
    let all = u64::MAX >> (MOST - candidates.len());
    let mut search = Search {
        network,
        candidates,
        wanted,
        dice,
        witnesses: Vec::with_capacity(MOST),
        told_apart: [0; MOST],
        best: None,
        price: SHADES * (wanted.most_gates + 1),
    };
    for a in ones(all) {
        search.try_last([a, a], 1 << a, 0);
    }
    for a in ones(search.first_witness(0) & all) {
        search.try_last([a, a], all & !(1 << a), 1);
    }
    let least_gates = if network.set == GateSet::TwoInput { 2 } else { 1 };
    let mut for_a = all;
    for a in ones(search.first_witness(0) & all) {
        for_a &= !(1 << a);
        let mut for_b = for_a;
        for b in ones(search.first_witness(search.told_apart[a]) & for_a) {
            for_b &= !(1 << b);
            search.try_last([a, b], for_b, least_gates);
        }
    }
    search.best
}

struct Search<'a> {
    network: &'a Network,
    candidates: Vec<Candidate>,
    wanted: Wanted,
    dice: &'a mut Dice,
    /// For each witness, the candidates that tell its two neighbourhoods apart.
    witnesses: Vec<u64>,
    /// For each candidate, the witnesses that it tells apart.
    told_apart: [u64; MOST],
    best: Option<Fit>,
    /// The price that a fit must be below.
    price: u32,
}

impl Search<'_> {
    /// Returns the candidates that tell apart the first witness that is not `known`.
    fn first_witness(&self, known: u64) -> u64 {
        self.witnesses.get(known.trailing_ones() as usize).copied().unwrap_or(u64::MAX)
    }

    /// Tries two candidates with each of `thirds`, where a fit would add at least `least_gates`.
    #[inline(always)]
    fn try_last(&mut self, [a, b]: [usize; 2], mut thirds: u64, least_gates: u32) {
        self.dice.work += 1;
        for witness in ones(!(self.told_apart[a] | self.told_apart[b])) {
            let Some(telling) = self.witnesses.get(witness) else { break };
            thirds &= telling;
            if thirds == 0 {
                return;
            }
        }
        while thirds != 0 {
            let c = thirds.trailing_zeros() as usize;
            thirds &= !(1 << c);
            let chosen = [a, b, c].map(|i| self.candidates[i]);
            let kept = (chosen[0].keeps | chosen[1].keeps | chosen[2].keeps).count_ones();
            if SHADES * (kept + least_gates) < self.price {
                thirds &= self.trial(chosen.map(|candidate| candidate.signal), kept);
            }
        }
    }

    /// Tries three signals, and returns the candidates that may still take the place of the third.
    fn trial(&mut self, inputs: [Signal; 3], kept: u32) -> u64 {
        self.dice.work += 6;
        let (mut on, mut off) = (0u8, 0u8);
        let sides = |goal: Goal, input: Signal| {
            let truth = self.network.truths[input];
            [goal.within(!truth), goal.within(truth)]
        };
        let mut entry = 1;
        for half in sides(self.wanted.goal, inputs[0]) {
            for quarter in sides(half, inputs[1]) {
                for eighth in sides(quarter, inputs[2]) {
                    match (eighth.on.is_empty(), eighth.off.is_empty()) {
                        (false, false) => return self.add_witness(&eighth),
                        (false, true) => on |= entry,
                        (true, false) => off |= entry,
                        (true, true) => {}
                    }
                    entry = entry.wrapping_shl(1);
                }
            }
        }
        let meets =
            |table: u8| table & (on | off) == on || self.wanted.may_negate && table & (on | off) == off;
        if let Some(formula) = self.network.set.formulas().iter().find(|formula| meets(formula.table)) {
            let price = SHADES * (kept + formula.gates) + self.dice.rng.u32(..SHADES);
            if price < self.price {
                self.price = price;
                self.best = Some(Fit { table: formula.table, inputs });
            }
        }
        u64::MAX
    }

    /// Takes a witness from a mixed part of the goal, and returns the candidates that tell it apart.
    fn add_witness(&mut self, part: &Goal) -> u64 {
        self.dice.work += self.candidates.len() / 4;
        let seed = self.dice.rng.usize(..512);
        let [on, off] = [part.on, part.off].map(|set| set.any(seed).expect("the part is mixed"));
        let mut telling = 0;
        let bit = 1u64.unbounded_shl(self.witnesses.len() as u32);
        for (i, candidate) in self.candidates.iter().enumerate() {
            let truth = &self.network.truths[candidate.signal];
            let differs = u64::from(truth.contains(on) != truth.contains(off));
            telling |= differs << i;
            self.told_apart[i] |= differs * bit;
        }
        if self.witnesses.len() < MOST {
            self.witnesses.push(telling);
        }
        telling
    }
}
