//! The limits of a census, and the places where they have left cells unsettled.

use crate::base::{Point, Size};

/// The longest side of an object, in any phase.
pub(super) const LARGEST: u64 = 256;

pub(super) fn fits(size: Size) -> bool {
    size.width.max(size.height) <= LARGEST
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Limit {
    Size,
    Period,
    Kinds,
}

/// For each limit that has been met, the y and x of the topmost cell that it has left unsettled.
#[derive(Clone, Copy, Default)]
pub(super) struct LimitsMet([Option<(i64, i64)>; 3]);

impl LimitsMet {
    pub fn add(&mut self, limit: Limit, Point { x, y }: Point) {
        let known = &mut self.0[limit as usize];
        *known = Some(known.map_or((y, x), |known| known.min((y, x))));
    }

    pub fn merge(&mut self, other: Self) {
        other.each().for_each(|(limit, place)| self.add(limit, place));
    }

    pub fn each(self) -> impl Iterator<Item = (Limit, Point)> {
        let limits = [Limit::Size, Limit::Period, Limit::Kinds].into_iter().zip(self.0);
        limits.filter_map(|(limit, place)| place.map(|(y, x)| (limit, Point::new(x, y))))
    }
}
