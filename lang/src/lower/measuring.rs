//! The macros that measure the time or the memory that an expression takes.

use super::expansion::Template;
use super::macros::exactly;
use crate::ast::Expr;

/// Reads `meter`, evaluates `expr`, and gives what `result` makes of the reading and the value.
fn measured(
    meter: &str,
    expr: Expr,
    result: impl FnOnce(Expr, Expr) -> Expr,
    make: Template,
) -> Expr {
    let (start, value) = (make.temporary("start"), make.temporary("value"));
    let reading = make.local(&start, make.call_base(meter, []));
    make.block([reading, make.local(&value, expr), result(start, value)])
}

pub fn elapsed(arguments: Vec<Expr>, make: Template) -> Option<Expr> {
    let [expr] = exactly(arguments)?;
    Some(measured("time_ns", expr, |start, _| make.call_base("seconds_since", [start]), make))
}

pub fn allocated(arguments: Vec<Expr>, make: Template) -> Option<Expr> {
    let [expr] = exactly(arguments)?;
    Some(measured("gc_bytes", expr, |start, _| make.call_base("bytes_since", [start]), make))
}

pub fn timed(arguments: Vec<Expr>, make: Template) -> Option<Expr> {
    let [expr] = exactly(arguments)?;
    Some(measured(
        "read_meters",
        expr,
        |start, value| make.call_base("timed", [value, start]),
        make,
    ))
}

pub fn time(mut arguments: Vec<Expr>, make: Template) -> Option<Expr> {
    let expr = arguments.pop()?;
    let label = arguments.pop().unwrap_or_else(|| make.nothing());
    let report = |start, value| make.block([make.call_base("report_time", [label, start]), value]);
    arguments.is_empty().then(|| measured("time_ns", expr, report, make))
}

pub fn showtime(arguments: Vec<Expr>, make: Template) -> Option<Expr> {
    let [expr] = exactly(arguments)?;
    time(vec![make.string(&expr.to_string()), expr], make)
}
