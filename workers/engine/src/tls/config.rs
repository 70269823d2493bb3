//! What each side is asked to do, and the rustls configuration that does it.

use std::net::SocketAddr;
use std::sync::{Arc, Mutex};

use rustls::client::{
    ClientSessionStore, KeyShareSelection, KeyShareSelector, Resumption, Tls12ClientSessionValue,
    Tls13ClientSessionValue,
};
use rustls::crypto::{CryptoProvider, SupportedKxGroup, aws_lc_rs};
use rustls::pki_types::ServerName;
use rustls::server::{NoServerSessionStorage, ServerSessionMemoryCache, WebPkiClientVerifier};
use rustls::{ClientConfig, NamedGroup, ServerConfig};
use serde::Deserialize;

use super::crypto::{Group, GroupPlan, Identity, Trust, TrustPlan, Witness};
use super::endpoint::Endpoint;
use super::{Identities, locked};
use crate::bounded;
use crate::error::{Doing, Error, Result};
use crate::libraries::Libraries;

/// Far more than there can be clients, so that no session is pushed out before its use.
const SESSIONS_KEPT: usize = 4096;

#[derive(Deserialize)]
pub struct ServerPlan {
    pub endpoint: Endpoint,
    pub group: GroupPlan,
    pub identity: String,
    /// With this, clients must present a certificate.
    pub trust: Option<TrustPlan>,
    pub resumption: bool,
    pub congestion: String,
    pub payload_bytes: u64,
    #[serde(deserialize_with = "bounded::seconds")]
    pub timeout_seconds: f64,
    /// How many to expect at once.
    #[serde(deserialize_with = "bounded::clients")]
    pub clients: usize,
}

impl ServerPlan {
    pub fn config(&self, libraries: &mut Libraries, known: &Identities) -> Result<ServerConfig> {
        let mut provider = provider(vec![Group::open(libraries, &self.group)?]);
        let verifier = match &self.trust {
            None => WebPkiClientVerifier::no_client_auth(),
            Some(plan) => {
                let trust = Trust::new(libraries, plan)?;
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
            .with_cert_resolver(find(known, &self.identity)?.resolver());
        config.send_tls13_tickets = self.resumption.into();
        config.session_storage = match self.resumption {
            true => ServerSessionMemoryCache::new(SESSIONS_KEPT),
            false => Arc::new(NoServerSessionStorage {}),
        };
        Ok(config)
    }
}

#[derive(Clone, Deserialize)]
pub struct ClientPlan {
    pub server: SocketAddr,
    pub server_name: String,
    pub interface: Option<String>,
    pub groups: Vec<GroupPlan>,
    /// Sends no key share, so the server must ask for one (RFC 8446, section 4.2.8).
    pub hello_retry: bool,
    pub trust: TrustPlan,
    pub identity: Option<String>,
    pub resumption: bool,
    pub congestion: String,
    #[serde(deserialize_with = "bounded::seconds")]
    pub timeout_seconds: f64,
    /// The whole HTTP request. With none, a connection ends at its handshake.
    pub http_request: Option<String>,
    pub most_body_bytes: u64,
    /// Closes as a browser would. A reset leaves no port in TIME_WAIT, so load needs that.
    pub polite: bool,
    pub expected: Expected,
}

/// What each connection must turn out to be. None: whatever the server chose.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Expected {
    pub group: Option<u16>,
    pub scheme: Option<u16>,
    pub retry: Option<bool>,
    pub body_bytes: Option<u64>,
}

/// What the clients of one cell share.
pub struct ClientBase {
    config: ClientConfig,
    trust: Arc<Trust>,
    pub name: ServerName<'static>,
}

impl ClientPlan {
    pub fn config(&self, libraries: &mut Libraries, known: &Identities) -> Result<ClientBase> {
        let mut groups: Vec<&dyn SupportedKxGroup> = Vec::new();
        for plan in &self.groups {
            groups.push(Group::open(libraries, plan)?);
        }
        let trust = Arc::new(Trust::new(libraries, &self.trust)?);
        let builder = ClientConfig::builder_with_provider(provider(groups).into())
            .with_safe_default_protocol_versions()
            .doing("configure the client")?
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(Witness::new(trust.clone())));
        let mut config = match &self.identity {
            Some(name) => builder.with_client_cert_resolver(find(known, name)?.resolver()),
            None => builder.with_no_client_auth(),
        };
        config.resumption = Resumption::disabled();
        config.kx_selector = if self.hello_retry { &Shares::None } else { &Shares::First };
        let name = self.server_name.clone().try_into().doing("use the server's name")?;
        Ok(ClientBase { config, trust, name })
    }
}

impl ClientBase {
    /// Clients share no session, as separate devices would not.
    pub fn for_one_client(&self, ticket: Option<Arc<Ticket>>) -> (ClientConfig, Arc<Witness>) {
        let (mut config, witness) =
            (self.config.clone(), Arc::new(Witness::new(self.trust.clone())));
        config.dangerous().set_certificate_verifier(witness.clone());
        if let Some(ticket) = ticket {
            config.resumption = Resumption::store(ticket);
        }
        (config, witness)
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

fn find<'a>(known: &'a Identities, name: &str) -> Result<&'a Identity> {
    known.get(name).ok_or_else(|| Error::BadRequest(format!("there is no identity {name}")))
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
pub struct Ticket(Mutex<Option<Tls13ClientSessionValue>>);

impl Ticket {
    pub fn is_held(&self) -> bool {
        locked(&self.0).is_some()
    }
}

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
