//! The methods that a definition makes.

use philia_ir::{Const, IRCode, Inlining, Op};

use crate::lowering;

fn parameter_counts(thunk: &IRCode) -> Vec<usize> {
    thunk.nested.iter().map(|method| method.parameters.len()).collect()
}

#[test]
fn optional_and_keyword_arguments_add_methods() {
    assert_eq!(parameter_counts(&lowering("f(a, b = 1, c = 2, d...) = a").lowered.code), [5, 2, 3]);
    let lowered = lowering("f(a, b = 1; k = 2, others...) = a").lowered;
    assert_eq!(parameter_counts(&lowered.code), [3, 5, 2, 4]);
    assert_eq!(parameter_counts(&lowered.hidden[0].1), [6]);
}

#[test]
fn a_default_that_needs_an_earlier_one_waits_for_the_next_method() {
    let passed =
        |source| lowering(source).lowered.code.nested[1].placed().last().unwrap().operands.len();
    assert_eq!(passed("f(a = 1, b = 2) = a"), 3);
    assert_eq!(passed("f(a = 1, b = a) = a"), 2);
}

#[test]
fn a_struct_has_default_constructors_only_without_its_own() {
    for (source, count) in [
        ("struct A; x; y end", 1),
        ("struct A; x::Int end", 2),
        ("struct A{T}; x::Vector{T} end", 2),
        ("struct A{T}; x::Int end", 1),
        ("struct A{T,V<:Vector{T}}; x::V end", 2),
        ("struct A; x::Int; A() = new(1) end", 1),
    ] {
        assert_eq!(lowering(source).count(Op::DefineMethod), count, "{source}");
    }
}

#[test]
fn a_struct_records_the_fewest_fields_given_to_new() {
    let outcome = lowering("mutable struct A; x; y::A; A(x) = new(x); A(x, y) = new(x, y) end");
    let set_fields = Const::Symbol(outcome.store.symbol("set_fields")).into();
    let natives = outcome.statements(Op::Native);
    let call = natives.iter().find(|native| native.operands[0] == set_fields).unwrap();
    assert_eq!(call.operands.last(), Some(&Const::int(1).into()));
    assert!(outcome.lowered.code.placed().all(|statement| statement.op != Op::GetGlobal));
}

#[test]
fn annotations_reach_the_body() {
    let marks = |source| {
        let code = &lowering(source).lowered.code.nested[0];
        (code.inlining, code.unspecialized)
    };
    assert_eq!(marks("@inline f(x) = x"), (Inlining::Always, false));
    assert_eq!(marks("function f(x); @noinline; x end"), (Inlining::Never, false));
    assert_eq!(
        marks("Base.@propagate_inbounds f(@nospecialize(x::A = 1)) = x"),
        (Inlining::Always, true)
    );
    assert_eq!(marks("f(x) = @inline g(x)"), (Inlining::ByCost, false));
}

#[test]
fn nested_dots_fuse() {
    let names = lowering("y .= f.(x) .+ g(z .* 2)").names(Op::GetGlobal);
    assert_eq!(names, "y + f x broadcasted g * z broadcasted materialize broadcasted materialize!");
}
