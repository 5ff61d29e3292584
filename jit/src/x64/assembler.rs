//! The instructions whose operand may be a register or memory, and those that take a condition.
//!
//! dynasm fixes the mnemonic, the scale and the size of a displacement or an immediate when Rust is
//! compiled. The functions here choose among those forms at run time, and take the shortest.

use dynasmrt::{DynasmApi, DynasmLabelApi};

use super::X64;
use super::abi::{CONTEXT, RSP};
use super::op::Arithmetic;
use crate::machine::assembler;
pub use crate::machine::assembler::Label;
use crate::machine::ir::{FloatBinaryOp, Scalar, Width};

pub type Assembler = assembler::Assembler<X64>;

/// `base + (index << shift) + offset`. An index of `rsp` encodes that there is none.
#[derive(Clone, Copy, Debug)]
pub struct Memory {
    pub base: u8,
    pub index: u8,
    pub shift: u8,
    pub offset: i32,
}

impl Memory {
    pub fn at(base: u8, offset: i32) -> Memory {
        Memory { base, index: RSP, shift: 0, offset }
    }

    pub fn in_context(offset: usize) -> Memory {
        Memory::at(CONTEXT, offset as i32)
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Place {
    Register(u8),
    Memory(Memory),
    Pool(Label),
}

/// Assembles into an [`Assembler`].
macro_rules! x64 {
    ($asm:expr; $($code:tt)*) => {
        dynasmrt::dynasm!($asm.buffer; .arch x64; $($code)*)
    };
}
pub(super) use x64;

/// Assembles with `R` standing for `Rd` or `Rq`, by the width.
macro_rules! sized {
    ($asm:expr, $width:expr; $mnemonic:ident $(R($register:expr)),+ $(; $($rest:tt)+)?) => {
        match $width {
            Width::W32 => x64!($asm; $mnemonic $(Rd($register)),+ $(, $($rest)+)?),
            Width::W64 => x64!($asm; $mnemonic $(Rq($register)),+ $(, $($rest)+)?),
        }
    };
}
pub(super) use sized;

/// Assembles the tokens `$before`, a [`Memory`], and the tokens `$after`.
macro_rules! with_memory {
    ($asm:expr; [$($before:tt)*] $memory:ident [$($after:tt)*]) => {{
        let Memory { base: b, index: i, shift, offset } = $memory;
        match (shift, i8::try_from(offset)) {
            (0, Ok(near)) => x64!($asm; $($before)* [BYTE Rq(b) + Rq(i) * 1 + near] $($after)*),
            (1, Ok(near)) => x64!($asm; $($before)* [BYTE Rq(b) + Rq(i) * 2 + near] $($after)*),
            (2, Ok(near)) => x64!($asm; $($before)* [BYTE Rq(b) + Rq(i) * 4 + near] $($after)*),
            (_, Ok(near)) => x64!($asm; $($before)* [BYTE Rq(b) + Rq(i) * 8 + near] $($after)*),
            (0, _) => x64!($asm; $($before)* [Rq(b) + Rq(i) * 1 + offset] $($after)*),
            (1, _) => x64!($asm; $($before)* [Rq(b) + Rq(i) * 2 + offset] $($after)*),
            (2, _) => x64!($asm; $($before)* [Rq(b) + Rq(i) * 4 + offset] $($after)*),
            (_, _) => x64!($asm; $($before)* [Rq(b) + Rq(i) * 8 + offset] $($after)*),
        }
    }};
}

/// The same for a [`Place`], which is a register of `$class` or memory of `$size`.
macro_rules! with_place {
    ($asm:expr; [$($before:tt)*] $class:ident / $size:ident $place:ident [$($after:tt)*]) => {
        match $place {
            Place::Register(register) => x64!($asm; $($before)* $class(register) $($after)*),
            Place::Memory(memory) => with_memory!($asm; [$($before)* $size] memory [$($after)*]),
            Place::Pool(label) => x64!($asm; $($before)* $size [=>label] $($after)*),
        }
    };
}

/// Defines [`Flag`] from each condition's opposite and its three mnemonics.
macro_rules! flags {
    ($($name:ident $opposite:ident $jump:ident $set:ident $move:ident,)*) => {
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
            pub fn jump_if(&mut self, flag: Flag, label: Label) {
                match (flag, self.is_just_behind(label)) {
                    $((Flag::$name, true) => x64!(self; $jump BYTE =>label),
                    (Flag::$name, false) => x64!(self; $jump =>label),)*
                }
            }

            pub fn set_if(&mut self, flag: Flag, to: u8) {
                match flag {
                    $(Flag::$name => x64!(self; $set Rb(to)),)*
                }
            }

            pub fn move_if(&mut self, flag: Flag, to: u8, from: u8) {
                match flag {
                    $(Flag::$name => x64!(self; $move Rq(to), Rq(from)),)*
                }
            }
        }
    };
}

flags! {
    Equal NotEqual je sete cmove,
    NotEqual Equal jne setne cmovne,
    Less GreaterEqual jl setl cmovl,
    GreaterEqual Less jge setge cmovge,
    Greater LessEqual jg setg cmovg,
    LessEqual Greater jle setle cmovle,
    Below AboveEqual jb setb cmovb,
    AboveEqual Below jae setae cmovae,
    Above BelowEqual ja seta cmova,
    BelowEqual Above jbe setbe cmovbe,
    Parity NoParity jp setp cmovp,
    NoParity Parity jnp setnp cmovnp,
}

/// The instructions that do nothing, by their length from one byte, as Intel's manual advises.
const NOPS: [&[u8]; 9] = [
    b"\x90",
    b"\x66\x90",
    b"\x0f\x1f\x00",
    b"\x0f\x1f\x40\x00",
    b"\x0f\x1f\x44\x00\x00",
    b"\x66\x0f\x1f\x44\x00\x00",
    b"\x0f\x1f\x80\x00\x00\x00\x00",
    b"\x0f\x1f\x84\x00\x00\x00\x00\x00",
    b"\x66\x0f\x1f\x84\x00\x00\x00\x00\x00",
];

impl Assembler {
    /// Whether a jump of two bytes from here reaches back to `label`.
    fn is_just_behind(&self, label: Label) -> bool {
        self.offset_of(label).is_some_and(|target| self.offset() + 2 - target <= 128)
    }

