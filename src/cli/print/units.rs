//! Quantities, as people read them.

use bytesize::ByteSize;

/// Formats a number with commas between the thousands.
pub fn grouped(number: impl Into<u128>) -> String {
    let digits = number.into().to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// Formats a value to three figures, with a decimal prefix before `unit`, as in `1.50 GB`.
pub fn metric(value: f64, unit: &str) -> String {
    let prefixes = ["", "k", "M", "G", "T", "P", "E", "Z", "Y"];
    let power = (0..prefixes.len()).rfind(|power| value >= 0.9995 * 1000f64.powi(*power as i32)).unwrap_or(0);
    let unit = [prefixes[power], unit].concat();
    format!("{} {}", three_figures(value / 1000f64.powi(power as i32)), unit.trim_start())
}

pub fn bytes(bytes: f64) -> String {
    metric(bytes, "B")
}

/// Formats an amount of memory in binary units, as `--memory` is usually given.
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

/// Lines up pairs of a label and a value.
pub fn labelled(lines: impl IntoIterator<Item = (&'static str, String)>) -> String {
    table(&Vec::from_iter(lines.into_iter().map(|(label, value)| vec![label.into(), value])), 2)
}

pub fn counted(count: u64, one: &str, more: &str) -> String {
    format!("{} {}", grouped(count), if count == 1 { one } else { more })
}

/// Returns the items without their repeats, in order.
pub fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        if !kept.contains(&item) {
            kept.push(item);
        }
    }
    kept
}
