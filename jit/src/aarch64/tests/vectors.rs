use super::*;
use crate::machine::ir::{FloatBinaryOp, FloatTest, FloatUnaryOp};
use crate::machine::kernel::VectorOp::*;

const APART: [usize; 4] = [0, 1, 2, 3];

/// `.L` stands for the lanes, and `.B` for bytes.
fn arranged(lane: Width, pattern: &str) -> String {
    let lanes = if lane == Width::W32 { ".4s" } else { ".2d" };
    sized(lane, &pattern.replace(".L", lanes).replace(".B", ".16b"))
}

#[test]
fn operations() {
    let mut checker = checker();
    for lane in WIDTHS {
        let mut on =
            |op, slots, pattern: &str| checker.vector(op, lane, slots, &arranged(lane, pattern));
        on(Blend, [3, 1, 2, 3], "bit %v3.B, %v2.B, %v1.B");
        on(Blend, [2, 1, 2, 3], "bif %v2.B, %v3.B, %v1.B");
        on(MultiplyAdd, [3, 1, 2, 3], "fmla %v3.L, %v1.L, %v2.L");
        on(
            MultiplyAdd,
            [1, 1, 2, 3],
            "mov v31.B, %v3.B; fmla v31.L, %v1.L, %v2.L; mov %v1.B, v31.B",
        );
        let mut check = |op, pattern: &str| on(op, APART, pattern);
        for (op, name) in [
            (Add, "add"),
            (Sub, "sub"),
            (Equal, "cmeq"),
            (Greater, "cmgt"),
            (FloatCompare(FloatTest::Eq), "fcmeq"),
            (FloatBinary(FloatBinaryOp::Add), "fadd"),
            (FloatBinary(FloatBinaryOp::Sub), "fsub"),
            (FloatBinary(FloatBinaryOp::Mul), "fmul"),
            (FloatBinary(FloatBinaryOp::Div), "fdiv"),
        ] {
            check(op, &format!("{name} %v0.L, %v1.L, %v2.L"));
        }
        for (op, name) in [(And, "and"), (Or, "orr"), (Xor, "eor")] {
            check(op, &format!("{name} %v0.B, %v1.B, %v2.B"));
        }
        check(FloatCompare(FloatTest::Lt), "fcmgt %v0.L, %v2.L, %v1.L");
        check(FloatCompare(FloatTest::Le), "fcmge %v0.L, %v2.L, %v1.L");
        for count in [1, lane.bits() as u8 - 1] {
            for (op, name) in [(Shl(count), "shl"), (Lshr(count), "ushr"), (Ashr(count), "sshr")] {
                check(op, &format!("{name} %v0.L, %v1.L, {count}"));
            }
        }
        use FloatUnaryOp::*;
        let roundings =
            [(Floor, "frintm"), (Ceil, "frintp"), (Trunc, "frintz"), (Nearest, "frintn")];
        for (op, name) in roundings.into_iter().chain([(Sqrt, "fsqrt"), (FromInt, "scvtf")]) {
            check(FloatUnary(op), &format!("{name} %v0.L, %v1.L"));
        }
        check(Blend, "mov %v0.B, %v1.B; bsl %v0.B, %v2.B, %v3.B");
        // The decoder gives `dup` the alias of its scalar form.
        check(Broadcast, "mov %v0.L, %v1.F[0]");
        check(Exchange(8), "ext %v0.B, %v1.B, %v1.B, 8");
        check(Exchange(4), "rev64 %v0.4s, %v1.4s");
        if lane == Width::W32 {
            for (op, name) in [(Mul, "mul"), (Min, "smin"), (Max, "smax")] {
                check(op, &format!("{name} %v0.L, %v1.L, %v2.L"));
            }
            continue;
        }
        check(Mul, "xtn v31.2s, %v1.L; xtn %v0.2s, %v2.L; umull %v0.L, v31.2s, %v0.2s");
        let compared = "cmgt v31.L, %v1.L, %v2.L; mov %v0.B, v31.B; bsl %v0.B";
        check(Min, &format!("{compared}, %v2.B, %v1.B"));
        check(Max, &format!("{compared}, %v1.B, %v2.B"));
    }
}

#[test]
fn loads_and_stores() {
    let mut checker = checker();
    let mut check = |op, lane, pattern: &str| checker.vector(op, lane, APART, pattern);
    for (offset, kind) in [(16, ""), (1024, ""), (8, "u"), (-256, "u")] {
        let (lane, pointer) = (Width::W64, 0);
        check(Load { size: 8, pointer, offset }, lane, &format!("ld{kind}r %q0, [%x4, {offset}]"));
        check(Store { pointer, offset }, lane, &format!("st{kind}r %q1, [%x4, {offset}]"));
    }
    let far = Load { size: 8, pointer: 0, offset: 1000 };
    check(far, Width::W64, "mov w16, 1000; ldr %q0, [%x4, x16]");
    let steps = ["8h, %v0.8b", "4s, %v0.4h", "2d, %v0.2s"].map(|it| format!("ushll %v0.{it}, 0"));
    for (size, lane, load, steps) in [
        (1, Width::W64, "ldrh w17, [%x4, 8]; fmov %s0, w17", &steps[..]),
        (2, Width::W64, "ldr %s0, [%x4, 8]", &steps[1..]),
        (4, Width::W64, "ldr %d0, [%x4, 8]", &steps[2..]),
        (1, Width::W32, "ldr %s0, [%x4, 8]", &steps[..2]),
        (2, Width::W32, "ldr %d0, [%x4, 8]", &steps[1..2]),
    ] {
        check(Load { size, pointer: 0, offset: 8 }, lane, &format!("{load}; {}", steps.join("; ")));
    }
}
