//! What each instruction of machine IR reads and defines, and where each terminator leads.

use std::slice;

use smallvec::{SmallVec, smallvec};

use super::ir::*;

impl Block {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Source {
    fn visit_uses(&mut self, visit: &mut impl FnMut(&mut VReg)) {
        if let Source::Reg(register) = self {
            visit(register);
        }
    }
}

impl Address {
    fn visit_uses(&mut self, visit: &mut impl FnMut(&mut VReg)) {
        if let Base::Reg(base) = &mut self.base {
            visit(base);
        }
        if let Some((index, _)) = &mut self.index {
            visit(index);
        }
    }
}

impl Condition {
    pub(super) fn visit_uses(&mut self, visit: &mut impl FnMut(&mut VReg)) {
        match self {
            Condition::Int { a, b, .. } => {
                visit(a);
                b.visit_uses(visit);
            }
            Condition::Float { a, b, .. } => [a, b].into_iter().for_each(visit),
        }
    }
}

macro_rules! definitions {
    ($inst:expr, $one:path, $none:expr) => {
        match $inst {
            Inst::Const { to, .. }
            | Inst::Copy { to, .. }
            | Inst::Binary { to, .. }
            | Inst::Unary { to, .. }
            | Inst::FloatBinary { to, .. }
            | Inst::FloatUnary { to, .. }
            | Inst::Set { to, .. }
            | Inst::Select { to, .. }
            | Inst::Load { to, .. }
            | Inst::AddressOf { to, .. }
            | Inst::Allocate { to, .. } => $one(to),
            Inst::Call { results, .. } | Inst::Native { results, .. } => results,
            Inst::Store { .. }
            | Inst::WriteBarrier { .. }
            | Inst::Poll { .. }
            | Inst::Position { .. }
            | Inst::Guard { .. } => $none,
        }
    };
}

impl Inst {
    pub(super) fn visit_uses(&mut self, visit: &mut impl FnMut(&mut VReg)) {
        match self {
            Inst::Const { .. }
            | Inst::Allocate { .. }
            | Inst::Poll { .. }
            | Inst::Position { .. } => {}
            Inst::Copy { from, .. } => visit(from),
            Inst::Binary { a, b, .. } => {
                visit(a);
                b.visit_uses(visit);
            }
            Inst::Unary { a, .. } | Inst::FloatUnary { a, .. } => visit(a),
            Inst::FloatBinary { a, b, .. } => [a, b].into_iter().for_each(visit),
            Inst::Set { condition, .. } => condition.visit_uses(visit),
            Inst::Select { condition, then, otherwise, .. } => {
                condition.visit_uses(visit);
                [then, otherwise].into_iter().for_each(visit);
            }
            Inst::Load { address, .. } | Inst::AddressOf { address, .. } => {
                address.visit_uses(visit);
            }
            Inst::Store { from, address, .. } => {
                from.visit_uses(visit);
                address.visit_uses(visit);
            }
            Inst::WriteBarrier { object } => visit(object),
            Inst::Guard { condition, trap, .. } => {
                condition.visit_uses(visit);
                trap.arguments.iter_mut().for_each(visit);
            }
            Inst::Call { callee, arguments, .. } => {
                if let Callee::Register(address) = callee {
                    visit(address);
                }
                arguments.iter_mut().for_each(visit);
            }
            Inst::Native { call, .. } => call.arguments.iter_mut().for_each(visit),
        }
    }

    pub(super) fn definitions(&self) -> &[VReg] {
        definitions!(self, slice::from_ref, &[])
    }

    /// As [`Inst::definitions`].
    pub(super) fn definitions_mut(&mut self) -> &mut [VReg] {
        definitions!(self, slice::from_mut, &mut [])
    }

    /// Whether it does nothing but define one register.
    pub(super) fn is_pure(&self) -> bool {
        !matches!(
            self,
            Inst::Store { .. }
                | Inst::Allocate { .. }
                | Inst::WriteBarrier { .. }
                | Inst::Poll { .. }
                | Inst::Position { .. }
                | Inst::Guard { .. }
                | Inst::Call { .. }
                | Inst::Native { .. }
        )
    }
}

impl Terminator {
    pub(super) fn jump(target: Block) -> Terminator {
        Terminator::Jump { target, arguments: Registers::new() }
    }

    pub(super) fn redirect(&mut self, old: Block, new: Block) {
        self.visit_targets(|target| *target = if *target == old { new } else { *target });
    }

    pub(super) fn visit_uses(&mut self, visit: &mut impl FnMut(&mut VReg)) {
        match self {
            Terminator::Jump { arguments: values, .. } | Terminator::Return(values) => {
                values.iter_mut().for_each(visit);
            }
            Terminator::Branch { condition, .. } => condition.visit_uses(visit),
            Terminator::Catch { call, .. } => call.visit_uses(visit),
            Terminator::Unreachable => {}
        }
    }

    pub(super) fn targets(&self) -> SmallVec<[Block; 2]> {
        match *self {
            Terminator::Jump { target, .. } => smallvec![target],
            Terminator::Branch { then, otherwise, .. } => smallvec![then, otherwise],
            Terminator::Catch { next, handler, .. } => smallvec![next, handler],
            Terminator::Return(_) | Terminator::Unreachable => smallvec![],
        }
    }

    pub(super) fn visit_targets(&mut self, mut visit: impl FnMut(&mut Block)) {
        match self {
            Terminator::Jump { target, .. } => visit(target),
            Terminator::Branch { then: first, otherwise: second, .. }
            | Terminator::Catch { next: first, handler: second, .. } => {
                [first, second].into_iter().for_each(visit);
            }
            Terminator::Return(_) | Terminator::Unreachable => {}
        }
    }
}

impl Function {
    pub(super) fn fresh(&mut self, class: RegClass) -> VReg {
        self.register_count += 1;
        VReg::new(self.register_count - 1, class)
    }

    pub(super) fn add_block(&mut self, block: BlockData) -> Block {
        self.blocks.push(block);
        Block(self.blocks.len() as u32 - 1)
    }
}

impl BlockData {
    pub(super) fn empty(terminator: Terminator, cold: bool) -> BlockData {
        BlockData { parameters: Registers::new(), insts: Vec::new(), terminator, cold }
    }

    pub(super) fn makes_call(&self) -> bool {
        matches!(self.terminator, Terminator::Catch { .. })
            || self.insts.iter().any(|inst| matches!(inst, Inst::Call { .. } | Inst::Native { .. }))
    }

    /// Its parameters, and the results of its instructions and of the call that may end it.
    pub(super) fn definitions(&self) -> impl Iterator<Item = &VReg> {
        let catch = match &self.terminator {
            Terminator::Catch { call, .. } => Some(call),
            _ => None,
        };
        self.parameters.iter().chain(self.insts.iter().chain(catch).flat_map(Inst::definitions))
    }

    pub(super) fn visit_uses(&mut self, visit: &mut impl FnMut(&mut VReg)) {
        for inst in &mut self.insts {
            inst.visit_uses(visit);
        }
        self.terminator.visit_uses(visit);
    }
}
