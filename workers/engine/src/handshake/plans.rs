//! What each side of one contender is asked to do. A stack ignores what its protocol lacks.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;

use super::failure::{Failure, Outcome};
use super::http;
use super::results::Record;
use crate::crypto::Part;
use crate::fields::{self, Hex};
use crate::net::endpoint::Endpoint;

#[derive(Clone, Default, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum StackPlan {
    #[default]
    Rustls,
    Openssl {
        libcrypto: PathBuf,
    },
    /// On rustls.
    Quic(QuicPath),
    /// The command line of `ssh` or of `sshd`, which carries all else.
    Openssh {
        command: Vec<String>,
    },
}

#[derive(Clone, Deserialize)]
pub struct QuicPath {
    pub mtu: u16,
    /// In datagrams.
    pub initial_window: u16,
    pub congestion: String,
}

#[derive(Deserialize)]
pub struct ListenerPlan {
    pub endpoint: Endpoint,
    pub congestion: String,
    #[serde(deserialize_with = "fields::seconds")]
    pub timeout_seconds: f64,
    /// How many to expect at once.
    #[serde(deserialize_with = "fields::clients")]
    pub clients: usize,
    /// SSH has no server name, so its clients first send one, on a line of this length.
    pub name_line_bytes: Option<usize>,
    pub contenders: Vec<ServerPlan>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ServerPlan {
    pub stack: StackPlan,
    /// The server name that this contender's clients ask for.
    pub sni: String,
    pub group: GroupPlan,
    pub identity: String,
    /// With this, clients must present a certificate.
    pub trust: Option<TrustPlan>,
    pub resumption: bool,
    pub payload_bytes: u64,
}

#[derive(Clone, Deserialize)]
pub struct ClientPlan {
    #[serde(default)]
    pub stack: StackPlan,
    pub server: SocketAddr,
    /// The name that the certificate must bear.
    pub server_name: String,
    /// The name to ask for, if it is another.
    pub sni: Option<String>,
    pub interface: Option<String>,
    #[serde(default)]
    pub groups: Vec<GroupPlan>,
    /// Sends no key share that the server can use, so it must ask (RFC 8446, section 4.2.8).
    pub hello_retry: bool,
    #[serde(default)]
    pub trust: TrustPlan,
    pub identity: Option<ClientIdentity>,
    pub resumption: bool,
    pub congestion: String,
    #[serde(deserialize_with = "fields::seconds")]
    pub timeout_seconds: f64,
    /// The whole HTTP/1.1 request. With none, a connection ends at its handshake.
    pub http_request: Option<String>,
    #[serde(default)]
    pub most_body_bytes: u64,
    /// Closes as a browser would. A reset leaves no port in TIME_WAIT, so load needs that.
    pub polite: bool,
    #[serde(default)]
    pub expected: Expected,
}

#[derive(Clone, Deserialize)]
#[serde(untagged)]
pub enum ClientIdentity {
    Kept(String),
    /// The user's own, as DER and leaf first.
    Given {
        chain: Vec<Hex>,
        key: Hex,
    },
}

/// What each connection must turn out to be. None: whatever the server chose.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Expected {
    pub group: Option<u16>,
    pub scheme: Option<u16>,
    pub retry: Option<bool>,
    /// Known only of our own server.
    pub body_bytes: Option<u64>,
    /// Of another server's page, when it was first visited.
    pub status: Option<u16>,
}

#[derive(Clone, Default, Deserialize)]
pub struct GroupPlan {
    pub code: u16,
    /// In wire order, which holds for the shares and for the secret.
    pub parts: Vec<Part>,
}

#[derive(Clone, Deserialize)]
pub struct SignaturePlan {
    pub code: u16,
    pub oid: String,
    pub parts: Vec<Part>,
}

#[derive(Clone, Default, Deserialize)]
pub struct TrustPlan {
    pub roots: Vec<Hex>,
    /// The roots are the hashes of Merkle trees.
    #[serde(default)]
    pub merkle: bool,
    /// The algorithms to understand, besides the classical ones.
    pub signatures: Vec<SignaturePlan>,
    /// The schemes to offer. Empty: all that are understood.
    pub offered: Vec<u16>,
    /// The algorithms of the SCTs and of the stapled response, where our own server sends them.
    pub timestamp_signer: Option<SignaturePlan>,
    pub staple_signer: Option<SignaturePlan>,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Server,
    Client,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Measure,
    /// Also fetches a ticket.
    WarmUp,
    Visit,
}

impl TrustPlan {
    pub fn root_bytes(&self) -> Vec<Vec<u8>> {
        self.roots.iter().map(|root| root.0.clone()).collect()
    }
}

impl ClientPlan {
    pub fn timeout(&self) -> Duration {
        Duration::from_secs_f64(self.timeout_seconds)
    }

    pub fn asked_name(&self) -> &str {
        self.sni.as_ref().unwrap_or(&self.server_name)
    }

    pub fn request_for(&self, purpose: Purpose) -> Option<&str> {
        if self.is_own_warm_up(purpose) {
            Some(http::WARM_UP)
        } else {
            self.http_request.as_deref()
        }
    }

    pub fn check_body_so_far(&self, bytes: u64) -> Outcome<()> {
        if bytes > self.most_body_bytes {
            return Failure::other(format!("the body is over {} bytes", self.most_body_bytes));
        }
        Ok(())
    }

    pub fn check_reply(&self, purpose: Purpose, record: &mut Record) -> Outcome<()> {
        let Expected { body_bytes, status, .. } = self.expected;
        if !self.is_own_warm_up(purpose) && body_bytes.is_some_and(|all| all != record.body_bytes) {
            return Failure::other("the payload has the wrong length");
        }
        match (status, record.status) {
            (Some(first), Some(now)) if first != now => {
                return Failure::other(format!("the page's HTTP status was {now}, not {first}"));
            }
            // An error's time is not the page's. The handshake before it still counts.
            (_, Some(400..)) => (record.first_byte, record.download) = (None, None),
            _ => {}
        }
        Ok(())
    }

    fn is_own_warm_up(&self, purpose: Purpose) -> bool {
        purpose != Purpose::Measure && self.expected.body_bytes.is_some()
    }
}
