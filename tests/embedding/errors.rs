//! What an error tells the host.

use philia::{Engine, Error, ErrorKind};

use crate::{Outcome, assert_fails, engine_with};

const FAULTY: &str = "inner(xs) = xs[4]\nouter() = 1 + inner([1, 2, 3])\nouter()\n";

#[test]
fn an_error_has_a_position_and_a_backtrace() -> Outcome {
    let mut engine = Engine::new();
    let error = engine.load_module("faulty", FAULTY).unwrap_err();
    let thrown = error.exception().unwrap().type_name(&mut engine)?;
    drop(engine);
    assert_eq!((error.kind(), thrown.as_str()), (ErrorKind::Exception, "BoundsError"));
    assert!(error.message().starts_with("BoundsError: "), "{error}");
    assert_eq!(error.position().unwrap().to_string(), "faulty:1:13");
    let own = error.backtrace().iter().filter(|frame| frame.is_script());
    let own: Vec<_> = own.map(|frame| (frame.function(), frame.position().unwrap().line)).collect();
    assert_eq!(own, [("inner", 1), ("outer", 2), ("top-level scope", 3)]);
    let boxed: Box<dyn std::error::Error + Send + Sync> = error.into();
    assert!(boxed.to_string().contains("inner(xs) = xs[4]"));
    Ok(())
}

#[test]
fn a_handle_reports_as_a_run_does() -> Outcome {
    let mut engine = engine_with("\nratio(a, b) = a ÷ b");
    let ratio = engine.function::<(i64, i64), i64>("ratio")?;
    let error: Error = ratio.call(&mut engine, (1, 0)).unwrap_err();
    assert!(error.message().starts_with("DivideError"));
    assert_eq!(error.position().map(|at| (at.line, at.column)), Some((2, 15)));
    assert_eq!(ratio.call(&mut engine, (6, 3))?, 2);

    // A failure that leaves a handler leaves no exception current.
    engine.run("@noinline fail(n) = 1 ÷ n; nested(n) = try fail(n) catch; fail(n) end")?;
    let nested = engine.function::<(i64,), i64>("nested")?;
    for _ in 0..2 {
        assert_fails(nested.call(&mut engine, (0,)), ErrorKind::Exception, "DivideError");
        assert_eq!(nested.call(&mut engine, (1,))?, 1);
    }
    assert_fails(engine.run("rethrow()"), ErrorKind::Exception, "rethrow");
    Ok(())
}

#[test]
fn each_cause_has_its_kind() {
    let mut engine = Engine::new();
    assert_fails(engine.run("x = (1,"), ErrorKind::Syntax, "");
    assert_fails(engine.run("macro m() end"), ErrorKind::Unsupported, "macro");
    assert_fails(engine.run("try exit(3) catch end"), ErrorKind::Exit(3), "exit(3)");
    assert_eq!(engine.run("\n1 +* 2").unwrap_err().position().map(|at| at.line), Some(2));
    let unprintable = "struct Odd <: Exception end; Base.showerror(io::IO, ::Odd) = throw(Odd())";
    assert_fails(engine.run(&format!("{unprintable}; throw(Odd())")), ErrorKind::Exception, "Odd");
}

#[cfg(feature = "cli")]
#[test]
fn an_error_renders_as_on_the_command_line() {
    let path = crate::scratch_file("faulty.jl", FAULTY);
    let run = crate::support::run(crate::support::philia().arg(&path), "");
    assert_eq!(Engine::new().run_file(&path).unwrap_err().render(false), run.stderr);
}
