//! Cheap questions about one type.

use smallvec::{SmallVec, smallvec};

use super::{Flavor, Kind, Store, Type, TypeName};

/// The element and count of a `Vararg`.
pub(super) type Rest = (Type, Option<Type>);

impl Store {
    /// The declared name under any `UnionAll`s.
    #[inline]
    pub fn name_of(&self, ty: Type) -> Option<TypeName> {
        self.head(self.unwrap(ty))
    }

    /// The name of what Julia calls a `DataType`.
    #[inline]
    pub(super) fn head(&self, ty: Type) -> Option<TypeName> {
        match self.kind(ty) {
            Kind::Data { name, .. } => Some(*name),
            Kind::Tuple(_) => Some(TypeName::TUPLE),
            _ => None,
        }
    }

    /// The body under any `UnionAll`s.
    #[inline]
    pub fn unwrap(&self, mut ty: Type) -> Type {
        while let Kind::UnionAll { body, .. } = self.kind(ty) {
            ty = *body;
        }
        ty
    }

    /// The parameters of a declared type or the elements of a tuple. Other types have none.
    #[inline]
    pub fn parameters(&self, ty: Type) -> &[Type] {
        match self.kind(ty) {
            Kind::Data { parameters, .. } | Kind::Tuple(parameters) => parameters,
            _ => &[],
        }
    }

    /// The types that `ty` is the union of.
    pub fn members(&self, ty: Type) -> SmallVec<[Type; 4]> {
        match self.kind(ty) {
            Kind::Bottom => SmallVec::new(),
            Kind::Union(members) => SmallVec::from_slice(members),
            _ => smallvec![ty],
        }
    }

    /// The `X` of `Type{X}`, if it is a type without free variables.
    #[inline]
    pub fn type_argument(&self, ty: Type) -> Option<Type> {
        match self.kind(ty) {
            Kind::Data { name: TypeName::TYPE, parameters } if !self.has_free_variables(ty) => {
                parameters.first().copied().filter(|&argument| self.is_type(argument))
            }
            _ => None,
        }
    }

    /// A variable's lower and upper bound. Anything else is its own bounds.
    pub fn bounds(&self, variable: Type) -> (Type, Type) {
        match *self.kind(variable) {
            Kind::Variable { lower, upper, .. } => (lower, upper),
            _ => (variable, variable),
        }
    }

    #[inline]
    pub fn has_free_variables(&self, ty: Type) -> bool {
        !self.entry(ty).free.is_empty()
    }

    /// Whether `variable` is free in `ty`.
    #[inline]
    pub fn mentions(&self, ty: Type, variable: Type) -> bool {
        self.entry(ty).free.contains(&variable)
    }

    /// Whether it is no value, `Vararg` or variable.
    pub fn is_type(&self, ty: Type) -> bool {
        !matches!(self.kind(ty), Kind::Value(_) | Kind::Vararg { .. } | Kind::Variable { .. })
    }

    pub(super) fn is_variable(&self, ty: Type) -> bool {
        matches!(self.kind(ty), Kind::Variable { .. })
    }

    pub(super) fn is_vararg(&self, ty: Type) -> bool {
        matches!(self.kind(ty), Kind::Vararg { .. })
    }

    /// A tuple's fixed elements, and its `Vararg`.
    #[inline]
    pub(super) fn split_vararg<'a>(&self, elements: &'a [Type]) -> (&'a [Type], Option<Rest>) {
        if let [fixed @ .., last] = elements
            && let Kind::Vararg { element, count } = *self.kind(*last)
        {
            return (fixed, Some((element, count)));
        }
        (elements, None)
    }

    /// Whether it can be the `typeof` a value.
    #[inline]
    pub fn is_concrete(&self, ty: Type) -> bool {
        self.entry(ty).concrete
    }

    /// Whether all its values dispatch alike.
    #[inline]
    pub fn is_dispatch_leaf(&self, ty: Type) -> bool {
        self.is_concrete(ty) && !ty.is_kind() || self.type_argument(ty).is_some()
    }

    /// Julia's `ismutabletype`, which holds of `String`, `Symbol` and `DataType` too.
    pub fn is_mutable(&self, ty: Type) -> bool {
        match self.name_of(ty).map(|name| self.definition(name).flavor) {
            Some(Flavor::Mutable) => true,
            Some(Flavor::Opaque) => !matches!(
                ty,
                Type::UNION | Type::UNION_ALL | Type::TYPEOF_BOTTOM | Type::TYPEOF_VARARG
            ),
            _ => false,
        }
    }

    /// The declared supertype, or `Any` for what has none.
    pub fn supertype(&self, ty: Type) -> Type {
        let entry = self.entry(ty);
        if let Some(known) = entry.supertype.get() {
            return known;
        }
        match entry.kind {
            Kind::Data { name, .. } => {
                let Some(declared) = self.definition(name).supertype.get() else {
                    return Type::ANY;
                };
                let supertype = self.specialize(declared, ty);
                entry.supertype.set(Some(supertype));
                supertype
            }
            Kind::UnionAll { variable, body } => self.union_all(variable, self.supertype(body)),
            _ => Type::ANY,
        }
    }

    /// The supertype of `ty`, or itself, that has this name.
    pub(super) fn ancestor(&self, mut ty: Type, name: TypeName) -> Option<Type> {
        if !self.inherits(self.head(ty)?, name) {
            return None;
        }
        while self.name_of(ty) != Some(name) {
            ty = self.supertype(ty);
        }
        Some(ty)
    }

    /// A part of a definition, with the parameters of `instance` for its variables.
    pub(super) fn specialize(&self, declared: Type, instance: Type) -> Type {
        match self.kind(instance) {
            Kind::Data { name, parameters } if self.has_free_variables(declared) => {
                let variables = self.definition(*name).variables.iter().copied();
                let pairs: SmallVec<[_; 4]> = variables.zip(parameters.iter().copied()).collect();
                self.substitute(declared, &pairs)
            }
            _ => declared,
        }
    }

    /// How deeply it nests. Whoever builds types without `apply` keeps this within `MAX_DEPTH`.
    pub fn depth(&self, ty: Type) -> u32 {
        self.entry(ty).depth
    }

    /// How many nodes it has when written out, up to `u32::MAX`.
    pub fn size(&self, ty: Type) -> u32 {
        self.entry(ty).size
    }

    /// Whether their names alone show that two types share no value.
    #[inline]
    pub(super) fn are_disjoint_by_names(&self, a: Type, b: Type) -> bool {
        let (Some(a), Some(b)) = (self.name_of(a), self.name_of(b)) else { return false };
        !self.inherits(a, b) && !self.inherits(b, a)
    }
}
