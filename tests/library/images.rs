//! Images of two colours.

use crate::support::reference::Grid;
use crate::support::{Folder, data, for_seeds, pick, random_grid};
use fastrand::Rng;
use png::{BitDepth, ColorType};
use rowlife::{ErrorKind, Input, Output, PasteMode, Run, Setting, Shade, Size, Soup};

/// Encodes a grid, given the bytes of a dark pixel and of a light one. Live cells are light.
fn png_of(grid: &Grid, kind: ColorType, depth: BitDepth, pixels: [&[u8]; 2]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, grid.width as u32, grid.height as u32);
    encoder.set_color(kind);
    encoder.set_depth(depth);
    // A palette may have colours that are not used, in any order.
    if kind == ColorType::Indexed {
        encoder.set_palette(&[255, 255, 0, 9, 9, 9, 0, 0, 128][..]);
    }
    let bytes: Vec<u8> = grid.cells.iter().flat_map(|cell| pixels[*cell as usize]).copied().collect();
    encoder.write_header().unwrap().write_image_data(&bytes).unwrap();
    file
}

fn netpbm_of(grid: &Grid, magic: &str, most: u16, pixels: [&[u8]; 2]) -> Vec<u8> {
    let header = format!("{magic}\n# from a paint program\n{} {}\n{most}\n", grid.width, grid.height);
    header.bytes().chain(grid.cells.iter().flat_map(|cell| pixels[*cell as usize]).copied()).collect()
}

fn any_image(rng: &mut Rng, grid: &Grid) -> Vec<u8> {
    use {BitDepth::*, ColorType::*};
    match rng.u8(..12) {
        0 => png_of(grid, Grayscale, Eight, [&[0], &[255]]),
        1 => png_of(grid, Grayscale, Sixteen, [&[0, 0], &[0, 1]]),
        2 => png_of(grid, Rgb, Eight, [&[0, 0, 255], &[0, 255, 0]]),
        3 => png_of(grid, Indexed, Eight, [&[2], &[0]]),
        4 => png_of(grid, Rgba, Eight, [&[0, 0, 0, 255], &[0, 0, 0, 0]]),
        5 => png_of(grid, GrayscaleAlpha, Eight, [&[255, 0], &[255, 255]]),
        6 => netpbm_of(grid, "P5", 255, [b"\n", b"#"]),
        7 => netpbm_of(grid, "P5", 1000, [&[0, 200], &[3, 0]]),
        8 => netpbm_of(grid, "P6", 255, [&[30, 30, 30], &[255, 200, 0]]),
        9 => netpbm_of(grid, "P2", 1, [b"0 ", b"1\r\n"]),
        10 => [&b"\xEF\xBB\xBF"[..], &netpbm_of(grid, "P2", 255, [b"0 # dead\n", b"255 "]), b"\x1A"].concat(),
        _ => netpbm_of(grid, "P3", 15, [b"0 0 0\t", b"15 15 15\n"]),
    }
}

fn negative(grid: &Grid) -> Grid {
    Grid { cells: grid.cells.iter().map(|cell| 1 - cell).collect(), ..grid.clone() }
}

#[test]
fn either_colour_of_any_kind_of_image_can_be_alive_and_the_user_must_choose() {
    for_seeds(60, |rng, folder| {
        let (width, height) = (rng.i64(2..80), rng.i64(1..20));
        let mut grid = random_grid(rng, width, height, "dead");
        grid.cells[..2].copy_from_slice(&pick(rng, &[[0, 1], [1, 0]]));
        let input = Input::file(folder.write(pick(rng, &["a.png", "a.pgm", "a"]), any_image(rng, &grid)));
        assert_eq!(folder.check(Run::new(input.clone().alive(Shade::White)), &grid).notes, [""; 0]);
        folder.check(Run::new(input.clone().alive(Shade::Black)), &negative(&grid));
        let error = Run::new(input).execute().unwrap_err();
        assert_eq!(Vec::from_iter(error.settings()), [Setting::Alive], "{error}");
    });
}

