//! Selects and emits atomic operations.
//!
//! An update both acquires and releases, whatever its ordering. Without the instructions of
//! ARMv8.1 it is a loop of an exclusive load and store, between which nothing may touch memory.

use dynasmrt::{DynasmApi, DynasmLabelApi};

use super::AArch64;
use super::abi::{FAR, SCRATCH};
use super::assembler::{Assembler, Flag, Label, a64};
use super::op::Op;
use crate::machine::ir::*;
use crate::machine::select::Selector;

impl Selector<'_, AArch64> {
    pub(super) fn atomic(&mut self, inst: &Inst) {
        let at = |base| Address::of(Base::Reg(base), 0);
        let op = match *inst {
            Inst::AtomicLoad { atomic: Atomic { scalar, ordering, address }, to } => {
                if ordering == Ordering::Relaxed {
                    return self.select(&Inst::Load { scalar, to, address: at(address) });
                }
                Op::LoadAcquire { scalar, address: self.read(address), to: self.write(to) }
            }
            Inst::AtomicStore { atomic: Atomic { scalar, ordering, address }, from } => {
                if ordering == Ordering::Relaxed {
                    let from = Source::Reg(from);
                    return self.select(&Inst::Store { scalar, from, address: at(address) });
                }
                Op::StoreRelease { scalar, address: self.read(address), from: self.read(from) }
            }
            Inst::AtomicUpdate { op, atomic: Atomic { scalar, address, .. }, to, value } => {
                let (address, value) = (self.read(address), self.read(value));
                Op::AtomicUpdate { op, scalar, address, value, to: self.write_early(to) }
            }
            Inst::CompareAndSwap {
                atomic: Atomic { scalar, address, .. },
                to,
                expected,
                replacement,
            } => {
                let [address, expected, replacement] =
                    [address, expected, replacement].map(|it| self.read(it));
                Op::CompareAndSwap {
                    scalar,
                    address,
                    expected,
                    replacement,
                    to: self.write_early(to),
                }
            }
            Inst::Fence { ordering } => Op::Fence { ordering },
            _ => unreachable!("the instruction is atomic"),
        };
        self.push(op);
    }
}

/// Assembles one of three mnemonics on the memory at a register, by the size of a scalar.
macro_rules! on_memory {
    ($asm:expr, $scalar:expr; $byte:ident $half:ident $word:ident $([$($first:tt)*])?
     $(R($register:expr)),+; $address:expr) => {
        match $scalar {
            Scalar::I8 => a64!($asm; $byte $($($first)*)? $(W($register)),+, [XSP($address)]),
            Scalar::I16 => a64!($asm; $half $($($first)*)? $(W($register)),+, [XSP($address)]),
            Scalar::I32 => a64!($asm; $word $($($first)*)? $(W($register)),+, [XSP($address)]),
            _ => a64!($asm; $word $($($first)*)? $(X($register)),+, [XSP($address)]),
        }
    };
}

impl Assembler {
    pub fn load_acquire(&mut self, scalar: Scalar, [to, address]: [u8; 2]) {
        on_memory!(self, scalar; ldarb ldarh ldar R(to); address);
    }

    pub fn store_release(&mut self, scalar: Scalar, [from, address]: [u8; 2]) {
        on_memory!(self, scalar; stlrb stlrh stlr R(from); address);
    }

    pub fn fence(&mut self, ordering: Ordering) {
        match ordering {
            Ordering::Relaxed => {}
            Ordering::Acquire => a64!(self; dmb ishld),
            _ => a64!(self; dmb ish),
        }
    }

