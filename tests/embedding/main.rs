//! The embedding API, as a Rust host uses it.

mod calls;
mod conversions;
mod errors;
mod examples;
mod flat_memory;
mod grants;
mod host_functions;
mod host_types;
mod loans;
mod modules;
mod runaways;
#[cfg(feature = "serde")]
mod serde;
#[cfg(feature = "cli")]
#[path = "../support/mod.rs"]
mod support;
mod threads;

use philia::{Engine, Error, ErrorKind};

type Outcome = Result<(), Error>;

#[track_caller]
fn assert_fails<T>(outcome: Result<T, Error>, kind: ErrorKind, words: &str) {
    let Err(error) = outcome else { panic!("it succeeds, in place of {kind:?} with {words:?}") };
    assert!(error.kind() == kind && error.message().contains(words), "{:?}: {error}", error.kind());
}

#[track_caller]
fn assert_computes(engine: &mut Engine) {
    assert_eq!(engine.eval::<i64>("sum([1, 2, 3]) + length(string(12345))").unwrap(), 11);
}

fn engine_with(source: &str) -> Engine {
    let mut engine = Engine::new();
    engine.run(source).unwrap();
    engine
}

/// A file of this test binary's own, with this text.
fn scratch_file(name: &str, text: &str) -> std::path::PathBuf {
    let path = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("embedding-{name}"));
    std::fs::write(&path, text).unwrap();
    path
}
