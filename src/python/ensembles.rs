//! An ensemble, with its results as arrays.

use super::keywords::{Call, Value, count};
use crate::base::BoxError;
use crate::run::{Ensemble, Member};
use crate::store::format::Output;
use numpy::{PyArray1, PyReadwriteArray3};
use pyo3::prelude::*;
use pyo3::types::PyDict;

/// The results of the boards so far. A number that a board lacks is NaN.
#[derive(Default)]
struct Columns<'a> {
    seed: Vec<u64>,
    generation: Vec<u64>,
    population: Vec<u64>,
    stable_at: Vec<f64>,
    period: Vec<f64>,
    /// The room for the last cells of the boards that are still to come, at a byte each.
    cells: &'a mut [u8],
}

impl Columns<'_> {
    fn add(&mut self, board: Member<'_>) -> Result<(), BoxError> {
        if let Some(rows) = board.cells {
            let room = self.cells.split_off_mut(..rows.width() * rows.height());
            rows.copy_to_bytes(room.ok_or("the array is too small for the boards")?);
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

/// Advances `boards` soups, or the boards that lie one above another in some cells, and returns a dictionary of arrays.
/// The last cells go to the stack `last`, if there is one.
#[pyfunction]
pub(super) fn ensemble<'py>(
    source: &Value<'py>,
    keywords: &Bound<'py, PyDict>,
    boards: &Value<'py>,
    wants_densities: bool,
    mut last: Option<PyReadwriteArray3<'py, u8>>,
) -> PyResult<Bound<'py, PyDict>> {
    let py = source.py();
    let boards = count("count", boards)?;
    let mut call = Call::new(source, keywords)?;
    let mut columns = Columns::default();
    if let Some(last) = &mut last {
        call.run = call.run.output(Output::memory());
        columns.cells = last.as_slice_mut()?;
    }
    let report = call.carry_out(py, |run| {
        Ensemble::new(run.clone(), boards).densities(wants_densities).execute_each(|board| columns.add(board))
    })?;

    let arrays = PyDict::new(py);
    let Columns { seed, generation, population, stable_at, period, .. } = columns;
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
    Ok(arrays)
}
