//! Text grids: a rectangle of `#`, `O` or `*` with `.`, or of 0 and 1.

use super::reader::{Line, Text, quote};
use super::survey::emit_row;
use crate::board::{Board, Context, PatternInfo};
use crate::error::Result;
use crate::geometry::{Edges, Size};
use crate::rows::for_each_block;
use crate::sparse::Emit;
use std::io::Write;

const SEPARATORS: [char; 4] = [';', ',', '\t', ' '];

/// Whether a line is words, rather than a row of cells with a slip in it.
pub(super) fn is_title(line: &str) -> bool {
    let start = || line.chars().take(200);
    let mut letters: Vec<_> = start().filter(|c| c.is_alphabetic() && !matches!(c, 'O' | 'o')).collect();
    let is_wordy = letters.len() >= start().filter(|c| "#.*01".contains(*c)).count()
        && 2 * letters.len() >= start().filter(|c| *c == 'O').count();
    letters.dedup();
    is_wordy && letters.len() >= 2
}

fn separator_of(row: &str) -> Option<char> {
    SEPARATORS.into_iter().find(|separator| row.contains(*separator))
}

fn fields(row: &str, separator: char) -> impl Iterator<Item = &str> {
    let all = row.strip_suffix(separator).unwrap_or(row).split(separator).map(str::trim);
    all.filter(move |field| !(field.is_empty() && separator == ' ')).map(|field| field.trim_matches('"'))
}

/// Whether a line of words above the first row is really a row with a word in it, such as `NaN,1,0`.
fn is_spoilt_row(title: &Line, first: &Line) -> bool {
    let Some(separator) = separator_of(first.trimmed()).filter(|_| title.number + 1 == first.number) else {
        return false;
    };
    let is_cell = |field| Alphabet::default().cell(title, field).is_ok();
    fields(title.trimmed(), separator).count() == fields(first.trimmed(), separator).count()
        && fields(title.trimmed(), separator).any(is_cell)
}

pub(super) fn parse(text: &mut Text, emit: Emit<'_>) -> Result<PatternInfo> {
    let size = read(text, emit)?;
    Ok(PatternInfo { size: Some(size), grid: Some((size, Edges::Dead)), ..PatternInfo::default() })
}

pub(super) fn read(text: &mut Text, emit: Emit<'_>) -> Result<Size> {
    let mut size = Size::default();
    let mut alphabet = Alphabet::default();
    let mut cells = Vec::new();
    let mut last = 0;
    let mut title = None;
    while let Some(line) = text.full_line()? {
        let row = line.trimmed();
        // Spreadsheets save an empty row as its separators.
        if row.chars().all(|c| SEPARATORS.contains(&c)) {
            continue;
        }
        if size.height == 0 && is_title(row) {
            title = Some(line);
            continue;
        }
        if let Some(spoilt) = title.take().filter(|title| is_spoilt_row(title, &line)) {
            alphabet.read_row(&spoilt, &mut cells)?;
        }
        if size.height > 0 && line.number > last + 1 {
            let advice = "for a pattern whose blank lines are rows, give `Input::format` cells";
            return Err(line.error(row, format_args!("a grid cannot go on after a blank line; {advice}")));
        }
        alphabet.read_row(&line, &mut cells)?;
        if size.height > 0 && cells.len() as u64 != size.width {
            let cause = format!("this row has {} cells, but the rows above have {}", cells.len(), size.width);
            let advice = if matches!(alphabet.alive, Some(b'O' | b'*')) {
                "; for a pattern with short rows, give `Input::format` cells"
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
        let Some(separator) = separator_of(row) else {
            // One cell may be a number such as 1.0.
            if row.starts_with(['0', '1']) && row[1..].starts_with('.') && row.parse::<f64>().is_ok() {
                cells.push(self.cell(line, row)?);
                return Ok(());
            }
            return row
                .matches(|_| true)
                .try_for_each(|cell| self.cell(line, cell).map(|cell| cells.push(cell)));
        };
        fields(row, separator).try_for_each(|field| self.cell(line, field).map(|cell| cells.push(cell)))
    }

    fn cell(&mut self, line: &Line, text: &str) -> Result<bool> {
        let symbol = match *text.as_bytes() {
            [symbol @ (b'.' | b'0' | b'#' | b'O' | b'o' | b'*' | b'1')] => symbol.to_ascii_uppercase(),
            // With no point or exponent, `01` could be two cells.
            _ if text.contains(['.', 'e', 'E']) && text.parse() == Ok(0.0) => b'0',
            _ if text.contains(['.', 'e', 'E']) && text.parse() == Ok(1.0) => b'1',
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
    context: &Context,
    out: &mut impl Write,
) -> Result<()> {
    /// The cells that are turned into text at a time.
    const PIECE: usize = 32 << 10;
    let mut piece = Vec::new();
    for_each_block(&*board.rows(context)?, 0..board.info.size.height, context.resources.kernel, |_, rows| {
        for row in rows.iter() {
            for left in (0..rows.width()).step_by(PIECE) {
                context.meter().check()?;
                piece.clear();
                for x in left..rows.width().min(left + PIECE) {
                    piece.extend(separator.filter(|_| x > 0));
                    piece.push(symbols[(row[x / 64] >> (x % 64) & 1) as usize ^ usize::from(blank)]);
                }
                out.write_all(&piece)?;
            }
            out.write_all(b"\n")?;
        }
        Ok(())
    })
}
