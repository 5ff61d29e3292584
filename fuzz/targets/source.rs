//! Any text is parsed, printed and lowered to valid SSA, or gets a report.

#![no_main]

use std::cell::Cell;

use philia_ir::{IRCode, Module, Store};
use philia_lang::ast::Expr;
use philia_lang::diagnostic::Diagnostic;
use philia_lang::{Context, Mode, TopLevel, classify, highlight, lower, outline, parse, report};

const FILE_NAME: &str = "fuzzed.jl";

libfuzzer_sys::fuzz_target!(|source: &str| {
    let parsed = parse(source);
    parsed.error.iter().chain(&parsed.later_errors).for_each(|error| render(error, source));
    assert!(highlight::styles(source).iter().all(|(span, _)| source.get(span.range()).is_some()));
    let context = Context {
        store: &Store::new(),
        module: Module::MAIN,
        file: 0,
        file_name: FILE_NAME,
        source,
        mode: if parsed.ends_with_semicolon { Mode::Repl } else { Mode::Script },
        is_global: &|name| name.index() % 2 == 0,
        next_hidden: &Cell::new(0),
    };
    for statement in &parsed.statements {
        _ = statement.display_in(FILE_NAME, source).to_string();
        outline::documentation(statement, source);
        outline::bindings(statement);
        lower_statement(statement, &context);
    }
});

fn lower_statement(statement: &Expr, context: &Context) {
    if let TopLevel::Sequence(body) | TopLevel::Module { body, .. } = classify(statement) {
        return body.iter().for_each(|statement| lower_statement(statement, context));
    }
    match lower(statement, context) {
        Ok(lowered) => {
            lowered.warnings.iter().for_each(|warning| render(warning, context.source));
            lowered.hidden.iter().for_each(|(_, code)| verify(code, context.store));
            verify(&lowered.code, context.store);
        }
        Err(error) => render(&error, context.source),
    }
}

fn verify(code: &IRCode, store: &Store) {
    code.verify(store).expect("lowered code is valid");
    code.nested.iter().for_each(|nested| verify(nested, store));
}

fn render(diagnostic: &Diagnostic, source: &str) {
    assert!(report::render(diagnostic, FILE_NAME, source, false).contains(FILE_NAME));
}
