//! Chooses x86-64 instructions for machine IR.

use super::X64;
use super::abi::{RAX, RCX, RDX, integer};
use super::op::*;
use crate::machine::ir::*;
use crate::machine::select::Selector;

impl Selector<'_, X64> {
    pub(super) fn may_fold(&self, inst: &Inst) -> bool {
        use BinaryOp::{Add, And, Mul, Shl, Sub};
        match *inst {
            Inst::Binary { op: Add | Sub | And | Shl | Mul, b, .. } => self.known(b).is_some(),
            _ => matches!(inst, Inst::Load { .. }),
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
                return self.binary(op, width, to, a, b);
            }
            Inst::Unary { op, width, to, a } => self.unary(op, width, to, a),
            Inst::FloatBinary { op, width, to, a, b, .. } => self.float_binary(op, width, to, a, b),
            Inst::MultiplyAdd { width, to, a, b, c } => Op::MultiplyAdd {
                width,
                a: self.read(a),
                b: self.read(b),
                to: self.write_over(to, c),
            },
            Inst::FloatUnary { op, width, to, a } => {
                Op::FloatUnary { op, width, a: self.read(a), to: self.write(to) }
            }
            Inst::Set { to, condition } => {
                Op::Set { compare: self.compare(condition), to: self.write_early(to) }
            }
            Inst::Select { to, condition, then, otherwise } => {
                self.choice(to, condition, then, otherwise)
            }
            Inst::Load { scalar, to, address } => {
                Op::Load { scalar, location: self.location(address), to: self.write(to) }
            }
            Inst::Store { scalar, from, address } => self.store(scalar, from, address),
            Inst::AddressOf { to, address } => self.lea(Width::W64, to, address),
            Inst::AtomicLoad { .. }
            | Inst::AtomicStore { .. }
            | Inst::AtomicUpdate { .. }
            | Inst::CompareAndSwap { .. }
            | Inst::Fence { .. } => return self.atomic(inst),
            Inst::Allocate { to, class, size, header, site } => {
                let (to, temporary) = (self.write_early(to), self.temporary());
                Op::Allocate { to, temporary, class, size, header, site }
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
            | Inst::Native { .. } => {
                unreachable!("the driver selects calls")
            }
        };
        self.push(op);
    }

    fn binary(&mut self, op: BinaryOp, width: Width, to: VReg, a: VReg, b: VReg) {
        use BinaryOp::*;
        let commutes = matches!(op, Add | Mul | And | Or | Xor);
        let (a, b) = if commutes { self.commuted(width, to, a, b) } else { (a, b) };
        let op = match op {
            Add => self.add(width, to, a, b),
            Sub => match self.constant(b) {
                Some(bits) => {
                    let negated = self.register_of(Source::Imm(bits.wrapping_neg() as i64));
                    self.add(width, to, a, negated)
                }
                None => self.arithmetic(Arithmetic::Sub, width, to, a, b),
            },
            Mul => self.multiply(width, to, a, b),
            And => match self.constant(b) {
                Some(0xff) => self.unary(UnaryOp::ZeroExtend(Scalar::I8), width, to, a),
                Some(0xffff) => self.unary(UnaryOp::ZeroExtend(Scalar::I16), width, to, a),
                Some(0xffff_ffff) => self.unary(UnaryOp::ZeroExtend(Scalar::I32), width, to, a),
                _ => self.arithmetic(Arithmetic::And, width, to, a, b),
            },
            Or => self.arithmetic(Arithmetic::Or, width, to, a, b),
            Xor => self.arithmetic(Arithmetic::Xor, width, to, a, b),
            Shl => self.shift(Shift::Shl, width, to, a, b),
            Lshr => self.shift(Shift::Shr, width, to, a, b),
            Ashr => self.shift(Shift::Sar, width, to, a, b),
            SignedMulHigh | UnsignedMulHigh => {
                // The factor in `rax` is lost, and a constant is the cheaper one to lose.
                self.read_from(b, integer(RAX));
                let op = Op::MultiplyWide { signed: op == SignedMulHigh, b: self.read(a) };
                self.write_to(to, integer(RDX));
                return self.push_clobbering(op, integer(RAX));
            }
            SignedDiv | UnsignedDiv | SignedRem | UnsignedRem => {
                let (result, other) =
                    if matches!(op, SignedDiv | UnsignedDiv) { (RAX, RDX) } else { (RDX, RAX) };
                self.read_from(a, integer(RAX));
                self.read_from(b, integer(RCX));
                self.write_to(to, integer(result));
                let signed = matches!(op, SignedDiv | SignedRem);
                return self.push_clobbering(Op::Divide { signed, width }, integer(other));
            }
        };
        self.push(op);
    }

    /// Puts second the operand that needs no register, or else first the one to overwrite.
    fn commuted(&self, width: Width, to: VReg, a: VReg, b: VReg) -> (VReg, VReg) {
        let rank = |operand| (self.needs_register(operand, width), self.affinity(to, operand));
        if rank(b) > rank(a) { (b, a) } else { (a, b) }
    }

    /// Least for a constant, then for a load that can be folded, and most for anything else.
    fn needs_register(&self, register: VReg, width: Width) -> u8 {
        match (self.constant(register), self.waiting_load(register, width)) {
            (Some(_), _) => 0,
            (_, Some(_)) => 1,
            _ => 2,
        }
    }

    fn arithmetic(&mut self, op: Arithmetic, width: Width, to: VReg, a: VReg, b: VReg) -> Op {
        let b = match self.immediate(b, width) {
            Some(value) => Second::Immediate(value),
            None => Second::Input(self.input(b, width)),
        };
        Op::Arithmetic { op, width, b, to: self.write_over(to, a) }
    }

    fn add(&mut self, width: Width, to: VReg, a: VReg, b: VReg) -> Op {
        if let Some(offset) = self.immediate(b, width) {
            return self.lea(width, to, Address::of(Base::Reg(a), offset));
        }
        for (base, scaled) in [(a, b), (b, a)] {
            if let Some((op, index, amount)) = self.waiting_binary(scaled, width)
                && let Some(shift) = match (op, amount) {
                    (BinaryOp::Shl, 1..=3) => Some(amount as u8),
                    (BinaryOp::Mul, 2 | 4 | 8) => Some(amount.ilog2() as u8),
                    _ => None,
                }
            {
                self.fold(scaled);
                let index = Some((index, shift));
                return self.lea(width, to, Address { index, ..Address::of(Base::Reg(base), 0) });
            }
        }
        self.arithmetic(Arithmetic::Add, width, to, a, b)
    }

    fn multiply(&mut self, width: Width, to: VReg, a: VReg, b: VReg) -> Op {
        match self.immediate(b, width) {
            Some(factor @ (2 | 3 | 5 | 9)) => {
                let a = self.read(a);
                let index = Some((a, (factor - 1).ilog2() as u8));
                let location = Location { base: Origin::Value(a), index, offset: 0 };
                Op::Lea { width, location, to: self.write(to) }
            }
            Some(factor @ 1..) if factor.count_ones() == 1 => {
                let count = Some(factor.ilog2() as u8);
                Op::Shift { op: Shift::Shl, width, count, to: self.write_over(to, a) }
            }
            Some(b) => Op::MultiplyImmediate { width, b, a: self.read(a), to: self.write(to) },
            None => self.arithmetic(Arithmetic::Imul, width, to, a, b),
        }
    }

    fn shift(&mut self, op: Shift, width: Width, to: VReg, a: VReg, count: VReg) -> Op {
        if let Some(count) = self.constant(count) {
            let count = Some((count % u64::from(width.bits())) as u8);
            Op::Shift { op, width, count, to: self.write_over(to, a) }
        } else if self.target.features.bit_manipulation {
            Op::ShiftBy { op, width, a: self.read(a), count: self.read(count), to: self.write(to) }
        } else {
            self.read_from(count, integer(RCX));
            Op::Shift { op, width, count: None, to: self.write_over(to, a) }
        }
    }

    fn unary(&mut self, op: UnaryOp, width: Width, to: VReg, a: VReg) -> Op {
        if matches!(op, UnaryOp::Neg | UnaryOp::Not | UnaryOp::SwapBytes) {
            let to = self.write_over(to, a);
            return Op::Unary { op, width, to, a: to };
        }
        Op::Unary { op, width, a: self.read(a), to: self.write(to) }
    }

    fn float_binary(&mut self, op: FloatBinaryOp, width: Width, to: VReg, a: VReg, b: VReg) -> Op {
        let commutes = matches!(op, FloatBinaryOp::Add | FloatBinaryOp::Mul);
        let (a, b) = if commutes { self.commuted(width, to, a, b) } else { (a, b) };
        let b = self.input(b, width);
        if self.target.features.avx {
            return Op::FloatBinary { op, width, b, a: self.read(a), to: self.write(to) };
        }
        let to = self.write_over(to, a);
        Op::FloatBinary { op, width, to, a: to, b }
    }

    fn choice(&mut self, to: VReg, condition: Condition, then: VReg, otherwise: VReg) -> Op {
        let compare = self.compare(condition);
        if to.class() == RegClass::Float {
            let (then, otherwise) = (self.read(then), self.read(otherwise));
            let temporary = matches!(condition, Condition::Int { .. }).then(|| self.temporary());
            return Op::Blend { compare, then, otherwise, temporary, to: self.write_early(to) };
        }
        // Two moves can act on floats being unequal, but none on their being equal.
        let when = match condition {
            Condition::Float { test: FloatTest::Eq, .. } => false,
            Condition::Float { test: FloatTest::Ne, .. } => true,
            _ => self.affinity(to, otherwise) >= self.affinity(to, then),
        };
        let (from, kept) = if when { (then, otherwise) } else { (otherwise, then) };
        Op::MoveIf { compare, when, from: self.read(from), to: self.write_over(to, kept) }
    }

    fn store(&mut self, scalar: Scalar, from: Source, address: Address) -> Op {
        let from = self.register_of(from);
        let location = self.location(address);
        match self.immediate(from, if scalar.size() == 8 { Width::W64 } else { Width::W32 }) {
            Some(value) => Op::StoreImmediate { scalar, value, location },
            None => Op::Store { scalar, from: self.read(from), location },
        }
    }

    fn lea(&mut self, width: Width, to: VReg, address: Address) -> Op {
        Op::Lea { width, location: self.location(address), to: self.write(to) }
    }

    pub(super) fn compare(&mut self, condition: Condition) -> Compare {
        let (test, width, a, b) = match condition {
            Condition::Int { test, width, a, b } => (test, width, a, self.register_of(b)),
            Condition::Float { test, width, a, b } => {
                let exchange = matches!(test, FloatTest::Eq | FloatTest::Ne)
                    && self.needs_register(b, width) < self.needs_register(a, width);
                let (a, b) = if exchange { (b, a) } else { (a, b) };
                return Compare::Float { test, width, a: self.input(a, width), b: self.read(b) };
            }
        };
        let exchange = self.needs_register(a, width) < self.needs_register(b, width);
        let (test, a, b) = if exchange { (test.mirrored(), b, a) } else { (test, a, b) };
        match self.immediate(b, width) {
            Some(b) => self.compare_immediate(test, width, a, b),
            None => Compare::Registers { test, width, a: self.read(a), b: self.input(b, width) },
        }
    }

    fn compare_immediate(&mut self, test: IntTest, width: Width, a: VReg, b: i32) -> Compare {
        if b == 0
            && let Some((BinaryOp::And, masked, mask)) = self.waiting_binary(a, width)
        {
            self.fold(a);
            return Compare::Bits { test, width, a: self.read(masked), mask };
        }
        // For equality with a small number, it is all one whether a narrow load is extended.
        if let Some(&Inst::Load { scalar: scalar @ (Scalar::I8 | Scalar::I32), address, .. }) =
            self.waiting(a)
            && 8 * scalar.size() < width.bits()
            && matches!((test, b), (IntTest::Eq | IntTest::Ne, 0..=127))
        {
            self.fold(a);
            let a = Input::Memory(self.location(address));
            return Compare::Immediate { test, size: scalar, a, b };
        }
        let size = if width == Width::W32 { Scalar::I32 } else { Scalar::I64 };
        Compare::Immediate { test, size, a: self.input(a, width), b }
    }

    /// The address of the load that defines `register`, if it can be folded at this width.
    fn waiting_load(&self, register: VReg, width: Width) -> Option<Address> {
        match *self.waiting(register)? {
            Inst::Load { scalar, address, .. } if 8 * scalar.size() >= width.bits() => {
                Some(address)
            }
            _ => None,
        }
    }

    fn input(&mut self, register: VReg, width: Width) -> Input {
        if let Some(bits) = self.constant(register) {
            Input::Pool(bits)
        } else if let Some(address) = self.waiting_load(register, width) {
            self.fold(register);
            Input::Memory(self.location(address))
        } else {
            Input::Value(self.read_anywhere(register))
        }
    }
}
