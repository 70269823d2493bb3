//! Timing key generation, encapsulation and signing, whichever library does the work.

mod bench;
mod calls;
pub mod hybrid;
mod stopwatch;
#[cfg(test)]
mod tests;
mod untimed;

use serde_json::Value;

pub use self::bench::Bench;
pub use self::untimed::{Looped, Operation};
use crate::error::{Result, unsupported};
use crate::memory::Peaks;
use crate::platform::clock::SystemClock;
use crate::protocol::{Block, BlockResult, Call, Sizes};

/// One algorithm in one library.
///
/// Whatever crosses a network goes in and out as bytes, so parsing a peer's key is part of the
/// operation in every library. Output buffers have the lengths that `sizes` gives.
pub trait Scheme {
    type SecretKey;

    fn sizes(&self) -> Sizes;

    /// Room for a key, made outside the timer.
    fn empty_key(&self) -> Self::SecretKey;

    fn keygen(&self, public_key: &mut [u8], secret_key: &mut Self::SecretKey) -> Result<()>;

    /// Untimed set-up that a long-lived key needs only once.
    fn settle(&self, _secret_key: &Self::SecretKey) -> Result<()> {
        Ok(())
    }

    fn encaps(&self, public_key: &[u8], ciphertext: &mut [u8], secret: &mut [u8]) -> Result<()>;

    fn decaps(&self, key: &Self::SecretKey, ciphertext: &[u8], secret: &mut [u8]) -> Result<()>;

    /// Returns the signature's length.
    fn sign(&self, _key: &Self::SecretKey, _message: &[u8], _out: &mut [u8]) -> Result<usize> {
        unsupported("this algorithm does not sign")
    }

    fn verify(&self, _public_key: &[u8], _signed: Signed) -> Result<bool> {
        unsupported("this algorithm does not sign")
    }

    fn keygen_from_seed(&self, _seed: &[u8], _public_key: &mut [u8]) -> Result<Self::SecretKey> {
        unsupported("this library makes no such key from a seed")
    }

    fn import_secret_key(&self, _bytes: &[u8]) -> Result<Self::SecretKey> {
        unsupported("this library imports no such secret key")
    }

    fn export_secret_key(&self, _key: &Self::SecretKey) -> Option<Vec<u8>> {
        None
    }
}

#[derive(Clone, Copy)]
pub struct Signed<'a> {
    pub message: &'a [u8],
    pub context: &'a [u8],
    pub signature: &'a [u8],
}

/// A scheme with its keys. The dynamic call is per block, never per operation.
pub trait Contender {
    fn run(&mut self, block: &Block, clock: &mut SystemClock) -> Result<BlockResult>;
    fn call(&mut self, call: Call) -> Result<Value>;
    fn repeat(&self, operation: Operation, ns: u64, clock: &mut SystemClock) -> Result<Looped>;
    fn memory(&self, operation: Operation) -> Result<Peaks>;
}

impl<S: Scheme> Contender for Bench<S> {
    fn run(&mut self, block: &Block, clock: &mut SystemClock) -> Result<BlockResult> {
        self.run_block(block, clock)
    }

    fn call(&mut self, call: Call) -> Result<Value> {
        calls::answer(&self.scheme, &mut self.called_key, call)
    }

    fn repeat(&self, operation: Operation, ns: u64, clock: &mut SystemClock) -> Result<Looped> {
        self.run_loop(operation, ns, clock)
    }

    fn memory(&self, operation: Operation) -> Result<Peaks> {
        self.peak_memory(operation)
    }
}
