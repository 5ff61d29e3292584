//! Subtyping, after Zappa Nardelli et al., "Julia Subtyping: a Rational Reconstruction" (2018).
//!
//! Most queries are settled here by the names of the two types. The rest go to the solver, and
//! are remembered. Where the paper lifts every union out of the left type beforehand, this lifts
//! one at a time and only after the type as a whole has failed, which spares most of the
//! exponential cost.

use super::solver::Solver;
use super::{Kind, Store, Type, TypeName, Types};

/// How often one query may split its left side into cases. Past that the answer is "no".
const MAX_SPLITS: u32 = 4096;

impl Store {
    /// `a <: b`. A free variable stands for an unknown type within its bounds.
    #[inline]
    pub fn is_subtype(&self, a: Type, b: Type) -> bool {
        a == b || b == Type::ANY || a == Type::BOTTOM || self.decide_subtype(a, b)
    }

    /// Julia's `==` of types.
    pub fn is_equal(&self, a: Type, b: Type) -> bool {
        self.is_subtype(a, b) && self.is_subtype(b, a)
    }

    fn decide_subtype(&self, a: Type, b: Type) -> bool {
        if let Some(answer) = self.subtype_by_names(a, b) {
            return answer;
        }
        if let Some(&known) = self.memos.subtypes.borrow().get(&(a, b)) {
            return known;
        }
        let answer = self.nested(|| self.subtype_by_cases(a, b)).unwrap_or(false);
        self.memos.subtypes.borrow_mut().insert((a, b), answer);
        answer
    }

    fn subtype_by_names(&self, a: Type, b: Type) -> Option<bool> {
        match (self.kind(a), self.kind(b)) {
            (Kind::Union(members), _) => {
                return Some(members.iter().all(|&member| self.is_subtype(member, b)));
            }
            (Kind::Data { .. }, Kind::Union(members)) if self.is_concrete(a) && !a.is_kind() => {
                return Some(members.iter().any(|&member| self.is_subtype(a, member)));
            }
            (Kind::Data { .. } | Kind::Tuple(_), Kind::Bottom) => return Some(false),
            _ => {}
        }
        let (name, target) = (self.name_of(a)?, self.name_of(b)?);
        if name == TypeName::TYPE && (b.is_kind() || target == TypeName::TYPE) || a.is_kind() {
            return None;
        }
        if !self.inherits(name, target) {
            Some(false)
        } else if self.definition(target).wrapper() == b {
            Some(true)
        } else if self.is_concrete(a) && self.is_concrete(b) {
            Some(false)
        } else {
            None
        }
    }

    fn subtype_by_cases(&self, a: Type, b: Type) -> bool {
        let mut cases = Types::from_slice(&[a]);
        let mut splits = 0;
        while let Some(case) = cases.pop() {
            if Solver::new(self).prove(case, b) {
                continue;
            }
            // Only a choice on the right can fall differently for different cases.
            let parts = if self.entry(b).plain { None } else { self.split(case) };
            match parts {
                Some(parts) if splits < MAX_SPLITS => cases.extend(parts),
                _ => return false,
            }
            splits += 1;
        }
        true
    }

    /// Types whose union is `ty`, from the first union in it that can be lifted out.
    fn split(&self, ty: Type) -> Option<Types> {
        match *self.kind(ty) {
            _ if self.entry(ty).plain => None,
            Kind::Union(_) => Some(self.members(ty)),
            Kind::Tuple(ref elements) => elements.iter().enumerate().find_map(|(at, &element)| {
                let mut elements = elements.to_vec();
                let with = |part| {
                    elements[at] = part;
                    self.tuple(&elements)
                };
                Some(self.split(element)?.into_iter().map(with).collect())
            }),
            Kind::UnionAll { variable, body } => match self.split(body) {
                Some(parts) => {
                    let uses = self.uses(variable, body);
                    let wrap = |&part: &Type| self.requantify(variable, uses.invariant, part);
                    Some(parts.iter().map(wrap).collect())
                }
                None => self.split_bound(variable, body),
            },
            _ => None,
        }
    }

    /// `part where variable`, without letting the diagonal rule newly confine the variable.
    fn requantify(&self, variable: Type, was_invariant: bool, part: Type) -> Type {
        if was_invariant && !self.uses(variable, part).invariant {
            self.substitute(part, &[(variable, self.bounds(variable).1)])
        } else {
            self.union_all(variable, part)
        }
    }

    /// A variable that stands for the type of a value lies under one member of its bound.
    fn split_bound(&self, variable: Type, body: Type) -> Option<Types> {
        let (lower, upper) = self.bounds(variable);
        let uses = self.uses(variable, body);
        if uses.invariant || uses.in_bound || lower != Type::BOTTOM {
            return None;
        }
        let under = |part| {
            let narrower = self.rebound(variable, lower, part);
            self.union_all(narrower, self.substitute(body, &[(variable, narrower)]))
        };
        Some(self.split(upper)?.into_iter().map(under).collect())
    }
}
