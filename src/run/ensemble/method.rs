//! Choosing how the boards of an ensemble are advanced, and how they share the threads and the memory.

use super::in_order::TASKS_IN_FLIGHT;
use super::means::PopulationSums;
use super::members::Members;
use crate::base::{Error, Result, say};
use crate::run::builder::Run;
use crate::run::engine::Goal;
use crate::step::ensemble::{Following, SMALL_BYTES, is_small};
use crate::step::kernel::{LINE_WORDS, Packing};
use crate::step::pass::{Resources, Threads};
use bytesize::ByteSize;

/// The most words of cells in a chunk of small boards, and the most boards. Larger chunks leave lanes empty less often,
/// and share the last work among the threads less evenly.
const CHUNK_WORDS: u64 = 1 << 16;
const CHUNK_BOARDS: u64 = 1024;

/// The fewest boards in a chunk for which several are followed at once. Lanes lie empty while the last boards of a chunk
/// settle.
const LEAST_FOR_LANES: u64 = 128;

/// The time that a small board takes to make, load and store, in generations.
const LOADING_GENERATIONS: f64 = 100.0;

/// The bytes that each thread takes for small boards and their chunks.
const THREAD_BYTES: u64 = SMALL_BYTES + TASKS_IN_FLIGHT * 8 * CHUNK_WORDS;

/// The generations that each thread should have the memory to count, if it is not known when the boards will settle.
/// Small boards under Life settle within a few thousand generations.
const USUALLY_COUNTED: u64 = 1 << 16;

/// The bytes that one generation takes while it is counted: in the sums, and for each board that is being followed.
const COUNTING_BYTES: u64 = PopulationSums::BYTES_PER_GENERATION + 16 * LINE_WORDS as u64;

/// The copies of a larger board that its run is given memory for, so that it stays in memory with room for a deep window.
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
    /// If there is no memory for those sums, or for the threads that were asked for.
    pub fn choose(members: &Members<'_>, are_counted: bool) -> Result<Self> {
        let Members { run: Run { goal, settings, .. }, info, .. } = members;
        let Goal { generations, longest_period, .. } = *goal;
        let surely_counted = if longest_period.is_some() { 0 } else { generations };
        let likely_counted = surely_counted.max(generations.min(USUALLY_COUNTED)).saturating_add(1);
        let needs = Needs {
            following: Following { generations, longest_period, most_counted: None },
            counting: are_counted.then(|| likely_counted.saturating_mul(COUNTING_BYTES)),
        };
        let suits_small_engine = is_small(info.size, info.edges)
            && members.are_unchanged()
            && (settings.k, settings.engine) == (None, None)
            && needs.bytes() <= settings.resources.memory;
        let method =
            if suits_small_engine { Self::small(members, needs)? } else { Self::runs(members, needs) };
        method.following.check_room_to_count(surely_counted)?;
        Ok(method)
    }

    fn small(&Members { run, count, info, .. }: &Members<'_>, needs: Needs) -> Result<Self> {
        let Resources { kernel, threads: allowed, memory } = run.settings.resources;
        let generations = needs.following.generations as f64 + LOADING_GENERATIONS;
        let most_seconds = count as f64 * info.size.cells() as f64 * generations / kernel.typical_rate();
        let wanted = count.min(allowed.for_work(most_seconds).most() as u64);
        let threads = wanted.min(memory / needs.bytes());
        if threads < wanted && matches!(allowed, Threads::Exactly(_)) {
            return Err(Error::out_of_memory(say![
                "each of {wanted} threads needs " (ByteSize(needs.bytes())) ", and only " (ByteSize(memory)) " is allowed";
                "lower " Threads ", or raise " Memory
            ]));
        }
        // What is spare goes half to counting, since the boards may live longer than usual, and half to more lanes.
        let half_spare = (memory / threads - needs.bytes()) / 2;
        let following = needs.following_within(needs.counting.unwrap_or(0) + half_spare);

        let each = count.div_ceil(threads);
        let largest_chunk = (CHUNK_WORDS / (info.size.packed_bytes() / 8))
            .min(CHUNK_BOARDS)
            .min(each.div_ceil(TASKS_IN_FLIGHT));
        let (way, chunk) = if following.most_counted.is_some() || following.longest_period.is_some() {
            let lanes = kernel.words() as u64;
            let has_lanes =
                largest_chunk >= LEAST_FOR_LANES && (lanes - 1) * following.watching_bytes() <= half_spare;
            (Way::Followed { abreast: if has_lanes { lanes } else { 1 } }, largest_chunk)
        } else {
            let packing = Packing::fastest(info.size, kernel, each, following.generations);
            let together = packing.boards() as u64;
            (Way::Together(packing), together * (largest_chunk / together).max(1))
        };
        Ok(Self { way, following, threads: threads.min(count.div_ceil(chunk)) as usize, chunk })
    }

    /// Gives each board a run of its own. As many run at once as fit the memory, and they share out the threads.
    fn runs(&Members { run, count, info, .. }: &Members<'_>, needs: Needs) -> Self {
        let resources = run.settings.resources;
        let bytes = needs.bytes().saturating_add(COPIES_FOR_A_RUN.saturating_mul(info.size.packed_bytes()));
        let at_once = (resources.memory / bytes).clamp(1, count.min(resources.threads.most() as u64));
        let share = resources.memory / at_once;
        let for_counting = if needs.counting.is_some() { share / 2 } else { 0 };
        let threads = resources.threads.within(resources.threads.most() / at_once as usize);
        Self {
            way: Way::Runs(Resources { threads, memory: share - for_counting, ..resources }),
            following: needs.following_within(for_counting),
            threads: at_once as usize,
            chunk: 1,
        }
    }
}

/// What each thread must have memory for.
#[derive(Clone, Copy)]
struct Needs {
    following: Following,
    /// The bytes for the generations that are likely to be counted, if any are.
    counting: Option<u64>,
}

impl Needs {
    /// Returns the least memory for one thread.
    fn bytes(&self) -> u64 {
        (THREAD_BYTES + self.following.watching_bytes()).saturating_add(self.counting.unwrap_or(0))
    }

    /// Returns what is wanted of each board, if counting may take `bytes`.
    fn following_within(&self, bytes: u64) -> Following {
        let most_counted = self.counting.map(|_| (bytes / COUNTING_BYTES).saturating_sub(1));
        Following { most_counted, ..self.following }
    }
}
