//! Emits a function: its blocks in the order of the layout, then its slow paths and constants.

use regalloc2::{Allocation, Block, Edit, Function, Inst, InstOrEdit, Operand, Output, RegClass};

use super::abi::{RBP, RSP};
use super::assembler::{Assembler, Label, Memory, Place, x64};
use super::calls::SlowPath;
use super::op::{Input, Location, Op, Origin};
use super::{Features, X64};
use crate::machine::CodeSite;
use crate::machine::ir::{Scalar, Site};
use crate::machine::layout::Layout;
use crate::machine::selected::{Selected, Slot, Step};
use crate::machine::target::{Assembly, CODE_ALIGNMENT, Stubs};

/// A guess, to size the buffer.
const BYTES_PER_STEP: usize = 16;

pub struct Emitter<'a> {
    pub asm: Assembler,
    pub features: Features,
    pub code: &'a Selected<X64>,
    pub layout: &'a Layout,
    pub stubs: &'a Stubs,
    /// Of each block.
    pub labels: Vec<Label>,
    /// The current step's operands, and where they are.
    pub operands: &'a [Operand],
    pub places: &'a [Allocation],
    pub slow_paths: Vec<(Label, SlowPath<'a>)>,
    pub calls: Vec<(usize, usize)>,
    /// Each return address, with its landing pad.
    pub sites: Vec<(usize, Site, Option<Label>)>,
}

pub fn emit(
    features: Features,
    code: &Selected<X64>,
    allocation: &Output,
    layout: &Layout,
    stubs: &Stubs,
) -> Assembly {
    let mut asm = Assembler::new(BYTES_PER_STEP * (code.steps.len() + allocation.edits.len()));
    let labels = code.blocks.iter().map(|_| asm.label()).collect();
    let (operands, places, slow_paths, calls, sites) = Default::default();
    let mut emitter = Emitter {
        asm,
        features,
        code,
        layout,
        stubs,
        labels,
        operands,
        places,
        slow_paths,
        calls,
        sites,
    };
    for (position, &block) in layout.order.iter().enumerate() {
        let next = layout.order.get(position + 1).map(|&next| emitter.labels[next]);
        emitter.block(allocation, block, next);
    }
    emitter.emit_slow_paths();

    let Emitter { asm, calls, sites, .. } = emitter;
    let resolve = |(address, site, pad): (_, _, Option<Label>)| {
        let landing_pad = pad.and_then(|pad| asm.offset_of(pad));
        CodeSite { address, site, landing_pad }
    };
    let sites = sites.into_iter().map(resolve).collect();
    let (bytes, pool) = asm.finish();
    Assembly { bytes, pool, calls, sites }
}

impl<'a> Emitter<'a> {
    /// `next` is the block that follows in the layout.
    fn block(&mut self, allocation: &'a Output, block: usize, next: Option<Label>) {
        let placement = self.layout.blocks[block];
        if placement.aligned {
            self.asm.align(CODE_ALIGNMENT);
        }
        self.asm.bind(self.labels[block]);
        if placement.opens_frame {
            self.prologue();
        }
        for item in allocation.block_insts_and_edits(self.code, Block::new(block)) {
            match item {
                InstOrEdit::Edit(&Edit::Move { from, to }) => self.transfer(from, to),
                InstOrEdit::Inst(inst) => {
                    self.operands = self.code.inst_operands(inst);
                    self.places = allocation.inst_allocs(inst);
                    self.step(inst, block, next);
                }
            }
        }
    }

