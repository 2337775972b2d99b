//! Running a rule's gates without machine code: on the portable kernel, and where executable memory is denied.
//!
//! Each gate is done for a block of rows at once, so that finding out what it is takes little of the time. Loads and
//! stores take the most, so three-input gates pay even on a kernel where each is several instructions.
#![allow(unsafe_code)]

use super::column::{Circuit, Column};
use super::synthesis::{GateSet, INPUTS, ONES, OPERANDS, ROW_INPUTS, TWOS, synthesise};
use crate::base::Rule;
use crate::step::kernel::simd::{Kernel, SimdOp, Vector, aligned};
use std::cell::Cell;

/// The most rows in a block, and the rows in one turn of a gate's loop.
const BLOCK: usize = 32;
const GROUP: usize = 4;

/// The vectors that hold one input for a block, and for the two rows above it.
const INPUT_ROWS: usize = BLOCK + 2;

/// A rule's gates, which work on a scratch array of vectors. That has each input of a row for the whole block, and then
/// room for the gates' results.
pub(super) struct Interpreter {
    kernel: Kernel,
    gates: Vec<PlacedGate>,
    output: usize,
    scratch_vectors: usize,
}

/// A function of three inputs, with the places in scratch where its blocks start.
struct PlacedGate {
    table: u8,
    inputs: [usize; 3],
    to: usize,
}

impl Interpreter {
    pub fn new(rule: &Rule, kernel: Kernel) -> Self {
        let netlist = synthesise(rule, GateSet::Ternary);
        let mut places: Vec<usize> =
            (0..INPUTS).map(|input| input % ROW_INPUTS * INPUT_ROWS + input / ROW_INPUTS).collect();
        let mut scratch_vectors = ROW_INPUTS * INPUT_ROWS;
        let mut gates = Vec::new();
        let mut free = Vec::new();
        for (i, gate) in netlist.gates.iter().enumerate() {
            // A result takes the place of one that is done with, so that all stay in the nearest cache.
            for input in gate.inputs.into_iter().filter(|input| *input >= INPUTS) {
                let is_read_later = netlist.gates[i + 1..].iter().any(|gate| gate.inputs.contains(&input));
                if !is_read_later && !free.contains(&places[input]) {
                    free.push(places[input]);
                }
            }
            let to = free.pop().unwrap_or(scratch_vectors);
            scratch_vectors = scratch_vectors.max(to + BLOCK);
            let inputs = gate.inputs.map(|input| places[input]);
            gates.push(PlacedGate { table: gate.logic.table(OPERANDS), inputs, to });
            places.push(to);
        }
        Self { kernel, gates, output: places[netlist.output], scratch_vectors }
    }

    /// Returns the time that a generation takes, roughly, where Life's is 1. The figures are from a Zen 5, where reading
    /// a row takes as long as three gates.
    pub fn cost(&self) -> f64 {
        (self.gates.len() + 3) as f64 * (0.13 + 0.05 * self.kernel.words() as f64)
    }

    /// Does each gate for the first `rows` of a block.
    #[inline(always)]
    fn run_gates<V: Vector>(&self, scratch: &mut [V], rows: usize) {
        assert!(scratch.len() >= self.scratch_vectors && (1..=BLOCK).contains(&rows));
        for gate in &self.gates {
            // A table must be a constant, so there is a loop for each of the 256.
            macro_rules! by_table {
                ($($digit:literal)*) => { by_table!($($digit)*; [$($digit)*]) };
                ($($high:literal)*; $lows:tt) => {
                    match gate.table >> 4 { $($high => by_table!(@ $high, $lows),)* _ => {} }
                };
                (@ $high:literal, [$($low:literal)*]) => {
                    // SAFETY: scratch has a block at each of the gate's places.
                    match gate.table & 15 { $($low => unsafe { gate.run::<V, { 16 * $high + $low }>(scratch, rows) },)* _ => {} }
                };
            }
            by_table!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
        }
    }
}

impl PlacedGate {
    /// # Safety
    /// `scratch` must have a block at each of the gate's places, and `rows` must be at most [`BLOCK`].
    #[inline(always)]
    unsafe fn run<V: Vector, const TABLE: i32>(&self, scratch: &mut [V], rows: usize) {
        let Self { inputs: [a, b, c], to, .. } = *self;
        for group in 0..rows.div_ceil(GROUP) {
            // SAFETY: the caller's promise. A block is whole groups.
            unsafe {
                let top = scratch.as_mut_ptr().add(GROUP * group);
                let mut results = [V::splat(0); GROUP];
                for (y, result) in results.iter_mut().enumerate() {
                    *result = V::ternary::<TABLE>(*top.add(a + y), *top.add(b + y), *top.add(c + y));
                }
                *top.add(to).cast() = results;
            }
        }
    }
}

impl Circuit for Interpreter {
    #[inline(always)]
    unsafe fn step_column<V: Vector>(&self, column: Column<V>) {
        // Entering the kernel anew keeps one copy of the interpreter, rather than one in each loop that calls it.
        self.kernel.run(ValidColumn(self, column.cast()));
    }
}

/// The work of interpreting a column, which is valid for the vectors of the interpreter's kernel.
struct ValidColumn<'a>(&'a Interpreter, Column<u64>);

impl SimdOp for ValidColumn<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        thread_local!(static SCRATCH: Cell<Vec<u64>> = const { Cell::new(Vec::new()) });
        let (interpreter, column) = (self.0, self.1.cast::<V>());
        let mut buffer = SCRATCH.take();
        let scratch = bytemuck::cast_slice_mut(aligned(&mut buffer, interpreter.scratch_vectors * V::WORDS));
        // SAFETY: the column is valid, and only rows below `column.rows` are read or written.
        unsafe {
            set_inputs(scratch, BLOCK, column.read_above(0));
            set_inputs(scratch, BLOCK + 1, column.read_above(1));
            for top in (0..column.rows).step_by(BLOCK) {
                let block = top..column.rows.min(top + BLOCK);
                for input in scratch.as_chunks_mut::<INPUT_ROWS>().0.iter_mut().take(ROW_INPUTS) {
                    input.copy_within(BLOCK.., 0);
                }
                for y in block.clone() {
                    set_inputs(scratch, 2 + y - top, column.read(y));
                }
                interpreter.run_gates(scratch, block.len());
                for (y, result) in block.zip(&scratch[interpreter.output..]) {
                    column.write(y, *result);
                }
            }
        }
        SCRATCH.set(buffer);
    }
}

#[inline(always)]
fn set_inputs<V: Vector>(scratch: &mut [V], y: usize, [left, centre, right]: [V; 3]) {
    let (ones, twos) = V::add3(left, right, centre);
    let inputs = &mut scratch.as_chunks_mut::<INPUT_ROWS>().0[..ROW_INPUTS];
    [inputs[0][y], inputs[1][y], inputs[2][y]] = [left, centre, right];
    [inputs[ONES][y], inputs[TWOS][y]] = [ones, twos];
}
