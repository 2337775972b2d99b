//! The shapes that one thread has seen, each with its objects and its count.

use super::analysis::{Analyser, Analysis};
use super::object::ObjectCount;
use super::table::ObjectTable;
use crate::base::{Point, lock};
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::sync::Mutex;

/// The bytes that the shapes may take. Their counts then go to the table, and they are forgotten.
pub(super) const SHAPE_BYTES: usize = 4 << 20;

/// The bytes that remembering a shape takes beside its rows and its objects, in a table that may be half
/// empty.
const ENTRY_BYTES: usize = 160;

pub(super) struct Shapes<'a> {
    pub analyser: &'a Analyser,
    table: &'a Mutex<ObjectTable>,
    /// The shapes that have been seen, by their cropped rows.
    seen: FxHashMap<Box<[u64]>, SeenShape>,
    /// The objects in each shape, one shape after another. An entry is an index into `objects`, and the place
    /// of that object's top-left corner.
    contents: Vec<(usize, Point)>,
    /// The shapes that are single objects, each as a count of one and its rows.
    objects: Vec<(ObjectCount, Box<[u64]>)>,
    bytes: usize,
}

struct SeenShape {
    count: u64,
    /// The y and x of the topmost copy of the shape.
    first: (i64, i64),
    contents: Range<usize>,
}

/// An object in a shape.
pub(super) struct FoundObject<'a> {
    pub one: &'a ObjectCount,
    pub rows: &'a [u64],
    pub corner: Point,
}

impl<'a> Shapes<'a> {
    pub fn new(analyser: &'a Analyser, table: &'a Mutex<ObjectTable>) -> Self {
        Self {
            analyser,
            table,
            seen: FxHashMap::default(),
            contents: Vec::new(),
            objects: Vec::new(),
            bytes: 0,
        }
    }

    pub fn objects_in(&mut self, shape: &[u64]) -> impl Iterator<Item = FoundObject<'_>> + use<'_> {
        self.make_room();
        let contents = self.find(shape).contents.clone();
        self.contents[contents].iter().map(|(number, corner)| {
            let (one, rows) = &self.objects[*number];
            FoundObject { one, rows, corner: *corner }
        })
    }

    /// Counts one copy of `shape`, whose top-left corner is at `corner` on the board.
    #[inline(always)]
    pub fn count(&mut self, shape: &[u64], corner: Point) {
        let seen = match self.seen.get_mut(shape) {
            Some(seen) => seen,
            None => {
                self.make_room();
                self.find(shape)
            }
        };
        seen.count += 1;
        seen.first = seen.first.min((corner.y, corner.x));
    }

    fn make_room(&mut self) {
        if self.bytes > SHAPE_BYTES {
            self.hand_in();
        }
    }

    fn find(&mut self, shape: &[u64]) -> &mut SeenShape {
        if !self.seen.contains_key(shape) {
            self.learn(shape);
        }
        self.seen.get_mut(shape).expect("it has been learnt")
    }

    fn learn(&mut self, shape: &[u64]) {
        let mut found = Vec::new();
        match self.analyser.analyse(shape) {
            Analysis::Object(one) => {
                self.bytes += size_of_val(&one) + one.apgcode.len() + ENTRY_BYTES + size_of_val(shape);
                found.push((self.objects.len(), Point::ZERO));
                self.objects.push((one, shape.into()));
            }
            Analysis::Parts(parts) => {
                for (part, offset) in parts {
                    let contents = self.find(&part).contents.clone();
                    found.extend(
                        self.contents[contents].iter().map(|(number, corner)| (*number, corner.plus(offset))),
                    );
                }
            }
            Analysis::Unsettled => {}
        }
        self.bytes += ENTRY_BYTES + size_of_val(shape) + size_of_val(&*found);
        let contents = self.contents.len()..self.contents.len() + found.len();
        self.contents.append(&mut found);
        self.seen.insert(shape.into(), SeenShape { count: 0, first: (i64::MAX, i64::MAX), contents });
    }

    /// Adds all that has been counted to the table.
    pub fn hand_in(&mut self) {
        let mut totals = vec![(0, (i64::MAX, i64::MAX)); self.objects.len()];
        for (_, SeenShape { count, first: (y, x), contents }) in
            self.seen.drain().filter(|(_, seen)| seen.count > 0)
        {
            for (number, corner) in &self.contents[contents] {
                let (total, first) = &mut totals[*number];
                *total += count;
                *first = (y + corner.y, x + corner.x).min(*first);
            }
        }
        self.contents.clear();
        self.bytes = 0;
        let mut table = lock(self.table);
        for ((one, _), (count, (y, x))) in
            self.objects.drain(..).zip(totals).filter(|(_, (count, _))| *count > 0)
        {
            let example = one.example.moved_by(Point::new(x, y));
            table.add(ObjectCount { count, cells: one.cells * u128::from(count), example, ..one });
        }
    }
}
