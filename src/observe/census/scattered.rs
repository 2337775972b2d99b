//! Objects that are several clusters in some phases, such as the two halves of a pentadecathlon, a queen bee and her
//! blocks, or a glider and the reflectors that it goes round. They are counted, and taken from the sector, before the
//! clusters are.
//!
//! Any such object has a cluster that *stirs*: it differs two generations later. Each of those is a seed for a
//! [`search`](super::search). In ash nearly all are pulsars, which a search of their close surroundings settles at once.
//! Otherwise the whole sector is searched twice: without its small spaceships, which may be about to crash into an
//! object, and with them, since they may be part of one.

use super::alone::Alone;
use super::analysis::Analyser;
use super::layer::Layer;
use super::limits::{LARGEST, Limit, LimitsMet};
use super::search::{Finding, Search, Seed, Task};
use super::sector::Sector;
use super::shape::{Placed, cells_of, shape_of};
use super::shapes::{FoundObject, Shapes};
use crate::base::{Point, Region};
use std::cmp::Reverse;

/// The generations for which the close surroundings of a cluster are searched, and how far they reach.
const CLOSE_GENERATIONS: u64 = 6;
const CLOSE: u64 = 16;

/// The longest period of a spaceship that is set aside. It is that of the glider, and of the three next commonest.
const SMALL_SHIP_PERIOD: u64 = 4;

/// Counts the scattered objects that start in a sector, and takes from it all that reach into it. It returns the limits that
/// have kept any of the sector's own clusters from being an object.
#[inline(always)]
pub(super) fn count(sector: &mut Sector, search: &mut Search, shapes: &mut Shapes<'_>) -> LimitsMet {
    let analyser = shapes.analyser;
    let mut found = Vec::new();
    let mut stirring = Vec::new();
    let mut stopped = Vec::new();
    // The sector's own cells are in no object with a cell beyond this.
    let near = sector.own().padded(LARGEST + 2);
    sector.take_stirring(near, |cells| stirring.extend(first_unless_dying(cells, analyser)));
    if !stirring.iter().all(|cell| search_close_by(*cell, sector, search, analyser, &mut found)) {
        found.clear();
        sector.take_stirring(sector.inside(), |cells| stirring.extend(first_unless_dying(cells, analyser)));
        stopped = search_sector(stirring, near, sector, search, analyser, &mut found);
    }
    // Nothing is taken until all have been looked at, so that their order does not matter.
    take_objects(found, sector, shapes);

    let mut limits = LimitsMet::default();
    for (cell, limit) in stopped {
        let left = sector.cells_at(cell);
        if let Some(first) = left.first()
            && shapes.objects_in(&shape_of(&left).0).map(|object| object.one.cells).sum::<u128>()
                < left.len() as u128
        {
            limits.add(limit, sector.on_board(*first));
        }
    }
    limits
}

/// Returns the first of a cluster's live cells, unless it dies at once. Something else must then stir to bring it back.
fn first_unless_dying(cells: &[Point], analyser: &Analyser) -> Option<Point> {
    let first = *cells.first()?;
    let next = Alone::new(&analyser.compiled, cells).generations().nth(1)?;
    (!next.is_empty()).then_some(first)
}

/// Searches a small layer around the cluster of a cell for a few generations, and returns whether that has found it to oscillate.
fn search_close_by(
    cell: Point,
    sector: &mut Sector,
    search: &mut Search,
    analyser: &Analyser,
    found: &mut Vec<Placed>,
) -> bool {
    let around = Region::around(&sector.cells_at(cell)).padded(CLOSE).intersection(sector.inside());
    let words = around.x as usize / 64 - 1..(around.columns().end as usize).div_ceil(64) + 1;
    let corner = Point::new(64 * words.start as i64, around.y);
    search.first.copy_part(&sector.cells, around.y as usize..around.rows().end as usize, words);

    let earlier = found.len();
    let task = &mut Task {
        analyser,
        flood: &mut sector.flood,
        generations: CLOSE_GENERATIONS,
        finds_spaceships: false,
        found,
    };
    let findings = search.run(&mut [Seed::new(cell.minus(corner), 0)], task);
    found[earlier..].iter_mut().for_each(|(_, place)| *place = place.plus(corner));
    findings == [Finding::Oscillates]
}

/// Searches a whole sector, from those of the `stirring` clusters that start `near` it. It returns a cell of each of the sector's
/// own clusters at which a limit has stopped the search.
fn search_sector(
    stirring: Vec<Point>,
    near: Region,
    sector: &mut Sector,
    search: &mut Search,
    analyser: &Analyser,
    found: &mut Vec<Placed>,
) -> Vec<(Point, Limit)> {
    let all_but_vast = |first: &mut Layer, sector: &Sector| {
        first.copy(&sector.cells);
        first.words.iter_mut().zip(&sector.vast.words).for_each(|(cells, vast)| *cells &= !vast);
    };
    all_but_vast(&mut search.first, sector);
    let (mut seeds, mut ships) = (Vec::new(), Vec::new());
    for cell in stirring {
        let cells = sector.cells_at(cell);
        let repeat = analyser.repeat_within(&cells, SMALL_SHIP_PERIOD);
        if repeat.is_some_and(|repeat| repeat.displacement != Point::ZERO) {
            cells.iter().for_each(|cell| search.first.flip(*cell));
            ships.push((cell, cells.len()));
        } else if near.has(cell) {
            seeds.push(Seed::new(cell, 0));
        }
    }
    let generations = analyser.horizon;
    if !ships.is_empty() {
        let task =
            &mut Task { analyser, flood: &mut sector.flood, generations, finds_spaceships: false, found };
        let mut findings = search.run(&mut seeds, task).into_iter();
        seeds.retain(|_| findings.next() != Some(Finding::Oscillates));
        ships.retain(|(cell, _)| near.has(*cell));
        seeds.extend(ships.into_iter().map(|(cell, population)| Seed::new(cell, population)));
        all_but_vast(&mut search.first, sector);
    }
    let task = &mut Task { analyser, flood: &mut sector.flood, generations, finds_spaceships: true, found };
    let findings = search.run(&mut seeds, task);
    let stopped = |(seed, finding): (Seed, Finding)| match finding {
        Finding::Nothing(limit) => Some((seed.cell, limit?)),
        Finding::Oscillates => None,
    };
    seeds.into_iter().zip(findings).filter(|(seed, _)| sector.owns(seed.cell)).filter_map(stopped).collect()
}

/// Removes from the sector each object in the sets of cells that were `found`, and counts those that start in it. Of two
/// objects that share cells, as a glider does with a loop of gliders, the larger is taken.
fn take_objects(found: Vec<Placed>, sector: &mut Sector, shapes: &mut Shapes<'_>) {
    let mut objects = Vec::new();
    for (shape, corner) in found {
        let placed =
            |object: FoundObject<'_>| (object.one.cells, corner.plus(object.corner), object.shape.to_vec());
        objects.extend(shapes.objects_in(&shape).map(placed));
    }
    objects.sort_by_key(|(population, corner, _)| (Reverse(*population), corner.y, corner.x));
    for (_, corner, shape) in objects {
        let cells = || cells_of(&shape).map(|cell| cell.plus(corner));
        if !cells().all(|cell| sector.cells.has(cell)) {
            continue;
        }
        cells().for_each(|cell| sector.cells.flip(cell));
        if cells().next().is_some_and(|first| sector.owns(first)) {
            shapes.count(&shape, sector.on_board(corner));
        }
    }
}
