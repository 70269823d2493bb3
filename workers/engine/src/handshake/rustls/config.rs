//! The rustls configuration that does what each side is asked to.

use std::sync::{Arc, Mutex};

use rustls::client::{
    ClientSessionStore, KeyShareSelection, KeyShareSelector, Resumption, Tls12ClientSessionValue,
    Tls13ClientSessionValue,
};
use rustls::crypto::{CryptoProvider, SupportedKxGroup, aws_lc_rs};
use rustls::pki_types::{PrivateKeyDer, ServerName};
use rustls::server::{NoServerSessionStorage, ServerSessionMemoryCache, WebPkiClientVerifier};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{ClientConfig, NamedGroup, ServerConfig};

use super::group::Group;
use super::trust::{Trust, WatchedResolver, Witness};
use crate::error::{Doing, Error, Result};
use crate::handshake::pki::{Identity, Proofs};
use crate::handshake::plans::{ClientIdentity, ClientPlan, ServerPlan};
use crate::handshake::results::Negotiated;
use crate::handshake::stack::Kit;
use crate::platform::threads::locked;

/// Far more than there can be clients, so that no session is pushed out before its use.
const SESSIONS_KEPT: usize = 4096;
const KEY_MISMATCH: &str = "the client's key does not belong to its certificate";

pub fn for_server(
    plan: &ServerPlan,
    Kit { libraries, identities }: &mut Kit,
) -> Result<ServerConfig> {
    let mut provider = provider(vec![Group::open(libraries, &plan.group)?]);
    let verifier = match &plan.trust {
        None => WebPkiClientVerifier::no_client_auth(),
        Some(trust) => {
            let trust = Trust::new(libraries, trust)?;
            provider.signature_verification_algorithms = trust.algorithms;
            WebPkiClientVerifier::builder_with_provider(trust.roots, provider.clone().into())
                .build()
                .doing("trust the client's root")?
        }
    };
    let mut config = ServerConfig::builder_with_provider(provider.into())
        .with_safe_default_protocol_versions()
        .doing("configure the server")?
        .with_client_cert_verifier(verifier)
        .with_cert_resolver(resolver(identities.find(&plan.identity)?));
    config.send_tls13_tickets = plan.resumption.into();
    config.session_storage = match plan.resumption {
        true => ServerSessionMemoryCache::new(SESSIONS_KEPT),
        false => Arc::new(NoServerSessionStorage {}),
    };
    Ok(config)
}

/// What the clients of one contender share.
pub struct ClientBase {
    pub config: ClientConfig,
    pub proofs: Option<Proofs>,
    trust: Arc<Trust>,
    name: ServerName<'static>,
    sni: ServerName<'static>,
    resumes: bool,
}

pub struct OneClient {
    pub config: Arc<ClientConfig>,
    pub sni: ServerName<'static>,
    witness: Arc<Witness>,
    ticket: Arc<Ticket>,
}

pub fn for_clients(
    plan: &ClientPlan,
    Kit { libraries, identities }: &mut Kit,
) -> Result<ClientBase> {
    let mut groups: Vec<&dyn SupportedKxGroup> = Vec::new();
    for group in &plan.groups {
        groups.push(Group::open(libraries, group)?);
    }
    let trust = Arc::new(Trust::new(libraries, &plan.trust)?);
    let parsed = |name: &str| ServerName::try_from(name.to_owned()).doing("use the server's name");
    let (name, sni) = (parsed(&plan.server_name)?, parsed(plan.asked_name())?);
    let builder = ClientConfig::builder_with_provider(provider(groups).into())
        .with_safe_default_protocol_versions()
        .doing("configure the client")?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(Witness::new(trust.clone(), name.clone())));
    let mut config = match &plan.identity {
        Some(ClientIdentity::Kept(name)) => {
            builder.with_client_cert_resolver(resolver(identities.find(name)?))
        }
        Some(ClientIdentity::Given { chain, key }) => {
            let chain = chain.iter().map(|der| der.0.clone().into()).collect();
            let key = PrivateKeyDer::try_from(key.0.clone()).doing("read the client's key")?;
            builder.with_client_auth_cert(chain, key).map_err(|error| match error {
                rustls::Error::InconsistentKeys(_) => Error::Setup(KEY_MISMATCH.into()),
                _ => Error::Setup(format!("could not use the client's certificate: {error}")),
            })?
        }
        None => builder.with_no_client_auth(),
    };
    config.resumption = Resumption::disabled();
    config.kx_selector = if plan.hello_retry { &Shares::None } else { &Shares::First };
    let proofs = Proofs::expected(libraries, &plan.trust)?;
    Ok(ClientBase { config, proofs, trust, name, sni, resumes: plan.resumption })
}

