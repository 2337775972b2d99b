//! An ensemble, with its results as arrays.

use super::arrays::PackedCells;
use super::keywords::{Call, Value, count};
use crate::base::{BoxError, Point, Region, Size};
use crate::run::{Ensemble, Member};
use crate::step::rows::{Collector, WriteRows};
use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::PyDict;

/// The results of the boards so far. A number that a board lacks is NaN.
struct Columns {
    count: u64,
    seed: Vec<u64>,
    generation: Vec<u64>,
    population: Vec<u64>,
    stable_at: Vec<f64>,
    period: Vec<f64>,
    /// The last cells of the boards, one above another.
    cells: Collector,
}

impl Columns {
    fn add(&mut self, board: Member<'_>) -> Result<(), BoxError> {
        let index = self.generation.len() as u64;
        if let Some(rows) = board.cells {
            let height = rows.height() as u64;
            if index == 0 {
                let size = Size::new(rows.width() as u64, height.saturating_mul(self.count));
                self.cells.start(Region::at(Point::ZERO, size))?;
            }
            self.cells.write_rows(index * height, rows)?;
        }
        let or_nan = |number: Option<u64>| number.map_or(f64::NAN, |number| number as f64);
        self.seed.extend(board.seed);
        self.generation.push(board.generation);
        self.population.push(board.population.try_into()?);
        self.stable_at.push(or_nan(board.stable_at));
        self.period.push(or_nan(board.period));
        Ok(())
    }
}

/// Advances `boards` soups, or the boards that lie one above another in some cells. It returns a dictionary of arrays, and
/// the last cells, which are empty unless the keywords ask for them.
#[pyfunction]
pub(super) fn ensemble<'py>(
    source: &Value<'py>,
    keywords: &Bound<'py, PyDict>,
    boards: &Value<'py>,
    wants_densities: bool,
) -> PyResult<(Bound<'py, PyDict>, PackedCells)> {
    let py = source.py();
    let call = Call::new(source, keywords)?;
    let mut columns = Columns {
        count: count("count", boards)?,
        seed: Vec::new(),
        generation: Vec::new(),
        population: Vec::new(),
        stable_at: Vec::new(),
        period: Vec::new(),
        cells: Collector::within(call.run.settings.resources.memory),
    };
    let report = call.carry_out(py, |run| {
        let ensemble = Ensemble::new(run.clone(), columns.count).densities(wants_densities);
        ensemble.execute_each(|board| columns.add(board))
    })?;

    let arrays = PyDict::new(py);
    let Columns { seed, generation, population, stable_at, period, cells, .. } = columns;
    for (name, column) in [("seed", seed), ("generation", generation), ("population", population)] {
        arrays.set_item(name, PyArray1::from_vec(py, column))?;
    }
    let density = report.densities.iter().map(|density| density.mean).collect();
    let error = report.densities.iter().map(|density| density.standard_error.unwrap_or(f64::NAN)).collect();
    for (name, column) in
        [("stable_at", stable_at), ("period", period), ("density", density), ("standard_error", error)]
    {
        arrays.set_item(name, PyArray1::from_vec(py, column))?;
    }
    Ok((arrays, PackedCells(cells.cells)))
}
