//! Definitions of functions, types and modules, and declarations of variables.

use chumsky::prelude::*;

use super::atoms::atom;
use super::blocks::{block, block_of, closed, module_item, statements};
use super::expressions::{operation, statement};
use super::input::{Lookahead, Outcome, Rule, Stream, rule, token, token_with};
use super::lists::list;
use super::mode::Mode;
use super::operands::{primary, where_clauses};
use super::suffixes::suffixes;
use crate::ast::{Expr, ExprKind};
use crate::diagnostic::Diagnostic;
use crate::lexer::operators::Precedence;
use crate::lexer::{Keyword::*, Punctuation::*};

pub fn function<'s>() -> impl Rule<'s, ExprKind> {
    closed(token(Function).ignore_then(rule(function_parts)))
}

pub fn macro_definition<'s>() -> impl Rule<'s, ()> {
    closed(token(Macro).then(rule(function_parts))).ignored()
}

fn function_parts(input: &mut Stream) -> Outcome<ExprKind> {
    let signature = Box::new(input.nested(signature)?);
    let is_name = matches!(signature.kind, ExprKind::Name(_) | ExprKind::Dollar(_));
    if is_name && (input.upcoming().is(End) || input.upcoming().is_end_of_input()) {
        return Ok(ExprKind::Function { signature, body: None });
    }
    if !is_signature(&signature) {
        return input.reject("a function needs its parameters, in parentheses", signature.span);
    }
    Ok(ExprKind::Function { signature, body: Some(Box::new(input.parse(block())?)) })
}

fn is_signature(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Typed(Some(inner), _) | ExprKind::Where(inner, _) => is_signature(inner),
        ExprKind::Call { .. } | ExprKind::Tuple(_) | ExprKind::MacroCall(_) => true,
        _ => false,
    }
}

/// Unlike in an expression, `where` here applies to the whole of `f(x)::T`.
fn signature(input: &mut Stream) -> Outcome<Expr> {
    let (mode, first) = (Mode::STATEMENT, input.upcoming());
    let head =
        if first.is(OpenParenthesis) { parenthesized_head(input) } else { atom(input, mode) }?;
    let is_anonymous = matches!(head.kind, ExprKind::Tuple(_));
    let mut signature = if is_anonymous { head } else { suffixes(input, mode, first, head)? };
    if !input.upcoming().starts_line() && input.accept("::") {
        let result = Box::new(primary(input, mode)?);
        signature = input.node(first, ExprKind::Typed(Some(Box::new(signature)), result));
    }
    where_clauses(input, mode, first, signature)
}

/// The parameters of `function (x)`, the callee of `function (f::F)(x)`, or a whole signature.
fn parenthesized_head(input: &mut Stream) -> Outcome<Expr> {
    let opener = input.upcoming();
    let items = list(input, Mode::STATEMENT)?;
    let next = input.upcoming();
    let is_callee =
        [OpenParenthesis, OpenBrace, Dot].into_iter().any(|mark| next.is_attached(mark));
    let is_whole = |item: &Expr| match &item.kind {
        ExprKind::Typed(Some(inner), _) => matches!(inner.kind, ExprKind::Call { .. }),
        kind => matches!(kind, ExprKind::Call { .. } | ExprKind::Where(..)),
    };
    if is_callee || items.single().is_some_and(is_whole) {
        return items.into_parenthesized(input, opener);
    }
    let parameters = items.into_arguments(input)?;
    Ok(input.node(opener, ExprKind::Tuple(Box::new(parameters))))
}

/// `Name{T} <: Supertype`
fn type_signature<'s>() -> impl Rule<'s, Box<Expr>> {
    operation(Mode::STATEMENT, Precedence::Comparison).map(Box::new)
}

pub fn structure<'s>() -> impl Rule<'s, ExprKind> {
    let mutable = token("mutable").or_not().map(|word| word.is_some());
    let body = block_of(statement(Mode { fields: true, ..Mode::STATEMENT })).map(Box::new);
    mutable
        .then(closed(token(Struct).ignore_then(type_signature()).then(body)))
        .map(|(mutable, (signature, body))| ExprKind::Struct { mutable, signature, body })
}

pub fn abstract_type<'s>() -> impl Rule<'s, ExprKind> {
    let keywords = token("abstract").then(token("type"));
    closed(keywords.ignore_then(type_signature()).then_ignore(token(Semicolon).repeated()))
        .map(ExprKind::AbstractType)
}

pub fn primitive_type<'s>() -> impl Rule<'s, ()> {
    let part = operation(Mode::STATEMENT.in_macro_arguments(), Precedence::Conditional);
    closed(group((token("primitive"), token("type"), part, part, token(Semicolon).repeated())))
        .ignored()
}

pub fn module<'s>() -> impl Rule<'s, ExprKind> {
    let bare = token(Module).to(false).or(token(Baremodule).to(true));
    let other_name = rule(|input| match input.upcoming() {
        next if Mode::STATEMENT.ends_at(next) => input.expected("the name of the module"),
        next => input.fail(Diagnostic::unsupported("a module name that is no word", next.span)),
    });
    let name = token_with(|token| token.name().cloned()).or(other_name);
    closed(group((bare, name, statements(module_item()))))
        .map(|(bare, name, body)| ExprKind::Module { bare, name, body })
}

/// `const`, `global` and `local`, alone or as a pair in either order.
pub fn declaration(input: &mut Stream, mode: Mode) -> Outcome<ExprKind> {
    let first = input.upcoming();
    let mut is_constant = input.accept(Const);
    let scope: Option<fn(Vec<Expr>) -> ExprKind> = if input.accept(Global) {
        Some(ExprKind::Global)
    } else if input.accept(Local) {
        Some(ExprKind::Local)
    } else {
        None
    };
    is_constant = is_constant || input.accept(Const);
    let mut declared = input.parse(statement(Mode::STATEMENT))?;
    if is_constant && !mode.fields && !matches!(declared.kind, ExprKind::Assign(..)) {
        let span = input.span_from_token(first);
        return input.reject("a `const` needs a value, as in `const x = 1`", span);
    }
    if let Some(scope) = scope {
        let variables = match declared.kind {
            ExprKind::Tuple(names) if names.parameters.is_none() => names.positional,
            _ => vec![declared],
        };
        declared = input.node(first, scope(variables));
    }
    Ok(if is_constant { ExprKind::Const(Box::new(declared)) } else { declared.kind })
}
