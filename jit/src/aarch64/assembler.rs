//! The instructions whose form depends on an immediate, an offset, a distance or a condition.
//!
//! dynasm panics on an immediate that does not fit. The functions here take any, and go through
//! the register [`FAR`] when they must.

use dynasmrt::aarch64::{encode_logical_immediate_32bit, encode_logical_immediate_64bit};
use dynasmrt::{DynasmApi, DynasmLabelApi};

use super::AArch64;
use super::abi::{CONTEXT, FAR, SP};
use super::op::{Arithmetic, Second, Shift};
use crate::machine::assembler;
pub use crate::machine::assembler::Label;
use crate::machine::ir::{Scalar, Width};

pub type Assembler = assembler::Assembler<AArch64>;

/// How far `tbz` goes, and how far `b.cond`, `cbz` and the load of a literal go.
pub const BIT_TEST_REACH: usize = 32 << 10;
pub const CONDITIONAL_REACH: usize = 1 << 20;

/// `base + (index << shift) + offset`.
#[derive(Clone, Copy, Debug)]
pub struct Memory {
    pub base: u8,
    pub index: Option<(u8, u8)>,
    pub offset: i32,
}

impl Memory {
    pub fn at(base: u8, offset: i32) -> Memory {
        Memory { base, index: None, offset }
    }

    pub fn in_context(offset: usize) -> Memory {
        Memory::at(CONTEXT, offset as i32)
    }
}

/// What a load or a store can add to its base.
#[derive(Clone, Copy)]
pub enum Mode {
    /// A small multiple of the size.
    Scaled(u32),
    Unscaled(i32),
    Index(u8),
    /// A register times the size.
    ScaledIndex(u8),
}

/// Assembles into an [`Assembler`].
macro_rules! a64 {
    ($asm:expr; $($code:tt)*) => {
        dynasmrt::dynasm!($asm.buffer; .arch aarch64; $($code)*)
    };
}
pub(super) use a64;

/// Assembles with `R` standing for `W` or `X`, or with `F` for `S` or `D`, by the width.
macro_rules! sized {
    ($asm:expr, $width:expr; $mnemonic:ident $(R($register:expr)),+ $(; $($rest:tt)+)?) => {
        match $width {
            Width::W32 => a64!($asm; $mnemonic $(W($register)),+ $(, $($rest)+)?),
            Width::W64 => a64!($asm; $mnemonic $(X($register)),+ $(, $($rest)+)?),
        }
    };
    ($asm:expr, $width:expr; $mnemonic:ident $(F($register:expr)),+ $(; $($rest:tt)+)?) => {
        match $width {
            Width::W32 => a64!($asm; $mnemonic $(S($register)),+ $(, $($rest)+)?),
            Width::W64 => a64!($asm; $mnemonic $(D($register)),+ $(, $($rest)+)?),
        }
    };
}
pub(super) use sized;

/// Assembles an instruction whose last register is shifted.
macro_rules! shifted {
    ($asm:expr, $width:expr; $mnemonic:ident $(R($register:expr)),+; $shift:expr, $count:expr) => {{
        let count = u32::from($count);
        match $shift {
            Shift::Lsl => sized!($asm, $width; $mnemonic $(R($register)),+; LSL count),
            Shift::Lsr => sized!($asm, $width; $mnemonic $(R($register)),+; LSR count),
            Shift::Asr => sized!($asm, $width; $mnemonic $(R($register)),+; ASR count),
        }
    }};
}

/// Assembles a load or a store of `1 << $shift` bytes at a [`Memory`].
macro_rules! access {
    ($asm:expr; $scaled:ident $unscaled:ident $class:ident($value:expr), $at:expr, $shift:tt) => {
        match $asm.mode($at, $shift) {
            (base, Mode::Scaled(offset)) => a64!($asm; $scaled $class($value), [XSP(base), offset]),
            (base, Mode::Unscaled(offset)) => {
                a64!($asm; $unscaled $class($value), [XSP(base), offset])
            }
            (base, Mode::Index(index)) => a64!($asm; $scaled $class($value), [XSP(base), X(index)]),
            (base, Mode::ScaledIndex(index)) => {
                a64!($asm; $scaled $class($value), [XSP(base), X(index), LSL $shift])
            }
        }
    };
}

