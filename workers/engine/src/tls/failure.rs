//! Why one connection did not complete.

use std::io::{self, ErrorKind};

use rustls::{AlertDescription, CertificateError};
use serde::Serialize;

pub type Outcome<T> = Result<T, Failure>;

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Timeout,
    /// The server would not go on with what was offered.
    Declined,
    /// The peer ended the connection without saying why.
    Closed,
    /// The flight is more than rustls will hold.
    TooLarge,
    /// The run's time ended during this connection.
    Cut,
    Other,
}

#[derive(Clone, Debug, Eq, Ord, PartialEq, PartialOrd, Serialize)]
pub struct Failure {
    pub kind: Kind,
    pub reason: String,
    pub phase: &'static str,
}

impl Failure {
    pub fn new(kind: Kind, reason: impl Into<String>) -> Self {
        Self { kind, reason: reason.into(), phase: "" }
    }

    pub fn timeout() -> Self {
        Self::new(Kind::Timeout, "timed out")
    }

    pub fn closed() -> Self {
        Self::new(Kind::Closed, "the peer closed the connection")
    }

    pub fn other<T>(reason: impl Into<String>) -> Outcome<T> {
        Err(Self::new(Kind::Other, reason))
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            ErrorKind::TimedOut => Self::timeout(),
            ErrorKind::ConnectionReset | ErrorKind::BrokenPipe => Self::closed(),
            ErrorKind::ConnectionRefused => Self::new(Kind::Other, "the connection was refused"),
            _ if error.to_string() == "message buffer full" => {
                Self::new(Kind::TooLarge, "the flight is longer than the 64 kB that rustls holds")
            }
            _ => Self::new(Kind::Other, error.to_string()),
        }
    }
}

impl From<rustls::Error> for Failure {
    fn from(error: rustls::Error) -> Self {
        use AlertDescription::{HandshakeFailure, InsufficientSecurity, ProtocolVersion};
        use rustls::Error::{AlertReceived, InvalidCertificate, InvalidMessage, PeerIncompatible};
        let reason = match &error {
            AlertReceived(alert @ (HandshakeFailure | InsufficientSecurity)) => {
                return Self::new(Kind::Declined, format!("the server declined ({alert:?})"));
            }
            AlertReceived(ProtocolVersion)
            | PeerIncompatible(rustls::PeerIncompatible::ServerTlsVersionIsDisabledByOurConfig) => {
                "the server does not speak TLS 1.3".into()
            }
            InvalidMessage(rustls::InvalidMessage::InvalidContentType) => {
                "the reply is not TLS".into()
            }
            InvalidCertificate(CertificateError::UnknownIssuer) => {
                "the certificate chain does not lead to a trusted CA".into()
            }
            InvalidCertificate(CertificateError::BadSignature) => {
                "a signature in the chain or the handshake is wrong".into()
            }
            // Its own wording has the time, and each failure would then count apart.
            InvalidCertificate(CertificateError::ExpiredContext { .. }) => {
                "a certificate has expired".into()
            }
            _ => error.to_string().chars().take(300).collect::<String>(),
        };
        Self::new(Kind::Other, reason)
    }
}
