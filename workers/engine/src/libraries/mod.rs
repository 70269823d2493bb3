//! The wrappers over C libraries. Outside `platform`, all unsafe code lives under here.

mod evp;
mod liboqs;
mod shared;
mod shared_object;

use std::collections::HashMap;

use self::evp::{Evp, EvpLibrary};
use self::liboqs::{Liboqs, OqsScheme};
pub use self::shared::{SecretKey, SharedScheme};
use crate::error::{Error, Result};
use crate::primitives::hybrid::Hybrid;
use crate::primitives::{Bench, Contender};
use crate::protocol::{Description, LibraryRef, Part};

/// Libraries are never unloaded: their threads and exit handlers could outlive them.
#[derive(Default)]
pub struct Libraries(HashMap<LibraryRef, Library>);

#[derive(Clone, Copy)]
enum Library {
    Liboqs(&'static Liboqs),
    Evp(&'static dyn EvpLibrary),
}

enum AnyScheme {
    Liboqs(OqsScheme),
    Evp(Evp),
}

impl Library {
    fn scheme(self, part: &Part) -> Result<AnyScheme> {
        Ok(match self {
            Self::Liboqs(library) => AnyScheme::Liboqs(library.scheme(&part.names, part.sizes)?),
            Self::Evp(library) => AnyScheme::Evp(Evp::new(library, &part.names, part.sizes)?),
        })
    }
}

impl Libraries {
    pub fn describe(&mut self, library: &LibraryRef) -> Result<Description> {
        Ok(match self.load(library)? {
            Library::Liboqs(library) => library.describe(),
            Library::Evp(library) => library.describe(),
        })
    }

    pub fn open(&mut self, parts: &[Part]) -> Result<Box<dyn Contender>> {
        use AnyScheme::{Evp, Liboqs};
        let mut schemes = parts.iter().map(|part| self.scheme(part));
        Ok(match (schemes.next().transpose()?, schemes.next().transpose()?) {
            (Some(Liboqs(only)), None) => Box::new(Bench::new(only)),
            (Some(Evp(only)), None) => Box::new(Bench::new(only)),
            (Some(Liboqs(first)), Some(Evp(second))) => Box::new(Bench::new(Hybrid(first, second))),
            (Some(Evp(first)), Some(Liboqs(second))) => Box::new(Bench::new(Hybrid(first, second))),
            (Some(Evp(first)), Some(Evp(second))) => Box::new(Bench::new(Hybrid(first, second))),
            _ => return Err(Error::BadRequest("give one part, or a hybrid's two".into())),
        })
    }

    fn scheme(&mut self, part: &Part) -> Result<AnyScheme> {
        self.load(&part.library)?.scheme(part)
    }

    fn load(&mut self, wanted: &LibraryRef) -> Result<Library> {
        if let Some(&library) = self.0.get(wanted) {
            return Ok(library);
        }
        let library = match wanted {
            LibraryRef::Liboqs { path } => Library::Liboqs(leak(Liboqs::load(path)?)),
            LibraryRef::Openssl { path } => Library::Evp(leak(evp::OpenSsl::load(path)?)),
            LibraryRef::AwsLc => Library::Evp(leak(evp::AwsLc::load()?)),
        };
        self.0.insert(wanted.clone(), library);
        Ok(library)
    }
}

fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}
