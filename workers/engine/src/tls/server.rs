//! A server that answers any request with the payload, on a thread per connection.

use std::collections::HashMap;
use std::io::Write;
use std::net::{Shutdown, SocketAddr, TcpStream};
use std::os::fd::{AsRawFd, RawFd};
use std::sync::mpsc;
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use rustls::{HandshakeKind, ServerConfig, ServerConnection};
use serde::Serialize;
use serde_json::{Value, json};
use socket2::{Socket, Type};

use super::config::ServerPlan;
use super::failure::{Failure, Kind, Outcome};
use super::wire::{Buffers, CHUNK_BYTES, Wire};
use super::{http, join, locked, spawn};
use crate::error::{Doing, Result};
use crate::platform::clock::{thread_cpu_ns, thread_wait_ns};
use crate::platform::tcp;

const BACKLOG: i32 = 4096;
const MOST_THREADS: usize = 1024;
static PAYLOAD: [u8; CHUNK_BYTES] = [0; CHUNK_BYTES];

pub struct Server {
    shared: Arc<Shared>,
    address: SocketAddr,
    congestion: Option<String>,
}

struct Shared {
    plan: ServerPlan,
    config: Arc<ServerConfig>,
    listener: Socket,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    threads: Vec<JoinHandle<()>>,
    open: HashMap<RawFd, Arc<Socket>>,
    stopping: bool,
    totals: Totals,
}

/// CPU times are of the connections that were served.
#[derive(Default, Serialize)]
pub struct Totals {
    served: u64,
    cpu_ns: u64,
    handshake_cpu_ns: u64,
    wait_ns: u64,
    retransmissions: u64,
    initial_window: u64,
    /// The first that the client did not simply walk away from.
    failure: Option<Failure>,
}

impl Server {
    pub fn start(plan: ServerPlan, config: ServerConfig) -> Result<Self> {
        let (listener, address) = plan.endpoint.bind(Type::STREAM)?;
        let congestion = tcp::choose_congestion(&listener, &plan.congestion);
        listener.listen(BACKLOG).doing("listen")?;
        // A client may be back before the thread that served it has heard it leave.
        let count = 2 * plan.clients + 1;
        let shared =
            Arc::new(Shared { plan, config: config.into(), listener, state: Mutex::default() });
        let (ready, all_ready) = mpsc::channel::<()>();
        for _ in 0..count {
            let (worker, ready) = (shared.clone(), ready.clone());
            let thread = spawn(move || {
                let buffers = Buffers::new();
                drop(ready);
                worker.accept_all(buffers);
            })?;
            locked(&shared.state).threads.push(thread);
        }
        drop(ready);
        let _ = all_ready.recv();
        Ok(Self { shared, address, congestion })
    }

    pub fn describe(&self) -> Value {
        json!({"port": self.address.port(), "congestion": self.congestion})
    }

    pub fn stop(self) -> Totals {
        let mut state = locked(&self.shared.state);
        state.stopping = true;
        for socket in state.open.values() {
            let _ = socket.set_linger(Some(Duration::ZERO));
            let _ = socket.shutdown(Shutdown::Both);
        }
        let threads = std::mem::take(&mut state.threads);
        drop(state);
        if self.shared.listener.shutdown(Shutdown::Both).is_err() {
            // On macOS only a connection ends a wait in `accept`.
            threads.iter().for_each(|_| drop(TcpStream::connect(self.address)));
        }
        threads.into_iter().for_each(join);
        std::mem::take(&mut locked(&self.shared.state).totals)
    }
}

