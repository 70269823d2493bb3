//! Everything that depends on the operating system or the CPU.

pub mod clock;
pub mod cpu;
pub mod process;
