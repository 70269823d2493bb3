//! One client, and the timing of each of its connections.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Instant;

use socket2::Socket;

use super::Session;
use super::wire::Wire;
use crate::handshake::connection::{Buffers, Connection, client_socket};
use crate::handshake::failure::{Failure, Outcome};
use crate::handshake::http::Response;
use crate::handshake::pki::Proofs;
use crate::handshake::plans::{ClientPlan, Purpose};
use crate::handshake::results::{Attempt, Negotiated, Record};
use crate::handshake::stack::{Client, Errand};
use crate::net::tcp;
use crate::platform::clock::thread_cpu_ns;

/// A library's side of one client.
pub trait Dialer {
    type Session: Session;

    fn has_ticket(&self) -> bool;

    /// With its ClientHello made.
    fn start(&mut self) -> Outcome<Self::Session>;

    fn negotiated(&self, session: &Self::Session) -> Negotiated;

    fn peer_chain(session: &Self::Session) -> Vec<Vec<u8>>;

    /// The stapled OCSP response, which is empty if none came.
    fn staple(&self, session: &Self::Session) -> Vec<u8>;

    /// After a connection that completed.
    fn keep_ticket(&mut self, _session: Self::Session) {}
}

pub struct TlsClient<D> {
    pub dialer: D,
    pub plan: Arc<ClientPlan>,
    pub proofs: Option<Proofs>,
    pub source: Option<IpAddr>,
}

impl<D: Dialer> Client for TlsClient<D> {
    fn needs_ticket(&self) -> bool {
        self.plan.resumption && !self.dialer.has_ticket()
    }

    fn attempt(&mut self, errand: Errand, buffers: &mut Buffers) -> Attempt {
        let mut record = Record::starting_now("TCP connect");
        let outcome = client_socket(&self.plan, self.source).and_then(|socket| {
            let outcome = self.converse(&socket, buffers, errand, &mut record);
            record.path = tcp::info(&socket);
            outcome
        });
        record.ended(outcome, errand.cut_off)
    }
}

impl<D: Dialer> TlsClient<D> {
    fn converse(
        &mut self,
        socket: &Socket,
        buffers: &mut Buffers,
        Errand { purpose, cut_off }: Errand,
        record: &mut Record,
    ) -> Outcome<()> {
        let plan = &*self.plan;
        let deadline = |from: Instant| cut_off.min(from + plan.timeout());
        let started = Instant::now();
        socket.connect_timeout(&plan.server.into(), plan.timeout())?;
        let connected = Instant::now();
        record.connect = Some(connected - started);

        record.phase = "the handshake";
        let connection = Connection::new(socket, buffers, deadline(started))?;
        let mut wire = Wire::new(connection, self.dialer.start()?);
        wire.gather();
        let hello_sent = Instant::now();
        record.hello = Some(hello_sent - connected);
        let mut response = Response::default();
        shake_hands(&mut wire, &mut response, &mut record.flights)?;
        if let Some(proofs) = self.proofs.as_ref().filter(|_| !wire.tls.is_resumed()) {
            proofs.verify(&D::peer_chain(&wire.tls), &self.dialer.staple(&wire.tls))?;
        }
        record.handshake = hello_sent.elapsed();
        record.handshake_cpu_ns = thread_cpu_ns() - record.started_cpu_ns;

        let request = plan.request_for(purpose);
        request.map_or(Ok(()), |request| wire.tls.write(request.as_bytes()))?;
        wire.send()?;
        record.negotiated = self.dialer.negotiated(&wire.tls);
        match purpose {
            Purpose::Visit => record.chain = D::peer_chain(&wire.tls),
            Purpose::WarmUp => {}
            Purpose::Measure => {
                check(plan, &record.negotiated, wire.tls.is_resumed())?;
                check_retry(plan.expected.retry, record.flights.len() > 3)?;
            }
        }

        record.phase = "the wait for the first byte";
        while request.is_some() && !response.is_complete(wire.ended) {
            wire.receive(&mut |bytes| response.add(bytes))?;
            if response.has_begun() {
                wire.connection.deadline = Some(deadline(record.downloading(started)));
            }
            plan.check_body_so_far(response.body_bytes)?;
        }
        (record.sent, record.received) = (wire.connection.sent, wire.connection.received);
        (record.status, record.body_bytes) = (response.status, response.body_bytes);
        plan.check_reply(purpose, record)?;
        if plan.polite {
            wire.tls.close();
            let _ = wire.send();
        }
        self.dialer.keep_ticket(wire.tls);
        Ok(())
    }
}

/// Ends with the client's last flight ready, to go out with the request.
fn shake_hands(
    wire: &mut Wire<impl Session>,
    response: &mut Response,
    flights: &mut Vec<u64>,
) -> Outcome<()> {
    while wire.tls.is_handshaking() {
        flights.push(wire.gather() as u64);
        wire.send()?;
        let before = wire.connection.received;
        while wire.tls.is_handshaking() && !wire.has_flight() {
            wire.receive(&mut |bytes| response.add(bytes))?;
        }
        flights.push(wire.connection.received - before);
    }
    flights.push(wire.gather() as u64);
    Ok(())
}

/// A connection counts only if it was of the kind that was asked for.
pub fn check(plan: &ClientPlan, found: &Negotiated, resumed: bool) -> Outcome<()> {
    let expected = &plan.expected;
    if resumed != plan.resumption {
        return Failure::other("the server did not resume the session");
    }
    if expected.group.is_some_and(|group| found.group != Some(group)) {
        return Failure::other("the server chose another group");
    }
    if !resumed && expected.scheme.is_some_and(|scheme| found.scheme != Some(scheme)) {
        return Failure::other("the server signed with another algorithm");
    }
    Ok(())
}

fn check_retry(expected: Option<bool>, retried: bool) -> Outcome<()> {
    match expected {
        Some(true) if !retried => Failure::other("the server sent no HelloRetryRequest"),
        Some(false) if retried => Failure::other("the server sent a HelloRetryRequest"),
        _ => Ok(()),
    }
}
