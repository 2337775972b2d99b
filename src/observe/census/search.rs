//! Running a whole layer, to find the cells that repeat together with each of some seeds.
//!
//! The *trail* is every cell that has been alive. Cells in different pieces of the trail have never been within reach of
//! each other, so each piece has evolved just as it would alone. An oscillator is found when a seed's piece is back as it
//! was. A spaceship never is, so at times a piece is run alone. If it repeats, it shows what it must have started as, which may
//! include sparks that were left behind and are in no piece with it.

use super::alone::{Alone, Repeat};
use super::analysis::Analyser;
use super::flood::{Flood, Piece};
use super::layer::Layer;
use super::limits::{LARGEST, Limit, fits};
use super::parcels::Parcels;
use super::shape::{Placed, shape_of};
use crate::base::{Point, Region};

/// The longest side of a piece of the trail. A spaceship's is longer than the ship.
const LONGEST_TRAIL: u64 = 2 * LARGEST;

/// The first generation at which each piece is looked at, and the factor by which each look is later than the last.
const FIRST_LOOK: u64 = 4;
const LOOK_SPACING: u64 = 4;

/// A cluster that a search starts from. There may be tens of thousands, so its cells are not kept.
pub(super) struct Seed {
    /// The cluster's first live cell.
    pub cell: Point,
    /// The number of cells in the largest spaceship that is known to have the seed.
    population: usize,
    state: SeedState,
    /// A word of the seed's piece that has been seen not to be back as it was, as its number and the bits that matter.
    difference: (usize, u64),
}

#[derive(Clone, Copy, PartialEq)]
enum SeedState {
    Open,
    /// The seed is in the same piece as the seed of this number, which stands for both.
    Follows(u32),
    Repeats,
    /// The seed's piece has settled into something else.
    Settles,
    TooLarge,
}

impl Seed {
    /// Creates a seed at a live cell. A spaceship that has it is found only if it has more cells than `population`.
    pub fn new(cell: Point, population: usize) -> Self {
        Self { cell, population, state: SeedState::Open, difference: (0, 0) }
    }
}

/// What a search has made of a seed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Finding {
    Oscillates,
    /// The seed is in nothing that is back in its place. A limit may be the cause.
    Nothing(Option<Limit>),
}

/// The working memory of a search.
#[derive(Default)]
pub(super) struct Search {
    /// The cells that the search starts from, which the caller must put here.
    pub first: Layer,
    parcels: Parcels,
    /// At a look, the cells of two generations before.
    two_before: Layer,
    /// The part of the trail that is known to be in pieces that are too large.
    vast: Layer,
}

/// What a search is to do.
pub(super) struct Task<'a> {
    pub analyser: &'a Analyser,
    pub flood: &'a mut Flood,
    pub generations: u64,
    pub finds_spaceships: bool,
    /// The list to which each set of cells that repeats is added.
    pub found: &'a mut Vec<Placed>,
}

impl Search {
    /// Runs the layer until each of `seeds` is decided. It sorts them, and returns the finding on each.
    pub fn run(&mut self, seeds: &mut [Seed], task: &mut Task<'_>) -> Vec<Finding> {
        let Self { first, parcels, vast, .. } = self;
        parcels.start_after(first, task.analyser);
        vast.reset_like(first);
        seeds.sort_by_key(|seed| first.place_of(seed.cell));
        seeds.iter_mut().for_each(|seed| (seed.state, seed.difference) = (SeedState::Open, (0, 0)));
        let mut open: Vec<usize> = (0..seeds.len()).collect();
        let mut next_look = FIRST_LOOK;
        for generation in 2..=task.generations {
            if open.is_empty() {
                break;
            }
            let is_look = generation == next_look || generation == task.generations;
            if is_look {
                next_look *= LOOK_SPACING;
                self.two_before.copy(self.parcels.last());
            }
            self.parcels.step(task.analyser);
            for number in open.iter().copied() {
                if seeds[number].state != SeedState::Open || !is_look && !self.may_be_back(&seeds[number]) {
                    continue;
                }
                let Some(piece) = task.flood.piece_at(
                    seeds[number].cell,
                    &self.parcels.trail,
                    &mut self.vast,
                    LONGEST_TRAIL,
                ) else {
                    seeds[number].state = SeedState::TooLarge;
                    continue;
                };
                self.follow(number, &piece, seeds);
                seeds[number].state =
                    self.decide(&mut seeds[number], &piece, is_look.then_some(generation), task);
            }
            open.retain(|number| seeds[*number].state == SeedState::Open);
        }
        (0..seeds.len()).map(|number| finding_on(seeds, number)).collect()
    }

