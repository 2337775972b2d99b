//! Handling SIGBUS for as long as any file is mapped, on top of whatever handled it before.
#![allow(unsafe_code)]

use crate::base::lock;
use libc::{SIGBUS, c_int, c_void, sigaction, siginfo_t};
use std::sync::Mutex;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicI32, AtomicUsize};

pub(super) type OnSignal = extern "C" fn(c_int, *mut siginfo_t, *mut c_void);

/// The number of [`Handler`]s, and the action that our handler replaced.
static INSTALLED: Mutex<Option<(usize, sigaction)>> = Mutex::new(None);

/// The action that our handler replaced, in a form that a handler may read.
static EARLIER_HANDLER: AtomicUsize = AtomicUsize::new(libc::SIG_DFL);
static EARLIER_FLAGS: AtomicI32 = AtomicI32::new(0);

/// A claim on our handler, which stays installed while any claim exists.
pub(super) struct Handler(OnSignal);

impl Handler {
    pub fn install(on_signal: OnSignal) -> Self {
        let mut installed = lock(&INSTALLED);
        let (users, _) = installed.get_or_insert_with(|| {
            let earlier = action(None);
            if earlier.sa_sigaction != on_signal as usize {
                EARLIER_HANDLER.store(earlier.sa_sigaction, SeqCst);
                EARLIER_FLAGS.store(earlier.sa_flags, SeqCst);
            }
            set_handler(on_signal as usize);
            (0, earlier)
        });
        *users += 1;
        Self(on_signal)
    }
}

impl Drop for Handler {
    fn drop(&mut self) {
        let mut installed = lock(&INSTALLED);
        let last = installed.take_if(|(users, _)| {
            *users -= 1;
            *users == 0
        });
        // The host may have set a handler of its own meanwhile.
        if let Some((_, earlier)) = last.filter(|_| action(None).sa_sigaction == self.0 as usize) {
            action(Some(&earlier));
        }
    }
}

/// Sets the action for SIGBUS if one is given, and returns the last.
fn action(new: Option<&sigaction>) -> sigaction {
    // SAFETY: zeros are a valid `sigaction`. A new one is the system's own, or is made by `set_handler`.
    unsafe {
        let mut old: sigaction = std::mem::zeroed();
        sigaction(SIGBUS, new.map_or(std::ptr::null(), std::ptr::from_ref), &raw mut old);
        old
    }
}

/// Sets the handler of SIGBUS to `SIG_DFL`, or to the address of an [`OnSignal`].
fn set_handler(handler: usize) {
    let mut new = action(None);
    new.sa_sigaction = handler;
    new.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
    action(Some(&new));
}

/// Returns whether a signal with this code comes from an instruction, which raises it again if its handler returns.
fn is_fault(code: c_int) -> bool {
    /// Linux's `BUS_MCEERR_AR`: the instruction used memory that the hardware has found to be corrupt.
    const CORRUPT_MEMORY: c_int = 4;
    (libc::BUS_ADRALN..=libc::BUS_OBJERR).contains(&code)
        || cfg!(target_os = "linux") && code == CORRUPT_MEMORY
}

/// Treats a signal as it would have been treated without our handler.
///
/// # Safety
/// The arguments are those that the system gave to `ours`, which is running.
pub(super) unsafe fn pass_on(ours: OnSignal, info: *mut siginfo_t, context: *mut c_void) {
    // SAFETY: `info` is valid, and the earlier handler has the signature that its flags mean.
    unsafe {
        let is_fault = is_fault((*info).si_code);
        match EARLIER_HANDLER.load(SeqCst) {
            libc::SIG_IGN if !is_fault => {}
            libc::SIG_DFL | libc::SIG_IGN => {
                set_handler(libc::SIG_DFL);
                libc::raise(SIGBUS);
                return;
            }
            handler if EARLIER_FLAGS.load(SeqCst) & libc::SA_SIGINFO != 0 => {
                std::mem::transmute::<usize, OnSignal>(handler)(SIGBUS, info, context);
            }
            handler => std::mem::transmute::<usize, extern "C" fn(c_int)>(handler)(SIGBUS),
        }
        // Rust's own handler restores the default and returns, so that a fault comes again and is fatal. A signal
        // that was sent does not come again.
        if !is_fault {
            set_handler(ours as usize);
        }
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn corrupt_memory_is_a_fault_when_it_is_used_but_not_when_it_is_only_reported() {
        let codes = [libc::SI_USER, libc::BUS_ADRERR, libc::BUS_MCEERR_AR, libc::BUS_MCEERR_AO];
        assert_eq!(codes.map(is_fault), [false, true, true, false]);
    }
}
