//! What the operations on types give.

use smallvec::SmallVec;

use super::fact::Fact;
use super::objects::field_position;
use super::transfer::Outcome;
use crate::code::Operand;
use crate::constant::Const;
use crate::opcode::Op;
use crate::types::{Kind, Store, Type, TypeName};

/// The type that a value is known to be.
pub(super) fn exact(store: &Store, fact: &Fact) -> Option<Type> {
    let ty = fact.constant()?.as_type()?;
    (store.is_type(ty) && !store.has_free_variables(ty)).then_some(ty)
}

/// A bound on the type that a value is.
pub(super) fn denoted(store: &Store, fact: &Fact) -> Type {
    let bound = exact(store, fact).unwrap_or_else(|| denoted_by(store, fact.ty(store)));
    if store.has_free_variables(bound) || !store.is_type(bound) { Type::ANY } else { bound }
}

fn denoted_by(store: &Store, ty: Type) -> Type {
    match store.kind(ty) {
        Kind::Data { name: TypeName::TYPE, parameters } => parameters[0],
        Kind::UnionAll { variable, body } => store.union_all(*variable, denoted_by(store, *body)),
        Kind::Union(members) => {
            store.union(&members.iter().map(|&ty| denoted_by(store, ty)).collect::<Vec<_>>())
        }
        _ => Type::ANY,
    }
}

pub(super) fn isa(store: &Store, value: &Fact, bound: &Fact, subject: Option<Operand>) -> Outcome {
    let Some(bound) = exact(store, bound) else { return Outcome::checked(Fact::BOOL) };
    let ty = value.ty(store);
    if store.is_subtype(ty, bound) {
        return Outcome::safe(Fact::bool(true));
    }
    let then = if store.is_dispatch_leaf(ty) { Type::BOTTOM } else { store.intersect(ty, bound) };
    Outcome::safe(match subject {
        _ if then == Type::BOTTOM => Fact::bool(false),
        Some(subject) => Fact::Test { subject, then, otherwise: store.subtract(ty, bound) },
        None => Fact::BOOL,
    })
}

pub(super) fn transfer(store: &Store, op: Op, facts: &[Fact]) -> Outcome {
    let known = |ty| Outcome::safe(Fact::Const(Const::Type(ty)));
    let as_type = |index: usize| facts[index].constant().and_then(Const::as_type);
    match op {
        Op::TypeOf => Outcome::safe(type_of(store, &facts[0])),
        Op::IsSubtype => match (exact(store, &facts[0]), exact(store, &facts[1])) {
            (Some(a), Some(b)) => Outcome::safe(Fact::bool(store.is_subtype(a, b))),
            _ => Outcome::checked(Fact::BOOL),
        },
        Op::TypeAssert => {
            let fits = |bound| store.is_subtype(facts[0].ty(store), bound);
            let fact = facts[0].meet(store, denoted(store, &facts[1]));
            Outcome { fact, is_safe: exact(store, &facts[1]).is_some_and(fits) }
        }
        Op::ApplyType => apply_type(store, facts),
        Op::FieldType => {
            let field = exact(store, &facts[0]).and_then(|ty| {
                let position = field_position(store, ty, facts[1].constant()?)?;
                Some(store.field_types(ty)?[position])
            });
            field.map_or(Outcome::checked(Fact::ANY), known)
        }
        Op::TypeVar => {
            match (facts[0].constant(), exact(store, &facts[1]), exact(store, &facts[2])) {
                (Some(Const::Symbol(name)), Some(lower), Some(upper)) => {
                    known(store.variable(name, lower, upper))
                }
                _ => Outcome::checked(Fact::Type(Type::TYPE_VAR)),
            }
        }
        _ => match (as_type(0), as_type(1)) {
            (Some(variable), Some(body))
                if matches!(store.kind(variable), Kind::Variable { .. }) && store.is_type(body) =>
            {
                known(store.union_all(variable, body))
            }
            _ => Outcome::checked(Fact::ANY),
        },
    }
}

fn type_of(store: &Store, value: &Fact) -> Fact {
    let members = store.members(value.stored_type(store));
    if !members.iter().all(|&ty| store.is_concrete(ty)) {
        return Fact::Type(Type::DATA_TYPE);
    }
    let types: SmallVec<[Type; 4]> = members.iter().map(|&ty| store.type_type(ty)).collect();
    Fact::of(store, store.union(&types))
}

fn apply_type(store: &Store, facts: &[Fact]) -> Outcome {
    let Some(head) = facts[0].constant().and_then(Const::as_type) else {
        return Outcome::checked(Fact::ANY);
    };
    let parameters: Option<SmallVec<[Type; 4]>> =
        facts[1..].iter().map(|fact| store.parameter(fact.constant()?).ok()).collect();
    if let Some(parameters) = parameters {
        return match store.apply(head, &parameters) {
            Ok(ty) => Outcome::safe(Fact::Const(Const::Type(ty))),
            Err(_) => Outcome::THROWS,
        };
    }
    // Whatever the parameters are, a nominal type's application is one of its subtypes.
    let is_nominal = matches!(store.kind(head), Kind::UnionAll { .. })
        && store.name_of(head).is_some_and(|name| name != TypeName::TYPE)
        && !store.has_free_variables(head)
        && facts[1..].iter().all(|fact| fact.stored_type(store) != Type::TYPE_VAR);
    if !is_nominal {
        return Outcome::checked(Fact::ANY);
    }
    let variable = store.variable(store.symbol("T"), Type::BOTTOM, head);
    Outcome::checked(Fact::Type(store.union_all(variable, store.type_type(variable))))
}
