//! The walk that drives instruction selection, and what it offers a target.
//!
//! Two kinds of instruction are put off until their result is read. A constant is then made anew
//! for each use that cannot take it as an immediate, so it never holds a register for long. A
//! pure instruction with one use, in its own block, waits for that use, which may fold it in.

use std::fmt::Display;
use std::mem;

use regalloc2::{Operand, PReg, PRegSet};
use smallvec::SmallVec;

use super::code::{CompileError, MAX_FRAME_SIZE};
use super::foreign::reserve_stack_arguments;
use super::ir::*;
use super::order::Loops;
use super::print::Parameters;
use super::selected::{Note, Selected, SelectedBlock, Slot, Step};
use super::target::Target;

/// How many instructions may wait at once. It bounds the recursion when they feed one another.
const MAX_WAITING: usize = 6;

/// What is known of a virtual register.
#[derive(Clone, Copy, Default)]
struct Value {
    constant: Option<u64>,
    /// The uses that are still to be selected.
    uses: u32,
    last_used_in: u32,
    /// The header of the loop that defines it.
    defined_in: u32,
    /// A block parameter that it is passed to.
    feeds: Option<VReg>,
}

pub struct Selector<'a, T: Target> {
    pub target: &'a T,
    values: Vec<Value>,
    waiting: SmallVec<[&'a Inst; MAX_WAITING]>,
    /// Of the step that is being put together.
    operands: SmallVec<[Operand; 8]>,
    /// The header of the current loop.
    header: u32,
    /// Whether the current block is a cold one in a loop that is not.
    is_detour: bool,
    /// What the next step is selected from.
    note: Note,
    pub(super) code: Selected<T>,
}

pub(super) fn select<T: Target>(
    target: &T,
    function: &mut Function,
    loops: &Loops,
    takes_notes: bool,
) -> Result<Selected<T>, CompileError> {
    if function.scratch_size as usize > MAX_FRAME_SIZE {
        return Err(CompileError::FrameTooLarge);
    }
    reserve_stack_arguments::<T>(function);
    let values = survey(function, loops);
    let size = function.blocks.iter().map(|block| block.insts.len() + 2).sum();
    let words_offset = (function.scratch_size as usize).next_multiple_of(8);
    let mut code = Selected {
        blocks: function.blocks.iter().map(|_| SelectedBlock::default()).collect(),
        steps: Vec::with_capacity(size),
        operands: Vec::with_capacity(3 * size),
        operand_starts: Vec::with_capacity(size + 1),
        clobbers: Vec::with_capacity(size),
        register_count: 0,
        words_offset,
        scratch_size: words_offset,
        calls: false,
        entry_site: function.entry_site,
        notes: takes_notes.then(Vec::new),
    };
    code.operand_starts.push(0);
    let (waiting, operands) = Default::default();
    let note = Note { site: function.entry_site, text: String::new(), is_copy: false };
    let mut selector =
        Selector { target, values, waiting, operands, header: 0, is_detour: false, note, code };
    for index in 0..function.blocks.len() {
        let header = loops.header[index];
        selector.header = header;
        selector.is_detour =
            header != 0 && function.blocks[index].cold && !function.blocks[header as usize].cold;
        selector.block(function, index)?;
    }
    selector.code.register_count = selector.values.len();
    Ok(selector.code)
}

fn survey(function: &mut Function, loops: &Loops) -> Vec<Value> {
    let mut values = vec![Value::default(); function.register_count];
    for index in 0..function.blocks.len() {
        function.blocks[index].visit_uses(&mut |register| {
            let value = &mut values[register.vreg()];
            value.uses += 1;
            value.last_used_in = index as u32;
        });
        let block = &function.blocks[index];
        for register in block.insts.iter().flat_map(Inst::definitions).chain(&block.parameters) {
            values[register.vreg()].defined_in = loops.header[index];
        }
        if let Terminator::Jump { target, arguments } = &block.terminator {
            let parameters = &function.blocks[target.index()].parameters;
            for (argument, &parameter) in arguments.iter().zip(parameters) {
                values[argument.vreg()].feeds.get_or_insert(parameter);
            }
        }
    }
    values
}

/// A store counts so that the stack check, which goes with the frame, comes before every effect.
fn needs_frame(inst: &Inst) -> bool {
    match inst {
        Inst::Load { address, .. } | Inst::AddressOf { address, .. } => {
            address.base == Base::Scratch
        }
        Inst::Position { .. } | Inst::KeepAlive { .. } | Inst::MayReorder => false,
        _ => !inst.is_pure(),
    }
}

