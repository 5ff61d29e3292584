//! Hands each step to the code that emits it, and finds the places of its operands.

use std::convert::Infallible;

use dynasmrt::aarch64::Aarch64Relocation;
use dynasmrt::{DynasmApi, DynasmLabelApi};
use regalloc2::{Allocation, RegClass};

use super::AArch64;
use super::abi::{FRAME, SP, ZERO};
use super::assembler::{BIT_TEST_REACH, CONDITIONAL_REACH, Flag, Label, Memory, a64};
use super::op::{Arithmetic, Compare, Location, Op, Second};
use crate::machine::emit::{self, Encode, SlowPath};
use crate::machine::ir::{Callee, Scalar, Width};
use crate::machine::kernel::VectorOp;
use crate::machine::selected::{Slot, Step};
use crate::machine::target::Target;

pub type Emitter<'a> = emit::Emitter<'a, AArch64>;

/// Processors fetch at least this many bytes at a time.
const LOOP_ALIGNMENT: usize = 16;

impl Encode for AArch64 {
    type Relocation = Aarch64Relocation;
    type Detour = Infallible;

    const REACHES: &[usize] = &[BIT_TEST_REACH, CONDITIONAL_REACH, AArch64::CALL_RANGE];
    /// Four of them are `udf`.
    const PADDING: u8 = 0;

    fn op(emitter: &mut Emitter, op: Op) {
        emitter.op(op);
    }

    fn transfer(emitter: &mut Emitter, from: Allocation, to: Allocation) {
        let class = from.as_reg().or(to.as_reg()).map(|register| register.class());
        let scalar = if class == Some(RegClass::Float) { Scalar::F64 } else { Scalar::I64 };
        match [from, to].map(|place| place.as_reg().map(|register| register.hw_enc() as u8)) {
            [Some(from), Some(to)] if scalar == Scalar::F64 => emitter.asm.copy_float(to, from),
            [Some(from), Some(to)] => a64!(emitter.asm; mov X(to), X(from)),
            [None, Some(to)] => emitter.asm.load(scalar, to, emitter.spill_slot(from)),
            [Some(from), None] => emitter.asm.store(scalar, emitter.spill_slot(to), from),
            [None, None] => unreachable!("the allocator moves nothing from slot to slot"),
        }
    }

    fn jump(emitter: &mut Emitter, target: Label) {
        a64!(emitter.asm; b =>target);
    }

    fn jump_if(emitter: &mut Emitter, compare: &Compare, outcome: bool, target: Label) {
        emitter.jump_if(*compare, outcome, target);
    }

    /// The table is a row of jumps, which `adr` reaches in a function of any size.
    fn jump_through(emitter: &mut Emitter, targets: Vec<Label>, index: u8, [entry, _]: [u8; 2]) {
        let table = emitter.asm.label();
        a64!(emitter.asm
            ; adr X(entry), =>table
            ; add X(entry), X(entry), X(index), LSL 2
            ; br X(entry)
            ; =>table
        );
        targets.into_iter().for_each(|target| AArch64::jump(emitter, target));
    }

    fn vector(emitter: &mut Emitter, op: VectorOp, lane: Width, registers: [u8; 4]) {
        emitter.asm.vector(op, lane, registers);
    }

    fn advance(emitter: &mut Emitter, register: u8, amount: i32) {
        let op = if amount < 0 { Arithmetic::Sub } else { Arithmetic::Add };
        let amount = Second::Immediate(amount.unsigned_abs().into());
        emitter.asm.arithmetic(op, Width::W64, register, register, amount);
    }

    fn jump_if_at_least(emitter: &mut Emitter, a: u8, b: u32, outcome: bool, target: Label) {
        emitter.asm.compare(Width::W64, a, Second::Immediate(b.into()));
        emitter.asm.jump_if(if outcome { Flag::HigherSame } else { Flag::Lower }, target);
    }

    fn end_vectors(_: &mut Emitter) {}

    fn align_loop(emitter: &mut Emitter) {
        while !emitter.asm.offset().is_multiple_of(LOOP_ALIGNMENT) {
            a64!(emitter.asm; nop);
        }
    }

    fn prologue(emitter: &mut Emitter) {
        emitter.prologue();
    }

    fn epilogue(emitter: &mut Emitter, framed: bool) {
        if framed {
            emitter.close_frame();
        }
        a64!(emitter.asm; ret);
    }

    fn tail_call(emitter: &mut Emitter, callee: Callee) {
        emitter.tail_call(callee);
    }

    fn call(emitter: &mut Emitter, step: &Step<AArch64>, landing_pad: Option<Label>) {
        emitter.call(step, landing_pad);
    }

    fn slow_path(emitter: &mut Emitter, path: SlowPath<AArch64>) {
        emitter.emit_slow_path(path);
    }

    fn unreachable(emitter: &mut Emitter) {
        a64!(emitter.asm; brk 1);
    }
}

