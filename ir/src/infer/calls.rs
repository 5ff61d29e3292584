//! What a call reaches and what it gives.

use std::rc::Rc;

use smallvec::SmallVec;

use super::fact::{Fact, Facts, join_types};
use super::outline::Outline;
use super::{Inference, Outcome, effect, objects};
use crate::code::{Block, Inlining, Operand};
use crate::constant::{Const, Instance};
use crate::opcode::{Effect, Op};
use crate::program::{InstanceKey, Lookup, Method, MethodMatch, lookup};
use crate::types::{Kind, Store, Type};

/// A call is split into at most this many combinations of its arguments' union members.
const MAX_SPLIT: usize = 9;

/// Longer lists of variable arguments share one instance, and are not spread at compile time.
const MAX_SPECIALIZED_ARGUMENTS: usize = 32;

/// A method that makes no more calls than this is inferred again for constant arguments.
const MAX_CALLS_FOR_CONSTANTS: usize = 24;

pub(super) type Types = SmallVec<[Type; 4]>;

#[derive(Clone)]
pub(super) enum Target {
    /// The method's statements, with these static parameters, stand for the call.
    Transparent(Rc<Method>, Rc<[Option<Const>]>),
    Instance(Instance),
    Dynamic,
}

/// The calls whose arguments have these types.
pub(super) struct Case {
    pub types: Types,
    pub target: Target,
    pub result: Fact,
}

pub(super) struct Resolution {
    /// The operands that it was made for.
    pub inputs: Facts,
    /// To be tried in order; the last takes whatever is left.
    pub cases: SmallVec<[Case; 1]>,
    /// An `apply` whose groups have known lengths, so that the cases speak of their elements.
    pub is_spread: bool,
    pub result: Fact,
    pub is_removable: bool,
}

impl Resolution {
    fn of(store: &Store, cases: SmallVec<[Case; 1]>) -> Resolution {
        let result = cases.iter().fold(Fact::BOTTOM, |all, case| all.join(store, &case.result));
        Resolution { inputs: Facts::new(), cases, is_spread: false, result, is_removable: false }
    }

    fn dynamic(result: Fact) -> Resolution {
        let cases = SmallVec::new();
        Resolution { inputs: Facts::new(), cases, is_spread: false, result, is_removable: false }
    }
}

/// With dispatch leaves for arguments, a static parameter that is still open has no value.
pub(super) fn settled(statics: &Rc<[Option<Const>]>) -> Rc<[Option<Const>]> {
    if statics.iter().all(Option::is_some) {
        return statics.clone();
    }
    statics.iter().map(|value| value.or(Some(Const::UNDEF))).collect()
}

/// The arguments as the method's parameters.
pub(super) fn gather(store: &Store, method: &Method, arguments: &[Fact]) -> Facts {
    if !method.is_variadic {
        return arguments.into();
    }
    let (fixed, rest) = arguments.split_at(method.code.parameters.len() - 1);
    fixed.iter().cloned().chain([objects::tuple(store, rest)]).collect()
}

