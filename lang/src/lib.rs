//! Philia's front end: parser, scopes, lowering to SSA and error reports.

pub mod ast;
pub mod diagnostic;