impl<'a, T: Target> Selector<'a, T> {
    fn block(&mut self, function: &'a Function, index: usize) -> Result<(), CompileError> {
        let block = &function.blocks[index];
        let start = self.code.steps.len();
        if index == 0 {
            self.describe(Parameters(&block.parameters));
            self.parameters(&block.parameters)?;
        } else {
            self.code.blocks[index].parameters = block.parameters.clone();
        }
        if let [from] = self.code.blocks[index].predecessors[..]
            && let Terminator::Catch { call, next, .. } = &function.blocks[from.index()].terminator
            && next.index() == index
        {
            self.load_results(call)?;
        }
        for inst in &block.insts {
            self.inst(inst, index)?;
        }
        self.terminator(&block.terminator, index)?;
        debug_assert!(self.waiting.is_empty());

        for target in block.terminator.targets() {
            self.code.blocks[index].successors.push(regalloc2::Block(target.0));
            self.code.blocks[target.index()].predecessors.push(regalloc2::Block::new(index));
        }
        let selected = &mut self.code.blocks[index];
        selected.steps = start..self.code.steps.len();
        selected.cold = block.cold;
        selected.needs_frame = block.insts.iter().any(needs_frame)
            || matches!(block.terminator, Terminator::Catch { .. } | Terminator::TailCall { .. });
        Ok(())
    }

    fn inst(&mut self, inst: &'a Inst, block: usize) -> Result<(), CompileError> {
        self.describe(inst);
        match inst {
            &Inst::Position { site } => self.note.site = site,
            Inst::MayReorder => {}
            Inst::Kernel(kernel) => self.kernel(kernel),
            &Inst::Const { to, bits } => self.values[to.vreg()].constant = Some(bits),
            Inst::Guard { condition, fails_if, trap } => self.guard(*condition, *fails_if, trap),
            Inst::Call { .. } | Inst::Native { .. } => {
                self.call(inst, self.is_detour)?;
                self.load_results(inst)?;
            }
            Inst::CallC(call) => self.call_c(call, self.is_detour),
            &Inst::KeepAlive { value } if self.constant(value).is_some() => {}
            &Inst::KeepAlive { value } => {
                self.read_anywhere(value);
                self.push_step(Step::KeepAlive, PRegSet::empty());
            }
            _ if !inst.is_pure() => {
                // A load must not pass a store, and nothing may pass a collection.
                let is_store = matches!(inst, Inst::Store { .. });
                self.flush(|waiting| !is_store || matches!(waiting, Inst::Load { .. }));
                T::select(self, inst);
            }
            _ => {
                let value = self.values[inst.definitions()[0].vreg()];
                if value.uses != 1
                    || value.last_used_in as usize != block
                    || !T::may_fold(self, inst)
                {
                    self.select_before(inst);
                    return Ok(());
                }
                if self.waiting.len() == MAX_WAITING {
                    let oldest = self.waiting.remove(0);
                    self.select_before(oldest);
                }
                self.waiting.push(inst);
            }
        }
        Ok(())
    }

    fn terminator(&mut self, terminator: &Terminator, block: usize) -> Result<(), CompileError> {
        self.describe(terminator);
        match terminator {
            Terminator::Jump { arguments, .. } => {
                let arguments = arguments.iter().map(|&argument| self.obtain(argument)).collect();
                self.code.blocks[block].arguments = arguments;
                self.push_step(Step::Jump, PRegSet::empty());
            }
            Terminator::Branch { condition, .. } => {
                let compare = T::select_compare(self, *condition);
                self.push_step(Step::Branch(compare), PRegSet::empty());
            }
            Terminator::Catch { call, .. } => self.call(call, false)?,
            Terminator::Switch { .. } => unreachable!("every switch has been expanded"),
            Terminator::Table { index, entries, .. } => {
                let (index, temporaries) =
                    (self.read(*index), [self.temporary(), self.temporary()]);
                let entries = entries[..].into();
                self.push_step(Step::Table { index, temporaries, entries }, PRegSet::empty());
            }
            Terminator::TailCall { callee, arguments } => {
                self.flush(|_| true);
                self.pass_to(*callee, arguments)?;
                self.push_step(Step::TailCall(*callee), PRegSet::empty());
                // The prologue's check lets an interrupt stop a cycle of tail calls.
                self.code.calls = true;
            }
            Terminator::Return(results) => {
                self.flush(|_| true);
                self.pass(results)?;
                self.push_step(Step::Return, PRegSet::empty());
            }
            Terminator::Unreachable => self.push_step(Step::Unreachable, PRegSet::empty()),
        }
        Ok(())
    }

    /// Selects the waiting instructions that are `due`.
    pub(super) fn flush(&mut self, due: impl Fn(&Inst) -> bool) {
        while let Some(position) = self.waiting.iter().position(|inst| due(inst)) {
            let inst = self.waiting.remove(position);
            self.select_before(inst);
        }
    }

    /// Selects `inst` ahead of the step that is being put together.
    pub(super) fn select_before(&mut self, inst: &Inst) {
        let operands = mem::take(&mut self.operands);
        let interrupted = mem::take(&mut self.note.text);
        self.describe(inst);
        self.note.is_copy = matches!(inst, Inst::Const { .. } | Inst::Copy { .. });
        T::select(self, inst);
        (self.operands, self.note.text, self.note.is_copy) = (operands, interrupted, false);
    }

