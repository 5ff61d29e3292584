//! The values of an innermost loop that change by a constant in each iteration, and the exit that
//! bounds how many iterations there are.

use std::ops::Range;

use hashbrown::HashMap;

use super::flow::Flow;
use crate::machine::ir::BinaryOp::{Add, Mul, Shl, Sub};
use crate::machine::ir::*;

/// How a 64-bit integer comes about, with wrapping arithmetic.
#[derive(Clone, Copy)]
pub enum Origin {
    /// A parameter of the header, with its first value.
    Counter(VReg),
    Derived(BinaryOp, VReg, Source),
}

/// A comparison that holds while the loop goes on, with `changing` on its left.
#[derive(Clone, Copy)]
pub struct Limit {
    pub test: IntTest,
    pub changing: VReg,
    /// 1 or -1.
    pub slope: i64,
    pub bound: Source,
}

impl Limit {
    /// Whether the value moves towards the bound.
    pub fn approaches(self) -> bool {
        use IntTest::*;
        matches!(
            (self.test, self.slope),
            (Ne, _) | (Lt | Le | Below | BelowEq, 1) | (Gt | Ge | Above | AboveEq, -1)
        )
    }

    /// For a test that the bound itself passes, the bound that no value ever gets past.
    pub fn endless_bound(self) -> Option<i64> {
        match self.test {
            IntTest::Le => Some(i64::MAX),
            IntTest::Ge => Some(i64::MIN),
            IntTest::BelowEq => Some(-1),
            IntTest::AboveEq => Some(0),
            _ => None,
        }
    }
}

pub struct Induction {
    body: Range<usize>,
    /// Each value that the loop defines, with its change in one iteration if that is a constant.
    values: HashMap<VReg, Option<(i64, Origin)>>,
}

impl Induction {
    pub fn new(function: &Function, flow: &Flow, header: usize) -> Induction {
        let body = flow.body(header);
        let blocks = &function.blocks[body.clone()];
        let defined = blocks.iter().flat_map(BlockData::definitions);
        let mut this = Induction { body, values: defined.map(|&it| (it, None)).collect() };
        let insts = || blocks.iter().flat_map(|block| &block.insts);
        let argument = |from: usize, position: usize| match &function.blocks[from].terminator {
            Terminator::Jump { arguments, .. } => arguments[position],
            _ => unreachable!("only a jump leads to a block with parameters"),
        };
        let increments: HashMap<_, _> = insts()
            .filter_map(|inst| match *inst {
                Inst::Binary { op: Add, width: Width::W64, to, a, b: Source::Imm(step) } => {
                    Some(((a, to), step))
                }
                _ => None,
            })
            .collect();
        for (position, &parameter) in function.blocks[header].parameters.iter().enumerate() {
            let step = |next: VReg| increments.get(&(parameter, next)).copied();
            let mut steps = flow.latches(header).map(|latch| step(argument(latch, position)));
            let first = steps.next().flatten().filter(|&first| steps.all(|it| it == Some(first)));
            let origin = Origin::Counter(argument(flow.preheader(header), position));
            this.values.insert(parameter, first.map(|step| (step, origin)));
        }
        for inst in insts() {
            if let Inst::Binary { op, width: Width::W64, to, a, b } = *inst {
                let slope = this.slope_of_result(op, a, b);
                this.values.insert(to, slope.map(|slope| (slope, Origin::Derived(op, a, b))));
            }
        }
        this
    }

    fn slope_of_result(&self, op: BinaryOp, a: VReg, b: Source) -> Option<i64> {
        let slope = self.slope(Source::Reg(a))?;
        match (op, b) {
            (Add, _) => slope.checked_add(self.slope(b)?),
            (Sub, _) => slope.checked_sub(self.slope(b)?),
            (Mul, Source::Imm(factor)) => slope.checked_mul(factor),
            (Shl, Source::Imm(count @ 0..32)) => slope.checked_mul(1 << count),
            _ => None,
        }
    }

    /// How much a value grows in each iteration, if that is a constant.
    pub fn slope(&self, value: Source) -> Option<i64> {
        let Source::Reg(register) = value else { return Some(0) };
        self.values.get(&register).map_or(Some(0), |known| known.map(|(slope, _)| slope))
    }

    /// Whether the value is defined before the loop.
    pub fn is_invariant(&self, value: Source) -> bool {
        !matches!(value, Source::Reg(register) if self.values.contains_key(&register))
    }

    /// The two terms of a sum that the loop computes.
    pub fn terms(&self, sum: VReg) -> Option<(VReg, VReg)> {
        match *self.values.get(&sum)? {
            Some((_, Origin::Derived(Add, a, Source::Reg(b)))) => Some((a, b)),
            _ => None,
        }
    }

    /// `condition` being `holds`, if it compares an invariant with a value that moves by one.
    pub fn limit(&self, condition: Condition, holds: bool) -> Option<Limit> {
        let Condition::Int { test, width: Width::W64, a, b } = condition else { return None };
        let test = if holds { test } else { test.opposite() };
        let (test, changing, bound) = match b {
            _ if self.is_invariant(b) => (test, a, b),
            Source::Reg(b) if self.is_invariant(Source::Reg(a)) => {
                (test.mirrored(), b, Source::Reg(a))
            }
            _ => return None,
        };
        let slope = self.slope(Source::Reg(changing)).filter(|slope| matches!(slope, 1 | -1))?;
        Some(Limit { test, changing, slope, bound })
    }

    /// The block whose branch ends the loop when a counter reaches a bound, and what holds until.
    pub fn counted_exit(&self, function: &Function, flow: &Flow) -> Option<(usize, Limit)> {
        let mut spine = self.body.clone().filter(|&it| flow.is_on_spine(self.body.start, it));
        spine.find_map(|block| {
            let exit = Exit::of(&function.blocks[block].terminator, &self.body)?;
            let limit = self.limit(exit.condition, exit.stays_if)?;
            (limit.approaches() && !function.blocks[exit.outside.index()].cold)
                .then_some((block, limit))
        })
    }

    /// Of a value with a slope, unless it is defined before the loop.
    pub fn origin(&self, value: VReg) -> Option<Origin> {
        self.values.get(&value).map(|known| known.expect("it has a slope").1)
    }
}

/// A branch with one way out of a loop.
pub struct Exit {
    pub condition: Condition,
    pub stays_if: bool,
    pub inside: Block,
    pub outside: Block,
}

impl Exit {
    pub fn of(terminator: &Terminator, body: &Range<usize>) -> Option<Exit> {
        let Terminator::Branch { condition, then, otherwise } = *terminator else { return None };
        let stays_if = body.contains(&then.index());
        let (inside, outside) = if stays_if { (then, otherwise) } else { (otherwise, then) };
        (!body.contains(&outside.index())).then_some(Exit { condition, stays_if, inside, outside })
    }
}
