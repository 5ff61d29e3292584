//! Code before a loop, with tests that must all pass for a faster form of the loop to run.

use std::mem;

use hashbrown::HashMap;

use super::induction::{Induction, Limit, Origin};
use crate::machine::ir::BinaryOp::{Add, Sub};
use crate::machine::ir::*;

pub struct Preamble<'a> {
    pub function: &'a mut Function,
    /// Stretches of code that each end in a condition and the outcome that it must have.
    tests: Vec<(Vec<Inst>, Condition, bool)>,
    /// What follows the last test.
    pub code: Vec<Inst>,
    first_values: HashMap<VReg, VReg>,
}

impl<'a> Preamble<'a> {
    pub fn new(function: &'a mut Function) -> Self {
        Preamble { function, tests: Vec::new(), code: Vec::new(), first_values: HashMap::new() }
    }

    pub fn require(&mut self, condition: Condition, holds: bool) {
        self.tests.push((mem::take(&mut self.code), condition, holds));
    }

    pub fn require_that(&mut self, a: VReg, test: IntTest, b: Source) {
        self.require(Condition::Int { test, width: Width::W64, a, b }, true);
    }

    pub fn define(&mut self, class: RegClass, inst: impl FnOnce(VReg) -> Inst) -> VReg {
        let to = self.function.fresh(class);
        self.code.push(inst(to));
        to
    }

    pub fn compute(&mut self, op: BinaryOp, a: VReg, b: Source) -> VReg {
        self.define(RegClass::Int, |to| Inst::Binary { op, width: Width::W64, to, a, b })
    }

    pub fn register(&mut self, source: Source) -> VReg {
        match source {
            Source::Reg(register) => register,
            Source::Imm(it) => self.define(RegClass::Int, |to| Inst::Const { to, bits: it as u64 }),
        }
    }

    /// What a value with a slope is in the first iteration.
    pub fn first_value(&mut self, induction: &Induction, value: VReg) -> VReg {
        if let Some(&known) = self.first_values.get(&value) {
            return known;
        }
        let first = match induction.origin(value) {
            None => value,
            Some(Origin::Counter(first)) => first,
            Some(Origin::Derived(op, a, b)) => {
                let a = self.first_value(induction, a);
                let b = match b {
                    Source::Reg(b) => Source::Reg(self.first_value(induction, b)),
                    _ => b,
                };
                self.compute(op, a, b)
            }
        };
        self.first_values.insert(value, first);
        first
    }

    /// How often a counted exit is passed, modulo 2⁶⁴, if it is passed at all.
    pub fn passes(&mut self, induction: &Induction, limit: Limit) -> VReg {
        let first = self.first_value(induction, limit.changing);
        let bound = self.register(limit.bound);
        let (from, to) = if limit.slope == 1 { (first, bound) } else { (bound, first) };
        let distance = self.compute(Sub, to, Source::Reg(from));
        match limit.endless_bound() {
            Some(_) => self.compute(Add, distance, Source::Imm(1)),
            None => distance,
        }
    }

    pub fn has_tests(&self) -> bool {
        !self.tests.is_empty()
    }

    /// Appends all to `block`, and gives the block in which it ends, with the terminator that
    /// `block` had. A test that fails goes on to `otherwise`.
    pub fn install(self, mut block: usize, otherwise: Terminator) -> usize {
        let Preamble { function, tests, code, .. } = self;
        let (last, mut failed) = (function.blocks[block].terminator.clone(), None);
        for (code, condition, holds) in tests {
            let failed = *failed.get_or_insert_with(|| {
                function.add_block(BlockData::empty(otherwise.clone(), false))
            });
            let next = function.add_block(BlockData::empty(last.clone(), false));
            let (then, otherwise) = if holds { (next, failed) } else { (failed, next) };
            function.blocks[block].insts.extend(code);
            function.blocks[block].terminator = Terminator::Branch { condition, then, otherwise };
            block = next.index();
        }
        function.blocks[block].insts.extend(code);
        block
    }
}