    fn describe(&mut self, source: impl Display) {
        if self.code.notes.is_some() {
            self.note.text = source.to_string();
        }
    }

    /// A register that holds the value by now.
    fn obtain(&mut self, register: VReg) -> VReg {
        if let Some(bits) = self.constant(register) {
            let to = self.new_register(register.class());
            self.select_before(&Inst::Const { to, bits });
            return to;
        }
        if let Some(inst) = self.waiting(register) {
            self.fold(register);
            self.select_before(inst);
        }
        let uses = &mut self.values[register.vreg()].uses;
        *uses = uses.saturating_sub(1);
        register
    }

    pub fn new_register(&mut self, class: RegClass) -> VReg {
        self.values.push(Value::default());
        VReg::new(self.values.len() - 1, class)
    }

    fn operand(&mut self, operand: Operand) -> Slot {
        self.operands.push(operand);
        Slot(self.operands.len() as u32 - 1)
    }

    pub(super) fn is_used(&self, register: VReg) -> bool {
        self.values[register.vreg()].uses > 0
    }

    pub(super) fn push_step(&mut self, step: Step<T>, clobbers: PRegSet) {
        self.code.operands.extend_from_slice(&self.operands);
        self.operands.clear();
        self.code.operand_starts.push(self.code.operands.len() as u32);
        self.code.clobbers.push(clobbers);
        self.code.steps.push(step);
        if let Some(notes) = &mut self.code.notes {
            notes.push(self.note.clone());
        }
    }
}

/// What a target selects with: it names the operands of an instruction, and then pushes it.
impl<'a, T: Target> Selector<'a, T> {
    /// The constant that `register` stands for, if any.
    pub fn constant(&self, register: VReg) -> Option<u64> {
        self.values[register.vreg()].constant
    }

    pub fn known(&self, source: Source) -> Option<u64> {
        match source {
            Source::Reg(register) => self.constant(register),
            Source::Imm(value) => Some(value as u64),
        }
    }

    /// A register for `source`. An immediate becomes a constant, which costs nothing until read.
    pub fn register_of(&mut self, source: Source) -> VReg {
        match source {
            Source::Reg(register) => register,
            Source::Imm(value) => {
                let register = self.new_register(RegClass::Int);
                self.values[register.vreg()].constant = Some(value as u64);
                register
            }
        }
    }

    /// The instruction that defines `register`, if the current one may take over its work.
    pub fn waiting(&self, register: VReg) -> Option<&'a Inst> {
        self.waiting.iter().copied().find(|inst| inst.definitions()[0] == register)
    }

    /// Takes over the work of the waiting instruction that defines `register`.
    pub fn fold(&mut self, register: VReg) {
        self.waiting.retain(|inst| inst.definitions()[0] != register);
    }

    /// How likely it is that `to` can have the register of `operand` without a move.
    pub fn affinity(&self, to: VReg, operand: VReg) -> u8 {
        let value = &self.values[operand.vreg()];
        if self.values[to.vreg()].feeds == Some(operand) {
            2
        } else {
            u8::from(value.constant.is_some() || value.uses == 1 && value.defined_in == self.header)
        }
    }

    pub fn read(&mut self, register: VReg) -> Slot {
        let register = self.obtain(register);
        self.operand(Operand::reg_use(register))
    }

    /// From a register or from the frame.
    pub fn read_anywhere(&mut self, register: VReg) -> Slot {
        let register = self.obtain(register);
        self.operand(Operand::any_use(register))
    }

    pub fn read_from(&mut self, register: VReg, place: PReg) -> Slot {
        let register = self.obtain(register);
        self.operand(Operand::reg_fixed_use(register, place))
    }

    /// After all is read, so perhaps to the register of an input.
    pub fn write(&mut self, register: VReg) -> Slot {
        self.operand(Operand::reg_def(register))
    }

    /// To a register that no input has.
    pub fn write_early(&mut self, register: VReg) -> Slot {
        self.operand(Operand::reg_def_at_start(register))
    }

    /// To a register that first holds `input`.
    pub fn write_over(&mut self, register: VReg, input: VReg) -> Slot {
        let input = self.read(input);
        self.operand(Operand::reg_reuse_def(register, input.0 as usize))
    }

    pub fn write_to(&mut self, register: VReg, place: PReg) -> Slot {
        self.operand(Operand::reg_fixed_def(register, place))
    }

    /// An integer register for the instruction's own use.
    pub fn temporary(&mut self) -> Slot {
        let register = self.new_register(RegClass::Int);
        self.write_early(register)
    }

    pub fn push(&mut self, op: T::Op) {
        self.push_step(Step::Op(op), PRegSet::empty());
    }

    pub fn push_clobbering(&mut self, op: T::Op, clobbered: PReg) {
        self.push_step(Step::Op(op), PRegSet::empty().with(clobbered));
    }
}
