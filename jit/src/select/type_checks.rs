//! `isa`, `===` and the checks that narrow a type.

use philia_ir::{Const, Op, Operand, Statement, Type};

use super::Selector;
use super::builder::{Part, Parts, Test};
use crate::machine::ir::{BinaryOp, Inst, IntTest, Scalar};
use crate::runtime::entries;
use crate::runtime::layout::Form;

/// A test against a union with more members is the runtime's.
const MAX_TESTED_MEMBERS: usize = 4;

impl Selector<'_> {
    pub(super) fn check(&mut self, statement: &Statement) -> Option<Parts> {
        let store = &self.runtime.store;
        let operands = &statement.operands;
        let known_type = || store.type_argument(self.type_of(operands[1]));
        let passes = match statement.op {
            Op::Pi => return Some(self.give_operand(operands[0])),
            Op::MayReorder => {
                self.out.push(Inst::MayReorder);
                return Some(self.give_nothing());
            }
            Op::IfElse => return self.if_else(operands[0], operands[1], operands[2]),
            Op::Isa => {
                let test = self.isa(operands[0], known_type()?);
                return Some(self.give_test(test));
            }
            Op::TypeAssert => self.isa(operands[0], known_type()?),
            Op::Condition => self.isa(operands[0], Type::BOOL),
            Op::CheckDefined => !self.isa(operands[0], Type::UNDEF),
            _ => return None,
        };
        self.guard(passes);
        Some(self.give_operand(operands[0]))
    }

    fn if_else(&mut self, test: Operand, then: Operand, otherwise: Operand) -> Option<Parts> {
        let test = self.is_a(test, Type::BOOL).then(|| self.test(test))?;
        let (then, otherwise) = (self.give_operand(then), self.give_operand(otherwise));
        let leaves = self.result_shape().leaves.iter().zip(then.into_iter().zip(otherwise));
        Some(
            leaves.map(|(leaf, (a, b))| self.out.choose(test, leaf.scalar.class(), a, b)).collect(),
        )
    }

    pub(super) fn isa(&mut self, operand: Operand, ty: Type) -> Test {
        let (store, own) = (&self.runtime.store, self.type_of(operand));
        let members = store.members(own);
        let is_inside = |&member: &Type| store.is_subtype(member, ty);
        if members.iter().all(is_inside) || !members.iter().any(|&it| self.may_overlap(it, ty)) {
            return self.out.always(members.iter().all(is_inside));
        }
        let is_decided =
            members.iter().all(|member| is_inside(member) || !self.may_overlap(*member, ty));
        if let (Form::Tagged(members), true) = (&self.held(own).form, is_decided) {
            let tag = self.parts(operand)[0];
            let inside = members.iter().enumerate().filter(|(_, member)| is_inside(member));
            let mask = inside.fold(0u64, |mask, (tag, _)| mask | 1 << tag);
            if mask.is_power_of_two() {
                return self.out.compare(
                    IntTest::Eq,
                    Scalar::I32,
                    tag,
                    Part::Imm(mask.trailing_zeros().into()),
                );
            }
            let shifted = self.out.wide(BinaryOp::Lshr, Part::Imm(mask), tag);
            let bit = self.out.wide(BinaryOp::And, shifted, Part::Imm(1));
            return !self.out.is_equal(bit, Part::Imm(0));
        }
        let object = self.pointer(operand);
        if !is_decided {
            return self.object_is(object, ty);
        }
        // Singletons are told by their address, without a load.
        let (inside, outside): (Vec<_>, Vec<_>) = members.into_iter().partition(is_inside);
        let are_all = |types: &[Type], is: &dyn Fn(Type) -> bool| types.iter().all(|&ty| is(ty));
        if are_all(&outside, &|ty| store.singleton(ty).is_some())
            || !are_all(&inside, &|ty| store.is_concrete(ty))
        {
            return !self.object_is(object, store.union(&outside));
        }
        self.object_is(object, store.union(&inside))
    }

    pub(super) fn object_is(&mut self, object: Part, ty: Type) -> Test {
        let store = &self.runtime.store;
        let members = store.members(ty);
        if members.len() > MAX_TESTED_MEMBERS
            || !members.iter().all(|&it| store.is_concrete(it) || store.is_dispatch_leaf(it))
        {
            let object = self.out.integer(object);
            let answer = self.call_rust(
                entries::isa,
                ty.index(),
                [object].into_iter().collect(),
                self.held(Type::BOOL),
                true,
            );
            return !self.out.is_equal(answer[0], Part::Imm(0));
        }
        let tests: Vec<_> = (members.into_iter())
            .map(|member| match store.singleton(member) {
                Some(only) => {
                    self.out.is_equal(object, Part::Imm(self.runtime.pinned(only).address() as u64))
                }
                None => {
                    let number = self.type_number(object);
                    self.out.compare(
                        IntTest::Eq,
                        Scalar::I32,
                        number,
                        Part::Imm(member.index() as u64),
                    )
                }
            })
            .collect();
        self.out.any(&tests)
    }

    pub(super) fn type_number(&mut self, object: Part) -> Part {
        let header = self.out.field(object, Type::ANY, 0);
        self.out.load(Scalar::I32, header)
    }

    pub(super) fn egal(&mut self, a: Operand, b: Operand) -> Option<Parts> {
        let test = self.egal_by_second(a, b).or_else(|| self.egal_by_second(b, a))?;
        Some(self.give_test(test))
    }

    /// The test, if the type of `b` allows a simple one.
    fn egal_by_second(&mut self, a: Operand, b: Operand) -> Option<Test> {
        let (runtime, shape) = (self.runtime, self.held(self.type_of(b)));
        let store = &runtime.store;
        let has_identity = |ty| {
            let is_type = store.is_subtype(ty, Type::TYPE);
            is_type || (store.is_concrete(ty) && runtime.has_identity(ty))
        };
        match shape.form {
            Form::Empty(_) => Some(self.isa(a, shape.ty)),
            Form::Boxed if store.members(shape.ty).into_iter().all(has_identity) => {
                let (a, b) = (self.pointer(a), self.pointer(b));
                Some(self.out.is_equal(a, b))
            }
            Form::Inline if shape.first_reference().is_none() => {
                let differs = |this: &mut Self| {
                    let pairs = this.operand_as(a, shape).into_iter().zip(this.parts(b));
                    let tests: Vec<_> = (shape.leaves.iter().zip(pairs))
                        .map(|(leaf, (a, b))| {
                            let (a, b) = (
                                this.out.bits_of(a, leaf.scalar),
                                this.out.bits_of(b, leaf.scalar),
                            );
                            !this.out.is_equal(a, b)
                        })
                        .collect();
                    this.out.any(&tests)
                };
                if self.type_of(a) == shape.ty {
                    return Some(!differs(self));
                }
                let bit = self.switch(
                    &[true, false],
                    self.held(Type::BOOL),
                    |this, _| this.isa(a, shape.ty),
                    |this, is_alike| match is_alike.then(|| differs(this)) {
                        Some(test) => Parts::from_slice(&[this.out.bit(test)]),
                        None => this.parts(Const::bool(true).into()),
                    },
                );
                Some(self.out.is_equal(bit[0], Part::Imm(0)))
            }
            _ => None,
        }
    }
}
