//! Emits integer arithmetic.

use dynasmrt::{DynasmApi, DynasmLabelApi};

use super::abi::RCX;
use super::assembler::{Place, sized, x64};
use super::emit::Emitter;
use super::op::{Arithmetic, Location, Second, Shift};
use crate::machine::ir::{Scalar, UnaryOp, Width};
use crate::machine::selected::Slot;

impl Emitter<'_> {
    pub fn arithmetic(&mut self, op: Arithmetic, width: Width, to: Slot, b: Second) {
        let to = self.register(to);
        match b {
            Second::Immediate(b) => self.asm.arithmetic_immediate(op, width, to, b),
            Second::Input(b) => {
                let b = self.input(b);
                self.asm.arithmetic(op, width, to, b);
            }
        }
    }

    pub fn lea(&mut self, width: Width, to: Slot, location: Location) {
        let (to, memory) = (self.register(to), self.memory(location));
        if location.index.is_none() && memory.base == to {
            self.asm.arithmetic_immediate(Arithmetic::Add, width, to, memory.offset);
        } else {
            self.asm.lea(width, to, memory);
        }
    }

    pub fn multiply_wide(&mut self, signed: bool, b: Slot) {
        let b = self.register(b);
        if signed {
            x64!(self.asm; imul Rq(b));
        } else {
            x64!(self.asm; mul Rq(b));
        }
    }

    pub fn divide(&mut self, signed: bool, width: Width) {
        match (signed, width) {
            (true, Width::W32) => x64!(self.asm; cdq; idiv ecx),
            (true, Width::W64) => x64!(self.asm; cqo; idiv rcx),
            (false, _) => {
                x64!(self.asm; xor edx, edx);
                sized!(self.asm, width; div R(RCX));
            }
        }
    }

    pub fn shift(&mut self, op: Shift, width: Width, to: Slot, count: Option<u8>) {
        let to = self.register(to);
        match (op, count) {
            (_, Some(0)) if width == Width::W64 => {}
            (Shift::Shl, Some(count)) => sized!(self.asm, width; shl R(to); BYTE count as i8),
            (Shift::Shr, Some(count)) => sized!(self.asm, width; shr R(to); BYTE count as i8),
            (Shift::Sar, Some(count)) => sized!(self.asm, width; sar R(to); BYTE count as i8),
            (Shift::Shl, None) => sized!(self.asm, width; shl R(to); cl),
            (Shift::Shr, None) => sized!(self.asm, width; shr R(to); cl),
            (Shift::Sar, None) => sized!(self.asm, width; sar R(to); cl),
        }
    }

    pub fn shift_by(&mut self, op: Shift, width: Width, to: Slot, a: Slot, count: Slot) {
        let [to, a, count] = self.registers([to, a, count]);
        match op {
            Shift::Shl => sized!(self.asm, width; shlx R(to), R(a), R(count)),
            Shift::Shr => sized!(self.asm, width; shrx R(to), R(a), R(count)),
            Shift::Sar => sized!(self.asm, width; sarx R(to), R(a), R(count)),
        }
    }

    pub fn unary(&mut self, op: UnaryOp, width: Width, to: Slot, a: Slot) {
        let (to, a) = (self.register(to), self.register(a));
        let counts_zeros = self.target.features.bit_manipulation;
        match op {
            UnaryOp::Neg => sized!(self.asm, width; neg R(to)),
            UnaryOp::Not => sized!(self.asm, width; not R(to)),
            UnaryOp::SwapBytes => sized!(self.asm, width; bswap R(to)),
            UnaryOp::CountOnes => sized!(self.asm, width; popcnt R(to), R(a)),
            UnaryOp::LeadingZeros if counts_zeros => sized!(self.asm, width; lzcnt R(to), R(a)),
            UnaryOp::TrailingZeros if counts_zeros => sized!(self.asm, width; tzcnt R(to), R(a)),
            UnaryOp::LeadingZeros | UnaryOp::TrailingZeros => self.scan_bits(op, width, to, a),
            UnaryOp::SignExtend(from) => match (from, width) {
                (Scalar::I8, Width::W32) => x64!(self.asm; movsx Rd(to), Rb(a)),
                (Scalar::I8, Width::W64) => x64!(self.asm; movsx Rq(to), Rb(a)),
                (Scalar::I16, Width::W32) => x64!(self.asm; movsx Rd(to), Rw(a)),
                (Scalar::I16, Width::W64) => x64!(self.asm; movsx Rq(to), Rw(a)),
                (Scalar::I32, Width::W64) => x64!(self.asm; movsxd Rq(to), Rd(a)),
                _ => sized!(self.asm, width; mov R(to), R(a)),
            },
            UnaryOp::ZeroExtend(Scalar::I64) => sized!(self.asm, width; mov R(to), R(a)),
            UnaryOp::ZeroExtend(from) => self.asm.load(from, to, Place::Register(a)),
        }
    }

    /// Counts zeros with the instructions that give the position of a bit, or nothing for zero.
    fn scan_bits(&mut self, op: UnaryOp, width: Width, to: u8, a: u8) {
        let bits = width.bits() as i32;
        let found = self.asm.label();
        if op == UnaryOp::TrailingZeros {
            sized!(self.asm, width; bsf R(to), R(a));
            x64!(self.asm; jnz BYTE =>found; mov Rd(to), bits; =>found);
        } else {
            sized!(self.asm, width; bsr R(to), R(a));
            x64!(self.asm; jnz BYTE =>found; mov Rd(to), 2 * bits - 1; =>found);
            self.asm.arithmetic_immediate(Arithmetic::Xor, Width::W32, to, bits - 1);
        }
    }
}
