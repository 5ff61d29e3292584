use Scalar::*;

use super::*;
use crate::aarch64::abi::SP;
use crate::machine::addressing::Origin;
use crate::machine::ir::{AtomicOp, Ordering};

fn at(index: Option<u8>, offset: i32) -> Location {
    Location { base: Origin::Value(A), index: index.map(|shift| (B, shift)), offset }
}

#[test]
fn loads_and_stores() {
    let mut checker = checker();
    let forms = [
        (I8, "b", 'w'),
        (I16, "h", 'w'),
        (I32, "", 'w'),
        (I64, "", 'x'),
        (F32, "", 's'),
        (F64, "", 'd'),
    ];
    for (scalar, suffix, letter) in forms {
        let (size, scale) = (scalar.size() as i32, scalar.size().ilog2() as u8);
        let (top, other) = (4095 * size, scale % 3 + 1);
        let scaled =
            if scale == 0 { "[%x1, %x2]".into() } else { format!("[%x1, %x2, lsl {scale}]") };
        let modes = [
            (at(None, 0), "".into(), "r", "[%x1]".into()),
            (at(None, top), "".into(), "r", format!("[%x1, {top}]")),
            (at(None, -256), "".into(), "ur", "[%x1, -256]".into()),
            (at(None, 255), "".into(), if size == 1 { "r" } else { "ur" }, "[%x1, 255]".into()),
            (at(None, top + size), format!("mov w16, {};", top + size), "r", "[%x1, x16]".into()),
            (at(None, -257), format!("mov x16, {};", -257i64 as u64), "r", "[%x1, x16]".into()),
            (at(Some(0), 0), "".into(), "r", "[%x1, %x2]".into()),
            (at(Some(scale), 0), "".into(), "r", scaled),
            (at(Some(other), 0), format!("add x16, %x1, %x2, lsl {other};"), "r", "[x16]".into()),
            (at(Some(3), -8), "add x16, %x1, %x2, lsl 3;".into(), "ur", "[x16, -8]".into()),
            (
                at(Some(2), 1 << 30),
                "mov w16, 0x40000000; add x16, x16, %x2, lsl 2;".into(),
                "r",
                "[%x1, x16]".into(),
            ),
            (
                Location { base: Origin::Fixed(SP), ..at(Some(2), 8) },
                "add x16, sp, %x2, lsl 2;".into(),
                "r",
                "[x16, 8]".into(),
            ),
        ];
        let places = if matches!(scalar, F32 | F64) { "fii" } else { "iii" };
        for (location, before, kind, address) in modes {
            let pattern =
                |verb, value: &str| format!("{before} {verb}{kind}{suffix} {value}, {address}");
            let (value, zero) = (format!("%{letter}0"), if size == 8 { "xzr" } else { "wzr" });
            checker.op(places, Op::Load { scalar, to: TO, location }, &pattern("ld", &value));
            checker.op(
                places,
                Op::Store { scalar, from: Some(TO), location },
                &pattern("st", &value),
            );
            checker.op(places, Op::Store { scalar, from: None, location }, &pattern("st", zero));
        }
    }
}

#[test]
fn addresses_and_copies() {
    let mut checker = checker();
    let forms = [
        (at(None, 0), "add %x0, %x1, 0"),
        (at(None, 4095), "add %x0, %x1, 4095"),
        (at(None, -0xff_ffff), "sub %x0, %x1, 4095, lsl 12; sub %x0, %x0, 4095"),
        (at(None, 1 << 24), "mov w16, 0x1000000; add %x0, %x1, x16"),
        (at(Some(3), 8), "add %x0, %x1, %x2, lsl 3; add %x0, %x0, 8"),
        (Location { base: Origin::Fixed(SP), ..at(None, 0) }, "mov %x0, sp"),
    ];
    for (location, pattern) in forms {
        checker.op("iii", Op::AddressOf { to: TO, location }, pattern);
    }
    checker.set_frame_size(1024);
    let copies = [
        ("ii", "mov %x0, %x1"),
        ("ff", "mov %v0.16b, %v1.16b"),
        ("is", "ldur %x0, [x29, -8]"),
        ("fS", "ldr %d0, [sp, 224]"),
        ("Si", "str %x1, [sp, 224]"),
        ("sf", "stur %d1, [x29, -8]"),
    ];
    for (places, pattern) in copies {
        checker.op(places, Op::Copy { to: TO, from: A }, pattern);
    }
}

