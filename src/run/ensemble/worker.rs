//! Advancing the boards of an ensemble, a chunk at a time.

use super::Member;
use super::means::PopulationSums;
use super::members::Members;
use super::method::{Method, Way};
use crate::base::{Meter, Result, lock};
use crate::run::builder::Run;
use crate::run::report::Report;
use crate::step::ensemble::{Follower, advance_boards};
use crate::step::kernel::SlicedBoards;
use crate::step::pass::Resources;
use crate::step::rows::Rows;
use crate::store::board::BoardInfo;
use std::ops::Range;
use std::sync::{Arc, Mutex};

/// Consecutive boards that have ended.
pub(super) struct Chunk {
    first: u64,
    endings: Vec<Ending>,
    /// The last cells of the boards, one after another, if they are wanted.
    packed: Option<Vec<u64>>,
}

#[derive(Clone, Copy)]
struct Ending {
    generation: u64,
    population: u128,
    period: Option<u64>,
    stable_at: Option<u64>,
}

impl Chunk {
    pub fn members<'a>(&'a self, members: &'a Members<'_>) -> impl Iterator<Item = Member<'a>> {
        let size = members.info.size;
        let board_words = size.packed_bytes() as usize / 8;
        let kernel = members.run.settings.resources.kernel;
        self.endings.iter().enumerate().map(move |(index, ending)| {
            let Ending { generation, population, period, stable_at } = *ending;
            let words = self.packed.as_ref().map(|packed| &packed[index * board_words..][..board_words]);
            let cells = words.map(|words| Rows::new(words, size.width as usize, kernel));
            Member {
                seed: members.seed(self.first + index as u64),
                generation,
                population,
                stable_at,
                period,
                cells,
            }
        })
    }
}

/// What one thread keeps from chunk to chunk.
pub(super) struct Worker<'a> {
    members: &'a Members<'a>,
    method: &'a Method,
    stepping: Stepping,
    pub sums: PopulationSums,
}

enum Stepping {
    Together(SlicedBoards),
    Followed(Follower),
    Runs(Resources),
}

impl<'a> Worker<'a> {
    pub fn new(members: &'a Members<'a>, method: &'a Method) -> Self {
        let BoardInfo { size, rule, edges, .. } = members.info;
        let kernel = members.run.settings.resources.kernel;
        let stepping = match method.way {
            Way::Together(packing) => Stepping::Together(SlicedBoards::new(packing, &rule, edges)),
            Way::Followed { abreast } => {
                Stepping::Followed(Follower::new(size, &rule, edges, kernel, method.following, abreast))
            }
            Way::Runs(resources) => Stepping::Runs(resources),
        };
        Self { members, method, stepping, sums: PopulationSums::default() }
    }

    /// Takes the boards of the chunk with this number to their ends.
    pub fn advance_chunk(&mut self, number: u64) -> Result<Chunk> {
        let Members { run, count, info, .. } = *self.members;
        let first = number * self.method.chunk;
        let boards = first..count.min(first.saturating_add(self.method.chunk));
        let meter = &Meter::new(run.settings.cancel.clone());
        let generation = run.goal.generations;
        let board_words = info.size.packed_bytes() as usize / 8;
        let unsettled = Ending { generation, population: 0, period: None, stable_at: None };
        let mut endings = vec![unsettled; (boards.end - first) as usize];
        let start = |boards: Range<u64>| {
            let mut packed = vec![0; endings.len() * board_words];
            self.members.copy_to(boards, &mut packed);
            packed
        };
        let packed = match &mut self.stepping {
            Stepping::Together(sliced) => {
                let mut packed = start(boards);
                for together in packed.chunks_mut(sliced.packing().boards() * board_words) {
                    sliced.load(together);
                    advance_boards(sliced, together.len() / board_words, generation, meter)?;
                    sliced.store(together);
                }
                packed
            }
            Stepping::Followed(follower) => {
                let mut packed = start(boards);
                follower.follow(&mut packed, meter, |life| {
                    let stable_at = life.period.map(|period| life.generation - period);
                    endings[life.index] =
                        Ending { generation: life.generation, period: life.period, stable_at, ..unsettled };
                    self.sums.add_board(life.populations, life.period);
                })?;
                packed
            }
            &mut Stepping::Runs(resources) => return self.run_one(first, resources),
        };
        for (ending, cells) in endings.iter_mut().zip(packed.chunks_exact(board_words)) {
            ending.population = run.settings.resources.kernel.count_ones(cells).into();
        }
        Ok(Chunk { first, endings, packed: run.files.output.is_some().then_some(packed) })
    }

    /// Takes one board to its end, by an ordinary run.
    fn run_one(&mut self, index: u64, resources: Resources) -> Result<Chunk> {
        let following = self.method.following;
        let mut run = Run { input: self.members.input(index)?, ..self.members.run.clone() };
        run.settings.resources = resources;
        run.settings.on_progress = None;
        let populations = Arc::new(Mutex::new(Vec::new()));
        if let Some(most) = following.most_counted {
            let populations = populations.clone();
            // One generation more than can be counted shows that the board has not settled in time.
            run.goal.generations = following.generations.min(most + 1);
            run = run.on_population(move |count| lock(&populations).push(count.cells as u64));
        }
        let report = run.execute()?;
        following.check_room_to_count(report.generation)?;
        self.sums.add_board(&lock(&populations), report.period);
        let Report { generation, population, period, stable_at, .. } = report;
        let packed = report.cells.map(|cells| cells.rows().words().to_vec());
        Ok(Chunk {
            first: index,
            endings: vec![Ending { generation, population, period, stable_at }],
            packed,
        })
    }
}
