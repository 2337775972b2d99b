//! Michael Abrash's way: each cell stores its count of neighbours, which changes only when one of them does.

/// The low bit is the cell, and the rest twice its count.
fn flip(board: &mut [u8], at: usize, stride: usize) {
    board[at] ^= 1;
    let change = if board[at] & 1 == 1 { 2 } else { -2 };
    for offset in [1, stride - 1, stride, stride + 1] {
        for neighbour in [at - offset, at + offset] {
            board[neighbour] = board[neighbour].wrapping_add_signed(change);
        }
    }
}

pub fn run(cells: &[u8], width: usize, generations: u64) -> Vec<u8> {
    let stride = width + 2;
    let height = cells.len() / width;
    let rows = || (1..=height).map(|y| y * stride + 1..y * stride + 1 + width);
    let mut board = vec![0; stride * (height + 2)];
    rows()
        .flatten()
        .zip(cells)
        .filter(|(_, cell)| **cell == 1)
        .for_each(|(at, _)| flip(&mut board, at, stride));
    let mut before = board.clone();
    for _ in 0..generations {
        before.copy_from_slice(&board);
        for row in rows() {
            // Most cells are dead and alone, and are passed over at a glance.
            for (at, cell) in row.clone().zip(&before[row]).filter(|(_, cell)| **cell != 0) {
                if matches!(cell, 5..=7) != (cell & 1 == 1) {
                    flip(&mut board, at, stride);
                }
            }
        }
    }
    rows().flatten().map(|at| board[at] & 1).collect()
}
