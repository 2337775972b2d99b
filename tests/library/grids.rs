//! Grids as courses, spreadsheets and programs write them.

use crate::formats::open;
use crate::support::reference::Grid;
use crate::support::{for_seeds, pick, random_grid};
use fastrand::Rng;
use rowlife::{Input, Run, Size};

const SYMBOLS: [[&str; 2]; 8] = [
    ["0", "1"],
    [".", "#"],
    ["-", "X"],
    ["_", "O"],
    ["-", "#"],
    ["-", "1"],
    ["0.0", "1.0"],
    ["False", "True"],
];

/// Returns a random grid that has both states, with sides at which a size looks most like a row.
fn any_grid(rng: &mut Rng) -> Grid {
    let [width, height] = [0; 2].map(|_| pick(rng, &[2, 3, 7, 10, 11, 12, 100]));
    let mut grid = random_grid(rng, width, height, "dead");
    grid.cells[..2].copy_from_slice(&pick(rng, &[[0, 1], [1, 0]]));
    grid
}

fn rows_of(grid: &Grid, symbols: [&str; 2], separator: &str) -> Vec<String> {
    let row = |cells: &[u8]| Vec::from_iter(cells.iter().map(|cell| symbols[*cell as usize])).join(separator);
    grid.cells.chunks(grid.width as usize).map(row).collect()
}

#[test]
fn any_symbols_separator_size_and_spacing_go_together() {
    for_seeds(600, |rng, folder| {
        let grid = any_grid(rng);
        let symbols = pick(rng, &SYMBOLS);
        let separators =
            if symbols[0].len() == 1 { &["", " ", ",", ";", "\t"][..] } else { &[" ", ", ", "\t"] };
        let rows = rows_of(&grid, symbols, pick(rng, separators));
        let [a, b] = pick(rng, &[[grid.width, grid.height], [grid.height, grid.width]]);
        let sizes =
            [format!("{a} {b}\n"), format!("{a},{b}\n\n"), format!("{a}\n{b}\n"), format!("# {a}x{b}\n")];
        let size = if rng.bool() { pick(rng, &sizes) } else { String::new() };
        // 100 above rows of three cells is a row.
        let is_row = |line: &str| line.len() as i64 == grid.width && ["10", "11", "100"].contains(&line);
        let is_ambiguous = size.lines().any(is_row);
        let title = pick(rng, &["", "", "My first board\n"]);
        let end = pick(rng, &["\n", "\r\n", "\n\n", "\r\r\n"]);
        let text = format!("{title}{size}{}{}", rows.join(end), pick(rng, &["", end, "\r\n\x1A"]));
        if !is_ambiguous {
            println!("{text}");
            let notes =
                folder.check(Run::new(Input::file(folder.write("a.txt", text))), &grid).notes.concat();
            assert_eq!(notes.contains("empty line"), !["\n", "\r\n"].contains(&end), "{notes}");
            assert_eq!(notes.contains("title"), !title.is_empty(), "{notes}");
        }
    });
}

#[test]
fn rows_in_brackets_are_read_however_they_are_printed() {
    for_seeds(200, |rng, folder| {
        let grid = any_grid(rng);
        let list = |symbols, [open, close]: [&str; 2], within: &str, between: &str| {
            let rows = rows_of(&grid, symbols, within);
            Vec::from_iter(rows.iter().map(|row| format!("{open}{row}{close}"))).join(between)
        };
        let (digits, square) = (["0", "1"], ["[", "]"]);
        let texts = [
            format!("[{}]", list(digits, square, ",", ",")),
            format!("[\n  {}\n]\n", list(["false", "true"], ["[\n    ", "\n  ]"], ",\n    ", ",\n  ")),
            format!("{{\"width\": 5, \"cells\": [{}], \"age\": 1}}", list(digits, square, ", ", ", ")),
            format!("board = [\n\t{},\n]", list(["'.'", "'#'"], square, ", ", ",\n\t")),
            format!("{}\n", list(digits, square, ", ", "\n")),
            format!("[{}]", list(["0.", "1."], square, " ", "\n ")),
            format!("[{}]", list(["False", " True"], square, " ", "\n ").replace("e  True F", "e\n  True F")),
            format!("Out[3]: array([{}], dtype=uint8)", list(digits, square, ", ", ",\n       ")),
            format!("[[{}]]", list(digits, square, " ", "\n  ")),
            format!("int cells[][9] = {{{}}};", list(digits, ["{", "}"], ", ", ",\n")),
        ];
        let text = pick(rng, &texts);
        println!("{text}");
        let notes = folder.check(Run::new(Input::text(text)), &grid).notes;
        assert!(notes.iter().all(|note| note.contains("title") || note.contains("every side")), "{notes:?}");
    });
}

