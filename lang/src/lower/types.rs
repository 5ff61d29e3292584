//! Type expressions: `T{A}`, `where`, `<:` and `::`.

use philia_ir::{Op, Operand, Type};

use super::calls::{Argument, plain};
use super::frame::builtin;
use super::scopes::ScopeKind;
use super::{Lowerer, Lowering, syntax};
use crate::ast::{Expr, ExprKind, Name};

/// `lower <: name <: upper`
#[derive(Clone, Copy)]
pub struct TypeVariable<'a> {
    pub name: &'a Name,
    pub lower: Option<&'a Expr>,
    pub upper: Option<&'a Expr>,
}

impl<'a> TypeVariable<'a> {
    fn parse(expr: &'a Expr) -> Option<Self> {
        let is = |operator: &Expr, text: &str| operator.as_name().is_some_and(|name| name == text);
        let (name, lower, upper) = match &expr.kind {
            ExprKind::Subtype(Some(name), upper) => (&**name, None, Some(&**upper)),
            ExprKind::Supertype(Some(name), lower) => (&**name, Some(&**lower), None),
            ExprKind::Comparison(chain) => match &chain[..] {
                [low, a, name, b, high] if is(a, "<:") && is(b, "<:") => {
                    (name, Some(low), Some(high))
                }
                [high, a, name, b, low] if is(a, ">:") && is(b, ">:") => {
                    (name, Some(low), Some(high))
                }
                _ => return None,
            },
            _ => (expr, None, None),
        };
        Some(TypeVariable { name: name.as_name()?, lower, upper })
    }

    pub fn parse_all(exprs: &'a [Expr]) -> Lowering<Vec<Self>> {
        let invalid = |expr: &Expr| syntax("invalid type parameter name", expr.span);
        exprs.iter().map(|expr| Self::parse(expr).ok_or_else(|| invalid(expr))).collect()
    }

    pub fn bounds(&self) -> impl Iterator<Item = &'a Expr> + use<'a> {
        self.lower.into_iter().chain(self.upper)
    }
}

/// Adds the names that a type expression uses and does not bind itself.
pub fn free_names<'a>(expr: &'a Expr, names: &mut Vec<&'a Name>) {
    match &expr.kind {
        ExprKind::Name(name) => names.push(name),
        ExprKind::Where(body, variables) => {
            let mut inner = Vec::new();
            free_names(body, &mut inner);
            for variable in variables.iter().rev().filter_map(TypeVariable::parse) {
                inner.retain(|&name| name != variable.name);
                variable.bounds().for_each(|bound| free_names(bound, &mut inner));
            }
            names.append(&mut inner);
        }
        _ => expr.for_each_child(|child| free_names(child, names)),
    }
}

impl<'a> Lowerer<'a> {
    pub(super) fn type_assertion(&mut self, value: &'a Expr, ty: &'a Expr) -> Lowering {
        let operands = [self.expr(value)?, self.expr(ty)?];
        Ok(self.emit(Op::TypeAssert, operands))
    }

    pub(super) fn type_relation(
        &mut self,
        operator: &str,
        left: &'a Expr,
        right: &'a Expr,
    ) -> Lowering {
        let callee = self.read_name(&Name::new(operator))?;
        let operands = [callee, self.expr(left)?, self.expr(right)?];
        Ok(self.emit(Op::Call, operands))
    }

    pub(super) fn type_variable(
        &mut self,
        name: &str,
        lower: Option<&'a Expr>,
        upper: Option<&'a Expr>,
    ) -> Lowering {
        let lower = lower.map_or(Ok(builtin(Type::BOTTOM)), |bound| self.expr(bound))?;
        let upper = upper.map_or(Ok(builtin(Type::ANY)), |bound| self.expr(bound))?;
        Ok(self.emit(Op::TypeVar, [self.symbol(name), lower, upper]))
    }

    /// Makes each variable's `TypeVar`, and names it in the present scope for those that follow.
    pub(super) fn bind_type_variables(
        &mut self,
        variables: &[TypeVariable<'a>],
    ) -> Lowering<Vec<Operand>> {
        let bind = |&TypeVariable { name, lower, upper }| {
            let value = self.type_variable(name, lower, upper)?;
            self.bind(name, value);
            Ok(value)
        };
        variables.iter().map(bind).collect()
    }

    pub(super) fn where_type(&mut self, body: &'a Expr, variables: &'a [Expr]) -> Lowering {
        let outer = self.open_empty_scope(ScopeKind::Hard, self.span);
        let variables = self.bind_type_variables(&TypeVariable::parse_all(variables)?)?;
        let body = self.expr(body)?;
        self.scope = outer;
        Ok(self.quantify(&variables, body))
    }

    fn quantify(&mut self, variables: &[Operand], body: Operand) -> Operand {
        variables.iter().rfold(body, |body, &variable| self.emit(Op::Where, [variable, body]))
    }

    pub(super) fn curly(&mut self, head: &'a Expr, parameters: &'a [Expr]) -> Lowering {
        let head = self.expr(head)?;
        self.instantiate_type(head, parameters)
    }

    /// `head{parameters...}`, where `<:X` and `>:X` each stand for a variable of their own.
    pub(super) fn instantiate_type(&mut self, head: Operand, parameters: &'a [Expr]) -> Lowering {
        let mut variables = Vec::new();
        let mut values = Vec::new();
        for parameter in parameters {
            let (lower, upper) = match &parameter.kind {
                ExprKind::Subtype(None, upper) => (None, Some(&**upper)),
                ExprKind::Supertype(None, lower) => (Some(&**lower), None),
                _ => {
                    values.push(self.argument(parameter)?);
                    continue;
                }
            };
            let variable =
                self.type_variable(&format!("#s{}", variables.len() + 1), lower, upper)?;
            variables.push(variable);
            values.push(Argument::One(variable));
        }
        let ty = match plain(&values) {
            Some(values) => self.emit_after(Op::ApplyType, head, values),
            None => {
                let values = self.tuple_of(&values);
                self.native("apply_type", [head, values])
            }
        };
        Ok(self.quantify(&variables, ty))
    }
}
