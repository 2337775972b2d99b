//! Finding the objects in a few cells.

use super::bitmap::Bitmap;
use super::evolve::{Evolver, next_generation};
use super::history::History;
use super::names::common_name;
use super::object::{ObjectCount, ObjectKind, Symmetries, population};
use crate::geometry::Point;
use crate::kernel::{CompiledRule, Kernel};
use crate::rule::Rule;

/// What a shape holds.
#[derive(Default)]
pub(super) struct Analysis {
    pub objects: Vec<FoundObject>,
    /// Whether some of its cells are in no object.
    pub has_unsettled: bool,
}

pub(super) struct FoundObject {
    /// A count of one, whose example is measured from the shape's top-left corner.
    pub one: ObjectCount,
    /// The rows of that example.
    pub rows: Vec<u64>,
}

impl Analysis {
    pub fn is_only_spaceships(&self) -> bool {
        !self.has_unsettled && self.objects.iter().all(|object| object.one.kind() == ObjectKind::Spaceship)
    }
}

pub(super) struct Analyser {
    pub evolver: Evolver,
    symmetries: Symmetries,
    life: CompiledRule,
}

impl Analyser {
    pub fn new(rule: &Rule, kernel: Kernel, horizon: u64) -> Self {
        Self {
            evolver: Evolver { rule: CompiledRule::new(rule, kernel), kernel, horizon },
            symmetries: Symmetries::of(rule),
            life: CompiledRule::new(&Rule::LIFE, kernel),
        }
    }

    pub fn analyse(&self, shape: &[u64]) -> Analysis {
        let mut objects = Vec::new();
        self.find_objects(&Bitmap::of(shape), Point::ZERO, &mut objects);
        let settled: u64 = objects.iter().map(|object| population(&object.rows)).sum();
        Analysis { objects, has_unsettled: settled < population(shape) }
    }

    /// `corner` is where the bitmap is in the shape.
    fn find_objects(&self, cells: &Bitmap, corner: Point, objects: &mut Vec<FoundObject>) {
        let Some((cells, offset)) = cells.centred() else { return };
        let corner = corner.minus(offset);
        let cycle = History::of_cycle(&self.evolver, &cells);
        let parts = match &cycle {
            Some(cycle) => cycle.separate(),
            // A glider may be passing a block.
            None => {
                History::of(&self.evolver, &cells, 1).map(|history| history.separate()).unwrap_or_default()
            }
        };
        if parts.len() > 1 {
            parts.iter().for_each(|part| self.find_objects(part, corner, objects));
        } else if let Some(cycle) = cycle {
            objects.push(self.identify(&cycle, corner));
        }
    }

    fn identify(&self, cycle: &History<'_>, corner: Point) -> FoundObject {
        let phases = &cycle.phases;
        let period = phases.len() as u64;
        let displacement = self.symmetries.usual_displacement(cycle.displacement());
        let apgcode = self.symmetries.apgcode(phases, ObjectKind::of(period, displacement));
        let is_as_in_life =
            |phase: &Bitmap| next_generation(&self.life, phase) == next_generation(&self.evolver.rule, phase);
        let name = common_name(&apgcode).filter(|_| phases.iter().all(is_as_in_life));
        let rows = phases[0].shape();
        let cells = population(&rows).into();
        let example = phases[0].bounds().moved_by(corner);
        FoundObject {
            one: ObjectCount { apgcode, name, period, displacement, count: 1, cells, example },
            rows,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::names::NAMES;
    use super::*;
    use crate::format::apgcode;

    #[test]
    fn each_named_apgcode_is_one_object_that_gets_the_same_code_back() {
        let analyser = Analyser::new(&Rule::LIFE, Kernel::best(), 64);
        for (code, name) in NAMES {
            let cells = apgcode::decode(code).unwrap().into_iter().map(Bitmap::cell);
            let shape = cells.fold(Bitmap::EMPTY, |all, cell| all | cell).shape();
            let found = analyser.analyse(&shape).objects;
            let found: Vec<_> = found.iter().map(|object| (&*object.one.apgcode, object.one.name)).collect();
            assert_eq!(found, [(*code, Some(*name))]);
        }
    }
}
