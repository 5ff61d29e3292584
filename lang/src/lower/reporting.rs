//! The macros that write text: those of `Printf`, and the log messages.

use super::expansion::{BASE, Template, reserved};
use crate::ast::{Expr, ExprKind, Literal, MacroCall, Name};

/// `Base.module.name(arguments...)`
pub fn module_call(module: &str, name: &str, arguments: Vec<Expr>, make: Template) -> Expr {
    let callee = ExprKind::Field(Box::new(reserved(BASE, module, make.span)), Name::new(name));
    Expr::call(make.node(callee), arguments, make.span)
}

/// `"file:line"`
pub fn place(make: Template) -> Expr {
    make.string(&format!("{}:{}", make.context.file_name, make.line()))
}

fn is_literal_string(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Literal(Literal::String(_)))
}

pub fn printf(arguments: Vec<Expr>, make: Template) -> Option<Expr> {
    let has_format = arguments.iter().take(2).any(is_literal_string);
    has_format.then(|| module_call("Printf", "printf", arguments, make))
}

pub fn sprintf(arguments: Vec<Expr>, make: Template) -> Option<Expr> {
    is_literal_string(arguments.first()?).then(|| module_call("Printf", "sprintf", arguments, make))
}

/// After the message come details: `name = value`, a splat of pairs, or a value named by its text.
pub fn log(level: &str, arguments: Vec<Expr>, make: Template) -> Option<Expr> {
    let mut arguments = arguments.into_iter();
    let module =
        MacroCall { qualifier: None, name: "__MODULE__".into(), arguments: Default::default() };
    let module = make.node(ExprKind::MacroCall(Box::new(module)));
    let leading = [make.string(level), module, place(make), arguments.next()?];
    let pair = |name: String, value| {
        let name = make.node(ExprKind::Literal(Literal::Symbol(Name::new(&name))));
        make.call_base("Pair", [name, value])
    };
    let details = arguments.map(|detail| match detail.kind {
        ExprKind::Assign(name, value) => pair(name.to_string(), *value),
        ExprKind::Splat(_) => detail,
        _ => pair(detail.to_string(), detail),
    });
    Some(make.call_base("log_message", leading.into_iter().chain(details).collect::<Vec<_>>()))
}

/// Debug messages are off, and as in Julia their arguments are then not evaluated.
pub fn debug(arguments: Vec<Expr>, make: Template) -> Option<Expr> {
    arguments.first().map(|_| make.nothing())
}
