//! A census, for people.

use super::units::{grouped, labelled, table};
use crate::{Census, ObjectCount};

/// The width of the column of apgcodes. A longer apgcode overflows it, so that it does not widen the whole
/// table.
const WIDEST_APGCODE: usize = 24;

/// Formats `count` as a percentage of `total` to three figures, or as odds if it is tiny.
pub fn share(count: u64, total: u64) -> String {
    let percent = 100.0 * count as f64 / total as f64;
    if percent < 0.01 {
        return format!("1 in {}", grouped((total + count / 2) / count));
    }
    let decimals = [99.95, 9.995, 0.9995, 0.09995].iter().filter(|limit| percent < **limit).count();
    format!("{percent:.decimals$}%")
}

pub fn summary(census: &Census) -> String {
    let total = census.total();
    let mut text = String::new();
    if total > 0 {
        let heading = ["apgcode", "name", "kind", "period", "count", "share", "example"].map(String::from);
        let row = |object: &ObjectCount| {
            vec![
                object.apgcode.chars().take(WIDEST_APGCODE).collect(),
                object.name.unwrap_or_default().into(),
                object.kind().to_string(),
                object.period.to_string(),
                grouped(object.count),
                share(object.count, total),
                object.example.to_string(),
            ]
        };
        let rows: Vec<_> = [heading.to_vec()].into_iter().chain(census.objects.iter().map(row)).collect();
        let codes = ["apgcode"].into_iter().chain(census.objects.iter().map(|object| &*object.apgcode));
        for (line, code) in table(&rows, 3).lines().zip(codes) {
            text += &format!("{code}{}\n", &line[code.len().min(WIDEST_APGCODE)..]);
        }
        text.push('\n');
    }
    let lines = [
        ("generation", census.generation.to_string()),
        ("rule", census.rule.to_string()),
        ("objects", grouped(total)),
        ("kinds", grouped(census.objects.len() as u64)),
        ("population", grouped(census.population)),
        ("unsettled cells", grouped(census.unsettled_cells)),
    ];
    text + &labelled(lines)
}
