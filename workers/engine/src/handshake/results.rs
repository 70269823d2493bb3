//! What the client saw, for one connection and summed over a contender's repetition.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::failure::{Failure, Kind, Outcome};
use crate::net::tcp::TcpInfo;
use crate::platform::clock::thread_cpu_ns;

pub struct Attempt {
    pub record: Record,
    pub failure: Option<Failure>,
}

/// Filled in as a connection goes, so that a failed one shows how far it came.
#[derive(Default)]
pub struct Record {
    pub phase: &'static str,
    pub started_cpu_ns: u64,
    pub connect: Option<Duration>,
    pub hello: Option<Duration>,
    pub handshake: Duration,
    pub first_byte: Option<Duration>,
    pub download: Option<Duration>,
    pub handshake_cpu_ns: u64,
    pub cpu_ns: u64,
    /// In bytes. The client's and the server's alternate.
    pub flights: Vec<u64>,
    pub sent: u64,
    pub received: u64,
    pub body_bytes: u64,
    pub status: Option<u16>,
    pub negotiated: Negotiated,
    pub chain: Vec<Vec<u8>>,
    /// TCP's own account, or QUIC's.
    pub path: Option<TcpInfo>,
    /// In QUIC's handshake: the client's first flight, all of the client's, and the server's.
    pub datagrams: [u64; 3],
    pub round_trips: Option<RoundTrips>,
    /// Of a program that made the connection in this thread's place.
    pub program_cpu_ns: Option<u64>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Negotiated {
    pub group: Option<u16>,
    pub scheme: Option<u16>,
    pub suite: Option<u16>,
    /// The client did.
    pub showed_certificate: bool,
}

#[derive(Clone, Copy, serde::Serialize)]
pub struct RoundTrips {
    pub count: u64,
    pub amplification_limited: bool,
}

impl Record {
    pub fn starting_now(phase: &'static str) -> Self {
        Self { phase, started_cpu_ns: thread_cpu_ns(), ..Self::default() }
    }

    /// More of the response has just come. Gives the time.
    pub fn downloading(&mut self, started: Instant) -> Instant {
        let now = Instant::now();
        self.first_byte.get_or_insert(now - started);
        (self.download, self.phase) = (Some(now - started), "the download");
        now
    }

    /// `cut_off` is when the run's time would have ended it.
    pub fn ended(mut self, outcome: Outcome<()>, cut_off: Instant) -> Attempt {
        self.cpu_ns = self.program_cpu_ns.unwrap_or(thread_cpu_ns() - self.started_cpu_ns);
        let failure = outcome.err().map(|failure| {
            let kind = if Instant::now() >= cut_off { Kind::Cut } else { failure.kind };
            Failure { kind, phase: self.phase, ..failure }
        });
        Attempt { record: self, failure }
    }
}

pub fn of_visit(Attempt { record, failure }: Attempt) -> Value {
    json!({
        "failure": failure,
        "group": record.negotiated.group,
        "scheme": record.negotiated.scheme,
        "chain": record.chain.iter().map(hex::encode).collect::<Vec<_>>(),
        "showed_certificate": record.negotiated.showed_certificate,
        "round_trips": record.round_trips,
        "status": record.status,
    })
}

/// Sums are over the completed connections, apart from retransmissions.
pub fn of_attempts(attempts: &[Attempt]) -> Value {
    let mut failures = BTreeMap::new();
    for failure in attempts.iter().filter_map(|attempt| attempt.failure.as_ref()) {
        *failures.entry(failure).or_insert(0u64) += 1;
    }
    let completed = attempts.iter().filter(|attempt| attempt.failure.is_none());
    let completed: Vec<&Record> = completed.map(|attempt| &attempt.record).collect();
    let sum = |field: fn(&Record) -> u64| completed.iter().map(|each| field(each)).sum::<u64>();
    let series = |field: fn(&Record) -> Option<Duration>| -> Vec<u64> {
        completed.iter().filter_map(|each| Some(field(each)?.as_nanos() as u64)).collect()
    };
    let mut flights = Vec::new();
    for record in &completed {
        flights.resize(flights.len().max(record.flights.len()), 0);
        flights.iter_mut().zip(&record.flights).for_each(|(total, bytes)| *total += bytes);
    }
    let datagrams =
        [0, 1, 2].map(|at| completed.iter().map(|each| each.datagrams[at]).sum::<u64>());
    let paths = attempts.iter().filter_map(|attempt| attempt.record.path);
    let last = completed.last();
    json!({
        "attempted": attempts.len(),
        "failures": failures.into_iter().collect::<Vec<_>>(),
        "series": {
            "handshake": series(|record| Some(record.handshake)),
            "connect": series(|record| record.connect),
            "hello": series(|record| record.hello),
            "first_byte": series(|record| record.first_byte),
            "download": series(|record| record.download),
        },
        "rtt_ns": series(|record| Some(Duration::from_nanos(record.path?.rtt_ns))),
        "cpu_ns": sum(|record| record.cpu_ns),
        "handshake_cpu_ns": sum(|record| record.handshake_cpu_ns),
        "flights": flights,
        "datagrams": datagrams,
        "sent": sum(|record| record.sent),
        "received": sum(|record| record.received),
        "body_bytes": sum(|record| record.body_bytes),
        "retransmissions": paths.map(|path| path.retransmissions).reduce(|a, b| a + b),
        "segment_bytes": last.and_then(|record| Some(record.path?.segment_bytes)),
        "suite": last.and_then(|record| record.negotiated.suite),
        "scheme": last.and_then(|record| record.negotiated.scheme),
    })
}
