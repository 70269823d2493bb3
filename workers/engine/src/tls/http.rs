//! As much HTTP/1.1 as it takes to time one download.

use httparse::{EMPTY_HEADER, Status};

use super::failure::{Failure, Outcome};

const MOST_HEAD_BYTES: usize = 64 << 10;
const MOST_HEADERS: usize = 200;
const LAST_CHUNK: &[u8] = b"\r\n0\r\n\r\n";

/// A request to this path gets no payload, and its connection is left out of the figures.
pub const WARM_UP: &str = "GET /warm-up HTTP/1.1\r\n\r\n";

pub fn response_head(body_bytes: u64) -> String {
    format!("HTTP/1.1 200 OK\r\nContent-Length: {body_bytes}\r\nConnection: close\r\n\r\n")
}

pub fn add_to_head(head: &mut Vec<u8>, bytes: &[u8]) -> Outcome<()> {
    if head.len() > MOST_HEAD_BYTES {
        return Failure::other("the HTTP header is longer than 64 kB");
    }
    head.extend(bytes);
    Ok(())
}

/// Counts a body, and keeps none of it.
#[derive(Default)]
pub struct Response {
    head: Vec<u8>,
    pub status: Option<u16>,
    /// A chunked body counts with its framing.
    pub body_bytes: u64,
    length: Option<u64>,
    /// The last few bytes of a chunked body.
    tail: Option<Vec<u8>>,
}

impl Response {
    pub fn add(&mut self, bytes: &[u8]) -> Outcome<()> {
        if self.status.is_some() {
            self.add_body(bytes);
            return Ok(());
        }
        add_to_head(&mut self.head, bytes)?;
        let (head, mut headers) = (std::mem::take(&mut self.head), [EMPTY_HEADER; MOST_HEADERS]);
        let mut parsed = httparse::Response::new(&mut headers);
        let end = match parsed.parse(&head) {
            Ok(Status::Complete(end)) => end,
            Ok(Status::Partial) => {
                self.head = head;
                return Ok(());
            }
            Err(_) => return Failure::other("the reply is not HTTP/1"),
        };
        if matches!(parsed.code, Some(100..200)) {
            self.head = head[end..].to_vec();
            return if self.head.is_empty() { Ok(()) } else { self.add(&[]) };
        }
        let value = |name| {
            let header = parsed.headers.iter().find(|each| each.name.eq_ignore_ascii_case(name));
            str::from_utf8(header?.value).ok()
        };
        self.status = parsed.code;
        self.length = match parsed.code {
            Some(204 | 304) => Some(0),
            _ => value("content-length").and_then(|text| text.trim().parse().ok()),
        };
        self.tail = value("transfer-encoding").map(|_| b"\r\n".to_vec());
        self.add_body(&head[end..]);
        Ok(())
    }

    pub fn has_begun(&self) -> bool {
        self.status.is_some() || !self.head.is_empty()
    }

    /// A body of no stated length runs until the connection has `ended`.
    pub fn is_complete(&self, ended: bool) -> bool {
        match (&self.tail, self.length) {
            (Some(tail), _) => tail == LAST_CHUNK,
            (None, Some(length)) => self.body_bytes >= length,
            (None, None) => ended && self.status.is_some(),
        }
    }

    fn add_body(&mut self, bytes: &[u8]) {
        self.body_bytes += bytes.len() as u64;
        if let Some(tail) = &mut self.tail {
            tail.extend(&bytes[bytes.len().saturating_sub(LAST_CHUNK.len())..]);
            tail.drain(..tail.len().saturating_sub(LAST_CHUNK.len()));
        }
    }
}
