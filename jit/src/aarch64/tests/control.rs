use super::arithmetic::{ADDENDS, SHIFTS};
use super::*;
use crate::aarch64::abi::{FLOATS, INTEGERS};
use crate::aarch64::emit::Emitter;
use crate::machine::Context;
use crate::machine::emit::{Encode, SlowPath};
use crate::machine::ir::{Callee, FloatTest, IntTest, Site};
use crate::machine::selected::{Step, Trap, Word};
use crate::machine::target::Target;
use crate::machine::tests::arithmetic::INT_TESTS;

const SITE: Site = Site(0);

/// Checks both outcomes, near and far. `jumps` are the instructions for each, without a target.
fn check_jumps(
    checker: &mut Checker<AArch64>,
    places: &str,
    compare: Compare,
    before: &str,
    jumps: [&str; 2],
) {
    let end = 4 * (before.matches(';').count() + 2);
    for (outcome, same, opposite) in [(true, jumps[0], jumps[1]), (false, jumps[1], jumps[0])] {
        let near = |it: &mut Emitter| it.jump_if(compare, outcome, it.labels[0]);
        checker.check(places, near, &format!("{before} {same} 0"));
        let far = |it: &mut Emitter| {
            it.asm.reach = usize::MAX;
            let ahead = it.asm.label();
            it.jump_if(compare, outcome, ahead);
            it.asm.bind(ahead);
        };
        checker.check(places, far, &format!("{before} {opposite} {end}; b {end}"));
    }
}

#[test]
fn comparisons() {
    let mut checker = checker();
    let flags = ["eq", "ne", "lt", "le", "gt", "ge", "lo", "ls", "hi", "hs"];
    let flag = |test| flags[INT_TESTS.iter().position(|&it| it == test).unwrap()];
    for width in WIDTHS {
        let mut check = |places: &str, compare, text: &str, [holds, fails]: [&str; 2]| {
            let text = sized(width, text);
            let jumps = [holds, fails].map(|flag| format!("b.{flag}"));
            check_jumps(
                &mut checker,
                &format!("i{places}"),
                compare,
                &format!("{text};"),
                [&jumps[0], &jumps[1]],
            );
            checker.op(
                &format!("i{places}"),
                Op::Set { to: TO, compare },
                &format!("{text}; cset %w0, {holds}"),
            );
            let select = Op::Select { to: TO, compare, then: C, otherwise: SLOTS[4] };
            checker.op(
                &format!("i{places}ii"),
                select,
                &format!("{text}; csel %x0, %x3, %x4, {holds}"),
            );
            checker.op(
                &format!("f{places}ff"),
                select,
                &format!("{text}; fcsel %d0, %d3, %d4, {holds}"),
            );
        };
        let integers = |test, b| Compare::Integers { test, width, a: A, b };
        for test in INT_TESTS {
            check(
                "ii",
                integers(test, Second::Value(B)),
                "cmp %R1, %R2",
                [flag(test), flag(test.opposite())],
            );
        }
        let mut greater = |b, text: &str| check("ii", integers(IntTest::Gt, b), text, ["gt", "le"]);
        for (value, text) in ADDENDS {
            greater(Second::Immediate(value), &format!("cmp %R1, {text}"));
            greater(Second::Immediate(value.wrapping_neg()), &format!("cmn %R1, {text}"));
        }
        for (shift, name) in SHIFTS {
            greater(Second::Shifted(B, shift, 31), &format!("cmp %R1, %R2, {name} 31"));
        }
        check(
            "ii",
            Compare::Bits { is_zero: true, width, a: A, mask: 0xff0 },
            "tst %R1, 0xff0",
            ["eq", "ne"],
        );
        let floats = [
            (FloatTest::Eq, ["eq", "ne"]),
            (FloatTest::Ne, ["ne", "eq"]),
            (FloatTest::Lt, ["mi", "pl"]),
            (FloatTest::Le, ["ls", "hi"]),
        ];
        for (test, flags) in floats {
            check("ff", Compare::Float { test, width, a: A, b: Some(B) }, "fcmp %F1, %F2", flags);
        }
        check(
            "ff",
            Compare::Float { test: FloatTest::Lt, width, a: A, b: None },
            "fcmp %F1, 0.0",
            ["mi", "pl"],
        );
    }
}

