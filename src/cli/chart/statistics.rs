//! The points in the files that `--stats` writes, in memory that does not grow with their length.

use super::Datum;
use super::axis::Axis;
use super::table::CsvTable;
use crate::{Error, Result};
use std::collections::{HashMap, VecDeque};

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
    if points.is_empty() { Err(table.nothing_to_show()) } else { Ok(points) }
}

/// Reads the mean of two or more files, where the axes can show it. A file that comes with a period goes on by that
/// period after its last row.
pub fn mean(
    tables: impl Iterator<Item = Result<(CsvTable, Option<u64>)>>,
    quantity: &Quantity,
    is_log: [bool; 2],
) -> Result<Mean> {
    // The first file to reach a generation decides whether it is taken, and each has a value from every file so far.
    let mut values: HashMap<u64, Vec<f64>> = HashMap::new();
    let mut endings: Vec<Ending> = Vec::new();
    let mut is_partial = false;
    for table in tables {
        let (mut table, period) = table?;
        let file = endings.len();
        let furthest = endings.iter().filter_map(Ending::last_generation).reduce(f64::max);
        let mut ending = Ending { period, rows: VecDeque::new() };
        let mut rows = 0u64;
        read(&mut table, quantity, |[generation, value]| {
            if is_sampled(rows) && Some(generation) > furthest {
                let earlier = endings.iter().map_while(|ending| ending.value_at(generation));
                values.entry(generation.to_bits()).or_insert_with(|| earlier.collect());
            }
            match values.get_mut(&generation.to_bits()) {
                Some(own) if own.len() == file => own.push(value),
                own => is_partial |= own.is_none() && is_sampled(rows),
            }
            ending.add([generation, value]);
            rows += 1;
        })?;
        for (generation, own) in values.iter_mut().filter(|(_, own)| own.len() == file) {
            own.extend(ending.value_at(f64::from_bits(*generation)));
        }
        endings.push(ending);
    }
    let files = endings.len();
    is_partial |= values.values().any(|own| own.len() < files);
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

/// The end of a file: its last row, or its last period's worth if its board has settled.
struct Ending {
    period: Option<u64>,
    rows: VecDeque<Datum>,
}

impl Ending {
    fn add(&mut self, row: Datum) {
        if self.rows.len() as u64 == self.period.unwrap_or(1) {
            self.rows.pop_front();
        }
        self.rows.push_back(row);
    }

    fn last_generation(&self) -> Option<f64> {
        self.rows.back().map(|[generation, _]| *generation)
    }

    /// Returns the value at a generation after the last, if the board has settled and the file has that phase.
    fn value_at(&self, generation: f64) -> Option<f64> {
        let last = self.last_generation().filter(|last| generation > *last)?;
        let in_phase = last - (last - generation).rem_euclid(self.period? as f64);
        let place = self.rows.binary_search_by(|[own, _]| own.total_cmp(&in_phase)).ok()?;
        Some(self.rows[place][1])
    }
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
        mean_with_periods(&files.iter().map(|rows| (*rows, None)).collect::<Vec<_>>())
    }

    fn mean_with_periods(files: &[(&str, Option<u64>)]) -> Mean {
        let table = |(rows, period): &(&str, _)| {
            Ok((CsvTable::new("a".into(), Cursor::new(format!("generation,density\n{rows}")))?, *period))
        };
        mean(files.iter().map(table), &DENSITY, [false, true]).unwrap()
    }

    #[test]
    fn a_settled_file_goes_on_by_its_period_whether_it_comes_before_a_longer_one_or_after() {
        let [short, long] = [("0,9\n1,1\n2,3\n3,1", Some(2)), ("0,1\n1,1\n2,1\n3,1\n4,1\n5,1\n6,1", None)];
        for files in [[short, long], [long, short]] {
            let mean = mean_with_periods(&files);
            let found: Vec<f64> = mean.spreads.iter().map(|at| at.mean).collect();
            assert_eq!((found, mean.is_partial), (vec![5.0, 1.0, 2.0, 1.0, 2.0, 1.0, 2.0], false));
        }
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
