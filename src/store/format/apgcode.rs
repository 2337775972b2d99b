//! The apgcode of an object, such as `xq4_153`: a prefix, and its cells in the extended Wechsler format.
//!
//! The cells are cut into strips of five rows. A digit is one column of a strip, with the top cell as its lowest
//! bit. `w`, `x` and `y` stand for runs of empty columns, and `z` starts the next strip.

use crate::base::{Error, Point, Region, Result};
use crate::step::sparse::SpanList;
use crate::store::board::{Pattern, PatternInfo};
use std::sync::Arc;

const DIGITS: &[u8; 36] = b"0123456789abcdefghijklmnopqrstuvwxyz";
const STRIP_ROWS: usize = 5;

/// The shortest and the longest run of empty columns that `y` and one digit can stand for.
const SHORTEST_RUN: usize = 4;
const LONGEST_RUN: usize = SHORTEST_RUN + DIGITS.len() - 1;

/// Returns the part of an apgcode after its prefix, for cells in any order and place.
pub(crate) fn encode(cells: &[Point]) -> String {
    let bounds = Region::around(cells);
    let width = bounds.size.width as usize;
    let mut columns = vec![0; width * (bounds.size.height as usize).div_ceil(STRIP_ROWS)];
    for Point { x, y } in cells.iter().map(|cell| cell.minus(bounds.corner())) {
        columns[y as usize / STRIP_ROWS * width + x as usize] |= 1 << (y as usize % STRIP_ROWS);
    }
    columns.chunks(width.max(1)).map(encode_strip).collect::<Vec<_>>().join("z")
}

fn encode_strip(columns: &[u8]) -> String {
    let mut text = String::new();
    let mut next = 0;
    for (x, column) in columns.iter().enumerate().filter(|(_, column)| **column != 0) {
        push_gap(&mut text, x - next);
        text.push(DIGITS[usize::from(*column)].into());
        next = x + 1;
    }
    text
}

fn push_gap(text: &mut String, mut columns: usize) {
    while columns >= SHORTEST_RUN {
        let run = columns.min(LONGEST_RUN);
        text.extend(['y', DIGITS[run - SHORTEST_RUN].into()]);
        columns -= run;
    }
    text.push_str(["", "0", "w", "x"][columns]);
}

/// Returns whether a text starts as an apgcode does.
pub(crate) fn is_apgcode(text: &str) -> bool {
    body(split_rule(text).0).is_some()
}

/// Splits an apgcode from the rule that follows it in Catagolue's addresses, as in `xq4_153/b36s23`. The whole address
/// may be given.
pub(crate) fn split_rule(text: &str) -> (&str, Option<&str>) {
    let in_address =
        text.split_once("/object/").filter(|(site, _)| site.contains("catagolue") && !site.contains(' '));
    let text = in_address.map_or(text, |(_, rest)| rest).trim_end_matches('/');
    text.split_once('/').map_or((text, None), |(code, rule)| (code, Some(rule)))
}

/// Returns the part of an apgcode after its prefix, if `text` has a prefix.
fn body(text: &str) -> Option<&str> {
    let (prefix, body) = text.split_once('_')?;
    let number = ["xs", "xp", "xq"].into_iter().find_map(|kind| prefix.strip_prefix(kind))?;
    (!number.is_empty() && number.bytes().all(|digit| digit.is_ascii_digit())).then_some(body)
}

/// Returns the live cells of an apgcode, column by column.
pub(crate) fn decode(code: &str) -> Result<Vec<Point>> {
    let fault = |cause: &str| Error::usage(format!("`{code}` is not an apgcode, such as xq4_153: {cause}"));
    let body = body(code).ok_or_else(|| fault("it must start with xs, xp or xq, a number, and _"))?;
    let mut digits = body.bytes().map(|byte| DIGITS.iter().position(|digit| *digit == byte));
    let mut cells = Vec::new();
    let mut at = Point::ZERO;
    while let Some(digit) = digits.next() {
        let digit = digit.ok_or_else(|| fault("only digits and small letters may follow the _"))?;
        match DIGITS[digit] {
            b'w' => at.x += 2,
            b'x' => at.x += 3,
            b'y' => {
                let more =
                    digits.next().flatten().ok_or_else(|| fault("a digit or a letter must follow y"))?;
                at.x += (SHORTEST_RUN + more) as i64;
            }
            b'z' => at = Point::new(0, at.y + STRIP_ROWS as i64),
            _ => {
                cells
                    .extend(crate::base::bits::ones(digit as u64).map(|y| Point::new(at.x, at.y + y as i64)));
                at.x += 1;
            }
        }
    }
    if cells.is_empty() { Err(fault("it has no live cell")) } else { Ok(cells) }
}

pub(crate) fn read(code: &str) -> Result<Pattern> {
    let mut spans = SpanList::default();
    let cells = decode(code)?;
    cells.iter().for_each(|cell| spans.push(cell.y, cell.x..cell.x + 1));
    let bounds = Region::around(&cells);
    Ok(Pattern { info: PatternInfo::default(), spans: Arc::new(spans.sorted()), bounds })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_length_of_gap_has_its_own_spelling() {
        let gaps = [(0, ""), (1, "0"), (2, "w"), (3, "x"), (4, "y0"), (39, "yz"), (40, "yz0"), (43, "yzy0")];
        for (gap, text) in gaps {
            assert_eq!(encode(&[Point::ZERO, Point::new(gap + 1, 0)]), format!("1{text}1"));
            assert_eq!(decode(&format!("xs2_1{text}1")).unwrap(), [Point::ZERO, Point::new(gap + 1, 0)]);
        }
    }

    #[test]
    fn an_empty_strip_is_kept() {
        let cells = [(0, 0), (0, 4), (1, 11)].map(|(x, y)| Point::new(x, y));
        assert_eq!(encode(&cells), "hzz02");
        assert_eq!(decode("xs3_hzz02").unwrap(), cells);
    }
}
