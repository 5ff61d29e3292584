//! Emits the instructions of a kernel, in NEON.

use dynasmrt::DynasmApi;

use super::abi::{FLOAT_SCRATCH, SCRATCH};
use super::assembler::{Assembler, Memory, Mode, a64};
use crate::machine::ir::{FloatBinaryOp, FloatTest, FloatUnaryOp, Scalar, Width};
use crate::machine::kernel::{VectorOp, VectorUnit};

pub const NEON: VectorUnit = VectorUnit { bytes: 16, registers: 31, has_signed_words: true };

/// Assembles with each register divided into lanes of this width.
macro_rules! lanes {
    ($asm:expr, $lane:expr; $mnemonic:ident $($register:expr),+ $(; $($rest:tt)+)?) => {
        match $lane {
            Width::W32 => a64!($asm; $mnemonic $(V($register).s4),+ $(, $($rest)+)?),
            Width::W64 => a64!($asm; $mnemonic $(V($register).d2),+ $(, $($rest)+)?),
        }
    };
}

impl Assembler {
    pub fn vector(&mut self, op: VectorOp, lane: Width, [to, a, b, c]: [u8; 4]) {
        use VectorOp::*;
        match op {
            Copy => self.copy_vector(to, a),
            Constant(bits) => {
                self.float_constant(to, bits);
                self.vector(Broadcast, Width::W64, [to; 4]);
            }
            Broadcast if lane == Width::W32 => a64!(self; dup V(to).s4, V(a).s[0]),
            Broadcast => a64!(self; dup V(to).d2, V(a).d[0]),
            Extend(size) => self.extend(size, lane, to, a),
            Load { size, pointer, offset } => {
                self.load_lanes(size, lane, to, Memory::at(pointer, offset))
            }
            Store { pointer, offset } => match self.mode(Memory::at(pointer, offset), 4) {
                (base, Mode::Scaled(offset)) => a64!(self; str Q(a), [XSP(base), offset]),
                (base, Mode::Unscaled(offset)) => a64!(self; stur Q(a), [XSP(base), offset]),
                (base, Mode::Index(index)) => a64!(self; str Q(a), [XSP(base), X(index)]),
                (_, Mode::ScaledIndex(_)) => unreachable!("the address has no index"),
            },
            Add => lanes!(self, lane; add to, a, b),
            Sub => lanes!(self, lane; sub to, a, b),
            And => a64!(self; and V(to).b16, V(a).b16, V(b).b16),
            Or => a64!(self; orr V(to).b16, V(a).b16, V(b).b16),
            Xor => a64!(self; eor V(to).b16, V(a).b16, V(b).b16),
            Mul if lane == Width::W32 => a64!(self; mul V(to).s4, V(a).s4, V(b).s4),
            Mul => a64!(self
                ; xtn V(FLOAT_SCRATCH).s2, V(a).d2
                ; xtn V(to).s2, V(b).d2
                ; umull V(to).d2, V(FLOAT_SCRATCH).s2, V(to).s2
            ),
            Min if lane == Width::W32 => a64!(self; smin V(to).s4, V(a).s4, V(b).s4),
            Max if lane == Width::W32 => a64!(self; smax V(to).s4, V(a).s4, V(b).s4),
            Min | Max => {
                let [then, otherwise] = if op == Max { [a, b] } else { [b, a] };
                self.vector(Greater, lane, [FLOAT_SCRATCH, a, b, b]);
                self.blend(to, FLOAT_SCRATCH, then, otherwise);
            }
            Shl(count) => lanes!(self, lane; shl to, a; u32::from(count)),
            Lshr(count) => lanes!(self, lane; ushr to, a; u32::from(count)),
            Ashr(count) => lanes!(self, lane; sshr to, a; u32::from(count)),
            Equal => lanes!(self, lane; cmeq to, a, b),
            Greater => lanes!(self, lane; cmgt to, a, b),
            FloatCompare(FloatTest::Lt) => lanes!(self, lane; fcmgt to, b, a),
            FloatCompare(FloatTest::Le) => lanes!(self, lane; fcmge to, b, a),
            FloatCompare(_) => lanes!(self, lane; fcmeq to, a, b),
            Blend => self.blend(to, a, b, c),
            FloatBinary(FloatBinaryOp::Add) => lanes!(self, lane; fadd to, a, b),
            FloatBinary(FloatBinaryOp::Sub) => lanes!(self, lane; fsub to, a, b),
            FloatBinary(FloatBinaryOp::Mul) => lanes!(self, lane; fmul to, a, b),
            FloatBinary(FloatBinaryOp::Div) => lanes!(self, lane; fdiv to, a, b),
            FloatUnary(FloatUnaryOp::Sqrt) => lanes!(self, lane; fsqrt to, a),
            FloatUnary(FloatUnaryOp::Floor) => lanes!(self, lane; frintm to, a),
            FloatUnary(FloatUnaryOp::Ceil) => lanes!(self, lane; frintp to, a),
            FloatUnary(FloatUnaryOp::Trunc) => lanes!(self, lane; frintz to, a),
            FloatUnary(FloatUnaryOp::Nearest) => lanes!(self, lane; frintn to, a),
            FloatUnary(_) => lanes!(self, lane; scvtf to, a),
            MultiplyAdd => {
                let sum = if to != c && [a, b].contains(&to) { FLOAT_SCRATCH } else { to };
                self.copy_vector(sum, c);
                lanes!(self, lane; fmla sum, a, b);
                self.copy_vector(to, sum);
            }
            Exchange(8) => a64!(self; ext V(to).b16, V(a).b16, V(a).b16, 8),
            Exchange(_) => a64!(self; rev64 V(to).s4, V(a).s4),
        }
    }

