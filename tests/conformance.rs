//! Runs the programs in `tests/conformance/` through the binary.
//!
//! `NAME.jl` with `NAME.out` exits with status 0 and prints exactly that, which is what Julia
//! prints. With `NAME.err` it exits with status 1, and each of those lines occurs in its report.
//! The times in a `Test Summary:` table are left out. `scripts/refresh-expected` writes `NAME.out`.

mod support;

use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

fn programs(folder: &str) -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/conformance").join(folder);
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|it| it == "jl")).collect()
}

/// A line without the time column, if it is a line of a test summary.
fn without_time(line: &str) -> &str {
    let is_time = |word: &str| {
        let seconds = word.strip_suffix('s').map(|it| it.rsplit_once('m').map_or(it, |it| it.1));
        word == "Time" || seconds.is_some_and(|it| it.contains('.') && it.parse::<f64>().is_ok())
    };
    match line.rsplit_once("  ") {
        Some((counts, last)) if counts.contains(" | ") && is_time(last) => counts.trim_end(),
        _ => line,
    }
}

/// What is wrong with a program's run.
fn fault(program: &Path, flags: &[&str]) -> Option<String> {
    let mut command = support::philia();
    command.args(flags).arg(program.file_name().unwrap()).current_dir(program.parent().unwrap());
    let run = support::run(&mut command, "");
    let wanted_report = fs::read_to_string(program.with_extension("err")).ok();
    if run.status != Some(wanted_report.is_some().into()) {
        return Some(format!("status {:?}\n{}", run.status, run.stderr));
    }
    if let Some(wanted) = wanted_report {
        let missing = wanted.lines().find(|line| !run.stderr.contains(line))?;
        return Some(format!("the report lacks {missing:?}\n{}", run.stderr));
    }
    let expected = fs::read(program.with_extension("out")).unwrap();
    let expected = String::from_utf8_lossy(&expected);
    let lines = |text: &str| {
        text.split('\n')
            .map(|it| Some(without_time(it).to_owned()))
            .chain([None])
            .collect::<Vec<_>>()
    };
    let mut pairs = lines(&run.stdout).into_iter().zip(lines(&expected)).enumerate();
    let (number, (got, wanted)) = pairs.find(|(_, (got, wanted))| got != wanted)?;
    Some(format!("line {}: printed {got:?}, expected {wanted:?}", number + 1))
}

fn check(folders: &[&str], flags: &[&str]) {
    let programs: Vec<_> = folders.iter().flat_map(|folder| programs(folder)).collect();
    assert!(!programs.is_empty());
    let faults: Vec<_> = (programs.par_iter())
        .filter_map(|program| Some(format!("{}: {}", program.display(), fault(program, flags)?)))
        .collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

const LANGUAGE: &[&str] = &["core", "reported", "errors", "optimized", "ir"];

#[test]
fn language_at_o2() {
    check(LANGUAGE, &[]);
}

#[test]
fn language_at_o1() {
    check(LANGUAGE, &["-O1"]);
}

#[test]
fn language_at_o0() {
    check(LANGUAGE, &["-O0"]);
}

#[test]
fn language_on_the_interpreter() {
    check(LANGUAGE, &["--interpret"]);
}

#[test]
fn language_under_gc_stress() {
    check(LANGUAGE, &["--gc-stress"]);
}

#[test]
fn library_under_gc_stress() {
    check(&["library"], &["--gc-stress"]);
}

#[test]
fn library_at_o2() {
    check(&["library"], &[]);
}

#[test]
fn library_at_o0() {
    check(&["library"], &["-O0"]);
}

#[test]
fn library_on_the_interpreter() {
    check(&["library"], &["--interpret"]);
}

#[test]
fn names_at_o2() {
    check(&["names"], &[]);
}

#[test]
fn programs_at_o2() {
    check(&["programs"], &[]);
}
