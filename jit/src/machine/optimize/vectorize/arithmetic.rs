//! The operations of machine IR, made of those that vector units have.
//!
//! A 64-bit lane holds exactly what a register would. A narrower one holds the low bits, so there
//! an operation that reads the bits above gives `None`.

use super::program::{Program, Vector};
use crate::machine::ir::*;
use crate::machine::kernel::VectorOp::{self, *};

/// Where `value` is all ones, or where it is zero if that is `inverted`.
#[derive(Clone, Copy)]
pub struct Mask {
    value: Vector,
    inverted: bool,
}

impl Mask {
    pub fn when(self, holds: bool) -> Mask {
        Mask { inverted: self.inverted == holds, ..self }
    }
}

impl Program {
    pub fn constant(&mut self, bits: u64) -> Vector {
        let lane = u64::MAX >> (64 - 8 * self.lane_size);
        self.emit(Constant((bits & lane) * (u64::MAX / lane)), [])
    }

    fn with_constant(&mut self, op: VectorOp, a: Vector, bits: u64) -> Vector {
        let b = self.constant(bits);
        self.emit(op, [a, b])
    }

    fn lane_bits(&self) -> u32 {
        8 * self.lane_size
    }

    /// Whether a lane holds just such a number.
    pub fn is_lane(&self, width: Width) -> bool {
        width.bits() == self.lane_bits()
    }

    /// `0, step, 2 * step, ...`
    pub fn ramp(&mut self, step: i64) -> Option<Vector> {
        let numbers = self.emit(Constant(0x0706_0504_0302_0100), []);
        let numbers = self.emit(Extend(1), [numbers]);
        self.scale(numbers, step as u64)
    }

    pub fn scale(&mut self, a: Vector, factor: u64) -> Option<Vector> {
        if self.lane_size < 4 {
            return None;
        }
        let factor = factor & (u64::MAX >> (64 - self.lane_bits()));
        let shifted = |this: &mut Self, power: u64| match power.trailing_zeros() as u8 {
            0 => a,
            count => this.emit(Shl(count), [a]),
        };
        Some(match factor.count_ones() {
            1 => shifted(self, factor),
            2 => {
                let terms = [factor, 1 << factor.ilog2()].map(|power| shifted(self, power));
                self.emit(Add, terms)
            }
            _ if self.lane_size == 8 && factor >> 32 == 0 => {
                let high = self.emit(Lshr(32), [a]);
                let [low, high] = [a, high].map(|half| self.with_constant(Mul, half, factor));
                let high = self.emit(Shl(32), [high]);
                self.emit(Add, [low, high])
            }
            _ => {
                let factor = self.constant(factor);
                self.multiply(a, factor)
            }
        })
    }

    pub fn multiply(&mut self, a: Vector, b: Vector) -> Vector {
        let low = self.emit(Mul, [a, b]);
        if self.lane_size == 4 {
            return low;
        }
        let mut across = |high: Vector, low: Vector| {
            let high = self.emit(Lshr(32), [high]);
            self.emit(Mul, [high, low])
        };
        let crossed = [across(a, b), across(b, a)];
        let high = self.emit(Add, crossed);
        let high = self.emit(Shl(32), [high]);
        self.emit(Add, [low, high])
    }

    fn zero_extend(&mut self, a: Vector, bits: u32) -> Vector {
        if bits >= self.lane_bits() { a } else { self.with_constant(And, a, (1 << bits) - 1) }
    }

    /// From a number that has zeros above its `bits`.
    fn sign_extend(&mut self, a: Vector, bits: u32) -> Vector {
        if bits >= self.lane_bits() {
            return a;
        }
        let flipped = self.with_constant(Xor, a, 1 << (bits - 1));
        self.with_constant(Sub, flipped, 1 << (bits - 1))
    }

    /// The whole of a number of this width.
    fn whole(&mut self, a: Vector, width: Width, signed: bool) -> Option<Vector> {
        let a = (width.bits() <= self.lane_bits()).then(|| self.zero_extend(a, width.bits()))?;
        Some(if signed { self.sign_extend(a, width.bits()) } else { a })
    }

    pub fn binary(&mut self, op: BinaryOp, width: Width, a: Vector, b: Vector) -> Option<Vector> {
        let result = match op {
            BinaryOp::And => self.emit(And, [a, b]),
            BinaryOp::Or => self.emit(Or, [a, b]),
            BinaryOp::Xor => self.emit(Xor, [a, b]),
            _ if self.lane_size < 4 => return None,
            BinaryOp::Add => self.emit(Add, [a, b]),
            BinaryOp::Sub => self.emit(Sub, [a, b]),
            BinaryOp::Mul if width == Width::W32 => self.emit(Mul, [a, b]),
            BinaryOp::Mul => self.multiply(a, b),
            _ => return None,
        };
        Some(self.zero_extend(result, width.bits()))
    }

