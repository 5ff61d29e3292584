//! Value numbering, in one sweep that also merges loads, forwards stores to them, gathers constant
//! addends, and drops the guards and branches that an earlier one has decided.

use std::mem;

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::flow::Flow;
use super::memory::{Access, Write, Written};
use crate::machine::ir::*;

/// How many of the latest like instructions are tried, and how many loads are remembered, which
/// keeps long functions linear.
const MAX_TRIED: usize = 8;
const MAX_LOADED: usize = 24;

#[derive(Clone, Copy, PartialEq)]
pub enum Copies {
    Keep,
    Drop,
}

#[derive(PartialEq, Eq, Hash)]
enum Key {
    Binary(BinaryOp, Width, VReg, Source),
    Unary(UnaryOp, Width, VReg),
    FloatBinary(FloatBinaryOp, Width, VReg, VReg),
    FloatUnary(FloatUnaryOp, Width, VReg),
    Set(Condition),
    Select(Condition, VReg, VReg),
}

/// What is known of a register's value.
#[derive(Clone, Copy)]
enum Known {
    Nothing,
    Constant(u64),
    Sum(VReg, i64),
    SameAs(VReg),
    /// A float that is not less than zero, though it may be NaN.
    NotNegative,
}

/// The registers that hold what is in memory.
type Loaded = Vec<(Access, VReg)>;

/// Entries that hold in the blocks that theirs dominates.
type Scoped<K, V> = HashMap<K, SmallVec<[(u32, V); 1]>>;

/// Leaves every constant at the start of the entry. Selection makes them anew where they are used.
pub fn run(function: &mut Function, flow: &Flow, copies: Copies) {
    let mut numberer = Numberer {
        flow,
        copies,
        block: 0,
        known: vec![Known::Nothing; function.register_count],
        constants: HashMap::new(),
        definitions: Vec::new(),
        computed: HashMap::new(),
        decided: HashMap::new(),
        loaded: Vec::new(),
    };
    let mut at_ends: Vec<Loaded> = Vec::with_capacity(function.blocks.len());
    for block in 0..function.blocks.len() {
        numberer.block = block;
        numberer.loaded = loaded_at_start(function, flow, block, &at_ends);
        let data = &mut function.blocks[block];
        data.insts.retain_mut(|inst| numberer.is_needed(inst));
        numberer.terminator(&mut data.terminator);
        at_ends.push(mem::take(&mut numberer.loaded));
    }
    function.register_count = numberer.known.len();
    function.blocks[0].insts.splice(..0, numberer.definitions);
}

fn loaded_at_start(function: &Function, flow: &Flow, block: usize, at_ends: &[Loaded]) -> Loaded {
    let mut earlier = flow.predecessors[block].iter().filter_map(|from| at_ends.get(from.index()));
    let mut loaded = earlier.next().cloned().unwrap_or_default();
    earlier.for_each(|other| loaded.retain(|entry| other.contains(entry)));
    if flow.is_header(block) && !loaded.is_empty() {
        let written = Written::by(&function.blocks[flow.body(block)]);
        loaded.retain(|&(access, _)| written.spares(access));
    }
    loaded
}

struct Numberer<'a> {
    flow: &'a Flow,
    copies: Copies,
    block: usize,
    known: Vec<Known>,
    constants: HashMap<(RegClass, u64), VReg>,
    definitions: Vec<Inst>,
    computed: Scoped<Key, VReg>,
    decided: Scoped<Condition, bool>,
    loaded: Loaded,
}

