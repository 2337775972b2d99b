//! Our errors as Python's built-in exceptions, with Python's names for settings.

use crate::base::{Error, ErrorKind, Setting};
use pyo3::PyErr;
use pyo3::exceptions::{PyFileExistsError, PyKeyboardInterrupt, PyMemoryError, PyOSError, PyValueError};
use std::io;

/// Returns the keyword that changes a setting, if the package has one.
pub(super) fn as_keyword(setting: Setting) -> Option<String> {
    use Setting::*;
    let name: &str = setting.into();
    Some(match setting {
        Io | IoLimit | Pixels => return None,
        Activity | AllowTruncated | Force | InPlace | OnPlane | Restart | Resume | Tile | UntilStable => {
            format!("{name}=True")
        }
        Generations => "n=".into(),
        GrowEdges => "edges='grow'".into(),
        InputFormat => "format=".into(),
        OutputFormat => "to=".into(),
        Mpi => "the command's --mpi".into(),
        _ => format!("{name}="),
    })
}

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        let message = error.worded(as_keyword);
        match (error.kind(), error.downcast_ref().and_then(io::Error::raw_os_error)) {
            (ErrorKind::OutOfMemory, _) => PyMemoryError::new_err(message),
            (ErrorKind::AlreadyExists, _) => PyFileExistsError::new_err(message),
            (ErrorKind::Interrupted, _) => PyKeyboardInterrupt::new_err(message),
            // Python picks the subclass by the number.
            (_, Some(number)) => PyOSError::new_err((number, message)),
            (ErrorKind::Io | ErrorKind::ClosedPipe, None) => PyOSError::new_err(message),
            _ => PyValueError::new_err(message),
        }
    }
}
