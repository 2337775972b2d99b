//! Giving each value a register. When there are too few, the value whose next use is furthest off goes to scratch.

use super::instruction::{ALL_ONES, Address, Instruction, Operand, Pointer, Register, Target};
use super::unrolled::{Step, Value};
use crate::step::kernel::circuit::synthesis::Gate;

/// The vectors of scratch that a subroutine may use. Random tables take about a third of them.
pub(super) const SCRATCH_VECTORS: usize = 128;

/// Returns the instructions for the steps that are needed, unless scratch is too small for them.
pub(super) fn allocate(steps: &[Step], target: Target) -> Option<Vec<Instruction>> {
    let mut values = vec![Whereabouts::default(); steps.len()];
    let mut needed = Vec::new();
    for (i, step) in steps.iter().enumerate().rev() {
        if !step.makes_a_value() || !values[i].uses.is_empty() {
            step.inputs().iter().for_each(|input| values[*input].uses.push(i));
            needed.push(i);
        }
    }
    let scratch = |vector: usize| Address(Pointer::Scratch, vector as i32 * target.vector_bytes());
    let mut allocator = Allocator {
        target,
        values,
        in_registers: Vec::new(),
        free_registers: target.registers(),
        free_scratch: (1..SCRATCH_VECTORS).rev().map(scratch).collect(),
        instructions: Vec::new(),
    };
    for i in needed.into_iter().rev() {
        allocator.take_step(i, &steps[i])?;
    }
    Some(allocator.instructions)
}

/// Where a value is, which may be both in a register and in memory.
#[derive(Clone, Default)]
struct Whereabouts {
    register: Option<Register>,
    memory: Option<Address>,
    /// The steps that have yet to read it, the last first.
    uses: Vec<usize>,
}

struct Allocator {
    target: Target,
    values: Vec<Whereabouts>,
    in_registers: Vec<Value>,
    free_registers: Vec<Register>,
    free_scratch: Vec<Address>,
    instructions: Vec<Instruction>,
}

impl Allocator {
    fn take_step(&mut self, now: Value, step: &Step) -> Option<()> {
        let instruction = match *step {
            Step::Ones => {
                self.values[now].memory = Some(ALL_ONES);
                return Some(());
            }
            Step::Load(from) => {
                Instruction::Move { to: self.new_register(now)?, from: Operand::Memory(from) }
            }
            Step::Output(value) => Instruction::Output { from: self.load(value)? },
            Step::Shift(value, bits) => {
                Instruction::Shift { from: self.load(value)?, to: self.result(now, step)?, bits }
            }
            Step::Gate(gate) => self.gate(now, step, gate)?,
            Step::Down(pointer) => Instruction::Down(pointer),
        };
        self.instructions.push(instruction);
        for &input in step.inputs() {
            self.values[input].uses.pop();
            if self.values[input].uses.is_empty() {
                self.free_register(input);
                self.free_scratch.extend(self.values[input].memory.take());
            }
        }
        Some(())
    }

    fn gate(&mut self, now: Value, step: &Step, Gate { logic, inputs }: Gate) -> Option<Instruction> {
        // An input stays in memory if it is not needed again, or if loading it would push out another value.
        let from_memory = step.inputs().iter().copied().find(|&value| {
            let mut places = (0..logic.arity()).filter(|place| inputs[*place] == value);
            self.values[value].register.is_none()
                && places.next().is_some_and(|place| self.target.reads_memory(logic, place))
                && places.next().is_none()
                && (self.ends_at(value, now) || self.free_registers.is_empty())
        });
        let mut operands = [Operand::Register(0); 3];
        for (operand, value) in operands.iter_mut().zip(inputs) {
            *operand = match self.values[value].memory {
                Some(address) if from_memory == Some(value) => Operand::Memory(address),
                _ => Operand::Register(self.load(value)?),
            };
        }
        let to = self.result(now, step)?;
        if logic.arity() == 3 && !operands.contains(&Operand::Register(to)) {
            // The gate overwrites an input, so it is given a copy.
            let copied = inputs.iter().position(|value| from_memory == Some(*value)).unwrap_or(0);
            let from = std::mem::replace(&mut operands[copied], Operand::Register(to));
            self.instructions.push(Instruction::Move { to, from });
        }
        Some(Instruction::Gate { to, logic, inputs: operands })
    }

    fn ends_at(&self, value: Value, now: usize) -> bool {
        self.values[value].uses.first() == Some(&now)
    }

    /// Returns the register that a value is in, once it has been loaded if need be.
    fn load(&mut self, value: Value) -> Option<Register> {
        self.values[value].register.or_else(|| {
            let from = Operand::Memory(self.values[value].memory.expect("a value is somewhere"));
            let to = self.new_register(value)?;
            self.instructions.push(Instruction::Move { to, from });
            Some(to)
        })
    }

    /// Returns the register for a step's result: that of an input which is not needed again, if there is one.
    fn result(&mut self, now: Value, step: &Step) -> Option<Register> {
        for &input in step.inputs() {
            if self.ends_at(input, now) {
                self.free_register(input);
            }
        }
        self.new_register(now)
    }

    /// Gives a value the register that was freed last. The present step's inputs are never pushed out, since their next
    /// use is the nearest of all.
    fn new_register(&mut self, value: Value) -> Option<Register> {
        if self.free_registers.is_empty() {
            let furthest = *self.in_registers.iter().max_by_key(|held| self.values[**held].uses.last())?;
            let pushed_out = &mut self.values[furthest];
            if pushed_out.memory.is_none() {
                let to = self.free_scratch.pop()?;
                self.instructions.push(Instruction::Store { to, from: pushed_out.register? });
                pushed_out.memory = Some(to);
            }
            self.free_register(furthest);
        }
        self.in_registers.push(value);
        self.values[value].register = self.free_registers.pop();
        self.values[value].register
    }

    fn free_register(&mut self, value: Value) {
        self.free_registers.extend(self.values[value].register.take());
        self.in_registers.retain(|held| *held != value);
    }
}
