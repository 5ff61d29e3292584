//! Philia's types, SSA form, inference and optimiser.
//!
//! The crate does no I/O and knows no front end or runtime.

#![forbid(unsafe_code)]

mod admit;
#[doc(hidden)]
pub mod arithmetic;
pub mod atomic;
mod bundle;
mod code;
mod constant;
mod edit;
mod editing;
#[doc(hidden)]
pub mod encoding;
mod entity;
mod fast_math;
mod graph;
mod host;
#[doc(hidden)]
pub mod infer;
mod invocation;
mod joins;
mod loops;
mod opcode;
pub mod passes;
pub mod program;
#[doc(hidden)]
pub mod ssa;
pub mod text;
pub mod types;
mod validity;
mod verify;

pub use bundle::Bundle;
pub use code::{
    Block, BlockData, IRCode, InlinedCall, Inlining, Location, Operand, Operands, Statement,
    Terminator, Value,
};
pub use constant::{Aggregate, Const, Handle, Instance, Module, Symbol, Text};
pub use editing::{Builder, CallingConvention, EditError, Effects, Signature, Use, Uses, Variable};
pub use fast_math::FastMath;
#[doc(hidden)]
pub use graph::immediate_dominators;
pub use graph::{Dominators, Graph};
pub use host::{Global, Host, NativeSignature};
pub use invocation::Invocation;
#[doc(hidden)]
pub use joins::MAX_JOINED;
pub use loops::{Loop, Loops};
pub use opcode::{Effect, Family, Op};
pub use types::{Store, Type};
pub use verify::VerifyError;
