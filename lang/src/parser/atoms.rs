//! The smallest expressions: names, literals, symbols, strings, and whatever is in brackets.

use super::arrays::{array, braces};
use super::errors::advise;
use super::expressions::operator_value;
use super::input::{Lookahead, Outcome, Stream};
use super::lists::list;
use super::macros::{macro_call, prefixed_string};
use super::mode::Mode;
use crate::ast::{Expr, ExprKind, Literal, Name, Span};
use crate::lexer::text::Layout;
use crate::lexer::{Keyword, Punctuation::*, Token, TokenKind};

pub fn atom(input: &mut Stream, mode: Mode) -> Outcome<Expr> {
    let first = input.upcoming();
    let kind = match &first.kind {
        TokenKind::Punctuation(OpenParenthesis) => {
            return list(input, mode)?.into_parenthesized(input, first);
        }
        TokenKind::Punctuation(OpenBracket) => array(input, mode, None),
        TokenKind::Punctuation(OpenBrace) => braces(input, mode),
        TokenKind::Punctuation(At) => macro_call(input, mode, None),
        TokenKind::StringStart => string(input, mode),
        TokenKind::Name(name) if is_string_prefix(input) => prefixed_string(input, None, name),
        TokenKind::Operator(_) if first.is(":") && is_applied(input, mode) => quoted(input, mode),
        TokenKind::Operator(_) if first.is("$") && is_applied(input, mode) => {
            input.advance();
            input.nested(|input| atom(input, mode)).map(Box::new).map(ExprKind::Dollar)
        }
        _ => single_token(input, mode),
    }?;
    Ok(input.node(first, kind))
}

fn single_token(input: &mut Stream, mode: Mode) -> Outcome<ExprKind> {
    let token = input.upcoming();
    let kind = match &token.kind {
        TokenKind::Name(name) => ExprKind::Name(name.clone()),
        TokenKind::Literal(literal) => ExprKind::Literal(literal.clone()),
        TokenKind::Operator(operator) if !operator.is_syntactic() => operator_value(token).kind,
        TokenKind::Keyword(Keyword::Begin) if mode.index => ExprKind::IndexBegin,
        TokenKind::Keyword(Keyword::End) if mode.index => ExprKind::IndexEnd,
        // After a word that is no prefix, as in `x in"text"`.
        TokenKind::RawString(text) => ExprKind::Literal(Literal::String(text.clone().into())),
        TokenKind::Command => ExprKind::Unsupported(COMMAND),
        _ => return input.expected("an expression"),
    };
    input.advance();
    Ok(kind)
}

pub const COMMAND: &str = "a command in backticks";

/// Whether the next token, a name, is the prefix of a string or a command.
pub fn is_string_prefix(input: &mut Stream) -> bool {
    let next = input.ahead(1);
    !next.spaced && matches!(next.kind, TokenKind::RawString(_) | TokenKind::Command)
}

/// Whether the `:` or `$` that comes next applies to what follows, and is not a value itself.
fn is_applied(input: &mut Stream, mode: Mode) -> bool {
    let next = input.ahead(1);
    !next.spaced && (matches!(next.kind, TokenKind::Keyword(_)) || !mode.is_closer(next))
}

/// The symbol that `token` is when it is quoted.
pub fn symbol_name(input: &mut Stream, token: &Token) -> Option<Name> {
    match &token.kind {
        TokenKind::Name(name) => Some(name.clone()),
        TokenKind::Operator(operator) if !operator.dotted => Some(operator.name.clone()),
        TokenKind::Operator(_)
        | TokenKind::Keyword(_)
        | TokenKind::Punctuation(Dot | Ellipsis | Question | Arrow | Prime) => {
            Some(Name::new(input.spelling(token)))
        }
        _ => None,
    }
}

