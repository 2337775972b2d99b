//! Separating some cells into the parts that evolve alone just as they do together.
//!
//! The method is that of Adam Goucher's apgsearch. Cells that touch, in one generation or from one to the next, are an
//! *island*. An island is joined to those that prevent one of its births, and what has been joined is then tried in
//! every way as two halves.
//!
//! Islands can affect each other only at a *gap*: a cell that stays dead, with neighbours in several of them, some of which would give it birth. So the
//! cells are run once to list the gaps, and no generation is kept.

use super::alone::Repeat;
use crate::base::{Point, Region, Rule, bits};
use rustc_hash::FxHashSet;

/// The most islands in a group that is tried as two halves. The number of ways doubles with each island.
const MOST_SPLIT: usize = 12;

/// The bit of a neighbourhood that is the cell itself.
const CENTRE: usize = 4;

/// An island is known by the number of one of its cells in the first generation.
type Island = u32;

/// The island of each cell of a neighbourhood, by its bit.
type Neighbourhood = [Island; 9];

/// The island of a dead cell.
const NONE: Island = Island::MAX;

/// Returns the parts of `cells`. If they do not `repeat`, the parts need be undisturbed for only one generation.
pub(super) fn separate(rule: &Rule, cells: &[Point], repeat: Option<Repeat>) -> Vec<Vec<Point>> {
    let mut islands = Islands::new(cells.len());
    let gaps = islands.find(rule, cells, repeat);
    let mut groups: Vec<Vec<Island>> =
        (0..cells.len() as Island).filter(|cell| islands.of(*cell) == *cell).map(|one| vec![one]).collect();
    groups = gaps.join(groups);
    if repeat.is_some() {
        groups = groups.into_iter().flat_map(|group| gaps.split(group)).collect();
    }
    let mut part_of = vec![0; cells.len()];
    for (part, group) in groups.iter().enumerate() {
        group.iter().for_each(|island| part_of[*island as usize] = part);
    }
    let mut parts = vec![Vec::new(); groups.len()];
    (0..).zip(cells).for_each(|(number, cell)| parts[part_of[islands.of(number) as usize]].push(*cell));
    parts
}

/// The islands so far, as a disjoint-set forest over the cells of the first generation.
struct Islands {
    parents: Vec<Island>,
    count: usize,
}

impl Islands {
    fn new(cells: usize) -> Self {
        Self { parents: (0..cells as Island).collect(), count: cells }
    }

    fn of(&mut self, mut cell: Island) -> Island {
        while self.parents[cell as usize] != cell {
            self.parents[cell as usize] = self.parents[self.parents[cell as usize] as usize];
            cell = self.parents[cell as usize];
        }
        cell
    }

    fn unite(&mut self, a: Island, b: Island) -> Island {
        let [a, b] = [self.of(a), self.of(b)];
        if a != b {
            self.parents[a.max(b) as usize] = a.min(b);
            self.count -= 1;
        }
        a.min(b)
    }

    /// Unites the islands of the live `cells` of a neighbourhood.
    fn unite_all(&mut self, cells: usize, neighbourhood: &Neighbourhood) -> Island {
        let islands = bits::ones(cells as u64).map(|bit| neighbourhood[bit]);
        islands.reduce(|a, b| if a == b { a } else { self.unite(a, b) }).unwrap_or(NONE)
    }

    /// Returns the neighbourhood of a dead cell with the islands as they now are, if it has several.
    fn gap(&mut self, mut neighbourhood: Neighbourhood) -> Option<Neighbourhood> {
        let mut last = NONE;
        let mut has_several = false;
        for island in neighbourhood.iter_mut().filter(|island| **island != NONE) {
            *island = self.of(*island);
            has_several |= last != NONE && last != *island;
            last = *island;
        }
        has_several.then_some(neighbourhood)
    }

    /// Runs the cells for their period, unites those that touch, and returns the gaps.
    fn find<'a>(&mut self, rule: &'a Rule, cells: &[Point], repeat: Option<Repeat>) -> Gaps<'a> {
        let mut gaps = FxHashSet::default();
        let mut alive: Vec<(Point, Island)> = cells.iter().copied().zip(0..).collect();
        let mut around = Neighbourhoods::default();
        let mut dead = Vec::new();
        for _ in 0..repeat.map_or(1, |repeat| repeat.period) {
            let before = std::mem::replace(&mut alive, Vec::with_capacity(2 * cells.len()));
            around.each(&before, |place, cells, neighbourhood| {
                let will_live = rule.next(cells);
                if will_live || cells >> CENTRE & 1 == 1 {
                    let island = self.unite_all(cells, neighbourhood);
                    alive.extend(will_live.then_some((place, island)));
                } else if may_give_birth(rule, cells) {
                    dead.push(*neighbourhood);
                }
            });
            if self.count == 1 {
                return Gaps { rule, neighbourhoods: Vec::new() };
            }
            gaps.extend(dead.drain(..).filter_map(|neighbourhood| self.gap(neighbourhood)));
        }
        if let Some(Repeat { displacement, .. }) = repeat {
            // The last generation is the first again.
            let number_of =
                |cell: Point| cells.binary_search_by_key(&(cell.y, cell.x), |cell| (cell.y, cell.x));
            for (cell, island) in alive {
                self.unite(
                    island,
                    number_of(cell.minus(displacement)).map_or(island, |number| number as Island),
                );
            }
        } else {
            around.each(&alive, |_, cells, neighbourhood| {
                if cells >> CENTRE & 1 == 1 {
                    self.unite_all(cells, neighbourhood);
                }
            });
        }
        let mut neighbourhoods: Vec<_> = gaps.into_iter().filter_map(|gap| self.gap(gap)).collect();
        neighbourhoods.sort_unstable();
        neighbourhoods.dedup();
        Gaps { rule, neighbourhoods }
    }
}

