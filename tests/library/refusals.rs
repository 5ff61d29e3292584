//! What Julia has and the library lacks is refused by name, past every `catch`.

use crate::support::{self, Run};

fn attempt(code: &str) -> Run {
    let program = format!("using Random, LinearAlgebra; try {code} catch e; print(typeof(e)) end");
    support::run(support::philia().args(["-e", &program]), "")
}

#[test]
fn what_only_julia_has_is_refused() {
    for (code, named) in [
        ("exp([1.0 0; 0 1])", "`exp(::Matrix{Float64})`"),
        ("Module(:a)", "`Module(::Symbol)`"),
        ("IOBuffer(maxsize=1)", "`IOBuffer(; maxsize)`"),
        ("skipchars(isspace, IOBuffer(); linecomment='#')", "; linecomment)`"),
        ("RandomDevice()", "`RandomDevice`"),
        ("schur([1 0; 0 1])", "`schur`"),
        ("Base.summarysize(1)", "`Base.summarysize`"),
        ("@eval 1", "`@eval`"),
        ("big\"0.1\"", "`BigFloat`"),
        ("match(r\"(?|(a)|(b))\", \"a\")", "regular expression"),
    ] {
        let run = attempt(code);
        assert_eq!((run.status, &*run.stdout), (Some(1), ""), "{code}");
        assert!(run.stderr.contains("unsupported") && run.stderr.contains(named), "{run:#?}");
    }
}

#[test]
fn what_julia_lacks_too_is_an_exception() {
    for (code, thrown) in [
        ("exp([1.0])", "MethodError"),
        ("IOBuffer(colour=1)", "MethodError"),
        ("split(1; limit=2)", "MethodError"),
        ("Regex(\"(\")", "ErrorException"),
        ("schurr", "UndefVarError"),
        ("false && @eval 1", ""),
    ] {
        let run = attempt(code);
        assert_eq!((run.status, &*run.stdout), (Some(0), thrown), "{code}\n{}", run.stderr);
    }
}
