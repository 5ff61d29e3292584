//! Branches, loops, exceptions and unassigned variables.

use philia_ir::{Op, Terminator};

use crate::lowering;

#[test]
fn only_reads_that_may_see_undef_are_checked() {
    for (body, checked) in [
        ("if c; x = 1 else x = 2 end; x", ""),
        ("if c; x = 1 end; x + x", "x"),
        ("if c; x = 1 else return end; x", ""),
        ("local x; for i in c; x = i end; x", "x"),
        ("for i in c; c && (x = 1); x end", "x"),
        ("local x; while true; x = 1; c && break end; x", ""),
        ("x = 0; while c; x += 1 end; x", ""),
        ("local x; try x = g() catch; end; x", "x"),
        ("local x; try x = g() catch; x = 0 end; x", ""),
        ("y = x; x = 1; y", "x"),
    ] {
        let outcome = lowering(&format!("function f(c); {body} end"));
        assert_eq!(outcome.names(Op::CheckDefined), checked, "{body}");
    }
}

#[test]
fn a_for_loop_merges_the_item_and_the_state() {
    let outcome = lowering("function f(c); for x in c; g(x) end end");
    let code = &outcome.lowered.code.nested[0];
    let phis = outcome.statements(Op::Phi);
    assert_eq!(phis.len(), 2);
    for operand in phis.iter().flat_map(|phi| &phi.operands) {
        assert_eq!(code[operand.as_value().unwrap()].op, Op::GetField);
    }
    assert_eq!(outcome.count(Op::Condition), 0);
}

#[test]
fn a_compound_test_makes_no_value() {
    let outcome = lowering("function f(a, b); if a && (b || 1 < a < b); g() end; nothing end");
    assert_eq!((outcome.count(Op::Phi), outcome.count(Op::Condition)), (0, 4));
}

#[test]
fn a_swap_makes_a_tuple_only_if_that_is_used() {
    let tuples = |source| {
        let outcome = lowering(source);
        outcome.lowered.code.nested[0].placed().filter(|each| each.op == Op::Tuple).count()
    };
    assert_eq!(tuples("function f(a, b); if a; a, b = b, a end; a end"), 0);
    assert_eq!(tuples("function f(a, b); a, b = b, a end"), 1);
}

#[test]
fn each_call_in_a_try_ends_its_block() {
    let outcome = lowering("f(g) = try g(g(1)) catch; g(2) end");
    let blocks = &outcome.lowered.code.nested[0].blocks;
    assert_eq!(
        blocks.iter().filter(|b| matches!(b.terminator, Terminator::Catch { .. })).count(),
        2
    );
}

#[test]
fn each_way_out_of_a_handler_restores_the_exception() {
    let source = "f(c) = for x in c; try g() catch; x && break; x && continue; x && return end end";
    assert_eq!(lowering(source).count(Op::RestoreException), 4);
}

#[test]
fn a_finally_block_is_written_once() {
    let mut body = "work()".to_owned();
    for _ in 0..12 {
        body = format!("try c && break; c && return 1; work() finally cleanup(); {body} end");
    }
    let outcome = lowering(&format!("f(c) = while c; {body} end"));
    assert_eq!(outcome.names(Op::GetGlobal).matches("cleanup").count(), 12);
}

#[test]
fn the_right_side_of_an_indexed_assignment_comes_first() {
    assert_eq!(lowering("a()[i()] = v()").names(Op::GetGlobal), "v a i setindex!");
    assert_eq!(lowering("a()[end] = v()").names(Op::GetGlobal), "a v lastindex setindex!");
}

#[test]
fn very_long_functions_lower() {
    const COUNT: usize = 30_000;
    let lines = |line: fn(usize) -> String| (0..COUNT).map(line).collect::<String>();
    let updates = lines(|n| format!("if c; x = {n} end\n"));
    assert_eq!(lowering(&format!("function f(c, x)\n{updates} x end")).count(Op::Phi), COUNT);
    let variables = lines(|n| format!("if c; x{n} = 1 end; x{n}\n"));
    assert_eq!(lowering(&format!("function f(c)\n{variables} end")).count(Op::Phi), COUNT);
    let arms = lines(|n| format!("elseif c; {n}\n"));
    assert_eq!(lowering(&format!("function f(c) if c\n{arms} end end")).count(Op::Phi), 1);
}
