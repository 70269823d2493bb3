//! TLS 1.3 by any OpenSSL's libssl, on that OpenSSL's own algorithms.

mod config;
mod session;

use std::net::IpAddr;
use std::path::PathBuf;
use std::sync::Arc;

use self::session::{OpensslAcceptor, OpensslDialer};
use super::pki::Proofs;
use super::plans::{ClientPlan, ServerPlan};
use super::stack::{Client, Connector, Kit, Responder, Stack};
use super::tls::{TlsClient, TlsResponder};
use crate::crypto::libssl::{Context, Libssl};
use crate::error::Result;

pub struct Openssl {
    pub libcrypto: PathBuf,
}

impl Stack for Openssl {
    fn connector(&self, kit: &mut Kit, plan: &ClientPlan) -> Result<Box<dyn Connector>> {
        let library = kit.libraries.libssl(&self.libcrypto)?;
        let context = config::for_clients(library, plan, kit.identities)?;
        session::rehearse(&context, None);
        Ok(Box::new(OpensslConnector {
            library,
            context: context.into(),
            plan: plan.clone().into(),
            proofs: Proofs::expected(kit.libraries, &plan.trust)?,
        }))
    }

    fn responder(&self, kit: &mut Kit, plan: &ServerPlan) -> Result<Responder> {
        let library = kit.libraries.libssl(&self.libcrypto)?;
        let context = config::for_server(library, plan, kit.identities)?;
        session::rehearse(&config::for_rehearsal(library, plan)?, Some(&context));
        Ok(TlsResponder::boxed(OpensslAcceptor { library, context }, plan))
    }
}

struct OpensslConnector {
    library: &'static Libssl,
    context: Arc<Context>,
    plan: Arc<ClientPlan>,
    proofs: Option<Proofs>,
}

impl Connector for OpensslConnector {
    fn client(&self, source: Option<IpAddr>) -> Box<dyn Client> {
        self.library.seed_this_thread();
        let dialer = OpensslDialer::new(self.context.clone(), &self.plan);
        Box::new(TlsClient { dialer, plan: self.plan.clone(), proofs: self.proofs.clone(), source })
    }
}
