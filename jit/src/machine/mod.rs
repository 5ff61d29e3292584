//! From machine IR to running code, for any target.

mod context;
pub mod ir;

pub use context::*;
