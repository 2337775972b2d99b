//! Tests of every target, whichever of them this processor can run.

use super::instruction::Address;
use super::instruction::Instruction::{self, Down, Gate, Move, Output, Shift, Store};
use super::instruction::Operand::{self, Memory as M, Register as R};
use super::instruction::Pointer::{Above, Row, Scratch};
use super::instruction::Target::{self, Avx2, Avx512, Neon};
use super::*;
use crate::step::kernel::circuit::sample_rules;
use crate::step::kernel::circuit::synthesis::Logic::{And, AndNot, Or, Select, Xor};

/// The assembler was asked for long displacements and for the three-byte VEX prefix.
#[test]
fn instructions_are_encoded_as_the_gnu_assembler_encodes_them() {
    const SPILLED: Operand = M(Address(Scratch, 192));
    let gate = |to, logic, inputs| Gate { to, logic, inputs };
    for (target, instruction, expected) in [
        // vmovdqu64 zmm23, zmm30
        (Avx512, Move { to: 23, from: R(30) }, "6281fe486ffe"),
        // vmovdqu64 zmm9, [rsi - 8]
        (Avx512, Move { to: 9, from: M(Address(Row, -8)) }, "6271fe486f8ef8ffffff"),
        // vmovdqu64 [rdx + 128], zmm17
        (Avx512, Store { to: Address(Scratch, 128), from: 17 }, "62e1fe487f8a80000000"),
        // vmovdqu64 [rsi + rcx], zmm28
        (Avx512, Output { from: 28 }, "6261fe487f240e"),
        // vpsrlq zmm25, zmm18, 63
        (Avx512, Shift { to: 25, from: 18, bits: -63 }, "62b1b54073d23f"),
        // vpandnq zmm31, zmm16, zmm8
        (Avx512, gate(31, AndNot, [R(8), R(16), R(16)]), "6241fd40dff8"),
        // vpternlogq zmm16, zmm27, zmm15, 0xCA
        (Avx512, gate(16, Select, [R(16), R(27), R(15)]), "62c3a54025c7ca"),
        // vpternlogq zmm5, zmm1, [rdx + 192], 0xD8
        (Avx512, gate(5, Select, [SPILLED, R(1), R(5)]), "62f3f54825aac0000000d8"),
        // vmovdqu ymm15, [rdi + 32]
        (Avx2, Move { to: 15, from: M(Address(Above, 32)) }, "c4617e6fbf20000000"),
        // vmovdqu [rsi + rcx], ymm9
        (Avx2, Output { from: 9 }, "c4617e7f0c0e"),
        // vpsllq ymm3, ymm12, 1
        (Avx2, Shift { to: 3, from: 12, bits: 1 }, "c4c16573f401"),
        // vpand ymm8, ymm2, ymm14
        (Avx2, gate(8, And, [R(14), R(2), R(2)]), "c4416ddbc6"),
        // vpor ymm1, ymm10, [rdx + 192]
        (Avx2, gate(1, Or, [R(10), SPILLED, SPILLED]), "c4e12deb8ac0000000"),
        // vpxor ymm0, ymm7, [rdx + 192]
        (Avx2, gate(0, Xor, [SPILLED, R(7), R(7)]), "c4e145ef82c0000000"),
        // add rdi, r8
        (Avx2, Down(Above), "4c01c7"),
        // 0: add rsi, r8; cmp rsi, r9; je 0b
        (Avx2, Down(Row), "4c01c64c39ce0f84f4ffffff"),
        // mov v23.16b, v30.16b
        (Neon, Move { to: 23, from: R(30) }, "d71fbe4e"),
        // ldur q7, [x1, -8]
        (Neon, Move { to: 7, from: M(Address(Row, -8)) }, "2780df3c"),
        // ldr q16, [x2, 192]
        (Neon, Move { to: 16, from: SPILLED }, "5030c03d"),
        // str q17, [x2, 2032]
        (Neon, Store { to: Address(Scratch, 2032), from: 17 }, "51fc813d"),
        // str q28, [x1, x3]
        (Neon, Output { from: 28 }, "3c68a33c"),
        // shl v25.2d, v18.2d, 63
        (Neon, Shift { to: 25, from: 18, bits: 63 }, "59567f4f"),
        // ushr v2.2d, v3.2d, 1
        (Neon, Shift { to: 2, from: 3, bits: -1 }, "62047f6f"),
        // bic v31.16b, v4.16b, v16.16b
        (Neon, gate(31, AndNot, [R(4), R(16), R(16)]), "9f1c704e"),
        // bsl v1.16b, v2.16b, v3.16b
        (Neon, gate(1, Select, [R(1), R(2), R(3)]), "411c636e"),
        // bif v2.16b, v3.16b, v1.16b
        (Neon, gate(2, Select, [R(1), R(2), R(3)]), "621ce16e"),
        // bit v3.16b, v2.16b, v1.16b
        (Neon, gate(3, Select, [R(1), R(2), R(3)]), "431ca16e"),
        // 0: add x1, x1, x4; cmp x1, x5; b.eq 0b
        (Neon, Down(Row), "2100048b3f0005ebc0ffff54"),
    ] {
        let mut code = Vec::new();
        encode(instruction, target, &mut code);
        let code: String = code.iter().map(|byte| format!("{byte:02x}")).collect();
        assert_eq!(code, expected, "{instruction:?} for {target:?}");
    }
}

