use crate::support::Folder;
use std::io::{Cursor, Read};
use std::process::Stdio;

fn decode(file: Vec<u8>) -> (u32, u32, Vec<u8>) {
    let mut reader = png::Decoder::new(Cursor::new(file)).read_info().unwrap();
    let mut shades = vec![0; reader.output_buffer_size().unwrap()];
    let frame = reader.next_frame(&mut shades).unwrap();
    (frame.width, frame.height, shades)
}

pub fn with_glider() -> Folder {
    let folder = Folder::new();
    folder.write("glider.rle", "#C A <b>glider</b>\nbo$2bo$3o!");
    folder
}

#[test]
fn show_fits_the_terminal() {
    let folder = with_glider();
    assert!(
        folder.run("rowlife show glider.rle -n 4").starts_with(" ▀▄\n▀▀▀\ngeneration 4, 5 alive, 3x3 at 1,1")
    );
    let text = folder.run("COLUMNS=60 LINES=12 rowlife show --soup 0.5 --size 3000x500");
    assert!(
        text.lines().count() <= 12 && text.lines().all(|line| (30..=60).contains(&line.chars().count())),
        "{text}"
    );
}

#[test]
fn playing_leaves_the_terminal_as_it_was() {
    use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
    let (folder, terminal) = (with_glider(), openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap());
    grantpt(&terminal).and_then(|()| unlockpt(&terminal)).unwrap();
    let line = format!(
        "exec rowlife show glider.rle --play --fps 100 > {}",
        ptsname(&terminal, Vec::new()).unwrap().to_string_lossy()
    );
    let (mut child, mut screen, mut seen) = (
        folder.command(&line).stderr(Stdio::null()).spawn().unwrap(),
        std::fs::File::from(terminal),
        Vec::new(),
    );
    while !String::from_utf8_lossy(&seen).contains("generation 3") {
        assert_eq!((&screen).take(1).read_to_end(&mut seen).unwrap(), 1);
    }
    rustix::process::kill_process(rustix::process::Pid::from_child(&child), rustix::process::Signal::INT)
        .unwrap();
    // A terminal ends with an error rather than with nothing.
    let _ = screen.read_to_end(&mut seen);
    assert_eq!(crate::processes::fatal_signal(child.wait().unwrap()), Some(rustix::process::Signal::INT));
    assert!(seen.starts_with(b"\x1b[?1049h\x1b[?25l") && seen.ends_with(b"\x1b[?25h\x1b[?1049l"));
}

#[test]
fn render_is_crisp_close_up_and_shows_a_lone_glider_from_afar() {
    let folder = with_glider();
    folder.run("rowlife render glider.rle -o near.png --pixels 7; rowlife render glider.rle --size 20000 -n 8 -o far.png --pixels 100");
    let rows: [&[u8]; 3] = [&[0, 0, 255, 255, 0, 0], &[0, 0, 0, 0, 255, 255], &[255; 6]];
    assert_eq!(decode(folder.read("near.png")), (6, 6, rows.map(|row| row.repeat(2)).concat()));
    let (width, _, shades) = decode(folder.read("far.png"));
    assert!(
        (51..=100).contains(&width)
            && shades.iter().filter(|shade| **shade > 64).count() == 1
            && shades[0] == 0
    );
}

/// The width of a GIF, and each frame's delay and pixels.
fn frames(folder: &Folder, arguments: &str) -> (usize, Vec<(u16, Vec<u8>)>) {
    folder.run(&format!("rowlife render {arguments} -o a.gif --force"));
    let decoder = gif::DecodeOptions::new().read_info(Cursor::new(folder.read("a.gif"))).unwrap();
    let width = decoder.width().into();
    (
        width,
        decoder
            .into_iter()
            .map(|frame| frame.unwrap())
            .map(|frame| (frame.delay, frame.buffer.into()))
            .collect(),
    )
}

#[test]
fn a_gif_has_room_and_a_margin_for_every_frame_of_a_spaceship() {
    let folder = with_glider();
    for (flag, live) in [("", 255), ("--invert", 0)] {
        let (width, frames) = frames(&folder, &format!("glider.rle --frames 3 --step 4 --pixels 9 {flag}"));
        let first_cells: Vec<_> = frames
            .iter()
            .map(|(_, pixels)| pixels.iter().position(|shade| *shade == live).unwrap())
            .collect();
        assert_eq!((width, first_cells), (9, vec![21, 31, 41]));
    }
    let (_, far) = frames(&folder, "glider.rle --frames 20 --step 40 --pixels 256");
    assert!(far.iter().all(|(_, pixels)| pixels.iter().filter(|shade| **shade == 255).count() == 5));
}

#[test]
fn a_gif_frames_the_bulk_of_the_acorn_and_keeps_its_pace() {
    let folder = Folder::new();
    folder.write("acorn.rle", "bo$3bo$2o2b3o!");
    let arguments = "acorn.rle --frames 30 --step 180 --pixels 600 --fps 30";
    let cells = |pixels: &[u8]| pixels.iter().filter(|shade| **shade == 255).count();
    let (_, bulk) = frames(&folder, arguments);
    // All 633 cells are there, but for 13 gliders, and each is two pixels wide.
    assert_eq!(cells(&bulk[29].1), 4 * (633 - 13 * 5));
    assert_eq!(bulk.iter().map(|(delay, _)| delay).sum::<u16>(), 100);
    assert_eq!(cells(&frames(&folder, &format!("{arguments} --whole")).1[29].1), 0);
}
