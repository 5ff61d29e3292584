//! Selects and emits atomic operations.
//!
//! Every load acquires and every store releases, and a locked instruction is a full fence. That
//! costs far more than the moves into fixed registers.

use dynasmrt::DynasmApi;

use super::X64;
use super::abi::{RAX, RCX, RDX, RSI, integer};
use super::assembler::{Assembler, Flag, Memory, Place, x64};
use super::op::Op;
use crate::machine::ir::*;
use crate::machine::select::Selector;

impl Selector<'_, X64> {
    pub(super) fn atomic(&mut self, inst: &Inst) {
        let at = |base| Address::of(Base::Reg(base), 0);
        match *inst {
            Inst::AtomicLoad { atomic: Atomic { scalar, address, .. }, to } => {
                self.select(&Inst::Load { scalar, to, address: at(address) });
            }
            Inst::AtomicStore { atomic: Atomic { scalar, ordering, address }, from } => {
                self.select(&Inst::Store { scalar, from: Source::Reg(from), address: at(address) });
                self.atomic(&Inst::Fence { ordering });
            }
            Inst::AtomicUpdate { op, atomic: Atomic { scalar, address, .. }, to, value } => {
                self.read_from(address, integer(RSI));
                self.read_from(value, integer(RCX));
                self.write_to(to, integer(RAX));
                self.push_clobbering(Op::AtomicUpdate { op, scalar }, integer(RDX));
            }
            Inst::CompareAndSwap { atomic, to, expected, replacement } => {
                self.read_from(atomic.address, integer(RSI));
                self.read_from(replacement, integer(RCX));
                self.read_from(expected, integer(RAX));
                self.write_to(to, integer(RAX));
                self.push(Op::CompareAndSwap { scalar: atomic.scalar });
            }
            Inst::Fence { ordering: Ordering::Sequential } => self.push(Op::Fence),
            _ => {}
        }
    }
}

/// Assembles an instruction on `[rsi]` and a register, at the size of a scalar.
macro_rules! on_memory {
    ($asm:expr, $scalar:expr; $($mnemonic:ident)+, $register:expr) => {
        match $scalar {
            Scalar::I8 => x64!($asm; $($mnemonic)+ BYTE [rsi], Rb($register)),
            Scalar::I16 => x64!($asm; $($mnemonic)+ WORD [rsi], Rw($register)),
            Scalar::I32 => x64!($asm; $($mnemonic)+ DWORD [rsi], Rd($register)),
            _ => x64!($asm; $($mnemonic)+ QWORD [rsi], Rq($register)),
        }
    };
}

impl Assembler {
    pub fn atomic_update(&mut self, op: AtomicOp, scalar: Scalar) {
        if matches!(op, AtomicOp::Exchange | AtomicOp::Add | AtomicOp::Sub) {
            x64!(self; mov rax, rcx);
            if op == AtomicOp::Sub {
                x64!(self; neg rax);
            }
            match op {
                AtomicOp::Exchange => on_memory!(self, scalar; xchg, RAX),
                _ => on_memory!(self, scalar; lock xadd, RAX),
            }
            return self.clear_above_result(scalar);
        }
        self.load(scalar, RAX, Place::Memory(Memory::at(RSI, 0)));
        let retry = self.here();
        x64!(self; mov rdx, rcx);
        match op {
            AtomicOp::And => x64!(self; and rdx, rax),
            AtomicOp::Nand => x64!(self; and rdx, rax; not rdx),
            AtomicOp::Or => x64!(self; or rdx, rax),
            AtomicOp::Xor => x64!(self; xor rdx, rax),
            AtomicOp::Max => self.keep_old_if(Flag::Greater, scalar),
            AtomicOp::Min => self.keep_old_if(Flag::Less, scalar),
            AtomicOp::UnsignedMax => self.keep_old_if(Flag::Above, scalar),
            _ => self.keep_old_if(Flag::Below, scalar),
        }
        on_memory!(self, scalar; lock cmpxchg, RDX);
        self.jump_if(Flag::NotEqual, retry);
    }

    pub fn compare_and_swap(&mut self, scalar: Scalar) {
        on_memory!(self, scalar; lock cmpxchg, RCX);
        self.clear_above_result(scalar);
    }

    /// This is quicker than `mfence`.
    pub fn fence(&mut self) {
        x64!(self; lock or DWORD [rsp], BYTE 0);
    }

    fn keep_old_if(&mut self, flag: Flag, scalar: Scalar) {
        match scalar {
            Scalar::I8 => x64!(self; cmp al, cl),
            Scalar::I16 => x64!(self; cmp ax, cx),
            Scalar::I32 => x64!(self; cmp eax, ecx),
            _ => x64!(self; cmp rax, rcx),
        }
        self.move_if(flag, RDX, RAX);
    }

    fn clear_above_result(&mut self, scalar: Scalar) {
        if scalar != Scalar::I64 {
            self.load(scalar, RAX, Place::Register(RAX));
        }
    }
}
