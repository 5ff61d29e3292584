//! The editing API, and what the features that it offers mean in the interpreter and in machine
//! code. No library is loaded.

mod builder;
mod call_sites;
mod edits;
mod mutation;

use philia_ir::passes::Level;
use philia_ir::{Const, IRCode, Module, Op, Type, text};
use philia_jit::{
    Cause, ClosureOptions, Execution, Failure, Library, Options, Root, Runtime, Word,
};

struct NoLibrary;

impl Library for NoLibrary {}

const EXECUTIONS: [Execution; 3] =
    [Execution::Interpreted, Execution::Compiled(Level::O0), Execution::Compiled(Level::O2)];

fn runtime_with(execution: Execution, adjust: impl FnOnce(&mut Options)) -> Runtime {
    let mut options = Options::default();
    options.execution = execution;
    adjust(&mut options);
    Runtime::new(options, Box::new(NoLibrary)).unwrap()
}

fn runtime(execution: Execution) -> Runtime {
    runtime_with(execution, |_| {})
}

fn parse(runtime: &Runtime, source: &str) -> IRCode {
    IRCode::parse(source, runtime).unwrap_or_else(|error| panic!("{error}\n{source}"))
}

fn define(runtime: &Runtime, source: &str) {
    if let Err(failure) = runtime.define_text(Module::MAIN, source, None) {
        panic!("{}", describe_failure(runtime, failure));
    }
}

/// Makes a closure and calls it with constants. Gives its result, or the type of what it throws.
fn call(runtime: &Runtime, code: &IRCode, arguments: &str) -> String {
    let constants = text::parse_constants(arguments, runtime).unwrap();
    let words: Vec<_> =
        constants.into_iter().map(|it| Word::Object(runtime.root_constant(it))).collect();
    let closure = runtime.opaque_closure(code.clone(), &ClosureOptions::default());
    match closure.and_then(|closure| runtime.call_closure(&closure, &words)) {
        Ok(result) => describe(runtime, result, 4),
        Err(failure) => describe_failure(runtime, failure),
    }
}

/// The one answer that the interpreter and compiled code give for some text.
fn answer(source: &str, arguments: &str) -> String {
    let answers = EXECUTIONS.map(runtime).map(|it| call(&it, &parse(&it, source), arguments));
    assert!(answers.iter().all(|it| *it == answers[0]), "{answers:?}\n{source}");
    answers[0].clone()
}

fn describe_failure(runtime: &Runtime, failure: Failure) -> String {
    match failure.cause {
        Cause::Exception(error) if runtime.type_of(&error) == Type::ARGUMENT_ERROR => {
            format!("throws {}", describe(runtime, Word::Object(error), 1))
        }
        Cause::Exception(error) => format!("throws {}", runtime.type_name(&error)),
        cause => format!("{cause:?}"),
    }
}

fn describe(runtime: &Runtime, word: Word, depth: u32) -> String {
    let object = match word {
        Word::Bits(ty, bits) => return runtime.store().display_const(Const::Bits(ty, bits)),
        Word::Nothing => return "nothing".into(),
        Word::Object(object) => object,
    };
    if let Some(bytes) = runtime.string_bytes(&object) {
        return String::from_utf8_lossy(&bytes).into();
    }
    if let Some(ty) = runtime.as_type(&object) {
        return runtime.store().display(ty).to_string();
    }
    let parts = if depth == 0 { Vec::new() } else { parts(runtime, &object) };
    let parts: Vec<_> = parts.into_iter().map(|part| describe(runtime, part, depth - 1)).collect();
    format!("{}({})", bare_type_name(runtime, &object), parts.join(", "))
}

fn bare_type_name(runtime: &Runtime, object: &Root) -> String {
    runtime.type_name(object).split('{').next().unwrap().to_owned()
}

/// The first elements of an array, or the fields that hold no world.
fn parts(runtime: &Runtime, object: &Root) -> Vec<Word> {
    let part = |op, at| {
        let found =
            runtime.operate(op, &[Word::Object(object.clone()), Word::Bits(Type::INT64, at)]);
        Some(runtime.unboxed(&found.ok()?))
    };
    let has_world = matches!(runtime.type_of(object), Type::METHOD_ERROR | Type::UNDEF_VAR_ERROR);
    let count = if has_world { 1 } else { 12 };
    (1..=count).map_while(|at| part(Op::GetField, at).or_else(|| part(Op::ArrayRef, at))).collect()
}
