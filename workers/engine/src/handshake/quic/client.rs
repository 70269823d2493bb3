//! One QUIC client. Each connection has a socket of its own, as a TCP client's does.

use std::io::ErrorKind;
use std::net::{IpAddr, UdpSocket};
use std::os::fd::AsFd;
use std::sync::Arc;
use std::time::{Duration, Instant};

use quinn_proto::crypto::rustls::QuicClientConfig;
use quinn_proto::{
    ClientConfig, Connection, ConnectionId, DatagramEvent, Dir, Endpoint, EndpointConfig, Event,
    NoneTokenStore, ReadError, StreamId, TransportConfig,
};
use rustls::pki_types::CertificateDer;

use super::DATAGRAM_BYTES;
use super::http3::{self, Response};
use crate::error::Doing;
use crate::handshake::connection::Buffers;
use crate::handshake::failure::{Failure, Outcome};
use crate::handshake::pki::Proofs;
use crate::handshake::plans::{ClientPlan, Purpose};
use crate::handshake::results::{Attempt, Negotiated, Record, RoundTrips};
use crate::handshake::rustls::config::{ClientBase, OneClient};
use crate::handshake::stack::{Client, Connector, Errand};
use crate::handshake::tls::check;
use crate::net::tcp::TcpInfo;
use crate::net::{poll, udp};
use crate::platform::clock::thread_cpu_ns;

/// A visit takes this much silence, or twice the first reply's time, for the end of a flight.
const LEAST_SILENCE: Duration = Duration::from_millis(40);
const LARGEST_DATAGRAM_BYTES: u64 = 1500;

pub struct QuicConnector {
    plan: Arc<ClientPlan>,
    base: ClientBase,
    transport: Arc<TransportConfig>,
    endpoint: Arc<EndpointConfig>,
}

impl QuicConnector {
    pub fn new(plan: &ClientPlan, base: ClientBase, transport: Arc<TransportConfig>) -> Self {
        Self { plan: plan.clone().into(), base, transport, endpoint: Arc::default() }
    }
}

impl Connector for QuicConnector {
    fn client(&self, source: Option<IpAddr>) -> Box<dyn Client> {
        let tls = self.base.for_one_client();
        let crypto = QuicClientConfig::try_from(tls.config.clone()).expect("it has AES-128-GCM");
        let mut config = ClientConfig::new(Arc::new(crypto));
        // A server learns whose connection it is from this, since the name is encrypted.
        let name = self.plan.sni.clone().unwrap_or_default();
        config
            .transport_config(self.transport.clone())
            // A token from an earlier connection would lift the amplification limit.
            .token_store(Arc::new(NoneTokenStore))
            .initial_dst_cid_provider(Arc::new(move || {
                let random = getrandom::u64().expect("the system has random numbers");
                ConnectionId::new(
                    &[&random.to_be_bytes(), &name.as_bytes()[..name.len().min(12)]].concat(),
                )
            }));
        let (plan, endpoint) = (self.plan.clone(), self.endpoint.clone());
        let proofs = self.base.proofs.clone();
        Box::new(QuicClient { plan, tls, proofs, config, endpoint, source })
    }
}

struct QuicClient {
    plan: Arc<ClientPlan>,
    tls: OneClient,
    proofs: Option<Proofs>,
    config: ClientConfig,
    endpoint: Arc<EndpointConfig>,
    source: Option<IpAddr>,
}

impl Client for QuicClient {
    fn needs_ticket(&self) -> bool {
        self.plan.resumption && !self.tls.holds_ticket()
    }

    fn attempt(&mut self, errand: Errand, buffers: &mut Buffers) -> Attempt {
        let mut record = Record::starting_now("the handshake");
        let outcome = self.open(buffers, errand).and_then(|mut wire| {
            let outcome = self.converse(&mut wire, errand, &mut record);
            if wire.received_bytes == 0 {
                record.phase = "the wait for a first datagram";
            }
            wire.close(&mut record);
            outcome
        });
        record.ended(outcome, errand.cut_off)
    }
}

