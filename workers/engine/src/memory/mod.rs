//! The most stack and heap that one call uses. Never run in a process that times anything.

mod heap;
mod stack;

use serde::Serialize;

use crate::error::Result;

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Peaks {
    /// None if the call went deeper than the stack is watched.
    pub stack_bytes: Option<usize>,
    /// None unless the heap counter is preloaded.
    pub heap_bytes: Option<usize>,
}

impl Peaks {
    pub fn larger(self, other: Self) -> Self {
        let larger = |a: Option<usize>, b: Option<usize>| a.zip(b).map(|(a, b)| a.max(b));
        Self {
            stack_bytes: larger(self.stack_bytes, other.stack_bytes),
            heap_bytes: larger(self.heap_bytes, other.heap_bytes),
        }
    }
}

pub fn peaks_of(mut call: impl FnMut() -> Result<()>) -> Result<Peaks> {
    let counter = heap::Counter::preloaded();
    let mut outcome = Ok(());
    counter.inspect(|counter| counter.reset());
    let stack_bytes = stack::depth_of(&mut || outcome = call());
    let heap_bytes = counter.map(|counter| counter.peak_bytes());
    outcome.map(|()| Peaks { stack_bytes, heap_bytes })
}
