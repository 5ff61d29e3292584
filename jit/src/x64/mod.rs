//! The x86-64 back end. It needs SSE4.1 and POPCNT, and uses AVX2, FMA and BMI where they exist.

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
    avx: bool,
    /// AVX2 and FMA.
    avx2: bool,
    /// BMI1, BMI2 and LZCNT.
    bit_manipulation: bool,
}

impl Features {
    #[cfg(target_arch = "x86_64")]
    fn of_host() -> Result<Features, &'static str> {
        use std::is_x86_feature_detected as has;

        if !(has!("sse4.1") && has!("popcnt")) {
            return Err("Philia needs a processor with SSE4.1 and POPCNT");
        }
        let bit_manipulation = has!("bmi1") && has!("bmi2") && has!("lzcnt");
        Ok(Features { avx: has!("avx"), avx2: has!("avx2") && has!("fma"), bit_manipulation })
    }

    #[cfg(not(target_arch = "x86_64"))]
    fn of_host() -> Result<Features, &'static str> {
        Err("Philia has no back end for this kind of processor: it runs on x86-64 and AArch64")
    }
}

pub struct X64 {
    features: Features,
    registers: MachineEnv,
}

impl X64 {
    pub fn new(features: Features) -> X64 {
        X64 { features, registers: abi::registers() }
    }

    /// For a processor with every extension.
    pub fn recent() -> X64 {
        X64::new(Features { avx: true, avx2: true, bit_manipulation: true })
    }
}

impl Target for X64 {
    type Op = op::Op;
    type Compare = op::Compare;

    /// A call reaches 2 GB, but a process may hold many engines.
    const CALL_RANGE: usize = 256 << 20;
    const CONVENTION: Convention = abi::CONVENTION;

    fn host() -> io::Result<X64> {
        let features = Features::of_host();
        features.map(X64::new).map_err(|why| io::Error::new(io::ErrorKind::Unsupported, why))
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities {
            fused_multiply_add: self.features.avx2,
            vectors: self.features.avx2.then_some(vectors::AVX2),
        }
    }

    fn registers(&self) -> &MachineEnv {
        &self.registers
    }

    fn register_name(register: PReg) -> String {
        disassemble::register_name(register)
    }

    fn may_fold(selector: &Selector<X64>, inst: &Inst) -> bool {
        selector.may_fold(inst)
    }

    fn select(selector: &mut Selector<X64>, inst: &Inst) {
        selector.select(inst);
    }

    fn select_compare(selector: &mut Selector<X64>, condition: Condition) -> op::Compare {
        selector.compare(condition)
    }

    fn stubs(&self, address: usize) -> (Vec<u8>, Stubs) {
        stubs::assemble(address)
    }

    fn link(_: [u8; 4], end: usize, target: usize) -> [u8; 4] {
        let distance = i32::try_from(target.wrapping_sub(end) as isize);
        distance.expect("a callee lies in the same code memory").to_le_bytes()
    }

    fn disassemble(bytes: &[u8]) -> Vec<Decoded> {
        disassemble::decode(bytes)
    }
}
