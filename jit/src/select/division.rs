//! Integer division, with the checks that keep the machine from trapping.

use philia_ir::Op;
use philia_ir::arithmetic::sign_extend;

use super::Selector;
use super::arithmetic::Number;
use super::builder::Part;
use crate::machine::ir::BinaryOp::*;
use crate::machine::ir::RegClass;

impl Selector<'_> {
    /// Every width is divided at 64 bits.
    pub(super) fn divide(&mut self, op: Op, number: Number, a: Part, b: Part) -> Part {
        let is_signed = matches!(op, Op::SignedDiv | Op::SignedRem);
        let [a, b] = [a, b].map(|it| if is_signed { self.signed(it, number) } else { it });
        let divisor = match b {
            Part::Imm(divisor) if divisor != 0 && divisor != u64::MAX => b,
            _ => self.checked_divisor(op, number, a, b),
        };
        let op = match op {
            Op::SignedDiv => SignedDiv,
            Op::SignedRem => SignedRem,
            Op::UnsignedDiv => UnsignedDiv,
            _ => UnsignedRem,
        };
        let result = self.out.wide(op, a, divisor);
        if is_signed { self.truncate(result, number) } else { result }
    }

    fn checked_divisor(&mut self, op: Op, number: Number, a: Part, b: Part) -> Part {
        let is_zero = self.out.is_equal(b, Part::Imm(0));
        self.guard(!is_zero);
        match op {
            Op::SignedDiv => {
                let least = Part::Imm(sign_extend(1 << (number.bits - 1), number.bits) as u64);
                let (a_differs, b_differs) =
                    (self.out.wide(Xor, a, least), self.out.wide(Add, b, Part::Imm(1)));
                let either = self.out.wide(Or, a_differs, b_differs);
                let overflows = self.out.is_equal(either, Part::Imm(0));
                self.guard(!overflows);
                b
            }
            Op::SignedRem => {
                // The remainder by 1 is the same, and the machine cannot overflow on it.
                let is_minus_one = self.out.is_equal(b, Part::Imm(u64::MAX));
                self.out.choose(is_minus_one, RegClass::Int, Part::Imm(1), b)
            }
            _ => b,
        }
    }
}
