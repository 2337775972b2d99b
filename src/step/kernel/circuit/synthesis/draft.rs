//! Making a first circuit for a rule, by dividing it into goals that three signals can meet.

use super::fit::{Candidate, Dice, Wanted, fit};
use super::gates::{GateSet, Signal};
use super::network::{INPUTS, Network, ONES, ROW_INPUTS, TWOS};
use super::truth::{Goal, Truth};
use crate::base::{CENTRE, Rule};

/// The input that is the cell itself.
const CELL: Signal = ROW_INPUTS + 1;

/// The most classes that are worth mending one by one. Of the 18, only 14 have more than one neighbourhood.
const MOST_MIXED_CLASSES: usize = 10;

/// What is known of a rule before any circuit is made.
pub(super) struct Structure {
    whole: Goal,
    /// The neighbours that ever matter, as bits of a neighbourhood.
    counted: usize,
    /// The B/S rule on those neighbours that is nearest to the rule.
    nearest: Truth,
    /// The classes, of one state and one count, in which the two rules differ.
    mixed_classes: Vec<Truth>,
}

impl Structure {
    pub fn of(rule: &Rule) -> Self {
        let whole = Goal::exactly(Truth::of(|cells| rule.next(cells)));
        let matters = |bit: &usize| (0..512).any(|cells| rule.next(cells) != rule.next(cells ^ bit));
        let counted: usize = (0..9).map(|place| 1 << place).filter(matters).sum::<usize>() & !CENTRE;
        let mut classes = [Truth::NONE; 18];
        for cells in 0..512 {
            let class = 2 * (cells & counted).count_ones() as usize + usize::from(cells & CENTRE != 0);
            classes[class].0[cells / 64] |= 1 << (cells % 64);
        }
        let is_mostly_on = |class: &Truth| (whole.on & *class).len() > (whole.off & *class).len();
        Self {
            whole,
            counted,
            nearest: classes.into_iter().filter(is_mostly_on).fold(Truth::NONE, |all, class| all | class),
            mixed_classes: classes.into_iter().filter(|class| whole.within(*class).is_mixed()).collect(),
        }
    }

    /// Returns the ways of drafting that may suit the rule.
    pub fn methods(&self) -> &'static [Method] {
        match self.mixed_classes.len() {
            0 => &[Method::Counting],
            1..=MOST_MIXED_CLASSES => &[Method::Counting, Method::Cells],
            _ => &[Method::Cells],
        }
    }
}

/// A way to draft a circuit.
#[derive(Clone, Copy)]
pub(super) enum Method {
    /// Add up the neighbours, follow the nearest B/S rule, and then mend each class in which that is wrong.
    Counting,
    /// Take no notice of counts.
    Cells,
}

/// Makes a circuit for a rule. It differs from one call to the next, as the `dice` fall.
pub(super) fn draft(rule: &Structure, method: Method, set: GateSet, dice: &mut Dice) -> Network {
    let cells = (0..INPUTS).filter(|input| input % ROW_INPUTS < ONES).collect();
    let mut draft = Draft { network: Network::new(set), given: cells, first_made: INPUTS, dice };
    let result = match method {
        Method::Counting => draft.by_counting(rule),
        Method::Cells => draft.solve(rule.whole),
    };
    let output = draft.fit(rule.whole, &[result], false).expect("the result is the rule or its opposite");
    draft.network.output = output;
    draft.network.replaced(output, output)
}

struct Draft<'a> {
    network: Network,
    /// The signals that a goal is to be met with, besides the gates from `first_made` on.
    given: Vec<Signal>,
    first_made: Signal,
    dice: &'a mut Dice,
}

