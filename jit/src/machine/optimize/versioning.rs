//! Loop versioning: tests before an innermost loop show that its checks will pass in every
//! iteration, and then it runs without them. Otherwise an unchanged copy runs, so an error comes
//! at the same moment as ever.
//!
//! A check is a guard, or a branch out of the loop to a cold block. It can go if it is invariant,
//! or if it compares an invariant with a value that moves by one in a counted loop.

use std::mem;
use std::ops::Range;

use hashbrown::{HashMap, HashSet};

use super::closing::{Closed, close};
use super::flow::Flow;
use super::hoisting::{Mobility, mobility};
use super::induction::{Exit, Induction, Limit};
use super::memory::Written;
use super::preamble::Preamble;
use crate::machine::ir::BinaryOp::{Add, Sub};
use crate::machine::ir::*;

/// The most instructions that are copied with a loop.
const MAX_SIZE: usize = 250;

/// Says whether it may have changed anything.
pub fn run(function: &mut Function, flow: &Flow) -> bool {
    let headers: Vec<_> = flow.innermost().filter(|&it| is_candidate(function, flow, it)).collect();
    if headers.is_empty() {
        return false;
    }
    for Closed { header, edges } in close(function, flow, headers) {
        let body = flow.body(header);
        let originals: Vec<_> = body
            .clone()
            .chain(edges)
            .map(|block| (block, function.blocks[block].clone()))
            .collect();
        let mut versioner = Versioner { preamble: Preamble::new(function), flow, body };
        versioner.remove_invariant_checks();
        versioner.remove_range_checks();
        versioner.finish(originals);
    }
    true
}

fn is_candidate(function: &Function, flow: &Flow, header: usize) -> bool {
    let body = flow.body(header);
    let blocks = &function.blocks[body.clone()];
    let checks = |block: &BlockData| {
        block.insts.iter().any(|inst| matches!(inst, Inst::Guard { .. } | Inst::Copy { .. }))
            || cold_exit(function, block, &body).is_some()
    };
    let is_plain = |block: &BlockData| {
        matches!(block.terminator, Terminator::Jump { .. } | Terminator::Branch { .. })
    };
    !blocks[0].cold
        && !flow.often_calls(function, header)
        && blocks.iter().all(is_plain)
        && blocks.iter().any(checks)
        && blocks.iter().map(|block| block.insts.len()).sum::<usize>() <= MAX_SIZE
}

fn cold_exit(function: &Function, block: &BlockData, body: &Range<usize>) -> Option<Exit> {
    Exit::of(&block.terminator, body).filter(|exit| function.blocks[exit.outside.index()].cold)
}

struct Versioner<'a> {
    preamble: Preamble<'a>,
    flow: &'a Flow,
    body: Range<usize>,
}

