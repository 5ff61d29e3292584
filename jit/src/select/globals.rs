//! Global variables, and the context's words for exceptions.

use std::mem::offset_of;

use philia_ir::{Const, Op, Operand, Statement, Type};

use super::Selector;
use super::builder::{Part, Parts};
use crate::machine::Context;
use crate::machine::ir::{Address, Base, Region, Scalar};
use crate::runtime::globals::{Binding, State};
use crate::runtime::value::HEADER_SIZE;

impl Selector<'_> {
    pub(super) fn global(&mut self, statement: &Statement) -> Option<Parts> {
        let operands = &statement.operands;
        let (Const::Module(module), Const::Symbol(name)) =
            (operands[0].as_const()?, operands[1].as_const()?)
        else {
            return None;
        };
        // Inference has loaded what the name needs, and a later meaning starts another world.
        let own = self.runtime.globals.own(module, name);
        let binding = match (statement.op, own.state.get()) {
            (Op::GetGlobal, State::Unbound | State::Imported { .. }) => {
                self.runtime.resolved(own).unwrap_or(own)
            }
            _ => own,
        };
        let cell = self.out.address(Part::Imm(binding.value.as_ptr() as u64), 0);
        let cell = cell.within(Region::Cell(binding.number as u32));
        match (statement.op, binding.state.get()) {
            (Op::GetGlobal, _) => Some(self.read_global(binding, cell, statement.ty)),
            (Op::SetGlobal, State::Variable(ty)) if self.is_a(operands[2], ty) => {
                Some(self.assign_global(binding, cell, operands[2]))
            }
            _ => None,
        }
    }

    fn read_global(&mut self, binding: &Binding, cell: Address, ty: Type) -> Parts {
        binding.is_read_in_place.set(true);
        let value = self.out.load(Scalar::I64, cell);
        let give = |this: &mut Self| {
            let value = this.out.narrowed(value);
            this.give(Parts::from_slice(&[value]), this.boxed(ty))
        };
        // A global that has a value keeps one.
        let unusable = match (binding.value.get(), binding.reused_box.get()) {
            (None, _) => 0,
            (_, Some(reused)) => reused.address(),
            _ => return give(self),
        };
        let is_unusable = self.out.is_equal(value, Part::Imm(unusable as u64));
        self.fast_path(!is_unusable, give)
    }

    fn assign_global(&mut self, binding: &Binding, cell: Address, operand: Operand) -> Parts {
        let ty = self.type_of(operand);
        let assign = |this: &mut Self| {
            let value = match binding.reused_box.get().filter(|reused| reused.ty() == ty) {
                Some(reused) => {
                    let reused = Part::Imm(reused.address() as u64);
                    let contents = this.out.field(reused, ty, HEADER_SIZE);
                    this.out.store_all(this.held(ty), &this.parts(operand), contents);
                    reused
                }
                None => this.pointer(operand),
            };
            this.out.store(Scalar::I64, value, cell);
            this.give_operand(operand)
        };
        if binding.value.get().is_some() {
            return assign(self);
        }
        let old = self.out.load(Scalar::I64, cell);
        let is_null = self.out.is_equal(old, Part::Imm(0));
        self.fast_path(!is_null, assign)
    }

    pub(super) fn exception(&mut self, statement: &Statement) -> Option<Parts> {
        let word = |offset: usize| Address::of(Base::Context, offset as i32);
        let (thrown, caught) =
            (word(offset_of!(Context, thrown)), word(offset_of!(Context, caught)));
        let exception = match statement.op {
            Op::CurrentException => self.out.load(Scalar::I64, caught),
            Op::Caught => {
                let exception = self.out.load(Scalar::I64, thrown);
                self.out.store(Scalar::I64, exception, caught);
                exception
            }
            Op::RestoreException => {
                let earlier = self.pointer(statement.operands[0]);
                self.out.store(Scalar::I64, earlier, caught);
                return Some(self.give_nothing());
            }
            _ => return None,
        };
        Some(self.give(Parts::from_slice(&[exception]), self.boxed(Type::ANY)))
    }
}
