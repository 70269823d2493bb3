//! An OCSP response that says that a leaf is good (RFC 6960), for a server to staple.

use aws_lc_rs::digest::{SHA1_FOR_LEGACY_USE_ONLY, digest};
use yasna::tags::TAG_GENERALIZEDTIME;
use yasna::{DERWriter, Tag};

use super::certificate::Subject;
use super::der::{bits, elements, octets, untagged, write_name, write_oid, write_tagged_bytes};
use crate::error::Result;

const BASIC_RESPONSE: [u64; 10] = [1, 3, 6, 1, 5, 5, 7, 48, 1, 1];
const SHA1: [u64; 6] = [1, 3, 14, 3, 2, 26];
const VALIDITY: [&[u8]; 2] = [b"19700101000000Z", b"20491231235959Z"];

/// What the responder signed, and its signature.
pub fn read(response: &[u8]) -> Option<(Vec<u8>, Vec<u8>)> {
    let body = untagged(elements(response)?.get(1)?, 0)?;
    let [contents, _, signature] = elements(&octets(elements(&body)?.get(1)?)?)?.try_into().ok()?;
    Some((contents, bits(&signature)?))
}

pub fn response(issuer: &Subject, leaf: &Subject) -> Result<Vec<u8>> {
    let name = yasna::construct_der(|der| write_name(der, &issuer.name));
    let [name_hash, key_hash] =
        [name, issuer.key.public_key()].map(|bytes| digest(&SHA1_FOR_LEGACY_USE_ONLY, &bytes));
    let time = |der: DERWriter, at| write_tagged_bytes(der, TAG_GENERALIZEDTIME, VALIDITY[at]);
    let status = |der: DERWriter| {
        der.write_sequence(|fields| {
            fields.next().write_sequence(|id| {
                id.next().write_sequence(|algorithm| {
                    write_oid(algorithm.next(), &SHA1);
                    algorithm.next().write_null();
                });
                id.next().write_bytes(name_hash.as_ref());
                id.next().write_bytes(key_hash.as_ref());
                id.next().write_bigint_bytes(leaf.serial(), true);
            });
            fields.next().write_tagged_implicit(Tag::context(0), |good| good.write_null());
            time(fields.next(), 0);
            fields.next().write_tagged(Tag::context(0), |next_update| time(next_update, 1));
        });
    };
    let basic = issuer.sign(&yasna::construct_der(|der| {
        der.write_sequence(|fields| {
            fields.next().write_tagged(Tag::context(2), |id| id.write_bytes(key_hash.as_ref()));
            time(fields.next(), 0);
            fields.next().write_sequence(|statuses| status(statuses.next()));
        });
    }))?;
    Ok(yasna::construct_der(|der| {
        der.write_sequence(|fields| {
            fields.next().write_enum(0);
            fields.next().write_tagged(Tag::context(0), |der| {
                der.write_sequence(|body| {
                    write_oid(body.next(), &BASIC_RESPONSE);
                    body.next().write_bytes(&basic);
                });
            });
        });
    }))
}
