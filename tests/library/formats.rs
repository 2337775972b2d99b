use crate::support::reference::{Grid, Table};
use crate::support::{Folder, for_seeds, pick, random_grid, random_table};
use rowlife::{Edges, Input, Output, Report, Result, Run, Size};

pub fn open(name: &str, bytes: impl AsRef<[u8]>) -> Result<Report> {
    let folder = Folder::new();
    Run::new(Input::file(folder.write(name, bytes))).execute()
}

fn picture(rows: &str, edges: &'static str) -> Grid {
    let rows: Vec<_> = rows.split('/').collect();
    Grid::new(rows[0].len() as i64, rows.len() as i64, edges, |x, y| {
        (rows[y as usize].as_bytes()[x as usize] == b'#').into()
    })
}

pub fn npy(version: u8, fields: &str, data: &[u8]) -> Vec<u8> {
    let length = (fields.len() as u32).to_le_bytes();
    [b"\x93NUMPY", &[version, 0][..], &length[..if version == 1 { 2 } else { 4 }], fields.as_bytes(), data]
        .concat()
}

/// The R-pentomino in every text format.
#[rustfmt::skip]
pub const PENTOMINOES: [(&str, &str); 16] = [
    ("a.txt", "3 3\n-XX\nXX-\n-X-\n"),
    ("a.json", "[[0, 1, 1],\n [1, 1, 0],\n [0, 1, 0]]\n"),
    ("a.mc", "[M1] (hlife 0.95)\n.**$**$.*$\n4 0 0 0 1\n"),
    ("a.txt", "xs5_271/b3s23\n"),
    ("a.rle", "#N Pentominó\nx = 3, y = 3, rule = B3/S23\nb2o$2o$\nbo!\n"),
    ("a.rle", "b2o$2o$bo\n"),
    ("a.cells", "!Name: é\n.OO\nOO\n.O\n"),
    ("a.lif", "#Life 1.06\n1 0\n2 0\n0 1\n1 1\n1 2\n"),
    ("a.lif", "#Life 1.05\n#D é\n#R 23/3\n#P 1 0\n**\n#P 0 1\n**\n.*\n"),
    ("a.mc", "[M2] (golly 3.3)\n#R B3/S23\n.**$**$.*$\n4 0 0 0 1\n"),
    ("a.pbm", "P1\n# é\n3 3\n0 1 1\n110\n010\n"),
    ("a.txt", ".##\n##.\n.#.\n"),
    ("a.txt", "The R-pentomino\n.OO\nOO.\n.O.\n"),
    ("a.txt", "0 1 1\n1 1 0\n0 1 0\n"),
    ("a.csv", "a,b,c\n0,1.0,\"1\"\n1,1,0\n0,1,0\n,,\n"),
    ("a.tsv", "0\t1\t1\n1\t1\t0\n0\t1\t0\n"),
];

#[test]
fn files_as_people_save_them_read_like_clean_ones() {
    let expected = open("a.txt", ".##\n##.\n.#.").unwrap().digest;
    let utf16 =
        |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
    for (name, text) in PENTOMINOES {
        let variants: [Vec<u8>; 15] = [
            format!("{text}\x1A").into(),
            format!("{}\x1A\x1A\r\n", text.trim_end()).into(),
            text.into(),
            format!("\u{FEFF}{text}").into(),
            utf16(&format!("\u{FEFF}{text}"), u16::to_le_bytes),
            utf16(&format!("\u{FEFF}{text}"), u16::to_be_bytes),
            text.chars().map(|latin| latin as u8).collect(),
            text.replace('\n', "\r\n").into(),
            text.replace('\n', "\r").into(),
            text.trim_end().into(),
            format!("\n\n{text}\n \n").into(),
            format!("  {}", text.replace('\n', " \n  ")).into(),
            text.replace(' ', "\u{A0}").into(),
            text.to_uppercase().into(),
            text.to_lowercase().into(),
        ];
        for (i, bytes) in variants.iter().enumerate() {
            assert_eq!(
                open(name, bytes).map(|report| report.digest).map_err(|error| error.to_string()),
                Ok(expected),
                "variant {i} of {text:?}"
            );
        }
        assert!(open(name, utf16(text, u16::to_le_bytes)).is_err(), "UTF-16 with no mark is not guessed at");
        for wrong in ["a.dat", "a.rle", "a.txt", "a.npy", "a.board.gz"] {
            assert_eq!(
                open(wrong, text).map(|report| report.digest).map_err(|error| error.to_string()),
                Ok(expected),
                "{text:?} as {wrong}"
            );
        }
    }
}

