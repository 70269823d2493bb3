//! An `SSL` that reads and writes memory, so that its caller owns the socket and the clock.

use std::cell::Cell;
use std::ffi::{c_int, c_long, c_void};
use std::ptr::null;

use super::context::{Context, c_string};
use super::{Callback, Libssl, Object};
use crate::crypto::owned::Owned;
use crate::crypto::shared_object::text;
use crate::error::Result;

// From ssl.h, err.h and obj_mac.h.
const SET_MESSAGE_ARGUMENT: c_int = 16;
const SET_HOST_NAME: c_int = 55;
const GET_OCSP_RESPONSE: c_int = 70;
const GET_NEGOTIATED_GROUP: c_int = 134;
const WANTS_TO_READ: c_int = 2;
const PEER_CLOSED: c_int = 6;
const BOTH_SHUT_DOWN: c_int = 3;
const REASON_BITS: u32 = 23;
const FIRST_ALERT_REASON: u64 = 1000;
const GROUP_WITHOUT_NID: c_long = 0x100_0000;
const GROUPS_BY_NID: [(c_long, u16); 4] = [(415, 0x17), (715, 0x18), (716, 0x19), (1034, 0x1d)];
// From RFC 8446.
const HANDSHAKE_RECORD: c_int = 22;
const CERTIFICATE_VERIFY: u8 = 15;

pub struct Ssl {
    library: &'static Libssl,
    handle: Owned<c_void>,
    /// The handle owns both.
    incoming: Object,
    outgoing: Object,
    /// What the peer signed with, and what we did. Boxed, since OpenSSL holds its address.
    schemes: Box<[Cell<Option<u16>>; 2]>,
}

pub struct Session(Owned<c_void>);

pub enum SslError {
    Alert(u8, String),
    /// With its `X509_V_ERR` number.
    Certificate(c_long, String),
    Other(String),
}

impl Ssl {
    pub fn server(context: &Context) -> Result<Self> {
        Self::new(context, context.library.0.SSL_set_accept_state)
    }

    pub fn client(context: &Context, sni: Option<&str>, resume: Option<Session>) -> Result<Self> {
        /// Before 3.5 no function tells which scheme the peer signed with.
        unsafe extern "C" fn watch(
            sent: c_int,
            _version: c_int,
            kind: c_int,
            bytes: *const u8,
            length: usize,
            _connection: Object,
            schemes: &[Cell<Option<u16>>; 2],
        ) {
            if kind == HANDSHAKE_RECORD {
                // SAFETY: OpenSSL gives a whole message with its length.
                let message = unsafe { std::slice::from_raw_parts(bytes, length) };
                if let [CERTIFICATE_VERIFY, _, _, _, high, low, ..] = *message {
                    schemes[usize::from(sent != 0)].set(Some(u16::from_be_bytes([high, low])));
                }
            }
        }
        let ssl = &context.library.0;
        let (client, sni) = (Self::new(context, ssl.SSL_set_connect_state)?, sni.map(c_string));
        let (handle, scheme) = (client.handle.get(), &raw const *client.schemes);
        // SAFETY: the objects are live, the name is copied, and the cell outlives the handle.
        let ready = unsafe {
            (ssl.SSL_set_msg_callback)(handle, watch as Callback);
            (ssl.SSL_ctrl)(handle, SET_MESSAGE_ARGUMENT, 0, scheme.cast());
            sni.transpose()?.is_none_or(|name| {
                (ssl.SSL_ctrl)(handle, SET_HOST_NAME, 0, name.as_ptr().cast()) > 0
            }) && resume.is_none_or(|session| (ssl.SSL_set_session)(handle, session.0.get()) > 0)
        };
        context.library.check(ready, "start a connection").map(|()| client)
    }

    fn new(context: &Context, take_side: unsafe extern "C" fn(Object)) -> Result<Self> {
        let (library, ssl) = (context.library, &context.library.0);
        // SAFETY: the context is live, and the new handle takes both buffers.
        unsafe {
            let handle = Owned::new((ssl.SSL_new)(context.handle.get()), ssl.SSL_free, "SSL_new")?;
            let [incoming, outgoing] = [(); 2].map(|()| (ssl.BIO_new)((ssl.BIO_s_mem)()));
            (ssl.SSL_set_bio)(handle.get(), incoming, outgoing);
            library.check(!incoming.is_null() && !outgoing.is_null(), "make its buffers")?;
            take_side(handle.get());
            Ok(Self { library, handle, incoming, outgoing, schemes: Box::default() })
        }
    }

    pub fn put_records(&mut self, records: &[u8]) {
        let write = self.library.0.BIO_write_ex;
        // SAFETY: the buffer is live, and the bytes go with their length.
        unsafe { write(self.incoming, records.as_ptr(), records.len(), &mut 0) };
    }

    pub fn take_records(&mut self, out: &mut Vec<u8>) {
        let ssl = &self.library.0;
        // SAFETY: the buffer is live, and only bytes that it wrote are added to the length.
        unsafe {
            let (pending, mut read) = ((ssl.BIO_ctrl_pending)(self.outgoing), 0);
            if pending > 0 {
                out.reserve(pending);
                let end = out.as_mut_ptr().add(out.len());
                (ssl.BIO_read_ex)(self.outgoing, end, pending, &mut read);
                out.set_len(out.len() + read);
            }
        }
    }

