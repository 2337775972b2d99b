//! Advancing boards by any number of generations, at the cost of those that they take to settle.
//!
//! Every few generations each board is compared with an earlier copy of itself, which is renewed at doubling distances
//! (Brent's method). A board that matches has a period that divides the distance, and so it will soon be as it is at the
//! last generation. It is copied aside then. Cells are compared with cells, so this is exact.

use crate::base::{Meter, Result};
use crate::step::kernel::{LINE_WORDS, SlicedBoards};

/// The generations between comparisons of a lone board. Most periods in ash divide this.
const LONE_INTERVAL: u64 = 12;

/// The generations between comparisons of several boards, each of which must be looked at.
const SHARED_INTERVAL: u64 = 8 * LONE_INTERVAL;

/// The most generations that are just stepped. Few boards settle in time to save any of them.
const MOST_UNCOMPARED: u64 = 1024;

/// Advances the first `count` boards by `generations`, and returns how many of those it stepped.
pub(crate) fn advance_boards(
    boards: &mut SlicedBoards,
    count: usize,
    generations: u64,
    meter: &Meter,
) -> Result<u64> {
    let interval = if count == 1 { LONE_INTERVAL } else { SHARED_INTERVAL };
    let uncompared = if generations <= MOST_UNCOMPARED { generations } else { generations % interval };
    meter.check()?;
    boards.step(uncompared);
    let rounds = (generations - uncompared) / interval;
    if rounds == 0 {
        return Ok(generations);
    }

    let mut earlier = boards.words().to_vec();
    let mut earlier_round = 0;
    let mut results = earlier.clone();
    // Each board that is not yet among the results, with the round in which it will be as at the end, once that is known.
    let mut pending: Vec<(usize, Option<u64>)> = (0..count).map(|board| (board, None)).collect();
    for round in 1..=rounds {
        meter.check()?;
        boards.step(interval);
        let differing = differences(boards, &earlier);
        let distance = round - earlier_round;
        pending.retain_mut(|(board, due)| {
            if due.is_none() && is_unchanged(boards, *board, &differing) {
                *due = Some(round + (rounds - round) % distance);
            }
            let is_due = *due == Some(round);
            if is_due {
                copy_board(boards, *board, &mut results);
            }
            !is_due
        });
        if pending.is_empty() {
            boards.words_mut().copy_from_slice(&results);
            return Ok(uncompared + round * interval);
        }
        if round.is_power_of_two() {
            earlier.copy_from_slice(boards.words());
            earlier_round = round;
        }
    }
    Ok(generations)
}

/// Steps a lone board until it is as it was, and returns the generations that took, unless they would be over `most`.
pub(super) fn step_until_as_it_was(
    board: &mut SlicedBoards,
    most: u64,
    meter: &Meter,
) -> Result<Option<u64>> {
    let start = board.words().to_vec();
    for round in 1..=most / LONE_INTERVAL {
        meter.check()?;
        board.step(LONE_INTERVAL);
        if is_unchanged(board, 0, &differences(board, &start)) {
            return Ok(Some(round * LONE_INTERVAL));
        }
    }
    Ok(None)
}

/// Returns whether one board has none of the bits that [`differences`] has found.
fn is_unchanged(boards: &SlicedBoards, board: usize, differing: &[u64]) -> bool {
    let (words, bits) = boards.packing().bits_of(board);
    differing[words].iter().all(|word| word & bits == 0)
}

/// Returns, for each word of a vector, the bits in which any cell differs from `earlier`.
fn differences(boards: &SlicedBoards, earlier: &[u64]) -> [u64; LINE_WORDS] {
    let kernel = boards.packing().kernel;
    let [now, earlier, own] = [boards.words(), earlier, boards.own_bits()].map(|words| words.as_chunks().0);
    let in_lines = kernel.vectorise(
        #[inline(always)]
        || {
            let mut differing = [0; LINE_WORDS];
            for ((now, earlier), own) in now.iter().zip(earlier).zip::<&[[u64; LINE_WORDS]]>(own) {
                for word in 0..LINE_WORDS {
                    differing[word] |= (now[word] ^ earlier[word]) & own[word];
                }
            }
            differing
        },
    );
    let mut differing = [0; LINE_WORDS];
    in_lines.iter().enumerate().for_each(|(word, bits)| differing[word & (kernel.words() - 1)] |= bits);
    differing
}

/// Copies one board to the same place in `to`.
fn copy_board(boards: &SlicedBoards, board: usize, to: &mut [u64]) {
    let (words, bits) = boards.packing().bits_of(board);
    for word in words {
        for (to, from) in
            to.iter_mut().zip(boards.words()).skip(word).step_by(boards.packing().kernel.words())
        {
            *to = *to & !bits | from & bits;
        }
    }
}
