//! Declared types. A declaration comes in steps, since its supertype and fields may mention it.

use std::cell::{Cell, OnceCell};

use hashbrown::HashSet;

use super::store::children;
use super::{Kind, Store, Type, TypeError, TypeName};
use crate::constant::{Module, Symbol};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Flavor {
    Abstract,
    Struct,
    Mutable,
    /// The type of a generic function. It carries the function's own name.
    Function,
    Closure,
    Primitive,
    /// Boxed, without fields, and not made by `new`.
    Opaque,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Fields {
    pub names: Box<[Symbol]>,
    /// In terms of the definition's variables.
    pub types: Box<[Type]>,
    /// Which are declared `const`.
    pub constant: Box<[bool]>,
    /// How many every instance has from the start.
    pub least: usize,
}

#[derive(Debug)]
pub struct Definition {
    pub name: Symbol,
    pub module: Module,
    pub flavor: Flavor,
    pub variables: Box<[Type]>,
    pub(super) wrapper: Cell<Type>,
    /// In terms of `variables`.
    pub(super) supertype: Cell<Option<Type>>,
    /// The supertype's name.
    parent: Cell<TypeName>,
    fields: OnceCell<Fields>,
    recursive: Cell<bool>,
    /// How many subtype queries were remembered when it was declared.
    earlier_queries: usize,
}

impl Definition {
    /// The type that the name means: a `UnionAll` over its variables, if it has any.
    pub fn wrapper(&self) -> Type {
        self.wrapper.get()
    }

    /// `None` before they are set, and for a type that declares none, as tuples and named tuples.
    pub fn fields(&self) -> Option<&Fields> {
        self.fields.get()
    }
}

impl Store {
    #[inline]
    pub fn definition(&self, name: TypeName) -> &Definition {
        &self.definitions[name.index()]
    }

    /// A new type, under `Function` if it is a function or closure and otherwise under `Any`.
    pub fn declare(
        &self,
        name: Symbol,
        module: Module,
        flavor: Flavor,
        variables: &[Type],
    ) -> TypeName {
        let id = self.next_name();
        let definition = self.add_definition(name, module, flavor, variables);
        definition.wrapper.set(self.quantify(variables, self.data(id, variables)));
        if matches!(flavor, Flavor::Function | Flavor::Closure) {
            self.link_supertype(id, Type::FUNCTION);
        }
        if flavor == Flavor::Function {
            self.set_fields(id, Fields::default());
        }
        id
    }

    pub(super) fn add_definition(
        &self,
        name: Symbol,
        module: Module,
        flavor: Flavor,
        variables: &[Type],
    ) -> &Definition {
        self.definitions.push_get(Box::new(Definition {
            name,
            module,
            flavor,
            variables: variables.into(),
            wrapper: Cell::new(Type::BOTTOM),
            supertype: Cell::new(None),
            parent: Cell::new(TypeName::ANY),
            fields: OnceCell::new(),
            recursive: Cell::new(false),
            earlier_queries: self.memos.subtypes.borrow().len(),
        }))
    }

    pub fn set_supertype(&self, name: TypeName, supertype: Type) -> Result<(), TypeError> {
        let definition = self.definition(name);
        let reason = match self.kind(supertype) {
            Kind::Tuple(_) => "cannot subtype a tuple type",
            Kind::Data { name: parent, .. } => match *parent {
                parent if self.inherits(parent, name) => "a type cannot subtype itself",
                TypeName::NAMED_TUPLE => "cannot subtype a named tuple type",
                parent if self.inherits(parent, TypeName::TYPE) => "cannot add subtypes to Type",
                parent if self.definition(parent).flavor != Flavor::Abstract => {
                    "can only subtype abstract types"
                }
                _ if definition.supertype.get().is_some_and(|old| old != supertype) => {
                    "it already has a supertype"
                }
                _ => {
                    self.link_supertype(name, supertype);
                    self.forget_answers_since(definition);
                    return Ok(());
                }
            },
            _ => "can only subtype data types",
        };
        let name = self.symbol_text(definition.name);
        Err(TypeError::Message(format!("invalid subtyping in definition of {name}: {reason}.")))
    }

    pub(super) fn link_supertype(&self, name: TypeName, supertype: Type) {
        let definition = self.definition(name);
        definition.supertype.set(Some(supertype));
        definition.parent.set(self.name_of(supertype).unwrap_or(TypeName::ANY));
    }

    /// Answers that were found while a type had no supertype may be wrong now that it has.
    fn forget_answers_since(&self, definition: &Definition) {
        let mut subtypes = self.memos.subtypes.borrow_mut();
        if subtypes.len() != definition.earlier_queries {
            subtypes.clear();
            self.memos.intersections.borrow_mut().clear();
            self.memos.joins.borrow_mut().clear();
        }
    }

    /// Completes a definition. One that has its fields keeps them.
    pub fn set_fields(&self, name: TypeName, fields: Fields) {
        let definition = self.definition(name);
        let recursive = self.mention_name(&fields.types, name);
        if definition.fields.set(fields).is_ok() {
            definition.recursive.set(recursive);
            // Settling this now keeps a long chain of definitions from becoming a deep recursion.
            self.singleton(definition.wrapper());
        }
    }

    /// Whether its declared field types mention it.
    pub fn is_recursive(&self, name: TypeName) -> bool {
        self.definition(name).recursive.get()
    }

    fn mention_name(&self, types: &[Type], name: TypeName) -> bool {
        // A type is newer than its parts, so one older than the name cannot mention it.
        let oldest = self.unwrap(self.definition(name).wrapper());
        let mut pending: Vec<Type> = types.iter().copied().filter(|&ty| ty >= oldest).collect();
        let mut seen = HashSet::new();
        while let Some(ty) = pending.pop() {
            if self.name_of(ty) == Some(name) {
                return true;
            }
            pending.extend(children(self.kind(ty)).filter(|&ty| ty >= oldest && seen.insert(ty)));
        }
        false
    }

    /// Whether `ancestor` is `name` or is above it.
    #[inline]
    pub fn inherits(&self, mut name: TypeName, ancestor: TypeName) -> bool {
        while name != ancestor {
            if name == TypeName::ANY {
                return false;
            }
            name = self.definition(name).parent.get();
        }
        true
    }

    /// Whether `new` only repeats the definition `old`.
    pub fn same_definition(&self, old: TypeName, new: TypeName) -> bool {
        let (a, b) = (self.definition(old), self.definition(new));
        let header = |it: &Definition| (it.name, it.module, it.flavor, it.variables.len());
        if header(a) != header(b) {
            return false;
        }
        let pairs: Vec<_> = b.variables.iter().copied().zip(a.variables.iter().copied()).collect();
        let same = |x: Type, y: Type| self.is_equal(x, self.transplant(y, &pairs, new, old));
        let same_variable = |&(new, old): &(Type, Type)| match (self.kind(old), self.kind(new)) {
            (
                &Kind::Variable { name, lower, upper },
                &Kind::Variable { name: new_name, lower: new_lower, upper: new_upper },
            ) => name == new_name && same(lower, new_lower) && same(upper, new_upper),
            _ => false,
        };
        let supertype = |it: &Definition| it.supertype.get().unwrap_or(Type::ANY);
        let same_fields = match (a.fields(), b.fields()) {
            (Some(x), Some(y)) => {
                (&x.names, &x.constant, x.least) == (&y.names, &y.constant, y.least)
                    && x.types.iter().zip(&y.types).all(|(&x, &y)| same(x, y))
            }
            (x, y) => x.is_none() && y.is_none(),
        };
        same_fields && pairs.iter().all(same_variable) && same(supertype(a), supertype(b))
    }
}
