//! The instructions that a rule's machine code is made of, in a form that suits every processor.

use crate::step::kernel::circuit::synthesis::{GateSet, Logic};

/// A kind of vector instructions that machine code can be made of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Target {
    Avx512,
    Avx2,
    Neon,
}

impl Target {
    pub fn gate_set(self) -> GateSet {
        match self {
            Self::Avx512 => GateSet::Ternary,
            Self::Avx2 => GateSet::TwoInput,
            Self::Neon => GateSet::Selecting,
        }
    }

    /// Returns the instructions that Life's own circuit takes for a cell.
    pub fn life_gates(self) -> f64 {
        match self {
            Self::Avx512 => 8.0,
            Self::Avx2 => 17.0,
            Self::Neon => 11.5,
        }
    }

    pub fn vector_bytes(self) -> i32 {
        match self {
            Self::Avx512 => 64,
            Self::Avx2 => 32,
            Self::Neon => 16,
        }
    }

    /// Returns the vector registers that a subroutine may spoil.
    pub fn registers(self) -> Vec<Register> {
        match self {
            Self::Avx512 => (0..32).collect(),
            Self::Avx2 => (0..16).collect(),
            Self::Neon => (0..8).chain(16..32).collect(),
        }
    }

    /// Returns whether a gate can take this input straight from memory. It can do so with only one.
    pub fn reads_memory(self, logic: Logic, input: usize) -> bool {
        self != Self::Neon && (logic != Logic::AndNot || input == 0)
    }
}

/// The number of a vector register.
pub(super) type Register = u8;

/// One of the subroutine's arguments, in their order, which is also that of their registers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Pointer {
    /// One of the two rows above those that are taken in.
    Above,
    /// The row that is being taken in.
    Row,
    Scratch,
}

/// A pointer, and the bytes from there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Address(pub Pointer, pub i32);

/// The first vector of scratch, which the caller fills with ones before each call.
pub(super) const ALL_ONES: Address = Address(Pointer::Scratch, 0);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Operand {
    Register(Register),
    Memory(Address),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Instruction {
    Move {
        to: Register,
        from: Operand,
    },
    Store {
        to: Address,
        from: Register,
    },
    /// Writes the result that the row at [`Pointer::Row`] completes.
    Output {
        from: Register,
    },
    /// Shifts each word towards its high end, or by a negative number towards its low end.
    Shift {
        to: Register,
        from: Register,
        bits: i8,
    },
    /// Computes any gate but [`Logic::Not`]. If the gate has three inputs, `to` is the register of one of them.
    Gate {
        to: Register,
        logic: Logic,
        inputs: [Operand; 3],
    },
    /// Moves a pointer down a row. If [`Pointer::Row`] then is at the end, the subroutine returns.
    Down(Pointer),
}
