//! A rule's gates as machine code.
//!
//! One call makes many rows of a column, so that the call costs little and the sums of a row stay in registers.
//! `unrolled` writes out the steps, `registers` turns them into instructions, and `x86` or `arm` encodes those.
#![allow(unsafe_code)]

mod arm;
mod executable;
mod instruction;
mod registers;
#[cfg(test)]
mod tests;
mod unrolled;
mod x86;

use super::column::{Circuit, Column, Neighbours};
use super::synthesis::synthesise;
use crate::base::Rule;
use crate::step::kernel::simd::{Kernel, Vector};
use executable::Executable;
use instruction::{Instruction, Target};
use registers::{SCRATCH_VECTORS, allocate};
use std::mem::MaybeUninit;
use unrolled::unroll;

/// The most rows that one call makes.
pub(super) const MOST_ROWS: usize = 32;

/// The most gates in a subroutine, roughly. It should fit in a processor's cache of decoded instructions.
const MOST_GATES: usize = 1024;

/// The code for a part of a column. It takes in the rows from `row` up to `end`, and writes each result `shift` bytes
/// from the row that completes it.
type Subroutine<V> = unsafe extern "C" fn(
    above: *const V,
    row: *const V,
    scratch: *mut V,
    shift: usize,
    stride: usize,
    end: *const V,
);

pub(super) struct MachineCode {
    /// The instructions that return, so that every jump goes back to the start, and then the subroutines.
    memory: Executable,
    /// Where the subroutine for each kind of [`Neighbours`] starts.
    entries: [usize; 3],
    /// The most rows that a subroutine makes, which is a power of two.
    rows: usize,
    /// The time that a generation takes, roughly, where Life's is 1.
    pub cost: f64,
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
        let rows = 1 << (MOST_GATES / netlist.size.max(1)).clamp(2, MOST_ROWS).ilog2();
        let mut code = if target == Target::Neon { arm::RETURN } else { x86::RETURN }.to_vec();
        let mut entries = [0; 3];
        for neighbours in Neighbours::ALL {
            entries[neighbours as usize] = code.len();
            for instruction in allocate(&unroll(&netlist, neighbours, target, rows), target)? {
                encode(instruction, target, &mut code);
            }
        }
        // Loads and stores keep a circuit that is smaller than Life's from being much faster.
        let cost = (netlist.size as f64 / target.life_gates()).max(1.0);
        Some(Self { memory: Executable::new(&code)?, entries, rows, cost })
    }
}

fn encode(instruction: Instruction, target: Target, code: &mut Vec<u8>) {
    match target {
        Target::Avx512 | Target::Avx2 => x86::encode(instruction, target, code),
        Target::Neon => arm::encode(instruction, code),
    }
}

impl Circuit for MachineCode {
    #[inline(always)]
    unsafe fn step_column<V: Vector>(&self, column: Column<V>) {
        let Column { neighbours, above, first, to, stride, rows } = column;
        let mut scratch = [MaybeUninit::<V>::uninit(); SCRATCH_VECTORS];
        let shift = to.expose_provenance().wrapping_sub(first.addr());
        let row = |y: usize| first.wrapping_byte_add(y * stride);
        // The lowest part comes first, since its two rows above may be overwritten by the part that they are in.
        let mut end = rows;
        while end > 0 {
            let start = (end - 1) & !(self.rows - 1);
            let above = if start == 0 { above } else { row(start - 2) };
            // This is `ALL_ONES`.
            scratch[0].write(V::splat(u64::MAX));
            // SAFETY: the code follows the C convention, is for this kernel, and can make `self.rows` rows. It touches only
            // scratch and the column, which the caller vouches for.
            unsafe {
                let entry = self.memory.start().add(self.entries[neighbours as usize]);
                let subroutine = std::mem::transmute::<*const u8, Subroutine<V>>(entry);
                subroutine(above, row(start), scratch.as_mut_ptr().cast(), shift, stride, row(end));
            }
            end = start;
        }
    }
}
