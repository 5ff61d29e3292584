//! What an operation gives, from what is known of its operands. Inference and the folding pass
//! both ask here. Calls are not handled here, since they need a world.

use smallvec::SmallVec;

use super::fact::{Fact, join_types};
use super::{memory, objects, reflection};
use crate::arithmetic;
use crate::code::Operand;
use crate::constant::Const;
use crate::host::{Global, Host};
use crate::opcode::{Effect, Family, Op};
use crate::types::{Kind, Store, Type, TypeName};

pub(crate) struct Outcome {
    pub fact: Fact,
    /// It cannot throw.
    pub is_safe: bool,
}

impl Outcome {
    pub const THROWS: Outcome = Outcome::checked(Fact::BOTTOM);

    pub const fn safe(fact: Fact) -> Outcome {
        Outcome { fact, is_safe: true }
    }

    pub const fn checked(fact: Fact) -> Outcome {
        Outcome { fact, is_safe: false }
    }
}

/// What a statement may do besides throwing.
pub(crate) fn effect(host: &dyn Host, op: Op, first: Option<Const>) -> Effect {
    let native = first.and_then(Const::as_symbol).filter(|_| op == Op::Native);
    native.and_then(|name| host.native(name)).map_or(op.effect(), |native| native.effect)
}

/// `subjects` names the operands that a resulting test may speak of; it can be shorter than `facts`.
pub(crate) fn transfer(
    host: &dyn Host,
    op: Op,
    facts: &[Fact],
    subjects: &[Option<Operand>],
) -> Outcome {
    let store = host.store();
    if facts.iter().any(Fact::is_bottom) {
        return Outcome::THROWS;
    }
    let subject = |index: usize| subjects.get(index).copied().flatten();
    match (op, op.family()) {
        (Op::Isa, _) => reflection::isa(store, &facts[0], &facts[1], subject(0)),
        (Op::Egal, _) => Outcome::safe(egal(store, facts, [subject(0), subject(1)])),
        (Op::Native, _) => native(host, facts),
        (Op::CCall, _) => {
            let name = facts[0].constant().and_then(Const::as_symbol);
            let result = name.and_then(|name| host.c_function(name)).map(|found| found.result);
            Outcome::checked(Fact::of(store, result.unwrap_or(Type::ANY)))
        }
        (_, Family::Slot) => memory::slot(store, op, facts),
        (_, Family::Atomic) => memory::atomic(store, op, facts),
        (_, Family::Arithmetic) => arithmetic(store, op, facts),
        (Op::MayReorder, _) => Outcome::safe(Fact::Const(Const::NOTHING)),
        (_, Family::Ssa) => check(store, op, facts),
        (_, Family::Object) => objects::transfer(store, op, facts),
        (_, Family::Types) => reflection::transfer(store, op, facts),
        (_, Family::Array) => array(store, op, facts),
        (_, Family::Global) => global(host, op, facts),
        (Op::Throw | Op::Rethrow, _) => Outcome::THROWS,
        (Op::RestoreException, _) => Outcome::safe(Fact::Const(Const::NOTHING)),
        (_, Family::Exception) => Outcome::safe(Fact::ANY),
        (_, Family::Call) => Outcome::checked(Fact::ANY),
    }
}

fn arithmetic(store: &Store, op: Op, facts: &[Fact]) -> Outcome {
    if let (Op::NotInt, [Fact::Test { subject, then, otherwise }]) = (op, facts) {
        return Outcome::safe(Fact::Test { subject: *subject, then: *otherwise, otherwise: *then });
    }
    let types: SmallVec<[Type; 2]> = facts.iter().map(|fact| fact.ty(store)).collect();
    let Some(result) = arithmetic::result_type(store, op, &types) else {
        return Outcome::checked(match types[0] {
            _ if types.iter().all(|&ty| store.is_dispatch_leaf(ty)) => Fact::BOTTOM,
            _ if arithmetic::is_comparison(op) => Fact::BOOL,
            target if arithmetic::is_conversion(op) => {
                Fact::Type(store.type_argument(target).unwrap_or(Type::ANY))
            }
            first => Fact::Type(first),
        });
    };
    let first = usize::from(arithmetic::is_conversion(op));
    let bits = |fact: &Fact| match fact.constant() {
        Some(Const::Bits(_, bits)) => Some(bits),
        _ => None,
    };
    let [to, from] = [result, types[first]].map(|ty| ty.primitive().expect("it was accepted"));
    match (bits(&facts[first]), bits(&facts[facts.len() - 1])) {
        (Some(a), Some(b)) => match arithmetic::evaluate(op, to, from, a, b) {
            Some(bits) => Outcome::safe(Fact::Const(Const::Bits(result, bits))),
            None => Outcome::THROWS,
        },
        (_, divisor) if arithmetic::is_division(op) => {
            let is_harmless = |bits| bits != 0 && arithmetic::sign_extend(bits, from.bits) != -1;
            Outcome { fact: Fact::Type(result), is_safe: divisor.is_some_and(is_harmless) }
        }
        _ => Outcome::safe(Fact::Type(result)),
    }
}

fn check(store: &Store, op: Op, facts: &[Fact]) -> Outcome {
    let first = &facts[0];
    let ty = first.ty(store);
    match op {
        Op::Condition => Outcome { fact: first.meet(store, Type::BOOL), is_safe: ty == Type::BOOL },
        Op::CheckDefined if store.is_subtype(Type::UNDEF, ty) => {
            Outcome::checked(Fact::of(store, store.subtract(ty, Type::UNDEF)))
        }
        Op::CheckDefined | Op::Pi => Outcome::safe(first.clone()),
        Op::IfElse => match first.constant().and_then(Const::as_bool) {
            Some(test) => Outcome::safe(facts[if test { 1 } else { 2 }].clone()),
            None => Outcome { fact: facts[1].join(store, &facts[2]), is_safe: ty == Type::BOOL },
        },
        _ => Outcome::safe(Fact::ANY),
    }
}

