//! Constant and branch folding, in one sweep that also narrows types and applies identities.

use crate::code::{Block, IRCode, Operand, Operands, Statement, Terminator, Value};
use crate::constant::Const;
use crate::edit::Replacements;
use crate::graph::Graph;
use crate::host::Host;
use crate::infer::{Fact, Facts, Outcome, effect, field_position, transfer};
use crate::opcode::{Effect, Family, Op};
use crate::types::{Store, Type};

pub(super) fn run(host: &dyn Host, code: &mut IRCode) -> bool {
    let graph = Graph::new(code);
    let mut is_reached = vec![false; code.blocks.len()];
    is_reached[0] = true;
    let replaced = Replacements::new(code);
    let mut folder = Folder { host, store: host.store(), code, replaced, changed: false };
    for &block in graph.order() {
        // An irreducible loop may still be entered from a later block.
        is_reached[block.index()] = is_reached[block.index()]
            || (graph.is_loop_header(block) && Graph::new(folder.code).is_reachable(block));
        if !is_reached[block.index()] {
            folder.code.narrow_terminator(block, Terminator::Unreachable);
            continue;
        }
        folder.block(block);
        is_reached.resize(folder.code.blocks.len(), false);
        for successor in folder.code[block].terminator.successors() {
            is_reached[successor.index()] = true;
        }
    }
    let Folder { replaced, changed, .. } = folder;
    let changed = replaced.apply(code) | changed;
    if changed {
        code.clear_unreachable(&Graph::new(code));
    }
    changed
}

struct Folder<'a> {
    host: &'a dyn Host,
    store: &'a Store,
    code: &'a mut IRCode,
    replaced: Replacements,
    changed: bool,
}

