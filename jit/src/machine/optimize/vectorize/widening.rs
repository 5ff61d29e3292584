//! Turns the values that a loop's stores and reductions need into vectors.

use hashbrown::HashMap;

use super::super::induction::Exit;
use super::super::preamble::Preamble;
use super::accesses::{Access, Role};
use super::arithmetic::Mask;
use super::program::{Program, Vector};
use super::reductions::extremum;
use super::{Loop, Plan};
use crate::machine::ir::*;
use crate::machine::kernel::VectorOp;

#[derive(Clone, Copy)]
enum Definition<'a> {
    Inst(&'a Inst),
    Access(&'a Access),
    Parameter { block: usize, position: usize },
}

struct Widener<'a, 'f> {
    scalar: &'a Loop<'a>,
    preamble: &'a mut Preamble<'f>,
    program: Program,
    definitions: HashMap<VReg, Definition<'a>>,
    vectors: HashMap<VReg, Vector>,
    /// What each value with a slope is in the lanes of the first iterations.
    firsts: HashMap<VReg, Vector>,
    masks: HashMap<usize, Option<Mask>>,
    /// Each carried vector, and what it gains in an iteration.
    increments: Vec<(Vector, Vector)>,
}

impl Loop<'_> {
    /// The blocks that lead to one that is not the header, and what each gives a parameter.
    pub(super) fn incoming(
        &self,
        block: usize,
        position: usize,
    ) -> impl Iterator<Item = (usize, VReg)> {
        self.flow.predecessors[block].iter().map(move |from| {
            match &self.block(from.index()).terminator {
                Terminator::Jump { arguments, .. } => (from.index(), arguments[position]),
                _ => unreachable!("only a jump leads to a block with parameters"),
            }
        })
    }
}

pub fn widen(plan: &Plan, preamble: &mut Preamble, lane_size: u32) -> Option<Program> {
    let (vectors, firsts, masks, increments) = Default::default();
    let (program, definitions) = (Program::new(plan.unit, lane_size), definitions(plan));
    let scalar = plan.scalar;
    let mut this =
        Widener { scalar, preamble, program, definitions, vectors, firsts, masks, increments };
    for reduction in &plan.reductions {
        let identity = this.program.constant(reduction.identity());
        let total = this.program.is_lane(reduction.width).then(|| this.program.carry(identity))?;
        this.vectors.insert(reduction.carried.parameter, total);
    }
    for (at, store) in plan.accesses.all.iter().enumerate() {
        let (Role::Store(from), Some((pointer, offset))) = (store.role, store.run) else {
            continue;
        };
        let value = this.source(from)?;
        // Other values are widened when they are first needed, but no load may pass a store.
        for earlier in &plan.accesses.all[..at] {
            match earlier.role {
                Role::Load(to) => _ = this.vector(to)?,
                Role::ReadAhead(carried) => _ = this.vector(carried.parameter)?,
                Role::Store(_) => {}
            }
        }
        this.program.emit(VectorOp::Store { pointer, offset }, [value]);
    }
    for reduction in &plan.reductions {
        let next = this.vector(reduction.carried.next)?;
        this.program.close(this.vectors[&reduction.carried.parameter], next, Some(reduction.op));
    }
    for (value, increment) in this.increments {
        let next = this.program.emit(VectorOp::Add, [value, increment]);
        this.program.close(value, next, None);
    }
    let has_effect = !plan.reductions.is_empty()
        || plan.accesses.all.iter().any(|it| matches!(it.role, Role::Store(_)));
    has_effect.then_some(this.program)
}

fn definitions<'a>(plan: &'a Plan) -> HashMap<VReg, Definition<'a>> {
    let scalar = plan.scalar;
    let insts = scalar.insts().filter(|inst| inst.is_pure());
    let mut all: HashMap<_, _> =
        insts.map(|it| (it.definitions()[0], Definition::Inst(it))).collect();
    for block in scalar.body.clone().skip(1) {
        for (position, &parameter) in scalar.block(block).parameters.iter().enumerate() {
            all.insert(parameter, Definition::Parameter { block, position });
        }
    }
    for access in &plan.accesses.all {
        match access.role {
            Role::Load(to) => all.insert(to, Definition::Access(access)),
            Role::ReadAhead(it) => all.insert(it.parameter, Definition::Access(access)),
            Role::Store(_) => None,
        };
    }
    all
}

