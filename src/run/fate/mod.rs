//! Looking ahead at what becomes of a pattern on the infinite plane, for a run that is to stop when it is stable.
//!
//! A pattern from which a spaceship escapes never repeats, so watching its fingerprints is in vain. Instead it is
//! advanced beforehand, with its population counted. Once that is periodic, the pattern is taken apart into [`objects`].
//! If each of those repeats alone and no two can ever meet, the whole future is known. The pattern is then *stable* from
//! the first generation at which its population is periodic, which is a methuselah's lifespan.
//!
//! Looking ahead keeps no checkpoints, so it goes only as far as is quick. It depends on nothing but the input and the
//! goal, and so a run that is resumed finds the same.

mod objects;

use super::advance::{advance, advance_from};
use super::engine::{Engine, Goal, Population, Position};
use super::settings::Settings;
use crate::base::{Edges, ErrorKind, Message, Result, say};
use crate::step::pass::Workspace;
use crate::store::board::Board;
use objects::Objects;
use std::cell::RefCell;

/// The most generations that are looked at one by one, and the most live cells.
const MOST_GENERATIONS: u64 = 1 << 17;
const MOST_POPULATION: u128 = 10_000_000;

/// The most cells of an input that is read only to count them.
const MOST_COUNTED: u128 = 1 << 32;

/// The fewest generations between two looks at the population. Later they are a quarter of those so far.
const LEAST_STRETCH: u64 = 256;

/// The longest period that a look can find is the generations so far divided by this, and no shorter than this.
const PERIOD_SHARE: u64 = 64;

/// The fewest generations of a run for which it is worth proving that a growing pattern need not be watched.
const LEAST_UNWATCHED: u64 = 1 << 14;

/// What looking ahead has shown.
pub(super) enum Fate {
    /// Nothing that watching would not show.
    Unforeseen,
    /// Spaceships escape. From `stable_at` on, the population has this period, as every object does in the end.
    Escapes { stable_at: u64, period: u64 },
    /// The pattern was not seen to be stable, for this reason. It may be proved that it does not repeat either.
    Unstable { reason: Message, may_repeat: bool },
}

impl Fate {
    /// Looks ahead from a run's `first` board.
    pub fn foresee(first: &Board, goal: &Goal, settings: &Settings) -> Result<Self> {
        // A watch refuses HashLife, so there is nothing to find out.
        let is_refused = settings.engine == Some(Engine::HashLife);
        let Some(longest_period) =
            goal.longest_period.filter(|_| first.info.edges == Edges::Grow && !is_refused)
        else {
            return Ok(Self::Unforeseen);
        };
        let settings = &Settings { k: None, engine: None, on_progress: None, ..settings.clone() };
        match (Scout { first, generations: goal.generations, longest_period, settings }).look_ahead() {
            Err(error)
                if matches!(error.kind(), ErrorKind::Refused | ErrorKind::OutOfMemory | ErrorKind::Usage) =>
            {
                Ok(Self::not_set_aside(say!["here, since "(error.to_message())]))
            }
            fate => fate,
        }
    }

    /// Gives up stopping early if the run continues from a checkpoint that did not foresee that, and that has reached the
    /// generation to stop at, or is inside a pass that does. `pass_end` is the generation that such a pass makes.
    pub fn allow_for_checkpoint(&mut self, position: &Position, pass_end: Option<u64>) {
        let Self::Escapes { stable_at, period } = *self else { return };
        let furthest = pass_end.max(position.stats.recorded).unwrap_or(0).max(position.info.generation);
        let is_unforeseen = position.stats.period.is_none() && stable_at + period <= position.end;
        if is_unforeseen && furthest >= stable_at + period {
            *self = Self::not_set_aside("in a run that began without that");
        }
    }

    /// Brings the end of `position` forward if the pattern is stable by then, and returns the goal that is left.
    pub fn apply(&self, goal: &Goal, position: &mut Position) -> Goal {
        match *self {
            Self::Unforeseen | Self::Unstable { may_repeat: true, .. } => return *goal,
            Self::Escapes { stable_at, period } if stable_at + period <= position.end => {
                (position.end, position.stats.period) = (stable_at + period, Some(period));
            }
            _ => {}
        }
        Goal { longest_period: None, ..*goal }
    }

    /// Returns why the pattern is not stable by the end of the run, if it is not and the reason is known.
    pub fn reason(&self) -> Option<Message> {
        match self {
            Self::Unforeseen => None,
            Self::Escapes { stable_at, period } => Some(
                say!["it will be from generation {stable_at}, with period {period}"; "raise " Generations],
            ),
            Self::Unstable { reason, .. } => Some(reason.clone()),
        }
    }

    fn not_set_aside(circumstance: impl Into<Message>) -> Self {
        Self::Unstable { reason: say!["spaceships are not set aside "(circumstance)], may_repeat: true }
    }
}

struct Scout<'a> {
    first: &'a Board,
    generations: u64,
    longest_period: u64,
    settings: &'a Settings,
}

