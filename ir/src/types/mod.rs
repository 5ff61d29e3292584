//! Julia's types: their representation, and the questions that dispatch and inference ask.
//!
//! A [`Store`] owns every type, name and constant of one engine. Types are hash-consed, so a
//! [`Type`] is a number, and a concrete type has exactly one. The store only grows, which lets
//! every method take `&self` and lend out what it holds.

mod apply;
mod build;
mod builtin;
mod canonical;
mod constants;
mod definition;
mod display;
mod fields;
mod intersect;
mod join;
mod literal;
mod query;
mod signature;
mod solver;
mod specificity;
mod store;
mod substitute;
mod subtype;
#[cfg(test)]
mod tests;
mod unify;
mod variance;

pub use builtin::{Class, Primitive};
pub use definition::{Definition, Fields, Flavor};
pub use signature::{Signature, SignatureMatch};
pub use store::Store;

use crate::constant::{Const, Symbol};
use crate::entity::entity;

entity! {
    /// A type, or another thing that may stand between a type's braces.
    Type
}
entity! {
    /// A declared type, apart from its parameters.
    TypeName
}

/// How deeply a type may nest. The algorithms recurse over types, so this bounds their stack:
/// they take less than half a megabyte.
pub const MAX_DEPTH: u32 = 200;

/// The largest `N` of a `Vararg{T,N}`. Such a tuple is stored element by element.
pub const MAX_TUPLE_LENGTH: usize = 1 << 20;

/// The structure of a [`Type`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// `Union{}`
    Bottom,
    /// A declared type with all its parameters.
    Data {
        name: TypeName,
        parameters: Box<[Type]>,
    },
    /// The last element may be a `Vararg`.
    Tuple(Box<[Type]>),
    Vararg {
        element: Type,
        count: Option<Type>,
    },
    /// At least two members, of which none is a union or lies under another.
    Union(Box<[Type]>),
    UnionAll {
        variable: Type,
        body: Type,
    },
    Variable {
        name: Symbol,
        lower: Type,
        upper: Type,
    },
    /// A parameter that is no type.
    Value(Const),
}

/// Why a type cannot be made.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TypeError {
    /// Julia's `TypeError`, with `context` as its `func`. A broken bound expects the variable.
    Mismatch { context: String, expected: Type, got: Const },
    /// Julia's `ErrorException`.
    Message(String),
    /// It would pass [`MAX_DEPTH`], [`MAX_TUPLE_LENGTH`] or the limit on size.
    TooLarge,
}

/// A short list of types.
type Types = smallvec::SmallVec<[Type; 4]>;
