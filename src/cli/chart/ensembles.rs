//! The curves in the two files that `ensemble` writes: one for each combination of size, density and rule.

use super::Datum;
use super::statistics::{Spread, can_show, is_sampled};
use super::table::CsvTable;
use crate::{Result, Size};
use std::collections::{BTreeMap, HashMap};

const MAKER: &str = "ensemble";

/// The columns whose values make a combination.
const COMBINED: [&str; 3] = ["size", "soup", "rule"];

/// The kinds of file that `ensemble` writes.
#[derive(Clone, Copy, PartialEq)]
pub enum EnsembleFile {
    /// The file of `--stats`.
    Means,
    /// The file of `--csv`.
    Boards,
}

impl EnsembleFile {
    pub fn of(table: &CsvTable) -> Option<Self> {
        table.find("soup").map(|_| if table.find("seed").is_some() { Self::Boards } else { Self::Means })
    }
}

/// Reads the mean density and its standard error, where the axes can show the mean.
pub fn means(mut table: CsvTable, is_log: [bool; 2]) -> Result<Vec<(String, Vec<Spread>)>> {
    let generation = table.column("generation", MAKER)?;
    let density = table.column("density", MAKER)?;
    let error = table.column("standard_error", MAKER)?;
    let mut curves = by_combination(&mut table, |table, _, spreads: &mut Vec<Spread>| {
        let spread = Spread {
            generation: table.count(generation)?,
            mean: table.number(density)?,
            deviation: table.optional_number(Some(error))?.unwrap_or(0.0),
        };
        if is_sampled(spread.generation as u64) && can_show([spread.generation, spread.mean], is_log) {
            spreads.push(spread);
        }
        Ok(())
    })?;
    curves.retain(|(_, spreads)| !spreads.is_empty());
    curves.iter_mut().for_each(|(_, spreads)| spreads.sort_by(|a, b| a.generation.total_cmp(&b.generation)));
    if curves.is_empty() { Err(table.nothing_to_show()) } else { Ok(curves) }
}

/// The boards of one combination, counted by when they settled and by their last density.
#[derive(Default)]
pub struct BoardCounts {
    boards: u64,
    last_generation: f64,
    /// The numbers of boards, by the bits of a value that is not negative. Such bits sort as the values do.
    by_stable_at: BTreeMap<u64, u64>,
    by_density: BTreeMap<u64, u64>,
}

impl BoardCounts {
    pub fn read(mut table: CsvTable) -> Result<Vec<(String, Self)>> {
        let generation = table.column("generation", MAKER)?;
        let population = table.column("population", MAKER)?;
        let stable_at = table.column("stable_at", MAKER)?;
        by_combination(&mut table, |table, size, counts: &mut Self| {
            let density = table.count(population)? / size.cells() as f64;
            counts.boards += 1;
            counts.last_generation = counts.last_generation.max(table.count(generation)?);
            *counts.by_density.entry(density.abs().to_bits()).or_default() += 1;
            if !table.text(stable_at).is_empty() {
                *counts.by_stable_at.entry(table.count(stable_at)?.abs().to_bits()).or_default() += 1;
            }
            Ok(())
        })
    }

    pub fn has_settled_boards(&self) -> bool {
        !self.by_stable_at.is_empty()
    }

    /// Returns the share of the boards that have not settled, against the generation.
    pub fn unsettled_shares(&self) -> Vec<Datum> {
        let mut steps = self.shares_above(&self.by_stable_at);
        let left = steps.last().map_or(1.0, |[_, share]| *share);
        steps.insert(0, [0.0, 1.0]);
        steps.extend((left > 0.0).then_some([self.last_generation, left]));
        steps
    }

    /// Returns the share of the boards that end above a density, against that density.
    pub fn denser_shares(&self) -> Vec<Datum> {
        self.shares_above(&self.by_density)
    }

    /// Returns the corners of a staircase that falls at each value by the share of the boards that have it.
    fn shares_above(&self, counts: &BTreeMap<u64, u64>) -> Vec<Datum> {
        let mut above = self.boards;
        let step = |(bits, count): (&u64, &u64)| {
            above -= count;
            [above + count, above].map(|boards| [f64::from_bits(*bits), boards as f64 / self.boards as f64])
        };
        counts.iter().flat_map(step).collect()
    }
}

/// Has `add_row` take each row, with the size of its board, into the value of its combination. It returns the values
/// in the order of the file, each named by what sets it apart from the others.
fn by_combination<T: Default>(
    table: &mut CsvTable,
    mut add_row: impl FnMut(&CsvTable, Size, &mut T) -> Result<()>,
) -> Result<Vec<(String, T)>> {
    let [size, soup, rule] = COMBINED.map(|title| table.column(title, MAKER));
    let [size, soup, rule] = [size?, soup?, rule?];
    let mut places: HashMap<Vec<String>, usize> = HashMap::new();
    let mut combinations: Vec<(Vec<String>, T)> = Vec::new();
    while table.next_row()? {
        let board: Size = table.text(size).parse().map_err(|_| table.unexpected(size, "a size"))?;
        let fields = vec![board.to_string(), table.number(soup)?.to_string(), table.text(rule)];
        let place = *places.entry(fields).or_insert_with_key(|fields| {
            combinations.push((fields.clone(), T::default()));
            combinations.len() - 1
        });
        add_row(table, board, &mut combinations[place].1)?;
    }
    let Some((first, _)) = combinations.first() else { return Err(table.fault("it has no rows")) };
    let varies =
        |column: &usize| places.len() == 1 || places.keys().any(|fields| fields[*column] != first[*column]);
    let telling: Vec<usize> = (0..COMBINED.len()).filter(varies).collect();
    let name = |fields: Vec<String>| {
        telling
            .iter()
            .map(|column| format!("{} {}", COMBINED[*column], fields[*column]))
            .collect::<Vec<_>>()
            .join(", ")
    };
    Ok(combinations.into_iter().map(|(fields, value)| (name(fields), value)).collect())
}
