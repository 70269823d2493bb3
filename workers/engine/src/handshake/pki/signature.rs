//! Any signature algorithm, for CertificateVerify and for certificates.

use std::sync::Arc;

use rustls::SignatureScheme;
use rustls::pki_types::{AlgorithmIdentifier, alg_id};
use yasna::models::ObjectIdentifier;

use super::der::{bits, elements};
use crate::crypto::{Libraries, SecretKey, SharedScheme};
use crate::error::{Doing, Error, Result};
use crate::handshake::plans::SignaturePlan;

const RSA_EXPONENT: u32 = 65537;

pub struct Signature {
    pub code: u16,
    /// rustls verifies the classical ones itself, with the same AWS-LC.
    pub is_classical: bool,
    pub key_id: AlgorithmIdentifier,
    pub signature_id: AlgorithmIdentifier,
    algorithm: SharedScheme,
}

impl Signature {
    pub fn open(libraries: &mut Libraries, plan: &SignaturePlan) -> Result<&'static Self> {
        let classical = match plan.code.into() {
            SignatureScheme::ECDSA_NISTP256_SHA256 => {
                Some((alg_id::ECDSA_P256, alg_id::ECDSA_SHA256))
            }
            SignatureScheme::ECDSA_NISTP384_SHA384 => {
                Some((alg_id::ECDSA_P384, alg_id::ECDSA_SHA384))
            }
            SignatureScheme::ECDSA_NISTP521_SHA512 => {
                Some((alg_id::ECDSA_P521, alg_id::ECDSA_SHA512))
            }
            SignatureScheme::RSA_PSS_SHA256 => {
                Some((alg_id::RSA_ENCRYPTION, alg_id::RSA_PSS_SHA256))
            }
            SignatureScheme::ED25519 => Some((alg_id::ED25519, alg_id::ED25519)),
            _ => None,
        };
        let oid: ObjectIdentifier = plan.oid.parse().doing("read an object identifier")?;
        // The encoder panics on any other first two arcs.
        if !matches!(oid.components()[..], [0 | 1, 0..40, ..] | [2, 0..1000, ..]) {
            return Err(Error::BadRequest(format!("{oid} is not an object identifier")));
        }
        let bare = AlgorithmIdentifier::from_slice(yasna::encode_der(&oid).leak());
        let (key_id, signature_id) = classical.unwrap_or((bare, bare));
        let algorithm = SharedScheme::open(libraries, &plan.parts)?;
        let (code, is_classical) = (plan.code, classical.is_some());
        // rustls wants its algorithms to live for ever.
        Ok(Box::leak(Box::new(Self { code, is_classical, key_id, signature_id, algorithm })))
    }

    pub fn new_key(&'static self) -> Result<KeyPair> {
        let (public, secret) = self.algorithm.keygen()?;
        Ok(KeyPair { signature: self, keys: Arc::new((public, secret)) })
    }

    /// The key of a subjectPublicKeyInfo, as `verifies` takes it.
    pub fn key_in(&self, info: &[u8]) -> Option<Vec<u8>> {
        let key = bits(elements(info)?.get(1)?)?;
        if self.key_id != alg_id::RSA_ENCRYPTION {
            return Some(key);
        }
        let modulus = yasna::parse_der(elements(&key)?.first()?, |der| der.read_bigint_bytes());
        Some(modulus.ok()?.0.into_iter().skip_while(|&byte| byte == 0).collect())
    }

    pub fn verifies(&self, public_key: &[u8], message: &[u8], signature: &[u8]) -> bool {
        // Not every library checks the length before it reads.
        let fits = (1..=self.algorithm.sizes().signature).contains(&signature.len());
        fits && self.algorithm.verify(public_key, message, signature) == Ok(true)
    }
}

#[derive(Clone)]
pub struct KeyPair {
    pub signature: &'static Signature,
    keys: Arc<(Vec<u8>, SecretKey)>,
}

impl KeyPair {
    /// As a certificate holds it.
    pub fn public_key(&self) -> Vec<u8> {
        if self.signature.key_id != alg_id::RSA_ENCRYPTION {
            return self.keys.0.clone();
        }
        yasna::construct_der(|der| {
            der.write_sequence(|fields| {
                fields.next().write_bigint_bytes(&self.keys.0, true);
                fields.next().write_u32(RSA_EXPONENT);
            });
        })
    }

    pub fn sign(&self, message: &[u8]) -> Result<Vec<u8>> {
        self.signature.algorithm.sign(&self.keys.1, message)
    }

    pub fn verifies(&self, message: &[u8], signature: &[u8]) -> bool {
        self.signature.verifies(&self.keys.0, message, signature)
    }

    pub fn to_der(&self) -> Result<Vec<u8>> {
        self.signature.algorithm.key_to_der(&self.keys.1)
    }
}