impl Shared {
    fn accept_all(self: Arc<Self>, mut buffers: Buffers) {
        let waited = thread_wait_ns();
        loop {
            let started_cpu = thread_cpu_ns();
            let accepted = self.listener.accept();
            let mut state = locked(&self.state);
            if state.stopping {
                state.totals.wait_ns += thread_wait_ns() - waited;
                return;
            }
            let Ok((socket, _)) = accepted else {
                drop(state);
                thread::sleep(Duration::from_millis(1));
                continue;
            };
            let socket = Arc::new(socket);
            state.open.insert(socket.as_raw_fd(), socket.clone());
            if state.open.len() >= state.threads.len() && state.threads.len() < MOST_THREADS {
                let worker = self.clone();
                state.threads.extend(spawn(move || worker.accept_all(Buffers::new())));
            }
            drop(state);
            self.serve_and_count(socket, &mut buffers, started_cpu);
        }
    }

    fn serve_and_count(&self, socket: Arc<Socket>, buffers: &mut Buffers, started_cpu: u64) {
        let at_first = tcp::info(&socket).unwrap_or_default();
        let outcome = self.serve(&socket, buffers);
        let at_last = tcp::info(&socket).unwrap_or_default();
        locked(&self.state).open.remove(&socket.as_raw_fd());
        drop(socket);
        let cpu_ns = thread_cpu_ns() - started_cpu;
        let totals = &mut locked(&self.state).totals;
        match outcome {
            Ok(None) => return,
            Ok(Some(shook_hands_cpu)) => {
                totals.served += 1;
                totals.cpu_ns += cpu_ns;
                totals.handshake_cpu_ns += shook_hands_cpu - started_cpu;
            }
            Err(failure) if matches!(failure.kind, Kind::Closed | Kind::Timeout) => {}
            Err(failure) => drop(totals.failure.get_or_insert(failure)),
        }
        totals.retransmissions += at_last.retransmissions;
        totals.initial_window = totals.initial_window.max(at_first.window_segments);
    }

    /// Gives the thread's CPU clock at the end of the handshake, or None for a warm-up.
    fn serve(&self, socket: &Socket, buffers: &mut Buffers) -> Outcome<Option<u64>> {
        // The client's own timeout must be the one that decides.
        let patience = Duration::from_secs_f64(2.0 * self.plan.timeout_seconds);
        let mut wire = Wire::new(socket, buffers, Instant::now() + patience)?;
        let mut tls = ServerConnection::new(self.config.clone())?;
        tls.set_buffer_limit(None);
        let mut request = Vec::new();
        while !request.ends_with(b"\r\n\r\n") && !request.ends_with(b"\n\n") {
            wire.send(&mut tls)?;
            match wire.receive(&mut tls, |bytes| http::add_to_head(&mut request, bytes)) {
                // The client wanted the handshake alone.
                Err(left) if left.kind == Kind::Closed && !tls.is_handshaking() => {
                    return Ok(Some(thread_cpu_ns()));
                }
                outcome => outcome?,
            }
        }
        let shook_hands_cpu = thread_cpu_ns();
        let resumed = tls.handshake_kind() == Some(HandshakeKind::Resumed);
        if self.plan.trust.is_some() && !resumed && tls.peer_certificates().is_none() {
            return Failure::other("the client showed no certificate");
        }

        // A slow link may take any time to drain what is queued. The client judges that.
        wire.deadline = None;
        let is_warm_up = request == http::WARM_UP.as_bytes();
        let mut left = if is_warm_up { 0 } else { self.plan.payload_bytes };
        let head = http::response_head(left);
        let first = &PAYLOAD[..left.min((CHUNK_BYTES - head.len()) as u64) as usize];
        tls.writer().write_all(&[head.as_bytes(), first].concat())?;
        left -= first.len() as u64;
        while left > 0 {
            wire.send(&mut tls)?;
            let chunk = &PAYLOAD[..left.min(CHUNK_BYTES as u64) as usize];
            tls.writer().write_all(chunk)?;
            left -= chunk.len() as u64;
        }
        tls.send_close_notify();
        wire.send(&mut tls)?;
        // Retransmissions are known only once the client has everything.
        while wire.receive(&mut tls, |_| Ok(())).is_ok() {}
        Ok((!is_warm_up).then_some(shook_hands_cpu))
    }
}
