//! Choosing how the boards of an ensemble are advanced, and how they share the threads and the memory.

use super::in_order::TASKS_IN_FLIGHT;
use super::means::PopulationSums;
use super::members::Members;
use crate::base::Result;
use crate::step::ensemble::{Following, SMALL_BYTES, is_small};
use crate::step::kernel::{LINE_WORDS, Packing};
use crate::step::pass::{Resources, Threads};

/// The most words of cells in a chunk of small boards, and the most boards. Larger chunks leave lanes empty less often,
/// and share the last work among the threads less evenly.
const CHUNK_WORDS: u64 = 1 << 16;
const CHUNK_BOARDS: u64 = 1024;

/// The bytes that each thread takes for small boards and their chunks.
const THREAD_BYTES: u64 = SMALL_BYTES + TASKS_IN_FLIGHT * 8 * CHUNK_WORDS;

/// The generations that each thread should have the memory to count, if it is not known when the boards will settle.
/// Those of Life do so long before.
const USUALLY_COUNTED: u64 = 1 << 16;

/// The bytes that one generation takes while it is counted: in the sums, and for each board that is being followed.
const COUNTING_BYTES: u64 = PopulationSums::BYTES_PER_GENERATION + 16 * LINE_WORDS as u64;

/// A run of a larger board has one thread if the memory has room for this many copies of the board on every thread.
const COPIES_FOR_A_RUN: u64 = 16;

pub(super) struct Method {
    pub way: Way,
    pub following: Following,
    pub threads: usize,
    /// The boards that a thread takes at a time.
    pub chunk: u64,
}

#[derive(Clone, Copy)]
pub(super) enum Way {
    /// Small boards that are not measured, and so can be stepped hundreds at a time.
    Together(Packing),
    /// Small boards that are measured at every generation, at most this many at a time.
    Followed { abreast: u64 },
    /// A run for each board, with these resources.
    Runs(Resources),
}

impl Method {
    /// Chooses the method for `members`, whose populations are added up by generation if they `are_counted`.
    ///
    /// # Errors
    /// If there is no memory for those sums.
    pub fn choose(members: &Members<'_>, are_counted: bool) -> Result<Self> {
        let Members { run, count, info, .. } = *members;
        let (goal, resources) = (&run.goal, run.settings.resources);
        let mut following = Following {
            generations: goal.generations,
            longest_period: goal.longest_period,
            most_counted: None,
        };
        let watching = following.watching_bytes();
        let surely_counted = if goal.longest_period.is_some() { 0 } else { goal.generations };
        let likely_counted = surely_counted.max(goal.generations.min(USUALLY_COUNTED)).saturating_add(1);
        let counting = if are_counted { likely_counted.saturating_mul(COUNTING_BYTES) } else { 0 };

        let least_for_small = (THREAD_BYTES + watching).saturating_add(counting);
        let is_sliced = is_small(info.size, info.edges)
            && members.are_unchanged()
            && (run.settings.k, run.settings.engine) == (None, None)
            && least_for_small <= resources.memory;
        let copies = if is_sliced { 0 } else { COPIES_FOR_A_RUN.saturating_mul(info.size.packed_bytes()) };
        let fitting = resources.memory / least_for_small.saturating_add(copies);
        let has_boards_for_all = count >= resources.threads.most() as u64;
        let threads = match is_sliced || has_boards_for_all && fitting >= resources.threads.most() as u64 {
            true => fitting.min(count).min(resources.threads.most() as u64),
            false => 1,
        };

        // Counting may have half of what is spare, since the boards may live longer than usual.
        let share = resources.memory / threads;
        let for_counting = match (are_counted, is_sliced) {
            (false, _) => 0,
            (true, true) => counting + (share - least_for_small) / 2,
            (true, false) => share / 2,
        };
        following.most_counted = are_counted.then(|| (for_counting / COUNTING_BYTES).saturating_sub(1));
        following.check_room_to_count(surely_counted)?;

        let each = count.div_ceil(threads);
        let most_in_chunk = (CHUNK_WORDS / (info.size.packed_bytes() / 8).max(1)).min(CHUNK_BOARDS);
        let (way, chunk) = if !is_sliced {
            let threads = if threads > 1 { Threads::Exactly(1) } else { resources.threads };
            (Way::Runs(Resources { threads, memory: share - for_counting, ..resources }), 1)
        } else if are_counted || goal.longest_period.is_some() {
            let abreast = ((share - for_counting - THREAD_BYTES) / watching.max(1)).clamp(1, each);
            (
                Way::Followed { abreast },
                most_in_chunk.min(each.div_ceil(TASKS_IN_FLIGHT).max(LINE_WORDS as u64)),
            )
        } else {
            let packing = Packing::fastest(info.size, resources.kernel, each, goal.generations);
            let together = packing.boards() as u64;
            (Way::Together(packing), together * (most_in_chunk.min(each / TASKS_IN_FLIGHT) / together).max(1))
        };
        Ok(Self { way, following, threads: threads.min(count.div_ceil(chunk)) as usize, chunk })
    }
}