impl Widener<'_, '_> {
    fn source(&mut self, source: Source) -> Option<Vector> {
        match source {
            Source::Reg(register) => self.vector(register),
            Source::Imm(bits) => Some(self.program.constant(bits as u64)),
        }
    }

    fn vector(&mut self, value: VReg) -> Option<Vector> {
        if let Some(&known) = self.vectors.get(&value) {
            return Some(known);
        }
        let vector = match self.scalar.slope(value) {
            Some(0) => self.first(value)?,
            Some(slope) => {
                let (first, increment) = (self.first(value)?, self.increment(slope));
                self.growing(first, increment)
            }
            None => match *self.definitions.get(&value)? {
                Definition::Inst(inst) => self.inst(inst)?,
                Definition::Access(access) => self.load(access),
                Definition::Parameter { block, position } => self.parameter(block, position)?,
            },
        };
        self.vectors.insert(value, vector);
        Some(vector)
    }

    fn first(&mut self, value: VReg) -> Option<Vector> {
        if let Some(&known) = self.firsts.get(&value) {
            return Some(known);
        }
        let start = self.preamble.first_value(&self.scalar.induction, value);
        let mut first = self.repeated(start);
        if let Some(slope) = self.scalar.slope(value).filter(|&slope| slope != 0) {
            let ramp = self.program.ramp(slope)?;
            first = self.program.emit(VectorOp::Add, [first, ramp]);
        }
        self.firsts.insert(value, first);
        Some(first)
    }

    fn increment(&mut self, slope: i64) -> Vector {
        self.program.constant((slope as u64).wrapping_mul(self.program.lanes().into()))
    }

    fn growing(&mut self, first: Vector, increment: Vector) -> Vector {
        let value = self.program.carry(first);
        self.increments.push((value, increment));
        value
    }

    /// A value from before the loop, in every lane.
    fn repeated(&mut self, mut a: VReg) -> Vector {
        if let Some(bits) = self.scalar.constant(Source::Reg(a)) {
            return self.program.constant(bits);
        }
        if a.class() == RegClass::Int {
            if let size @ ..4 = self.program.lane_size {
                let lane = (1 << (8 * size)) - 1;
                a = self.preamble.compute(BinaryOp::And, a, Source::Imm(lane));
                a = self.preamble.compute(BinaryOp::Mul, a, Source::Imm(0xffff_ffff / lane));
            }
            let (op, width) = (FloatUnaryOp::FromBits, Width::W64);
            a = self.preamble.define(RegClass::Float, |to| Inst::FloatUnary { op, width, to, a });
        }
        self.program.input(a)
    }

    fn load(&mut self, access: &Access) -> Vector {
        let Some((pointer, offset)) = access.run else {
            let element = access.load_first(self.scalar, self.preamble);
            return self.repeated(element);
        };
        let size = if self.program.lane_size < 4 { 4 } else { access.scalar.size() };
        self.program.emit(VectorOp::Load { size, pointer, offset }, [])
    }

    fn inst(&mut self, inst: &Inst) -> Option<Vector> {
        match *inst {
            Inst::Binary { op: BinaryOp::Mul, width: Width::W64, a, b: Source::Reg(b), .. }
                if self.scalar.slope(a).and(self.scalar.slope(b)).is_some() =>
            {
                self.product_of_slopes(a, b)
            }
            Inst::Binary { op, width, a, b, .. } => {
                let a = self.vector(a)?;
                if let Some(b) = self.scalar.constant(b) {
                    return self.program.by_constant(op, width, a, b);
                }
                let b = self.source(b)?;
                self.program.binary(op, width, a, b)
            }
            Inst::Unary { op, width, a, .. } => {
                let a = self.vector(a)?;
                self.program.unary(op, width, a)
            }
            Inst::FloatUnary { op, width, a, .. } => {
                let a = self.vector(a)?;
                self.program.float_unary(op, width, a)
            }
            Inst::FloatBinary { op, width, a, b, .. } => {
                self.whole_lanes(VectorOp::FloatBinary(op), width, [a, b])
            }
            Inst::MultiplyAdd { width, a, b, c, .. } => {
                self.whole_lanes(VectorOp::MultiplyAdd, width, [a, b, c])
            }
            Inst::Set { condition, .. } => {
                let mask = self.condition(condition)?;
                Some(self.program.truth(mask))
            }
            Inst::Select { condition, then, otherwise, .. } => {
                if let Some((op, width)) = extremum(condition, then, otherwise)
                    && self.program.is_lane(width)
                {
                    return self.whole_lanes(op, width, [then, otherwise]);
                }
                let mask = self.condition(condition)?;
                let (then, otherwise) = (self.vector(then)?, self.vector(otherwise)?);
                Some(self.program.blend(mask, then, otherwise))
            }
            _ => None,
        }
    }