    pub fn jump(&mut self, label: Label) {
        if self.is_just_behind(label) {
            x64!(self; jmp BYTE =>label);
        } else {
            x64!(self; jmp =>label);
        }
    }

    pub fn align(&mut self, alignment: usize) {
        while !self.offset().is_multiple_of(alignment) {
            let gap = alignment - self.offset() % alignment;
            self.buffer.extend(NOPS[gap.min(NOPS.len()) - 1]);
        }
    }

    /// It may change the flags.
    pub fn constant(&mut self, to: u8, bits: u64) {
        if bits == 0 {
            x64!(self; xor Rd(to), Rd(to));
        } else if let Ok(low) = u32::try_from(bits) {
            x64!(self; mov Rd(to), DWORD low as i32);
        } else if let Ok(low) = i32::try_from(bits as i64) {
            x64!(self; mov Rq(to), DWORD low);
        } else {
            x64!(self; mov Rq(to), QWORD bits as i64);
        }
    }

    /// From memory or a register, extending with zeros. A float register is copied whole.
    pub fn load(&mut self, scalar: Scalar, to: u8, from: Place) {
        match (scalar, from) {
            (Scalar::I8, _) => with_place!(self; [movzx Rd(to),] Rb/BYTE from []),
            (Scalar::I16, _) => with_place!(self; [movzx Rd(to),] Rw/WORD from []),
            (Scalar::I32, _) => with_place!(self; [mov Rd(to),] Rd/DWORD from []),
            (Scalar::I64, _) => with_place!(self; [mov Rq(to),] Rq/QWORD from []),
            (_, Place::Register(from)) => x64!(self; movaps Rx(to), Rx(from)),
            (Scalar::F32, _) => with_place!(self; [movss Rx(to),] Rx/DWORD from []),
            (Scalar::F64, _) => with_place!(self; [movsd Rx(to),] Rx/QWORD from []),
        }
    }

    pub fn store(&mut self, scalar: Scalar, to: Memory, from: u8) {
        match scalar {
            Scalar::I8 => with_memory!(self; [mov BYTE] to [, Rb(from)]),
            Scalar::I16 => with_memory!(self; [mov WORD] to [, Rw(from)]),
            Scalar::I32 => with_memory!(self; [mov DWORD] to [, Rd(from)]),
            Scalar::I64 => with_memory!(self; [mov QWORD] to [, Rq(from)]),
            Scalar::F32 => with_memory!(self; [movss DWORD] to [, Rx(from)]),
            Scalar::F64 => with_memory!(self; [movsd QWORD] to [, Rx(from)]),
        }
    }

    pub fn store_immediate(&mut self, scalar: Scalar, to: Memory, value: i32) {
        match scalar.size() {
            1 => with_memory!(self; [mov BYTE] to [, BYTE value as i8]),
            2 => with_memory!(self; [mov WORD] to [, WORD value as i16]),
            4 => with_memory!(self; [mov DWORD] to [, DWORD value]),
            _ => with_memory!(self; [mov QWORD] to [, DWORD value]),
        }
    }

