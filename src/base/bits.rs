//! Runs of bits in slices of words, lowest bit first.

use std::ops::Range;

/// Returns the low `count` bits, for counts up to 64.
#[inline]
pub fn low_bits(count: usize) -> u64 {
    !u64::MAX.unbounded_shl(count as u32)
}

/// Returns the bits of a row's last word that hold cells.
#[inline]
pub fn tail_mask(width: usize) -> u64 {
    u64::MAX >> (width.wrapping_neg() % 64)
}

/// Gives the bits of `background` to those that lie past the end of a row of `width` cells.
#[inline]
pub fn fill_tail(words: &mut [u64], width: usize, background: u64) {
    let last = &mut words[(width - 1) / 64];
    *last = *last & tail_mask(width) | background & !tail_mask(width);
}

/// Returns the 64 bits from `start`, with zeros past the end.
#[inline]
pub fn word_at(words: &[u64], start: usize) -> u64 {
    let next = words.get(start / 64 + 1).copied().unwrap_or(0);
    ((u128::from(next) << 64 | u128::from(words[start / 64])) >> (start % 64)) as u64
}

/// Copies `count` bits and leaves the others alone.
#[inline]
pub fn copy(from: &[u64], start: usize, to: &mut [u64], at: usize, count: usize) {
    let mut part = |start: usize, at: usize, count: usize| {
        if count > 0 {
            let mask = low_bits(count) << (at % 64);
            to[at / 64] = to[at / 64] & !mask | word_at(from, start) << (at % 64) & mask;
        }
    };
    let head = count.min(at.wrapping_neg() % 64);
    part(start, at, head);
    let start = start + head;
    let at = at + head;
    let whole = (count - head) / 64;
    part(start + 64 * whole, at + 64 * whole, (count - head) % 64);
    if whole == 0 {
        return;
    }
    let from = &from[start / 64..];
    let to = &mut to[at / 64..][..whole];
    let shift = start % 64;
    if shift == 0 {
        to.copy_from_slice(&from[..whole]);
    } else {
        for ((word, low), high) in to.iter_mut().zip(from).zip(&from[1..=whole]) {
            *word = low >> shift | high << (64 - shift);
        }
    }
}

/// Copies `count` bits to the start of `to`, from a ring of `width` bits. The rest of the last word may
/// change.
pub fn copy_ring(ring: &[u64], width: usize, start: usize, to: &mut [u64], count: usize) {
    let mut start = start % width;
    let mut done = 0;
    // After this many words the ring is back at the same bit of a word.
    let period = width >> width.trailing_zeros().min(6);
    while done < count.min(64 * period) {
        let run = (width - start).min(count - done);
        copy(ring, start, to, done, run);
        (start, done) = (0, done + run);
    }
    let mut filled = period;
    let words = count.div_ceil(64);
    while filled < words {
        to.copy_within(..filled.min(words - filled), filled);
        filled *= 2;
    }
}

/// Returns the range from the first bit that differs from `background`'s to the last, in a row of `width` bits.
pub fn extent(words: &[u64], width: usize, background: u64) -> Option<Range<usize>> {
    let differing =
        |i: usize| (words[i] ^ background) & if i + 1 == words.len() { tail_mask(width) } else { !0 };
    let first = (0..words.len()).find(|&i| differing(i) != 0)?;
    let last = (0..words.len()).rfind(|&i| differing(i) != 0)?;
    let below = differing(first).trailing_zeros();
    let above = differing(last).leading_zeros();
    Some(64 * first + below as usize..64 * (last + 1) - above as usize)
}

/// Returns the first bit from `start` on that differs from `background`'s, or the end of the words.
#[inline]
pub fn find(words: &[u64], start: usize, background: u64) -> usize {
    let mut mask = u64::MAX << (start % 64);
    for (i, word) in words.iter().enumerate().skip(start / 64) {
        if (word ^ background) & mask != 0 {
            return 64 * i + ((word ^ background) & mask).trailing_zeros() as usize;
        }
        mask = u64::MAX;
    }
    64 * words.len()
}

/// Inverts a run of bits.
#[inline]
pub fn flip(words: &mut [u64], run: Range<usize>) {
    change(words, run, |word, mask| word ^ mask);
}

/// Gives one value to a run of bits.
#[inline]
pub fn fill(words: &mut [u64], run: Range<usize>, value: bool) {
    change(words, run, |word, mask| if value { word | mask } else { word & !mask });
}

/// Replaces each word of a run by `changed(word, mask)`, where the mask has the run's bits in that word.
#[inline]
fn change(words: &mut [u64], run: Range<usize>, changed: impl Fn(u64, u64) -> u64) {
    let mut x = run.start;
    while x < run.end {
        let count = (64 - x % 64).min(run.end - x);
        words[x / 64] = changed(words[x / 64], low_bits(count) << (x % 64));
        x += count;
    }
}

/// Returns the numbers of the bits that are set.
#[inline]
pub fn ones(word: u64) -> impl Iterator<Item = usize> {
    let remaining = std::iter::successors(Some(word), |word| Some(word & word.wrapping_sub(1)));
    remaining.take_while(|word| *word != 0).map(|word| word.trailing_zeros() as usize)
}

/// Returns `N` words in which bit i is `is_set(i)`.
pub fn from_fn<const N: usize>(is_set: impl Fn(usize) -> bool) -> [u64; N] {
    std::array::from_fn(|word| (0..64).map(|bit| u64::from(is_set(64 * word + bit)) << bit).sum())
}

/// Returns a word of 64 equal cells.
pub fn word_of(alive: bool) -> u64 {
    if alive { u64::MAX } else { 0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bit(words: &[u64], x: usize) -> u64 {
        words[x / 64] >> (x % 64) & 1
    }

    #[test]
    fn a_copy_moves_just_its_own_bits_between_any_two_places() {
        let mut rng = fastrand::Rng::with_seed(0);
        for _ in 0..5000 {
            let [from, before] = [0; 2].map(|_| [0; 5].map(|_| rng.u64(..)));
            let count = rng.usize(..=320);
            let [start, at] = [0; 2].map(|_| rng.usize(..=320 - count));
            let mut to = before;
            copy(&from, start, &mut to, at, count);
            for x in 0..320 {
                let expected =
                    if (at..at + count).contains(&x) { bit(&from, x - at + start) } else { bit(&before, x) };
                assert_eq!(bit(&to, x), expected, "{count} bits from {start} to {at}");
            }
        }
    }

    #[test]
    fn a_ring_of_any_width_is_copied_round_and_round() {
        let mut rng = fastrand::Rng::with_seed(1);
        for width in 1..=200usize {
            let ring: Vec<u64> = (0..width.div_ceil(64)).map(|_| rng.u64(..)).collect();
            let start = rng.usize(..500);
            let count = rng.usize(1..=1280);
            let mut to = [0; 20];
            copy_ring(&ring, width, start, &mut to, count);
            assert!((0..count).all(|x| bit(&to, x) == bit(&ring, (start + x) % width)), "{width}");
        }
    }
}
