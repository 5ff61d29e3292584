//! Emits comparisons, and the jumps that act on them.

use dynasmrt::DynasmApi;

use super::assembler::{Flag, Label, a64, sized};
use super::emit::Emitter;
use super::op::{Compare, Second};
use crate::machine::ir::{FloatTest, IntTest, Width};

fn flag(test: IntTest) -> Flag {
    match test {
        IntTest::Eq => Flag::Equal,
        IntTest::Ne => Flag::NotEqual,
        IntTest::Lt => Flag::Less,
        IntTest::Le => Flag::LessEqual,
        IntTest::Gt => Flag::Greater,
        IntTest::Ge => Flag::GreaterEqual,
        IntTest::Below => Flag::Lower,
        IntTest::BelowEq => Flag::LowerSame,
        IntTest::Above => Flag::Higher,
        IntTest::AboveEq => Flag::HigherSame,
    }
}

/// A NaN sets the carry and the overflow, for which `lt` and `le` would hold.
fn float_flag(test: FloatTest) -> Flag {
    match test {
        FloatTest::Eq => Flag::Equal,
        FloatTest::Ne => Flag::NotEqual,
        FloatTest::Lt => Flag::Minus,
        FloatTest::Le => Flag::LowerSame,
    }
}

impl Emitter<'_> {
    /// Gives what the flags say when the comparison holds.
    pub fn compare(&mut self, compare: Compare) -> Flag {
        match compare {
            Compare::Integers { test, width, a, b } => {
                self.asm.compare(width, self.register(a), self.second(b));
                flag(test)
            }
            Compare::Bits { is_zero, width, a, mask } => {
                let a = self.register(a);
                match width {
                    Width::W32 => a64!(self.asm; tst W(a), mask as u32),
                    Width::W64 => a64!(self.asm; tst X(a), mask),
                }
                if is_zero { Flag::Equal } else { Flag::NotEqual }
            }
            Compare::Float { test, width, a, b } => {
                let a = self.register(a);
                match b.map(|b| self.register(b)) {
                    Some(b) => sized!(self.asm, width; fcmp F(a), F(b)),
                    None => sized!(self.asm, width; fcmp F(a); 0.0),
                }
                float_flag(test)
            }
        }
    }

    /// A test for zero, of a sign or of one bit needs no flags.
    pub fn jump_if(&mut self, compare: Compare, outcome: bool, target: Label) {
        use IntTest::{Eq, Ge, Lt, Ne};
        match compare {
            Compare::Integers { test: test @ (Eq | Ne), width, a, b: Second::Immediate(0) } => {
                self.asm.jump_on_zero((test == Eq) == outcome, width, self.register(a), target);
            }
            Compare::Integers { test: test @ (Lt | Ge), width, a, b: Second::Immediate(0) } => {
                let sign = width.bits() - 1;
                self.asm.jump_on_bit((test == Ge) == outcome, self.register(a), sign, target);
            }
            Compare::Bits { is_zero, a, mask, .. } if mask.is_power_of_two() => {
                self.asm.jump_on_bit(is_zero == outcome, self.register(a), mask.ilog2(), target);
            }
            _ => {
                let flag = self.compare(compare);
                self.asm.jump_if(if outcome { flag } else { flag.opposite() }, target);
            }
        }
    }
}
