//! The IRCode of every function that the conformance programs compile reads back from its text.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use philia::{Engine, Grant};
use philia_ir::{Instance, passes};
use philia_jit::Runtime;
use rayon::prelude::*;

use crate::files::round_trip;

fn programs() -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/conformance");
    let entries = |folder| fs::read_dir(folder).into_iter().flatten().map(|it| it.unwrap().path());
    let files = entries(root).flat_map(entries);
    // The text is the same on every processor, so under an emulator one folder will do.
    let is_emulated = std::env::var_os("PHILIA_RUNNER").is_some();
    let files = files.filter(|path| !is_emulated || path.parent().unwrap().ends_with("core"));
    files.filter(|path| path.extension().is_some_and(|it| it == "jl")).collect()
}

#[derive(Default)]
struct Tally {
    functions: usize,
    faults: Vec<String>,
}

fn check_stages(runtime: &Runtime, instance: Instance, tally: &Mutex<Tally>) {
    let stages = [
        ("lowered", runtime.program().instance(instance).lowered_code()),
        ("typed", passes::typed(runtime, instance).unwrap()),
        ("optimized", passes::optimize(runtime, instance, Default::default()).clone()),
    ];
    let fault = |(stage, code)| Some(format!("{stage}: {}", round_trip(runtime, &code).err()?));
    let faults: Vec<_> = stages.into_iter().filter_map(fault).collect();
    let mut tally = tally.lock().unwrap();
    tally.functions += 1;
    tally.faults.extend(faults);
}

fn check(program: &Path) -> Tally {
    let tally = Arc::new(Mutex::new(Tally::default()));
    let mut engine = Engine::builder().capture_output().grant(Grant::Files).build();
    let shared = tally.clone();
    let everything = std::env::var_os("PHILIA_WHOLE_LIBRARY").is_some();
    engine.runtime().unwrap().observe(move |runtime, instance| {
        let file = runtime.program().instance(instance).method.code.location.file;
        if everything || file as usize >= philia_stdlib::image::files().len() {
            check_stages(runtime, instance, &shared);
        }
    });
    // Whether it ends well is for the conformance test to say, but for a fault of the compiler's.
    let error = engine.run_file(program).err();
    let error = error.filter(|it| matches!(it.kind(), philia::ErrorKind::Internal));
    let mut tally = std::mem::take(&mut *tally.lock().unwrap());
    tally.faults.extend(error.map(|error| error.to_string()));
    tally.faults.iter_mut().for_each(|it| *it = format!("{}, {it}", program.display()));
    tally
}

/// With `PHILIA_WHOLE_LIBRARY=1`, the library's functions are checked beside the programs' own.
#[test]
fn every_conformance_function_reads_back_at_every_stage() {
    let tallies: Vec<_> = programs().par_iter().map(|program| check(program)).collect();
    let functions: usize = tallies.iter().map(|tally| tally.functions).sum();
    let faults: Vec<_> = tallies.into_iter().flat_map(|tally| tally.faults).collect();
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
    assert!(functions > 100, "only {functions} functions were seen");
}
