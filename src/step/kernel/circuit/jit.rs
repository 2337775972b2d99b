//! A rule as AVX-512 machine code. A gate's table is part of its instruction, so only code that is made at
//! run time can spend one instruction on each gate of any rule.
#![allow(unsafe_code)]

use super::synthesis::{Instruction, synthesise};
use super::{Circuit, Summed};
use crate::base::{BirthSurvival, Rule};
use crate::step::kernel::simd::Vector;
use memmap2::{Mmap, MmapMut};
use std::arch::asm;
use std::arch::x86_64::__m512i;

/// A subroutine that reads the lowest `INPUTS` registers, leaves its result in the next, and changes only
/// those from there up to `REGISTERS`.
struct Code<const INPUTS: u8, const REGISTERS: u8>(Mmap);

impl<const INPUTS: u8, const REGISTERS: u8> Code<INPUTS, REGISTERS> {
    /// Compiles a function of the inputs' bits. It returns `None` where the system forbids executable memory.
    fn new(function: impl Fn(usize) -> bool) -> Option<Self> {
        const RET: u8 = 0xC3;
        let writable = INPUTS..REGISTERS;
        let program = synthesise(writable.clone(), function);
        assert!(program.iter().all(|instruction| writable.contains(&instruction.target())));
        let bytes: Vec<u8> = program.iter().flat_map(encode).chain([RET]).collect();
        let mut memory = MmapMut::map_anon(bytes.len()).ok()?;
        memory.copy_from_slice(&bytes);
        memory.make_exec().ok().map(Self)
    }
}

/// Encodes an instruction as `vmovdqa64` or `vpternlogq`, between 512-bit registers.
fn encode(instruction: &Instruction) -> Vec<u8> {
    let evex = |map: u8, opcode: u8, [a, b, c]: [u8; 3]| {
        // The prefix holds the registers' high bits, inverted.
        let high = (a & 8) << 4 | (c & 16) << 2 | (c & 8) << 2 | a & 16;
        vec![
            0x62,
            !high & 0xF0 | map,
            0x85 | (!b & 15) << 3,
            0x40 | (!b & 16) >> 1,
            opcode,
            0xC0 | (a & 7) << 3 | c & 7,
        ]
    };
    match *instruction {
        Instruction::Copy { to, from } => evex(1, 0x6F, [to, 0, from]),
        Instruction::Gate { table, registers } => [evex(3, 0x25, registers), vec![table]].concat(),
    }
}

/// Writes a function that calls a [`Code`] with these inputs, result and other registers to spoil.
macro_rules! caller {
    ($name:ident, $code:ty, [$($index:literal: $input:tt),*], $result:tt, [$($spoilt:tt),*]) => {
        #[inline]
        #[target_feature(enable = "avx512f")]
        fn $name(code: &$code, inputs: &[__m512i]) -> __m512i {
            let result;
            // SAFETY: the code's type names just these registers, and the code touches nothing else.
            unsafe {
                asm!(
                    "call {}",
                    in(reg) code.0.as_ptr(),
                    $(in($input) inputs[$index],)*
                    out($result) result,
                    $(out($spoilt) _,)*
                    options(pure, readonly, preserves_flags),
                );
            }
            result
        }
    };
}

#[rustfmt::skip]
caller!(
    call_with_five,
    Code<5, 9>,
    [0: "zmm0", 1: "zmm1", 2: "zmm2", 3: "zmm3", 4: "zmm4"],
    "zmm5",
    ["zmm6", "zmm7", "zmm8"]
);

#[rustfmt::skip]
caller!(
    call_with_nine,
    Code<9, 32>,
    [0: "zmm0", 1: "zmm1", 2: "zmm2", 3: "zmm3", 4: "zmm4", 5: "zmm5", 6: "zmm6", 7: "zmm7", 8: "zmm8"],
    "zmm9",
    ["zmm10", "zmm11", "zmm12", "zmm13", "zmm14", "zmm15", "zmm16", "zmm17", "zmm18", "zmm19", "zmm20",
     "zmm21", "zmm22", "zmm23", "zmm24", "zmm25", "zmm26", "zmm27", "zmm28", "zmm29", "zmm30", "zmm31"]
);

/// A B/S rule, as a function of the centre and of the four digits that the nine cells add up to.
pub(crate) struct JitCounts(Code<5, 9>);

impl JitCounts {
    pub fn new(counts: &BirthSurvival) -> Option<Self> {
        let next = |bits: usize| {
            let centre = bits >> 4;
            let sum =
                [1, 2, 2, 4].iter().enumerate().map(|(i, weight)| (bits >> i & 1) * weight).sum::<usize>();
            counts[centre][sum.saturating_sub(centre).min(8)]
        };
        Code::new(next).map(Self)
    }
}

impl Circuit for JitCounts {
    type Row<V: Vector> = Summed<V>;
    const IS_SMALL: bool = true;

    #[inline(always)]
    fn next<V: Vector>(&self, above: Summed<V>, here: Summed<V>, below: Summed<V>) -> V {
        let [odd, carry, twos, fours] = Summed::nine(above, here, below);
        // SAFETY: the casts succeed only for vectors of 512 bits, which exist only with AVX-512.
        bytemuck::cast(unsafe {
            call_with_five(
                &self.0,
                &bytemuck::cast::<_, [__m512i; 5]>([odd, carry, twos, fours, here.centre]),
            )
        })
    }
}

/// Any rule, as a function of the nine cells.
pub(crate) struct JitTable(Code<9, 32>);

impl JitTable {
    pub fn new(rule: &Rule) -> Option<Self> {
        Code::new(|bits| rule.next(bits.reverse_bits() >> (usize::BITS - 9))).map(Self)
    }
}

impl Circuit for JitTable {
    type Row<V: Vector> = [V; 3];
    const IS_SMALL: bool = false;

    #[inline(always)]
    fn next<V: Vector>(&self, above: [V; 3], here: [V; 3], below: [V; 3]) -> V {
        // SAFETY: as above.
        bytemuck::cast(unsafe {
            call_with_nine(&self.0, &bytemuck::cast::<_, [__m512i; 9]>([above, here, below]))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn instructions_are_encoded_as_the_gnu_assembler_encodes_them() {
        let copy = |to, from| encode(&Instruction::Copy { to, from });
        let gate = |registers, table| encode(&Instruction::Gate { table, registers });
        assert_eq!(copy(9, 0), [0x62, 0x71, 0xFD, 0x48, 0x6F, 0xC8]);
        assert_eq!(copy(23, 30), [0x62, 0x81, 0xFD, 0x48, 0x6F, 0xFE]);
        assert_eq!(gate([5, 1, 2], 0x96), [0x62, 0xF3, 0xF5, 0x48, 0x25, 0xEA, 0x96]);
        assert_eq!(gate([31, 8, 16], 0x1B), [0x62, 0x23, 0xBD, 0x48, 0x25, 0xF8, 0x1B]);
        assert_eq!(gate([16, 27, 15], 0xE8), [0x62, 0xC3, 0xA5, 0x40, 0x25, 0xC7, 0xE8]);
    }
}
