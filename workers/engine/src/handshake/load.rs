//! The clients of one repetition. Each lane takes the next block, and its clients share it.

use std::cell::RefCell;
use std::collections::HashMap;
use std::net::IpAddr;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Barrier, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::{Value, json};

use super::connection::Buffers;
use super::failure::Kind;
use super::plans::{ClientPlan, Purpose};
use super::results::{self, Attempt};
use super::stack::{Client, Connector, Errand};
use crate::crypto::seed_this_thread;
use crate::error::{Error, Result};
use crate::fields;
use crate::platform::clock::{process_cpu_ns, thread_wait_ns};
use crate::platform::process::mark_block;
use crate::platform::threads::{join, locked, spawn};

const PROGRESS_EVERY: Duration = Duration::from_millis(250);
/// `start` returns once no more than one lane in this many is still at work.
const LANES_PER_STRAGGLER: usize = 4;
/// Failures in a row that end a contender: before any connection has completed, and after.
const FAILURES_AT_FIRST: usize = 3;
const FAILURES_LATER: usize = 20;

#[derive(Deserialize)]
pub struct LoadPlan {
    pub contenders: Vec<ContenderPlan>,
    /// In the order in which they start.
    blocks: Vec<Block>,
    /// Clients on each lane.
    #[serde(deserialize_with = "fields::clients")]
    concurrency: usize,
    /// Each lane's source address.
    lanes: Vec<Option<IpAddr>>,
    /// Lanes start evenly over this time, so that they do not all want the CPU at once.
    #[serde(deserialize_with = "fields::seconds")]
    stagger_seconds: f64,
    /// The least time between any two connections.
    #[serde(deserialize_with = "fields::seconds")]
    interval_seconds: f64,
    /// No connection starts after this, and those under way get one more timeout.
    #[serde(deserialize_with = "fields::seconds")]
    budget_seconds: f64,
    /// Each client makes one connection of the first contender's before it is ready.
    #[serde(default)]
    primes: bool,
}

#[derive(Deserialize)]
pub struct ContenderPlan {
    pub client: ClientPlan,
    /// As its earlier repetitions left it.
    streak: Streak,
}

#[derive(Clone, Copy, Deserialize, serde::Serialize)]
struct Streak {
    has_completed: bool,
    #[serde(deserialize_with = "fields::count")]
    failed_in_a_row: usize,
}

#[derive(Deserialize)]
struct Block {
    contender: usize,
    /// Untimed connections that each client makes first.
    #[serde(deserialize_with = "fields::count")]
    warm_ups: usize,
    #[serde(deserialize_with = "fields::count")]
    count: usize,
    /// Clients go on with untimed connections while others are still warming up, and then while
    /// others are still timing, so that every timed connection meets the full load.
    #[serde(default)]
    holds_load: bool,
}

pub struct Load {
    shared: Arc<Shared>,
    starts: Vec<Sender<Instant>>,
    threads: Vec<JoinHandle<Work>>,
    /// Each client sends on it when it ends.
    ends: Receiver<()>,
    running: usize,
    /// The time and the process's CPU time from the start until the first wait ended.
    window: Option<(Duration, u64)>,
}

struct Shared {
    plan: LoadPlan,
    connectors: Vec<Box<dyn Connector>>,
    tally: Mutex<Tally>,
}

struct Tally {
    /// For each block that a lane has taken, how many of its connections have started.
    started: Vec<usize>,
    streaks: Vec<Streak>,
    /// Warm-ups too.
    ended: usize,
    next_turn: Option<Instant>,
}

struct Lane {
    source: Option<IpAddr>,
    delay: Duration,
    together: Barrier,
    block: Mutex<Option<usize>>,
    /// Its clients that have yet to end the block's warm-ups, and its timed connections.
    warming: AtomicUsize,
    timing: AtomicUsize,
}

/// One thread's, by contender.
type Clients = HashMap<usize, Box<dyn Client>>;

/// One thread's.
#[derive(Default)]
struct Work {
    /// With their block, and their place in it.
    attempts: Vec<((usize, usize), Attempt)>,
    /// When it worked on each block.
    spans: Vec<(usize, Range<Instant>)>,
    wait_ns: u64,
}