    pub fn lea(&mut self, width: Width, to: u8, memory: Memory) {
        match width {
            Width::W32 => with_memory!(self; [lea Rd(to),] memory []),
            Width::W64 => with_memory!(self; [lea Rq(to),] memory []),
        }
    }

    pub fn arithmetic(&mut self, op: Arithmetic, width: Width, to: u8, b: Place) {
        macro_rules! form {
            ($mnemonic:ident) => {
                match width {
                    Width::W32 => with_place!(self; [$mnemonic Rd(to),] Rd/DWORD b []),
                    Width::W64 => with_place!(self; [$mnemonic Rq(to),] Rq/QWORD b []),
                }
            };
        }
        match op {
            Arithmetic::Add => form!(add),
            Arithmetic::Sub => form!(sub),
            Arithmetic::And => form!(and),
            Arithmetic::Or => form!(or),
            Arithmetic::Xor => form!(xor),
            Arithmetic::Cmp => form!(cmp),
            Arithmetic::Imul => form!(imul),
        }
    }

    pub fn arithmetic_immediate(&mut self, op: Arithmetic, width: Width, to: u8, b: i32) {
        macro_rules! form {
            ($mnemonic:ident) => {
                match i8::try_from(b) {
                    Ok(b) => sized!(self, width; $mnemonic R(to); BYTE b),
                    Err(_) => sized!(self, width; $mnemonic R(to); DWORD b),
                }
            };
        }
        match op {
            Arithmetic::Add => form!(add),
            Arithmetic::Sub => form!(sub),
            Arithmetic::And => form!(and),
            Arithmetic::Or => form!(or),
            Arithmetic::Xor => form!(xor),
            Arithmetic::Cmp => sized!(self, width; cmp R(to); DWORD b),
            Arithmetic::Imul => self.multiply_immediate(width, to, to, b),
        }
    }

    pub fn multiply_immediate(&mut self, width: Width, to: u8, a: u8, b: i32) {
        match i8::try_from(b) {
            Ok(b) => sized!(self, width; imul R(to), R(a); BYTE b),
            Err(_) => sized!(self, width; imul R(to), R(a); DWORD b),
        }
    }

    /// Of one, four or eight bytes. dynasm has no `cmp` that extends a one-byte immediate.
    pub fn compare_immediate(&mut self, size: Scalar, a: Place, b: i32) {
        match size {
            Scalar::I8 => with_place!(self; [cmp] Rb/BYTE a [, BYTE b as i8]),
            Scalar::I32 => with_place!(self; [cmp] Rd/DWORD a [, DWORD b]),
            _ => with_place!(self; [cmp] Rq/QWORD a [, DWORD b]),
        }
    }

    /// With a first source it is AVX's form, and without, SSE's.
    pub fn float_binary(
        &mut self,
        op: FloatBinaryOp,
        width: Width,
        to: u8,
        a: Option<u8>,
        b: Place,
    ) {
        macro_rules! form {
            ($single:ident $double:ident $avx_single:ident $avx_double:ident) => {
                match (width, a) {
                    (Width::W32, None) => with_place!(self; [$single Rx(to),] Rx/DWORD b []),
                    (Width::W64, None) => with_place!(self; [$double Rx(to),] Rx/QWORD b []),
                    (Width::W32, Some(a)) => {
                        with_place!(self; [$avx_single Rx(to), Rx(a),] Rx/DWORD b [])
                    }
                    (Width::W64, Some(a)) => {
                        with_place!(self; [$avx_double Rx(to), Rx(a),] Rx/QWORD b [])
                    }
                }
            };
        }
        match op {
            FloatBinaryOp::Add => form!(addss addsd vaddss vaddsd),
            FloatBinaryOp::Sub => form!(subss subsd vsubss vsubsd),
            FloatBinaryOp::Mul => form!(mulss mulsd vmulss vmulsd),
            FloatBinaryOp::Div => form!(divss divsd vdivss vdivsd),
        }
    }

    /// `to += a * b`.
    pub fn multiply_add(&mut self, width: Width, to: u8, a: u8, b: u8) {
        match width {
            Width::W32 => x64!(self; vfmadd231ss Rx(to), Rx(a), Rx(b)),
            Width::W64 => x64!(self; vfmadd231sd Rx(to), Rx(a), Rx(b)),
        }
    }

    pub fn float_compare(&mut self, width: Width, a: u8, b: Place) {
        match width {
            Width::W32 => with_place!(self; [ucomiss Rx(a),] Rx/DWORD b []),
            Width::W64 => with_place!(self; [ucomisd Rx(a),] Rx/QWORD b []),
        }
    }
}
