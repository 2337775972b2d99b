//! Quantities, as people type them.

use crate::base::{Rule, parse_bytes, parse_coordinate};
use crate::cli::flags::as_flag;
use crate::{Error, Result};
use std::time::Duration;

pub fn parse_rate(text: &str) -> Result<u64> {
    // A small b means bits to many people, and a silent factor of eight would be worse than an error.
    let amount = text.strip_suffix("/s").unwrap_or(text);
    let is_bits = amount.ends_with('b') && amount.contains(|c: char| c.is_ascii_uppercase());
    let rate = parse_bytes(amount).ok().filter(|_| !is_bits);
    rate.ok_or_else(|| Error::usage(format!("`{text}` is not a rate in bytes a second, such as 150MB/s")))
}

/// Parses a length of time, such as `10m`. A bare number is in seconds.
pub fn parse_duration(text: &str) -> Result<Duration> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let duration = seconds.or_else(|| humantime::parse_duration(text).ok());
    duration.ok_or_else(|| Error::usage(format!("`{text}` is not a length of time, such as 60s or 10m")))
}

pub fn parse_point(text: &str) -> Result<[i64; 2]> {
    let coordinate = |text| parse_coordinate(text).ok();
    let point = text.split_once(',').and_then(|(x, y)| Some([coordinate(x)?, coordinate(y)?]));
    point.ok_or_else(|| Error::usage(format!("`{text}` is not a place; write X,Y, as in 100,-50")))
}

/// Parses a rule. Its errors name settings, which clap would show in the library's words.
pub fn parse_rule(text: &str) -> Result<Rule, String> {
    text.parse().map_err(|error: Error| error.worded(as_flag))
}

/// A value, or a word that stands for none.
#[derive(Clone, Copy)]
pub struct Optional<T>(pub Option<T>);

pub fn or_word<T>(
    word: &'static str,
    parse: fn(&str) -> Result<T>,
) -> impl Fn(&str) -> Result<Optional<T>> + Clone {
    move |text| {
        if text.eq_ignore_ascii_case(word) {
            Ok(Optional(None))
        } else {
            parse(text).map(|value| Optional(Some(value)))
        }
    }
}