#[test]
fn jumps_that_need_no_flags() {
    let mut checker = checker();
    for width in WIDTHS {
        let mut check = |compare, jumps: [&str; 2]| {
            let jumps = jumps.map(|jump| sized(width, jump));
            check_jumps(&mut checker, "ii", compare, "", [&jumps[0], &jumps[1]]);
        };
        let zero = |test| Compare::Integers { test, width, a: A, b: Second::Immediate(0) };
        let sign = width.bits() - 1;
        check(zero(IntTest::Eq), ["cbz %R1,", "cbnz %R1,"]);
        check(zero(IntTest::Lt), [&format!("tbnz %R1, {sign},"), &format!("tbz %R1, {sign},")]);
        check(
            Compare::Bits { is_zero: true, width, a: A, mask: 1 },
            ["tbz %w1, 0,", "tbnz %w1, 0,"],
        );
    }
    let table = |it: &mut Emitter| {
        AArch64::jump_through(it, vec![it.labels[0]; 2], it.register(TO), it.registers([A, B]));
        AArch64::align_loop(it);
    };
    checker.check(
        "iii",
        table,
        "adr %x1, 12; add %x1, %x1, %x0, lsl 2; br %x1; b 0; b 0; nop; nop; nop",
    );
}

#[test]
fn a_link_keeps_the_kind_of_jump_and_reaches_all_the_code() {
    const START: usize = 1 << 30;
    let far = AArch64::CALL_RANGE - 4;
    for (word, name) in [(0x97ff_ffffu32, "bl"), (0x1400_0001, "b")] {
        for (target, text) in [(START + far, "$+0x7fffffc"), (START - far, "$-0x7fffffc")] {
            let linked = AArch64::link(word.to_le_bytes(), START + 4, target);
            assert_eq!(AArch64::disassemble(&linked)[0].text, format!("{name} {text}"));
        }
    }
}

const OPEN: &str = "stp x29, x30, [sp, -16]!; mov x29, sp";
const CLOSE: &str = "mov sp, x29; ldp x29, x30, [sp], 16";

#[test]
fn frames_and_calls() {
    let mut checker = checker();
    checker.set_frame_size(0x1_0010);
    let pattern = format!(
        "{OPEN}; sub x17, sp, 16, lsl 12; sub x17, x17, 16; ldr x16, [x28]; cmp x17, x16; b.lo 40;
         sub sp, sp, 16, lsl 12; sub sp, sp, 16 | mov w17, 16; movk w17, 1, lsl 16; bl <poll>; b 28"
    );
    checker.check("", AArch64::prologue, &pattern);
    checker.set_frame_size(32);
    let pattern = format!(
        "{OPEN}; sub sp, sp, 32; ldr x16, [x28]; cmp sp, x16; b.lo 28 | mov w17, 0; bl <poll>; b 24"
    );
    checker.check("", AArch64::prologue, &pattern);
    checker.check("", |it| AArch64::epilogue(it, true), &format!("{CLOSE}; ret"));
    let any = Callee::Register(regalloc2::VReg::invalid());
    let callees = [
        (Callee::Address(8), "bl <function>", "b <function>"),
        (Callee::Itself, "bl 0", "b 0"),
        (any, "blr x15", "br x15"),
        (
            Callee::Lazy(7),
            "bl 8 | mov w17, 7; b <resolve>",
            "b 16 | adr x17, 16; sub x15, x17, 4; mov w17, 7; b <resolve_tail>",
        ),
    ];
    for (callee, call, jump) in callees {
        checker.check(
            "",
            |it| it.call(&Step::Call { callee, site: SITE, preserves: false }, None),
            call,
        );
        checker.check("", |it| it.tail_call(callee), &format!("{CLOSE}; {jump}"));
    }
    let native = Step::Native { function: 9, data: 5, site: Some(SITE), preserves: true };
    let pattern =
        "sub sp, sp, 448; bl <save>; mov x0, x28; mov w1, 5; add x2, sp, 448; mov w17, 9; blr x17;
                   tbz w0, 0, 44; bl <restore>; add sp, sp, 448 | bl <unwind>; brk 1";
    checker.check("", |it| it.call(&native, None), pattern);
    let landing =
        |it: &mut Emitter| it.emit_slow_path(SlowPath::LandingPad { handler: it.labels[0] });
    checker.check("", landing, "sub sp, x29, 32; b 0");
}

