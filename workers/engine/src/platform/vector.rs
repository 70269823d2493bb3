//! Runs portable loops with the widest vector instructions that this CPU has.

/// Only what is inlined into `work` gains, so mark it and its helpers `#[inline(always)]`.
#[inline(always)]
pub fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        // SAFETY: the CPU has just said that it has AVX2.
        return unsafe { with_avx2(work) };
    }
    work()
}

/// The instructions that `vectorised` uses.
pub fn code_path() -> &'static str {
    #[cfg(target_arch = "x86_64")]
    return if is_x86_feature_detected!("avx2") { "avx2" } else { "sse2" };
    #[cfg(not(target_arch = "x86_64"))]
    return if cfg!(target_feature = "neon") { "neon" } else { "portable" };
}
