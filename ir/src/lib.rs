//! Philia's types, SSA form, inference and optimiser.
//!
//! The crate does no I/O and knows no front end or runtime.

#![forbid(unsafe_code)]

mod code;
mod constant;
pub mod encoding;
mod entity;
mod opcode;
pub mod ssa;
pub mod types;

pub use code::{
    Block, BlockData, IRCode, InlinedCall, Inlining, Location, Operand, Operands, Statement,
    Terminator, Value,
};
pub use constant::{Aggregate, Const, Handle, Instance, Module, Symbol, Text};
pub use opcode::{Effect, Family, Op};
pub use types::{Store, Type};
