//! Counting objects.

use crate::support::reference::{Grid, Table};
use crate::support::{EDGES, Folder, for_seeds, pick};
use fastrand::Rng;
use rowlife::{Census, Edges, ErrorKind, Input, Kernel, Output, PasteMode, Run, Size, Soup};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

const PULSAR: &str = "..OOO...OOO//O....O.O....O/O....O.O....O/O....O.O....O/..OOO...OOO//\
                      ..OOO...OOO/O....O.O....O/O....O.O....O/O....O.O....O//..OOO...OOO";
const PENTADECATHLON: &str = "..O....O/OO.OOOO.OO/..O....O";
const QUEEN_BEE_SHUTTLE: &str =
    ".........O/.......O.O/......O.O/OO...O..O...........OO/OO....O.O...........OO/.......O.O/.........O";

/// Some cells, their period, and the objects that they are.
const KNOWN: [(&str, u64, &str, u64); 18] = [
    ("OO/OO", 1, "xs4_33", 1),
    (".OO/O..O/.OO", 1, "xs6_696", 1),
    ("OO/O.O/.O", 1, "xs5_253", 1),
    ("OO/O..O/..OO", 1, "xs6_39c", 1),
    ("OO/O.O/.OO/...OO/...O.O/....OO", 1, "xs12_g8o653z11", 1),
    ("OO.OO/OO.OO", 1, "xs4_33", 2),
    ("OOO", 2, "xp2_7", 1),
    ("..OOO//O.....O/O.....O/O.....O//..OOO", 2, "xp2_7", 4),
    (".OOO/OOO", 2, "xp2_7e", 1),
    ("OO/OO/..OO/..OO", 2, "xp2_318c", 1),
    (PULSAR, 3, "xp3_co9nas0san9oczgoldlo0oldlogz1047210127401", 1),
    ("OOO/OOO/OOO/...OOO/...OOO/...OOO", 8, "xp8_gk2gb3z11", 1),
    (PENTADECATHLON, 15, "xp15_4r4z4r4", 1),
    (QUEEN_BEE_SHUTTLE, 30, "xp30_w33z8kqrqk8zzzw33", 1),
    (".O/..O/OOO", 4, "xq4_153", 1),
    (".O..O/O/O...O/OOOO", 4, "xq4_6frc", 1),
    ("...O/.O...O/O/O....O/OOOOO", 4, "xq4_27dee6", 1),
    ("...OO/.O....O/O/O.....O/OOOOOO", 4, "xq4_27deee6", 1),
];

/// Objects that are far apart or have sparks, with lifelib's apgcodes: the centinal, the crown, the ecologist, the Coe ship, and a
/// glider that two pentadecathlons send to and fro across 245 columns.
const SCATTERED: [&str; 5] = [
    "xp100_178cyao8gy0ccy0g8oyac871zye1m31y5322z0g8oyae972xooy079dyao8gz23yzy532",
    "xp12_08o0il96xggzxgjx6is343zw1j3xfvvz460jqx643siczx233",
    "xq20_7911ax27de6zwsi0120goe4zgggg1022yaa983z34w5",
    "xq16_gcbgzvgg826frc",
    "xp1740_yzyzyzyzyzyu2495w44a4444a44zzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzz2252222522",
];

type Counts = BTreeMap<String, u64>;
type Cells = Vec<[i64; 2]>;

fn drawn(picture: &str) -> Grid {
    let rows: Vec<&[u8]> = picture.split('/').map(str::as_bytes).collect();
    let width = rows.iter().map(|row| row.len()).max().unwrap();
    Grid::new(width as i64, rows.len() as i64, "grow", |x, y| {
        (rows[y as usize].get(x as usize) == Some(&b'O')).into()
    })
}

fn live_cells(grid: &Grid) -> Cells {
    let places = (0..grid.width * grid.height).filter(|place| grid.cells[*place as usize] == 1);
    places.map(|place| [grid.origin[0] + place % grid.width, grid.origin[1] + place / grid.width]).collect()
}

fn counts(census: &Census) -> Counts {
    let cells: u128 = census.objects.iter().map(|object| object.cells).sum();
    assert_eq!(cells + census.unsettled_cells, census.population);
    assert!(census.objects.is_sorted_by(|a, b| a.count >= b.count));
    census.objects.iter().map(|object| (object.apgcode.clone(), object.count)).collect()
}

