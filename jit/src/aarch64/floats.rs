//! Emits float arithmetic, constants and conversions. Each instruction clears the rest of its
//! register, which keeps the bits above a 32-bit float zero.

use dynasmrt::aarch64::encode_floating_point_immediate;
use dynasmrt::{DynasmApi, DynasmLabelApi};

use super::abi::FAR;
use super::assembler::{Assembler, CONDITIONAL_REACH, a64, sized};
use crate::machine::ir::{FloatBinaryOp, FloatUnaryOp, Width};

impl Assembler {
    pub fn float_constant(&mut self, to: u8, bits: u64) {
        let is_immediate = |value| encode_floating_point_immediate(value).is_some();
        let (single, double) = (f32::from_bits(bits as u32), f64::from_bits(bits) as f32);
        if bits == 0 {
            a64!(self; movi V(to).d2, 0);
        } else if bits >> 32 == 0 && is_immediate(single) {
            a64!(self; fmov S(to), single);
        } else if f64::from(double).to_bits() == bits && is_immediate(double) {
            a64!(self; fmov D(to), double);
        } else if self.reach <= CONDITIONAL_REACH {
            let constant = self.pooled(8, bits);
            a64!(self; ldr D(to), =>constant);
        } else {
            self.constant(FAR, bits);
            a64!(self; fmov D(to), X(FAR));
        }
    }

    /// Of the whole register, which is the copy that processors make by renaming.
    pub fn copy_float(&mut self, to: u8, from: u8) {
        a64!(self; mov V(to).b16, V(from).b16);
    }

    pub fn float_binary(&mut self, op: FloatBinaryOp, width: Width, [to, a, b]: [u8; 3]) {
        match op {
            FloatBinaryOp::Add => sized!(self, width; fadd F(to), F(a), F(b)),
            FloatBinaryOp::Sub => sized!(self, width; fsub F(to), F(a), F(b)),
            FloatBinaryOp::Mul => sized!(self, width; fmul F(to), F(a), F(b)),
            FloatBinaryOp::Div => sized!(self, width; fdiv F(to), F(a), F(b)),
        }
    }

    pub fn float_multiply_add(&mut self, width: Width, [to, a, b, c]: [u8; 4]) {
        sized!(self, width; fmadd F(to), F(a), F(b), F(c));
    }

    pub fn float_unary(&mut self, op: FloatUnaryOp, width: Width, [to, a]: [u8; 2]) {
        use FloatUnaryOp::*;
        match (op, width) {
            (Neg, _) => sized!(self, width; fneg F(to), F(a)),
            (Abs, _) => sized!(self, width; fabs F(to), F(a)),
            (Sqrt, _) => sized!(self, width; fsqrt F(to), F(a)),
            (Floor, _) => sized!(self, width; frintm F(to), F(a)),
            (Ceil, _) => sized!(self, width; frintp F(to), F(a)),
            (Trunc, _) => sized!(self, width; frintz F(to), F(a)),
            (Nearest, _) => sized!(self, width; frintn F(to), F(a)),
            (Resize, Width::W32) => a64!(self; fcvt S(to), D(a)),
            (Resize, Width::W64) => a64!(self; fcvt D(to), S(a)),
            (FromInt, Width::W32) => a64!(self; scvtf S(to), X(a)),
            (FromInt, Width::W64) => a64!(self; scvtf D(to), X(a)),
            (ToInt, Width::W32) => a64!(self; fcvtzs X(to), S(a)),
            (ToInt, Width::W64) => a64!(self; fcvtzs X(to), D(a)),
            (FromBits, Width::W32) => a64!(self; fmov S(to), W(a)),
            (FromBits, Width::W64) => a64!(self; fmov D(to), X(a)),
            (ToBits, Width::W32) => a64!(self; fmov W(to), S(a)),
            (ToBits, Width::W64) => a64!(self; fmov X(to), D(a)),
        }
    }
}