#[test]
fn blanks_for_dead_cells_go_with_a_size_and_with_empty_lines() {
    let expected = open("a.txt", ".##.\n#...\n....").unwrap().digest;
    for text in ["4 3\n ## \n#   \n    \n", "3\n4\n,1,1,\n\n1,,,\n\n,,,\n"] {
        assert_eq!(open("a.txt", text).unwrap().digest, expected, "{text:?}");
    }
}

#[test]
fn what_only_looks_like_a_size_or_a_list_is_read_as_rows_or_titles() {
    for (text, width, height) in [
        ("1\n1\n1\n", 1, 3),
        ("10\n11\n", 2, 2),
        ("1,1\n1,0\n", 2, 2),
        ("1,2\n0,1\n1,0\n1,1\n", 2, 3),
        ("Generation [1]\n.#.\n#.#\n", 3, 2),
        ("Size: 64x64\n.#.\n#.#\n", 3, 2),
        ("1 11\n 1  \n", 4, 2),
        ("2,1\n3,0\n4,1\n", 1, 3),
    ] {
        assert_eq!(open("a.txt", text).unwrap().size, Size::new(width, height), "{text:?}");
    }
}

#[test]
fn a_grid_that_breaks_the_grammar_is_refused_with_its_place_and_cause() {
    for (text, cause) in [
        ("3 3\n.#.\n.#.\n", "line 1: it gives a size of 3 by 3, but the grid below is 3 wide and 2 high"),
        ("# 4\n.#.\n.#.\n", "line 1: it gives a size of 4,"),
        ("01\n10\n\n11\n00\n", "line 3: a grid cannot go on after an empty line"),
        ("01\n\n10\n11\n", "line 2: a grid cannot go on after an empty line"),
        ("[0, 1]\n[1, 0]\n\n[1, 1]\n[0, 0]\n", "line 3: a grid cannot go on after an empty line"),
        ("-.#\n", "`.` does not go with the `-`"),
        ("[[0,1],[1,0,1]]", "line 1, column 14: this row has 3 cells"),
        ("[[0,1],\n [1,\n  7]]", "line 3, column 3: expected a cell"),
        ("[[0,1],[1,0]", "cut short"),
        ("[[0,1],[1,", "cut short"),
        ("[[0 1 ... 1]\n [1 0 ... 0]]", "found `...`"),
        ("[[0 1]\n ...\n [1 0]]", "line 2, column 2: expected the next row in brackets"),
        ("[[0,1],[[1,0]]]", "line 1, column 9: expected a cell, but found another bracket"),
        ("[[null,1],[1,0]]", "line 1, column 3: expected a cell"),
        ("[[0,1],1]", "expected the next row in brackets"),
        (".#.\n\x1A\n.#.\n", "line 2"),
    ] {
        let error = open("a.txt", text).map(|report| report.size).expect_err(text).to_string();
        assert!(error.contains(cause), "{text:?}: {error}");
    }
}

#[test]
fn a_second_list_is_left_out_with_a_note() {
    let report = open("a.json", "[[[0,1],[1,0]],\n [[1,1],[1,1]]]").unwrap();
    assert_eq!(report.population, 2);
    assert!(report.notes.concat().contains("line 2 has more"), "{:?}", report.notes);
}
