//! The shapes that one thread has seen, each with its objects and its count.

use super::analysis::{Analyser, Analysis};
use super::object::ObjectCount;
use super::shape::shape_of;
use super::table::ObjectTable;
use super::tiny::Tiny;
use crate::base::{Point, lock};
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::sync::Mutex;

/// The bytes that the shapes may take. Their counts then go to the table, and they are forgotten.
pub(super) const SHAPE_BYTES: usize = 7 << 20;

/// The bytes that remembering a shape takes beside its rows and its objects, in a table that may be half
/// empty.
const ENTRY_BYTES: usize = 160;

/// The bits of the hash that gives a tiny shape its place.
const TINY_BITS: u32 = 10;

pub(super) struct Shapes<'a> {
    pub analyser: &'a Analyser,
    table: &'a Mutex<ObjectTable>,
    /// The shapes that have been seen, in the form that [`shape`](super::shape) gives them.
    seen: FxHashMap<Box<[u64]>, SeenShape>,
    /// The objects in each shape, one shape after another. An entry is an index into `objects`, and the place
    /// of that object's top-left corner.
    contents: Vec<(usize, Point)>,
    /// The shapes that are single objects, each as a count of one and its shape.
    objects: Vec<(ObjectCount, Box<[u64]>)>,
    bytes: usize,
    /// The tiny shapes that have been counted lately. Each has one place here, and passes its count on when another needs that.
    tiny: Box<[(Tiny, Tally); 1 << TINY_BITS]>,
}

/// The copies of a shape.
#[derive(Clone, Copy)]
struct Tally {
    count: u64,
    /// The y and x of the topmost copy.
    first: (i64, i64),
}

impl Tally {
    const NONE: Self = Self { count: 0, first: (i64::MAX, i64::MAX) };

    fn one(corner: Point) -> Self {
        Self { count: 1, first: (corner.y, corner.x) }
    }

    fn moved_by(self, Point { x, y }: Point) -> Self {
        Self { first: (self.first.0 + y, self.first.1 + x), ..self }
    }

    #[inline(always)]
    fn add(&mut self, more: Self) {
        self.count += more.count;
        self.first = self.first.min(more.first);
    }
}

struct SeenShape {
    tally: Tally,
    contents: Range<usize>,
}

/// An object in a shape.
pub(super) struct FoundObject<'a> {
    pub one: &'a ObjectCount,
    pub shape: &'a [u64],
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
            tiny: Box::new([(Tiny::EMPTY, Tally::NONE); _]),
        }
    }

    pub fn objects_in(&mut self, shape: &[u64]) -> impl Iterator<Item = FoundObject<'_>> + use<'_> {
        self.make_room();
        let contents = self.find(shape).contents.clone();
        self.contents[contents].iter().map(|(number, corner)| {
            let (one, shape) = &self.objects[*number];
            FoundObject { one, shape, corner: *corner }
        })
    }

    /// Counts one copy of `shape`, whose top-left corner is at `corner` on the board.
    pub fn count(&mut self, shape: &[u64], corner: Point) {
        self.add(shape, Tally::one(corner));
    }

    /// Does the same, far faster, for some cells in a window whose top-left corner is at `corner`.
    #[inline(always)]
    pub fn count_tiny(&mut self, cells: Tiny, corner: Point) {
        let place = cells.hash(TINY_BITS);
        if self.tiny[place].0 != cells {
            self.replace_tiny(place, cells);
        }
        self.tiny[place].1.add(Tally::one(corner));
    }

    fn replace_tiny(&mut self, place: usize, cells: Tiny) {
        let (old, tally) = std::mem::replace(&mut self.tiny[place], (cells, Tally::NONE));
        if old != Tiny::EMPTY {
            let (shape, corner) = shape_of(&old.cells());
            self.add(&shape, tally.moved_by(corner));
        }
    }

    fn add(&mut self, shape: &[u64], tally: Tally) {
        match self.seen.get_mut(shape) {
            Some(seen) => seen.tally.add(tally),
            None => {
                self.make_room();
                self.find(shape).tally.add(tally);
            }
        }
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
        self.seen.insert(shape.into(), SeenShape { tally: Tally::NONE, contents });
    }

    /// Adds all that has been counted to the table.
    pub fn finish(&mut self) {
        (0..self.tiny.len()).for_each(|place| self.replace_tiny(place, Tiny::EMPTY));
        self.hand_in();
    }

    /// Adds the counts of the shapes that have been seen to the table, and forgets the shapes.
    fn hand_in(&mut self) {
        let mut totals = vec![Tally::NONE; self.objects.len()];
        for (_, SeenShape { tally, contents }) in self.seen.drain().filter(|(_, seen)| seen.tally.count > 0) {
            for (number, corner) in &self.contents[contents] {
                totals[*number].add(tally.moved_by(*corner));
            }
        }
        self.contents.clear();
        self.bytes = 0;
        let mut table = lock(self.table);
        for ((one, _), Tally { count, first: (y, x) }) in
            self.objects.drain(..).zip(totals).filter(|(_, total)| total.count > 0)
        {
            let example = one.example.moved_by(Point::new(x, y));
            table.add(ObjectCount { count, cells: one.cells * u128::from(count), example, ..one });
        }
    }
}
