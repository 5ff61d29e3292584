//! Emits comparisons, and the jumps and moves that act on them.

use dynasmrt::{DynasmApi, DynasmLabelApi};

use super::abi::FLOAT_SCRATCH;
use super::assembler::{Flag, Label, Place, sized, x64};
use super::emit::Emitter;
use super::op::{Arithmetic, Compare, Input};
use crate::machine::ir::{FloatTest, IntTest, Scalar, Width};
use crate::machine::selected::Slot;

/// What the flags say when a comparison holds.
#[derive(Clone, Copy)]
pub enum Flags {
    One(Flag),
    /// A NaN reads as equal, and as having parity.
    FloatsEqual,
    FloatsUnequal,
}

impl Flags {
    /// What they say when the comparison comes out as `outcome`.
    pub fn when(self, outcome: bool) -> Flags {
        match self {
            _ if outcome => self,
            Flags::One(flag) => Flags::One(flag.opposite()),
            Flags::FloatsEqual => Flags::FloatsUnequal,
            Flags::FloatsUnequal => Flags::FloatsEqual,
        }
    }
}

fn flag(test: IntTest) -> Flag {
    match test {
        IntTest::Eq => Flag::Equal,
        IntTest::Ne => Flag::NotEqual,
        IntTest::Lt => Flag::Less,
        IntTest::Le => Flag::LessEqual,
        IntTest::Gt => Flag::Greater,
        IntTest::Ge => Flag::GreaterEqual,
        IntTest::Below => Flag::Below,
        IntTest::BelowEq => Flag::BelowEqual,
        IntTest::Above => Flag::Above,
        IntTest::AboveEq => Flag::AboveEqual,
    }
}

impl Emitter<'_> {
    pub fn compare(&mut self, compare: Compare) -> Flags {
        match compare {
            Compare::Registers { test, width, a, b } => {
                let b = self.input(b);
                self.asm.arithmetic(Arithmetic::Cmp, width, self.register(a), b);
                Flags::One(flag(test))
            }
            Compare::Immediate { test, size, a, b } => {
                match (self.input(a), size, b) {
                    (Place::Register(a), Scalar::I32, 0) => x64!(self.asm; test Rd(a), Rd(a)),
                    (Place::Register(a), Scalar::I64, 0) => x64!(self.asm; test Rq(a), Rq(a)),
                    (a, ..) => self.asm.compare_immediate(size, a, b),
                }
                Flags::One(flag(test))
            }
            Compare::Bits { test, width, a, mask } => {
                let a = self.register(a);
                match mask {
                    0..=127 => x64!(self.asm; test Rb(a), BYTE mask as i8),
                    _ => sized!(self.asm, width; test R(a); DWORD mask),
                }
                Flags::One(flag(test))
            }
            Compare::Float { test, width, a, b } => {
                // A NaN reads as below, so `a < b` is asked as `b > a`.
                let a = self.input(a);
                self.asm.float_compare(width, self.register(b), a);
                match test {
                    FloatTest::Eq => Flags::FloatsEqual,
                    FloatTest::Ne => Flags::FloatsUnequal,
                    FloatTest::Lt => Flags::One(Flag::Above),
                    FloatTest::Le => Flags::One(Flag::AboveEqual),
                }
            }
        }
    }

    pub fn jump_if(&mut self, flags: Flags, target: Label) {
        match flags {
            Flags::One(flag) => self.asm.jump_if(flag, target),
            Flags::FloatsUnequal => {
                self.asm.jump_if(Flag::NotEqual, target);
                self.asm.jump_if(Flag::Parity, target);
            }
            Flags::FloatsEqual => {
                let unequal = self.asm.label();
                x64!(self.asm; jne BYTE =>unequal);
                self.asm.jump_if(Flag::NoParity, target);
                self.asm.bind(unequal);
            }
        }
    }

    /// `to` is no input of the comparison.
    pub fn set(&mut self, to: u8, compare: Compare) {
        if let Compare::Float { test: test @ (FloatTest::Eq | FloatTest::Ne), width, a, b } =
            compare
        {
            self.float_mask(test, width, a, b);
            x64!(self.asm; movd Rd(to), Rx(FLOAT_SCRATCH); and Rd(to), BYTE 1);
            return;
        }
        self.asm.constant(to, 0);
        let Flags::One(flag) = self.compare(compare) else { unreachable!("handled above") };
        self.asm.set_if(flag, to);
    }

    pub fn move_if(&mut self, to: Slot, compare: Compare, when: bool, from: Slot) {
        let (to, from) = (self.register(to), self.register(from));
        match self.compare(compare).when(when) {
            Flags::One(flag) => self.asm.move_if(flag, to, from),
            Flags::FloatsUnequal => {
                self.asm.move_if(Flag::NotEqual, to, from);
                self.asm.move_if(Flag::Parity, to, from);
            }
            Flags::FloatsEqual => unreachable!("selection asks the opposite"),
        }
    }

    /// Chooses between floats without a branch. `to` is no input.
    pub fn blend(
        &mut self,
        to: Slot,
        compare: Compare,
        then: Slot,
        otherwise: Slot,
        temporary: Option<Slot>,
    ) {
        let mask = FLOAT_SCRATCH;
        if let Compare::Float { test, width, a, b } = compare {
            self.float_mask(test, width, a, b);
            if width == Width::W32 {
                x64!(self.asm; unpcklps Rx(mask), Rx(mask));
            }
        } else {
            let temporary = self.register(temporary.expect("selection asks for one"));
            self.set(temporary, compare);
            x64!(self.asm; neg Rq(temporary); movq Rx(mask), Rq(temporary));
        }
        let [to, then, otherwise] = self.registers([to, then, otherwise]);
        x64!(self.asm
            ; movaps Rx(to), Rx(then)
            ; andps Rx(to), Rx(mask)
            ; andnps Rx(mask), Rx(otherwise)
            ; orps Rx(to), Rx(mask)
        );
    }

    /// Fills the scratch register, to this width, with ones if the test holds and zeros if not.
    fn float_mask(&mut self, test: FloatTest, width: Width, a: Input, b: Slot) {
        let (mask, a, b) = (FLOAT_SCRATCH, self.input(a), self.register(b));
        let predicate = match test {
            FloatTest::Eq => 0,
            FloatTest::Lt => 1,
            FloatTest::Le => 2,
            FloatTest::Ne => 4,
        };
        if width == Width::W32 {
            self.asm.load(Scalar::F32, mask, a);
            x64!(self.asm; cmpss Rx(mask), Rx(b), predicate);
        } else {
            self.asm.load(Scalar::F64, mask, a);
            x64!(self.asm; cmpsd Rx(mask), Rx(b), predicate);
        }
    }
}
