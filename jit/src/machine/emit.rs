//! The walk that drives encoding: a function's blocks in the order of the layout, then its slow
//! paths and its constants.
//!
//! Each check is a jump that is not taken, to a few instructions after the function's last block.
//! Those leave the real work to a shared stub.

use std::mem;

use dynasmrt::relocations::Relocation;
use regalloc2::{
    Allocation, Block, Edit, Function, Inst, InstOrEdit, Operand, OperandKind, Output, PReg,
    RegClass,
};

use super::addressing::{Location, Origin};
use super::assembler::{Assembler, Label};
use super::ir::{Callee, Site, Width};
use super::kernel::VectorOp;
use super::layout::Layout;
use super::selected::{Selected, Slot, Step, Trap};
use super::target::{Stubs, Target};
use super::{CodeSite, CompileError};

/// A guess, to size the buffer.
const BYTES_PER_STEP: usize = 16;

/// How a target turns steps, whose operands have their places, into bytes.
pub trait Encode: Target {
    type Relocation: Relocation;
    /// A slow path that only this target needs.
    type Detour;

    /// The sizes of code, from the least, past which some jump needs a longer form.
    const REACHES: &[usize];
    /// A byte to fill gaps with, which stops the processor if it runs.
    const PADDING: u8;

    fn op(emitter: &mut Emitter<Self>, op: Self::Op);

    /// A move between two places, of which one at least is a register.
    fn transfer(emitter: &mut Emitter<Self>, from: Allocation, to: Allocation);

    fn jump(emitter: &mut Emitter<Self>, target: Label);

    /// Jumps if the comparison comes out as `outcome`.
    fn jump_if(emitter: &mut Emitter<Self>, compare: &Self::Compare, outcome: bool, target: Label);

    /// Jumps to the target at `index`.
    fn jump_through(
        emitter: &mut Emitter<Self>,
        targets: Vec<Label>,
        index: u8,
        temporaries: [u8; 2],
    );

    /// Of a kernel. The registers are the result's and the operands', and a pointer is a register.
    fn vector(emitter: &mut Emitter<Self>, op: VectorOp, lane: Width, registers: [u8; 4]);

    fn advance(emitter: &mut Emitter<Self>, register: u8, amount: i32);

    /// Jumps if that being so, without sign, is `outcome`.
    fn jump_if_at_least(emitter: &mut Emitter<Self>, a: u8, b: u32, outcome: bool, target: Label);

    /// Makes the processor ready for scalar code again.
    fn end_vectors(emitter: &mut Emitter<Self>);

    /// Pads to the start of an innermost loop.
    fn align_loop(emitter: &mut Emitter<Self>);

    /// It keeps every register, since it may come after other code.
    fn prologue(emitter: &mut Emitter<Self>);

    fn epilogue(emitter: &mut Emitter<Self>, framed: bool);

    /// Gives up the frame, and jumps.
    fn tail_call(emitter: &mut Emitter<Self>, callee: Callee);

    /// A `Call`, a `Native` or a `CallC`.
    fn call(emitter: &mut Emitter<Self>, step: &Step<Self>, landing_pad: Option<Label>);

    fn slow_path(emitter: &mut Emitter<Self>, path: SlowPath<Self>);

    fn unreachable(emitter: &mut Emitter<Self>);
}

pub enum SlowPath<'a, T: Encode> {
    /// `pending` bytes of the frame are still to be taken from the stack.
    Poll {
        pending: i32,
        site: Site,
        back: Label,
    },
    Refill {
        class: u32,
        site: Site,
        retry: Label,
    },
    Remember {
        object: u8,
        back: Label,
    },
    Trap {
        trap: &'a Trap,
        places: &'a [Allocation],
    },
    /// A native function has failed.
    Unwind {
        site: Site,
        landing_pad: Option<Label>,
    },
    /// Stands in for a lazy callee.
    Resolve {
        token: usize,
        /// The end of the jump, if it is a tail call.
        jump: Option<Label>,
    },
    LandingPad {
        handler: Label,
    },
    Detour(T::Detour),
}

/// Code that has no address yet: every position in it is an offset.
pub struct Assembly {
    pub bytes: Vec<u8>,
    /// Where the constants begin.
    pub pool: usize,
    /// The end of each direct call or jump that leaves this code, and the address that it goes to.
    pub calls: Vec<(usize, usize)>,
    pub sites: Vec<CodeSite>,
    /// Where each stretch begins. Only a listing keeps them.
    pub stretches: Vec<(usize, Stretch)>,
}

