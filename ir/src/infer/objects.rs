//! What the operations on tuples, structs and strings give.

use smallvec::SmallVec;

use super::fact::{Fact, Facts, join_types};
use super::reflection::{denoted, exact};
use super::transfer::Outcome;
use crate::constant::Const;
use crate::opcode::Op;
use crate::types::{Flavor, Kind, Store, Type, TypeName};

/// Inference follows no tuple that is nested more deeply.
const MAX_TUPLE_DEPTH: u32 = 24;

/// Which field of a type a name or a position from 1 selects.
pub fn field_position(store: &Store, ty: Type, field: Const) -> Option<usize> {
    match field {
        Const::Symbol(name) => store.field_index(ty, name),
        _ => {
            let position = usize::try_from(field.as_int()?).ok()?.checked_sub(1)?;
            (position < store.field_count(ty)?).then_some(position)
        }
    }
}

/// How many fields every object of the type was made with.
pub fn initialized_fields(store: &Store, ty: Type) -> usize {
    match store.name_of(ty) {
        Some(TypeName::TUPLE | TypeName::NAMED_TUPLE) => store.field_count(ty).unwrap_or(0),
        Some(name) => store.definition(name).fields().map_or(0, |fields| fields.least),
        None => 0,
    }
}

/// Whether `new` makes objects of this type.
pub fn is_constructible(store: &Store, ty: Type) -> bool {
    let has_fields = |name| {
        matches!(name, TypeName::TUPLE | TypeName::NAMED_TUPLE)
            || !matches!(store.definition(name).flavor, Flavor::Primitive | Flavor::Opaque)
    };
    store.is_concrete(ty)
        && store.name_of(ty).is_some_and(has_fields)
        && store.field_types(ty).is_some()
}

/// Whether `setfield!` may change this field.
pub fn is_assignable(store: &Store, ty: Type, position: usize) -> bool {
    let fields = store.name_of(ty).and_then(|name| store.definition(name).fields());
    store.is_mutable(ty) && fields.is_some_and(|fields| !fields.constant[position])
}

pub(crate) fn tuple(store: &Store, elements: &[Fact]) -> Fact {
    let types: SmallVec<[Type; 4]> = elements.iter().map(|fact| fact.stored_type(store)).collect();
    if types.iter().any(|&ty| store.depth(ty) >= MAX_TUPLE_DEPTH) {
        return Fact::Type(store.tuple(&vec![Type::ANY; types.len()]));
    }
    Fact::aggregate(store, store.tuple(&types), elements)
}

pub(super) fn transfer(store: &Store, op: Op, facts: &[Fact]) -> Outcome {
    match op {
        Op::Tuple => Outcome::safe(tuple(store, facts)),
        Op::New => new(store, &facts[0], &facts[1..]),
        Op::SplatNew => match facts[1].elements(store) {
            Some(fields) => new(store, &facts[0], &fields),
            None => Outcome::checked(Fact::of(store, denoted(store, &facts[0]))),
        },
        Op::NewClosure => new_closure(store, &facts[0], &facts[1..]),
        Op::GetField => get_field(store, &facts[0], &facts[1]),
        Op::SetField => {
            let ty = facts[0].ty(store);
            let position = facts[1].constant().and_then(|field| field_position(store, ty, field));
            let is_safe = position.filter(|_| store.is_concrete(ty)).is_some_and(|position| {
                let declared = store.field_types(ty).map_or(Type::BOTTOM, |types| types[position]);
                is_assignable(store, ty, position) && store.is_subtype(facts[2].ty(store), declared)
            });
            Outcome { fact: facts[2].clone(), is_safe }
        }
        Op::IsDefined => is_defined(store, facts[0].stored_type(store), &facts[1]),
        Op::FieldCount => Outcome::safe(match store.field_count(facts[0].stored_type(store)) {
            Some(count) => Fact::Const(Const::int(count as i64)),
            None => Fact::Type(Type::INT64),
        }),
        Op::StringLength => match facts[0] {
            Fact::Const(Const::String(text)) => {
                Outcome::safe(Fact::Const(Const::int(store.string_bytes(text).len() as i64)))
            }
            ref other => {
                Outcome { fact: Fact::Type(Type::INT64), is_safe: other.ty(store) == Type::STRING }
            }
        },
        _ => Outcome::checked(Fact::Type(Type::UINT8)),
    }
}

