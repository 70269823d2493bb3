//! The pieces of DER that certificates and OCSP responses share.

use yasna::models::ObjectIdentifier;
use yasna::{DERWriter, Tag};

const COMMON_NAME: [u64; 4] = [2, 5, 4, 3];

/// Something signed: its contents, the inside of an AlgorithmIdentifier, and the signature.
pub fn signed(contents: &[u8], algorithm: &[u8], signature: &[u8]) -> Vec<u8> {
    yasna::construct_der(|der| {
        der.write_sequence(|fields| {
            fields.next().write_der(contents);
            write_algorithm(fields.next(), algorithm);
            write_bits(fields.next(), signature);
        });
    })
}

/// The whole encoding of each member of a SEQUENCE.
pub fn elements(sequence: &[u8]) -> Option<Vec<Vec<u8>>> {
    yasna::parse_der(sequence, |der| der.collect_sequence_of(|each| each.read_der())).ok()
}

/// What a field with the explicit tag `[number]` holds.
pub fn untagged(field: &[u8], number: u64) -> Option<Vec<u8>> {
    yasna::parse_der(field, |der| der.read_tagged(Tag::context(number), |der| der.read_der())).ok()
}

pub fn octets(string: &[u8]) -> Option<Vec<u8>> {
    yasna::parse_der(string, |der| der.read_bytes()).ok()
}

pub fn bits(string: &[u8]) -> Option<Vec<u8>> {
    Some(yasna::parse_der(string, |der| der.read_bitvec_bytes()).ok()?.0)
}

pub fn sequence_of(elements: &[Vec<u8>]) -> Vec<u8> {
    yasna::construct_der(|der| {
        der.write_sequence(|list| elements.iter().for_each(|each| list.next().write_der(each)));
    })
}

pub fn write_name(der: DERWriter, name: &str) {
    der.write_sequence(|parts| {
        parts.next().write_set(|attributes| {
            attributes.next().write_sequence(|attribute| {
                write_oid(attribute.next(), &COMMON_NAME);
                attribute.next().write_utf8_string(name);
            });
        });
    });
}

pub fn write_algorithm(der: DERWriter, algorithm: &[u8]) {
    der.write_sequence(|fields| fields.next().write_der(algorithm));
}

pub fn write_tagged_bytes(der: DERWriter, tag: Tag, bytes: &[u8]) {
    der.write_tagged_implicit(tag, |der| der.write_bytes(bytes));
}

pub fn write_bits(der: DERWriter, bytes: &[u8]) {
    der.write_bitvec_bytes(bytes, 8 * bytes.len());
}

pub fn write_oid(der: DERWriter, arcs: &[u64]) {
    der.write_oid(&ObjectIdentifier::from_slice(arcs));
}
