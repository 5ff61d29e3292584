//! Hands each step to the code that emits it, and finds the places of its operands.

use dynasmrt::x64::X64Relocation;
use dynasmrt::{DynasmApi, DynasmLabelApi};
use regalloc2::{Allocation, RegClass};

use super::X64;
use super::abi::{RBP, RSP};
use super::assembler::{Flag, Label, Memory, Place, x64};
use super::floats::Saturate;
use super::op::{Arithmetic, Compare, Input, Location, Op};
use crate::machine::emit::{self, Encode, SlowPath};
use crate::machine::ir::{Callee, Scalar, Width};
use crate::machine::kernel::VectorOp;
use crate::machine::selected::Step;
use crate::machine::target::CODE_ALIGNMENT;

pub type Emitter<'a> = emit::Emitter<'a, X64>;

impl Encode for X64 {
    type Relocation = X64Relocation;
    type Detour = Saturate;

    const REACHES: &[usize] = &[1 << 31];
    /// `int3`.
    const PADDING: u8 = 0xcc;

    fn op(emitter: &mut Emitter, op: Op) {
        emitter.op(op);
    }

    fn transfer(emitter: &mut Emitter, from: Allocation, to: Allocation) {
        let class = from.as_reg().or(to.as_reg()).map(|register| register.class());
        let scalar = if class == Some(RegClass::Float) { Scalar::F64 } else { Scalar::I64 };
        match (place(from), place(to)) {
            (from, Place::Register(to)) => emitter.asm.load(scalar, to, from),
            (Place::Register(from), Place::Memory(to)) => emitter.asm.store(scalar, to, from),
            _ => unreachable!("the allocator moves nothing from slot to slot"),
        }
    }

    fn jump(emitter: &mut Emitter, target: Label) {
        emitter.asm.jump(target);
    }

    fn jump_if(emitter: &mut Emitter, compare: &Compare, outcome: bool, target: Label) {
        let flags = emitter.compare(*compare);
        emitter.jump_if(flags.when(outcome), target);
    }

    fn jump_through(emitter: &mut Emitter, targets: Vec<Label>, index: u8, [base, entry]: [u8; 2]) {
        let table = emitter.asm.table(targets);
        x64!(emitter.asm
            ; lea Rq(base), [=>table]
            ; movsxd Rq(entry), DWORD [BYTE Rq(base) + Rq(index) * 4 + 0]
            ; add Rq(base), Rq(entry)
            ; jmp Rq(base)
        );
    }

    fn vector(emitter: &mut Emitter, op: VectorOp, lane: Width, registers: [u8; 4]) {
        emitter.asm.vector(op, lane, registers);
    }

    fn advance(emitter: &mut Emitter, register: u8, amount: i32) {
        emitter.asm.arithmetic_immediate(Arithmetic::Add, Width::W64, register, amount);
    }

    fn jump_if_at_least(emitter: &mut Emitter, a: u8, b: u32, outcome: bool, target: Label) {
        emitter.asm.compare_immediate(Scalar::I64, Place::Register(a), b as i32);
        emitter.asm.jump_if(if outcome { Flag::AboveEqual } else { Flag::Below }, target);
    }

    /// SSE instructions are slow while the upper halves hold anything.
    fn end_vectors(emitter: &mut Emitter) {
        x64!(emitter.asm; vzeroupper);
    }

    fn align_loop(emitter: &mut Emitter) {
        emitter.asm.align(CODE_ALIGNMENT);
    }

    fn prologue(emitter: &mut Emitter) {
        emitter.prologue();
    }

    fn epilogue(emitter: &mut Emitter, framed: bool) {
        if framed {
            emitter.close_frame();
        }
        x64!(emitter.asm; ret);
    }

    fn tail_call(emitter: &mut Emitter, callee: Callee) {
        emitter.tail_call(callee);
    }

    fn call(emitter: &mut Emitter, step: &Step<X64>, landing_pad: Option<Label>) {
        emitter.call(step, landing_pad);
    }

