//! Generators become Base's lazy iterators over closures.

use super::declarations::Declarations;
use super::expansion::{BASE, Template, reserved};
use super::{Lowering, refusal, syntax};
use crate::ast::{Arguments, Expr, ExprKind, ForClause};

/// Each `for` nests the tree deeper than the parser saw it, and a tree is walked by recursion.
const MAX_CLAUSES: usize = 16;

pub fn expand(mut body: Expr, clauses: Vec<ForClause>, make: Template) -> Lowering<Expr> {
    if clauses.len() > MAX_CLAUSES {
        return Err(refusal(
            &format!("a generator with more than {MAX_CLAUSES} `for`s"),
            make.span,
        ));
    }
    if Declarations::of([&body]).returns {
        let message = "\"return\" not allowed inside comprehension or generator";
        return Err(syntax(message, body.span));
    }
    for (inner_count, ForClause { iterations, filter }) in clauses.into_iter().rev().enumerate() {
        let (targets, sources): (Vec<_>, Vec<_>) =
            iterations.into_iter().map(|each| (each.target, each.source)).unzip();
        let target = only_or(targets, |positional| {
            make.node(ExprKind::Tuple(Box::new(Arguments { positional, parameters: None })))
        });
        let mut source = only_or(sources, |sources| make.call_base("product", sources));
        if let Some(filter) = filter {
            source = make.call_base("Filter", [function_of(&target, filter, make), source]);
        }
        body = make.call_base("Generator", [function_of(&target, body, make), source]);
        if inner_count > 0 {
            body = make.call_base("Flatten", [body]);
        }
    }
    Ok(body)
}

fn only_or(exprs: Vec<Expr>, combine: impl FnOnce(Vec<Expr>) -> Expr) -> Expr {
    <[Expr; 1]>::try_from(exprs).map_or_else(combine, |[only]| only)
}

/// A function that assigns its argument to `target`, as a loop would, and evaluates `body`.
fn function_of(target: &Expr, body: Expr, make: Template) -> Expr {
    let make = Template { span: body.span, ..make };
    // As in Julia, where it lets `sum(x for x in Int[])` know its zero.
    if target.as_name().is_some_and(|name| Some(name) == body.as_name() && name != "_") {
        return reserved(BASE, "identity", body.span);
    }
    if target.as_name().is_some() {
        return make.lambda(target.clone(), body);
    }
    let item = make.temporary("item");
    let binding = make.assign(target, item.clone());
    make.lambda(item, make.node(ExprKind::Let(vec![binding], Box::new(body))))
}
