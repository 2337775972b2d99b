//! Just enough HTTP for one page on loopback, with a limit on everything that a client controls.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

const LONGEST_HEAD: u64 = 16 << 10;

/// The time allowed for each of three things: a request to start, all of it to arrive, and its answer to be
/// taken.
const PATIENCE: Duration = Duration::from_secs(10);

/// The slowest rate, in bytes a second, at which a body may be sent. Its deadline is extended to allow for
/// that.
const SLOWEST_RATE: f64 = 250e3;

/// The content security policy: the page may use its own script, style and data, and nothing else.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; \
                      img-src 'self' data: blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

pub struct Request {
    pub method: String,
    pub path: String,
    query: Vec<(String, String)>,
    headers: Vec<(String, String)>,
    body: BufReader<Timed>,
}

/// A connection with one deadline for all its reads and writes, so that a trickle cannot hold a thread.
struct Timed {
    stream: TcpStream,
    deadline: Instant,
}

impl Timed {
    fn new(stream: &TcpStream) -> io::Result<Self> {
        Ok(Self { stream: stream.try_clone()?, deadline: Instant::now() + PATIENCE })
    }

    fn allow_for(&mut self, bytes: u64) {
        self.deadline += Duration::from_secs_f64(bytes as f64 / SLOWEST_RATE);
    }

    fn time_left(&self) -> io::Result<Option<Duration>> {
        let left = self.deadline.saturating_duration_since(Instant::now());
        if left.is_zero() { Err(io::ErrorKind::TimedOut.into()) } else { Ok(Some(left)) }
    }
}

impl Read for Timed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.stream.set_read_timeout(self.time_left()?)?;
        self.stream.read(buffer)
    }
}

impl Write for Timed {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stream.set_write_timeout(self.time_left()?)?;
        self.stream.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stream.flush()
    }
}

/// Returns the answer to a request that could not be read in time. After any other failure to read, the
/// client has gone and does not see it.
fn too_slow(_: io::Error) -> Response {
    Response::refusal("408 Request Timeout", "the request took too long to arrive")
}

pub struct Response {
    status: &'static str,
    headers: String,
    body: Vec<u8>,
}

impl Response {
    pub fn ok(kind: &str, body: impl Into<Vec<u8>>) -> Self {
        Self { status: "200 OK", headers: format!("Content-Type: {kind}\r\n"), body: body.into() }
    }

    pub fn refusal(status: &'static str, cause: impl ToString) -> Self {
        Self { status, ..Self::ok("text/plain; charset=utf-8", cause.to_string()) }
    }

    /// Adds a header, whose value must be one line.
    pub fn with_header(self, name: &str, value: &str) -> Self {
        Self { headers: format!("{}{name}: {value}\r\n", self.headers), ..self }
    }
}

impl Request {
    /// Reads a request, and leaves in `head` as much of its head as has come. A HEAD request becomes a GET.
    fn read(stream: Timed, head: &mut Vec<u8>) -> Result<Self, Response> {
        let malformed = |cause: &dyn ToString| Response::refusal("400 Bad Request", cause.to_string());
        let mut body = BufReader::new(stream);
        while !head.ends_with(b"\r\n\r\n") && !head.ends_with(b"\n\n") {
            let room = LONGEST_HEAD - head.len() as u64;
            if body.by_ref().take(room).read_until(b'\n', head).map_err(too_slow)? == 0 {
                return Err(malformed(&"the request's head is cut short, or longer than 16 KiB"));
            }
        }
        let mut headers = [httparse::EMPTY_HEADER; 64];
        let mut parsed = httparse::Request::new(&mut headers);
        parsed.parse(head).map_err(|error| malformed(&error))?;
        if parsed.headers.iter().filter(|header| header.name.eq_ignore_ascii_case("host")).count() != 1 {
            return Err(malformed(&"the request must have one Host header"));
        }
        let target = parsed.path.unwrap_or_default();
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        Ok(Self {
            method: parsed.method.filter(|method| *method != "HEAD").unwrap_or("GET").into(),
            path: path.into(),
            query: form_urlencoded::parse(query.as_bytes()).into_owned().collect(),
            headers: parsed
                .headers
                .iter()
                .map(|header| {
                    (header.name.to_ascii_lowercase(), String::from_utf8_lossy(header.value).into())
                })
                .collect(),
            body,
        })
    }

    /// Returns the value of a header. `name` must be in lower case.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    pub fn parameter(&self, name: &str) -> Option<&str> {
        self.query.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    pub fn body(&mut self, most: u64) -> Result<Vec<u8>, Response> {
        let length = self.header("content-length").and_then(|length| length.parse::<u64>().ok());
        let length = length
            .ok_or_else(|| Response::refusal("411 Length Required", "the request must give its length"))?;
        if length > most {
            return Err(Response::refusal(
                "413 Content Too Large",
                format!("a file may have {} MiB here; give a larger one to `rowlife view`", most >> 20),
            ));
        }
        let mut bytes = Vec::new();
        self.body.get_mut().allow_for(length);
        let count = self.body.by_ref().take(length).read_to_end(&mut bytes).map_err(too_slow)?;
        if count as u64 == length {
            Ok(bytes)
        } else {
            Err(Response::refusal("400 Bad Request", "the file is cut short"))
        }
    }
}

/// Answers one request, and closes the connection.
pub fn serve(
    stream: TcpStream,
    answer: impl FnOnce(&mut Request) -> Result<Response, Response>,
) -> io::Result<()> {
    stream.set_read_timeout(Some(PATIENCE))?;
    // Browsers open connections ahead of need, and would show any answer as the next page.
    if stream.peek(&mut [0])? == 0 {
        return Ok(());
    }
    stream.set_nodelay(true)?;
    let mut request_head = Vec::new();
    let response =
        Request::read(Timed::new(&stream)?, &mut request_head).and_then(|mut request| answer(&mut request));
    let Response { status, headers, body } = response.unwrap_or_else(|refusal| refusal);
    let head = format!(
        "HTTP/1.1 {status}\r\n{headers}Content-Length: {}\r\nConnection: close\r\nCache-Control: no-store\r\n\
         X-Content-Type-Options: nosniff\r\nReferrer-Policy: same-origin\r\nContent-Security-Policy: {POLICY}\r\n\r\n",
        body.len()
    );
    let mut out = Timed::new(&stream)?;
    out.allow_for(body.len() as u64);
    out.write_all(head.as_bytes())?;
    if !request_head.starts_with(b"HEAD ") {
        out.write_all(&body)?;
    }
    // Closing with bytes unread would reset the connection, and the answer might be lost.
    stream.shutdown(std::net::Shutdown::Write)?;
    io::copy(&mut out.take(1 << 20), &mut io::sink()).map(drop)
}
