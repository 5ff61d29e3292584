//! Intersection of types that have variables.
//!
//! The variables of both sides become unknowns, and invariant parameters give equations between
//! them. Every step keeps only what holds of all common values: a constraint that cannot be put
//! as an equation or a narrower bound is dropped, so the result errs by being too large.

use super::query::Rest;
use super::{Kind, MAX_DEPTH, Store, Type, TypeName, Types};
use crate::constant::Const;

/// The steps that one intersection may take, since bounds may lead in circles.
const MAX_STEPS: u32 = 1 << 18;

/// How many unknowns a result may keep. Closing one can bring out the ones in its bounds.
const MAX_UNKNOWNS: u32 = 128;

#[derive(Clone, Copy)]
struct Unknown {
    variable: Type,
    value: Option<Type>,
    /// It is the concrete type of each element that it describes.
    concrete: bool,
}

pub(super) struct Unifier<'a> {
    store: &'a Store,
    unknowns: Vec<Unknown>,

    steps: u32,
}

impl<'a> Unifier<'a> {
    pub fn new(store: &'a Store) -> Self {
        Unifier { store, unknowns: Vec::new(), steps: 0 }
    }

    /// Makes an unknown of a variable that is bound around `body where {inner...}`.
    pub fn introduce(&mut self, variable: Type, inner: &[Type], body: Type) {
        let store = self.store;
        let uses = store.uses_under(variable, inner, body);
        let concrete =
            !uses.invariant && !uses.in_bound && store.bounds(variable).0 == Type::BOTTOM;
        self.unknowns.push(Unknown { variable, value: None, concrete });
    }

    fn position(&self, variable: Type) -> Option<usize> {
        self.unknowns.iter().position(|unknown| unknown.variable == variable)
    }

    /// `ty` with the values that are known in place of their unknowns.
    pub fn resolve(&self, ty: Type) -> Type {
        if !self.store.has_free_variables(ty) {
            return ty;
        }
        let solved = self.unknowns.iter().filter_map(|it| Some((it.variable, it.value?)));
        self.store.substitute(ty, &solved.collect::<Vec<_>>())
    }

    fn bounds(&self, variable: Type) -> (Type, Type) {
        let (lower, upper) = self.store.bounds(variable);
        (self.resolve(lower), self.resolve(upper))
    }

    /// No value mentions an unknown that has one, so one substitution resolves a type.
    fn assign(&mut self, variable: Type, value: Type) {
        let store = self.store;
        if store.mentions(value, variable) || store.depth(value) > MAX_DEPTH {
            return;
        }
        for unknown in &mut self.unknowns {
            unknown.value = match unknown.value {
                None if unknown.variable == variable => Some(value),
                old => old.map(|old| store.substitute(old, &[(variable, value)])),
            };
        }
    }

    /// Replaces an unknown with one that has other bounds.
    fn narrow(&mut self, variable: Type, lower: Type, upper: Type) -> Type {
        let store = self.store;
        let Some(at) = self.position(variable) else { return variable };
        let circular = store.mentions(lower, variable) || store.mentions(upper, variable);
        if circular || self.bounds(variable) == (lower, upper) {
            return variable;
        }
        let narrower = store.rebound(variable, lower, upper);
        self.unknowns.push(Unknown { variable: narrower, value: None, ..self.unknowns[at] });
        self.assign(variable, narrower);
        narrower
    }

    /// The union of `ty` over all values of the unknowns that remain.
    pub fn close(&self, ty: Type) -> Type {
        let store = self.store;
        let mut ty = self.resolve(ty);
        for _ in 0..MAX_UNKNOWNS {
            let free = &store.entry(ty).free;
            let innermost =
                |&&v: &&Type| !free.iter().any(|&other| other != v && self.bounds_reach(other, v));
            let Some(&variable) = free.iter().rev().find(innermost) else { break };
            let (lower, upper) = self.bounds(variable);
            let concrete = self.position(variable).is_some_and(|at| self.unknowns[at].concrete);
            ty = if !concrete && store.is_diagonal(variable, store.uses(variable, ty)) {
                store.substitute(ty, &[(variable, upper)])
            } else if (lower, upper) == store.bounds(variable) {
                store.union_all(variable, ty)
            } else {
                let binder = store.rebound(variable, lower, upper);
                store.union_all(binder, store.substitute(ty, &[(variable, binder)]))
            };
        }
        if store.has_free_variables(ty) || store.depth(ty) > MAX_DEPTH { Type::ANY } else { ty }
    }

