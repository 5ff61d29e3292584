use super::*;
use crate::machine::ir::{AtomicOp, FloatUnaryOp, UnaryOp};

#[test]
fn shifts_products_and_quotients() {
    let [mut checker, _] = checkers();
    for width in WIDTHS {
        for (op, name) in [(Shift::Shl, "shl"), (Shift::Shr, "shr"), (Shift::Sar, "sar")] {
            for count in [Some(1), Some(width.bits() as u8 - 1), None] {
                let pattern =
                    format!("{name} %R0, {}", count.map_or("cl".into(), |it| it.to_string()));
                checker.op("i", Op::Shift { op, width, to: TO, count }, &sized(width, &pattern));
            }
            let pattern = sized(width, &format!("{name}x %R0, %R1, %R2"));
            checker.op("iii", Op::ShiftBy { op, width, to: TO, a: A, count: B }, &pattern);
        }
        for (b, text) in [(127, "127"), (128, "128"), (-128, "-128"), (i32::MAX, "0x7fffffff")] {
            let pattern = sized(width, &format!("imul %R0, %R1, {text}"));
            checker.op("ii", Op::MultiplyImmediate { width, to: TO, a: A, b }, &pattern);
        }
    }
    checker.op("i", Op::MultiplyWide { signed: true, b: TO }, "imul %q0");
    checker.op("i", Op::MultiplyWide { signed: false, b: TO }, "mul %q0");
    let divisions = [
        (true, Width::W32, "cdq; idiv ecx"),
        (true, Width::W64, "cqo; idiv rcx"),
        (false, Width::W32, "xor edx, edx; div ecx"),
        (false, Width::W64, "xor edx, edx; div rcx"),
    ];
    for (signed, width, pattern) in divisions {
        checker.op("", Op::Divide { signed, width }, pattern);
    }
}

#[test]
fn integer_operations_of_one_operand() {
    use {Scalar::*, UnaryOp::*};
    let [mut recent, mut baseline] = checkers();
    for (width, word) in WIDTHS.into_iter().zip(["mov %d0, %d1", "movsxd %q0, %d1"]) {
        let unary = |op| Op::Unary { op, width, to: TO, a: A };
        let forms = [
            (Neg, "neg %R0"),
            (Not, "not %R0"),
            // The decoder names the whole register at either width.
            (SwapBytes, "bswap %q0"),
            (CountOnes, "popcnt %R0, %R1"),
            (LeadingZeros, "lzcnt %R0, %R1"),
            (TrailingZeros, "tzcnt %R0, %R1"),
            (SignExtend(I8), "movsx %R0, %b1"),
            (SignExtend(I16), "movsx %R0, %w1"),
            (SignExtend(I32), word),
            (ZeroExtend(I64), "mov %R0, %R1"),
        ];
        forms
            .into_iter()
            .for_each(|(op, pattern)| recent.op("ii", unary(op), &sized(width, pattern)));
        let bits = width.bits();
        let pattern = format!("bsf %R0, %R1; jnz _; mov %d0, {bits}");
        baseline.op("ii", unary(TrailingZeros), &sized(width, &pattern));
        let pattern =
            format!("bsr %R0, %R1; jnz _; mov %d0, {}; xor %d0, {}", 2 * bits - 1, bits - 1);
        baseline.op("ii", unary(LeadingZeros), &sized(width, &pattern));
    }
}

