//! What no peer program can be made to do: sign a handshake with the wrong key.

use serde_json::{Value, json};

use super::Lab;
use super::http::Response;
use crate::fuzzing::part;
use crate::libraries::Libraries;

pub struct Bench(pub Lab, Libraries);

impl Bench {
    /// With the identities `server`, `client` and `other`.
    pub fn new(signature: &Value) -> Self {
        let mut bench = Self(Lab::default(), Libraries::default());
        for (name, role) in [("server", "server"), ("client", "client"), ("other", "server")] {
            let chain = [signature; 3];
            bench.ask(json!({"step": "identity", "name": name, "role": role, "chain": chain}));
        }
        bench
    }

    pub fn ask(&mut self, step: Value) -> Value {
        self.0.answer(serde_json::from_value(step).unwrap(), &mut self.1).unwrap()
    }

    /// The client's failure and the server's, in one mutual handshake.
    fn failures(&mut self, signature: &Value) -> (Value, Value) {
        let port = self.serve(signature);
        let client = self.visit(signature, port);
        (client, self.ask(json!({"step": "finish"}))["server"]["failure"]["reason"].clone())
    }

    /// Gives the port.
    pub fn serve(&mut self, signature: &Value) -> u16 {
        let serving = self.ask(json!({
            "step": "serve", "endpoint": {"address": "127.0.0.1", "port": 0}, "group": x25519(),
            "identity": "server", "trust": self.trust("client", signature), "resumption": false,
            "congestion": "cubic", "payload_bytes": 10, "timeout_seconds": 30, "clients": 1,
        }));
        serde_json::from_value(serving["port"].clone()).unwrap()
    }

    /// Gives the failure.
    pub fn visit(&mut self, signature: &Value, port: u16) -> Value {
        let visit = self.ask(json!({
            "step": "visit", "server": format!("127.0.0.1:{port}"), "server_name": "localhost",
            "groups": [x25519()], "hello_retry": false, "trust": self.trust("server", signature),
            "identity": "client", "resumption": false, "congestion": "cubic",
            "timeout_seconds": 30, "http_request": "GET / HTTP/1.1\r\n\r\n", "most_body_bytes": 10,
            "polite": true, "expected": {},
        }));
        visit["failure"]["reason"].clone()
    }

    fn trust(&self, name: &str, signature: &Value) -> Value {
        let root = hex::encode(&self.0.identities[name].root);
        json!({"roots": [root], "signatures": [signature], "offered": []})
    }
}

fn x25519() -> Value {
    json!({"code": 0x1d, "parts": [part("X25519", [32, 32, 32, 0])]})
}

#[test]
fn a_wrong_key_or_a_changed_certificate_fails_on_either_side() {
    let wrong = json!("a signature in the chain or the handshake is wrong");
    for (code, oid, part) in [
        (0x0905, "2.16.840.1.101.3.4.3.18", part("ML-DSA-65", [1952, 0, 0, 3309])),
        (0x0403, "1.2.840.10045.4.3.2", part("ECDSA-P256", [65, 0, 0, 72])),
    ] {
        let signature = json!({"code": code, "oid": oid, "part": part});
        assert_eq!(Bench::new(&signature).failures(&signature), (Value::Null, Value::Null));
        for side in ["server", "client"] {
            for certificate in [None, Some(0), Some(1)] {
                let mut bench = Bench::new(&signature);
                let other_key = bench.0.identities["other"].key.clone();
                let identity = bench.0.identities.get_mut(side).unwrap();
                if let Some(index) = certificate {
                    let mut der = identity.chain[index].to_vec();
                    let at = der.len() - 20;
                    der[at] ^= 1;
                    identity.chain[index] = der.into();
                } else {
                    identity.key = other_key;
                }
                let (client, server) = bench.failures(&signature);
                assert!(!client.is_null());
                assert_eq!(if side == "server" { client } else { server }, wrong);
            }
        }
    }
}

#[test]
fn a_response_ends_where_its_framing_says_however_it_is_split() {
    for (text, body_bytes) in [
        ("HTTP/1.1 200 OK\r\ncontent-length: 3\r\n\r\nabc", 3),
        ("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n3\r\nabc\r\n0\r\n\r\n", 13),
        ("HTTP/1.1 103 Early Hints\r\n\r\nHTTP/1.1 204 No Content\r\n\r\n", 0),
    ] {
        for size in [1, 5, text.len()] {
            let mut response = Response::default();
            for piece in text.as_bytes().chunks(size) {
                assert!(!response.is_complete(true));
                response.add(piece).unwrap();
            }
            assert!(response.is_complete(false));
            assert_eq!(response.body_bytes, body_bytes);
        }
    }
}
