//! Asks small questions of optimised code: where each optimisation fires, and where it must not.
//! `tests/conformance/optimized/` checks the results.

use std::io::{self, Write};
use std::sync::{Arc, Mutex};

use philia::{Emit, Engine, Stage};

#[derive(Clone, Default)]
struct Printed(Arc<Mutex<Vec<u8>>>);

impl Write for Printed {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A function at one stage, without comments.
struct Listing(String);

impl Listing {
    fn new(stage: Stage, name: &str, source: &str) -> Listing {
        let printed = Printed::default();
        let mut engine = Engine::builder().output(printed.clone()).build();
        engine.emit(Emit::new(stage).only(name));
        engine.run(source).unwrap();
        let text = String::from_utf8(printed.0.lock().unwrap().clone()).unwrap();
        let lines = text.lines().filter(|line| !line.trim_start().starts_with(';'));
        let listing = Listing(lines.flat_map(|line| [line, "\n"]).collect());
        listing.expect("\nend\n", 1);
        listing
    }

    /// The first innermost loop of machine IR, whose blocks are listed in order.
    fn first_loop(&self) -> Listing {
        let back_edge = self.0.match_indices("jump ").find_map(|(at, _)| {
            let target = &self.0[at + 5..][..self.0[at + 5..].find('(')? + 1];
            Some(self.0[..at].find(&format!("\n{target}"))?..at)
        });
        Listing(self.0[back_edge.expect("there is a loop")].to_owned())
    }

    #[track_caller]
    fn expect(&self, text: &str, count: usize) -> &Listing {
        assert_eq!(self.0.matches(text).count(), count, "`{text}` in\n{}", self.0);
        self
    }

