//! Running a rule's gates without machine code: on the portable kernel, and where executable memory is denied.
//!
//! Each gate is done for a block of rows at once, so that finding out what it is takes little of the time.
#![allow(unsafe_code)]

use super::column::{Circuit, Column};
use super::synthesis::{Gate, GateSet, INPUTS, Logic, ONES, ROW_INPUTS, TWOS, synthesise};
use crate::base::Rule;
use crate::step::kernel::simd::{Kernel, SimdOp, Vector, aligned};
use std::cell::Cell;

/// The rows in a block.
const BLOCK: usize = 8;

/// The vectors that hold one input for a block, and for the two rows above it.
const INPUT_ROWS: usize = BLOCK + 2;

/// A rule's gates, whose signals are places in a scratch array of vectors. That has each input of a row for the whole
/// block, and then room for the gates' results.
pub(super) struct Interpreter {
    kernel: Kernel,
    /// Each gate, and the place of its result.
    gates: Vec<(Gate, usize)>,
    output: usize,
    scratch_vectors: usize,
}

impl Interpreter {
    pub fn new(rule: &Rule, kernel: Kernel) -> Self {
        // Loads and stores take the time here, so a selecting gate pays even where it is three instructions.
        let netlist = synthesise(rule, GateSet::Selecting);
        let mut places: Vec<usize> =
            (0..INPUTS).map(|input| input % ROW_INPUTS * INPUT_ROWS + input / ROW_INPUTS).collect();
        let mut scratch_vectors = ROW_INPUTS * INPUT_ROWS;
        let mut gates = Vec::new();
        for (i, gate) in netlist.gates.iter().enumerate() {
            // A result takes the place of an earlier one that is done with, so that all stay in the nearest cache.
            let is_read_later =
                |signal| netlist.gates[i + 1..].iter().any(|gate| gate.inputs.contains(&signal));
            let done_with = gate.inputs.into_iter().find(|input| *input >= INPUTS && !is_read_later(*input));
            let to = done_with.map_or(scratch_vectors, |input| places[input]);
            scratch_vectors = scratch_vectors.max(to + BLOCK);
            gates.push((Gate { inputs: gate.inputs.map(|input| places[input]), ..*gate }, to));
            places.push(to);
        }
        Self { kernel, gates, output: places[netlist.output], scratch_vectors }
    }

    pub fn gates(&self) -> usize {
        self.gates.len()
    }

    #[inline(always)]
    fn run_gates<V: Vector>(&self, scratch: &mut [V]) {
        for &(Gate { logic, inputs: [a, b, c] }, to) in &self.gates {
            let [a, b, c] = [&scratch[a..][..BLOCK], &scratch[b..][..BLOCK], &scratch[c..][..BLOCK]];
            let mut results = [V::splat(0); BLOCK];
            macro_rules! each {
                ($y:ident => $result:expr) => {{
                    for $y in 0..BLOCK {
                        results[$y] = $result;
                    }
                    scratch[to..][..BLOCK].copy_from_slice(&results);
                }};
            }
            match logic {
                Logic::Not => each!(y => a[y].xor(V::splat(u64::MAX))),
                Logic::And => each!(y => a[y].and(b[y])),
                Logic::Or => each!(y => a[y].or(b[y])),
                Logic::Xor => each!(y => a[y].xor(b[y])),
                Logic::AndNot => each!(y => a[y].and_not(b[y])),
                Logic::Select => each!(y => a[y].select(b[y], c[y])),
                Logic::Ternary(_) => unreachable!("the gates were made without it"),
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
                interpreter.run_gates(scratch);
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
