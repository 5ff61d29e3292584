//! What follows an atom and binds to it: calls, indices, type parameters, fields and adjoints.

use chumsky::prelude::*;

use super::arrays::array;
use super::atoms::{atom, is_string_prefix, quoted};
use super::blocks::{block, closed, ends_header};
use super::errors::advise;
use super::expressions::operation;
use super::input::{Lookahead, Outcome, Rule, Stream, before, comma_separated, node, token};
use super::lists::list;
use super::macros::{macro_call, prefixed_string};
use super::mode::Mode;
use super::operands::is_number;
use crate::ast::{Arguments, Expr, ExprKind, Literal, Name, Notation};
use crate::diagnostic::Diagnostic;
use crate::lexer::operators::Precedence;
use crate::lexer::{Keyword, Punctuation::*, Token, TokenKind};

/// Any suffixes of `base`, which began at `first`.
pub fn suffixes(input: &mut Stream, mode: Mode, first: &Token, mut base: Expr) -> Outcome<Expr> {
    loop {
        let next = input.upcoming();
        let suffix: fn(&mut Stream, Mode, Expr) -> Outcome<ExprKind> = match next.kind {
            _ if mode.breaks_before(next) || mode.spaces && next.spaced => return Ok(base),
            // `2(x + 1)` is a product.
            TokenKind::Punctuation(OpenParenthesis) if is_number(&base) => return Ok(base),
            TokenKind::Punctuation(OpenParenthesis) => arguments,
            TokenKind::Punctuation(OpenBracket) => index,
            TokenKind::Punctuation(OpenBrace) => type_parameters,
            TokenKind::Punctuation(Dot) => after_dot,
            TokenKind::Punctuation(Prime) => adjoint,
            _ => return Ok(base),
        };
        if next.spaced {
            return misplaced_space(input, next);
        }
        input.deepen()?;
        let kind = suffix(input, mode, base)?;
        base = input.node(first, kind);
    }
}

#[cold]
fn misplaced_space<T>(input: &mut Stream, next: &Token) -> Outcome<T> {
    let message = format!("a space cannot precede this `{}`", input.spelling(next));
    let hint = if next.starts_line() {
        "a comma or a closing bracket may be missing on the line before"
    } else {
        "remove the space, or separate the two expressions"
    };
    advise(input, &message, hint, next.span)
}

/// `callee(arguments)`, where the callee may be an operator with a meaning of its own.
pub fn call(callee: Expr, mut arguments: Arguments) -> ExprKind {
    let notation = Notation::Call;
    match callee.kind {
        ExprKind::DottedOperator(name) => {
            let callee = Box::new(Expr::name(name, callee.span));
            ExprKind::DotCall {
                callee,
                arguments: Box::new(arguments),
                notation: Notation::Operator,
            }
        }
        ExprKind::Name(name)
            if matches!(&*name, "<:" | ">:")
                && arguments.positional.len() == 2
                && arguments.parameters.is_none() =>
        {
            let right = Box::new(arguments.positional.remove(1));
            let left = arguments.positional.pop().map(Box::new);
            if name == "<:" {
                ExprKind::Subtype(left, right)
            } else {
                ExprKind::Supertype(left, right)
            }
        }
        _ => ExprKind::Call { callee: Box::new(callee), arguments: Box::new(arguments), notation },
    }
}

fn arguments(input: &mut Stream, mode: Mode, callee: Expr) -> Outcome<ExprKind> {
    let mut arguments = list(input, mode)?.into_arguments(input)?;
    add_do_block(input, mode, &mut arguments)?;
    Ok(call(callee, arguments))
}

/// Makes the `do` block that comes next, if one does, the first of `arguments`.
pub fn add_do_block(input: &mut Stream, mode: Mode, arguments: &mut Arguments) -> Outcome<()> {
    let next = input.upcoming();
    if next.is(Keyword::Do) && !mode.breaks_before(next) {
        arguments.positional.insert(0, input.nested(|input| input.parse(do_block()))?);
    }
    Ok(())
}

fn do_block<'s>() -> impl Rule<'s, Expr> {
    let parameters = before(ends_header)
        .map(|()| Vec::new())
        .or(comma_separated(operation(Mode::STATEMENT, Precedence::Range)))
        .map(|positional| ExprKind::Tuple(Box::new(Arguments { positional, parameters: None })));
    let function = node(parameters)
        .then(block())
        .map(|(parameters, body)| ExprKind::Lambda(Box::new(parameters), Box::new(body)));
    node(closed(token(Keyword::Do).ignore_then(function)))
}

fn index(input: &mut Stream, mode: Mode, base: Expr) -> Outcome<ExprKind> {
    array(input, Mode { index: true, ..mode }, Some(Box::new(base)))
}

fn type_parameters(input: &mut Stream, mode: Mode, base: Expr) -> Outcome<ExprKind> {
    let parameters = list(input, mode)?.without_parameters(input)?;
    Ok(ExprKind::Curly(Box::new(base), parameters))
}

fn adjoint(input: &mut Stream, _: Mode, base: Expr) -> Outcome<ExprKind> {
    let prime = input.advance();
    Ok(match input.spelling(prime) {
        "'" => ExprKind::Adjoint(Box::new(base)),
        suffixed => Expr::call(Expr::name(suffixed, prime.span), vec![base], prime.span).kind,
    })
}

fn after_dot(input: &mut Stream, mode: Mode, base: Expr) -> Outcome<ExprKind> {
    input.advance();
    let next = input.upcoming();
    let field = match &next.kind {
        TokenKind::Punctuation(OpenParenthesis) if !next.spaced => {
            let arguments = list(input, mode)?.into_arguments(input)?;
            let (callee, arguments) = (Box::new(base), Box::new(arguments));
            return Ok(ExprKind::DotCall { callee, arguments, notation: Notation::Call });
        }
        TokenKind::Punctuation(At) => return macro_call(input, mode, Some(base)),
        TokenKind::Name(name) if is_string_prefix(input) => {
            return prefixed_string(input, Some(base), name);
        }
        TokenKind::Name(name) => {
            input.advance();
            name.clone()
        }
        TokenKind::Keyword(_) | TokenKind::Literal(Literal::Bool(_)) => {
            input.advance();
            Name::new(input.spelling(next))
        }
        _ if next.is(":") => match quoted(input, mode)? {
            ExprKind::Literal(Literal::Symbol(name)) => name,
            _ => return Ok(ExprKind::Unsupported(COMPUTED_FIELD)),
        },
        _ if next.is("$") || next.kind == TokenKind::StringStart => {
            atom(input, mode)?;
            return Ok(ExprKind::Unsupported(COMPUTED_FIELD));
        }
        _ if mode.is_closer(next) => return input.expected("a name after the dot"),
        _ => return input.fail(Diagnostic::unsupported(COMPUTED_FIELD, next.span)),
    };
    Ok(ExprKind::Field(Box::new(base), field))
}

const COMPUTED_FIELD: &str = "a field that is not written as a name";
