use super::*;
use crate::machine::ir::{BinaryOp, FloatBinaryOp, FloatUnaryOp, UnaryOp};

pub const SHIFTS: [(Shift, &str); 3] =
    [(Shift::Lsl, "lsl"), (Shift::Lsr, "lsr"), (Shift::Asr, "asr")];
pub const ADDENDS: [(u64, &str); 4] =
    [(1, "1"), (4095, "4095"), (4096, "1, lsl 12"), (0xff_f000, "4095, lsl 12")];

/// Every mask that an instruction of this width can encode.
pub fn masks(width: Width) -> impl Iterator<Item = u64> {
    let sizes = (1..=width.bits().ilog2()).map(|power| 1u32 << power);
    let runs = sizes.flat_map(|size| (1..size).map(move |ones| (size, (1u64 << ones) - 1)));
    runs.flat_map(move |(size, run)| {
        let repeated = (0..64).step_by(size as usize).fold(0u64, |all, at| all | run << at);
        (0..size).map(move |count| repeated.rotate_left(count) >> (64 - width.bits()))
    })
}

#[test]
fn sums_and_logic() {
    use Arithmetic::*;
    let mut checker = checker();
    for width in WIDTHS {
        for (op, name) in [(Add, "add"), (Sub, "sub"), (And, "and"), (Or, "orr"), (Xor, "eor")] {
            let mut check = |b, last: &str| {
                let pattern = sized(width, &format!("{name} %R0, %R1, {last}"));
                checker.op("iii", Op::Arithmetic { op, width, to: TO, a: A, b }, &pattern);
            };
            check(Second::Value(B), "%R2");
            for (shift, name) in SHIFTS {
                for count in [1, width.bits() as u8 - 1] {
                    check(Second::Shifted(B, shift, count), &format!("%R2, {name} {count}"));
                }
            }
            if matches!(op, Add | Sub) {
                ADDENDS.into_iter().for_each(|(value, text)| check(Second::Immediate(value), text));
                continue;
            }
            check(Second::Immediate(0xff0), "0xff0");
            for mask in masks(width) {
                let pattern = sized(width, &format!("{name} R3, R27, {mask}"));
                checker.check(
                    "",
                    |it| it.asm.arithmetic(op, width, 3, 27, Second::Immediate(mask)),
                    &pattern,
                );
            }
        }
    }
}

#[test]
fn products_quotients_and_shifts() {
    use BinaryOp::*;
    let mut checker = checker();
    for width in WIDTHS {
        let forms = [
            (Mul, "mul %R0, %R1, %R2"),
            (Shl, "lsl %R0, %R1, %R2"),
            (Lshr, "lsr %R0, %R1, %R2"),
            (Ashr, "asr %R0, %R1, %R2"),
            (SignedMulHigh, "smulh %x0, %x1, %x2"),
            (UnsignedMulHigh, "umulh %x0, %x1, %x2"),
            (SignedDiv, "sdiv %R0, %R1, %R2"),
            (UnsignedDiv, "udiv %R0, %R1, %R2"),
            (SignedRem, "sdiv R17, %R1, %R2; msub %R0, R17, %R2, %R1"),
            (UnsignedRem, "udiv R17, %R1, %R2; msub %R0, R17, %R2, %R1"),
        ];
        for (op, pattern) in forms {
            checker.op("iii", Op::Binary { op, width, to: TO, a: A, b: B }, &sized(width, pattern));
        }
        for (subtracts, name) in [(false, "madd"), (true, "msub")] {
            let op = Op::MultiplyAdd { subtracts, width, to: TO, a: A, b: B, c: C };
            checker.op("iiii", op, &sized(width, &format!("{name} %R0, %R1, %R2, %R3")));
        }
        for (op, name) in SHIFTS {
            for count in [0, 1, 7, width.bits() as u8 - 1] {
                let pattern = if count == 0 {
                    "mov %R0, %R1".into()
                } else {
                    format!("{name} %R0, %R1, {count}")
                };
                checker.op(
                    "ii",
                    Op::Shift { op, width, to: TO, a: A, count },
                    &sized(width, &pattern),
                );
            }
        }
    }
}

