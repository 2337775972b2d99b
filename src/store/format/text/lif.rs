//! Life 1.06, a list of coordinates, and Life 1.05, a list of small pictures. Neither is in order of
//! rows, so their cells are held in memory.

use super::coordinates;
use super::coordinates::{check_room, coordinate, fields, pattern_of};
use super::form::{TextForm, TextOut};
use super::plaintext::DrawnRows;
use super::reader::{Line, after};
use super::sample::Sample;
use super::state::ParseState;
use crate::base::{Error, FURTHEST_PLACEMENT, Point, Region, Result, Rule};
use crate::step::sparse::SpanList;
use crate::store::board::Pattern;
use std::io::Write;

pub(crate) const TEXT: TextForm =
    TextForm { is_like, read, write, least_bytes: |_, cells| cells.saturating_mul(4) };

fn is_like(sample: &Sample) -> bool {
    let has_places = sample.is_drawn() && sample.lines().any(|line| after(line, "#P ").is_some());
    !sample.starts_with_moves() && (after(sample.first_line(), "#Life 1.0").is_some() || has_places)
}

fn read(state: &mut ParseState, sample: &Sample) -> Result<Pattern> {
    if coordinates::is_like(sample) {
        return coordinates::read(state);
    }
    state.info.position = Some(Point::ZERO);
    let mut list = SpanList::default();
    let mut picture = DrawnRows::default();
    // In Life 1.05, where the next row of the picture goes.
    let mut pen = None;
    let mut has_coordinates = false;
    while let Some(line) = state.text.full_line()? {
        let content = line.trimmed();
        if let Some(place) = after(content, "#P").filter(|rest| !rest.starts_with(char::is_alphabetic)) {
            pen = Some(if place.is_empty() { Point::ZERO } else { pair(&line, place)? });
        } else if content.eq_ignore_ascii_case("#N") {
            state.set_rule(&line, Rule::LIFE);
        } else if after(content, "#Life 1.0").is_some() {
            continue;
        } else if content.starts_with(['#', '!']) {
            state.read_comment(&line)?;
        } else if pen.is_none() && !content.starts_with(['.', '*', 'O', 'o', 'X', 'x']) {
            let Point { x, y } = pair(&line, content)?;
            list.push(y, x..x + 1);
            has_coordinates = true;
        } else if pen.is_none() && has_coordinates {
            return Err(line.error(content, "expected two numbers, x and y, as in the lines above"));
        } else {
            let start = pen.get_or_insert(Point::ZERO);
            picture.read_row(&line, *start, &mut |y, span| {
                list.push(y, span);
                Ok(())
            })?;
            start.y += 1;
        }
        check_room(&list, &line, state.file.memory)?;
    }
    picture.finish(state)?;
    state.take_golly_background();
    pattern_of(list, state)
}

fn pair(line: &Line, text: &str) -> Result<Point> {
    match fields(text)[..] {
        [x, y] => Ok(Point::new(coordinate(line, x)?, coordinate(line, y)?)),
        _ => Err(line.error(text, "expected two numbers, x and y")),
    }
}

fn write(TextOut { board, context, out, .. }: &mut TextOut<'_>) -> Result<()> {
    let region = board.info.region();
    let Point { x: left, y: top } = board.info.origin;
    let limits = -FURTHEST_PLACEMENT..FURTHEST_PLACEMENT;
    if region.intersection(Region::spanning(limits.clone(), limits)) != region {
        return Err(Error::refused(
            "the pattern reaches beyond the limit of 2^61 cells for Life 1.06; keep it as .mc",
        ));
    }
    writeln!(out, "#Life 1.06")?;
    board.each_span(board.info.background, context, &mut |y, mut span| {
        Ok(span.try_for_each(|x| writeln!(out, "{} {}", left + x, top + y))?)
    })
}
