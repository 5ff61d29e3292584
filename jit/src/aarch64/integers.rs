//! Emits integer arithmetic.

use dynasmrt::DynasmApi;

use super::abi::SCRATCH;
use super::assembler::{Assembler, a64, sized};
use super::op::Shift;
use crate::machine::ir::{BinaryOp, Scalar, UnaryOp, Width};

impl Assembler {
    pub fn binary(&mut self, op: BinaryOp, width: Width, [to, a, b]: [u8; 3]) {
        use BinaryOp::*;
        match op {
            Mul => sized!(self, width; mul R(to), R(a), R(b)),
            Shl => sized!(self, width; lsl R(to), R(a), R(b)),
            Lshr => sized!(self, width; lsr R(to), R(a), R(b)),
            Ashr => sized!(self, width; asr R(to), R(a), R(b)),
            SignedMulHigh => a64!(self; smulh X(to), X(a), X(b)),
            UnsignedMulHigh => a64!(self; umulh X(to), X(a), X(b)),
            SignedDiv => sized!(self, width; sdiv R(to), R(a), R(b)),
            UnsignedDiv => sized!(self, width; udiv R(to), R(a), R(b)),
            SignedRem | UnsignedRem => {
                self.binary(
                    if op == SignedRem { SignedDiv } else { UnsignedDiv },
                    width,
                    [SCRATCH, a, b],
                );
                self.multiply_add(true, width, [to, SCRATCH, b, a]);
            }
            Add | Sub | And | Or | Xor => unreachable!("these are selected as arithmetic"),
        }
    }

    pub fn multiply_add(&mut self, subtracts: bool, width: Width, [to, a, b, c]: [u8; 4]) {
        match subtracts {
            true => sized!(self, width; msub R(to), R(a), R(b), R(c)),
            false => sized!(self, width; madd R(to), R(a), R(b), R(c)),
        }
    }

    pub fn shift(&mut self, op: Shift, width: Width, [to, a]: [u8; 2], count: u8) {
        let count = u32::from(count);
        match op {
            _ if count == 0 => sized!(self, width; mov R(to), R(a)),
            Shift::Lsl => sized!(self, width; lsl R(to), R(a); count),
            Shift::Lsr => sized!(self, width; lsr R(to), R(a); count),
            Shift::Asr => sized!(self, width; asr R(to), R(a); count),
        }
    }

    pub fn unary(&mut self, op: UnaryOp, width: Width, [to, a]: [u8; 2]) {
        use UnaryOp::*;
        match (op, width) {
            (Neg, _) => sized!(self, width; neg R(to), R(a)),
            (Not, _) => sized!(self, width; mvn R(to), R(a)),
            (SwapBytes, _) => sized!(self, width; rev R(to), R(a)),
            (LeadingZeros, _) => sized!(self, width; clz R(to), R(a)),
            (TrailingZeros, _) => {
                sized!(self, width; rbit R(to), R(a));
                sized!(self, width; clz R(to), R(to));
            }
            (CountOnes, _) => {
                match width {
                    Width::W32 => a64!(self; fmov s31, W(a)),
                    Width::W64 => a64!(self; fmov d31, X(a)),
                }
                a64!(self; cnt v31.b8, v31.b8; addv b31, v31.b8; fmov W(to), s31);
            }
            (SignExtend(Scalar::I8), Width::W32) => a64!(self; sxtb W(to), W(a)),
            (SignExtend(Scalar::I8), Width::W64) => a64!(self; sxtb X(to), W(a)),
            (SignExtend(Scalar::I16), Width::W32) => a64!(self; sxth W(to), W(a)),
            (SignExtend(Scalar::I16), Width::W64) => a64!(self; sxth X(to), W(a)),
            (SignExtend(Scalar::I32), Width::W64) => a64!(self; sxtw X(to), W(a)),
            (ZeroExtend(Scalar::I8), _) => a64!(self; uxtb W(to), W(a)),
            (ZeroExtend(Scalar::I16), _) => a64!(self; uxth W(to), W(a)),
            (ZeroExtend(Scalar::I32), _) => a64!(self; mov W(to), W(a)),
            (SignExtend(_) | ZeroExtend(_), _) => sized!(self, width; mov R(to), R(a)),
        }
    }
}
