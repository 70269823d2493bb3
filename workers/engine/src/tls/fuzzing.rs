//! What a peer may send: damaged HTTP, records, certificates and key shares.

use std::cell::RefCell;
use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::thread;

use proptest::prelude::*;
use rustls::client::danger::ServerCertVerifier;
use rustls::crypto::SupportedKxGroup;
use rustls::pki_types::UnixTime;
use serde_json::{Value, json};

use super::crypto::{Group, Trust, Witness};
use super::http::Response;
use super::tests::Bench;
use crate::fuzzing::{damaged, fuzz, part};
use crate::libraries::Libraries;

const CHUNKED: &[u8] = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n";

/// The status and whether it is whole, or None for a refusal.
fn read(bytes: &[u8], size: usize) -> Option<(Option<u16>, bool)> {
    let mut response = Response::default();
    bytes.chunks(size).try_for_each(|piece| response.add(piece)).ok()?;
    assert!(response.body_bytes <= bytes.len() as u64);
    Some((response.status, response.is_complete(false)))
}

fn ml_dsa() -> Value {
    let part = part("ML-DSA-44", [1312, 0, 0, 2420]);
    json!({"code": 0x0904, "oid": "2.16.840.1.101.3.4.3.17", "part": part})
}

#[test]
fn a_damaged_reply_is_read_alike_however_it_is_split() {
    let plain = b"HTTP/1.1 103 Hints\r\n\r\nHTTP/1.1 200 OK\r\nContent-Length: 3\r\n\r\nabc";
    let chunked = [CHUNKED, b"3;a=b\r\nabc\r\n0\r\nSum: 1\r\n\r\n"].concat();
    let replies = prop_oneof![damaged(plain.to_vec()), damaged(chunked)];
    fuzz("HTTP replies", 2000, (replies, 1..20_usize), |(reply, size)| {
        assert_eq!(read(&reply, size), read(&reply, reply.len()));
    });
}

#[test]
fn a_chunked_body_ends_at_its_last_byte_whatever_it_holds() {
    let data =
        prop_oneof![Just(b"\r\n0\r\n\r\n".to_vec()), prop::collection::vec(any::<u8>(), 1..40)];
    let ends = prop::sample::select(vec!["0\r\n\r\n", "00000000\r\n\r\n", "0;a\r\nSum: 1\r\n\r\n"]);
    fuzz("chunked bodies", 300, (prop::collection::vec(data, 0..4), ends), |(chunks, end)| {
        let framed = chunks
            .iter()
            .flat_map(|data| [format!("{:x}\r\n", data.len()).as_bytes(), data, b"\r\n"].concat());
        let mut response = Response::default();
        for byte in CHUNKED.iter().copied().chain(framed).chain(end.bytes()) {
            assert!(!response.is_complete(true));
            response.add(&[byte]).unwrap();
        }
        assert!(response.is_complete(false));
    });
}

#[test]
fn interim_replies_use_no_stack_and_a_bad_length_is_refused() {
    let reply = [&b"HTTP/1.1 100 \n\n".repeat(4000)[..], b"HTTP/1.1 204 \n\n"].concat();
    assert_eq!(read(&reply, reply.len()), Some((Some(204), true)));
    assert_eq!(read(b"HTTP/1.1 200 OK\r\nContent-Length: -1\r\n\r\n", 99), None);
}

#[test]
fn no_damaged_certificate_is_trusted() {
    let ecdsa = part("ECDSA-P256", [65, 0, 0, 72]);
    for signature in
        [ml_dsa(), json!({"code": 0x0403, "oid": "1.2.840.10045.4.3.2", "part": ecdsa})]
    {
        let (bench, libraries) = (Bench::new(&signature), RefCell::new(Libraries::default()));
        let server = &bench.0.identities["server"];
        let whole = [&server.chain[0], &server.chain[1], &server.root].map(|der| der.to_vec());
        let trusted = |[leaf, middle, root]: [Vec<u8>; 3]| {
            let plan =
                json!({"roots": [hex::encode(root)], "signatures": [signature], "offered": []});
            let plan = serde_json::from_value(plan).unwrap();
            Trust::new(&mut libraries.borrow_mut(), &plan).is_ok_and(|trust| {
                let (witness, name) = (Witness::new(trust.into()), "localhost".try_into().unwrap());
                let now = UnixTime::now();
                witness.verify_server_cert(&leaf.into(), &[middle.into()], &name, &[], now).is_ok()
            })
        };
        assert!(trusted(whole.clone()));
        for level in 0..3 {
            fuzz("certificates", 100, damaged(whole[level].clone()), |der| {
                let mut chain = whole.clone();
                chain[level] = der;
                // Of a root, only the name and the key count.
                let may_pass = level == 2 || chain == whole;
                assert!(!trusted(chain) || may_pass);
            });
        }
    }
}

#[test]
fn a_key_share_of_the_wrong_length_is_refused() {
    let parts = [part("ECDH-P256", [65, 65, 32, 0]), part("ML-KEM-768", [1184, 1088, 32, 0])];
    let plan = serde_json::from_value(json!({"code": 0x11eb, "parts": parts})).unwrap();
    let group = Group::open(&mut Libraries::default(), &plan).unwrap();
    let hello = group.start().unwrap().pub_key().to_vec();
    let reply = group.start_and_complete(&hello).unwrap().pub_key;
    fuzz("key shares", 200, (damaged(hello), damaged(reply)), |(hello, reply)| {
        assert!(group.start_and_complete(&hello).is_err() || hello.len() == 65 + 1184);
        assert!(group.start().unwrap().complete(&reply).is_err() || reply.len() == 65 + 1088);
    });
}

/// Sends those bytes and no more, and gives all that comes back.
fn exchange(mut socket: TcpStream, bytes: &[u8]) -> Vec<u8> {
    let mut received = Vec::new();
    let _ = socket.write_all(bytes).and_then(|()| socket.shutdown(Shutdown::Write));
    let _ = socket.read_to_end(&mut received);
    received
}

#[test]
fn damaged_records_fail_one_connection_and_no_more() {
    let signature = ml_dsa();
    let bench = RefCell::new(Bench::new(&signature));
    let port = bench.borrow_mut().serve(&signature);
    let to_server =
        |bytes: &[u8]| exchange(TcpStream::connect(("127.0.0.1", port)).unwrap(), bytes);
    let impostor = TcpListener::bind("127.0.0.1:0").unwrap();
    let to_client = |bytes: &[u8]| {
        thread::scope(|scope| {
            let heard = scope.spawn(|| exchange(impostor.accept().unwrap().0, bytes));
            let failure =
                bench.borrow_mut().visit(&signature, impostor.local_addr().unwrap().port());
            assert!(failure.is_string());
            heard.join().unwrap()
        })
    };
    let hello = to_client(b"");
    let mut flight = to_server(&hello);
    assert!(flight.len() > 2420);
    // The rest is encrypted, so any change to it fails in the same way.
    flight.truncate(300);
    fuzz("records to the server", 100, damaged(hello), |bytes| drop(to_server(&bytes)));
    fuzz("records to the client", 100, damaged(flight), |bytes| drop(to_client(&bytes)));
    assert_eq!(bench.borrow_mut().visit(&signature, port), Value::Null);
    bench.borrow_mut().ask(json!({"step": "finish"}));
}
