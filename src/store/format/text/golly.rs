//! Golly's conventions, which RLE and macrocell files share: rules with marks, bounded grids, placement and B0.

use super::reader::Line;
use super::state::ParseState;
use crate::base::{Edges, Error, Point, Result, Rule, Size, quote, say};
use crate::store::board::{Board, BoardInfo, grid_corner};

/// The endings of rules' names under which further states mark cells.
const MARKED: [&str; 2] = ["History", "Super"];

/// The state that is a wall under those rules.
const WALL: u8 = 6;
const LAST_STATE: u8 = 25;

impl ParseState {
    /// Reads a rule such as `B3/S23:T100,80`, which is part of `line`.
    pub fn read_rule(&mut self, line: &Line, text: &str) -> Result<()> {
        let (name, grid) = text.trim().split_once(':').unwrap_or((text.trim(), ""));
        let base = unmarked(name.trim_end());
        self.has_marks = base.is_some();
        if self.has_marks {
            self.diagnostics.note(format!(
                "under {} the odd states are read as alive, and all marking is dropped",
                quote(name)
            ));
            self.diagnostics.leave_out(format_args!("the marks of {}", quote(name)));
        }
        let rule = match base.unwrap_or(name) {
            "" => Rule::LIFE,
            name => match name.parse() {
                Ok(rule) => rule,
                Err(_) if self.file.placement.rule.is_some() => Rule::LIFE,
                Err(error) => {
                    let remedy = say!["\nTo run it under another rule, give " Rule "."];
                    return Err(line.error(name, Error::to_message(&error)).followed_by(remedy));
                }
            },
        };
        self.set_rule(line, rule);
        self.info.grid = self.read_grid(line, grid.trim())?;
        Ok(())
    }

    /// Records the file's rule. The last one counts.
    pub fn set_rule(&mut self, line: &Line, rule: Rule) {
        let earlier = self.rule_line.replace(line.number);
        if let Some(earlier) =
            earlier.filter(|_| rule != self.info.rule && self.file.placement.rule.is_none())
        {
            let (old, number) = (self.info.rule, line.number);
            self.diagnostics.note(format!(
                "line {earlier} gives the rule {old}, but line {number} replaces it with {rule}"
            ));
        }
        self.info.rule = rule;
        self.diagnostics.has_rule = true;
    }

    pub fn read_generation(&mut self, line: &Line, text: &str) -> Result<()> {
        // Golly may group the digits.
        let number = text.trim().replace(',', "").parse();
        self.info.generation = number.map_err(|_| {
            line.error(text, format_args!("{} is not a generation from 0 to 2^64 - 1", quote(text.trim())))
        })?;
        Ok(())
    }

    /// Records that the cells were stored as Golly stores them: as differences from its background.
    pub fn take_golly_background(&mut self) {
        self.info.blank = background(self.info.rule, self.info.generation);
    }

    /// Reads a bounded grid such as `T100,80`. An unsupported kind of grid gives only its size, if the user
    /// has given other edges.
    fn read_grid(&self, line: &Line, text: &str) -> Result<Option<(Size, Edges)>> {
        let Some(letter) = text.chars().next().map(|letter| letter.to_ascii_uppercase()) else {
            return Ok(None);
        };
        let refuse = |what: &str| {
            let error = || {
                line.error(text, say![
    "the grid " (quote(text)) " is {what}, and rowlife has the plane (:P) and the torus (:T)";
    "to run it with other edges, give " Edges
])
            };
            self.file.placement.edges.map(drop).ok_or_else(error)
        };
        match letter {
            'T' if text.contains(['+', '-']) => refuse("a shifted torus")?,
            'P' | 'T' => {}
            'K' => refuse("a Klein bottle")?,
            'C' => refuse("a cross-surface")?,
            'S' => refuse("a sphere")?,
            _ => return refuse("of an unknown kind").map(|()| None),
        }
        let (width, height) = text[1..].split_once(',').unwrap_or((&text[1..], &text[1..]));
        let side = |text: &str| {
            // A twist or a shift may follow.
            let digits = text.split(['*', '+', '-']).next().filter(|_| letter != 'P').unwrap_or(text);
            u64::try_from(line.number(digits.trim(), Size::LONGEST_SIDE as i64)?)
                .map_err(|_| line.error(text, "a side cannot be negative"))
        };
        match (side(width)?, side(height)?) {
            (0, 0) => Ok(None),
            (0, _) | (_, 0) if letter == 'T' => refuse("an endless torus, or tube").map(|()| None),
            (0, _) | (_, 0) => refuse("an endless strip").map(|()| None),
            (width, height) => {
                Ok(Some((Size::new(width, height), if letter == 'T' { Edges::Wrap } else { Edges::Dead })))
            }
        }
    }
}

/// Returns the name of the plain rule, if `name` is that of a rule with marks.
fn unmarked(name: &str) -> Option<&str> {
    MARKED.iter().find_map(|ending| {
        let (base, end) = name.split_at_checked(name.len().checked_sub(ending.len())?)?;
        (end.eq_ignore_ascii_case(ending) && !base.is_empty()).then_some(base)
    })
}

/// Returns whether a cell in `state` is alive, or else why it cannot be read.
pub(super) fn is_alive(state: u8, has_marks: bool) -> Result<bool, &'static str> {
    match state {
        0 | 1 => Ok(state == 1),
        WALL if has_marks => Err("state 6 kills its neighbours, so the pattern has more than two states"),
        ..=LAST_STATE if has_marks => Ok(state % 2 == 1),
        _ => Err("the pattern has more than two states"),
    }
}

/// Returns the background that Golly assumes. Its files hold the cells that differ from that.
pub(in crate::store::format) fn background(rule: Rule, generation: u64) -> bool {
    rule.has_b0() && (rule.next(511) || generation % 2 == 1)
}

/// A board as Golly's formats describe it.
pub(super) struct Translation {
    /// The rule, with its bounded grid if there is one.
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
