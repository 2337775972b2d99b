//! `rowlife._native`, on which the Python package in `rowlife/` is built. `rowlife/_native.pyi` gives its types.
//!
//! Keywords become a [`Run`] in [`keywords`], which is carried out with the interpreter free, by [`waiting`].

mod arrays;
mod exceptions;
mod keywords;
mod waiting;

use crate::base::geometry::{Edges, Region};
use crate::base::sync::lock;
use crate::base::wording::in_keywords;
use crate::observe::census::{Census, ObjectCount};
use crate::run::{OpenBoard, Run, RunFields, advance_to_cells};
use crate::step::pass::Workspace;
use arrays::{PackedCells, pack, unpack};
use keywords::{Request, count, soup_of};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde_json::json;
use std::cell::RefCell;
use std::sync::{Arc, Mutex};

/// For a board of up to this many cells, a thread keeps its workspace from call to call.
const MOST_KEPT_FOR: u128 = 1 << 20;

thread_local! {
    static KEPT: RefCell<Workspace> = RefCell::default();
}

#[pymodule(name = "_native")]
fn native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<PackedCells>()?;
    module.add_function(wrap_pyfunction!(pack, module)?)?;
    module.add_function(wrap_pyfunction!(unpack, module)?)?;
    module.add_function(wrap_pyfunction!(check_soup, module)?)?;
    module.add_function(wrap_pyfunction!(load, module)?)?;
    module.add_function(wrap_pyfunction!(execute, module)?)?;
    module.add_function(wrap_pyfunction!(census, module)?)
}

#[pyfunction]
fn check_soup(soup: &Bound<'_, PyAny>) -> PyResult<()> {
    soup_of(soup).map(drop)
}

/// The cells of a source some generations on, and the notes on them.
#[pyfunction]
fn load(source: &Bound<'_, PyAny>, keywords: &Bound<'_, PyDict>) -> PyResult<(PackedCells, Vec<String>)> {
    let (cells, notes) = Request::new(source, keywords)?.carry_out(source.py(), |run| {
        run.check()?;
        let Run { input, goal, settings, .. } = run;
        let from = OpenBoard::open(input, settings)?;
        let advance = |workspace: &mut Workspace| advance_to_cells(&from, goal, settings, workspace);
        let info = from.board.info;
        let (last, cells) = if info.edges != Edges::Grow && info.size.cells() <= MOST_KEPT_FOR {
            KEPT.with_borrow_mut(advance)?
        } else {
            advance(&mut Workspace::default())?
        };
        let mut notes = from.notes.so_far();
        notes.extend(last.background.then(|| "the infinite plane is alive outside this array".into()));
        Ok((cells, notes))
    })?;
    Ok((PackedCells(cells), notes.iter().map(|note| in_keywords(note)).collect()))
}

/// A run's report as JSON, and if they are `counted`, its generations with their populations.
#[pyfunction]
fn execute(
    source: &Bound<'_, PyAny>,
    keywords: &Bound<'_, PyDict>,
    counted: bool,
) -> PyResult<(String, Vec<(u64, u128)>)> {
    let populations = Arc::new(Mutex::new(Vec::new()));
    let mut request = Request::new(source, keywords)?;
    if counted {
        let populations = populations.clone();
        request.run =
            request.run.on_population(move |generation, cells| lock(&populations).push((generation, cells)));
    }
    let report = request.carry_out(source.py(), Run::execute)?;
    let fields =
        serde_json::to_string(&RunFields::new(&report, in_keywords)).map_err(std::io::Error::from)?;
    Ok((fields, std::mem::take(&mut lock(&populations))))
}

/// A census as JSON.
#[pyfunction]
fn census(
    source: &Bound<'_, PyAny>,
    keywords: &Bound<'_, PyDict>,
    max_period: &Bound<'_, PyAny>,
) -> PyResult<String> {
    let max_period = count("max_period", max_period)?;
    // Even a small board may be slow to count.
    let request = Request { is_brief: false, ..Request::new(source, keywords)? };
    let Census { generation, objects, unsettled_cells, population, notes, .. } =
        request.carry_out(source.py(), |run| run.census(max_period))?;
    let row = |object: &ObjectCount| {
        let Region { x, y, size } = object.example;
        json!({
            "apgcode": object.apgcode,
            "name": object.name,
            "kind": object.kind().to_string(),
            "period": object.period,
            "displacement": object.displacement,
            "count": object.count,
            "cells": object.cells,
            "example": (x, y, size.width, size.height),
        })
    };
    let objects: Vec<_> = objects.iter().map(row).collect();
    let notes: Vec<_> = notes.iter().map(|note| in_keywords(note)).collect();
    Ok(json!([objects, generation, population, unsettled_cells, notes]).to_string())
}
