//! Full verification of a chain by webpki, with our algorithms added to its own.

use std::sync::{Arc, Mutex};

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{
    ResolvesClientCert, verify_server_cert_signed_by_trust_anchor, verify_server_name,
};
use rustls::crypto::{WebPkiSupportedAlgorithms, aws_lc_rs, verify_tls13_signature};
use rustls::pki_types::{CertificateDer, ServerName, SignatureVerificationAlgorithm, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::sign::CertifiedKey;
use rustls::{CertificateError, DigitallySignedStruct, RootCertStore, SignatureScheme};

use crate::crypto::Libraries;
use crate::error::{Error, Result};
use crate::handshake::pki::{Signature, merkle};
use crate::handshake::plans::TrustPlan;
use crate::handshake::results::Negotiated;
use crate::platform::threads::locked;

type TlsResult<T> = std::result::Result<T, rustls::Error>;

#[derive(Debug)]
pub struct Trust {
    pub roots: Arc<RootCertStore>,
    pub algorithms: WebPkiSupportedAlgorithms,
    /// Certificates, or the hashes of Merkle trees.
    given: Vec<Vec<u8>>,
    merkle: bool,
    offered: Vec<SignatureScheme>,
}

impl Trust {
    pub fn new(libraries: &mut Libraries, plan: &TrustPlan) -> Result<Self> {
        let classical = aws_lc_rs::default_provider().signature_verification_algorithms;
        let (mut all, mut mapping) = (classical.all.to_vec(), classical.mapping.to_vec());
        for each in &plan.signatures {
            let signature = Signature::open(libraries, each)?;
            if !signature.is_classical {
                // First, so that the library named in the row is the one that verifies.
                all.insert(0, signature);
                mapping.retain(|(scheme, _)| *scheme != signature.code.into());
                let only: Vec<&dyn SignatureVerificationAlgorithm> = vec![signature];
                mapping.push((signature.code.into(), only.leak()));
            }
        }
        let algorithms = WebPkiSupportedAlgorithms { all: all.leak(), mapping: mapping.leak() };
        let (given, mut roots, merkle) = (plan.root_bytes(), RootCertStore::empty(), plan.merkle);
        let readable = roots.add_parsable_certificates(given.iter().map(|der| der[..].into())).0;
        if readable == 0 && !merkle {
            return Err(Error::Setup("none of the CA certificates can be read".into()));
        }
        let offered = match plan.offered.as_slice() {
            [] => algorithms.supported_schemes(),
            codes => codes.iter().map(|&code| code.into()).collect(),
        };
        Ok(Self { roots: roots.into(), algorithms, given, merkle, offered })
    }
}

/// Verifies one client's servers, and remembers how the last one signed.
#[derive(Debug)]
pub struct Witness {
    trust: Arc<Trust>,
    /// The name that they must bear, whichever was asked for.
    name: ServerName<'static>,
    seen: Mutex<Negotiated>,
    staple: Mutex<Vec<u8>>,
}

impl Witness {
    pub fn new(trust: Arc<Trust>, name: ServerName<'static>) -> Self {
        Self { trust, name, seen: Mutex::default(), staple: Mutex::default() }
    }

    pub fn take_staple(&self) -> Vec<u8> {
        std::mem::take(&mut locked(&self.staple))
    }

    pub fn take(&self) -> Negotiated {
        std::mem::take(&mut locked(&self.seen))
    }
}

/// Tells the witness when the client shows its certificate.
#[derive(Debug)]
pub struct WatchedResolver(pub Arc<dyn ResolvesClientCert>, pub Arc<Witness>);

impl ResolvesClientCert for WatchedResolver {
    fn resolve(&self, hints: &[&[u8]], schemes: &[SignatureScheme]) -> Option<Arc<CertifiedKey>> {
        let found = self.0.resolve(hints, schemes);
        let usable = found.as_ref().is_some_and(|own| own.key.choose_scheme(schemes).is_some());
        locked(&self.1.seen).showed_certificate = usable;
        found
    }

    fn has_certs(&self) -> bool {
        self.0.has_certs()
    }
}

impl ServerCertVerifier for Witness {
    fn verify_server_cert(
        &self,
        leaf: &CertificateDer,
        intermediates: &[CertificateDer],
        _asked_for: &ServerName,
        staple: &[u8],
        now: UnixTime,
    ) -> TlsResult<ServerCertVerified> {
        let Trust { roots, algorithms, given, merkle, .. } = &*self.trust;
        let parsed = ParsedCertificate::try_from(leaf)?;
        *locked(&self.staple) = staple.to_vec();
        if *merkle {
            merkle::is_included(leaf, given).then_some(()).ok_or(CertificateError::BadSignature)?;
            return verify_server_name(&parsed, &self.name)
                .map(|()| ServerCertVerified::assertion());
        }
        // A self-signed server's own certificate, given as the CA. `openssl req -x509` marks it
        // as an authority and names the host in its subject alone, and webpki refuses both.
        let pinned = given.iter().any(|root| root[..] == leaf[..]);
        match verify_server_cert_signed_by_trust_anchor(
            &parsed,
            roots,
            intermediates,
            now,
            algorithms.all,
        ) {
            Err(rustls::Error::InvalidCertificate(CertificateError::Other(error)))
                if pinned && format!("{error:?}").contains("CaUsedAsEndEntity") => {}
            outcome => outcome?,
        }
        match verify_server_name(&parsed, &self.name) {
            Err(rustls::Error::InvalidCertificate(CertificateError::NotValidForNameContext {
                presented,
                ..
            })) if pinned && presented.is_empty() => {}
            outcome => outcome?,
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> TlsResult<HandshakeSignatureValid> {
        let valid = verify_tls13_signature(message, leaf, signed, &self.trust.algorithms)?;
        locked(&self.seen).scheme = Some(signed.scheme.into());
        Ok(valid)
    }

    fn verify_tls12_signature(
        &self,
        _: &[u8],
        _: &CertificateDer,
        _: &DigitallySignedStruct,
    ) -> TlsResult<HandshakeSignatureValid> {
        Err(rustls::PeerIncompatible::Tls12NotOffered.into())
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.trust.offered.clone()
    }
}
