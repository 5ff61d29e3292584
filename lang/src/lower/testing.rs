//! The macros of `Test`. Tested code stays in place, under a `try`, so that it costs no closure;
//! the library judges its outcome.

use super::calls::is_keyword;
use super::expansion::{BASE, Template, reserved};
use super::reporting::{module_call, place};
use crate::ast::{Arguments, Expr, ExprKind, Iteration, Literal, Name, Try};

/// The functions, besides comparison operators, whose operands a failure prints.
const EXPLAINED_FUNCTIONS: &[&str] = &[
    "isequal",
    "isapprox",
    "occursin",
    "startswith",
    "endswith",
    "isempty",
    "contains",
    "issetequal",
];
const COMPARISONS: &[&str] = &[
    "==", "!=", "≠", "===", "≡", "!==", "≢", "<", "<=", "≤", ">", ">=", "≥", "≈", "≉", "isa", "in",
    "∈", "∉", "∋", "∌", "⊆", "⊈", "⊊", "⊇", "⊉", "⊋",
];

fn call(name: &str, arguments: impl Into<Vec<Expr>>, make: Template) -> Expr {
    module_call("Test", name, arguments.into(), make)
}

fn tuple(positional: Vec<Expr>, parameters: Option<Vec<Expr>>, make: Template) -> Expr {
    make.node(ExprKind::Tuple(Box::new(Arguments { positional, parameters })))
}

/// `try body catch exception; handle(exception) finally finally end`
fn guarded(
    body: Expr,
    handle: impl FnOnce(Expr) -> Expr,
    finally: Option<Expr>,
    make: Template,
) -> Expr {
    let exception = make.temporary("exception");
    make.node(ExprKind::Try(Box::new(Try {
        body: make.block([body]),
        handler: Some(make.block([handle(exception.clone())])),
        variable: Some(exception),
        otherwise: None,
        finally: finally.map(|statement| make.block([statement])),
    })))
}

/// The `Returned` that `returned` gives, or else a `Threw`.
fn outcome(returned: Expr, make: Template) -> Expr {
    guarded(returned, |exception| call("Threw", [exception], make), None, make)
}

/// A `Returned` that remembers the operands of `expr`, if it is a comparison.
fn explained(expr: Expr, make: Template) -> Expr {
    let is_explained = |expr: &Expr| match &expr.kind {
        ExprKind::Call { callee, .. } => callee.as_name().is_some_and(|name| {
            COMPARISONS.contains(&name.as_str()) || EXPLAINED_FUNCTIONS.contains(&name.as_str())
        }),
        ExprKind::Comparison(terms) => {
            terms.iter().skip(1).step_by(2).all(|t| t.as_name().is_some())
        }
        _ => false,
    };
    let explains = is_explained(&expr);
    match expr.kind {
        ExprKind::Call { callee, arguments, .. } if explains => {
            let spelling = make.string(callee.as_name().map_or("", Name::as_str));
            let (mut keywords, operands): (Vec<_>, Vec<_>) =
                arguments.positional.into_iter().partition(is_keyword);
            keywords.extend(arguments.parameters.into_iter().flatten());
            let leading = [spelling, *callee, tuple(Vec::new(), Some(keywords), make)];
            call("called", leading.into_iter().chain(operands).collect::<Vec<_>>(), make)
        }
        ExprKind::Subtype(Some(left), right) => {
            let (function, keywords) =
                (reserved(BASE, "<:", make.span), tuple(Vec::new(), Some(Vec::new()), make));
            call("called", [make.string("<:"), function, keywords, *left, *right], make)
        }
        ExprKind::Comparison(mut terms) if explains => {
            let operators = terms.iter().skip(1).step_by(2).filter_map(Expr::as_name);
            terms.insert(0, tuple(operators.map(|name| make.string(name)).collect(), None, make));
            call("chained", terms, make)
        }
        ExprKind::Call { callee, mut arguments, .. }
            if callee.as_name().is_some_and(|name| name == "!")
                && matches!(&arguments.positional[..], [operand] if is_explained(operand)) =>
        {
            call("negated", [explained(arguments.positional.remove(0), make)], make)
        }
        kind => call("Returned", [Expr::new(kind, expr.span)], make),
    }
}

/// The condition of a test, and what its `skip` and `broken` settings say. Other settings, such as
/// `atol=0.1`, are keywords of the condition's call.
fn condition(arguments: Vec<Expr>) -> Option<(Expr, [Option<Expr>; 2])> {
    let mut arguments = arguments.into_iter();
    let mut condition = arguments.next()?;
    let [mut skip, mut broken] = [None, None];
    for setting in arguments {
        let ExprKind::Assign(name, value) = setting.kind else { return None };
        match (name.as_name()?.as_str(), &mut condition.kind) {
            ("skip", _) => skip = Some(*value),
            ("broken", _) => broken = Some(*value),
            (_, ExprKind::Call { arguments, .. }) => {
                arguments.positional.push(Expr::new(ExprKind::Keyword(name, value), setting.span));
            }
            _ => return None,
        }
    }
    Some((condition, [skip, broken]))
}

