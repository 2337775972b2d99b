//! Finding out what a shape is.

use super::bitmap::Bitmap;
use super::evolve::{Evolver, next_generation};
use super::history::History;
use super::names::common_name;
use super::object::{ObjectCount, ObjectKind, population};
use super::symmetries::Symmetries;
use crate::base::{Point, Region, Rule};
use crate::step::kernel::{CompiledRule, Kernel};

/// The most cells of a shape that is taken apart although it does not repeat. Such a shape may be a glider
/// that is passing a block. A larger one is chaos, which is slow to take apart.
const MOST_CELLS_IN_PASSING: u64 = 80;

pub(super) enum Analysis {
    /// A single object, with a count of one.
    Object(ObjectCount),
    /// Smaller shapes, each with the place of its top-left corner.
    Parts(Vec<(Vec<u64>, Point)>),
    Unsettled,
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
        let analysis = self.evolver.kernel.vectorise(
            #[inline(always)]
            || self.analyse_cells(&Bitmap::of(shape)),
        );
        analysis.unwrap_or(Analysis::Unsettled)
    }

    #[inline(always)]
    fn analyse_cells(&self, cells: &Bitmap) -> Option<Analysis> {
        let (cells, offset) = cells.centred()?;
        let period = self.evolver.period(&cells);
        let history = match period {
            Some(period) => History::of_cycle(&self.evolver.rule, &cells, period)?,
            None if population(cells.rows()) <= MOST_CELLS_IN_PASSING => {
                History::of(&self.evolver.rule, &cells, 1)?
            }
            None => return None,
        };
        let parts = history.separate();
        if parts.len() == 1 {
            return period.map(|_| Analysis::Object(self.identify(&history)));
        }
        let mut shapes = Vec::new();
        for part in &parts {
            shapes.push((part.shape(), part.bounds().corner().minus(offset)));
        }
        Some(Analysis::Parts(shapes))
    }

    fn identify(&self, cycle: &History<'_>) -> ObjectCount {
        let phases = &cycle.phases;
        let period = phases.len() as u64;
        let displacement = self.symmetries.usual_displacement(cycle.displacement());
        let apgcode = self.symmetries.apgcode(phases, ObjectKind::of(period, displacement));
        let is_as_in_life =
            |phase: &Bitmap| next_generation(&self.life, phase) == next_generation(&self.evolver.rule, phase);
        let name = common_name(&apgcode).filter(|_| phases.iter().all(is_as_in_life));
        let cells = population(phases[0].rows()).into();
        let example = Region::new(0, 0, phases[0].bounds().size);
        ObjectCount { apgcode, name, period, displacement, count: 1, cells, example }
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
            let cells = apgcode::decode(code).unwrap().into_iter().map(Bitmap::cell);
            let shape = cells.fold(Bitmap::EMPTY, |all, cell| all | cell).shape();
            let Analysis::Object(found) = analyser.analyse(&shape) else {
                panic!("{code} is not one object")
            };
            assert_eq!((&*found.apgcode, found.name), (*code, Some(*name)));
        }
    }
}