    /// With the instructions of ARMv8.1.
    pub fn atomic_update(&mut self, op: AtomicOp, scalar: Scalar, [to, address, value]: [u8; 3]) {
        macro_rules! form {
            ($($mnemonic:ident)*, $value:expr) => {
                on_memory!(self, scalar; $($mnemonic)* R($value), R(to); address)
            };
        }
        match op {
            AtomicOp::Exchange => form!(swpalb swpalh swpal, value),
            AtomicOp::Add => form!(ldaddalb ldaddalh ldaddal, value),
            AtomicOp::Sub => {
                a64!(self; neg X(SCRATCH), X(value));
                form!(ldaddalb ldaddalh ldaddal, SCRATCH);
            }
            AtomicOp::And => {
                a64!(self; mvn X(SCRATCH), X(value));
                form!(ldclralb ldclralh ldclral, SCRATCH);
            }
            AtomicOp::Nand => self.exclusive_update(op, scalar, [to, address, value]),
            AtomicOp::Or => form!(ldsetalb ldsetalh ldsetal, value),
            AtomicOp::Xor => form!(ldeoralb ldeoralh ldeoral, value),
            AtomicOp::Max => form!(ldsmaxalb ldsmaxalh ldsmaxal, value),
            AtomicOp::Min => form!(ldsminalb ldsminalh ldsminal, value),
            AtomicOp::UnsignedMax => form!(ldumaxalb ldumaxalh ldumaxal, value),
            AtomicOp::UnsignedMin => form!(lduminalb lduminalh lduminal, value),
        }
    }

    /// With the instructions of ARMv8.1.
    pub fn compare_and_swap(&mut self, scalar: Scalar, [to, address, expected, new]: [u8; 4]) {
        a64!(self; mov X(to), X(expected));
        on_memory!(self, scalar; casalb casalh casal R(to), R(new); address);
    }

    pub fn exclusive_update(
        &mut self,
        op: AtomicOp,
        scalar: Scalar,
        [to, address, value]: [u8; 3],
    ) {
        let retry = self.load_exclusive(scalar, to, address);
        let mut keep_old_if = |flag, extend: fn(Scalar) -> UnaryOp| {
            self.unary(extend(scalar), Width::W64, [FAR, to]);
            self.unary(extend(scalar), Width::W64, [SCRATCH, value]);
            a64!(self; cmp X(FAR), X(SCRATCH));
            self.choose(flag, SCRATCH, FAR, SCRATCH);
        };
        match op {
            AtomicOp::Max => keep_old_if(Flag::Greater, UnaryOp::SignExtend),
            AtomicOp::Min => keep_old_if(Flag::Less, UnaryOp::SignExtend),
            AtomicOp::UnsignedMax => keep_old_if(Flag::Higher, UnaryOp::ZeroExtend),
            AtomicOp::UnsignedMin => keep_old_if(Flag::Lower, UnaryOp::ZeroExtend),
            AtomicOp::Exchange => a64!(self; mov X(SCRATCH), X(value)),
            AtomicOp::Add => a64!(self; add X(SCRATCH), X(to), X(value)),
            AtomicOp::Sub => a64!(self; sub X(SCRATCH), X(to), X(value)),
            AtomicOp::And => a64!(self; and X(SCRATCH), X(to), X(value)),
            AtomicOp::Nand => {
                a64!(self; and X(SCRATCH), X(to), X(value); mvn X(SCRATCH), X(SCRATCH))
            }
            AtomicOp::Or => a64!(self; orr X(SCRATCH), X(to), X(value)),
            AtomicOp::Xor => a64!(self; eor X(SCRATCH), X(to), X(value)),
        }
        self.store_exclusive(scalar, SCRATCH, address, retry);
    }

    pub fn exclusive_swap(&mut self, scalar: Scalar, [to, address, expected, new]: [u8; 4]) {
        self.unary(UnaryOp::ZeroExtend(scalar), Width::W64, [SCRATCH, expected]);
        let (retry, differs) = (self.load_exclusive(scalar, to, address), self.label());
        a64!(self; cmp X(to), X(SCRATCH); b.ne =>differs);
        self.store_exclusive(scalar, new, address, retry);
        self.bind(differs);
    }

    /// Gives the place to try again from.
    fn load_exclusive(&mut self, scalar: Scalar, to: u8, address: u8) -> Label {
        let retry = self.here();
        on_memory!(self, scalar; ldaxrb ldaxrh ldaxr R(to); address);
        retry
    }

    fn store_exclusive(&mut self, scalar: Scalar, from: u8, address: u8, retry: Label) {
        on_memory!(self, scalar; stlxrb stlxrh stlxr [W(FAR),] R(from); address);
        a64!(self; cbnz W(FAR), =>retry);
    }
}