impl Versioner<'_> {
    /// Takes with them what only they kept in the loop, such as the row `a[i]` of `a[i][j]`.
    fn remove_invariant_checks(&mut self) {
        let blocks = &self.preamble.function.blocks[self.body.clone()];
        let written = Written::by(blocks);
        let mut changing: HashSet<VReg> =
            blocks.iter().flat_map(BlockData::definitions).copied().collect();
        // Whether a test that stays in the loop may be what makes a later instruction safe.
        let mut is_protected = false;
        for block in self.body.clone() {
            let is_on_spine = self.flow.is_on_spine(self.body.start, block);
            let mut insts = mem::take(&mut self.preamble.function.blocks[block].insts);
            insts.retain_mut(|inst| {
                if let Inst::Guard { condition, fails_if, .. } = *inst {
                    if is_on_spine && is_invariant(condition, &changing) {
                        self.preamble.require(condition, !fails_if);
                        return false;
                    }
                    is_protected |= may_protect(condition, &changing);
                }
                let mut leaves = match mobility(inst, &written) {
                    Mobility::Free => is_on_spine,
                    Mobility::Guarded => is_on_spine && !is_protected,
                    Mobility::Bound => false,
                };
                inst.visit_uses(&mut |used| leaves &= !changing.contains(used));
                if leaves {
                    changing.remove(&inst.definitions()[0]);
                    self.preamble.code.push(inst.clone());
                }
                !leaves
            });
            self.preamble.function.blocks[block].insts = insts;
            let data = &self.preamble.function.blocks[block];
            match (cold_exit(self.preamble.function, data, &self.body), &data.terminator) {
                (Some(exit), _) if is_on_spine && is_invariant(exit.condition, &changing) => {
                    self.preamble.require(exit.condition, exit.stays_if);
                    self.preamble.function.blocks[block].terminator = Terminator::jump(exit.inside);
                }
                (_, &Terminator::Branch { condition, .. }) => {
                    is_protected |= may_protect(condition, &changing);
                }
                _ => {}
            }
        }
    }

    fn remove_range_checks(&mut self) {
        let (flow, header) = (self.flow, self.body.start);
        let induction = Induction::new(self.preamble.function, flow, header);
        let Some((counting, limit)) = induction.counted_exit(self.preamble.function, flow) else {
            return;
        };
        // A check under `if i > 1` would fail for the whole range, and leave all to the slow copy.
        let forks_on_counter =
            self.preamble.function.blocks[self.body.clone()].iter().any(|block| {
                matches!(block.terminator, Terminator::Branch { condition, .. }
                if Exit::of(&block.terminator, &self.body).is_none()
                    && induction.limit(condition, true).is_some())
            });
        let mut passes = None;
        for block in self.body.clone() {
            if forks_on_counter && !flow.is_on_spine(header, block) {
                continue;
            }
            let follows_exit = block != counting && flow.dominates(counting, block);
            let mut removes = |this: &mut Self, condition, holds| {
                let check = induction.limit(condition, holds);
                let Some(check) = check.filter(|it| !matches!(it.test, IntTest::Eq | IntTest::Ne))
                else {
                    return false;
                };
                let passes = *passes.get_or_insert_with(|| this.count_passes(&induction, limit));
                let last = this.preamble.compute(Sub, passes, Source::Imm(follows_exit.into()));
                this.require_throughout(&induction, check, last);
                true
            };
            let mut insts = mem::take(&mut self.preamble.function.blocks[block].insts);
            insts.retain(|inst| match *inst {
                Inst::Guard { condition, fails_if, .. } => !removes(self, condition, !fails_if),
                _ => true,
            });
            self.preamble.function.blocks[block].insts = insts;
            if let Some(exit) =
                cold_exit(self.preamble.function, &self.preamble.function.blocks[block], &self.body)
                && removes(self, exit.condition, exit.stays_if)
            {
                self.preamble.function.blocks[block].terminator = Terminator::jump(exit.inside);
            }
        }
    }

    /// How often the counted exit is passed, if it is passed at all. Otherwise the number means
    /// nothing, and does no harm: every range that is tested holds the first iteration.
    fn count_passes(&mut self, induction: &Induction, limit: Limit) -> VReg {
        if let Some(endless) = limit.endless_bound() {
            let bound = self.preamble.register(limit.bound);
            self.preamble.require_that(bound, IntTest::Ne, Source::Imm(endless));
        }
        self.preamble.passes(induction, limit)
    }

    /// The check holds in iterations 0 to `last` if its value does not wrap round on the way, and
    /// it holds at the worse end.
    fn require_throughout(&mut self, induction: &Induction, check: Limit, last: VReg) {
        use IntTest::*;
        let first = self.preamble.first_value(induction, check.changing);
        let (least, greatest) = match check.slope {
            1 => (first, self.preamble.compute(Add, first, Source::Reg(last))),
            _ => (self.preamble.compute(Sub, first, Source::Reg(last)), first),
        };
        let order = if matches!(check.test, Lt | Le | Gt | Ge) { Le } else { BelowEq };
        self.preamble.require_that(least, order, Source::Reg(greatest));
        let worse = if matches!(check.test, Lt | Le | Below | BelowEq) { greatest } else { least };
        self.preamble.require_that(worse, check.test, check.bound);
    }

    /// Puts the tests between the preheader and the loop, and makes the slow copy if there are any.
    fn finish(self, originals: Vec<(usize, BlockData)>) {
        let Versioner { preamble, flow, body } = self;
        let preheader = flow.preheader(body.start);
        let mut slow_entry = preamble.function.blocks[preheader].terminator.clone();
        if preamble.has_tests() {
            slow_entry.redirect(Block(body.start as u32), add_copy(preamble.function, originals));
        }
        preamble.install(preheader, slow_entry);
    }
}

fn is_invariant(mut condition: Condition, changing: &HashSet<VReg>) -> bool {
    let mut is_invariant = true;
    condition.visit_uses(&mut |used| is_invariant &= !changing.contains(used));
    is_invariant
}

/// Whether an invariant load or division could rest on the condition. Types, nulls and divisors
/// are tested for equality, and indices without sign.
fn may_protect(condition: Condition, changing: &HashSet<VReg>) -> bool {
    use IntTest::*;
    match condition {
        Condition::Float { .. } | Condition::Int { test: Lt | Le | Gt | Ge, .. } => false,
        Condition::Int { test: Below, a, .. } => !changing.contains(&a),
        Condition::Int { .. } => true,
    }
}

/// Adds the blocks with new registers, and gives the first.
fn add_copy(function: &mut Function, blocks: Vec<(usize, BlockData)>) -> Block {
    let first = function.blocks.len() as u32;
    let targets: HashMap<_, _> = blocks.iter().map(|&(block, _)| block).zip(first..).collect();
    let defined = blocks.iter().flat_map(|(_, data)| data.definitions());
    let registers: HashMap<_, _> = defined.map(|&it| (it, function.fresh(it.class()))).collect();
    let mut rename = |it: &mut VReg| *it = *registers.get(it).unwrap_or(it);
    for (_, mut data) in blocks {
        data.visit_uses(&mut rename);
        data.parameters.iter_mut().for_each(&mut rename);
        data.insts.iter_mut().flat_map(Inst::definitions_mut).for_each(&mut rename);
        data.terminator.visit_targets(|to| to.0 = *targets.get(&to.index()).unwrap_or(&to.0));
        function.add_block(data);
    }
    Block(first)
}
