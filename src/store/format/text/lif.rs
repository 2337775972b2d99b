//! Life 1.06, a list of coordinates, and Life 1.05, a list of small pictures. Neither is in order of
//! rows, so their cells are held in memory.

use super::plaintext::Picture;
use super::reader::{Line, after};
use super::reading::Reading;
use crate::base::error::{Error, Result};
use crate::base::geometry::{FURTHEST_PLACEMENT, Point, Region};
use crate::base::message::say;
use crate::base::rule::Rule;
use crate::step::sparse::{Extent, SpanList};
use crate::store::board::{Board, Context, Pattern};
use bytesize::ByteSize;
use std::io::Write;
use std::sync::Arc;

pub(super) fn read(reading: &mut Reading, memory: u64) -> Result<Pattern> {
    reading.info.position = Some(Point::ZERO);
    let mut list = SpanList::default();
    let mut picture = Picture::default();
    // In Life 1.05, where the next row of the picture goes.
    let mut pen = None;
    while let Some(line) = reading.text.full_line()? {
        let content = line.trimmed();
        if let Some(place) = after(content, "#P").filter(|rest| !rest.starts_with(char::is_alphabetic)) {
            pen = Some(if place.is_empty() { Point::ZERO } else { pair(&line, place)? });
        } else if content.eq_ignore_ascii_case("#N") {
            reading.set_rule(&line, Rule::LIFE);
        } else if after(content, "#Life 1.0").is_some() {
            continue;
        } else if content.starts_with(['#', '!']) {
            reading.read_comment(&line)?;
        } else if pen.is_none() && !content.starts_with(['.', '*', 'O', 'o', 'X', 'x']) {
            let Point { x, y } = pair(&line, content)?;
            list.push(y, x..x + 1);
        } else {
            let start = pen.get_or_insert(Point::ZERO);
            picture.read_row(&line, *start, &mut |y, span| {
                list.push(y, span);
                Ok(())
            })?;
            start.y += 1;
        }
        check_room(&list, &line, memory)?;
    }
    picture.finish(reading)?;
    reading.take_golly_background();
    pattern_of(list, reading)
}

/// Refuses a list of cells that has outgrown the memory at some line.
pub(super) fn check_room(list: &SpanList, line: &Line, memory: u64) -> Result<()> {
    if list.bytes() <= memory / 2 {
        return Ok(());
    }
    Err(Error::out_of_memory(
        say!["line " (line.number) ": its cells need more than the " (ByteSize(memory)) " allowed"; "raise " Memory],
    ))
}

pub(super) fn pattern_of(list: SpanList, reading: &Reading) -> Result<Pattern> {
    let spans = list.sorted();
    let bounds = Extent::of(&spans)?;
    Ok(Pattern { info: reading.info, spans: Arc::new(spans), bounds })
}

fn pair(line: &Line, text: &str) -> Result<Point> {
    match text.split([' ', '\t', ',']).filter(|part| !part.is_empty()).take(3).collect::<Vec<_>>()[..] {
        [x, y] => Ok(Point::new(line.number(x, FURTHEST_PLACEMENT)?, line.number(y, FURTHEST_PLACEMENT)?)),
        _ => Err(line.error(text, "expected two numbers, x and y")),
    }
}

pub(super) fn write(board: &Board, context: &Context, out: &mut impl Write) -> Result<()> {
    let region = board.info.region();
    let Point { x: left, y: top } = board.info.origin;
    if region.intersection(Region::spanning(
        -FURTHEST_PLACEMENT..FURTHEST_PLACEMENT,
        -FURTHEST_PLACEMENT..FURTHEST_PLACEMENT,
    )) != region
    {
        return Err(Error::refused(
            "the pattern reaches beyond the limit of 2^61 cells for Life 1.06; keep it as .mc",
        ));
    }
    writeln!(out, "#Life 1.06")?;
    board.each_span(board.info.background, context, &mut |y, mut span| {
        Ok(span.try_for_each(|x| writeln!(out, "{} {}", left + x, top + y))?)
    })
}
