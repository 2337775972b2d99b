//! `rowlife._native`, on which the Python package in `rowlife/` is built. `rowlife/_native.pyi` gives its types.
//!
//! Keywords become a [`Run`] in [`keywords`], which is carried out with the interpreter free, by [`waiting`].

mod arrays;
mod ensembles;
mod exceptions;
mod keywords;
mod stepper;
mod waiting;

use crate::base::{Edges, lock};
use crate::run::{Run, advance_to_cells};
use crate::step::pass::Workspace;
use arrays::{PackedCells, pack, unpack};
use keywords::{Call, Value, count, size_of, soup_of};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use pythonize::pythonize;
use std::cell::RefCell;
use std::ffi::OsString;
use std::sync::{Arc, Mutex};

/// The most cells of a board for which a thread keeps its workspace from call to call.
const MOST_KEPT_FOR: u128 = 1 << 20;

/// Generations, each with its population and any count of the cells that changed.
type Counts = Vec<(u64, u128, Option<u64>)>;

thread_local! {
    static KEPT: RefCell<Workspace> = RefCell::default();
}

#[pymodule(name = "_native")]
mod native {
    #[pymodule_export]
    use super::{PackedCells, census, check_soup, diff, execute, load, main, pack, read_size, unpack};

    #[pymodule_export]
    use super::ensembles::ensemble;

    #[pymodule_export]
    use super::stepper::{NativeStepper, history};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}

#[pyfunction]
fn check_soup(soup: &Bound<'_, PyAny>) -> PyResult<()> {
    soup_of(soup).map(drop)
}

/// Returns the width and the height that a value stands for.
#[pyfunction]
fn read_size(size: &Value<'_>) -> PyResult<(u64, u64)> {
    size_of(size).map(|size| (size.width, size.height))
}

/// Runs the `rowlife` command, and returns its exit status. It takes over the process's signals.
#[pyfunction]
fn main(py: Python<'_>, words: Vec<OsString>) -> u8 {
    py.detach(|| crate::cli::main(&words))
}

/// Returns the cells of a source after the `n` generations of its keywords, and the notes on them.
#[pyfunction]
fn load(source: &Bound<'_, PyAny>, keywords: &Bound<'_, PyDict>) -> PyResult<(PackedCells, Vec<String>)> {
    let (cells, notes) = Call::new(source, keywords)?.carry_out(source.py(), |run| {
        run.check()?;
        let Run { input, goal, settings, .. } = run;
        let from = settings.open(input)?;
        let advance = |workspace: &mut Workspace| advance_to_cells(&from, goal, settings, workspace);
        let info = from.info;
        let (last, cells) = if info.edges != Edges::Grow && info.size.cells() <= MOST_KEPT_FOR {
            KEPT.with_borrow_mut(advance)?
        } else {
            advance(&mut Workspace::default())?
        };
        let mut notes = from.notes.worded(settings.wording);
        notes.extend(last.background.then(|| "the infinite plane is alive outside this array".into()));
        Ok((cells, notes))
    })?;
    Ok((PackedCells(cells), notes))
}

/// Executes a run. It returns the report as a dictionary, the generations' counts if they are `counted`, and the last
/// cells if they are asked for.
#[pyfunction]
fn execute<'py>(
    source: &Value<'py>,
    keywords: &Bound<'py, PyDict>,
    counted: bool,
) -> PyResult<(Value<'py>, Counts, Option<PackedCells>)> {
    let counts = Arc::new(Mutex::new(Vec::new()));
    let mut call = Call::new(source, keywords)?;
    if counted {
        let counts = counts.clone();
        call.run = call
            .run
            .on_population(move |count| lock(&counts).push((count.generation, count.cells, count.changed)));
    }
    let report = call.carry_out(source.py(), Run::execute)?;
    Ok((pythonize(source.py(), &report)?, std::mem::take(&mut lock(&counts)), report.cells.map(PackedCells)))
}

/// Takes a census, and returns it as a dictionary.
#[pyfunction]
fn census<'py>(
    source: &Value<'py>,
    keywords: &Bound<'py, PyDict>,
    max_period: &Value<'py>,
) -> PyResult<Value<'py>> {
    let max_period = count("max_period", max_period)?;
    // Even a small board may be slow to count.
    let call = Call { is_brief: false, ..Call::new(source, keywords)? };
    let census = call.carry_out(source.py(), |run| run.census(max_period))?;
    Ok(pythonize(source.py(), &census)?)
}

/// Compares two sources, to both of which the keywords apply, and returns their difference as a dictionary.
#[pyfunction]
fn diff<'py>(first: &Value<'py>, second: &Value<'py>, keywords: &Bound<'py, PyDict>) -> PyResult<Value<'py>> {
    let other = Call::new(second, keywords)?.run.input;
    let call = Call { is_brief: false, ..Call::new(first, keywords)? };
    let difference = call.carry_out(first.py(), |run| run.diff(&other))?;
    Ok(pythonize(first.py(), &difference)?)
}
