//! The search behind subtyping: for all variables of the left side, find those of the right.
//!
//! A variable of the right side gathers the bounds that it meets, and each new one is checked
//! against those opposite it. They are kept as lists, so no intersection has to be approximated.
//! A union on the right is a choice; after a failure the proof is replayed with the next one.

use smallvec::SmallVec;

use super::query::Rest;
use super::variance::Uses;
use super::{Kind, Store, Type, TypeName, Types};
use crate::constant::Const;

/// The steps that one search may take. Subtyping is undecidable, so past them the answer is "no".
const MAX_STEPS: u32 = 4_000_000;

struct Binding {
    variable: Type,
    /// It comes from the right side, so the proof may choose it.
    existential: bool,
    lowers: Types,
    uppers: Types,
    uses: Uses,
    /// How many tuple elements it has been matched with.
    matches: u8,
    /// It has been given a bound from inside an invariant parameter.
    met_as_parameter: bool,
    /// How many invariant parameters enclose its `UnionAll`.
    level: u32,
}

pub(super) struct Solver<'a> {
    store: &'a Store,
    /// Every variable met so far. None is dropped, since the bounds of others may hold it.
    bindings: SmallVec<[Binding; 4]>,
    /// The alternative taken at each choice, and how many it has.
    choices: SmallVec<[(usize, usize); 8]>,
    choices_made: usize,
    level: u32,

    steps: u32,
}

impl<'a> Solver<'a> {
    pub fn new(store: &'a Store) -> Self {
        let (bindings, choices) = Default::default();
        Solver { store, bindings, choices, choices_made: 0, level: 0, steps: 0 }
    }

    pub fn prove(&mut self, a: Type, b: Type) -> bool {
        self.search(|solver| solver.decompose(a, b, false))
    }

    /// Proves each first type under its second for one choice of `variables`, which are bound
    /// around `body`, and gives the values that this settles.
    pub fn solve(
        &mut self,
        variables: &[Type],
        body: Type,
        goals: &[(Type, Type)],
        length: Option<(Type, usize)>,
    ) -> Option<Vec<Option<Type>>> {
        let store = self.store;
        let solved = self.search(|solver| {
            for (at, &variable) in variables.iter().enumerate() {
                solver.bind(variable, true, store.uses_under(variable, &variables[at + 1..], body));
            }
            length.is_none_or(|(count, length)| solver.equal(store.length(length), count))
                && goals.iter().all(|&(a, b)| solver.subtype(a, b, true))
                && (0..variables.len()).all(|at| solver.obeys_diagonal_rule(at))
        });
        solved.then(|| (0..variables.len()).map(|at| self.value(at)).collect())
    }

    fn search(&mut self, mut attempt: impl FnMut(&mut Self) -> bool) -> bool {
        loop {
            self.bindings.clear();
            self.choices_made = 0;
            if attempt(self) {
                return true;
            }
            while self.choices.last().is_some_and(|&(taken, count)| taken + 1 == count) {
                self.choices.pop();
            }
            match self.choices.last_mut() {
                Some((taken, _)) if self.steps < MAX_STEPS => *taken += 1,
                _ => return false,
            }
        }
    }

    fn choose(&mut self, count: usize) -> usize {
        if self.choices_made == self.choices.len() {
            self.choices.push((0, count));
        }
        self.choices_made += 1;
        self.choices[self.choices_made - 1].0
    }

    fn position(&self, variable: Type) -> Option<usize> {
        self.bindings.iter().position(|binding| binding.variable == variable)
    }

    fn existential(&self, variable: Type) -> Option<usize> {
        self.position(variable).filter(|&at| self.bindings[at].existential)
    }

    fn bind(&mut self, variable: Type, existential: bool, uses: Uses) -> usize {
        let (lower, upper) = self.store.bounds(variable);
        self.bindings.push(Binding {
            variable,
            existential,
            lowers: [lower].into_iter().filter(|&ty| ty != Type::BOTTOM).collect(),
            uppers: [upper].into_iter().filter(|&ty| ty != Type::ANY).collect(),
            uses,
            matches: 0,
            met_as_parameter: false,
            level: self.level,
        });
        self.bindings.len() - 1
    }

