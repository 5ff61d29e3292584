//! Promotes stack slots to SSA values.
//!
//! This is Cytron et al., "Efficiently Computing Static Single Assignment Form and the Control
//! Dependence Graph" (1991), and not lowering's method, which needs a reducible graph that is
//! written in order. Dropping the φ nodes that are trivial or unused leaves those that it places.

use hashbrown::HashMap;

use crate::code::{Block, IRCode, Operand, Statement, Value};
use crate::constant::Const;
use crate::edit::Replacements;
use crate::graph::{Dominators, Graph};
use crate::host::Host;
use crate::opcode::Op;
use crate::types::{Store, Type};
use crate::verify::VerifyError;

impl IRCode {
    /// Checks the code, and turns its stack slots into φ nodes: those that lowering would give the
    /// same variables. Done before inference, it lets a slot of type `Any` get a precise type.
    pub fn mem2reg(&mut self, host: &dyn Host) -> Result<(), VerifyError> {
        self.check(host)?;
        run(host.store(), self);
        Ok(())
    }
}

/// Promotes every slot of verified code. Says whether there was any.
pub(crate) fn run(store: &Store, code: &mut IRCode) -> bool {
    if !code.placed().any(|statement| statement.op == Op::Slot) {
        return false;
    }
    code.clear_unreachable(&Graph::new(code));
    let slots: Vec<_> = code.values().into_iter().filter(|&it| code[it].op == Op::Slot).collect();
    for block in code.block_ids() {
        for position in (0..code[block].statements.len()).rev() {
            keep_check(store, code, block, position);
        }
    }
    promote_slots(code, &slots);
    true
}

fn content_type(code: &IRCode, slot: Value) -> Type {
    code[slot].operands[0].as_const().and_then(Const::as_type).unwrap_or(Type::ANY)
}

/// Gives the check that a slot makes of what it is given, and so the catch edge, to a `typeassert`.
fn keep_check(store: &Store, code: &mut IRCode, block: Block, position: usize) {
    let value = code[block].statements[position];
    let slot = match (code[value].op, code[value].operands.first()) {
        (Op::Slot, _) => value,
        (Op::Store, Some(&Operand::Value(slot))) => slot,
        _ => return,
    };
    let (ty, given) = (content_type(code, slot), code[value].operands[1]);
    let catch_edge = code.catch_edge_at(block, position);
    if catch_edge.is_none() && store.is_subtype(code.type_of(given, store), ty) {
        return;
    }
    let operands = [given, Const::Type(ty).into()];
    let check = code
        .add_statement(Statement::new(Op::TypeAssert, operands, code[value].location).typed(ty));
    code[value].operands[1] = check.into();
    code[block].statements.insert(position, check);
    if let Some(after) = catch_edge.and_then(|(next, _)| code.split_edge(block, next).ok()) {
        code[block].statements.pop();
        code[after].statements.push(value);
    }
}

/// Promotes slots whose contents need no check. Gives the statements that it has removed.
pub(crate) fn promote_slots(code: &mut IRCode, slots: &[Value]) -> Vec<Value> {
    let graph = Graph::new(code);
    let dominators = Dominators::new(&graph);
    let mut promotion = Promotion {
        numbers: slots.iter().enumerate().map(|(number, &slot)| (slot, number)).collect(),
        types: slots.iter().map(|&slot| content_type(code, slot)).collect(),
        definitions: vec![Vec::new(); slots.len()],
        phis: vec![Vec::new(); code.blocks.len()],
        replaced: Replacements::new(code),
        removed: Vec::new(),
        dominators: &dominators,
        code,
    };
    promotion.place_phis(&graph);
    let unreachable = promotion.code.block_ids().filter(|&block| !graph.is_reachable(block));
    for block in dominators.preorder(&graph).into_iter().chain(unreachable) {
        promotion.rename(block, graph.is_reachable(block));
    }
    promotion.finish()
}

struct Promotion<'a> {
    code: &'a mut IRCode,
    dominators: &'a Dominators,
    numbers: HashMap<Value, usize>,
    /// What each slot holds.
    types: Vec<Type>,
    /// For each slot, what has been stored on the way down the dominator tree.
    definitions: Vec<Vec<(Block, Operand)>>,
    /// For each block, its new φ nodes with the numbers of their slots.
    phis: Vec<Vec<(usize, Value)>>,
    replaced: Replacements,
    removed: Vec<Value>,
}

