use crate::support::Folder;
use std::io::{BufRead, BufReader, Cursor, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

fn decode(file: Vec<u8>) -> (u32, u32, Vec<u8>) {
    let mut reader = png::Decoder::new(Cursor::new(file)).read_info().unwrap();
    let mut shades = vec![0; reader.output_buffer_size().unwrap()];
    let frame = reader.next_frame(&mut shades).unwrap();
    (frame.width, frame.height, shades)
}

fn with_glider() -> Folder {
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

struct Server(Child, String);

impl Server {
    fn start(folder: &Folder, arguments: &str) -> Self {
        let mut child = folder
            .command(&format!("exec rowlife view {arguments} --port 0"))
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let address = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self(child, address.trim_start_matches("http://").trim_end_matches('/').into())
    }

    /// `HOST` stands for the server's own address.
    fn ask(&self, request: &str) -> String {
        let (mut stream, mut answer) = (TcpStream::connect(&self.1).unwrap(), Vec::new());
        stream
            .write_all(request.replace("HOST", &self.1).replace('\n', "\r\n").as_bytes())
            .and_then(|()| stream.read_to_end(&mut answer))
            .unwrap();
        String::from_utf8_lossy(&answer).into()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

#[test]
fn the_viewer_answers_only_its_own_page_and_within_limits() {
    let folder = with_glider();
    let server = Server::start(&folder, "glider.rle");
    let view = "GET /api/view?generation=4&x=0&y=0&scale=1&height=4";
    #[rustfmt::skip]
    let cases = [
        ("GET / HTTP/1.1\nHost: HOST\n\n", "200", "Content-Security-Policy"),
        (&format!("{view}&width=4 HTTP/1.1\nHost: HOST\n\n"), "200", r#""population":"5""#),
        (&format!("{view}&width=99999 HTTP/1.1\nHost: HOST\n\n"), "400", "`width`"),
        ("GET / HTTP/1.1\nHost: elsewhere.example\n\n", "403", "Host"),
        ("GET /api/board HTTP/1.1\nHost: HOST\nSec-Fetch-Site: cross-site\n\n", "403", "own page"),
        ("GET /../glider.rle HTTP/1.1\nHost: HOST\n\n", "404", ""),
        (&format!("GET /{} HTTP/1.1\nHost: HOST\n\n", "a".repeat(20_000)), "400", "16 KiB"),
        ("POST /api/open HTTP/1.1\nHost: HOST\nContent-Length: 3\n\n3o!", "403", "own page"),
        ("POST /api/open HTTP/1.1\nHost: HOST\nOrigin: http://elsewhere.example\nContent-Length: 3\n\n3o!", "403", "own page"),
        ("POST /api/open HTTP/1.1\nHost: HOST\nOrigin: http://HOST\nContent-Length: 999999999999999\n\n", "413", "64 MiB"),
        ("POST /api/open?name=b.rle HTTP/1.1\nHost: HOST\nOrigin: http://HOST\nContent-Length: 3\n\n3%!", "400", "b.rle: line 1"),
        ("GET /api/board HTTP/1.1\nHost: HOST\n\n", "200", "A <b>glider</b>"),
        ("POST /api/open?name=../b.rle HTTP/1.1\nHost: HOST\nOrigin: http://HOST\nContent-Length: 3\n\n7o!", "200", r#""width":7"#),
    ];
    for (request, status, words) in cases {
        let answer = server.ask(request);
        assert!(
            answer.starts_with(&format!("HTTP/1.1 {status}")) && answer.contains(words),
            "{request:.80}: {answer:.600}"
        );
    }
    let huge = Server::start(&folder, "--soup 0.5 --size 1M");
    let answer = huge
        .ask("GET /api/view?generation=1000000&x=0&y=0&scale=1&width=9&height=9 HTTP/1.1\nHost: HOST\n\n");
    assert!(answer.contains("would take about") && folder.names() == ["glider.rle"], "{answer}");
}
