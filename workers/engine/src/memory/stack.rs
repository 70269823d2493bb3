//! Fills the unused stack with a pattern, makes the call, and finds the deepest word changed.

use std::hint::black_box;
use std::mem::MaybeUninit;
use std::ptr;

/// Half of the engine's stack.
const WATCHED_BYTES: usize = 32 << 20;
const WORDS: usize = WATCHED_BYTES / size_of::<u64>();
const PATTERN: u64 = 0x5AC3_96E1_7B2D_F048;

#[inline(never)]
pub fn depth_of(call: &mut dyn FnMut()) -> Option<usize> {
    let bottom = paint();
    // Opaque, so that the call's frames lie below this one and are not merged into it.
    black_box(call)();
    let untouched = count_untouched(bottom);
    (untouched > 0).then(|| (WORDS - untouched) * size_of::<u64>())
}

/// Its frame covers the stack that the next call from the same caller will use.
#[inline(never)]
fn paint() -> usize {
    let mut area = MaybeUninit::<[u64; WORDS]>::uninit();
    let bottom = area.as_mut_ptr().cast::<u64>();
    for index in 0..WORDS {
        // SAFETY: inside `area`.
        unsafe { bottom.add(index).write_volatile(PATTERN) };
    }
    black_box(bottom.expose_provenance())
}

#[inline(never)]
fn count_untouched(bottom: usize) -> usize {
    let words = ptr::with_exposed_provenance::<u64>(bottom);
    // SAFETY: the frame is gone, but its pages are this thread's stack and stay mapped. The reads
    // are volatile, so the compiler assumes nothing about what they hold.
    (0..WORDS).take_while(|&index| unsafe { words.add(index).read_volatile() } == PATTERN).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[inline(never)]
    fn use_stack<const BYTES: usize>() {
        black_box(&mut [1u8; BYTES]);
    }

    fn depth(mut call: fn()) -> Option<usize> {
        let thread = std::thread::Builder::new().stack_size(2 * WATCHED_BYTES);
        thread.spawn(move || depth_of(&mut call)).unwrap().join().unwrap()
    }

    #[test]
    fn a_known_frame_is_found_to_within_a_few_words() {
        assert!(depth(use_stack::<10_000>).unwrap().abs_diff(10_000) < 256);
        assert!(depth(use_stack::<3_000_000>).unwrap().abs_diff(3_000_000) < 256);
    }

    #[test]
    fn a_call_deeper_than_is_watched_has_no_figure() {
        assert_eq!(depth(use_stack::<{ WATCHED_BYTES + 4096 }>), None);
    }
}