    fn copy_vector(&mut self, to: u8, from: u8) {
        if to != from {
            self.copy_float(to, from);
        }
    }

    /// Each of the three instructions overwrites another of the operands.
    fn blend(&mut self, to: u8, mask: u8, then: u8, otherwise: u8) {
        if to == otherwise {
            a64!(self; bit V(to).b16, V(then).b16, V(mask).b16);
        } else if to == then {
            a64!(self; bif V(to).b16, V(otherwise).b16, V(mask).b16);
        } else {
            self.copy_vector(to, mask);
            a64!(self; bsl V(to).b16, V(then).b16, V(otherwise).b16);
        }
    }

    fn extend(&mut self, size: u32, lane: Width, to: u8, from: u8) {
        match size {
            1 => a64!(self; ushll V(to).h8, V(from).b8, 0),
            2 => a64!(self; ushll V(to).s4, V(from).h4, 0),
            _ => a64!(self; ushll V(to).d2, V(from).s2, 0),
        }
        if 16 * size < lane.bits() {
            self.extend(2 * size, lane, to, to);
        }
    }

    fn load_lanes(&mut self, size: u32, lane: Width, to: u8, from: Memory) {
        match NEON.bytes * 8 * size / lane.bits() {
            2 => {
                self.load(Scalar::I16, SCRATCH, from);
                a64!(self; fmov S(to), W(SCRATCH));
            }
            4 => self.load(Scalar::F32, to, from),
            8 => self.load(Scalar::F64, to, from),
            _ => {
                return match self.mode(from, 4) {
                    (base, Mode::Scaled(offset)) => a64!(self; ldr Q(to), [XSP(base), offset]),
                    (base, Mode::Unscaled(offset)) => a64!(self; ldur Q(to), [XSP(base), offset]),
                    (base, Mode::Index(index)) => a64!(self; ldr Q(to), [XSP(base), X(index)]),
                    (_, Mode::ScaledIndex(_)) => unreachable!("the address has no index"),
                };
            }
        }
        self.extend(size, lane, to, to);
    }
}
