//! Pasting patterns on boards.

use crate::engine::any_way;
use crate::support::reference::{Grid, Table};
use crate::support::{EDGES, for_seeds, pick, random_grid};
use rowlife::{Edges, ErrorKind, Input, Output, PasteMode, Region, Run, Size, Soup};

/// The board with a pattern on it, cell by cell.
fn pasted(board: &Grid, pattern: &Grid, [left, top]: [i64; 2], mode: PasteMode) -> Grid {
    let mut grid = if board.edges == "grow" { board.crop(-60, -60, 320, 260) } else { board.clone() };
    for (y, row) in (top - grid.origin[1]..).zip(pattern.cells.chunks(pattern.width as usize)) {
        for (x, own) in (left - grid.origin[0]..).zip(row) {
            let cell =
                &mut grid.cells[(y.rem_euclid(grid.height) * grid.width + x.rem_euclid(grid.width)) as usize];
            *cell = match mode {
                PasteMode::Or => *cell | own,
                PasteMode::Xor => *cell ^ own,
                _ => *own,
            };
        }
    }
    grid
}

#[test]
fn patterns_go_on_rows_and_on_spans_in_order_and_round_the_edges() {
    let life = Table::life();
    for_seeds(120, |rng, folder| {
        let (width, height, edges) = (pick(rng, &[40, 64, 150]), rng.i64(30..100), pick(rng, &EDGES));
        let mut grid = random_grid(rng, width, height, edges);
        let mut input = folder.input(&grid, &life);
        if rng.bool() {
            Run::new(input).output(Output::file(folder.path("a.rle"))).execute().unwrap();
            input = Input::file(folder.path("a.rle")).edges(edges.parse().unwrap());
        }
        for number in 0..rng.usize(1..=3) {
            let (across, down) = (rng.i64(1..=width.min(90)), rng.i64(1..30));
            let pattern = random_grid(rng, across, down, "dead");
            let rows = pattern
                .cells
                .chunks(across as usize)
                .map(|row| row.iter().map(|cell| ["b", "o"][*cell as usize]));
            let rows: Vec<String> = rows.map(String::from_iter).collect();
            let file = folder
                .write(&format!("{number}.rle"), format!("x = {across}, y = {down}\n{}!", rows.join("$")));
            let mut place = |room: i64, side: i64, wraps: &str| {
                if ["grow", "wrap", wraps].contains(&edges) {
                    rng.i64(-50..side + 10)
                } else {
                    rng.i64(0..=room)
                }
            };
            let at = [place(width - across, width, "wrap-x"), place(height - down, height, "wrap-y")];
            let mode = pick(rng, &[PasteMode::Or, PasteMode::Xor, PasteMode::Copy]);
            input = input.paste(Input::file(file), at[0], at[1], mode);
            grid = pasted(&grid, &pattern, at, mode);
        }
        let generations = pick(rng, &[0, 0, 1, 7]);
        let run = any_way(rng, input).generations(generations);
        let expected = grid.after(&life, generations);
        folder.check(run.clone(), &expected);
        let part = Grid { background: 0, ..expected.crop(-9, 5, 70, 20) };
        folder.check(run.region(Region::new(-9, 5, Size::new(70, 20))), &part);
    });
}

#[test]
fn a_pattern_far_away_on_the_plane_keeps_it_sparse() {
    let far = 1 << 50;
    let both = Input::apgcode("xs4_33").paste(Input::apgcode("xq4_153"), far, -far, PasteMode::Or);
    let report = Run::new(both.clone()).generations(1 << 20).execute().unwrap();
    assert!(report.population == 9 && report.size.width > far as u64 / 2);
    let report = Run::new(both.paste(Input::apgcode("xs4_33"), 0, 0, PasteMode::Xor)).execute().unwrap();
    assert_eq!((report.size, report.origin), (Size::new(3, 3), [far, -far]));
}

#[test]
fn live_cells_are_never_lost_past_an_edge() {
    let empty = Input::soup(Soup::new(Size::new(10, 10), 0.0, 0).unwrap());
    let paste = |edges, code, x, y| {
        Run::new(empty.clone().edges(edges).paste(Input::apgcode(code), x, y, PasteMode::Or)).execute()
    };
    assert_eq!(paste(Edges::Dead, "xs4_33", 8, 8).unwrap().population, 4);
    assert_eq!(paste(Edges::WrapX, "xs4_33", 9, 8).unwrap().population, 4);
    for refused in [
        paste(Edges::Dead, "xs4_33", 9, 8),
        paste(Edges::WrapX, "xs4_33", 0, -1),
        paste(Edges::Wrap, "xs2_1y51", 0, 0),
    ] {
        assert_eq!(refused.unwrap_err().kind(), ErrorKind::Data);
    }
}
