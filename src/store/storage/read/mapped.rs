//! Reading a memory map that may lose its file.
//!
//! Touching a page that has been cut from a file, or that the disk cannot deliver, raises SIGBUS. While
//! a thread reads a map, a handler answers by putting zeros in the page's place and noting the fault, so
//! the read finishes and its result is thrown away. Any other SIGBUS goes to the handler that was there
//! before.
#![allow(unsafe_code)]

use super::sigbus::{Handler, pass_on};
use crate::store::storage::system;
use libc::{c_int, c_void, siginfo_t};
use memmap2::Mmap;
use std::cell::Cell;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, compiler_fence};

pub(super) struct Guarded {
    map: Mmap,
    page_size: usize,
    has_faulted: AtomicBool,
}

thread_local! {
    /// The map that this thread is reading, or null.
    static READING: Cell<*const Guarded> = const { Cell::new(std::ptr::null()) };
}

impl Guarded {
    /// Installs the handler of SIGBUS. Maps are guarded for as long as the result is kept.
    pub fn install_handler() -> Handler {
        Handler::install(on_fault)
    }

    pub fn new(map: Mmap) -> Self {
        Self { map, page_size: system::page_size() as usize, has_faulted: AtomicBool::new(false) }
    }

    /// Returns whether any bytes had gone, and were shown as zeros.
    pub fn has_faulted(&self) -> bool {
        self.has_faulted.load(SeqCst)
    }

    pub fn look<T>(&self, look: impl FnOnce(&[u8]) -> T) -> T {
        struct Restore(*const Guarded);
        impl Drop for Restore {
            fn drop(&mut self) {
                compiler_fence(SeqCst);
                READING.set(self.0);
            }
        }
        let _restore = Restore(READING.replace(self));
        compiler_fence(SeqCst);
        look(&self.map)
    }
}

extern "C" fn on_fault(_signal: c_int, info: *mut siginfo_t, context: *mut c_void) {
    // SAFETY: the system passes a valid `info`, and `READING` points to a map only while this thread
    // borrows it. The page that is replaced lies in that map. `mmap` is a bare system call, which leaves
    // `errno` alone when it succeeds.
    unsafe {
        let address = (*info).si_addr() as usize;
        if let Some(guarded) = READING.get().as_ref()
            && guarded.map.as_ptr_range().contains(&(address as *const u8))
        {
            guarded.has_faulted.store(true, SeqCst);
            let flags = libc::MAP_FIXED | libc::MAP_PRIVATE | libc::MAP_ANON;
            let page = address - address % guarded.page_size;
            if libc::mmap(page as *mut c_void, guarded.page_size, libc::PROT_READ, flags, -1, 0)
                != libc::MAP_FAILED
            {
                return;
            }
        }
        pass_on(on_fault, info, context);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_that_has_been_cut_from_its_file_is_noticed_when_it_is_read() {
        let _handler = Guarded::install_handler();
        let file = tempfile::tempfile().unwrap();
        file.set_len(1 << 20).unwrap();
        // SAFETY: no other process has the file, and `Guarded` survives its shrinking.
        let map = Guarded::new(unsafe { Mmap::map(&file) }.unwrap());
        let last_byte = |bytes: &[u8]| std::hint::black_box(bytes)[(1 << 20) - 1];
        assert_eq!((map.look(last_byte), map.has_faulted()), (0, false));
        file.set_len(1).unwrap();
        assert_eq!((map.look(last_byte), map.has_faulted()), (0, true));
    }
}