impl Load {
    /// Returns once every client is waiting.
    pub fn prepare(plan: LoadPlan, connectors: Vec<Box<dyn Connector>>) -> Result<Self> {
        if plan.blocks.iter().any(|block| block.contender >= connectors.len()) {
            return Err(Error::BadRequest("a block names no contender".into()));
        }
        let streaks = plan.contenders.iter().map(|each| each.streak).collect();
        let tally = Mutex::new(Tally { started: Vec::new(), streaks, ended: 0, next_turn: None });
        let shared = Arc::new(Shared { plan, connectors, tally });
        let (alive, ends) = mpsc::channel();
        let (mut starts, mut threads) = (Vec::new(), Vec::new());
        let LoadPlan { lanes, concurrency, stagger_seconds, .. } = &shared.plan;
        for (index, &source) in lanes.iter().enumerate() {
            let delay =
                Duration::from_secs_f64(stagger_seconds * index as f64 / lanes.len() as f64);
            let together = Barrier::new(*concurrency);
            let lane = Arc::new(Lane {
                warming: 0.into(),
                timing: 0.into(),
                source,
                delay,
                together,
                block: Mutex::default(),
            });
            for _ in 0..*concurrency {
                let (shared, lane, alive) = (shared.clone(), lane.clone(), alive.clone());
                let (start, started) = mpsc::channel();
                starts.push(start);
                threads.push(spawn(move || {
                    seed_this_thread();
                    let mut buffers = Buffers::new();
                    let clients = shared.first_clients(&lane, &mut buffers);
                    let _ = alive.send(());
                    let work = started.recv().map(|at| shared.work(&lane, clients, buffers, at));
                    let _ = alive.send(());
                    work.unwrap_or_default()
                })?);
            }
        }
        ends.iter().take(threads.len()).for_each(drop);
        Ok(Self { shared, starts, running: threads.len(), threads, ends, window: None })
    }

    /// Returns while the last few lanes are still waiting for retransmissions. `run` ends the load.
    pub fn start(&mut self) {
        let LoadPlan { lanes, concurrency, .. } = &self.shared.plan;
        self.run_until(lanes.len() / LANES_PER_STRAGGLER * concurrency);
    }

    /// Until only so many clients are still running.
    fn run_until(&mut self, stragglers: usize) -> (Duration, u64) {
        let (started, cpu, mut seen) = (Instant::now(), process_cpu_ns(), 0);
        for start in self.starts.drain(..) {
            let _ = start.send(started);
        }
        while self.running > stragglers {
            self.running -= usize::from(self.ends.recv_timeout(PROGRESS_EVERY).is_ok());
            // A long block is no hang while its connections keep ending.
            let tally = locked(&self.shared.tally);
            if std::mem::replace(&mut seen, tally.ended) != tally.ended {
                mark_block(tally.started.len() - 1);
            }
        }
        *self.window.get_or_insert((started.elapsed(), process_cpu_ns() - cpu))
    }

    pub fn run(mut self) -> Value {
        let (window, cpu_ns) = self.run_until(0);
        let mut all = Work::default();
        for work in self.threads.into_iter().map(join) {
            all.attempts.extend(work.attempts);
            all.spans.extend(work.spans);
            all.wait_ns += work.wait_ns;
        }
        let (wait_ns, connections) = (all.wait_ns, locked(&self.shared.tally).ended);
        json!({
            "unfinished": self.shared.was_cut_short(&all),
            "contenders": self.shared.by_contender(all),
            "connections": connections,
            "window_ns": window.as_nanos() as u64,
            "process_cpu_ns": cpu_ns,
            "wait_ns": wait_ns,
        })
    }
}

impl Shared {
    fn first_clients(&self, lane: &Lane, buffers: &mut Buffers) -> Clients {
        let mut clients = Clients::new();
        if self.plan.primes
            && let Some(first) = self.plan.contenders.first()
        {
            let errand = Errand { purpose: Purpose::WarmUp, ..Errand::visit(&first.client) };
            clients
                .entry(0)
                .or_insert(self.connectors[0].client(lane.source))
                .attempt(errand, buffers);
        }
        clients
    }

    fn work(&self, lane: &Lane, mut clients: Clients, buffers: Buffers, start: Instant) -> Work {
        let buffers = RefCell::new(buffers);
        let end = start + Duration::from_secs_f64(self.plan.budget_seconds);
        let mut work = Work::default();
        thread::sleep(lane.delay);
        let waited = thread_wait_ns();
        while let Some(index) = self.next_block(lane, end) {
            let Block { contender, warm_ups, holds_load, .. } = self.plan.blocks[index];
            let new_client = || self.connectors[contender].client(lane.source);
            let client = clients.entry(contender).or_insert_with(new_client).as_mut();
            let timeout = self.plan.contenders[contender].client.timeout_seconds;
            let cut_off = end + Duration::from_secs_f64(timeout);
            let connect = |client: &mut dyn Client, purpose| {
                self.await_turn();
                let attempt =
                    client.attempt(Errand { purpose, cut_off }, &mut buffers.borrow_mut());
                locked(&self.tally).ended += 1;
                attempt
            };
            // If one fails, so will the attempts, and they are what is counted.
            (0..warm_ups.max(client.needs_ticket().into()))
                .find(|_| connect(client, Purpose::WarmUp).failure.is_some());
            let hold_load = |client: &mut dyn Client, others: &AtomicUsize| {
                others.fetch_sub(1, SeqCst);
                while others.load(SeqCst) > 0 && Instant::now() < end {
                    if connect(client, Purpose::WarmUp).failure.is_some() {
                        break;
                    }
                }
            };
            if holds_load {
                hold_load(client, &lane.warming);
            } else {
                lane.together.wait();
            }
            let began = Instant::now();
            while let Some(place) = self.claim(index, end) {
                // A failed connection spends its ticket, and the next must fetch one first.
                let fetched = client.needs_ticket().then(|| connect(client, Purpose::WarmUp));
                let failed = fetched.filter(|each| each.failure.is_some());
                let attempt = failed.unwrap_or_else(|| connect(client, Purpose::Measure));
                locked(&self.tally).streaks[contender].count(attempt.failure.is_none());
                work.attempts.push(((index, place), attempt));
            }
            work.spans.push((index, began..Instant::now()));
            if holds_load {
                hold_load(client, &lane.timing);
            }
        }
        work.wait_ns = thread_wait_ns() - waited;
        work
    }