    fn slow_path(emitter: &mut Emitter, path: SlowPath<X64>) {
        emitter.emit_slow_path(path);
    }

    fn unreachable(emitter: &mut Emitter) {
        x64!(emitter.asm; ud2);
    }
}

impl Emitter<'_> {
    fn op(&mut self, op: Op) {
        match op {
            Op::Constant { to, bits } if self.is_float(to) => self.float_constant(to, bits),
            Op::Constant { to, bits } => self.asm.constant(self.register(to), bits),
            Op::Copy { to, from } => self.transfer(self.place(from), self.place(to)),
            Op::Arithmetic { op, width, to, b } => self.arithmetic(op, width, to, b),
            Op::Lea { width, to, location } => self.lea(width, to, location),
            Op::MultiplyImmediate { width, to, a, b } => {
                self.asm.multiply_immediate(width, self.register(to), self.register(a), b);
            }
            Op::MultiplyWide { signed, b } => self.multiply_wide(signed, b),
            Op::Divide { signed, width } => self.divide(signed, width),
            Op::Shift { op, width, to, count } => self.shift(op, width, to, count),
            Op::ShiftBy { op, width, to, a, count } => self.shift_by(op, width, to, a, count),
            Op::Unary { op, width, to, a } => self.unary(op, width, to, a),
            Op::FloatBinary { op, width, to, a, b } => {
                let (a, b) = (self.target.features.avx.then(|| self.register(a)), self.input(b));
                self.asm.float_binary(op, width, self.register(to), a, b);
            }
            Op::MultiplyAdd { width, to, a, b } => {
                let [to, a, b] = self.registers([to, a, b]);
                self.asm.multiply_add(width, to, a, b);
            }
            Op::FloatUnary { op, width, to, a } => self.float_unary(op, width, to, a),
            Op::Set { to, compare } => self.set(self.register(to), compare),
            Op::MoveIf { to, compare, when, from } => self.move_if(to, compare, when, from),
            Op::Blend { to, compare, then, otherwise, temporary } => {
                self.blend(to, compare, then, otherwise, temporary);
            }
            Op::Load { scalar, to, location } => {
                self.asm.load(scalar, self.register(to), Place::Memory(self.memory(location)));
            }
            Op::Store { scalar, from, location } => {
                self.asm.store(scalar, self.memory(location), self.register(from));
            }
            Op::StoreImmediate { scalar, value, location } => {
                self.asm.store_immediate(scalar, self.memory(location), value);
            }
            Op::AtomicUpdate { op, scalar } => self.asm.atomic_update(op, scalar),
            Op::CompareAndSwap { scalar } => self.asm.compare_and_swap(scalar),
            Op::Fence => self.asm.fence(),
            Op::Allocate { to, temporary, class, size, header, site } => {
                self.allocate(self.register(to), self.register(temporary), class, size, site);
                self.write_header(self.register(to), self.register(temporary), header);
            }
            Op::WriteBarrier { object } => self.write_barrier(self.register(object)),
            Op::Poll { site } => self.poll(site),
        }
    }

    pub fn memory(&self, location: Location) -> Memory {
        let base = self.base(location);
        let (index, shift) =
            location.index.map_or((RSP, 0), |(index, shift)| (self.register(index), shift));
        Memory { base, index, shift, offset: location.offset }
    }

    pub fn input(&mut self, input: Input) -> Place {
        match input {
            Input::Value(slot) => place(self.place(slot)),
            Input::Memory(location) => Place::Memory(self.memory(location)),
            Input::Pool(bits) => Place::Pool(self.asm.pooled(8, bits)),
        }
    }
}

pub fn place(allocation: Allocation) -> Place {
    match allocation.as_reg() {
        Some(register) => Place::Register(register.hw_enc() as u8),
        None => Place::Memory(Memory::at(RBP, emit::frame_offset(allocation))),
    }
}
