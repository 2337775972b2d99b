//! A rule's gates as machine code.
//!
//! The code is the whole loop down a column, so no vector pays for a call, and the sums of a row stay in registers.
//! `unrolled` writes the loop out, `registers` turns it into instructions, and `x86` or `arm` encodes those.
#![allow(unsafe_code)]

mod arm;
mod executable;
mod instruction;
mod registers;
#[cfg(test)]
mod tests;
mod unrolled;
mod x86;

pub(super) use unrolled::MOST_UNROLLED;

use super::column::{Circuit, Column, Neighbours};
use super::synthesis::synthesise;
use crate::base::Rule;
use crate::step::kernel::simd::{Kernel, Vector};
use executable::Executable;
use instruction::{Flow, Instruction, Target};
use registers::{SCRATCH_VECTORS, allocate};
use std::mem::MaybeUninit;
use unrolled::{ALL_ONES, unroll};

/// The code for one column. It takes in the rows from `row` up to `end`, and writes each result `shift` bytes from the
/// row that completes it.
type Subroutine<V> = unsafe extern "C" fn(
    above: *const V,
    row: *const V,
    scratch: *mut V,
    shift: usize,
    stride: usize,
    end: *const V,
);

pub(super) struct MachineCode {
    memory: Executable,
    /// Where the subroutine for each kind of [`Neighbours`] starts.
    entries: [usize; 3],
    /// The gates that a cell takes.
    pub gates: usize,
}

impl MachineCode {
    /// Compiles a rule, unless the kernel has no vectors or the system denies executable memory.
    pub fn new(rule: &Rule, kernel: Kernel) -> Option<Self> {
        let target = match kernel.name() {
            "avx512" => Target::Avx512,
            "avx2" => Target::Avx2,
            "neon" => Target::Neon,
            _ => return None,
        };
        let netlist = synthesise(rule, target.gate_set());
        let mut code = if target == Target::Neon { arm::RETURN } else { x86::RETURN }.to_vec();
        let mut entries = [0; 3];
        for neighbours in Neighbours::ALL {
            entries[neighbours as usize] = code.len();
            assemble(&allocate(&unroll(&netlist, neighbours, target), target)?, target, &mut code);
        }
        Some(Self { memory: Executable::new(&code)?, entries, gates: netlist.size })
    }
}

/// Appends a subroutine to `code`. That starts with the way out of every subroutine, so all jumps go backwards.
fn assemble(instructions: &[Instruction], target: Target, code: &mut Vec<u8>) {
    let mut top = 0;
    for &instruction in instructions {
        if instruction == Instruction::Flow(Flow::Loop) {
            top = code.len();
        }
        match target {
            Target::Avx512 | Target::Avx2 => x86::encode(instruction, target, top, code),
            Target::Neon => arm::encode(instruction, top, code),
        }
    }
}

impl Circuit for MachineCode {
    #[inline(always)]
    unsafe fn step_column<V: Vector>(&self, column: Column<V>) {
        let Column { neighbours, above, first, to, stride, rows } = column;
        let mut scratch = [MaybeUninit::<V>::uninit(); SCRATCH_VECTORS];
        scratch[ALL_ONES].write(V::splat(u64::MAX));
        let shift = to.expose_provenance().wrapping_sub(first.addr());
        let end = first.wrapping_byte_add(rows * stride);
        // SAFETY: the code follows the C convention, and is for this kernel. It touches only scratch and the column,
        // which the caller vouches for.
        unsafe {
            let entry = self.memory.start().add(self.entries[neighbours as usize]);
            let subroutine = std::mem::transmute::<*const u8, Subroutine<V>>(entry);
            subroutine(above, first, scratch.as_mut_ptr().cast(), shift, stride, end);
        }
    }
}