/// `Test.judge(outcome, source, place)`
fn judged(judge: Expr, condition: Expr, make: Template) -> Expr {
    let source = make.string(&condition.to_string());
    let arguments = vec![outcome(explained(condition, make), make), source, place(make)];
    Expr::call(judge, arguments, make.span)
}

fn function(name: &str, make: Template) -> Expr {
    make.node(ExprKind::Field(Box::new(reserved(BASE, "Test", make.span)), Name::new(name)))
}

/// `if test; then else otherwise end`, or `otherwise` if there is no test.
fn unless(test: Option<Expr>, then: Expr, otherwise: Expr, make: Template) -> Expr {
    match test {
        Some(test) => make.node(ExprKind::Ternary(test.into(), then.into(), otherwise.into())),
        None => otherwise,
    }
}

fn skipped(condition: &Expr, make: Template) -> Expr {
    call("test_skip", [make.string(&condition.to_string())], make)
}

pub fn test(arguments: Vec<Expr>, make: Template) -> Option<Expr> {
    let (condition, [skip, broken]) = condition(arguments)?;
    let judge = unless(broken, function("test_broken", make), function("test", make), make);
    Some(unless(skip, skipped(&condition, make), judged(judge, condition, make), make))
}

pub fn test_broken(arguments: Vec<Expr>, make: Template) -> Option<Expr> {
    Some(judged(function("test_broken", make), condition(arguments)?.0, make))
}

pub fn test_skip(arguments: Vec<Expr>, make: Template) -> Option<Expr> {
    Some(skipped(&condition(arguments)?.0, make))
}

pub fn test_throws(arguments: Vec<Expr>, make: Template) -> Option<Expr> {
    let [expected, expr] = <[Expr; 2]>::try_from(arguments).ok()?;
    let source = make.string(&expr.to_string());
    let outcome = outcome(call("Returned", [expr], make), make);
    Some(call("test_throws", [expected, outcome, source, place(make)], make))
}

pub fn test_nowarn(arguments: Vec<Expr>, make: Template) -> Option<Expr> {
    let [expr] = <[Expr; 1]>::try_from(arguments).ok()?;
    let source = make.string(&expr.to_string());
    let thunk = ExprKind::Lambda(tuple(Vec::new(), None, make).into(), expr.into());
    Some(call("test_nowarn", [make.node(thunk), source, place(make)], make))
}

pub fn inferred(mut arguments: Vec<Expr>, make: Template) -> Option<Expr> {
    let (callee, mut passed) = match arguments.pop()?.kind {
        ExprKind::Call { callee, arguments, .. } => (*callee, *arguments),
        ExprKind::Index(collection, mut positional) => {
            positional.insert(0, *collection);
            (reserved(BASE, "getindex", make.span), Arguments { positional, parameters: None })
        }
        _ => return None,
    };
    let allowed = arguments.pop().unwrap_or_else(|| reserved(BASE, "Bottom", make.span));
    passed.positional.splice(0..0, [allowed, callee]);
    let mut checked = call("inferred", [], make);
    if let ExprKind::Call { arguments, .. } = &mut checked.kind {
        **arguments = passed;
    }
    arguments.is_empty().then_some(checked)
}

pub fn testset(mut arguments: Vec<Expr>, make: Template) -> Option<Expr> {
    let body = arguments.pop()?;
    // Over `let` it makes no set, and in Julia only adds the bindings to a failure's report.
    if matches!(body.kind, ExprKind::Let(..)) {
        return arguments.is_empty().then_some(body);
    }
    let mut description = None;
    let mut settings = Vec::new();
    for argument in arguments {
        match argument.kind {
            ExprKind::Assign(name, value) => {
                settings.push(make.node(ExprKind::Keyword(name, value)))
            }
            ExprKind::Literal(Literal::String(_)) | ExprKind::Interpolation(_) => {
                description = Some(argument);
            }
            _ => return None,
        }
    }
    let default = match &body.kind {
        ExprKind::For(iterations, _) => loop_description(iterations, make),
        ExprKind::Call { callee, .. } => make.string(&callee.to_string()),
        _ => make.string("test set"),
    };
    settings.insert(0, description.unwrap_or(default));
    let start = call("start", settings, make);
    let run = |body| {
        let interrupted = |exception| call("interrupted", [exception, place(make)], make);
        guarded(body, interrupted, Some(call("finish", [], make)), make)
    };
    let result = make.temporary("set");
    let (initial, work) = match body.kind {
        ExprKind::For(iterations, body) => {
            let each = make.block([make.call_base("push!", [result.clone(), start]), run(*body)]);
            (make.call_base("vect", []), make.node(ExprKind::For(iterations, each.into())))
        }
        kind => (start, run(Expr::new(kind, body.span))),
    };
    let binding = make.assign(&result, initial);
    Some(make.node(ExprKind::Let(vec![binding], make.block([work, result]).into())))
}

/// `"i = $i, j = $j"`
fn loop_description(iterations: &[Iteration], make: Template) -> Expr {
    let parts = iterations.iter().enumerate().flat_map(|(position, Iteration { target, .. })| {
        let separator = if position == 0 { "" } else { ", " };
        [make.string(&format!("{separator}{target} = ")), target.clone()]
    });
    make.node(ExprKind::Interpolation(parts.collect()))
}