/// What some bytes were emitted for.
#[derive(Clone, Copy)]
pub enum Stretch {
    Block(usize),
    Step(usize),
    /// The slow path of a step, or of a prologue.
    SlowPath(Option<usize>),
}

pub struct Emitter<'a, T: Encode> {
    pub asm: Assembler<T>,
    pub target: &'a T,
    pub code: &'a Selected<T>,
    pub layout: &'a Layout,
    pub stubs: &'a Stubs,
    /// Of each block.
    pub labels: Vec<Label>,
    /// The current step, its operands, and where they are.
    step: Option<usize>,
    operands: &'a [Operand],
    pub places: &'a [Allocation],
    slow_paths: Vec<(Label, Option<usize>, SlowPath<'a, T>)>,
    calls: Vec<(usize, usize)>,
    /// Each return address, with its landing pad.
    sites: Vec<(usize, Site, Option<Label>)>,
    stretches: Vec<(usize, Stretch)>,
}

/// Few functions are too large for the shortest jumps, so those are simply emitted again.
pub(super) fn emit<T: Encode>(
    target: &T,
    code: &Selected<T>,
    allocation: &Output,
    layout: &Layout,
    stubs: &Stubs,
) -> Result<Assembly, CompileError> {
    let attempt = |&reach: &usize| {
        let mut emitter = Emitter::new(target, code, layout, stubs);
        emitter.asm.reach = reach;
        for (position, &block) in layout.order.iter().enumerate() {
            let next = layout.order.get(position + 1).map(|&next| emitter.labels[next]);
            emitter.block(allocation, block, next);
        }
        emitter.finish()
    };
    T::REACHES.iter().find_map(attempt).ok_or(CompileError::OutOfCodeMemory)
}

impl<'a, T: Encode> Emitter<'a, T> {
    pub fn new(target: &'a T, code: &'a Selected<T>, layout: &'a Layout, stubs: &'a Stubs) -> Self {
        let mut asm = Assembler::new(BYTES_PER_STEP * code.steps.len());
        let labels = code.blocks.iter().map(|_| asm.label()).collect();
        Emitter {
            asm,
            target,
            code,
            layout,
            stubs,
            labels,
            step: None,
            operands: &[],
            places: &[],
            slow_paths: Vec::new(),
            calls: Vec::new(),
            sites: Vec::new(),
            stretches: Vec::new(),
        }
    }

    /// `next` is the block that follows in the layout.
    fn block(&mut self, allocation: &'a Output, block: usize, next: Option<Label>) {
        let placement = self.layout.blocks[block];
        if placement.aligned {
            T::align_loop(self);
        }
        self.asm.bind(self.labels[block]);
        self.begin(Stretch::Block(block));
        if placement.opens_frame {
            self.step = None;
            T::prologue(self);
        }
        for item in allocation.block_insts_and_edits(self.code, Block::new(block)) {
            match item {
                InstOrEdit::Edit(&Edit::Move { from, to }) => self.transfer(from, to),
                InstOrEdit::Inst(inst) => {
                    self.step = Some(inst.index());
                    self.operands = self.code.inst_operands(inst);
                    self.places = allocation.inst_allocs(inst);
                    self.begin(Stretch::Step(inst.index()));
                    self.step(inst, block, next);
                }
            }
        }
    }

    fn step(&mut self, inst: Inst, block: usize, next: Option<Label>) {
        let ends_block = inst.index() + 1 == self.code.blocks[block].steps.end;
        match &self.code.steps[inst.index()] {
            Step::Parameters | Step::KeepAlive => {}
            Step::Op(op) => T::op(self, *op),
            Step::Kernel(kernel) => self.kernel(kernel),
            Step::Guard { compare, fails_if, trap } => {
                let trap = self.slow_path(SlowPath::Trap { trap, places: self.places });
                T::jump_if(self, compare, *fails_if, trap);
            }
            call @ (Step::Call { .. } | Step::Native { .. }) if ends_block => {
                let handler = self.successor(block, 1);
                let landing_pad = self.slow_path(SlowPath::LandingPad { handler });
                T::call(self, call, Some(landing_pad));
                self.go_to(self.successor(block, 0), next);
            }
            call @ (Step::Call { .. } | Step::Native { .. } | Step::CallC { .. }) => {
                T::call(self, call, None)
            }
            Step::Jump => self.go_to(self.successor(block, 0), next),
            Step::Branch(compare) => {
                let (then, otherwise) = (self.successor(block, 0), self.successor(block, 1));
                // If neither follows, the conditional jump is the one that closes a loop.
                let holds = next == Some(otherwise)
                    || next != Some(then) && self.asm.offset_of(otherwise).is_none();
                let (taken, other) = if holds { (then, otherwise) } else { (otherwise, then) };
                T::jump_if(self, compare, holds, taken);
                self.go_to(other, next);
            }
            Step::Table { index, temporaries, entries } => {
                let targets = entries.iter().map(|&entry| self.successor(block, entry as usize));
                let targets = targets.collect();
                let temporaries = temporaries.map(|slot| self.register(slot));
                T::jump_through(self, targets, self.register(*index), temporaries);
            }
            Step::TailCall(callee) => T::tail_call(self, *callee),
            Step::Return => T::epilogue(self, self.layout.blocks[block].framed),
            Step::Unreachable => T::unreachable(self),
        }
    }