    /// Also advances the handshake. Zero asks for more records, and None means a clean close.
    pub fn read(&mut self, out: &mut [u8]) -> std::result::Result<Option<usize>, SslError> {
        let (ssl, handle, mut length) = (&self.library.0, self.handle.get(), 0);
        // SAFETY: the handle is live, and the buffer goes with its length.
        let problem = unsafe {
            let code = (ssl.SSL_read_ex)(handle, out.as_mut_ptr(), out.len(), &mut length);
            (ssl.SSL_get_error)(handle, code)
        };
        match problem {
            0 => Ok(Some(length)),
            WANTS_TO_READ => Ok(Some(0)),
            PEER_CLOSED => Ok(None),
            _ => Err(self.error()),
        }
    }

    pub fn write(&mut self, bytes: &[u8]) -> std::result::Result<(), SslError> {
        let write = self.library.0.SSL_write_ex;
        // SAFETY: the handle is live, and the bytes go with their length.
        let done = unsafe { write(self.handle.get(), bytes.as_ptr(), bytes.len(), &mut 0) } > 0;
        if done { Ok(()) } else { Err(self.error()) }
    }

    pub fn shut_down(&mut self) {
        self.ask(self.library.0.SSL_shutdown);
    }

    pub fn is_established(&self) -> bool {
        self.ask(self.library.0.SSL_is_init_finished) > 0
    }

    pub fn is_resumed(&self) -> bool {
        self.ask(self.library.0.SSL_session_reused) > 0
    }

    pub fn peer_showed_certificate(&self) -> bool {
        !self.ask(self.library.0.SSL_get0_peer_certificate).is_null()
    }

    pub fn peer_scheme(&self) -> Option<u16> {
        self.schemes[0].get()
    }

    pub fn has_signed(&self) -> bool {
        self.schemes[1].get().is_some()
    }

    pub fn group(&self) -> Option<u16> {
        let control = self.library.0.SSL_ctrl;
        // SAFETY: the handle is live, and this control takes no pointer.
        let nid = unsafe { control(self.handle.get(), GET_NEGOTIATED_GROUP, 0, null()) };
        let known = GROUPS_BY_NID.iter().find(|(each, _)| *each == nid).map(|(_, code)| *code);
        known.or((nid & GROUP_WITHOUT_NID != 0).then_some(nid as u16))
    }

    pub fn suite(&self) -> Option<u16> {
        let cipher = self.ask(self.library.0.SSL_get_current_cipher);
        // SAFETY: ciphers are static objects.
        (!cipher.is_null()).then(|| unsafe { (self.library.0.SSL_CIPHER_get_protocol_id)(cipher) })
    }

    pub fn staple(&self) -> Vec<u8> {
        let (control, mut response) = (self.library.0.SSL_ctrl, null::<u8>());
        // SAFETY: the handle is live, and this control fills a pointer that it goes on owning.
        unsafe {
            match control(self.handle.get(), GET_OCSP_RESPONSE, 0, (&raw mut response).cast()) {
                length @ 1.. => std::slice::from_raw_parts(response, length as usize).to_vec(),
                _ => Vec::new(),
            }
        }
    }

    pub fn peer_chain(&self) -> Vec<Vec<u8>> {
        let (ssl, chain) = (&self.library.0, self.ask(self.library.0.SSL_get_peer_cert_chain));
        // SAFETY: the handle owns the list and its certificates. A null list has length -1.
        unsafe {
            let each = (0..(ssl.OPENSSL_sk_num)(chain)).map(|at| (ssl.OPENSSL_sk_value)(chain, at));
            each.map(|certificate| self.library.der_of(certificate)).collect()
        }
    }

    /// The latest ticket, if one has come.
    pub fn into_session(self) -> Option<Session> {
        let ssl = &self.library.0;
        // SAFETY: the handle is live, and the session comes with a reference of its own.
        unsafe {
            // OpenSSL forgets the session of a connection that just ends.
            (ssl.SSL_set_shutdown)(self.handle.get(), BOTH_SHUT_DOWN);
            let session = Owned::new(self.ask(ssl.SSL_get1_session), ssl.SSL_SESSION_free, "");
            session.ok().filter(|each| (ssl.SSL_SESSION_is_resumable)(each.get()) > 0).map(Session)
        }
    }

    fn error(&self) -> SslError {
        let (code, reason) = self.library.take_error();
        let verdict = self.ask(self.library.0.SSL_get_verify_result);
        if verdict != 0 {
            // SAFETY: the answer is a static string.
            let words = unsafe { text((self.library.0.X509_verify_cert_error_string)(verdict)) };
            return SslError::Certificate(verdict, words.unwrap_or(reason));
        }
        let alert = (code & ((1 << REASON_BITS) - 1)).checked_sub(FIRST_ALERT_REASON);
        match alert.and_then(|alert| u8::try_from(alert).ok()) {
            Some(alert) => SslError::Alert(alert, reason),
            None => SslError::Other(reason),
        }
    }

    fn ask<T>(&self, function: unsafe extern "C" fn(Object) -> T) -> T {
        // SAFETY: the handle is live, and each function that comes here takes it alone.
        unsafe { function(self.handle.get()) }
    }
}
