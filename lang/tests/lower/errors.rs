//! Programs that parse and are wrong, or are outside the subset.

use philia_lang::Mode;
use philia_lang::diagnostic::DiagnosticKind;

use crate::try_lowering;

fn check(kind: DiagnosticKind, cases: &[(&str, &str)]) {
    for (source, words) in cases {
        let Err(error) = try_lowering(source, Mode::Script) else { panic!("{source} lowers") };
        assert!(error.kind == kind && error.message.contains(words), "{source}: {error}");
    }
}

#[test]
fn meaningless_programs_are_syntax_errors() {
    check(
        DiagnosticKind::Syntax,
        &[
            ("1 = 2", "invalid assignment location"),
            ("a..., b... = c", "invalid assignment location"),
            ("x = _", "write-only"),
            ("f() = break", "outside loop"),
            ("for i in c; () -> continue end", "outside loop"),
            ("f(x, x) = 1", "not unique"),
            ("f(a = 1, b) = 1", "must occur at end"),
            ("f(a..., b) = 1", "non-final"),
            ("f(1) = 1", "not a valid function argument"),
            ("f(x) = (local x = 1)", "conflicts with an argument"),
            ("f(::T) where {T} = (T = 1)", "conflicts with a static parameter"),
            ("f() = (const x = 1)", "`const` declaration on local"),
            ("let x = 1; global x end", "local"),
            ("f() = (local x; global x)", "both local and global"),
            ("f() = (x::Int = 1; x::Int = 2)", "multiple type declarations"),
            ("f() = for outer i in c end", "no outer local"),
            ("f(T) = (x::T) -> x", "cannot be used in closure declaration"),
            ("f() = (Base.g() = 1)", "top level"),
            ("function f(); struct A end end", "not at top level"),
            ("struct A; x; x end", "duplicate field"),
            ("struct A; x; A() = new(1, 2) end", "too many arguments"),
            ("f(k = 1, k = 2)", "repeated"),
            ("[return 1 for x in c]", "comprehension"),
            ("@assert", "`@assert`"),
        ],
    );
}

#[test]
fn a_refusal_names_the_feature() {
    check(
        DiagnosticKind::Refusal,
        &[
            ("macro m() end", "macro"),
            ("f() = @async g()", "@async"),
            ("@generated f(x) = x", "@generated"),
            ("f() = ccall(:g, Int, ())", "ccall"),
            ("x = :(a + b)", "quot"),
            ("primitive type P 8 end", "primitive type"),
            ("170141183460469231731687303715884105727", "Int128"),
        ],
    );
}
