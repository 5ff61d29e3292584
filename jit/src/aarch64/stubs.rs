//! The code that all functions share: the ways in from Rust, and the ways out to the hooks.

use std::mem::offset_of;

use dynasmrt::{DynasmApi, DynasmLabelApi};

use super::abi::{FLOATS, INTEGERS, SP};
use super::assembler::{Assembler, Label, Memory, a64};
use crate::machine::Context;
use crate::machine::ir::Scalar;
use crate::machine::target::Stubs;

const POLL: u32 = offset_of!(Context, hooks.poll) as u32;
const REFILL: u32 = offset_of!(Context, hooks.refill) as u32;
const REMEMBER: u32 = offset_of!(Context, hooks.remember) as u32;
const RESOLVE: u32 = offset_of!(Context, hooks.resolve) as u32;
const UNWIND: u32 = offset_of!(Context, hooks.unwind) as u32;

pub const SAVE_AREA_SIZE: i32 = (8 * (INTEGERS.len() + FLOATS.len())).next_multiple_of(16) as i32;

pub fn assemble(address: usize) -> (Vec<u8>, Stubs) {
    let mut asm = Assembler::new(1024);
    let [enter, enter_return, enter_landing_pad] = enter(&mut asm);
    let switch = switch(&mut asm);
    let [trap, unwind] = trap_and_unwind(&mut asm);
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

/// Gives its entry, its return address and its landing pad. It keeps what C expects kept.
fn enter(asm: &mut Assembler) -> [Label; 3] {
    let [entry, returned, landing_pad, leave] = [(); 4].map(|()| asm.label());
    let kept = || (19..29).chain(8..16).step_by(2).zip((0..).step_by(16));
    a64!(asm; =>entry; stp x29, x30, [sp, -16]!; mov x29, sp; sub sp, sp, 144);
    for (first, offset) in kept() {
        match first {
            19.. => a64!(asm; stp X(first), X(first + 1), [sp, offset]),
            _ => a64!(asm; stp D(first), D(first + 1), [sp, offset]),
        }
    }
    a64!(asm
        ; mov x28, x0
        ; mov x0, x2
        ; blr x1
        ; =>returned
        ; movz w1, 1
        ; =>leave
    );
    for (first, offset) in kept() {
        match first {
            19.. => a64!(asm; ldp X(first), X(first + 1), [sp, offset]),
            _ => a64!(asm; ldp D(first), D(first + 1), [sp, offset]),
        }
    }
    close_frame(asm);
    a64!(asm
        ; ret
        ; =>landing_pad
        ; sub sp, x29, 144
        ; movz w1, 0
        ; b =>leave
    );
    [entry, returned, landing_pad]
}

fn switch(asm: &mut Assembler) -> Label {
    let entry = asm.here();
    a64!(asm; stp x29, x30, [sp, -16]!; mov x29, sp; mov sp, x2; blr x1);
    close_frame(asm);
    a64!(asm; ret);
    entry
}

/// The first calls the function in `x17`, with the data in `x1` and the words on top of the stack.
/// The second unwinds from the return address in `x30`, in the frame of `x29`.
fn trap_and_unwind(asm: &mut Assembler) -> [Label; 2] {
    let (trap, unwind) = (asm.here(), asm.label());
    a64!(asm
        ; mov x0, x28
        ; mov x2, sp
        ; mov x19, x30
        ; blr x17
        ; mov x30, x19
        ; =>unwind
        ; mov x0, x28
        ; mov x1, x29
        ; mov x2, x30
    );
    call_hook(asm, UNWIND);
    a64!(asm; mov x29, x0; br x1);
    [trap, unwind]
}

/// The stubs of `poll`, `refill` and `remember`. Each takes one word in `x17`.
fn slow_paths(asm: &mut Assembler, save: Label, restore: Label, unwind: Label) -> [Label; 3] {
    let finish = asm.here();
    a64!(asm; mov w17, w0; bl =>restore);
    close_frame(asm);
    a64!(asm; tbz w17, 0, =>unwind; ret);

    // Its word says how far under the caller's stack pointer the frame will end.
    let poll = open_frame(asm, save);
    a64!(asm; add x1, x29, 16; sub x1, x1, x17);
    call_hook(asm, POLL);
    a64!(asm; b =>finish);

    let refill = open_frame(asm, save);
    a64!(asm; mov x1, x17);
    call_hook(asm, REFILL);
    a64!(asm; b =>finish);

    // A barrier has no site to unwind from.
    let remember = open_frame(asm, save);
    a64!(asm; mov x1, x17);
    call_hook(asm, REMEMBER);
    a64!(asm; movz w0, 1; b =>finish);
    [poll, refill, remember]
}

/// Is entered as the callee would be, with the token in `x17`. The second entry, for a tail call,
/// has the end of the jump in `x15`.
fn resolve(asm: &mut Assembler, save: Label, restore: Label, unwind: Label) -> [Label; 2] {
    let entry = asm.here();
    a64!(asm; mov x15, x30);
    let tail = open_frame(asm, save);
    a64!(asm; mov x1, x17; mov x2, x15);
    call_hook(asm, RESOLVE);
    a64!(asm; mov x17, x0; bl =>restore);
    close_frame(asm);
    a64!(asm; cbz x17, =>unwind; br x17);
    [entry, tail]
}

/// Each register that may hold a value, with its place in an area on top of the stack.
pub fn save_area() -> impl Iterator<Item = (Scalar, u8, Memory)> {
    let integers = INTEGERS.map(|register| (Scalar::I64, register));
    let floats = FLOATS.map(|register| (Scalar::F64, register));
    let registers = integers.into_iter().chain(floats).zip((0..).step_by(8));
    registers.map(|((scalar, register), at)| (scalar, register, Memory::at(SP, at)))
}

/// The stubs that save the registers and that restore them. Both keep `x17`.
fn save_and_restore(asm: &mut Assembler) -> [Label; 2] {
    let save = asm.here();
    save_area().for_each(|(scalar, register, at)| asm.store(scalar, at, register));
    a64!(asm; ret);
    let restore = asm.here();
    save_area().for_each(|(scalar, register, at)| asm.load(scalar, register, at));
    a64!(asm; ret);
    [save, restore]
}

/// Begins a stub: makes a frame, saves the registers in it, and passes the context first.
fn open_frame(asm: &mut Assembler, save: Label) -> Label {
    let entry = asm.here();
    a64!(asm
        ; stp x29, x30, [sp, -16]!
        ; mov x29, sp
        ; sub sp, sp, SAVE_AREA_SIZE as u32
        ; bl =>save
        ; mov x0, x28
    );
    entry
}

fn close_frame(asm: &mut Assembler) {
    a64!(asm; mov sp, x29; ldp x29, x30, [sp], 16);
}

fn call_hook(asm: &mut Assembler, offset: u32) {
    a64!(asm; ldr x16, [x28, offset]; blr x16);
}
