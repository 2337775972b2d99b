//! Run-length encoding, Golly's usual format.

use super::comments::Comments;
use super::golly::Translation;
use super::grid::is_title;
use super::reader::{Line, Text, after, quote};
use crate::board::{Board, Context, PatternInfo};
use crate::error::Result;
use crate::geometry::{FURTHEST_PLACEMENT, Point, Size};
use crate::sparse::Emit;
use std::io::Write;

/// Whether a line is `x = …`.
pub(super) fn is_header(line: &str) -> bool {
    after(line, "x").is_some_and(|rest| rest.trim_start().starts_with('='))
}

/// Whether a line holds nothing but runs, up to any `!`.
pub(super) fn is_data(line: &str) -> bool {
    line.split('!')
        .next()
        .is_some_and(|runs| runs.bytes().all(|byte| b"0123456789bBoO.A$ \t".contains(&byte)))
}

pub(super) fn parse(text: &mut Text, emit: Emit<'_>) -> Result<PatternInfo> {
    let mut info = PatternInfo::default();
    let mut title = None;
    while text.skip_space()?.is_some() {
        let ahead = text.available()?;
        let start = String::from_utf8_lossy(&ahead[..ahead.len().min(200)]);
        let start = start.lines().next().unwrap_or_default();
        // The header may be the last thing in the buffer.
        let is_header = info.size.is_none()
            && start.starts_with(['x', 'X'])
            && (start.trim_end().len() == 1 || is_header(start));
        let is_title = info.size.is_none() && !is_data(start) && !start.contains('$') && is_title(start);
        if !(start.starts_with('#') || is_header || is_title) {
            break;
        }
        let Some(line) = text.line()? else { break };
        if line.trimmed().starts_with('#') {
            read_comment(&line, &mut info)?;
        } else if is_header {
            read_header(&line, &mut info)?;
        } else {
            title.get_or_insert(line);
        }
    }
    if let Some(line) = title.filter(|_| info.size.is_none()) {
        return Err(line.error(line.trimmed(), "expected `x = …`, a comment or runs of cells"));
    }
    if info.size.is_none() && text.skip_space()?.is_none() {
        return Err(text.error("there is no header and no cell"));
    }
    read_runs(text, emit)?;
    Ok(info.over_background())
}

fn read_comment(line: &Line, info: &mut PatternInfo) -> Result<()> {
    if let Some(fields) = after(line.trimmed(), "#CXRLE") {
        let value = |name: &str| {
            let start = fields.to_ascii_lowercase().find(name)?;
            fields[start + name.len()..].trim_start().strip_prefix('=').map(str::trim_start)
        };
        if let Some(position) = value("pos") {
            let (x, y) = position.split_once(',').ok_or_else(|| line.error(position, "expected Pos=X,Y"))?;
            let y = y.split_whitespace().next().unwrap_or(y);
            info.position = Some(Point::new(
                line.number(x.trim(), FURTHEST_PLACEMENT)?,
                line.number(y, FURTHEST_PLACEMENT)?,
            ));
        }
        if let Some(generation) = value("gen") {
            info.read_generation(line, generation.split_whitespace().next().unwrap_or(generation))?;
        }
    } else if let Some(rule) = after(line.trimmed(), "#r ") {
        // `#R` with two numbers is a position, which Golly ignores.
        if line.trimmed().starts_with("#r") && !rule.trim().contains(' ')
            || rule.contains('/') && !rule.trim().contains(' ')
        {
            info.read_rule(line, rule)?;
        }
    }
    Ok(())
}

fn read_header(line: &Line, info: &mut PatternInfo) -> Result<()> {
    let mut rest = line.trimmed();
    let mut sides = [0, 0];
    while !rest.is_empty() {
        let (name, value) =
            rest.split_once('=').ok_or_else(|| line.error(rest, "expected `x = …, y = …, rule = …`"))?;
        let value = value.trim_start();
        let (number, after) = value.split_at(value.find([',', ' ', '\t']).unwrap_or(value.len()));
        match &*name.trim().to_ascii_lowercase() {
            "x" => sides[0] = line.number(number, FURTHEST_PLACEMENT)?,
            "y" => sides[1] = line.number(number, FURTHEST_PLACEMENT)?,
            "rule" => {
                info.read_rule(line, value.trim_end_matches(','))?;
                break;
            }
            _ => {
                return Err(
                    line.error(rest, format_args!("expected x, y or rule, but found {}", quote(name.trim())))
                );
            }
        }
        rest = after.trim_start_matches([',', ' ', '\t']);
    }
    info.size = Some(Size::new(sides[0].max(0) as u64, sides[1].max(0) as u64));
    Ok(())
}