    /// Whether the bounds of `from` lead to `target`, directly or through other bounds.
    fn bounds_reach(&self, from: Type, target: Type) -> bool {
        let mut reached = Types::from_slice(&[from]);
        let mut next = 0;
        while let Some(&variable) = reached.get(next) {
            let (lower, upper) = self.bounds(variable);
            for &other in [lower, upper].iter().flat_map(|&bound| &self.store.entry(bound).free) {
                if other == target {
                    return true;
                } else if !reached.contains(&other) {
                    reached.push(other);
                }
            }
            next += 1;
        }
        false
    }

    /// Runs a nested step, or gives `estimate` if the budget is spent.
    fn step<T>(&mut self, estimate: T, run: impl FnOnce(&mut Self) -> T) -> T {
        self.steps += 1;
        if self.steps > MAX_STEPS {
            return estimate;
        }
        let store = self.store;
        store.nested(|| run(self)).unwrap_or(estimate)
    }

    /// The intersection, in terms of the unknowns.
    pub fn meet(&mut self, a: Type, b: Type) -> Type {
        let store = self.store;
        let (a, b) = (self.resolve(a), self.resolve(b));
        if !store.has_free_variables(a) && !store.has_free_variables(b) {
            store.intersect(a, b)
        } else if a == b || b == Type::ANY {
            a
        } else if a == Type::ANY {
            b
        } else {
            self.step(a, |unifier| unifier.decompose(a, b))
        }
    }

    /// A `meet` that not every common value has to pass, so that it teaches nothing.
    fn meet_apart(&mut self, a: Type, b: Type) -> Type {
        let saved = self.unknowns.clone();
        let open = self.meet(a, b);
        let result = self.close(open);
        self.unknowns = saved;
        result
    }

    pub fn decompose(&mut self, a: Type, b: Type) -> Type {
        let store = self.store;
        match (store.kind(a), store.kind(b)) {
            (Kind::Union(members), _) => self.alternatives(members.iter().map(|&a| (a, b))),
            (_, Kind::Union(members)) => self.alternatives(members.iter().map(|&b| (a, b))),
            (Kind::Variable { .. }, _) => self.meet_variable(a, b),
            (_, Kind::Variable { .. }) => self.meet_variable(b, a),
            (Kind::UnionAll { .. }, _) => {
                let body = self.open(a);
                self.meet(body, b)
            }
            (_, Kind::UnionAll { .. }) => {
                let body = self.open(b);
                self.meet(a, body)
            }
            (Kind::Tuple(a), Kind::Tuple(b)) => self.meet_tuples(a, b).unwrap_or(Type::BOTTOM),
            (Kind::Data { .. }, Kind::Data { .. }) => self.meet_declared(a, b),
            _ => Type::BOTTOM,
        }
    }

    fn open(&mut self, ty: Type) -> Type {
        let (variable, body) = self.store.open(ty, |variable| self.position(variable).is_some());
        self.introduce(variable, &[], body);
        body
    }

    /// What is learnt from an alternative holds only if it is the one possible.
    fn alternatives(&mut self, pairs: impl Iterator<Item = (Type, Type)>) -> Type {
        let saved = self.unknowns.clone();
        let mut possible = Vec::new();
        for (a, b) in pairs {
            let open = self.meet(a, b);
            let unknowns = std::mem::replace(&mut self.unknowns, saved.clone());
            if open != Type::BOTTOM {
                possible.push((open, unknowns));
            }
        }
        let only = possible.len() == 1;
        let mut parts = Types::new();
        for (open, unknowns) in possible {
            self.unknowns = unknowns;
            if only {
                return open;
            }
            parts.push(self.close(open));
        }
        self.unknowns = saved;
        self.store.union(&parts)
    }

    fn is_concrete(&self, variable: Type) -> bool {
        self.position(variable).is_some_and(|at| self.unknowns[at].concrete)
    }

    /// An element that an unknown describes.
    fn meet_variable(&mut self, variable: Type, other: Type) -> Type {
        let store = self.store;
        if store.is_variable(other) && self.is_concrete(other) && !self.is_concrete(variable) {
            return self.meet_variable(other, variable);
        }
        let (lower, upper) = self.bounds(variable);
        let common = self.meet(upper, self.bounds(other).1);
        if common == Type::BOTTOM || self.resolve(variable) != variable {
            return common;
        }
        let closed = self.close(common);
        if !self.is_concrete(variable) {
            let exact = store.is_dispatch_leaf(closed) && store.is_concrete(closed);
            if exact && lower == Type::BOTTOM && store.is_subtype(closed, self.close(upper)) {
                self.narrow(variable, closed, upper);
            }
            return if common == upper && !exact && !store.is_variable(other) {
                variable
            } else {
                common
            };
        }
        if store.is_concrete(closed) && !closed.is_kind() {
            self.assign(variable, closed);
            if self.is_concrete(other) && self.resolve(other) == other {
                self.assign(other, closed);
            }
            return closed;
        }
        // The concrete type of a `Type{X}` lies above it, so that is no bound for the unknown.
        if store.singles_out_types(closed) {
            if upper == Type::ANY && store.is_subtype(closed, Type::TYPE) {
                self.narrow(variable, lower, Type::TYPE);
            }
            return common;
        }
        let narrower = self.narrow(variable, lower, closed);
        if self.is_concrete(other) && self.resolve(other) == other {
            self.assign(other, narrower);
        }
        if store.has_free_variables(common) && store.head(common).is_some() {
            common
        } else {
            narrower
        }
    }

