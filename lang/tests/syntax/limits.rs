//! Input that is huge, deep or garbled.

use philia_lang::diagnostic::DiagnosticKind;
use philia_lang::report::render;
use philia_lang::{MAX_DEPTH, MAX_NESTING, parse};

use crate::{TREES, cases};

/// The usual stack of a main thread, less some for whoever calls the parser.
const STACK_BYTES: usize = 7 << 20;

fn on_a_bounded_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(test).unwrap().join().unwrap();
}

fn repeated((before, after): (&str, &str), count: u32) -> String {
    format!("{}x{}", before.repeat(count as usize), after.repeat(count as usize))
}

fn is_refused(source: &str) -> bool {
    parse(source).error.is_some_and(|error| error.kind == DiagnosticKind::Refusal)
}

/// What goes before and after an expression to make a deeper one.
#[rustfmt::skip]
const WRAPPERS: &[(&str, &str)] = &[
    ("(", ")"), ("[", "]"), ("{", "}"), ("f(", ")"), ("a[", "]"), ("[a ", "]"), ("T{", "}"),
    ("\"$(", ")\""), ("-(", ")"), ("!", ""), ("<:", ""), ("$", ""), (":(", ")"), ("@m ", ""),
    ("@m(", ")"), ("a = ", ""), ("a^", ""), ("a && ", ""), ("a => ", ""), ("a -> ", ""),
    ("a ? b : ", ""), ("a ? ", " : b"), ("2(", ")"), ("a::(", ")"), ("a where {", "}"),
    ("begin ", " end"), ("if a; ", " end"), ("if ", " end"), ("for i in a; ", " end"),
    ("let; ", " end"), ("try ", " catch end"), ("function f() ", " end"), ("module M ", " end"),
    ("function f(", ") end"), ("f() do; ", " end"), ("struct S; ", " end"), ("return ", ""),
    ("global ", ""), ("(a for a in ", ")"), ("(", " for a in b)"), ("", " - a"), ("", ".a"),
    ("", "(a)"), ("", "[1]"), ("", "'"), ("", "::T"), ("", " where T"), ("", ":a"), ("", " |> f"),
    ("(", " - a - a - a - a - a - a - a - a)"),
];

#[test]
fn great_depth_is_refused() {
    on_a_bounded_stack(|| {
        for &wrapper in WRAPPERS {
            assert!(is_refused(&repeated(wrapper, 10_000)), "{wrapper:?}");
        }
        assert!(is_refused(&repeated(("(", ")"), 200_000)));
        assert!(is_refused(&repeated(("", "-1"), 200_000)));
        assert!(is_refused(&format!("for {}i in a end", "i in a, ".repeat(10_000))));
        assert!(is_refused(&format!("[a{}b]", ";".repeat(10_000))));
    });
}

#[test]
fn the_limits_can_be_reached() {
    on_a_bounded_stack(|| {
        for (wrapper, limit) in [(("[", "]"), MAX_NESTING), (("", " - a"), MAX_DEPTH)] {
            let deepest = parse(&repeated(wrapper, limit - 1)).into_result().unwrap();
            assert_eq!(deepest.clone()[0].to_string().matches('x').count(), 1);
            assert!(is_refused(&repeated(wrapper, limit)));
        }
        for &wrapper in WRAPPERS {
            assert_eq!(parse(&repeated(wrapper, 200)).error, None, "{wrapper:?}");
        }
    });
}

#[test]
fn long_sequences_stay_flat() {
    const COUNT: usize = 20_000;
    for (open, item, close, children_each) in [
        ("[", "a.b - 1, ", "]", 1),
        ("[", "1 ", "1]", 1),
        ("[", "1 2\n", "]", 1),
        ("f(", "g(x), ", ")", 1),
        ("", "f(x) + ", "1", 1),
        ("", "a < ", "b", 2),
        ("\"", "$(a.b) ", "\"", 2),
        ("begin ", "x = a.b - 1\n", "end", 1),
        ("if a\n", "elseif x == 1\n y\n", "end", 2),
    ] {
        let statement = crate::only_statement(&format!("{open}{}{close}", item.repeat(COUNT)));
        let mut children = 0;
        statement.for_each_child(|_| children += 1);
        assert!(children >= COUNT * children_each, "{item}: {children}");
    }
}

#[test]
fn garbled_input_is_printed_or_reported() {
    let sources: Vec<Vec<char>> =
        cases(TREES).map(|(source, _)| source.chars().collect()).collect();
    let mut seed = 1u64;
    let mut below = |bound: usize| {
        seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (seed >> 33) as usize % bound
    };
    for _ in 0..20_000 {
        let mut source = String::new();
        for _ in 0..=below(4) {
            let characters = &sources[below(sources.len())];
            let start = below(characters.len()) * below(2);
            source.extend(&characters[start..=start + below(characters.len() - start)]);
        }
        let parsed = parse(&source);
        let styled = philia_lang::highlight::styles(&source);
        assert!(styled.iter().all(|(span, _)| source.get(span.range()).is_some()), "{source}");
        assert!(styled.is_sorted_by(|(a, _), (b, _)| a.end <= b.start), "{source}");
        for statement in &parsed.statements {
            assert!(!statement.display_in("f.jl", &source).to_string().is_empty(), "{source}");
        }
        for error in parsed.error.iter().chain(&parsed.later_errors) {
            assert!(render(error, "f.jl", &source, false).contains("f.jl:"), "{source}");
        }
    }
}
