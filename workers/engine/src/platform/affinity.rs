//! Keeps a thread on one core, where the system allows it.

/// Whether the calling thread now runs on `core` alone.
#[cfg(target_os = "linux")]
pub fn pin_to(core: usize) -> bool {
    if core >= libc::CPU_SETSIZE as usize {
        return false;
    }
    // SAFETY: an empty set is all zeros, `core` lies within it, and the call only reads it.
    unsafe {
        let mut set: libc::cpu_set_t = std::mem::zeroed();
        libc::CPU_SET(core, &mut set);
        libc::sched_setaffinity(0, size_of_val(&set), &set) == 0
    }
}

#[cfg(not(target_os = "linux"))]
pub fn pin_to(_core: usize) -> bool {
    super::process::prefer_performance_cores();
    false
}
