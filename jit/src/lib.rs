//! Philia's code generator, runtime and reference interpreter.
//!
//! A [`Runtime`] runs untyped IRCode from any front end. `select` turns typed IRCode into machine
//! IR, and `machine` turns that into code for the target in `x64`.

mod interpreter;
mod machine;
mod runtime;
mod select;
mod x64;

pub use machine::listing::Architecture;
pub use runtime::{
    CFunction, Call, Callee, Cause, Element, Entry, Execution, Failure, Frame, HostCell,
    InterruptHandle, Library, Loans, Native, Options, Reply, Root, Runtime, Thrown, Word,
};
pub use runtime::{ClosureOptions, OpaqueClosure, Stage};
