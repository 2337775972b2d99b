//! Reading a CSV file, which may have been through a spreadsheet.

use crate::cli::options::is_pipe;
use crate::cli::print::tell;
use crate::store::format::decode_text;
use crate::{Error, Result};
use csv::ByteRecord;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

const SEPARATORS: [char; 3] = [',', ';', '\t'];

/// The columns of which the row of titles must have one.
const KNOWN_TITLES: [&str; 2] = ["generation", "k"];

/// The bytes at the start of a file in which the row of titles is looked for.
const HEAD: u64 = 64 << 10;

/// A CSV file that is read a row at a time.
pub struct CsvTable {
    name: String,
    reader: csv::Reader<Box<dyn Read>>,
    /// Whether the fields are not separated by commas, so that a comma in a number is its decimal point.
    has_decimal_commas: bool,
    titles: Vec<String>,
    row: ByteRecord,
}

impl CsvTable {
    pub fn open(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        if is_pipe(path) {
            return Self::new(name, io::stdin());
        }
        let file = File::open(path).map_err(|cause| Error::data(format!("{name}: {cause}")))?;
        Self::new(name, file)
    }

    /// Opens a table, and reads its row of titles.
    pub fn new(name: String, file: impl Read + Send + 'static) -> Result<Self> {
        let (head, rest) = split_head(file).map_err(|cause| Error::data(format!("{name}: {cause}")))?;
        let text = String::from_utf8_lossy(&head).into_owned();
        let is_known = |title: &str| {
            KNOWN_TITLES.iter().any(|known| title.trim_matches([' ', '"']).eq_ignore_ascii_case(known))
        };
        let lines =
            || text.split(['\n', '\r']).filter(|line| !line.trim_matches([',', ';', '\t', ' ']).is_empty());
        let above = lines().position(|line| line.split(SEPARATORS).any(is_known)).unwrap_or(0);
        let separator = lines().nth(above).and_then(|line| line.matches(SEPARATORS).next()).unwrap_or(",");
        // Excel's `sep=;` says only what the titles show.
        if let Some(title) =
            lines().take(above).find(|line| !line.trim_start_matches('"').starts_with("sep="))
        {
            tell(format_args!(
                "note: {name}: what is above the columns' names is left out, from `{title:.32}`"
            ));
        }
        let whole: Box<dyn Read> = Box::new(Cursor::new(head).chain(rest));
        let mut builder = csv::ReaderBuilder::new();
        let reader =
            builder.delimiter(separator.as_bytes()[0]).flexible(true).has_headers(false).from_reader(whole);
        let has_decimal_commas = separator != ",";
        let mut table = Self { name, reader, has_decimal_commas, titles: Vec::new(), row: ByteRecord::new() };
        while table.next_row()? {
            table.titles = (0..table.row.len()).map(|column| table.text(column)).collect();
            if above == 0 || table.titles.iter().any(|title| is_known(title)) {
                break;
            }
        }
        Ok(table)
    }

    pub fn find(&self, title: &str) -> Option<usize> {
        self.titles.iter().position(|own| own.eq_ignore_ascii_case(title))
    }

    /// Finds a column that must be there, as it is in a file from `maker`.
    pub fn column(&self, title: &str, maker: &str) -> Result<usize> {
        self.find(title)
            .ok_or_else(|| self.fault(format!("it has no column `{title}`; is it a file from {maker}?")))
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

    /// Reads a number, which must be finite and not negative.
    pub fn number(&self, column: usize) -> Result<f64> {
        let fields = self.titles.len();
        let text =
            if self.has_decimal_commas { self.text(column).replace(',', ".") } else { self.text(column) };
        let sound = text
            .parse()
            .ok()
            .filter(|number: &f64| number.is_finite() && *number >= 0.0 && self.row.len() == fields);
        sound.ok_or_else(|| self.unexpected(column, format!("{fields} fields with a plain number here")))
    }

    /// Reads a count. It refuses `2.000` and `2,000`, which are two thousand in one country and two in another.
    pub fn count(&self, column: usize) -> Result<f64> {
        if self.text(column).rsplit_once(['.', ',']).is_some_and(|(_, digits)| digits.len() == 3) {
            return Err(self.unexpected(column, "a count with no separator between its thousands"));
        }
        self.number(column)
    }

    /// Reads a number from a column that may be missing, or from a field that may be empty.
    pub fn optional_number(&self, column: Option<usize>) -> Result<Option<f64>> {
        column.filter(|column| !self.text(*column).is_empty()).map(|column| self.number(column)).transpose()
    }

    pub fn unexpected(&self, column: usize, expected: impl Display) -> Error {
        let line = self.row.position().map_or(0, csv::Position::line);
        let found = self.text(column);
        self.fault(format!("line {line}, column {}: expected {expected}, but found `{found}`", column + 1))
    }

    /// Returns the error for a table none of whose points can be drawn.
    pub fn nothing_to_show(&self) -> Error {
        self.fault("it has no points that these axes can show")
    }

    pub fn fault(&self, cause: impl Display) -> Error {
        Error::data(format!("{}: {cause}", self.name))
    }
}

/// Returns the start of a file's text, and a reader of the rest.
fn split_head(file: impl Read + Send + 'static) -> io::Result<(Vec<u8>, impl Read)> {
    let mut text = decode_text(file)?;
    let mut head = Vec::new();
    text.by_ref().take(HEAD).read_to_end(&mut head)?;
    Ok((head, text))
}
