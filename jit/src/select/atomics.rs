//! Atomic operations, on a field or an element whose type is known.

use philia_ir::atomic::{Modification, Ordering, Scope};
use philia_ir::infer::{atomic_place_type, field_position};
use philia_ir::types::Class;
use philia_ir::{Op, Operand, Statement, Type};

use super::Selector;
use super::builder::{Part, Parts};
use crate::machine::ir::{
    self as machine, Address, Atomic, AtomicOp, Inst, RegClass, Scalar, VReg,
};
use crate::runtime::layout::scalar_of;

impl Selector<'_> {
    pub(super) fn atomic(&mut self, statement: &Statement) -> Option<Parts> {
        let (store, op, operands) = (&self.runtime.store, statement.op, statement.inputs());
        let ordering = self.ordering(op, operands)?;
        let &[object, field, ref rest @ .., _, _] = operands else {
            if ordering != machine::Ordering::Relaxed {
                self.out.push(Inst::Fence { ordering });
            }
            return Some(self.give_nothing());
        };
        let ty = atomic_place_type(store, self.type_of(object), field.as_const())?;
        let update = match op {
            Op::AtomicModify => Some(update(Modification::from_operand(rest[1], store)?, ty)?),
            _ => None,
        };
        let (scalar, address) = (scalar_of(ty)?, self.atomic_address(op, object, field)?);
        let address = self.out.address_of(address);
        let atomic =
            Atomic { scalar: integer_like(scalar), ordering, address: self.out.integer(address) };
        let to = self.out.fresh(RegClass::Int);
        let mut bits = |at: usize| self.stored_bits(rest[at], ty, scalar);
        let inst = match (op, update) {
            (Op::AtomicLoad, _) => Inst::AtomicLoad { atomic, to },
            (Op::AtomicStore, _) => Inst::AtomicStore { atomic, from: bits(0) },
            (_, Some(op)) => Inst::AtomicUpdate { op, atomic, to, value: bits(0) },
            _ => Inst::CompareAndSwap { atomic, to, expected: bits(0), replacement: bits(1) },
        };
        self.out.push(inst.clone());
        if op == Op::AtomicStore {
            return Some(self.give_nothing());
        }
        let old = self.out.with_bits(Part::Reg(to), scalar);
        let Inst::CompareAndSwap { expected, .. } = inst else {
            return Some(self.give_scalar(old, ty));
        };
        let is_replaced = self.out.is_equal(Part::Reg(to), Part::Reg(expected));
        let pair = Parts::from_slice(&[old, self.out.bit(is_replaced)]);
        Some(self.give(pair, self.held(store.tuple(&[ty, Type::BOOL]))))
    }

    /// One thread sees its own accesses in order, so its scope needs no barrier.
    fn ordering(&self, op: Op, operands: &[Operand]) -> Option<machine::Ordering> {
        let (store, mut modes) = (&self.runtime.store, operands.iter().rev().copied());
        let scope = Scope::from_operand(modes.next()?, store)?;
        let ordering = Ordering::from_operand(modes.next()?, store)?;
        let failure = match op {
            Op::AtomicReplace => Ordering::from_operand(modes.next()?, store)?,
            _ => Ordering::Monotonic,
        };
        Some(match (ordering, failure) {
            _ if scope == Scope::SingleThread => machine::Ordering::Relaxed,
            (Ordering::Monotonic, Ordering::Monotonic) => machine::Ordering::Relaxed,
            (Ordering::Release, Ordering::Monotonic) => machine::Ordering::Release,
            (Ordering::SequentiallyConsistent, _) | (_, Ordering::SequentiallyConsistent) => {
                machine::Ordering::Sequential
            }
            (Ordering::Monotonic | Ordering::Acquire, _) => machine::Ordering::Acquire,
            _ => machine::Ordering::AcquireRelease,
        })
    }

    fn atomic_address(&mut self, op: Op, object: Operand, field: Operand) -> Option<Address> {
        let ty = self.type_of(object);
        if self.runtime.array_type(ty).is_some() {
            let like = if op == Op::AtomicLoad { Op::ArrayRef } else { Op::ArraySet };
            return self.element_address(like, object, field);
        }
        let position = field_position(&self.runtime.store, ty, field.as_const()?)?;
        Some(self.field_address(object, ty, position))
    }

    fn stored_bits(&mut self, operand: Operand, ty: Type, scalar: Scalar) -> VReg {
        let part = self.stored_parts(operand, ty)[0];
        let bits = self.out.bits_of(part, scalar);
        self.out.integer(bits)
    }
}

fn integer_like(scalar: Scalar) -> Scalar {
    match scalar {
        Scalar::F32 => Scalar::I32,
        Scalar::F64 => Scalar::I64,
        integer => integer,
    }
}

fn update(modification: Modification, ty: Type) -> Option<AtomicOp> {
    let is_signed = ty.primitive().filter(|_| modification.suits(ty))?.class == Class::Signed;
    Some(match modification {
        Modification::Swap => AtomicOp::Exchange,
        Modification::Add => AtomicOp::Add,
        Modification::Sub => AtomicOp::Sub,
        Modification::And => AtomicOp::And,
        Modification::Or => AtomicOp::Or,
        Modification::Nand => AtomicOp::Nand,
        Modification::Xor => AtomicOp::Xor,
        Modification::Min if is_signed => AtomicOp::Min,
        Modification::Max if is_signed => AtomicOp::Max,
        Modification::Min => AtomicOp::UnsignedMin,
        Modification::Max => AtomicOp::UnsignedMax,
        _ => return None,
    })
}
