//! Throwaway certificate chains and their leaves' keys, for any stack.

mod certificate;
mod der;
pub mod merkle;
mod proofs;
mod revocation;
mod signature;
mod transparency;

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use self::certificate::Subject;
pub use self::proofs::Proofs;
pub use self::signature::{KeyPair, Signature};
use super::plans::{Role, SignaturePlan};
use crate::crypto::Libraries;
use crate::error::{Error, Result};
use crate::fields::Hex;
use crate::platform::clock::thread_cpu_ns;

#[derive(Deserialize)]
pub struct ChainPlan {
    role: Role,
    /// Root first. A Merkle Tree Certificate has its leaf alone.
    chain: Vec<SignaturePlan>,
    #[serde(default)]
    kind: ChainKind,
    #[serde(default)]
    staple: bool,
}

#[derive(Clone, Copy, Default, Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
enum ChainKind {
    #[default]
    Private,
    Public,
    Mtc,
}

#[derive(Serialize)]
pub struct Certificates {
    /// A certificate, or the hash of a Merkle tree.
    root: Hex,
    /// As it is sent: leaf first, and without the root.
    chain: Vec<Hex>,
    /// Signing once and verifying at every level, as a handshake does.
    work_ns: u64,
}

pub struct Identity {
    pub root: Vec<u8>,
    pub chain: Vec<Vec<u8>>,
    pub key: KeyPair,
    pub staple: Option<Vec<u8>>,
    pub is_merkle: bool,
    work_ns: u64,
}

#[derive(Default)]
pub struct Identities(pub HashMap<String, Identity>);

impl Identities {
    /// Unless one is already kept under `name`.
    pub fn make(
        &mut self,
        libraries: &mut Libraries,
        name: &str,
        plan: &ChainPlan,
    ) -> Result<Certificates> {
        if !self.0.contains_key(name) {
            self.0.insert(name.into(), Identity::new(libraries, plan)?);
        }
        let Identity { root, chain, work_ns, .. } = &self.0[name];
        let chain = chain.iter().cloned().map(Hex).collect();
        Ok(Certificates { root: Hex(root.clone()), chain, work_ns: *work_ns })
    }

    pub fn find(&self, name: &str) -> Result<&Identity> {
        self.0.get(name).ok_or_else(|| Error::BadRequest(format!("there is no identity {name}")))
    }
}

impl Identity {
    fn new(libraries: &mut Libraries, plan: &ChainPlan) -> Result<Self> {
        let (mut subjects, mut work_ns) = (Vec::new(), 0);
        for (depth, level) in plan.chain.iter().enumerate() {
            let key = Signature::open(libraries, level)?.new_key()?;
            let (sign_ns, verify_ns) = trial(&key)?;
            let is_leaf = depth + 1 == plan.chain.len();
            let timestamps = is_leaf && plan.kind == ChainKind::Public;
            let staple = plan.staple && depth + 2 == plan.chain.len();
            let proofs = u64::from(transparency::LOGS) * u64::from(timestamps) + u64::from(staple);
            work_ns += (1 + proofs) * verify_ns + if is_leaf { sign_ns } else { 0 };
            let name = match depth {
                _ if is_leaf => "pqlab test leaf".into(),
                0 => "pqlab test root".into(),
                _ => format!("pqlab test intermediate {depth}"),
            };
            subjects.push(Subject::new(name, key, is_leaf.then_some(plan.role))?);
        }
        match (&subjects[..], plan.kind) {
            ([leaf], ChainKind::Mtc) => {
                let (certificate, root) = merkle::issue(leaf)?;
                Ok(Self {
                    root,
                    chain: vec![certificate],
                    key: leaf.key.clone(),
                    staple: None,
                    is_merkle: true,
                    work_ns,
                })
            }
            (all @ [.., issuer, leaf], ChainKind::Private | ChainKind::Public) => {
                let logged = plan.kind == ChainKind::Public;
                let timestamps = logged.then(|| transparency::timestamps(issuer, leaf));
                let mut chain = vec![issuer.certify(leaf, timestamps.transpose()?.as_deref())?];
                for pair in all.windows(2).rev().skip(1) {
                    chain.push(pair[0].certify(&pair[1], None)?);
                }
                Ok(Self {
                    root: all[0].certify(&all[0], None)?,
                    chain,
                    key: leaf.key.clone(),
                    staple: plan.staple.then(|| revocation::response(issuer, leaf)).transpose()?,
                    is_merkle: false,
                    work_ns,
                })
            }
            _ => Err(Error::BadRequest("a chain has a root and a leaf at least".into())),
        }
    }
}

/// Also shows that the library can tell a good signature from a bad one.
fn trial(key: &KeyPair) -> Result<(u64, u64)> {
    let started = thread_cpu_ns();
    let signature = key.sign(b"trial")?;
    let signed = thread_cpu_ns();
    if !key.verifies(b"trial", &signature) {
        return Err(Error::WrongResult("a good signature was refused"));
    }
    let verified = thread_cpu_ns();
    if key.verifies(b"other", &signature) {
        return Err(Error::WrongResult("a signature of another message was accepted"));
    }
    Ok((signed - started, verified - signed))
}
