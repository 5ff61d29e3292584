//! The REPL, at a terminal and through a pipe.

use std::fs;

use crate::terminal::{Terminal, at_home};
use crate::{folder, support};

const CONTROL_C: &str = "\x03";
const CONTROL_D: &str = "\x04";
const CONTROL_R: &str = "\x12";
const UP: &str = "\x1b[A";

fn terminal(name: &str) -> Terminal {
    Terminal::at_prompt(at_home(&folder(name)))
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "{parts:?} in\n{text}");
}

#[test]
fn values_are_shown_and_kept() {
    let mut repl = terminal("values");
    for (typed, shown) in [
        ("6 * 7", "42"),
        ("ans + 1; # quiet", ""),
        ("ans", "43"),
        ("\"a\" * \"b\"", "\"ab\""),
        ("print(\"no line break\")", "no line break"),
        ("[1 20; 300 4]", "2×2 Matrix{Int64}:\n   1  20\n 300   4"),
        ("struct Money; cents::Int; end", ""),
        ("Base.show(io::IO, ::MIME\"text/plain\", m::Money) = print(io, m.cents, '¢')", ""),
        ("Money(5)", "5¢"),
        ("total = 0; for i in 1:4; total += i; end; total", "10"),
        ("isinteractive(), displaysize(stdout)", "(true, (12, 60))"),
    ] {
        assert_eq!(repl.enter(typed), shown, "{typed}");
    }
    let large = repl.enter("zeros(100, 100)");
    assert_has(&large, &["100×100 Matrix{Float64}:", "⋮", "…"]);
    assert!(
        large.lines().count() < 12 && large.lines().all(|it| it.chars().count() <= 60),
        "{large}"
    );
    assert_eq!(repl.end(CONTROL_D), Some(0));
}

#[test]
fn what_is_unfinished_goes_on_in_the_next_line() {
    let mut repl = terminal("blocks");
    let function = "function sign_of(x)\r\tif x < 0\r-1\relse\r1\rend\rend";
    assert_eq!(repl.enter(function), "sign_of (generic function with 1 method)");
    assert_eq!(repl.enter("sign_of(\r-3) +\r10"), "9");
    assert_eq!(repl.enter("\"a\r b\""), "\"a\\n b\"");
    assert_eq!(repl.enter("begin\rs = \"\"\"\r  a\r   b\"\"\"\rs\rend"), "\"a\\n b\"");
    assert_has(&repl.enter("begin\rmistake\rend"), &["REPL[5]:2:1"]);
}

#[test]
fn pasted_code_runs_with_or_without_prompts() {
    let mut repl = terminal("paste");
    assert_eq!(repl.paste("function f(x)\r\n\tx + 1\r\nend\r\n\r\nf(1)\r\n"), "2");
    let transcript = "julia> v = [1, 2]\n2-element Vector{Int64}:\n 1\n 2\n\n\
                      julia> s = \"a\n       b\";\n\nphilia> sum(v), s\n(3, \"a\\nb\")\n";
    assert_eq!(repl.paste(transcript), "2-element Vector{Int64}:\n 1\n 2\n(3, \"a\\nb\")");
    // A terminal that does not mark a paste sends it as keys, faster than they are read.
    repl.press("julia> a = 20;\rb = 3;\ra + b + 100\r");
    repl.until("\n123\r\n");
}

#[test]
fn tab_completes() {
    let home = folder("completion");
    fs::write(home.join("numbers.txt"), "12").unwrap();
    let mut repl = Terminal::at_prompt(at_home(&home));
    repl.enter("measurements = (inner = (weight = 7,),); α₁ = 9;");
    for (typed, shown) in [
        ("uppercasef\t(\"ab\")", "\"Ab\""),
        ("measurem\t.in\t.w\t", "7"),
        ("!isemp\t(1:2)", "true"),
        ("\\alpha\t\\_1\t \\div\t 2 \\le\t 4", "true"),
        ("Base.Iterators.takew\t(<(3), 1:9) |> sum", "3"),
        ("@isdefi\t ans", "true"),
        ("using Stati\t", ""),
        ("media\t([1, 5, 9])", "5.0"),
        ("read(\"numb\t\", String)", "\"12\""),
    ] {
        assert_eq!(repl.enter(typed), shown, "{typed}");
    }
    repl.press("findl\x7f\t");
    repl.until("findfirst");
}

