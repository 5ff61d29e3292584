//! Dot syntax. Nested dotted calls fuse into one lazy tree, which is materialised once.

use philia_ir::{Op, Operand};

use super::calls::{Argument, literal_exponent};
use super::{Lowerer, Lowering};
use crate::ast::{Expr, ExprKind, Name};

/// Whether a comparison chain has a dotted operator.
pub fn is_dotted(chain: &[Expr]) -> bool {
    chain.iter().skip(1).step_by(2).any(|link| matches!(link.kind, ExprKind::DottedOperator(_)))
}

impl<'a> Lowerer<'a> {
    pub(super) fn broadcast(&mut self, expr: &'a Expr) -> Lowering {
        let tree = self.fused(expr)?;
        Ok(self.call_base("materialize", [tree]))
    }

    pub(super) fn broadcast_function(&mut self, operator: &Name) -> Lowering {
        let function = self.read_name(operator)?;
        Ok(self.call_base("BroadcastFunction", [function]))
    }

    /// The lazy tree of a dotted expression, or the value of any other.
    fn fused(&mut self, expr: &'a Expr) -> Lowering {
        Ok(match self.lazy_tree(expr)? {
            Some(tree) => tree,
            None => self.expr(expr)?,
        })
    }

    fn lazy_tree(&mut self, expr: &'a Expr) -> Lowering<Option<Operand>> {
        let tree = match &expr.kind {
            ExprKind::DotCall { callee, arguments, .. } => {
                let function = self.expr(callee)?;
                match (callee.as_name(), &arguments.positional[..]) {
                    (Some(name), [base, right]) if literal_exponent(name, right).is_some() => {
                        let base = self.fused(base)?;
                        self.fused_operation(name, function, base, right)?
                    }
                    (_, operands) => self.fused_call(function, operands)?,
                }
            }
            ExprKind::And { left, right, dotted: true } => {
                let function = self.base("andand");
                self.fused_call(function, [&**left, right])?
            }
            ExprKind::Or { left, right, dotted: true } => {
                let function = self.base("oror");
                self.fused_call(function, [&**left, right])?
            }
            ExprKind::Comparison(chain) if is_dotted(chain) => self.fused_chain(chain)?,
            _ => return Ok(None),
        };
        Ok(Some(tree))
    }

    fn fused_call(
        &mut self,
        function: Operand,
        operands: impl IntoIterator<Item = &'a Expr>,
    ) -> Lowering {
        let operands = operands.into_iter().map(|operand| match operand.kind {
            ExprKind::Splat(_) => self.argument(operand),
            _ => self.fused(operand).map(Argument::One),
        });
        let operands = operands.collect::<Lowering<Vec<_>>>()?;
        Ok(self.apply_base("broadcasted", &[function], &operands))
    }

    fn fused_operation(
        &mut self,
        operator: &Name,
        function: Operand,
        left: Operand,
        right: &'a Expr,
    ) -> Lowering {
        if let Some(exponent) = literal_exponent(operator, right) {
            let (power, exponent) = (self.base("literal_pow"), self.val(exponent));
            return Ok(self.call_base("broadcasted", [power, function, left, exponent]));
        }
        let right = self.fused(right)?;
        Ok(self.call_base("broadcasted", [function, left, right]))
    }

    /// `a .< b .< c` is `(a .< b) .& (b .< c)`, with `b` evaluated once.
    fn fused_chain(&mut self, chain: &'a [Expr]) -> Lowering {
        let operands = self.exprs(chain.iter().step_by(2))?;
        let mut all = None;
        for (operator, pair) in chain.iter().skip(1).step_by(2).zip(operands.windows(2)) {
            let link = if let ExprKind::DottedOperator(name) = &operator.kind {
                let function = self.read_name(name)?;
                self.call_base("broadcasted", [function, pair[0], pair[1]])
            } else {
                let function = self.expr(operator)?;
                self.emit(Op::Call, [function, pair[0], pair[1]])
            };
            all = Some(all.map_or(link, |before| {
                let and = self.base("&");
                self.call_base("broadcasted", [and, before, link])
            }));
        }
        all.map_or_else(|| self.syntax_error("invalid comparison"), Ok)
    }

    /// `target .= value`, or `target .+= value` with an operator.
    pub(super) fn broadcast_assignment(
        &mut self,
        target: &'a Expr,
        operator: Option<&Name>,
        value: &'a Expr,
    ) -> Lowering {
        let (destination, old) = if let ExprKind::Index(array, indices) = &target.kind {
            let array = self.expr(array)?;
            let indices = self.indices(array, indices)?;
            let view = self.apply_base("dotview", &[array], &indices);
            // A copy, since the indices may repeat.
            (view, operator.map(|_| self.apply_base("getindex", &[array], &indices)))
        } else {
            let destination = self.expr(target)?;
            (destination, Some(destination))
        };
        let tree = if let Some((operator, old)) = operator.zip(old) {
            let function = self.read_name(operator)?;
            self.fused_operation(operator, function, old, value)?
        } else if let Some(tree) = self.lazy_tree(value)? {
            tree
        } else {
            let identity = self.base("identity");
            self.fused_call(identity, [value])?
        };
        Ok(self.call_base("materialize!", [destination, tree]))
    }
}
