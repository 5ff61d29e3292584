//! What the conformance programs cannot show of the library: that they use every listed name, and
//! its limits and costs.

mod programs;
mod refusals;
#[path = "../support/mod.rs"]
mod support;
mod testing;

use std::fs;
use std::path::Path;

/// The code of the programs in `folder` that have an expected output, without comment lines.
fn checked_code(folder: &Path) -> String {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let outputs = paths.filter(|path| path.extension().is_some_and(|it| it == "out"));
    let programs = outputs.filter_map(|path| fs::read_to_string(path.with_extension("jl")).ok());
    let text: String = programs.collect();
    text.lines().filter(|line| !line.trim_start().starts_with('#')).collect::<Vec<_>>().join("\n")
}

/// Whether `code` has `name` other than as a part of a longer identifier.
fn uses(code: &str, name: &str) -> bool {
    let is_letter = |c: char| c.is_alphabetic() || c == '_';
    let continues = |c: char| is_letter(c) || c.is_ascii_digit() || c == '!';
    // `@r_str` is spelled `r"..."`.
    let literal = name.strip_prefix('@').and_then(|it| it.strip_suffix("_str"));
    let spelling = literal.map_or(name.to_owned(), |prefix| format!("{prefix}\""));
    code.match_indices(&spelling).any(|(start, _)| {
        let joins_before = spelling.starts_with(is_letter)
            && code[..start].ends_with(|c| is_letter(c) || c == '@');
        let joins_after = spelling.contains(is_letter)
            && spelling.ends_with(continues)
            && code[start + spelling.len()..].starts_with(continues);
        !joins_before && !joins_after
    })
}

#[test]
fn a_name_is_not_found_within_another() {
    assert!(uses("2sum(x)", "sum") && uses("r\"a\"", "@r_str") && uses("a<=b", "<="));
    assert!(!uses("cumsum(x) + sum!(x) + @sum", "sum") && !uses("var\"a\"", "@r_str"));
}

#[test]
fn every_listed_name_is_exercised() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/conformance");
    let folders = fs::read_dir(root).unwrap().map(|entry| entry.unwrap().path());
    let code: String = folders.filter(|path| path.is_dir()).map(|it| checked_code(&it)).collect();
    let names = include_str!("base_names.txt").lines().filter(|line| !line.starts_with('#'));
    let unused: Vec<_> = names.filter(|name| !uses(&code, name)).collect();
    assert!(unused.is_empty(), "no program uses {}", unused.join(" "));
}

fn run(code: &str) -> support::Run {
    support::run(support::philia().args(["-e", code]), "")
}

#[test]
fn an_array_whose_indices_do_not_start_at_one_is_refused() {
    let definition = "struct Centred <: AbstractVector{Int} end
        Base.size(::Centred) = (3,)
        Base.axes(::Centred) = (-1:1,)
        Base.getindex(::Centred, i::Int) = i
        print(Centred()[-1])";
    for usage in ["sum(Centred())", "Centred() .+ 1", "Centred()[end]", "print(Centred())"] {
        let run = run(&format!("{definition}; try {usage} catch end"));
        assert_eq!((run.status, run.stdout.as_str()), (Some(1), "-1"), "{usage}");
        assert!(run.stderr.contains("indices do not start at 1"), "{}", run.stderr);
    }
}

#[test]
fn a_value_too_deep_to_print_overflows_the_stack() {
    let run = run("deep = foldl((inner, _) -> Any[inner], 1:100_000; init = Any[])
        try repr(deep) catch e print(typeof(e)) end");
    assert_eq!(run.stdout, "StackOverflowError");
}

#[test]
fn a_sort_makes_few_comparisons_whatever_the_order() {
    let run = run("n = 4096
        for v in ([1:n;], [n:-1:1;], [1:n÷2; n÷2:-1:1], fill(1, n), [i * 7919 % n for i in 1:n])
            count = Ref(0)
            sorted = sort(v; lt = (a, b) -> (count[] += 1; a < b))
            print(issorted(sorted) && count[] < 2n * log2(n), ' ')
        end");
    assert_eq!(run.stdout, "true ".repeat(5));
}

#[test]
fn a_broadcast_in_place_allocates_no_array() {
    let run = run("step!(x, v) = @. x += 0.5 * sqrt(v * v + x)
        x, v = ones(100_000), ones(100_000)
        step!(x, v)
        print(@allocated(step!(x, v)) < 8 * length(x))");
    assert_eq!(run.stdout, "true", "{}", run.stderr);
}
