//! The binary, as a user meets it.

mod inspecting;
mod limits;
mod profiling;
mod repl;
mod reports;
mod running;
mod sources;
#[path = "../support/mod.rs"]
mod support;
mod terminal;
mod threads;

use std::fs;
use std::path::{Path, PathBuf};

use support::Run;

/// An empty folder for one test.
fn folder(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("cli").join(name);
    _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    folder
}

fn philia(arguments: &[&str]) -> Run {
    support::run(support::philia().args(arguments), "")
}

/// Runs the binary in a new folder that holds these files.
fn philia_with(name: &str, files: &[(&str, &[u8])], arguments: &[&str]) -> Run {
    let folder = folder(name);
    files.iter().for_each(|(name, bytes)| fs::write(folder.join(name), bytes).unwrap());
    support::run(support::philia().args(arguments).current_dir(folder), "")
}

#[track_caller]
fn assert_prints(run: Run, expected: &str) {
    assert_eq!((run.status, &*run.stdout, &*run.stderr), (Some(0), expected, ""));
}

#[track_caller]
fn assert_fails(run: &Run, status: i32, complaint: &str) {
    assert!(run.status == Some(status) && run.stderr.contains(complaint), "{run:#?}");
}
