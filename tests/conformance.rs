//! Runs the programs in `tests/conformance/` through the binary.
//!
//! `NAME.jl` with `NAME.out` exits with status 0 and prints exactly that, which is what Julia
//! prints. With `NAME.err` it exits with status 1, and each of those lines occurs in its report.
//! The times in a `Test Summary:` table are left out. `scripts/refresh-expected` writes `NAME.out`.

mod support;

use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

fn programs(folders: &[&str]) -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/conformance");
    let entries = folders.iter().flat_map(|folder| fs::read_dir(root.join(folder)).unwrap());
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|it| it == "jl"));
    paths.sort();
    paths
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

fn check<'a>(programs: impl IntoIterator<Item = &'a PathBuf>, flags: &[&str]) {
    let programs: Vec<_> = programs.into_iter().collect();
    assert!(!programs.is_empty());
    let faults: Vec<_> = (programs.par_iter())
        .filter_map(|program| Some(format!("{}: {}", program.display(), fault(program, flags)?)))
        .collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// An emulator translates the binary anew for each program, so there it takes one in five.
fn check_sample<'a>(programs: impl IntoIterator<Item = &'a PathBuf>, flags: &[&str]) {
    let step = if std::env::var_os("PHILIA_RUNNER").is_some() { 5 } else { 1 };
    check(programs.into_iter().step_by(step), flags);
}

const LANGUAGE: &[&str] = &["core", "reported", "errors", "optimized", "ir"];
const LIBRARY: &[&str] = &["library"];

/// Those that take the interpreter of a debug build many seconds.
fn computes_long(program: &&PathBuf) -> bool {
    const NAMES: [&str; 16] = [
        "game_of_life",
        "gc_live_structures_survive",
        "gc_old_objects_point_to_new",
        "heat_equation",
        "k_means_clustering",
        "lzw_compression",
        "program_checksums",
        "program_ode_solver",
        "program_search_tree",
        "program_shortest_paths",
        "program_stack_machine",
        "random_properties",
        "runaway_recursion",
        "sudoku_solver",
        "threaded_loops_and_tests",
        "vectors",
    ];
    NAMES.iter().any(|name| program.file_stem().unwrap() == *name)
}

#[test]
fn language_at_o2() {
    check(&programs(LANGUAGE), &[]);
}

#[test]
fn language_at_o0() {
    check(&programs(LANGUAGE), &["-O0"]);
}

#[test]
fn language_at_o1() {
    check_sample(&programs(LANGUAGE), &["-O1"]);
}

#[test]
fn library_at_o2() {
    check(&programs(LIBRARY), &[]);
}

#[test]
fn library_at_o0() {
    check_sample(&programs(LIBRARY), &["-O0"]);
}

#[test]
fn names_and_further_programs() {
    check(&programs(&["names", "programs"]), &[]);
}

#[test]
fn under_gc_stress() {
    check_sample(&programs(&[LANGUAGE, LIBRARY].concat()), &["--gc-stress"]);
}

#[test]
fn on_the_interpreter() {
    let all = programs(&[LANGUAGE, LIBRARY].concat());
    check_sample(all.iter().filter(|program| !computes_long(program)), &["--interpret"]);
}

#[test]
#[ignore = "it takes minutes in a debug build"]
fn long_programs_on_the_interpreter() {
    check(programs(&[LANGUAGE, LIBRARY].concat()).iter().filter(computes_long), &["--interpret"]);
}
