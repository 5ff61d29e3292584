//! Philia's front end: parser, scopes, lowering to SSA and error reports.
//!
//! It is a part of the `philia` crate, and its interface may change in any release.

pub mod ast;
pub mod diagnostic;
pub mod highlight;
mod lexer;
mod lower;
pub mod outline;
mod parser;
pub mod report;
pub mod spelling;
mod unparse;

pub use lexer::KEYWORDS;
pub use lexer::characters::{continues_identifier, normalize};
pub use lower::macros::macro_names;
pub use lower::{Context, Lowered, Mode, THUNK_NAME, TopLevel, classify, lower};
pub use parser::{MAX_DEPTH, MAX_NESTING, MAX_SOURCE_BYTES, Parsed, parse};