#[test]
fn an_image_of_one_colour_is_all_alive_or_all_dead() {
    let folder = Folder::new();
    for (grey, [if_white, if_black]) in [(0, [0, 2]), (100, [0, 2]), (200, [2, 0])] {
        let input = Input::file(folder.write("a.pgm", format!("P2 2 1 255 {grey} {grey}")));
        let population = |shade| Run::new(input.clone().alive(shade)).execute().unwrap().population;
        assert_eq!([Shade::White, Shade::Black].map(population), [if_white, if_black]);
    }
}

#[test]
fn a_bitmap_has_black_alive_unless_white_is_chosen() {
    let folder = Folder::new();
    let black = Grid::new(3, 2, "dead", |x, y| (x == y).into());
    for bytes in [&b"P1 3 2 100 010"[..], b"P4 3 2 \x80\x40"] {
        let input = Input::file(folder.write("a.pbm", bytes));
        folder.check(Run::new(input.clone()), &black);
        folder.check(Run::new(input.clone().alive(Shade::Black)), &black);
        folder.check(Run::new(input.clone().alive(Shade::White)), &negative(&black));
        let error = Run::new(input.alive(Shade::White)).generations(1).in_place(true).execute().unwrap_err();
        assert!(error.to_string().contains("would lose its colours"), "{error}");
    }
}

#[test]
fn a_colour_is_chosen_for_pasted_images_too_and_is_refused_where_there_is_no_image() {
    let empty = Input::soup(Soup::new(Size::new(20, 20), 0.0, 0).unwrap()).alive(Shade::White);
    let glider = Input::file(data("cases/white-alive.pgm"));
    let pasted = empty.clone().paste(glider.clone(), 3, 3, PasteMode::Or);
    assert_eq!(Run::new(pasted).execute().unwrap().population, 5);
    let error = Run::new(empty).execute().unwrap_err();
    assert!(error.kind() == ErrorKind::Usage && error.to_string().contains("is for an image"), "{error}");
}

#[test]
fn a_run_is_not_taken_for_the_same_one_with_the_other_colour() {
    let folder = Folder::new();
    let run = |shade| {
        let input = Input::file(data("cases/white-alive.pgm")).alive(shade);
        Run::new(input).generations(1).output(Output::file(folder.path("a.board"))).resume(true).execute()
    };
    run(Shade::White).unwrap();
    assert_eq!(run(Shade::White).unwrap().passes, 0);
    assert_eq!(run(Shade::Black).unwrap_err().kind(), ErrorKind::AlreadyExists);
}

#[test]
fn a_bad_image_is_refused_with_its_cause() {
    let folder = Folder::new();
    let noise = random_grid(&mut Rng::with_seed(0), 60, 60, "dead");
    let png = png_of(&noise, ColorType::Grayscale, BitDepth::Eight, [&[0], &[255]]);
    let mut flipped = png.clone();
    flipped[png.len() / 2] ^= 1;
    let cases: [(&[u8], &str); 11] = [
        (
            b"P2 3 2 255 0 255 0 0 0 128",
            "row 1, column 2 is #808080, a third colour beside #000000 and #ffffff",
        ),
        (b"P2 3 2 255 0 255 0 0", "cut short in row 1"),
        (b"P5 3 2 255 \0\0\0\0\0", "cut short in row 1"),
        (b"P2 2 1 15 0 16", "allows up to 15"),
        (b"P2 2 1 15 0 x", "found `x`"),
        (b"P2 2 1 65536 0 1", "limit of 65535"),
        (b"P2 0 1 255", "header cannot be used"),
        (b"P5 1000000000 1 255 \0", "more than the 1.0 GiB allowed"),
        (b"GIF89a", "save it as a PNG"),
        (&png[..png.len() / 2], "damaged or cut short"),
        (&flipped, "a.png"),
    ];
    for (bytes, cause) in cases {
        let input = Input::file(folder.write("a.png", bytes)).alive(Shade::White);
        let error = Run::new(input).execute().map(|report| report.size).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}, not {cause}");
    }
}

#[test]
fn a_second_image_is_left_out_with_a_note() {
    let input = Input::text("P2 2 1 1 0 1\nP2 2 1 1 1 1\n").alive(Shade::White);
    let report = Run::new(input).execute().unwrap();
    assert!(report.population == 1 && report.notes.concat().contains("first image"), "{:?}", report.notes);
}
