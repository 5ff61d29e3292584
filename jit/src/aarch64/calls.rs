//! Emits frames, calls and whatever else may enter the runtime.

use std::mem::offset_of;

use dynasmrt::{DynasmApi, DynasmLabelApi};
use regalloc2::{Allocation, RegClass};

use super::AArch64;
use super::abi::{CALLEE, CONTEXT, FAR, FRAME, SCRATCH, SP};
use super::assembler::{Flag, Label, Memory, a64};
use super::emit::Emitter;
use super::stubs::{SAVE_AREA_SIZE, save_area};
use crate::machine::emit::{SlowPath, frame_offset};
use crate::machine::ir::{Callee, Scalar, Site, Width};
use crate::machine::layout::SMALL_FRAME_SIZE;
use crate::machine::selected::{Step, Trap, Word};
use crate::machine::{Context, Run, WATCHED_OFFSET};

impl Emitter<'_> {
    pub fn prologue(&mut self) {
        let (size, site) = (self.layout.frame_size as i32, self.code.entry_site);
        a64!(self.asm; stp x29, x30, [sp, -16]!; mov x29, sp);
        let is_large = self.layout.frame_size > SMALL_FRAME_SIZE;
        if is_large {
            // The stack pointer must not pass the end of the stack, so it is checked first.
            self.asm.address_of(SCRATCH, Memory::at(SP, -size));
            self.poll(SCRATCH, size, site);
        }
        self.asm.address_of(SP, Memory::at(SP, -size));
        if self.layout.checks_stack && !is_large {
            self.poll(SP, 0, site);
        }
    }

    pub fn close_frame(&mut self) {
        if self.layout.frame_size > 0 {
            a64!(self.asm; mov sp, x29);
        }
        a64!(self.asm; ldp x29, x30, [sp], 16);
    }

    pub fn tail_call(&mut self, callee: Callee) {
        self.close_frame();
        match callee {
            Callee::Address(address) => self.jump_to_address(address),
            Callee::Itself => a64!(self.asm; b =>self.labels[0]),
            Callee::Lazy(token) => {
                let end = self.asm.label();
                let stand_in = self.slow_path(SlowPath::Resolve { token, jump: Some(end) });
                a64!(self.asm; b =>stand_in; =>end);
            }
            Callee::Register(_) => a64!(self.asm; br X(CALLEE)),
        }
    }

    pub fn call(&mut self, step: &Step<AArch64>, landing_pad: Option<Label>) {
        match *step {
            Step::Call { callee, site, preserves } => {
                self.save_registers(preserves);
                match callee {
                    Callee::Address(address) => self.call_address(address),
                    Callee::Itself => a64!(self.asm; bl =>self.labels[0]),
                    Callee::Lazy(token) => {
                        let stand_in = self.slow_path(SlowPath::Resolve { token, jump: None });
                        a64!(self.asm; bl =>stand_in);
                    }
                    Callee::Register(_) => a64!(self.asm; blr X(CALLEE)),
                }
                self.mark(site, landing_pad);
                self.restore_registers(preserves);
            }
            Step::Native { function, data, site, preserves } => {
                let words = self.code.words_offset as i32 + self.save_registers(preserves);
                a64!(self.asm; mov x0, X(CONTEXT));
                self.asm.constant(1, data as u64);
                self.asm.address_of(2, Memory::at(SP, words));
                self.call_far(function);
                if let Some(site) = site {
                    let failed = self.slow_path(SlowPath::Unwind { site, landing_pad });
                    self.asm.jump_on_bit(true, 0, 0, failed);
                }
                self.restore_registers(preserves);
            }
            Step::CallC { function, preserves } => {
                self.save_registers(preserves);
                self.call_far(function);
                self.restore_registers(preserves);
            }
            _ => unreachable!("the step is a call"),
        }
    }

    /// Gives how far it lowers the stack pointer.
    fn save_registers(&mut self, preserves: bool) -> i32 {
        if !preserves {
            return 0;
        }
        self.asm.address_of(SP, Memory::at(SP, -SAVE_AREA_SIZE));
        self.call_address(self.stubs.save);
        SAVE_AREA_SIZE
    }

    /// The call's results first take the place of what their registers held.
    fn restore_registers(&mut self, preserves: bool) {
        if !preserves {
            return;
        }
        for (scalar, register, memory) in save_area() {
            if self.defines(scalar.class(), register) {
                self.asm.store(scalar, memory, register);
            }
        }
        self.call_address(self.stubs.restore);
        self.asm.address_of(SP, Memory::at(SP, SAVE_AREA_SIZE));
    }

    /// Compares the limit with `end`, which lies `pending` bytes under the stack pointer.
    pub fn poll(&mut self, end: u8, pending: i32, site: Site) {
        let back = self.asm.label();
        let slow = self.slow_path(SlowPath::Poll { pending, site, back });
        self.asm.load(Scalar::I64, FAR, Memory::in_context(offset_of!(Context, stack_limit)));
        a64!(self.asm; cmp XSP(end), X(FAR), UXTX);
        self.asm.jump_if(Flag::Lower, slow);
        self.asm.bind(back);
    }

    pub fn allocate(&mut self, to: u8, class: u32, size: u32, header: u64, site: Site) {
        let run = offset_of!(Context, runs) + class as usize * size_of::<Run>();
        let next = Memory::in_context(run + offset_of!(Run, next));
        let retry = self.asm.here();
        let refill = self.slow_path(SlowPath::Refill { class, site, retry });
        self.asm.load(Scalar::I64, to, next);
        self.asm.address_of(SCRATCH, Memory::at(to, size as i32));
        self.asm.load(Scalar::I64, FAR, Memory::in_context(run + offset_of!(Run, end)));
        a64!(self.asm; cmp X(SCRATCH), X(FAR));
        self.asm.jump_if(Flag::Higher, refill);
        self.asm.store(Scalar::I64, next, SCRATCH);
        self.asm.constant(SCRATCH, header);
        self.asm.store(Scalar::I64, Memory::at(to, 0), SCRATCH);
    }

    pub fn write_barrier(&mut self, object: u8) {
        let back = self.asm.label();
        let slow = self.slow_path(SlowPath::Remember { object, back });
        self.asm.load(Scalar::I8, SCRATCH, Memory::at(object, WATCHED_OFFSET));
        self.asm.jump_on_zero(false, Width::W32, SCRATCH, slow);
        self.asm.bind(back);
    }

    pub fn emit_slow_path(&mut self, path: SlowPath<AArch64>) {
        match path {
            SlowPath::Poll { pending, site, back } => {
                self.call_hook(self.stubs.poll, pending as u64, site, back)
            }
            SlowPath::Refill { class, site, retry } => {
                self.call_hook(self.stubs.refill, class.into(), site, retry)
            }
            SlowPath::Remember { object, back } => {
                a64!(self.asm; mov X(SCRATCH), X(object));
                self.call_address(self.stubs.remember);
                a64!(self.asm; b =>back);
            }
            SlowPath::Trap { trap, places } => self.trap(trap, places),
            SlowPath::Unwind { site, landing_pad } => {
                self.call_address(self.stubs.unwind);
                self.mark(site, landing_pad);
            }
            SlowPath::Resolve { token, jump } => {
                if let Some(end) = jump {
                    // The jump may be beyond the reach of `adr`.
                    let end = self.asm.offset_of(end).expect("slow paths come after the blocks");
                    let distance = end as i32 - self.asm.offset() as i32;
                    a64!(self.asm; adr X(SCRATCH), 0);
                    self.asm.address_of(CALLEE, Memory::at(SCRATCH, distance));
                }
                self.asm.constant(SCRATCH, token as u64);
                self.jump_to_address(jump.map_or(self.stubs.resolve, |_| self.stubs.resolve_tail));
            }
            SlowPath::LandingPad { handler } => {
                self.asm.address_of(SP, Memory::at(FRAME, -(self.layout.frame_size as i32)));
                a64!(self.asm; b =>handler);
            }
            SlowPath::Detour(never) => match never {},
        }
    }

    fn call_hook(&mut self, stub: usize, argument: u64, site: Site, back: Label) {
        self.asm.constant(SCRATCH, argument);
        self.call_address(stub);
        self.mark(site, None);
        a64!(self.asm; b =>back);
    }

    /// Stores the words under the frame, which unwinding discards them with.
    fn trap(&mut self, trap: &Trap, places: &[Allocation]) {
        let size = (8 * trap.arguments.len()).next_multiple_of(16);
        self.asm.address_of(SP, Memory::at(SP, -(size as i32)));
        for (&argument, offset) in trap.arguments.iter().zip((0..).step_by(8)) {
            let (scalar, register) = self.fetch(argument, places);
            self.asm.store(scalar, Memory::at(SP, offset), register);
        }
        self.asm.constant(1, trap.data as u64);
        self.asm.constant(SCRATCH, trap.function as u64);
        self.call_address(self.stubs.trap);
        self.mark(trap.site, None);
    }

    /// A register that holds the word.
    fn fetch(&mut self, word: Word, places: &[Allocation]) -> (Scalar, u8) {
        match word {
            Word::Constant(bits) => self.asm.constant(SCRATCH, bits),
            Word::Value(slot) => {
                let place = places[slot.0 as usize];
                if let Some(register) = place.as_reg() {
                    let is_float = register.class() == RegClass::Float;
                    return (
                        if is_float { Scalar::F64 } else { Scalar::I64 },
                        register.hw_enc() as u8,
                    );
                }
                self.asm.load(Scalar::I64, SCRATCH, Memory::at(FRAME, frame_offset(place)));
            }
        }
        (Scalar::I64, SCRATCH)
    }

    /// Of a function outside the code memory.
    fn call_far(&mut self, function: usize) {
        self.asm.constant(SCRATCH, function as u64);
        a64!(self.asm; blr X(SCRATCH));
    }

    fn jump_to_address(&mut self, address: usize) {
        a64!(self.asm; b 0);
        self.link_to(address);
    }

    fn call_address(&mut self, address: usize) {
        a64!(self.asm; bl 0);
        self.link_to(address);
    }
}
