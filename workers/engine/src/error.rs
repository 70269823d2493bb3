//! What can go wrong, worded for the row that reports it.

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Unsupported(String),
    #[error("the library could not be loaded: {0}")]
    Load(String),
    #[error("{0} returned an error")]
    Call(&'static str),
    #[error("the {what} has {received} bytes where {expected} were expected")]
    WrongSize { what: &'static str, expected: usize, received: usize },
    #[error("wrong result: {0}")]
    WrongResult(&'static str),
    #[error("bad request: {0}")]
    BadRequest(String),
    #[error("{0}")]
    Setup(String),
}

/// Names the step at which the system or the TLS library refused.
pub trait Doing<T> {
    fn doing(self, step: &str) -> Result<T>;
}

impl<T, E: std::fmt::Display> Doing<T> for std::result::Result<T, E> {
    fn doing(self, step: &str) -> Result<T> {
        self.map_err(|error| Error::Setup(format!("could not {step}: {error}")))
    }
}

pub fn expect_size(what: &'static str, expected: usize, received: usize) -> Result<()> {
    if expected == received { Ok(()) } else { Err(Error::WrongSize { what, expected, received }) }
}

pub fn unsupported<T>(reason: impl Into<String>) -> Result<T> {
    Err(Error::Unsupported(reason.into()))
}
