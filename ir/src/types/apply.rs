//! `T{parameters...}` as a program writes it, with every check that Julia makes.

use hashbrown::HashSet;

use super::{Kind, MAX_DEPTH, Store, Type, TypeError, TypeName};
use crate::constant::Const;

/// The size of the largest type with free variables, since those are walked part by part.
const MAX_OPEN_SIZE: u32 = 1 << 20;

fn message<T>(text: impl Into<String>) -> Result<T, TypeError> {
    Err(TypeError::Message(text.into()))
}

impl Store {
    /// A constant as a type's parameter.
    pub fn parameter(&self, constant: Const) -> Result<Type, TypeError> {
        match constant {
            Const::Type(ty) => Ok(ty),
            _ if self.depth(self.type_of(constant)) > MAX_DEPTH => Err(TypeError::TooLarge),
            _ if self.is_parameter_value(constant) => Ok(self.intern(Kind::Value(constant))),
            got => Err(TypeError::Mismatch { context: "Type".into(), expected: Type::TYPE, got }),
        }
    }

    fn is_parameter_value(&self, constant: Const) -> bool {
        match constant {
            Const::Bits(ty, _) => ty.primitive().is_some(),
            Const::Singleton(ty) => !self.is_mutable(ty),
            Const::Symbol(_) | Const::Module(_) => true,
            Const::Aggregate(aggregate) => {
                let (ty, fields) = self.aggregate_parts(aggregate);
                self.is_bits(ty)
                    || self.head(ty) == Some(TypeName::TUPLE)
                        && fields.iter().all(|&field| self.is_parameter_value(field))
            }
            _ => false,
        }
    }

    /// The constant that a parameter stands for.
    pub fn parameter_value(&self, parameter: Type) -> Const {
        match *self.kind(parameter) {
            Kind::Value(value) => value,
            _ => Const::Type(parameter),
        }
    }

    /// `head{parameters...}`. Parameters that are left out stay variables.
    pub fn apply(&self, head: Type, parameters: &[Type]) -> Result<Type, TypeError> {
        let result = match *self.kind(head) {
            _ if head == Type::TUPLE => self.apply_tuple(parameters)?,
            _ if head == Type::UNION => {
                parameters.iter().try_for_each(|&member| self.expect_type("Union", member))?;
                self.union(parameters)
            }
            _ if head == Type::VARARG => self.apply_vararg(parameters)?,
            Kind::Vararg { element, count: None } => {
                self.apply_vararg(&[&[element], parameters].concat())?
            }
            Kind::UnionAll { .. } => self.instantiate(head, parameters)?,
            _ => return Err(self.mismatch("Type{...} expression", Type::UNION_ALL, head)),
        };
        let too_large = self.depth(result) > MAX_DEPTH
            || self.has_free_variables(result) && self.size(result) > MAX_OPEN_SIZE;
        if too_large { Err(TypeError::TooLarge) } else { Ok(result) }
    }

    fn mismatch(&self, context: &str, expected: Type, got: Type) -> TypeError {
        TypeError::Mismatch { context: context.into(), expected, got: self.parameter_value(got) }
    }

    fn expect_type(&self, context: &str, ty: Type) -> Result<(), TypeError> {
        if self.is_type(ty) || self.is_variable(ty) {
            Ok(())
        } else {
            Err(self.mismatch(context, Type::TYPE, ty))
        }
    }

    fn apply_tuple(&self, elements: &[Type]) -> Result<Type, TypeError> {
        let (fixed, rest) = self.split_vararg(elements);
        if let Some(&misplaced) = fixed.iter().find(|&&element| self.is_vararg(element)) {
            return Err(self.mismatch("Tuple", Type::TYPE, misplaced));
        }
        let counted = rest.filter(|rest| rest.1.is_some_and(|count| count != self.length(0)));
        if fixed.contains(&Type::BOTTOM) || counted.is_some_and(|rest| rest.0 == Type::BOTTOM) {
            return message("Tuple field type cannot be Union{}");
        }
        Ok(self.tuple(elements))
    }

