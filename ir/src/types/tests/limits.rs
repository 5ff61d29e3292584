//! Types that are too deep, too wide or circular get an answer or an error.

use super::reader::Reader;
use crate::types::{Flavor, MAX_DEPTH, Store, Type, TypeError};

/// Applies `head` to `copies` of the last result until that is refused.
fn deepest(store: &Store, head: Type, copies: usize, mut ty: Type) -> Type {
    loop {
        match store.apply(head, &vec![ty; copies]) {
            Ok(deeper) => ty = deeper,
            Err(error) => {
                assert_eq!(error, TypeError::TooLarge);
                return ty;
            }
        }
    }
}

#[test]
fn the_deepest_types_are_handled() {
    let store = Store::new();
    let nest = |ty| deepest(&store, Type::TUPLE, 1, ty);
    let (narrow, wide, other) = (nest(Type::INT64), nest(Type::REAL), nest(Type::CHAR));
    assert_eq!(store.depth(narrow), MAX_DEPTH);
    assert!(store.is_subtype(narrow, wide) && store.is_bits(narrow));
    assert_eq!(store.intersect(wide, nest(Type::ABSTRACT_CHAR)), Type::BOTTOM);
    assert_eq!(store.typejoin(narrow, other), nest(Type::ANY));
    assert_eq!(store.display(narrow).matches("Tuple").count(), MAX_DEPTH as usize - 1);
}

#[test]
fn shared_parts_do_not_take_exponential_time() {
    let store = Store::new();
    let double = |ty| deepest(&store, Type::TUPLE, 2, ty);
    let (narrow, wide, other) = (double(Type::INT64), double(Type::REAL), double(Type::CHAR));
    assert!(store.is_subtype(narrow, wide));
    assert!(!store.is_subtype(wide, store.union(&[narrow, other])));
    assert_eq!(store.typejoin(narrow, other), double(Type::ANY));
    assert!(store.display(narrow).contains('…'));
    let variable = store.variable(store.symbol("T"), Type::BOTTOM, Type::ANY);
    assert!(store.depth(double(variable)) < MAX_DEPTH);
}

#[test]
fn many_unions_are_not_enumerated() {
    let mut reader = Reader::new();
    let unions = reader.read("NTuple{200,Union{Int,Nothing}}");
    for (source, expected) in
        [("NTuple{N,Union{Real,Nothing}} where N", true), ("NTuple{N,Int} where N", false)]
    {
        let other = reader.read(source);
        assert_eq!(reader.store.is_subtype(unions, other), expected);
    }
    assert_eq!(reader.try_read("NTuple{100000000000,Int}"), Err(TypeError::TooLarge));
}

#[test]
fn a_proof_that_never_ends_fails() {
    let mut reader = Reader::new();
    reader.declare(Flavor::Struct, "C{T} <: Holder{Holder{>:C{C{T}}}}");
    let (a, b) = (reader.read("C{Int}"), reader.read("Holder{>:C{Int}}"));
    assert!(!reader.store.is_subtype(a, b));
}