impl Draft<'_> {
    fn by_counting(&mut self, rule: &Structure) -> Signal {
        let mut counts = self.add_up(rule.counted);
        counts.push(CELL);
        self.first_made = self.network.truths.len();
        self.given.clone_from(&counts);
        let mut reached = Goal::exactly(rule.nearest);
        let mut result = self.solve(reached);

        let mut classes = rule.mixed_classes.clone();
        self.dice.rng.shuffle(&mut classes);
        for class in classes {
            // The exception need be right only in its class, which the counts then pick out.
            self.given = (0..self.first_made).collect();
            let exception = self.solve(rule.whole.within(class));
            self.given.clone_from(&counts);
            reached = reached.within(!class).with(rule.whole.within(class));
            result = self.join(reached, [result, exception]);
        }
        result
    }

    /// Adds up the `counted` neighbours until at most two digits have any one weight, and returns the digits. The sum of
    /// all eight includes the cell itself, so that it can be made of the rows' sums.
    fn add_up(&mut self, counted: usize) -> Vec<Signal> {
        let (mut digits, mut carries): (Vec<Signal>, Vec<Signal>) = if counted | CENTRE == 511 {
            (0..3).map(|row| (ROW_INPUTS * row + ONES, ROW_INPUTS * row + TWOS)).unzip()
        } else {
            let cells = (0..9).filter(|cell| counted >> (8 - cell) & 1 == 1);
            (cells.map(|cell| cell / 3 * ROW_INPUTS + cell % 3).collect(), Vec::new())
        };
        let mut sum = Vec::new();
        while !digits.is_empty() {
            while let Some(&three) = digits.first_chunk() {
                let [digit, carry] = self.network.set.add_three(three, |gate| self.network.add(gate));
                digits.drain(..3);
                digits.push(digit);
                carries.push(carry);
            }
            sum.append(&mut digits);
            digits.append(&mut carries);
        }
        sum
    }

    /// Returns a signal that meets `goal` or its opposite.
    fn solve(&mut self, goal: Goal) -> Signal {
        let made = (self.first_made..self.network.truths.len()).filter(|made| self.network.may_share(*made));
        let usable: Vec<Signal> = self.given.iter().copied().chain(made).collect();
        if let Some(signal) = self.fit(goal, &usable, true) {
            return signal;
        }
        let (by, side) = self.split(goal, &usable);
        let part = goal.within(side);
        let first = if part.is_mixed() { self.solve(part) } else { by };
        self.join(goal, [by, first])
    }

    /// Returns a signal that meets `goal` or its opposite, as a function of the signals `a` and `b` and of a third that
    /// decides whatever they do not.
    fn join(&mut self, goal: Goal, [a, b]: [Signal; 2]) -> Signal {
        let [x, y] = [a, b].map(|signal| self.network.truths[signal]);
        let quarters = [x & y, x & !y, !x & y, !x & !y].map(|quarter| goal.within(quarter));
        // The third signal may be the value itself, to be selected, or say where `b` is wrong. Selecting takes three
        // two-input gates, and correcting only two.
        let corrects = self.dice.rng.f32() < if self.network.set == GateSet::TwoInput { 0.9 } else { 0.5 };
        let merge = |rest: Goal, quarter: Goal| rest.with(if corrects { quarter.negated() } else { quarter });
        let rest = quarters.into_iter().filter(Goal::is_mixed).reduce(merge);
        let third = rest.map_or(b, |rest| self.solve(rest));
        self.fit(goal, &[a, b, third], true).expect("the three signals decide the goal")
    }

    /// Chooses a signal that divides `goal` into two simpler parts. It returns the signal, and the side to begin with.
    fn split(&mut self, goal: Goal, usable: &[Signal]) -> (Signal, Truth) {
        self.dice.work += 5 * usable.len();
        let (on, off) = (goal.on.len(), goal.off.len());
        let options = usable.iter().filter_map(|signal| {
            let truth = self.network.truths[*signal];
            let (set_on, set_off) = ((goal.on & truth).len(), (goal.off & truth).len());
            let [set, clear] = [information(set_on, set_off), information(on - set_on, off - set_off)];
            let is_divided = set_on + set_off > 0 && set_on + set_off < on + off;
            // The dice may double a gain, and the 0.1 lets them choose among signals that gain nothing.
            let gain = (information(on, off) - set - clear + 0.1) * (1.0 + self.dice.rng.f32());
            let is_first = if set == 0.0 || clear == 0.0 { set == 0.0 } else { self.dice.rng.bool() };
            is_divided.then_some((gain, *signal, if is_first { truth } else { !truth }))
        });
        let (_, signal, side) =
            options.max_by(|a, b| a.0.total_cmp(&b.0)).expect("the signals can meet the goal");
        (signal, side)
    }

    fn fit(&mut self, goal: Goal, usable: &[Signal], may_negate: bool) -> Option<Signal> {
        let candidates = usable.iter().map(|&signal| Candidate { signal, keeps: 0 }).collect();
        let found = fit(&self.network, candidates, Wanted { goal, may_negate, most_gates: 8 }, self.dice)?;
        Some(self.network.add_function(found.table, found.inputs))
    }
}

/// Returns roughly the bits that it takes to say which `on` of `on + off` neighbourhoods are on.
fn information(on: u32, off: u32) -> f32 {
    let weighted = |count: u32| count as f32 * (count.max(1) as f32).log2();
    weighted(on + off) - weighted(on) - weighted(off)
}
