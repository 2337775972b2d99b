//! Reading text with its line and column. Whatever the file has, parsers see UTF-8 and `\n`.

use super::decode::decode_text;
use crate::base::{Error, Message, Meter, Result, quote, say};
use crate::store::board::{Comments, Placement};
use crate::store::format::stream::Stream;
use crate::store::storage::InFile;
use bytesize::ByteSize;
use std::io::{self, Read};
use std::ops::Range;
use std::sync::Arc;

/// The memory divided by the longest line. A line is held as bytes, as text and as cells. RLE's cells are not
/// read by lines, and so have no such limit.
const LINES_IN_MEMORY: u64 = 4;

/// The most bytes of text that a file may hold or unpack to.
const MOST_BYTES: u64 = 1 << 40;

const CHUNK: u64 = 64 << 10;

/// Ctrl-Z.
const END_MARK: u8 = 0x1A;

/// A text file, which can be read any number of times.
#[derive(Clone)]
pub(crate) struct TextFile {
    pub name: String,
    pub file: Arc<InFile>,
    /// The bytes of memory that reading the file may take.
    pub memory: u64,
    /// The user's settings for the file's board.
    pub placement: Placement,
    /// The text that is read in the file's place, if it needed repair.
    pub repaired: Option<Arc<[u8]>>,
}

impl TextFile {
    pub fn open(&self) -> Result<Text> {
        let stream = match &self.repaired {
            Some(text) => Box::new(io::Cursor::new(text.clone())),
            None => decode_text(self.file.stream())?,
        };
        Ok(Text {
            stream,
            meter: self.file.storage.meter.clone(),
            buffer: Vec::new(),
            at: 0,
            previous: 0,
            passed: 0,
            line_start: 0,
            line: 1,
            longest_line: (self.memory / LINES_IN_MEMORY).max(CHUNK),
            comments: Comments::default(),
        })
    }
}

pub(crate) struct Text {
    stream: Stream,
    meter: Arc<Meter>,
    buffer: Vec<u8>,
    at: usize,
    /// The last byte read, which may begin a pair.
    previous: u8,
    /// The number of bytes before the buffer, and before the current line.
    passed: u64,
    line_start: u64,
    /// The number of the current line, from 1.
    line: u64,
    longest_line: u64,
    /// The comments among the lines that have been read.
    pub comments: Comments,
}

/// One line without its end, or a part of a file that is read as one.
pub(crate) struct Line {
    pub number: u64,
    /// The characters of the line that come before `text`.
    pub column: u64,
    pub text: String,
    /// Whether the line has a line end, which the last may lack.
    pub is_ended: bool,
}

impl Line {
    pub fn trimmed(&self) -> &str {
        self.text.trim()
    }

    /// Creates an error at `part`, which is a slice of this line.
    pub fn error(&self, part: &str, cause: impl Into<Message>) -> Error {
        let offset = (part.as_ptr() as usize).wrapping_sub(self.text.as_ptr() as usize);
        let before = self.text.get(..offset).unwrap_or_default();
        let (column, in_line) = before.rsplit_once('\n').map_or((self.column, before), |(_, last)| (0, last));
        at(
            self.number + before.matches('\n').count() as u64,
            column + in_line.chars().count() as u64 + 1,
            cause,
        )
    }

    /// Returns some bytes of the line, as a line of their own.
    pub fn part(&self, bytes: Range<usize>) -> Self {
        let column = self.column + self.text[..bytes.start].chars().count() as u64;
        Self { column, text: self.text[bytes].into(), ..*self }
    }

    /// Parses `part` as a whole number that is within `limit` of zero.
    pub fn number(&self, part: &str, limit: i64) -> Result<i64> {
        let digits = part.strip_prefix(['-', '+']).unwrap_or(part);
        if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return Err(self.error(part, format_args!("expected a whole number, but found {}", quote(part))));
        }
        let number = part.parse::<i64>().ok().filter(|number| (-limit..=limit).contains(number));
        number.ok_or_else(|| self.error(part, format_args!("{} is beyond the limit of {limit}", quote(part))))
    }
}

fn at(line: u64, column: u64, cause: impl Into<Message>) -> Error {
    Error::data(cause).within(format_args!("line {line}, column {column}"))
}

impl Text {
    /// Returns the bytes that are ready, of which there are none only at the end of the file.
    pub fn available(&mut self) -> Result<&[u8]> {
        while self.at == self.buffer.len() {
            self.meter.check()?;
            (self.passed, self.at) = (self.passed + self.buffer.len() as u64, 0);
            if self.passed > MOST_BYTES {
                return Err(Error::refused("it holds more than the limit of 1 TiB of text"));
            }
            self.buffer.clear();
            if self.stream.by_ref().take(CHUNK).read_to_end(&mut self.buffer)? == 0 {
                break;
            }
            self.drop_end_mark()?;
            if self.buffer.last() == Some(&0xC2) {
                self.stream.by_ref().take(1).read_to_end(&mut self.buffer)?;
            }
            self.tidy();
        }
        Ok(&self.buffer[self.at..])
    }

