//! Assignments, bare tuples and binary operators, by precedence climbing.
//!
//! Chumsky's Pratt parser folds two operands at a time, and recurses without a bound. Julia's
//! operators need more: `a + b + c`, `a < b < c` and `a:b:c` are one node each.

use super::errors::advise;
use super::input::{Lookahead, Outcome, Rule, Stream, rule};
use super::mode::Mode;
use super::operands::operand;
use crate::ast::{Arguments, Expr, ExprKind, Name, Notation, Update};
use crate::lexer::operators::{Precedence, is_unary, is_variadic};
use crate::lexer::{Punctuation, Token, TokenKind};

/// An expression in which commas make a tuple, as in `a, b = b, a`.
pub fn statement<'s>(mode: Mode) -> impl Rule<'s, Expr> {
    rule(move |input| assignment(input, mode, bare_tuple))
}

/// An expression that ends at a comma.
pub fn expression<'s>(mode: Mode) -> impl Rule<'s, Expr> {
    rule(move |input| assignment(input, mode, pair))
}

/// An expression whose operators bind at least as tightly as `loosest`.
pub fn operation<'s>(mode: Mode, loosest: Precedence) -> impl Rule<'s, Expr> {
    rule(move |input| climb(input, mode, loosest))
}

fn pair(input: &mut Stream, mode: Mode) -> Outcome<Expr> {
    climb(input, mode, Precedence::Pair)
}

fn assignment(
    input: &mut Stream,
    mode: Mode,
    side: fn(&mut Stream, Mode) -> Outcome<Expr>,
) -> Outcome<Expr> {
    let first = input.upcoming();
    let left = side(input, mode)?;
    if infix(input, mode) != Some(Precedence::Assignment) {
        return Ok(left);
    }
    let operator = input.advance();
    let right = input.nested(|input| assignment(input, mode, side))?;
    Ok(input.node(first, binary(operator, left, right)))
}

fn bare_tuple(input: &mut Stream, mode: Mode) -> Outcome<Expr> {
    let is_comma = |token: &Token| token.is(Punctuation::Comma) && !mode.breaks_before(token);
    let first = input.upcoming();
    let item = pair(input, mode)?;
    if !is_comma(input.upcoming()) {
        return Ok(item);
    }
    let mut positional = vec![item];
    while is_comma(input.upcoming()) {
        input.advance();
        if !input.upcoming().is("=") {
            positional.push(pair(input, mode)?);
        }
    }
    let items = Arguments { positional, parameters: None };
    Ok(input.node(first, ExprKind::Tuple(Box::new(items))))
}

/// The level of the next token, if it is an operator that continues the expression.
pub fn infix(input: &mut Stream, mode: Mode) -> Option<Precedence> {
    let token = input.upcoming();
    if mode.breaks_before(token) {
        return None;
    }
    match &token.kind {
        TokenKind::Operator(operator) => {
            let name = operator.name.as_str();
            let begins_element = mode.spaces
                && token.spaced
                && !input.ahead(1).spaced
                && (is_unary(name) || matches!(name, ":" | "$" | "&"));
            let is_binary = operator.precedence != Precedence::Prefix;
            (is_binary && !begins_element && (mode.ranges || name != ":"))
                .then_some(operator.precedence)
        }
        TokenKind::Name(name) if matches!(&**name, "in" | "isa") => Some(Precedence::Comparison),
        TokenKind::Punctuation(Punctuation::Question) => Some(Precedence::Conditional),
        TokenKind::Punctuation(Punctuation::Ellipsis) => Some(Precedence::Range),
        _ => None,
    }
}

fn climb(input: &mut Stream, mode: Mode, loosest: Precedence) -> Outcome<Expr> {
    input.nested(|input| {
        let first = input.upcoming();
        let mut left = operand(input, mode)?;
        while let Some(level) = infix(input, mode).filter(|level| *level >= loosest) {
            input.deepen()?;
            let kind = match level {
                Precedence::Conditional => ternary(input, mode, left),
                Precedence::Comparison => comparison(input, mode, left),
                Precedence::Range => range(input, mode, left),
                _ => arithmetic(input, mode, level, left),
            }?;
            left = input.node(first, kind);
        }
        Ok(left)
    })
}

fn arithmetic(input: &mut Stream, mode: Mode, level: Precedence, left: Expr) -> Outcome<ExprKind> {
    let operator = input.advance();
    let right = climb(input, mode, level.of_right_operand())?;
    let variadic = operator.operator().filter(|found| !found.dotted && is_variadic(&found.name));
    let Some(variadic) = variadic else { return Ok(binary(operator, left, right)) };
    let mut operands = vec![left, right];
    while infix(input, mode).is_some() && input.accept(variadic.name.as_str()) {
        operands.push(climb(input, mode, level.of_right_operand())?);
    }
    Ok(apply(operator, operands))
}

