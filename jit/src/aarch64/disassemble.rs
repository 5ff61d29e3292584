//! Code as text, by a decoder that shares nothing with the assembler.

use regalloc2::{PReg, RegClass};
use yaxpeax_arch::{Decoder, U8Reader};
use yaxpeax_arm::armv8::a64::{InstDecoder, Operand};

use crate::machine::target::Decoded;

pub fn register_name(register: PReg) -> String {
    format!("{}{}", if register.class() == RegClass::Int { 'x' } else { 'd' }, register.hw_enc())
}

pub fn decode(bytes: &[u8]) -> Vec<Decoded> {
    let decode = |(word, start): (&[u8; 4], usize)| {
        let text = match InstDecoder::default().decode(&mut U8Reader::new(word)) {
            Ok(inst) => {
                inst.operands.iter().fold(inst.to_string(), |text, operand| match *operand {
                    Operand::PCOffset(distance) => {
                        match start.checked_add_signed(distance as isize) {
                            Some(target) if target < bytes.len() => {
                                text.replace(&operand.to_string(), &format!("{target:#x}"))
                            }
                            _ => text,
                        }
                    }
                    _ => text,
                })
            }
            Err(_) => format!(".word {:#x}", u32::from_le_bytes(*word)),
        };
        Decoded { bytes: start..start + 4, text }
    };
    bytes.as_chunks().0.iter().zip((0..).step_by(4)).map(decode).collect()
}