fn new(store: &Store, ty: &Fact, fields: &[Fact]) -> Outcome {
    let Some(ty) = exact(store, ty) else {
        return Outcome::checked(Fact::of(store, denoted(store, ty)));
    };
    let Some(declared) = store.field_types(ty).filter(|_| is_constructible(store, ty)) else {
        return Outcome::THROWS;
    };
    let stored: Facts =
        fields.iter().zip(declared).map(|(fact, &ty)| fact.meet(store, ty)).collect();
    if !(initialized_fields(store, ty)..=declared.len()).contains(&fields.len())
        || stored.iter().any(Fact::is_bottom)
    {
        return Outcome::THROWS;
    }
    let is_safe =
        fields.iter().zip(declared).all(|(fact, &ty)| store.is_subtype(fact.ty(store), ty));
    let is_fixed = !store.is_mutable(ty) && fields.len() == declared.len();
    Outcome {
        fact: if is_fixed { Fact::aggregate(store, ty, &stored) } else { Fact::Type(ty) },
        is_safe,
    }
}

fn new_closure(store: &Store, head: &Fact, captures: &[Fact]) -> Outcome {
    let Some(head) = exact(store, head) else { return Outcome::checked(Fact::ANY) };
    let types: SmallVec<[Type; 4]> = captures.iter().map(|fact| fact.ty(store)).collect();
    if types.iter().any(|&ty| !store.is_dispatch_leaf(ty) || store.depth(ty) >= MAX_TUPLE_DEPTH) {
        let is_closure = store.is_closure_of(head, captures.len());
        return Outcome::checked(if is_closure {
            Fact::aggregate(store, head, captures)
        } else {
            Fact::ANY
        });
    }
    match if types.is_empty() { Ok(head) } else { store.apply(head, &types) } {
        Ok(ty) => new(store, &Fact::Const(Const::Type(ty)), captures),
        Err(_) => Outcome::THROWS,
    }
}

fn get_field(store: &Store, object: &Fact, field: &Fact) -> Outcome {
    let ty = object.stored_type(store);
    if let Some(position) = field.constant().and_then(|field| field_position(store, ty, field)) {
        if let Some(fact) = object.known_fields(store).and_then(|all| all.into_iter().nth(position))
        {
            return Outcome::safe(fact);
        }
        if let Some(types) = store.field_types(ty) {
            let is_safe = position < initialized_fields(store, ty);
            return Outcome { fact: Fact::of(store, types[position]), is_safe };
        }
    }
    let bounds = store.members(ty).into_iter().map(|ty| field_bound(store, ty, field.constant()));
    let bound = bounds.fold(Type::BOTTOM, |all, ty| join_types(store, all, ty));
    Outcome::checked(Fact::of(store, bound))
}

fn field_bound(store: &Store, ty: Type, field: Option<Const>) -> Type {
    let join = |all, &ty: &Type| {
        let ty = if let Kind::Vararg { element, .. } = store.kind(ty) { *element } else { ty };
        join_types(store, all, ty)
    };
    match (store.field_types(ty), store.kind(ty), field) {
        // The fields of a module are its globals.
        _ if ty == Type::MODULE => Type::ANY,
        (Some(types), _, Some(field)) => match field_position(store, ty, field) {
            Some(position) => types[position],
            None if store.is_concrete(ty) => Type::BOTTOM,
            None => types.iter().fold(Type::BOTTOM, join),
        },
        (Some(types), _, None) => types.iter().fold(Type::BOTTOM, join),
        (None, Kind::Tuple(elements), _) => elements.iter().fold(Type::BOTTOM, join),
        _ => Type::ANY,
    }
}

fn is_defined(store: &Store, ty: Type, field: &Fact) -> Outcome {
    let is_selector = |field: &Const| field.as_symbol().is_some() || field.as_int().is_some();
    let Some(field) = field.constant().filter(is_selector) else {
        return Outcome::checked(Fact::BOOL);
    };
    Outcome::safe(match field_position(store, ty, field) {
        Some(position) if position < initialized_fields(store, ty) => Fact::bool(true),
        None if store.is_concrete(ty) && ty != Type::MODULE => Fact::bool(false),
        _ => Fact::BOOL,
    })
}
