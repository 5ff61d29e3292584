//! `@fastmath`: sets every fast-math flag on the calls of arithmetic in the text that it covers.
//!
//! The macro changes no name's meaning, so the calls are found in the finished code by their
//! locations, wherever closures and other macros have put them.

use philia_ir::{FastMath, IRCode, Op, Operand, Store};

use crate::ast::{Expr, ExprKind, Span};

/// The functions whose methods for numbers need no exact rounding. `round` or `exp` would break.
const FUNCTIONS: &[&str] = &[
    "+",
    "-",
    "*",
    "/",
    "==",
    "!=",
    "<",
    "<=",
    ">",
    ">=",
    "abs",
    "abs2",
    "inv",
    "literal_pow",
    "sqrt",
];

/// The text that each `@fastmath` in a statement covers.
pub fn regions(statement: &Expr) -> Vec<Span> {
    let (mut found, mut pending) = (Vec::new(), vec![statement]);
    while let Some(expr) = pending.pop() {
        match &expr.kind {
            ExprKind::MacroCall(call) if call.name.as_str() == "fastmath" => found.push(expr.span),
            _ => expr.for_each_child(|child| pending.push(child)),
        }
    }
    found.sort_by_key(|region| region.start);
    found
}

/// `regions` are in order, and none lies within another.
pub fn mark(code: &mut IRCode, regions: &[Span], store: &Store) {
    if regions.is_empty() {
        return;
    }
    for at in 0..code.statements.len() {
        let call = &code.statements[at];
        let earlier = &regions[..regions.partition_point(|it| it.start <= call.location.start)];
        if call.op == Op::Call
            && earlier.last().is_some_and(|region| call.location.end <= region.end)
            && global_name(code, call.operands[0], store).is_some_and(|it| FUNCTIONS.contains(&it))
        {
            code.statements[at].fast_math = FastMath::ALL;
        }
    }
    code.nested.iter_mut().for_each(|nested| mark(nested, regions, store));
}

fn global_name<'a>(code: &IRCode, operand: Operand, store: &'a Store) -> Option<&'a str> {
    let read = code.definition(operand).filter(|statement| statement.op == Op::GetGlobal)?;
    Some(store.symbol_text(read.operands[1].as_const()?.as_symbol()?))
}
