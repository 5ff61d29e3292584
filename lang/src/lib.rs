//! Philia's front end: parser, scopes, lowering to SSA and error reports.

pub mod ast;
pub mod diagnostic;
mod lexer;
mod lower;
mod parser;
pub mod report;
mod unparse;

pub use lower::{Context, Lowered, Mode, THUNK_NAME, TopLevel, classify, lower};
pub use parser::{MAX_DEPTH, MAX_NESTING, Parsed, parse};
