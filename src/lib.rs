//! Philia: a small subset of Julia, compiled through typed SSA to machine code.
//!
//! ```
//! let mut engine = philia::Engine::new();
//! engine.run("square(x) = x^2")?;
//! engine.run("@assert square(12) == 144")?;
//! # Ok::<(), philia::Error>(())
//! ```

#[cfg(feature = "cli")]
mod check;
mod engine;
mod error;
mod ircode;
mod methods;
mod outlines;
mod report;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod session;
mod sources;
mod statements;

pub use engine::{Builder, Engine};
pub use error::{Error, ErrorKind};
pub use ircode::Emit;
pub use philia_ir::passes::Level;
pub use philia_jit::InterruptHandle;
pub use philia_jit::{Architecture, Stage};