impl Inference<'_> {
    pub(super) fn apply(&mut self, facts: &[Fact], is_used: bool) -> Resolution {
        let mut arguments: Facts = facts[..1].into();
        for group in &facts[1..] {
            match group.elements(self.store) {
                Some(elements) if arguments.len() + elements.len() <= MAX_SPECIALIZED_ARGUMENTS => {
                    arguments.extend(elements);
                }
                _ => return Resolution::dynamic(Fact::ANY),
            }
        }
        Resolution { is_spread: true, ..self.call(&arguments, &[], is_used) }
    }

    pub(super) fn call(
        &mut self,
        arguments: &[Fact],
        subjects: &[Option<Operand>],
        is_used: bool,
    ) -> Resolution {
        let store = self.store;
        if arguments.iter().any(Fact::is_bottom) {
            return Resolution::dynamic(Fact::BOTTOM);
        }
        let types: Types = arguments.iter().map(|fact| fact.ty(store)).collect();
        let combinations = types.iter().fold(1usize, |product, &ty| match store.kind(ty) {
            Kind::Union(members) => product.saturating_mul(members.len()),
            _ => product,
        });
        let whole = self.lookup(&types);
        let mut cases = SmallVec::new();
        match whole.certain() {
            Some(found)
                if found.method.is_transparent && (combinations == 1 || !reads_field(found)) =>
            {
                let (case, is_removable) = self.read_through(found, arguments, subjects, types);
                cases.push(case);
                return Resolution { is_removable, ..Resolution::of(store, cases) };
            }
            Some(found) if found.method.code.unspecialized => {
                cases.push(self.case(found, arguments, types, is_used));
            }
            _ if (2..=MAX_SPLIT).contains(&combinations) => {
                for combination in split(store, &types) {
                    let narrowed = narrow(store, arguments, &combination);
                    let found = self.lookup(&combination);
                    self.add_cases(&found, &narrowed, combination, is_used, &mut cases);
                }
            }
            _ => self.add_cases(&whole, arguments, types, is_used, &mut cases),
        }
        Resolution::of(store, cases)
    }

    /// The `return_type` opcode.
    pub(super) fn return_type(&mut self, callee: &Fact, tuple: &Fact) -> Outcome {
        let store = self.store;
        let unknown = Outcome::checked(Fact::Type(Type::TYPE));
        let tuple = tuple.constant().and_then(Const::as_type);
        let is_plain =
            |&ty: &Type| matches!(store.kind(ty), Kind::Tuple(_)) && !store.has_free_variables(ty);
        let (Some(types), true) = (
            tuple.filter(is_plain).and_then(|tuple| store.field_types(tuple)),
            store.is_dispatch_leaf(callee.ty(store)),
        ) else {
            return unknown;
        };
        let arguments: Facts = [callee.widened(store)]
            .into_iter()
            .chain(types.iter().map(|&ty| Fact::of(store, ty)))
            .collect();
        let before = self.stack.last_mut().map(|it| std::mem::replace(&mut it.lowest, usize::MAX));
        let result = self.call(&arguments, &[], true).result;
        let rests_on_guess = self.stack.last_mut().zip(before).is_some_and(|(frame, before)| {
            let lowest = frame.lowest;
            frame.lowest = lowest.min(before);
            lowest != usize::MAX
        });
        // A type made from a guess would not grow with the guess.
        if rests_on_guess {
            return unknown;
        }
        Outcome::safe(Fact::Const(Const::Type(result.stored_type(store))))
    }

    fn lookup(&self, types: &[Type]) -> Rc<Lookup> {
        let found = lookup(self.host, types, self.world);
        if let Some(caller) = self.dependent() {
            found.dependents.add(caller);
        }
        found
    }

    fn add_cases(
        &mut self,
        found: &Lookup,
        arguments: &[Fact],
        types: Types,
        is_used: bool,
        cases: &mut SmallVec<[Case; 1]>,
    ) {
        let store = self.store;
        if let Some(only) = found.certain() {
            return cases.push(self.case(only, arguments, types, is_used));
        }
        let mut result = if found.matches.is_some() { Fact::BOTTOM } else { Fact::ANY };
        let matches = found.matches.as_deref().filter(|_| !self.are_leaves(&types));
        for candidate in matches.unwrap_or(&[]) {
            let narrowed = narrow(store, arguments, store.parameters(candidate.narrowed));
            let narrowed_types: Types = narrowed.iter().map(|fact| fact.ty(store)).collect();
            if narrowed.iter().any(Fact::is_bottom) {
                continue;
            }
            if self.are_leaves(&narrowed_types) {
                let exact = self.lookup(&narrowed_types);
                self.add_cases(&exact, &narrowed, narrowed_types, is_used, cases);
            } else if is_used && result != Fact::ANY {
                let case = self.case(candidate, &narrowed, narrowed_types, is_used);
                result = result.join(store, &case.result);
            } else {
                result = Fact::ANY;
            }
        }
        cases.push(Case { types, target: Target::Dynamic, result });
    }

    fn are_leaves(&self, types: &[Type]) -> bool {
        types.iter().all(|&ty| self.store.is_dispatch_leaf(ty))
    }

    /// The static parameters, and whether they are known well enough to run the body.
    fn statics(&self, found: &MethodMatch, types: &[Type]) -> (Rc<[Option<Const>]>, bool) {
        if found.statics.iter().all(Option::is_some) || self.are_leaves(types) {
            return (settled(&found.statics), true);
        }
        let is_known = |&at: &usize| matches!(found.statics.get(at), Some(Some(_)));
        (found.statics.clone(), self.outline(&found.method).statics_read.iter().all(is_known))
    }

    fn outline<'m>(&self, method: &'m Method) -> &'m Outline {
        method.outline.get_or_init(|| Outline::new(&method.code, self.store))
    }

    /// Evaluates a transparent method on the caller's facts. Also says whether it is removable.
    fn read_through(
        &mut self,
        found: &MethodMatch,
        arguments: &[Fact],
        subjects: &[Option<Operand>],
        types: Types,
    ) -> (Case, bool) {
        let (method, code) = (&found.method, &found.method.code);
        let (statics, can_run) = self.statics(found, &types);
        let parameters = gather(self.store, method, arguments);
        let named = subjects.len().min(parameters.len() - usize::from(method.is_variadic));
        let mut values: Facts = SmallVec::from_elem(Fact::BOTTOM, code.statements.len());
        let fact = |values: &Facts, operand| match operand {
            Operand::Value(value) => values[value.index()].clone(),
            Operand::Argument(index) => parameters[index as usize].clone(),
            Operand::Const(constant) => Fact::Const(constant),
        };
        let (mut is_removable, mut completes) = (true, true);
        for &value in &code[Block::ENTRY].statements {
            let (op, operands) = (code[value].op, &code[value].operands);
            let facts: Facts = operands.iter().map(|&operand| fact(&values, operand)).collect();
            let subject = |operand: &Operand| match *operand {
                Operand::Argument(index) => *subjects[..named].get(index as usize)?,
                _ => None,
            };
            let inner: SmallVec<[_; 4]> = operands.iter().map(subject).collect();
            let outcome = self.operation(op, &facts, &inner, &statics);
            let first = facts.first().and_then(Fact::constant);
            is_removable &= outcome.is_safe && effect(self.host, op, first) != Effect::Writes;
            completes &= !outcome.fact.is_bottom();
            values[value.index()] = outcome.fact;
        }
        let returned = code[Block::ENTRY].terminator.operand().filter(|_| completes);
        let result = returned.map_or(Fact::BOTTOM, |operand| fact(&values, operand));
        let target =
            if can_run { Target::Transparent(method.clone(), statics) } else { Target::Dynamic };
        (Case { types, target, result }, is_removable && can_run)
    }

    fn case(
        &mut self,
        found: &MethodMatch,
        arguments: &[Fact],
        types: Types,
        is_used: bool,
    ) -> Case {
        let method = &found.method;
        if method.is_transparent {
            return self.read_through(found, arguments, &[], types).0;
        }
        if method.is_oversized() {
            return Case { types, target: Target::Dynamic, result: Fact::ANY };
        }
        let (statics, can_run) = self.statics(found, &types);
        let is_small = self.outline(method).calls <= MAX_CALLS_FOR_CONSTANTS
            || method.code.inlining == Inlining::Always;
        // It will be dispatched at run time, and nothing waits for its type.
        let is_idle =
            !is_used && !is_small && !method.code.unspecialized && !self.are_leaves(&types);
        let chosen =
            if is_idle { None } else { self.choose(method, arguments, &statics, is_small) };
        let Some(instance) = chosen else {
            return Case { types, target: Target::Dynamic, result: Fact::ANY };
        };
        let result = self.program.instance(instance).result.borrow().clone();
        let target = if can_run { Target::Instance(instance) } else { Target::Dynamic };
        Case { types, target, result }
    }

    /// Infers the method for the arguments' types or, where that promises more, for all that is
    /// known of them.
    fn choose(
        &mut self,
        method: &Rc<Method>,
        arguments: &[Fact],
        statics: &Rc<[Option<Const>]>,
        is_small: bool,
    ) -> Option<Instance> {
        let store = self.store;
        let key = |parameters| InstanceKey::new(method, parameters, statics.clone());
        let general = self.general_parameters(method, arguments);
        let may_specialize = is_small
            && !method.code.unspecialized
            && method.code.inlining != Inlining::Never
            && arguments.len() <= MAX_SPECIALIZED_ARGUMENTS;
        let special = may_specialize.then(|| {
            gather(store, method, arguments).iter().map(Fact::portable).collect::<Rc<[Fact]>>()
        });
        let Some(special) = special.filter(|special| {
            *special != general && {
                let size = self.total_size(special);
                self.sizes_on_stack(method).all(|outer| size < outer)
            }
        }) else {
            return self.instance(method, key(general));
        };
        // A symbol selects a field or a mode, and little can be said without it.
        if special.iter().any(|fact| matches!(fact, Fact::Const(Const::Symbol(_)))) {
            return self.instance(method, key(special));
        }
        let instance = self.instance(method, key(general))?;
        let result = self.program.instance(instance).result.borrow().clone();
        let is_promising = match result {
            Fact::Const(_) | Fact::Type(Type::BOTTOM) => false,
            _ if !is_precise(store, &result) => true,
            _ => special.iter().all(is_foldable) && store.is_bits(result.ty(store)),
        };
        let better = is_promising.then(|| self.instance(method, key(special))).flatten();
        better.or(Some(instance))
    }

    /// The parameters of the instance that serves every call with arguments of these types.
    pub(super) fn general_parameters(&self, method: &Method, arguments: &[Fact]) -> Rc<[Fact]> {
        let store = self.store;
        let fixed = method.code.parameters.len() - usize::from(method.is_variadic);
        let any_number_of = |ty| Fact::of(store, store.tuple(&[store.vararg(ty, None)]));
        if method.code.unspecialized && method.signature.variables.is_empty() {
            let declared = store.parameters(method.signature.tuple).iter().take(fixed);
            let rest = method.is_variadic.then(|| any_number_of(Type::ANY));
            return declared.map(|&ty| Fact::of(store, ty)).chain(rest).collect();
        }
        let mut widened: Facts = arguments.iter().map(|fact| fact.widened(store)).collect();
        if method.is_variadic && arguments.len() - fixed > MAX_SPECIALIZED_ARGUMENTS {
            let types = widened.drain(fixed..).map(|fact| fact.stored_type(store));
            let element = types.fold(Type::BOTTOM, |all, ty| join_types(store, all, ty));
            return widened.into_iter().chain([any_number_of(element)]).collect();
        }
        gather(store, method, &widened).into_iter().collect()
    }
}

