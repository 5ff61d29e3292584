//! The engine's side of IRCode: showing the stages of compilation, and running IR files.

mod emit;
mod files;

pub use emit::Emit;
