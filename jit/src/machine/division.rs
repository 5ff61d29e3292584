//! Turns division by a constant into multiplication and shifts, after Granlund and Montgomery,
//! "Division by Invariant Integers using Multiplication" (1994).

use super::ir::BinaryOp::*;
use super::ir::Source::{Imm, Reg};
use super::ir::*;

fn is_division(inst: &Inst) -> bool {
    matches!(inst, Inst::Binary { op: SignedDiv | UnsignedDiv | SignedRem | UnsignedRem, .. })
}

pub fn expand_constant_divisors(function: &mut Function) {
    if !function.blocks.iter().any(|block| block.insts.iter().any(is_division)) {
        return;
    }
    let mut constants = vec![None; function.register_count];
    for inst in function.blocks.iter().flat_map(|block| &block.insts) {
        if let Inst::Const { to, bits } = *inst {
            constants[to.vreg()] = Some(bits as i64);
        }
    }
    let signs_matter = not_only_tested_for_zero(function, &constants);
    for block in &mut function.blocks {
        let insts = std::mem::take(&mut block.insts);
        let mut sequence =
            Sequence { insts: &mut block.insts, count: &mut function.register_count };
        for inst in insts {
            if is_division(&inst)
                && let Inst::Binary { op, width, to, a, b } = inst
                && let Some(divisor) = match b {
                    Imm(divisor) => Some(divisor),
                    Reg(register) => constants[register.vreg()],
                }
                && let op = match op {
                    SignedRem
                        if divisor > 0 && divisor.count_ones() == 1 && !signs_matter[to.vreg()] =>
                    {
                        UnsignedRem
                    }
                    _ => op,
                }
                && sequence.expand(op, width, to, a, divisor)
            {
                continue;
            }
            sequence.insts.push(inst);
        }
    }
}

/// By register, whether it has a use that is no test for zero. Without one, the remainder by a power
/// of two is a mask.
fn not_only_tested_for_zero(function: &mut Function, constants: &[Option<i64>]) -> Vec<bool> {
    let mut others = vec![0; function.register_count];
    for block in &mut function.blocks {
        block.visit_uses(&mut |used| others[used.vreg()] += 1);
        let conditions = block.insts.iter().filter_map(|inst| match *inst {
            Inst::Set { condition, .. } | Inst::Select { condition, .. } => Some(condition),
            _ => None,
        });
        let last = match block.terminator {
            Terminator::Branch { condition, .. } => Some(condition),
            _ => None,
        };
        for condition in conditions.chain(last) {
            if let Condition::Int { test: IntTest::Eq | IntTest::Ne, a, b, .. } = condition
                && (b == Imm(0) || matches!(b, Reg(b) if constants[b.vreg()] == Some(0)))
            {
                others[a.vreg()] -= 1;
            }
        }
    }
    others.into_iter().map(|count: u32| count > 0).collect()
}

/// Appends 64-bit instructions to a block.
struct Sequence<'a> {
    insts: &'a mut Vec<Inst>,
    count: &'a mut usize,
}

