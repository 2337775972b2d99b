//! What a pattern's author wrote in it, which goes with it into any other format that has comments.

use std::io::{self, Write};

/// The most bytes of comments that are kept.
const MOST_BYTES: usize = 1 << 20;

const OMISSION: &[u8] = b"(Later comments are left out, since there is over a mebibyte of them.)";

#[derive(Clone, Copy, PartialEq)]
enum Topic {
    Name,
    Author,
    Other,
}

/// The comments of a pattern file. Each keeps its bytes, whatever their encoding.
#[derive(Default)]
pub(crate) struct Comments {
    lines: Vec<(Topic, Vec<u8>)>,
    bytes: usize,
}

impl Comments {
    /// Keeps a line if it is a comment, rather than cells or a setting.
    pub fn offer(&mut self, line: &[u8]) {
        let Some((topic, text)) = read(line.trim_ascii()) else { return };
        if self.bytes > MOST_BYTES {
            return;
        }
        self.bytes += size_of::<(Topic, Vec<u8>)>() + text.len();
        self.lines.push(if self.bytes > MOST_BYTES {
            (Topic::Other, OMISSION.into())
        } else {
            (topic, text.into())
        });
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// Returns whether there were too many comments to keep them all.
    pub fn is_cut(&self) -> bool {
        self.bytes > MOST_BYTES
    }

    /// Returns the text of each comment that is not blank.
    #[cfg(feature = "cli")]
    pub fn texts(&self) -> impl Iterator<Item = String> {
        let texts = self.lines.iter().map(|(_, text)| text.trim_ascii()).filter(|text| !text.is_empty());
        texts.map(|text| String::from_utf8_lossy(text).into())
    }

    /// Writes the comments as RLE and macrocell files have them.
    pub fn write_hashed(&self, out: &mut impl Write) -> io::Result<()> {
        self.write(["#N ", "#O ", "#C "], out)
    }

    /// Writes the comments as plaintext files have them.
    pub fn write_plain(&self, out: &mut impl Write) -> io::Result<()> {
        self.write(["!Name: ", "!Author: ", "!"], out)
    }

    fn write(&self, marks: [&str; 3], out: &mut impl Write) -> io::Result<()> {
        for (topic, text) in &self.lines {
            out.write_all([marks[*topic as usize].as_bytes(), text].concat().trim_ascii_end())?;
            out.write_all(b"\n")?;
        }
        Ok(())
    }
}

fn read(line: &[u8]) -> Option<(Topic, &[u8])> {
    let is_generation = |rest: &[u8]| rest.iter().all(u8::is_ascii_digit);
    let starts = |prefix: &str| {
        line.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix.as_bytes()))
    };
    match line {
        [b'!', ..] if starts("!Name:") => Some((Topic::Name, line[6..].trim_ascii_start())),
        [b'!', ..] if starts("!Author:") => Some((Topic::Author, line[8..].trim_ascii_start())),
        [b'!', ..] if line.strip_prefix(b"!Generation ").is_some_and(is_generation) => None,
        [b'!', text @ ..] => Some((Topic::Other, text)),
        [b'#', ..] if starts("#CXRLE") || starts("#Life 1.0") => None,
        // Alone, `#N` is Life 1.05's way to say that the rule is Life.
        [b'#', b'N'] | [b'#', b'P' | b'p' | b'R' | b'r' | b'G'] => None,
        [b'#', b'P' | b'p' | b'R' | b'r' | b'G', next, ..] if !next.is_ascii_alphabetic() => None,
        [b'#', b'N', b' ' | b'\t', text @ ..] => Some((Topic::Name, text.trim_ascii_start())),
        [b'#', b'O', b' ' | b'\t', text @ ..] => Some((Topic::Author, text.trim_ascii_start())),
        [b'#', b'C' | b'c' | b'D'] => Some((Topic::Other, b"")),
        [b'#', b'C' | b'c' | b'D', b' ', text @ ..] | [b'#', b' ', text @ ..] => Some((Topic::Other, text)),
        [b'#', text @ ..] => Some((Topic::Other, text)),
        _ => None,
    }
}