/// Defines [`Flag`] from each condition's opposite and its mnemonic.
macro_rules! flags {
    ($($name:ident $opposite:ident $code:ident,)*) => {
        /// A condition on the flags.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Flag {
            $($name,)*
        }

        impl Flag {
            pub fn opposite(self) -> Flag {
                match self {
                    $(Flag::$name => Flag::$opposite,)*
                }
            }
        }

        impl Assembler {
            fn jump_near_if(&mut self, flag: Flag, label: Label) {
                match flag {
                    $(Flag::$name => a64!(self; b.$code =>label),)*
                }
            }

            pub fn set_if(&mut self, flag: Flag, to: u8) {
                match flag {
                    $(Flag::$name => a64!(self; cset W(to), $code),)*
                }
            }

            pub fn choose(&mut self, flag: Flag, to: u8, then: u8, otherwise: u8) {
                match flag {
                    $(Flag::$name => a64!(self; csel X(to), X(then), X(otherwise), $code),)*
                }
            }

            pub fn choose_float(&mut self, flag: Flag, to: u8, then: u8, otherwise: u8) {
                match flag {
                    $(Flag::$name => a64!(self; fcsel D(to), D(then), D(otherwise), $code),)*
                }
            }
        }
    };
}

flags! {
    Equal NotEqual eq,
    NotEqual Equal ne,
    Less GreaterEqual lt,
    GreaterEqual Less ge,
    Greater LessEqual gt,
    LessEqual Greater le,
    Lower HigherSame lo,
    HigherSame Lower hs,
    Higher LowerSame hi,
    LowerSame Higher ls,
    Minus Plus mi,
    Plus Minus pl,
}

/// Whether `add`, `sub` and `cmp` can encode it.
pub fn is_addend(value: u64) -> bool {
    value & !0xfff == 0 || value & !0xff_f000 == 0
}

fn split_addend(value: u64) -> (u32, u32) {
    if value < 0x1000 { (value as u32, 0) } else { ((value >> 12) as u32, 12) }
}

/// Whether `and`, `orr`, `eor` and `tst` can encode it.
pub fn is_mask(width: Width, bits: u64) -> bool {
    match width {
        Width::W32 => u32::try_from(bits).ok().and_then(encode_logical_immediate_32bit).is_some(),
        Width::W64 => encode_logical_immediate_64bit(bits).is_some(),
    }
}

impl Assembler {
    /// Makes a conditional jump by `emit`. If that might not reach, it jumps past a long one on the
    /// opposite condition, which `emit` is then asked for by `false`.
    fn jump_within(
        &mut self,
        reach: usize,
        label: Label,
        emit: impl FnOnce(&mut Self, bool, Label),
    ) {
        let is_behind = self.offset_of(label).is_some_and(|target| self.offset() - target < reach);
        if self.reach <= reach || is_behind {
            return emit(self, true, label);
        }
        let past = self.label();
        emit(self, false, past);
        a64!(self; b =>label; =>past);
    }

    pub fn jump_if(&mut self, flag: Flag, label: Label) {
        self.jump_within(CONDITIONAL_REACH, label, |asm, same, label| {
            asm.jump_near_if(if same { flag } else { flag.opposite() }, label);
        });
    }

    pub fn jump_on_zero(&mut self, is_zero: bool, width: Width, a: u8, label: Label) {
        self.jump_within(CONDITIONAL_REACH, label, |asm, same, label| match is_zero == same {
            true => sized!(asm, width; cbz R(a); =>label),
            false => sized!(asm, width; cbnz R(a); =>label),
        });
    }

