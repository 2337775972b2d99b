//! Finding out what a shape is.

use super::alone::{Alone, Repeat};
use super::names::common_name;
use super::object::{ObjectCount, ObjectKind};
use super::separate::separate;
use super::shape::{Placed, cells_of, shape_of};
use super::symmetries::Symmetries;
use crate::base::{Point, Region, Rule};
use crate::step::kernel::{CompiledRule, Kernel};

/// The most cells of a shape that is taken apart although it does not repeat. Such a shape may be a glider
/// that is passing a block. A larger one is chaos, which is slow to take apart.
const MOST_CELLS_IN_PASSING: usize = 80;

pub(super) enum Analysis {
    /// A single object, with a count of one.
    Object(ObjectCount),
    /// Smaller shapes.
    Parts(Vec<Placed>),
    Unsettled,
}

pub(super) struct Analyser {
    rule: Rule,
    pub compiled: CompiledRule,
    pub kernel: Kernel,
    /// The most generations for which anything is run.
    pub horizon: u64,
    symmetries: Symmetries,
    life: CompiledRule,
}

impl Analyser {
    pub fn new(rule: &Rule, kernel: Kernel, horizon: u64) -> Self {
        Self {
            rule: *rule,
            compiled: CompiledRule::new(rule, kernel),
            kernel,
            horizon,
            symmetries: Symmetries::of(rule),
            life: CompiledRule::new(&Rule::LIFE, kernel),
        }
    }

    /// Returns how some cells repeat when they are alone, if they do within `generations`.
    pub fn repeat_within(&self, cells: &[Point], generations: u64) -> Option<Repeat> {
        Alone::repeat_of(&self.compiled, cells, generations)
    }

    pub fn analyse(&self, shape: &[u64]) -> Analysis {
        let cells: Vec<Point> = cells_of(shape).collect();
        let repeat = self.repeat_within(&cells, self.horizon);
        if repeat.is_none() && cells.len() > MOST_CELLS_IN_PASSING {
            return Analysis::Unsettled;
        }
        match (&separate(&self.rule, &cells, repeat)[..], repeat) {
            ([_], Some(repeat)) => Analysis::Object(self.identify(&cells, repeat)),
            ([_], None) => Analysis::Unsettled,
            (parts, _) => Analysis::Parts(parts.iter().map(|part| shape_of(part)).collect()),
        }
    }

    fn identify(&self, cells: &[Point], Repeat { period, displacement }: Repeat) -> ObjectCount {
        let displacement = self.symmetries.usual_displacement(displacement);
        let phases = |rule| Alone::new(rule, cells).generations().take(period as usize + 1);
        let prefix = match ObjectKind::of(period, displacement) {
            ObjectKind::StillLife => format!("xs{}", cells.len()),
            ObjectKind::Oscillator => format!("xp{period}"),
            ObjectKind::Spaceship => format!("xq{period}"),
        };
        let apgcode = format!("{prefix}_{}", self.symmetries.spelling(phases(&self.compiled).skip(1)));
        let name = common_name(&apgcode).filter(|_| phases(&self.compiled).eq(phases(&self.life)));
        let example = Region::around(cells);
        ObjectCount { apgcode, name, period, displacement, count: 1, cells: cells.len() as u128, example }
    }
}

#[cfg(test)]
mod tests {
    use super::super::names::NAMES;
    use super::*;
    use crate::store::format::apgcode;

    #[test]
    fn each_named_apgcode_is_one_object_that_gets_the_same_code_back() {
        let analyser = Analyser::new(&Rule::LIFE, Kernel::best(), 64);
        for (code, name) in NAMES {
            let (shape, _) = shape_of(&apgcode::decode(code).unwrap());
            let Analysis::Object(found) = analyser.analyse(&shape) else {
                panic!("{code} is not one object")
            };
            assert_eq!((&*found.apgcode, found.name), (*code, Some(*name)));
        }
    }
}
