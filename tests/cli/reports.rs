//! Whole reports, as a user reads them. `UPDATE_EXPECT=1` rewrites the files in `reports/`.
//!
//! A case is `=== title`, a program, a line `---`, and what standard error gets.

use expect_test::expect_file;
use rayon::prelude::*;

use crate::{philia, philia_with};

fn check(file: &str, flags: &[&str]) {
    let expected = expect_file![format!("reports/{file}.txt")];
    let cases = expected.data();
    let cases: Vec<_> = cases.split("=== ").skip(1).collect();
    let run = |(number, case): (usize, &&str)| {
        let (given, _) = case.split_once("\n---\n").expect("a case has a dividing line");
        let (title, program) = given.split_once('\n').expect("a case has a title");
        let folder = format!("{file}{}-{number}", flags.concat());
        let run =
            philia_with(&folder, &[("a.jl", program.as_bytes())], &[flags, &["a.jl"]].concat());
        assert_eq!(run.status, Some(run.stderr.contains("ERROR").into()), "{title}: {run:?}");
        format!("=== {given}\n---\n{}\n", run.stderr)
    };
    expected.assert_eq(&cases.par_iter().enumerate().map(run).collect::<String>());
}

#[test]
fn syntax_errors() {
    check("syntax", &[]);
}

#[test]
fn undefined_names() {
    check("names", &[]);
}

#[test]
fn calls_without_a_method() {
    check("methods", &[]);
}

#[test]
fn other_exceptions() {
    check("exceptions", &[]);
}

#[test]
fn backtraces_are_the_same_however_the_code_runs() {
    for flag in ["-O2", "-O0", "--interpret"] {
        check("backtraces", &[flag]);
    }
}

#[test]
fn problems_found_without_running() {
    check("check", &["--check"]);
}

#[test]
fn endless_recursion_is_summed_up() {
    let report = philia(&["-e", "down(n) = 1 + down(n - 1)\nstart() = down(3)\nstart()"]).stderr;
    let trace: Vec<_> = report.lines().skip_while(|line| *line != "Stacktrace:").collect();
    let ["Stacktrace:", repeated, " [2] start at none:2", " [3] top-level scope at none:3"] =
        trace[..]
    else {
        panic!("{report}")
    };
    let count =
        repeated.strip_prefix(" [1] down at none:1 (").and_then(|it| it.strip_suffix(" times)"));
    assert!(count.unwrap().parse::<u32>().unwrap() > 10_000, "{report}");
    assert!(report.contains("none:1:15"), "{report}");
}

#[test]
fn a_pipe_gets_colour_only_when_it_is_asked_for() {
    let program = "f(x::Int) = x; g() = f(\"a\"); g()";
    assert!(!philia(&["-e", program]).stderr.contains('\x1b'));
    let report = philia(&["--color=yes", "-e", program]).stderr;
    assert!(
        report.starts_with("\x1b[31mERROR:") && report.contains("\x1b[31m    ^^^^^^^^"),
        "{report}"
    );
    assert_eq!(
        philia(&["--color=yes", "-e", "printstyled(1; color=:red)"]).stdout,
        "\x1b[31m1\x1b[39m"
    );
}

#[test]
fn nothing_that_a_program_holds_drives_the_terminal() {
    let program = "var\"\x1b[2J\"(var\"\x07\"::Int) = 1\nvar\"\x1b]\"() = var\"\x1b[2J\"(\"\u{9b}\")\nvar\"\x1b]\"()";
    for source in [program, "error(\"\\e[2J\\r\")"] {
        let report = philia_with("escapes", &[("\x1b.jl", source.as_bytes())], &["\x1b.jl"]).stderr;
        assert!(
            report.contains("␛[2J") && !report.contains(|c: char| c.is_control() && c != '\n'),
            "{report}"
        );
    }
}

#[test]
fn a_huge_message_is_cut() {
    let report = philia(&["-e", "error('<', \"é\"^10^6, '>')"]).stderr;
    assert!(report.starts_with("ERROR: <é") && report.contains("é>\n") && report.len() < 11_000);
}