    pub fn by_constant(&mut self, op: BinaryOp, width: Width, a: Vector, b: u64) -> Option<Vector> {
        let count = (b % u64::from(width.bits())) as u8;
        let result = match op {
            BinaryOp::Mul => self.scale(a, b)?,
            BinaryOp::Shl => self.scale(a, 1 << count)?,
            BinaryOp::Lshr | BinaryOp::Ashr if count == 0 => a,
            BinaryOp::Lshr => {
                let a = self.whole(a, width, false)?;
                self.emit(Lshr(count), [a])
            }
            BinaryOp::Ashr
                if self.is_lane(width) && (self.lane_size == 4 || self.unit.has_signed_words) =>
            {
                self.emit(Ashr(count), [a])
            }
            BinaryOp::Ashr => {
                let shifted = self.by_constant(BinaryOp::Lshr, width, a, b)?;
                self.sign_extend(shifted, width.bits() - u32::from(count))
            }
            _ => {
                let b = self.constant(b);
                return self.binary(op, width, a, b);
            }
        };
        Some(self.zero_extend(result, width.bits()))
    }

    pub fn unary(&mut self, op: UnaryOp, width: Width, a: Vector) -> Option<Vector> {
        let result = match op {
            UnaryOp::Not => self.with_constant(Xor, a, u64::MAX),
            UnaryOp::ZeroExtend(from) => self.zero_extend(a, 8 * from.size()),
            _ if self.lane_size < 4 => return None,
            UnaryOp::Neg => {
                let zero = self.constant(0);
                self.emit(Sub, [zero, a])
            }
            UnaryOp::SignExtend(from) => {
                let a = self.zero_extend(a, 8 * from.size());
                self.sign_extend(a, 8 * from.size())
            }
            _ => return None,
        };
        Some(self.zero_extend(result, width.bits()))
    }

    pub fn float_unary(&mut self, op: FloatUnaryOp, width: Width, a: Vector) -> Option<Vector> {
        let sign = self.is_lane(width).then_some(1 << (width.bits() - 1))?;
        Some(match op {
            FloatUnaryOp::FromBits | FloatUnaryOp::ToBits => a,
            FloatUnaryOp::Neg => self.with_constant(Xor, a, sign),
            FloatUnaryOp::Abs => self.with_constant(And, a, sign - 1),
            FloatUnaryOp::Resize | FloatUnaryOp::ToInt => return None,
            FloatUnaryOp::FromInt if width == Width::W32 => return None,
            FloatUnaryOp::FromInt if !self.unit.has_signed_words => self.convert_by_halves(a),
            _ => self.emit(FloatUnary(op), [a]),
        })
    }

    /// Each half becomes the mantissa of a power of two, the high one with its sign bit flipped.
    /// Taking the powers and that bias away is exact, so only the last addition rounds.
    fn convert_by_halves(&mut self, a: Vector) -> Vector {
        let [low_unit, high_unit, bias] = [52, 84, 63].map(|power| (1u128 << power) as f64);
        let high = self.emit(Lshr(32), [a]);
        let high = self.with_constant(Xor, high, (high_unit + bias).to_bits());
        let excess = (high_unit + bias + low_unit).to_bits();
        let high = self.with_constant(FloatBinary(FloatBinaryOp::Sub), high, excess);
        let low = self.zero_extend(a, 32);
        let low = self.with_constant(Or, low, low_unit.to_bits());
        self.emit(FloatBinary(FloatBinaryOp::Add), [high, low])
    }

    pub fn compare(&mut self, test: IntTest, width: Width, a: Vector, b: Vector) -> Option<Mask> {
        use IntTest::*;
        let signed = matches!(test, Lt | Le | Gt | Ge);
        let mut operands = [self.whole(a, width, signed)?, self.whole(b, width, signed)?];
        if matches!(test, Below | BelowEq | Above | AboveEq) {
            operands = operands.map(|it| self.with_constant(Xor, it, 1 << (self.lane_bits() - 1)));
        }
        if matches!(test, Lt | Ge | Below | AboveEq) {
            operands.reverse();
        }
        let value = self.emit(if matches!(test, Eq | Ne) { Equal } else { Greater }, operands);
        Some(Mask { value, inverted: matches!(test, Ne | Le | Ge | BelowEq | AboveEq) })
    }

    pub fn float_compare(&mut self, test: FloatTest, a: Vector, b: Vector) -> Mask {
        let inverted = test == FloatTest::Ne;
        let value = self.emit(FloatCompare(if inverted { FloatTest::Eq } else { test }), [a, b]);
        Mask { value, inverted }
    }

    pub fn both(&mut self, a: Mask, b: Mask) -> Mask {
        if a.inverted && b.inverted {
            return Mask { value: self.emit(Or, [a.value, b.value]), inverted: true };
        }
        let plain = [a, b].map(|Mask { value, inverted }| match inverted {
            true => self.with_constant(Xor, value, u64::MAX),
            false => value,
        });
        Mask { value: self.emit(And, plain), inverted: false }
    }

    pub fn either(&mut self, a: Mask, b: Mask) -> Mask {
        self.both(a.when(false), b.when(false)).when(false)
    }

    pub fn blend(&mut self, mask: Mask, then: Vector, otherwise: Vector) -> Vector {
        let [then, otherwise] = if mask.inverted { [otherwise, then] } else { [then, otherwise] };
        if then == otherwise { then } else { self.emit(Blend, [mask.value, then, otherwise]) }
    }

    /// 1 or 0.
    pub fn truth(&mut self, mask: Mask) -> Vector {
        self.with_constant(if mask.inverted { Add } else { And }, mask.value, 1)
    }
}
