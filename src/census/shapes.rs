//! The shapes that one thread has seen, each with its analysis and its count.

use super::analysis::{Analyser, Analysis};
use super::object::ObjectCount;
use super::table::ObjectTable;
use crate::geometry::Point;
use crate::sync::lock;
use rustc_hash::FxHashMap;
use std::sync::Mutex;

/// When they take about this many bytes, their counts go to the table and they are forgotten.
pub(super) const SHAPE_BYTES: usize = 2 << 20;

/// What remembering a shape or an object takes, beside its rows.
const ENTRY_BYTES: usize = 200;

pub(super) struct Shapes<'a> {
    pub analyser: &'a Analyser,
    table: &'a Mutex<ObjectTable>,
    /// The place of each in `seen`, by its cropped rows.
    numbers: FxHashMap<Box<[u64]>, usize>,
    seen: Vec<SeenShape>,
    bytes: usize,
}

struct SeenShape {
    count: u64,
    /// The y and x of the topmost.
    first: (i64, i64),
    analysis: Analysis,
}

impl<'a> Shapes<'a> {
    pub fn new(analyser: &'a Analyser, table: &'a Mutex<ObjectTable>) -> Self {
        Self { analyser, table, numbers: FxHashMap::default(), seen: Vec::new(), bytes: 0 }
    }

    pub fn analysis(&mut self, shape: &[u64]) -> &Analysis {
        &self.find(shape).analysis
    }

    /// Counts one whose top-left corner is at a place on the board.
    #[inline(always)]
    pub fn count(&mut self, shape: &[u64], corner: Point) {
        let seen = self.find(shape);
        seen.count += 1;
        seen.first = seen.first.min((corner.y, corner.x));
    }

    #[inline(always)]
    fn find(&mut self, shape: &[u64]) -> &mut SeenShape {
        let number = self.numbers.get(shape).copied().unwrap_or_else(|| self.learn(shape));
        &mut self.seen[number]
    }

    #[cold]
    fn learn(&mut self, shape: &[u64]) -> usize {
        if self.bytes > SHAPE_BYTES {
            self.hand_in();
        }
        let analysis = self.analyser.analyse(shape);
        let rows = analysis.objects.iter().map(|object| &*object.rows).chain([shape]);
        self.bytes += rows.map(|rows| ENTRY_BYTES + size_of_val(rows)).sum::<usize>();
        self.numbers.insert(shape.into(), self.seen.len());
        self.seen.push(SeenShape { count: 0, first: (i64::MAX, i64::MAX), analysis });
        self.seen.len() - 1
    }

    /// Adds all that has been counted to the table.
    pub fn hand_in(&mut self) {
        self.numbers.clear();
        self.bytes = 0;
        let mut table = lock(self.table);
        for SeenShape { count, first: (y, x), analysis } in self.seen.drain(..).filter(|seen| seen.count > 0)
        {
            for one in analysis.objects.into_iter().map(|object| object.one) {
                let example = one.example.moved_by(Point::new(x, y));
                table.add(ObjectCount { count, cells: one.cells * u128::from(count), example, ..one });
            }
        }
    }
}
