//! What the operations on stack slots and the atomic operations give.

use super::fact::Fact;
use super::objects::{field_position, is_assignable};
use super::reflection::exact;
use super::transfer::Outcome;
use crate::constant::Const;
use crate::opcode::Op;
use crate::types::{Store, Type, TypeName};

/// The type of a slot that holds a `content`: an array of no dimensions.
pub fn slot_type(store: &Store, content: Type) -> Option<Type> {
    let rank = store.parameter(Const::int(0)).ok()?;
    let is_proper = store.is_type(content) && !store.has_free_variables(content);
    store.apply(Type::ARRAY, &[content, rank]).ok().filter(|_| is_proper)
}

fn element_type(store: &Store, array: Type) -> Option<Type> {
    let is_array = store.is_concrete(array) && store.name_of(array) == Some(TypeName::ARRAY);
    is_array.then(|| store.parameters(array)[0])
}

/// The type of the place that an atomic operation names, if the types show that it is one.
pub fn atomic_place_type(store: &Store, object: Type, field: Option<Const>) -> Option<Type> {
    let ty = element_type(store, object).or_else(|| {
        let position = field_position(store, object, field?)?;
        let is_open = store.is_concrete(object) && is_assignable(store, object, position);
        store.field_types(object).filter(|_| is_open).map(|types| types[position])
    });
    ty.filter(|ty| ty.primitive().is_some())
}

pub(super) fn slot(store: &Store, op: Op, facts: &[Fact]) -> Outcome {
    let content = match op {
        Op::Slot => exact(store, &facts[0]),
        _ => element_type(store, facts[0].ty(store)),
    };
    let Some(content) = content else { return Outcome::checked(Fact::ANY) };
    let fact = match op {
        Op::Load => return Outcome::safe(Fact::of(store, content)),
        _ if facts[1].meet(store, content).is_bottom() => Fact::BOTTOM,
        Op::Slot => slot_type(store, content).map_or(Fact::BOTTOM, Fact::Type),
        _ => Fact::Const(Const::NOTHING),
    };
    let is_safe = !fact.is_bottom() && store.is_subtype(facts[1].ty(store), content);
    Outcome { fact, is_safe }
}

pub(super) fn atomic(store: &Store, op: Op, facts: &[Fact]) -> Outcome {
    if op == Op::Fence {
        return Outcome::safe(Fact::Const(Const::NOTHING));
    }
    let old =
        atomic_place_type(store, facts[0].ty(store), facts[1].constant()).unwrap_or(Type::ANY);
    Outcome::checked(match op {
        Op::AtomicStore => Fact::Const(Const::NOTHING),
        Op::AtomicReplace => Fact::Type(store.tuple(&[old, Type::BOOL])),
        _ => Fact::Type(old),
    })
}