impl Emitter<'_> {
    fn op(&mut self, op: Op) {
        match op {
            Op::Constant { to, bits } if self.is_float(to) => {
                self.asm.float_constant(self.register(to), bits)
            }
            Op::Constant { to, bits } => self.asm.constant(self.register(to), bits),
            Op::Copy { to, from } => self.transfer(self.place(from), self.place(to)),
            Op::Arithmetic { op, width, to, a, b } => {
                self.asm.arithmetic(op, width, self.register(to), self.register(a), self.second(b));
            }
            Op::Binary { op, width, to, a, b } => {
                self.asm.binary(op, width, self.registers([to, a, b]))
            }
            Op::MultiplyAdd { subtracts, width, to, a, b, c } => {
                self.asm.multiply_add(subtracts, width, self.registers([to, a, b, c]));
            }
            Op::Shift { op, width, to, a, count } => {
                self.asm.shift(op, width, self.registers([to, a]), count)
            }
            Op::Unary { op, width, to, a } => self.asm.unary(op, width, self.registers([to, a])),
            Op::FloatBinary { op, width, to, a, b } => {
                self.asm.float_binary(op, width, self.registers([to, a, b]))
            }
            Op::FloatMultiplyAdd { width, to, a, b, c } => {
                self.asm.float_multiply_add(width, self.registers([to, a, b, c]))
            }
            Op::FloatUnary { op, width, to, a } => {
                self.asm.float_unary(op, width, self.registers([to, a]))
            }
            Op::Set { to, compare } => {
                let flag = self.compare(compare);
                self.asm.set_if(flag, self.register(to));
            }
            Op::Select { to, compare, then, otherwise } => {
                self.select(compare, [to, then, otherwise])
            }
            Op::Load { scalar, to, location } => {
                self.asm.load(scalar, self.register(to), self.memory(location))
            }
            Op::Store { scalar, from, location } => self.store(scalar, from, location),
            Op::AddressOf { to, location } => {
                self.asm.address_of(self.register(to), self.memory(location))
            }
            Op::LoadAcquire { scalar, to, address } => {
                self.asm.load_acquire(scalar, self.registers([to, address]))
            }
            Op::StoreRelease { scalar, from, address } => {
                self.asm.store_release(scalar, self.registers([from, address]))
            }
            Op::AtomicUpdate { op, scalar, to, address, value } => {
                let registers = self.registers([to, address, value]);
                match self.target.features.atomics {
                    true => self.asm.atomic_update(op, scalar, registers),
                    false => self.asm.exclusive_update(op, scalar, registers),
                }
            }
            Op::CompareAndSwap { scalar, to, address, expected, replacement } => {
                let registers = self.registers([to, address, expected, replacement]);
                match self.target.features.atomics {
                    true => self.asm.compare_and_swap(scalar, registers),
                    false => self.asm.exclusive_swap(scalar, registers),
                }
            }
            Op::Fence { ordering } => self.asm.fence(ordering),
            Op::Allocate { to, class, size, header, site } => {
                self.allocate(self.register(to), class, size, header, site)
            }
            Op::WriteBarrier { object } => self.write_barrier(self.register(object)),
            Op::Poll { site } => self.poll(SP, 0, site),
        }
    }

    fn select(&mut self, compare: Compare, slots: [Slot; 3]) {
        let (flag, [to, then, otherwise]) = (self.compare(compare), self.registers(slots));
        match self.is_float(slots[0]) {
            true => self.asm.choose_float(flag, to, then, otherwise),
            false => self.asm.choose(flag, to, then, otherwise),
        }
    }

    fn store(&mut self, scalar: Scalar, from: Option<Slot>, location: Location) {
        let (scalar, from) = match (scalar, from) {
            (_, Some(from)) => (scalar, self.register(from)),
            (Scalar::F32, None) => (Scalar::I32, ZERO),
            (Scalar::F64, None) => (Scalar::I64, ZERO),
            (_, None) => (scalar, ZERO),
        };
        self.asm.store(scalar, self.memory(location), from);
    }

    pub fn memory(&self, location: Location) -> Memory {
        let index = location.index.map(|(index, shift)| (self.register(index), shift));
        Memory { base: self.base(location), index, offset: location.offset }
    }

    pub fn second(&self, second: Second) -> Second<u8> {
        match second {
            Second::Value(value) => Second::Value(self.register(value)),
            Second::Shifted(value, op, count) => Second::Shifted(self.register(value), op, count),
            Second::Immediate(bits) => Second::Immediate(bits),
        }
    }

    /// An offset reaches much farther up than down.
    fn spill_slot(&self, place: Allocation) -> Memory {
        match emit::frame_offset(place) {
            offset @ -256.. => Memory::at(FRAME, offset),
            offset => Memory::at(SP, self.layout.frame_size as i32 + offset),
        }
    }
}