/// Returns whether some of the live `cells` around a dead one would bring it to life without the others.
fn may_give_birth(rule: &Rule, cells: usize) -> bool {
    std::iter::successors(Some(cells), |some| Some(some.checked_sub(1)? & cells)).any(|some| rule.next(some))
}

/// Working memory for visiting neighbourhoods.
#[derive(Default)]
struct Neighbourhoods {
    /// The live cells and the islands around each cell of a rectangle. No cell is alive between visits.
    grid: Vec<(usize, Neighbourhood)>,
    /// The places in the grid that have been given a live cell.
    filled: Vec<usize>,
}

impl Neighbourhoods {
    /// Visits each neighbourhood that has one of the cells that are `alive`, with its place and its live cells as bits.
    fn each(&mut self, alive: &[(Point, Island)], mut visit: impl FnMut(Point, usize, &Neighbourhood)) {
        const EMPTY: (usize, Neighbourhood) = (0, [NONE; 9]);
        let Self { grid, filled } = self;
        let bounds = Region::around(alive.iter().map(|(cell, _)| cell)).padded(1);
        grid.resize(grid.len().max(bounds.size.cells() as usize), EMPTY);
        filled.resize(filled.len().max(9 * alive.len()), 0);
        let width = bounds.size.width as usize;
        let mut count = 0;
        for (Point { x, y }, island) in alive {
            let north_west = (y - 1 - bounds.y) as usize * width + (x - 1 - bounds.x) as usize;
            // The lowest bit of a neighbourhood is its south-east cell.
            for bit in 0..9 {
                filled[count] = north_west + bit / 3 * width + bit % 3;
                let (cells, islands) = &mut grid[filled[count]];
                count += usize::from(*cells == 0);
                *cells |= 1 << bit;
                islands[bit] = *island;
            }
        }
        for index in &filled[..count] {
            let (cells, islands) = &grid[*index];
            visit(
                Point::new(bounds.x + (index % width) as i64, bounds.y + (index / width) as i64),
                *cells,
                islands,
            );
            grid[*index] = EMPTY;
        }
    }
}

/// Returns the live cells of a neighbourhood whose islands are `wanted`, as bits.
fn cells_in(neighbourhood: &Neighbourhood, wanted: impl Fn(Island) -> bool) -> usize {
    neighbourhood
        .iter()
        .rfold(0, |cells, island| cells << 1 | usize::from(*island != NONE && wanted(*island)))
}

struct Gaps<'a> {
    rule: &'a Rule,
    neighbourhoods: Vec<Neighbourhood>,
}

impl Gaps<'_> {
    /// Returns a gap in which a cell would be born if the islands of `group` were alone.
    fn birth(&self, group: &[Island]) -> Option<&Neighbourhood> {
        self.neighbourhoods.iter().find(|gap| self.rule.next(cells_in(gap, |island| group.contains(&island))))
    }

    /// Gathers groups of islands into groups that each evolve alone.
    fn join(&self, mut unchecked: Vec<Vec<Island>>) -> Vec<Vec<Island>> {
        let mut groups: Vec<Vec<Island>> = Vec::new();
        while let Some(mut group) = unchecked.pop() {
            let Some(gap) = self.birth(&group) else {
                groups.push(group);
                continue;
            };
            let is_involved = |other: &mut Vec<Island>| other.iter().any(|island| gap.contains(island));
            group.extend(
                groups.extract_if(.., is_involved).chain(unchecked.extract_if(.., is_involved)).flatten(),
            );
            unchecked.push(group);
        }
        groups
    }

    /// Splits a group into halves that each evolve alone, if it can. Where three islands meet, one may have
    /// been joined that is not needed.
    fn split(&self, mut group: Vec<Island>) -> Vec<Vec<Island>> {
        if !(3..=MOST_SPLIT).contains(&group.len()) {
            return vec![group];
        }
        group.sort_unstable();
        for choice in 1..1 << (group.len() - 1) {
            let halves = [0, 1].map(|side| {
                let chosen = group.iter().enumerate().filter(|(number, _)| choice >> number & 1 == side);
                chosen.map(|(_, island)| *island).collect::<Vec<_>>()
            });
            if halves.iter().all(|half| self.birth(half).is_none()) {
                return halves.into_iter().flat_map(|half| self.split(half)).collect();
            }
        }
        vec![group]
    }
}