    fn apply_vararg(&self, parameters: &[Type]) -> Result<Type, TypeError> {
        let (element, count) = match *parameters {
            [] => return Ok(Type::VARARG),
            [element] => (element, None),
            [element, count] => (element, Some(count)),
            _ => return message("too many parameters for Vararg"),
        };
        if self.is_vararg(element) {
            return Err(self.mismatch("Vararg", Type::TYPE, element));
        }
        count.map_or(Ok(()), |count| self.check_length(count))?;
        Ok(self.vararg(element, count))
    }

    fn check_length(&self, count: Type) -> Result<(), TypeError> {
        if self.is_variable(count) {
            return match self.bounds(count) {
                (Type::BOTTOM, Type::ANY) => Ok(()),
                _ => message("TypeVar in Vararg length must have bounds Union{} and Any"),
            };
        }
        match self.parameter_value(count).as_int() {
            None => Err(self.mismatch("Vararg", Type::INT64, count)),
            Some(length) if length < 0 => message(format!("Vararg length is negative: {length}")),
            Some(_) => self.as_length(count).map(drop).ok_or(TypeError::TooLarge),
        }
    }

    fn instantiate(&self, head: Type, parameters: &[Type]) -> Result<Type, TypeError> {
        let name = self.name_of(head);
        let context = name.map_or("UnionAll", |name| self.symbol_text(self.definition(name).name));
        let mut pairs = Vec::with_capacity(parameters.len());
        let mut rest = head;
        for &parameter in parameters {
            let Kind::UnionAll { variable, body } = *self.kind(rest) else {
                return message(format!("too many parameters for type {context}"));
            };
            if self.is_vararg(parameter) {
                return Err(self.mismatch("Type", Type::TYPE, parameter));
            }
            if !self.within_bounds(parameter, variable, &pairs) {
                return Err(self.mismatch(context, variable, parameter));
            }
            let uses = self.uses(variable, body);
            if uses.as_length {
                self.check_length(parameter)?;
            }
            if uses.covariant > 0 && name.is_none() {
                self.expect_type("Union", parameter)?;
            }
            // An inner variable hides an outer one that it repeats.
            pairs.insert(0, (variable, parameter));
            rest = body;
        }
        let result = self.substitute(rest, &pairs);
        if name == Some(TypeName::NAMED_TUPLE) {
            self.check_named_tuple(self.unwrap(result))?;
        }
        Ok(result)
    }

    /// What has free variables passes, since they are not known yet.
    fn within_bounds(&self, parameter: Type, variable: Type, earlier: &[(Type, Type)]) -> bool {
        let (lower, upper) = self.bounds(variable);
        let holds = |a, b| {
            self.has_free_variables(a) || self.has_free_variables(b) || self.is_subtype(a, b)
        };
        holds(self.substitute(lower, earlier), parameter)
            && holds(parameter, self.substitute(upper, earlier))
    }

    fn check_named_tuple(&self, ty: Type) -> Result<(), TypeError> {
        let &[names, types] = self.parameters(ty) else { return Ok(()) };
        let Some(items) = self.tuple_items(self.parameter_value(names)) else { return Ok(()) };
        let mut seen = HashSet::new();
        if let Some(name) =
            items.iter().filter_map(|it| it.as_symbol()).find(|&it| !seen.insert(it))
        {
            let name = self.symbol_text(name);
            return message(format!(
                "duplicate field name in NamedTuple: \"{name}\" is not unique"
            ));
        }
        match self.kind(types) {
            Kind::Tuple(_)
                if !self.has_free_variables(types)
                    && self.field_count(types) != Some(items.len()) =>
            {
                message("NamedTuple names and field types must have matching lengths")
            }
            Kind::Bottom => message("NamedTuple field type must be a tuple datatype"),
            _ => Ok(()),
        }
    }

    /// The items of a constant tuple.
    pub(super) fn tuple_items(&self, constant: Const) -> Option<&[Const]> {
        match constant {
            Const::Singleton(Type::EMPTY_TUPLE) => Some(&[]),
            Const::Aggregate(aggregate) => {
                let (ty, items) = self.aggregate_parts(aggregate);
                (self.head(ty) == Some(TypeName::TUPLE)).then_some(items)
            }
            _ => None,
        }
    }
}
