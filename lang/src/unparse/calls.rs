//! Prints calls and operators, and decides where they need parentheses.

use std::fmt;

use super::{Context, Printer, is_atom, is_operator_name, literals};
use crate::ast::{Arguments, Expr, ExprKind, Literal, MacroCall, Notation};
use crate::lexer::operators::{Precedence, is_unary, is_variadic, spelled_operator};

impl Printer<'_> {
    pub(super) fn operation(&mut self, expr: &Expr, context: Context) -> fmt::Result {
        use ExprKind::*;
        use Precedence::{Assignment, Declaration};
        let mut binary = |left: &Expr, operator: &str, right: &Expr, level: Precedence| {
            self.infix([left, right], operator, level, context)
        };
        match &expr.kind {
            And { left, right, dotted } => {
                binary(left, if *dotted { " .&& " } else { " && " }, right, Precedence::And)
            }
            Or { left, right, dotted } => {
                binary(left, if *dotted { " .|| " } else { " || " }, right, Precedence::Or)
            }
            Typed(Some(left), right) => binary(left, "::", right, Declaration),
            Subtype(Some(left), right) => binary(left, " <: ", right, Precedence::Comparison),
            Supertype(Some(left), right) => binary(left, " >: ", right, Precedence::Comparison),
            Assign(left, right) if !is_signature(left) => binary(left, " = ", right, Assignment),
            DotAssign(left, right) => binary(left, " .= ", right, Assignment),
            UpdateAssign(left, update, right) => {
                let operator =
                    format!(" {}{}= ", if update.dotted { "." } else { "" }, update.name);
                binary(left, &operator, right, Assignment)
            }
            Keyword(name, value) => self.infix([&**name, value], " = ", Assignment, Context::Item),
            Typed(None, right) => self.prefix("::", right),
            Subtype(None, right) => self.prefix("<:", right),
            Supertype(None, right) => self.prefix(">:", right),
            Comparison(chain) => self.comparison(chain, context),
            Where(body, variables) => self.where_clause(body, variables, context),
            Splat(inner) => {
                self.expr(inner, Context::Operand(Precedence::PipeRight))?;
                self.text("...")
            }
            Adjoint(inner) => {
                let is_bare = is_atom(inner) && !is_operator_name(inner);
                self.parenthesized_if(!is_bare, |this| this.expr(inner, Context::Item))?;
                self.text("'")
            }
            Call { callee, arguments, .. } => match callee.as_name() {
                Some(name) => self.named_call(expr, name, arguments, context),
                None => self.applied(callee).and_then(|()| self.arguments(expr, arguments)),
            },
            DotCall { callee, arguments, notation: Notation::Operator } => {
                self.named_call(expr, &format!(".{callee}"), arguments, context)
            }
            DotCall { callee, arguments, .. } => {
                self.parenthesized_if(is_operator_name(callee), |this| this.applied(callee))?;
                self.text(".")?;
                self.arguments(expr, arguments)
            }
            MacroCall(call) => self.macro_call(expr, call, context),
            _ => self.statement(expr, context),
        }
    }

    /// `operands` with `operator` between them.
    pub(super) fn infix<'e>(
        &mut self,
        operands: impl IntoIterator<Item = &'e Expr>,
        operator: &str,
        level: Precedence,
        context: Context,
    ) -> fmt::Result {
        self.parenthesized_if(Context::Operand(level) <= context, |this| {
            this.separated(operands.into_iter().enumerate(), operator, |this, (index, operand)| {
                let loses_sign = index == 0 && level >= Precedence::Power && has_sign(operand);
                this.parenthesized_if(loses_sign || is_operator_name(operand), |this| {
                    this.expr(operand, Context::Operand(level))
                })
            })
        })
    }

    fn prefix(&mut self, operator: &str, operand: &Expr) -> fmt::Result {
        self.text(operator)?;
        self.expr(operand, Context::Item)
    }

    fn comparison(&mut self, chain: &[Expr], context: Context) -> fmt::Result {
        let level = Context::Operand(Precedence::Comparison);
        self.parenthesized_if(level <= context, |this| {
            this.separated(chain, " ", |this, part| match &part.kind {
                ExprKind::DottedOperator(name) => write!(this.out, ".{name}"),
                _ => this.expr(part, level),
            })
        })
    }

    fn where_clause(&mut self, body: &Expr, variables: &[Expr], context: Context) -> fmt::Result {
        let level = Context::Operand(Precedence::Assignment);
        self.parenthesized_if(level <= context, |this| {
            this.expr(body, Context::Operand(Precedence::Power))?;
            match variables {
                [lone] => this.text(" where ").and_then(|()| this.expr(lone, Context::Item)),
                _ => this.enclosed(" where {", variables, "}"),
            }
        })
    }

    fn named_call(
        &mut self,
        call: &Expr,
        name: &str,
        arguments: &Arguments,
        context: Context,
    ) -> fmt::Result {
        let level = match name {
            "in" | "isa" => Some(Precedence::Comparison),
            _ => spelled_operator(name).filter(|level| *level != Precedence::Prefix),
        };
        let inner = level.map_or(Context::Item, Context::Operand);
        let operands = &arguments.positional[..];
        let has_splat = operands.iter().any(|operand| matches!(operand.kind, ExprKind::Splat(_)));
        let is_plain = arguments.parameters.is_none() && do_block(call, arguments).is_none();
        let is_infix = !has_splat
            && match operands.len() {
                0 | 1 => false,
                2 => true,
                count => is_variadic(name) || name == ":" && count == 3,
            };
        match (operands, level) {
            ([operand], _) if is_plain && is_unary(name) => {
                self.text(name)?;
                let is_bare = is_atom(operand) && !is_operator_name(operand);
                let is_splat = matches!(operand.kind, ExprKind::Splat(_)) && level.is_some();
                self.parenthesized_if(!is_bare, |this| {
                    this.parenthesized_if(is_splat, |this| {
                        this.indented(|this| this.expr(operand, inner))
                    })
                })
            }
            ([coefficient, variable], _) if name == "*" && is_scaling(coefficient, variable) => {
                self.parenthesized_if(inner <= context, |this| this.list(operands, ""))
            }
            (_, Some(level)) if is_plain && is_infix => {
                let operator = if name == ":" { name.to_owned() } else { format!(" {name} ") };
                self.infix(operands, &operator, level, context)
            }
            _ => {
                let is_enclosed = level.is_some() && operands.len() == 1;
                self.parenthesized_if(is_enclosed, |this| literals::name(this.out, name))?;
                self.arguments(call, arguments)
            }
        }
    }

    /// The parentheses of `call`, and its `do` block.
    fn arguments(&mut self, call: &Expr, arguments: &Arguments) -> fmt::Result {
        let function = do_block(call, arguments);
        self.enclosed("(", &arguments.positional[usize::from(function.is_some())..], "")?;
        arguments.parameters.iter().try_for_each(|items| self.enclosed("; ", items, ""))?;
        self.text(")")?;
        let Some((parameters, body)) = function else { return Ok(()) };
        self.enclosed(if parameters.is_empty() { " do" } else { " do " }, parameters, "")?;
        self.body(body)?;
        self.end()
    }

    fn macro_call(&mut self, expr: &Expr, call: &MacroCall, context: Context) -> fmt::Result {
        self.inline_location(expr.span.start)?;
        self.qualifier(&call.qualifier)?;
        write!(self.out, "@{}", call.name)?;
        let Arguments { positional, parameters } = &call.arguments;
        if context > Context::Statement || parameters.is_some() {
            return self.arguments(expr, &call.arguments);
        }
        self.text(if positional.is_empty() { "" } else { " " })?;
        self.list(positional, " ")
    }
}

