//! Runs the IR files under `tests/ir/files/`, whose comments say what to expect.
//!
//! | Comment | Meaning |
//! |---|---|
//! | `; setup: struct P; x; end` | A line of source that runs first |
//! | `; run: f(1, 2.5) => (3, :a)` | The call gives this constant |
//! | `; run: f(0) throws DivideError` | The call throws an exception of this type |
//! | `; passes: inference folding` | After these, the last function's text is that of `NAME.out` |
//! | `; refused: text` | The file is invalid, and the error holds this text |
//!
//! Each call runs on the interpreter and compiled at each level, as a method and as an opaque
//! closure, and again after the passes. `PHILIA_REFRESH=1` writes the `.out` files, and
//! `PHILIA_ONLY=text` runs only the files whose paths hold that text.

use std::fs;
use std::path::{Path, PathBuf};

use philia::{Engine, Level};
use philia_ir::passes::{self, Pipeline};
use philia_ir::text::{constant_text, parse_constants, parse_functions, parse_type};
use philia_ir::{Const, IRCode, Module, Op};
use philia_jit::{Cause, ClosureOptions, Failure, Root, Runtime};
use rayon::prelude::*;

type Outcome<T = ()> = Result<T, String>;

pub fn paths() -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/ir/files");
    let entries = |folder| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = entries(root).flat_map(entries);
    files.filter(|path| path.extension().is_some_and(|it| it == "ir")).collect()
}

pub fn directives<'a>(text: &'a str, name: &'a str) -> impl Iterator<Item = &'a str> {
    text.lines()
        .filter_map(move |line| line.strip_prefix("; ")?.strip_prefix(name)?.strip_prefix(": "))
}

