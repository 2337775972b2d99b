//! Our errors as Python's built-in exceptions.

use crate::error::{Error, ErrorKind};
use crate::wording::in_keywords;
use pyo3::PyErr;
use pyo3::exceptions::{PyFileExistsError, PyKeyboardInterrupt, PyMemoryError, PyOSError, PyValueError};
use std::io;

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        let said = error.to_string();
        let message = in_keywords(&said);
        if let Some(number) = error.downcast_ref().and_then(io::Error::raw_os_error) {
            // Python picks the subclass by the number.
            return PyOSError::new_err((number, message));
        }
        // The way out of a refusal shows what kind it is.
        match error.kind() {
            ErrorKind::Io | ErrorKind::ClosedPipe => PyOSError::new_err(message),
            ErrorKind::Interrupted => PyKeyboardInterrupt::new_err(message),
            _ if said.contains("raise `Run::memory`") => PyMemoryError::new_err(message),
            ErrorKind::Refused if said.contains("`Run::force`") => PyFileExistsError::new_err(message),
            _ => PyValueError::new_err(message),
        }
    }
}
