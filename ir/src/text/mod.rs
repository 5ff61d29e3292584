//! IRCode as text that reads back. `docs/ir.md` is the reference of the format.
//!
//! The format is stored by users, so every later release must read what this one prints. Types
//! and constants have a spelling of their own here, since Julia's is not exact.

mod cursor;
mod dot;
mod parse;
mod print;
mod resolve;
mod spelling;
mod terms;

use std::fmt::{self, Display};

use crate::code::IRCode;
use crate::constant::Const;
use crate::host::Host;
use crate::types::Type;
use cursor::Cursor;
pub use print::Printer;

/// How deeply brackets and functions may nest. A level of a type takes up to two.
pub const MAX_NESTING: usize = 512;

/// An error shows this many characters of its line.
const MAX_EXCERPT: usize = 160;

/// Why a text is no valid IRCode.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ParseError {
    /// From 1.
    pub line: usize,
    /// The text of that line, without its indentation and cut short if it is long.
    pub statement: String,
    /// The rule that it breaks.
    pub rule: String,
}

impl ParseError {
    fn at(text: &str, offset: usize, rule: String) -> ParseError {
        let before = &text[..offset];
        let start = before.rfind('\n').map_or(0, |at| at + 1);
        let line = text[start..].lines().next().unwrap_or("").trim();
        let printable = |c: char| if c.is_control() { '\u{fffd}' } else { c };
        ParseError {
            line: before.matches('\n').count() + 1,
            statement: line.chars().take(MAX_EXCERPT).map(printable).collect(),
            rule,
        }
    }
}

impl Display for ParseError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.statement.as_str() {
            "" => write!(out, "line {}: {}", self.line, self.rule),
            statement => write!(out, "line {}, `{statement}`: {}", self.line, self.rule),
        }
    }
}

impl std::error::Error for ParseError {}

impl IRCode {
    /// Reads and verifies a function; of several, the last. `host` resolves the names in it.
    pub fn parse(text: &str, host: &dyn Host) -> Result<IRCode, ParseError> {
        Ok(parse_functions(text, host, None)?.pop().expect("there is a function"))
    }

    /// Its text. The alternate form, `{:#}`, adds the locations.
    pub fn display<'a>(&'a self, host: &'a dyn Host) -> Printer<'a> {
        Printer::new(self, host)
    }
}

/// Reads and verifies one function or more.
///
/// With the front end's number for the `file`, a statement that names no location gets its own
/// place in `text`.
pub fn parse_functions(
    text: &str,
    host: &dyn Host,
    file: Option<u32>,
) -> Result<Vec<IRCode>, ParseError> {
    parse::functions(Cursor::new(text), host, file)
}

/// The names of the functions in a text, so that they can be declared before it is read.
pub fn function_names(text: &str) -> Vec<String> {
    let name = |line| {
        let mut cursor = Cursor::new(line);
        cursor.eat_word("function").then(|| cursor.name().ok()).flatten()
    };
    text.lines().filter_map(name).map(|name| name.text).collect()
}

/// Reads constants that commas separate.
pub fn parse_constants(text: &str, host: &dyn Host) -> Result<Vec<Const>, ParseError> {
    let (mut cursor, mut resolver) = (Cursor::new(text), resolve::Resolver::new(host));
    let mut constants = Vec::new();
    while !cursor.is_at_end() {
        if !constants.is_empty() {
            cursor.expect(",")?;
        }
        constants.push(resolver.read_constant(&mut cursor)?);
    }
    Ok(constants)
}

/// Reads a type.
pub fn parse_type(text: &str, host: &dyn Host) -> Result<Type, ParseError> {
    let mut cursor = Cursor::new(text);
    let ty = resolve::Resolver::new(host).read_type(&mut cursor)?;
    if cursor.is_at_end() { Ok(ty) } else { Err(cursor.expected("the end of the type")) }
}

/// A constant, which may be a type, as IR text spells it.
pub fn constant_text(constant: Const, host: &dyn Host) -> String {
    spelling::Speller::new(host).constant(constant)
}
