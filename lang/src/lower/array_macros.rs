//! The macros that change what array syntax means: `@.`, `@view`, `@views` and `@threads`.

use super::expansion::{BASE, Template, reserved};
use super::signature::is_signature;
use crate::ast::{Arguments, Expr, ExprKind, Iteration, Literal, MacroCall, Name, Notation};

/// The primitive macros that index through the Base function of the name after the `#`.
pub const VIEW: &str = "#view";
pub const MAYBE_VIEW: &str = "#maybeview";

fn only(arguments: Vec<Expr>) -> Option<Expr> {
    <[Expr; 1]>::try_from(arguments).ok().map(|[expr]| expr)
}

fn take(expr: &mut Expr) -> Expr {
    std::mem::replace(expr, Expr::new(ExprKind::Break, expr.span))
}

fn marked(name: &str, index: Expr) -> Expr {
    let span = index.span;
    let arguments = Arguments { positional: vec![index], parameters: None };
    let call = MacroCall { qualifier: None, name: name.into(), arguments };
    Expr::new(ExprKind::MacroCall(Box::new(call)), span)
}

pub fn view(arguments: Vec<Expr>, _: Template) -> Option<Expr> {
    let index = only(arguments).filter(|expr| matches!(expr.kind, ExprKind::Index(..)))?;
    Some(marked(VIEW, index))
}

pub fn views(arguments: Vec<Expr>, _: Template) -> Option<Expr> {
    let mut expr = only(arguments)?;
    use_views(&mut expr);
    Some(expr)
}

fn use_views(expr: &mut Expr) {
    match &mut expr.kind {
        ExprKind::Assign(target, value) | ExprKind::DotAssign(target, value) => {
            use_views_in_target(target);
            use_views(value);
        }
        ExprKind::UpdateAssign(target, update, value) if !update.dotted => {
            use_views_in_target(target);
            use_views(value);
        }
        ExprKind::MacroCall(call) if matches!(call.name.as_str(), "view" | VIEW | MAYBE_VIEW) => {
            call.arguments.positional.iter_mut().for_each(use_views_in_target);
        }
        ExprKind::Index(..) => {
            expr.for_each_child_mut(use_views);
            *expr = marked(MAYBE_VIEW, take(expr));
        }
        _ => expr.for_each_child_mut(use_views),
    }
}

/// What is assigned to stays an index, though the parts within it are read.
fn use_views_in_target(target: &mut Expr) {
    match target.kind {
        ExprKind::Tuple(_) => target.for_each_child_mut(use_views_in_target),
        _ => target.for_each_child_mut(use_views),
    }
}

pub fn dot(arguments: Vec<Expr>, _: Template) -> Option<Expr> {
    let mut expr = only(arguments)?;
    add_dots(&mut expr);
    Some(expr)
}

/// Ranges keep their meaning, and `$f(x)` asks for an ordinary call.
fn takes_dot(callee: &Expr) -> bool {
    match &callee.kind {
        ExprKind::Name(name) => name != ":",
        ExprKind::Dollar(_) | ExprKind::DottedOperator(_) | ExprKind::Literal(_) => false,
        _ => true,
    }
}

fn add_dots(expr: &mut Expr) {
    let span = expr.span;
    let dotted_relation = |name, left: &mut Expr, right: &mut Expr| ExprKind::DotCall {
        callee: Box::new(Expr::name(name, span)),
        arguments: Box::new(Arguments {
            positional: vec![take(left), take(right)],
            parameters: None,
        }),
        notation: Notation::Operator,
    };
    match &mut expr.kind {
        ExprKind::Dollar(inner) => return *expr = take(inner),
        ExprKind::Assign(signature, body) if is_signature(signature) => return add_dots(body),
        ExprKind::Function { body: Some(body), .. } => return add_dots(body),
        ExprKind::Let(bindings, body) => {
            for binding in bindings {
                if let ExprKind::Assign(_, value) = &mut binding.kind {
                    add_dots(value);
                }
            }
            return add_dots(body);
        }
        ExprKind::Call { callee, arguments, notation } if takes_dot(callee) => {
            let (callee, arguments) = (Box::new(take(callee)), std::mem::take(arguments));
            expr.kind = ExprKind::DotCall { callee, arguments, notation: *notation };
        }
        ExprKind::Comparison(chain) => {
            for operator in chain.iter_mut().skip(1).step_by(2) {
                if let ExprKind::Name(name) = &operator.kind {
                    operator.kind = ExprKind::DottedOperator(name.clone());
                }
            }
        }
        ExprKind::Subtype(Some(left), right) => expr.kind = dotted_relation("<:", left, right),
        ExprKind::Supertype(Some(left), right) => expr.kind = dotted_relation(">:", left, right),
        ExprKind::Assign(target, value) => {
            expr.kind = ExprKind::DotAssign(Box::new(take(target)), Box::new(take(value)));
        }
        ExprKind::UpdateAssign(_, update, _) => update.dotted = true,
        ExprKind::And { dotted, .. } | ExprKind::Or { dotted, .. } => *dotted = true,
        _ => {}
    }
    expr.for_each_child_mut(add_dots);
}

/// `Threads.run_in_parts(part -> for i in part body end, source)`
pub fn threads(mut arguments: Vec<Expr>, make: Template) -> Option<Expr> {
    let ExprKind::For(iterations, body) = arguments.pop()?.kind else { return None };
    let [Iteration { outer: false, target, source }] = <[_; 1]>::try_from(iterations).ok()? else {
        return None;
    };
    match &arguments[..] {
        [] => {}
        [Expr { kind: ExprKind::Literal(Literal::Symbol(schedule)), .. }]
            if matches!(schedule.as_str(), "static" | "dynamic" | "greedy") => {}
        _ => return None,
    }
    let part = make.temporary("part");
    let iteration = Iteration { outer: false, target, source: part.clone() };
    let worker = make.lambda(part, make.node(ExprKind::For(vec![iteration], body)));
    let module = Box::new(reserved(BASE, "Threads", make.span));
    let run = make.node(ExprKind::Field(module, Name::new("run_in_parts")));
    Some(Expr::call(run, vec![worker, source], make.span))
}
