//! The viewer's server, spoken to without a browser.

use crate::pictures::with_glider;
use crate::support::{Folder, GOSPER_GUN};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

struct Server {
    child: Child,
    host: String,
    token: String,
}

impl Server {
    fn start(folder: &Folder, arguments: &str) -> Self {
        let mut child = folder
            .command(&format!("exec rowlife view {arguments} --port 0"))
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let address = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let (host, token) = address.strip_prefix("http://").unwrap().split_once("/?token=").unwrap();
        Self { child, host: host.into(), token: token.into() }
    }

    /// `HOST` and `TOKEN` stand for the server's own.
    fn ask(&self, request: &str) -> String {
        let (mut stream, mut answer) = (TcpStream::connect(&self.host).unwrap(), Vec::new());
        stream
            .write_all(
                request
                    .replace(" HOST", &format!(" {}", self.host))
                    .replace("//HOST", &format!("//{}", self.host))
                    .replace("TOKEN", &self.token)
                    .replace('\n', "\r\n")
                    .as_bytes(),
            )
            .and_then(|()| stream.read_to_end(&mut answer))
            .unwrap();
        String::from_utf8_lossy(&answer).into()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).unwrap();
    }
}

#[test]
fn the_viewer_answers_only_its_own_page_and_within_limits() {
    let folder = with_glider();
    let server = Server::start(&folder, "glider.rle");
    let view = "GET /api/view?token=TOKEN&generation=4&x=0&y=0&scale=1&height=4";
    #[rustfmt::skip]
    let cases = [
        ("GET /?token=TOKEN HTTP/1.1\nHost: HOST\n\n", "200", "Content-Security-Policy"),
        (&format!("{view}&width=4 HTTP/1.1\nHost: HOST\n\n"), "200", r#""population":"5""#),
        (&format!("{view}&width=99999 HTTP/1.1\nHost: HOST\n\n"), "400", "`width`"),
        ("GET /?token=TOKEN HTTP/1.1\nHost: elsewhere.example\n\n", "403", "Host"),
        ("GET /api/board?token=TOKEN HTTP/1.1\nHost: HOST\nSec-Fetch-Site: cross-site\n\n", "403", "own page"),
        ("GET /../glider.rle?token=TOKEN HTTP/1.1\nHost: HOST\n\n", "404", ""),
        (&format!("GET /{} HTTP/1.1\nHost: HOST\n\n", "a".repeat(20_000)), "400", "16 KiB"),
        ("POST /api/open?token=TOKEN HTTP/1.1\nHost: HOST\nContent-Length: 3\n\n3o!", "403", "own page"),
        ("POST /api/open?token=TOKEN HTTP/1.1\nHost: HOST\nOrigin: http://elsewhere.example\nContent-Length: 3\n\n3o!", "403", "own page"),
        ("POST /api/open?token=TOKEN HTTP/1.1\nHost: HOST\nOrigin: http://HOST\nContent-Length: 999999999999999\n\n", "413", "64 MiB"),
        ("POST /api/open?token=TOKEN&name=b.rle HTTP/1.1\nHost: HOST\nOrigin: http://HOST\nContent-Length: 3\n\n3%!", "400", "b.rle: line 1"),
        ("GET /api/board?token=TOKEN HTTP/1.1\nHost: HOST\n\n", "200", "A <b>glider</b>"),
        ("POST /api/open?token=TOKEN&name=../b.rle HTTP/1.1\nHost: HOST\nOrigin: http://HOST\nContent-Length: 3\n\n7o!", "200", r#""width":7"#),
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
        .ask("GET /api/view?token=TOKEN&generation=1000000&x=0&y=0&scale=1&width=9&height=9 HTTP/1.1\nHost: HOST\n\n");
    assert!(answer.contains("would take about") && folder.names() == ["glider.rle"], "{answer}");
}

#[test]
fn nothing_of_the_board_is_given_without_the_token_of_this_very_server() {
    let folder = with_glider();
    let [server, other] = [(); 2].map(|()| Server::start(&folder, "glider.rle"));
    assert!(server.token.len() >= 32 && server.token != other.token);
    for route in
        ["GET /", "GET /api/board", "GET /api/view", "GET /api/progress", "POST /api/tab", "POST /api/open"]
    {
        for token in ["", &server.token[..31], &other.token] {
            let answer = server
                .ask(&format!("{route}?tab=a&token={token} HTTP/1.1\nHost: HOST\nOrigin: http://HOST\n\n"));
            assert!(answer.starts_with("HTTP/1.1 403") && answer.contains("token"), "{route}: {answer}");
            assert!(!answer.contains("glider") && !answer.contains(&server.token), "{route}: {answer}");
        }
    }
}

#[test]
fn the_viewer_treats_head_and_host_as_http_says() {
    let server = Server::start(&with_glider(), "glider.rle");
    for rest in ["/?token=TOKEN HTTP/1.1\nHost: HOST\n\n", "/ HTTP/1.1\nHost: HOST\n\n", "/ HTTP/1.1\n\n"] {
        let whole = server.ask(&format!("GET {rest}"));
        assert_eq!(server.ask(&format!("HEAD {rest}")), whole[..whole.find("\r\n\r\n").unwrap() + 4]);
    }
    for (hosts, status) in [("Host: LocalHost:80\n", "200"), ("", "400"), ("Host: HOST\nHost: HOST\n", "400")]
    {
        let answer = server.ask(&format!("GET /api/board?token=TOKEN HTTP/1.1\n{hosts}\n"));
        assert!(answer.starts_with(&format!("HTTP/1.1 {status}")), "{hosts}: {answer}");
    }
}

impl Server {
    /// The answer to a view of the square from (0, 0), at 512 pixels to a side.
    fn view(&self, generation: u64, side: u64) -> String {
        let query =
            format!("generation={generation}&x=0&y=0&width={side}&height={side}&scale={}", side / 512);
        self.ask(&format!("GET /api/view?token=TOKEN&{query} HTTP/1.1\nHost: HOST\n\n"))
    }
}

#[test]
fn a_gun_that_has_been_played_can_go_far() {
    let folder = Folder::new();
    folder.write("gun.rle", GOSPER_GUN);
    let server = Server::start(&folder, "gun.rle");
    for generation in (0..=900).step_by(60) {
        server.view(generation, 512);
    }
    // The gun has 36 cells at each multiple of 30, and has made a glider in each.
    let answer = server.view(999_990, 1 << 19);
    assert!(answer.contains(&format!(r#""population":"{}""#, 36 + 5 * 33_333)), "{answer:.600}");
}

#[test]
fn a_lone_gun_is_counted_exactly_wherever_it_comes_from() {
    let folder = Folder::new();
    folder.write("gun.rle", GOSPER_GUN);
    let pasted = "--soup 0 --size 16Ki --paste gun.rle@5000,5000";
    folder.run(&format!("rowlife convert {pasted} gun.board --codec zstd"));
    for input in [pasted, "gun.board"] {
        let answer = Server::start(&folder, input).view(30_000, 16 << 10);
        assert!(
            answer.contains(r#""population":"5036""#) && answer.contains(r#""sampled":false"#),
            "{answer:.600}"
        );
    }
}
