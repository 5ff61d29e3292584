//! What binds more tightly than `*`. From the loosest: `where`, juxtaposition (`2x`), prefix
//! operators, `^`, and `::` with `->`. Each has exceptions that no table of precedences can hold:
//! `-2x` is `(-2)x` but `-2^x` is `-(2^x)`, and `2^3x` is `2^(3x)`.

use chumsky::prelude::*;

use super::atoms::atom;
use super::control::keyword_form;
use super::expressions::{apply, binary, expression, infix, operation, operator_value};
use super::input::{Lookahead, Outcome, Stream};
use super::lists::{as_keyword, list};
use super::mode::Mode;
use super::suffixes::{call, suffixes};
use crate::ast::{Arguments, Expr, ExprKind, Literal, Notation};
use crate::lexer::numbers::with_sign;
use crate::lexer::operators::{Operator, Precedence, is_unary};
use crate::lexer::{Keyword, Punctuation::*, Token, TokenKind};

/// An operand of a binary operator.
pub fn operand(input: &mut Stream, mode: Mode) -> Outcome<Expr> {
    let first = input.upcoming();
    let body = juxtaposition(input, mode)?;
    where_clauses(input, mode, first, body)
}

/// Any `where` after `body`, which began at `first`.
pub fn where_clauses(
    input: &mut Stream,
    mode: Mode,
    first: &Token,
    mut body: Expr,
) -> Outcome<Expr> {
    while mode.wheres && !mode.breaks_before(input.upcoming()) && input.accept("where") {
        input.deepen()?;
        let variables = if input.upcoming().is(OpenBrace) {
            input.nested(|input| list(input, mode))?.without_parameters(input)?
        } else {
            vec![input.parse(operation(Mode { wheres: false, ..mode }, Precedence::Comparison))?]
        };
        body = input.node(first, ExprKind::Where(Box::new(body), variables));
    }
    Ok(body)
}

fn juxtaposition(input: &mut Stream, mode: Mode) -> Outcome<Expr> {
    let first = input.upcoming();
    let factor = prefixed(input, mode)?;
    if !is_juxtaposed(input, mode, &factor) {
        return Ok(factor);
    }
    let mut factors = vec![factor];
    while factors.last().is_some_and(|factor| is_juxtaposed(input, mode, factor)) {
        factors.push(input.nested(|input| prefixed(input, mode))?);
    }
    let callee = Box::new(Expr::name("*", input.span_from_token(first)));
    let arguments = Box::new(Arguments { positional: factors, parameters: None });
    Ok(input.node(first, ExprKind::Call { callee, arguments, notation: Notation::Operator }))
}

pub fn is_number(expr: &Expr) -> bool {
    use Literal::{Char, String, Symbol};
    matches!(&expr.kind, ExprKind::Literal(value) if !matches!(value, Char(_) | String(_) | Symbol(_)))
}

/// Whether the next token begins a factor that multiplies `left`.
fn is_juxtaposed(input: &mut Stream, mode: Mode, left: &Expr) -> bool {
    let next = input.upcoming();
    let begins_factor = !next.spaced
        && match &next.kind {
            TokenKind::Name(name) => !matches!(&**name, "in" | "isa" | "where"),
            TokenKind::Keyword(Keyword::Begin | Keyword::End) => mode.index,
            TokenKind::Operator(operator) => matches!(&*operator.name, "√" | "∛" | "∜"),
            TokenKind::Punctuation(OpenParenthesis | At) | TokenKind::Literal(Literal::Bool(_)) => {
                true
            }
            _ => false,
        };
    begins_factor
        && match input.previous().kind {
            TokenKind::StringEnd | TokenKind::Operator(_) => false,
            TokenKind::Keyword(_) => matches!(left.kind, ExprKind::IndexBegin | ExprKind::IndexEnd),
            _ => true,
        }
}

fn prefixed(input: &mut Stream, mode: Mode) -> Outcome<Expr> {
    let first = input.upcoming();
    match first.operator() {
        Some(operator) if !first.is(":") && !first.is("$") => {
            input.nested(|input| after_operator(input, mode, operator))
        }
        _ => power(input, mode),
    }
}

