//! Everything that depends on the operating system or the CPU.

pub mod affinity;
pub mod clock;
pub mod cpu;
#[cfg(target_os = "linux")]
pub mod namespace;
#[cfg(target_os = "linux")]
mod netlink;
pub mod process;
pub mod tcp;
pub mod vector;
