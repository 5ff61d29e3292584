use super::*;
use crate::machine::emit::Encode;
use crate::machine::ir::{FloatBinaryOp, FloatTest, FloatUnaryOp};
use crate::machine::kernel::VectorOp::*;

const APART: [usize; 4] = [0, 1, 2, 3];

#[test]
fn operations() {
    let [mut checker, _] = checkers();
    for lane in WIDTHS {
        let mut check = |op, pattern: &str| checker.vector(op, lane, APART, &sized(lane, pattern));
        let by_lane = |narrow, wide| if lane == Width::W32 { narrow } else { wide };
        for (op, name) in [
            (Add, "vpaddR"),
            (Sub, "vpsubR"),
            (And, "vpand"),
            (Or, "vpor"),
            (Xor, "vpxor"),
            (Mul, by_lane("vpmulld", "vpmuludq")),
            (Equal, "vpcmpeqR"),
            (Greater, "vpcmpgtR"),
            (FloatBinary(FloatBinaryOp::Add), "vaddpF"),
            (FloatBinary(FloatBinaryOp::Sub), "vsubpF"),
            (FloatBinary(FloatBinaryOp::Mul), "vmulpF"),
            (FloatBinary(FloatBinaryOp::Div), "vdivpF"),
        ] {
            check(op, &format!("{name} %y0, %y1, %y2"));
        }
        let compared = "vpcmpgtq ymm15, %y1, %y2; vblendvpd %y0";
        let [least, greatest] =
            ["%y1, %y2", "%y2, %y1"].map(|it| format!("{compared}, {it}, ymm15"));
        check(Min, if lane == Width::W32 { "vpminsd %y0, %y1, %y2" } else { &least });
        check(Max, if lane == Width::W32 { "vpmaxsd %y0, %y1, %y2" } else { &greatest });
        for count in [1, lane.bits() as u8 - 1] {
            check(Shl(count), &format!("vpsllR %y0, %y1, {count}"));
            check(Lshr(count), &format!("vpsrlR %y0, %y1, {count}"));
            if lane == Width::W32 {
                check(Ashr(count), &format!("vpsrad %y0, %y1, {count}"));
            }
        }
        for (test, predicate) in [FloatTest::Eq, FloatTest::Lt, FloatTest::Le].into_iter().zip(0..)
        {
            check(FloatCompare(test), &format!("vcmppF %y0, %y1, %y2, {predicate}"));
        }
        use FloatUnaryOp::{Ceil, Floor, Nearest, Sqrt, Trunc};
        for (op, mode) in [Nearest, Floor, Ceil, Trunc].into_iter().zip(8..) {
            check(FloatUnary(op), &format!("vroundpF %y0, %y1, {mode}"));
        }
        check(FloatUnary(Sqrt), "vsqrtpF %y0, %y1");
        check(Blend, "vblendvpF %y0, %y3, %y2, %y1");
        check(Copy, "vmovaps %y0, %y1");
        check(Constant(0), "vpxor %y0, %y0, %y0");
        check(Constant(5), "vbroadcastsd %y0, qword [rip + _]");
        check(Broadcast, "vpbroadcastR %y0, %x1");
        check(Extend(1), "vpmovzxbR %y0, %x1");
        check(Exchange(16), "vperm2f128 %y0, %y1, %y1, 1");
        check(Exchange(8), "vpshufd %y0, %y1, 0x4e");
        check(Exchange(4), "vpshufd %y0, %y1, 0xb1");
        for (slots, pattern) in [
            (APART, "vmovaps %y0, %y3; vfmadd231pF %y0, %y1, %y2"),
            ([3, 1, 2, 3], "vfmadd231pF %y3, %y1, %y2"),
            ([1, 1, 2, 3], "vmovaps ymm15, %y3; vfmadd231pF ymm15, %y1, %y2; vmovaps %y1, ymm15"),
        ] {
            checker.vector(MultiplyAdd, lane, slots, &sized(lane, pattern));
        }
    }
    checker.check("", X64::end_vectors, "vzeroupper");
}

#[test]
fn loads_and_stores() {
    let [mut checker, _] = checkers();
    for (offset, at) in [(127, "+ 127"), (128, "+ 128"), (-128, "- 128"), (-129, "- 129")] {
        for (size, lane, name) in [
            (1, Width::W32, "vpmovzxbd"),
            (1, Width::W64, "vpmovzxbq"),
            (2, Width::W32, "vpmovzxwd"),
            (2, Width::W64, "vpmovzxwq"),
            (4, Width::W32, "vmovups"),
            (4, Width::W64, "vpmovzxdq"),
            (8, Width::W64, "vmovups"),
        ] {
            let load = Load { size, pointer: 0, offset };
            checker.vector(load, lane, APART, &format!("{name} %y0, _ [%q4 {at}]"));
        }
        let pattern = format!("vmovups ymmword [%q4 {at}], %y1");
        checker.vector(Store { pointer: 0, offset }, Width::W64, APART, &pattern);
    }
}
