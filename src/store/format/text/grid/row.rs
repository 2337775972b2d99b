//! The fields of one row, and the cells that they stand for.

use crate::base::{Result, quote};
use crate::store::format::text::reader::Line;

pub(super) const SEPARATORS: [char; 4] = [';', ',', '\t', ' '];

pub(super) fn separator_of(row: &str) -> Option<char> {
    SEPARATORS.into_iter().find(|separator| row.contains(*separator))
}

pub(super) fn fields(row: &str, separator: char) -> impl Iterator<Item = &str> {
    let all = row.strip_suffix(separator).unwrap_or(row).split(separator).map(str::trim);
    all.filter(move |field| !(field.is_empty() && separator == ' ')).map(unquoted)
}

pub(super) fn unquoted(field: &str) -> &str {
    field.trim_matches(['"', '\''])
}

/// Returns the usual way to write a field, if it is a cell.
pub(super) fn symbol(field: &str) -> Option<&'static str> {
    Some(match field {
        "0" => "0",
        "1" => "1",
        "." => ".",
        "-" => "-",
        "_" => "_",
        "#" => "#",
        "*" => "*",
        "O" | "o" => "O",
        "X" | "x" => "X",
        _ if field.eq_ignore_ascii_case("false") => "False",
        _ if field.eq_ignore_ascii_case("true") => "True",
        // With no point or exponent, `01` could be two cells.
        _ if !field.contains(['.', ',', 'e', 'E']) => return None,
        _ => match field.replace(',', ".").parse() {
            Ok(0.0) => "0",
            Ok(1.0) => "1",
            _ => return None,
        },
    })
}

/// The symbols seen so far. A grid keeps to one for each state.
#[derive(Default)]
pub(super) struct Alphabet {
    dead: Option<&'static str>,
    alive: Option<&'static str>,
}

impl Alphabet {
    pub fn read_row(&mut self, line: &Line, has_index: bool, cells: &mut Vec<bool>) -> Result<()> {
        cells.clear();
        let row = line.trimmed();
        let mut push = |field| self.cell(line, field).map(|cell| cells.push(cell));
        match separator_of(row) {
            Some(separator) => fields(row, separator).skip(has_index.into()).try_for_each(push),
            // One cell may be a word, or a number such as 1.0.
            None if !row.starts_with('.') && symbol(unquoted(row)).is_some() => push(unquoted(row)),
            None => row.matches(|_| true).try_for_each(push),
        }
    }

    /// Returns whether the grid is drawn, and not written in numbers or words.
    pub fn is_picture(&self) -> bool {
        self.alive.is_some_and(|alive| family(alive) == Some(Family::Drawn))
    }

    pub fn has_dead(&self) -> bool {
        self.dead.is_some()
    }

    pub fn cell(&mut self, line: &Line, text: &str) -> Result<bool> {
        let Some(symbol) = symbol(text) else {
            let expected = "a cell (`#`, `O`, `*`, `X`, `.`, `-`, `_`, 0, 1, True or False)";
            return Err(line.error(text, format_args!("expected {expected}, but found {}", quote(text))));
        };
        let is_alive = is_alive(symbol);
        let (own, other) = if is_alive { (&mut self.alive, self.dead) } else { (&mut self.dead, self.alive) };
        let usual = *own.get_or_insert(symbol);
        let stranger = other.filter(|other| family(other).zip(family(symbol)).is_some_and(|(a, b)| a != b));
        match stranger.or((usual != symbol).then_some(usual)) {
            Some(clash) => {
                Err(line
                    .error(text, format_args!("{} does not go with the `{clash}` before it", quote(text))))
            }
            None => Ok(is_alive),
        }
    }
}

pub(super) fn is_alive(symbol: &str) -> bool {
    !matches!(symbol, "0" | "False" | "." | "-" | "_")
}

/// Symbols that go together.
#[derive(PartialEq)]
enum Family {
    Digits,
    Words,
    Drawn,
}

/// Returns the family of a symbol. A dash goes with any, since spreadsheets may show 0 as one.
fn family(symbol: &str) -> Option<Family> {
    match symbol {
        "0" | "1" => Some(Family::Digits),
        "False" | "True" => Some(Family::Words),
        "-" | "_" => None,
        _ => Some(Family::Drawn),
    }
}