/// `:name`, `:+` and `:(==)`, or else a quoted expression.
pub fn quoted(input: &mut Stream, mode: Mode) -> Outcome<ExprKind> {
    input.advance();
    let next = input.upcoming();
    let enclosed = next.is(OpenParenthesis) && input.ahead(2).is(CloseParenthesis);
    let (word, length) = if enclosed { (input.ahead(1), 3) } else { (next, 1) };
    let is_statement = enclosed && matches!(word.kind, TokenKind::Keyword(_));
    if let Some(name) = symbol_name(input, word)
        && !is_statement
        && (enclosed || !is_string_prefix(input))
    {
        for _ in 0..length {
            input.advance();
        }
        return Ok(ExprKind::Literal(Literal::Symbol(name)));
    }
    const QUOTING: &str = "quoting an expression";
    let mode = Mode { index: false, ..mode };
    let inner = input.refusing(QUOTING, next.span, |it| it.nested(|input| atom(input, mode)))?;
    Ok(match inner.kind {
        ExprKind::Name(name) => ExprKind::Literal(Literal::Symbol(name)),
        // A quoted constant is that constant.
        ExprKind::Literal(literal) if !matches!(literal, Literal::Symbol(_)) => {
            ExprKind::Literal(literal)
        }
        _ => ExprKind::Unsupported(QUOTING),
    })
}

enum Piece {
    Text(Span),
    Value(Expr),
}

fn string(input: &mut Stream, mode: Mode) -> Outcome<ExprKind> {
    let quotes = input.advance().span;
    let mut pieces = Vec::new();
    loop {
        pieces.push(match &input.upcoming().kind {
            TokenKind::Text => Piece::Text(input.advance().span),
            TokenKind::Name(name) => Piece::Value(Expr::name(name.clone(), input.advance().span)),
            TokenKind::Punctuation(OpenParenthesis) => Piece::Value(interpolated(input, mode)?),
            TokenKind::StringEnd => break,
            _ => return input.expected("the end of the string"),
        });
    }
    input.advance();
    assemble(input, quotes, pieces)
}

/// The parentheses after a `$` in a string.
fn interpolated(input: &mut Stream, mode: Mode) -> Outcome<Expr> {
    let (opener, first) = (input.upcoming(), input.ahead(1));
    let is_bare_generator = |value: &Expr| {
        matches!(value.kind, ExprKind::Generator(..)) && value.span.start == first.span.start
    };
    match list(input, mode)?.into_single() {
        Some(value) if !is_bare_generator(&value) => Ok(value),
        _ => {
            let span = input.span_from_token(opener);
            let hint = "a tuple or a generator needs parentheses of its own, as in `$((a, b))`";
            advise(input, "`$( )` in a string holds one expression", hint, span)
        }
    }
}

/// Applies escapes and indentation, which can be done only when all the pieces are known.
fn assemble(input: &mut Stream, quotes: Span, pieces: Vec<Piece>) -> Outcome<ExprKind> {
    let source = input.source();
    let stretches = pieces.iter().filter_map(|piece| match piece {
        Piece::Text(span) => Some(&source[span.range()]),
        Piece::Value(_) => None,
    });
    let triple = quotes.range().len() > 1;
    let layout = if triple { Layout::triple(stretches, false) } else { Layout::default() };
    let is_plain = pieces.iter().all(|piece| matches!(piece, Piece::Text(_)));
    let mut parts = Vec::new();
    for piece in pieces {
        match piece {
            Piece::Value(value) => parts.push(value),
            Piece::Text(span) => match layout.unescape(source, span, span.start == quotes.end) {
                Ok(bytes) if bytes.is_empty() => {}
                Ok(bytes) => parts.push(Expr::new(ExprKind::Literal(Literal::String(bytes)), span)),
                Err(error) => return input.fail(error),
            },
        }
    }
    if !is_plain {
        return Ok(ExprKind::Interpolation(parts));
    }
    Ok(parts.pop().map_or(ExprKind::Literal(Literal::String(Vec::new())), |text| text.kind))
}
