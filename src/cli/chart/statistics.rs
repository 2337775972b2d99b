//! The points in the files that `--stats` writes, in memory that does not grow with their length.

use super::Datum;
use super::axis::Axis;
use super::table::CsvTable;
use crate::{Error, Result};
use std::collections::HashMap;

/// The number of points at which a curve is thinned.
const MOST_POINTS: usize = 1 << 17;

/// The number of columns in each of which thinning keeps four points. It is far more than a chart has pixels.
const COLUMNS: f64 = 8192.0;

/// The most significant bits in the number of a row at which a mean is taken.
const MEAN_BITS: u32 = 12;

/// A quantity that is drawn against the generation.
pub struct Quantity {
    column: &'static str,
    /// The options that write the column.
    maker: &'static str,
    /// Whether the quantity is a count of changed cells, which is empty at a run's first generation.
    counts_changes: bool,
    pub label: &'static str,
    pub title: &'static str,
}

pub const DENSITY: Quantity = Quantity {
    column: "density",
    maker: "--stats or bench",
    counts_changes: false,
    label: "density",
    title: "Density by generation",
};

pub const ACTIVITY: Quantity = Quantity {
    column: "changed",
    maker: "--stats with --activity",
    counts_changes: true,
    label: "cells changed",
    title: "Activity by generation",
};

/// A mean at one generation, and the standard deviation or standard error that is drawn around it.
pub struct Spread {
    pub generation: f64,
    pub mean: f64,
    pub deviation: f64,
}

/// The mean of several files.
pub struct Mean {
    /// The spreads at the generations that every file has, in order.
    pub spreads: Vec<Spread>,
    pub files: usize,
    /// Whether any generation is left out because a file lacks it.
    pub is_partial: bool,
}

/// Reads the points of a file that the axes can show, in order.
pub fn curve(mut table: CsvTable, quantity: &Quantity, is_log: [bool; 2]) -> Result<Vec<Datum>> {
    let mut points = Vec::new();
    read(&mut table, quantity, |point| {
        if can_show(point, is_log) {
            points.push(point);
        }
        if points.len() == MOST_POINTS {
            points.sort_by(|a, b| a[0].total_cmp(&b[0]));
            let across = Axis::holding("", points.iter().map(|[x, _]| *x), is_log[0]);
            points = visible(&points, &across, COLUMNS);
        }
    })?;
    points.sort_by(|a, b| a[0].total_cmp(&b[0]));
    if points.is_empty() { Err(table.fault("it has no points that these axes can show")) } else { Ok(points) }
}

/// Reads the mean of two or more files, where the axes can show it.
pub fn mean(
    tables: impl Iterator<Item = Result<CsvTable>>,
    quantity: &Quantity,
    is_log: [bool; 2],
) -> Result<Mean> {
    // The first file decides the generations, and each has a value from every file so far.
    let mut values: HashMap<u64, Vec<f64>> = HashMap::new();
    let mut lengths = Vec::new();
    for (file, table) in tables.enumerate() {
        let mut rows = 0u64;
        read(&mut table?, quantity, |[generation, value]| {
            if file == 0 && is_sampled(rows) {
                values.entry(generation.to_bits()).or_default();
            }
            if let Some(own) = values.get_mut(&generation.to_bits()).filter(|own| own.len() == file) {
                own.push(value);
            }
            rows += 1;
        })?;
        lengths.push(rows);
    }
    let files = lengths.len();
    let is_partial =
        lengths.iter().any(|rows| *rows != lengths[0]) || values.values().any(|own| own.len() < files);
    let shared = values.iter().filter(|(_, own)| own.len() == files);
    let mut spreads: Vec<Spread> =
        shared.map(|(generation, own)| Spread::new(f64::from_bits(*generation), own)).collect();
    spreads
        .retain(|spread| can_show([spread.generation, spread.mean], is_log) && spread.deviation.is_finite());
    spreads.sort_by(|a, b| a.generation.total_cmp(&b.generation));
    if spreads.is_empty() {
        return Err(Error::data("the files have no generation in common that these axes can show"));
    }
    Ok(Mean { spreads, files, is_partial })
}

impl Spread {
    fn new(generation: f64, values: &[f64]) -> Self {
        let count = values.len() as f64;
        let mean = values.iter().sum::<f64>() / count;
        let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0);
        Self { generation, mean, deviation: variance.sqrt() }
    }
}

/// Thins `points` to those that can be seen if the axis has `columns` columns: the first, last, lowest and highest in
/// each.
pub fn visible(points: &[Datum], across: &Axis, columns: f64) -> Vec<Datum> {
    let column = |[x, _]: &Datum| (columns * across.share(*x)) as i64;
    let mut seen = Vec::new();
    for points in points.chunk_by(|a, b| column(a) == column(b)) {
        let by_height = |a: &usize, b: &usize| points[*a][1].total_cmp(&points[*b][1]);
        let all = 0..points.len();
        let mut places =
            [all.clone().min(), all.clone().min_by(by_height), all.clone().max_by(by_height), all.max()];
        places.sort_unstable();
        seen.extend(places.into_iter().flatten().map(|place| points[place]));
    }
    seen.dedup();
    seen
}

fn read(table: &mut CsvTable, quantity: &Quantity, mut take: impl FnMut(Datum)) -> Result<()> {
    let across = table.column("generation", quantity.maker)?;
    let up = table.column(quantity.column, quantity.maker)?;
    while table.next_row()? {
        if !(quantity.counts_changes && table.text(up).is_empty()) {
            let value = if quantity.counts_changes { table.count(up)? } else { table.number(up)? };
            take([table.count(across)?, value]);
        }
    }
    Ok(())
}

/// Returns whether a mean is taken at the row with this number. Those rows grow sparser as the numbers grow.
pub(super) fn is_sampled(row: u64) -> bool {
    row.leading_zeros() + row.trailing_zeros() + MEAN_BITS >= u64::BITS
}

pub fn can_show(point: Datum, is_log: [bool; 2]) -> bool {
    (0..2).all(|axis| point[axis] > 0.0 || !is_log[axis])
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::io::Cursor;

    fn mean_of(files: &[&str]) -> Mean {
        let table =
            |rows: &&str| CsvTable::new("a".into(), Cursor::new(format!("generation,density\n{rows}")));
        mean(files.iter().map(table), &DENSITY, [false, true]).unwrap()
    }

    #[test]
    fn a_mean_counts_zeros_and_keeps_to_the_generations_that_all_files_have() {
        let mean = mean_of(&["0,1\n1,0\n2,5", "1,3\n0,1", "0,1\n1,6\n2,5"]);
        let found: Vec<_> = mean.spreads.iter().map(|at| [at.generation, at.mean, at.deviation]).collect();
        assert_eq!((found, mean.is_partial), (vec![[0.0, 1.0, 0.0], [1.0, 3.0, 3.0]], true));
    }

    #[test]
    fn the_mean_of_long_files_is_taken_at_fewer_generations() {
        let rows: String = (0..=1 << 15).map(|generation| format!("{generation},1\n")).collect();
        let mean = mean_of(&[&rows, &rows]);
        assert_eq!((mean.spreads.len(), mean.is_partial), (4096 + 3 * 2048 + 1, false));
    }
}
