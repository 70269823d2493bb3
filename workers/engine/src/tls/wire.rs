//! Moves TLS records between rustls and a socket, in constant memory and by a deadline.

use std::io::{BufRead, ErrorKind, Read, Write};
use std::os::fd::AsFd;
use std::time::Instant;

use rustls::ConnectionCommon;
use socket2::Socket;

use super::failure::{Failure, Outcome};
use crate::platform::tcp;

pub const CHUNK_BYTES: usize = 64 << 10;
/// A lone ChangeCipherSpec, which waits for the flight that it belongs to.
const FILLER_RECORD_BYTES: usize = 6;

/// Kept from one connection to the next, so that their pages are mapped only once.
pub struct Buffers {
    incoming: Vec<u8>,
    outgoing: Vec<u8>,
}

impl Buffers {
    pub fn new() -> Self {
        Self { incoming: vec![1; CHUNK_BYTES], outgoing: Vec::new() }
    }
}

pub struct Wire<'a> {
    socket: &'a Socket,
    buffers: &'a mut Buffers,
    pub deadline: Option<Instant>,
    pub sent: u64,
    pub received: u64,
    /// The peer has said that it will send no more.
    pub ended: bool,
}

impl<'a> Wire<'a> {
    pub fn new(socket: &'a Socket, buffers: &'a mut Buffers, deadline: Instant) -> Outcome<Self> {
        socket.set_nonblocking(true)?;
        // Otherwise the tail of a flight waits 40 ms for a delayed acknowledgement.
        socket.set_tcp_nodelay(true)?;
        buffers.outgoing.clear();
        Ok(Self { socket, buffers, deadline: Some(deadline), sent: 0, received: 0, ended: false })
    }

    /// Takes what rustls has to send, and says how much is waiting in all.
    pub fn gather<D>(&mut self, tls: &mut ConnectionCommon<D>) -> Outcome<usize> {
        while tls.wants_write() {
            tls.write_tls(&mut self.buffers.outgoing)?;
        }
        Ok(self.buffers.outgoing.len())
    }

    pub fn has_flight<D>(&mut self, tls: &mut ConnectionCommon<D>) -> Outcome<bool> {
        Ok(self.gather(tls)? > FILLER_RECORD_BYTES)
    }

    /// A flight goes in one write, so that TCP fills its segments.
    pub fn send<D>(&mut self, tls: &mut ConnectionCommon<D>) -> Outcome<()> {
        let (length, mut done) = (self.gather(tls)?, 0);
        while done < length {
            match self.socket.write(&self.buffers.outgoing[done..]) {
                Ok(count) => done += count,
                Err(error) => self.wait_after(error, true)?,
            }
        }
        self.sent += length as u64;
        self.buffers.outgoing.clear();
        Ok(())
    }

    /// Reads once, and gives `consume` whatever plaintext came of it.
    pub fn receive<D>(
        &mut self,
        tls: &mut ConnectionCommon<D>,
        mut consume: impl FnMut(&[u8]) -> Outcome<()>,
    ) -> Outcome<()> {
        if self.ended {
            return Err(Failure::closed());
        }
        let length = loop {
            if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                return Err(Failure::timeout());
            }
            match self.socket.read(&mut self.buffers.incoming) {
                Ok(length) => break length,
                Err(error) => self.wait_after(error, false)?,
            }
        };
        self.received += length as u64;
        self.ended = length == 0;
        let mut records = &self.buffers.incoming[..length];
        while !records.is_empty() && !self.ended {
            tls.read_tls(&mut records)?;
            let state = tls.process_new_packets().inspect_err(|_| {
                // The alert tells the peer why, if it can go at once.
                let _ = tls.write_tls(&mut self.socket);
            })?;
            self.ended = state.peer_has_closed();
            let mut reader = tls.reader();
            while let Ok(plaintext @ [_, ..]) = reader.fill_buf() {
                let length = plaintext.len();
                consume(plaintext)?;
                reader.consume(length);
            }
        }
        Ok(())
    }

    fn wait_after(&self, error: std::io::Error, writing: bool) -> Outcome<()> {
        if !matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) {
            return Err(error.into());
        }
        let in_time = tcp::wait(self.socket.as_fd(), writing, self.deadline);
        in_time.then_some(()).ok_or_else(Failure::timeout)
    }
}