    fn step(&mut self, inst: Inst, block: usize, next: Option<Label>) {
        let ends_block = inst.index() + 1 == self.code.blocks[block].steps.end;
        match &self.code.steps[inst.index()] {
            Step::Parameters => {}
            Step::Op(op) => self.op(*op),
            Step::Guard { compare, fails_if, trap } => {
                let flags = self.compare(*compare);
                let trap = self.slow_path(SlowPath::Trap { trap, places: self.places });
                self.jump_if(flags.when(*fails_if), trap);
            }
            call @ (Step::Call { .. } | Step::Native { .. }) if ends_block => {
                self.call(call, Some(self.successor(block, 1)));
                self.go_to(self.successor(block, 0), next);
            }
            call @ (Step::Call { .. } | Step::Native { .. }) => self.call(call, None),
            Step::Jump => self.go_to(self.successor(block, 0), next),
            Step::Branch(compare) => {
                let flags = self.compare(*compare);
                let (then, otherwise) = (self.successor(block, 0), self.successor(block, 1));
                // If neither follows, the conditional jump is the one that closes a loop.
                let holds = next == Some(otherwise)
                    || next != Some(then) && self.asm.offset_of(otherwise).is_none();
                let (taken, other) = if holds { (then, otherwise) } else { (otherwise, then) };
                self.jump_if(flags.when(holds), taken);
                self.go_to(other, next);
            }
            Step::Return => self.epilogue(self.layout.blocks[block].framed),
            Step::Unreachable => x64!(self.asm; ud2),
        }
    }

    fn op(&mut self, op: Op) {
        match op {
            Op::Constant { to, bits } if self.is_float(to) => self.float_constant(to, bits),
            Op::Constant { to, bits } => self.asm.constant(self.register(to), bits),
            Op::Copy { to, from } => {
                self.transfer(self.places[from.0 as usize], self.places[to.0 as usize]);
            }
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
                let (a, b) = (self.features.avx.then(|| self.register(a)), self.input(b));
                self.asm.float_binary(op, width, self.register(to), a, b);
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
            Op::Allocate { to, temporary, class, size, header, site } => {
                self.allocate(self.register(to), self.register(temporary), class, size, site);
                self.write_header(self.register(to), self.register(temporary), header);
            }
            Op::WriteBarrier { object } => self.write_barrier(self.register(object)),
            Op::Poll { site } => self.poll(site),
        }
    }

    /// A move of which one end at least is a register.
    fn transfer(&mut self, from: Allocation, to: Allocation) {
        let class = from.as_reg().or(to.as_reg()).map(|register| register.class());
        let scalar = if class == Some(RegClass::Float) { Scalar::F64 } else { Scalar::I64 };
        match (place(from), place(to)) {
            _ if from == to => {}
            (from, Place::Register(to)) => self.asm.load(scalar, to, from),
            (Place::Register(from), Place::Memory(to)) => self.asm.store(scalar, to, from),
            _ => unreachable!("the allocator moves nothing from slot to slot"),
        }
    }

    fn successor(&self, block: usize, which: usize) -> Label {
        let successor = self.code.blocks[block].successors[which];
        self.labels[self.layout.blocks[successor.index()].destination]
    }

    fn go_to(&mut self, target: Label, next: Option<Label>) {
        if Some(target) != next {
            self.asm.jump(target);
        }
    }

    fn is_float(&self, slot: Slot) -> bool {
        self.places[slot.0 as usize].as_reg().is_some_and(|place| place.class() == RegClass::Float)
    }

    pub fn register(&self, slot: Slot) -> u8 {
        let register = self.places[slot.0 as usize].as_reg();
        register.expect("the operand asked for a register").hw_enc() as u8
    }

    pub fn memory(&self, location: Location) -> Memory {
        let base = match location.base {
            Origin::Value(base) => self.register(base),
            Origin::Fixed(base) => base,
        };
        let (index, shift) =
            location.index.map_or((RSP, 0), |(index, shift)| (self.register(index), shift));
        Memory { base, index, shift, offset: location.offset }
    }

    pub fn input(&mut self, input: Input) -> Place {
        match input {
            Input::Value(slot) => place(self.places[slot.0 as usize]),
            Input::Memory(location) => Place::Memory(self.memory(location)),
            Input::Pool(bits) => Place::Pool(self.asm.pooled(8, bits)),
        }
    }
}

pub fn place(allocation: Allocation) -> Place {
    match allocation.as_reg() {
        Some(register) => Place::Register(register.hw_enc() as u8),
        None => {
            let slot = allocation.as_stack().expect("every operand has a place");
            Place::Memory(Memory::at(RBP, -8 * (slot.index() as i32 + 1)))
        }
    }
}
