//! Sequences of statements: files, the bodies of blocks, and the docstrings among them.

use chumsky::prelude::*;

use super::errors::{unclosed_block, unfinished_statement};
use super::expressions::statement;
use super::imports::public;
use super::input::{Lookahead, Outcome, Rule, Stream, before, node, on_same_line, rule, token};
use super::mode::Mode;
use super::recovery::recovering;
use crate::ast::{Expr, ExprKind, Literal, Span};
use crate::lexer::{Keyword, Punctuation::*, Token, TokenKind};

/// The statements of a file, up to the line of the first error.
pub fn file<'s>() -> impl Rule<'s, Vec<Expr>> {
    rule(|input| {
        let mut statements = Vec::new();
        while !input.upcoming().is_end_of_input() {
            input.progress().closed_blocks.clear();
            match input.parse(recovering(line())) {
                Ok(_) if !input.progress().errors.is_empty() => {}
                Ok(line) if !input.has_failed() => statements.extend(line.into_iter().flatten()),
                _ => break,
            }
        }
        Ok(statements)
    })
}

/// Top-level statements with semicolons between them.
fn line<'s>() -> impl Rule<'s, Vec<Expr>> {
    let at_end = |next: &Token| next.starts_line() || next.is_end_of_input();
    let first = before(|next| !next.is(Semicolon)).ignore_then(rule(|input| {
        if Mode::STATEMENT.is_closer(input.upcoming()) && !input.upcoming().is(Comma) {
            return unfinished_statement(input);
        }
        input.parse(module_item())
    }));
    let further = before(move |next| !at_end(next) && !next.is(Semicolon))
        .ignore_then(module_item())
        .or_not();
    let others = on_same_line(Semicolon).ignore_then(further).repeated().collect::<Vec<_>>();
    first
        .map(Some)
        .or(token(Semicolon).ignore_then(further))
        .then(others)
        .then_ignore(before(at_end).or(rule(unfinished_statement)))
        .map(|(first, others)| first.into_iter().chain(others.into_iter().flatten()).collect())
}

/// A statement of a file or a module.
pub fn module_item<'s>() -> impl Rule<'s, Expr> {
    node(public()).or(documented(Mode::STATEMENT))
}

/// A statement, with the one on the same or the next line if the first is only a string.
pub fn documented<'s>(mode: Mode) -> impl Rule<'s, Expr> {
    rule(move |input| {
        let first = input.upcoming();
        let text = input.parse(statement(mode))?;
        let next = input.upcoming();
        let is_string = first.kind == TokenKind::StringStart
            && matches!(
                text.kind,
                ExprKind::Literal(Literal::String(_)) | ExprKind::Interpolation(_)
            );
        if !is_string || !next.spaced || next.line_breaks > 1 || mode.is_closer(next) {
            return Ok(text);
        }
        let subject = input.parse(statement(mode))?;
        Ok(input.node(first, ExprKind::Documented(Box::new(text), Box::new(subject))))
    })
}

/// Any number of `item`, each ended by a line break, a `;` or the end of the block.
pub fn statements<'s>(item: impl Rule<'s, Expr>) -> impl Rule<'s, Vec<Expr>> {
    let semicolons = token(Semicolon).repeated();
    let terminator = before(|next| Mode::STATEMENT.ends_at(next)).or(rule(unfinished_statement));
    let terminated = before(|next| !Mode::STATEMENT.is_closer(next))
        .ignore_then(recovering(item.then_ignore(terminator)))
        .then_ignore(semicolons);
    let items = terminated.repeated().collect::<Vec<_>>();
    semicolons.ignore_then(items).map(|items| items.into_iter().flatten().collect())
}

/// A `Block` of `item`.
pub fn block_of<'s>(item: impl Rule<'s, Expr>) -> impl Rule<'s, Expr> {
    rule(move |input| {
        let start = input.previous().span.end;
        let items = input.parse(statements(item))?;
        let span = items.iter().map(|item| item.span).reduce(Span::to);
        Ok(Expr::new(ExprKind::Block(items), span.unwrap_or(Span::new(start, start))))
    })
}

/// The body of a function, a loop or a branch.
pub fn block<'s>() -> impl Rule<'s, Expr> {
    rule(body)
}

/// Kept apart from its many callers, so that there is one copy of it.
#[inline(never)]
fn body(input: &mut Stream) -> Outcome<Expr> {
    input.parse(block_of(statement(Mode::STATEMENT)))
}

/// `form`, which begins with its keyword, and the `end` that closes it.
pub fn closed<'s, T>(form: impl Rule<'s, T>) -> impl Rule<'s, T> {
    rule(move |input| {
        let opener = input.upcoming();
        let output = input.parse(form)?;
        let end = input.upcoming();
        if !input.accept(Keyword::End) {
            return unclosed_block(input, opener);
        }
        input.progress().closed_blocks.push((opener, end));
        Ok(output)
    })
}

/// Whether the optional part after `let`, `catch` or `do` is over at `next`.
pub fn ends_header(next: &Token) -> bool {
    Mode::STATEMENT.ends_at(next)
}
