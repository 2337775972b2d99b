//! Comparing boards.

use crate::support::reference::{Grid, Table};
use crate::support::{EDGES, for_seeds, pick, random_grid};
use rowlife::{Input, Output, PasteMode, Region, Run, Size};

#[test]
fn the_count_the_box_and_the_output_are_those_of_the_exclusive_or() {
    for_seeds(60, |rng, folder| {
        let (width, height, edges) = (pick(rng, &[1, 64, 131, 9000]), rng.i64(1..90), pick(rng, &EDGES));
        let first = random_grid(rng, width, height, edges);
        let mut second = first.clone();
        (0..pick(rng, &[0, 1, 5])).for_each(|_| second.cells[rng.usize(..first.cells.len())] ^= 1);
        let [a, b] = [("a", &first), ("b", &second)].map(|(name, grid)| {
            let path = folder.path(&format!("{name}.{}", pick(rng, &["board", "rle"])));
            Run::new(folder.input(grid, &Table::life())).output(Output::file(&path)).execute().unwrap();
            Input::file(path)
        });
        let xor = Grid::new(width, height, edges, |x, y| first.at(x, y) ^ second.at(x, y));
        let tight = Grid { edges: "grow", ..xor.clone() }.trimmed();
        let bounds =
            Region::new(tight.origin[0], tight.origin[1], Size::new(tight.width as u64, tight.height as u64));

        let run = Run::new(a).threads(rng.usize(1..=3));
        for run in [run.clone(), run.output(Output::file(folder.path("xor.board")))] {
            let difference = run.diff(&b).unwrap();
            assert_eq!(
                (difference.differing, difference.bounds),
                (xor.population(), (xor.population() > 0).then_some(bounds))
            );
        }
        folder.check(Run::new(Input::file(folder.path("xor.board"))), &xor.trimmed());
    });
}

#[test]
fn patterns_of_any_extent_are_compared_by_their_coordinates() {
    let far = 1 << 40;
    let block = || Input::apgcode("xs4_33");
    let [first, second] = [0, 1].map(|shift| block().paste(block(), far + shift, far, PasteMode::Or));
    let difference = Run::new(first.clone()).diff(&second).unwrap();
    assert_eq!((difference.differing, difference.bounds), (4, Some(Region::new(far, far, Size::new(3, 2)))));
    let same = Run::new(first.clone()).diff(&first).unwrap();
    assert_eq!((same.differing, same.bounds), (0, None));
}