    /// Drops the Ctrl-Z with which DOS ends a file, if the buffer has one and only more of them or line ends follow.
    fn drop_end_mark(&mut self) -> Result<()> {
        if !self.buffer.contains(&END_MARK) {
            return Ok(());
        }
        let is_last = (self.stream.by_ref().take(CHUNK).read_to_end(&mut self.buffer)? as u64) < CHUNK;
        let padding =
            self.buffer.iter().rev().take_while(|byte| **byte == END_MARK || byte.is_ascii_whitespace());
        let start = self.buffer.len() - padding.count();
        if let Some(mark) = self.buffer[start..].iter().position(|byte| *byte == END_MARK).filter(|_| is_last)
        {
            self.buffer.truncate(start + mark);
        }
        Ok(())
    }

    /// Makes every line end `\n`, and turns the no-break spaces of web pages into spaces.
    fn tidy(&mut self) {
        if self.previous != b'\r' && self.buffer.is_ascii() && !self.buffer.contains(&b'\r') {
            return;
        }
        let mut kept = 0;
        for i in 0..self.buffer.len() {
            let byte = self.buffer[i];
            match (std::mem::replace(&mut self.previous, byte), byte) {
                (b'\r', b'\n') => {}
                (0xC2, 0xA0) if kept > 0 => self.buffer[kept - 1] = b' ',
                _ => {
                    self.buffer[kept] = if byte == b'\r' { b'\n' } else { byte };
                    kept += 1;
                }
            }
        }
        self.buffer.truncate(kept);
    }

    /// Moves past `count` available bytes, of which only the last may be a line end.
    pub fn consume(&mut self, count: usize) {
        self.at += count;
        if count > 0 && self.buffer[self.at - 1] == b'\n' {
            (self.line, self.line_start) = (self.line + 1, self.passed + self.at as u64);
        }
    }

    /// Moves past white space, and returns the byte after it.
    pub fn skip_space(&mut self) -> Result<Option<u8>> {
        loop {
            match self.available()?.first().copied() {
                Some(byte) if byte.is_ascii_whitespace() => self.consume(1),
                other => return Ok(other),
            }
        }
    }

    /// Passes over the rest, so that a gzip file's checksum is checked.
    pub fn finish(&mut self) -> Result<()> {
        while !self.available()?.is_empty() {
            self.at = self.buffer.len();
        }
        Ok(())
    }

    /// Returns the whole text, unless it has more than `limit` bytes.
    pub fn whole(mut self, limit: usize) -> Result<Option<String>> {
        let mut bytes = Vec::new();
        while bytes.len() <= limit && !self.available()?.is_empty() {
            bytes.extend(&self.buffer);
            self.at = self.buffer.len();
        }
        Ok((bytes.len() <= limit).then(|| String::from_utf8_lossy(&bytes).into_owned()))
    }

    /// Creates an error at the next byte.
    pub fn error(&self, cause: impl Into<Message>) -> Error {
        at(self.line, self.passed + self.at as u64 - self.line_start + 1, cause)
    }

    /// Returns the next character, quoted so that it is safe to print.
    pub fn quote_next(&self) -> String {
        let bytes = &self.buffer[self.at..self.buffer.len().min(self.at + 4)];
        quote(&String::from_utf8_lossy(bytes).chars().take(1).collect::<String>())
    }

    /// Reads the rest of the current line. The part that was already consumed appears as spaces.
    pub fn line(&mut self) -> Result<Option<Line>> {
        if self.available()?.is_empty() {
            return Ok(None);
        }
        let number = self.line;
        let indent = self.passed + self.at as u64 - self.line_start;
        let mut bytes = vec![b' '; indent.min(CHUNK) as usize];
        while self.line == number && !self.available()?.is_empty() {
            let count = io::BufRead::read_until(&mut &self.buffer[self.at..], b'\n', &mut bytes)?;
            if bytes.len() as u64 > self.longest_line {
                let limit = ByteSize(self.longest_line);
                let message = say![
                    "it is longer than the limit of {limit}, a quarter of the memory allowed";
                    "raise " Memory
                ];
                return Err(Error::out_of_memory(message).within(format_args!("line {number}")));
            }
            self.consume(count);
        }
        let is_ended = bytes.pop_if(|byte| *byte == b'\n').is_some();
        self.comments.offer(&bytes);
        let text = String::from_utf8(bytes)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
        Ok(Some(Line { number, column: 0, text, is_ended }))
    }

    /// Reads the next line that is not blank.
    pub fn full_line(&mut self) -> Result<Option<Line>> {
        self.skip_space()?;
        self.line()
    }
}

/// Returns what follows `prefix` in `text`, ignoring letter case.
pub(crate) fn after<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    text.split_at_checked(prefix.len())
        .filter(|(start, _)| start.eq_ignore_ascii_case(prefix))
        .map(|(_, rest)| rest)
}