    /// The same for all the clients of a lane, once they have all ended the last.
    fn next_block(&self, lane: &Lane, end: Instant) -> Option<usize> {
        if lane.together.wait().is_leader() {
            let (mut tally, mut next) = (locked(&self.tally), None);
            while next.is_none()
                && Instant::now() < end
                && let Some(block) = self.plan.blocks.get(tally.started.len())
            {
                let hopeless = self.is_hopeless(tally.streaks[block.contender]);
                next = (!hopeless).then_some(tally.started.len());
                tally.started.push(0);
            }
            lane.warming.store(self.plan.concurrency, SeqCst);
            lane.timing.store(self.plan.concurrency, SeqCst);
            // If this block crashes or hangs, the caller reads here whose it was.
            *locked(&lane.block) = next.inspect(|&index| mark_block(index));
        }
        lane.together.wait();
        *locked(&lane.block)
    }

    fn claim(&self, index: usize, end: Instant) -> Option<usize> {
        let (mut tally, block) = (locked(&self.tally), &self.plan.blocks[index]);
        let place = tally.started[index];
        let hopeless = self.is_hopeless(tally.streaks[block.contender]);
        if hopeless || place == block.count || Instant::now() >= end {
            return None;
        }
        tally.started[index] += 1;
        Some(place)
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

    fn is_hopeless(&self, streak: Streak) -> bool {
        let clients = self.plan.lanes.len() * self.plan.concurrency;
        let most = if streak.has_completed { FAILURES_LATER + clients } else { FAILURES_AT_FIRST };
        streak.failed_in_a_row >= most
    }

    /// Whether the budget ended before the blocks did.
    fn was_cut_short(&self, all: &Work) -> bool {
        let tally = locked(&self.tally);
        let unstarted = self.plan.blocks.iter().enumerate().any(|(index, block)| {
            tally.started.get(index) != Some(&block.count)
                && !self.is_hopeless(tally.streaks[block.contender])
        });
        let mut failures = all.attempts.iter().filter_map(|(_, each)| each.failure.as_ref());
        unstarted || failures.any(|failure| failure.kind == Kind::Cut)
    }

    fn by_contender(&self, mut all: Work) -> Vec<Value> {
        let owner = |block: usize| self.plan.blocks[block].contender;
        let mut attempts: Vec<_> = self.connectors.iter().map(|_| Vec::new()).collect();
        all.attempts.sort_by_key(|(place, _)| *place);
        for ((block, _), attempt) in all.attempts {
            attempts[owner(block)].push(attempt);
        }
        let mut windows = vec![Duration::ZERO; attempts.len()];
        let mut busy = windows.clone();
        all.spans.sort_by_key(|(block, span)| (*block, span.start));
        for spans in all.spans.chunk_by(|first, second| first.0 == second.0) {
            let (contender, start) = (owner(spans[0].0), spans[0].1.start);
            let spans = || spans.iter().map(|(_, span)| span);
            windows[contender] += spans().map(|span| span.end - start).max().unwrap_or_default();
            busy[contender] += spans().map(|span| span.end - span.start).sum();
        }
        let streaks = locked(&self.tally).streaks.clone();
        let totals = attempts.iter().enumerate().map(|(contender, own)| {
            let mut totals = results::of_attempts(own);
            totals["window_ns"] = json!(windows[contender].as_nanos() as u64);
            totals["busy_ns"] = json!(busy[contender].as_nanos() as u64);
            totals["streak"] = json!(streaks[contender]);
            totals["gave_up"] = json!(self.is_hopeless(streaks[contender]));
            totals
        });
        totals.collect()
    }
}

impl Streak {
    fn count(&mut self, completed: bool) {
        self.has_completed |= completed;
        self.failed_in_a_row = if completed { 0 } else { self.failed_in_a_row + 1 };
    }
}
