//! Chooses AArch64 instructions for machine IR.

use super::AArch64;
use super::assembler::{is_addend, is_mask};
use super::op::*;
use crate::machine::ir::*;
use crate::machine::select::Selector;

fn shift_of(op: BinaryOp) -> Option<Shift> {
    match op {
        BinaryOp::Shl => Some(Shift::Lsl),
        BinaryOp::Lshr => Some(Shift::Lsr),
        BinaryOp::Ashr => Some(Shift::Asr),
        _ => None,
    }
}

impl Selector<'_, AArch64> {
    pub(super) fn may_fold(&self, inst: &Inst) -> bool {
        use BinaryOp::{Add, And, Ashr, Lshr, Mul, Shl, Sub};
        match *inst {
            Inst::Binary { op: Add | Sub | And | Shl | Lshr | Ashr, b, .. } => {
                self.known(b).is_some()
            }
            _ => matches!(inst, Inst::Binary { op: Mul, .. }),
        }
    }

    pub(super) fn select(&mut self, inst: &Inst) {
        let op = match *inst {
            Inst::Const { to, bits } => Op::Constant { to: self.write(to), bits },
            Inst::Copy { to, from } => {
                Op::Copy { from: self.read_anywhere(from), to: self.write(to) }
            }
            Inst::Binary { op, width, to, a, b } => {
                let b = self.register_of(b);
                self.binary(op, width, to, a, b)
            }
            Inst::Unary { op, width, to, a } => {
                Op::Unary { op, width, a: self.read(a), to: self.write(to) }
            }
            Inst::FloatBinary { op, width, to, a, b, .. } => {
                Op::FloatBinary { op, width, a: self.read(a), b: self.read(b), to: self.write(to) }
            }
            Inst::MultiplyAdd { width, to, a, b, c } => {
                let [a, b, c] = [a, b, c].map(|input| self.read(input));
                Op::FloatMultiplyAdd { width, a, b, c, to: self.write(to) }
            }
            Inst::FloatUnary { op, width, to, a } => {
                Op::FloatUnary { op, width, a: self.read(a), to: self.write(to) }
            }
            Inst::Set { to, condition } => {
                Op::Set { compare: self.compare(condition), to: self.write(to) }
            }
            Inst::Select { to, condition, then, otherwise } => {
                let (compare, then) = (self.compare(condition), self.read(then));
                Op::Select { compare, then, otherwise: self.read(otherwise), to: self.write(to) }
            }
            Inst::Load { scalar, to, address } => {
                Op::Load { scalar, location: self.location(address), to: self.write(to) }
            }
            Inst::Store { scalar, from, address } => {
                let from = Some(self.register_of(from)).filter(|&it| self.constant(it) != Some(0));
                let from = from.map(|from| self.read(from));
                Op::Store { scalar, from, location: self.location(address) }
            }
            Inst::AddressOf { to, address } => {
                Op::AddressOf { location: self.location(address), to: self.write(to) }
            }
            Inst::AtomicLoad { .. }
            | Inst::AtomicStore { .. }
            | Inst::AtomicUpdate { .. }
            | Inst::CompareAndSwap { .. }
            | Inst::Fence { .. } => return self.atomic(inst),
            Inst::Allocate { to, class, size, header, site } => {
                Op::Allocate { to: self.write(to), class, size, header, site }
            }
            Inst::WriteBarrier { object } => Op::WriteBarrier { object: self.read(object) },
            Inst::Poll { site } => Op::Poll { site },
            Inst::Position { .. }
            | Inst::MayReorder
            | Inst::Kernel(_)
            | Inst::Guard { .. }
            | Inst::Call { .. }
            | Inst::KeepAlive { .. }
            | Inst::CallC(_)
            | Inst::Native { .. } => unreachable!("the driver selects calls"),
        };
        self.push(op);
    }

    fn binary(&mut self, op: BinaryOp, width: Width, to: VReg, a: VReg, b: VReg) -> Op {
        use BinaryOp::*;
        let commutes = matches!(op, Add | Mul | And | Or | Xor);
        let exchanges = commutes && self.needs_register(a, width) < self.needs_register(b, width);
        let (a, b) = if exchanges { (b, a) } else { (a, b) };
        match (op, self.bits(b, width), shift_of(op)) {
            (Add, ..) => self.add(Arithmetic::Add, width, to, a, b),
            (Sub, ..) => self.add(Arithmetic::Sub, width, to, a, b),
            (And, ..) => self.logic(Arithmetic::And, width, to, a, b),
            (Or, ..) => self.logic(Arithmetic::Or, width, to, a, b),
            (Xor, ..) => self.logic(Arithmetic::Xor, width, to, a, b),
            (_, Some(count), Some(op)) => {
                let count = (count % u64::from(width.bits())) as u8;
                Op::Shift { op, width, count, a: self.read(a), to: self.write(to) }
            }
            (Mul, Some(factor), _) if factor.is_power_of_two() => {
                let (op, count) = (Shift::Lsl, factor.ilog2() as u8);
                Op::Shift { op, width, count, a: self.read(a), to: self.write(to) }
            }
            (Mul, Some(factor @ 3..), _) if (factor - 1).is_power_of_two() => {
                let a = self.read(a);
                let b = Second::Shifted(a, Shift::Lsl, factor.ilog2() as u8);
                Op::Arithmetic { op: Arithmetic::Add, width, a, b, to: self.write(to) }
            }
            _ => Op::Binary { op, width, a: self.read(a), b: self.read(b), to: self.write(to) },
        }
    }

    /// Least for a constant, then for a shift or a product that can be folded.
    fn needs_register(&self, register: VReg, width: Width) -> u8 {
        if self.constant(register).is_some() {
            0
        } else if self.waiting_shift(register, width).is_some() {
            1
        } else {
            2 + u8::from(self.waiting_product(register, width).is_none())
        }
    }

    /// Adds or subtracts.
    fn add(&mut self, op: Arithmetic, width: Width, to: VReg, a: VReg, b: VReg) -> Op {
        let subtracts = op == Arithmetic::Sub;
        let (op, b) = match (self.addend(b, width), self.waiting_product(b, width)) {
            (Some(value @ 0..), _) => (op, Second::Immediate(value as u64)),
            (Some(value), _) => {
                let opposite = if subtracts { Arithmetic::Add } else { Arithmetic::Sub };
                (opposite, Second::Immediate(value.unsigned_abs().into()))
            }
            (_, Some((first, second))) if self.waiting_shift(b, width).is_none() => {
                self.fold(b);
                let second = self.register_of(second);
                let [a, b, c] = [first, second, a].map(|input| self.read(input));
                return Op::MultiplyAdd { subtracts, width, a, b, c, to: self.write(to) };
            }
            _ => (op, self.second(b, width)),
        };
        Op::Arithmetic { op, width, b, a: self.read(a), to: self.write(to) }
    }

    fn logic(&mut self, op: Arithmetic, width: Width, to: VReg, a: VReg, b: VReg) -> Op {
        let mask = self.bits(b, width).filter(|&bits| is_mask(width, bits));
        let b = mask.map_or_else(|| self.second(b, width), Second::Immediate);
        Op::Arithmetic { op, width, b, a: self.read(a), to: self.write(to) }
    }

    pub(super) fn compare(&mut self, condition: Condition) -> Compare {
        let (test, width, a, b) = match condition {
            Condition::Int { test, width, a, b } => (test, width, a, self.register_of(b)),
            Condition::Float { test, width, a, b } => {
                let b = (self.constant(b) != Some(0)).then(|| self.read(b));
                return Compare::Float { test, width, a: self.read(a), b };
            }
        };
        let exchanges = self.needs_register(a, width) < self.needs_register(b, width);
        let (test, a, b) = if exchanges { (test.mirrored(), b, a) } else { (test, a, b) };
        if matches!((test, self.addend(b, width)), (IntTest::Eq | IntTest::Ne, Some(0)))
            && let Some((masked, mask)) = self.waiting_mask(a, width)
        {
            self.fold(a);
            return Compare::Bits {
                is_zero: test == IntTest::Eq,
                width,
                a: self.read(masked),
                mask,
            };
        }
        let b = match self.addend(b, width) {
            Some(value) => Second::Immediate(value as u64),
            None => self.second(b, width),
        };
        Compare::Integers { test, width, a: self.read(a), b }
    }

    /// A constant as an operation of this width reads it, with zeros above.
    fn bits(&self, register: VReg, width: Width) -> Option<u64> {
        Some(self.constant(register)? & u64::MAX >> (64 - width.bits()))
    }

    /// A constant that one instruction can add or subtract.
    fn addend(&self, register: VReg, width: Width) -> Option<i32> {
        self.immediate(register, width).filter(|value| is_addend(value.unsigned_abs().into()))
    }

    fn second(&mut self, register: VReg, width: Width) -> Second {
        let Some((shifted, op, count)) = self.waiting_shift(register, width) else {
            return Second::Value(self.read(register));
        };
        self.fold(register);
        Second::Shifted(self.read(shifted), op, count)
    }

    fn waiting_shift(&self, register: VReg, width: Width) -> Option<(VReg, Shift, u8)> {
        match self.waiting_binary(register, width)? {
            (BinaryOp::Mul, a, factor @ 1..) if factor.count_ones() == 1 => {
                Some((a, Shift::Lsl, factor.ilog2() as u8))
            }
            (op, a, count) => Some((a, shift_of(op)?, (count as u32 % width.bits()) as u8)),
        }
    }

    fn waiting_product(&self, register: VReg, wanted: Width) -> Option<(VReg, Source)> {
        match *self.waiting(register)? {
            Inst::Binary { op: BinaryOp::Mul, width, a, b, .. } if width == wanted => Some((a, b)),
            _ => None,
        }
    }

    fn waiting_mask(&self, register: VReg, wanted: Width) -> Option<(VReg, u64)> {
        let &Inst::Binary { op: BinaryOp::And, width, a, b, .. } = self.waiting(register)? else {
            return None;
        };
        let mask = self.known(b)? & u64::MAX >> (64 - width.bits());
        (width == wanted && is_mask(width, mask)).then_some((a, mask))
    }
}