#[test]
fn integer_operations_of_one_operand() {
    use {Scalar::*, UnaryOp::*};
    let mut checker = checker();
    for (width, word) in WIDTHS.into_iter().zip(["mov %w0, %w1", "sxtw %x0, %w1"]) {
        let forms = [
            (Neg, "neg %R0, %R1"),
            (Not, "mvn %R0, %R1"),
            (SwapBytes, "rev %R0, %R1"),
            (LeadingZeros, "clz %R0, %R1"),
            (TrailingZeros, "rbit %R0, %R1; clz %R0, %R0"),
            (CountOnes, "fmov F31, %R1; cnt v31.8b, v31.8b; addv b31, v31.8b; fmov %w0, s31"),
            (SignExtend(I8), "sxtb %R0, %w1"),
            (SignExtend(I16), "sxth %R0, %w1"),
            (SignExtend(I32), word),
            (SignExtend(I64), "mov %R0, %R1"),
            (ZeroExtend(I8), "uxtb %w0, %w1"),
            (ZeroExtend(I16), "uxth %w0, %w1"),
            (ZeroExtend(I32), "mov %w0, %w1"),
        ];
        for (op, pattern) in forms {
            checker.op("ii", Op::Unary { op, width, to: TO, a: A }, &sized(width, pattern));
        }
    }
}

#[test]
fn float_operations() {
    use {FloatBinaryOp::*, FloatUnaryOp::*};
    let mut checker = checker();
    for (width, resize) in WIDTHS.into_iter().zip(["fcvt %s0, %d1", "fcvt %d0, %s1"]) {
        for (op, name) in [(Add, "fadd"), (Sub, "fsub"), (Mul, "fmul"), (Div, "fdiv")] {
            let pattern = sized(width, &format!("{name} %F0, %F1, %F2"));
            checker.op("fff", Op::FloatBinary { op, width, to: TO, a: A, b: B }, &pattern);
        }
        let op = Op::FloatMultiplyAdd { width, to: TO, a: A, b: B, c: C };
        checker.op("ffff", op, &sized(width, "fmadd %F0, %F1, %F2, %F3"));
        let forms = [
            (Neg, "ff", "fneg %F0, %F1"),
            (Abs, "ff", "fabs %F0, %F1"),
            (Sqrt, "ff", "fsqrt %F0, %F1"),
            (Floor, "ff", "frintm %F0, %F1"),
            (Ceil, "ff", "frintp %F0, %F1"),
            (Trunc, "ff", "frintz %F0, %F1"),
            (Nearest, "ff", "frintn %F0, %F1"),
            (Resize, "ff", resize),
            (FromInt, "fi", "scvtf %F0, %x1"),
            (ToInt, "if", "fcvtzs %x0, %F1"),
            (FromBits, "fi", "fmov %F0, %R1"),
            (ToBits, "if", "fmov %R0, %F1"),
        ];
        for (op, places, pattern) in forms {
            checker.op(places, Op::FloatUnary { op, width, to: TO, a: A }, &sized(width, pattern));
        }
    }
}

#[test]
fn constants() {
    let mut checker = checker();
    let integers = [
        (0, "mov %w0, 0"),
        (0xffff, "mov %w0, 0xffff"),
        (0x8000_0000, "mov %w0, 0x80000000"),
        (0xffff_1234, "mov %w0, 0xffff1234"),
        (0x1234_5678, "mov %w0, 0x5678; movk %w0, 0x1234, lsl 16"),
        (0x00ff_ff00, "mov %w0, 0xffff00"),
        (1 << 63, "mov %x0, 0x8000000000000000"),
        (u64::MAX, "mov %x0, 0xffffffffffffffff"),
        (!(7 << 32), "mov %x0, 0xfffffff8ffffffff"),
        (0x5555_5555_5555_5555, "mov %x0, 0x5555555555555555"),
        (5 << 48 | 9, "mov %x0, 9; movk %x0, 5, lsl 48"),
        (0xffff_ffff_1234_5678, "mov %x0, 0xffffffffffff5678; movk %x0, 0x1234, lsl 16"),
        (0x1_0002_0003, "ldr %x0, $+8"),
    ];
    for (bits, pattern) in integers {
        checker.op("i", Op::Constant { to: TO, bits }, pattern);
    }
    let floats = [
        (0, "movi %v0.2d, 0"),
        (31f32.to_bits().into(), "fmov %s0, 31.0"),
        ((-0.125f64).to_bits(), "fmov %d0, -0.125"),
        (32f64.to_bits(), "ldr %d0, $+8"),
        ((1.0 + f64::EPSILON).to_bits(), "ldr %d0, $+8"),
    ];
    for (bits, pattern) in floats {
        checker.op("f", Op::Constant { to: TO, bits }, pattern);
    }
    let far = |emitter: &mut super::super::emit::Emitter| {
        emitter.asm.reach = usize::MAX;
        emitter.asm.float_constant(emitter.register(TO), 0x4_0003_0002_0001);
    };
    let pattern =
        "mov x16, 1; movk x16, 2, lsl 16; movk x16, 3, lsl 32; movk x16, 4, lsl 48; fmov %d0, x16";
    checker.check("f", far, pattern);
}
