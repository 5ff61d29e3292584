//! What the values of a type hold. Field types are instantiated on demand, since a recursive
//! definition has infinitely many instances below it.

use super::{Flavor, Kind, Store, Type, TypeName};
use crate::constant::{Const, Symbol};

impl Store {
    /// Whether `new_closure` of this type takes any `count` values.
    pub(crate) fn is_closure_of(&self, head: Type, count: usize) -> bool {
        let definition = self.name_of(head).map(|name| self.definition(name));
        definition.is_some_and(|it| it.flavor == Flavor::Closure && it.wrapper() == head)
            && self.field_names(head).is_some_and(|names| names.len() == count)
    }

    pub fn field_count(&self, ty: Type) -> Option<usize> {
        let body = self.unwrap(ty);
        match self.kind(body) {
            Kind::Tuple(elements) => {
                self.split_vararg(elements).1.is_none().then_some(elements.len())
            }
            Kind::Data { name: TypeName::NAMED_TUPLE, parameters } => {
                let by_names = self.field_names(body).map(<[Symbol]>::len);
                by_names.or_else(|| self.field_count(self.bounds(*parameters.get(1)?).1))
            }
            _ => self.field_names(body).map(<[Symbol]>::len),
        }
    }

    /// The position, from 0, of a named field.
    pub fn field_index(&self, ty: Type, name: Symbol) -> Option<usize> {
        self.field_names(ty)?.iter().position(|&field| field == name)
    }

    /// `None` for a tuple, and where they are not known. Primitive and opaque types have no fields.
    pub fn field_names(&self, ty: Type) -> Option<&[Symbol]> {
        let Kind::Data { name, parameters } = self.kind(self.unwrap(ty)) else { return None };
        let definition = self.definition(*name);
        match definition.flavor {
            _ if *name == TypeName::NAMED_TUPLE => self.as_names(*parameters.first()?),
            Flavor::Primitive | Flavor::Opaque => Some(&[]),
            _ => Some(&definition.fields()?.names),
        }
    }

    /// The symbols of a parameter that is a tuple of them.
    pub(super) fn as_names(&self, parameter: Type) -> Option<&[Symbol]> {
        let cached = &self.entry(parameter).names;
        if cached.get().is_none() {
            let items = self.tuple_items(self.parameter_value(parameter))?;
            let names = items.iter().map(|item| item.as_symbol()).collect::<Option<_>>()?;
            cached.get_or_init(|| names);
        }
        cached.get().map(|names| &names[..])
    }

    /// For a `UnionAll`, each is the union over its instances.
    pub fn field_types(&self, ty: Type) -> Option<&[Type]> {
        let entry = self.entry(ty);
        if let Some(known) = entry.field_types.get() {
            return Some(known);
        }
        let types: Box<[Type]> = match &entry.kind {
            Kind::Tuple(elements) => return self.field_count(ty).map(|_| &elements[..]),
            Kind::Data { name: TypeName::NAMED_TUPLE, parameters } => {
                self.named_tuple_types(*parameters.get(1)?, self.field_count(ty)?)
            }
            Kind::Data { .. } if self.field_names(ty)?.is_empty() => Box::default(),
            Kind::Data { name, .. } => {
                let declared = &self.definition(*name).fields()?.types;
                declared.iter().map(|&field| self.specialize(field, ty)).collect()
            }
            Kind::UnionAll { variable, body } => {
                let inner = self.field_types(*body)?;
                inner
                    .iter()
                    .map(|&field| self.normalize(self.union_all(*variable, field)))
                    .collect()
            }
            _ => return None,
        };
        Some(entry.field_types.get_or_init(|| types))
    }

    fn named_tuple_types(&self, tuple: Type, count: usize) -> Box<[Type]> {
        match self.field_types(self.bounds(tuple).1) {
            Some(types) if types.len() == count => types.into(),
            _ => vec![Type::ANY; count].into(),
        }
    }

    /// Whether it is concrete and immutable, and holds no reference.
    pub fn is_bits(&self, ty: Type) -> bool {
        let entry = self.entry(ty);
        if let Some(known) = entry.bits.get() {
            return known;
        }
        let Some(name) = self.head(ty).filter(|_| entry.concrete) else { return false };
        let bits = match self.definition(name).flavor {
            Flavor::Primitive => true,
            Flavor::Abstract | Flavor::Mutable | Flavor::Opaque => false,
            _ if self.is_recursive(name) => false,
            _ => match self.field_types(ty) {
                Some(fields) => fields.iter().all(|&field| self.is_bits(field)),
                None => return false,
            },
        };
        entry.bits.set(Some(bits));
        bits
    }

    /// The only value of a type, if it has just one.
    pub fn singleton(&self, ty: Type) -> Option<Const> {
        let cached = &self.entry(ty).singleton;
        if let Some(known) = cached.get() {
            return known;
        }
        if ty == Type::TYPEOF_BOTTOM {
            return Some(Const::Type(Type::BOTTOM));
        }
        if !self.is_bits(ty) || ty.primitive().is_some() {
            return self.type_argument(ty).map(Const::Type);
        }
        let fields: Option<Vec<Const>> =
            self.field_types(ty)?.iter().map(|&field| self.singleton(field)).collect();
        let value = fields.map(|fields| self.aggregate(ty, &fields));
        cached.set(Some(value));
        value
    }
}
