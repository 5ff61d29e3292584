//! Philia: a small subset of Julia, compiled through typed SSA to machine code.
//!
//! ```
//! let mut engine = philia::Engine::new();
//! engine.run("square(x) = x^2")?;
//! engine.run("@assert square(12) == 144")?;
//! # Ok::<(), philia::Error>(())
//! ```
//!
//! [`Engine`] is the place to start, and [`guide`] explains the rest.

#![warn(missing_docs)]

#[doc = include_str!("../docs/embedding.md")]
pub mod guide {}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
mod readme {}

mod builder;
#[cfg(feature = "cli")]
mod check;
mod embed;
mod engine;
mod error;
pub mod ir;
mod ircode;
mod methods;
mod outlines;
mod report;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod session;
mod sources;
mod statements;

pub use builder::{Builder, Grant};
#[cfg(feature = "serde")]
pub use embed::Serde;
pub use embed::{
    Argument, Arguments, AsContext, Context, FromValue, Function, HostFunction, HostType,
    IntoValue, Position, Scope, StackFrame, TypeBuilder, Value,
};
pub use engine::Engine;
pub use error::{Error, ErrorKind};
pub use ircode::{ClosureOptions, Emit, OpaqueClosure};
#[doc(hidden)]
pub use philia_ir::Type as ScriptType;
pub use philia_ir::passes::Level;
pub use philia_jit::{Architecture, Stage};
pub use philia_jit::{Element, InterruptHandle};