    pub fn jump_on_bit(&mut self, is_zero: bool, a: u8, bit: u32, label: Label) {
        self.jump_within(BIT_TEST_REACH, label, |asm, same, label| match is_zero == same {
            true => a64!(asm; tbz X(a), bit, =>label),
            false => a64!(asm; tbnz X(a), bit, =>label),
        });
    }

    /// Takes one instruction, or two, or else a load if the constants are in reach.
    pub fn constant(&mut self, to: u8, bits: u64) {
        let width = if bits >> 32 == 0 { Width::W32 } else { Width::W64 };
        let halves =
            (0..width.bits()).step_by(16).map(|shift| ((bits >> shift) as u32 & 0xffff, shift));
        let differing = |fill| halves.clone().filter(move |&(half, _)| half != fill);
        let fill = if differing(0xffff).count() < differing(0).count() { 0xffff } else { 0 };
        match (differing(fill).count(), width) {
            (2.., Width::W32) if is_mask(width, bits) => a64!(self; orr WSP(to), wzr, bits as u32),
            (2.., Width::W64) if is_mask(width, bits) => a64!(self; orr XSP(to), xzr, bits),
            (3.., _) if self.reach <= CONDITIONAL_REACH => {
                let constant = self.pooled(8, bits);
                a64!(self; ldr X(to), =>constant);
            }
            _ => {
                let mut halves = differing(fill);
                let (first, shift) = halves.next().unwrap_or((fill, 0));
                match fill {
                    0 => sized!(self, width; movz R(to); first, LSL shift),
                    _ => sized!(self, width; movn R(to); first ^ 0xffff, LSL shift),
                }
                for (half, shift) in halves {
                    sized!(self, width; movk R(to); half, LSL shift);
                }
            }
        }
    }

    /// With an immediate that is added or subtracted, either register may be the stack pointer.
    pub fn arithmetic(&mut self, op: Arithmetic, width: Width, to: u8, a: u8, b: Second<u8>) {
        macro_rules! form {
            ($mnemonic:ident, $bits:ident => $immediate:block) => {
                match b {
                    Second::Value(b) => sized!(self, width; $mnemonic R(to), R(a), R(b)),
                    Second::Shifted(b, shift, count) => {
                        shifted!(self, width; $mnemonic R(to), R(a), R(b); shift, count)
                    }
                    Second::Immediate($bits) => $immediate
                }
            };
            (addend $mnemonic:ident) => {
                form!($mnemonic, bits => {
                    let (value, shift) = split_addend(bits);
                    match width {
                        Width::W32 => a64!(self; $mnemonic WSP(to), WSP(a), value, LSL shift),
                        Width::W64 => a64!(self; $mnemonic XSP(to), XSP(a), value, LSL shift),
                    }
                })
            };
            (mask $mnemonic:ident) => {
                form!($mnemonic, bits => {
                    match width {
                        Width::W32 => a64!(self; $mnemonic WSP(to), W(a), bits as u32),
                        Width::W64 => a64!(self; $mnemonic XSP(to), X(a), bits),
                    }
                })
            };
        }
        match op {
            Arithmetic::Add => form!(addend add),
            Arithmetic::Sub => form!(addend sub),
            Arithmetic::And => form!(mask and),
            Arithmetic::Or => form!(mask orr),
            Arithmetic::Xor => form!(mask eor),
        }
    }

    /// An immediate may be negative.
    pub fn compare(&mut self, width: Width, a: u8, b: Second<u8>) {
        match b {
            Second::Value(b) => sized!(self, width; cmp R(a), R(b)),
            Second::Shifted(b, shift, count) => shifted!(self, width; cmp R(a), R(b); shift, count),
            Second::Immediate(bits) => {
                let (value, shift) = split_addend((bits as i64).unsigned_abs());
                match (bits as i64, width) {
                    (0.., Width::W32) => a64!(self; cmp WSP(a), value, LSL shift),
                    (0.., Width::W64) => a64!(self; cmp XSP(a), value, LSL shift),
                    (_, Width::W32) => a64!(self; cmn WSP(a), value, LSL shift),
                    (_, Width::W64) => a64!(self; cmn XSP(a), value, LSL shift),
                }
            }
        }
    }