    fn whole_lanes<const COUNT: usize>(
        &mut self,
        op: VectorOp,
        width: Width,
        operands: [VReg; COUNT],
    ) -> Option<Vector> {
        let mut vectors = self.program.is_lane(width).then_some([0; COUNT])?;
        for (vector, operand) in vectors.iter_mut().zip(operands) {
            *vector = self.vector(operand)?;
        }
        Some(self.program.emit(op, vectors))
    }

    /// By finite differences, since no vector unit here multiplies 64-bit lanes at one stroke.
    fn product_of_slopes(&mut self, a: VReg, b: VReg) -> Option<Vector> {
        let lanes = u64::from(self.program.lanes());
        let step = |value| Some((self.scalar.slope(value)? as u64).wrapping_mul(lanes));
        let (a_step, b_step) = (step(a)?, step(b)?);
        let (a, b) = (self.first(a)?, self.first(b)?);
        let crossed = [self.program.scale(a, b_step)?, self.program.scale(b, a_step)?];
        let (first, mut increment) =
            (self.program.multiply(a, b), self.program.emit(VectorOp::Add, crossed));
        let curvature = a_step.wrapping_mul(b_step);
        let value = self.program.carry(first);
        let at = self.increments.len();
        if curvature != 0 {
            let [once, twice] = [1, 2].map(|it| self.program.constant(curvature.wrapping_mul(it)));
            let first = self.program.emit(VectorOp::Add, [increment, once]);
            increment = self.growing(first, twice);
        }
        self.increments.insert(at, (value, increment));
        Some(value)
    }

    fn condition(&mut self, condition: Condition) -> Option<Mask> {
        match condition {
            Condition::Int { test, width, a, b } => {
                let (a, b) = (self.vector(a)?, self.source(b)?);
                self.program.compare(test, width, a, b)
            }
            Condition::Float { test, width, a, b } => {
                let (a, b) = (self.vector(a)?, self.vector(b)?);
                self.program.is_lane(width).then(|| self.program.float_compare(test, a, b))
            }
        }
    }

    fn parameter(&mut self, block: usize, position: usize) -> Option<Vector> {
        let incoming: Vec<_> = self.scalar.incoming(block, position).collect();
        let (last, others) = incoming.split_last()?;
        let mut result = self.vector(last.1)?;
        for &(from, value) in others {
            let (mask, value) = (self.reaches(from)??, self.vector(value)?);
            result = self.program.blend(mask, value, result);
        }
        Some(result)
    }

    /// The lanes in which a block runs. The inner `None` stands for all.
    fn reaches(&mut self, block: usize) -> Option<Option<Mask>> {
        if let Some(&known) = self.masks.get(&block) {
            return Some(known);
        }
        let (scalar, mut mask) = (self.scalar, None);
        for from in scalar.flow.predecessors[block].iter().filter(|_| !scalar.is_on_spine(block)) {
            let (mut taken, last) =
                (self.reaches(from.index())?, &scalar.block(from.index()).terminator);
            if let &Terminator::Branch { condition, then, .. } = last
                && Exit::of(last, &scalar.body).is_none()
            {
                let turns = self.condition(condition)?.when(then.index() == block);
                taken = Some(taken.map_or(turns, |taken| self.program.both(taken, turns)));
            }
            let taken = taken?;
            mask = Some(mask.map_or(taken, |mask| self.program.either(mask, taken)));
        }
        self.masks.insert(block, mask);
        Some(mask)
    }
}
