//! Philia's code generator, runtime and reference interpreter.
//!
//! A [`Runtime`] runs untyped IRCode from any front end. `select` turns typed IRCode into machine
//! IR, and `machine` turns that into code for a target: `x64` or `aarch64`.

#[cfg(not(all(unix, target_pointer_width = "64")))]
compile_error!("Philia has no back end for this platform: it runs on 64-bit Linux and macOS");

mod aarch64;
mod interpreter;
mod machine;
mod runtime;
mod select;
mod x64;

pub use machine::listing::Architecture;
pub use runtime::{
    CFunction, Call, Callee, Cause, Closure, Element, Entry, Execution, Failure, Frame, HostCell,
    InterruptHandle, Library, Loans, Native, Options, Reply, Root, Runtime, Thrown, Word,
};
pub use runtime::{ClosureOptions, OpaqueClosure, Stage};