    /// Makes the seed of number `leader` stand for the other open seeds in its `piece`.
    fn follow(&self, leader: usize, piece: &Piece, seeds: &mut [Seed]) {
        let place = |seed: &Seed| self.first.place_of(seed.cell);
        let start = seeds.partition_point(|seed| place(seed).0 < *piece.span().start());
        let near =
            (start..).zip(&mut seeds[start..]).take_while(|(_, seed)| place(seed).0 <= *piece.span().end());
        for (number, seed) in near {
            if number != leader && seed.state == SeedState::Open && piece.has(place(seed)) {
                seed.state = SeedState::Follows(leader as u32);
            }
        }
    }

    /// Returns whether a seed's piece may be back as it was. This is far quicker than finding the piece.
    fn may_be_back(&self, Seed { cell, difference: (index, bits), .. }: &Seed) -> bool {
        let now = self.parcels.now();
        (now.words[*index] ^ self.first.words[*index]) & bits == 0 && now.has(*cell)
    }

    /// Returns the state of a seed whose piece is known. `look` is the generation, if the piece is due to be looked at.
    fn decide(&self, seed: &mut Seed, piece: &Piece, look: Option<u64>, task: &mut Task<'_>) -> SeedState {
        let started_as = || piece.within(&self.first).cells(&self.first);
        let Some(difference) = piece.difference(self.parcels.now(), &self.first) else {
            let cells = started_as();
            // It may still have been too large in between.
            if !fits(Region::around(&cells).size)
                || task.analyser.repeat_within(&cells, task.analyser.horizon).is_none()
            {
                return SeedState::TooLarge;
            }
            task.found.push(shape_of(&cells));
            return SeedState::Repeats;
        };
        seed.difference = difference;
        let Some(generation) = look else { return SeedState::Open };
        if piece.difference(self.parcels.now(), &self.two_before).is_none() {
            return SeedState::Settles;
        }
        let cells = started_as();
        if !fits(Region::around(&cells).size) {
            return SeedState::TooLarge;
        }
        if task.finds_spaceships
            && let Some(ship) = self.spaceship_of(piece, generation, task)
            && ship.len() > seed.population
            && self.is_whole(&ship, &cells)
        {
            seed.population = ship.len();
            task.found.push(shape_of(&ship));
        }
        SeedState::Open
    }

    /// If the cells that a piece has in this `generation` repeat alone, returns what they then were at first.
    fn spaceship_of(&self, piece: &Piece, generation: u64, task: &Task<'_>) -> Option<Vec<Point>> {
        // A long trail may leave the layer before the next look.
        let patience = if generation < LARGEST { generation } else { task.generations };
        let cells = piece.within(self.parcels.now()).cells(&self.first);
        let Repeat { period, displacement: Point { x, y } } =
            task.analyser.repeat_within(&cells, patience)?;
        let periods = generation.div_ceil(period);
        let mut later = Alone::new(&task.analyser.compiled, &cells).generations();
        let cells = later.nth((periods * period - generation) as usize)?;
        let moved = Point::new(x * periods as i64, y * periods as i64);
        Some(cells.into_iter().map(|cell| cell.minus(moved)).collect())
    }

    /// Returns whether a `ship` was there at first, touching nothing, and has all of `part`. Both come row by row.
    fn is_whole(&self, ship: &[Point], part: &[Point]) -> bool {
        let is_in_ship =
            |cell: &Point| ship.binary_search_by_key(&(cell.y, cell.x), |cell| (cell.y, cell.x)).is_ok();
        let is_right =
            |cell: Point| (self.first.whole().has(cell) && self.first.has(cell)) == is_in_ship(&cell);
        part.iter().all(is_in_ship) && ship.iter().flat_map(|cell| cell.neighbourhood()).all(is_right)
    }
}

fn finding_on(seeds: &[Seed], mut number: usize) -> Finding {
    loop {
        match seeds[number].state {
            SeedState::Follows(leader) => number = leader as usize,
            SeedState::Repeats => return Finding::Oscillates,
            SeedState::Settles => return Finding::Nothing(None),
            SeedState::TooLarge => return Finding::Nothing(Some(Limit::Size)),
            SeedState::Open => return Finding::Nothing(Some(Limit::Period)),
        }
    }
}
