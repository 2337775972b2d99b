//! Only the live cells, each of which tells its neighbours.

use rustc_hash::{FxHashMap, FxHashSet};

pub fn run(cells: &[u8], width: usize, generations: u64) -> Vec<u8> {
    let (width, height) = (width as i32, (cells.len() / width) as i32);
    let places = || (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
    let mut alive: FxHashSet<_> =
        places().zip(cells).filter(|(_, cell)| **cell == 1).map(|(place, _)| place).collect();
    for _ in 0..generations {
        let mut nines = FxHashMap::<_, u8>::with_capacity_and_hasher(5 * alive.len(), Default::default());
        for (x, y) in &alive {
            (0..9).for_each(|i| *nines.entry((x + i % 3 - 1, y + i / 3 - 1)).or_default() += 1);
        }
        let lives =
            nines.into_iter().filter(|(place, nine)| *nine == 3 || *nine == 4 && alive.contains(place));
        alive = lives
            .map(|(place, _)| place)
            .filter(|(x, y)| (0..width).contains(x) && (0..height).contains(y))
            .collect();
    }
    places().map(|place| alive.contains(&place).into()).collect()
}