/// The parameters and the body of the `do` block of `call`: the only argument that can end with it.
fn do_block<'e>(call: &Expr, arguments: &'e Arguments) -> Option<(&'e [Expr], &'e Expr)> {
    if !matches!(
        call.kind,
        ExprKind::Call { notation: Notation::Call, .. } | ExprKind::MacroCall(_)
    ) {
        return None;
    }
    let first = arguments.positional.first().filter(|first| first.span.end == call.span.end)?;
    let ExprKind::Lambda(parameters, body) = &first.kind else { return None };
    let ExprKind::Tuple(items) = &parameters.kind else { return None };
    Some((&items.positional, body))
}

/// Whether an assignment to it defines a function.
fn is_signature(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Typed(Some(inner), _) | ExprKind::Where(inner, _) => is_signature(inner),
        kind => matches!(kind, ExprKind::Call { .. }),
    }
}

/// Whether their product is printed as `2x`.
fn is_scaling(coefficient: &Expr, variable: &Expr) -> bool {
    use Literal::{Float32, Float64, Int64};
    matches!(coefficient.kind, ExprKind::Literal(Int64(_) | Float32(_) | Float64(_)))
        && variable.as_name().is_some_and(|name| !name.starts_with(['e', 'E', 'f']))
}

/// Whether it begins with a sign, which `^` would otherwise seem to bind before.
fn has_sign(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Literal(Literal::Int64(value)) => *value < 0,
        ExprKind::Literal(Literal::Float32(value)) => *value < 0.0,
        ExprKind::Literal(Literal::Float64(value)) => *value < 0.0,
        ExprKind::Call { callee, arguments, .. } => {
            arguments.positional.len() == 1 && callee.as_name().is_some_and(|name| is_unary(name))
        }
        _ => false,
    }
}
