//! The forms that the assembler chooses among, over all registers and addresses.

use yaxpeax_arch::LengthedInstruction;
use yaxpeax_x86::amd64::{InstDecoder, Operand, RegSpec};

use crate::machine::ir::Scalar::{self, *};
use crate::machine::ir::{FloatBinaryOp, Width};
use crate::x64::abi::RSP;
use crate::x64::assembler::{Assembler, Flag, Memory, Place};
use crate::x64::disassemble::decode;
use crate::x64::op::Arithmetic::{self, *};

const WIDTHS: [(Width, Scalar, Scalar); 2] = [(Width::W32, I32, F32), (Width::W64, I64, F64)];
const ARITHMETIC: [Arithmetic; 7] = [Add, Sub, And, Or, Xor, Cmp, Imul];
const IMMEDIATES: [i32; 7] = [0, 127, 128, -128, -129, i32::MAX, i32::MIN];

fn register(scalar: Scalar, number: u8) -> String {
    let spec = match scalar {
        I8 => RegSpec::rb,
        I16 => RegSpec::w,
        I32 => RegSpec::d,
        I64 => RegSpec::q,
        F32 | F64 => RegSpec::xmm,
    };
    spec(number).name().into()
}

fn address(base: RegSpec, index: Option<(RegSpec, u8)>, offset: i32) -> String {
    format!("[{base} {:?} {offset}]", index.map(|(index, scale)| (index.name(), scale)))
}

fn memory(at: Memory) -> String {
    let index = (at.index != RSP).then(|| (RegSpec::q(at.index), 1 << at.shift));
    address(RegSpec::q(at.base), index, at.offset)
}

fn place(scalar: Scalar, at: Place) -> String {
    match at {
        Place::Register(number) => register(scalar, number),
        Place::Memory(at) => format!("{}{}", scalar.size(), memory(at)),
        Place::Pool(_) => unreachable!(),
    }
}

/// Every base and every index, and every scale with every size of displacement.
fn memories() -> Vec<Memory> {
    let mut all = Vec::new();
    for (base, offset) in (0..16).flat_map(|base| IMMEDIATES.map(|offset| (base, offset))) {
        all.push(Memory::at(base, offset));
        all.extend((0..4).map(|shift| Memory {
            base,
            index: (base + 3 * shift) % 16,
            shift,
            offset,
        }));
    }
    all.retain(|memory| memory.index != RSP || memory.shift == 0);
    all
}

/// Each place, with registers that go round at another pace.
fn places() -> Vec<(u8, Place)> {
    let registers = (0..=255).map(|pair| (pair / 16, Place::Register(pair % 16)));
    registers.chain((0..16).cycle().zip(memories().into_iter().map(Place::Memory))).collect()
}

#[track_caller]
fn check(emit: impl FnOnce(&mut Assembler), mnemonic: &str, expected: &[String]) {
    let mut asm = Assembler::new(16);
    emit(&mut asm);
    let (bytes, _) = asm.finish().unwrap();
    let inst = InstDecoder::default().decode_slice(&bytes).unwrap();
    let size = inst.mem_size().and_then(|size| size.bytes_size());
    let size = size.filter(|_| mnemonic != "lea").map_or(String::new(), |size| size.to_string());
    let at = |base, index, offset| format!("{size}{}", address(base, index, offset));
    let operands = (0..inst.operand_count()).map(|position| match inst.operand(position) {
        Operand::Register { reg } => reg.name().into(),
        Operand::MemDeref { base } => at(base, None, 0),
        Operand::Disp { base, disp } => at(base, None, disp),
        Operand::MemBaseIndexScale { base, index, scale } => at(base, Some((index, scale)), 0),
        Operand::MemBaseIndexScaleDisp { base, index, scale, disp } => {
            at(base, Some((index, scale)), disp)
        }
        Operand::ImmediateI8 { imm } => imm.to_string(),
        Operand::ImmediateI16 { imm } => imm.to_string(),
        Operand::ImmediateI32 { imm } => imm.to_string(),
        Operand::ImmediateI64 { imm } => imm.to_string(),
        other => format!("{other:?}"),
    });
    let found = (inst.opcode().to_string(), operands.collect(), inst.len().to_const() as usize);
    assert_eq!(found, (mnemonic.to_lowercase(), expected.to_vec(), bytes.len()));
}

#[test]
fn integer_arithmetic() {
    for ((width, scalar, _), op) in WIDTHS.into_iter().flat_map(|w| ARITHMETIC.map(|op| (w, op))) {
        let mnemonic = format!("{op:?}");
        for (to, b) in places() {
            let operands = [register(scalar, to), place(scalar, b)];
            check(|asm| asm.arithmetic(op, width, to, b), &mnemonic, &operands);
        }
        for (to, b) in (0..16).flat_map(|to| IMMEDIATES.map(|b| (to, b))) {
            let operands = [register(scalar, to), register(scalar, to), b.to_string()];
            let operands = &operands[usize::from(op != Imul)..];
            check(|asm| asm.arithmetic_immediate(op, width, to, b), &mnemonic, operands);
        }
    }
}

