//! Random programs must print the same however they run. `docs/testing.md` has the settings.

mod generate;
mod grammar;
mod numbers;
mod runners;
mod tree;

use std::fs;
use std::path::Path;

use philia::Level::{O0, O2};
use runners::Mode::{Compiled, Interpreted, Julia, Stressed};
use runners::{Jury, Mode};

/// A run ends after this many failures.
const MAX_FAILURES: usize = 5;

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().expect("a number"))
}

fn check(name: &str, modes: &[Mode], first: u64, count: u64) {
    let (first, count) = (setting("PHILIA_SEED", first), setting("PHILIA_PROGRAMS", count));
    let (grammar, mut jury) = (grammar::read(), Jury::new(modes));
    let latest = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}.jl"));
    let (mut failures, mut raising) = (Vec::new(), 0);
    for seed in first..first + count {
        let mut judge = |program: &tree::Node| {
            // A signal would end the test without a word.
            let text = program.text();
            fs::write(&latest, format!("# Seed {seed}\n{}", text.replace(tree::SUFFIX, "")))
                .unwrap();
            jury.judge(&text)
        };
        let program = generate::program(&grammar, seed);
        let mut fault = match judge(&program) {
            Ok(printed) => {
                raising += u64::from(printed.contains("Error") || printed.contains("uncaught"));
                continue;
            }
            Err(fault) => fault,
        };
        let smallest = program.shrink(|candidate| {
            let alike = judge(candidate).err();
            let alike = alike.filter(|it| (it.mode, it.error) == (fault.mode, fault.error));
            alike.map(|alike| fault = alike).is_some()
        });
        let text = smallest.text().replace(tree::SUFFIX, "");
        println!("Seed {seed} in {:?}: {}\n{text}", fault.mode, fault.report);
        failures.push(seed);
        assert!(failures.len() < MAX_FAILURES, "these seeds fail: {failures:?}");
    }
    println!("{count} programs from seed {first}, of which {raising} meet a built-in error");
    assert!(failures.is_empty(), "these seeds fail: {failures:?}");
}

#[test]
fn levels_agree() {
    check("levels", &[Interpreted, Compiled(O0), Compiled(O2)], 0, 400);
}

#[test]
fn collections_change_nothing() {
    check("collections", &[Interpreted, Stressed(O2)], 1 << 32, 100);
}

/// The shrunk programs that have shown a fault.
#[test]
fn faults_stay_mended() {
    let mut jury = Jury::new(&[Interpreted, Compiled(O0), Compiled(O2)]);
    for (at, program) in include_str!("found.jl").split("\n\n\n").enumerate() {
        if let Err(fault) = jury.judge(program) {
            panic!("program {at} in {:?}: {}\n{program}", fault.mode, fault.report);
        }
    }
}

#[test]
fn julia_agrees() {
    // Under qemu, a program that is missing starts, and then fails.
    if !runners::julia().arg("--version").output().is_ok_and(|it| it.status.success()) {
        return println!("Julia is not installed");
    }
    check("julia", &[Julia, Interpreted, Compiled(O0), Compiled(O2)], 2 << 32, 40);
}