#[test]
fn no_error_ends_the_session() {
    let mut repl = terminal("errors");
    repl.enter("kept = 5; gap(v) = v[2] - v[1];");
    assert_has(&repl.enter("gap([1])"), &["BoundsError", "gap at REPL[1]:1", "v[2] - v[1]"]);
    for (typed, complaint) in [
        ("1 +* 2", "ParseError"),
        ("@async 1", "unsupported"),
        ("endless() = endless() + 1; endless()", "StackOverflowError"),
        ("struct Shy end; Base.show(io::IO, ::Shy) = error(\"not shown\"); Shy()", "not shown"),
    ] {
        assert_has(&repl.enter(typed), &["ERROR: ", complaint]);
    }
    assert_has(&repl.paste(&"(".repeat(2000)), &["nesting is limited"]);
    assert_eq!(repl.enter("kept"), "5");
    assert_eq!(repl.end("exit(4)\r"), Some(4));
}

#[test]
fn compiled_code_sees_what_is_redefined() {
    let mut repl = terminal("redefinition");
    repl.enter("const RATE = 2; struct Box; n::Int; end; step(x) = x + 1;");
    assert_eq!(repl.enter("run() = step(Box(10).n) * RATE; run()"), "22");
    assert_eq!(repl.enter("step(x) = x + 2; run()"), "24");
    assert_eq!(repl.enter("step(x::Int) = x + 3; run()"), "26");
    assert_eq!(repl.enter("const RATE = 10; run()"), "130");
    assert_eq!(repl.enter("old = Box(1); struct Box; n::Float64; end; run()"), "120.0");
    assert_eq!(repl.enter("old.n, old isa Box"), "(1, false)");
}

#[test]
fn control_c_stops_the_code_and_keeps_the_session() {
    let mut repl = terminal("interrupt");
    repl.enter("kept = 5; spin() = (println(\"running\"); while true end);");
    for code in [
        "spin()",
        "println(\"running\"); while true; try kept + 1 catch end end",
        "println(\"running\"); sleep(1000)",
    ] {
        repl.submit(code);
        repl.until("running\r\n");
        repl.press(CONTROL_C);
        assert_has(&repl.until_prompt(), &["ERROR: InterruptException"]);
    }
    repl.press("kept = [0,\r");
    repl.until("[0,\r\n");
    repl.press(CONTROL_C);
    repl.until_prompt();
    assert_eq!(repl.enter("kept"), "5");
}

#[test]
fn a_program_reads_from_the_terminal() {
    let mut repl = terminal("reading");
    repl.submit("println(\"name?\"); reverse(readline())");
    repl.until("name?\r\n");
    repl.press("Ada\r");
    assert_eq!(repl.until_prompt(), "Ada\n\"adA\"");
}

#[test]
fn history_lasts_and_can_be_searched() {
    let home = folder("history");
    let mut repl = Terminal::at_prompt(at_home(&home));
    repl.enter("1000 + 234");
    repl.enter("length(\r\"a\\n\")");
    // The session is killed, and does not end in order.
    drop(repl);
    let written = fs::read_to_string(home.join(".philia_history")).unwrap();
    assert_eq!(written, FIRST_HISTORY);
    let mut repl = Terminal::at_prompt(at_home(&home));
    assert_eq!(repl.enter(UP), "2");
    assert_eq!(repl.enter(&format!("{CONTROL_R}00 +")), "1234");
}

/// A history file of version 0.1, which every later version must read.
const FIRST_HISTORY: &str = "#V2\n1000 + 234\nlength(\\n        \"a\\\\n\")\n";

#[test]
fn the_first_history_format_opens() {
    let home = folder("old history");
    fs::write(home.join("entries"), FIRST_HISTORY).unwrap();
    let mut command = at_home(&home);
    command.env("PHILIA_HISTORY", "entries");
    assert_eq!(Terminal::at_prompt(command).enter(UP), "2");
}

#[test]
fn a_history_that_cannot_be_read_is_left_alone() {
    let home = folder("bad history");
    fs::write(home.join(".philia_history"), b"#V2\n\xff\n").unwrap();
    let mut repl = Terminal::start(at_home(&home));
    assert_has(&repl.until_prompt(), &["history is not kept"]);
    assert_eq!(repl.enter("1"), "1");
    assert_eq!(fs::read(home.join(".philia_history")).unwrap(), b"#V2\n\xff\n");
}