#[test]
fn atomics() {
    use AtomicOp::*;
    let (mut recent, mut baseline) = (checker(), checker_for(AArch64::new(Features::default())));
    let sizes = [
        (I8, "b", ["sxtb", "uxtb"]),
        (I16, "h", ["sxth", "uxth"]),
        (I32, "", ["sxtw", "mov"]),
        (I64, "", ["mov", "mov"]),
    ];
    for (scalar, suffix, [signed, unsigned]) in sizes {
        let width = if scalar == I64 { Width::W64 } else { Width::W32 };
        let text = |pattern: &str| sized(width, &pattern.replace('?', suffix));
        let exclusive = |work: &str| {
            text(&format!("ldaxr? %R0, [%x1]; {work}; stlxr? w16, R17, [%x1]; cbnz w16, 0"))
        };
        let choose = |extend, to, flag| {
            format!(
                "{extend} {to}16, %R0; {extend} {to}17, %R2; cmp x16, x17; csel x17, x16, x17, {flag}"
            )
        };
        recent.op("ii", Op::LoadAcquire { scalar, to: TO, address: A }, &text("ldar? %R0, [%x1]"));
        recent.op(
            "ii",
            Op::StoreRelease { scalar, from: TO, address: A },
            &text("stlr? %R0, [%x1]"),
        );
        let nand = "and x17, %x0, %x2; mvn x17, x17";
        let forms = [
            (Exchange, "swpal? %R2", "mov x17, %x2".into()),
            (Add, "ldaddal? %R2", "add x17, %x0, %x2".into()),
            (Sub, "neg x17, %x2; ldaddal? R17", "sub x17, %x0, %x2".into()),
            (And, "mvn x17, %x2; ldclral? R17", "and x17, %x0, %x2".into()),
            (Nand, "", nand.into()),
            (Or, "ldsetal? %R2", "orr x17, %x0, %x2".into()),
            (Xor, "ldeoral? %R2", "eor x17, %x0, %x2".into()),
            (Max, "ldsmaxal? %R2", choose(signed, 'x', "gt")),
            (Min, "ldsminal? %R2", choose(signed, 'x', "lt")),
            (UnsignedMax, "ldumaxal? %R2", choose(unsigned, 'R', "hi")),
            (UnsignedMin, "lduminal? %R2", choose(unsigned, 'R', "lo")),
        ];
        for (op, direct, work) in forms {
            let update = Op::AtomicUpdate { op, scalar, to: TO, address: A, value: B };
            let direct =
                if op == Nand { exclusive(nand) } else { text(&format!("{direct}, %R0, [%x1]")) };
            recent.op("iii", update, &direct);
            baseline.op("iii", update, &exclusive(&work));
        }
        let swap = Op::CompareAndSwap { scalar, to: TO, address: A, expected: B, replacement: C };
        recent.op("iiii", swap, &text("mov %x0, %x2; casal? %R0, %R3, [%x1]"));
        let rest = "ldaxr? %R0, [%x1]; cmp %x0, x17; b.ne 24; stlxr? w16, %R3, [%x1]; cbnz w16, 4";
        baseline.op("iiii", swap, &text(&format!("{unsigned} R17, %R2; {rest}")));
    }
    recent.op("", Op::Fence { ordering: Ordering::Acquire }, "dmb ishld");
    recent.op("", Op::Fence { ordering: Ordering::Sequential }, "dmb ish");
}
