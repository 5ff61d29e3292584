//! Finds a place to go on from after a mistake, so that one parse reports several.
//!
//! Brackets and `end`s cannot be trusted past a mistake, but people indent what they mean. So the
//! statement is given up, with all the lines that are indented under it. What might only follow
//! from that guess, such as an `end` too many, is not reported.

use super::input::{Lookahead, Rule, Stream, rule};
use super::mode::Mode;
use crate::ast::Span;
use crate::diagnostic::{Diagnostic, DiagnosticKind};
use crate::lexer::{Token, TokenKind};

/// More syntax errors than this are not looked for.
pub const MAX_ERRORS: usize = 10;

/// A mistake, with the index of the token at which it was noticed.
pub struct Mistake {
    pub error: Diagnostic,
    pub position: usize,
}

/// The width of the white space that begins the line of `span`.
pub fn indentation(source: &str, span: Span) -> usize {
    let before = &source[..span.start as usize];
    let line = before.rsplit('\n').next().unwrap_or(before);
    line.len() - line.trim_start().len()
}

/// `statement`, or nothing if it begins a line and holds a mistake that can be passed over.
pub fn recovering<'s, T>(statement: impl Rule<'s, T>) -> impl Rule<'s, Option<T>> {
    rule(move |input| {
        let (start, first) = (input.save(), input.upcoming());
        let begins_line = first.starts_line() || input.position() == 0;
        let outcome = input.parse(statement);
        match begins_line.then(|| pass_over(input, first)).flatten() {
            None => outcome.map(Some),
            Some(next) => {
                input.rewind(start);
                while input.position() < next {
                    input.advance();
                }
                Ok(None)
            }
        }
    })
}

/// Files the mistake in the statement at `first`, and gives the index of the token to go on from.
#[inline(never)]
fn pass_over(input: &mut Stream, first: &Token) -> Option<usize> {
    let (source, progress) = (input.source(), input.progress());
    let tokens = progress.tokens;
    let Mistake { error, position } = progress.mistake.take_if(|Mistake { error, .. }| {
        !error.incomplete && error.kind == DiagnosticKind::Parse
    })?;
    let last = tokens.len() - 1;
    let runaway = runaway_string(&tokens[..position], &error, source);
    let found = &tokens[position];
    let is_structural =
        error.span == found.span && found.starts_line() && Mode::STATEMENT.is_closer(found);
    if progress.errors.is_empty() || !is_structural {
        progress.errors.push(match runaway {
            Some(quotes) => {
                let [opening, closing] =
                    [quotes.start, quotes.end - 1].map(|at| Span::new(at, at + 1));
                Diagnostic::parse("this string seems to lack its closing `\"`", opening)
                    .with_label("it runs on to here", closing)
            }
            None => error,
        });
    }
    if runaway.is_some() || progress.errors.len() >= MAX_ERRORS {
        return Some(last);
    }
    let margin = indentation(source, first.span);
    let is_past = |token: &Token| {
        token.span.start > first.span.start && token.starts_line() && {
            let own = indentation(source, token.span);
            own < margin || own == margin && !Mode::STATEMENT.is_closer(token)
        }
    };
    // A token that could not be read has just been reported.
    let from = position + usize::from(matches!(found.kind, TokenKind::Invalid(_)));
    Some((from..last).find(|&index| is_past(&tokens[index])).unwrap_or(last))
}

/// The span of a string of several lines that ends just before the error.
fn runaway_string(before: &[Token], error: &Diagnostic, source: &str) -> Option<Span> {
    let mut line = before.iter().rev().take_while(|token| !token.starts_line());
    let end = line.find(|token| token.kind == TokenKind::StringEnd)?.span;
    let start = before.iter().rfind(|token| token.kind == TokenKind::StringStart)?.span;
    let is_plain = start.range().len() == 1 && end.end == error.span.start;
    (is_plain && start.end <= end.start && source[start.to(end).range()].contains('\n'))
        .then_some(start.to(end))
}
