//! Types as Julia prints them.

use super::literal::identifier;
use super::{Flavor, Kind, Store, Type, TypeName, Types};
use crate::constant::{Const, Module, Symbol};

/// The length at which a text is cut short. Shared parts can make it exponential in the depth.
const MAX_TEXT: usize = 1 << 20;

/// The shortest run of equal elements at the end of a tuple that Julia prints as a count.
const SHORTEST_COUNTED_RUN: usize = 4;

pub(super) struct Printer<'a> {
    pub store: &'a Store,
    visible: &'a dyn Fn(Module, Symbol) -> bool,
    pub text: String,
    /// The variables whose `where` encloses the text being written.
    bound: Vec<Type>,
}

impl Store {
    /// Its text, with the names of `Main`, `Base` and `Core` unqualified.
    pub fn display(&self, ty: Type) -> String {
        self.display_const(Const::Type(ty))
    }

    /// Its text, with the names that are `visible` from `Main` unqualified.
    pub fn display_with(&self, ty: Type, visible: &dyn Fn(Module, Symbol) -> bool) -> String {
        self.print(Const::Type(ty), visible)
    }

    /// Its text inside the `where` of these variables, which then appear without their bounds.
    pub fn display_within(&self, ty: Type, variables: &[Type]) -> String {
        let visible = &|module, _| module <= Module::CORE;
        let mut printer =
            Printer { store: self, visible, text: String::new(), bound: variables.into() };
        printer.ty(ty);
        printer.text
    }

    /// Julia's `repr`. What only the runtime can look into is shown by its number.
    pub fn display_const(&self, constant: Const) -> String {
        self.print(constant, &|module, _| module <= Module::CORE)
    }

    fn print(&self, constant: Const, visible: &dyn Fn(Module, Symbol) -> bool) -> String {
        let mut printer = Printer { store: self, visible, text: String::new(), bound: Vec::new() };
        printer.constant(constant);
        printer.text
    }
}

impl<'a> Printer<'a> {
    pub fn put(&mut self, text: &str) {
        self.text.push_str(text);
    }

    pub fn list<T>(&mut self, items: impl IntoIterator<Item = T>, write: impl Fn(&mut Self, T)) {
        for (at, item) in items.into_iter().enumerate() {
            self.put(if at == 0 { "" } else { ", " });
            if self.text.len() > MAX_TEXT {
                return self.put("…");
            }
            write(self, item);
        }
    }

    fn braces(&mut self, types: &[Type]) {
        self.put("{");
        self.list(types.iter().copied(), Self::ty);
        self.put("}");
    }

    pub fn ty(&mut self, ty: Type) {
        let store = self.store;
        match *store.kind(ty) {
            Kind::Bottom => self.put("Union{}"),
            Kind::Value(value) => self.parameter_value(value),
            Kind::Variable { .. } if self.bound.contains(&ty) => self.variable_name(ty),
            Kind::Variable { .. } => self.variable_with_bounds(ty),
            Kind::Vararg { .. } if ty == Type::VARARG => self.put("Vararg"),
            Kind::Vararg { element, count } => {
                self.put("Vararg");
                self.braces(&[element].into_iter().chain(count).collect::<Types>());
            }
            _ => self.quantified(ty),
        }
    }

    fn quantified(&mut self, ty: Type) {
        let store = self.store;
        let outer = self.bound.len();
        let mut body = ty;
        while let Kind::UnionAll { variable, body: inner } = *store.kind(body) {
            self.bound.push(variable);
            body = inner;
        }
        let mut clauses = Types::from_slice(&self.bound[outer..]);
        match *store.kind(body) {
            Kind::Data { name, ref parameters } => {
                if let Some((alias, parameters)) = self.alias(body, &clauses) {
                    self.put(alias);
                    self.parameters(parameters, &[], &mut clauses);
                } else if !self.named_tuple(name, parameters) {
                    self.declared(ty, name, parameters, &mut clauses);
                }
            }
            Kind::Tuple(ref elements) => self.tuple(elements),
            Kind::Union(ref members) => self.union(members, &mut clauses),
            _ => self.ty(body),
        }
        if !clauses.is_empty() {
            self.put(if clauses.len() == 1 { " where " } else { " where {" });
            self.list(clauses.iter().copied(), Self::variable_with_bounds);
            self.put(if clauses.len() == 1 { "" } else { "}" });
        }
        self.bound.truncate(outer);
    }