#[test]
fn float_operations() {
    use FloatUnaryOp::*;
    let [mut recent, mut baseline] = checkers();
    let resizes = ["xorps %x0, %x0; cvtsd2ss %x0, %x1", "movaps %x0, %x1; cvtss2sd %x0, %x0"];
    for (width, resize) in WIDTHS.into_iter().zip(resizes) {
        let unary = |op| Op::FloatUnary { op, width, to: TO, a: A };
        let forms = [
            (Neg, "ff", "vxorps %x0, %x1, xmmword [rip + _]"),
            (Abs, "ff", "vandps %x0, %x1, xmmword [rip + _]"),
            (Sqrt, "ff", "vsqrtsF %x0, %x1, %x1"),
            (Nearest, "ff", "movaps %x0, %x1; roundsF %x0, %x0, 8"),
            (Floor, "ff", "movaps %x0, %x1; roundsF %x0, %x0, 9"),
            (Ceil, "ff", "movaps %x0, %x1; roundsF %x0, %x0, 10"),
            (Trunc, "ff", "movaps %x0, %x1; roundsF %x0, %x0, 11"),
            (Resize, "ff", resize),
            (FromInt, "fi", "xorps %x0, %x0; cvtsi2sF %x0, %q1"),
            // The decoder takes both widths of this for `movq`. Running them tells them apart.
            (FromBits, "fi", "movq %x0, %q1"),
            (ToBits, "if", "movR %R0, %x1"),
            (
                ToInt,
                "if",
                "cvttsF2si %q0, %x1; cmp %q0, 1; jo _ | xorps xmm15, xmm15; ucomisF xmm15, %x1;
                 ja _; not %q0; jnp _; xor %d0, %d0; jmp _",
            ),
        ];
        for (op, places, pattern) in forms {
            recent.op(places, unary(op), &sized(width, pattern));
        }
        let forms = [
            (Neg, "xorps %x0, xmmword [rip + _]"),
            (Abs, "andps %x0, xmmword [rip + _]"),
            (Sqrt, "sqrtsF %x0, %x0"),
        ];
        for (op, pattern) in forms {
            baseline.op("ff", unary(op), &sized(width, &format!("movaps %x0, %x1; {pattern}")));
        }
        let op = Op::MultiplyAdd { width, to: TO, a: A, b: B };
        recent.op("fff", op, &sized(width, "vfmadd231sF %x0, %x1, %x2"));
    }
    recent.op("f", Op::Constant { to: TO, bits: 0 }, "xorps %x0, %x0");
    recent.op("f", Op::Constant { to: TO, bits: 1 }, "movsd %x0, qword [rip + _]");
}

#[test]
fn atomics() {
    use AtomicOp::*;
    let [mut checker, _] = checkers();
    let sizes = [
        (Scalar::I8, "byte", ["al", "cl", "dl"], "movzx eax"),
        (Scalar::I16, "word", ["ax", "cx", "dx"], "movzx eax"),
        (Scalar::I32, "dword", ["eax", "ecx", "edx"], "mov eax"),
        (Scalar::I64, "qword", ["rax", "rcx", "rdx"], "mov rax"),
    ];
    for (scalar, size, [a, c, d], load) in sizes {
        let clear = if scalar == Scalar::I64 { String::new() } else { format!("; {load}, {a}") };
        let direct = |verb| format!("mov rax, rcx; {verb} {size} [rsi], {a}{clear}");
        let retried = |work: &str| {
            format!(
                "{load}, {size} [rsi]; mov rdx, rcx; {work}; lock cmpxchg {size} [rsi], {d}; jnz _"
            )
        };
        let choose = |flag| retried(&format!("cmp {a}, {c}; cmov{flag} rdx, rax"));
        let forms = [
            (Exchange, direct("xchg")),
            (Add, direct("lock xadd")),
            (Sub, direct("neg rax; lock xadd")),
            (And, retried("and rdx, rax")),
            (Nand, retried("and rdx, rax; not rdx")),
            (Or, retried("or rdx, rax")),
            (Xor, retried("xor rdx, rax")),
            (Max, choose("g")),
            (Min, choose("l")),
            (UnsignedMax, choose("a")),
            (UnsignedMin, choose("b")),
        ];
        forms
            .into_iter()
            .for_each(|(op, pattern)| checker.op("", Op::AtomicUpdate { op, scalar }, &pattern));
        checker.op(
            "",
            Op::CompareAndSwap { scalar },
            &format!("lock cmpxchg {size} [rsi], {c}{clear}"),
        );
    }
    checker.op("", Op::Fence, "lock or dword [rsp], 0");
}
