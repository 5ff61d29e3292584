//! The code that all functions share: the ways in from Rust, and the ways out to the hooks.

use std::mem::offset_of;

use dynasmrt::{DynasmApi, DynasmLabelApi};

use super::abi::{FLOATS, INTEGERS, RAX, RBP};
use super::assembler::{Assembler, Label, Memory, Place, x64};
use crate::machine::Context;
use crate::machine::ir::Scalar;
use crate::machine::target::Stubs;

const POLL: i32 = offset_of!(Context, hooks.poll) as i32;
const REFILL: i32 = offset_of!(Context, hooks.refill) as i32;
const REMEMBER: i32 = offset_of!(Context, hooks.remember) as i32;
const RESOLVE: i32 = offset_of!(Context, hooks.resolve) as i32;
const UNWIND: i32 = offset_of!(Context, hooks.unwind) as i32;

pub fn assemble(address: usize) -> (Vec<u8>, Stubs) {
    let mut asm = Assembler::new(2048);
    let [enter, enter_return, enter_landing_pad] = enter(&mut asm);
    let switch = switch(&mut asm);
    let unwind = unwind(&mut asm);
    let trap = trap(&mut asm, unwind);
    let [poll, refill, remember] = slow_paths(&mut asm, unwind);
    let resolve = resolve(&mut asm, unwind);
    let at = |label| address + asm.offset_of(label).expect("each stub binds its label");
    let stubs = Stubs {
        enter: at(enter),
        enter_return: at(enter_return),
        enter_landing_pad: at(enter_landing_pad),
        switch: at(switch),
        poll: at(poll),
        refill: at(refill),
        remember: at(remember),
        resolve: at(resolve),
        unwind: at(unwind),
        trap: at(trap),
    };
    (asm.finish().0, stubs)
}

/// Gives its entry, its return address and its landing pad.
fn enter(asm: &mut Assembler) -> [Label; 3] {
    let [entry, returned, landing_pad, leave] = [(); 4].map(|()| asm.label());
    x64!(asm
        ; =>entry
        ; push rbp
        ; mov rbp, rsp
        ; push rbx
        ; push r12
        ; push r13
        ; push r14
        ; push r15
        ; sub rsp, 8
        ; mov r15, rdi
        ; mov rdi, rdx
        ; call rsi
        ; =>returned
        ; mov rax, rdi
        ; mov edx, 1
        ; =>leave
        ; lea rsp, [rbp - 40]
        ; pop r15
        ; pop r14
        ; pop r13
        ; pop r12
        ; pop rbx
        ; pop rbp
        ; ret
        ; =>landing_pad
        ; xor edx, edx
        ; jmp BYTE =>leave
    );
    [entry, returned, landing_pad]
}

fn switch(asm: &mut Assembler) -> Label {
    let entry = asm.here();
    x64!(asm
        ; push rbp
        ; mov rbp, rsp
        ; mov rsp, rdx
        ; call rsi
        ; leave
        ; ret
    );
    entry
}

/// Unwinds from the return address on top of the stack, in the frame of `rbp`.
fn unwind(asm: &mut Assembler) -> Label {
    let entry = asm.here();
    x64!(asm
        ; mov rdi, r15
        ; mov rsi, rbp
        ; pop rdx
        ; and rsp, -16
        ; call QWORD [r15 + UNWIND]
        ; mov rbp, rax
        ; jmp rdx
    );
    entry
}

/// Calls the function in `rax`, with the data in `rsi` and the words above the return address.
fn trap(asm: &mut Assembler, unwind: Label) -> Label {
    let entry = asm.here();
    x64!(asm
        ; mov rdi, r15
        ; lea rdx, [rsp + 8]
        ; mov rbx, rsp
        ; and rsp, -16
        ; call rax
        ; mov rsp, rbx
        ; jmp =>unwind
    );
    entry
}

/// The stubs of `poll`, `refill` and `remember`. Each takes one word on the stack, and pops it.
fn slow_paths(asm: &mut Assembler, unwind: Label) -> [Label; 3] {
    let finish = asm.here();
    x64!(asm; test al, al);
    restore_registers(asm, None);
    x64!(asm; jz =>unwind; ret 8);

    // Its word says how far under the caller's stack pointer the frame will end.
    let poll = save_registers(asm);
    x64!(asm
        ; lea rsi, [rbp + 24]
        ; sub rsi, [rbp + 16]
        ; call QWORD [r15 + POLL]
        ; jmp =>finish
    );
    let refill = save_registers(asm);
    x64!(asm
        ; mov rsi, [rbp + 16]
        ; call QWORD [r15 + REFILL]
        ; jmp =>finish
    );
    // A barrier has no site to unwind from.
    let remember = save_registers(asm);
    x64!(asm
        ; mov rsi, [rbp + 16]
        ; call QWORD [r15 + REMEMBER]
        ; mov eax, 1
        ; jmp =>finish
    );
    [poll, refill, remember]
}

/// Is entered as the callee would be, with the token in `rax`.
fn resolve(asm: &mut Assembler, unwind: Label) -> Label {
    let entry = save_registers(asm);
    x64!(asm
        ; mov rsi, rax
        ; mov rdx, [rbp + 8]
        ; call QWORD [r15 + RESOLVE]
        ; test rax, rax
    );
    restore_registers(asm, Some(RAX));
    x64!(asm; jz =>unwind; jmp rax);
    entry
}

/// Each register that may hold a value, with its place in a stub's frame.
fn saved_registers() -> impl Iterator<Item = (Scalar, u8, Memory)> {
    let integers = INTEGERS.map(|register| (Scalar::I64, register));
    let floats = FLOATS.map(|register| (Scalar::F64, register));
    let registers = integers.into_iter().chain(floats).zip(1..);
    registers.map(|((scalar, register), word)| (scalar, register, Memory::at(RBP, -8 * word)))
}

/// Begins a stub: makes a frame, saves the registers in it, and passes the context first.
fn save_registers(asm: &mut Assembler) -> Label {
    let entry = asm.here();
    let size = 8 * (INTEGERS.len() + FLOATS.len()) as i32;
    x64!(asm; push rbp; mov rbp, rsp; sub rsp, size; and rsp, -16);
    for (scalar, register, memory) in saved_registers() {
        asm.store(scalar, memory, register);
    }
    x64!(asm; mov rdi, r15);
    entry
}

/// Leaves the frame of a stub. It keeps the flags, and the integer register `except`.
fn restore_registers(asm: &mut Assembler, except: Option<u8>) {
    for (scalar, register, memory) in saved_registers() {
        if scalar == Scalar::F64 || Some(register) != except {
            asm.load(scalar, register, Place::Memory(memory));
        }
    }
    x64!(asm; leave);
}