#[test]
fn a_terminal_gets_colour_unless_it_is_declined() {
    let home = folder("colour");
    for (no_color, flag, is_coloured) in
        [("", "auto", true), ("1", "auto", false), ("", "no", false), ("1", "yes", true)]
    {
        let mut command = at_home(&home);
        command.env("NO_COLOR", no_color).args(["--color", flag]);
        let mut repl = Terminal::at_prompt(command);
        repl.press("if end\r");
        let (typed, report) = (repl.until("ERROR:"), repl.until_prompt());
        assert_eq!(typed.contains("\x1b[31mif\x1b[0m"), is_coloured, "{typed:?}");
        assert_eq!(report.contains('\x1b'), is_coloured, "{report:?}");
    }
}

#[test]
fn files_run_before_the_prompt() {
    let home = folder("loading");
    fs::write(home.join("a.jl"), "a = 1").unwrap();
    fs::write(home.join("b.jl"), "b = a + length(ARGS)\nerror(\"halfway\")").unwrap();
    let mut command = at_home(&home);
    command.args(["-L", "a.jl"]);
    assert_eq!(Terminal::at_prompt(command).enter("a"), "1");
    let mut command = at_home(&home);
    command.args(["-i", "-L", "a.jl", "b.jl", "x", "y"]);
    let mut repl = Terminal::start(command);
    assert_has(&repl.until_prompt(), &["ERROR: halfway"]);
    assert_eq!(repl.enter("b"), "3");
    let run = support::run(at_home(&home).args(["-L", "a.jl", "-E", "a, isinteractive()"]), "");
    crate::assert_prints(run, "(1, false)\n");
}

/// What a session prints for input from a pipe.
fn piped(input: &str) -> String {
    let run = support::run(support::philia().arg("-i"), input);
    assert_eq!((run.status, &*run.stderr), (Some(0), ""));
    run.stdout
}

#[test]
fn piped_entries_get_answers_and_no_prompts() {
    assert_eq!(piped("x = 2\nfor i in 1:2\n  x *= 3\nend\nx;\nans"), "2\n18\n");
    let unfinished = support::run(support::philia().arg("-i"), "1\nfunction f()\n");
    assert_has(&unfinished.stderr, &["never closed"]);
}

#[test]
fn help_shows_docstrings_and_near_matches() {
    let program = "\"Old.\" half(x::Int) = 0;\n\"Halves `x`.\" half(x::Int) = x ÷ 2;\n\
                   \"A place.\" struct Spot{T} <: Number; x::T; end\n";
    for (query, parts) in [
        ("half", &["half(x::Int64)", "Halves `x`."][..]),
        ("Spot", &["struct Spot{T} <: Number\n      x::T", "A place."]),
        ("isvalid", &["search: isvalid", "isvalid("]),
        ("nameof", &["The name of a type"]),
        ("lenght", &["search: length", "`lenght` is not defined"]),
        ("@time", &["share spent compiling"]),
        ("while", &["repeats"]),
        ("mean", &["using Statistics"]),
        ("Channel", &["outside Philia's subset"]),
        ("", &["Ctrl-R"]),
    ] {
        let answer = piped(&format!("{program}?{query}\n"));
        assert_has(&answer, parts);
        assert!(!answer.contains("Old."), "{answer}");
    }
}

#[test]
fn the_sessions_in_the_manual_are_real() {
    replay("manual", include_str!("../../docs/repl.md"));
    replay("readme", include_str!("../../README.md"));
}

/// Types the entries of a page's first session, and compares the answers.
fn replay(name: &str, page: &str) {
    let session = page.split("```").find(|block| block.contains("\nphilia> ")).unwrap();
    let mut repl = terminal(name);
    for exchange in session.split("\nphilia> ").skip(1) {
        let lines = exchange.lines().enumerate();
        let typed: Vec<_> = lines
            .map_while(
                |(number, line)| {
                    if number == 0 { Some(line) } else { line.strip_prefix("        ") }
                },
            )
            .collect();
        let shown: Vec<_> = exchange.lines().skip(typed.len()).collect();
        assert_eq!(repl.enter(&typed.join("\r")), shown.join("\n").trim());
    }
}
