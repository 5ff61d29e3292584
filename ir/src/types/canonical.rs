//! One id for equal parameters.
//!
//! `Vector{A}` and `Vector{B}` are the same concrete type whenever `A` and `B` are equal, however
//! they are spelled. Rewriting removes the needless variables; for the rest, the first spelling
//! that is used as a parameter stands for all its equals.

use super::{Kind, Store, Type, TypeName, Types};

impl Store {
    /// Removes the variables that say no more than their upper bounds.
    pub(super) fn normalize(&self, ty: Type) -> Type {
        match *self.kind(ty) {
            Kind::UnionAll { variable, body } => {
                let normal = self.normalize(body);
                let (lower, upper) = self.bounds(variable);
                let uses = self.uses(variable, normal);
                let ties_nothing = uses.covariant <= 1 || self.is_concrete(upper);
                if lower == upper || ties_nothing && !uses.invariant && !uses.in_bound {
                    self.normalize(self.substitute(normal, &[(variable, upper)]))
                } else if normal == body {
                    ty
                } else {
                    self.union_all(variable, normal)
                }
            }
            Kind::Union(ref members) => {
                let normal: Types = members.iter().map(|&member| self.normalize(member)).collect();
                if normal[..] == members[..] { ty } else { self.union(&normal) }
            }
            _ => ty,
        }
    }

    /// The type that stands for `ty` and its equals.
    pub(super) fn canonical(&self, ty: Type) -> Type {
        let entry = self.entry(ty);
        if entry.plain {
            return ty;
        }
        if let Some(known) = entry.canonical.get() {
            return known;
        }
        let mut result = self.normalize(ty);
        if !self.entry(result).plain && !self.has_free_variables(result) {
            result = self.representative(result);
        }
        entry.canonical.set(Some(result));
        result
    }

    fn representative(&self, ty: Type) -> Type {
        if self.name_of(ty).is_some_and(|name| self.definition(name).wrapper() == ty) {
            return ty;
        }
        let key = self.equality_key(ty);
        let mut candidates =
            self.memos.representatives.borrow().get(&key).cloned().unwrap_or_default();
        // A declared name is the best spelling of its type.
        candidates.extend(self.name_of(ty).map(|name| self.definition(name).wrapper()));
        candidates.into_iter().find(|&candidate| self.is_equal(candidate, ty)).unwrap_or_else(
            || {
                self.memos.representatives.borrow_mut().entry(key).or_default().push(ty);
                ty
            },
        )
    }

    /// A summary that equal types share: their plain members, and the names of the others.
    fn equality_key(&self, ty: Type) -> Types {
        let members = self.members(self.unwrap(ty));
        let is_tuple = |&member: &Type| self.name_of(member) == Some(TypeName::TUPLE);
        // Several tuples may be spelled as one tuple of unions.
        let several_tuples = members.iter().filter(|member| is_tuple(member)).count() > 1;
        let mut key = Types::new();
        for member in members {
            let entry = self.entry(member);
            if entry.plain && entry.free.is_empty() && !(several_tuples && is_tuple(&member)) {
                key.push(member);
            } else if let Some(name) = self.name_of(member) {
                key.push(self.definition(name).wrapper());
            } else if !self.is_variable(member) {
                key.extend(self.equality_key(member));
            }
        }
        key.sort_unstable();
        key.dedup();
        key
    }
}