    fn successor(&self, block: usize, which: usize) -> Label {
        let successor = self.code.blocks[block].successors[which];
        self.labels[self.layout.blocks[successor.index()].destination]
    }

    fn go_to(&mut self, target: Label, next: Option<Label>) {
        if Some(target) != next {
            T::jump(self, target);
        }
    }

    fn begin(&mut self, stretch: Stretch) {
        if self.code.notes.is_some() {
            self.stretches.push((self.asm.offset(), stretch));
        }
    }

    /// Emits the slow paths and the constants. `None` if the code has outgrown its reach.
    pub fn finish(mut self) -> Option<Assembly> {
        for (label, step, path) in mem::take(&mut self.slow_paths) {
            self.asm.bind(label);
            self.begin(Stretch::SlowPath(step));
            T::slow_path(&mut self, path);
        }
        // Even a call that never returns has its return address inside the function.
        if self.sites.last().is_some_and(|&(address, ..)| address == self.asm.offset()) {
            T::unreachable(&mut self);
        }
        let Emitter { asm, calls, sites, stretches, .. } = self;
        let resolve = |(address, site, pad): (_, _, Option<Label>)| {
            let landing_pad = pad.and_then(|pad| asm.offset_of(pad));
            CodeSite { address, site, landing_pad }
        };
        let sites = sites.into_iter().map(resolve).collect();
        let (bytes, pool) = asm.finish()?;
        Some(Assembly { bytes, pool, calls, sites, stretches })
    }
}

/// Where a spill slot lies, from the frame pointer.
pub fn frame_offset(place: Allocation) -> i32 {
    -8 * (place.as_stack().expect("every operand has a place").index() as i32 + 1)
}

/// What a target encodes with.
impl<'a, T: Encode> Emitter<'a, T> {
    pub fn place(&self, slot: Slot) -> Allocation {
        self.places[slot.0 as usize]
    }

    pub fn register(&self, slot: Slot) -> u8 {
        self.place(slot).as_reg().expect("the operand asked for a register").hw_enc() as u8
    }

    pub fn registers<const COUNT: usize>(&self, slots: [Slot; COUNT]) -> [u8; COUNT] {
        slots.map(|slot| self.register(slot))
    }

    pub fn base(&self, location: Location) -> u8 {
        match location.base {
            Origin::Value(base) => self.register(base),
            Origin::Fixed(base) => base,
        }
    }

    pub fn is_float(&self, slot: Slot) -> bool {
        self.place(slot).as_reg().is_some_and(|place| place.class() == RegClass::Float)
    }

    /// Whether the current step leaves a result in this register.
    pub fn defines(&self, class: RegClass, register: u8) -> bool {
        let place = Allocation::reg(PReg::new(register.into(), class));
        let mut operands = self.operands.iter().zip(self.places);
        operands.any(|(operand, &at)| at == place && operand.kind() == OperandKind::Def)
    }

    pub fn transfer(&mut self, from: Allocation, to: Allocation) {
        if from != to {
            T::transfer(self, from, to);
        }
    }

    /// Puts `path` off until after the last block, and gives its label.
    pub fn slow_path(&mut self, path: SlowPath<'a, T>) -> Label {
        let label = self.asm.label();
        self.slow_paths.push((label, self.step, path));
        label
    }

    /// Makes the call or jump just emitted go to `address`, once this code has an address itself.
    pub fn link_to(&mut self, address: usize) {
        self.calls.push((self.asm.offset(), address));
    }

    /// Records the return address of the call just emitted.
    pub fn mark(&mut self, site: Site, landing_pad: Option<Label>) {
        self.sites.push((self.asm.offset(), site, landing_pad));
    }
}
