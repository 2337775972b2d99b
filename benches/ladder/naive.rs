//! A byte for each cell, and a look at its neighbours.

pub fn run(cells: &[u8], width: usize, generations: u64) -> Vec<u8> {
    // A dead border saves testing for the edges.
    let border = vec![0; width + 2];
    let mut now: Vec<Vec<u8>> = cells.chunks(width).map(|row| [&[0], row, &[0]].concat()).collect();
    now.insert(0, border.clone());
    now.push(border);
    let mut next = now.clone();
    for _ in 0..generations {
        for (row, around) in next[1..].iter_mut().zip(now.windows(3)) {
            for x in 1..=width {
                let neighbours =
                    around.iter().map(|row| row[x - 1] + row[x] + row[x + 1]).sum::<u8>() - around[1][x];
                row[x] = u8::from(neighbours == 3 || neighbours == 2 && around[1][x] == 1);
            }
        }
        std::mem::swap(&mut now, &mut next);
    }
    now[1..now.len() - 1].iter().flat_map(|row| &row[1..=width]).copied().collect()
}
