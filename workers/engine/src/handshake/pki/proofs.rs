//! A client's check of the signatures that come with a chain: its SCTs and its stapled response.
//!
//! Neither TLS library verifies these by default, though a browser does before it sends Finished.

use super::der::elements;
use super::{Signature, revocation, transparency};
use crate::crypto::Libraries;
use crate::error::Result;
use crate::handshake::failure::{Failure, Outcome};
use crate::handshake::plans::{SignaturePlan, TrustPlan};

/// Of the subjectPublicKeyInfo among a TBSCertificate's fields.
const KEY_POSITION: usize = 6;

#[derive(Clone)]
pub struct Proofs {
    timestamps: Option<&'static Signature>,
    staple: Option<&'static Signature>,
    /// It is the leaf's issuer in a chain with no intermediate.
    root: Vec<u8>,
}

impl Proofs {
    /// None if the server is to send neither.
    pub fn expected(libraries: &mut Libraries, plan: &TrustPlan) -> Result<Option<Self>> {
        let mut open = |signer: &Option<SignaturePlan>| {
            signer.as_ref().map(|each| Signature::open(libraries, each)).transpose()
        };
        let (timestamps, staple) = (open(&plan.timestamp_signer)?, open(&plan.staple_signer)?);
        let root = plan.roots.first().filter(|_| timestamps.or(staple).is_some());
        Ok(root.map(|root| Self { timestamps, staple, root: root.0.clone() }))
    }

    /// `chain` is as it was sent, leaf first.
    pub fn verify(&self, chain: &[Vec<u8>], staple: &[u8]) -> Outcome<()> {
        let leaf = chain.first().and_then(|leaf| fields_of(leaf));
        let issuer = fields_of(chain.get(1).unwrap_or(&self.root));
        let (Some(leaf), Some(issuer)) = (leaf, issuer) else {
            return Failure::other("a certificate cannot be read");
        };
        let (leaf_key, issuer_key) = (&leaf[KEY_POSITION], &issuer[KEY_POSITION]);
        let logged = |algorithm: &Signature| {
            let (entry, signatures) = transparency::read(&leaf, issuer_key)?;
            let key = algorithm.key_in(leaf_key)?;
            signatures.iter().all(|each| algorithm.verifies(&key, &entry, each)).then_some(())
        };
        if self.timestamps.is_some_and(|algorithm| logged(algorithm).is_none()) {
            return Failure::other("a signature of an SCT is wrong or missing");
        }
        let good = |algorithm: &Signature| {
            let (response, signature) = revocation::read(staple)?;
            algorithm.verifies(&algorithm.key_in(issuer_key)?, &response, &signature).then_some(())
        };
        if self.staple.is_some_and(|algorithm| good(algorithm).is_none()) {
            return Failure::other("a signature of the OCSP response is wrong or missing");
        }
        Ok(())
    }
}

fn fields_of(certificate: &[u8]) -> Option<Vec<Vec<u8>>> {
    elements(elements(certificate)?.first()?).filter(|fields| fields.len() > KEY_POSITION)
}

#[test]
fn a_changed_or_missing_proof_fails() {
    use serde_json::{from_value, json};
    let part = crate::fuzzing::part("ML-DSA-44", [1312, 0, 0, 2420]);
    let signer = json!({"code": 0x0904, "oid": "2.16.840.1.101.3.4.3.17", "parts": [part]});
    let (mut libraries, mut identities) = (Libraries::default(), super::Identities::default());
    for kind in ["public", "private"] {
        let plan =
            json!({"role": "server", "chain": [signer, signer], "kind": kind, "staple": true});
        identities.make(&mut libraries, kind, &from_value(plan).unwrap()).unwrap();
    }
    let (server, other) = (&identities.0["public"], &identities.0["private"]);
    let plan = json!({
        "roots": [hex::encode(&server.root)], "signatures": [], "offered": [],
        "timestamp_signer": signer, "staple_signer": signer,
    });
    let proofs = Proofs::expected(&mut libraries, &from_value(plan).unwrap()).unwrap().unwrap();
    let (leaf, staple) = (&server.chain[0], server.staple.as_ref().unwrap());
    let refusal = |leaf: &[u8], staple: &[u8]| {
        proofs.verify(&[leaf.to_vec()], staple).err().map(|failure| failure.reason.to_string())
    };
    assert_eq!(refusal(leaf, staple), None);
    // The leaf ends with the second SCT's signature, and then the issuer's.
    for from_end in [2420 + 100, 2 * 2420 + 200] {
        let mut changed = leaf.clone();
        changed[leaf.len() - from_end] ^= 1;
        assert!(refusal(&changed, staple).unwrap().contains("SCT"));
    }
    assert!(refusal(&other.chain[0], staple).unwrap().contains("SCT"));
    for wrong in [other.staple.as_deref().unwrap(), &[]] {
        assert!(refusal(leaf, wrong).unwrap().contains("OCSP"));
    }
}
