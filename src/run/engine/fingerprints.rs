//! The fingerprints of consecutive generations.

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::collections::VecDeque;
use std::sync::Arc;

/// The fingerprints in a chunk. Longer chunks make a copy of the list cheaper, and the first change to that copy
/// dearer.
const CHUNK: usize = 1024;

/// A list of fingerprints, with the oldest first. It is copied for every pass and may hold a million, so copies share
/// their chunks.
#[derive(Clone, Debug, Default)]
pub(crate) struct Fingerprints {
    chunks: VecDeque<Arc<[u64; CHUNK]>>,
    /// The entries at the start of the first chunk that have been dropped.
    dropped: usize,
    length: usize,
}

impl Fingerprints {
    pub fn len(&self) -> usize {
        self.length
    }

    pub(super) fn get(&self, index: usize) -> Option<u64> {
        let place = index.checked_add(self.dropped).filter(|_| index < self.length)?;
        Some(self.chunks[place / CHUNK][place % CHUNK])
    }

    fn iter(&self) -> impl Iterator<Item = u64> {
        (0..self.length).filter_map(|index| self.get(index))
    }

    pub(super) fn push(&mut self, fingerprint: u64) {
        let place = self.dropped + self.length;
        if place / CHUNK == self.chunks.len() {
            self.chunks.push_back(Arc::new([0; CHUNK]));
        }
        Arc::make_mut(&mut self.chunks[place / CHUNK])[place % CHUNK] = fingerprint;
        self.length += 1;
    }

    /// Drops the newest fingerprints, until there are at most `length`.
    pub(super) fn keep_oldest(&mut self, length: usize) {
        self.length = self.length.min(length);
        self.chunks.truncate((self.dropped + self.length).div_ceil(CHUNK));
    }

    /// Drops the oldest fingerprints, until there are at most `length`.
    pub(super) fn keep_newest(&mut self, length: usize) {
        self.dropped += self.length.saturating_sub(length);
        self.length = self.length.min(length);
        while self.dropped >= CHUNK {
            self.chunks.pop_front();
            self.dropped -= CHUNK;
        }
    }
}

impl PartialEq for Fingerprints {
    fn eq(&self, other: &Self) -> bool {
        self.length == other.length && self.iter().eq(other.iter())
    }
}

impl Serialize for Fingerprints {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

impl<'de> Deserialize<'de> for Fingerprints {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut list = Self::default();
        Vec::deserialize(deserializer)?.into_iter().for_each(|fingerprint| list.push(fingerprint));
        Ok(list)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_and_its_copies_behave_as_separate_vectors_do() {
        let mut rng = fastrand::Rng::with_seed(0);
        let mut list = Fingerprints::default();
        let mut model = Vec::new();
        for _ in 0..300 {
            let copy = (list.clone(), model.clone());
            let length = rng.usize(..3 * CHUNK);
            match rng.u8(..3) {
                0 => {
                    list.keep_oldest(length);
                    model.truncate(length);
                }
                1 => {
                    list.keep_newest(length);
                    model.drain(..model.len().saturating_sub(length));
                }
                _ => {
                    for new in (0..length).map(|_| rng.u64(..)) {
                        list.push(new);
                        model.push(new);
                    }
                }
            }
            assert!(list.iter().eq(model.iter().copied()) && copy.0.iter().eq(copy.1));
            assert!(list.chunks.len() <= model.len() / CHUNK + 2);
        }
    }
}
