//! Reading the notations.

use super::aliases::ALIASES;
use super::isotropic::{classes, letter};
use super::{CENTRE, Neighbourhood, Rule};
use crate::base::{Error, Result, say};
use base64::Engine;
use base64::engine::GeneralPurpose;
use base64::engine::general_purpose::NO_PAD;
use std::str::FromStr;

/// The beginnings of the names of well-known rules that have more than two states.
#[rustfmt::skip]
const MANY_STATES: [&str; 18] = [
    "briansbrain", "starwars", "wireworld", "lifehistory", "lifesuper", "jvn", "nobili", "hutton", "langton",
    "codd", "devore", "byl", "choureggia", "evoloop", "sdsr", "tempesti", "perrier", "turmite",
];

const ONLY: &str = "rowlife runs two-state rules of a cell and its eight neighbours";

fn parse(text: &str) -> Result<Rule> {
    let plain: String =
        text.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect();
    let refuse = |what: &str| Err(Error::usage(format!("the rule `{text}` is {what}; {ONLY}")));
    let starts = |letter: char, rest: &str| {
        rest.strip_prefix(letter).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    let is_map = text.get(..3).is_some_and(|start| start.eq_ignore_ascii_case("map"));
    if let Some(colon) = text.find(':') {
        let remedy = say!["\nGive the grid with " Size " and " Edges "."];
        Err(point(text, colon, "a grid is not part of a rule here").followed_by(remedy))
    } else if text.starts_with(['#', '.']) {
        table(text)
    } else if is_map {
        map(text)
    } else if let Some((_, rule)) = ALIASES.iter().find(|(name, _)| *name == plain && !text.contains('/')) {
        parse(rule)
    } else if text.contains(',') && (starts('r', &plain) || text.matches(',').count() == 4) {
        refuse("a Larger than Life rule, which looks beyond the nearest neighbours")
    } else if let Some(states) = generations(text) {
        match &text[states..] {
            "/2" | "/C2" | "/c2" | "/G2" | "/g2" => CountsParser::new(&text[..states]).parse(),
            _ => refuse("a Generations rule, which has more than two states"),
        }
    } else if MANY_STATES.iter().any(|name| plain.starts_with(name)) || plain.ends_with("history") {
        refuse("a named rule with more than two states")
    } else if starts('w', &plain) {
        refuse("one of Wolfram's one-dimensional rules")
    } else if !text.contains('/')
        && plain.len() > 2
        && !starts('b', &plain)
        && !starts('s', &plain)
        && !starts('s', &plain[1..])
    {
        refuse(
            "not a notation or a known name, such as B3/S23 or HighLife. In Golly it may be a rule table \
             with more than two states",
        )
    } else {
        CountsParser::new(text).parse()
    }
}

/// Returns where the number of states begins, in a rule of three parts.
fn generations(text: &str) -> Option<usize> {
    let (slash, _) = text.match_indices('/').nth(1)?;
    let states = text[slash + 1..].trim_start_matches(['C', 'c', 'G', 'g']);
    states.starts_with(|c: char| c.is_ascii_digit()).then_some(slash)
}

/// Returns an error that shows the rule, with a caret under the character at byte `at`.
fn point(text: &str, at: usize, cause: &str) -> Error {
    let column = text[..at].chars().count();
    let skip = column.saturating_sub(60);
    let shown: String = text.chars().skip(skip).take(100).collect();
    let indent = " ".repeat(column - skip);
    Error::usage(format!("bad rule at character {}: {cause}\n    {shown}\n    {indent}^", column + 1))
}

fn table(text: &str) -> Result<Rule> {
    if let Some(at) = text.find(|c: char| !matches!(c, '#' | '.') && !c.is_whitespace()) {
        return Err(point(text, at, "a table holds only `#` and `.`"));
    }
    let entries: Vec<char> = text.chars().filter(|c| !c.is_whitespace()).collect();
    if entries.len() != 512 {
        return Err(point(
            text,
            text.len(),
            &format!("a table has 512 entries, but this has {}", entries.len()),
        ));
    }
    Ok(Rule::from_table(|cells| entries[cells] == '#'))
}

fn map(text: &str) -> Result<Rule> {
    const BASE64: GeneralPurpose =
        GeneralPurpose::new(&base64::alphabet::STANDARD, NO_PAD.with_decode_allow_trailing_bits(true));
    let digits = text[3..].trim_end_matches('=');
    if let Some(at) = digits.find(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '+' | '/')) {
        return Err(point(text, 3 + at, "a MAP holds only letters, digits, `+` and `/`"));
    }
    // The bits of a neighbourhood that make up an entry's number, highest first.
    let order: &[usize] = match digits.len() {
        86 => &[8, 7, 6, 5, 4, 3, 2, 1, 0],
        22 => &[1, 0, 5, 4, 3, 8, 7],
        6 => &[7, 5, 4, 3, 1],
        87..=90 if digits[86..].starts_with('/') => {
            return Err(point(
                text,
                3 + 86,
                &format!("this is a Generations rule, with more than two states; {ONLY}"),
            ));
        }
        length => {
            return Err(point(
                text,
                text.len(),
                &format!("a MAP has 86, 22 or 6 characters, but this has {length}"),
            ));
        }
    };
    let bytes = BASE64.decode(digits).map_err(|error| point(text, 3, &error.to_string()))?;
    Ok(Rule::from_table(|cells| {
        let entry = order.iter().fold(0, |entry, bit| 2 * entry + (cells >> bit & 1));
        bytes[entry / 8] << (entry % 8) & 0x80 != 0
    }))
}

