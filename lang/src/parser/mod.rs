//! Julia's grammar, as chumsky parsers over tokens.
//!
//! The grammar never backtracks: a few tokens of lookahead choose a rule, and a rule that has taken
//! a token either succeeds or ends the statement (see [`input`]). That keeps the time linear. What white
//! space means depends on the enclosing construct, which each rule is told by a [`mode::Mode`].
//!
//! Rules refer to one another through plain functions wrapped in `custom`, not through `recursive`.
//! The grammar is then a set of small values on the stack, which costs nothing to build, and no
//! rule's type contains the whole grammar, which keeps rustc quick.

mod arrays;
mod atoms;
mod blocks;
mod control;
mod definitions;
mod errors;
mod expressions;
mod habits;
mod imports;
mod input;
mod lists;
mod macros;
mod mode;
mod operands;
mod recovery;
mod suffixes;

use chumsky::prelude::*;

use self::input::Progress;
pub use self::input::{MAX_DEPTH, MAX_NESTING};
use crate::ast::{Expr, Span};
use crate::diagnostic::Diagnostic;
use crate::lexer::{Punctuation, tokenize};

/// The longest source text. Its tokens and trees can take a hundred times as much memory.
pub const MAX_SOURCE_BYTES: usize = 16 << 20;

/// A source text, as far as it could be read.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Parsed {
    /// The top-level statements. With an error, those on the lines before it, which Julia runs.
    pub statements: Vec<Expr>,
    /// The first syntax error.
    pub error: Option<Diagnostic>,
    /// Some of those that follow it.
    pub later_errors: Vec<Diagnostic>,
    /// Whether the last token is `;`, which tells a REPL not to show the value.
    pub ends_with_semicolon: bool,
}

impl Parsed {
    /// The statements, if there is no error.
    pub fn into_result(self) -> Result<Vec<Expr>, Diagnostic> {
        self.error.map_or(Ok(self.statements), Err)
    }
}

/// Parses a whole file, or whatever was typed at a prompt.
pub fn parse(source: &str) -> Parsed {
    if source.len() > MAX_SOURCE_BYTES {
        let message = format!("a source text is limited to {} MiB", MAX_SOURCE_BYTES >> 20);
        let error = Diagnostic::refusal(message, Span::default());
        return Parsed { error: Some(error), ..Parsed::default() };
    }
    let tokens = tokenize(source);
    let mut progress = extra::SimpleState(Progress::new(source, &tokens));
    let statements = blocks::file().lazy().parse_with_state(&tokens, &mut progress).into_output();
    let last = tokens.iter().nth_back(1);
    let mut errors = progress.0.into_errors().into_iter();
    Parsed {
        statements: statements.unwrap_or_default(),
        error: errors.next(),
        later_errors: errors.collect(),
        ends_with_semicolon: last.is_some_and(|token| token.is(Punctuation::Semicolon)),
    }
}
