//! `@time`, `methods`, `@which` and `--check` over several files.

use crate::{assert_fails, assert_prints, philia, philia_with};

#[test]
fn time_tells_compiling_and_allocating_apart() {
    let program = "cells(n) = (v = Vector{Any}(undef, n); for i in 1:n; v[i] = Ref(i); end; v)
        idle(x) = 2x
        inside() = @time idle(1)
        @time cells(1)
        @time cells(5000)
        inside()
        println(@allocations(cells(10^6)) - @allocations(cells(10^5)), ' ', @allocated(1))";
    let run = philia(&["-e", program]);
    let [first, second, idle, counts] = run.stdout.lines().collect::<Vec<_>>()[..] else {
        panic!("{run:?}")
    };
    assert!(first.contains(" seconds (") && first.ends_with("% compilation time)"), "{first}");
    assert!(
        second.contains(" seconds (5.00 k allocations: ") && second.ends_with(" KiB)"),
        "{second}"
    );
    assert!(idle.ends_with(" seconds"), "{idle}");
    assert_eq!(counts, "900000 0");
}

#[test]
fn library_methods_are_all_listed_before_any_is_called() {
    let program = "m = @which sqrt(1 + 2im); (m.module, m.sig, m in methods(sqrt), length(methods(sqrt)) > 2)";
    assert_prints(philia(&["-E", program]), "(Base, Tuple{typeof(sqrt), Complex}, true, true)\n");
}

#[test]
fn a_check_follows_includes_and_runs_nothing() {
    let files: &[(&str, &[u8])] = &[
        ("main.jl", b"include(joinpath(@__DIR__, \"part.jl\"))\nprintln(helper())\nexit(3)"),
        ("part.jl", b"helper() = 1\nfalse && include(\"main.jl\")"),
        ("broken.jl", b"include(\"part.jl\")\nhelpr()"),
        ("lacking.jl", b"include(\"nowhere.jl\")"),
        ("chosen.jl", b"include(ARGS[1])\nanything()"),
    ];
    let check = |names: &[&str]| philia_with("includes", files, &[&["--check"], names].concat());
    assert_prints(check(&["main.jl"]), "");
    assert_fails(&check(&["broken.jl", "main.jl"]), 1, "did you mean `helper`?");
    assert_fails(&check(&["lacking.jl"]), 1, "nowhere.jl: No such file");
    assert_fails(&check(&["chosen.jl"]), 0, "names are not checked");
    assert_fails(&check(&[]), 2, "FILE");
}

#[test]
fn programs_that_run_pass_the_check() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/programs");
    let paths =
        std::fs::read_dir(folder).unwrap().map(|it| it.unwrap().path().display().to_string());
    let programs: Vec<_> = paths.filter(|path| path.ends_with(".jl")).collect();
    let arguments: Vec<_> =
        ["--check"].into_iter().chain(programs.iter().map(String::as_str)).collect();
    assert_prints(philia(&arguments), "");
}
