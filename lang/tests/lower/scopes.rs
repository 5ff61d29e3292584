//! Which assignments reach a global.

use philia_ir::Op;
use philia_lang::{Mode, TopLevel, classify, parse};

use crate::{lowering, try_lowering};

#[test]
fn an_assignment_is_global_only_where_julia_says() {
    for (source, globals) in [
        ("x = 1", "x"),
        ("if c; x = 1 end", "x"),
        ("let; x = 1 end", ""),
        ("let a = (x = 1), b = (y = 2) end", "x"),
        ("for i in (x = 1); y = 2 end", "x"),
        ("while (x = g()); y = 2 end", "x"),
        ("try x = 1 finally y = 2 end", ""),
        ("for i in c; global x += 1 end", "x"),
        ("function f(); global x; g() = (x = 1) end", "x"),
        ("function f(); x = 1; for i in c; global x = 2 end end", "x"),
        ("f() = (existing = 1)", ""),
        ("[x = i for i in c]", ""),
        ("begin local x = 1; y = x end", "y"),
        ("@time x = 1", "x"),
    ] {
        assert_eq!(lowering(source).names(Op::SetGlobal), globals, "{source}");
    }
}

#[test]
fn a_soft_scope_warns_in_a_file_and_assigns_in_the_repl() {
    let effect = |source, mode| {
        let outcome = try_lowering(source, mode).unwrap();
        (outcome.count(Op::SetGlobal), outcome.lowered.warnings.len())
    };
    let ambiguous = "for i in c; for j in c; existing = 1 end end";
    assert_eq!(effect(ambiguous, Mode::Script), (0, 1));
    assert_eq!(effect(ambiguous, Mode::Repl), (1, 0));
    assert_eq!(effect("if c; x = 0; for i in c; x = 1 end end", Mode::Script), (1, 1));
    for plain in ["let; for i in c; existing = 1 end end", "for existing in c end"] {
        assert_eq!(effect(plain, Mode::Script), (0, 0));
        assert_eq!(effect(plain, Mode::Repl), (0, 0));
    }
}

#[test]
fn a_type_declared_in_an_inner_scope_holds_for_the_outer_variable() {
    let outcome = lowering("function f(); x = 1; let; x::Int = 2 end; x::Real += 1 end");
    assert_eq!(outcome.count(Op::Isa), 3);
}

#[test]
fn only_a_definition_calls_a_definition_native() {
    assert_eq!(lowering("x = 1").count(Op::Native), 0);
    assert_eq!(lowering("for i in c; global x; x = i end").count(Op::Native), 0);
    assert_eq!(lowering("x::Int = 1").names(Op::Native), "declare_typed_global x");
    assert_eq!(lowering("const a, b = 1, 2").names(Op::Native), "declare_const a declare_const b");
}

#[test]
fn a_block_is_a_sequence_unless_it_shares_a_local() {
    let is_sequence =
        |source| matches!(classify(&parse(source).statements[0]), TopLevel::Sequence(_));
    assert!(is_sequence("begin a = 1; b = 2 end"));
    assert!(is_sequence("begin let; local a end end"));
    assert!(!is_sequence("begin local a = 1; a end"));
    let module = parse("\"Text.\"\nmodule M\nend");
    assert!(
        matches!(classify(&module.statements[0]), TopLevel::Module { name, .. } if name == "M")
    );
}

#[test]
fn a_macro_does_not_see_the_programs_variables() {
    let outcome = lowering("f(measurement, string, start) = @elapsed @assert start start");
    assert_eq!(outcome.names(Op::GetGlobal), "AssertionError string measurement getproperty");
}

#[test]
fn only_the_library_names_opcodes() {
    let source = "f(a) = Ops.egal(a, nothing)";
    let library = try_lowering(source, Mode::Library).unwrap();
    assert_eq!((library.count(Op::Egal), library.count(Op::GetGlobal)), (1, 0));
    assert_eq!(lowering(source).count(Op::Egal), 0);
}
