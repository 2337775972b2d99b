//! John Scholes's way in APL: shift the whole array about, and add the copies.

/// An array plus itself moved `by` places each way, within pieces of `length`.
fn spread(array: &[u8], length: usize, by: usize) -> Vec<u8> {
    let mut sums = array.to_vec();
    for (sums, piece) in sums.chunks_mut(length).zip(array.chunks(length)) {
        sums.iter_mut().zip(&piece[by..]).for_each(|(sum, cell)| *sum += cell);
        sums[by..].iter_mut().zip(piece).for_each(|(sum, cell)| *sum += cell);
    }
    sums
}

pub fn run(cells: &[u8], width: usize, generations: u64) -> Vec<u8> {
    (0..generations).fold(cells.to_vec(), |cells, _| {
        let nines = spread(&spread(&cells, width, 1), cells.len(), width);
        nines
            .iter()
            .zip(&cells)
            .map(|(nine, cell)| u8::from(*nine == 3) | u8::from(*nine == 4) & cell)
            .collect()
    })
}
