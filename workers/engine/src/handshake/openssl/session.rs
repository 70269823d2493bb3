//! OpenSSL's connections, as the timing code takes them.

use std::net::IpAddr;
use std::sync::Arc;

use crate::crypto::libssl::{self, Context, Libssl, Ssl, SslError};
use crate::handshake::failure::{self, Failure, Kind, Outcome};
use crate::handshake::plans::ClientPlan;
use crate::handshake::results::Negotiated;
use crate::handshake::tls::{Acceptor, Consumer, Dialer, Session};

const RECORD_BYTES: usize = 16 << 10;

impl Session for Ssl {
    fn is_handshaking(&self) -> bool {
        !self.is_established()
    }

    fn is_resumed(&self) -> bool {
        Ssl::is_resumed(self)
    }

    fn put_records(&mut self, records: &[u8], consume: Consumer) -> Outcome<bool> {
        Ssl::put_records(self, records);
        let mut plaintext = [0; RECORD_BYTES];
        loop {
            match self.read(&mut plaintext)? {
                None => return Ok(true),
                Some(0) => return Ok(false),
                Some(length) => consume(&plaintext[..length])?,
            }
        }
    }

    fn take_records(&mut self, out: &mut Vec<u8>) {
        Ssl::take_records(self, out);
    }

    fn write(&mut self, plaintext: &[u8]) -> Outcome<()> {
        Ok(Ssl::write(self, plaintext)?)
    }

    fn close(&mut self) {
        self.shut_down();
    }
}

pub struct OpensslDialer {
    context: Arc<Context>,
    sni: Option<String>,
    resumes: bool,
    ticket: Option<libssl::Session>,
}

impl OpensslDialer {
    pub fn new(context: Arc<Context>, plan: &ClientPlan) -> Self {
        let name = plan.asked_name();
        let sni = name.parse::<IpAddr>().is_err().then(|| name.into());
        Self { context, sni, resumes: plan.resumption, ticket: None }
    }
}

impl Dialer for OpensslDialer {
    type Session = Ssl;

    fn has_ticket(&self) -> bool {
        self.ticket.is_some()
    }

    fn start(&mut self) -> Outcome<Ssl> {
        let mut session = Ssl::client(&self.context, self.sni.as_deref(), self.ticket.take())?;
        session.read(&mut [0])?;
        Ok(session)
    }

    fn negotiated(&self, session: &Ssl) -> Negotiated {
        Negotiated {
            group: session.group(),
            scheme: session.peer_scheme(),
            suite: session.suite(),
            showed_certificate: session.has_signed(),
        }
    }

    fn peer_chain(session: &Ssl) -> Vec<Vec<u8>> {
        session.peer_chain()
    }

    fn staple(&self, session: &Ssl) -> Vec<u8> {
        session.staple()
    }

    fn keep_ticket(&mut self, session: Ssl) {
        self.ticket = self.resumes.then(|| session.into_session()).flatten();
    }
}

pub struct OpensslAcceptor {
    pub library: &'static Libssl,
    pub context: Context,
}

impl Acceptor for OpensslAcceptor {
    type Session = Ssl;

    fn accept(&self) -> Outcome<Ssl> {
        Ok(Ssl::server(&self.context)?)
    }

    fn saw_certificate(session: &Ssl) -> bool {
        session.peer_showed_certificate()
    }

    fn prepare_this_thread(&self) {
        self.library.seed_this_thread();
    }
}

/// As much of a handshake as memory allows. OpenSSL sets each algorithm up at its first use, which
/// takes milliseconds, and a link's connections have no warm-ups to absorb that.
pub fn rehearse(client: &Context, server: Option<&Context>) {
    let ends = [Some(Ssl::client(client, None, None)), server.map(Ssl::server)];
    let (mut ends, mut records): (Vec<_>, _) =
        (ends.into_iter().flatten().flatten().collect(), Vec::new());
    for turn in 0..ends.len().pow(2) {
        let count = ends.len();
        let end = &mut ends[turn % count];
        let _ = Session::put_records(end, &std::mem::take(&mut records), &mut |_| Ok(()));
        end.take_records(&mut records);
    }
}

impl From<SslError> for Failure {
    fn from(error: SslError) -> Self {
        let reason = match error {
            SslError::Alert(alert, words) => return Self::of_alert(alert, &words),
            // The numbers are x509_vfy.h's.
            SslError::Certificate(2 | 18..=21, _) => failure::UNTRUSTED.into(),
            SslError::Certificate(7, _) => failure::BAD_SIGNATURE.into(),
            SslError::Certificate(10, _) => failure::EXPIRED.into(),
            SslError::Certificate(62 | 64, _) => {
                "the certificate is not valid for that name".into()
            }
            SslError::Certificate(_, words) => format!("the chain does not verify: {words}"),
            SslError::Other(words) => match words.as_str() {
                "bad signature" => failure::BAD_SIGNATURE.into(),
                "wrong version number" | "packet length too long" => failure::NOT_TLS.into(),
                "unsupported protocol" => failure::NOT_TLS_1_3.into(),
                "excessive message size" => {
                    return Self::new(Kind::TooLarge, "a message is longer than OpenSSL holds");
                }
                _ => format!("OpenSSL: {words}"),
            },
        };
        Self::new(Kind::Other, reason)
    }
}