impl Sequence<'_> {
    /// Returns whether it could.
    fn expand(&mut self, op: BinaryOp, width: Width, to: VReg, a: VReg, divisor: i64) -> bool {
        let signed = matches!(op, SignedDiv | SignedRem);
        let (divisor, extend) = match (width, signed) {
            (Width::W64, _) => (divisor, None),
            (Width::W32, true) => (divisor as i32 as i64, Some(UnaryOp::SignExtend(Scalar::I32))),
            (Width::W32, false) => (divisor as u32 as i64, Some(UnaryOp::ZeroExtend(Scalar::I32))),
        };
        if divisor == 0 {
            return false;
        }
        let a = extend.map_or(a, |extend| self.unary(extend, a));
        let result = if op == UnsignedRem && (divisor as u64).is_power_of_two() {
            self.binary(And, a, Imm(divisor.wrapping_sub(1)))
        } else {
            let quotient =
                if signed { self.signed(a, divisor) } else { self.unsigned(a, divisor as u64) };
            if matches!(op, SignedDiv | UnsignedDiv) {
                quotient
            } else {
                let product = self.binary(Mul, quotient, Imm(divisor));
                self.binary(Sub, a, Reg(product))
            }
        };
        if width == Width::W32 {
            self.unary(UnaryOp::ZeroExtend(Scalar::I32), result);
        }
        match self.insts.last_mut() {
            Some(Inst::Binary { to: last, .. } | Inst::Unary { to: last, .. }) => *last = to,
            _ => unreachable!("every expansion ends in the instruction that gives its result"),
        }
        true
    }

    fn unsigned(&mut self, a: VReg, divisor: u64) -> VReg {
        let shift = divisor.ilog2();
        if divisor.is_power_of_two() {
            return self.binary(Lshr, a, Imm(shift.into()));
        }
        let (multiplier, error) = reciprocal(divisor, shift);
        let scaled = if error <= 1 << shift {
            self.binary(UnsignedMulHigh, a, Imm(multiplier as i64))
        } else {
            // The multiplier takes 65 bits: add `a` for the top one, halving to stay in range.
            let excess = (2u128 << shift) - u128::from(divisor);
            let multiplier = (excess << 64) / u128::from(divisor) + 1;
            let high = self.binary(UnsignedMulHigh, a, Imm(multiplier as i64));
            let difference = self.binary(Sub, a, Reg(high));
            let half = self.binary(Lshr, difference, Imm(1));
            self.binary(Add, half, Reg(high))
        };
        self.binary(Lshr, scaled, Imm(shift.into()))
    }

    fn signed(&mut self, a: VReg, divisor: i64) -> VReg {
        let magnitude = divisor.unsigned_abs();
        let shift = magnitude.ilog2();
        let quotient = if magnitude == 1 {
            self.binary(Add, a, Imm(0))
        } else if magnitude.is_power_of_two() {
            // A shift rounds down, so a negative dividend first gains `magnitude - 1`.
            let sign = if shift == 1 { a } else { self.binary(Ashr, a, Imm(63)) };
            let bias = self.binary(Lshr, sign, Imm((64 - shift).into()));
            let biased = self.binary(Add, bias, Reg(a));
            self.binary(Ashr, biased, Imm(shift.into()))
        } else {
            let (multiplier, error) = reciprocal(magnitude, shift - 1);
            let floor = if error <= 1 << shift {
                let high = self.binary(SignedMulHigh, a, Imm(multiplier as i64));
                self.binary(Ashr, high, Imm((shift - 1).into()))
            } else {
                // This multiplier reads as negative, which adding `a` makes up for.
                let high =
                    self.binary(SignedMulHigh, a, Imm(reciprocal(magnitude, shift).0 as i64));
                let sum = self.binary(Add, high, Reg(a));
                self.binary(Ashr, sum, Imm(shift.into()))
            };
            let negative = self.binary(Lshr, a, Imm(63));
            self.binary(Add, floor, Reg(negative))
        };
        if divisor < 0 { self.unary(UnaryOp::Neg, quotient) } else { quotient }
    }

    fn register(&mut self) -> VReg {
        *self.count += 1;
        VReg::new(*self.count - 1, RegClass::Int)
    }

    fn binary(&mut self, op: BinaryOp, a: VReg, b: Source) -> VReg {
        let to = self.register();
        self.insts.push(Inst::Binary { op, width: Width::W64, to, a, b });
        to
    }

    fn unary(&mut self, op: UnaryOp, a: VReg) -> VReg {
        let to = self.register();
        self.insts.push(Inst::Unary { op, width: Width::W64, to, a });
        to
    }
}

/// `2^(64 + shift) / divisor` rounded up, and by how much that times `divisor` is too large.
fn reciprocal(divisor: u64, shift: u32) -> (u64, u64) {
    let power = 1u128 << (64 + shift);
    let multiplier = power.div_ceil(divisor.into());
    (multiplier as u64, (multiplier * u128::from(divisor) - power) as u64)
}
