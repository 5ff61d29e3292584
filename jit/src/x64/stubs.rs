//! The code that all functions share: the ways in from Rust, and the ways out to the hooks.

use std::mem::offset_of;

use dynasmrt::{DynasmApi, DynasmLabelApi};

use super::abi::{FLOAT_SCRATCH, FLOATS, INTEGERS, RSP};
use super::assembler::{Assembler, Label, Memory, Place, x64};
use crate::machine::Context;
use crate::machine::ir::Scalar;
use crate::machine::target::Stubs;

const POLL: i32 = offset_of!(Context, hooks.poll) as i32;
const REFILL: i32 = offset_of!(Context, hooks.refill) as i32;
const REMEMBER: i32 = offset_of!(Context, hooks.remember) as i32;
const RESOLVE: i32 = offset_of!(Context, hooks.resolve) as i32;
const UNWIND: i32 = offset_of!(Context, hooks.unwind) as i32;

pub const SAVE_AREA_SIZE: i32 = (8 * (INTEGERS.len() + FLOATS.len())).next_multiple_of(16) as i32;

pub fn assemble(address: usize) -> (Vec<u8>, Stubs) {
    let mut asm = Assembler::new(1024);
    let [enter, enter_return, enter_landing_pad] = enter(&mut asm);
    let switch = switch(&mut asm);
    let unwind = unwind(&mut asm);
    let trap = trap(&mut asm, unwind);
    let [save, restore] = save_and_restore(&mut asm);
    let [poll, refill, remember] = slow_paths(&mut asm, save, restore, unwind);
    let [resolve, resolve_tail] = resolve(&mut asm, save, restore, unwind);
    let stubs = Stubs {
        enter,
        enter_return,
        enter_landing_pad,
        switch,
        poll,
        refill,
        remember,
        resolve,
        resolve_tail,
        unwind,
        trap,
        save,
        restore,
    };
    asm.finish_stubs(address, stubs)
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
fn slow_paths(asm: &mut Assembler, save: Label, restore: Label, unwind: Label) -> [Label; 3] {
    let finish = asm.here();
    x64!(asm
        ; test al, al
        ; call =>restore
        ; leave
        ; jz =>unwind
        ; ret 8
    );

    // Its word says how far under the caller's stack pointer the frame will end.
    let poll = open_frame(asm, save);
    x64!(asm
        ; lea rsi, [rbp + 24]
        ; sub rsi, [rbp + 16]
        ; call QWORD [r15 + POLL]
        ; jmp =>finish
    );
    let refill = open_frame(asm, save);
    x64!(asm
        ; mov rsi, [rbp + 16]
        ; call QWORD [r15 + REFILL]
        ; jmp =>finish
    );
    // A barrier has no site to unwind from.
    let remember = open_frame(asm, save);
    x64!(asm
        ; mov rsi, [rbp + 16]
        ; call QWORD [r15 + REMEMBER]
        ; mov eax, 1
        ; jmp =>finish
    );
    [poll, refill, remember]
}

/// Is entered as the callee would be, with the token in `rax`. The second entry, for a tail call,
/// has the end of the jump in `rbx`.
fn resolve(asm: &mut Assembler, save: Label, restore: Label, unwind: Label) -> [Label; 2] {
    let entry = asm.here();
    x64!(asm; mov rbx, [rsp]);
    let tail = open_frame(asm, save);
    x64!(asm
        ; mov rsi, rax
        ; mov rdx, rbx
        ; call QWORD [r15 + RESOLVE]
        ; test rax, rax
        ; movq Rx(FLOAT_SCRATCH), rax
        ; call =>restore
        ; movq rax, Rx(FLOAT_SCRATCH)
        ; leave
        ; jz =>unwind
        ; jmp rax
    );
    [entry, tail]
}

/// Each register that may hold a value, with its place in an area at `base + offset`.
pub fn save_area(base: u8, offset: i32) -> impl Iterator<Item = (Scalar, u8, Memory)> {
    let integers = INTEGERS.map(|register| (Scalar::I64, register));
    let floats = FLOATS.map(|register| (Scalar::F64, register));
    let registers = integers.into_iter().chain(floats).zip((offset..).step_by(8));
    registers.map(move |((scalar, register), at)| (scalar, register, Memory::at(base, at)))
}

/// The stubs that save the registers above their return address, and that restore them from there.
/// Both keep the flags.
fn save_and_restore(asm: &mut Assembler) -> [Label; 2] {
    let save = asm.here();
    save_area(RSP, 8).for_each(|(scalar, register, at)| asm.store(scalar, at, register));
    x64!(asm; ret);
    let restore = asm.here();
    save_area(RSP, 8)
        .for_each(|(scalar, register, at)| asm.load(scalar, register, Place::Memory(at)));
    x64!(asm; ret);
    [save, restore]
}

/// Begins a stub: makes a frame, saves the registers in it, and passes the context first.
fn open_frame(asm: &mut Assembler, save: Label) -> Label {
    let entry = asm.here();
    x64!(asm
        ; push rbp
        ; mov rbp, rsp
        ; sub rsp, SAVE_AREA_SIZE
        ; and rsp, -16
        ; call =>save
        ; mov rdi, r15
    );
    entry
}
