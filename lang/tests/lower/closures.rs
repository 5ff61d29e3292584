//! Which captured variables are boxed, and what a closure holds.

use philia_ir::{Const, Op, Operand, Statement};

use crate::lowering;

fn boxes(body: &str) -> usize {
    let outcome = lowering(&format!("function f(c); {body} end"));
    let is_empty = |new: &&&Statement| new.operands.get(1) == Some(&Const::UNDEF.into());
    outcome.statements(Op::New).iter().filter(is_empty).count()
}

#[test]
fn a_variable_that_is_settled_at_its_capture_has_no_box() {
    for body in [
        "() -> c",
        "x = 1; () -> x",
        "x = 1; x += 1; () -> x",
        "if c; c = -c end; () -> c",
        "if c; x = 1 else x = 2 end; () -> () -> x",
        "for i in c; x = 2i; g(() -> x + i) end",
        "x = 0; for i in c; x += i end; [x for i in c]",
        "if c; return () -> c end; c = 2",
        "if c; for i in c; g(() -> c) end else c = 1 end",
        "x = 0; while c; x += 1; c && return () -> x end",
        "g(n) = n < 2 ? n : g(n - 1); g(c)",
        "g(n; k = 1) = map(i -> g(i; k), n); g(c)",
        "c[[end - i for i in c]]",
    ] {
        assert_eq!(boxes(body), 0, "{body}");
    }
}

#[test]
fn a_variable_that_may_change_or_be_missing_has_a_box() {
    for body in [
        "x = 1; () -> x += 1",
        "x = 1; g = () -> x; x = 2",
        "g = () -> x; x = 2",
        "c && (x = 1); () -> x",
        "x = 0; for i in c; x = i; g(() -> x) end",
        "x = 0; while c; g(() -> x) end; x = 1",
        "x = 0; try for i in c; g(); h = () -> x end catch; x = 1 end",
        "x = 0; try return () -> x finally x = 1 end",
        "even(n) = odd(n); odd(n) = even(n); even(c)",
        "g(n) = g(n); h = g; g = 1; h",
    ] {
        assert_eq!(boxes(body), 1, "{body}");
    }
}

#[test]
fn one_object_has_the_captures_and_the_methods_of_all_definitions() {
    let outcome = lowering("function f(a, b); g(x) = a; g(x, y = 1, z = 2) = b; g end");
    let [(_, thunk)] = &outcome.lowered.hidden[..] else { panic!("not one closure") };
    assert_eq!(thunk.nested.len(), 4);
    let [object] = outcome.statements(Op::NewClosure)[..] else { panic!("not one object") };
    assert_eq!(object.operands.len(), 3);
    assert!([1, 2].iter().all(|&number| object.operands.contains(&Operand::Argument(number))));
}

#[test]
fn a_static_parameter_in_a_signature_is_a_parameter_of_the_type() {
    let outcome = lowering("f(a::T) where {T} = (x::T) -> a");
    let code = &outcome.lowered.code.nested[0];
    let object = code.placed().find(|each| each.op == Op::NewClosure).unwrap();
    assert_eq!(code[object.operands[0].as_value().unwrap()].op, Op::ApplyType);
    assert_eq!(object.operands.len(), 2);
}

#[test]
fn a_global_method_captures_through_static_parameters() {
    let outcome = lowering("let n = 0; global next(::T) where {T} = (n += 1) end");
    assert!(outcome.lowered.hidden.is_empty());
    let reads = outcome.statements(Op::StaticParameter);
    assert!(!reads.is_empty() && reads.iter().all(|read| read.operands[0] == Const::int(2).into()));
}
