//! Proving that a pattern on the infinite plane is nothing but objects that will never meet.
//!
//! Cells that are near each other make one *object*, so most of the ash is one. Each object is run alone until it has its
//! own shape again, perhaps in another place. That gives its speed, and a box that travels with it and holds all its
//! phases. If no two boxes ever come within two cells of each other, no cell ever has neighbours in both.

use crate::base::{Point, Region, Result, least_common_multiple};
use crate::run::advance::advance_to_cells;
use crate::run::engine::Goal;
use crate::run::settings::Settings;
use crate::step::pass::Workspace;
use crate::store::board::Board;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

/// The distance within which cells belong to one object. It leaves room for the other phases of a shuttle.
const NEAR: u64 = 32;

/// The most objects that a pattern is taken apart into, and the most cells in the box of one.
const MOST_OBJECTS: usize = 4096;
const MOST_CELLS: u128 = 1 << 26;

/// Objects that make up a whole pattern, and never meet.
pub(super) struct Objects(Vec<Object>);

struct Object {
    /// The population in each phase, from the present one on.
    populations: Vec<i64>,
    /// The distance that the object moves in one period.
    displacement: Point,
    /// A box that holds the object for ever, if it moves steadily at the object's speed.
    envelope: Region,
}

impl Objects {
    /// Takes a board apart, if every object repeats within `longest_period` and no two will ever meet.
    pub fn of(board: &Board, longest_period: u64, settings: &Settings) -> Result<Option<Self>> {
        let Some(mut places) = places_of_objects(board, settings)? else { return Ok(None) };
        // A small object is the quicker to fail.
        places.sort_by_key(|place| place.size.cells());
        let mut workspace = Workspace::default();
        let mut objects: Vec<Object> = Vec::new();
        for place in places {
            let alone = board.cut_out(place, &settings.context())?;
            match Object::of(&alone, longest_period, settings, &mut workspace)? {
                Some(object) if !objects.iter().any(|other| object.may_meet(other)) => objects.push(object),
                _ => return Ok(None),
            }
        }
        Ok(Some(Self(objects)))
    }

    pub fn has_spaceship(&self) -> bool {
        self.0.iter().any(|object| object.displacement != Point::ZERO)
    }

    /// Returns the generations after which every object has its shape again, unless that is beyond 2^64.
    pub fn period(&self) -> Option<u64> {
        self.0
            .iter()
            .try_fold(1, |period, object| least_common_multiple(period, object.populations.len() as u64))
    }

    /// Returns the population now and at each generation before, had the objects always been as they are.
    pub fn populations_backwards(&self) -> impl Iterator<Item = i64> {
        let mut cycles: BTreeMap<usize, Vec<i64>> = BTreeMap::new();
        for Object { populations, .. } in &self.0 {
            let cycle = cycles.entry(populations.len()).or_insert_with(|| vec![0; populations.len()]);
            cycle.iter_mut().zip(populations).for_each(|(sum, population)| *sum += population);
        }
        (0..).map(move |age: usize| {
            cycles.iter().map(|(period, cycle)| cycle[(period - age % period) % period]).sum()
        })
    }
}

/// Returns the box of each object, unless there are too many or one is too large. No two are near each other.
fn places_of_objects(board: &Board, settings: &Settings) -> Result<Option<Vec<Region>>> {
    let mut places: Vec<Region> = Vec::new();
    board.each_span(false, &settings.context(), &mut |y, columns| {
        let mut place = Region::spanning(columns, y..y + 1).moved_by(board.info.origin);
        let is_held = places.last().is_some_and(|last| last.union(place) == *last);
        if is_held || places.len() > MOST_OBJECTS {
            return Ok(());
        }
        while let Some(near) = places.iter().rposition(|other| other.meets(place.padded(NEAR))) {
            place = place.union(places.swap_remove(near));
        }
        places.push(place);
        Ok(())
    })?;
    let is_manageable =
        places.len() <= MOST_OBJECTS && places.iter().all(|place| place.size.cells() <= MOST_CELLS);
    Ok(is_manageable.then_some(places))
}

