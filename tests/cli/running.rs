//! Ways to give a program, and ways for it to end.

use std::fs::File;
use std::io::Read;
use std::process::Stdio;

use crate::{assert_fails, assert_prints, folder, philia, philia_with, support};

#[test]
fn what_follows_the_file_is_its_arguments() {
    let files = [("a.jl", &b"println(PROGRAM_FILE, ' ', ARGS)"[..])];
    let run = philia_with("arguments", &files, &["-O1", "a.jl", "-e", "é f", "--help", ""]);
    assert_prints(run, "a.jl [\"-e\", \"é f\", \"--help\", \"\"]\n");
}

#[test]
fn snippets_run_in_order_and_share_definitions() {
    let run = philia(&["-e", "x = 2", "-E", "-x", "-e", "print(x + 1)", "-E", "\"a\""]);
    assert_prints(run, "-2\n3\"a\"\n");
    assert_prints(philia(&["-E", "ARGS", "--", "-a", "b"]), "[\"-a\", \"b\"]\n");
}

#[test]
fn piped_input_is_the_program_unless_one_is_given() {
    let piped = |arguments: &[&str], input| support::run(support::philia().args(arguments), input);
    assert_prints(piped(&[], "x = 6\nprintln(7x)\n"), "42\n");
    assert_prints(piped(&["-", "a"], "print(ARGS[1])"), "a");
    assert_prints(piped(&["-E", "readline()"], "data\n"), "\"data\"\n");
    assert_prints(piped(&[], ""), "");
}

#[test]
fn every_level_gives_the_same_result() {
    for level in ["-O0", "-O1", "-O2", "-O3", "--optimize=1", "--interpret"] {
        assert_prints(philia(&[level, "-E", "sum(i^2 for i in 1:10)"]), "385\n");
    }
}

#[test]
fn version_and_help() {
    for flag in ["-v", "--version"] {
        assert_prints(philia(&[flag]), concat!("philia ", env!("CARGO_PKG_VERSION"), "\n"));
    }
    let help = philia(&["--help"]);
    assert_eq!((help.status, &*help.stderr), (Some(0), ""));
    for option in ["[FILE] [ARGS]", "--eval", "--print", "--optimize", "--interpret", "--color"] {
        assert!(help.stdout.contains(option), "{option}");
    }
}

#[test]
fn a_wrong_command_line_runs_nothing() {
    for wrong in ["--frobnicate", "-O9", "--color=pink", "-e"] {
        let run = philia(&["-e", "print(1)", wrong]);
        assert_fails(&run, 2, "--help");
        assert_eq!(run.stdout, "");
    }
}

#[test]
fn a_file_that_cannot_be_read_is_named() {
    assert_fails(&philia(&["no such file.jl"]), 1, "ERROR: cannot read no such file.jl: No such");
    assert_fails(&philia(&["/"]), 1, "ERROR: cannot read /: Is a directory");
}

#[test]
fn output_comes_before_the_report_however_the_run_ends() {
    let path = folder("order").join("both streams");
    for (ending, status, report) in [
        ("error(\"no\")", 1, "ERROR: no"),
        ("x = )", 1, "ERROR: ParseError"),
        ("@async 1", 1, "ERROR: unsupported"),
        ("f() = f() + 1; f()", 1, "ERROR: StackOverflowError"),
        ("exit(3)", 3, ""),
    ] {
        let file = File::create(&path).unwrap();
        let mut command = support::philia();
        command.arg("-e").arg(format!("print(\"so far \")\n{ending}"));
        let ended = command.stdout(file.try_clone().unwrap()).stderr(file).status().unwrap();
        let text = std::fs::read_to_string(&path).unwrap();
        assert!(text.starts_with(&format!("so far {report}")), "{text}");
        assert_eq!(ended.code(), Some(status), "{text}");
    }
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let mut command = support::philia();
    command.args(["-e", "while true; try println(1) catch end end"]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 2]).unwrap();
    let ended = child.wait_with_output().unwrap();
    assert_eq!((ended.status.code(), &*ended.stderr), (Some(0), &b""[..]));
}

#[test]
#[cfg(target_os = "linux")]
fn output_that_cannot_be_written_is_an_error() {
    let full = File::options().write(true).open("/dev/full").unwrap();
    let ended = support::philia().args(["-e", "print(1)"]).stdout(full).output().unwrap();
    assert_eq!(ended.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&ended.stderr).contains("ERROR: cannot write the output"));
}
