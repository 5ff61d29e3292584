//! The library's most used names each occur in a program whose expected output Julia produced.

mod programs;
mod refusals;
#[path = "../support/mod.rs"]
mod support;
mod testing;

use std::fs;
use std::path::Path;

/// The code of the programs in `folder` that have an expected output, without comment lines.
fn checked_code(folder: &Path) -> String {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let outputs = paths.filter(|path| path.extension().is_some_and(|it| it == "out"));
    let programs = outputs.filter_map(|path| fs::read_to_string(path.with_extension("jl")).ok());
    let text: String = programs.collect();
    text.lines().filter(|line| !line.trim_start().starts_with('#')).collect::<Vec<_>>().join("\n")
}

/// Whether `code` has `name` other than as a part of a longer identifier.
fn uses(code: &str, name: &str) -> bool {
    let is_letter = |c: char| c.is_alphabetic() || c == '_';
    let continues = |c: char| is_letter(c) || c.is_ascii_digit() || c == '!';
    // `@r_str` is spelled `r"..."`.
    let literal = name.strip_prefix('@').and_then(|it| it.strip_suffix("_str"));
    let spelling = literal.map_or(name.to_owned(), |prefix| format!("{prefix}\""));
    code.match_indices(&spelling).any(|(start, _)| {
        let joins_before = spelling.starts_with(is_letter)
            && code[..start].ends_with(|c| is_letter(c) || c == '@');
        let joins_after = spelling.contains(is_letter)
            && spelling.ends_with(continues)
            && code[start + spelling.len()..].starts_with(continues);
        !joins_before && !joins_after
    })
}

#[test]
fn a_name_is_not_found_within_another() {
    assert!(uses("2sum(x)", "sum") && uses("r\"a\"", "@r_str") && uses("a<=b", "<="));
    assert!(!uses("cumsum(x) + sum!(x) + @sum", "sum") && !uses("var\"a\"", "@r_str"));
}

#[test]
fn every_listed_name_is_exercised() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/conformance");
    let folders = fs::read_dir(root).unwrap().map(|entry| entry.unwrap().path());
    let code: String = folders.filter(|path| path.is_dir()).map(|it| checked_code(&it)).collect();
    let names = include_str!("base_names.txt").lines().filter(|line| !line.starts_with('#'));
    let unused: Vec<_> = names.filter(|name| !uses(&code, name)).collect();
    assert!(unused.is_empty(), "no program uses {}", unused.join(" "));
}