#[test]
fn a_bounded_board_comes_back_from_every_format_that_has_a_size() {
    for_seeds(120, |rng, folder| {
        let name = format!(
            "a.{}{}",
            pick(rng, &["board", "rle", "mc", "npy", "pbm", "txt", "csv", "tsv", "raw", "bits"]),
            pick(rng, &["", ".gz"])
        );
        let (width, height) = (rng.i64(1..140), rng.i64(1..40));
        let grid = random_grid(rng, width, height, "dead");
        let written = Run::new(folder.input(&grid, &Table::life()))
            .output(Output::file(folder.path(&name)))
            .execute()
            .unwrap();
        let input = Input::file(folder.path(&name));
        let input =
            if name.contains("raw") || name.contains("bits") { input.size(written.size) } else { input };
        assert_eq!(
            (Run::new(input.clone()).execute().unwrap().digest, written.notes.len()),
            (written.digest, 0),
            "{name}"
        );
        folder.check(
            Run::new(input.edges(Edges::Wrap)).generations(2),
            &Grid { edges: "wrap", ..grid }.after(&Table::life(), 2),
        );
    });
}

#[test]
fn a_run_goes_on_from_its_own_pattern_file_under_any_rule() {
    for_seeds(120, |rng, folder| {
        let (name, edges, mut table) = (
            pick(rng, &["a.rle", "a.mc", "a.board", "a.rle.gz"]),
            pick(rng, &["grow", "wrap", "dead"]),
            random_table(rng),
        );
        let (grid, first) = (random_grid(rng, 21, 12, edges), rng.u64(1..5));
        table.0[511] &= rng.bool();
        Run::new(folder.input(&grid, &table))
            .generations(first)
            .output(Output::file(folder.path(name)))
            .execute()
            .unwrap();
        let report = folder
            .check(Run::new(Input::file(folder.path(name))).generations(3), &grid.after(&table, first + 3));
        assert_eq!(report.generation, first + 3);
    });
}

#[test]
fn life_106_keeps_the_origin_and_cells_says_that_it_cannot() {
    for_seeds(20, |rng, folder| {
        let (grid, life) = (random_grid(rng, 30, 30, "grow"), Table::life());
        let write = |name| {
            Run::new(folder.input(&grid, &life))
                .generations(9)
                .output(Output::file(folder.path(name)))
                .execute()
                .unwrap()
        };
        let (lif, cells, expected) = (write("a.lif"), write("a.cells"), grid.after(&life, 9));
        assert!(
            !lif.notes[0].contains("origin") && (cells.notes[0].contains("origin") || cells.origin == [0, 0])
        );
        folder.check(Run::new(Input::file(folder.path("a.lif"))), &expected);
        folder.check(Run::new(Input::file(folder.path("a.cells"))), &Grid { origin: [0, 0], ..expected });
    });
}

#[test]
fn a_vast_sparse_pattern_is_converted_without_becoming_dense() {
    let folder = Folder::new();
    let mut path = folder.write("a.rle", "x = 0, y = 0\n2o999999999998bo$999999999999$5bo!");
    let first = Run::new(Input::file(&path)).execute().unwrap();
    assert_eq!((first.population, first.size), (4, Size::new(1_000_000_000_001, 1_000_000_000_001)));
    for name in ["b.mc", "c.lif", "d.rle"] {
        Run::new(Input::file(&path)).output(Output::file(folder.path(name))).execute().unwrap();
        path = folder.path(name);
        assert_eq!(Run::new(Input::file(&path)).execute().unwrap().digest, first.digest, "{name}");
    }
    for name in ["e.board", "e.cells"] {
        assert!(
            Run::new(Input::file(&path)).output(Output::file(folder.path(name))).execute().is_err()
                && !folder.path(name).exists()
        );
    }
}

#[test]
fn arrays_of_any_number_type_and_order_are_read() {
    let (folder, expected) = (Folder::new(), picture("#../.##", "dead"));
    let ones: [(&str, &[u8]); 10] = [
        ("|u1", &[1]),
        ("|u1", &[255]),
        ("|i1", &[0xFF]),
        ("<f4", &255f32.to_le_bytes()),
        ("|b1", &[1]),
        ("<i2", &[1, 0]),
        (">u4", &[0, 0, 0, 1]),
        ("<f2", &[0, 0x3C]),
        (">f4", &1f32.to_be_bytes()),
        ("<f8", &1f64.to_le_bytes()),
    ];
    let shapes = ["(2, 3)", "(1, 2, 3)", "(2, 3, 1)", "(1, 1, 2, 3)"].into_iter().cycle();
    for ((version, shape), (kind, one)) in (1..=3).cycle().zip(shapes).zip(ones) {
        for (order, cells) in [("False", [1, 0, 0, 0, 1, 1]), ("True", [1, 0, 0, 1, 0, 1])] {
            let data: Vec<u8> =
                cells.iter().flat_map(|cell| one.iter().map(move |byte| byte * cell)).collect();
            let file = npy(
                version,
                &format!("{{'descr': '{kind}', 'fortran_order': {order}, 'shape': {shape}, }}\n"),
                &data,
            );
            folder.check(Run::new(Input::file(folder.write("a.npy", file))), &expected);
        }
    }
}

