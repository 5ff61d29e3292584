//! The parser, the printer and the reports, from outside.
//!
//! `trees.txt` and `printed.txt` hold what Julia makes of each case, as `record.jl` wrote it down.

mod dump;
mod limits;
mod reports;

use philia_lang::ast::{Expr, ExprKind};
use philia_lang::parse;

/// The statements as s-expressions, or `error`, or `incomplete`.
fn trees(source: &str) -> String {
    match parse(source).into_result() {
        Ok(statements) => statements.iter().map(dump::dump).collect::<Vec<_>>().join(" "),
        Err(error) if error.incomplete => "incomplete".into(),
        Err(_) => "error".into(),
    }
}

fn only_statement(source: &str) -> Expr {
    let mut statements =
        parse(source).into_result().unwrap_or_else(|error| panic!("{source}: {error}"));
    assert_eq!(statements.len(), 1, "{source}");
    statements.remove(0)
}

fn cases(file: &str) -> impl Iterator<Item = (String, &str)> {
    file.lines().map(|line| {
        let (source, expected) = line.split_once(" ⟹ ").expect("a recorded case");
        (source.replace('⏎', "\n"), expected)
    })
}

fn check(file: &str, describe: impl Fn(&str) -> String) {
    let failures: Vec<String> = cases(file)
        .filter_map(|(source, expected)| {
            let found = describe(&source);
            (found != expected)
                .then(|| format!("{source}\n  Julia:  {expected}\n  Philia: {found}"))
        })
        .collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

const TREES: &str = include_str!("trees.txt");

#[test]
fn trees_are_julias() {
    check(TREES, trees);
}

#[test]
fn line_endings_and_file_marks_change_nothing() {
    check(TREES, |source| trees(&source.replace('\n', "\r\n")));
    check(TREES, |source| trees(&format!("\u{feff}#!/usr/bin/env philia\n\t{source}")));
}

#[test]
fn expressions_print_as_in_julia() {
    check(include_str!("printed.txt"), |source| {
        only_statement(source).display_in("none", source).to_string().replace('\n', "⏎")
    });
}

#[test]
fn display_leaves_out_locations() {
    assert_eq!(
        only_statement("@m(x -> 2x)").to_string(),
        "@m((x->begin\n            2x\n        end))"
    );
}

#[test]
fn a_node_covers_its_children() {
    fn visit(expr: &Expr, source: &str) {
        assert!(source.get(expr.span.range()).is_some(), "{source}");
        expr.for_each_child(|child| {
            assert_eq!(expr.span.to(child.span), expr.span, "{child} in {source}");
            visit(child, source);
        });
    }
    for (source, _) in cases(TREES) {
        parse(&source).statements.iter().for_each(|statement| visit(statement, &source));
    }
}

#[test]
fn spans_are_the_written_text() {
    let source = "total = (a + b) * f(x)[1] # sum";
    let mut texts = Vec::new();
    let ExprKind::Assign(_, product) = only_statement(source).kind else { panic!() };
    product.for_each_child(|child| texts.push(&source[child.span.range()]));
    assert_eq!(&source[product.span.range()], "(a + b) * f(x)[1]");
    assert_eq!(texts, ["*", "a + b", "f(x)[1]"]);
}

#[test]
fn children_can_be_replaced() {
    let replaced = only_statement("[a, b]").map_children(|child| Expr::name("z", child.span));
    assert_eq!(replaced.to_string(), "[z, z]");
}

#[test]
fn the_lines_before_an_error_are_kept() {
    for broken in ["c; d)", "\"open", "if c\n d", "c = 0x", "end", "f(c,\n d"] {
        let parsed = parse(&format!("a = 1\nb; b\n{broken}"));
        let kept: Vec<String> = parsed.statements.iter().map(Expr::to_string).collect();
        assert_eq!(kept, ["a = 1", "b", "b"], "{broken}");
        assert!(parsed.error.is_some(), "{broken}");
    }
}

#[test]
fn a_final_semicolon_is_noted() {
    assert!(parse("x = 1; # quiet\n").ends_with_semicolon);
    assert!(!parse("x = 1; x").ends_with_semicolon);
}

#[test]
fn what_is_outside_the_subset_is_named() {
    for (source, word) in [
        ("macro m(x) x end", "macro"),
        ("quote x end", "quote"),
        (":(a + b)", "quoting"),
        ("primitive type Byte 8 end", "primitive type"),
        ("`ls -l`", "backticks"),
    ] {
        let kind = only_statement(source).kind;
        assert!(matches!(kind, ExprKind::Unsupported(name) if name.contains(word)), "{kind:?}");
    }
}

#[test]
fn forms_that_only_macros_use_are_refused_and_not_called_mistakes() {
    for source in [
        "@m(a; b; c)",
        "@m T{a; b}",
        ":(f(a; b; c))",
        ":($ a)",
        "quote module $name end end",
        "macro m() try catch $e end end",
        "a.[1]",
    ] {
        let error = parse(source).error.expect(source);
        assert!(error.to_string().starts_with("unsupported: "), "{source}: {error}");
    }
}
