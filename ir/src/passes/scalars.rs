//! Scalar replacement across φ nodes: a field of a φ of new tuples or structs becomes a φ of
//! what was stored in them. Folding handles the case without a φ, and dead code removal then
//! drops the objects.

use hashbrown::HashMap;

use super::fold::stored_field;
use crate::code::{Block, IRCode, Operand, Statement, Value};
use crate::constant::Const;
use crate::opcode::Op;
use crate::types::{Store, Type};

/// A larger web of φ nodes is left alone.
const MAX_WEB: usize = 16;

pub(super) fn run(store: &Store, code: &mut IRCode) -> bool {
    let homes: HashMap<Value, Block> =
        code.block_ids().flat_map(|block| code.phis(block).map(move |phi| (phi, block))).collect();
    if homes.is_empty() {
        return false;
    }
    let reads: Vec<Value> = (code.blocks.iter().flat_map(|block| &block.statements).copied())
        .filter(|&value| code[value].op == Op::GetField)
        .collect();
    let mut lifted: HashMap<(Value, Const), Value> = HashMap::new();
    let mut changed = false;
    for read in reads {
        let (object, field) = (code.unnarrowed(code[read].operands[0]), code[read].operands[1]);
        let (Operand::Value(root), Operand::Const(field)) = (object, field) else { continue };
        if !lifted.contains_key(&(root, field)) {
            let Some((web, ty)) = find_web(store, code, &homes, root, field) else { continue };
            lift(store, code, &homes, (&web, ty), field, &mut lifted);
        }
        code[read].op = Op::Pi;
        code[read].operands = [lifted[&(root, field)].into()].into_iter().collect();
        changed = true;
    }
    changed
}

/// The φ nodes that lead from new objects, and from nothing else, to `root`; and the field's type.
fn find_web(
    store: &Store,
    code: &IRCode,
    homes: &HashMap<Value, Block>,
    root: Value,
    field: Const,
) -> Option<(Vec<Value>, Type)> {
    homes.get(&root)?;
    let (mut web, mut types) = (vec![root], Vec::new());
    for next in 0..=MAX_WEB {
        let Some(&phi) = web.get(next) else { return Some((web, store.union(&types))) };
        for input in code[phi].operands.iter().map(|&input| code.unnarrowed(input)) {
            match input.as_value().filter(|value| homes.contains_key(value)) {
                Some(inner) if web.contains(&inner) => {}
                Some(inner) => web.push(inner),
                None => types.push(code.type_of(stored_field(store, code, input, field)?, store)),
            }
        }
    }
    None
}

fn lift(
    store: &Store,
    code: &mut IRCode,
    homes: &HashMap<Value, Block>,
    (web, ty): (&[Value], Type),
    field: Const,
    lifted: &mut HashMap<(Value, Const), Value>,
) {
    let new: Vec<_> =
        web.iter().copied().filter(|&phi| !lifted.contains_key(&(phi, field))).collect();
    for &phi in &new {
        let statement = Statement::new(Op::Phi, [], code[phi].location).typed(ty);
        lifted.insert((phi, field), code.push(homes[&phi], statement));
    }
    for phi in new {
        for (source, input) in code[phi].incoming().collect::<Vec<_>>() {
            let input = code.unnarrowed(input);
            let input = match input.as_value().and_then(|inner| lifted.get(&(inner, field))) {
                Some(&inner) => inner.into(),
                None => stored_field(store, code, input, field).expect("the web was checked"),
            };
            code[lifted[&(phi, field)]].push_incoming(source, input);
        }
    }
}
