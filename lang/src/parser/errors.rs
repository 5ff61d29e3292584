//! The wording of syntax errors.

use super::habits;
use super::input::{Lookahead, Outcome, Stream};
use super::recovery::indentation;
use crate::ast::Span;
use crate::diagnostic::Diagnostic;
use crate::lexer::{Keyword, Punctuation, Token, TokenKind};

fn describe(token: &Token, source: &str) -> String {
    match token.kind {
        TokenKind::End => "the end of the input".into(),
        TokenKind::StringStart | TokenKind::RawString(_) => "a string".into(),
        TokenKind::Command => "a command".into(),
        _ => format!("`{}`", &source[token.span.range()]),
    }
}

/// The error for finding the next token, and not `what`.
pub fn expected<'s>(input: &mut (impl Lookahead<'s> + ?Sized), what: &str) -> Diagnostic {
    let (previous, found, source) = (input.previous(), input.upcoming(), input.source());
    let message = format!("expected {what}, found {}", describe(found, source));
    let incomplete = found.is_end_of_input();
    let span = if incomplete { previous.span } else { found.span };
    habits::explain(input, Diagnostic { incomplete, ..Diagnostic::parse(message, span) })
}

/// Ends the statement because a statement goes on where it should end.
#[cold]
pub fn unfinished_statement<T>(input: &mut Stream) -> Outcome<T> {
    use Punctuation::*;
    let found = input.upcoming();
    let spelling = input.spelling(found);
    match found.kind {
        TokenKind::Punctuation(CloseParenthesis | CloseBracket | CloseBrace) => {
            input.reject(&format!("this `{spelling}` has no opening bracket to match"), found.span)
        }
        TokenKind::Keyword(Keyword::End) => input.reject("this `end` closes no block", found.span),
        TokenKind::Keyword(Keyword::Else | Keyword::Elseif | Keyword::Catch | Keyword::Finally) => {
            input.reject(&format!("this `{spelling}` belongs to no block"), found.span)
        }
        _ => input.expected("a new line or `;` after the statement"),
    }
}

/// Ends the statement because the bracket `opener` is not closed where `what` should come.
#[cold]
pub fn unclosed_bracket<T>(input: &mut Stream, opener: &Token, what: &str) -> Outcome<T> {
    let (bracket, found) = (input.spelling(opener), input.upcoming());
    let error = if found.is_end_of_input() {
        let message = format!("this `{bracket}` is never closed");
        Diagnostic { incomplete: true, ..Diagnostic::parse(message, opener.span) }
    } else {
        expected(input, what).with_label(format!("this `{bracket}` is still open"), opener.span)
    };
    input.fail(error)
}

/// Ends the statement because the block that `opener` begins has no `end`.
#[cold]
pub fn unclosed_block<T>(input: &mut Stream, opener: &Token) -> Outcome<T> {
    if input.has_failed() {
        return Err(Default::default());
    }
    let (keyword, found, source) = (input.spelling(opener), input.upcoming(), input.source());
    if !found.is_end_of_input() {
        let error = expected(input, "`end`");
        return input
            .fail(error.with_label(format!("this `{keyword}` is still open"), opener.span));
    }
    let message = format!("this `{keyword}` is never closed: an `end` is missing");
    let mut error = Diagnostic { incomplete: true, ..Diagnostic::parse(message, opener.span) };
    let suspect = input.progress().closed_blocks.iter().find(|(inner, end)| {
        inner.span.start > opener.span.start
            && end.starts_line()
            && indentation(source, end.span) < indentation(source, inner.span)
    });
    if let Some((inner, _)) = suspect {
        error = error.with_label("by the indentation, it is this block that lacks it", inner.span);
    }
    input.fail(error)
}

/// Ends the statement with a message about `span` and some advice.
#[cold]
#[inline(never)]
pub fn advise<T>(input: &mut Stream, message: &str, hint: &str, span: Span) -> Outcome<T> {
    let error = habits::explain(input, Diagnostic::parse(message, span).with_hint(hint));
    input.fail(error)
}