fn expected<const N: usize>(counts: [(&str, u64); N]) -> Counts {
    counts.into_iter().map(|(code, count)| (code.into(), count)).collect()
}

fn census_of(picture: &str, generations: u64) -> Census {
    let folder = Folder::new();
    Run::new(folder.input(&drawn(picture), &Table::life())).generations(generations).census(256).unwrap()
}

fn torus(side: u64, seed: u64) -> Input {
    Input::soup(Soup::new(Size::new(side, side), 0.5, seed).unwrap()).edges(Edges::Wrap)
}

/// Every phase of each known thing, and then the first again.
fn known_phases() -> Vec<Vec<Cells>> {
    let life = Table::life();
    let phases = |picture: &str, period: u64| {
        let history = std::iter::successors(Some(drawn(picture)), |grid| Some(grid.step(&life)));
        history.take(period as usize + 1).map(|grid| live_cells(&grid)).collect()
    };
    KNOWN.iter().map(|(picture, period, ..)| phases(picture, *period)).collect()
}

/// Plants things as close as they can be and never meet, in crowds around the places where the work is cut.
fn planted(
    rng: &mut Rng,
    known: &[Vec<Cells>],
    width: i64,
    height: i64,
    edges: &'static str,
) -> (Grid, Counts) {
    let mut grid = Grid::new(width, height, edges, |_, _| 0);
    let mut is_taken = vec![false; grid.cells.len()];
    let mut counts = Counts::new();
    let index = |[x, y]: [i64; 2]| {
        let x = if matches!(edges, "wrap" | "wrap-x") { x.rem_euclid(width) } else { x };
        let y = if matches!(edges, "wrap" | "wrap-y") { y.rem_euclid(height) } else { y };
        ((0..width).contains(&x) && (0..height).contains(&y)).then_some((y * width + x) as usize)
    };
    for _ in 0..1500 {
        let [left, top] =
            [[0, 512, 2048, width], [0, 256, 512, height]].map(|cuts| pick(rng, &cuts) + rng.i64(-45..45));
        let (is_turned, signs) = (rng.bool(), [0; 2].map(|_| pick(rng, &[-1, 1])));
        let placed = |&[x, y]: &[i64; 2]| {
            let [x, y] = if is_turned { [y, x] } else { [x, y] };
            [left + signs[0] * x, top + signs[1] * y]
        };
        let number = rng.usize(..KNOWN.len());
        let phases = &known[number];
        let trail = || phases.iter().flatten().map(placed);
        if !trail().all(|cell| index(cell).is_some_and(|place| !is_taken[place])) {
            continue;
        }
        for [x, y] in trail() {
            (0..25)
                .filter_map(|near| index([x + near % 5 - 2, y + near / 5 - 2]))
                .for_each(|place| is_taken[place] = true);
        }
        for cell in phases[rng.usize(..phases.len() - 1)].iter().map(placed) {
            grid.cells[index(cell).unwrap()] = 1;
        }
        let (_, _, code, count) = KNOWN[number];
        *counts.entry(code.into()).or_default() += count;
    }
    (grid, counts)
}

#[test]
fn planted_objects_are_each_counted_once_in_any_phase_orientation_and_place() {
    let known = known_phases();
    for_seeds(30, |rng, folder| {
        // The widest is counted by its spans when it is read from a pattern file.
        let (width, height) = pick(rng, &[(2200, 600), (300, 530), (61, 47), (2049, 257), (16_500, 300)]);
        let edges = pick(rng, &EDGES);
        let (grid, planted) = planted(rng, &known, width, height, edges);
        let rows = folder.input(&grid, &Table::life());
        let census = Run::new(rows.clone()).threads(1).census(30).unwrap();
        assert_eq!((counts(&census), census.unsettled_cells), (planted, 0), "{width}x{height} {edges}");
        assert_eq!((census.population, &census.notes), (grid.population(), &vec![]));

        Run::new(rows.clone()).output(Output::file(folder.path("a.rle"))).execute().unwrap();
        let spans = Input::file(folder.path("a.rle")).edges(edges.parse().unwrap());
        for input in [rows, spans] {
            let run = Run::new(input).threads(rng.usize(2..=4)).kernel(pick(rng, &Kernel::available()));
            assert_eq!(run.census(30).unwrap(), census);
        }
    });
}

