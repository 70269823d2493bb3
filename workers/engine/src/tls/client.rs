//! One client, and the timing of each of its connections.

use std::io::Write;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::{Duration, Instant};

use rustls::pki_types::ServerName;
use rustls::{ClientConfig, ClientConnection, HandshakeKind};
use socket2::{Socket, Type};

use super::config::{ClientBase, ClientPlan, Expected, Ticket};
use super::crypto::Witness;
use super::endpoint;
use super::failure::{Failure, Kind, Outcome};
use super::http::{self, Response};
use super::results::{Attempt, Record};
use super::wire::{Buffers, Wire};
use crate::platform::clock::thread_cpu_ns;
use crate::platform::tcp;

pub struct Client {
    plan: ClientPlan,
    config: Arc<ClientConfig>,
    name: ServerName<'static>,
    witness: Arc<Witness>,
    ticket: Option<Arc<Ticket>>,
    source: Option<IpAddr>,
    buffers: Buffers,
    /// A connection still open then is abandoned.
    pub cut_off: Option<Instant>,
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Measure,
    WarmUp,
    Visit,
}

impl Client {
    pub fn new(plan: ClientPlan, base: &ClientBase, source: Option<IpAddr>) -> Self {
        let ticket = plan.resumption.then(Arc::default);
        let (config, witness) = base.for_one_client(ticket.clone());
        let (config, name, buffers) = (config.into(), base.name.clone(), Buffers::new());
        Self { plan, config, name, witness, ticket, source, buffers, cut_off: None }
    }

    pub fn needs_ticket(&self) -> bool {
        self.ticket.as_ref().is_some_and(|ticket| !ticket.is_held())
    }

    pub fn measure(&mut self) -> Attempt {
        self.attempt(Purpose::Measure)
    }

    /// Also fetches a ticket.
    pub fn warm_up(&mut self) -> Attempt {
        self.attempt(Purpose::WarmUp)
    }

    /// A page that never ends gets twice the timeout.
    pub fn visit(&mut self) -> Attempt {
        self.cut_off =
            Some(Instant::now() + Duration::from_secs_f64(2.0 * self.plan.timeout_seconds));
        self.attempt(Purpose::Visit)
    }

    fn attempt(&mut self, purpose: Purpose) -> Attempt {
        let mut record = Record::starting_now();
        let outcome = self.socket().and_then(|socket| {
            let outcome = self.converse(&socket, purpose, &mut record);
            record.kernel = tcp::info(&socket);
            outcome
        });
        record.cpu_ns = thread_cpu_ns() - record.started_cpu_ns;
        let failure = outcome.err().map(|failure| {
            let cut = self.cut_off.is_some_and(|cut_off| Instant::now() >= cut_off);
            Failure {
                kind: if cut { Kind::Cut } else { failure.kind },
                phase: record.phase,
                ..failure
            }
        });
        Attempt { record, failure }
    }

    fn socket(&self) -> Outcome<Socket> {
        let plan = &self.plan;
        let socket = endpoint::open(plan.server, Type::STREAM, plan.interface.as_deref())?;
        if let Some(source) = self.source {
            socket.bind(&SocketAddr::new(source, 0).into())?;
        }
        if !plan.polite {
            socket.set_linger(Some(Duration::ZERO))?;
        }
        tcp::choose_congestion(&socket, &plan.congestion);
        Ok(socket)
    }

    fn converse(&mut self, socket: &Socket, purpose: Purpose, record: &mut Record) -> Outcome<()> {
        let (plan, timeout) = (&self.plan, Duration::from_secs_f64(self.plan.timeout_seconds));
        let deadline =
            |from: Instant| self.cut_off.map_or(from + timeout, |at| at.min(from + timeout));
        let started = Instant::now();
        socket.connect_timeout(&plan.server.into(), timeout)?;
        let connected = Instant::now();
        record.connect = connected - started;

        record.phase = "the handshake";
        let mut wire = Wire::new(socket, &mut self.buffers, deadline(started))?;
        let mut tls = ClientConnection::new(self.config.clone(), self.name.clone())?;
        tls.set_buffer_limit(None);
        wire.gather(&mut tls)?;
        let hello_sent = Instant::now();
        record.hello = hello_sent - connected;
        let mut response = Response::default();
        shake_hands(&mut wire, &mut tls, &mut response, &mut record.flights)?;
        record.handshake = hello_sent.elapsed();
        record.handshake_cpu_ns = thread_cpu_ns() - record.started_cpu_ns;

        let own_warm_up = purpose == Purpose::WarmUp && plan.expected.body_bytes.is_some();
        let request = if own_warm_up { Some(http::WARM_UP) } else { plan.http_request.as_deref() };
        tls.writer().write_all(request.unwrap_or_default().as_bytes())?;
        wire.send(&mut tls)?;
        record.note_negotiation(
            &tls,
            self.witness.take_verified_scheme(),
            purpose == Purpose::Visit,
        );
        if purpose == Purpose::Measure {
            check(&plan.expected, plan.resumption, &tls, record)?;
        }

        record.phase = "the wait for the first byte";
        while request.is_some() && !response.is_complete(wire.ended) {
            wire.receive(&mut tls, |bytes| response.add(bytes))?;
            if response.has_begun() {
                let now = Instant::now();
                record.first_byte.get_or_insert(now - started);
                record.download = Some(now - started);
                record.phase = "the download";
                wire.deadline = Some(deadline(now));
            }
            if response.body_bytes > plan.most_body_bytes {
                return Failure::other(format!("the body is over {} bytes", plan.most_body_bytes));
            }
        }
        (record.sent, record.received) = (wire.sent, wire.received);
        (record.status, record.body_bytes) = (response.status, response.body_bytes);
        if !own_warm_up && plan.expected.body_bytes.is_some_and(|all| all != response.body_bytes) {
            return Failure::other("the payload has the wrong length");
        }
        if plan.polite {
            tls.send_close_notify();
            let _ = wire.send(&mut tls);
        }
        Ok(())
    }
}

/// Ends with the client's last flight ready, to go out with the request.
fn shake_hands(
    wire: &mut Wire,
    tls: &mut ClientConnection,
    response: &mut Response,
    flights: &mut Vec<u64>,
) -> Outcome<()> {
    while tls.is_handshaking() {
        flights.push(wire.gather(tls)? as u64);
        wire.send(tls)?;
        let before = wire.received;
        while tls.is_handshaking() && !wire.has_flight(tls)? {
            wire.receive(tls, |bytes| response.add(bytes))?;
        }
        flights.push(wire.received - before);
    }
    flights.push(wire.gather(tls)? as u64);
    Ok(())
}

fn check(
    expected: &Expected,
    resuming: bool,
    tls: &ClientConnection,
    record: &Record,
) -> Outcome<()> {
    let resumed = tls.handshake_kind() == Some(HandshakeKind::Resumed);
    let retried = record.flights.len() > 3;
    if resumed != resuming {
        return Failure::other("the server did not resume the session");
    }
    if expected.group.is_some_and(|group| record.group != Some(group)) {
        return Failure::other("the server chose another group");
    }
    if !resumed && expected.scheme.is_some_and(|scheme| record.scheme != Some(scheme)) {
        return Failure::other("the server signed with another algorithm");
    }
    match expected.retry {
        Some(true) if !retried => Failure::other("the server sent no HelloRetryRequest"),
        Some(false) if retried => Failure::other("the server sent a HelloRetryRequest"),
        _ => Ok(()),
    }
}