#[test]
fn every_file_does_what_it_says() {
    let only = std::env::var("PHILIA_ONLY").unwrap_or_default();
    let mut paths = paths();
    paths.retain(|path| path.to_string_lossy().contains(&only));
    assert!(!paths.is_empty());
    let fault = |path: &PathBuf| check(path).err().map(|it| format!("{}: {it}", path.display()));
    let faults: Vec<_> = paths.par_iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

#[test]
fn every_opcode_and_every_pass_has_a_file() {
    let text: String = paths().iter().map(|path| fs::read_to_string(path).unwrap()).collect();
    let is_used =
        |op: &&Op| ["(", " "].iter().any(|it| text.contains(&format!("= {}{it}", op.name())));
    let unused: Vec<_> = Op::ALL.iter().filter(|op| !is_used(op)).collect();
    assert!(unused.is_empty(), "{unused:?}");
    let tested: Vec<_> = directives(&text, "passes").flat_map(|names| names.split(' ')).collect();
    assert!(passes::names().all(|name| tested.contains(&name)), "only {tested:?}");
}

extern "C" fn scale(x: f64, factor: i32) -> f64 {
    x * f64::from(factor)
}

fn check(path: &Path) -> Outcome {
    check_text(path, &fs::read_to_string(path).unwrap())
}

pub fn check_text(path: &Path, text: &str) -> Outcome {
    if ["run", "passes", "refused"].iter().all(|name| directives(text, name).next().is_none()) {
        return Err("it expects nothing".into());
    }
    for level in [None, Some(Level::O0), Some(Level::O2)] {
        let builder = Engine::builder().output(std::io::sink());
        let mut engine =
            if let Some(it) = level { builder.optimize(it) } else { builder.interpret() }.build();
        engine.register_c("scale", scale as extern "C" fn(f64, i32) -> f64).unwrap();
        let setup = directives(text, "setup").collect::<Vec<_>>().join("\n");
        engine.run(&setup).map_err(|error| error.to_string())?;
        let mode = level.map_or("the interpreter".into(), |level| format!("{level:?}"));
        check_on(engine.runtime().unwrap(), path, text, level)
            .map_err(|it| format!("on {mode}: {it}"))?;
    }
    Ok(())
}

fn check_on(runtime: &Runtime, path: &Path, text: &str, level: Option<Level>) -> Outcome {
    let describe = |failure: Failure| runtime.describe(&failure.cause);
    let defined = runtime.define_text(Module::MAIN, text, None).map_err(describe);
    if let Some(wanted) = directives(text, "refused").next() {
        return match defined {
            Err(error) if error.contains(wanted) => Ok(()),
            other => Err(format!("expected a refusal with {wanted:?}, and got {other:?}")),
        };
    }
    let functions = defined?;
    let mut codes = parse_functions(text, runtime, None).map_err(|error| error.to_string())?;
    codes.iter().try_for_each(|code| round_trip(runtime, code))?;
    run_calls(runtime, text, &functions, &codes)?;
    // Callees are optimised at the runtime's level, which shows in what is inlined.
    let Some(names) = directives(text, "passes").next().filter(|_| level == Some(Level::O2)) else {
        return Ok(());
    };
    let last = codes.pop().unwrap();
    let passed = run_passes(runtime, last, names).map_err(describe)?;
    let (got, expected) = (passed.display(runtime).to_string(), path.with_extension("out"));
    if std::env::var_os("PHILIA_REFRESH").is_some() {
        fs::write(&expected, &got).unwrap();
    } else if fs::read_to_string(&expected).unwrap_or_default() != got {
        return Err(format!("{} differs from:\n{got}", expected.display()));
    }
    codes.push(IRCode::parse(&got, runtime).map_err(|error| error.to_string())?);
    run_calls(runtime, text, &functions, &codes).map_err(|it| format!("after the passes: {it}"))
}

/// Without `inference` first, the passes see the text just as it is written.
fn run_passes(runtime: &Runtime, mut code: IRCode, names: &str) -> Result<IRCode, Failure> {
    if names.starts_with("inference") {
        let pipeline = names.split(' ').try_fold(Pipeline::default(), Pipeline::then);
        return runtime.transform(code, &pipeline.unwrap());
    }
    for name in names.split(' ') {
        assert!(passes::run_alone(runtime, name, &mut code), "there is no pass {name}");
    }
    code.export(runtime);
    Ok(code)
}

pub fn round_trip(runtime: &Runtime, code: &IRCode) -> Outcome {
    for located in [false, true] {
        let print = |code: &IRCode| match located {
            true => format!("{:#}", code.display(runtime)),
            false => code.display(runtime).to_string(),
        };
        let text = print(code);
        let again = print(&IRCode::parse(&text, runtime).map_err(|error| error.to_string())?);
        if let Some((ours, theirs)) = text.lines().zip(again.lines()).find(|(a, b)| a != b) {
            return Err(format!("{ours}\nreads back as\n{theirs}"));
        }
        assert_eq!(text.len(), again.len());
    }
    Ok(())
}

fn run_calls(runtime: &Runtime, text: &str, functions: &[Const], codes: &[IRCode]) -> Outcome {
    let describe = |failure: Failure| runtime.describe(&failure.cause);
    let closure = |code: &IRCode| runtime.opaque_closure(code.clone(), &ClosureOptions::default());
    let closures: Vec<_> = codes.iter().map(closure).collect::<Result<_, _>>().map_err(describe)?;
    for line in directives(text, "run") {
        let parts = line.rsplit_once(") => ").or(line.rsplit_once(") throws "));
        let (call, expected) = parts.ok_or(format!("`{line}` has neither `=>` nor `throws`"))?;
        let (name, arguments) = call.split_once('(').unwrap();
        let position = codes.iter().rposition(|it| runtime.store().symbol_text(it.name) == name);
        let position = position.ok_or(format!("there is no function {name}"))?;
        let arguments = parse_constants(arguments, runtime).map_err(|error| error.to_string())?;
        let words = [functions[position]].into_iter().chain(arguments);
        let words: Vec<_> = words.map(|it| runtime.unboxed(&runtime.root_constant(it))).collect();
        let as_closure = runtime.call_closure(&closures[position], &words[1..]);
        for result in [runtime.operate(Op::Call, &words), as_closure.map(|it| runtime.boxed(it))] {
            let throws = line[call.len()..].starts_with(") throws");
            compare(runtime, result, throws, expected).map_err(|got| format!("{line}: {got}"))?;
        }
    }
    Ok(())
}

fn compare(
    runtime: &Runtime,
    result: Result<Root, Failure>,
    throws: bool,
    expected: &str,
) -> Outcome {
    match result {
        Ok(value) => {
            let got = runtime.to_constant(&value);
            let is_right = !throws
                && parse_constants(expected, runtime).map_err(|it| it.to_string())? == [got];
            if is_right { Ok(()) } else { Err(format!("it gave {}", constant_text(got, runtime))) }
        }
        Err(Failure { cause: Cause::Exception(exception), .. })
            if throws && parse_type(expected, runtime) == Ok(runtime.type_of(&exception)) =>
        {
            Ok(())
        }
        Err(failure) => Err(format!("it ended with {}", runtime.describe(&failure.cause))),
    }
}
