//! Working out one path from another.

use super::system;
use std::path::{Path, PathBuf};

/// The most links that are followed in a row, which is Linux's limit too.
const MOST_LINKS: usize = 40;

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

pub(crate) fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// Returns where a file is written before it is whole.
pub(crate) fn partial(path: &Path) -> PathBuf {
    with_suffix(path, ".partial")
}

/// Returns the file that a link leads to, which need not exist yet. Replacing that does not cut the link.
pub(crate) fn through_link(path: &Path) -> PathBuf {
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        // A run that was started beside the link must be resumed there.
        let Some(target) = path.read_link().ok().filter(|_| !partial(&path).exists()) else { break };
        path.pop();
        path.push(target);
    }
    path
}

/// Returns whether two paths name one file, which need not exist yet.
pub(crate) fn is_same_path(a: &Path, b: &Path) -> bool {
    system::is_same_file(a, b)
        || a.file_name() == b.file_name() && system::is_same_file(folder_of(a), folder_of(b))
}