#[test]
fn slow_paths() {
    let mut checker = checker();
    let run = std::mem::offset_of!(Context, runs) + 31 * 16;
    let pattern = format!(
        "ldr %x0, [x28, {run}]; add x17, %x0, 512; ldr x16, [x28, {}]; cmp x17, x16; b.hi 36;
         str x17, [x28, {run}]; mov w17, 7; str x17, [%x0] | mov w17, 31; bl <refill>; b 0",
        run + 8
    );
    checker.op("i", Op::Allocate { to: TO, class: 31, size: 512, header: 7, site: SITE }, &pattern);
    let pattern = "ldrb w17, [%x0, 4]; cbnz w17, 12 | mov x17, %x0; bl <remember>; b 8";
    checker.op("i", Op::WriteBarrier { object: TO }, pattern);
    let arguments = [Word::Value(TO), Word::Value(A), Word::Value(B), Word::Constant(3)].into();
    let trap = Trap { function: 9, data: 5, arguments, site: SITE };
    let pattern =
        "sub sp, sp, 32; str %x0, [sp]; str %d1, [sp, 8]; ldur x17, [x29, -8]; str x17, [sp, 16];
                   mov w17, 3; str x17, [sp, 24]; mov w1, 5; mov w17, 9; bl <trap>";
    checker.check(
        "ifs",
        |it| it.emit_slow_path(SlowPath::Trap { trap: &trap, places: it.places }),
        pattern,
    );
}

#[test]
fn stubs() {
    let mut checker = checker();
    let kept = |verb| {
        let pairs = [
            "x19, x20", "x21, x22", "x23, x24", "x25, x26", "x27, x28", "d8, d9", "d10, d11",
            "d12, d13", "d14, d15",
        ];
        let pairs =
            pairs.iter().zip(0..).map(|(pair, at)| format!("{verb} {pair}, [sp, {}]", 16 * at));
        pairs.collect::<Vec<_>>().join("; ").replace(", 0]", "]")
    };
    let pattern = format!(
        "{OPEN}; sub sp, sp, 144; {}; mov x28, x0; mov x0, x2; blr x1; mov w1, 1; {}; {CLOSE}; ret;
         sub sp, x29, 144; mov w1, 0; b 64",
        kept("stp"),
        kept("ldp")
    );
    checker.stub(|it| it.enter, &pattern);
    checker.stub(|it| it.switch, &format!("{OPEN}; mov sp, x2; blr x1; {CLOSE}; ret"));
    let hook = "ldr x16, [x28, _]; blr x16";
    checker.stub(|it| it.trap, "mov x0, x28; mov x2, sp; mov x19, x30; blr x17; mov x30, x19");
    checker.stub(
        |it| it.unwind,
        &format!("mov x0, x28; mov x1, x29; mov x2, x30; {hook}; mov x29, x0; br x1"),
    );
    let all = |verb| {
        let names = INTEGERS
            .map(|it| format!("x{it}"))
            .into_iter()
            .chain(FLOATS.map(|it| format!("d{it}")));
        let moves = names.zip(0..).map(|(name, at)| format!("{verb} {name}, [sp, {}]; ", 8 * at));
        moves.collect::<String>().replace(", 0]", "]") + "ret"
    };
    checker.stub(|it| it.save, &all("str"));
    let finish = format!("mov w17, w0; bl <restore>; {CLOSE}; tbz w17, 0, <unwind>; ret");
    checker.stub(|it| it.restore, &format!("{}; {finish}", all("ldr")));
    let open = format!("{OPEN}; sub sp, sp, 448; bl <save>; mov x0, x28");
    checker.stub(|it| it.poll, &format!("{open}; add x1, x29, 16; sub x1, x1, x17; {hook}; b _"));
    checker.stub(|it| it.refill, &format!("{open}; mov x1, x17; {hook}; b _"));
    checker.stub(|it| it.remember, &format!("{open}; mov x1, x17; {hook}; mov w0, 1; b _"));
    let pattern = format!(
        "mov x15, x30; {open}; mov x1, x17; mov x2, x15; {hook}; mov x17, x0; bl <restore>; {CLOSE};
         cbz x17, <unwind>; br x17"
    );
    checker.stub(|it| it.resolve, &pattern);
}