impl Promotion<'_> {
    /// The number of the slot that a statement makes, reads or writes.
    fn slot_of(&self, value: Value) -> Option<usize> {
        let slot = match self.code[value].op {
            Op::Slot => value,
            Op::Load | Op::Store => self.code[value].operands[0].as_value()?,
            _ => return None,
        };
        self.numbers.get(&slot).copied()
    }

    fn place_phis(&mut self, graph: &Graph) {
        let frontiers = self.dominators.frontiers(graph);
        let mut writers = vec![Vec::new(); self.types.len()];
        for &block in graph.order() {
            let writes =
                self.code[block].statements.iter().filter(|&&it| self.code[it].op != Op::Load);
            for number in writes.filter_map(|&value| self.slot_of(value)) {
                writers[number].push(block);
            }
        }
        for (number, mut pending) in writers.into_iter().enumerate() {
            let Some(&home) = pending.first() else { continue };
            pending.dedup();
            while let Some(writer) = pending.pop() {
                for &block in &frontiers[writer.index()] {
                    // A slot has no value outside what its own statement dominates.
                    let is_within = block != home && self.dominators.dominates(home, block);
                    let phis = &mut self.phis[block.index()];
                    if is_within && phis.last().is_none_or(|&(last, _)| last != number) {
                        let phi = Statement::new(Op::Phi, [], self.code.location);
                        let phi = phi.typed(self.types[number]);
                        phis.push((number, self.code.add_statement(phi)));
                        pending.push(block);
                    }
                }
            }
        }
    }

    /// What a slot holds in `block`, which comes no earlier in preorder than any asked before.
    fn content(&mut self, number: usize, block: Block) -> Operand {
        let definitions = &mut self.definitions[number];
        let is_past =
            |(home, _): &mut (Block, _)| *home != block && !self.dominators.dominates(*home, block);
        while definitions.pop_if(is_past).is_some() {}
        definitions.last().map_or(Const::UNDEF.into(), |&(_, content)| content)
    }

    fn rename(&mut self, block: Block, is_reachable: bool) {
        for &(number, phi) in &self.phis[block.index()] {
            self.definitions[number].push((block, phi.into()));
        }
        for (position, value) in self.code[block].statements.clone().into_iter().enumerate() {
            let Some(number) = self.slot_of(value) else { continue };
            let result = if self.code[value].op == Op::Load {
                self.content(number, block)
            } else {
                self.definitions[number].push((block, self.code[value].operands[1]));
                Const::NOTHING.into()
            };
            // Ill-formed code may store a value before the load that gives it.
            let result = self.replaced.resolve(result);
            let result = if result == value.into() { Const::UNDEF.into() } else { result };
            let Statement { op, ty, .. } = self.code[value];
            let claims_type = op == Op::Load && ty != Type::ANY && ty != self.types[number];
            if claims_type || self.code.catch_edge_at(block, position).is_some() {
                self.code[value].rewrite(Op::Pi, [result]);
            } else {
                self.replaced.insert(value, result);
                self.removed.push(value);
            }
        }
        for next in self.code[block].terminator.successors().into_iter().filter(|_| is_reachable) {
            for (number, phi) in self.phis.get(next.index()).cloned().unwrap_or_default() {
                let input = self.content(number, block);
                self.code[phi].push_incoming(block, input);
            }
        }
    }

    fn finish(self) -> Vec<Value> {
        let Promotion { code, phis, mut replaced, mut removed, .. } = self;
        let mut kept: Vec<_> = phis.iter().flatten().map(|&(_, phi)| phi).collect();
        let Some(&first_new) = kept.iter().min() else {
            replaced.apply(code);
            return removed;
        };
        replaced.bypass_trivial_phis(code, &mut kept);
        kept.iter().for_each(|&phi| replaced.resolve_all(&mut code[phi]));
        replaced.apply(code);

        let mut is_used: Vec<_> = code.use_counts().into_iter().map(|count| count > 0).collect();
        kept.retain(|phi| is_used[phi.index()]);
        while let Some(phi) = kept.pop() {
            let inputs = code[phi].operands.iter().filter_map(|input| input.as_value());
            kept.extend(inputs.filter(|&input| {
                input >= first_new && !std::mem::replace(&mut is_used[input.index()], true)
            }));
        }
        for (data, phis) in code.blocks.iter_mut().zip(phis) {
            let (used, unused): (Vec<_>, Vec<_>) =
                phis.into_iter().map(|(_, phi)| phi).partition(|phi| is_used[phi.index()]);
            data.statements.splice(0..0, used);
            removed.extend(unused);
        }
        removed
    }
}
