//! Constructors that bring a type into normal form. They trust their arguments: `apply` checks.

use std::cmp::Ordering;

use super::{Flavor, Kind, MAX_TUPLE_LENGTH, Store, Type, TypeName, Types};
use crate::constant::{Const, Symbol};

/// How many parameters have a say in the order of a union's members, as in Julia's printing.
const ORDERING_PARAMETERS: usize = 3;

impl Store {
    /// A new variable, different from every other.
    pub fn variable(&self, name: Symbol, lower: Type, upper: Type) -> Type {
        self.add(Kind::Variable { name, lower, upper })
    }

    /// `body where variable`. The result may bind another variable of the same name and bounds.
    pub fn union_all(&self, variable: Type, body: Type) -> Type {
        if body == variable {
            self.bounds(variable).1
        } else if self.mentions(body, variable) {
            self.intern(Kind::UnionAll { variable, body })
        } else {
            body
        }
    }

    /// `body where {variables...}`
    pub(super) fn quantify(&self, variables: &[Type], body: Type) -> Type {
        variables.iter().rev().fold(body, |body, &variable| self.union_all(variable, body))
    }

    pub fn union(&self, types: &[Type]) -> Type {
        match *types {
            [only] | [only, Type::BOTTOM] | [Type::BOTTOM, only] => return only,
            [a, b] if a == b => return a,
            _ => {}
        }
        let mut members = Types::new();
        for member in types.iter().flat_map(|&ty| self.members(ty)) {
            if !members.iter().any(|&kept| self.absorbs(kept, member)) {
                members.retain(|kept| !self.absorbs(member, *kept));
                members.push(member);
            }
        }
        match *members {
            [] => Type::BOTTOM,
            [only] => only,
            _ => {
                self.sort_members(&mut members);
                self.intern(Kind::Union(members[..].into()))
            }
        }
    }

    fn absorbs(&self, larger: Type, smaller: Type) -> bool {
        larger == smaller || !self.has_free_variables(larger) && self.is_subtype(smaller, larger)
    }

    /// An insertion sort, since Julia's order is not total.
    fn sort_members(&self, members: &mut [Type]) {
        for next in 1..members.len() {
            for at in (1..=next).rev() {
                let (a, b) = (members[at - 1], members[at]);
                let order = self.rank(a).cmp(&self.rank(b));
                if order.then_with(|| self.compare_names(self.unwrap(a), self.unwrap(b))).is_le() {
                    break;
                }
                members.swap(at - 1, at);
            }
        }
    }

    fn rank(&self, member: Type) -> u8 {
        match self.kind(member) {
            Kind::Data { .. } | Kind::Tuple(_) if !self.is_bits(member) => 2,
            Kind::Data { .. } | Kind::Tuple(_) => u8::from(self.singleton(member).is_none()),
            _ => 3,
        }
    }

    fn compare_names(&self, a: Type, b: Type) -> Ordering {
        let spelling = |ty| {
            let definition = self.definition(self.head(ty)?);
            let module = self.symbol_text(self.module_name(definition.module));
            let is_named = !matches!(definition.flavor, Flavor::Function | Flavor::Closure);
            Some((module, is_named, self.symbol_text(definition.name)))
        };
        match (spelling(a), spelling(b)) {
            (Some(x), Some(y)) => x.cmp(&y).then_with(|| self.compare_parameters(a, b)),
            (x, y) => x.is_none().cmp(&y.is_none()),
        }
    }

    fn compare_parameters(&self, a: Type, b: Type) -> Ordering {
        let (a, b) = (self.parameters(a), self.parameters(b));
        let pairs = a.iter().zip(b).take(ORDERING_PARAMETERS).filter(|(x, y)| x != y);
        let mut orders = pairs.map(|(&x, &y)| self.compare_names(x, y));
        a.len()
            .cmp(&b.len())
            .then_with(|| orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal))
    }

    /// `Tuple{elements...}`, or `Union{}` if an element is.
    pub fn tuple(&self, elements: &[Type]) -> Type {
        let (fixed, rest) = self.split_vararg(elements);
        let mut list: Vec<Type> = fixed.iter().map(|&element| self.normalize(element)).collect();
        if let Some((element, count)) = rest {
            let element = self.normalize(element);
            match count.and_then(|count| self.as_length(count)) {
                Some(length) => list.resize(fixed.len() + length, element),
                None if element == Type::BOTTOM => {}
                None => list.push(self.vararg(element, count)),
            }
        }
        if list.contains(&Type::BOTTOM) {
            return Type::BOTTOM;
        }
        self.intern(Kind::Tuple(list.into()))
    }

    pub fn vararg(&self, element: Type, count: Option<Type>) -> Type {
        self.intern(Kind::Vararg { element, count })
    }

    /// `Type{ty}`
    pub fn type_type(&self, ty: Type) -> Type {
        let cached = &self.entry(ty).type_type;
        let result = cached.get().unwrap_or_else(|| self.data(TypeName::TYPE, &[ty]));
        cached.set(Some(result));
        result
    }

    /// `name{parameters...}`, given all of them. Bounds are not checked.
    pub fn data(&self, name: TypeName, parameters: &[Type]) -> Type {
        if name == TypeName::TUPLE {
            return self.tuple(parameters);
        }
        let parameters = parameters.iter().map(|&parameter| self.canonical(parameter)).collect();
        self.intern(Kind::Data { name, parameters })
    }

    /// A number of elements, as a parameter.
    pub(super) fn length(&self, length: usize) -> Type {
        self.intern(Kind::Value(Const::int(length as i64)))
    }

    /// The number of elements that a parameter stands for.
    pub(super) fn as_length(&self, count: Type) -> Option<usize> {
        let length = usize::try_from(self.parameter_value(count).as_int()?).ok()?;
        (length <= MAX_TUPLE_LENGTH).then_some(length)
    }
}
