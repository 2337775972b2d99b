//! Converting between plain bit order and the interleaved order of a tile.
//!
//! Column `j·n + i` of a row of `n` vectors goes to bit `j` of vector `i`. Written in binary, that
//! rotates the address of each cell. It is done one address bit at a time, in rounds that all have the
//! same shape, `(out[2i], out[2i+1]) = exchange(in[i], in[i + n/2])`: first one round for each bit that
//! numbers a word in a vector, then six for the bits that number a cell in a word.

use crate::step::kernel::simd::{SimdOp, Vector, exchange, unzip_all, zip_all};

/// Does one round of interleaving. `BITS` is the size of the fields that it exchanges.
#[inline(always)]
fn round<V: Vector, const N: usize, const BITS: u32>(input: [V; N]) -> [V; N] {
    let mut output = input;
    for i in 0..N / 2 {
        let a = input[i];
        let b = input[i + N / 2];
        (output[2 * i], output[2 * i + 1]) = exchange(a, b, BITS);
    }
    output
}

#[inline(always)]
fn undo<V: Vector, const N: usize, const BITS: u32>(input: [V; N]) -> [V; N] {
    let mut output = input;
    for i in 0..N / 2 {
        let a = input[2 * i];
        let b = input[2 * i + 1];
        (output[i], output[i + N / 2]) = exchange(a, b, BITS);
    }
    output
}

/// Copies one row, interleaving it if `FORWARD` and restoring plain order if not.
pub(super) struct Reorder<'a, const FORWARD: bool> {
    pub from: &'a [u64],
    pub to: &'a mut [u64],
}

impl<const FORWARD: bool> Reorder<'_, FORWARD> {
    #[inline(always)]
    fn sized<V: Vector, const N: usize>(self) {
        let from = &self.from[..N * V::WORDS];
        let to = &mut self.to[..N * V::WORDS];
        let mut row = [V::splat(0); N];
        for (i, vector) in row.iter_mut().enumerate() {
            *vector = V::load(&from[i * V::WORDS..]);
        }
        if FORWARD {
            row = zip_all(row);
            row = round::<V, N, 8>(round::<V, N, 16>(round::<V, N, 32>(row)));
            row = round::<V, N, 1>(round::<V, N, 2>(round::<V, N, 4>(row)));
        } else {
            row = undo::<V, N, 4>(undo::<V, N, 2>(undo::<V, N, 1>(row)));
            row = undo::<V, N, 32>(undo::<V, N, 16>(undo::<V, N, 8>(row)));
            row = unzip_all(row);
        }
        for (i, vector) in row.iter().enumerate() {
            vector.store(&mut to[i * V::WORDS..]);
        }
    }
}

impl<const FORWARD: bool> SimdOp for Reorder<'_, FORWARD> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        match self.from.len() / V::WORDS {
            2 => self.sized::<V, 2>(),
            4 => self.sized::<V, 4>(),
            8 => self.sized::<V, 8>(),
            16 => self.sized::<V, 16>(),
            32 => self.sized::<V, 32>(),
            other => unreachable!("a tile is never {other} vectors wide"),
        }
    }
}
