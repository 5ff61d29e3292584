use super::*;
use crate::machine::emit::{Encode, SlowPath};
use crate::machine::ir::{Callee, FloatTest, IntTest, Site};
use crate::machine::selected::{Step, Trap, Word};
use crate::x64::abi::{FLOATS, INTEGERS};
use crate::x64::emit::Emitter;

const SITE: Site = Site(0);

#[test]
fn comparisons_and_choices() {
    let [mut checker, _] = checkers();
    let blend =
        |compare| Op::Blend { to: TO, compare, then: B, otherwise: C, temporary: Some(SLOTS[4]) };
    let mix = "movaps %x0, %x2; andps %x0, xmm15; andnps xmm15, %x3; orps %x0, xmm15";
    for (width, size) in WIDTHS.into_iter().zip([Scalar::I32, Scalar::I64]) {
        let test = IntTest::Ne;
        let forms = [
            (Compare::Immediate { test, size, a: Input::Value(A), b: 0 }, "test %R1, %R1"),
            (Compare::Bits { test, width, a: A, mask: 127 }, "test %b1, 127"),
            (Compare::Bits { test, width, a: A, mask: 128 }, "test %R1, 128"),
        ];
        for (compare, text) in forms {
            let pattern =
                format!("xor %d4, %d4; {text}; setnz %b4; neg %q4; movq xmm15, %q4; {mix}");
            checker.op("fiffi", blend(compare), &sized(width, &pattern));
        }
        let floats = |test| Compare::Float { test, width, a: Input::Value(A), b: B };
        let spread = if width == Width::W32 { "unpcklps xmm15, xmm15;" } else { "" };
        for (test, predicate) in
            [(FloatTest::Eq, 0), (FloatTest::Lt, 1), (FloatTest::Le, 2), (FloatTest::Ne, 4)]
        {
            let pattern =
                format!("movaps xmm15, %x1; cmpsF xmm15, %x2, {predicate}; {spread} {mix}");
            checker.op("ffff", blend(floats(test)), &sized(width, &pattern));
        }
        let pattern =
            sized(width, "movaps xmm15, %x1; cmpsF xmm15, %x2, 0; movd %d0, xmm15; and %d0, 1");
        checker.op("iff", Op::Set { to: TO, compare: floats(FloatTest::Eq) }, &pattern);
        for (outcome, jumps) in [(true, "jnz _; jnp 0"), (false, "jnz 0; jp 0")] {
            let jump =
                |it: &mut Emitter| X64::jump_if(it, &floats(FloatTest::Eq), outcome, it.labels[0]);
            checker.check("iff", jump, &sized(width, &format!("ucomisF %x2, %x1; {jumps}")));
        }
    }
    let table = |it: &mut Emitter| {
        X64::jump_through(it, vec![it.labels[0]], it.register(TO), it.registers([A, B]))
    };
    let pattern =
        "lea %q1, qword [rip + _]; movsxd %q2, dword [%q1 + %q0 * 4]; add %q1, %q2; jmp %q1";
    checker.check("iii", table, pattern);
}

const OPEN: &str = "push rbp; mov rbp, rsp";

#[test]
fn frames_and_calls() {
    let [mut checker, _] = checkers();
    checker.set_frame_size(0x1_0010);
    let pattern = format!(
        "{OPEN}; push rax; lea rax, qword [rbp - 0x10010]; cmp rax, qword [r15]; pop rax; jb _;
         sub rsp, 0x10010 | push 0x10010; call <poll>; jmp _"
    );
    checker.check("", X64::prologue, &pattern);
    checker.set_frame_size(32);
    let pattern =
        format!("{OPEN}; sub rsp, 32; cmp rsp, qword [r15]; jb _ | push 0; call <poll>; jmp _");
    checker.check("", X64::prologue, &pattern);
    checker.check("", |it| X64::epilogue(it, true), "add rsp, 32; pop rbp; ret");
    let callees = [
        (Callee::Address(8), "call <function>", "jmp <function>"),
        (Callee::Itself, "call 0", "jmp 0"),
        (Callee::Register(regalloc2::VReg::invalid()), "call rax", "jmp rax"),
        (
            Callee::Lazy(7),
            "call 7 | mov eax, 7; jmp <resolve>",
            "jmp 12 | mov eax, 7; lea rbx, qword [rip - 15]; jmp <resolve_tail>",
        ),
    ];
    for (callee, call, jump) in callees {
        checker.check(
            "",
            |it| it.call(&Step::Call { callee, site: SITE, preserves: false }, None),
            call,
        );
        checker.check("", |it| it.tail_call(callee), &format!("add rsp, 32; pop rbp; {jump}"));
    }
    let native = Step::Native { function: 9, data: 5, site: Some(SITE), preserves: true };
    let pattern = "sub rsp, 224; call <save>; mov rdi, r15; mov esi, 5; lea rdx, qword [rsp + 224];
                   call qword [rip + _]; test al, al; jz _; call <restore>; add rsp, 224 | call <unwind>; ud2";
    checker.check("", |it| it.call(&native, None), pattern);
}

