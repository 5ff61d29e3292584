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
use crate::machine::ir::BinaryOp::{Add, Sub};
use crate::machine::ir::*;

/// The most instructions that are copied with a loop.
const MAX_SIZE: usize = 250;

pub fn run(function: &mut Function, flow: &Flow) {
    let headers: Vec<_> = flow.innermost().filter(|&it| is_candidate(function, flow, it)).collect();
    if headers.is_empty() {
        return;
    }
    for Closed { header, edges } in close(function, flow, headers) {
        let body = flow.body(header);
        let originals: Vec<_> = body
            .clone()
            .chain(edges)
            .map(|block| (block, function.blocks[block].clone()))
            .collect();
        let mut versioner = Versioner { function, flow, body, tests: Vec::new(), code: Vec::new() };
        versioner.remove_invariant_checks();
        versioner.remove_range_checks();
        versioner.finish(originals);
    }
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
    function: &'a mut Function,
    flow: &'a Flow,
    body: Range<usize>,
    /// What runs before the fast loop: stretches of code that each end in a condition and the
    /// outcome that it must have, and then one more stretch.
    tests: Vec<(Vec<Inst>, Condition, bool)>,
    code: Vec<Inst>,
}

impl Versioner<'_> {
    fn require(&mut self, condition: Condition, holds: bool) {
        self.tests.push((mem::take(&mut self.code), condition, holds));
    }

    fn require_that(&mut self, a: VReg, test: IntTest, b: Source) {
        self.require(Condition::Int { test, width: Width::W64, a, b }, true);
    }

    fn compute(&mut self, op: BinaryOp, a: VReg, b: Source) -> VReg {
        let to = self.function.fresh(RegClass::Int);
        self.code.push(Inst::Binary { op, width: Width::W64, to, a, b });
        to
    }

    /// Takes with them what only they kept in the loop, such as the row `a[i]` of `a[i][j]`.
    fn remove_invariant_checks(&mut self) {
        let blocks = &self.function.blocks[self.body.clone()];
        let written = Written::by(blocks);
        let mut changing: HashSet<VReg> =
            blocks.iter().flat_map(BlockData::definitions).copied().collect();
        // Whether a test that stays in the loop may be what makes a later instruction safe.
        let mut is_protected = false;
        for block in self.body.clone() {
            let is_on_spine = self.flow.is_on_spine(self.body.start, block);
            let mut insts = mem::take(&mut self.function.blocks[block].insts);
            insts.retain_mut(|inst| {
                if let Inst::Guard { condition, fails_if, .. } = *inst {
                    if is_on_spine && is_invariant(condition, &changing) {
                        self.require(condition, !fails_if);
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
                    self.code.push(inst.clone());
                }
                !leaves
            });
            self.function.blocks[block].insts = insts;
            let data = &self.function.blocks[block];
            match (cold_exit(self.function, data, &self.body), &data.terminator) {
                (Some(exit), _) if is_on_spine && is_invariant(exit.condition, &changing) => {
                    self.require(exit.condition, exit.stays_if);
                    self.function.blocks[block].terminator = Terminator::jump(exit.inside);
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
        let induction = Induction::new(self.function, flow, header);
        let Some((counting, limit)) = induction.counted_exit(self.function, flow) else { return };
        // A check under `if i > 1` would fail for the whole range, and leave all to the slow copy.
        let forks_on_counter = self.function.blocks[self.body.clone()].iter().any(|block| {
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
                let last = this.compute(Sub, passes, Source::Imm(follows_exit.into()));
                this.require_throughout(&induction, check, last);
                true
            };
            let mut insts = mem::take(&mut self.function.blocks[block].insts);
            insts.retain(|inst| match *inst {
                Inst::Guard { condition, fails_if, .. } => !removes(self, condition, !fails_if),
                _ => true,
            });
            self.function.blocks[block].insts = insts;
            if let Some(exit) = cold_exit(self.function, &self.function.blocks[block], &self.body)
                && removes(self, exit.condition, exit.stays_if)
            {
                self.function.blocks[block].terminator = Terminator::jump(exit.inside);
            }
        }
    }

    /// How often the counted exit is passed, if it is passed at all. Otherwise the number means
    /// nothing, and does no harm: every range that is tested holds the first iteration.
    fn count_passes(&mut self, induction: &Induction, limit: Limit) -> VReg {
        let first = induction.first_value(limit.changing, &mut |op, a, b| self.compute(op, a, b));
        let bound = match limit.bound {
            Source::Reg(bound) => bound,
            Source::Imm(bound) => {
                let to = self.function.fresh(RegClass::Int);
                self.code.push(Inst::Const { to, bits: bound as u64 });
                to
            }
        };
        let (from, to) = if limit.slope == 1 { (first, bound) } else { (bound, first) };
        let distance = self.compute(Sub, to, Source::Reg(from));
        // No counter ever gets past these.
        let extreme = match limit.test {
            IntTest::Le => i64::MAX,
            IntTest::Ge => i64::MIN,
            IntTest::BelowEq => -1,
            IntTest::AboveEq => 0,
            _ => return distance,
        };
        self.require_that(bound, IntTest::Ne, Source::Imm(extreme));
        self.compute(Add, distance, Source::Imm(1))
    }

    /// The check holds in iterations 0 to `last` if its value does not wrap round on the way, and
    /// it holds at the worse end.
    fn require_throughout(&mut self, induction: &Induction, check: Limit, last: VReg) {
        use IntTest::*;
        let first = induction.first_value(check.changing, &mut |op, a, b| self.compute(op, a, b));
        let (least, greatest) = match check.slope {
            1 => (first, self.compute(Add, first, Source::Reg(last))),
            _ => (self.compute(Sub, first, Source::Reg(last)), first),
        };
        let order = if matches!(check.test, Lt | Le | Gt | Ge) { Le } else { BelowEq };
        self.require_that(least, order, Source::Reg(greatest));
        let worse = if matches!(check.test, Lt | Le | Below | BelowEq) { greatest } else { least };
        self.require_that(worse, check.test, check.bound);
    }

    /// Puts the tests between the preheader and the loop, and makes the slow copy if there are any.
    fn finish(self, originals: Vec<(usize, BlockData)>) {
        let Versioner { function, flow, body, tests, code } = self;
        let mut block = flow.preheader(body.start);
        let entry = function.blocks[block].terminator.clone();
        if !tests.is_empty() {
            let mut slow_entry = entry.clone();
            slow_entry.redirect(Block(body.start as u32), add_copy(function, originals));
            let slow = function.add_block(BlockData::empty(slow_entry, false));
            for (code, condition, holds) in tests {
                let next = function.add_block(BlockData::empty(entry.clone(), false));
                let (then, otherwise) = if holds { (next, slow) } else { (slow, next) };
                function.blocks[block].insts.extend(code);
                function.blocks[block].terminator =
                    Terminator::Branch { condition, then, otherwise };
                block = next.index();
            }
        }
        function.blocks[block].insts.extend(code);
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
