//! Golly's conventions, which RLE and macrocell files share: bounded grids, placement and B0.

use super::reader::{Line, quote};
use crate::board::{Board, BoardInfo, PatternInfo, grid_corner};
use crate::error::{Error, Result};
use crate::geometry::{Edges, Point, Size};
use crate::rule::Rule;

impl PatternInfo {
    /// Takes a rule such as `B3/S23:T100,80`, which is part of `line`.
    pub(super) fn read_rule(&mut self, line: &Line, text: &str) -> Result<()> {
        let (rule, grid) = text.trim().split_once(':').unwrap_or((text.trim(), ""));
        self.rule = if rule.is_empty() {
            Rule::LIFE
        } else {
            rule.parse().map_err(|error| line.error(rule, error))?
        };
        self.grid = read_grid(line, grid.trim())?;
        Ok(())
    }

    pub(super) fn read_generation(&mut self, line: &Line, text: &str) -> Result<()> {
        // Golly may group the digits.
        let number = text.trim().replace(',', "").parse();
        self.generation = number.map_err(|_| {
            line.error(text, format_args!("{} is not a generation from 0 to 2^64 - 1", quote(text.trim())))
        })?;
        Ok(())
    }

    /// Notes that the cells were stored as Golly stores them.
    pub(super) fn over_background(self) -> Self {
        Self { blank: background(self.rule, self.generation), ..self }
    }
}

fn read_grid(line: &Line, text: &str) -> Result<Option<(Size, Edges)>> {
    let lacks = |grid: &str| {
        Err(line.error(
            text,
            format_args!("the grid {} is {grid}; rowlife has the plane (:P) and the torus (:T)", quote(text)),
        ))
    };
    let edges = match text.chars().next().map(|letter| letter.to_ascii_uppercase()) {
        None => return Ok(None),
        Some('P') => Edges::Dead,
        Some('T') if text.contains(['+', '-']) => return lacks("a shifted torus"),
        Some('T') => Edges::Wrap,
        Some('K') => return lacks("a Klein bottle"),
        Some('C') => return lacks("a cross-surface"),
        Some('S') => return lacks("a sphere"),
        Some(_) => return lacks("of an unknown kind"),
    };
    let (width, height) = text[1..].split_once(',').unwrap_or((&text[1..], &text[1..]));
    let side = |text: &str| {
        u64::try_from(line.number(text.trim(), Size::LONGEST_SIDE as i64)?)
            .map_err(|_| line.error(text, "a side cannot be negative"))
    };
    match (side(width)?, side(height)?) {
        (0, 0) => Ok(None),
        (0, _) | (_, 0) if edges == Edges::Wrap => lacks("an endless torus, or tube"),
        (0, _) | (_, 0) => lacks("an endless strip"),
        (width, height) => Ok(Some((Size::new(width, height), edges))),
    }
}

/// The background that Golly assumes. Its files hold the cells that differ from it.
fn background(rule: Rule, generation: u64) -> bool {
    rule.has_b0() && (rule.next(511) || generation % 2 == 1)
}

/// How a board is put to Golly.
pub(super) struct Translation {
    /// With its grid.
    pub rule: String,
    pub corner: Point,
    /// The state of the cells that are left out.
    pub blank: bool,
}

impl Translation {
    pub fn of(board: &Board) -> Result<Self> {
        let BoardInfo { size, generation, rule, edges, origin, .. } = board.info;
        let blank = background(rule, generation);
        if edges != Edges::Grow {
            let letter = if edges == Edges::Wrap { 'T' } else { 'P' };
            return Ok(Self {
                rule: format!("{rule}:{letter}{},{}", size.width, size.height),
                corner: grid_corner(size),
                blank,
            });
        }
        if blank != board.info.background {
            let [theirs, ours] = if blank { ["alive", "dead"] } else { ["dead", "alive"] };
            return Err(Error::refused(format!(
                "Golly's formats cannot hold this background: under {rule} at generation {generation} they \
                 take it to be {theirs}, but it is {ours}; write a .board instead"
            )));
        }
        Ok(Self { rule: rule.to_string(), corner: origin, blank })
    }
}
