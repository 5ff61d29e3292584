//! The macros that ask about a call's method or code, and `@opaque`.

use super::expansion::{BASE, Template, reserved};
use super::macros::exactly;
use crate::ast::{Arguments, Expr, ExprKind, Literal, Notation};

/// The callee and the arguments of a call, an index, a field or an assignment to one of the last two.
fn call_parts(expr: Expr, make: Template) -> Option<Arguments> {
    let (target, value) = match expr.kind {
        ExprKind::Assign(target, value) => (target.kind, Some(*value)),
        kind => (kind, None),
    };
    let accessor =
        |names: [&str; 2]| reserved(BASE, names[usize::from(value.is_some())], make.span);
    let positional = match target {
        ExprKind::Call { callee, mut arguments, .. } if value.is_none() => {
            arguments.positional.insert(0, *callee);
            return Some(*arguments);
        }
        ExprKind::Index(array, indices) => {
            let leading = [accessor(["getindex", "setindex!"]), *array];
            leading.into_iter().chain(value).chain(indices).collect()
        }
        ExprKind::Field(object, name) => {
            let name = make.node(ExprKind::Literal(Literal::Symbol(name)));
            let leading = [accessor(["getproperty", "setproperty!"]), *object, name];
            leading.into_iter().chain(value).collect()
        }
        _ => return None,
    };
    Some(Arguments { positional, parameters: None })
}

fn call_base(name: &str, arguments: Arguments, make: Template) -> Expr {
    let (callee, arguments) = (reserved(BASE, name, make.span).into(), arguments.into());
    make.node(ExprKind::Call { callee, arguments, notation: Notation::Call })
}

pub fn which(arguments: Vec<Expr>, make: Template) -> Option<Expr> {
    let [expr] = exactly(arguments)?;
    Some(call_base("which_for", call_parts(expr, make)?, make))
}

/// `@code_typed name=value f(x)`, where `function` names what takes the options.
pub fn code(function: &str, mut arguments: Vec<Expr>, make: Template) -> Option<Expr> {
    let call = call_base("callee_and_types", call_parts(arguments.pop()?, make)?, make);
    let option = |option: Expr| match option.kind {
        ExprKind::Assign(name, value) if name.as_name().is_some() => {
            Some(make.node(ExprKind::Keyword(name, value)))
        }
        _ => None,
    };
    let options = arguments.into_iter().map(option).collect::<Option<Vec<_>>>()?;
    let positional = [make.node(ExprKind::Splat(call.into()))].into_iter().chain(options).collect();
    let found = call_base(function, Arguments { positional, parameters: None }, make);
    Some(make.call_base("sole_result", [found]))
}

/// `@opaque lambda`, `@opaque A lambda` or `@opaque A -> R lambda`, where `_` leaves a type open.
pub fn opaque(mut arguments: Vec<Expr>, make: Template) -> Option<Expr> {
    let function = arguments.pop().filter(|it| matches!(it.kind, ExprKind::Lambda(..)))?;
    let types = match arguments.pop() {
        Some(Expr { kind: ExprKind::Lambda(taken, given), .. }) => [*taken, *given].map(Some),
        only => [only, None],
    };
    let [taken, given] = types.map(|ty| {
        let ty = ty.map(unwrapped).filter(|ty| ty.as_name().is_none_or(|name| *name != "_"));
        ty.unwrap_or_else(|| make.nothing())
    });
    arguments.is_empty().then(|| make.call_base("opaque_function", [function, taken, given]))
}

/// The parser gives each side of `->` a tuple or a block of its own.
fn unwrapped(mut expr: Expr) -> Expr {
    match &mut expr.kind {
        ExprKind::Block(items) if items.len() == 1 => items.remove(0),
        ExprKind::Tuple(items) if items.positional.len() == 1 => items.positional.remove(0),
        _ => expr,
    }
}
