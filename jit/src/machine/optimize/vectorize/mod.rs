//! The loop vectoriser. A [`Kernel`] before an innermost loop does all the whole vectors' worth of
//! its iterations, and the unchanged loop does the rest, so that nothing after it has to change.
//!
//! It takes a loop that versioning has left without checks, whose exits are all counted, and whose
//! accesses go through memory in order. Branches within become blends. Results stay bit for bit,
//! except where a float reduction is marked as free to reorder.

mod accesses;
mod arithmetic;
mod program;
mod reductions;
mod widening;

use std::mem;
use std::ops::Range;

use hashbrown::HashMap;

use super::flow::Flow;
use super::induction::{Exit, Induction, Limit};
use super::preamble::Preamble;
use crate::machine::ir::BinaryOp::{Add, And, Mul};
use crate::machine::ir::*;
use crate::machine::kernel::VectorUnit;
use accesses::Accesses;
use reductions::Reduction;

/// The most instructions and blocks in a loop. A longer one would run out of registers.
const MAX_SIZE: usize = 120;
/// A shorter loop would not repay the setup. Julia too reorders no shorter sum.
const MIN_ITERATIONS: i64 = 16;
/// How many iterations a kernel may do between two polls, in a loop that needs them.
const ITERATIONS_A_POLL: i64 = 1 << 16;

pub fn run(function: &mut Function, flow: &Flow, unit: VectorUnit) {
    let headers: Vec<_> = flow.innermost().filter(|&it| is_candidate(function, flow, it)).collect();
    if headers.is_empty() {
        return;
    }
    let insts = function.blocks.iter().flat_map(|block| &block.insts);
    let simple = insts.filter(|inst| matches!(inst, Inst::Const { .. } | Inst::Load { .. }));
    let simple = simple.map(|inst| (inst.definitions()[0], inst.clone())).collect();
    for header in headers {
        vectorize(function, flow, header, &simple, unit);
    }
}

fn is_candidate(function: &Function, flow: &Flow, header: usize) -> bool {
    let blocks = &function.blocks[flow.body(header)];
    let is_plain = |block: &BlockData| {
        let is_allowed = |inst: &Inst| match inst {
            Inst::Store { .. } | Inst::Poll { .. } => true,
            Inst::Position { .. } | Inst::MayReorder => true,
            _ => inst.is_pure(),
        };
        matches!(block.terminator, Terminator::Jump { .. } | Terminator::Branch { .. })
            && !block.cold
            && block.insts.iter().all(is_allowed)
    };
    // One that sweeps no array seldom repays the time to compile a kernel, unless it asks for one.
    let holds =
        |is_sought: fn(&Inst) -> bool| blocks.iter().any(|it| it.insts.iter().any(is_sought));
    blocks.iter().all(is_plain)
        && (!holds(|it| matches!(it, Inst::Poll { .. }))
            || holds(|it| matches!(it, Inst::MayReorder)))
        && flow.latches(header).count() == 1
        && blocks.iter().map(|block| block.insts.len() + 1).sum::<usize>() <= MAX_SIZE
}

/// A copy of a loop, and what is known of it.
struct Loop<'a> {
    flow: &'a Flow,
    body: Range<usize>,
    blocks: Vec<BlockData>,
    induction: Induction,
    /// The function's constants and loads, by their results.
    simple: &'a HashMap<VReg, Inst>,
    carried: Vec<Carried>,
}

/// A parameter of the header.
#[derive(Clone, Copy, PartialEq)]
struct Carried {
    parameter: VReg,
    first: VReg,
    next: VReg,
}

impl Loop<'_> {
    fn block(&self, block: usize) -> &BlockData {
        &self.blocks[block - self.body.start]
    }

    fn insts(&self) -> impl Iterator<Item = &Inst> {
        self.blocks.iter().flat_map(|block| &block.insts)
    }

    fn is_on_spine(&self, block: usize) -> bool {
        self.flow.is_on_spine(self.body.start, block)
    }

    fn slope(&self, value: VReg) -> Option<i64> {
        self.induction.slope(Source::Reg(value))
    }

    fn constant(&self, value: Source) -> Option<u64> {
        match value {
            Source::Imm(bits) => Some(bits as u64),
            Source::Reg(register) => match self.simple.get(&register)? {
                &Inst::Const { bits, .. } => Some(bits),
                _ => None,
            },
        }
    }

    /// What holds while the loop goes on, if every exit is counted.
    fn limits(&self) -> Option<Vec<Limit>> {
        let exit = |block| Some((block, Exit::of(&self.block(block).terminator, &self.body)?));
        let limit = |(block, exit): (usize, Exit)| {
            let limit = self.induction.limit(exit.condition, exit.stays_if)?;
            (self.is_on_spine(block) && limit.approaches()).then_some(limit)
        };
        let limits = self.body.clone().filter_map(exit).map(limit).collect::<Option<Vec<_>>>();
        limits.filter(|limits| !limits.is_empty())
    }
}

fn arguments(function: &mut Function, block: usize) -> &mut Registers {
    match &mut function.blocks[block].terminator {
        Terminator::Jump { arguments, .. } => arguments,
        _ => unreachable!("only a jump leads to a block with parameters"),
    }
}

