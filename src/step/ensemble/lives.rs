//! Following boards generation by generation, to count them or to find where each first repeats.
//!
//! Each word of a vector has a board of its own. When one ends, the next that is waiting takes its place.

use super::repeats::RepeatFinder;
use crate::base::{Edges, Error, Meter, Result, Rule, Size, say};
use crate::step::kernel::{ByBoard, Kernel, Packing, SlicedBoards};

/// The life of one board, which has ended.
pub(crate) struct BoardLife<'a> {
    /// The board's place among those that were given.
    pub index: usize,
    pub generation: u64,
    /// The board's period, if it ended because it repeated.
    pub period: Option<u64>,
    /// The population at each generation from 0 on, or nothing if the boards are not counted.
    pub populations: &'a [u64],
}

/// What is wanted of each board.
#[derive(Clone, Copy)]
pub(crate) struct Following {
    /// The generation at which a board ends, unless it has repeated.
    pub generations: u64,
    /// The longest period to look for, if a board is to end when it first repeats.
    pub longest_period: Option<u64>,
    /// The last generation that there is memory to count, if populations are wanted.
    pub most_counted: Option<u64>,
}

impl Following {
    /// Returns the most memory that looking for one board's repeat can take.
    pub fn watching_bytes(&self) -> u64 {
        self.longest_period
            .map_or(0, |period| period.min(self.generations) * RepeatFinder::BYTES_PER_GENERATION)
    }

    /// Refuses to count a generation that there is no memory for.
    pub fn check_room_to_count(&self, generation: u64) -> Result<()> {
        match self.most_counted {
            Some(most) if generation > most => Err(Error::out_of_memory(say![
                "the statistics of more than {most} generations do not fit the memory allowed";
                "lower " Generations ", or raise " Memory
            ])),
            _ => Ok(()),
        }
    }
}

/// A follower of boards of one kind, which keeps its memory from one call to the next.
pub(crate) struct Follower {
    boards: SlicedBoards,
    following: Following,
    lanes: Vec<Lane>,
}

/// The place of one board among those that are stepped together.
struct Lane {
    /// The board that is here, if any is.
    index: Option<usize>,
    generation: u64,
    repeats: Option<RepeatFinder>,
    populations: Vec<u64>,
}

impl Follower {
    /// Creates a follower that steps at most `most_abreast` boards together.
    pub fn new(
        size: Size,
        rule: &Rule,
        edges: Edges,
        kernel: Kernel,
        following: Following,
        most_abreast: u64,
    ) -> Self {
        let packing = Packing::fastest_plain(size, kernel, most_abreast);
        let lane = |_| Lane {
            index: None,
            generation: 0,
            repeats: following.longest_period.map(RepeatFinder::new),
            populations: Vec::new(),
        };
        let lanes = (0..packing.boards().min(most_abreast as usize)).map(lane).collect();
        Self { boards: SlicedBoards::new(packing, rule, edges), following, lanes }
    }

    /// Follows each of the boards in `packed` to its end, and leaves its last cells there. `on_end` is told of each, in
    /// any order.
    pub fn follow(
        &mut self,
        packed: &mut [u64],
        meter: &Meter,
        mut on_end: impl FnMut(BoardLife<'_>),
    ) -> Result<()> {
        let Self { boards, following, lanes } = self;
        let board_words = boards.packing().size.packed_bytes() as usize / 8;
        let mut waiting = 0..packed.len() / board_words;
        loop {
            meter.check()?;
            for (place, lane) in lanes.iter_mut().enumerate().filter(|(_, lane)| lane.index.is_none()) {
                let Some(index) = waiting.next() else { break };
                boards.load_one(place, &packed[index * board_words..][..board_words]);
                lane.start(index);
            }
            if lanes.iter().all(|lane| lane.index.is_none()) {
                return Ok(());
            }
            let fingerprints = following.longest_period.map_or(ByBoard::default(), |_| boards.fingerprints());
            let populations = following.most_counted.map(|_| boards.populations());
            for (place, lane) in lanes.iter_mut().enumerate() {
                let Some(index) = lane.index else { continue };
                let generation = lane.generation;
                if let Some(populations) = &populations {
                    following.check_room_to_count(generation)?;
                    lane.populations.push(populations[place]);
                }
                let period =
                    lane.repeats.as_mut().and_then(|repeats| repeats.add(generation, fingerprints[place]));
                if period.is_some() || generation == following.generations {
                    boards.store_one(place, &mut packed[index * board_words..][..board_words]);
                    on_end(BoardLife { index, generation, period, populations: &lane.populations });
                    lane.index = None;
                } else {
                    lane.generation += 1;
                }
            }
            boards.step(1);
        }
    }
}

impl Lane {
    fn start(&mut self, index: usize) {
        self.index = Some(index);
        self.generation = 0;
        self.populations.clear();
        self.repeats.iter_mut().for_each(RepeatFinder::clear);
    }
}