impl Object {
    /// Runs a pattern until it has its own shape again, if it does within `longest_period`.
    fn of(
        alone: &Board,
        longest_period: u64,
        settings: &Settings,
        workspace: &mut Workspace,
    ) -> Result<Option<Self>> {
        let (first_info, first_cells) = advance_to_cells(alone, &Goal::after(0), settings, workspace)?;
        let (mut info, mut cells) = (first_info, first_cells.clone());
        let mut populations = Vec::new();
        let mut all_phases = Region::default();
        for _ in 0..longest_period {
            populations.push(cells.population() as i64);
            all_phases = all_phases.union(info.region());
            (info, cells) =
                advance_to_cells(&Board::dense(info, Arc::new(cells)), &Goal::after(1), settings, workspace)?;
            if cells == first_cells {
                // The object lags behind a steady motion by up to one period's displacement.
                let displacement = info.origin.minus(first_info.origin);
                let envelope = all_phases.union(all_phases.moved_by(Point::ZERO.minus(displacement)));
                return Ok(Some(Self { populations, displacement, envelope }));
            }
        }
        Ok(None)
    }

    /// Returns whether the envelopes of two objects ever come within two cells of each other.
    fn may_meet(&self, other: &Self) -> bool {
        // Seen from the other, this one moves along a ray from (0, 0). They meet if the ray enters a box of offsets.
        let [own_period, other_period] = [self, other].map(|object| object.populations.len() as i128);
        let axis = |own_step: i64, other_step: i64, own: Range<i64>, theirs: Range<i64>| {
            let speed = i128::from(own_step) * other_period - i128::from(other_step) * own_period;
            let least = i128::from(theirs.start) - i128::from(own.end) - 1;
            let most = i128::from(theirs.end) - i128::from(own.start) + 1;
            (speed, [least, most])
        };
        let (own, theirs) = (self.envelope, other.envelope);
        let (speed_x, xs) = axis(self.displacement.x, other.displacement.x, own.columns(), theirs.columns());
        let (speed_y, ys) = axis(self.displacement.y, other.displacement.y, own.rows(), theirs.rows());

        let is_left_behind =
            |speed: i128, [least, most]: [i128; 2]| most < 0 && speed >= 0 || least > 0 && speed <= 0;
        let sides = xs.map(|x| ys.map(|y| (x * speed_y - y * speed_x).signum()));
        let is_to_one_side = sides == [[1; 2]; 2] || sides == [[-1; 2]; 2];
        !(is_left_behind(speed_x, xs) || is_left_behind(speed_y, ys) || is_to_one_side)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Size;

    #[test]
    fn two_objects_may_meet_just_if_moving_their_envelopes_brings_them_within_two_cells() {
        let mut rng = fastrand::Rng::with_seed(0);
        let mut meetings = 0;
        for _ in 0..3000 {
            let [a, b] = [0; 2].map(|_| Object {
                populations: vec![0; 2],
                displacement: Point::new(rng.i64(-1..=1), rng.i64(-1..=1)),
                envelope: Region::new(
                    rng.i64(0..40),
                    rng.i64(0..40),
                    Size::new(rng.u64(1..9), rng.u64(1..9)),
                ),
            });
            // In quarters of a cell, which no meeting at these speeds falls between.
            let at = |object: &Object, time: i64| {
                let Region { x, y, size } = object.envelope;
                let size = Size::new(4 * size.width - 3, 4 * size.height - 3);
                Region::new(4 * x + time * object.displacement.x, 4 * y + time * object.displacement.y, size)
            };
            let do_meet = (0..300).any(|time| at(&a, time).padded(8).meets(at(&b, time)));
            assert_eq!(a.may_meet(&b), do_meet);
            meetings += usize::from(do_meet);
        }
        assert!(meetings > 300);
    }
}