fn comparison(input: &mut Stream, mode: Mode, left: Expr) -> Outcome<ExprKind> {
    let operator = input.advance();
    let right = climb(input, mode, Precedence::PipeLeft)?;
    if infix(input, mode) != Some(Precedence::Comparison) {
        return Ok(binary(operator, left, right));
    }
    let mut chain = vec![left, operator_value(operator), right];
    while infix(input, mode) == Some(Precedence::Comparison) {
        chain.push(operator_value(input.advance()));
        chain.push(climb(input, mode, Precedence::PipeLeft)?);
    }
    Ok(ExprKind::Comparison(chain))
}

/// `a:b`, `a:b:c`, `a..b` and `a...`.
fn range(input: &mut Stream, mode: Mode, left: Expr) -> Outcome<ExprKind> {
    let operator = input.advance();
    if operator.is(Punctuation::Ellipsis) {
        return Ok(ExprKind::Splat(Box::new(left)));
    }
    let mut operands = vec![left, range_bound(input, mode)?];
    if operator.is(":") && infix(input, mode).is_some() && input.accept(":") {
        operands.push(range_bound(input, mode)?);
    }
    let next = input.upcoming();
    if infix(input, mode) == Some(Precedence::Range)
        && !(next.is(Punctuation::Ellipsis) || operator.is(":") && next.is(":"))
    {
        return input.reject("these range operators need parentheses", next.span);
    }
    Ok(apply(operator, operands))
}

fn range_bound(input: &mut Stream, mode: Mode) -> Outcome<Expr> {
    let (operator, next) = (input.previous(), input.upcoming());
    if operator.is(":") && mode.breaks_before(next) {
        let hint = "a block begins without a colon, and a range has its end on the same line";
        return advise(input, "a line cannot end in `:`", hint, operator.span);
    }
    climb(input, mode, Precedence::Sum)
}

fn ternary(input: &mut Stream, mode: Mode, condition: Expr) -> Outcome<ExprKind> {
    let spaced_mark = |input: &mut Stream| {
        let (mark, next) = (input.advance(), input.upcoming());
        if mark.spaced && (next.spaced || next.is_end_of_input()) {
            return Ok(());
        }
        input.reject("the `?` and `:` of a conditional need a space on each side", mark.span)
    };
    spaced_mark(input)?;
    let then = input.nested(|input| assignment(input, Mode { ranges: false, ..mode }, pair))?;
    if !input.upcoming().is(":") || mode.breaks_before(input.upcoming()) {
        return input.expected("the `:` of a conditional");
    }
    spaced_mark(input)?;
    let otherwise = input.nested(|input| assignment(input, mode, pair))?;
    Ok(ExprKind::Ternary(Box::new(condition), Box::new(then), Box::new(otherwise)))
}

/// The name of the operator that `token` is, and whether it has a dot.
fn operator_name(token: &Token) -> (&Name, bool) {
    match &token.kind {
        TokenKind::Operator(operator) => (&operator.name, operator.dotted),
        TokenKind::Name(word) => (word, false),
        other => unreachable!("{other:?} was taken for an operator"),
    }
}

/// The operator `token` as a value.
pub fn operator_value(token: &Token) -> Expr {
    match operator_name(token) {
        (name, true) => Expr::new(ExprKind::DottedOperator(name.clone()), token.span),
        (name, false) => Expr::name(name.clone(), token.span),
    }
}

/// A call of the operator `token`.
pub fn apply(token: &Token, positional: Vec<Expr>) -> ExprKind {
    let (name, dotted) = operator_name(token);
    let callee = Box::new(Expr::name(name.clone(), token.span));
    let arguments = Box::new(Arguments { positional, parameters: None });
    if dotted {
        ExprKind::DotCall { callee, arguments, notation: Notation::Operator }
    } else {
        ExprKind::Call { callee, arguments, notation: Notation::Operator }
    }
}

/// `left token right`, which is a call unless the operator is syntax.
pub fn binary(token: &Token, left: Expr, right: Expr) -> ExprKind {
    let (name, dotted) = operator_name(token);
    let is_syntax = token.operator().is_some_and(|operator| operator.is_syntactic());
    if !is_syntax && !token.is("<:") && !token.is(">:") {
        return apply(token, vec![left, right]);
    }
    let (left, right) = (Box::new(left), Box::new(right));
    match name.as_str() {
        "=" if dotted => ExprKind::DotAssign(left, right),
        "=" => ExprKind::Assign(left, right),
        "&&" => ExprKind::And { left, right, dotted },
        "||" => ExprKind::Or { left, right, dotted },
        "::" => ExprKind::Typed(Some(left), right),
        "<:" => ExprKind::Subtype(Some(left), right),
        ">:" => ExprKind::Supertype(Some(left), right),
        ":=" | "≔" | "≕" | "⩴" => ExprKind::Unsupported("an assignment operator for macros"),
        updating => {
            let name = Name::new(updating.trim_end_matches('='));
            ExprKind::UpdateAssign(left, Update { name, dotted }, right)
        }
    }
}
