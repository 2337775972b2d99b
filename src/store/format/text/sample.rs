//! The start of a text file, from which its format is told.

use super::classify::{is_comment, is_moves, is_title};
use super::reader::Text;
use crate::base::{Error, Result};

/// The number of lines in a sample: enough for a puzzle's table with one entry to a line.
const SAMPLE_LINES: usize = 600;

/// The starts of the first lines of a text, of which there is at least one.
pub(crate) struct Sample(Vec<String>);

impl Sample {
    pub fn of(text: &mut Text) -> Result<Self> {
        let mut lines = Vec::new();
        // Comments can be many, so only the other lines count towards the sample.
        let mut sampled = 0;
        let mut comments = 0;
        text.skip_space()?;
        while sampled < SAMPLE_LINES && comments < 100_000 && !text.available()?.is_empty() {
            let ahead = text.available()?;
            if ahead.len() > 4096 && !ahead[..4096].contains(&b'\n') && !ahead.starts_with(b"#C") {
                lines.push(String::from_utf8_lossy(&ahead[..4096]).trim().into());
                break;
            }
            let line = text.line()?.map(|line| line.text).unwrap_or_default();
            let line: String = line.trim().chars().take(4096).collect();
            let is_comment = is_comment(&line);
            if is_comment {
                comments += 1;
            } else {
                sampled += 1;
            }
            if !is_comment || comments <= SAMPLE_LINES {
                lines.push(line);
            }
        }
        if lines.is_empty() { Err(Error::data("it is empty")) } else { Ok(Self(lines)) }
    }

    pub fn first_line(&self) -> &str {
        &self.0[0]
    }

    pub fn lines(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    /// Returns the lines that are neither blank nor comments.
    pub fn data(&self) -> impl Iterator<Item = &str> {
        self.lines().filter(|line| !line.is_empty() && !is_comment(line))
    }

    /// Returns the lines of data that are not titles.
    pub fn rows(&self) -> impl Iterator<Item = &str> {
        self.data().filter(|line| !is_title(line))
    }

    pub fn first_row(&self) -> Option<&str> {
        self.rows().next()
    }

    /// Returns whether there is a first row, and it has only these symbols.
    pub fn is_made_of(&self, symbols: &str) -> bool {
        self.first_row().is_some_and(|row| row.chars().all(|c| symbols.contains(c)))
    }

    /// Returns whether the first row, if there is one, is drawn as in plaintext.
    pub fn is_drawn(&self) -> bool {
        self.first_row().is_none() || self.is_made_of(".Oo*Xx")
    }

    /// Returns whether the data start with dblife's line of moves, which no other format has.
    pub fn starts_with_moves(&self) -> bool {
        self.data().next().is_some_and(is_moves)
    }
}
