//! Escape analysis: a mutable object that is only read and assigned, field by field, is never
//! made. Each field becomes a stack slot, and each slot SSA values.

use hashbrown::HashMap;

use super::{dead_code, mem2reg};
use crate::code::{IRCode, Operand, Statement, Terminator, Value};
use crate::constant::Const;
use crate::host::Host;
use crate::infer::{field_position, is_assignable, is_constructible};
use crate::opcode::Op;
use crate::types::{Store, Type};

pub(super) fn run(host: &dyn Host, code: &mut IRCode) -> bool {
    let store = host.store();
    if !code.placed().any(|statement| fields(store, code, statement).is_some()) {
        return false;
    }
    // An inlined closure leaves a dead object that still holds its captures.
    let changed = dead_code::run(host, code);
    let mut slots = confined_objects(store, code);
    if slots.is_empty() {
        return changed;
    }
    let mut all = Vec::new();
    for block in code.block_ids() {
        for &object in &code[block].statements.clone() {
            let Some(own) = slots.get_mut(&object) else { continue };
            let Statement { operands, location, ty, .. } = code[object].clone();
            for (&ty, &first) in store.field_types(ty).unwrap_or(&[]).iter().zip(&operands[1..]) {
                let slot = Statement::new(Op::Slot, [Const::Type(ty).into(), first], location);
                own.push(code.add_statement(slot));
            }
            all.extend_from_slice(own);
        }
    }
    for block in code.block_ids() {
        let old = std::mem::take(&mut code[block].statements);
        code[block].statements =
            old.into_iter().flat_map(|it| rewritten(store, code, it, &slots)).collect();
    }
    mem2reg::promote_slots(code, &all);
    true
}

/// The declared fields of a `new` that makes a whole mutable object and cannot fail.
fn fields<'a>(store: &'a Store, code: &IRCode, statement: &Statement) -> Option<&'a [Type]> {
    let ty = statement.ty;
    let is_mutable = statement.op == Op::New && is_constructible(store, ty) && store.is_mutable(ty);
    let (declared, given) = (is_mutable.then(|| store.field_types(ty))??, &statement.operands[1..]);
    let fits = |(&given, &ty)| store.is_subtype(code.type_of(given, store), ty);
    let is_exact = statement.operands[0] == Const::Type(ty).into();
    (is_exact && declared.len() == given.len() && given.iter().zip(declared).all(fits))
        .then_some(declared)
}

/// The object and the position of the field that a statement reads or assigns without fail.
fn access(store: &Store, code: &IRCode, statement: &Statement) -> Option<(Value, usize)> {
    let (Op::GetField | Op::SetField, &[Operand::Value(object), Operand::Const(field), ..]) =
        (statement.op, &statement.operands[..])
    else {
        return None;
    };
    let ty = code[object].ty;
    let position = field_position(store, ty, field)?;
    let is_safe = statement.operands.get(2).is_none_or(|&stored| {
        let declared = store.field_types(ty).map_or(Type::BOTTOM, |types| types[position]);
        is_assignable(store, ty, position)
            && store.is_subtype(code.type_of(stored, store), declared)
    });
    is_safe.then_some((object, position))
}

/// Each with an empty list for its slots.
fn confined_objects(store: &Store, code: &IRCode) -> HashMap<Value, Vec<Value>> {
    let values = code.blocks.iter().flat_map(|block| &block.statements).copied();
    let made = values.filter(|&value| fields(store, code, &code[value]).is_some());
    let mut objects: HashMap<_, _> = made.map(|object| (object, Vec::new())).collect();
    for block in &code.blocks {
        for &value in &block.statements {
            let statement = &code[value];
            let skipped = usize::from(access(store, code, statement).is_some());
            for escaping in statement.operands[skipped..].iter().filter_map(|it| it.as_value()) {
                objects.remove(&escaping);
            }
        }
        let last = match block.terminator {
            Terminator::Catch { .. } => block.statements.last().copied(),
            ref other => other.operand().and_then(Operand::as_value),
        };
        last.into_iter().for_each(|value| _ = objects.remove(&value));
    }
    objects
}

/// The statements that take the place of one.
fn rewritten(
    store: &Store,
    code: &mut IRCode,
    value: Value,
    slots: &HashMap<Value, Vec<Value>>,
) -> Vec<Value> {
    if let Some(own) = slots.get(&value) {
        return own.clone();
    }
    let field = access(store, code, &code[value]);
    let Some(&slot) = field.and_then(|(object, position)| slots.get(&object)?.get(position)) else {
        return vec![value];
    };
    let (location, stored) = (code[value].location, code[value].operands.get(2).copied());
    let op = if stored.is_some() { Op::Store } else { Op::Load };
    let new =
        code.add_statement(Statement::new(op, [slot.into()].into_iter().chain(stored), location));
    code[value].rewrite(Op::Pi, [stored.unwrap_or(new.into())]);
    vec![new, value]
}
