//! `--time-passes` and `--perf-map`.

use crate::{philia, support};

const PROGRAM: &str = "@noinline square(x) = x * x; print(square(3))";

#[test]
fn each_phase_has_a_row() {
    let run = philia(&["--time-passes", "-e", PROGRAM]);
    assert_eq!(run.stdout, "9");
    for phase in ["parsing", "lowering", "inference", "inlining", "back end", "total"] {
        assert!(run.stderr.lines().any(|row| row.starts_with(phase)), "{run:#?}");
    }
}

#[test]
fn the_map_names_compiled_functions() {
    if std::env::var_os("PHILIA_RUNNER").is_some() {
        return println!("an emulator cannot map code as `perf` needs it");
    }
    let mut child = support::philia().args(["--perf-map", "-e", PROGRAM]).spawn().unwrap();
    assert!(child.wait().unwrap().success());
    let path = format!("/tmp/perf-{}.map", child.id());
    let map = std::fs::read_to_string(&path).unwrap();
    std::fs::remove_file(path).unwrap();
    let line = map.lines().find(|line| line.ends_with(" square(Int64)")).unwrap();
    assert!(line.split(' ').take(2).all(|number| usize::from_str_radix(number, 16).is_ok()));
}
