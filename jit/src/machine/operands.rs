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

impl Callee {
    fn visit_uses(&mut self, visit: &mut impl FnMut(&mut VReg)) {
        if let Callee::Register(address) = self {
            visit(address);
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
    ($inst:expr, $one:path, $($borrow:tt)+) => {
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
            | Inst::MultiplyAdd { to, .. }
            | Inst::AtomicLoad { to, .. }
            | Inst::AtomicUpdate { to, .. }
            | Inst::CompareAndSwap { to, .. }
            | Inst::Allocate { to, .. } => $one(to),
            Inst::CallC(call) => match $($borrow)+ call.result {
                Some(CValue { register, .. }) => $one(register),
                None => $($borrow)+ [],
            },
            Inst::Call { results, .. } | Inst::Native { results, .. } => results,
            Inst::Kernel(kernel) => $($borrow)+ kernel.results,
            Inst::Store { .. }
            | Inst::MayReorder
            | Inst::AtomicStore { .. }
            | Inst::Fence { .. }
            | Inst::KeepAlive { .. }
            | Inst::WriteBarrier { .. }
            | Inst::Poll { .. }
            | Inst::Position { .. }
            | Inst::Guard { .. } => $($borrow)+ [],
        }
    };
}

impl Inst {
    pub(super) fn visit_uses(&mut self, visit: &mut impl FnMut(&mut VReg)) {
        match self {
            Inst::Const { .. }
            | Inst::Allocate { .. }
            | Inst::Poll { .. }
            | Inst::Fence { .. }
            | Inst::MayReorder
            | Inst::Position { .. } => {}
            Inst::Kernel(kernel) => {
                let pointers = kernel.pointers.iter_mut().map(|pointer| &mut pointer.0);
                pointers.chain(&mut kernel.inputs).chain([&mut kernel.count]).for_each(visit);
            }
            Inst::Copy { from: value, .. } | Inst::KeepAlive { value } => visit(value),
            Inst::Binary { a, b, .. } => {
                visit(a);
                b.visit_uses(visit);
            }
            Inst::Unary { a, .. } | Inst::FloatUnary { a, .. } => visit(a),
            Inst::FloatBinary { a, b, .. } => [a, b].into_iter().for_each(visit),
            Inst::MultiplyAdd { a, b, c, .. } => [a, b, c].into_iter().for_each(visit),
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
            Inst::AtomicLoad { atomic, .. } => visit(&mut atomic.address),
            Inst::AtomicStore { atomic, from: value }
            | Inst::AtomicUpdate { atomic, value, .. } => {
                [&mut atomic.address, value].into_iter().for_each(visit);
            }
            Inst::CompareAndSwap { atomic, expected, replacement, .. } => {
                [&mut atomic.address, expected, replacement].into_iter().for_each(visit);
            }
            Inst::WriteBarrier { object } => visit(object),
            Inst::Guard { condition, trap, .. } => {
                condition.visit_uses(visit);
                trap.arguments.iter_mut().for_each(visit);
            }
            Inst::Call { callee, arguments, .. } => {
                callee.visit_uses(visit);
                arguments.iter_mut().for_each(visit);
            }
            Inst::Native { call, .. } => call.arguments.iter_mut().for_each(visit),
            Inst::CallC(call) => call.arguments.iter_mut().for_each(|it| visit(&mut it.register)),
        }
    }

    pub(super) fn definitions(&self) -> &[VReg] {
        definitions!(self, slice::from_ref, &)
    }

    /// As [`Inst::definitions`].
    pub(super) fn definitions_mut(&mut self) -> &mut [VReg] {
        definitions!(self, slice::from_mut, &mut)
    }

    /// Whether it does nothing but define one register.
    pub(super) fn is_pure(&self) -> bool {
        !matches!(
            self,
            Inst::Store { .. }
                | Inst::AtomicLoad { .. }
                | Inst::AtomicStore { .. }
                | Inst::AtomicUpdate { .. }
                | Inst::CompareAndSwap { .. }
                | Inst::Fence { .. }
                | Inst::KeepAlive { .. }
                | Inst::Allocate { .. }
                | Inst::WriteBarrier { .. }
                | Inst::Poll { .. }
                | Inst::Position { .. }
                | Inst::MayReorder
                | Inst::Kernel(_)
                | Inst::Guard { .. }
                | Inst::Call { .. }
                | Inst::Native { .. }
                | Inst::CallC(_)
        )
    }

    pub(super) fn is_call(&self) -> bool {
        matches!(self, Inst::Call { .. } | Inst::Native { .. } | Inst::CallC(_))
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
            Terminator::Switch { value, .. } | Terminator::Table { index: value, .. } => {
                visit(value)
            }
            Terminator::TailCall { callee, arguments } => {
                callee.visit_uses(visit);
                arguments.iter_mut().for_each(visit);
            }
            Terminator::Unreachable => {}
        }
    }

    pub fn targets(&self) -> SmallVec<[Block; 2]> {
        match *self {
            Terminator::Jump { target, .. } => smallvec![target],
            Terminator::Branch { then, otherwise, .. } => smallvec![then, otherwise],
            Terminator::Catch { next, handler, .. } => smallvec![next, handler],
            Terminator::Switch { ref cases, default, .. } => {
                cases.iter().map(|case| case.1).chain([default]).collect()
            }
            Terminator::Table { ref targets, .. } => targets[..].into(),
            Terminator::Return(_) | Terminator::TailCall { .. } | Terminator::Unreachable => {
                smallvec![]
            }
        }
    }

    pub(super) fn visit_targets(&mut self, mut visit: impl FnMut(&mut Block)) {
        match self {
            Terminator::Jump { target, .. } => visit(target),
            Terminator::Branch { then: first, otherwise: second, .. }
            | Terminator::Catch { next: first, handler: second, .. } => {
                [first, second].into_iter().for_each(visit);
            }
            Terminator::Switch { cases, default, .. } => {
                cases.iter_mut().map(|case| &mut case.1).chain([default]).for_each(visit);
            }
            Terminator::Table { targets, .. } => targets.iter_mut().for_each(visit),
            Terminator::Return(_) | Terminator::TailCall { .. } | Terminator::Unreachable => {}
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
        matches!(self.terminator, Terminator::Catch { .. }) || self.insts.iter().any(Inst::is_call)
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
