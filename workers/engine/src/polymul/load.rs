//! Background load. It runs on threads of the engine, so it cannot outlive the process.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use serde::Serialize;

use crate::platform::affinity::pin_to;
use crate::platform::clock::{Clock, SystemClock};

/// Each core is busy for its share of every period, and asleep for the rest.
const PERIOD_NS: u64 = 4_000_000;
const LEAD_IN_PERIODS: u64 = 3;
/// After a stall the load makes up this much at most, and so never floods its core for long.
const BACKLOG_NS: u64 = 3 * PERIOD_NS;

/// The percentage of the loaded cores' time that the load got.
#[derive(Default, Serialize)]
pub struct Achieved {
    /// Just before the work began.
    alone: f64,
    /// During the work, whose helpers compete with it.
    during: f64,
}

/// Runs `work` while `cores` are loaded.
pub fn under_load<T>(percent: u8, cores: &[usize], work: impl FnOnce() -> T) -> (T, Achieved) {
    if percent == 0 || cores.is_empty() {
        return (work(), Achieved::default());
    }
    let stop = &AtomicBool::new(false);
    let (lead_ins, settled) = mpsc::channel();
    thread::scope(|scope| {
        let start = |&core: &usize| {
            let lead_ins = lead_ins.clone();
            scope.spawn(move || {
                pin_to(core);
                let mut load = Load::new(percent);
                let _ = lead_ins.send(load.run_until(|periods| periods == LEAD_IN_PERIODS));
                load.run_until(|_| stop.load(Relaxed))
            })
        };
        let threads: Vec<_> = cores.iter().map(start).collect();
        let alone: f64 = settled.iter().take(cores.len()).sum();
        let outcome = work();
        stop.store(true, Relaxed);
        let during: f64 = threads.into_iter().map(|each| each.join().expect("panics abort")).sum();
        let count = cores.len() as f64;
        (outcome, Achieved { alone: alone / count, during: during / count })
    })
}

struct Load {
    percent: u8,
    clock: SystemClock,
}

impl Load {
    fn new(percent: u8) -> Self {
        Self { percent, clock: SystemClock::new() }
    }

    /// Whole periods, one at least. Gives the percentage of that time spent on the core.
    fn run_until(&mut self, done: impl Fn(u64) -> bool) -> f64 {
        let clock = &mut self.clock;
        let (cpu_start, wall_start) = (clock.cpu_ns(), clock.now_ns());
        let mut due = wall_start;
        for period in 1.. {
            // Counted in CPU time: like real work, it is not done by waiting for the core.
            let quota = cpu_start + period * PERIOD_NS * u64::from(self.percent) / 100;
            while clock.cpu_ns() < quota {}
            let now = clock.now_ns();
            due = (due + PERIOD_NS).max(now.saturating_sub(BACKLOG_NS));
            if due > now && self.percent < 100 {
                thread::sleep(Duration::from_nanos(due - now));
            }
            if done(period) {
                break;
            }
        }
        100.0 * (clock.cpu_ns() - cpu_start) as f64 / (clock.now_ns() - wall_start) as f64
    }
}