/// Follows a subroutine on the first word of each vector, and returns its results. Each of `rows` has the words that are
/// to the left of that one, at it and to its right.
fn simulate(instructions: &[Instruction], target: Target, rows: &[[u64; 3]]) -> Vec<u64> {
    let mut registers = [None; 32];
    let mut scratch = [None; SCRATCH_VECTORS];
    scratch[0] = Some(u64::MAX);
    let mut pointers = [0, 2];
    let mut results = Vec::new();
    let vector = |bytes: i32| (bytes / target.vector_bytes()) as usize;
    for &instruction in instructions {
        let read = |operand| match operand {
            R(register) => registers[usize::from(register)].unwrap(),
            M(Address(Scratch, bytes)) => scratch[vector(bytes)].unwrap(),
            M(Address(row, bytes)) => rows[pointers[row as usize]][(1 + bytes.signum()) as usize],
        };
        let (to, value) = match instruction {
            Move { to, from } => (to, read(from)),
            Shift { to, from, bits: bits @ 0.. } => (to, read(R(from)) << bits),
            Shift { to, from, bits } => (to, read(R(from)) >> -bits),
            Gate { to, logic, inputs } => {
                let in_memory: Vec<_> = (0..logic.arity()).filter(|i| matches!(inputs[*i], M(_))).collect();
                assert!(in_memory.len() <= 1 && in_memory.iter().all(|i| target.reads_memory(logic, *i)));
                assert!(logic.arity() == 2 || inputs.contains(&R(to)));
                (to, logic.apply(inputs.map(read)))
            }
            Store { to, from } => {
                scratch[vector(to.1)] = Some(read(R(from)));
                continue;
            }
            Output { from } => {
                results.push(read(R(from)));
                continue;
            }
            Down(pointer) => {
                pointers[pointer as usize] += 1;
                continue;
            }
        };
        assert!(target.registers().contains(&to));
        registers[usize::from(to)] = Some(value);
    }
    results
}

#[test]
fn the_instructions_for_every_target_compute_the_rule_within_its_registers() {
    let mut rng = fastrand::Rng::with_seed(1);
    let rows: Vec<[u64; 3]> = (0..MOST_ROWS + 2).map(|_| [(); 3].map(|()| rng.u64(..))).collect();
    for (rule, target) in
        sample_rules().into_iter().flat_map(|rule| [Avx512, Avx2, Neon].map(|target| (rule, target)))
    {
        let netlist = synthesise(&rule, target.gate_set());
        for neighbours in Neighbours::ALL {
            let three = |[before, word, after]: [u64; 3]| match neighbours {
                Neighbours::InVectorsBeside => [before, word, after],
                Neighbours::AcrossWords => [word << 1 | before >> 63, word, word >> 1 | after << 63],
                Neighbours::WithinWords => [word << 1, word, word >> 1],
            };
            let next = |rows: &[[u64; 3]], bit: u32| {
                let nine = rows.iter().flat_map(|row| three(*row));
                u64::from(rule.next(nine.fold(0, |cells, word| cells << 1 | (word >> bit & 1) as usize)))
                    << bit
            };
            let expected: Vec<u64> =
                rows.windows(3).map(|rows| (0..64).map(|bit| next(rows, bit)).sum()).collect();
            let instructions = allocate(&unroll(&netlist, neighbours, target, MOST_ROWS), target).unwrap();
            assert_eq!(simulate(&instructions, target, &rows), expected, "{rule} {neighbours:?} {target:?}");
        }
    }
}
