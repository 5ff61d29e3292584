//! The macros that measure the time or the memory that an expression takes.

use super::expansion::{NATIVE, Template, reserved};
use super::macros::exactly;
use crate::ast::{Expr, ExprKind};

/// Evaluates `expr` between two calls of a native, and gives what `result` makes of the value and
/// the two readings. A function of the library would be compiled in between.
fn measured(
    native: &str,
    expr: Expr,
    make: Template,
    result: impl FnOnce([Expr; 3]) -> Expr,
) -> Expr {
    let [value, start, stop] = ["value", "start", "stop"].map(|stem| make.temporary(stem));
    let reading = || Expr::call(reserved(NATIVE, native, make.span), Vec::new(), make.span);
    let [before, during, after] =
        [make.local(&start, reading()), make.local(&value, expr), make.local(&stop, reading())];
    make.block([before, during, after, result([value, start, stop])])
}

/// One field of Base's `measurement`.
pub fn quantity(field: &str, arguments: Vec<Expr>, make: Template) -> Option<Expr> {
    let [expr] = exactly(arguments)?;
    let native = if field == "time" { "meters" } else { "allocation_meters" };
    Some(measured(native, expr, make, |[_, start, stop]| {
        let all = make.call_base("measurement", [start, stop]);
        make.node(ExprKind::Field(Box::new(all), field.into()))
    }))
}

pub fn timed(arguments: Vec<Expr>, make: Template) -> Option<Expr> {
    let [expr] = exactly(arguments)?;
    Some(measured("meters", expr, make, |parts| make.call_base("timed", parts)))
}

pub fn time(mut arguments: Vec<Expr>, make: Template) -> Option<Expr> {
    let expr = arguments.pop()?;
    let label = arguments.pop().unwrap_or_else(|| make.nothing());
    let report = |[value, start, stop]: [Expr; 3]| {
        make.block([make.call_base("report_time", [label, start, stop]), value])
    };
    arguments.is_empty().then(|| measured("meters", expr, make, report))
}

pub fn showtime(arguments: Vec<Expr>, make: Template) -> Option<Expr> {
    let [expr] = exactly(arguments)?;
    time(vec![make.string(&expr.to_string()), expr], make)
}
