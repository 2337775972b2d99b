//! Text grids: a rectangle of `#`, `O` or `*` with `.`, or of 0 and 1.

use super::Board;
use super::pattern::{Facts, emit_row};
use super::text::{Line, Text, quote};
use crate::error::Result;
use crate::rows::{Edges, Emit, Size, for_each_block};
use crate::storage::Storage;
use std::io::Write;

/// Whether a line is words, rather than a row of cells with a slip in it.
pub(super) fn is_title(line: &str) -> bool {
    let mut letters: Vec<_> =
        line.chars().take(200).filter(|c| c.is_alphabetic() && !matches!(c, 'O' | 'o')).collect();
    let is_wordy = 4 * letters.len()
        >= line.chars().take(200).filter(|c| c.is_alphanumeric() || "#.*".contains(*c)).count();
    letters.dedup();
    is_wordy && letters.len() >= 2
}

pub(super) fn parse(text: &mut Text, emit: Emit<'_>) -> Result<Facts> {
    let size = read(text, emit)?;
    Ok(Facts { size: Some(size), grid: Some((size, Edges::Dead)), ..Facts::default() })
}

pub(super) fn read(text: &mut Text, emit: Emit<'_>) -> Result<Size> {
    let (mut size, mut alphabet, mut cells, mut last) = (Size::default(), Alphabet::default(), Vec::new(), 0);
    while let Some(line) = text.full_line()? {
        let row = line.trimmed();
        if size.height == 0 && is_title(row) {
            continue;
        }
        if size.height > 0 && line.number > last + 1 {
            return Err(line.error(row, "a grid cannot go on after a blank line; for a pattern whose blank lines are rows, give --from cells"));
        }
        alphabet.read_row(&line, &mut cells)?;
        if size.height > 0 && cells.len() as u64 != size.width {
            let cause = format!("this row has {} cells, but the rows above have {}", cells.len(), size.width);
            let advice = if matches!(alphabet.alive, Some(b'O' | b'*')) {
                "; for a pattern with short rows, give --from cells"
            } else {
                ""
            };
            return Err(line.error(&row[row.len()..], cause + advice));
        }
        emit_row(size.height as i64, 0, &cells, emit)?;
        (size, last) = (Size::new(cells.len() as u64, size.height + 1), line.number);
    }
    if size.is_empty() { Err(text.error("there is no grid of cells")) } else { Ok(size) }
}

/// The symbols seen so far. A grid keeps to one for each state.
#[derive(Default)]
struct Alphabet {
    dead: Option<u8>,
    alive: Option<u8>,
}

impl Alphabet {
    fn read_row(&mut self, line: &Line, cells: &mut Vec<bool>) -> Result<()> {
        cells.clear();
        let row = line.trimmed();
        let Some(separator) = [';', ',', '\t', ' '].into_iter().find(|separator| row.contains(*separator))
        else {
            // One cell may be a number such as 1.0.
            if row.starts_with(['0', '1']) && row[1..].starts_with('.') && row.parse::<f64>().is_ok() {
                cells.push(self.cell(line, row)?);
                return Ok(());
            }
            return row
                .matches(|_| true)
                .try_for_each(|cell| self.cell(line, cell).map(|cell| cells.push(cell)));
        };
        for field in row.strip_suffix(separator).unwrap_or(row).split(separator).map(str::trim) {
            if !(field.is_empty() && separator == ' ') {
                cells.push(self.cell(line, field.trim_matches('"'))?);
            }
        }
        Ok(())
    }

    fn cell(&mut self, line: &Line, text: &str) -> Result<bool> {
        let symbol = match *text.as_bytes() {
            [symbol @ (b'.' | b'0' | b'#' | b'O' | b'o' | b'*' | b'1')] => symbol.to_ascii_uppercase(),
            // Without its point, `01` could be two cells.
            _ if text.contains('.') && text.parse() == Ok(0.0) => b'0',
            _ if text.contains('.') && text.parse() == Ok(1.0) => b'1',
            _ => {
                return Err(line.error(
                    text,
                    format_args!("expected a cell (`#`, `O`, `*`, `.`, 0 or 1), but found {}", quote(text)),
                ));
            }
        };
        let is_alive = !matches!(symbol, b'.' | b'0');
        let usual = *if is_alive { &mut self.alive } else { &mut self.dead }.get_or_insert(symbol);
        let other = if is_alive { self.dead } else { self.alive }
            .filter(|other| other.is_ascii_digit() != symbol.is_ascii_digit());
        match other.or((usual != symbol).then_some(usual)) {
            Some(clash) => Err(line.error(
                text,
                format_args!("{} does not go with the `{}` before it", quote(text), char::from(clash)),
            )),
            None => Ok(is_alive),
        }
    }
}

/// Writes every cell as one of `symbols`, the first for those that match `blank`.
pub(super) fn write(
    board: &Board,
    symbols: [u8; 2],
    blank: bool,
    separator: Option<u8>,
    storage: &Storage,
    out: &mut impl Write,
) -> Result<()> {
    let mut line = Vec::new();
    for_each_block(&*board.rows(storage)?, 0..board.state.size.height, |_, rows| {
        storage.meter.check()?;
        for row in rows.iter() {
            line.clear();
            for x in 0..rows.width() {
                line.extend(separator.filter(|_| x > 0));
                line.push(symbols[(row[x / 64] >> (x % 64) & 1) as usize ^ usize::from(blank)]);
            }
            line.push(b'\n');
            out.write_all(&line)?;
        }
        Ok(())
    })
}
