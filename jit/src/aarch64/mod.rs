//! The AArch64 back end. It needs ARMv8.0, and uses the atomic instructions of 8.1 where they exist.

#![allow(clippy::useless_conversion, reason = "dynasm converts each register that it is given")]

mod abi;
mod assembler;
mod atomics;
mod calls;
mod compare;
mod disassemble;
mod emit;
mod floats;
mod integers;
mod op;
mod select;
mod stubs;
#[cfg(test)]
mod tests;
mod vectors;

use std::io;

use regalloc2::{MachineEnv, PReg};

use crate::machine::ir::{Condition, Inst};
use crate::machine::select::Selector;
use crate::machine::target::{Capabilities, Convention, Decoded, Stubs, Target};

/// The optional extensions that code may use.
#[derive(Clone, Copy, Debug, Default)]
pub struct Features {
    /// The Large System Extensions.
    atomics: bool,
}

pub struct AArch64 {
    features: Features,
    registers: MachineEnv,
}

impl AArch64 {
    pub fn new(features: Features) -> AArch64 {
        AArch64 { features, registers: abi::registers() }
    }

    /// For a processor with every extension.
    pub fn recent() -> AArch64 {
        AArch64::new(Features { atomics: true })
    }
}

impl Target for AArch64 {
    type Op = op::Op;
    type Compare = op::Compare;

    /// The reach of `bl`.
    const CALL_RANGE: usize = 128 << 20;
    const CONVENTION: Convention = abi::CONVENTION;

    #[cfg(target_arch = "aarch64")]
    fn host() -> io::Result<AArch64> {
        Ok(AArch64::new(Features { atomics: std::arch::is_aarch64_feature_detected!("lse") }))
    }

    #[cfg(not(target_arch = "aarch64"))]
    fn host() -> io::Result<AArch64> {
        Err(io::ErrorKind::Unsupported.into())
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities { fused_multiply_add: true, vectors: Some(vectors::NEON) }
    }

    fn registers(&self) -> &MachineEnv {
        &self.registers
    }

    fn register_name(register: PReg) -> String {
        disassemble::register_name(register)
    }

    fn may_fold(selector: &Selector<AArch64>, inst: &Inst) -> bool {
        selector.may_fold(inst)
    }

    fn select(selector: &mut Selector<AArch64>, inst: &Inst) {
        selector.select(inst);
    }

    fn select_compare(selector: &mut Selector<AArch64>, condition: Condition) -> op::Compare {
        selector.compare(condition)
    }

    fn stubs(&self, address: usize) -> (Vec<u8>, Stubs) {
        stubs::assemble(address)
    }

    fn link(last: [u8; 4], end: usize, target: usize) -> [u8; 4] {
        const OFFSET: u32 = (1 << 26) - 1;
        let start = end - 4;
        assert!(start.abs_diff(target) < Self::CALL_RANGE, "a callee lies in the same code memory");
        let words = (target.wrapping_sub(start) >> 2) as u32;
        (u32::from_le_bytes(last) & !OFFSET | words & OFFSET).to_le_bytes()
    }

    fn disassemble(bytes: &[u8]) -> Vec<Decoded> {
        disassemble::decode(bytes)
    }
}
