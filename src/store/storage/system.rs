//! What differs between systems. Each call that only Linux has is a hint, or has a fallback here.
#![allow(unsafe_code)]

use rustix::event::{FdSetElement, Timespec, fd_set_insert, fd_set_num_elements, select};
use std::fs::{File, Metadata, OpenOptions};
use std::io;
use std::ops::Range;
use std::os::fd::AsRawFd;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::Duration;

pub use specific::*;

pub fn page_size() -> u64 {
    rustix::param::page_size() as u64
}

/// Returns the alignment of offsets, lengths and addresses in direct I/O. It covers every usual device.
pub fn direct_alignment() -> u64 {
    page_size().max(4096)
}

pub fn total_memory() -> u64 {
    // SAFETY: `sysconf` only reads a number.
    let pages = unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) };
    u64::try_from(pages).map_or(8 << 30, |pages| pages * page_size())
}

/// Gives back to the system the memory that has been freed. Only glibc keeps it, and can be asked to.
pub fn release_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: the call touches only blocks that are free.
    unsafe {
        libc::malloc_trim(0);
    }
}

/// Returns the most resident memory that this process has had.
pub fn peak_memory() -> u64 {
    // Linux's `getrusage` starts from the parent's peak, so its own figure comes first.
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let own = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse::<u64>().ok());
    own.map(|kibibytes| kibibytes << 10).unwrap_or_else(|| {
        // SAFETY: zeros are a valid `rusage`, and the call writes nothing else.
        let usage = unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            libc::getrusage(libc::RUSAGE_SELF, &raw mut usage);
            usage
        };
        (usage.ru_maxrss as u64) << if cfg!(target_vendor = "apple") { 0 } else { 10 }
    })
}

/// Returns whether a signal is ignored, as `nohup` and a shell's `&` leave some.
#[cfg(feature = "cli")]
pub fn is_signal_ignored(signal: libc::c_int) -> bool {
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only fills that in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &raw mut action);
        action.sa_sigaction == libc::SIG_IGN
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Read,
    Write,
}

/// Waits up to `patience` for a pipe to be ready, and returns whether it is. One that has failed counts as ready, so
/// that using it gives the error.
///
/// It calls `select`, because on macOS `poll` reports nothing when the last writer of a named pipe closes it.
pub fn wait_for_pipe(pipe: &File, direction: Direction, patience: Duration) -> bool {
    let end = pipe.as_raw_fd() + 1;
    let mut set = vec![FdSetElement::default(); fd_set_num_elements(1, end)];
    fd_set_insert(&mut set, pipe.as_raw_fd());
    let set = Some(&mut set[..]);
    let (read, write) = if direction == Direction::Read { (set, None) } else { (None, set) };
    // SAFETY: the set's one descriptor is open, since `pipe` is borrowed.
    let ready = unsafe { select(end, read, write, None, Timespec::try_from(patience).ok().as_ref()) };
    !matches!(ready, Ok(0) | Err(rustix::io::Errno::INTR))
}

/// Returns the bytes that an ordinary user may still write in `folder`, if the file system says.
pub fn free_space(folder: &Path) -> Option<u64> {
    let usage = rustix::fs::statvfs(folder).ok().filter(|usage| usage.f_blocks > 0)?;
    Some(usage.f_bavail.saturating_mul(usage.f_frsize))
}

pub fn is_same_disk(a: &Path, b: &Path) -> bool {
    both(a, b).is_some_and(|[a, b]| a.dev() == b.dev())
}

/// Returns whether two paths lead to one file, through any links.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    both(a, b).is_some_and(|[a, b]| (a.dev(), a.ino()) == (b.dev(), b.ino()))
}

fn both(a: &Path, b: &Path) -> Option<[Metadata; 2]> {
    Some([a.metadata().ok()?, b.metadata().ok()?])
}

