//! Many clients at once, each making one connection after another until the count is reached.

use std::net::IpAddr;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::{Value, json};

use super::client::Client;
use super::config::{ClientBase, ClientPlan};
use super::results::{self, Attempt};
use super::{join, locked, spawn};
use crate::bounded;
use crate::error::Result;
use crate::platform::clock::thread_wait_ns;
use crate::platform::process::mark_block;

const PROGRESS_EVERY: Duration = Duration::from_millis(250);
/// Failures in a row that end a cell: before any connection has completed, and after.
const FAILURES_AT_FIRST: usize = 3;
const FAILURES_LATER: usize = 20;

#[derive(Deserialize)]
pub struct LoadPlan {
    pub handshakes: usize,
    /// Clients on each lane.
    #[serde(deserialize_with = "bounded::clients")]
    pub concurrency: usize,
    /// Each lane's source address.
    pub lanes: Vec<Option<IpAddr>>,
    pub warm_up: bool,
    /// Lanes start evenly over this time, so that they do not all want the CPU at once.
    #[serde(deserialize_with = "bounded::seconds")]
    pub stagger_seconds: f64,
    /// The least time between any two connections.
    #[serde(deserialize_with = "bounded::seconds")]
    pub interval_seconds: f64,
    /// No connection starts after this, and those under way get one more timeout.
    #[serde(deserialize_with = "bounded::seconds")]
    pub budget_seconds: f64,
}

pub struct Load {
    shared: Arc<Shared>,
    starts: Vec<Sender<Instant>>,
    threads: Vec<JoinHandle<Work>>,
    /// Nothing more is sent on it. It closes when the last client ends.
    running: Receiver<()>,
}

struct Shared {
    plan: LoadPlan,
    grace: Duration,
    tally: Mutex<Tally>,
}

#[derive(Default)]
struct Tally {
    started: usize,
    ended: usize,
    completed: usize,
    failed_in_a_row: usize,
    warm_ups: usize,
    next_turn: Option<Instant>,
}

#[derive(Default)]
struct Work {
    attempts: Vec<(usize, Attempt)>,
    busy: Duration,
    wait_ns: u64,
}

impl Load {
    /// Returns once every client is warm and waiting.
    pub fn prepare(client: ClientPlan, base: ClientBase, plan: LoadPlan) -> Result<Self> {
        let grace = Duration::from_secs_f64(client.timeout_seconds);
        let shared = Arc::new(Shared { plan, grace, tally: Mutex::default() });
        let (alive, running) = mpsc::channel();
        let (mut starts, mut threads) = (Vec::new(), Vec::new());
        let LoadPlan { lanes, concurrency, stagger_seconds, .. } = &shared.plan;
        for lane in (0..lanes.len() * concurrency).map(|index| index / concurrency) {
            let delay = Duration::from_secs_f64(stagger_seconds * lane as f64 / lanes.len() as f64);
            let mut client = Client::new(client.clone(), &base, lanes[lane]);
            let (shared, alive, (start, started)) =
                (shared.clone(), alive.clone(), mpsc::channel());
            starts.push(start);
            threads.push(spawn(move || {
                if shared.plan.warm_up || client.needs_ticket() {
                    // If this fails, so will the attempts, and they are what is counted.
                    shared.warm_up(&mut client);
                }
                let _ = alive.send(());
                started.recv().map(|at| shared.work(&mut client, at, delay)).unwrap_or_default()
            })?);
        }
        running.iter().take(threads.len()).for_each(drop);
        Ok(Self { shared, starts, threads, running })
    }

    pub fn run(self) -> Value {
        let started = Instant::now();
        for start in &self.starts {
            let _ = start.send(started);
        }
        while self.running.recv_timeout(PROGRESS_EVERY) != Err(RecvTimeoutError::Disconnected) {
            let ended = locked(&self.shared.tally).ended;
            mark_block(ended);
        }
        let window = started.elapsed();
        let mut all = Work::default();
        for work in self.threads.into_iter().map(join) {
            all.attempts.extend(work.attempts);
            all.busy += work.busy;
            all.wait_ns += work.wait_ns;
        }
        all.attempts.sort_by_key(|(index, _)| *index);
        let attempts: Vec<_> = all.attempts.into_iter().map(|(_, attempt)| attempt).collect();
        let mut reply = results::of_attempts(&attempts);
        reply["window_ns"] = json!(window.as_nanos() as u64);
        reply["busy_ns"] = json!(all.busy.as_nanos() as u64);
        reply["wait_ns"] = json!(all.wait_ns);
        let tally = locked(&self.shared.tally);
        reply["warm_ups"] = json!(tally.warm_ups);
        reply["gave_up"] = json!(tally.is_hopeless(self.starts.len()));
        reply
    }
}

impl Shared {
    fn work(&self, client: &mut Client, start: Instant, delay: Duration) -> Work {
        let end = start + Duration::from_secs_f64(self.plan.budget_seconds);
        client.cut_off = Some(end + self.grace);
        thread::sleep(delay);
        let (mut attempts, waited, began) = (Vec::new(), thread_wait_ns(), Instant::now());
        while let Some(index) = self.claim(end) {
            // A failed connection spends its ticket, and the next must fetch one first.
            let fetched = client.needs_ticket().then(|| self.warm_up(client));
            let attempt = fetched.filter(|each| each.failure.is_some()).unwrap_or_else(|| {
                self.await_turn();
                client.measure()
            });
            locked(&self.tally).count(attempt.failure.is_none());
            attempts.push((index, attempt));
        }
        Work { attempts, busy: began.elapsed(), wait_ns: thread_wait_ns() - waited }
    }

    fn claim(&self, end: Instant) -> Option<usize> {
        let mut tally = locked(&self.tally);
        let hopeless = tally.is_hopeless(self.plan.lanes.len() * self.plan.concurrency);
        if hopeless || tally.started == self.plan.handshakes || Instant::now() >= end {
            return None;
        }
        tally.started += 1;
        Some(tally.started - 1)
    }

    fn warm_up(&self, client: &mut Client) -> Attempt {
        self.await_turn();
        locked(&self.tally).warm_ups += 1;
        client.warm_up()
    }

    fn await_turn(&self) {
        if self.plan.interval_seconds == 0.0 {
            return;
        }
        let (mut tally, now) = (locked(&self.tally), Instant::now());
        let turn = tally.next_turn.map_or(now, |turn| turn.max(now));
        tally.next_turn = Some(turn + Duration::from_secs_f64(self.plan.interval_seconds));
        drop(tally);
        thread::sleep(turn - now);
    }
}

impl Tally {
    fn count(&mut self, completed: bool) {
        self.ended += 1;
        self.completed += usize::from(completed);
        self.failed_in_a_row = if completed { 0 } else { self.failed_in_a_row + 1 };
    }

    fn is_hopeless(&self, clients: usize) -> bool {
        let most = if self.completed == 0 { FAILURES_AT_FIRST } else { FAILURES_LATER + clients };
        self.failed_in_a_row >= most
    }
}
