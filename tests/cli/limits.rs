//! Programs and values that are very wide, very deep or impossible. `docs/limits.md` has the rules.

use std::fmt::Display;

use philia_ir::MAX_JOINED;
use philia_ir::program::{MAX_COMPILED_PARAMETERS, MAX_COMPILED_STATEMENTS};

use crate::support::{self, Run};
use crate::{assert_fails, assert_prints, philia};

fn run(source: &str) -> Run {
    support::run(&mut support::philia(), source)
}

/// The pieces for 1 to `count`, each followed by `separator`.
fn each<T: Display>(count: usize, separator: &str, piece: impl Fn(usize) -> T) -> String {
    (1..=count).map(|number| format!("{}{separator}", piece(number))).collect()
}

#[test]
fn a_join_of_many_edges_keeps_each_value() {
    let count = 2 * MAX_JOINED + 1;
    let arms = each(count, "\n", |i| format!("elseif x == {i}; y = {}; {i}.5", 2 * i));
    let guarded = each(count, "\n", |i| format!("y = {i}; 1 ÷ (x - {i})"));
    let exits =
        each(count, "\n", |i| format!("y += 1; x == {i} && (round == 1 ? continue : break)"));
    let source = format!(
        "function arms(x) y = 0; z = if x == 0; 0\n{arms} end; (y, z) end
         function guarded(x) y = 0; try\n{guarded} catch; return y end; -1 end
         function exits(x) y = 0; for round in 1:3\n{exits} end; y end
         print(all(x -> arms(x) === (2x, x + 0.5) && guarded(x) == x && exits(x) == 2x, 1:{count}))
         print((arms(0), arms(-1), guarded(0), exits(0)))"
    );
    assert_prints(run(&source), &format!("true((0, 0), (0, nothing), -1, {})", 3 * count));
}

#[test]
fn long_literals_hold_their_elements() {
    let numbers = each(20_000, ", ", |i| i);
    let vectors = each(1500, ", ", |i| format!("[x, {i}]"));
    let source = format!(
        "numbers() = [{numbers}]; vectors(x) = [{vectors}]
         print(numbers() == 1:20_000, vectors(7) == [[7, i] for i in 1:1500])"
    );
    assert_prints(run(&source), "truetrue");
}

#[test]
fn a_method_past_the_compilers_limits_still_runs() {
    let count = MAX_COMPILED_PARAMETERS + 1;
    let fields = each(count, "\n", |i| format!("a{i}::Float64"));
    // Each line reads `+` and calls it.
    let steps = MAX_COMPILED_STATEMENTS / 2 + 1;
    let source = format!(
        "struct Wide\n{fields} end
         wide(x) = Wide({}).a{count}
         function long(x)\n{} () -> x end
         caller(x) = long(x)() + 1
         print((wide(1), caller(0), map(x -> long(x)(), Any[1, 0.5])))",
        each(count, ", ", |i| format!("x + {i}")),
        "x += 1\n".repeat(steps),
    );
    let (last, next) = (count + 1, steps + 1);
    assert_prints(run(&source), &format!("({last}.0, {next}, Real[{next}, {steps}.5])"));
}

#[test]
fn types_and_calls_that_grow_for_ever_are_stopped() {
    for source in ["f(x) = f([x]); f(1)", "f(x) = f((x, x)); try f(1) catch end"] {
        assert_fails(&run(source), 1, "a type nested more than 200 deep");
    }
    assert_fails(&run("+(zeros(2^21)...)"), 1, "a tuple of more than 1048576 elements");
}

#[test]
fn memory_outside_the_heap_counts_towards_the_limit() {
    for source in [
        "f(x...) = f(x..., 1); f()",
        "for i in 1:10^6; Symbol('a'^1000, i); end",
        "readline(\"/dev/zero\")",
        "read(\"/dev/zero\")",
        "big(3)^(10^9)",
    ] {
        assert_fails(&philia(&["--max-memory", "4M", "-e", source]), 1, "memory limit");
    }
}

#[test]
fn deep_and_cyclic_values_give_a_result_or_an_exception() {
    let source = "
        struct Pairs; left::Any; right::Any; end
        mutable struct Node; next::Union{Node,Nothing}; end
        nest(wrap, depth, x) = (for _ in 1:depth; x = wrap(x); end; x)
        outcome(f) = print(try f() catch e; typeof(e) end, ' ')
        list = nest(Node, 5_000_000, nothing)
        GC.gc()
        outcome(() -> nest(node -> node.next, 4_999_999, list))
        a, b, c = (nest(x -> Pairs(x, x), 100, leaf) for leaf in (1, 1, 2))
        outcome(() -> (a === b, a === c, hash(a) == hash(b)))
        a, b = (nest(x -> Pairs(1, x), 20_000, nothing) for _ in 1:2)
        outcome(() -> (a === b, hash(a) == hash(b)))
        a, b = Any[], Any[]
        push!(a, a); push!(b, b)
        foreach(outcome, (() -> a == b, () -> hash(a), () -> deepcopy(a)))
        ring = Node(nothing)
        ring.next = nest(Node, 99, ring)
        outcome(() -> strip(replace(repr(ring), \"Node(\" => \"\"), ')'))";
    assert_prints(
        run(source),
        "Node(nothing) (true, false, true) (true, true) StackOverflowError StackOverflowError \
         Any[Any[#= circular reference @-1 =#]] #= circular reference @-100 =# ",
    );
}

#[test]
fn every_element_of_a_wide_array_survives_a_collection() {
    let source = "
        kept = [(Ref(i), Ref(-2i)) for i in 1:10_000]
        GC.gc()
        others = [Ref(0) for _ in 1:50_000]
        print(sum(pair -> pair[1][] + pair[2][], kept))";
    assert_prints(run(source), "-50005000");
}

#[test]
fn an_impossible_size_raises_an_exception() {
    let source = "
        for make in (zeros, n -> trues(8n), n -> resize!([1], n), n -> 'a'^n, n -> collect(1:n))
            print(try make(2^50) catch e; e isa OutOfMemoryError end, ' ')
        end
        print(try zeros(2^40, 2^40) catch e; typeof(e) end, ' ', try zeros(-1) catch e; typeof(e) end)";
    assert_prints(run(source), "true true true true true ArgumentError ArgumentError");
}
