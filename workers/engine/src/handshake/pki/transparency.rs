//! The signed certificate timestamps that a public certificate embeds (RFC 6962, section 3).

use aws_lc_rs::digest::{SHA256, digest};
use yasna::Tag;

use super::certificate::Subject;
use super::der::{elements, octets, sequence_of, untagged};
use crate::error::{Doing, Result};

/// As browsers require of a short-lived certificate.
pub const LOGS: u8 = 2;
/// Version 1 and a timestamp, for a precertificate. The time is that of the certificate's start.
const SIGNED_HEADER: [u8; 12] = [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1];
const NO_EXTENSIONS: [u8; 2] = [0, 0];
/// An SCT's version, log ID, time, extensions and algorithm, which come before its signature.
const FIXED_FIELDS_BYTES: usize = 1 + 32 + 8 + 2 + 2;

/// The leaf's key stands in for the logs' keys, since the sizes and the work are the same.
pub fn timestamps(issuer: &Subject, leaf: &Subject) -> Result<Vec<u8>> {
    let entry = entry(&issuer.public_key_info(), &issuer.contents_for(leaf, None));
    let mut list = Vec::new();
    for log in 0..LOGS {
        let (scheme, signature) = (leaf.key.signature.code.to_be_bytes(), leaf.key.sign(&entry)?);
        let fields = [&[0][..], &[log; 32], &[0; 8], &NO_EXTENSIONS, &scheme, &vector(&signature)?];
        list.extend(vector(&fields.concat())?);
    }
    vector(&list)
}

/// What the logs signed, and their signatures, from the fields of one of our own leaves.
pub fn read(leaf: &[Vec<u8>], issuer_key: &[u8]) -> Option<(Vec<u8>, Vec<Vec<u8>>)> {
    let (last, others) = leaf.split_last()?;
    let mut extensions = elements(&untagged(last, 3)?)?;
    let list = octets(&octets(elements(&extensions.pop()?)?.last()?)?)?;
    let (mut rest, mut signatures) = (take_vector(&mut &list[..])?, Vec::new());
    for _ in 0..LOGS {
        let mut tail = take_vector(&mut rest)?.get(FIXED_FIELDS_BYTES..)?;
        signatures.push(take_vector(&mut tail)?.to_vec());
    }
    let without_list = yasna::construct_der(|der| {
        der.write_tagged(Tag::context(3), |der| der.write_der(&sequence_of(&extensions)));
    });
    Some((entry(issuer_key, &sequence_of(&[others, &[without_list]].concat())), signatures))
}

fn entry(issuer_key: &[u8], precertificate: &[u8]) -> Vec<u8> {
    let issuer_hash = digest(&SHA256, issuer_key);
    let length = &(precertificate.len() as u32).to_be_bytes()[1..];
    [&SIGNED_HEADER, issuer_hash.as_ref(), length, precertificate, &NO_EXTENSIONS].concat()
}

fn take_vector<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (length, rest) = bytes.split_first_chunk()?;
    let (vector, rest) = rest.split_at_checked(u16::from_be_bytes(*length).into())?;
    *bytes = rest;
    Some(vector)
}

fn vector(bytes: &[u8]) -> Result<Vec<u8>> {
    let length = u16::try_from(bytes.len()).doing("fit the SCTs into 64 kB")?;
    Ok([&length.to_be_bytes(), bytes].concat())
}
