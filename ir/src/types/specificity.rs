//! Which of two methods a call prefers.
//!
//! A strict subtype wins. Between other signatures Julia documents no rule, so these follow its
//! observed choices, though they settle a few pairs with shared variables that Julia calls
//! ambiguous. Only signatures that share some call are compared meaningfully.

use std::cmp::Ordering;

use super::query::Rest;
use super::{Kind, Signature, Store, Type, TypeName};

impl Store {
    pub fn is_more_specific(&self, a: &Signature, b: &Signature) -> bool {
        if self.is_subtype(b.ty, a.ty) {
            return false;
        }
        self.is_subtype(a.ty, b.ty) || self.prefers(a.tuple, b.tuple)
    }

    /// `ty` over all values of its free variables.
    fn hull(&self, mut ty: Type) -> Type {
        // A variable is newer than those in its bounds.
        while let Some(&innermost) = self.entry(ty).free.iter().max() {
            ty = self.union_all(innermost, ty);
        }
        ty
    }

    fn prefers(&self, a: Type, b: Type) -> bool {
        let (whole_a, whole_b) = (self.hull(a), self.hull(b));
        if self.is_subtype(whole_b, whole_a) {
            return false;
        } else if self.is_subtype(whole_a, whole_b) {
            return true;
        }
        let (a, b) = (self.unwrap(whole_a), self.unwrap(whole_b));
        match (self.kind(a), self.kind(b)) {
            (Kind::Union(_), _) | (_, Kind::Union(_)) => {
                self.prefers_a_member(a, b)
                    && !(matches!(self.kind(a), Kind::Union(_)) && self.prefers_a_member(b, a))
            }
            (Kind::Tuple(a), Kind::Tuple(b)) => self.prefers_tuple(a, b),
            (Kind::Data { name: TypeName::TYPE, parameters }, _) if b.is_kind() => {
                self.is_variable(parameters[0]) && self.bounds(parameters[0]).1 != Type::ANY
            }
            (_, Kind::Data { name: TypeName::TYPE, parameters }) if a.is_kind() => {
                self.bounds(parameters[0]).1 == Type::ANY
            }
            (Kind::Data { name: m, parameters: a }, Kind::Data { name: n, parameters: b }) => {
                if m == n { self.prefers_parameters(a, b) } else { self.inherits(*m, *n) }
            }
            _ => false,
        }
    }

    fn prefers_a_member(&self, a: Type, b: Type) -> bool {
        match self.kind(a) {
            Kind::Union(members) => members.iter().any(|&member| self.prefers(member, b)),
            _ => self.members(b).into_iter().any(|member| self.prefers(a, member)),
        }
    }

    fn prefers_parameters(&self, a: &[Type], b: &[Type]) -> bool {
        let pairs = || a.iter().copied().zip(b.iter().copied());
        let closed = |ty| !self.has_free_variables(ty);
        if pairs().any(|(a, b)| a != b && closed(a) && closed(b)) {
            return false;
        }
        let fixes_value = |a, b| matches!(self.kind(a), Kind::Value(_)) && self.is_variable(b);
        let values =
            pairs().any(|(a, b)| fixes_value(a, b)).cmp(&pairs().any(|(a, b)| fixes_value(b, a)));
        let narrower =
            |a, b| self.prefers(a, b) && (self.is_variable(a) || closed(a) || !closed(b));
        let types = pairs()
            .filter(|&(a, b)| narrower(a, b))
            .count()
            .cmp(&pairs().filter(|&(a, b)| narrower(b, a)).count());
        let repeats = self.repeats_variable(a).cmp(&self.repeats_variable(b));
        match values {
            Ordering::Equal => types.is_ge() && repeats.is_ge() && types.then(repeats).is_gt(),
            order => order.is_gt(),
        }
    }

    fn repeats_variable(&self, types: &[Type]) -> bool {
        types.iter().enumerate().any(|(at, &ty)| self.is_variable(ty) && types[..at].contains(&ty))
    }

    /// No element may be less specific. If none is more so, the tighter length wins.
    fn prefers_tuple(&self, a: &[Type], b: &[Type]) -> bool {
        let ((a_fixed, a_rest), (b_fixed, b_rest)) = (self.split_vararg(a), self.split_vararg(b));
        let length = a_fixed.len().max(b_fixed.len());
        let element = |fixed: &[Type], rest: Option<Rest>, at: usize| {
            fixed.get(at).copied().or(rest.map(|rest| rest.0))
        };
        let mut wins = false;
        for at in 0..=length {
            let Some((x, y)) = element(a_fixed, a_rest, at).zip(element(b_fixed, b_rest, at))
            else {
                break;
            };
            if y == Type::ANY && self.ties(x, a) || self.prefers(x, y) {
                wins = true;
            } else if x == Type::ANY && self.ties(y, b)
                || !self.is_equal(self.hull(x), self.hull(y))
            {
                // Two `Vararg`s that share no element are both empty, and have no say.
                return wins
                    && at == length
                    && self.intersect(self.hull(x), self.hull(y)) == Type::BOTTOM;
            }
        }
        wins || (a_rest.is_none(), a_fixed.len()) > (b_rest.is_none(), b_fixed.len())
    }

    /// Whether `element` has a variable that ties it to another of `elements`.
    fn ties(&self, element: Type, elements: &[Type]) -> bool {
        let users = |variable| elements.iter().filter(|&&it| self.mentions(it, variable)).count();
        self.entry(element).free.iter().any(|&variable| users(variable) > 1)
    }
}
