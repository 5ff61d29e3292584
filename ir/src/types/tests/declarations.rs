//! Declaring and applying types, and what their values hold.

use super::reader::Reader;
use crate::constant::{Const, Module};
use crate::types::{Flavor, Store, Type, TypeError, TypeName};

#[test]
fn builtin_ids_name_their_types() {
    let store = Store::new();
    for (name, ty) in store.builtin_names() {
        assert_eq!(store.display(ty), store.symbol_text(name));
    }
    assert_eq!(store.display(Type::KWCALL), "typeof(kwcall)");
    assert_eq!(store.display(Type::EMPTY_TUPLE), "Tuple{}");
    assert_eq!(store.definition(TypeName::NAMED_TUPLE).wrapper(), Type::NAMED_TUPLE);
}

#[test]
fn field_types_are_instantiated() {
    let mut reader = Reader::new();
    reader.declare(Flavor::Struct, "Grows{T}; next::Union{Nothing,Grows{Tuple{T}}}");
    reader.declare(Flavor::Struct, "Swap{A,B}; other::Swap{B}");
    for (source, expected) in [
        ("Two{Int,String}", Some("Int64; String")),
        ("Two{Int}", Some("Int64; Any")),
        ("View{Int}", Some("AbstractVector{Int64}")),
        ("Dual", Some("Real")),
        ("Grows{Int}", Some("Union{Nothing, Grows{Tuple{Int64}}}")),
        ("Swap{Int,Char}", Some("Swap{Char}")),
        ("NamedTuple{(:a,:b),Tuple{Int,Any}}", Some("Int64; Any")),
        ("NamedTuple{(:a,)}", Some("Any")),
        ("Tuple{T,Vector{T}} where T<:Real", Some("Real; Vector{T} where T<:Real")),
        ("Tuple{Vararg{Int}}", None),
        ("Holder{Int}", None),
    ] {
        let (ty, store) = (reader.read(source), &reader.store);
        let texts = store.field_types(ty).map(|types| types.iter().map(|&it| store.display(it)));
        assert_eq!(texts.map(|it| it.collect::<Vec<_>>().join("; ")).as_deref(), expected);
        assert_eq!(store.field_count(ty), store.field_types(ty).map(<[Type]>::len), "{source}");
    }
}

#[test]
fn concrete_bits_and_singleton_types() {
    let mut reader = Reader::new();
    for (source, concrete, bits, singleton) in [
        ("Int", true, true, None),
        ("Nothing", true, true, Some("nothing")),
        ("Tuple{Nothing,Tag{1}}", true, true, Some("(nothing, Tag{1}())")),
        ("Two{Nothing,Tuple{}}", true, true, Some("Two{Nothing, Tuple{}}(nothing, ())")),
        ("NamedTuple{(:a,),Tuple{Nothing}}", true, true, Some("(a = nothing,)")),
        ("Two{Int,Real}", true, false, None),
        ("Cell{Nothing}", true, false, None),
        ("Type{Int}", false, false, Some("Int64")),
        ("Tuple{Real}", false, false, None),
        ("Tag", false, false, None),
    ] {
        let (ty, store) = (reader.read(source), &reader.store);
        let value = store.singleton(ty).map(|value| store.display_const(value));
        let found = (store.is_concrete(ty), store.is_bits(ty), value.as_deref());
        assert_eq!(found, (concrete, bits, singleton), "{source}");
    }
}

#[test]
fn wrong_applications_are_refused() {
    let mut reader = Reader::new();
    for (source, expected) in [
        ("Dual{String}", "Dual expects T<:Real"),
        ("View{Char,Span}", "View expects V<:"),
        ("Int{1}", "Type{...} expression expects UnionAll"),
        ("Union{1}", "Union expects Type"),
        ("Tuple{Vararg{Int},Int}", "Tuple expects Type"),
        ("Tag{Vararg{Int}}", "Type expects Type"),
        ("NTuple{:a}", "Vararg expects Int64"),
        ("NTuple{-1,Int}", "Vararg length is negative: -1"),
        ("Vector{1,2}", "too many parameters for type Array"),
        ("Tuple{Union{}}", "Tuple field type cannot be Union{}"),
        ("NamedTuple{(:a,:a)}", "duplicate field name in NamedTuple: \"a\" is not unique"),
        ("NamedTuple{(:a,),Tuple{}}", "NamedTuple names and field types must have matching"),
    ] {
        let text = match reader.try_read(source) {
            Err(TypeError::Message(text)) => text,
            Err(TypeError::Mismatch { context, expected, .. }) => {
                format!("{context} expects {}", reader.store.display(expected))
            }
            other => panic!("{source} gives {other:?}"),
        };
        assert!(text.starts_with(expected), "{source}: {text}");
    }
    assert!(reader.store.parameter(reader.store.string(b"text")).is_err());
    assert!(reader.store.parameter(Const::float(1.5)).is_ok());
}

#[test]
fn only_abstract_types_have_subtypes() {
    let mut reader = Reader::new();
    let name = reader.store.declare(reader.store.symbol("A"), Module::MAIN, Flavor::Abstract, &[]);
    let itself = reader.store.definition(name).wrapper();
    let others = ["Int", "Tuple{Int}", "Holder", "Type{Int}", "Union{Real,Nothing}"];
    for supertype in others.map(|source| reader.read(source)).into_iter().chain([itself]) {
        assert!(reader.store.set_supertype(name, supertype).is_err());
    }
    let (tuple, wider) = (reader.store.tuple(&[itself]), reader.read("Tuple{Real}"));
    assert!(!reader.store.is_subtype(tuple, wider));
    assert_eq!(reader.store.set_supertype(name, Type::REAL), Ok(()));
    assert!(reader.store.is_subtype(tuple, wider));
}

#[test]
fn a_repeated_definition_is_recognised() {
    let mut reader = Reader::new();
    let text = "Node{T<:Real} <: Holder{T}; next::Union{Nothing,Node{T}}; all::Vector{Node}";
    let first = reader.declare(Flavor::Mutable, text);
    assert!(reader.store.is_recursive(first));
    for (flavor, text, same) in [
        (Flavor::Mutable, text.to_owned(), true),
        (Flavor::Struct, text.to_owned(), false),
        (Flavor::Mutable, text.replace("Real", "Number"), false),
        (Flavor::Mutable, text.replace("Holder{T}", "Any"), false),
        (Flavor::Mutable, text.replace("Node{T}", "Node{Int}"), false),
    ] {
        let again = reader.declare(flavor, &text);
        assert_eq!(reader.store.same_definition(first, again), same, "{text}");
    }
}