#[test]
fn patterns_are_centred_placed_and_tiled() {
    let folder = Folder::new();
    let input = Input::file(folder.write("a.rle", "x = 3, y = 2\no$2bo!"));
    folder.check(Run::new(input.clone().size(Size::new(6, 3))), &picture("..#.../....#./......", "dead"));
    folder.check(Run::new(input.clone().size(Size::new(4, 3)).at(1, 1)), &picture("..../.#../...#", "dead"));
    folder.check(
        Run::new(input.clone().size(Size::new(7, 3)).tile()),
        &picture("#..#..#/..#..#./#..#..#", "dead"),
    );
    let error = Run::new(input.size(Size::new(4, 3)).at(3, 1)).execute().unwrap_err();
    assert!(error.to_string().contains("2 past the right edge"), "{error}");
}

#[test]
fn broken_files_get_their_line_column_and_cause() {
    let fields =
        |kind: &str, shape: &str| format!("{{'descr': '{kind}', 'fortran_order': False, 'shape': {shape}}}");
    #[rustfmt::skip]
    let cases: [(&str, Vec<u8>, &str); 28] = [
        ("a.rle", "x = 3, y = 1\n2o%!".into(), "line 2, column 3: expected a count"),
        ("a.rle", "x = 3, y = 1\n2o3".into(), "cut short"),
        ("a.rle", "x = 3, y = 1\nA.B!".into(), "more than two states"),
        ("a.rle", "x = 1, y = 1, rule = B3/S23:K10*,10\no!".into(), "Klein bottle"),
        ("a.rle", "x = 1, y = 1, rule = B3/S23:C10,10\no!".into(), "cross-surface"),
        ("a.rle", "x = 1, y = 1, rule = B3/S23:S10\no!".into(), "sphere"),
        ("a.rle", "x = 1, y = 1, rule = B3/S23:T10+2,8\no!".into(), "shifted torus"),
        ("a.rle", "x = 1, y = 1, rule = B3/S23:T0,8\no!".into(), "endless torus"),
        ("a.rle", "x = 9, y = 1, rule = B3/S23:P4,4\n9o!".into(), "5 past the right edge"),
        ("a.rle", "".into(), "empty"),
        ("a.cells", "!x\nO.\nOy".into(), "line 3, column 2"),
        ("a.lif", "#Life 1.06\n1 2\n3".into(), "line 3, column 1: expected two numbers"),
        ("a.mc", "[M2]\n*$\n4 1 0 0 2".into(), "line 3, column 9: node 2 has not been defined"),
        ("a.mc", "[M2]\n*$\n500 1 0 0 0".into(), "limit of 120"),
        ("a.txt", "#.#\n#.\n".into(), "line 2, column 3: this row has 2 cells"),
        ("a.txt", "#.\n\n\n.#\n".into(), "line 2: a grid cannot go on"),
        ("a.txt", "#.\nO.\n".into(), "does not go with"),
        ("a.txt", "#x#\n...\n".into(), "line 1, column 2"),
        ("a.csv", "0,1\n1,2\n".into(), "line 2, column 3"),
        ("a.csv", "NaN,1,0\n0,1,1\n".into(), "line 1, column 1"),
        ("a.txt", "#ab#.\n.....\n".into(), "line 1, column 2"),
        ("a.pbm", "P1 2 2 0 1 1".into(), "ends in row 1"),
        ("a.pbm", b"P4 16 2\n\0\0\0".into(), "cut short"),
        ("a.pgm", "P2\n1 1\n255\n0".into(), "either colour could be alive"),
        ("a.npy", npy(1, &fields("<f4", "(1, 2)"), &[1f32, 0.5].map(f32::to_le_bytes).concat()), "row 0, column 1 is 0.5"),
        ("a.npy", npy(1, &fields("<f4", "(1, 2)"), &[0.0, f32::NAN].map(f32::to_le_bytes).concat()), "row 0, column 1 is NaN"),
        ("a.npy", npy(1, &fields("|u1", "(300, 2000)"), &[[255; 300_000], [1; 300_000]].concat()), "as others are"),
        ("a.npy", npy(1, &fields("|u1", "(2, 2, 2)"), &[0; 8]), "3 dimensions"),
    ];
    for (name, bytes, cause) in cases {
        let error = open(name, bytes).unwrap_err().to_string();
        assert!(error.contains(name) && error.contains(cause), "{error}, not {cause}");
    }
}

#[test]
fn an_empty_universe_comes_back_from_every_format_that_takes_one_and_has_a_header() {
    let folder = Folder::new();
    for name in ["a.board", "a.rle", "a.mc", "a.cells", "a.lif", "a.npy", "a.npy.gz"] {
        let dying = Run::new(Input::text("o!")).generations(1);
        let written = dying.output(Output::file(folder.path(name))).execute().unwrap();
        let read = Run::new(Input::file(folder.path(name))).generations(3).execute().unwrap();
        assert_eq!((read.digest, read.edges), (written.digest, Edges::Grow), "{name}");
    }
}
