//! Intersection and difference, as inference needs them: never smaller than the truth.

use super::unify::Unifier;
use super::{Kind, Store, Type, Types};

impl Store {
    /// A subtype of `a` that holds every value of both. It is exact in ordinary cases.
    pub fn intersect(&self, a: Type, b: Type) -> Type {
        if self.is_subtype(a, b) {
            return a;
        }
        if self.is_subtype(b, a) {
            return b;
        }
        if a == Type::BOTTOM || self.are_disjoint_by_names(a, b) {
            return Type::BOTTOM;
        }
        if self.has_free_variables(a) || self.has_free_variables(b) {
            return a;
        }
        if let Some(&known) = self.memos.intersections.borrow().get(&(a, b)) {
            return known;
        }
        let result = self.nested(|| self.find_intersection(a, b)).unwrap_or(a);
        self.memos.intersections.borrow_mut().insert((a, b), result);
        result
    }

    fn find_intersection(&self, a: Type, b: Type) -> Type {
        let parts: Types = match (self.kind(a), self.kind(b)) {
            (Kind::Union(members), _) => members.iter().map(|&a| self.intersect(a, b)).collect(),
            (_, Kind::Union(members)) => members.iter().map(|&b| self.intersect(a, b)).collect(),
            _ if self.is_indivisible(a) || self.is_indivisible(b) => return Type::BOTTOM,
            _ => {
                let mut unifier = Unifier::new(self);
                let open = unifier.decompose(a, b);
                return self.within(unifier.close(open), a);
            }
        };
        self.union(&parts)
    }

    /// Whether no type but `Union{}` lies strictly under it.
    fn is_indivisible(&self, ty: Type) -> bool {
        self.is_dispatch_leaf(ty) && !matches!(self.kind(ty), Kind::Tuple(_))
    }

    /// An estimate if it lies under `limit`, and otherwise `limit`.
    pub(super) fn within(&self, estimate: Type, limit: Type) -> Type {
        if self.is_subtype(estimate, limit) { self.normalize(estimate) } else { limit }
    }

    /// `a` without those of its members that lie under `b`.
    pub fn subtract(&self, a: Type, b: Type) -> Type {
        let mut members = self.members(a);
        let count = members.len();
        members.retain(|member| !self.is_subtype(*member, b));
        if members.len() == count { a } else { self.union(&members) }
    }
}
