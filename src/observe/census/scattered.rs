//! Objects that are several clusters in some phases, such as the two halves of a pentadecathlon, a queen bee and her
//! blocks, or a glider and the reflectors that it goes round. They are counted, and taken from the sector, before the
//! clusters are.
//!
//! Any such object has a cluster that *stirs*: it differs two generations later. Each of those is a seed for a
//! [`search`](super::search). In ash nearly all are pulsars, which a search of their close surroundings settles at once.
//! Otherwise the whole sector is searched twice: without its small spaceships, which may be about to crash into an
//! object, and with them, since they may be part of one.

use super::analysis::Analyser;
use super::flood::Piece;
use super::limits::{LARGEST, Limit, LimitsMet};
use super::search::{Finding, Quest, Search, Seed};
use super::sector::Sector;
use super::shape::{cells_of, shape_of};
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
    sector.take_stirring(near, &mut stirring);
    if !stirring.iter().all(|cluster| search_close_by(cluster, sector, search, analyser, &mut found)) {
        found.clear();
        sector.take_stirring(sector.inside(), &mut stirring);
        stopped = search_sector(stirring, near, sector, search, analyser, &mut found);
    }
    // Nothing is taken until all have been looked at, so that their order does not matter.
    take_objects(&found, sector, shapes);

    let mut limits = LimitsMet::default();
    for (cluster, limit) in stopped {
        let left = cluster.within(&sector.cells).cells(&sector.cells);
        if let Some(first) = left.first().filter(|first| sector.owns(**first))
            && shapes.objects_in(&shape_of(&left).0).map(|object| object.one.cells).sum::<u128>()
                < left.len() as u128
        {
            limits.add(limit, sector.on_board(*first));
        }
    }
    limits
}

/// Searches a small layer around a cluster for a few generations, and returns whether that has found it to oscillate.
fn search_close_by(
    cluster: &Piece,
    sector: &mut Sector,
    search: &mut Search,
    analyser: &Analyser,
    found: &mut Vec<Vec<Point>>,
) -> bool {
    let cells = cluster.cells(&sector.cells);
    let around = Region::around(&cells).padded(CLOSE).intersection(sector.inside());
    let words = around.x as usize / 64 - 1..(around.columns().end as usize).div_ceil(64) + 1;
    let corner = Point::new(64 * words.start as i64, around.y);
    search.first.copy_part(&sector.cells, around.y as usize..around.rows().end as usize, words);

    let cells = Piece::of(cells.iter().map(|cell| cell.minus(corner)), &search.first);
    let mut seeds = Vec::from_iter(Seed::new(cells, &search.first));
    let earlier = found.len();
    let quest = &mut Quest {
        analyser,
        flood: &mut sector.flood,
        generations: CLOSE_GENERATIONS,
        finds_spaceships: false,
        found,
    };
    let findings = search.run(&mut seeds, quest);
    found[earlier..].iter_mut().flatten().for_each(|cell| *cell = cell.plus(corner));
    findings == [Finding::Oscillates]
}

/// Searches a whole sector, from those of the `stirring` clusters that start `near` it. It returns each cluster at which a limit
/// has stopped the search.
fn search_sector(
    stirring: Vec<Piece>,
    near: Region,
    sector: &mut Sector,
    search: &mut Search,
    analyser: &Analyser,
    found: &mut Vec<Vec<Point>>,
) -> Vec<(Piece, Limit)> {
    let is_ship = |cluster: &Piece| {
        let repeat = analyser.repeat_within(&cluster.cells(&sector.cells), SMALL_SHIP_PERIOD);
        repeat.is_some_and(|repeat| repeat.displacement != Point::ZERO)
    };
    let (ships, others): (Vec<Piece>, Vec<Piece>) = stirring.into_iter().partition(is_ship);
    let seeds_of = |clusters: &[Piece]| -> Vec<Seed> {
        let seeds = clusters.iter().filter_map(|cluster| Seed::new(cluster.clone(), &sector.cells));
        seeds.filter(|seed| near.has(seed.cell)).collect()
    };
    let [mut seeds, ship_seeds] = [seeds_of(&others), seeds_of(&ships)];

    search.first.copy(&sector.cells);
    search.first.words.iter_mut().zip(&sector.vast.words).for_each(|(cells, vast)| *cells &= !vast);
    let generations = analyser.horizon;
    let quest =
        &mut Quest { analyser, flood: &mut sector.flood, generations, finds_spaceships: false, found };
    if !ships.is_empty() {
        ships.iter().for_each(|ship| ship.remove_from(&mut search.first));
        let mut findings = search.run(&mut seeds, quest).into_iter();
        seeds.retain(|_| findings.next() != Some(Finding::Oscillates));
        ships.iter().for_each(|ship| ship.add_to(&mut search.first));
        seeds.extend(ship_seeds);
    }
    quest.finds_spaceships = true;
    let findings = search.run(&mut seeds, quest);
    let stopped = |(seed, finding): (Seed, Finding)| match finding {
        Finding::Nothing(limit) => Some((seed.cells, limit?)),
        Finding::Oscillates => None,
    };
    seeds.into_iter().zip(findings).filter_map(stopped).collect()
}

/// Removes from the sector each object in the sets of cells that were `found`, and counts those that start in it. Of two
/// objects that share cells, as a glider does with a loop of gliders, the larger is taken.
fn take_objects(found: &[Vec<Point>], sector: &mut Sector, shapes: &mut Shapes<'_>) {
    let mut objects = Vec::new();
    for (shape, corner) in found.iter().map(|cells| shape_of(cells)) {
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
