//! Reading a CSV file, which may have been through a spreadsheet.

use crate::options::is_pipe;
use csv::ByteRecord;
use rowlife::internal::decode_text;
use rowlife::{Error, Result};
use std::fmt::Display;
use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

/// It is read a row at a time.
pub struct Table {
    name: String,
    reader: csv::Reader<Box<dyn Read>>,
    titles: Vec<String>,
    row: ByteRecord,
}

impl Table {
    pub fn open(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        if is_pipe(path) {
            return Self::new(name, io::stdin());
        }
        let file = File::open(path).map_err(|cause| Error::data(format!("{name}: {cause}")))?;
        Self::new(name, file)
    }

    /// Reads the titles.
    pub fn new(name: String, file: impl Read + Send + 'static) -> Result<Self> {
        let reader = reader_of(file).map_err(|cause| Error::data(format!("{name}: {cause}")))?;
        let mut table = Self { name, reader, titles: Vec::new(), row: ByteRecord::new() };
        table.next_row()?;
        table.titles = (0..table.row.len()).map(|column| table.text(column)).collect();
        Ok(table)
    }

    pub fn find(&self, title: &str) -> Option<usize> {
        self.titles.iter().position(|own| own.eq_ignore_ascii_case(title))
    }

    /// A column that must be there, as it is in a file from `maker`.
    pub fn column(&self, title: &str, maker: &str) -> Result<usize> {
        self.find(title)
            .ok_or_else(|| self.fault(format!("line 1 has no column `{title}`; is it a file from {maker}?")))
    }

    /// Moves to the next row that is not blank, and says whether there was one.
    pub fn next_row(&mut self) -> Result<bool> {
        while self.reader.read_byte_record(&mut self.row).map_err(|cause| self.fault(cause))? {
            if self.row.iter().any(|field| !field.trim_ascii().is_empty()) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn text(&self, column: usize) -> String {
        String::from_utf8_lossy(self.row.get(column).unwrap_or_default()).trim().into()
    }

    /// It is finite, and not negative.
    pub fn number(&self, column: usize) -> Result<f64> {
        let text = self.text(column);
        let fields = self.titles.len();
        let number = text.parse::<f64>().or_else(|_| text.replace(',', ".").parse()).ok();
        let sound = number.filter(|number| number.is_finite() && *number >= 0.0 && self.row.len() == fields);
        sound.ok_or_else(|| self.unexpected(column, format!("{fields} fields with a number here")))
    }

    /// Of a column that may be missing, or a field that may be empty.
    pub fn optional_number(&self, column: Option<usize>) -> Result<Option<f64>> {
        column.filter(|column| !self.text(*column).is_empty()).map(|column| self.number(column)).transpose()
    }

    pub fn unexpected(&self, column: usize, expected: impl Display) -> Error {
        let line = self.row.position().map_or(0, csv::Position::line);
        let found = self.text(column);
        self.fault(format!("line {line}, column {}: expected {expected}, but found `{found}`", column + 1))
    }

    pub fn fault(&self, cause: impl Display) -> Error {
        Error::data(format!("{}: {cause}", self.name))
    }
}

fn reader_of(file: impl Read + Send + 'static) -> io::Result<csv::Reader<Box<dyn Read>>> {
    let mut text = decode_text(file)?;
    let mut head = Vec::new();
    text.by_ref().take(1 << 16).read_to_end(&mut head)?;
    let separator = head.iter().copied().find(|byte| b",;\t".contains(byte)).unwrap_or(b',');
    let whole: Box<dyn Read> = Box::new(Cursor::new(head).chain(text));
    Ok(csv::ReaderBuilder::new().delimiter(separator).flexible(true).has_headers(false).from_reader(whole))
}
