//! What a Rust host sees of an engine: values, conversions, calls both ways, and loans.

mod arguments;
mod collections;
pub(crate) mod context;
mod convert;
mod copies;
mod formula;
mod function;
mod host_functions;
mod host_types;
mod methods;
pub(crate) mod modules;
mod scope;
#[cfg(feature = "serde")]
mod serde;
pub(crate) mod trace;
mod value;

#[cfg(feature = "serde")]
pub use self::serde::Serde;
pub use arguments::{Argument, Arguments};
pub use context::{AsContext, Context};
pub use convert::{FromValue, IntoValue};
pub use function::Function;
pub use host_functions::HostFunction;
pub use host_types::{HostType, TypeBuilder};
pub use scope::Scope;
pub use trace::{Position, StackFrame};
pub use value::Value;
