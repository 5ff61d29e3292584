//! Where a variable occurs in a type, which decides what it may range over.

use super::store::children;
use super::{Kind, Store, Type};

#[derive(Clone, Copy, Default)]
pub(super) struct Uses {
    /// How many elements of one value it can describe. A `Vararg` counts as two.
    pub covariant: u8,
    /// It is in a parameter of a declared type, or counts a `Vararg`.
    pub invariant: bool,
    /// It is in the bound of another variable.
    pub in_bound: bool,
    /// It counts a `Vararg`.
    pub as_length: bool,
}

impl Uses {
    fn with(self, other: Uses, count: fn(u8, u8) -> u8) -> Uses {
        Uses {
            covariant: count(self.covariant, other.covariant),
            invariant: self.invariant || other.invariant,
            in_bound: self.in_bound || other.in_bound,
            as_length: self.as_length || other.as_length,
        }
    }
}

impl Store {
    pub(super) fn uses(&self, variable: Type, ty: Type) -> Uses {
        if !self.mentions(ty, variable) {
            return Uses::default();
        }
        let kind = self.kind(ty);
        let of_children = |count| {
            let each = children(kind).map(|child| self.uses(variable, child));
            each.fold(Uses::default(), |all, one| all.with(one, count))
        };
        match *kind {
            Kind::Data { .. } => Uses { covariant: 0, invariant: true, ..of_children(u8::max) },
            Kind::Tuple(_) => of_children(u8::saturating_add),
            Kind::Union(_) => of_children(u8::max),
            Kind::Vararg { element, count } => {
                let once = self.uses(variable, element);
                let as_length = count == Some(variable);
                let length = Uses { invariant: as_length, as_length, ..Uses::default() };
                once.with(once, u8::saturating_add).with(length, u8::max)
            }
            Kind::UnionAll { variable: inner, body } => {
                let bounds = self.uses_in_bounds(variable, inner);
                if inner == variable {
                    bounds
                } else {
                    bounds.with(self.uses(variable, body), u8::max)
                }
            }
            _ => Uses { covariant: 1, ..Uses::default() },
        }
    }

    fn uses_in_bounds(&self, variable: Type, other: Type) -> Uses {
        let (lower, upper) = self.bounds(other);
        let uses = self.uses(variable, lower).with(self.uses(variable, upper), u8::max);
        Uses { covariant: 0, in_bound: self.bounds_mention(other, variable), ..uses }
    }

    pub(super) fn bounds_mention(&self, bounded: Type, variable: Type) -> bool {
        let (lower, upper) = self.bounds(bounded);
        self.mentions(lower, variable) || self.mentions(upper, variable)
    }

    /// The uses of `variable` in `body where {inner...}`.
    pub(super) fn uses_under(&self, variable: Type, inner: &[Type], body: Type) -> Uses {
        let in_bounds = inner.iter().map(|&other| self.uses_in_bounds(variable, other));
        in_bounds.fold(self.uses(variable, body), |all, one| all.with(one, u8::max))
    }

    /// Whether the diagonal rule confines a variable to concrete types once it is used twice.
    pub(super) fn may_be_diagonal(&self, variable: Type, uses: Uses) -> bool {
        let lower = self.bounds(variable).0;
        !uses.invariant && (lower == Type::BOTTOM || self.is_concrete(lower))
    }

    pub(super) fn is_diagonal(&self, variable: Type, uses: Uses) -> bool {
        uses.covariant > 1 && self.may_be_diagonal(variable, uses)
    }
}
