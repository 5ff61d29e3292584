//! What a person reads after a mistake.

use philia_lang::ast::Span;
use philia_lang::diagnostic::Diagnostic;
use philia_lang::parse;
use philia_lang::report::{LineIndex, Position, position, render};

fn report(source: &str) -> String {
    render(&parse(source).error.expect(source), "f.jl", source, false)
}

#[test]
fn mistakes_are_located_and_explained() {
    for (source, expected) in [
        ("if a\n  b\nelse if c\n  d\nend", ["f.jl:3:1", "write `elseif`"]),
        ("if a\n  b\nelif c\n  d\nend", ["f.jl:3:1", "`elseif`"]),
        ("if a\n  b\nelif (c)\n  d\nend", ["f.jl:3:1", "`elseif`"]),
        ("y = x ** 2", ["f.jl:1:7", "`x^y`"]),
        ("s = 'text'", ["f.jl:1:5", "double quotes"]),
        ("x = 1\nprintln(\"hello, $x)\n", ["f.jl:2:9", "string is never closed"]),
        ("\nfunction f()\n  for x in y\n    z\nend\n", ["f.jl:2:1", "this block that lacks it"]),
        ("area = (a * b))", ["f.jl:1:15", "no opening bracket"]),
        ("sum([1,\n 2))", ["f.jl:2:3", "this `[` is still open"]),
        ("f(1,\n 2", ["f.jl:1:2", "`(` is never closed"]),
        ("x\nend", ["f.jl:2:1", "closes no block"]),
        ("if a:\n  b\nend", ["f.jl:1:5", "without a colon"]),
        ("x = a and b", ["f.jl:1:7", "`&&`"]),
        ("println (1)", ["f.jl:1:9", "a space cannot precede"]),
        ("\"cost: $5\"", ["f.jl:1:8", "`\\$`"]),
        ("\"é\\é\"", ["f.jl:1:3", "invalid escape"]),
        ("x = 1 +\n", ["f.jl:1:7", "expected an expression"]),
    ] {
        let report = report(source);
        assert!(report.starts_with("ERROR: ParseError: "), "{report}");
        assert!(expected.iter().all(|part| report.contains(part)), "{report}");
    }
}

/// The line of each error.
fn error_lines(source: &str) -> Vec<u32> {
    let parsed = parse(source);
    let errors = parsed.error.iter().chain(&parsed.later_errors);
    errors.map(|error| position(source, error.span.start).line).collect()
}

#[test]
fn each_mistake_is_reported_once() {
    for (source, lines) in [
        ("a = 1 2\nb = 2\nc = )\nd = 'no'", &[1, 3, 4][..]),
        ("function f()\n  x = y ** 2\n  z = [1, 2)\n  z\nend\nf() f()", &[2, 3, 6]),
        ("if a\n  b\nelse if c\n  d\nend\nx y", &[3, 6]),
        ("function f()\n  if a\n  else if c\n  end\n  end\nend\nf()", &[3]),
        ("def f(x):\n  if x:\n    return 1\nprint 1", &[1, 4]),
        ("for i in v\n  f(1,\n    2\n  g(3)\nend\n\"$5\" * \"$\"\n\"$\"", &[4, 6, 7]),
        ("f(\"open)\ng(\"a b\")\nh(\"c d\")", &[1]),
        ("x y\nfunction f()", &[1]),
    ] {
        assert_eq!(error_lines(source), lines, "{source}");
    }
    assert_eq!(error_lines(&"x y\n".repeat(100_000)), Vec::from_iter(1..=10));
}

#[test]
fn any_span_can_be_drawn() {
    for source in ["", "\n", "αβ\r\n\tγ😀\n\n", "\u{feff}x", "a\rb\u{2028}c\x0cd"] {
        let offsets = || (0..source.len() as u32 + 3).chain([u32::MAX]);
        for (start, end) in offsets().flat_map(|start| offsets().map(move |end| (start, end))) {
            let error = Diagnostic::runtime("Oops", Span::new(start, end))
                .with_label("there", Span::new(end, start));
            let last = source.trim_end().len() as u32;
            let place = format!("f.jl:{}:", position(source, start.min(last)).line);
            let report = render(&error, "f.jl", source, false);
            assert!(report.contains(&place), "{source:?} {start}..{end}: {report}");
        }
    }
}

#[test]
fn only_colour_reaches_the_terminal_as_escapes() {
    let source = "x = \"\x1b[2J\u{9b}\x07\u{202e}\" )";
    let error = parse(source).error.unwrap().with_hint("\x1b[0m");
    let is_active = |c: char| c.is_control() && c != '\n' || c == '\u{202e}';
    assert!(!render(&error, "\x1b.jl", source, false).contains(is_active));
    let coloured = render(&error, "f.jl", source, true);
    assert!(coloured.contains("\x1b[31m") && !coloured.contains("\x1b[2J"));
}

#[test]
fn a_long_line_is_cut_around_the_error() {
    let report = report(&format!("x = [{}oops oops, 1]", "1, ".repeat(10_000)));
    assert!(report.contains("f.jl:1:30011") && report.contains("oops oops"), "{report}");
    assert!(report.len() < 2000, "{report}");
}

#[test]
fn positions_count_lines_and_characters_from_one() {
    let source = "a\r\nαβ c\n";
    assert_eq!(position(source, 0), Position { line: 1, column: 1 });
    assert_eq!(position(source, 8), Position { line: 2, column: 4 });
    assert_eq!(position(source, 99), Position { line: 3, column: 1 });
    let lines = LineIndex::new(source);
    assert_eq!([0, 2, 3, 9, 10].map(|offset| lines.line(offset)), [1, 1, 2, 2, 3]);
}