#[test]
fn scattered_objects_are_named_in_every_phase() {
    let sparks = Input::file(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/cases/sparks-unsettled.rle"));
    let inputs = SCATTERED[..4].iter().map(|code| (Input::apgcode(*code), *code));
    for (input, code) in inputs.chain([(sparks, "xp120_4r4y13bg2kgz4r4y511")]) {
        let period = code[2..code.find('_').unwrap()].parse().unwrap();
        for phase in 0..period {
            let census = Run::new(input.clone()).generations(phase).census(period).unwrap();
            assert_eq!((counts(&census), census.notes), (expected([(code, 1)]), vec![]), "phase {phase}");
        }
    }
}

#[test]
fn a_scattered_object_is_counted_once_wherever_the_work_is_cut() {
    for_seeds(40, |rng, folder| {
        let code = pick(rng, &SCATTERED);
        let phase = Run::new(Input::apgcode(code)).generations(rng.u64(..1740));
        let size = phase.output(Output::file(folder.path("a.rle"))).execute().unwrap().size;
        let x = pick(rng, &[2048, 2500]) - rng.i64(0..size.width as i64);
        let y = pick(rng, &[512, 1100]) - rng.i64(0..size.height as i64);
        let empty = Input::soup(Soup::new(Size::new(2500, 1100), 0.0, 0).unwrap()).edges(Edges::Wrap);
        // A block that is far away makes a pattern large enough to be counted by its spans.
        let far = Input::apgcode("xs4_33").at(-1 << 30, -1 << 30);
        for (board, blocks) in [(empty, 0), (far, 1)] {
            let input = board.paste(Input::file(folder.path("a.rle")), x, y, PasteMode::Or);
            let census = Run::new(input).kernel(pick(rng, &Kernel::available())).census(2000).unwrap();
            let mut objects = expected([(code, 1), ("xs4_33", blocks)]);
            objects.retain(|_, count| *count > 0);
            assert_eq!((counts(&census), census.unsettled_cells), (objects, 0), "at {x},{y}");
        }
    });
}

#[test]
fn each_example_is_a_region_that_holds_such_an_object() {
    let known = known_phases();
    for_seeds(3, |rng, folder| {
        let (grid, _) = planted(rng, &known, 300, 280, "wrap");
        let path = folder.path("a.board");
        Run::new(folder.input(&grid, &Table::life())).output(Output::file(&path)).execute().unwrap();
        let run = Run::new(Input::file(path).at(-7, 1000));
        for object in run.census(30).unwrap().objects {
            let there = run.clone().region(object.example).census(30).unwrap();
            let same = there.objects.iter().find(|other| other.apgcode == object.apgcode);
            assert_eq!(same.map(|same| same.example), Some(object.example), "{}", object.apgcode);
        }
    });
}

#[test]
fn parts_that_evolve_alone_are_separate_objects() {
    let cases = [
        // A row of seven becomes a honey farm.
        ("OOOOOOO", 20, expected([("xs6_696", 4)])),
        ("OO.OO.OO/OO.OO.OO//OO.OO.OO/OO.OO.OO", 0, expected([("xs4_33", 6)])),
        // The table needs the block.
        ("O..O/OOOO//..OO/..OO", 0, expected([("xs10_32qr", 1)])),
        // The glider is leaving.
        ("OO/OO//...O/....O/..OOO", 0, expected([("xs4_33", 1), ("xq4_153", 1)])),
    ];
    for (picture, generations, objects) in cases {
        let census = census_of(picture, generations);
        assert_eq!((counts(&census), census.unsettled_cells), (objects, 0), "{picture}");
    }
}

#[test]
fn of_two_islands_that_prevent_one_birth_only_one_is_needed() {
    // Nothing dies, and a cell is born only under the right of two that are side by side.
    let table = Table((0..512).map(|cells| cells & 16 != 0 || cells == 0b110_000_000).collect());
    let folder = Folder::new();
    let census = Run::new(folder.input(&drawn("OO//O.O"), &table)).census(1).unwrap();
    assert_eq!(census.objects.iter().map(|object| object.cells).collect::<Vec<_>>(), [1, 3]);
}

#[test]
fn the_r_pentomino_ends_as_is_known_however_far_its_gliders_go() {
    let end =
        [("block", 8), ("glider", 6), ("beehive", 4), ("blinker", 4), ("boat", 1), ("loaf", 1), ("ship", 1)];
    let folder = Folder::new();
    let pentomino = Input::file(folder.write("r.rle", "b2o$2o$bo!"));
    for generations in [1103, 1104, 100_001, 1 << 50] {
        let census = Run::new(pentomino.clone()).generations(generations).census(4).unwrap();
        let names: BTreeMap<_, _> =
            census.objects.iter().map(|object| (object.name.unwrap(), object.count)).collect();
        assert_eq!((names, census.population, census.unsettled_cells), (end.into(), 116, 0));
        let glider = &census.objects[1];
        assert_eq!((glider.period, glider.displacement, glider.cells), (4, [1, 1], 30));
    }
    let census = Run::new(pentomino).census(4).unwrap();
    assert_eq!((census.objects, census.unsettled_cells), (vec![], 5));
}

#[test]
fn the_ash_of_a_torus_has_the_known_shares() {
    let census = Run::new(torus(2048, 1)).generations(20_000).census(256).unwrap();
    let counts = counts(&census);
    let total = counts.values().sum::<u64>() as f64;
    assert_eq!(census.unsettled_cells, 0);
    assert!((total / (2048.0 * 2048.0) / 0.00653 - 1.0).abs() < 0.03, "{total}");
    let shares = [
        ("xp2_7", 32.9),
        ("xs4_33", 32.5),
        ("xs6_696", 19.0),
        ("xs7_2596", 5.9),
        ("xs5_253", 5.44),
        ("xs4_252", 1.21),
    ];
    for (code, percent) in shares {
        let usual = total * percent / 100.0;
        assert!(
            (counts[code] as f64 - usual).abs() < 5.0 * usual.sqrt(),
            "{code}: {} of {total}",
            counts[code]
        );
    }
}

#[test]
fn a_census_of_the_last_pass_is_that_of_its_board_whatever_the_threads_and_k() {
    for_seeds(8, |rng, folder| {
        let (size, edges) = (pick(rng, &[Size::new(2100, 300), Size::new(150, 1100)]), pick(rng, &EDGES));
        let soup = Input::soup(Soup::new(size, 0.4, 0).unwrap()).edges(edges.parse().unwrap());
        let run = Run::new(soup.rule(pick(rng, &["Life", "HighLife", "B3/S2-i34q"]).parse().unwrap()));
        let run = run.generations(rng.u64(20..400));
        run.clone().output(Output::file(folder.path("a.board"))).execute().unwrap();
        let census = Run::new(Input::file(folder.path("a.board"))).threads(1).census(64).unwrap();
        assert!(!counts(&census).is_empty() && census.unsettled_cells > 0);
        assert_eq!(run.threads(rng.usize(2..=4)).k(pick(rng, &[9, 64, 500])).census(64).unwrap(), census);
    });
}

#[test]
fn a_census_takes_no_more_threads_than_fit_its_memory() {
    let folder = Folder::new();
    let far_apart = Input::file(folder.write("far.rle", "2o$2o100000$100000b3o!"));
    for run in [Run::new(torus(300, 0)), Run::new(torus(300, 0)).generations(200), Run::new(far_apart)] {
        let run = run.memory(32 << 20);
        assert_eq!(run.clone().threads(256).census(4).unwrap(), run.clone().threads(1).census(4).unwrap());
    }
    let large = Input::soup(Soup::new(Size::new(4096, 50_000), 0.0, 0).unwrap());
    assert_eq!(Run::new(large).threads(256).memory(128 << 20).census(4).unwrap().population, 0);
    let refusal = Run::new(torus(300, 0)).threads(256).memory(4 << 20).census(4).unwrap_err();
    assert!(refusal.to_string().contains("needs 25 MiB"), "{refusal}");
    assert!(Run::new(torus(300, 0)).threads(256).memory(25 << 20).census(4).is_ok());
}

#[test]
fn a_fresh_soup_is_all_unsettled() {
    for side in [16, 100, 1000] {
        let census = Run::new(torus(side, 0)).census(256).unwrap();
        assert_eq!(census.objects, []);
        assert_eq!(census.unsettled_cells, Run::new(torus(side, 0)).execute().unwrap().population);
        assert!(census.notes[0].contains("256 cells across"));
    }
}

#[test]
fn what_is_past_a_limit_is_unsettled_and_noted() {
    let folder = Folder::new();
    // A barge is two diagonal lines, and can be of any length.
    let barge = |side| Grid::new(side, side, "grow", |x, y| ((x - y).abs() == 1).into());
    let [largest, larger] =
        [256, 257].map(|side| Run::new(folder.input(&barge(side), &Table::life())).census(1).unwrap());
    assert!(largest.objects[0].apgcode.starts_with("xs510_") && largest.notes.is_empty());
    assert_eq!((larger.objects, larger.unsettled_cells), (vec![], 512));
    assert!(larger.notes.len() == 1 && larger.notes[0].contains("at 1,0,"), "{:?}", larger.notes);

    let far_from = |code| Input::apgcode("xs4_33").paste(Input::apgcode(code), 3000, 1000, PasteMode::Or);
    for (code, period) in [("xp30_w33z8kqrqk8zzzw33", 29), (SCATTERED[0], 99)] {
        let census = Run::new(far_from(code)).census(period).unwrap();
        assert_eq!((counts(&census), census.notes.len()), (expected([("xs4_33", 1)]), 1));
        let note = &census.notes[0];
        assert!(
            note.contains(&format!("limit of {period} generations")) && note.contains("at 3000,1000,"),
            "{note}"
        );
    }
}

#[test]
fn a_gun_is_noted_and_what_dies_or_settles_is_not() {
    let gun =
        "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$2o8bo3bob2o4bobo$10bo5bo7bo$11bo3bo$12b2o!";
    let folder = Folder::new();
    let census = Run::new(Input::file(folder.write("gun.rle", gun))).generations(3000).census(256).unwrap();
    assert!(census.unsettled_cells > 0 && census.notes[0].contains("limit of"), "{:?}", census.notes);
    for picture in ["O", "OOOOOOO", "OO/O"] {
        let census = census_of(picture, 0);
        assert_eq!((census.unsettled_cells, census.notes), (census.population, vec![]), "{picture}");
    }
}

#[test]
fn other_rules_have_their_own_objects_and_symmetries() {
    let folder = Folder::new();
    let census =
        |picture, table: &Table| Run::new(folder.input(&drawn(picture), table)).census(8).unwrap().objects;
    // Under Seeds this is the moon, which moves a cell in every generation.
    let moon = &census("O..O/.OO", &Table::counting(&[2], &[]))[0];
    assert_eq!((&*moon.apgcode, moon.name, moon.displacement), ("xq1_69", None, [1, 0]));
    assert_eq!(census("OO/OO", &Table::counting(&[3, 6], &[2, 3]))[0].name, Some("block"));

    // Every cell takes the state of its north-west neighbour, so only the diagonal is a mirror.
    let drift = Table((0..512).map(|cells| cells & 256 != 0).collect());
    let found = |picture| {
        census(picture, &drift)
            .into_iter()
            .map(|object| (object.apgcode, object.displacement))
            .collect::<Vec<_>>()
    };
    assert_eq!(found("OO/O"), [("xq1_31".into(), [1, 1])]);
    assert_eq!(found(".O/OO"), [("xq1_23".into(), [1, 1])]);
    assert_eq!(found("OO/.O"), found("O/OO"));

    let refused = Run::new(torus(64, 0).rule("B03/S23".parse().unwrap())).census(8).unwrap_err();
    assert!(refused.kind() == ErrorKind::Refused && refused.to_string().contains("B0"));
}

#[test]
fn a_run_that_is_stopped_while_it_counts_goes_on_from_its_last_board() {
    let folder = Folder::new();
    let soup = Input::soup(Soup::new(Size::new(64, 9000), 0.5, 1).unwrap());
    let run = Run::new(soup).generations(2000).k(2000).threads(1);
    let with_file = run.clone().census_file(folder.path("objects.csv")).resume(true);
    let flag = Arc::new(AtomicBool::new(false));
    let stopped = with_file.clone().cancel_on(flag.clone());
    let stopped = stopped.on_progress(move |progress| flag.store(progress.generation == 2000, Relaxed));
    assert_eq!(stopped.execute().unwrap_err().kind(), ErrorKind::Interrupted);
    let report = with_file.execute().unwrap();
    assert_eq!((report.passes, folder.names()), (0, vec!["objects.csv".to_owned()]));
    assert_eq!(report.census, Some(run.census(256).unwrap()));
}
