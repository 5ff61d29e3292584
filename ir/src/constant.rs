//! Values that are known at compile time.

use crate::entity::entity;
use crate::types::Type;

entity! {
    /// An interned name.
    Symbol
}
entity! {
    /// The interned bytes of a string constant.
    Text
}
entity! {
    /// An interned tuple or immutable struct whose fields are constants.
    Aggregate
}
entity! {
    /// A namespace of globals.
    Module
}
entity! {
    /// A heap object that the runtime keeps alive. Only the runtime can look inside.
    Handle
}
entity! {
    /// A method, inferred for one tuple of argument types in one range of worlds.
    Instance
}

impl Module {
    pub const MAIN: Module = Module(0);
    pub const BASE: Module = Module(1);
    pub const CORE: Module = Module(2);
}

/// A constant. Two are equal exactly when their values are `===`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Const {
    /// A number, `Bool` or `Char`, as its bits extended with zeros.
    Bits(Type, u64),
    /// The only value of an immutable struct without fields, such as `nothing` or a function.
    Singleton(Type),
    Symbol(Symbol),
    String(Text),
    /// A type, a `TypeVar` or a `Vararg`.
    Type(Type),
    Module(Module),
    Aggregate(Aggregate),
    /// Any other object, with its type.
    Object(Type, Handle),
    /// The target of an `invoke`. It is no value of the language.
    Instance(Instance),
}

impl Const {
    pub const NOTHING: Const = Const::Singleton(Type::NOTHING);
    /// What a variable holds before it is assigned. `check_defined` keeps it from programs.
    pub const UNDEF: Const = Const::Singleton(Type::UNDEF);

    pub const fn int(value: i64) -> Const {
        Const::Bits(Type::INT64, value as u64)
    }

    pub const fn bool(value: bool) -> Const {
        Const::Bits(Type::BOOL, value as u64)
    }

    pub const fn float(value: f64) -> Const {
        Const::Bits(Type::FLOAT64, value.to_bits())
    }

    pub fn as_int(self) -> Option<i64> {
        match self {
            Const::Bits(Type::INT64, bits) => Some(bits as i64),
            _ => None,
        }
    }

    pub fn as_bool(self) -> Option<bool> {
        match self {
            Const::Bits(Type::BOOL, bits) => Some(bits != 0),
            _ => None,
        }
    }

    pub fn as_type(self) -> Option<Type> {
        match self {
            Const::Type(ty) => Some(ty),
            _ => None,
        }
    }

    pub fn as_symbol(self) -> Option<Symbol> {
        match self {
            Const::Symbol(symbol) => Some(symbol),
            _ => None,
        }
    }
}
