//! Real handshakes over real sockets, on any stack, with any key exchange and any signature.
//!
//! A repetition is `link`, `serve` and `prepare`, then `measure`, which alone is timed, and
//! `finish`. Its contenders share one server and take turns. One process may play both sides, or
//! only one.

mod chunks;
mod connection;
mod failure;
mod http;
mod listener;
mod load;
mod openssl;
mod pki;
mod plans;
mod quic;
mod results;
mod rustls;
mod server;
mod server_name;
mod ssh;
mod stack;
#[cfg(test)]
mod tests;
mod tls;

use serde::Deserialize;
use serde_json::{Value, json};

use self::connection::Buffers;
use self::load::{Load, LoadPlan};
use self::pki::{ChainPlan, Identities};
use self::plans::{ClientPlan, GroupPlan, ListenerPlan, ServerPlan, StackPlan};
use self::server::Server;
use self::stack::{Errand, Kit, Stack};
use crate::crypto::Libraries;
use crate::error::{Error, Result};
use crate::net::link::{Link, LinkPlan, Side};
use crate::net::tcp;
use crate::platform::process;

#[derive(Deserialize)]
#[serde(tag = "step", rename_all = "snake_case")]
pub enum Step {
    /// Make a certificate chain, and keep it under `name`.
    Identity {
        name: String,
        #[serde(flatten)]
        plan: ChainPlan,
    },
    /// Run one whole exchange, and say how much CPU time it took.
    TryGroup {
        group: GroupPlan,
    },
    /// See whether a stack can play a side, with no socket.
    TryServer(ServerPlan),
    TryClient(ClientPlan),
    /// From here to `finish`, sockets are opened on this link.
    Link(LinkPlan),
    Serve(ListenerPlan),
    /// One untimed connection, to see what a server does.
    Visit(ClientPlan),
    Prepare(LoadPlan),
    /// Optional. Runs most of the load, so that `Measure` only waits for its slowest connections.
    Start,
    Measure,
    Finish,
}

#[derive(Default)]
pub struct Lab {
    identities: Identities,
    link: Option<Link>,
    server: Option<Server>,
    load: Option<Load>,
}

fn stack(plan: &StackPlan) -> Box<dyn Stack> {
    match plan.clone() {
        StackPlan::Rustls => Box::new(rustls::Rustls),
        StackPlan::Openssl { libcrypto } => Box::new(openssl::Openssl { libcrypto }),
        StackPlan::Quic(path) => Box::new(quic::Quic(path)),
        StackPlan::Openssh { command } => Box::new(ssh::Openssh { command }),
    }
}

impl Lab {
    pub fn answer(&mut self, step: Step, libraries: &mut Libraries) -> Result<Value> {
        tcp::allow_many_sockets();
        process::use_small_pages();
        let kit = &mut Kit { libraries, identities: &self.identities };
        let unprepared = || Error::BadRequest("no load is prepared".into());
        Ok(match step {
            Step::Identity { name, plan } => json!(self.identities.make(libraries, &name, &plan)?),
            Step::TryGroup { group } => json!(rustls::Group::open(libraries, &group)?.trial_ns()?),
            Step::TryServer(plan) => {
                stack(&plan.stack).responder(kit, &plan).and(Ok(Value::Null))?
            }
            Step::TryClient(plan) => {
                stack(&plan.stack).connector(kit, &plan).and(Ok(Value::Null))?
            }
            Step::Link(plan) => self.link.insert(Link::start(plan)?).describe(),
            Step::Serve(plan) => {
                let each = plan.contenders.iter().map(|one| stack(&one.stack).responder(kit, one));
                let responders = each.collect::<Result<_>>()?;
                let server = self.on(Side::Server, || Server::start(plan, responders))?;
                self.server.insert(server).describe()
            }
            Step::Visit(plan) => {
                let mut client = stack(&plan.stack).connector(kit, &plan)?.client(None);
                results::of_visit(client.attempt(Errand::visit(&plan), &mut Buffers::new()))
            }
            Step::Prepare(plan) => {
                let clients = plan.contenders.iter().map(|each| &each.client);
                let each = clients.map(|client| stack(&client.stack).connector(kit, client));
                let connectors = each.collect::<Result<_>>()?;
                self.load = Some(self.on(Side::Client, || Load::prepare(plan, connectors))?);
                Value::Null
            }
            Step::Start => {
                self.load.as_mut().ok_or_else(unprepared)?.start();
                Value::Null
            }
            Step::Measure => self.load.take().ok_or_else(unprepared)?.run(),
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