impl QuicClient {
    fn open<'a>(&self, buffers: &'a mut Buffers, errand: Errand) -> Outcome<Wire<'a>> {
        let plan = &self.plan;
        let socket = udp::connected(plan.server, self.source, plan.interface.as_deref())?;
        let mut endpoint = Endpoint::new(self.endpoint.clone(), None, true, None);
        self.tls.take_verified();
        let started = Instant::now();
        let connecting =
            endpoint.connect(started, self.config.clone(), plan.server, plan.asked_name());
        let connection = connecting.doing("start a connection")?.1;
        let deadline = errand.cut_off.min(started + plan.timeout());
        Ok(Wire { socket, endpoint, connection, buffers, started, deadline, received_bytes: 0 })
    }

    fn converse(&self, wire: &mut Wire, errand: Errand, record: &mut Record) -> Outcome<()> {
        let (plan, purpose) = (&*self.plan, errand.purpose);
        let hello_sent = Instant::now();
        record.hello = Some(hello_sent - wire.started);
        wire.send()?;
        let first = wire.connection.stats().udp_tx;
        if purpose == Purpose::Visit {
            record.round_trips = Some(wire.shake_hands_in_lockstep()?);
        }
        while wire.connection.is_handshaking() {
            wire.send()?;
            wire.receive()?;
        }
        let verified = self.tls.take_verified();
        if let Some(proofs) = self.proofs.as_ref().filter(|_| verified.scheme.is_some()) {
            proofs.verify(&wire.peer_chain(), &self.tls.take_staple())?;
        }
        record.handshake = hello_sent.elapsed();
        record.handshake_cpu_ns = thread_cpu_ns() - record.started_cpu_ns;

        // The client's last flight leaves before the request, so that it can be counted alone.
        wire.send()?;
        let stats = wire.connection.stats();
        record.flights = vec![first.bytes, wire.received_bytes, stats.udp_tx.bytes - first.bytes];
        record.datagrams = [first.datagrams, stats.udp_tx.datagrams, stats.udp_rx.datagrams];
        let request = plan.request_for(purpose).map(|http1| wire.ask(http1)).transpose()?;
        // rustls takes no group that was not offered.
        let group = if let [only] = &plan.groups[..] { Some(only.code) } else { None };
        record.negotiated = Negotiated { group, ..verified };
        match purpose {
            Purpose::Visit => record.chain = wire.peer_chain(),
            Purpose::WarmUp => {}
            Purpose::Measure => {
                check(plan, &record.negotiated, record.negotiated.scheme.is_none())?
            }
        }

        record.phase = "the wait for the first byte";
        let mut response = Response::default();
        while let Some(stream) = request {
            wire.send()?;
            wire.receive()?;
            let (any, ended) = wire.read(stream, &mut response)?;
            if any {
                wire.deadline =
                    errand.cut_off.min(record.downloading(wire.started) + plan.timeout());
            }
            plan.check_body_so_far(response.body_bytes)?;
            if ended {
                response.check_whole()?;
                break;
            }
        }
        (record.status, record.body_bytes) = (response.status, response.body_bytes);
        plan.check_reply(purpose, record)
    }
}

struct Wire<'a> {
    socket: UdpSocket,
    endpoint: Endpoint,
    connection: Connection,
    buffers: &'a mut Buffers,
    started: Instant,
    deadline: Instant,
    received_bytes: u64,
}

