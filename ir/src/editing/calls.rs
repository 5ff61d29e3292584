//! Call sites: callee, arguments, convention, tail mark and bundles.

use super::{EditError, Result, require};
use crate::bundle::Bundle;
use crate::code::{IRCode, Operand, Statement, Value};
use crate::constant::Symbol;
use crate::host::Host;
use crate::opcode::Op;
use crate::types::Type;

/// How a call reaches its callee.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CallingConvention {
    /// Philia's own: `call`, `invoke`, `apply` and `native`.
    Philia,
    /// The platform's C convention: `ccall`, whose callee is a registered function's name.
    C,
}

/// The types at a call site.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Signature {
    /// The type of each argument.
    pub arguments: Vec<Type>,
    /// The type of the call's value.
    pub result: Type,
}

impl Statement {
    /// A call's convention. It is `None` for any other statement.
    pub fn convention(&self) -> Option<CallingConvention> {
        let convention =
            if self.op == Op::CCall { CallingConvention::C } else { CallingConvention::Philia };
        self.op.is_call().then_some(convention)
    }

    /// What a call calls: a function, or the name of a registered one.
    pub fn callee(&self) -> Option<Operand> {
        self.inputs().get(self.callee_position()).copied().filter(|_| self.op.is_call())
    }

    /// What a call passes; for `apply`, the groups that it spreads.
    pub fn arguments(&self) -> Option<&[Operand]> {
        self.inputs().get(self.callee_position() + 1..).filter(|_| self.op.is_call())
    }

    /// Whether it is a tail call.
    pub fn is_tail(&self) -> bool {
        self.is_tail
    }

    /// An `invoke` has its instance first.
    fn callee_position(&self) -> usize {
        usize::from(self.op == Op::Invoke)
    }
}

impl IRCode {
    fn call_mut(&mut self, value: Value) -> Result<&mut Statement> {
        let call = self.statement_mut(value)?;
        require(call.callee().is_some(), "the statement is no call").map(|()| call)
    }

    /// The types of a call's arguments and of its value.
    pub fn signature(&self, call: Value, host: &dyn Host) -> Result<Signature> {
        let call = self.statement(call)?;
        let arguments = call.arguments().ok_or(EditError::Unsuited("the statement is no call"))?;
        let arguments = arguments.iter().map(|&argument| self.operand_type(argument, host));
        Ok(Signature { arguments: arguments.collect::<Result<_>>()?, result: call.ty })
    }

    /// Changes what a call calls. An `invoke` becomes a `call`, so that a method is chosen afresh
    /// for the arguments as they stand; the result's type is left open.
    pub fn set_callee(&mut self, call: Value, callee: impl Into<Operand>) -> Result {
        let callee = callee.into();
        self.check_operand(callee)?;
        let call = self.call_mut(call)?;
        call.unresolve();
        call.operands[0] = callee;
        Ok(())
    }

    /// Changes all of a call's arguments, with the same effects as [`set_callee`](Self::set_callee).
    pub fn set_arguments(&mut self, call: Value, arguments: &[Operand]) -> Result {
        arguments.iter().try_for_each(|&argument| self.check_operand(argument))?;
        let call = self.call_mut(call)?;
        call.unresolve();
        call.operands.drain(1..call.inputs().len());
        call.operands.insert_from_slice(1, arguments);
        Ok(())
    }

    /// Changes a call's convention, and its callee to one that has that convention.
    pub fn set_convention(
        &mut self,
        call: Value,
        convention: CallingConvention,
        callee: impl Into<Operand>,
    ) -> Result {
        require(self.call_mut(call)?.op != Op::Apply, "an apply has Philia's convention")?;
        self.set_callee(call, callee)?;
        self[call].op = if convention == CallingConvention::C { Op::CCall } else { Op::Call };
        Ok(())
    }

    /// Marks a `call` or an `invoke` as a tail call, or takes the mark away. A tail call uses no
    /// stack. It is the last statement of a block that returns its value, and has no bundle.
    pub fn set_tail(&mut self, call: Value, is_tail: bool) -> Result {
        let call = self.call_mut(call)?;
        let is_allowed = !is_tail || matches!(call.op, Op::Call | Op::Invoke);
        require(is_allowed, "only a call or an invoke can be a tail call")?;
        call.is_tail = is_tail;
        Ok(())
    }

    /// Gives a call one more [`Bundle`].
    pub fn add_bundle(&mut self, call: Value, tag: Symbol, inputs: &[Operand]) -> Result {
        inputs.iter().try_for_each(|&input| self.check_operand(input))?;
        let added = self.call_mut(call)?.push_bundle(Bundle { tag, inputs });
        added.ok_or(EditError::Unsuited("a call's bundles hold at most 65,535 operands"))
    }

    /// Takes a call's bundle at a position away.
    pub fn remove_bundle(&mut self, call: Value, position: usize) -> Result {
        let call = self.call_mut(call)?;
        let old = call.clone();
        old.bundles().nth(position).ok_or(EditError::NoPosition(position))?;
        call.operands.truncate(old.inputs().len());
        call.bundled = 0;
        for (_, kept) in old.bundles().enumerate().filter(|&(at, _)| at != position) {
            call.push_bundle(kept);
        }
        Ok(())
    }
}

impl Statement {
    /// Forgets what inference found of a call.
    fn unresolve(&mut self) {
        if self.op == Op::Invoke {
            self.op = Op::Call;
            self.operands.remove(0);
        }
        self.ty = Type::ANY;
    }
}
