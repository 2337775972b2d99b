//! A set that numbers its members, so that equal squares are one number.

use crate::base::{Result, Within, say};
use crate::step::pages::map_pages;
use bytemuck::Pod;
use memmap2::{MmapMut, MmapOptions};
use std::marker::PhantomData;

/// A member's number. 0 is the empty square, which is never looked up.
pub(super) type SquareId = u32;

pub(super) trait Entry: Pod {
    /// Hashes the part of the entry that identifies it.
    fn hash(&self) -> u32;
    fn is(&self, other: &Self) -> bool;
}

/// Mixes two words, by the multiply-and-fold of wyhash.
#[inline]
pub(super) fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a ^ 0x2D35_8DCC_AA6C_78A5) * u128::from(b ^ 0x8BB8_4B93_962E_ACC9);
    (product ^ product >> 64) as u64
}

pub(super) struct Table<E> {
    entries: MmapMut,
    /// Pairs of a hash and a number, found by linear probing. With the hash at hand, a search touches no
    /// entry but the right one.
    slots: MmapMut,
    /// The lowest number that has never been used.
    used: SquareId,
    free: Vec<SquareId>,
    kind: PhantomData<E>,
}

fn pages(bytes: usize) -> Result<MmapMut> {
    map_pages(MmapOptions::new().len(bytes).no_reserve_swap())
        .within("cannot get memory for the quadtree")
        .map_err(|error| error.followed_by(say!["; lower " Memory]))
}

impl<E: Entry> Table<E> {
    pub fn new(capacity: usize) -> Result<Self> {
        Ok(Self {
            entries: pages(capacity * size_of::<E>())?,
            slots: pages(8 << 12)?,
            used: 1,
            free: Vec::new(),
            kind: PhantomData,
        })
    }

    pub fn len(&self) -> usize {
        self.used as usize - self.free.len()
    }

    /// Returns one more than the highest number.
    pub fn span(&self) -> usize {
        self.used as usize
    }

    /// Returns the bytes that the table will take, once it has grown for a few more members.
    pub fn bytes(&self) -> usize {
        self.len() * size_of::<E>() + self.slots.len() * if self.is_crowded() { 3 } else { 1 }
    }

    fn is_crowded(&self) -> bool {
        8 * self.len() > 5 * (self.slots.len() / 8)
    }

    #[inline]
    pub fn get(&self, id: SquareId) -> &E {
        bytemuck::from_bytes(&self.entries[id as usize * size_of::<E>()..][..size_of::<E>()])
    }

    #[inline]
    pub fn get_mut(&mut self, id: SquareId) -> &mut E {
        bytemuck::from_bytes_mut(&mut self.entries[id as usize * size_of::<E>()..][..size_of::<E>()])
    }

    /// Returns the number of `entry`, which is added if it is new. Call [`Table::grow`] every few hundred times.
    #[inline]
    pub fn find(&mut self, entry: E) -> SquareId {
        let hash = entry.hash();
        let slots = bytemuck::cast_slice::<u8, [u32; 2]>(&self.slots);
        let mut at = hash as usize & (slots.len() - 1);
        while let [known, id @ 1..=SquareId::MAX] = slots[at] {
            if known == hash && self.get(id).is(&entry) {
                return id;
            }
            at = (at + 1) & (slots.len() - 1);
        }
        let id = self.free.pop().unwrap_or(self.used);
        self.used = self.used.max(id + 1);
        *self.get_mut(id) = entry;
        bytemuck::cast_slice_mut(&mut self.slots)[at] = [hash, id];
        id
    }

    pub fn grow(&mut self) -> Result<()> {
        if self.is_crowded() {
            let larger = pages(2 * self.slots.len())?;
            let old = std::mem::replace(&mut self.slots, larger);
            bytemuck::cast_slice::<u8, [u32; 2]>(&old)
                .iter()
                .filter(|[_, id]| *id != 0)
                .for_each(|slot| self.place(*slot));
        }
        Ok(())
    }

    fn place(&mut self, [hash, id]: [u32; 2]) {
        let slots = bytemuck::cast_slice_mut::<u8, [u32; 2]>(&mut self.slots);
        let mut at = hash as usize & (slots.len() - 1);
        while slots[at][1] != 0 {
            at = (at + 1) & (slots.len() - 1);
        }
        slots[at] = [hash, id];
    }

    /// Forgets the members that are not marked. The others keep their numbers.
    pub fn sweep(&mut self, marks: &[bool]) {
        self.slots.fill(0);
        self.free.clear();
        for id in (1..self.used).rev() {
            if marks[id as usize] { self.place([self.get(id).hash(), id]) } else { self.free.push(id) }
        }
    }
}