fn vectorize(
    function: &mut Function,
    flow: &Flow,
    header: usize,
    simple: &HashMap<VReg, Inst>,
    unit: VectorUnit,
) -> Option<()> {
    let (body, preheader) = (flow.body(header), flow.preheader(header));
    let blocks = function.blocks[body.clone()].to_vec();
    let parameters = Some(blocks[0].parameters.clone()).filter(|it| !it.is_empty())?;
    let poll = blocks[0].insts.iter().find(|inst| matches!(inst, Inst::Poll { .. })).cloned();
    // A kernel that must poll runs in a loop of its own, whose parameters it starts from.
    let entering = arguments(function, preheader).clone();
    let firsts = match poll {
        Some(_) => parameters.iter().map(|it| function.fresh(it.class())).collect(),
        None => entering.clone(),
    };
    *arguments(function, preheader) = firsts.clone();
    let induction = Induction::new(function, flow, header);
    *arguments(function, preheader) = entering;
    let nexts = arguments(function, flow.latches(header).next()?).clone();
    let carried = parameters.iter().zip(&firsts).zip(nexts);
    let carried = carried.map(|((&parameter, &first), next)| Carried { parameter, first, next });
    let scalar = Loop { flow, body, blocks, induction, simple, carried: carried.collect() };

    let (limits, accesses) = (scalar.limits()?, Accesses::of(&scalar)?);
    let is_other = |it: &&Carried| {
        scalar.slope(it.parameter).is_none() && !accesses.is_read_ahead(it.parameter)
    };
    let reductions = scalar.carried.iter().filter(is_other).map(|&it| Reduction::of(&scalar, it));
    let reductions: Vec<_> = reductions.collect::<Option<_>>()?;
    let plan = Plan { scalar: &scalar, limits, accesses, reductions, unit };

    for lane_size in plan.accesses.lane_sizes() {
        let mut preamble = Preamble::new(function);
        let Some(advanced) = plan.build(&mut preamble, lane_size, poll.is_some()) else { continue };
        let (mut start, mut target) = (Block(preheader as u32), Block(header as u32));
        let rest = Terminator::Jump { target, arguments: firsts.clone() };
        if let Some(poll) = poll {
            preamble.code.push(poll);
            let block = BlockData { parameters: firsts, ..BlockData::empty(rest.clone(), false) };
            start = preamble.function.add_block(block);
            let old = mem::replace(&mut target, start);
            preamble.function.blocks[preheader].terminator.redirect(old, start);
        }
        let end = preamble.install(start.index(), rest);
        function.blocks[end].terminator = Terminator::Jump { target, arguments: advanced };
        return Some(());
    }
    None
}

struct Plan<'a> {
    scalar: &'a Loop<'a>,
    limits: Vec<Limit>,
    accesses: Accesses,
    reductions: Vec<Reduction>,
    unit: VectorUnit,
}

impl Plan<'_> {
    /// Writes the tests and the kernel, and gives what the header's parameters are after it.
    fn build(&self, preamble: &mut Preamble, lane_size: u32, polls: bool) -> Option<Registers> {
        let lanes = self.unit.bytes / lane_size;
        let count = self.count(preamble, lanes, polls);
        let pointers = self.accesses.locate(self.scalar, preamble, count, lanes)?;
        let program = widening::widen(self, preamble, lane_size)?;
        let work = self.scalar.insts().filter(|it| !matches!(it, Inst::Position { .. }));
        let work = work.filter(|it| !matches!(it, Inst::Poll { .. } | Inst::MayReorder)).count();
        if 3 * program.body_length() > 2 * (work + self.scalar.blocks.len()) * lanes as usize {
            return None;
        }
        let kernel = program.into_kernel(preamble.function, count, pointers.clone())?;
        let mut totals = self.reductions.iter().zip(kernel.results.clone());
        preamble.code.push(Inst::Kernel(Box::new(kernel)));
        let advance = |&Carried { parameter, first, .. }: &Carried| {
            if let Some(slope) = self.scalar.slope(parameter) {
                let distance = preamble.compute(Mul, count, Source::Imm(slope));
                preamble.compute(Add, distance, Source::Reg(first))
            } else if let Some(element) =
                self.accesses.resume(preamble, parameter, &pointers, count)
            {
                element
            } else {
                let (reduction, total) = totals.next().expect("the others are reductions");
                reduction.combine(preamble, first, total)
            }
        };
        Some(self.scalar.carried.iter().map(advance).collect())
    }

    /// How many iterations the kernel does. Each of them would have run to the loop's back edge.
    fn count(&self, preamble: &mut Preamble, lanes: u32, polls: bool) -> VReg {
        let induction = &self.scalar.induction;
        let mut counts = Vec::new();
        for &limit in &self.limits {
            if limit.test != IntTest::Ne {
                let first = preamble.first_value(induction, limit.changing);
                preamble.require_that(first, limit.test, limit.bound);
            }
            counts.push(preamble.passes(induction, limit));
        }
        counts.extend(polls.then(|| preamble.register(Source::Imm(ITERATIONS_A_POLL))));
        let lesser = |then, otherwise| {
            let (test, width, b) = (IntTest::Below, Width::W64, Source::Reg(otherwise));
            let condition = Condition::Int { test, width, a: then, b };
            preamble.define(RegClass::Int, |to| Inst::Select { to, condition, then, otherwise })
        };
        let count = counts.into_iter().reduce(lesser).expect("the loop has an exit");
        let lanes = i64::from(lanes);
        preamble.require_that(count, IntTest::AboveEq, Source::Imm(MIN_ITERATIONS.max(lanes)));
        preamble.compute(And, count, Source::Imm(-lanes))
    }
}
