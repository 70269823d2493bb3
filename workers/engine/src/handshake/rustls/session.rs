//! rustls's connections, as the timing code takes them.

use std::io::{BufRead, Write};
use std::sync::Arc;

use rustls::{ClientConnection, Connection, HandshakeKind, ServerConfig, ServerConnection};

use super::config::OneClient;
use crate::handshake::failure::{Failure, Kind, Outcome};
use crate::handshake::results::Negotiated;
use crate::handshake::tls::{Acceptor, Consumer, Dialer, Session};

impl Session for Connection {
    fn is_handshaking(&self) -> bool {
        (**self).is_handshaking()
    }

    fn is_resumed(&self) -> bool {
        self.handshake_kind() == Some(HandshakeKind::Resumed)
    }

    fn put_records(&mut self, mut records: &[u8], consume: Consumer) -> Outcome<bool> {
        let mut closed = false;
        while !records.is_empty() && !closed {
            self.read_tls(&mut records).map_err(|error| match error.to_string().as_str() {
                "message buffer full" => Failure::new(
                    Kind::TooLarge,
                    "the flight is longer than the 64 kB that rustls holds",
                ),
                _ => error.into(),
            })?;
            closed = self.process_new_packets()?.peer_has_closed();
            let mut reader = self.reader();
            while let Ok(plaintext @ [_, ..]) = reader.fill_buf() {
                let length = plaintext.len();
                consume(plaintext)?;
                reader.consume(length);
            }
        }
        Ok(closed)
    }

    fn take_records(&mut self, out: &mut Vec<u8>) {
        while self.wants_write() && self.write_tls(out).is_ok() {}
    }

    fn write(&mut self, plaintext: &[u8]) -> Outcome<()> {
        Ok(self.writer().write_all(plaintext)?)
    }

    fn close(&mut self) {
        self.send_close_notify();
    }
}

impl Dialer for OneClient {
    type Session = Connection;

    fn has_ticket(&self) -> bool {
        self.holds_ticket()
    }

    fn start(&mut self) -> Outcome<Connection> {
        Ok(unlimited(ClientConnection::new(self.config.clone(), self.sni.clone())?.into()))
    }

    fn negotiated(&self, session: &Connection) -> Negotiated {
        Negotiated {
            group: session.negotiated_key_exchange_group().map(|group| group.name().into()),
            suite: session.negotiated_cipher_suite().map(|suite| suite.suite().into()),
            ..self.take_verified()
        }
    }

    fn peer_chain(session: &Connection) -> Vec<Vec<u8>> {
        session.peer_certificates().unwrap_or_default().iter().map(|der| der.to_vec()).collect()
    }

    fn staple(&self, _: &Connection) -> Vec<u8> {
        self.take_staple()
    }
}

impl Acceptor for Arc<ServerConfig> {
    type Session = Connection;

    fn accept(&self) -> Outcome<Connection> {
        Ok(unlimited(ServerConnection::new(self.clone())?.into()))
    }

    fn saw_certificate(session: &Connection) -> bool {
        session.peer_certificates().is_some()
    }
}

fn unlimited(mut session: Connection) -> Connection {
    session.set_buffer_limit(None);
    session
}