#[test]
fn slow_paths() {
    let [mut checker, _] = checkers();
    let pattern = "cmp byte [%q0 + 4], 0; jnz _ | push %q0; call <remember>; jmp _";
    checker.op("i", Op::WriteBarrier { object: TO }, pattern);
    let words = [Word::Value(TO), Word::Value(A), Word::Value(B), Word::Constant(1 << 40)];
    let trap = Trap { function: 9, data: 5, arguments: words.into(), site: SITE };
    let pattern =
        "push qword [rip + _]; push qword [rbp - 8]; push rax; movsd qword [rsp], %x1; push %q0;
                   mov esi, 5; mov rax, qword [rip + _]; call <trap>";
    checker.check(
        "ifs",
        |it| it.emit_slow_path(SlowPath::Trap { trap: &trap, places: it.places }),
        pattern,
    );
}

#[test]
fn stubs() {
    let [mut checker, _] = checkers();
    let pattern = format!(
        "{OPEN}; push rbx; push r12; push r13; push r14; push r15; sub rsp, 8; mov r15, rdi; mov rdi, rdx;
         call rsi; mov rax, rdi; mov edx, 1; lea rsp, qword [rbp - 40]; pop r15; pop r14; pop r13; pop r12;
         pop rbx; pop rbp; ret; xor edx, edx; jmp _"
    );
    checker.stub(|it| it.enter, &pattern);
    checker.stub(|it| it.switch, &format!("{OPEN}; mov rsp, rdx; call rsi; leave; ret"));
    let hook = "call qword [r15 + _]";
    let pattern =
        format!("mov rdi, r15; mov rsi, rbp; pop rdx; and rsp, -16; {hook}; mov rbp, rax; jmp rdx");
    checker.stub(|it| it.unwind, &pattern);
    let pattern = "mov rdi, r15; lea rdx, qword [rsp + 8]; mov rbx, rsp; and rsp, -16; call rax; mov rsp, rbx; jmp <unwind>";
    checker.stub(|it| it.trap, pattern);
    let integers = INTEGERS.map(|it| ("mov", RegSpec::q(it)));
    let saved = || {
        integers
            .into_iter()
            .chain(FLOATS.map(|it| ("movsd", RegSpec::xmm(it))))
            .zip((8..).step_by(8))
    };
    let stores: String =
        saved().map(|((verb, name), at)| format!("{verb} qword [rsp + {at}], {name}; ")).collect();
    let loads: String =
        saved().map(|((verb, name), at)| format!("{verb} {name}, qword [rsp + {at}]; ")).collect();
    checker.stub(|it| it.save, &(stores + "ret"));
    checker.stub(
        |it| it.restore,
        &(loads + "ret; test al, al; call <restore>; leave; jz <unwind>; ret 8"),
    );
    let open = format!("{OPEN}; sub rsp, 224; and rsp, -16; call <save>; mov rdi, r15");
    checker.stub(
        |it| it.poll,
        &format!("{open}; lea rsi, qword [rbp + 24]; sub rsi, qword [rbp + 16]; {hook}; jmp _"),
    );
    checker.stub(|it| it.refill, &format!("{open}; mov rsi, qword [rbp + 16]; {hook}; jmp _"));
    checker.stub(
        |it| it.remember,
        &format!("{open}; mov rsi, qword [rbp + 16]; {hook}; mov eax, 1; jmp _"),
    );
    let pattern = format!(
        "mov rbx, qword [rsp]; {open}; mov rsi, rax; mov rdx, rbx; {hook}; test rax, rax; movq xmm15, rax;
         call <restore>; movq rax, xmm15; leave; jz <unwind>; jmp rax"
    );
    checker.stub(|it| it.resolve, &pattern);
}