fn read_runs(text: &mut Text, emit: Emit<'_>) -> Result<()> {
    let mut pen = Pen::default();
    loop {
        let bytes = text.available()?;
        let is_end = bytes.is_empty();
        let (used, fault) = pen.draw(bytes, emit)?;
        let next = bytes.get(used).copied();
        text.consume(used);
        if let Some(fault) = fault {
            return Err(text.error(fault));
        }
        match next {
            None if !is_end => {}
            Some(b'\n' | 0x0C) => text.consume(1),
            Some(b'#') => drop(text.line()?),
            None | Some(b'!') if pen.count.is_some() => {
                return Err(text.error("a count has no cell after it; the file may be cut short"));
            }
            None | Some(b'!') => return text.finish(),
            Some(b'C'..=b'X') => {
                let found = text.quote_next();
                return Err(
                    text.error(format_args!("{found} is a cell of a pattern with more than two states"))
                );
            }
            Some(_) => {
                let found = text.quote_next();
                return Err(
                    text.error(format_args!("expected a count, `b`, `o`, `$` or `!`, but found {found}"))
                );
            }
        }
    }
}

/// Where the next run starts, and what has been read so far.
#[derive(Default)]
struct Pen {
    x: i64,
    y: i64,
    count: Option<i64>,
    /// `B` and `O` are `b` and `o` in capitals, unless `.` or `A` shows that they are further states.
    has_capitals: bool,
    has_states: bool,
}

impl Pen {
    /// Reads runs up to the first byte that is no part of one. It returns the bytes used, and any fault in the next.
    fn draw(&mut self, bytes: &[u8], emit: Emit<'_>) -> Result<(usize, Option<&'static str>)> {
        for (used, &byte) in bytes.iter().enumerate() {
            match byte {
                b'0'..=b'9' => {
                    let digit = i64::from(byte - b'0');
                    self.count = Some(self.count.unwrap_or(0).saturating_mul(10).saturating_add(digit));
                }
                b' ' | b'\t' => {}
                b'b' | b'o' | b'$' | b'B' | b'O' | b'.' | b'A' | b'x' | b'y' | b'z' => {
                    let run = self.count.take().unwrap_or(1);
                    if let Some(fault) = self.check(run, byte) {
                        return Ok((used, Some(fault)));
                    }
                    if !matches!(byte, b'b' | b'B' | b'.' | b'$') {
                        emit(self.y, self.x..self.x + run)?;
                    }
                    (self.x, self.y) = if byte == b'$' { (0, self.y + run) } else { (self.x + run, self.y) };
                }
                _ => return Ok((used, None)),
            }
        }
        Ok((bytes.len(), None))
    }

    fn check(&mut self, run: i64, tag: u8) -> Option<&'static str> {
        self.has_capitals |= matches!(tag, b'B' | b'O');
        self.has_states |= matches!(tag, b'.' | b'A');
        let from = if tag == b'$' { self.y } else { self.x };
        if run == 0 {
            Some("a count cannot be 0")
        } else if run > FURTHEST_PLACEMENT - from {
            Some("this count takes the pattern beyond the limit of 2^61 cells a side")
        } else if self.has_capitals && self.has_states {
            Some("the pattern has more than two states")
        } else {
            None
        }
    }
}

pub(super) fn write(
    board: &Board,
    comments: &Comments,
    context: &Context,
    out: &mut impl Write,
) -> Result<()> {
    let Translation { rule, corner: Point { x: left, y: top }, blank } = Translation::of(board)?;
    let size = board.info.size;
    let generation = board.info.generation;
    if size.width.max(size.height).max(left.unsigned_abs()).max(top.unsigned_abs())
        > FURTHEST_PLACEMENT as u64
    {
        return Err(crate::Error::refused(
            "the pattern reaches beyond the limit of 2^61 cells for RLE; keep it as .mc",
        ));
    }
    let generation = if generation == 0 { String::new() } else { format!(" Gen={generation}") };
    // Golly looks for this only at the very top.
    writeln!(out, "#CXRLE Pos={left},{top}{generation}")?;
    comments.write_hashed(out)?;
    writeln!(out, "x = {}, y = {}, rule = {rule}", size.width, size.height)?;
    let mut x = 0;
    let mut y = 0;
    let mut column = 0;
    let mut put = |count: i64, tag: u8| {
        let mut digits = itoa::Buffer::new();
        let digits = if count == 1 { "" } else { digits.format(count) };
        if count == 0 {
            return Ok(());
        }
        if column + digits.len() >= 70 {
            out.write_all(b"\n")?;
            column = 0;
        }
        column += digits.len() + 1;
        out.write_all(digits.as_bytes())?;
        out.write_all(&[tag])
    };
    board.each_span(blank, context, &mut |row, run| {
        put(row - y, b'$')?;
        put(run.start - if row == y { x } else { 0 }, b'b')?;
        (x, y) = (run.end, row);
        Ok(put(run.end - run.start, b'o')?)
    })?;
    put(1, b'!')?;
    Ok(writeln!(out)?)
}
