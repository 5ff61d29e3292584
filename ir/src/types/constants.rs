//! Interned symbols, strings, aggregates and modules, and the types of constants.

use std::cell::{Cell, RefCell};
use std::hash::{BuildHasher, Hash};

use elsa::FrozenVec;
use hashbrown::{DefaultHashBuilder, HashTable};

use super::{Kind, Store, Type};
use crate::constant::{Aggregate, Const, Module, Symbol, Text};

/// Numbers distinct values in the order that they arrive, and never moves one.
struct Interner<T: ?Sized> {
    values: FrozenVec<Box<T>>,
    table: RefCell<HashTable<u32>>,
    hasher: DefaultHashBuilder,
    bytes: Cell<usize>,
}

/// What the tables take for a value, beyond the value itself.
const BYTES_PER_ENTRY: usize = 128;

impl<T: ?Sized> Default for Interner<T> {
    fn default() -> Self {
        Interner {
            values: FrozenVec::new(),
            table: RefCell::default(),
            hasher: Default::default(),
            bytes: Cell::new(0),
        }
    }
}

impl<T: ?Sized + Hash + Eq> Interner<T> {
    fn intern(&self, value: &T, own: impl FnOnce() -> Box<T>) -> u32 {
        let mut table = self.table.borrow_mut();
        let slot = table.entry(
            self.hasher.hash_one(value),
            |&index| self.get(index) == value,
            |&index| self.hasher.hash_one(self.get(index)),
        );
        let add = || {
            self.values.push(own());
            self.bytes.set(self.bytes.get() + BYTES_PER_ENTRY + size_of_val(value));
            self.values.len() as u32 - 1
        };
        *slot.or_insert_with(add).get()
    }

    fn get(&self, index: u32) -> &T {
        &self.values[index as usize]
    }
}

#[derive(Default)]
pub(super) struct Constants {
    symbols: Interner<str>,
    strings: Interner<[u8]>,
    /// Each is its type followed by its fields.
    aggregates: Interner<[Const]>,
    /// Each module's name and parent.
    modules: RefCell<Vec<(Symbol, Module)>>,
    packages: RefCell<Vec<Module>>,
}

impl Constants {
    pub(super) fn weight(&self) -> usize {
        self.symbols.bytes.get() + self.strings.bytes.get() + self.aggregates.bytes.get()
    }
}

impl Store {
    pub fn symbol(&self, text: &str) -> Symbol {
        Symbol(self.constants.symbols.intern(text, || text.into()))
    }

    pub fn symbol_text(&self, symbol: Symbol) -> &str {
        self.constants.symbols.get(symbol.0)
    }

    pub fn string(&self, bytes: &[u8]) -> Const {
        Const::String(Text(self.constants.strings.intern(bytes, || bytes.into())))
    }

    pub fn string_bytes(&self, text: Text) -> &[u8] {
        self.constants.strings.get(text.0)
    }

    /// The tuple or immutable struct of type `ty` with these fields.
    pub fn aggregate(&self, ty: Type, fields: &[Const]) -> Const {
        if fields.is_empty() {
            return Const::Singleton(ty);
        }
        let mut parts = smallvec::SmallVec::<[Const; 8]>::new();
        parts.push(Const::Type(ty));
        parts.extend_from_slice(fields);
        Const::Aggregate(Aggregate(self.constants.aggregates.intern(&parts, || parts[..].into())))
    }

    pub fn aggregate_parts(&self, aggregate: Aggregate) -> (Type, &[Const]) {
        match self.constants.aggregates.get(aggregate.0) {
            [Const::Type(ty), fields @ ..] => (*ty, fields),
            _ => unreachable!("an aggregate starts with its type"),
        }
    }

    /// Julia's `typeof`. An `Instance`, which is no value, has `Any`.
    pub fn type_of(&self, constant: Const) -> Type {
        match constant {
            Const::Bits(ty, _) | Const::Singleton(ty) | Const::Object(ty, _) => ty,
            Const::Symbol(_) => Type::SYMBOL,
            Const::String(_) => Type::STRING,
            Const::Module(_) => Type::MODULE,
            Const::Aggregate(aggregate) => self.aggregate_parts(aggregate).0,
            Const::Instance(_) => Type::ANY,
            Const::Type(ty) => match self.kind(ty) {
                Kind::Bottom => Type::TYPEOF_BOTTOM,
                Kind::Data { .. } | Kind::Tuple(_) => Type::DATA_TYPE,
                Kind::Vararg { .. } => Type::TYPEOF_VARARG,
                Kind::Union(_) => Type::UNION,
                Kind::UnionAll { .. } => Type::UNION_ALL,
                Kind::Variable { .. } => Type::TYPE_VAR,
                Kind::Value(value) => self.type_of(*value),
            },
        }
    }

    /// The type that a call is dispatched on: `Type{X}` for a type `X` without free variables.
    pub fn dispatch_type_of(&self, constant: Const) -> Type {
        match constant {
            Const::Type(ty) if self.is_type(ty) && !self.has_free_variables(ty) => {
                self.type_type(ty)
            }
            _ => self.type_of(constant),
        }
    }

    pub fn new_module(&self, name: Symbol, parent: Module) -> Module {
        let mut modules = self.constants.modules.borrow_mut();
        modules.push((name, parent));
        Module::from_index(modules.len() - 1)
    }

    /// Lets a module be named by itself, as a package is, though it lies in another.
    #[doc(hidden)]
    pub fn make_package(&self, module: Module) {
        self.constants.packages.borrow_mut().push(module);
    }

    /// The module that is named before this one, as a program sees it.
    #[doc(hidden)]
    pub fn named_parent(&self, module: Module) -> Option<Module> {
        let is_root = module <= Module::CORE || self.constants.packages.borrow().contains(&module);
        (!is_root).then(|| self.module_parent(module))
    }

    pub(crate) fn has_module(&self, module: Module) -> bool {
        module.index() < self.constants.modules.borrow().len()
    }

    pub(crate) fn has_symbol(&self, symbol: Symbol) -> bool {
        symbol.index() < self.constants.symbols.values.len()
    }

    /// Whether the store has what the constant refers to directly.
    pub(crate) fn has_constant(&self, constant: Const) -> bool {
        match constant {
            Const::Bits(ty, _) | Const::Singleton(ty) | Const::Object(ty, _) | Const::Type(ty) => {
                self.has_type(ty)
            }
            Const::Symbol(symbol) => self.has_symbol(symbol),
            Const::String(text) => text.index() < self.constants.strings.values.len(),
            Const::Module(module) => self.has_module(module),
            Const::Aggregate(aggregate) => {
                aggregate.index() < self.constants.aggregates.values.len()
                    && self.has_type(self.aggregate_parts(aggregate).0)
            }
            Const::Instance(_) => false,
        }
    }

    pub fn module_name(&self, module: Module) -> Symbol {
        self.constants.modules.borrow()[module.index()].0
    }

    pub fn module_parent(&self, module: Module) -> Module {
        self.constants.modules.borrow()[module.index()].1
    }
}