    /// `a <: b`, where `element` says that `b` describes an element of a tuple.
    fn subtype(&mut self, a: Type, b: Type, element: bool) -> bool {
        let store = self.store;
        if !store.has_free_variables(a) && !store.has_free_variables(b) {
            return store.is_subtype(a, b);
        }
        self.steps += 1;
        self.steps < MAX_STEPS && store.nested(|| self.decompose(a, b, element)).unwrap_or(false)
    }

    fn decompose(&mut self, a: Type, b: Type, element: bool) -> bool {
        let store = self.store;
        if a == b || a == Type::BOTTOM || b == Type::ANY {
            return true;
        }
        let (left, right) = (self.existential(a), self.existential(b));
        if left.is_some() || right.is_some() {
            if let Some(at) = right.filter(|_| element) {
                self.bindings[at].matches = self.bindings[at].matches.saturating_add(1);
            }
            return left.is_none_or(|at| self.add_upper(at, b))
                && right.is_none_or(|at| self.add_lower(at, a));
        }
        match (store.kind(a), store.kind(b)) {
            (Kind::Union(members), _) => self.each_member(members, b, element),
            (Kind::UnionAll { .. }, _) => self.for_all(a, b, element),
            (_, Kind::Union(members)) => self.some_member(a, b, members, element),
            (&Kind::Variable { upper, .. }, &Kind::Variable { lower, .. }) => {
                if lower != Type::BOTTOM && self.choose(2) == 0 {
                    self.subtype(a, lower, false)
                } else {
                    self.subtype(upper, b, false)
                }
            }
            (&Kind::Variable { upper, .. }, _) => self.subtype(upper, b, element),
            (_, &Kind::Variable { lower, .. }) => self.subtype(a, lower, false),
            (_, Kind::UnionAll { .. }) => self.exists(a, b, element),
            (Kind::Tuple(a), Kind::Tuple(b)) => self.tuples(a, b),
            (Kind::Data { .. }, Kind::Data { name, .. }) => self.declared(a, b, *name),
            _ => false,
        }
    }

    /// The members describe one value, so together they match a variable only once.
    fn each_member(&mut self, members: &[Type], b: Type, element: bool) -> bool {
        let before: SmallVec<[u8; 8]> = self.bindings.iter().map(|it| it.matches).collect();
        let mut most = before.clone();
        for &member in members {
            self.bindings.iter_mut().zip(&before).for_each(|(it, &count)| it.matches = count);
            if !self.subtype(member, b, element) {
                return false;
            }
            most.iter_mut()
                .zip(&self.bindings)
                .for_each(|(most, it)| *most = it.matches.max(*most));
        }
        self.bindings.iter_mut().zip(&most).for_each(|(it, &count)| it.matches = count);
        true
    }

    fn some_member(&mut self, a: Type, union: Type, members: &[Type], element: bool) -> bool {
        let store = self.store;
        let closed = |ty| !store.has_free_variables(ty);
        let covers = |&member: &Type| {
            member == a || closed(a) && closed(member) && store.is_subtype(a, member)
        };
        if members.iter().any(covers) {
            return true;
        }
        let mut candidates: Types = members.iter().copied().collect();
        if store.is_variable(a) {
            candidates.retain(|member| !closed(*member));
            return match candidates.get(self.choose(candidates.len() + 1)) {
                Some(&member) => self.subtype(a, member, element),
                None => self.subtype(store.bounds(a).1, union, element),
            };
        }
        candidates.retain(|&mut member| {
            !(closed(a) && closed(member) || store.are_disjoint_by_names(a, member))
        });
        !candidates.is_empty() && {
            let member = candidates[self.choose(candidates.len())];
            self.subtype(a, member, element)
        }
    }

    fn open(&mut self, ty: Type, other: Type, existential: bool) -> (usize, Type) {
        let store = self.store;
        let taken = |variable| self.position(variable).is_some() || store.mentions(other, variable);
        let (variable, body) = store.open(ty, taken);
        (self.bind(variable, existential, store.uses(variable, body)), body)
    }

    fn for_all(&mut self, a: Type, b: Type, element: bool) -> bool {
        let (at, body) = self.open(a, b, false);
        self.subtype(body, b, element) && self.confine(at)
    }