/// Code generation reads a field of one type at a time.
fn reads_field(found: &MethodMatch) -> bool {
    found.method.code.placed().any(|statement| {
        matches!(statement.op, Op::GetField | Op::SetField | Op::ArrayRef | Op::ArrayLength)
    })
}

/// Whether knowing more of the arguments could not help those who use this result.
fn is_precise(store: &Store, result: &Fact) -> bool {
    let ty = store.subtract(result.ty(store), Type::NOTHING);
    let holds_types = |ty| store.parameters(ty).iter().any(|element| element.is_kind());
    store.is_dispatch_leaf(ty) && !(matches!(store.kind(ty), Kind::Tuple(_)) && holds_types(ty))
}

fn is_foldable(fact: &Fact) -> bool {
    matches!(fact, Fact::Const(constant) if !matches!(constant, Const::Object(..) | Const::String(_)))
}

fn narrow(store: &Store, arguments: &[Fact], types: &[Type]) -> Facts {
    arguments.iter().zip(types).map(|(fact, &ty)| fact.meet(store, ty)).collect()
}

/// Every way to choose one member of each type.
fn split(store: &Store, types: &[Type]) -> Vec<Types> {
    types.iter().fold(vec![Types::new()], |starts, &ty| {
        let extend = |start: &Types, member| start.iter().copied().chain([member]).collect();
        let members = store.members(ty);
        starts.iter().flat_map(|start| members.iter().map(move |&it| extend(start, it))).collect()
    })
}
