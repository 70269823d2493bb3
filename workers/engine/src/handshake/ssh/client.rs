//! Carries one `ssh`'s bytes to the server, and times its key exchange as they pass.

use std::io::{Read, Write};
use std::net::IpAddr;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::time::Instant;

use socket2::Socket;

use super::WARM_UP_MARK;
use super::packets::KeyExchange;
use crate::handshake::connection::{Buffers, Connection, client_socket};
use crate::handshake::failure::{Failure, Kind, Outcome};
use crate::handshake::plans::{ClientPlan, Purpose};
use crate::handshake::results::{Attempt, Record};
use crate::handshake::stack::{Client, Errand};
use crate::net::{poll, tcp};
use crate::platform::program::Program;

/// `ssh` hears this only over the new keys, so it shows that both sides derived the same.
const REFUSED_LOGIN: &str = "Permission denied";

pub struct SshClient {
    pub shared: Arc<(Vec<String>, ClientPlan)>,
    pub source: Option<IpAddr>,
}

impl Client for SshClient {
    fn needs_ticket(&self) -> bool {
        false
    }

    fn attempt(&mut self, errand: Errand, buffers: &mut Buffers) -> Attempt {
        let mut record = Record::starting_now("the start of ssh");
        let outcome = self.run(errand, buffers, &mut record);
        record.ended(outcome, errand.cut_off)
    }
}

impl SshClient {
    fn run(&self, errand: Errand, buffers: &mut Buffers, record: &mut Record) -> Outcome<()> {
        let (command, plan) = &*self.shared;
        let deadline = errand.cut_off.min(Instant::now() + plan.timeout());
        let (socket, (pipe, its_end)) = (client_socket(plan, self.source)?, UnixStream::pair()?);
        let ssh = Program::start(command, its_end.into())?;
        let relayed = relay(plan, &socket, pipe, buffers, errand.purpose, deadline, record);
        record.path = tcp::info(&socket);
        drop(socket);
        let ended = ssh.wait(Some(deadline));
        record.program_cpu_ns = Some(ended.cpu_ns);
        match relayed {
            Ok(()) if ended.last_words.contains(REFUSED_LOGIN) => Ok(()),
            Err(failure)
                if failure.kind != Kind::Closed || record.received == 0 && record.sent > 0 =>
            {
                Err(failure)
            }
            _ => Failure::other(format!("ssh {}", ended.describe())),
        }
    }
}

/// Until `ssh` hangs up.
fn relay(
    plan: &ClientPlan,
    socket: &Socket,
    mut pipe: UnixStream,
    buffers: &mut Buffers,
    purpose: Purpose,
    deadline: Instant,
    record: &mut Record,
) -> Outcome<()> {
    // A program's version line shows that it has started, which is no part of the exchange's time.
    let await_version_line = |stream: BorrowedFd| {
        let [has_come] = poll::readable([stream], Some(deadline - Instant::now()));
        has_come.then_some(()).ok_or_else(Failure::timeout)
    };
    let (mut from_ssh, mut exchanges) = ([0; 16 << 10], <[KeyExchange; 2]>::default());
    await_version_line(pipe.as_fd())?;
    record.phase = "TCP connect";
    let started = Instant::now();
    socket.connect_timeout(&plan.server.into(), plan.timeout())?;
    (record.connect, record.phase) = (Some(started.elapsed()), "the start of sshd");
    let mut connection = Connection::new(socket, buffers, deadline)?;
    connection.outgoing().extend(plan.asked_name().as_bytes());
    connection.outgoing().push(if purpose == Purpose::Measure { b'\n' } else { WARM_UP_MARK });
    connection.flush()?;
    await_version_line(socket.as_fd())?;
    record.phase = "the key exchange";
    let began = Instant::now();
    loop {
        let left = deadline.checked_duration_since(Instant::now()).ok_or_else(Failure::timeout)?;
        let [to_server, to_client] = poll::readable([pipe.as_fd(), socket.as_fd()], Some(left));
        if to_server {
            let length = pipe.read(&mut from_ssh)?;
            if length == 0 {
                record.flights = exchanges.iter().map_while(KeyExchange::length).collect();
                return (record.flights.len() == 2).then_some(()).ok_or_else(Failure::closed);
            }
            exchanges[0].add(&from_ssh[..length])?;
            if record.handshake.is_zero() && exchanges[0].length().is_some() {
                (record.handshake, record.phase) = (began.elapsed(), "the refused login");
            }
            connection.outgoing().extend(&from_ssh[..length]);
            connection.flush()?;
            record.sent += length as u64;
        }
        if to_client {
            let bytes = connection.read()?;
            if bytes.is_empty() {
                return Err(Failure::closed());
            }
            exchanges[1].add(bytes)?;
            pipe.write_all(bytes)?;
            record.received += bytes.len() as u64;
        }
    }
}
