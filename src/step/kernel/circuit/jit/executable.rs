//! Memory that holds machine code.
#![allow(unsafe_code)]

#[cfg(not(target_os = "macos"))]
pub(super) use elsewhere::Executable;
#[cfg(target_os = "macos")]
pub(super) use macos::Executable;

#[cfg(not(target_os = "macos"))]
mod elsewhere {
    use memmap2::{Mmap, MmapMut};

    pub(crate) struct Executable(Mmap);

    impl Executable {
        /// Returns `None` where the system denies executable memory.
        pub fn new(code: &[u8]) -> Option<Self> {
            let mut memory = MmapMut::map_anon(code.len()).ok()?;
            memory.copy_from_slice(code);
            // Arm fetches instructions through a cache that stores do not reach.
            #[cfg(target_arch = "aarch64")]
            {
                unsafe extern "C" {
                    fn __clear_cache(start: *const u8, end: *const u8);
                }
                let range = memory.as_ptr_range();
                // SAFETY: the range is mapped.
                unsafe { __clear_cache(range.start, range.end) };
            }
            memory.make_exec().ok().map(Self)
        }

        pub fn start(&self) -> *const u8 {
            self.0.as_ptr()
        }
    }
}

/// Under macOS's hardened runtime, code in ordinary memory can get a process killed. A mapping with `MAP_JIT` is either
/// refused or safe to run.
#[cfg(target_os = "macos")]
mod macos {
    use libc::{MAP_ANON, MAP_FAILED, MAP_JIT, MAP_PRIVATE, PROT_EXEC, PROT_READ, PROT_WRITE, c_void};
    use std::ptr;

    unsafe extern "C" {
        fn sys_icache_invalidate(start: *mut c_void, length: usize);
    }

    pub(crate) struct Executable {
        address: usize,
        length: usize,
    }

    impl Executable {
        /// Returns `None` where the system denies executable memory.
        pub fn new(code: &[u8]) -> Option<Self> {
            let (length, access) = (code.len(), PROT_READ | PROT_WRITE | PROT_EXEC);
            // SAFETY: the mapping is new, and as long as the code.
            unsafe {
                let start =
                    libc::mmap(ptr::null_mut(), length, access, MAP_PRIVATE | MAP_ANON | MAP_JIT, -1, 0);
                if start == MAP_FAILED {
                    return None;
                }
                #[cfg(target_arch = "aarch64")]
                libc::pthread_jit_write_protect_np(0);
                ptr::copy_nonoverlapping(code.as_ptr(), start.cast(), length);
                #[cfg(target_arch = "aarch64")]
                libc::pthread_jit_write_protect_np(1);
                sys_icache_invalidate(start, length);
                Some(Self { address: start.expose_provenance(), length })
            }
        }

        pub fn start(&self) -> *const u8 {
            ptr::with_exposed_provenance(self.address)
        }
    }

    impl Drop for Executable {
        fn drop(&mut self) {
            // SAFETY: the mapping is this value's own.
            unsafe { libc::munmap(self.start().cast_mut().cast(), self.length) };
        }
    }
}
