//! The engine's side of IRCode: getting and running it, showing the stages of compilation, and
//! running IR files.

mod closures;
mod emit;
mod files;
mod functions;

pub use closures::{ClosureOptions, OpaqueClosure};
pub use emit::Emit;
pub(crate) use emit::NATIVES;
