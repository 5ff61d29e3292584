//! Stack slots. Each has bytes of its own in the frame, where the collector finds what it holds.

use philia_ir::{Op, Operand, Statement, Type};

use super::Selector;
use super::builder::{Part, Parts};
use crate::machine::ir::{Address, Base};

impl Selector<'_> {
    /// The one leaf of a slot's value is its offset in the frame.
    pub(super) fn reserve_slots(&mut self) {
        for &value in self.code.blocks.iter().flat_map(|block| &block.statements) {
            if let Some(content) = self.slot_content(value.into()) {
                let offset = self.out.reserve(self.runtime.stored(content).size);
                self.values[value.index()] = Parts::from_slice(&[Part::Imm(offset.into())]);
            }
        }
    }

    fn slot_content(&self, slot: Operand) -> Option<Type> {
        let slot = self.code.definition(slot).filter(|it| it.op == Op::Slot)?;
        slot.operands[0].as_const()?.as_type()
    }

    fn slot_of(&self, statement: &Statement) -> Operand {
        if statement.op == Op::Slot { self.statement.into() } else { statement.operands[0] }
    }

    pub(super) fn slot(&mut self, statement: &Statement) -> Parts {
        let slot = self.slot_of(statement);
        let (Some(content), Part::Imm(offset)) = (self.slot_content(slot), self.scalar(slot))
        else {
            unreachable!("the verifier has seen that it is a slot");
        };
        let (stored, address) =
            (self.runtime.stored(content), Address::of(Base::Scratch, offset as i32));
        let &[_, value] = statement.inputs() else {
            return self.load_result(stored, address, false);
        };
        let parts = self.stored_parts(value, content);
        self.out.store_all(stored, &parts, address);
        if statement.op == Op::Slot { self.parts(slot) } else { self.give_nothing() }
    }

    /// The runtime cannot be handed a slot, so a value that does not fit one fails as this does.
    pub(super) fn slot_check(&self, statement: &Statement) -> Option<Statement> {
        let (Op::Slot | Op::Store, &[_, value]) = (statement.op, statement.inputs()) else {
            return None;
        };
        let content = philia_ir::Const::Type(self.slot_content(self.slot_of(statement))?);
        Some(Statement::new(Op::TypeAssert, [value, content.into()], statement.location))
    }
}
