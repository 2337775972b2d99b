//! Instructions as AVX2 and AVX-512 machine code. The encodings are from Intel's Software Developer's Manual, volume 2.

use super::instruction::{Address, Instruction, Operand, Pointer, Register, Target};
use crate::step::kernel::circuit::synthesis::{Logic, OPERANDS};

/// `vzeroupper` and `ret`.
pub(super) const RETURN: &[u8] = &[0xC5, 0xF8, 0x77, 0xC3];

/// The numbers of `rdi`, `rsi` and `rdx`, which hold the pointers. The other arguments are in `rcx`, `r8` and `r9`.
const POINTERS: [u8; 3] = [7, 6, 2];

/// An opcode, with the number of its map and of the prefix that it needs.
#[derive(Clone, Copy)]
struct Opcode {
    map: u8,
    prefix: u8,
    byte: u8,
}

const LOAD: Opcode = Opcode { map: 1, prefix: 2, byte: 0x6F };
const STORE: Opcode = Opcode { map: 1, prefix: 2, byte: 0x7F };
const SHIFT: Opcode = Opcode { map: 1, prefix: 1, byte: 0x73 };
const AND: Opcode = Opcode { map: 1, prefix: 1, byte: 0xDB };
const NOT_AND: Opcode = Opcode { map: 1, prefix: 1, byte: 0xDF };
const OR: Opcode = Opcode { map: 1, prefix: 1, byte: 0xEB };
const XOR: Opcode = Opcode { map: 1, prefix: 1, byte: 0xEF };
const TERNARY: Opcode = Opcode { map: 3, prefix: 1, byte: 0x25 };

/// Appends an instruction to `code`, which starts with [`RETURN`].
pub(super) fn encode(instruction: Instruction, target: Target, code: &mut Vec<u8>) {
    let mut vector = |opcode, registers: [Register; 2], last: Operand, constant: &[u8]| {
        let number = if let Operand::Register(register) = last { register } else { 0 };
        start(opcode, target, [registers[0], registers[1], number], code);
        let first = (registers[0] & 7) << 3;
        match last {
            Operand::Register(register) => code.push(0xC0 | first | register & 7),
            Operand::Memory(Address(pointer, bytes)) => {
                code.push(0x80 | first | POINTERS[pointer as usize]);
                code.extend(bytes.to_le_bytes());
            }
        }
        code.extend(constant);
    };
    match instruction {
        Instruction::Move { to, from } => vector(LOAD, [to, 0], from, &[]),
        Instruction::Store { to, from } => vector(STORE, [from, 0], Operand::Memory(to), &[]),
        Instruction::Output { from } => {
            start(STORE, target, [from, 0, 0], code);
            // The address is `rsi + rcx`.
            code.extend([(from & 7) << 3 | 4, 0x0E]);
        }
        Instruction::Shift { to, from, bits } => {
            let direction = if bits > 0 { 6 } else { 2 };
            vector(SHIFT, [direction, to], Operand::Register(from), &[bits.unsigned_abs()]);
        }
        Instruction::Gate { to, logic, inputs } if logic.arity() == 2 => {
            let opcode = match logic {
                Logic::And => AND,
                Logic::Or => OR,
                Logic::Xor => XOR,
                _ => NOT_AND,
            };
            // `vpandn` negates its first input, and only its last can be in memory. The other gates take either order.
            match inputs {
                [a, Operand::Register(b), _] => vector(opcode, [to, b], a, &[]),
                [Operand::Register(a), b, _] => vector(opcode, [to, a], b, &[]),
                _ => unreachable!("only one input is in memory"),
            }
        }
        Instruction::Gate { to, logic, inputs } => {
            // The input that is overwritten must come first, and one in memory last. The table is reordered to suit.
            let mut order = inputs;
            order.sort_by_key(|input| (*input != Operand::Register(to), matches!(input, Operand::Memory(_))));
            let [_, Operand::Register(second), last] = order else {
                unreachable!("only one input is in memory")
            };
            let table = logic.table(
                inputs.map(|input| OPERANDS[order.iter().take_while(|other| **other != input).count()]),
            );
            vector(TERNARY, [to, second], last, &[table]);
        }
        Instruction::Down(pointer) => {
            // `add` of `r8`, and then `cmp rsi, r9` and `je` to the start.
            code.extend([0x4C, 0x01, 0xC0 | POINTERS[pointer as usize]]);
            if pointer == Pointer::Row {
                code.extend([0x4C, 0x39, 0xCE, 0x0F, 0x84]);
                code.extend((-4 - code.len() as i32).to_le_bytes());
            }
        }
    }
}

/// Appends a VEX or an EVEX prefix, and the opcode. The prefix holds the second register and the high bits of the other
/// two, all inverted.
fn start(Opcode { map, prefix, byte }: Opcode, target: Target, [a, b, c]: [Register; 3], code: &mut Vec<u8>) {
    let high = (a & 8) << 4 | (c & 16) << 2 | (c & 8) << 2 | a & 16;
    let second = (!b & 15) << 3 | 4 | prefix;
    if target == Target::Avx512 {
        code.extend([0x62, !high & 0xF0 | map, 0x80 | second, 0x40 | (!b & 16) >> 1, byte]);
    } else {
        code.extend([0xC4, !high & 0xE0 | map, second, byte]);
    }
}