/// An operand that begins with `operator`, as a prefix, a sign, a callee or a value.
fn after_operator(input: &mut Stream, mode: Mode, operator: &Operator) -> Outcome<Expr> {
    let (first, next) = (input.upcoming(), input.ahead(1));
    if first.is("::") {
        input.advance();
        let declared = Box::new(declared_type(input, mode)?);
        return Ok(input.node(first, ExprKind::Typed(None, declared)));
    }
    if let Some(number) = signed_number(input) {
        return power_of(input, mode, first, number);
    }
    let is_value = mode.ends_at(next) || next.operator().is_some_and(|after| after.name == "=");
    let is_bound = first.is("<:") || first.is(">:");
    if operator.is_syntactic() || is_value || next.is_attached(OpenBrace) {
        return power(input, mode);
    }
    if !is_unary(&operator.name) && !is_bound && !first.is("&") {
        if next.is_attached(OpenParenthesis) {
            return power(input, mode);
        }
        return input.expected("an operand");
    }
    input.advance();
    let argument = if next.is(OpenParenthesis) {
        let items = list(input, mode)?;
        if items.is_argument_list() {
            if next.spaced {
                return input.reject("a space cannot precede the `(` of a call", next.span);
            }
            let arguments = items.into_arguments(input)?;
            let called = input.node(first, call(operator_value(first), arguments));
            let called = suffixes(input, mode, first, called)?;
            return power_of(input, mode, first, called);
        }
        let group = items.into_parenthesized(input, next)?;
        let group = suffixes(input, mode, next, group)?;
        let group = power_of(input, mode, next, group)?;
        if is_bound { where_clauses(input, mode, next, group)? } else { group }
    } else if is_bound {
        operand(input, mode)?
    } else {
        prefixed(input, mode)?
    };
    Ok(input.node(first, prefix_operation(first, argument)))
}

fn prefix_operation(operator: &Token, argument: Expr) -> ExprKind {
    if operator.is("<:") {
        ExprKind::Subtype(None, Box::new(argument))
    } else if operator.is(">:") {
        ExprKind::Supertype(None, Box::new(argument))
    } else if operator.is("&") {
        ExprKind::Unsupported("the prefix operator `&`")
    } else {
        apply(operator, vec![argument])
    }
}

/// Takes a sign and a number as one literal, unless what follows binds the number first.
fn signed_number(input: &mut Stream) -> Option<Expr> {
    let (sign, number, after) = (input.upcoming(), input.ahead(1), input.ahead(2));
    let TokenKind::Literal(literal) = &number.kind else { return None };
    let is_bound_first = after.is_attached(OpenBracket)
        || after.is_attached(OpenBrace)
        || after.operator().is_some_and(|operator| operator.precedence == Precedence::Power);
    if number.spaced || is_bound_first || !(sign.is("-") || sign.is("+")) {
        return None;
    }
    let literal = with_sign(literal, sign.is("-"))?;
    input.advance();
    input.advance();
    Some(input.node(sign, ExprKind::Literal(literal)))
}

fn power(input: &mut Stream, mode: Mode) -> Outcome<Expr> {
    let first = input.upcoming();
    let base = primary(input, mode)?;
    power_of(input, mode, first, base)
}

/// Any `::`, `->` and `^` after `base`, which began at `first`.
fn power_of(input: &mut Stream, mode: Mode, first: &Token, mut base: Expr) -> Outcome<Expr> {
    while infix(input, mode) == Some(Precedence::Declaration) {
        input.deepen()?;
        let operator = input.advance();
        let declared = input.nested(|input| declared_type(input, mode))?;
        base = input.node(first, binary(operator, base, declared));
    }
    if !mode.breaks_before(input.upcoming()) && input.accept(Arrow) {
        let body = input.nested(|input| input.parse(expression(mode).map(Box::new)))?;
        return Ok(input.node(first, ExprKind::Lambda(Box::new(lambda_parameters(base)), body)));
    }
    if infix(input, mode) == Some(Precedence::Power) {
        let operator = input.advance();
        let exponent = input.nested(|input| juxtaposition(input, mode))?;
        base = input.node(first, binary(operator, base, exponent));
    }
    Ok(base)
}

/// What follows `::`.
fn declared_type(input: &mut Stream, mode: Mode) -> Outcome<Expr> {
    let first = input.upcoming();
    let declared = primary(input, mode)?;
    where_clauses(input, mode, first, declared)
}

/// Makes a tuple of the lone parameter in `x -> x`.
fn lambda_parameters(written: Expr) -> Expr {
    let span = written.span;
    let kind = match written.kind {
        ExprKind::Tuple(_) => return written,
        ExprKind::Where(inner, variables) => {
            ExprKind::Where(Box::new(lambda_parameters(*inner)), variables)
        }
        _ => {
            let positional = vec![as_keyword(written)];
            ExprKind::Tuple(Box::new(Arguments { positional, parameters: None }))
        }
    };
    Expr::new(kind, span)
}

/// A form that begins with a keyword, or an atom with its calls, indices and fields.
pub fn primary(input: &mut Stream, mode: Mode) -> Outcome<Expr> {
    let first = input.upcoming();
    if let Some(form) = keyword_form(input, mode) {
        let kind = form(input, mode)?;
        return Ok(input.node(first, kind));
    }
    let base = atom(input, mode)?;
    suffixes(input, mode, first, base)
}
