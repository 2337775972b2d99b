//! The few things that ranks do together.

use crate::base::{Error, Result};
use mpi::collective::SystemOperation;
use mpi::environment::Universe;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives, Destination, Root, Source};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The words in one message. MPI's counts have 32 bits, so a halo of any size goes in parts.
const MESSAGE_WORDS: usize = 1 << 20;

pub(super) struct Comm {
    world: SimpleCommunicator,
    _universe: Universe,
}

impl Comm {
    pub fn start() -> Result<Self> {
        let started = mpi::initialize_with_threading(mpi::Threading::Funneled);
        let (universe, granted) =
            started.ok_or_else(|| Error::usage("MPI can be started only once in a process"))?;
        // Reading and writing have threads of their own, even when only one computes.
        if granted < mpi::Threading::Funneled {
            return Err(Error::refused(
                "this MPI library allows no threads beside the one that calls it; use one that has MPI_THREAD_FUNNELED",
            ));
        }
        Ok(Self { world: universe.world(), _universe: universe })
    }

    pub fn rank(&self) -> u64 {
        self.world.rank() as u64
    }

    pub fn ranks(&self) -> u64 {
        self.world.size() as u64
    }

    pub fn abort(&self, status: i32) -> ! {
        self.world.abort(status)
    }

    /// Gives every rank the value that rank 0 has.
    pub fn share<T: Serialize + DeserializeOwned>(&self, value: Option<&T>) -> Result<T> {
        let mut json = value.map_or(Ok(Vec::new()), serde_json::to_vec).map_err(std::io::Error::from)?;
        let root = self.world.process_at_rank(0);
        let mut length = json.len() as u64;
        root.broadcast_into(&mut length);
        json.resize(length as usize, 0);
        root.broadcast_into(&mut json[..]);
        Ok(serde_json::from_slice(&json).map_err(std::io::Error::from)?)
    }

    /// Returns every rank's small value, in order, on every rank.
    pub fn gather<T: Serialize + DeserializeOwned>(&self, value: &T) -> Result<Vec<T>> {
        let mut json = serde_json::to_vec(value).map_err(std::io::Error::from)?;
        // MPI takes the type from the buffers, and does not check that they agree.
        let mut longest = 0u64;
        self.world.all_reduce_into(&(json.len() as u64), &mut longest, SystemOperation::max());
        json.resize(longest as usize, b' ');
        let mut all = vec![0u8; json.len() * self.ranks() as usize];
        self.world.all_gather_into(&json[..], &mut all[..]);
        Ok(all
            .chunks(json.len())
            .map(serde_json::from_slice)
            .collect::<Result<_, _>>()
            .map_err(std::io::Error::from)?)
    }

    /// Adds up equally long lists, modulo 2^64. The halves go apart, since MPI may saturate a sum.
    pub fn sum(&self, words: &[u64]) -> Vec<u64> {
        let halves: Vec<u64> = words.iter().flat_map(|word| [word & 0xFFFF_FFFF, word >> 32]).collect();
        let mut sums = vec![0u64; halves.len()];
        for (halves, sums) in halves.chunks(MESSAGE_WORDS).zip(sums.chunks_mut(MESSAGE_WORDS)) {
            self.world.all_reduce_into(halves, sums, SystemOperation::sum());
        }
        sums.chunks(2).map(|pair| pair[0].wrapping_add(pair[1] << 32)).collect()
    }

    /// Sends and receives at once. Between two ranks, the two lists must be in the same order.
    pub fn trade(&self, outgoing: &[(u64, &[u64])], incoming: Vec<(u64, &mut [u64])>) {
        let peer = |rank: u64| self.world.process_at_rank(rank as i32);
        mpi::request::scope(|scope| {
            let parts = outgoing
                .iter()
                .flat_map(|(rank, words)| words.chunks(MESSAGE_WORDS).map(move |part| (*rank, part)));
            let sending: Vec<_> = parts.map(|(rank, part)| peer(rank).immediate_send(scope, part)).collect();
            for (rank, words) in incoming {
                for part in words.chunks_mut(MESSAGE_WORDS) {
                    peer(rank).receive_into(part);
                }
            }
            sending.into_iter().for_each(|request| request.wait_without_status());
        });
    }
}
