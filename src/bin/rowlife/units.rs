//! Quantities, as people type them and read them.

use bytesize::ByteSize;
use rowlife::{Error, Region, Result};
use std::time::Duration;

pub fn parse_bytes(text: &str) -> Result<u64> {
    let bytes = text.parse::<ByteSize>().ok().map(|size| size.0).filter(|bytes| *bytes > 0);
    bytes.ok_or_else(|| Error::usage(format!("`{text}` is not an amount of bytes, such as 512MiB or 2GB")))
}

pub fn parse_rate(text: &str) -> Result<u64> {
    // A small b means bits to many people, and a silent factor of eight would be worse than an error.
    let amount = text.strip_suffix("/s").unwrap_or(text);
    let is_bits = amount.ends_with('b') && amount.contains(|c: char| c.is_ascii_uppercase());
    let rate = parse_bytes(amount).ok().filter(|_| !is_bits);
    rate.ok_or_else(|| Error::usage(format!("`{text}` is not a rate in bytes a second, such as 150MB/s")))
}

/// A bare number is seconds.
pub fn parse_duration(text: &str) -> Result<Duration> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let duration = seconds.or_else(|| humantime::parse_duration(text).ok());
    duration.ok_or_else(|| Error::usage(format!("`{text}` is not a length of time, such as 60s or 10m")))
}

pub fn parse_point(text: &str) -> Result<[i64; 2]> {
    let region = format!("{text},1").parse::<Region>().ok().filter(|_| text.matches(',').count() == 1);
    region
        .map(|region| [region.x, region.y])
        .ok_or_else(|| Error::usage(format!("`{text}` is not a place; write X,Y, as in 100,-50")))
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

/// With commas between the thousands.
pub fn grouped(number: impl Into<u128>) -> String {
    let digits = number.into().to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// Three figures, and a decimal prefix before `unit`.
pub fn metric(value: f64, unit: &str) -> String {
    let prefixes = ["", "k", "M", "G", "T", "P", "E", "Z", "Y"];
    let power = (0..prefixes.len()).rfind(|power| value >= 0.9995 * 1000f64.powi(*power as i32)).unwrap_or(0);
    format!("{} {}{unit}", three_figures(value / 1000f64.powi(power as i32)), prefixes[power])
}

pub fn bytes(bytes: f64) -> String {
    metric(bytes, "B")
}

/// Memory is in binary units, as `--memory` usually is.
pub fn memory(bytes: u64) -> String {
    ByteSize(bytes).to_string()
}

pub fn seconds(seconds: f64) -> String {
    let units = [(365.25 * 86400.0, "years"), (86400.0, "days"), (3600.0, "h"), (60.0, "min")];
    let small = if seconds < 1.0 { (1e-3, "ms") } else { (1.0, "s") };
    let (scale, unit) = units.into_iter().find(|(scale, _)| seconds >= 2.0 * scale).unwrap_or(small);
    format!("{} {unit}", three_figures(seconds / scale))
}

fn three_figures(value: f64) -> String {
    let decimals =
        if value == 0.0 { 0 } else { [9.995, 99.95].iter().filter(|limit| value < **limit).count() };
    format!("{value:.decimals$}")
}

/// Lines up rows of cells. The first `left` columns are aligned left, and the rest right.
pub fn table(rows: &[Vec<String>], left: usize) -> String {
    let width = |column: usize| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max().unwrap_or(0)
    };
    let cell = |(i, cell): (usize, &String)| {
        if i < left { format!("{cell:<0$}", width(i)) } else { format!("{cell:>0$}", width(i)) }
    };
    let line = |row: &Vec<String>| {
        row.iter().enumerate().map(cell).collect::<Vec<_>>().join("  ").trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}
