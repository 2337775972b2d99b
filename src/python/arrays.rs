//! Converting between NumPy's arrays and packed cells.

use crate::base::{ErrorKind, Size};
use crate::step::rows::Cells;
use numpy::{PyArray2, PyReadonlyArray2, PyReadwriteArray2, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

/// Cells at a bit each.
#[pyclass(frozen, module = "rowlife._native")]
pub(super) struct PackedCells(pub Cells);

#[pymethods]
impl PackedCells {
    #[getter]
    fn shape(&self) -> (u64, u64) {
        (self.0.size().height, self.0.size().width)
    }

    #[getter]
    fn population(&self) -> u64 {
        self.0.population()
    }
}

/// Packs the cells of an array in C order. It returns `None` if any byte is neither 0 nor 1.
#[pyfunction]
pub(super) fn pack(array: PyReadonlyArray2<'_, u8>) -> PyResult<Option<PackedCells>> {
    let size = size_of(&array)?;
    let bytes = array.as_slice()?;
    match array.py().detach(|| Cells::from_bytes(size, bytes)) {
        Err(error) if error.kind() == ErrorKind::Data => Ok(None),
        cells => Ok(Some(PackedCells(cells?))),
    }
}

/// Copies `cells` into an array of the same shape.
#[pyfunction]
pub(super) fn unpack(cells: &PackedCells, mut array: PyReadwriteArray2<'_, u8>) -> PyResult<()> {
    if size_of(&array)? != cells.0.size() {
        return Err(PyValueError::new_err("the array is not of the cells' shape"));
    }
    let py = array.py();
    let bytes = array.as_slice_mut()?;
    py.detach(|| cells.0.rows().copy_to_bytes(bytes));
    Ok(())
}

fn size_of(array: &Bound<'_, PyArray2<u8>>) -> PyResult<Size> {
    if !array.is_c_contiguous() {
        return Err(PyValueError::new_err("the array is not in C order"));
    }
    Ok(Size::new(array.shape()[1] as u64, array.shape()[0] as u64))
}
