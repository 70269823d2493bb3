//! TLS 1.3 by rustls, with the catalog's algorithms in the shapes that it takes.

pub mod config;
mod failure;
mod group;
mod session;
mod signing;
#[cfg(test)]
mod tests;
mod trust;

use std::net::IpAddr;
use std::sync::Arc;

use self::config::ClientBase;
pub use self::group::Group;
use super::plans::{ClientPlan, ServerPlan};
use super::stack::{Client, Connector, Kit, Responder, Stack};
use super::tls::{TlsClient, TlsResponder};
use crate::error::Result;

pub struct Rustls;

impl Stack for Rustls {
    fn connector(&self, kit: &mut Kit, plan: &ClientPlan) -> Result<Box<dyn Connector>> {
        Ok(Box::new(RustlsConnector(plan.clone().into(), config::for_clients(plan, kit)?)))
    }

    fn responder(&self, kit: &mut Kit, plan: &ServerPlan) -> Result<Responder> {
        Ok(TlsResponder::boxed(Arc::new(config::for_server(plan, kit)?), plan))
    }
}

struct RustlsConnector(Arc<ClientPlan>, ClientBase);

impl Connector for RustlsConnector {
    fn client(&self, source: Option<IpAddr>) -> Box<dyn Client> {
        let (dialer, proofs) = (self.1.for_one_client(), self.1.proofs.clone());
        Box::new(TlsClient { dialer, plan: self.0.clone(), proofs, source })
    }
}

/// rustls wants its algorithms to live for ever. A contender leaks a few kilobytes so.
fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

fn refusal(error: crate::error::Error) -> rustls::Error {
    rustls::Error::General(error.to_string())
}

/// rustls asks for `Debug`, and keys and library handles have nothing to show.
macro_rules! opaque_debug {
    ($name:ident) => {
        impl std::fmt::Debug for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                formatter.write_str(stringify!($name))
            }
        }
    };
}
use opaque_debug;