impl Scout<'_> {
    fn look_ahead(&self) -> Result<Fate> {
        let info = self.first.info;
        if info.rule.has_b0() || info.background {
            return Ok(Fate::not_set_aside("under a rule with B0, or on a live background"));
        } else if self.first.is_one_shot() {
            return Ok(Fate::not_set_aside("in rows that can be read only once, such as those of a pipe"));
        }
        let too_large = || Fate::not_set_aside(format!("in a pattern of over {MOST_POPULATION} cells"));
        let is_countable = self.first.sparse(false).is_some() || info.size.cells() <= MOST_COUNTED;
        if !is_countable || self.population(self.first)? > MOST_POPULATION {
            return Ok(too_large());
        }

        let mut board = self.first.clone();
        let mut populations = Vec::new();
        let mut may_prove_growth = self.generations >= LEAST_UNWATCHED;
        loop {
            let so_far = board.info.generation - info.generation;
            board = self.advance_counting(&board, (so_far / 4).max(LEAST_STRETCH), &mut populations)?;
            let so_far = board.info.generation - info.generation;
            let longest = (so_far / PERIOD_SHARE).max(PERIOD_SHARE) as usize;
            let looked_from = populations.len() - 4 * longest;
            let trend = Trend::of(&populations[looked_from..], longest);
            match trend {
                Some(Trend { gain: 0, .. }) => {
                    if let Some(objects) = Objects::of(&board, longest as u64, self.settings)? {
                        return Ok(self.fate_of(&objects, &populations));
                    }
                }
                Some(trend) if may_prove_growth => {
                    if self.keeps_growing(trend)? {
                        return Ok(Fate::Unstable { reason: trend.as_reason(), may_repeat: false });
                    }
                    may_prove_growth = false;
                }
                _ => {}
            }
            // Past the end of the run, it is worth waiting only for spaceships to get clear.
            let has_kept_level = |trend: Trend| {
                trend.gain == 0 && trend.is_followed_by(&populations[self.generations as usize..])
            };
            if looked_from as u64 >= self.generations && !trend.is_some_and(has_kept_level) {
                let growth = trend.filter(|trend| trend.gain > 0).map(Trend::as_reason);
                return Ok(
                    growth.map_or(Fate::Unforeseen, |reason| Fate::Unstable { reason, may_repeat: true })
                );
            } else if so_far >= MOST_GENERATIONS.min(self.generations.saturating_mul(4).max(1 << 12)) {
                return Ok(Fate::not_set_aside(format!(
                    "unless they are clear of the rest within {so_far} generations"
                )));
            } else if populations.last().is_some_and(|last| *last as u128 > MOST_POPULATION) {
                return Ok(too_large());
            }
        }
    }

    fn population(&self, board: &Board) -> Result<u128> {
        Ok(board.summarise(&self.settings.context(), &|_| {})?.population)
    }

    /// Advances a board, and adds the population of each generation that `populations` lacks.
    fn advance_counting(&self, from: &Board, generations: u64, populations: &mut Vec<i64>) -> Result<Board> {
        // The board's own generation is counted again.
        populations.pop();
        let populations = RefCell::new(populations);
        let on_populations = |counts: &[Population]| {
            populations.borrow_mut().extend(counts.iter().map(|count| count.cells as i64));
            Ok(())
        };
        let goal = &Goal { is_counted: true, ..Goal::after(generations) };
        let position = &mut Position::first(from.info, generations)?;
        advance_from(position, from, goal, self.settings, &mut Workspace::default(), &on_populations)
    }

    /// Returns the fate of a pattern that has these populations, and then consists of `objects`.
    fn fate_of(&self, objects: &Objects, populations: &[i64]) -> Fate {
        if !objects.has_spaceship() {
            return Fate::Unforeseen;
        }
        let Some(period) = objects.period().filter(|period| *period <= self.longest_period) else {
            let reason = say!["its objects have no common period that short"; "raise " MaxPeriod];
            return Fate::Unstable { reason, may_repeat: false };
        };
        let foreseen = objects.populations_backwards();
        let periodic =
            populations.iter().rev().zip(foreseen).take_while(|(real, foreseen)| *real == foreseen).count();
        Fate::Escapes {
            stable_at: self.first.info.generation + (populations.len() - periodic) as u64,
            period,
        }
    }

    /// Returns whether a pattern that has begun to grow steadily still does so after the end of the run, and spreads
    /// further than it could if it had repeated by then. HashLife takes such a pattern that far at once.
    fn keeps_growing(&self, Trend { period, gain }: Trend) -> Result<bool> {
        let longest_period = self.longest_period.min(self.generations);
        let beyond = 16 * longest_period.max(LEAST_UNWATCHED);
        if self.first.info.generation.saturating_add(self.generations).checked_add(beyond).is_none() {
            return Ok(false);
        }
        let last = advance(self.first, &Goal::after(self.generations), self.settings)?;
        let later = advance(&last, &Goal::after(beyond), self.settings)?;
        let reach = last.info.region().padded(longest_period);
        let least_gain = gain as u128 * u128::from(beyond) / period as u128 / 2;
        Ok(reach.union(later.info.region()) != reach
            && self.population(&later)? > self.population(&last)? + least_gain)
    }
}

/// A population that goes round a cycle, and gains the same number of cells in each.
#[derive(Clone, Copy)]
struct Trend {
    period: usize,
    gain: i64,
}

impl Trend {
    /// Returns the trend with the shortest period, up to `longest`, that all of `populations` follow. None loses cells.
    fn of(populations: &[i64], longest: usize) -> Option<Self> {
        let trends = (1..=longest).map(|period| Self { period, gain: populations[period] - populations[0] });
        trends.filter(|trend| trend.gain >= 0).find(|trend| trend.is_followed_by(populations))
    }

    fn is_followed_by(self, populations: &[i64]) -> bool {
        populations
            .iter()
            .zip(&populations[self.period..])
            .all(|(earlier, later)| later - earlier == self.gain)
    }

    fn as_reason(self) -> Message {
        let Self { period, gain } = self;
        say![
            "its population keeps growing, by {gain} every {period} generations, as that of a gun or a puffer does"
        ]
    }
}
