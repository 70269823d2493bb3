//! The engine's side of `heap_counter.c`.

use libloading::os::unix::Library;

#[derive(Clone, Copy)]
pub struct Counter {
    reset: extern "C" fn(),
    peak: extern "C" fn() -> usize,
}

impl Counter {
    pub fn preloaded() -> Option<Self> {
        let process = Library::this();
        // SAFETY: these are the types in `heap_counter.c`, and a preloaded library stays loaded.
        unsafe {
            Some(Self {
                reset: *process.get("pqlab_heap_reset").ok()?,
                peak: *process.get("pqlab_heap_peak").ok()?,
            })
        }
    }

    pub fn reset(self) {
        (self.reset)();
    }

    pub fn peak_bytes(self) -> usize {
        (self.peak)()
    }
}
