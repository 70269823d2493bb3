//! Background load. It runs on threads of the engine, so it cannot outlive the process.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

use crate::platform::affinity::pin_to;
use crate::platform::clock::{Clock, SystemClock};

/// Each core is busy for its share of every period, and asleep for the rest.
const PERIOD_NS: u64 = 4_000_000;
/// The share that a core was given means little over a shorter time.
const LEAST_PERIODS: u64 = 5;

/// Runs `work` while `cores` are loaded. Also gives the percentage of them that the load got.
pub fn under_load<T>(percent: u8, cores: &[usize], work: impl FnOnce() -> T) -> (T, f64) {
    if percent == 0 || cores.is_empty() {
        return (work(), 0.0);
    }
    let stop = &AtomicBool::new(false);
    thread::scope(|scope| {
        let start = |&core: &usize| scope.spawn(move || keep_busy(core, percent, stop));
        let threads: Vec<_> = cores.iter().map(start).collect();
        thread::sleep(Duration::from_nanos(PERIOD_NS));
        let outcome = work();
        stop.store(true, Relaxed);
        let shares = threads.into_iter().map(|each| each.join().expect("a panic aborts"));
        (outcome, 100.0 * shares.sum::<f64>() / cores.len() as f64)
    })
}

fn keep_busy(core: usize, percent: u8, stop: &AtomicBool) -> f64 {
    pin_to(core);
    let mut clock = SystemClock::new();
    let (cpu_start, wall_start) = (clock.cpu_ns(), clock.now_ns());
    let (mut due, mut periods) = (wall_start, 0);
    while periods < LEAST_PERIODS || !stop.load(Relaxed) {
        periods += 1;
        // Counted in CPU time: like real work, it is not done by waiting for the core.
        let quota = cpu_start + periods * PERIOD_NS * u64::from(percent) / 100;
        while clock.cpu_ns() < quota {}
        // After a late period it catches up by one period at most, and so never floods the core.
        let now = clock.now_ns();
        due = (due + PERIOD_NS).max(now.saturating_sub(PERIOD_NS));
        if due > now && percent < 100 {
            thread::sleep(Duration::from_nanos(due - now));
        }
    }
    (clock.cpu_ns() - cpu_start) as f64 / (clock.now_ns() - wall_start) as f64
}
