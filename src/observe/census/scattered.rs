//! Objects that are several clusters in some phases, such as the two halves of a pentadecathlon, or a queen bee and her
//! blocks. They are counted, and taken from the sector, before the clusters are.
//!
//! Any such object has a cluster that *stirs*: it differs two generations later. That cluster is run among
//! its surroundings, until it and all that it has come near are back as they were. Failing that, it is tried
//! alone with the other stirring clusters that are close to it.

use super::bitmap::{Bitmap, LARGEST, REACH};
use super::evolve::{Evolver, Future};
use super::layer::{Cluster, Layer};
use super::object::{ObjectKind, population};
use super::sector::Sector;
use super::shapes::Shapes;
use crate::base::{Point, Region, Size};
use crate::step::kernel::STEP;

/// The distance within which clusters are close.
const CLOSE: usize = 6;

/// The number of steps after which a cluster's surroundings are checked, to see whether there is any point in
/// going on.
const PATIENCE: u64 = 2;

/// A thread's working memory.
#[derive(Default)]
pub(super) struct ScatteredObjects {
    /// The clusters that stir.
    stirring: Layer,
    /// The stirring clusters that are spaceships.
    spaceships: Layer,
}

/// A set of cells of a bitmap that repeat together.
struct Repeating {
    /// The cells' rows, cropped to them.
    shape: Vec<u64>,
    /// The place in the bitmap at which `shape` starts.
    place: Point,
    /// The place of the bitmap's top-left corner in the sector.
    corner: Point,
}

impl ScatteredObjects {
    #[inline(always)]
    pub fn count(&mut self, sector: &mut Sector, shapes: &mut Shapes<'_>) {
        let mut found = Vec::new();
        for cell in self.find_stirring(sector, shapes) {
            let Ok(cluster) = sector.envelope.cluster_at(cell) else { continue };
            if let Some(cells) = self.whole_of(&cluster, sector, &shapes.analyser.evolver) {
                found.push(Repeating {
                    shape: cells.shape(),
                    place: cells.bounds().corner(),
                    corner: cluster.corner,
                });
            }
        }
        // Nothing is taken until all have been looked at, so that their order does not matter.
        found.iter().for_each(|repeating| take_objects(repeating, sector, shapes));
    }

    /// Fills both layers, and returns a cell of each stirring cluster that is no spaceship, and whose bitmap
    /// overlaps the sector's own cells. A thin soup has tens of thousands of those, whose bitmaps would take
    /// too much memory.
    #[inline(always)]
    fn find_stirring(&mut self, sector: &mut Sector, shapes: &mut Shapes<'_>) -> Vec<Point> {
        let mut cells = Vec::new();
        let own = sector.own();
        let is_near = |cluster: Cluster| Region::at(cluster.corner, Size::new(64, 64)).meets(own);
        let searched = own.padded(LARGEST + 2 * REACH as u64);
        let words = searched.x as usize / 64..(searched.columns().end as usize).div_ceil(64);
        let stirs =
            |y: &usize| sector.stirring.row(*y)[words.clone()].iter().fold(0, |any, word| any | word) != 0;
        let rows: Vec<usize> = (searched.y as usize..searched.rows().end as usize).filter(stirs).collect();
        if !rows.is_empty() {
            self.stirring.reset(sector.cells.stride, sector.cells.height());
            self.spaceships.reset(sector.cells.stride, sector.cells.height());
        }
        for y in rows {
            for word in words.clone() {
                while let stirring @ 1.. = sector.stirring.row(y)[word] & !sector.vast.row(y)[word] {
                    let cell = Point::new(64 * word as i64 + i64::from(stirring.trailing_zeros()), y as i64);
                    if self.note_cluster_at(cell, sector, shapes).is_some_and(is_near) {
                        cells.push(cell);
                    }
                }
            }
        }
        cells
    }

