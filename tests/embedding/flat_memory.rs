//! Work that a host repeats for ever must leave nothing behind. Each test measures the resident
//! memory of a process of its own; an emulator's would count its translations too.
#![cfg(target_os = "linux")]

use std::process::Command;
use std::time::Duration;
use std::{env, fs, thread};

use philia::Engine;

use crate::Outcome;

const IS_ALONE: &str = "PHILIA_TEST_IS_ALONE";

/// What the allocator may keep, whatever the count.
const NOISE: usize = 1 << 20;

fn resident_bytes() -> usize {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap();
    line.trim_end_matches("kB").trim().parse::<usize>().unwrap() << 10
}

/// The first third of the steps brings caches and the heap to their full size.
fn assert_flat(count: i64, mut step: impl FnMut(i64) -> Outcome) -> Outcome {
    if env::var_os("PHILIA_RUNNER").is_some() {
        return (0..count / 10).try_for_each(step);
    }
    if env::var_os(IS_ALONE).is_none() {
        let mut alone = Command::new(env::current_exe().unwrap());
        alone.args([
            "--exact",
            "--include-ignored",
            "--nocapture",
            thread::current().name().unwrap(),
        ]);
        let output = alone.env(IS_ALONE, "1").output().unwrap();
        let report = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() && report.contains("resident"), "{report}");
        eprint!("{report}");
        return Ok(());
    }
    (0..count / 3).try_for_each(&mut step)?;
    let before = resident_bytes();
    (count / 3..count).try_for_each(step)?;
    let after = resident_bytes();
    eprintln!("resident: {} KiB, then {} KiB", before >> 10, after >> 10);
    assert!(after < before + NOISE);
    Ok(())
}

fn engines(count: i64) -> Outcome {
    assert_flat(count, |n| {
        let mut engine = Engine::builder().time_limit(Duration::from_secs(100)).build();
        let ballast = vec![1u8; 10_000];
        engine.register_fn("one", move || ballast[0]);
        engine.run("f(x) = (x, \"text\")")?;
        let f = engine.function::<(i64,), (i64, String)>("f")?;
        assert_eq!(f.call(&mut engine, (n,))?.0, n);
        Ok(())
    })
}

/// The heap is small, so that it soon stops growing.
fn small_engine() -> Engine {
    Engine::builder().memory_limit(1 << 20).build()
}

fn redefinitions(count: i64) -> Outcome {
    let mut engine = small_engine();
    engine.run("f(x) = 0; @noinline caller(x) = f(x) + 1")?;
    let caller = engine.function::<(i64,), i64>("caller")?;
    assert_flat(count, |n| {
        engine.run(&format!("f(x) = x + {n}"))?;
        assert_eq!(caller.call(&mut engine, (1,))?, n + 2);
        Ok(())
    })
}

fn reloads_and_formulas(count: i64) -> Outcome {
    let mut engine = small_engine();
    assert_flat(count, |step| {
        // A number that compiled code holds in a box stays, once for each value.
        let n = step % 100;
        let source = format!("K = [{n}]; g(x::Int) = x + K[1]; f(x) = g(x)");
        engine.load_module("rule", &source)?;
        let formula = engine.formula::<(i64,), i64>(&format!("rule.f(x) + {n}"), &["x"])?;
        assert_eq!(formula.call(&mut engine, (1,))?, 2 * n + 1);
        Ok(())
    })
}

#[test]
fn engines_are_made_and_dropped() -> Outcome {
    engines(300)
}

#[test]
fn a_function_is_redefined() -> Outcome {
    redefinitions(2000)
}

#[test]
fn modules_and_formulas_come_and_go() -> Outcome {
    reloads_and_formulas(1000)
}

#[test]
#[ignore = "it takes long"]
fn ten_thousand_engines() -> Outcome {
    engines(10_000)
}

#[test]
#[ignore = "it takes long"]
fn a_hundred_thousand_redefinitions() -> Outcome {
    redefinitions(100_000)
}

#[test]
#[ignore = "it takes long"]
fn thirty_thousand_reloads_and_formulas() -> Outcome {
    reloads_and_formulas(30_000)
}