/// A reader of `B3/S23`, `23/3`, `b2-as12`, `B2/S34H` and their like.
struct CountsParser<'a> {
    text: &'a str,
    at: usize,
    end: usize,
    neighbourhood: Neighbourhood,
}

/// The letters that a birth or survival condition includes, for each count of neighbours.
type Half = [String; 9];

impl<'a> CountsParser<'a> {
    fn new(text: &'a str) -> Self {
        let (neighbourhood, suffix) = match text.chars().last() {
            Some('V' | 'v') => (Neighbourhood::VonNeumann, 1),
            Some('H' | 'h') => (Neighbourhood::Hexagonal, 1),
            _ => (Neighbourhood::Moore, 0),
        };
        Self { text, at: 0, end: text.len() - suffix, neighbourhood }
    }

    /// Takes the next character, in lower case, if it is wanted.
    fn take(&mut self, wanted: impl Fn(char) -> bool) -> Option<char> {
        self.at = self.end - self.text[self.at..self.end].trim_start().len();
        let next = self.text[self.at..self.end].chars().next()?.to_ascii_lowercase();
        wanted(next).then(|| self.at += next.len_utf8()).map(|()| next)
    }

    fn parse(mut self) -> Result<Rule> {
        let is_label = |c| matches!(c, 'b' | 's');
        let first_label = self.take(is_label);
        let first = self.half()?;
        let slash = self.take(|c| matches!(c, '/' | '_'));
        let second_label = self.take(is_label);
        if second_label.is_some() && second_label == first_label {
            return Err(point(self.text, self.at - 1, "a rule has one B and one S"));
        }
        let second = self.half()?;
        if self.at < self.end {
            return Err(point(self.text, self.at, "expected a count of neighbours, as in B3/S23"));
        }
        if first_label.or(second_label).or(slash).is_none() {
            return Err(point(self.text, self.at, "expected B, S or `/`, as in B3/S23"));
        }
        let is_birth_first = first_label == Some('b') || second_label == Some('s');
        let halves = if is_birth_first { [first, second] } else { [second, first] };
        Ok(Rule::from_table(|cells| {
            let letters = &halves[usize::from(cells & CENTRE != 0)][self.neighbourhood.count(cells)];
            if self.neighbourhood == Neighbourhood::Moore {
                letters.contains(letter(cells))
            } else {
                !letters.is_empty()
            }
        }))
    }

    fn half(&mut self) -> Result<Half> {
        let mut half = Half::default();
        // For each count that has come: whether it had letters, and whether those were left out.
        let mut forms = [None; 9];
        while let Some(digit) = self.take(|c| c.is_ascii_digit()) {
            let start = self.at - 1;
            let count = digit as usize - '0' as usize;
            let most = self.neighbourhood.count(511);
            if count > most {
                return Err(point(self.text, start, &format!("a cell has at most {most} neighbours")));
            }
            let all: String = classes(count).iter().map(|(letter, _)| letter).collect();
            let is_negated = self.take(|c| c == '-').is_some();
            let mut listed = String::new();
            while let Some(letter) = self.take(|c| c.is_alphabetic() && !matches!(c, 'b' | 's')) {
                let cause = match all.trim() {
                    _ if self.neighbourhood != Neighbourhood::Moore => "letters cannot go with V or H".into(),
                    known if known.contains(letter) => {
                        listed.push(letter);
                        continue;
                    }
                    "" => format!("the count {count} takes no letter"),
                    known => format!("the count {count} has no letter `{letter}`; it has {known}"),
                };
                return Err(point(self.text, self.at - letter.len_utf8(), &cause));
            }
            if is_negated && listed.is_empty() {
                return Err(point(self.text, self.at, "expected a letter after `-`"));
            }
            let form = (!listed.is_empty(), is_negated);
            if forms[count].replace(form).is_some_and(|earlier| earlier != form || is_negated) {
                return Err(point(
                    self.text,
                    start,
                    "this count has come already, and programs differ on what that means",
                ));
            }
            half[count].extend(
                all.chars().filter(|letter| listed.is_empty() || listed.contains(*letter) != is_negated),
            );
        }
        Ok(half)
    }
}

impl FromStr for Rule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        parse(text.trim())
    }
}
