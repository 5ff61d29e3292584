//! Code as text, by a decoder that shares nothing with the assembler.

use regalloc2::{PReg, RegClass};
use yaxpeax_arch::LengthedInstruction;
use yaxpeax_x86::amd64::{InstDecoder, Instruction, Operand, RegSpec};

use crate::machine::target::Decoded;

pub fn register_name(register: PReg) -> String {
    let spec = if register.class() == RegClass::Int { RegSpec::q } else { RegSpec::xmm };
    spec(register.hw_enc() as u8).name().into()
}

pub fn decode(bytes: &[u8]) -> Vec<Decoded> {
    let decoder = InstDecoder::default();
    let mut insts = Vec::new();
    let mut offset = 0;
    while offset < bytes.len() {
        let start = offset;
        let text = match decoder.decode_slice(&bytes[offset..]) {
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
        insts.push(Decoded { bytes: start..offset, text });
    }
    insts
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
