//! Whole numbers, as people write them.

use super::limits::FURTHEST_REGION;
use crate::base::{Error, Result};

/// Reads a whole number, as the command line writes it: `4096`, `1_000`, `1.5M`, `64Ki`, `1e9`, `2^40`.
///
/// ```
/// assert_eq!(rowlife::parse_count("64Ki")?, 65_536);
/// assert_eq!(rowlife::parse_count("1e9")?, 1_000_000_000);
/// # Ok::<(), rowlife::Error>(())
/// ```
pub fn parse_count(text: &str) -> Result<u64> {
    exact_count(&text.trim().replace('_', "").to_ascii_lowercase()).ok_or_else(|| {
        Error::usage(format!(
            "`{text}` is not a whole number below 2^64, such as 4096, 1M, 64Ki, 1e9 or 2^40"
        ))
    })
}

/// Parses a count that may have a minus sign, and is within 2^62 of zero.
pub(crate) fn parse_coordinate(text: &str) -> Result<i64> {
    let (sign, digits) = text.trim().strip_prefix('-').map_or((1, text), |digits| (-1, digits));
    match i64::try_from(parse_count(digits)?) {
        Ok(distance @ ..=FURTHEST_REGION) => Ok(sign * distance),
        _ => Err(Error::usage(format!("`{text}` is beyond the limit of 2^62"))),
    }
}

/// Parses an amount of bytes, such as `512MiB` or `2GB`.
#[cfg(feature = "cli")]
pub(crate) fn parse_bytes(text: &str) -> Result<u64> {
    let bytes = text.parse::<bytesize::ByteSize>().ok().map(|size| size.0).filter(|bytes| *bytes > 0);
    bytes.ok_or_else(|| Error::usage(format!("`{text}` is not an amount of bytes, such as 512MiB or 2GB")))
}

/// Returns the least common multiple of two periods, unless it is 2^64 or more. It takes up to `short` steps.
pub(crate) fn least_common_multiple(long: u64, short: u64) -> Option<u64> {
    (1..=short).map_while(|times| long.checked_mul(times)).find(|multiple| multiple.is_multiple_of(short))
}

fn exact_count(text: &str) -> Option<u64> {
    if let Some((base, power)) = text.split_once('^') {
        return base.parse::<u64>().ok()?.checked_pow(power.parse().ok()?);
    }
    let (number, suffix) =
        text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
    let scale = match suffix.strip_prefix('e') {
        Some(power) => 10u128.checked_pow(power.parse().ok()?)?,
        None if suffix.is_empty() => 1,
        None => {
            let (letter, base) = suffix.strip_suffix('i').map_or((suffix, 1000u128), |letter| (letter, 1024));
            base.pow(1 + ["k", "m", "g", "t"].iter().position(|known| *known == letter)? as u32)
        }
    };
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    // In much of the world 1.000 is a thousand.
    if !fraction.is_empty() && suffix.is_empty() {
        return None;
    }
    let scaled = format!("{whole}{fraction}").parse::<u128>().ok()?.checked_mul(scale)?;
    let divisor = 10u128.checked_pow(fraction.len() as u32)?;
    scaled.is_multiple_of(divisor).then(|| u64::try_from(scaled / divisor).ok())?
}
