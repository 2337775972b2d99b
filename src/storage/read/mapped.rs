//! Reading a memory map that may lose its file.
//!
//! Touching a page that has been cut from a file, or that the disk cannot deliver, raises SIGBUS. While
//! a thread reads a map, a handler answers by putting zeros in the page's place and noting the fault, so
//! the read finishes and its result is thrown away. Any other SIGBUS goes to the handler that was there
//! before.
#![allow(unsafe_code)]

use crate::storage::system;
use libc::{c_int, c_void, sigaction, siginfo_t};
use memmap2::Mmap;
use std::cell::Cell;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, compiler_fence};

pub(super) struct Guarded {
    map: Mmap,
    has_faulted: AtomicBool,
}

thread_local! {
    /// The map that this thread is reading, or null.
    static READING: Cell<*const Guarded> = const { Cell::new(std::ptr::null()) };
}

/// The handler that ours replaced, and the size of a page.
static INSTALLED: OnceLock<(sigaction, usize)> = OnceLock::new();

impl Guarded {
    pub fn new(map: Mmap) -> Self {
        // SAFETY: zeros are a valid `sigaction`, and the handler has the signature that SA_SIGINFO means.
        INSTALLED.get_or_init(|| unsafe {
            let [mut ours, mut before]: [sigaction; 2] = std::mem::zeroed();
            ours.sa_sigaction = on_fault as *const () as usize;
            ours.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
            sigaction(libc::SIGBUS, &raw const ours, &raw mut before);
            (before, system::page_size() as usize)
        });
        Self { map, has_faulted: AtomicBool::new(false) }
    }

    /// What `read` makes of the bytes, or nothing if some of them have gone.
    pub fn read<T>(&self, read: impl FnOnce(&[u8]) -> T) -> Option<T> {
        struct Restore(*const Guarded);
        impl Drop for Restore {
            fn drop(&mut self) {
                compiler_fence(SeqCst);
                READING.set(self.0);
            }
        }
        let restore = Restore(READING.replace(self));
        compiler_fence(SeqCst);
        let result = read(&self.map);
        drop(restore);
        (!self.has_faulted.load(SeqCst)).then_some(result)
    }
}

extern "C" fn on_fault(_signal: c_int, info: *mut siginfo_t, _context: *mut c_void) {
    let Some((before, page)) = INSTALLED.get() else { return };
    // SAFETY: the system passes a valid `info`, and `READING` points to a map only while this thread
    // borrows it. The page that is replaced lies in that map. Both calls are bare system calls.
    unsafe {
        let address = (*info).si_addr() as usize;
        if let Some(guarded) = READING.get().as_ref()
            && guarded.map.as_ptr_range().contains(&(address as *const u8))
        {
            guarded.has_faulted.store(true, SeqCst);
            let flags = libc::MAP_FIXED | libc::MAP_PRIVATE | libc::MAP_ANON;
            if libc::mmap((address - address % page) as *mut c_void, *page, libc::PROT_READ, flags, -1, 0)
                != libc::MAP_FAILED
            {
                return;
            }
        }
        // The instruction will fault again, and meet the earlier handler.
        sigaction(libc::SIGBUS, before, std::ptr::null_mut());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_that_has_been_cut_from_its_file_is_noticed_when_it_is_read() {
        let file = tempfile::tempfile().unwrap();
        file.set_len(1 << 20).unwrap();
        // SAFETY: no other process has the file, and `Guarded` survives its shrinking.
        let map = Guarded::new(unsafe { Mmap::map(&file) }.unwrap());
        let last_byte = |bytes: &[u8]| std::hint::black_box(bytes)[(1 << 20) - 1];
        assert_eq!(map.read(last_byte), Some(0));
        file.set_len(1).unwrap();
        assert_eq!(map.read(last_byte), None);
    }
}
