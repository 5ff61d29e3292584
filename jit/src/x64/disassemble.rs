//! Code as text, by a decoder that shares nothing with the assembler.

use std::fmt::Write;

use yaxpeax_arch::LengthedInstruction;
use yaxpeax_x86::amd64::{InstDecoder, Instruction, Operand};

/// One instruction a line, after its offset. A jump within the code shows its target's offset.
pub fn listing(bytes: &[u8]) -> String {
    let decoder = InstDecoder::default();
    let mut text = String::new();
    let mut offset = 0;
    while offset < bytes.len() {
        let start = offset;
        let line = match decoder.decode_slice(&bytes[offset..]) {
            Ok(inst) => {
                offset += inst.len().to_const() as usize;
                match distance(&inst).and_then(|distance| offset.checked_add_signed(distance)) {
                    Some(target) if target < bytes.len() => {
                        format!("{} {target:#x}", inst.opcode())
                    }
                    _ => inst.to_string(),
                }
            }
            Err(_) => {
                offset += 1;
                format!("db {:#x}", bytes[start])
            }
        };
        writeln!(text, "{start:5x}:  {line}").expect("a string takes any text");
    }
    text
}

/// How far a direct jump or call goes.
fn distance(inst: &Instruction) -> Option<isize> {
    let mnemonic = inst.opcode().to_string();
    if !mnemonic.starts_with('j') && mnemonic != "call" {
        return None;
    }
    match inst.operand(0) {
        Operand::ImmediateI8 { imm } => Some(imm.into()),
        Operand::ImmediateI32 { imm } => Some(imm as isize),
        _ => None,
    }
}
