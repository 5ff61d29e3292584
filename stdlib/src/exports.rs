//! The names that Julia's `Base` and `Core` export, whether or not this library has them, and
//! `code_native` and `code_warntype`, which its REPL adds.

use std::cmp::Ordering;

/// Sorted by bytes, one a line. It is searched in place, so it costs nothing at start-up.
const EXPORTS: &[u8] = include_bytes!("../julia_exports.txt");

/// Whether a Julia program may use `name` without importing it.
pub fn is_julia_export(name: &str) -> bool {
    let is_line_feed = |&byte: &u8| byte == b'\n';
    let mut lines = EXPORTS;
    while !lines.is_empty() {
        let start = lines[..lines.len() / 2].iter().rposition(is_line_feed).map_or(0, |i| i + 1);
        let line = lines[start..].split(is_line_feed).next().unwrap_or_default();
        lines = match name.as_bytes().cmp(line) {
            Ordering::Equal => return true,
            Ordering::Less => &lines[..start],
            Ordering::Greater => &lines[start + line.len() + 1..],
        };
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_every_line_and_nothing_between() {
        for name in str::from_utf8(EXPORTS).unwrap().lines() {
            assert!(is_julia_export(name), "{name}");
            assert!(!is_julia_export(&format!("{name}?")), "{name}?");
        }
        assert!(!is_julia_export(""));
    }
}