    /// A variable that is chosen outside an invariant parameter cannot depend on one that
    /// ranges inside it: it must hold for the whole range.
    fn confine(&mut self, inner: usize) -> bool {
        let store = self.store;
        let Binding { variable, level, .. } = self.bindings[inner];
        for outer in 0..inner {
            let binding = &self.bindings[outer];
            if !binding.existential || binding.level >= level {
                continue;
            }
            let (lowers, uppers) = (binding.lowers.clone(), binding.uppers.clone());
            let depends = |ty: &Type| store.mentions(*ty, variable);
            self.bindings[outer].lowers.retain(|ty| !depends(ty));
            self.bindings[outer].uppers.retain(|ty| !depends(ty));
            let least = |ty| if ty == variable { store.bounds(ty).0 } else { Type::BOTTOM };
            let holds = (uppers.into_iter().filter(depends))
                .all(|upper| self.add_upper(outer, least(upper)))
                && (lowers.into_iter().filter(depends))
                    .all(|lower| self.add_lower(outer, store.union_all(variable, lower)));
            if !holds {
                return false;
            }
        }
        true
    }

    fn exists(&mut self, a: Type, b: Type, element: bool) -> bool {
        let (at, body) = self.open(b, a, true);
        self.subtype(a, body, element) && self.obeys_diagonal_rule(at)
    }

    fn add_lower(&mut self, at: usize, lower: Type) -> bool {
        let binding = &mut self.bindings[at];
        binding.met_as_parameter |= self.level > binding.level;
        if lower == Type::BOTTOM || binding.lowers.contains(&lower) {
            return true;
        }
        binding.lowers.push(lower);
        binding.uppers.clone().into_iter().all(|upper| self.subtype(lower, upper, false))
    }

    fn add_upper(&mut self, at: usize, upper: Type) -> bool {
        let binding = &mut self.bindings[at];
        if binding.uppers.contains(&upper) {
            return true;
        }
        binding.uppers.push(upper);
        binding.lowers.clone().into_iter().all(|lower| self.subtype(lower, upper, false))
    }

    /// The lower bounds that are no variables of the right side, whose own have been passed on.
    fn known_lowers(&self, at: usize) -> Types {
        let lowers = self.bindings[at].lowers.iter().copied();
        lowers.filter(|&lower| self.existential(lower).is_none()).collect()
    }

    /// A variable that describes several elements and no parameter must be one concrete type.
    fn obeys_diagonal_rule(&mut self, at: usize) -> bool {
        let Binding { variable, uses, matches, .. } = self.bindings[at];
        if matches < 2 || !self.store.may_be_diagonal(variable, uses) {
            return true;
        }
        let lowers = self.known_lowers(at);
        let Some(&first) = lowers.first() else { return true };
        let concrete = self.concrete_type(first);
        concrete.is_some()
            && lowers.iter().all(|&lower| self.concrete_type(lower) == concrete)
            && (lowers.len() == 1 || concrete.is_some_and(|ty| self.add_lower(at, ty)))
    }

    /// The one concrete type that all values of `ty` have, for given variables of the left side.
    fn concrete_type(&self, ty: Type) -> Option<Type> {
        let store = self.store;
        match *store.kind(ty) {
            _ if store.is_concrete(ty) => Some(ty),
            Kind::Variable { upper, .. } => self.concrete_type(upper).or_else(|| {
                let binding = &self.bindings[self.position(ty)?];
                store.is_diagonal(ty, binding.uses).then_some(ty)
            }),
            Kind::Data { name: TypeName::TYPE, .. } if store.has_free_variables(ty) => Some(ty),
            _ => store.type_argument(ty).map(|argument| store.type_of(Const::Type(argument))),
        }
    }

    /// The least value of a variable, which is what a method sees as its static parameter.
    fn value(&self, at: usize) -> Option<Type> {
        let store = self.store;
        let binding = &self.bindings[at];
        let lowers = self.known_lowers(at);
        if lowers.is_empty() {
            return binding.uppers.contains(&Type::BOTTOM).then_some(Type::BOTTOM);
        }
        let value = if binding.uses.invariant && binding.met_as_parameter {
            let pinned = lowers.iter().copied().find(|lower| binding.uppers.contains(lower));
            pinned.unwrap_or_else(|| store.union(&lowers))
        } else {
            // Julia leaves such a variable undefined unless it is the type of some value.
            let widen = |&lower: &Type| self.concrete_type(lower).unwrap_or(lower);
            let least = store.union(&lowers.iter().map(widen).collect::<Types>());
            store.is_concrete(least).then_some(least)?
        };
        (!store.has_free_variables(value)).then_some(value)
    }