    fn declared(&mut self, ty: Type, name: TypeName, parameters: &[Type], clauses: &mut Types) {
        let store = self.store;
        let definition = store.definition(name);
        if definition.flavor == Flavor::Function {
            self.put("typeof(");
            self.qualified(definition.module, definition.name);
            return self.put(")");
        }
        self.qualified(definition.module, definition.name);
        if store.is_equal(ty, definition.wrapper()) {
            clauses.clear();
        } else {
            self.parameters(parameters, &definition.variables, clauses);
        }
    }

    /// Writes parameters, taking from the innermost `clauses` those that they can express: a
    /// trailing one as `declared` is left out, and one with a single bound is written in place.
    fn parameters(&mut self, parameters: &[Type], declared: &[Type], clauses: &mut Types) {
        let store = self.store;
        let mut shown = parameters.len();
        let mut in_place = Types::new();
        for (at, &parameter) in parameters.iter().enumerate().rev() {
            let mut others = parameters.iter().enumerate().filter(|other| other.0 != at);
            if clauses.last() != Some(&parameter)
                || others.any(|(_, &other)| store.mentions(other, parameter))
                || in_place.iter().any(|&inner| store.bounds_mention(inner, parameter))
            {
                continue;
            }
            let bounds = store.bounds(parameter);
            let default =
                declared.get(at).map_or((Type::BOTTOM, Type::ANY), |&it| store.bounds(it));
            if shown == at + 1 && bounds == default {
                shown = at;
            } else if self.is_anonymous(parameter)
                && (bounds.0 == Type::BOTTOM || bounds.1 == Type::ANY)
            {
                in_place.push(parameter);
            } else {
                continue;
            }
            clauses.pop();
        }
        if shown > 0 {
            self.put("{");
            self.list(&parameters[..shown], |printer, &parameter| match store.bounds(parameter) {
                _ if !in_place.contains(&parameter) => printer.ty(parameter),
                (Type::BOTTOM, upper) => printer.prefixed("<:", upper),
                (lower, _) => printer.prefixed(">:", lower),
            });
            self.put("}");
        }
    }

    fn prefixed(&mut self, prefix: &str, ty: Type) {
        self.put(prefix);
        self.ty(ty);
    }

    /// Whether lowering made the variable, for a `<:` in braces.
    fn is_anonymous(&self, variable: Type) -> bool {
        matches!(*self.store.kind(variable),
            Kind::Variable { name, .. } if self.store.symbol_text(name).starts_with('#'))
    }

    /// The short name that Base has for a type, with the parameters that remain.
    fn alias(&self, ty: Type, clauses: &[Type]) -> Option<(&'static str, &'a [Type])> {
        let store = self.store;
        let Kind::Data { name, parameters } = store.kind(ty) else { return None };
        let definition = store.definition(*name);
        if definition.module == Module::BASE && store.symbol_text(definition.name) == "Complex" {
            return match **parameters {
                [Type::FLOAT64] => Some(("ComplexF64", &[])),
                [Type::FLOAT32] => Some(("ComplexF32", &[])),
                _ => None,
            };
        }
        if definition.module == Module::BASE && store.symbol_text(definition.name) == "BitArray" {
            let rank = store.as_length(parameters[0])?;
            return Some((["BitVector", "BitMatrix"].get(rank.checked_sub(1)?)?, &[]));
        }
        let aliases = match *name {
            TypeName::ARRAY => ["Vector", "Matrix"],
            TypeName::DENSE_ARRAY => ["DenseVector", "DenseMatrix"],
            TypeName::ABSTRACT_ARRAY => ["AbstractVector", "AbstractMatrix"],
            _ => return None,
        };
        let alias = aliases.get(store.as_length(parameters[1])?.checked_sub(1)?)?;
        self.fits_alias(parameters[0], clauses).then_some((alias, &parameters[..1]))
    }

    /// Julia finds an alias only if the parameter is closed or one of the type's own variables.
    fn fits_alias(&self, parameter: Type, clauses: &[Type]) -> bool {
        let store = self.store;
        let free = &store.entry(parameter).free;
        let is_outer = |variable| self.bound.contains(variable) && !clauses.contains(variable);
        clauses.contains(&parameter) || free.iter().all(is_outer)
    }

    fn named_tuple(&mut self, name: TypeName, parameters: &[Type]) -> bool {
        let store = self.store;
        let (TypeName::NAMED_TUPLE, &[names, types]) = (name, parameters) else { return false };
        let (Some(names), Kind::Tuple(elements)) = (store.as_names(names), store.kind(types))
        else {
            return false;
        };
        if store.field_count(types) != Some(names.len()) {
            return false;
        }
        self.put("@NamedTuple{");
        self.list(names.iter().zip(elements), |printer, (&name, &ty)| {
            printer.put(&identifier(store.symbol_text(name)));
            if ty != Type::ANY {
                printer.prefixed("::", ty);
            }
        });
        self.put("}");
        true
    }