    fn meet_declared(&mut self, a: Type, b: Type) -> Type {
        let store = self.store;
        for (kind, other) in [(a, b), (b, a)] {
            if kind.is_kind() && store.head(other) == Some(TypeName::TYPE) {
                let argument = store.parameters(other)[0];
                if kind == Type::TYPEOF_BOTTOM {
                    return self.meet(other, store.type_type(Type::BOTTOM));
                }
                let excluded =
                    self.is_declared(argument) && store.type_of(Const::Type(argument)) != kind;
                return if excluded { Type::BOTTOM } else { other };
            }
        }
        for (lower, upper) in [(a, b), (b, a)] {
            if let Some(ancestor) = store.head(upper).and_then(|name| store.ancestor(lower, name)) {
                let agree = self.unify_all(store.parameters(ancestor), store.parameters(upper));
                return if agree { lower } else { Type::BOTTOM };
            }
        }
        Type::BOTTOM
    }

    fn meet_tuples(&mut self, a: &[Type], b: &[Type]) -> Option<Type> {
        let store = self.store;
        let ((a, a_rest), (b, b_rest)) = (store.split_vararg(a), store.split_vararg(b));
        let length = a.len().max(b.len());
        let element = |fixed: &[Type], rest: Option<Rest>, at: usize| {
            fixed.get(at).copied().or(rest.map(|rest| rest.0))
        };
        let pair = |at| element(a, a_rest, at).zip(element(b, b_rest, at));
        let pairs: Vec<(Type, Type)> = (0..length).map(pair).collect::<Option<_>>()?;
        let mut elements = self.meet_all(&pairs)?;
        let rests = [(a_rest, length - a.len()), (b_rest, length - b.len())];
        if let Some((a_rest, b_rest)) = a_rest.zip(b_rest) {
            let counts = rests.map(|(rest, used)| Some((self.resolve(rest?.1?), used)));
            let known =
                counts.iter().flatten().find_map(|&(n, used)| Some((store.as_length(n)?, used)));
            if let Some((count, used)) = known {
                let more = count.checked_sub(used)?;
                elements.extend(self.meet_all(&vec![(a_rest.0, b_rest.0); more])?);
            } else {
                let aligned = counts.map(|count| count.filter(|it| it.1 == 0).map(|it| it.0));
                if let [Some(m), Some(n)] = aligned {
                    self.unify(m, n).then_some(())?;
                }
                let element = self.meet_repeated(a_rest.0, b_rest.0);
                if element != Type::BOTTOM {
                    elements.push(store.vararg(element, aligned[0].or(aligned[1])));
                    return Some(store.tuple(&elements));
                }
            }
        }
        for (rest, fixed) in [(a_rest, a.len()), (b_rest, b.len())] {
            if let Some((_, Some(count))) = rest {
                self.unify(count, store.length(elements.len() - fixed)).then_some(())?;
            }
        }
        Some(store.tuple(&elements))
    }

    /// The element of two `Vararg`s, which may have none.
    fn meet_repeated(&mut self, a: Type, b: Type) -> Type {
        let common = self.meet_apart(a, b);
        let keeps = |&ty: &Type| self.store.is_subtype(self.close(ty), common);
        let open = [a, b].into_iter().filter(|&ty| self.store.has_free_variables(ty)).find(keeps);
        open.unwrap_or(common)
    }

    /// Meets each pair, bare unknowns last, when the others have told what they can.
    pub fn meet_all(&mut self, pairs: &[(Type, Type)]) -> Option<Vec<Type>> {
        let store = self.store;
        let mut results = vec![Type::ANY; pairs.len()];
        for bare in [false, true] {
            for (result, &(a, b)) in results.iter_mut().zip(pairs) {
                if bare == (store.is_variable(a) || store.is_variable(b)) {
                    *result = Some(self.meet(a, b)).filter(|&ty| ty != Type::BOTTOM)?;
                }
            }
        }
        // An unknown may have been solved after an element that it describes was met.
        for (result, &(a, b)) in results.iter_mut().zip(pairs) {
            for side in [a, b].into_iter().filter(|&side| store.is_variable(side)) {
                let value = self.resolve(side);
                if !store.has_free_variables(value) {
                    *result = Some(self.meet(*result, value)).filter(|&ty| ty != Type::BOTTOM)?;
                }
            }
        }
        Some(results)
    }

