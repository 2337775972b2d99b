//! Running some cells alone on the infinite plane.

use super::layer::Layer;
use super::limits::fits;
use crate::base::{Point, Region};
use crate::step::kernel::CompiledRule;

/// The least distance from the cells to the border of their layer, beyond which a step is right.
const CLEARANCE: u64 = 3;

/// The distance from the cells to the border of a new layer. More makes each step slower, and less needs more layers.
const ROOM: i64 = 10;

/// How some cells repeat.
#[derive(Clone, Copy)]
pub(super) struct Repeat {
    pub period: u64,
    /// The distance that the cells move in a period.
    pub displacement: Point,
}

/// Cells in a layer that follows them.
pub(super) struct Alone<'a> {
    rule: &'a CompiledRule,
    /// The present generation, and the two before it unless the layer has moved since.
    generations: [Layer; 3],
    /// The place of the layer's top-left corner.
    corner: Point,
    /// The bounding box of the cells in the layer.
    bounds: Region,
}

impl<'a> Alone<'a> {
    pub fn new(rule: &'a CompiledRule, cells: &[Point]) -> Self {
        let mut alone =
            Self { rule, generations: Default::default(), corner: Point::ZERO, bounds: Region::default() };
        alone.frame(cells);
        alone
    }

    fn frame(&mut self, cells: &[Point]) {
        let bounds = Region::around(cells);
        let stride = (bounds.size.width as i64 + 2 * ROOM + 63) / 64;
        self.corner = bounds.corner().minus(Point::new((64 * stride - bounds.size.width as i64) / 2, ROOM));
        self.bounds = bounds.relative_to(self.corner);
        for layer in &mut self.generations {
            layer.reset(stride as usize, bounds.size.height as usize + 2 * ROOM as usize);
        }
        cells.iter().for_each(|cell| self.generations[0].flip(cell.minus(self.corner)));
    }

    /// Returns the live cells, row by row.
    fn cells(&self) -> Vec<Point> {
        let mut cells = self.generations[0].cells();
        cells.iter_mut().for_each(|cell| *cell = cell.plus(self.corner));
        cells
    }

    /// Returns the live cells of each generation, from the present one on.
    pub fn generations(mut self) -> impl Iterator<Item = Vec<Point>> {
        std::iter::repeat_with(move || {
            let cells = self.cells();
            self.step();
            cells
        })
    }

    fn step(&mut self) {
        let layer = &self.generations[0];
        let needed = self.bounds.padded(CLEARANCE);
        if needed.x.min(needed.y) < 0
            || needed.columns().end > 64 * layer.stride as i64
            || needed.rows().end > layer.height() as i64
        {
            self.frame(&self.cells());
        }
        self.generations.rotate_right(1);
        let [next, last, _] = &mut self.generations;
        self.rule.step_rows(&last.words, &mut next.words, last.stride);
        self.bounds = next.bounds();
    }

    /// Runs `cells` until they are back, perhaps moved. It gives up if they grow too large, and after `horizon` generations.
    pub fn repeat_of(rule: &'a CompiledRule, cells: &[Point], horizon: u64) -> Option<Repeat> {
        let first = Region::around(cells);
        let mut alone = Self::new(rule, cells);
        for period in 1..=horizon {
            if !fits(alone.bounds.size) {
                return None;
            }
            alone.step();
            let [now, _, two_before] = &alone.generations;
            let offset = alone.bounds.corner().minus(first.corner());
            let is_back = alone.bounds.size == first.size
                && cells.iter().all(|cell| now.has(cell.plus(offset)))
                && now.words.iter().map(|word| word.count_ones() as usize).sum::<usize>() == cells.len();
            if is_back {
                return Some(Repeat { period, displacement: offset.plus(alone.corner) });
            } else if alone.bounds.size.is_empty() || now.words == two_before.words {
                return None;
            }
        }
        None
    }
}
