//! Integer and float operations. A narrow integer is kept extended with zeros.

use philia_ir::arithmetic::{is_conversion, is_division, result_type, sign_extend};
use philia_ir::{FastMath, Op, Statement, Type};

use super::Selector;
use super::builder::{Part, Parts, Test, width_of};
use crate::machine::ir::{
    BinaryOp, Condition, FloatBinaryOp, FloatTest, FloatUnaryOp, Inst, IntTest, RegClass, Scalar,
    UnaryOp, Width,
};
use crate::runtime::layout::scalar_of;

/// A number's type, as selection sees it.
#[derive(Clone, Copy)]
pub struct Number {
    pub scalar: Scalar,
    /// 1 for `Bool`.
    pub bits: u32,
}

impl Number {
    fn of(ty: Type) -> Option<Number> {
        Some(Number { scalar: scalar_of(ty)?, bits: ty.primitive()?.bits })
    }
}

impl Selector<'_> {
    pub(super) fn arithmetic(&mut self, statement: &Statement) -> Option<Parts> {
        let (op, operands) = (statement.op, &statement.operands);
        let types: smallvec::SmallVec<[Type; 2]> =
            operands.iter().map(|&it| self.type_of(it)).collect();
        let result = result_type(&self.runtime.store, op, &types)?;
        let first = usize::from(is_conversion(op));
        let (to, from) = (Number::of(result)?, Number::of(types[first])?);
        let (a, b) = (self.scalar(operands[first]), self.scalar(operands[operands.len() - 1]));
        if op == Op::NotInt && result == Type::BOOL {
            let test = self.test(operands[0]);
            return Some(self.give_test(!test));
        }
        if let Some(test) = self.comparison(op, from, a, b) {
            return Some(self.give_test(test));
        }
        let part = match from.scalar.class() {
            _ if is_conversion(op) => self.conversion(op, to, from, a)?,
            _ if is_division(op) => self.divide(op, from, a, b),
            RegClass::Int => self.integer_operation(op, from, a, b)?,
            _ => (self.contract(statement, width_of(from.scalar)))
                .or_else(|| self.float_operation(op, width_of(from.scalar), a, b))?,
        };
        Some(self.give_scalar(part, result))
    }

    /// Drops the bits above a number's own.
    pub(super) fn truncate(&mut self, part: Part, to: Number) -> Part {
        match to.bits {
            64 => part,
            1 => self.out.binary(BinaryOp::And, Width::W32, part, Part::Imm(1)),
            _ => self.out.unary(UnaryOp::ZeroExtend(to.scalar), Width::W64, part),
        }
    }

    /// As a signed 64-bit number.
    pub(super) fn signed(&mut self, part: Part, from: Number) -> Part {
        match (part, from.bits) {
            (_, 64) => part,
            (Part::Imm(bits), _) => Part::Imm(sign_extend(bits, from.bits) as u64),
            (_, 1) => self.out.unary(UnaryOp::Neg, Width::W64, part),
            _ => self.out.unary(UnaryOp::SignExtend(from.scalar), Width::W64, part),
        }
    }

    fn comparison(&mut self, op: Op, number: Number, a: Part, b: Part) -> Option<Test> {
        let float = match op {
            Op::EqInt => return Some(self.out.compare(IntTest::Eq, number.scalar, a, b)),
            Op::NeInt => return Some(self.out.compare(IntTest::Ne, number.scalar, a, b)),
            Op::UltInt => return Some(self.out.compare(IntTest::Below, number.scalar, a, b)),
            Op::UleInt => return Some(self.out.compare(IntTest::BelowEq, number.scalar, a, b)),
            Op::SltInt | Op::SleInt => {
                let [a, b] =
                    [a, b].map(|it| if number.bits < 32 { self.signed(it, number) } else { it });
                let test = if op == Op::SltInt { IntTest::Lt } else { IntTest::Le };
                return Some(self.out.compare(test, number.scalar, a, b));
            }
            Op::EqFloat => FloatTest::Eq,
            Op::NeFloat => FloatTest::Ne,
            Op::LtFloat => FloatTest::Lt,
            Op::LeFloat => FloatTest::Le,
            _ => return None,
        };
        let [a, b] = [a, b].map(|it| self.out.register(it, RegClass::Float));
        Some(Test {
            condition: Condition::Float { test: float, width: width_of(number.scalar), a, b },
            holds_if: true,
        })
    }

    fn integer_operation(&mut self, op: Op, number: Number, a: Part, b: Part) -> Option<Part> {
        let width = width_of(number.scalar);
        let unused = Part::Imm((32 - number.bits.min(32)).into());
        let is_narrow = number.bits < 32;
        let wrapping = match op {
            Op::AddInt => self.out.binary(BinaryOp::Add, width, a, b),
            Op::SubInt => self.out.binary(BinaryOp::Sub, width, a, b),
            Op::MulInt => self.out.binary(BinaryOp::Mul, width, a, b),
            Op::NegInt => self.out.unary(UnaryOp::Neg, width, a),
            Op::NotInt => self.out.unary(UnaryOp::Not, width, a),
            Op::ShlInt | Op::LshrInt | Op::AshrInt => return Some(self.shift(op, number, a, b)),
            Op::AndInt => return Some(self.out.binary(BinaryOp::And, width, a, b)),
            Op::OrInt => return Some(self.out.binary(BinaryOp::Or, width, a, b)),
            Op::XorInt => return Some(self.out.binary(BinaryOp::Xor, width, a, b)),
            Op::SignedMulHigh => self.out.wide(BinaryOp::SignedMulHigh, a, b),
            Op::UnsignedMulHigh => self.out.wide(BinaryOp::UnsignedMulHigh, a, b),
            Op::CountOnes => self.out.unary(UnaryOp::CountOnes, width, a),
            Op::LeadingZeros => {
                let count = self.out.unary(UnaryOp::LeadingZeros, width, a);
                if is_narrow { self.out.binary(BinaryOp::Sub, width, count, unused) } else { count }
            }
            Op::TrailingZeros => {
                let stop = Part::Imm(1 << (number.bits % 64));
                let a = if is_narrow { self.out.binary(BinaryOp::Or, width, a, stop) } else { a };
                self.out.unary(UnaryOp::TrailingZeros, width, a)
            }
            Op::SwapBytes => {
                let swapped = self.out.unary(UnaryOp::SwapBytes, width, a);
                if is_narrow {
                    self.out.binary(BinaryOp::Lshr, width, swapped, unused)
                } else {
                    swapped
                }
            }
            _ => return None,
        };
        Some(if is_narrow { self.truncate(wrapping, number) } else { wrapping })
    }

    /// Shifts at 64 bits, where the machine takes the count modulo 64.
    fn shift(&mut self, op: Op, number: Number, a: Part, count: Part) -> Part {
        let shifted = match (op, count) {
            (Op::AshrInt, _) => {
                let count = match count {
                    Part::Imm(count) => Part::Imm(count.min(63)),
                    _ => {
                        let fits = self.out.is_below(count, Part::Imm(64));
                        self.out.choose(fits, RegClass::Int, count, Part::Imm(63))
                    }
                };
                let a = self.signed(a, number);
                self.out.wide(BinaryOp::Ashr, a, count)
            }
            (_, Part::Imm(64..)) => return Part::Imm(0),
            _ => {
                let direction = if op == Op::ShlInt { BinaryOp::Shl } else { BinaryOp::Lshr };
                let shifted = self.out.wide(direction, a, count);
                if let Part::Imm(_) = count {
                    shifted
                } else {
                    let fits = self.out.is_below(count, Part::Imm(64));
                    self.out.choose(fits, RegClass::Int, shifted, Part::Imm(0))
                }
            }
        };
        if op == Op::LshrInt { shifted } else { self.truncate(shifted, number) }
    }

    fn float_operation(&mut self, op: Op, width: Width, a: Part, b: Part) -> Option<Part> {
        let unary = |this: &mut Self, op| {
            Some(this.out.float_unary(op, width, a, (RegClass::Float, RegClass::Float)))
        };
        let op = match op {
            Op::AddFloat => FloatBinaryOp::Add,
            Op::SubFloat => FloatBinaryOp::Sub,
            Op::MulFloat => FloatBinaryOp::Mul,
            Op::DivFloat => FloatBinaryOp::Div,
            Op::NegFloat => return unary(self, FloatUnaryOp::Neg),
            Op::AbsFloat => return unary(self, FloatUnaryOp::Abs),
            Op::Sqrt => return unary(self, FloatUnaryOp::Sqrt),
            Op::Floor => return unary(self, FloatUnaryOp::Floor),
            Op::Ceil => return unary(self, FloatUnaryOp::Ceil),
            Op::Trunc => return unary(self, FloatUnaryOp::Trunc),
            Op::Rint => return unary(self, FloatUnaryOp::Nearest),
            _ => return None,
        };
        let [a, b] = [a, b].map(|it| self.out.register(it, RegClass::Float));
        let reassociates = self.code[self.statement].fast_math.contains(FastMath::REASSOCIATE);
        Some(self.out.define(RegClass::Float, |to| Inst::FloatBinary {
            op,
            width,
            to,
            a,
            b,
            reassociates,
        }))
    }

    fn conversion(&mut self, op: Op, to: Number, from: Number, a: Part) -> Option<Part> {
        let classes = (from.scalar.class(), to.scalar.class());
        Some(match op {
            Op::ZextInt => a,
            Op::TruncInt => self.truncate(a, to),
            Op::SextInt => {
                let extended = self.signed(a, from);
                self.truncate(extended, to)
            }
            Op::Bitcast => {
                let bits = self.out.bits_of(a, from.scalar);
                self.out.with_bits(bits, to.scalar)
            }
            Op::IntToFloat => {
                self.out.float_unary(FloatUnaryOp::FromInt, width_of(to.scalar), a, classes)
            }
            Op::FloatToInt => {
                self.out.float_unary(FloatUnaryOp::ToInt, width_of(from.scalar), a, classes)
            }
            Op::FloatExtend | Op::FloatTrunc => {
                self.out.float_unary(FloatUnaryOp::Resize, width_of(to.scalar), a, classes)
            }
            _ => return None,
        })
    }
}
