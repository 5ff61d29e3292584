//! Emits float constants, conversions and the operations of one operand.
//!
//! A scalar instruction keeps the rest of its destination, and so waits for whatever last wrote
//! it. Each one here merges into its own source or into zeros, which also keeps the bits above a
//! 32-bit float zero.

use dynasmrt::{DynasmApi, DynasmLabelApi};

use super::abi::FLOAT_SCRATCH;
use super::assembler::{Label, Place, x64};
use super::emit::Emitter;
use crate::machine::emit::SlowPath;
use crate::machine::ir::{FloatUnaryOp, Scalar, Width};
use crate::machine::selected::Slot;

/// For `roundsd` and its kin, with the bit that keeps them from signalling an inexact result.
pub fn rounding_mode(op: FloatUnaryOp) -> i8 {
    match op {
        FloatUnaryOp::Nearest => 8,
        FloatUnaryOp::Floor => 9,
        FloatUnaryOp::Ceil => 10,
        FloatUnaryOp::Trunc => 11,
        _ => unreachable!("it is a rounding"),
    }
}

/// The slow path that corrects the least integer in `to`, unless `from` is negative.
pub struct Saturate {
    width: Width,
    to: u8,
    from: u8,
    back: Label,
}

impl Emitter<'_> {
    pub fn float_constant(&mut self, to: Slot, bits: u64) {
        let to = self.register(to);
        if bits == 0 {
            x64!(self.asm; xorps Rx(to), Rx(to));
        } else {
            let constant = self.asm.pooled(8, bits);
            self.asm.load(Scalar::F64, to, Place::Pool(constant));
        }
    }

    pub fn float_unary(&mut self, op: FloatUnaryOp, width: Width, to: Slot, a: Slot) {
        let (to, a) = (self.register(to), self.register(a));
        match (op, width) {
            (FloatUnaryOp::Neg | FloatUnaryOp::Abs, _) => self.change_sign(op, width, to, a),
            (FloatUnaryOp::Sqrt, _) => self.square_root(width, to, a),
            (
                FloatUnaryOp::Floor
                | FloatUnaryOp::Ceil
                | FloatUnaryOp::Trunc
                | FloatUnaryOp::Nearest,
                _,
            ) => self.round(rounding_mode(op), width, to, a),
            (FloatUnaryOp::Resize, Width::W32) => {
                let narrow = if to == a { FLOAT_SCRATCH } else { to };
                x64!(self.asm; xorps Rx(narrow), Rx(narrow); cvtsd2ss Rx(narrow), Rx(a));
                self.copy_float(to, narrow);
            }
            (FloatUnaryOp::Resize, Width::W64) => {
                self.copy_float(to, a);
                x64!(self.asm; cvtss2sd Rx(to), Rx(to));
            }
            (FloatUnaryOp::FromInt, Width::W32) => {
                x64!(self.asm; xorps Rx(to), Rx(to); cvtsi2ss Rx(to), Rq(a));
            }
            (FloatUnaryOp::FromInt, Width::W64) => {
                x64!(self.asm; xorps Rx(to), Rx(to); cvtsi2sd Rx(to), Rq(a));
            }
            (FloatUnaryOp::ToInt, _) => self.truncate(width, to, a),
            (FloatUnaryOp::FromBits, Width::W32) => x64!(self.asm; movd Rx(to), Rd(a)),
            (FloatUnaryOp::FromBits, Width::W64) => x64!(self.asm; movq Rx(to), Rq(a)),
            (FloatUnaryOp::ToBits, Width::W32) => x64!(self.asm; movd Rd(to), Rx(a)),
            (FloatUnaryOp::ToBits, Width::W64) => x64!(self.asm; movq Rq(to), Rx(a)),
        }
    }

    fn copy_float(&mut self, to: u8, from: u8) {
        if to != from {
            x64!(self.asm; movaps Rx(to), Rx(from));
        }
    }

    fn change_sign(&mut self, op: FloatUnaryOp, width: Width, to: u8, a: u8) {
        let sign: u64 = if width == Width::W32 { 1 << 31 } else { 1 << 63 };
        let flips = op == FloatUnaryOp::Neg;
        let mask = self.asm.pooled(16, if flips { sign } else { sign - 1 });
        if !self.target.features.avx {
            self.copy_float(to, a);
        }
        match (flips, self.target.features.avx) {
            (true, true) => x64!(self.asm; vxorps Rx(to), Rx(a), [=>mask]),
            (false, true) => x64!(self.asm; vandps Rx(to), Rx(a), [=>mask]),
            (true, false) => x64!(self.asm; xorps Rx(to), [=>mask]),
            (false, false) => x64!(self.asm; andps Rx(to), [=>mask]),
        }
    }

    fn square_root(&mut self, width: Width, to: u8, a: u8) {
        if !self.target.features.avx {
            self.copy_float(to, a);
        }
        match (width, self.target.features.avx) {
            (Width::W32, true) => x64!(self.asm; vsqrtss Rx(to), Rx(a), Rx(a)),
            (Width::W64, true) => x64!(self.asm; vsqrtsd Rx(to), Rx(a), Rx(a)),
            (Width::W32, false) => x64!(self.asm; sqrtss Rx(to), Rx(to)),
            (Width::W64, false) => x64!(self.asm; sqrtsd Rx(to), Rx(to)),
        }
    }

    fn round(&mut self, mode: i8, width: Width, to: u8, a: u8) {
        self.copy_float(to, a);
        match width {
            Width::W32 => x64!(self.asm; roundss Rx(to), Rx(to), mode),
            Width::W64 => x64!(self.asm; roundsd Rx(to), Rx(to), mode),
        }
    }

    fn truncate(&mut self, width: Width, to: u8, a: u8) {
        match width {
            Width::W32 => x64!(self.asm; cvttss2si Rq(to), Rx(a)),
            Width::W64 => x64!(self.asm; cvttsd2si Rq(to), Rx(a)),
        }
        // What does not fit gives the least integer, from which alone subtracting one overflows.
        let back = self.asm.label();
        let saturate = self.slow_path(SlowPath::Detour(Saturate { width, to, from: a, back }));
        x64!(self.asm; cmp Rq(to), 1; jo =>saturate; =>back);
    }

    pub fn saturate(&mut self, Saturate { width, to, from, back }: Saturate) {
        x64!(self.asm; xorps Rx(FLOAT_SCRATCH), Rx(FLOAT_SCRATCH));
        self.asm.float_compare(width, FLOAT_SCRATCH, Place::Register(from));
        x64!(self.asm
            ; ja =>back
            ; not Rq(to)
            ; jnp =>back
            ; xor Rd(to), Rd(to)
            ; jmp =>back
        );
    }
}