/// Sets an extended attribute of a file, and returns whether its file system has kept it.
pub fn set_attribute(path: &Path, name: &str, value: &[u8]) -> bool {
    xattr::set_deref(path, name, value).is_ok()
}

pub fn remove_attribute(path: &Path, name: &str) {
    let _ = xattr::remove_deref(path, name);
}

pub fn attribute(path: &Path, name: &str) -> Option<Vec<u8>> {
    xattr::get_deref(path, name).ok()?
}

#[cfg(target_os = "linux")]
mod specific {
    use super::*;
    use rustix::fs::{Advice, fadvise};
    use std::num::NonZero;
    use std::os::unix::fs::OpenOptionsExt;

    pub fn open_direct(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
        options.custom_flags(libc::O_DIRECT).open(path)
    }

    /// Returns whether a folder's files take memory rather than disk.
    pub fn is_in_memory(folder: &Path) -> bool {
        const TMPFS: u32 = 0x0102_1994;
        const RAMFS: u32 = 0x8584_58F6;
        rustix::fs::statfs(folder).is_ok_and(|system| matches!(system.f_type as u32, TMPFS | RAMFS))
    }

    pub fn will_read_in_order(file: &File) {
        let _ = fadvise(file, 0, None, Advice::Sequential);
    }

    /// Drops clean pages from the cache.
    pub fn forget(file: &File, bytes: Range<u64>) {
        if let Some(length) = NonZero::new(bytes.end.saturating_sub(bytes.start)) {
            let _ = fadvise(file, bytes.start, Some(length), Advice::DontNeed);
        }
    }

    /// Starts writing dirty pages out.
    pub fn start_write_back(file: &File, bytes: Range<u64>) -> io::Result<()> {
        sync_range(file, bytes, libc::SYNC_FILE_RANGE_WRITE)
    }

    /// Waits until dirty pages have been written out, though perhaps only to the disk's own cache.
    pub fn finish_write_back(file: &File, bytes: Range<u64>) -> io::Result<()> {
        let waiting = libc::SYNC_FILE_RANGE_WAIT_BEFORE | libc::SYNC_FILE_RANGE_WAIT_AFTER;
        sync_range(file, bytes, libc::SYNC_FILE_RANGE_WRITE | waiting)
    }

    fn sync_range(file: &File, bytes: Range<u64>, flags: libc::c_uint) -> io::Result<()> {
        let length = bytes.end - bytes.start;
        // SAFETY: the call takes no pointer.
        if unsafe { libc::sync_file_range(file.as_raw_fd(), bytes.start as i64, length as i64, flags) } == 0 {
            return Ok(());
        }
        // A failed write is reported only once, so a later sync would miss it.
        let error = io::Error::last_os_error();
        match error.raw_os_error() {
            Some(libc::EIO | libc::ENOSPC | libc::EDQUOT) => Err(error),
            _ => Ok(()),
        }
    }

    /// Brings a map's pages in now, on this thread.
    pub fn populate(map: &memmap2::Mmap) {
        let _ = map.advise(memmap2::Advice::Sequential);
        let _ = map.advise(memmap2::Advice::PopulateRead);
    }
}

#[cfg(not(target_os = "linux"))]
mod specific {
    use super::*;

    pub fn open_direct(_path: &Path, _options: &mut OpenOptions) -> io::Result<File> {
        Err(io::Error::new(io::ErrorKind::Unsupported, "it needs Linux"))
    }

    pub fn is_in_memory(_folder: &Path) -> bool {
        false
    }

    pub fn will_read_in_order(_file: &File) {}

    pub fn forget(_file: &File, _bytes: Range<u64>) {}

    pub fn start_write_back(_file: &File, _bytes: Range<u64>) -> io::Result<()> {
        Ok(())
    }

    pub fn finish_write_back(_file: &File, _bytes: Range<u64>) -> io::Result<()> {
        Ok(())
    }

    pub fn populate(map: &memmap2::Mmap) {
        let _ = map.advise(memmap2::Advice::WillNeed);
    }
}
