//! Fuses a product with the sum that takes it, where both have the flag `contract`.

use philia_ir::{FastMath, Op, Operand, Statement};

use super::Selector;
use super::builder::Part;
use crate::machine::ir::{FloatUnaryOp, Inst, RegClass, Width};

impl Selector<'_> {
    /// `sum` is float arithmetic on operands of one type. A product that nothing else uses is
    /// dropped later, as dead code.
    pub(super) fn contract(&mut self, sum: &Statement, width: Width) -> Option<Part> {
        let (Op::AddFloat | Op::SubFloat, &[left, right]) = (sum.op, sum.inputs()) else {
            return None;
        };
        if !sum.fast_math.contains(FastMath::CONTRACT)
            || !self.runtime.capabilities().fused_multiply_add
        {
            return None;
        }
        let ([a, b], c, is_first) = match self.factors(left) {
            Some(factors) => (factors, right, true),
            None => (self.factors(right)?, left, false),
        };
        // A sum over a loop goes faster as a chain of additions, which may be regrouped.
        let is_carried =
            |phi: &Statement| phi.op == Op::Phi && phi.operands.contains(&self.statement.into());
        if sum.fast_math.contains(FastMath::REASSOCIATE)
            && self.code.definition(c).is_some_and(is_carried)
        {
            return None;
        }
        let mut parts = [a, b, c].map(|operand| self.scalar(operand));
        if sum.op == Op::SubFloat {
            let negated = &mut parts[if is_first { 2 } else { 0 }];
            *negated = self.out.float_unary(
                FloatUnaryOp::Neg,
                width,
                *negated,
                (RegClass::Float, RegClass::Float),
            );
        }
        let [a, b, c] = parts.map(|part| self.out.register(part, RegClass::Float));
        Some(self.out.define(RegClass::Float, |to| Inst::MultiplyAdd { width, to, a, b, c }))
    }

    fn factors(&self, operand: Operand) -> Option<[Operand; 2]> {
        let product = self.code.definition(operand)?;
        let is_fusable = product.op == Op::MulFloat
            && product.fast_math.contains(FastMath::CONTRACT)
            && product.operands.iter().all(|&factor| self.type_of(factor) == product.ty);
        product.inputs().try_into().ok().filter(|_| is_fusable)
    }
}
