//! Circuits: the logic gates that compute a rule, with one cell in each bit.
//!
//! Life has circuits of its own. Every other rule takes the same road on every kernel:
//!
//! ```text
//! table ── synthesis ──▶ gates ──┬── jit ──▶ machine code ──────────┬──▶ check
//!                                └── or failing that, interpreter ──┘
//! ```
//!
//! All of them step a [`Column`] of vectors at a time, and know nothing of tiles, patches or boards.

mod check;
mod column;
mod compiled_rule;
mod interpreter;
mod jit;
mod life;
mod synthesis;

pub(super) use column::{Circuit, CircuitOp, Column, Neighbours};
pub(crate) use compiled_rule::CompiledRule;
pub(super) use life::{Life, Summed};

/// Returns rules of every kind, for the tests.
#[cfg(test)]
fn sample_rules() -> Vec<crate::base::Rule> {
    use crate::base::Rule;
    let named =
        ["B36/S23", "B0123478/S01234678", "B1357/S1357", "B2/S34H", "B2/S013V", "B2-a/S12", "B3/S2-i34q"];
    let constant = [false, true].map(|alive| Rule::from_table(|_| alive));
    let copies = (0..18).map(|i| Rule::from_table(|cells| cells >> (i / 2) & 1 == i % 2));
    // From one neighbourhood that is on, to half of them.
    let random = (1..=9).map(|rarity| {
        let mut rng = fastrand::Rng::with_seed(rarity);
        let table: Vec<bool> = (0..512).map(|_| rng.u32(..1 << rarity) == 0).collect();
        Rule::from_table(|cells| table[cells])
    });
    named.iter().map(|name| name.parse().unwrap()).chain(constant).chain(copies).chain(random).collect()
}