    /// `to` may be the stack pointer if there is no index. `base` is not [`FAR`].
    pub fn address_of(&mut self, to: u8, Memory { mut base, index, offset }: Memory) {
        let size = u64::from(offset.unsigned_abs());
        if size >> 24 != 0 {
            self.far_offset(index, offset);
            return a64!(self; add XSP(to), XSP(base), X(FAR), UXTX);
        }
        if let Some((index, shift)) = index {
            self.add_index(to, base, index, shift);
            base = to;
        } else if size == 0 && to != base {
            a64!(self; mov XSP(to), XSP(base));
        }
        let op = if offset < 0 { Arithmetic::Sub } else { Arithmetic::Add };
        let (high, low) = (size & !0xfff, size & 0xfff);
        for part in [high, low].into_iter().filter(|&part| part != 0) {
            self.arithmetic(op, Width::W64, to, base, Second::Immediate(part));
            base = to;
        }
    }

    fn add_index(&mut self, to: u8, base: u8, index: u8, shift: u8) {
        let shift = u32::from(shift);
        match base {
            SP => a64!(self; add XSP(to), sp, X(index), UXTX shift),
            _ => a64!(self; add X(to), X(base), X(index), LSL shift),
        }
    }

    /// Leaves in [`FAR`] all that is added to a base.
    fn far_offset(&mut self, index: Option<(u8, u8)>, offset: i32) {
        self.constant(FAR, offset as u64);
        if let Some((index, shift)) = index {
            self.add_index(FAR, FAR, index, shift);
        }
    }

    /// A base and a mode for an access of `1 << scale` bytes, after any code that those need.
    pub fn mode(&mut self, Memory { base, index, offset }: Memory, scale: u8) -> (u8, Mode) {
        let near = match offset {
            0.. if offset % (1 << scale) == 0 && offset >> scale < 0x1000 => {
                Mode::Scaled(offset as u32)
            }
            -256..256 => Mode::Unscaled(offset),
            _ => {
                self.far_offset(index, offset);
                return (base, Mode::Index(FAR));
            }
        };
        match index {
            None => (base, near),
            Some((index, 0)) if offset == 0 => (base, Mode::Index(index)),
            Some((index, shift)) if offset == 0 && shift == scale => {
                (base, Mode::ScaledIndex(index))
            }
            Some((index, shift)) => {
                self.add_index(FAR, base, index, shift);
                (FAR, near)
            }
        }
    }

    /// It extends with zeros.
    pub fn load(&mut self, scalar: Scalar, to: u8, from: Memory) {
        match scalar {
            Scalar::I8 => access!(self; ldrb ldurb W(to), from, 0),
            Scalar::I16 => access!(self; ldrh ldurh W(to), from, 1),
            Scalar::I32 => access!(self; ldr ldur W(to), from, 2),
            Scalar::I64 => access!(self; ldr ldur X(to), from, 3),
            Scalar::F32 => access!(self; ldr ldur S(to), from, 2),
            Scalar::F64 => access!(self; ldr ldur D(to), from, 3),
        }
    }

    pub fn store(&mut self, scalar: Scalar, to: Memory, from: u8) {
        match scalar {
            Scalar::I8 => access!(self; strb sturb W(from), to, 0),
            Scalar::I16 => access!(self; strh sturh W(from), to, 1),
            Scalar::I32 => access!(self; str stur W(from), to, 2),
            Scalar::I64 => access!(self; str stur X(from), to, 3),
            Scalar::F32 => access!(self; str stur S(from), to, 2),
            Scalar::F64 => access!(self; str stur D(from), to, 3),
        }
    }
}