impl Folder<'_> {
    fn block(&mut self, block: Block) {
        let old = std::mem::take(&mut self.code[block].statements);
        let mut ends_in_check = false;
        for (position, &value) in old.iter().enumerate() {
            self.replaced.resolve_all(&mut self.code[value]);
            ends_in_check = match self.code[value].op {
                Op::Phi => self.phi(value),
                _ => self.statement(block, value),
            };
            if self.replaced.contains(value) {
                continue;
            }
            self.code[block].statements.push(value);
            if self.code[value].ty == Type::BOTTOM && self.code[value].op != Op::Phi {
                return self.cut(block, ends_in_check && position + 1 == old.len());
            }
        }
        self.terminator(block, ends_in_check);
    }

    /// Ends a block whose last statement never completes.
    fn cut(&mut self, block: Block, keeps_catch_edge: bool) {
        match self.code[block].terminator {
            Terminator::Unreachable => return,
            Terminator::Catch { next, handler } if keeps_catch_edge => {
                let data = &self.code[next];
                if data.statements.is_empty() && data.terminator == Terminator::Unreachable {
                    return;
                }
                self.code.retain_sources(next, |source| source != block);
                let next = self.code.add_block();
                self.code[block].terminator = Terminator::Catch { next, handler };
            }
            _ => self.code.narrow_terminator(block, Terminator::Unreachable),
        }
        self.changed = true;
    }

    fn terminator(&mut self, block: Block, ends_in_check: bool) {
        if let Some(operand) = self.code[block].terminator.operand_mut() {
            *operand = self.replaced.resolve(*operand);
        }
        let simpler = match self.code[block].terminator {
            Terminator::Catch { next, .. } if !ends_in_check => Terminator::Goto(next),
            Terminator::Branch { condition, then, otherwise } => {
                match (
                    condition.as_const().and_then(Const::as_bool),
                    self.code.definition(condition),
                ) {
                    (Some(way), _) => Terminator::Goto(if way { then } else { otherwise }),
                    (_, Some(not)) if not.op == Op::NotInt => {
                        let condition = not.operands[0];
                        if self.code.type_of(condition, self.store) != Type::BOOL {
                            return;
                        }
                        Terminator::Branch { condition, then: otherwise, otherwise: then }
                    }
                    _ => return,
                }
            }
            ref switch @ Terminator::Switch { value, .. } => {
                match (
                    value.as_const().and_then(|it| switch.target_for(it)),
                    &switch.successors()[..],
                ) {
                    (Some(only), _) | (_, &[only]) => Terminator::Goto(only),
                    _ => return,
                }
            }
            _ => return,
        };
        self.code.narrow_terminator(block, simpler);
        self.changed = true;
    }

    /// Gives `false`, as for any statement that cannot throw.
    fn phi(&mut self, value: Value) -> bool {
        let phi = &self.code[value];
        let mut inputs = phi.operands.iter().copied().filter(|&input| input != value.into());
        let Some(first) = inputs.next() else { return false };
        if inputs.all(|input| input == first) {
            self.replaced.insert(value, first);
        } else if !self.store.is_dispatch_leaf(phi.ty) {
            let types: Vec<_> =
                phi.operands.iter().map(|&it| self.code.type_of(it, self.store)).collect();
            let union = self.store.union(&types);
            if self.store.members(union).len() <= self.store.members(phi.ty).len() {
                self.narrow(value, union);
            }
        }
        false
    }

    fn narrow(&mut self, value: Value, ty: Type) {
        let old = self.code[value].ty;
        if ty != old && self.store.is_subtype(ty, old) {
            self.code[value].ty = ty;
            self.changed = true;
        }
    }

    /// Says whether what is left of the statement may throw.
    fn statement(&mut self, block: Block, value: Value) -> bool {
        let op = self.code[value].op;
        if op == Op::Pi {
            self.replace(value, self.code[value].operands[0]);
            return false;
        }
        if op.family() == Family::Call && (op != Op::Native || self.code[value].has_bundles()) {
            return true;
        }
        let operands = &self.code[value].operands;
        let facts: Facts = operands.iter().map(|&it| self.code.fact(it, self.store)).collect();
        // Inference has folded those globals that hold throughout this code's worlds.
        let Outcome { fact, is_safe } = match op.family() {
            Family::Global => Outcome::checked(Fact::ANY),
            _ => transfer(self.host, op, &facts, &[]),
        };
        let writes =
            effect(self.host, op, facts.first().and_then(Fact::constant)) == Effect::Writes;
        match fact.constant() {
            Some(constant) if is_safe && !writes => self.replace(value, constant.into()),
            _ => {
                self.narrow(value, fact.ty(self.store));
                if let Some(same) = self.identity(&self.code[value]).filter(|_| is_safe) {
                    self.replace(value, same);
                } else {
                    self.make_plain_new(block, value, &facts[..]);
                }
            }
        }
        !is_safe
    }

    /// Replaces a value with an operand that is known to equal it, keeping the narrower type.
    fn replace(&mut self, value: Value, operand: Operand) {
        let (ty, known) = (self.code[value].ty, self.code.type_of(operand, self.store));
        if ty == known || self.store.is_subtype(known, ty) {
            return self.replaced.insert(value, operand);
        }
        let common = self.store.intersect(ty, known);
        if let Some(only) = self.store.singleton(common) {
            return self.replaced.insert(value, only.into());
        }
        let source = self.code.unnarrowed(operand);
        let statement = &mut self.code[value];
        statement.rewrite(Op::Pi, [source]);
        statement.ty = common;
    }

    /// An operand that a statement which cannot throw gives unchanged.
    fn identity(&self, statement: &Statement) -> Option<Operand> {
        let operands = &statement.operands;
        let is = |index: usize, wanted| matches!(operands[index], Operand::Const(Const::Bits(_, bits)) if bits == wanted);
        let is_bool = statement.ty == Type::BOOL;
        let kept = match statement.op {
            Op::Condition | Op::CheckDefined | Op::TypeAssert => 0,
            Op::AddInt | Op::OrInt | Op::XorInt if is(0, 0) => 1,
            Op::AddInt | Op::OrInt | Op::XorInt | Op::SubInt if is(1, 0) => 0,
            Op::ShlInt | Op::LshrInt | Op::AshrInt if is(1, 0) => 0,
            Op::MulInt if is(0, 1) => 1,
            Op::MulInt | Op::SignedDiv | Op::UnsignedDiv if is(1, 1) => 0,
            Op::AndInt if is(0, 0) || (is_bool && is(1, 1)) => 0,
            Op::AndInt if is(1, 0) || (is_bool && is(0, 1)) => 1,
            Op::OrInt if is_bool && is(0, 1) => 0,
            Op::OrInt if is_bool && is(1, 1) => 1,
            Op::TruncInt | Op::SextInt | Op::ZextInt | Op::Bitcast
                if self.code.type_of(operands[1], self.store) == statement.ty =>
            {
                1
            }
            Op::IfElse => {
                let test = operands[0].as_const()?.as_bool()?;
                if test { 1 } else { 2 }
            }
            Op::NotInt => {
                let inner = self.code.definition(operands[0]).filter(|it| it.op == Op::NotInt)?;
                return Some(inner.operands[0]);
            }
            Op::GetField => {
                let (object, field) = (self.code.unnarrowed(operands[0]), operands[1].as_const()?);
                return stored_field(self.store, self.code, object, field);
            }
            _ => return None,
        };
        Some(operands[kept])
    }

    /// Turns `new_closure` and `splatnew` into `new`, once their type and fields are known.
    fn make_plain_new(&mut self, block: Block, value: Value, facts: &[Fact]) {
        let Statement { op, ty, location, .. } = self.code[value];
        if !matches!(op, Op::NewClosure | Op::SplatNew) || !self.store.is_concrete(ty) {
            return;
        }
        let mut operands: Operands = self.code[value].operands.clone();
        if op == Op::SplatNew {
            let Some(elements) =
                facts[1].elements(self.store).filter(|_| facts[0].constant().is_some())
            else {
                return;
            };
            let tuple = operands.remove(1);
            for (position, element) in elements.iter().enumerate() {
                let selector = Const::int(position as i64 + 1).into();
                let field = Statement::new(Op::GetField, [tuple, selector], location);
                let field = self.code.add_statement(field.typed(element.ty(self.store)));
                self.statement(block, field);
                if !self.replaced.contains(field) {
                    self.code[block].statements.push(field);
                }
                operands.push(self.replaced.resolve(field.into()));
            }
        }
        operands[0] = Const::Type(ty).into();
        (self.code[value].op, self.code[value].operands) = (Op::New, operands);
        self.changed = true;
    }
}

/// What was put in a field of an immutable object, if the code shows how the object was made.
pub(super) fn stored_field(
    store: &Store,
    code: &IRCode,
    object: Operand,
    field: Const,
) -> Option<Operand> {
    if let Operand::Const(Const::Aggregate(aggregate)) = object {
        let (ty, fields) = store.aggregate_parts(aggregate);
        return Some(fields[field_position(store, ty, field)?].into());
    }
    let maker = code.definition(object)?;
    let fields = match maker.op {
        Op::Tuple => &maker.operands[..],
        Op::New if store.is_concrete(maker.ty) && !store.is_mutable(maker.ty) => {
            &maker.operands[1..]
        }
        Op::NewClosure => &maker.operands[1..],
        _ => return None,
    };
    fields.get(field_position(store, maker.ty, field)?).copied()
}