impl ClientBase {
    pub fn for_one_client(&self) -> OneClient {
        let (mut config, ticket) = (self.config.clone(), Arc::<Ticket>::default());
        let witness = Arc::new(Witness::new(self.trust.clone(), self.name.clone()));
        let own = config.client_auth_cert_resolver.clone();
        config.client_auth_cert_resolver = Arc::new(WatchedResolver(own, witness.clone()));
        config.dangerous().set_certificate_verifier(witness.clone());
        if self.resumes {
            config.resumption = Resumption::store(ticket.clone());
        }
        OneClient { config: config.into(), sni: self.sni.clone(), witness, ticket }
    }
}

impl OneClient {
    pub fn holds_ticket(&self) -> bool {
        locked(&self.ticket.0).is_some()
    }

    pub fn take_staple(&self) -> Vec<u8> {
        self.witness.take_staple()
    }

    /// What the last server's certificate and signature showed. Nothing, if it resumed.
    pub fn take_verified(&self) -> Negotiated {
        self.witness.take()
    }
}

fn provider(kx_groups: Vec<&'static dyn SupportedKxGroup>) -> CryptoProvider {
    use aws_lc_rs::cipher_suite as suite;
    // In the order that browsers offer them.
    let cipher_suites = vec![
        suite::TLS13_AES_128_GCM_SHA256,
        suite::TLS13_AES_256_GCM_SHA384,
        suite::TLS13_CHACHA20_POLY1305_SHA256,
    ];
    CryptoProvider { cipher_suites, kx_groups, ..aws_lc_rs::default_provider() }
}

fn resolver(identity: &Identity) -> Arc<SingleCertAndKey> {
    let chain = identity.chain.iter().map(|der| der.clone().into()).collect();
    let key = CertifiedKey::new(chain, Arc::new(identity.key.clone()));
    Arc::new(CertifiedKey { ocsp: identity.staple.clone(), ..key }.into())
}

#[derive(Debug)]
enum Shares {
    None,
    First,
}

impl KeyShareSelector for Shares {
    fn select_key_shares(
        &self,
        _: Option<usize>,
        _: &[&dyn SupportedKxGroup],
    ) -> KeyShareSelection {
        match self {
            Self::None => KeyShareSelection::new(),
            Self::First => KeyShareSelection::new().with(0),
        }
    }
}

/// One client's latest ticket.
#[derive(Debug, Default)]
struct Ticket(Mutex<Option<Tls13ClientSessionValue>>);

impl ClientSessionStore for Ticket {
    fn insert_tls13_ticket(&self, _: ServerName<'static>, value: Tls13ClientSessionValue) {
        *locked(&self.0) = Some(value);
    }

    fn take_tls13_ticket(&self, _: &ServerName<'static>) -> Option<Tls13ClientSessionValue> {
        locked(&self.0).take()
    }

    fn set_kx_hint(&self, _: ServerName<'static>, _: NamedGroup) {}

    fn kx_hint(&self, _: &ServerName) -> Option<NamedGroup> {
        None
    }

    fn set_tls12_session(&self, _: ServerName<'static>, _: Tls12ClientSessionValue) {}

    fn tls12_session(&self, _: &ServerName) -> Option<Tls12ClientSessionValue> {
        None
    }

    fn remove_tls12_session(&self, _: &ServerName<'static>) {}
}