    fn equal(&mut self, a: Type, b: Type) -> bool {
        let store = self.store;
        if a == b || !store.has_free_variables(a) && !store.has_free_variables(b) {
            return a == b
                || !(store.entry(a).plain && store.entry(b).plain) && store.is_equal(a, b);
        }
        self.level += 1;
        let holds = match (store.kind(a), store.kind(b)) {
            // One pass serves both directions, or nested parameters would cost exponential time.
            (Kind::Data { name: m, parameters: a }, Kind::Data { name: n, parameters: b }) => {
                m == n && self.all_equal(a, b)
            }
            (Kind::Tuple(x), Kind::Tuple(y)) if store.entry(a).plain && store.entry(b).plain => {
                x.len() == y.len() && self.all_equal(x, y)
            }
            _ => self.subtype(a, b, false) && self.subtype(b, a, false),
        };
        self.level -= 1;
        holds
    }

    fn all_equal(&mut self, a: &[Type], b: &[Type]) -> bool {
        a.iter().zip(b).all(|(&a, &b)| self.equal(a, b))
    }

    fn declared(&mut self, a: Type, b: Type, target: TypeName) -> bool {
        let store = self.store;
        if target == TypeName::TYPE && a.is_kind() {
            let empty = a == Type::TYPEOF_BOTTOM;
            return self.subtype(
                if empty { store.type_type(Type::BOTTOM) } else { Type::TYPE },
                b,
                false,
            );
        }
        if let (Some(TypeName::TYPE), &[argument]) = (store.head(a), store.parameters(a))
            && b.is_kind()
        {
            return store.type_of(Const::Type(argument)) == b;
        }
        store
            .ancestor(a, target)
            .is_some_and(|a| self.all_equal(store.parameters(a), store.parameters(b)))
    }

    fn tuples(&mut self, a: &[Type], b: &[Type]) -> bool {
        let ((a, a_rest), (b, b_rest)) = (self.store.split_vararg(a), self.store.split_vararg(b));
        if !self.lengths(a.len(), a_rest, b.len(), b_rest) {
            return false;
        }
        let element = |fixed: &[Type], rest: Option<Rest>, at: usize| {
            fixed.get(at).copied().or(rest.map(|rest| rest.0))
        };
        // Two more elements stand for any number: they show whether all must be alike.
        let repeats = if a_rest.is_some() && b_rest.is_some() { 2 } else { 0 };
        (0..a.len().max(b.len()) + repeats).all(|at| {
            let pair = element(a, a_rest, at).zip(element(b, b_rest, at));
            pair.is_some_and(|(a, b)| self.subtype(a, b, true))
        })
    }

    /// Whether every length of the left tuple is one of the right.
    fn lengths(&mut self, a: usize, a_rest: Option<Rest>, b: usize, b_rest: Option<Rest>) -> bool {
        let store = self.store;
        match (a_rest.map(|rest| rest.1), b_rest.map(|rest| rest.1)) {
            (None, None) => a == b,
            (_, Some(None)) => a >= b,
            (None, Some(Some(count))) => a >= b && self.equal(store.length(a - b), count),
            (Some(None), None) => false,
            (Some(Some(count)), None) => b >= a && self.equal(count, store.length(b - a)),
            (Some(Some(m)), Some(Some(n))) if a >= b => self.equal(self.plus(m, a - b), n),
            (Some(Some(m)), Some(Some(n))) => self.equal(m, self.plus(n, b - a)),
            (Some(None), Some(Some(count))) => {
                // The left length is a variable without a name: borrow that of `Type{T}`.
                let taken = |variable| self.position(variable).is_some();
                let (unknown, _) = store.open(Type::TYPE, taken);
                let at = self.bind(unknown, false, Uses::default());
                a >= b && self.equal(self.plus(unknown, a - b), count) && self.confine(at)
            }
        }
    }

    /// A term for `count + extra`, which equals only itself.
    fn plus(&self, count: Type, extra: usize) -> Type {
        let store = self.store;
        let known = self.existential(count).and_then(|at| store.as_length(self.value(at)?));
        match known {
            _ if extra == 0 => count,
            Some(length) => store.length(length + extra),
            None => store.vararg(store.length(extra), Some(count)),
        }
    }
}