fn egal(store: &Store, facts: &[Fact], subjects: [Option<Operand>; 2]) -> Fact {
    if let [Fact::Const(a), Fact::Const(b)] = facts
        && (a == b || (is_canonical(store, *a) && is_canonical(store, *b)))
    {
        return Fact::bool(a == b);
    }
    let types = [facts[0].ty(store), facts[1].ty(store)];
    if types[0] != types[1] && store.intersect(types[0], types[1]) == Type::BOTTOM {
        return Fact::bool(false);
    }
    for (side, other) in [(0, 1), (1, 0)] {
        if let (Some(subject), Fact::Const(_)) = (subjects[side], &facts[other]) {
            let (ty, then) = (types[side], types[other]);
            let is_only_value = store.singleton(then).is_some();
            let otherwise = if is_only_value { store.subtract(ty, then) } else { ty };
            return Fact::Test { subject, then, otherwise };
        }
    }
    Fact::BOOL
}

/// Whether no other constant has this one's value. Two handles can hold equal immutable objects.
fn is_canonical(store: &Store, constant: Const) -> bool {
    match constant {
        Const::Object(ty, _) => ty != Type::STRING && store.is_mutable(ty),
        Const::Aggregate(aggregate) => {
            store.aggregate_parts(aggregate).1.iter().all(|&field| is_canonical(store, field))
        }
        _ => true,
    }
}

fn native(host: &dyn Host, facts: &[Fact]) -> Outcome {
    let store = host.store();
    let Some(name) = facts[0].constant().and_then(Const::as_symbol) else {
        return Outcome::checked(Fact::ANY);
    };
    let arguments = &facts[1..];
    let Some(native) = host.native(name).filter(|it| it.parameters.len() == arguments.len()) else {
        return Outcome::THROWS;
    };
    let fits = (arguments.iter().zip(native.parameters))
        .all(|(argument, &parameter)| store.is_subtype(argument.ty(store), parameter));
    if fits && native.effect != Effect::Writes {
        let is_fixed = |constant: &Const| !matches!(constant, Const::Object(..));
        let constants: Option<SmallVec<[Const; 4]>> =
            arguments.iter().map(|argument| argument.constant().filter(is_fixed)).collect();
        if let Some(result) = constants.and_then(|constants| host.fold_native(name, &constants)) {
            return Outcome::safe(Fact::Const(result));
        }
    }
    Outcome { fact: Fact::of(store, native.result), is_safe: fits && native.effect == Effect::Pure }
}

fn array(store: &Store, op: Op, facts: &[Fact]) -> Outcome {
    let ty = facts[0].ty(store);
    match op {
        Op::ArrayNew => Outcome::checked(Fact::Type(
            store.intersect(reflection::denoted(store, &facts[0]), Type::ARRAY),
        )),
        Op::ArrayLength | Op::ArraySize => {
            let has_dimension =
                |fact: &Fact| fact.constant().and_then(Const::as_int).is_some_and(|it| it > 0);
            let is_array = store.name_of(ty) == Some(TypeName::ARRAY);
            let is_safe = is_array && facts[1..].iter().all(has_dimension);
            Outcome { fact: Fact::Type(Type::INT64), is_safe }
        }
        Op::ArrayRef => {
            let elements = store.members(ty).into_iter().map(|array| element_bound(store, array));
            let element = elements.fold(Type::BOTTOM, |all, ty| join_types(store, all, ty));
            Outcome::checked(Fact::of(store, element))
        }
        _ => Outcome::checked(Fact::Const(Const::NOTHING)),
    }
}

fn element_bound(store: &Store, array: Type) -> Type {
    if store.name_of(array) != Some(TypeName::ARRAY) {
        return Type::ANY;
    }
    let element = store.parameters(store.unwrap(array))[0];
    let bound =
        if let Kind::Variable { upper, .. } = store.kind(element) { *upper } else { element };
    if store.has_free_variables(bound) || !store.is_type(bound) { Type::ANY } else { bound }
}

fn global(host: &dyn Host, op: Op, facts: &[Fact]) -> Outcome {
    let global = match facts {
        [Fact::Const(Const::Module(module)), Fact::Const(Const::Symbol(name)), ..] => {
            Some(host.global(*module, *name))
        }
        _ => None,
    };
    match (op, global) {
        (Op::GetGlobal, Some(Global::Constant(value))) => Outcome::safe(Fact::Const(value)),
        (Op::GetGlobal, Some(Global::Variable(ty))) => Outcome::checked(Fact::of(host.store(), ty)),
        (Op::IsDefinedGlobal, Some(Global::Constant(_))) => Outcome::safe(Fact::bool(true)),
        (Op::IsDefinedGlobal, _) => Outcome { fact: Fact::BOOL, is_safe: global.is_some() },
        (Op::BindingType, Some(Global::Variable(ty))) => {
            Outcome::safe(Fact::Const(Const::Type(ty)))
        }
        (Op::BindingType, Some(_)) => Outcome::safe(Fact::Const(Const::Type(Type::ANY))),
        (Op::SetGlobal, _) => Outcome::checked(facts[2].clone()),
        _ => Outcome::checked(Fact::ANY),
    }
}
