//! Real TLS 1.3 over real TCP, with any key exchange and any signature.
//!
//! A cell is `link`, `serve` and `prepare`, then `measure`, which alone is timed, and `finish`.
//! One process may play both sides, or only one.

mod chunks;
mod client;
mod config;
mod crypto;
mod endpoint;
mod failure;
#[cfg(test)]
mod fuzzing;
mod http;
pub mod link;
mod load;
mod results;
mod server;
#[cfg(test)]
mod tests;
mod wire;

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard};
use std::thread::{self, JoinHandle};

use serde::Deserialize;
use serde_json::{Value, json};

use self::client::Client;
use self::config::{ClientPlan, ServerPlan};
use self::crypto::{Group, GroupPlan, Identity, Role, SignaturePlan};
use self::link::{Link, LinkPlan, Side};
use self::load::{Load, LoadPlan};
use self::server::Server;
use crate::error::{Doing, Error, Result};
use crate::libraries::Libraries;
use crate::platform::{process, tcp};

/// FrodoKEM and MAYO keep megabytes on the stack. Untouched pages cost nothing.
const STACK_BYTES: usize = 16 << 20;

#[derive(Deserialize)]
#[serde(tag = "step", rename_all = "snake_case")]
pub enum Step {
    /// Make a certificate chain, given root first, and keep it under `name`.
    Identity {
        name: String,
        role: Role,
        chain: Vec<SignaturePlan>,
    },
    /// Run one whole exchange, and say how much CPU time it took.
    TryGroup {
        group: GroupPlan,
    },
    /// From here to `finish`, sockets are opened on this link.
    Link(LinkPlan),
    Serve(ServerPlan),
    /// One untimed connection, to see what a site does.
    Visit(ClientPlan),
    Prepare {
        client: ClientPlan,
        load: LoadPlan,
    },
    Measure,
    Finish,
}

pub type Identities = HashMap<String, Identity>;

#[derive(Default)]
pub struct Lab {
    identities: Identities,
    link: Option<Link>,
    server: Option<Server>,
    load: Option<Load>,
}

impl Lab {
    pub fn answer(&mut self, step: Step, libraries: &mut Libraries) -> Result<Value> {
        tcp::allow_many_sockets();
        Ok(match step {
            Step::Identity { name, role, chain } => {
                if !self.identities.contains_key(&name) {
                    self.identities.insert(name.clone(), Identity::new(libraries, &chain, role)?);
                }
                self.identities[&name].describe()
            }
            Step::TryGroup { group } => json!(Group::open(libraries, &group)?.trial_ns()?),
            Step::Link(plan) => self.link.insert(Link::start(plan)?).describe(),
            Step::Serve(plan) => {
                let config = plan.config(libraries, &self.identities)?;
                let server = self.on(Side::Server, || Server::start(plan, config))?;
                self.server.insert(server).describe()
            }
            Step::Visit(plan) => {
                let config = plan.config(libraries, &self.identities)?;
                results::of_visit(Client::new(plan, &config, None).visit())
            }
            Step::Prepare { client, load } => {
                let config = client.config(libraries, &self.identities)?;
                self.load = Some(self.on(Side::Client, || Load::prepare(client, config, load))?);
                Value::Null
            }
            Step::Measure => {
                let unprepared = || Error::BadRequest("no load is prepared".into());
                self.load.take().ok_or_else(unprepared)?.run()
            }
            Step::Finish => {
                self.load = None;
                let server = self.server.take().map(Server::stop);
                json!({"server": server, "link": self.link.take().map(Link::stop).transpose()?})
            }
        })
    }

    fn on<T: Send>(&self, side: Side, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        match &self.link {
            Some(link) => link.enter(side, work),
            None => work(),
        }
    }
}

/// A thread that has drawn its first random bytes, which takes AWS-LC far longer than the rest.
fn spawn<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<JoinHandle<T>> {
    let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn(|| {
        process::prefer_performance_cores();
        let _ = rustls::crypto::aws_lc_rs::default_provider().secure_random.fill(&mut [0; 32]);
        work()
    });
    thread.doing("start a thread")
}

fn join<T>(thread: JoinHandle<T>) -> T {
    thread.join().expect("a panic aborts the process")
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("a panic aborts the process")
}
