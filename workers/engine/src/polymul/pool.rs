//! Threads that outlast each multiplication and share out its tasks.
//!
//! The caller works too, and takes any task that no helper has reached. So a helper that is off its
//! core delays a multiplication only if it was holding a task when it lost the core.

use std::hint::spin_loop;
use std::marker::PhantomData;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicUsize};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crate::platform::affinity::pin_to;

/// How long a thread spins before it gives up its core. Waking one takes tens of microseconds.
const PATIENCE: Duration = Duration::from_micros(100);

type Work<'a> = &'a (dyn Fn(usize) + Sync);

pub struct Pool {
    shared: Arc<Shared>,
    helpers: Vec<JoinHandle<()>>,
    /// Not `Sync`: there is one set of tasks at a time.
    one_caller: PhantomData<*const ()>,
}

#[derive(Default)]
struct Shared {
    /// Points to a `Work` on the caller's stack.
    work: AtomicPtr<()>,
    unclaimed: AtomicUsize,
    unfinished: AtomicUsize,
    closing: AtomicBool,
}

impl Pool {
    /// A helper on each of `cores`.
    pub fn new(cores: &[usize]) -> Self {
        let shared = Arc::<Shared>::default();
        let start = |&core: &usize| {
            let shared = Arc::clone(&shared);
            thread::spawn(move || {
                pin_to(core);
                shared.help();
            })
        };
        Self { helpers: cores.iter().map(start).collect(), shared, one_caller: PhantomData }
    }

    /// Calls `work` once with each index under `count`, and returns when all have ended.
    pub fn run(&self, count: usize, work: Work) {
        let shared = &*self.shared;
        shared.work.store((&raw const work).cast_mut().cast(), Relaxed);
        shared.unfinished.store(count, Relaxed);
        shared.unclaimed.store(count, Release);
        self.helpers.iter().take(count - 1).for_each(|helper| helper.thread().unpark());
        shared.take_tasks();
        while !spin_until(|| shared.unfinished.load(Acquire) == 0) {
            thread::yield_now();
        }
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.shared.closing.store(true, Release);
        for helper in self.helpers.drain(..) {
            helper.thread().unpark();
            helper.join().expect("a panic aborts");
        }
    }
}

impl Shared {
    fn help(&self) {
        while !self.closing.load(Acquire) {
            if spin_until(|| self.unclaimed.load(Relaxed) > 0) {
                self.take_tasks();
            } else {
                thread::park();
            }
        }
    }

    fn take_tasks(&self) {
        let claim = || self.unclaimed.fetch_update(Acquire, Relaxed, |left| left.checked_sub(1));
        while let Ok(left) = claim() {
            // SAFETY: `run` stored the pointer before it offered this task, and does not return
            // until `unfinished` says that this task has ended.
            let work = unsafe { *self.work.load(Relaxed).cast::<Work>() };
            work(left - 1);
            self.unfinished.fetch_sub(1, Release);
        }
    }
}

/// False if `PATIENCE` ran out first.
fn spin_until(done: impl Fn() -> bool) -> bool {
    let mut since = None;
    loop {
        for _ in 0..32 {
            if done() {
                return true;
            }
            spin_loop();
        }
        if since.get_or_insert_with(Instant::now).elapsed() > PATIENCE {
            return false;
        }
    }
}
