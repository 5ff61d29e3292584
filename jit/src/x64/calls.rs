//! Emits frames, calls and whatever else may enter the runtime.

use std::mem::offset_of;

use dynasmrt::{DynasmApi, DynasmLabelApi};
use regalloc2::{Allocation, RegClass};

use super::X64;
use super::abi::{RAX, RBP, RDX, RSI, RSP};
use super::assembler::{Flag, Label, Memory, Place, x64};
use super::emit::{Emitter, place};
use super::op::Arithmetic;
use super::stubs::{SAVE_AREA_SIZE, save_area};
use crate::machine::emit::SlowPath;
use crate::machine::ir::{Callee, Scalar, Site, Width};
use crate::machine::layout::SMALL_FRAME_SIZE;
use crate::machine::selected::{Step, Trap, Word};
use crate::machine::{Context, Run, WATCHED_OFFSET};

const STACK_LIMIT: i32 = offset_of!(Context, stack_limit) as i32;

impl Emitter<'_> {
    pub fn prologue(&mut self) {
        let (size, site) = (self.layout.frame_size as i32, self.code.entry_site);
        x64!(self.asm; push rbp; mov rbp, rsp);
        let is_large = self.layout.frame_size > SMALL_FRAME_SIZE;
        if is_large {
            // The stack pointer must not pass the end of the stack, so it is checked first.
            let back = self.asm.label();
            let slow = self.slow_path(SlowPath::Poll { pending: size, site, back });
            x64!(self.asm
                ; push rax
                ; lea rax, [rbp - size]
                ; cmp rax, [r15 + STACK_LIMIT]
                ; pop rax
                ; jb =>slow
                ; =>back
            );
        }
        if size > 0 {
            self.asm.arithmetic_immediate(Arithmetic::Sub, Width::W64, RSP, size);
        }
        if self.layout.checks_stack && !is_large {
            self.poll(site);
        }
    }

    pub fn close_frame(&mut self) {
        if self.layout.frame_size > 0 {
            let size = self.layout.frame_size as i32;
            self.asm.arithmetic_immediate(Arithmetic::Add, Width::W64, RSP, size);
        }
        x64!(self.asm; pop rbp);
    }

    pub fn tail_call(&mut self, callee: Callee) {
        self.close_frame();
        match callee {
            Callee::Address(address) => self.jump_to_address(address),
            Callee::Itself => self.asm.jump(self.labels[0]),
            Callee::Lazy(token) => {
                let end = self.asm.label();
                let stand_in = self.slow_path(SlowPath::Resolve { token, jump: Some(end) });
                x64!(self.asm; jmp =>stand_in; =>end);
            }
            Callee::Register(_) => x64!(self.asm; jmp rax),
        }
    }

    pub fn call(&mut self, step: &Step<X64>, landing_pad: Option<Label>) {
        match *step {
            Step::Call { callee, site, preserves } => {
                self.save_registers(preserves);
                match callee {
                    Callee::Address(address) => self.call_address(address),
                    Callee::Itself => x64!(self.asm; call =>self.labels[0]),
                    Callee::Lazy(token) => {
                        let stand_in = self.slow_path(SlowPath::Resolve { token, jump: None });
                        x64!(self.asm; call =>stand_in);
                    }
                    Callee::Register(_) => x64!(self.asm; call rax),
                }
                self.mark(site, landing_pad);
                self.restore_registers(preserves);
            }
            Step::Native { function, data, site, preserves } => {
                let words = self.code.words_offset as i32 + self.save_registers(preserves);
                x64!(self.asm; mov rdi, r15);
                self.asm.constant(RSI, data as u64);
                self.asm.lea(Width::W64, RDX, Memory::at(RSP, words));
                let function = self.asm.pooled(8, function as u64);
                x64!(self.asm; call QWORD [=>function]);
                if let Some(site) = site {
                    let failed = self.slow_path(SlowPath::Unwind { site, landing_pad });
                    x64!(self.asm; test al, al; jz =>failed);
                }
                self.restore_registers(preserves);
            }
            Step::CallC { function, preserves } => {
                self.save_registers(preserves);
                let function = self.asm.pooled(8, function as u64);
                x64!(self.asm; call QWORD [=>function]);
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
        x64!(self.asm; sub rsp, SAVE_AREA_SIZE);
        self.call_address(self.stubs.save);
        SAVE_AREA_SIZE
    }

    /// The call's results first take the place of what their registers held.
    fn restore_registers(&mut self, preserves: bool) {
        if !preserves {
            return;
        }
        for (scalar, register, memory) in save_area(RSP, 0) {
            if self.defines(scalar.class(), register) {
                self.asm.store(scalar, memory, register);
            }
        }
        self.call_address(self.stubs.restore);
        x64!(self.asm; add rsp, SAVE_AREA_SIZE);
    }

    pub fn poll(&mut self, site: Site) {
        let back = self.asm.label();
        let slow = self.slow_path(SlowPath::Poll { pending: 0, site, back });
        x64!(self.asm; cmp rsp, [BYTE r15 + STACK_LIMIT as i8]; jb =>slow; =>back);
    }

    pub fn allocate(&mut self, to: u8, temporary: u8, class: u32, size: u32, site: Site) {
        let run = offset_of!(Context, runs) + class as usize * size_of::<Run>();
        let next = Memory::in_context(run + offset_of!(Run, next));
        let end = Memory::in_context(run + offset_of!(Run, end));
        let retry = self.asm.here();
        let refill = self.slow_path(SlowPath::Refill { class, site, retry });
        self.asm.load(Scalar::I64, to, Place::Memory(next));
        self.asm.lea(Width::W64, temporary, Memory::at(to, size as i32));
        self.asm.arithmetic(Arithmetic::Cmp, Width::W64, temporary, Place::Memory(end));
        self.asm.jump_if(Flag::Above, refill);
        self.asm.store(Scalar::I64, next, temporary);
    }

    pub fn write_header(&mut self, object: u8, temporary: u8, header: u64) {
        let first_word = Memory::at(object, 0);
        match i32::try_from(header as i64) {
            Ok(header) => self.asm.store_immediate(Scalar::I64, first_word, header),
            Err(_) => {
                self.asm.constant(temporary, header);
                self.asm.store(Scalar::I64, first_word, temporary);
            }
        }
    }

    pub fn write_barrier(&mut self, object: u8) {
        let back = self.asm.label();
        let slow = self.slow_path(SlowPath::Remember { object, back });
        self.asm.compare_immediate(
            Scalar::I8,
            Place::Memory(Memory::at(object, WATCHED_OFFSET)),
            0,
        );
        x64!(self.asm; jne =>slow; =>back);
    }

    pub fn emit_slow_path(&mut self, path: SlowPath<X64>) {
        match path {
            SlowPath::Poll { pending, site, back } => {
                self.call_hook(self.stubs.poll, pending, site, back);
            }
            SlowPath::Refill { class, site, retry } => {
                self.call_hook(self.stubs.refill, class as i32, site, retry);
            }
            SlowPath::Remember { object, back } => {
                x64!(self.asm; push Rq(object));
                self.call_address(self.stubs.remember);
                self.asm.jump(back);
            }
            SlowPath::Trap { trap, places } => self.trap(trap, places),
            SlowPath::Unwind { site, landing_pad } => {
                self.call_address(self.stubs.unwind);
                self.mark(site, landing_pad);
            }
            SlowPath::Resolve { token, jump } => {
                self.asm.constant(RAX, token as u64);
                if let Some(end) = jump {
                    x64!(self.asm; lea rbx, [=>end]);
                }
                self.jump_to_address(jump.map_or(self.stubs.resolve, |_| self.stubs.resolve_tail));
            }
            SlowPath::LandingPad { handler } => {
                self.asm.lea(Width::W64, RSP, Memory::at(RBP, -(self.layout.frame_size as i32)));
                self.asm.jump(handler);
            }
            SlowPath::Detour(saturate) => self.saturate(saturate),
        }
    }

    fn call_hook(&mut self, stub: usize, argument: i32, site: Site, back: Label) {
        self.push_constant(argument as u64);
        self.call_address(stub);
        self.mark(site, None);
        self.asm.jump(back);
    }

    /// Pushes the words, which unwinding discards with the rest of the frame.
    fn trap(&mut self, trap: &Trap, places: &[Allocation]) {
        for &argument in trap.arguments.iter().rev() {
            match argument {
                Word::Constant(bits) => self.push_constant(bits),
                Word::Value(slot) => self.push_value(places[slot.0 as usize]),
            }
        }
        self.asm.constant(RSI, trap.data as u64);
        let function = self.asm.pooled(8, trap.function as u64);
        self.asm.load(Scalar::I64, RAX, Place::Pool(function));
        self.call_address(self.stubs.trap);
        self.mark(trap.site, None);
    }

    fn push_value(&mut self, value: Allocation) {
        let is_float = value.as_reg().is_some_and(|register| register.class() == RegClass::Float);
        match place(value) {
            Place::Register(float) if is_float => x64!(self.asm; push rax; movsd [rsp], Rx(float)),
            Place::Register(integer) => x64!(self.asm; push Rq(integer)),
            Place::Memory(slot) => x64!(self.asm; push QWORD [rbp + slot.offset]),
            Place::Pool(_) => unreachable!("no operand is allocated to the pool"),
        }
    }

    fn push_constant(&mut self, bits: u64) {
        if let Ok(value) = i8::try_from(bits as i64) {
            x64!(self.asm; push BYTE value);
        } else if let Ok(value) = i32::try_from(bits as i64) {
            x64!(self.asm; push DWORD value);
        } else {
            let constant = self.asm.pooled(8, bits);
            x64!(self.asm; push QWORD [=>constant]);
        }
    }

    fn jump_to_address(&mut self, address: usize) {
        x64!(self.asm; jmp DWORD 0);
        self.link_to(address);
    }

    fn call_address(&mut self, address: usize) {
        x64!(self.asm; call DWORD 0);
        self.link_to(address);
    }
}
