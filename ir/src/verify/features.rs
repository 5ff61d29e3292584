//! The rules for marks on statements, for switches, for slots and for atomic operations.

use hashbrown::HashSet;

use super::{Check, Verifier, require};
use crate::atomic::{Modification, Ordering, Scope};
use crate::code::{Block, Operand, Statement, Terminator, Value};
use crate::constant::Const;
use crate::infer::slot_type;
use crate::opcode::{Family, Op};
use crate::types::{Class, Type};

/// A dynamic call with more goes through the runtime, whose frame would stay on the stack.
pub const MAX_TAIL_ARGUMENTS: usize = 31;

impl Verifier<'_> {
    /// The statement has as many operands as its opcode takes, and they exist.
    pub(super) fn features(&self, block: Block, value: Value) -> Check {
        let statement = &self.code[value];
        require(statement.fast_math.is_empty() || statement.takes_fast_math(), || {
            "only float arithmetic and calls take fast-math flags".into()
        })?;
        if statement.has_bundles() {
            bundles(statement)?;
        }
        if statement.is_tail {
            self.tail_call(block, value)?;
        }
        let accesses = usize::from(matches!(statement.op, Op::Load | Op::Store));
        statement.operands[accesses..].iter().try_for_each(|&operand| self.no_slot(operand))?;
        match statement.op.family() {
            Family::Slot => self.slot(statement),
            Family::Atomic => self.atomic(statement),
            _ => Ok(()),
        }
    }

    fn tail_call(&self, block: Block, value: Value) -> Check {
        let (call, data) = (&self.code[value], &self.code[block]);
        require(matches!(call.op, Op::Call | Op::Invoke), || {
            "only a call or an invoke can be a tail call".into()
        })?;
        require(!call.has_bundles(), || "no bundle can outlive a tail call's frame".into())?;
        require(call.arguments().is_some_and(|all| all.len() <= MAX_TAIL_ARGUMENTS), || {
            format!("a tail call has at most {MAX_TAIL_ARGUMENTS} arguments")
        })?;
        let is_returned = match data.terminator {
            Terminator::Return(result) => result == value.into(),
            Terminator::Unreachable => call.ty == Type::BOTTOM,
            _ => false,
        };
        require(is_returned && data.statements.last() == Some(&value), || {
            "a tail call is the last statement of a block that returns its value".into()
        })
    }

    pub(super) fn no_slot(&self, operand: Operand) -> Check {
        require(self.code.definition(operand).is_none_or(|it| it.op != Op::Slot), || {
            "a slot is the first operand of a load or a store!, and nothing else".into()
        })
    }

    fn slot(&self, statement: &Statement) -> Check {
        let slot = match statement.op {
            Op::Slot => Some(statement),
            _ => self.code.definition(statement.operands[0]).filter(|it| it.op == Op::Slot),
        };
        let slot = slot.ok_or_else(|| format!("{} takes a slot", statement.op.name()))?;
        let content = slot.operands.first().and_then(|ty| ty.as_const()?.as_type());
        let content = content.filter(|&ty| slot_type(self.store, ty).is_some());
        let content = content.ok_or("a slot has a constant type")?;
        match statement.inputs() {
            // Inference may have found that it always throws.
            &[_, given] if statement.ty != Type::BOTTOM => self.may_be(given, content),
            _ => Ok(()),
        }
    }

    /// What its type leaves open is checked when the statement runs.
    fn may_be(&self, operand: Operand, expected: Type) -> Check {
        let ty = self.code.type_of(operand, self.store);
        let is_open = ty == Type::BOTTOM || self.store.intersect(ty, expected) != Type::BOTTOM;
        if is_open { Ok(()) } else { self.fits(operand, expected) }
    }

    fn atomic(&self, statement: &Statement) -> Check {
        let from_end = |back: usize| statement.operands[statement.operands.len() - 1 - back];
        let ordering = |operand, op: Op| {
            let ordering = Ordering::from_operand(operand, self.store);
            let ordering = ordering.ok_or("an ordering is a constant such as :acquire")?;
            require(ordering.suits(op), || format!("{} cannot be :{}", op.name(), ordering.name()))
        };
        Scope::from_operand(from_end(0), self.store)
            .ok_or("a scope is :system or :singlethread")?;
        ordering(from_end(1), statement.op)?;
        match statement.op {
            Op::AtomicReplace => ordering(from_end(2), Op::AtomicLoad),
            Op::AtomicModify => {
                require(Modification::from_operand(from_end(2), self.store).is_some(), || {
                    "a modification is a constant such as :add".into()
                })
            }
            _ => Ok(()),
        }
    }

    pub(super) fn cases(&self, cases: &[(Const, Block)]) -> Check {
        let (mut seen, mut common) = (HashSet::new(), None);
        for &(case, _) in cases {
            let is_alike = matches!(case, Const::Bits(ty, _)
                if ty.primitive().is_some_and(|it| it.class != Class::Float) && *common.get_or_insert(ty) == ty);
            require(is_alike, || "the cases are integers, Chars or Bools of one type".into())?;
            require(seen.insert(case), || {
                format!("the case {} is there twice", self.store.display_const(case))
            })?;
        }
        Ok(())
    }
}

fn bundles(statement: &Statement) -> Check {
    require(statement.op.is_call(), || "only a call has bundles".into())?;
    let length: usize = statement.bundles().map(|bundle| 2 + bundle.inputs.len()).sum();
    require(length == statement.bundled.into(), || "a bundle is a tag and its inputs".into())
}
