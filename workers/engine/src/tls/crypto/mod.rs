//! The catalog's algorithms in the shapes that rustls and X.509 take.

mod certificate;
mod group;
mod identity;
mod signature;
mod trust;

pub use self::group::{Group, GroupPlan};
pub use self::identity::{Identity, Role};
pub use self::signature::SignaturePlan;
pub use self::trust::{Trust, TrustPlan, Witness};

/// rustls wants its algorithms to live for ever. A cell leaks a few kilobytes so.
fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

fn refusal(error: crate::error::Error) -> rustls::Error {
    rustls::Error::General(error.to_string())
}

/// rustls asks for `Debug`, and keys and library handles have nothing to show.
macro_rules! opaque_debug {
    ($name:ident) => {
        impl std::fmt::Debug for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                formatter.write_str(stringify!($name))
            }
        }
    };
}
use opaque_debug;
