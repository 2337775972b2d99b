//! Instructions as NEON machine code. The encodings are from the Arm Architecture Reference Manual for A-profile.
//!
//! The subroutine's six arguments are in `x0` to `x5`.

use super::instruction::{Address, Instruction, Operand, Pointer, Register};
use crate::step::kernel::circuit::synthesis::Logic;

pub(super) const RETURN: &[u8] = &0xD65F_03C0_u32.to_le_bytes();

const AND: u32 = 0x4E20_1C00;
const BIC: u32 = 0x4E60_1C00;
const ORR: u32 = 0x4EA0_1C00;
const EOR: u32 = 0x6E20_1C00;
/// The three selecting gates, which overwrite the selector, the input for 0 and the input for 1.
const BSL: u32 = 0x6E60_1C00;
const BIT: u32 = 0x6EA0_1C00;
const BIF: u32 = 0x6EE0_1C00;
const SHL: u32 = 0x4F40_5400;
const USHR: u32 = 0x6F40_0400;
/// A load and a store at a number of vectors from a pointer.
const LDR: u32 = 0x3DC0_0000;
const STR: u32 = 0x3D80_0000;
/// A load at a few bytes before or after a pointer.
const LDUR: u32 = 0x3CC0_0000;
/// A store at the sum of two registers.
const STR_SUM: u32 = 0x3CA0_6800;
const ADD: u32 = 0x8B00_0000;
const CMP: u32 = 0xEB00_001F;
const B_EQ: u32 = 0x5400_0000;

/// Appends an instruction to `code`, which starts with [`RETURN`].
pub(super) fn encode(instruction: Instruction, code: &mut Vec<u8>) {
    let words: &[u32] = match instruction {
        Instruction::Move { to, from: Operand::Register(from) } => &[word(ORR, [to, from, from])],
        Instruction::Move { to, from: Operand::Memory(Address(Pointer::Scratch, bytes)) } => {
            &[word(LDR, [to, 2, 0]) | (bytes as u32 / 16) << 10]
        }
        Instruction::Move { to, from: Operand::Memory(Address(row, bytes)) } => {
            &[word(LDUR, [to, row as u8, 0]) | (bytes as u32 & 0x1FF) << 12]
        }
        Instruction::Store { to: Address(pointer, bytes), from } => {
            &[word(STR, [from, pointer as u8, 0]) | (bytes as u32 / 16) << 10]
        }
        Instruction::Output { from } => &[word(STR_SUM, [from, 1, 3])],
        Instruction::Shift { to, from, bits } => {
            &[word(if bits > 0 { SHL } else { USHR }, [to, from, bits as u8 & 63])]
        }
        Instruction::Gate { to, logic, inputs } => &[gate(to, logic, inputs)],
        Instruction::Down(Pointer::Row) => {
            let to_start = (code.len() as u32 / 4 + 2).wrapping_neg();
            &[word(ADD, [1, 1, 4]), word(CMP, [0, 1, 5]), B_EQ | (to_start & 0x7_FFFF) << 5]
        }
        Instruction::Down(pointer) => &[word(ADD, [pointer as u8, pointer as u8, 4])],
    };
    code.extend(words.iter().flat_map(|word| word.to_le_bytes()));
}

fn gate(to: Register, logic: Logic, inputs: [Operand; 3]) -> u32 {
    let [Operand::Register(a), Operand::Register(b), Operand::Register(c)] = inputs else {
        unreachable!("NEON's gates do not read memory")
    };
    match logic {
        Logic::And => word(AND, [to, a, b]),
        Logic::Or => word(ORR, [to, a, b]),
        Logic::Xor => word(EOR, [to, a, b]),
        Logic::AndNot => word(BIC, [to, a, b]),
        Logic::Select if to == a => word(BSL, [to, b, c]),
        Logic::Select if to == c => word(BIT, [to, b, a]),
        Logic::Select => word(BIF, [to, c, a]),
        Logic::Not | Logic::Ternary(_) => unreachable!("NEON is given no such gate"),
    }
}

/// Fills in the three fields that most instructions have.
fn word(opcode: u32, [d, n, m]: [u8; 3]) -> u32 {
    opcode | u32::from(m) << 16 | u32::from(n) << 5 | u32::from(d)
}
