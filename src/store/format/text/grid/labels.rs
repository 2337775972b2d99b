//! The names and numbers that pandas, R and spreadsheets put above a table's columns and beside its rows.

use super::row::{fields, separator_of, symbol};
use crate::base::Result;
use crate::store::format::text::classify::is_title;
use crate::store::format::text::reader::{Line, Text};

/// The number of consecutive numbers that must be labels. Three cannot all be cells.
const TELLING: usize = 3;

/// The most lines that are looked through for the first rows.
const MOST_LINES: usize = 100;

/// Returns whether a line above the first row is words or the numbers of the columns.
pub(super) fn is_heading(row: &str, has_index: bool) -> bool {
    let Some(separator) = separator_of(row) else { return is_title(row) && symbol(row).is_none() };
    let mut own = fields(row, separator).skip(has_index.into()).peekable();
    let is_cells = own.peek().is_some() && own.all(|field| symbol(field).is_some());
    is_numbering(row, separator, has_index)
        || !is_cells && (is_title(row) || has_index && has_blank_corner(row, separator))
}

/// Returns whether a heading just above the first row is really a row with a word in it, such as `NaN,1,0`.
pub(super) fn is_spoilt_row(heading: &Line, first: &Line, has_index: bool) -> bool {
    let Some(separator) = separator_of(first.trimmed()).filter(|_| heading.number + 1 == first.number) else {
        return false;
    };
    let own = || fields(heading.trimmed(), separator);
    own().count() == fields(first.trimmed(), separator).count()
        // Columns are often named x and y.
        && own().skip(has_index.into()).any(|field| symbol(field).is_some_and(|symbol| symbol != "X"))
        && !is_numbering(heading.trimmed(), separator, has_index)
}

/// Returns whether the first column of a table labels its rows.
pub(super) fn has_index(text: &mut Text) -> Result<bool> {
    let mut labels: Vec<String> = Vec::new();
    let mut is_corner_blank = false;
    for _ in 0..MOST_LINES {
        let Some(line) = text.full_line()? else { break };
        let row = line.trimmed();
        let separator = separator_of(row);
        match separator.and_then(|separator| label_of(row, separator)) {
            Some(label) => labels.push(label.into()),
            None if labels.is_empty() && (separator.is_some() || is_title(row)) => {
                is_corner_blank = separator.is_some_and(|separator| has_blank_corner(row, separator));
            }
            None => break,
        }
        if labels.len() == TELLING {
            break;
        }
    }
    let are_counted = counts_up(labels.iter().map(String::as_str)).is_some();
    let are_names = !labels.is_empty() && labels.iter().all(|label| symbol(label).is_none());
    Ok(are_counted && labels.len() == TELLING || is_corner_blank && (are_counted || are_names))
}

/// Returns the first field of a row whose others are cells.
fn label_of(row: &str, separator: char) -> Option<&str> {
    let mut all = fields(row, separator).peekable();
    let label = all.next().filter(|label| !label.is_empty())?;
    (all.peek().is_some() && all.all(|field| symbol(field).is_some())).then_some(label)
}

fn has_blank_corner(row: &str, separator: char) -> bool {
    let mut all = fields(row, separator);
    all.next() == Some("") && all.any(|field| !field.is_empty())
}

fn is_numbering(row: &str, separator: char, has_index: bool) -> bool {
    let Some((second, last)) = counts_up(fields(row, separator).skip(1)) else { return false };
    second <= 2.0 && (last > 1.0 || has_index && has_blank_corner(row, separator))
}

/// Returns the first and the last of `fields` as numbers, if each is one more than the one before.
fn counts_up<'a>(fields: impl Iterator<Item = &'a str>) -> Option<(f64, f64)> {
    let mut numbers = fields.map(|field| field.replace(',', ".").parse::<f64>().ok());
    let first = numbers.next()??;
    let last = numbers.try_fold(first, |last, next| next.filter(|next| *next == last + 1.0))?;
    Some((first, last))
}
