//! Who may read a file. Every file is made private, and is opened to others only as it gets its final name.

use super::{folder_of, system};
use std::fs::{self, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::path::Path;

pub(super) const PRIVATE_FILE: u32 = 0o600;
pub(super) const PRIVATE_FOLDER: u32 = 0o700;

const GROUP_BITS: u32 = 0o070;

/// The extended attribute in which Linux keeps a file's access control list.
const ACCESS_LIST: &str = "system.posix_acl_access";

/// Gives a finished file the owner and the permissions of `model`, or if that does not exist, those of any new file in
/// its folder. Where the file system has no permissions, or refuses, the file stays as it is.
pub(crate) fn grant_access(finished: &Path, model: &Path) {
    let mode = match model.metadata() {
        Ok(old) => Ok(copy_ownership(finished, model, &old)),
        Err(_) => new_file_mode(folder_of(finished)),
    };
    let _ = mode.and_then(|mode| fs::set_permissions(finished, Permissions::from_mode(mode)));
}

/// Copies the owner, the group and the access list as far as this user may, and returns the mode that goes with them.
fn copy_ownership(finished: &Path, model: &Path, old: &Metadata) -> u32 {
    // Only root may give a file away, but its owner may choose any group that they are in.
    let has_group = chown(finished, Some(old.uid()), Some(old.gid()))
        .or_else(|_| chown(finished, None, Some(old.gid())))
        .is_ok();
    if !has_group {
        return old.mode() & 0o777 & !GROUP_BITS;
    }
    match system::attribute(model, ACCESS_LIST) {
        Some(list) => _ = system::set_attribute(finished, ACCESS_LIST, &list),
        None => system::remove_attribute(finished, ACCESS_LIST),
    }
    old.mode() & 0o777
}

/// Finds the mode of a new file by making one, since it depends on the umask and on the folder's access list.
fn new_file_mode(folder: &Path) -> io::Result<u32> {
    let probe = tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(folder)?;
    Ok(probe.as_file().metadata()?.mode() & 0o777)
}