    fn unify_all(&mut self, a: &[Type], b: &[Type]) -> bool {
        a.iter().zip(b).all(|(&a, &b)| self.unify(a, b))
    }

    /// Learns what follows from `a == b`. It gives false only if they cannot be equal.
    pub fn unify(&mut self, a: Type, b: Type) -> bool {
        let store = self.store;
        let (a, b) = (self.resolve(a), self.resolve(b));
        if a == b || !store.has_free_variables(a) && !store.has_free_variables(b) {
            return store.is_equal(a, b);
        }
        self.step(true, |unifier| match (store.kind(a), store.kind(b)) {
            (Kind::Variable { .. }, Kind::Variable { .. }) => unifier.merge(a, b),
            (Kind::Variable { .. }, _) => unifier.solve(a, b),
            (_, Kind::Variable { .. }) => unifier.solve(b, a),
            (Kind::Data { name: m, parameters: a }, Kind::Data { name: n, parameters: b }) => {
                m == n && unifier.unify_all(a, b)
            }
            (Kind::Tuple(a), Kind::Tuple(b)) => unifier.unify_tuples(a, b),
            (Kind::Data { .. }, Kind::Tuple(_)) | (Kind::Tuple(_), Kind::Data { .. }) => false,
            _ => unifier.may_lie_under(a, b) && unifier.may_lie_under(b, a),
        })
    }

    fn unify_tuples(&mut self, a: &[Type], b: &[Type]) -> bool {
        let store = self.store;
        match (store.split_vararg(a), store.split_vararg(b)) {
            ((a, None), (b, None)) => a.len() == b.len() && self.unify_all(a, b),
            ((fixed, Some((element, count))), (all, None))
            | ((all, None), (fixed, Some((element, count)))) => {
                let Some(rest) = all.get(fixed.len()..) else { return false };
                self.unify_all(fixed, all)
                    && rest.iter().all(|&other| self.unify(element, other))
                    && count.is_none_or(|count| self.unify(count, store.length(rest.len())))
            }
            ((a, Some(_)), (b, Some(_))) => self.unify_all(a, b),
        }
    }

    /// False only if `a <: b` fails for all values of the unknowns.
    fn may_lie_under(&mut self, a: Type, b: Type) -> bool {
        let store = self.store;
        store.members(a).into_iter().all(|member| {
            if store.has_free_variables(member) {
                !self.is_declared(member) || self.meet_apart(member, b) != Type::BOTTOM
            } else {
                store.is_subtype(member, self.close(b))
            }
        })
    }

    /// Whether it is a declared type, perhaps with parameters left open, and so is never empty.
    fn is_declared(&self, ty: Type) -> bool {
        self.store.name_of(ty).is_some_and(|name| name != TypeName::TUPLE)
    }

    fn solve(&mut self, variable: Type, value: Type) -> bool {
        let store = self.store;
        let (lower, upper) = self.bounds(variable);
        if !self.may_lie_under(lower, value) || !self.may_lie_under(value, upper) {
            return false;
        }
        self.assign(variable, value);
        // A declared type has values, and they all lie in the bound.
        !matches!(store.kind(value), Kind::Data { .. }) || self.meet(value, upper) != Type::BOTTOM
    }

    fn merge(&mut self, a: Type, b: Type) -> bool {
        let store = self.store;
        let ((a_lower, a_upper), (b_lower, b_upper)) = (self.bounds(a), self.bounds(b));
        if self.bounds_reach(a, b) || self.bounds_reach(b, a) {
            return true;
        }
        let lower = store.union(&[a_lower, b_lower]);
        let upper = match (a_upper, b_upper) {
            (Type::ANY, only) | (only, Type::ANY) => only,
            _ => self.meet_apart(a_upper, b_upper),
        };
        if !self.may_lie_under(lower, upper) {
            return false;
        }
        let merged = if upper == Type::BOTTOM { upper } else { self.narrow(a, lower, upper) };
        self.assign(a, merged);
        self.assign(b, merged);
        true
    }
}

impl Store {
    /// Whether it holds some values of a kind and not all.
    fn singles_out_types(&self, ty: Type) -> bool {
        let body = self.unwrap(ty);
        match self.kind(body) {
            Kind::Data { name, .. } => *name == TypeName::TYPE && ty != Type::TYPE,
            Kind::Tuple(parts) | Kind::Union(parts) => {
                !self.is_concrete(body) && parts.iter().any(|&part| self.singles_out_types(part))
            }
            Kind::Vararg { element: inner, .. } | Kind::Variable { upper: inner, .. } => {
                self.singles_out_types(*inner)
            }
            _ => false,
        }
    }
}
