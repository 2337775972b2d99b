//! David Stafford's way: three cells and their counts share a word, a table gives their next states, and
//! only the triplets near a change are looked at.

/// Bits 0 to 11 are three counts of four bits, and bits 12 to 14 the cells.
type Triplet = u16;

struct Board {
    triplets: Vec<Triplet>,
    stride: usize,
    /// The triplets to look at next, each listed once.
    active: Vec<usize>,
    is_active: Vec<bool>,
}

impl Board {
    fn flip(&mut self, at: usize, cell: usize) {
        self.triplets[at] ^= 1 << (12 + cell);
        let change: i16 = if self.triplets[at] >> (12 + cell) & 1 == 1 { 1 } else { -1 };
        for row in [at - self.stride, at, at + self.stride] {
            // The cell's three columns, as counts of this triplet and of those beside it.
            let counts = [0x011, 0x111, 0x110][cell] - if row == at { 1 << (4 * cell) } else { 0 };
            self.add(row, change * counts);
            match cell {
                0 => self.add(row - 1, change * 0x100),
                2 => self.add(row + 1, change),
                _ => {}
            }
        }
    }

    fn add(&mut self, at: usize, counts: i16) {
        self.triplets[at] = self.triplets[at].wrapping_add_signed(counts);
        if !std::mem::replace(&mut self.is_active[at], true) {
            self.active.push(at);
        }
    }
}

pub fn run(cells: &[u8], width: usize, generations: u64) -> Vec<u8> {
    let next = |triplet: usize, cell: usize| {
        u8::from((triplet >> (4 * cell) & 15) | (triplet >> (12 + cell) & 1) == 3) << cell
    };
    let changes: Vec<u8> = (0..1 << 15)
        .map(|triplet| (next(triplet, 0) | next(triplet, 1) | next(triplet, 2)) ^ (triplet >> 12) as u8)
        .collect();
    let stride = width.div_ceil(3) + 2;
    let height = cells.len() / width;
    let places = || (1..=height).flat_map(|y| (0..width).map(move |x| (y * stride + 1 + x / 3, x % 3)));
    let length = stride * (height + 2);
    let mut board =
        Board { triplets: vec![0; length], stride, active: Vec::new(), is_active: vec![false; length] };
    let mut inside = vec![0u8; length];
    for ((at, cell), alive) in places().zip(cells) {
        inside[at] |= 1 << cell;
        if *alive == 1 {
            board.flip(at, cell);
        }
    }
    let mut changed = Vec::new();
    for _ in 0..generations {
        for at in board.active.drain(..) {
            board.is_active[at] = false;
            changed.extend(
                Some((at, changes[usize::from(board.triplets[at])] & inside[at]))
                    .filter(|(_, cells)| *cells != 0),
            );
        }
        for (at, cells) in changed.drain(..) {
            (0..3).filter(|cell| cells >> cell & 1 == 1).for_each(|cell| board.flip(at, cell));
        }
    }
    places().map(|(at, cell)| (board.triplets[at] >> (12 + cell) & 1) as u8).collect()
}
