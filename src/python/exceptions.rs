//! Our errors as Python's built-in exceptions.

use crate::base::error::{Error, ErrorKind};
use crate::base::wording::in_keywords;
use pyo3::PyErr;
use pyo3::exceptions::{PyFileExistsError, PyKeyboardInterrupt, PyMemoryError, PyOSError, PyValueError};
use std::io;

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        let said = error.to_string();
        let message = in_keywords(&said);
        let cause = error.downcast_ref::<io::Error>();
        if cause.is_some_and(|cause| cause.kind() == io::ErrorKind::OutOfMemory) {
            return PyMemoryError::new_err(message);
        }
        if let Some(number) = cause.and_then(io::Error::raw_os_error) {
            // Python picks the subclass by the number.
            return PyOSError::new_err((number, message));
        }
        // The way out of a refusal shows what kind it is.
        match error.kind() {
            ErrorKind::Io | ErrorKind::ClosedPipe => PyOSError::new_err(message),
            ErrorKind::Interrupted => PyKeyboardInterrupt::new_err(message),
            _ if said.contains("raise `Run::memory`") => PyMemoryError::new_err(message),
            ErrorKind::Refused
                if ["`Run::force`", "`Run::restart`"].iter().any(|way_out| said.contains(way_out)) =>
            {
                PyFileExistsError::new_err(message)
            }
            _ => PyValueError::new_err(message),
        }
    }
}
