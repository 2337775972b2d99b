//! The gates that an instruction set has, and the cheapest way to make any function of three signals from them.

use crate::base::bits::word_of;
use std::sync::LazyLock;

/// The number of a signal: first the inputs of a circuit, and then its gates in order.
pub(crate) type Signal = usize;

/// What a gate computes from its inputs a, b and c.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Logic {
    Not,
    And,
    Or,
    Xor,
    /// `a & !b`.
    AndNot,
    /// b where a is set, and c elsewhere.
    Select,
    /// Bit `4a + 2b + c` of a table.
    Ternary(u8),
}

/// The tables of the functions that give a, b and c.
pub(crate) const OPERANDS: [u8; 3] = [0xF0, 0xCC, 0xAA];

impl Logic {
    /// Returns the number of inputs that the gate reads.
    pub fn arity(self) -> usize {
        match self {
            Self::Not => 1,
            Self::And | Self::Or | Self::Xor | Self::AndNot => 2,
            Self::Select | Self::Ternary(_) => 3,
        }
    }

    #[inline(always)]
    pub fn apply(self, [a, b, c]: [u64; 3]) -> u64 {
        let select = |by: u64, yes: u64, no: u64| by & yes | !by & no;
        match self {
            Self::Not => !a,
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::AndNot => a & !b,
            Self::Select => select(a, b, c),
            Self::Ternary(table) => {
                let entry = |index: u8| word_of(table >> index & 1 == 1);
                let by_c = |index: u8| select(c, entry(index + 1), entry(index));
                select(a, select(b, by_c(6), by_c(4)), select(b, by_c(2), by_c(0)))
            }
        }
    }

    /// Returns the table of the gate's result, given the tables of its inputs.
    pub fn table(self, inputs: [u8; 3]) -> u8 {
        self.apply(inputs.map(u64::from)) as u8
    }
}

/// One gate. The inputs that it does not read repeat one that it does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Gate {
    pub logic: Logic,
    pub inputs: [Signal; 3],
}

/// The gates that take one instruction. Each set has those of the one before.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum GateSet {
    TwoInput,
    Selecting,
    Ternary,
}

impl GateSet {
    /// Adds three signals with gates that `add` makes, and returns the sum and the carry.
    pub fn add_three(self, [a, b, c]: [Signal; 3], mut add: impl FnMut(Gate) -> Signal) -> [Signal; 2] {
        let mut gate = |logic, inputs| add(Gate { logic, inputs });
        if self == Self::Ternary {
            // The carry is made from the sum and not from a, so that each gate has an input to overwrite.
            let sum = gate(Logic::Ternary(0x96), [a, b, c]);
            return [sum, gate(Logic::Ternary(0xD4), [b, c, sum])];
        }
        let odd = gate(Logic::Xor, [a, b, b]);
        let sum = gate(Logic::Xor, [odd, c, c]);
        if self == Self::Selecting {
            return [sum, gate(Logic::Select, [odd, c, a])];
        }
        let both = gate(Logic::And, [a, b, b]);
        let late = gate(Logic::And, [odd, c, c]);
        [sum, gate(Logic::Or, [both, late, late])]
    }

    /// Adds up the three cells of a row, like [`GateSet::add_three`].
    ///
    /// [`GateSet::Ternary`] adds a row with two XORs and a selection, although two three-input gates would do. On a Zen 5
    /// three-input gates compete with stores, so B/S rules run about a tenth faster with the extra gate.
    pub fn add_row(self, cells: [Signal; 3], add: impl FnMut(Gate) -> Signal) -> [Signal; 2] {
        if self == Self::Ternary { Self::Selecting } else { self }.add_three(cells, add)
    }

    /// Returns a formula for each of the 256 functions of three signals, the cheapest first.
    pub(super) fn formulas(self) -> &'static [Formula] {
        static FORMULAS: [LazyLock<Vec<Formula>>; 3] = [
            LazyLock::new(|| GateSet::TwoInput.find_formulas()),
            LazyLock::new(|| GateSet::Selecting.find_formulas()),
            LazyLock::new(|| GateSet::Ternary.find_formulas()),
        ];
        &FORMULAS[self as usize]
    }

    /// Tries all formulas of one gate, then of two, and so on.
    fn find_formulas(self) -> Vec<Formula> {
        let mut formulas = OPERANDS.map(|table| Formula { table, gates: 0, last: None }).to_vec();
        let mut is_known = [false; 256];
        OPERANDS.iter().for_each(|table| is_known[usize::from(*table)] = true);
        let mut by_size = vec![OPERANDS.to_vec()];
        while formulas.len() < 256 {
            let gates = by_size.len();
            let mut found = Vec::new();
            let mut offer = |logic: Logic, inputs: [u8; 3]| {
                let table = logic.table(inputs);
                if !std::mem::replace(&mut is_known[usize::from(table)], true) {
                    formulas.push(Formula { table, gates: gates as u32, last: Some((logic, inputs)) });
                    found.push(table);
                }
            };
            let pairs = |first: usize, second: usize| {
                let seconds = &by_size[second];
                by_size[first].iter().flat_map(move |a| seconds.iter().map(move |b| (*a, *b)))
            };
            for (a, b) in (0..gates).flat_map(|first| pairs(first, gates - 1 - first)) {
                for logic in [Logic::And, Logic::Or, Logic::Xor, Logic::AndNot] {
                    offer(logic, [a, b, b]);
                }
            }
            by_size[gates - 1].iter().for_each(|a| offer(Logic::Not, [*a; 3]));
            match self {
                Self::TwoInput => {}
                Self::Selecting => {
                    for (a, b) in (0..gates).flat_map(|second| pairs(second, gates - 1 - second)) {
                        OPERANDS.iter().for_each(|by| offer(Logic::Select, [*by, a, b]));
                    }
                }
                Self::Ternary => (0..=255).for_each(|table| offer(Logic::Ternary(table), OPERANDS)),
            }
            by_size.push(found);
        }
        formulas
    }
}

/// A way to make one function of three signals.
#[derive(Clone, Copy)]
pub(super) struct Formula {
    pub table: u8,
    pub gates: u32,
    /// The last gate, and the tables of its inputs. A function that is one of the three signals has none.
    pub last: Option<(Logic, [u8; 3])>,
}