impl Numberer<'_> {
    fn is_needed(&mut self, inst: &mut Inst) -> bool {
        inst.visit_uses(&mut |register| self.resolve(register));
        let same = match inst {
            &mut Inst::Const { to, bits } => Some(self.constant(to.class(), bits)),
            &mut Inst::Copy { from, .. } => (self.copies == Copies::Drop).then_some(from),
            Inst::Load { scalar, to, address } => self.load(*scalar, *to, address),
            Inst::Guard { condition, fails_if, .. } => {
                let passes = self.outcome(condition) == Some(!*fails_if);
                self.decide(*condition, self.block, !*fails_if);
                return !passes;
            }
            _ if inst.is_pure() => self.simplified(inst).or_else(|| self.repeated(inst)),
            _ => {
                self.write(inst);
                None
            }
        };
        if let Some(same) = same {
            self.known[inst.definitions()[0].vreg()] = Known::SameAs(same);
        }
        same.is_none()
    }

    fn terminator(&mut self, terminator: &mut Terminator) {
        terminator.visit_uses(&mut |register| self.resolve(register));
        match terminator {
            Terminator::Catch { .. } => self.loaded.clear(),
            Terminator::Branch { condition, then, otherwise } => {
                let ways = [(*otherwise, false), (*then, true)];
                if let Some(holds) = self.outcome(condition) {
                    *terminator = Terminator::jump(ways[usize::from(holds)].0);
                    return;
                }
                for (target, holds) in ways {
                    if self.flow.predecessors[target.index()].len() == 1 {
                        self.decide(*condition, target.index(), holds);
                    }
                }
            }
            _ => {}
        }
    }

    fn resolve(&self, register: &mut VReg) {
        if let Known::SameAs(same) = self.known[register.vreg()] {
            *register = same;
        }
    }

    fn constant(&mut self, class: RegClass, bits: u64) -> VReg {
        *self.constants.entry((class, bits)).or_insert_with(|| {
            let to = VReg::new(self.known.len(), class);
            self.known.push(Known::Constant(bits));
            self.definitions.push(Inst::Const { to, bits });
            to
        })
    }

    fn value(&self, register: VReg) -> Option<i64> {
        match self.known[register.vreg()] {
            Known::Constant(bits) => Some(bits as i64),
            _ => None,
        }
    }

    fn immediate(&self, source: Source) -> Source {
        match source {
            Source::Reg(register) => self.value(register).map_or(source, Source::Imm),
            _ => source,
        }
    }

    /// Makes a pure instruction simpler, and gives a register that already has its result.
    fn simplified(&mut self, inst: &mut Inst) -> Option<VReg> {
        use BinaryOp::{Add, Mul, Sub};
        if self.gives_no_negative(inst) {
            self.known[inst.definitions()[0].vreg()] = Known::NotNegative;
        }
        let Inst::Binary { op, width, to, a, b } = inst else { return None };
        *b = self.immediate(*b);
        if *width != Width::W64 {
            return None;
        }
        if let (Add | Mul, Some(first), Source::Reg(second)) = (*op, self.value(*a), *b) {
            (*a, *b) = (second, Source::Imm(first));
        }
        let addend = match (*op, *b) {
            (Add, Source::Imm(addend)) => addend,
            (Sub, Source::Imm(addend)) => addend.wrapping_neg(),
            (Mul, Source::Imm(factor)) => {
                let product = self.value(*a)?.wrapping_mul(factor);
                return Some(self.constant(RegClass::Int, product as u64));
            }
            _ => return None,
        };
        let (origin, addend) = match self.known[a.vreg()] {
            Known::Constant(bits) => {
                return Some(self.constant(RegClass::Int, bits.wrapping_add(addend as u64)));
            }
            Known::Sum(origin, inner) => (origin, inner.wrapping_add(addend)),
            _ => (*a, addend),
        };
        (*op, *a, *b) = (Add, origin, Source::Imm(addend));
        self.known[to.vreg()] = Known::Sum(origin, addend);
        (addend == 0).then_some(origin)
    }

    /// It lets the root of a sum of squares go unchecked.
    fn gives_no_negative(&self, inst: &Inst) -> bool {
        use FloatBinaryOp::{Add, Mul};
        match *inst {
            Inst::FloatBinary { op: Mul, a, b, .. } if a == b => true,
            Inst::FloatBinary { op: Add | Mul, width, a, b, .. } => {
                [a, b].iter().all(|it| match self.known[it.vreg()] {
                    Known::Constant(bits) => bits >> (width.bits() - 1) == 0,
                    known => matches!(known, Known::NotNegative),
                })
            }
            Inst::FloatUnary { op, .. } => matches!(op, FloatUnaryOp::Abs | FloatUnaryOp::Sqrt),
            _ => false,
        }
    }

    fn repeated(&mut self, inst: &Inst) -> Option<VReg> {
        let key = match *inst {
            Inst::Binary { op, width, a, b, .. } => Key::Binary(op, width, a, b),
            Inst::Unary { op, width, a, .. } => Key::Unary(op, width, a),
            Inst::FloatBinary { op, width, a, b, .. } => Key::FloatBinary(op, width, a, b),
            Inst::FloatUnary { op, width, a, .. } => Key::FloatUnary(op, width, a),
            Inst::Set { condition, .. } => Key::Set(condition),
            Inst::Select { condition, then, otherwise, .. } => {
                Key::Select(condition, then, otherwise)
            }
            _ => return None,
        };
        let like = self.computed.entry(key).or_default();
        let earlier = in_scope(self.flow, like, self.block);
        like.extend(earlier.is_none().then_some((self.block as u32, inst.definitions()[0])));
        earlier
    }

    /// Brings the condition into the form in which it is remembered.
    fn outcome(&self, condition: &mut Condition) -> Option<bool> {
        if let Condition::Int { test, width, a, b } = condition {
            *b = self.immediate(*b);
            if let (Some(_), Source::Reg(second)) = (self.value(*a), *b) {
                (*test, *a, *b) = (test.mirrored(), second, self.immediate(Source::Reg(*a)));
            }
            match (*width, *test, self.value(*a), *b) {
                (Width::W64, _, Some(a), Source::Imm(b)) => return Some(test.holds(a, b)),
                (_, IntTest::AboveEq, _, Source::Imm(0)) => return Some(true),
                _ => {}
            }
        }
        if let Condition::Float { test: FloatTest::Lt, a, b, .. } = *condition
            && let (Known::NotNegative, Some(0)) = (self.known[a.vreg()], self.value(b))
        {
            return Some(false);
        }
        in_scope(self.flow, self.decided.get(condition)?, self.block)
    }

    fn decide(&mut self, condition: Condition, block: usize, holds: bool) {
        self.decided.entry(condition).or_default().push((block as u32, holds));
    }

    fn load(&mut self, scalar: Scalar, to: VReg, address: &mut Address) -> Option<VReg> {
        self.absorb_addend(address);
        let access = Access { scalar, address: *address };
        let earlier = self.loaded.iter().find(|entry| entry.0 == access).map(|entry| entry.1);
        if earlier.is_none() {
            self.remember(access, to);
        }
        earlier
    }

    fn remember(&mut self, access: Access, register: VReg) {
        if access.address.region == Region::Unknown {
            return;
        }
        if self.loaded.len() == MAX_LOADED {
            self.loaded.remove(0);
        }
        self.loaded.push((access, register));
    }

    fn write(&mut self, inst: &mut Inst) {
        if let Inst::Store { address, .. } = inst {
            self.absorb_addend(address);
        }
        match (Write::of(inst), inst) {
            (Write::Nothing, _) => {}
            (Write::One(access), &mut Inst::Store { from, .. }) => {
                self.loaded.retain(|entry| !entry.0.may_overlap(access));
                match from {
                    Source::Reg(from) => self.remember(access, from),
                    Source::Imm(bits) if access.scalar == Scalar::I64 => {
                        let from = self.constant(RegClass::Int, bits as u64);
                        self.remember(access, from);
                    }
                    Source::Imm(_) => {}
                }
            }
            _ => self.loaded.clear(),
        }
    }

    fn absorb_addend(&self, address: &mut Address) {
        let Some((index, shift)) = address.index else { return };
        let (rest, addend) = match self.known[index.vreg()] {
            Known::Constant(bits) => (None, bits as i64),
            Known::Sum(origin, addend) => (Some((origin, shift)), addend),
            _ => return,
        };
        let offset = (i128::from(addend) << shift) + i128::from(address.offset);
        if let Ok(offset) = i32::try_from(offset) {
            (address.index, address.offset) = (rest, offset);
        }
    }
}

fn in_scope<V: Copy>(flow: &Flow, entries: &[(u32, V)], block: usize) -> Option<V> {
    let mut latest = entries.iter().rev().take(MAX_TRIED);
    latest.find(|entry| flow.dominates(entry.0 as usize, block)).map(|entry| entry.1)
}