impl Wire<'_> {
    fn send(&mut self) -> Outcome<()> {
        let out = &mut self.buffers.outgoing;
        out.clear();
        while let Some(transmit) = self.connection.poll_transmit(Instant::now(), 1, out) {
            match self.socket.send(&out[..transmit.size]) {
                // A full buffer loses the datagram, as a full queue would.
                Err(error) if error.kind() != ErrorKind::WouldBlock => return Err(error.into()),
                _ => out.clear(),
            }
        }
        Ok(())
    }

    /// Until something has come, or one of quinn's timers has fired.
    fn receive(&mut self) -> Outcome<()> {
        let timer = self.connection.poll_timeout().unwrap_or(self.deadline);
        self.receive_until(timer)?;
        self.connection.handle_timeout(Instant::now());
        Ok(())
    }

    /// Takes all that is waiting, or stops at the end of the handshake. Says if anything came.
    fn receive_until(&mut self, until: Instant) -> Outcome<bool> {
        if Instant::now() >= self.deadline {
            return Err(Failure::timeout());
        }
        poll::wait(self.socket.as_fd(), false, Some(until.min(self.deadline)));
        let (was_handshaking, before) = (self.connection.is_handshaking(), self.received_bytes);
        for _ in 0..udp::BATCH_DATAGRAMS {
            let Buffers { incoming, outgoing } = self.buffers;
            let datagram = match self.socket.recv(incoming) {
                Ok(length) => &incoming[..length],
                Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                Err(error) => return Err(error.into()),
            };
            self.received_bytes += datagram.len() as u64;
            let (now, server) = (Instant::now(), self.connection.remote_address());
            if let Some(DatagramEvent::ConnectionEvent(_, event)) =
                self.endpoint.handle(now, server, None, None, datagram.into(), outgoing)
            {
                self.connection.handle_event(event);
            }
            if was_handshaking != self.connection.is_handshaking() {
                break;
            }
        }
        while let Some(event) = self.connection.poll() {
            if let Event::ConnectionLost { reason } = event {
                // Its own close tells the server why.
                let _ = self.send();
                return Err(reason.into());
            }
        }
        Ok(self.received_bytes > before)
    }

    /// Answers only once the server has fallen silent, so that each wait is one round trip
    /// however near the server is.
    fn shake_hands_in_lockstep(&mut self) -> Outcome<RoundTrips> {
        let (mut found, mut silence) =
            (RoundTrips { count: 0, amplification_limited: false }, None);
        let mut is_validated = false;
        while self.connection.is_handshaking() {
            let before = self.received_bytes;
            while self.received_bytes == before {
                self.send()?;
                self.receive()?;
            }
            let silence = *silence.get_or_insert(LEAST_SILENCE.max(2 * self.started.elapsed()));
            while self.connection.is_handshaking()
                && self.receive_until(Instant::now() + silence)?
            {}
            found.count += 1;
            // Until the client shows that it got a reply, a server may send three times as much.
            let allowed = 3 * self.connection.stats().udp_tx.bytes;
            let is_at_limit = self.received_bytes.abs_diff(allowed) < LARGEST_DATAGRAM_BYTES;
            found.amplification_limited |=
                self.connection.is_handshaking() && is_at_limit && !is_validated;
            // A lone datagram is a HelloRetryRequest, which validates nothing.
            is_validated = self.received_bytes > LARGEST_DATAGRAM_BYTES;
        }
        Ok(found)
    }

    fn ask(&mut self, http1: &str) -> Outcome<StreamId> {
        let mut open = |direction, bytes: &[u8]| {
            let stream = self.connection.streams().open(direction)?;
            let written = self.connection.send_stream(stream).write(bytes);
            (written == Ok(bytes.len())).then_some(stream)
        };
        let request = open(Dir::Uni, http3::CONTROL_STREAM)
            .and_then(|_| open(Dir::Bi, &http3::request(http1)));
        let finished =
            request.filter(|&stream| self.connection.send_stream(stream).finish().is_ok());
        finished.map_or_else(|| Failure::other("the server allows no HTTP/3 request"), Ok)
    }

    /// Whether anything was read, and whether the stream has ended.
    fn read(&mut self, stream: StreamId, response: &mut Response) -> Outcome<(bool, bool)> {
        let (mut stream, mut any) = (self.connection.recv_stream(stream), false);
        let mut chunks = stream.read(true).doing("read the reply")?;
        loop {
            match chunks.next(usize::MAX) {
                Ok(Some(chunk)) => response.add(&chunk.bytes)?,
                Ok(None) => return Ok((any, true)),
                Err(ReadError::Blocked) => return Ok((any, false)),
                Err(ReadError::Reset(_)) => return Failure::other("the server reset the request"),
            }
            any = true;
        }
    }

    fn peer_chain(&self) -> Vec<Vec<u8>> {
        let identity = self.connection.crypto_session().peer_identity();
        let chain = identity.and_then(|any| any.downcast::<Vec<CertificateDer>>().ok());
        chain.unwrap_or_default().iter().map(|der| der.to_vec()).collect()
    }

    fn close(&mut self, record: &mut Record) {
        let stats = self.connection.stats();
        (record.sent, record.received) = (stats.udp_tx.bytes, self.received_bytes);
        record.path = Some(TcpInfo {
            retransmissions: stats.path.lost_packets,
            segment_bytes: DATAGRAM_BYTES.into(),
            ..TcpInfo::default()
        });
        self.connection.close(Instant::now(), http3::NO_ERROR.into(), Default::default());
        let _ = self.send();
    }
}