#[test]
fn float_arithmetic() {
    use FloatBinaryOp::*;
    for ((width, _, scalar), suffix) in WIDTHS.into_iter().zip(["ss", "sd"]) {
        for ((to, b), a) in places().into_iter().zip((0..16).chain([5]).cycle()) {
            let two = [register(scalar, to), place(scalar, b)];
            let three = [register(scalar, to), register(scalar, a), place(scalar, b)];
            check(|asm| asm.float_compare(width, to, b), &format!("ucomi{suffix}"), &two);
            for op in [Add, Sub, Mul, Div] {
                let mnemonic = format!("{op:?}{suffix}");
                check(|asm| asm.float_binary(op, width, to, None, b), &mnemonic, &two);
                check(
                    |asm| asm.float_binary(op, width, to, Some(a), b),
                    &format!("v{mnemonic}"),
                    &three,
                );
            }
        }
    }
}

#[test]
fn loads_and_stores() {
    let forms =
        [(I8, "mov"), (I16, "mov"), (I32, "mov"), (I64, "mov"), (F32, "movss"), (F64, "movsd")];
    for (scalar, mnemonic) in forms {
        for (value, at) in places() {
            let (load, whole) = match (scalar, at) {
                (I8 | I16, _) => ("movzx", I32),
                (F32 | F64, Place::Register(_)) => ("movaps", scalar),
                _ => (mnemonic, scalar),
            };
            check(
                |asm| asm.load(scalar, value, at),
                load,
                &[register(whole, value), place(scalar, at)],
            );
            if matches!(scalar, I8 | I32 | I64) {
                check(
                    |asm| asm.compare_immediate(scalar, at, 9),
                    "cmp",
                    &[place(scalar, at), "9".into()],
                );
            }
            let Place::Memory(to) = at else { continue };
            check(
                |asm| asm.store(scalar, to, value),
                mnemonic,
                &[place(scalar, at), register(scalar, value)],
            );
            check(
                |asm| asm.store_immediate(scalar, to, 9),
                "mov",
                &[place(scalar, at), "9".into()],
            );
            for (width, scalar, _) in WIDTHS {
                check(
                    |asm| asm.lea(width, value, to),
                    "lea",
                    &[register(scalar, value), memory(to)],
                );
            }
        }
    }
}

#[test]
fn constants() {
    for to in 0..16 {
        let [narrow, wide] = [I32, I64].map(|scalar| register(scalar, to));
        check(|asm| asm.constant(to, 0), "xor", &[narrow.clone(), narrow.clone()]);
        check(|asm| asm.constant(to, u32::MAX.into()), "mov", &[narrow, "-1".into()]);
        for value in [-1, i32::MIN.into(), 1 << 32, i64::MIN] {
            check(|asm| asm.constant(to, value as u64), "mov", &[wide.clone(), value.to_string()]);
        }
    }
}

#[test]
fn conditions_and_the_reach_of_short_jumps() {
    use Flag::*;
    let flags = [
        (Equal, "z", "nz"),
        (Less, "l", "ge"),
        (Greater, "g", "le"),
        (Below, "b", "nb"),
        (Above, "a", "na"),
        (Parity, "p", "np"),
    ];
    for (flag, name) in flags.into_iter().flat_map(|(f, is, not)| [(f, is), (f.opposite(), not)]) {
        for (to, from) in (0..16).zip((0..16).rev()) {
            let operands = [register(I64, to), register(I64, from)];
            check(|asm| asm.move_if(flag, to, from), &format!("cmov{name}"), &operands);
            let set = match name {
                "nb" => "ae",
                "na" => "be",
                _ => name,
            };
            check(|asm| asm.set_if(flag, to), &format!("set{set}"), &[register(I8, to)]);
        }
        for (distance, length) in [(126, 2), (127, 6)] {
            let mut asm = Assembler::new(16);
            let top = asm.here();
            asm.buffer.extend(vec![0x90u8; distance]);
            asm.jump_if(flag, top);
            let (bytes, _) = asm.finish().unwrap();
            assert_eq!(bytes.len(), distance + length);
            assert!(decode(&bytes).last().unwrap().text == format!("j{name} 0x0"));
        }
    }
}

#[test]
fn padding_does_nothing() {
    for start in 1..32 {
        let mut asm = Assembler::new(32);
        asm.buffer.extend(vec![0x90u8; start]);
        asm.align(32);
        let (bytes, _) = asm.finish().unwrap();
        assert_eq!(bytes.len(), 32);
        assert!(decode(&bytes).iter().all(|inst| inst.text.starts_with("nop")));
    }
}
