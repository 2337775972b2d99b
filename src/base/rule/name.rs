//! A table's one name: the simplest notation that can express it.

use super::isotropic::classes;
use super::{CENTRE, Neighbourhood, Rule};
use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use std::fmt;

fn canonical(rule: &Rule) -> String {
    by_counts(rule, Neighbourhood::Moore, "")
        .or_else(|| by_counts(rule, Neighbourhood::VonNeumann, "V"))
        .or_else(|| by_counts(rule, Neighbourhood::Hexagonal, "H"))
        .or_else(|| {
            rule.is_isotropic().then(|| format!("B{}/S{}", by_letters(rule, 0), by_letters(rule, CENTRE)))
        })
        .unwrap_or_else(|| {
            let bytes: Vec<u8> =
                rule.0.iter().flat_map(|word| word.to_le_bytes()).map(u8::reverse_bits).collect();
            format!("MAP{}", STANDARD_NO_PAD.encode(bytes))
        })
}

fn by_counts(rule: &Rule, neighbourhood: Neighbourhood, suffix: &str) -> Option<String> {
    let digits =
        |counts: [bool; 9]| ('0'..).zip(counts).filter(|(_, on)| *on).map(|(digit, _)| digit).collect();
    let [birth, survival]: [String; 2] = rule.counts(neighbourhood)?.map(digits);
    Some(format!("B{birth}/S{survival}{suffix}"))
}

/// Names the birth or the survival half of an isotropic rule. Each count lists the letters it has or lacks, whichever
/// is shorter.
fn by_letters(rule: &Rule, centre: usize) -> String {
    let mut half = String::new();
    for (count, digit) in ('0'..='8').enumerate() {
        let letters = |on: bool| -> String {
            let classes = classes(count).into_iter();
            classes.filter(|(_, cells)| rule.next(cells | centre) == on).map(|(letter, _)| letter).collect()
        };
        let has = letters(true);
        let lacks = letters(false);
        half += &match (has.len(), lacks.len()) {
            (0, _) => String::new(),
            (_, 0) => digit.to_string(),
            (many, few) if many > few + 1 => format!("{digit}-{lacks}"),
            _ => format!("{digit}{has}"),
        };
    }
    half
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&canonical(self))
    }
}

impl fmt::Debug for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Rule({self})")
    }
}
