//! The requests that the engine answers. The Python bindings' process answers the same ones.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::bounded;

#[derive(Deserialize)]
#[serde(tag = "request", rename_all = "snake_case")]
pub enum Request {
    /// Load a library and say what it is.
    Describe { library: LibraryRef },
    /// Make a contender from one part, or from the two halves of a hybrid in wire order.
    Open { contender: String, parts: Vec<Part> },
    /// Run blocks back to back, naming each on standard error as it starts.
    Run { blocks: Vec<Block> },
    /// One untimed operation on given bytes, for test vectors and interoperation.
    Call { contender: String, call: Call },
    /// One step of a TLS cell.
    Tls(Box<crate::tls::Step>),
    /// Time polynomial multiplications at one degree and one load.
    Polymul(crate::polymul::Plan),
    /// Loop one operation on the inputs of the contender's last block, for its energy.
    Repeat {
        contender: String,
        operation: crate::primitives::Operation,
        #[serde(deserialize_with = "bounded::nanoseconds")]
        ns: u64,
    },
    /// One operation's peak stack and heap, on the same inputs.
    Memory { contender: String, operation: crate::primitives::Operation },
}

#[derive(Clone, Deserialize, Eq, Hash, PartialEq)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum LibraryRef {
    Liboqs { path: PathBuf },
    Openssl { path: PathBuf },
    AwsLc,
}

#[derive(Clone, Deserialize)]
pub struct Part {
    pub library: LibraryRef,
    /// The names that the library may know the algorithm by, best first.
    pub names: Vec<String>,
    pub sizes: Sizes,
}

/// Lengths in bytes, from the catalog. Zero where the algorithm has no such thing.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq)]
pub struct Sizes {
    #[serde(deserialize_with = "bounded::count")]
    pub public_key: usize,
    #[serde(deserialize_with = "bounded::count")]
    pub secret_key: usize,
    #[serde(deserialize_with = "bounded::count")]
    pub ciphertext: usize,
    #[serde(deserialize_with = "bounded::count")]
    pub shared_secret: usize,
    #[serde(deserialize_with = "bounded::count")]
    pub signature: usize,
}

impl Sizes {
    /// AWS-LC asks for two bytes more than the longest P-521 signature.
    pub fn signature_buffer(&self) -> usize {
        self.signature + 2
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Block {
    pub contender: String,
    #[serde(deserialize_with = "bounded::count")]
    pub message_bytes: usize,
    pub keygen: Phase,
    pub encaps: Phase,
    pub decaps: Phase,
    pub sign: Phase,
    pub verify: Phase,
}

/// `warmup` operations that are not reported, then `count` that are.
#[derive(Clone, Copy, Default, Deserialize)]
pub struct Phase {
    #[serde(deserialize_with = "bounded::count")]
    pub warmup: usize,
    #[serde(deserialize_with = "bounded::count")]
    pub count: usize,
}

#[derive(Debug, Default, Serialize)]
pub struct Timings {
    pub ns: Vec<u64>,
    pub cycles: Option<Vec<u64>>,
    /// Over the whole phase. CPU time short of wall time means that the core was shared.
    pub wall_ns: u64,
    pub cpu_ns: u64,
}

#[derive(Debug, Default, Serialize)]
pub struct BlockResult {
    pub keygen: Timings,
    pub encaps: Timings,
    pub decaps: Timings,
    pub sign: Timings,
    pub verify: Timings,
    /// Summed over the timed signatures.
    pub signature_bytes: usize,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Hex(#[serde(with = "hex")] pub Vec<u8>);

/// `Keygen` and `LoadSecretKey` set the key that `Decaps` and `Sign` use.
#[derive(Deserialize)]
#[serde(tag = "operation", rename_all = "snake_case")]
pub enum Call {
    Keygen { seed: Option<Hex> },
    LoadSecretKey { secret_key: Hex },
    Encaps { public_key: Hex },
    Decaps { ciphertext: Hex },
    Sign { message: Hex },
    Verify { public_key: Hex, message: Hex, context: Hex, signature: Hex },
}

#[derive(Default, Serialize)]
pub struct Description {
    pub version: String,
    /// The file that the loader really mapped.
    pub path: Option<PathBuf>,
    /// The instruction sets that the library itself says it will use.
    pub extensions: Vec<&'static str>,
    pub flags: Option<String>,
    pub cpu_settings: Option<String>,
}