    /// Marks the cluster that has `cell` as stirring, and returns it unless it is too large or is made of
    /// spaceships.
    #[inline(always)]
    fn note_cluster_at(
        &mut self,
        cell: Point,
        sector: &mut Sector,
        shapes: &mut Shapes<'_>,
    ) -> Option<Cluster> {
        let cluster =
            sector.envelope.cluster_at(cell).inspect_err(|part| sector.vast.set(part, true)).ok()?;
        self.stirring.set(&cluster, true);
        sector.stirring.set(&cluster, false);
        let alive = cluster.cells & sector.cells.window(cluster.corner);
        let shape = alive.shape();
        let ships = shapes.objects_in(&shape).filter(|object| object.one.kind() == ObjectKind::Spaceship);
        if ships.map(|ship| population(ship.rows)).sum::<u64>() == population(&shape) {
            self.spaceships.set(&cluster, true);
            return None;
        }
        Some(cluster)
    }

    /// Returns the live cells of a cluster and of others in its bitmap, if they repeat together.
    #[inline(always)]
    fn whole_of(&self, cluster: &Cluster, sector: &Sector, evolver: &Evolver) -> Option<Bitmap> {
        let Cluster { cells: own, corner } = *cluster;
        let envelope = sector.envelope.window(corner);
        let cut_off = envelope.joined_to(&Bitmap::border(), REACH);
        let alive = sector.cells.window(corner) - cut_off;
        let spaceships = self.spaceships.window(corner);
        let stirring = self.stirring.window(corner) - cut_off;
        if let Some(cells) = returning_part(evolver, &(alive - spaceships), &own) {
            return Some(cells);
        }
        let mut tried = own & alive;
        for others in [stirring - spaceships, stirring] {
            let cells = others.joined_to(&own, CLOSE) & alive;
            if cells != tried && cells.centred().and_then(|(cells, _)| evolver.period(&cells)).is_some() {
                return Some(cells);
            }
            tried = cells;
        }
        None
    }
}

/// Runs `cells` until `own` and all that it has come within reach of are as they were, and returns those
/// cells.
#[inline(always)]
fn returning_part(evolver: &Evolver, cells: &Bitmap, own: &Bitmap) -> Option<Bitmap> {
    let around = own.grown(1);
    let mut future = Future::EMPTY;
    let mut now = *cells;
    // Every cell that has been alive, and those of them that are known to be joined to `own`.
    let mut trail = *cells;
    let mut joined = *own;
    for step in 1..=evolver.horizon.div_ceil(STEP as u64) {
        future.work_out(&evolver.rule, &now);
        for generations in 1..=STEP {
            now = future.after(generations);
            trail = trail | now;
            let changed = now ^ *cells;
            if !changed.meets(&around) {
                joined = trail.joined_to(&joined, REACH);
                if !changed.meets(&joined) {
                    return (!joined.meets(&Bitmap::border())).then(|| *cells & joined);
                }
            }
        }
        if step % PATIENCE == 0 {
            joined = trail.joined_to(&joined, REACH);
            if joined.meets(&Bitmap::border()) || future.ends_quiet(&joined) {
                return None;
            }
        }
    }
    None
}

/// Removes each object of `repeating` from the sector, unless that has been done, and counts the objects that
/// start in the sector.
fn take_objects(repeating: &Repeating, sector: &mut Sector, shapes: &mut Shapes<'_>) {
    let objects = shapes.objects_in(&repeating.shape);
    let objects: Vec<Bitmap> =
        objects.map(|object| Bitmap::of(object.rows).moved_by(repeating.place.plus(object.corner))).collect();
    for cells in objects {
        let object = Cluster { cells, corner: repeating.corner };
        if !(cells - sector.cells.window(object.corner)).is_empty() {
            continue;
        }
        sector.cells.set(&object, false);
        if cells.first().is_some_and(|first| sector.owns(first.plus(object.corner))) {
            shapes.count(&cells.shape(), sector.on_board(object.bounds().corner()));
        }
    }
}