    fn tuple(&mut self, elements: &[Type]) {
        let store = self.store;
        let (fixed, rest) = match store.split_vararg(elements) {
            (all @ [.., last], None) => {
                let run = all.iter().rev().take_while(|&element| element == last).count();
                if run < SHORTEST_COUNTED_RUN {
                    (all, None)
                } else {
                    (&all[..all.len() - run], Some((*last, Some(store.length(run)))))
                }
            }
            parts => parts,
        };
        match (fixed, rest) {
            ([], Some((Type::ANY, None))) => self.put("Tuple"),
            ([], Some((element, Some(count)))) => {
                self.put("NTuple");
                self.braces(&[count, element]);
            }
            _ => {
                let rest = rest.map(|(element, count)| store.vararg(element, count));
                self.put("Tuple");
                self.braces(&fixed.iter().copied().chain(rest).collect::<Types>());
            }
        }
    }

    fn union(&mut self, members: &[Type], clauses: &mut Types) {
        let store = self.store;
        let is_pair = |a, b| match (self.alias(a, clauses), self.alias(b, clauses)) {
            (Some((vector, x)), Some((matrix, y))) => {
                let prefix = vector.strip_suffix("Vector").filter(|_| x == y && !x.is_empty())?;
                (matrix.strip_suffix("Matrix") == Some(prefix)).then_some((prefix, a, b))
            }
            _ => None,
        };
        let pair = members.iter().find_map(|&a| members.iter().find_map(|&b| is_pair(a, b)));
        let mut members = Types::from_slice(members);
        members.retain(|it| pair.is_none_or(|(_, vector, matrix)| *it != vector && *it != matrix));
        // Julia writes the members that have aliases after the others, and variables last.
        members.sort_by_key(|&member| {
            let alias = self.alias(store.unwrap(member), &store.entry(store.unwrap(member)).free);
            (store.is_variable(member), alias.map(|alias| alias.0))
        });
        let Some((prefix, vector, _)) = pair else {
            self.put("Union");
            return self.braces(&members);
        };
        let element = &store.parameters(vector)[..1];
        if members.is_empty() {
            self.put(&format!("{prefix}VecOrMat"));
            return self.parameters(element, &[], clauses);
        }
        self.put("Union{");
        self.list(members, Self::ty);
        self.put(&format!(", {prefix}VecOrMat"));
        self.braces(element);
        self.put("}");
    }

    fn variable_name(&mut self, variable: Type) {
        if let Kind::Variable { name, .. } = *self.store.kind(variable) {
            self.put(&identifier(self.store.symbol_text(name)));
        }
    }

    fn variable_with_bounds(&mut self, variable: Type) {
        let (lower, upper) = self.store.bounds(variable);
        if lower != Type::BOTTOM && upper != Type::ANY {
            self.bound_of_variable(lower);
            self.put("<:");
        }
        self.variable_name(variable);
        if upper != Type::ANY {
            self.put("<:");
            self.bound_of_variable(upper);
        } else if lower != Type::BOTTOM {
            self.put(">:");
            self.bound_of_variable(lower);
        }
    }

    fn bound_of_variable(&mut self, bound: Type) {
        let store = self.store;
        let is_name = |name| store.is_equal(bound, store.definition(name).wrapper());
        let enclosed = store.unwrap(bound) != bound && !store.name_of(bound).is_some_and(is_name);
        self.put(if enclosed { "(" } else { "" });
        self.ty(bound);
        self.put(if enclosed { ")" } else { "" });
    }

    pub fn qualified(&mut self, module: Module, name: Symbol) {
        if !(self.visible)(module, name) {
            // The library defines it, where Julia has it built in.
            let is_core = module == Module::BASE && self.store.symbol_text(name) == "OpaqueClosure";
            self.module(if is_core { Module::CORE } else { module });
            self.put(".");
        }
        self.put(&identifier(self.store.symbol_text(name)));
    }

    pub fn module(&mut self, module: Module) {
        let store = self.store;
        let parent = |&it: &Module| store.named_parent(it);
        let names = std::iter::successors(Some(module), parent).map(|it| store.module_name(it));
        let mut path: Vec<&str> = names.map(|name| store.symbol_text(name)).collect();
        path.reverse();
        self.put(&path.join("."));
    }
}