    #[track_caller]
    fn has(&self, text: &str) -> &Listing {
        assert!(self.0.contains(text), "no `{text}` in\n{}", self.0);
        self
    }
}

fn optimized(source: &str) -> Listing {
    Listing::new(Stage::Optimized, "f", source)
}

fn machine(source: &str) -> Listing {
    Listing::new(Stage::Machine, "f", source)
}

#[test]
fn a_sum_over_a_range_is_one_bare_loop() {
    let source = "function f(n); s = 0; for i in 1:n; s += i * i; end; s; end; f(3)";
    let code = optimized(source);
    for absent in ["call(", "invoke(", "native(", "new(", "tuple(", "Union", "Tuple", "Nothing"] {
        code.expect(absent, 0);
    }
    // One loop, since its body stands once.
    code.expect("mul_int", 1).expect("add_int", 2);
    machine(source).expect("allocate", 0).first_loop().expect("mul", 1).expect("branch", 1);
}

#[test]
fn an_object_that_stays_in_its_function_is_never_made() {
    let point = "mutable struct P; x::Int; end; @noinline keep(p) = nothing\n";
    let summing = "function f(n); p = P(0); for i in 1:n; p.x += i; end";
    optimized(&format!("{point}{summing}; p.x; end; f(3)")).expect("new(", 0);
    optimized(&format!("{point}{summing}; p; end; f(3)")).expect("new(", 1);
    optimized(&format!("{point}{summing}; keep(p); p.x; end; f(3)")).expect("new(", 1);
}

#[test]
fn a_captured_variable_is_typed_unless_a_closure_assigns_it() {
    let reading = "function f(n); x = 1; g = () -> x + 1; for i in 1:n; x = g(); end; x; end";
    optimized(&format!("{reading}; f(3)")).expect("call(", 0).expect("new(", 0);
    optimized("function f(); x = 1; g = () -> (x = 0.5); g(); x + 1; end; f()").has("call(");
}

#[test]
fn top_level_loops_are_typed_unless_a_function_assigns_their_globals() {
    let top_level = |source| Listing::new(Stage::Optimized, "top-level scope", source);
    top_level("s = 0; for i in 1:10; global s += i; end").expect("call(", 0);
    top_level("s = 0; g() = global s = 0.5; for i in 1:10; global s += i; end").has("call(");
}

#[test]
fn a_counted_loop_has_no_bounds_check_and_no_poll() {
    for (body, arguments) in [
        ("for i in 1:n; s += a[i]; end", "[1.0], 1"),
        ("i = n; while i >= 1; s += a[i]; i -= 1; end", "[1.0], 1"),
        ("for i in 1:n; s += a[n - i + 1]; end", "[1.0], 1"),
        ("for i in 1:n; s += a[i, n]; end", "ones(1, 1), 1"),
        ("for i in 1:n; s += a[n][i]; end", "[[1.0]], 1"),
        ("for x in a; s += x; end", "[1.0], 1"),
    ] {
        let source = format!("function f(a, n); s = 0.0; {body}; s; end; f({arguments})");
        machine(&source).first_loop().expect("trap", 0).expect("poll", 0).expect("load", 1);
    }
}

#[test]
fn a_check_stays_where_the_index_or_the_length_is_not_known() {
    for body in ["s += a[b[i]]", "s += a[i]; pop!(a)", "s += a[i * i]"] {
        let source = format!("function f(a, b, n); s = 0; for i in 1:n; {body}; end; s; end");
        machine(&format!("{source}; f([1], [1], 1)")).first_loop().has("trap");
    }
}

#[test]
fn a_loop_that_no_array_bounds_keeps_its_poll() {
    machine("function f(a, n); for i in 1:n; a[1] = 3a[1] + i; end; end; f([1], 1)")
        .first_loop()
        .expect("poll", 1);
}

#[test]
fn a_load_is_repeated_only_after_a_store_that_may_reach_it() {
    let loads = |stored: &str, arguments: &str| {
        let types = "mutable struct P; x::Float64; y::Float64; end\n";
        machine(&format!("{types}f(p, q) = (a = p.x; {stored} = 1.0; a + p.x); f({arguments})"))
    };
    loads("q.y", "P(0, 0), P(0, 0)").expect("load.f64", 1);
    loads("q[1]", "P(0, 0), [0.0]").expect("load.f64", 1);
    loads("q.x", "P(0, 0), P(0, 0)").expect("load.f64", 2);
}

#[test]
fn a_load_stays_below_the_test_of_its_type() {
    let body = "s = 0; for i in 1:n; if x isa Vector{Int}; s += length(x); end; end; s";
    machine(&format!("function f(r, n); x = r[1]; {body}; end; f(Any[nothing], 3)"))
        .first_loop()
        .expect("load.i64", 1);
}

#[test]
fn a_short_fork_becomes_a_selection_unless_it_may_fail() {
    machine("f(a, b) = 3(a < b ? a + 1 : b - a); f(1, 2)").expect("branch", 0);
    machine("f(a, b) = 3(a < b ? a ÷ b : b); f(1, 2)").has("branch");
}

#[test]
fn a_short_vector_is_allocated_in_line() {
    machine("f() = Vector{Int}(undef, 3); f()").expect("allocate", 2).expect("native", 0);
}

#[track_caller]
fn kernels(body: &str, count: usize) {
    let source = format!("function f(a, b, n); s = 0.0; k = 0; {body}; s, k; end");
    machine(&format!("{source}; f(ones(3), [1, 2, 3], 2)")).expect("kernel.", count);
}

#[test]
fn loops_over_elements_are_vectorised() {
    kernels("for i in eachindex(a); a[i] = 2a[i] + b[i]; end", 1);
    kernels("for i in eachindex(a); a[i] = a[i] < 0 ? s : abs(a[i]) / 3; end", 1);
    kernels("for x in b; k += x; end", 1);
    kernels("for i in 1:n; k = max(k, b[i]); end", 1);
    kernels("@simd for i in 1:n; k += i * i; end", 1);
    kernels("for i in 1:n; k += i * i; end", 0);
}

#[test]
fn a_float_sum_is_vectorised_only_where_it_is_marked() {
    kernels("for x in a; s += x; end", 0);
    kernels("@simd for x in a; s += x; end", 1);
    kernels("@fastmath for x in a; s += x; end", 1);
    kernels("@simd for i in 1:n; for x in a; s += x; end; end", 0);
}

#[test]
fn a_loop_whose_iterations_depend_on_one_another_is_not_vectorised() {
    kernels("for i in 2:length(a); a[i] += a[i-1]; end", 0);
    kernels("for i in eachindex(b); k += b[i]; b[i] = k; end", 0);
    kernels("for x in b; k = 3k + x; end", 0);
    kernels("for x in b; x < 0 && break; k += x; end", 0);
}

#[test]
fn the_root_of_what_cannot_be_negative_is_not_checked() {
    machine("f(x, y) = sqrt(x^2 + 2abs(y) + 1); f(1.0, 2.0)").expect("branch", 0);
    machine("f(x, y) = sqrt(x^2 + -2abs(y)); f(3.0, 2.0)").expect("branch", 1);
    machine("f(x, y) = sqrt(x * y); f(1.0, 2.0)").expect("branch", 1);
}

#[test]
fn a_remainder_that_is_only_tested_for_zero_is_a_mask() {
    machine("f(x) = x % 8 == 0; f(1)").expect("and", 1).expect("shr", 0);
    machine("f(x) = x % 8 == 1; f(1)").has("ashr");
    machine("f(x) = (r = x % 8; r == 0 ? 8 : r); f(1)").has("ashr");
}
