//! Rust closures that scripts call.

use std::cell::Cell;

use philia::{Context, Engine, ErrorKind, Value};

use crate::{Outcome, assert_computes, assert_fails};

#[test]
fn closures_under_one_name_are_methods() -> Outcome {
    let mut engine = Engine::new();
    engine
        .register_fn("kind", |_: i64| "integer")
        .register_fn("kind", |_: f64| "float")
        .register_fn("kind", |_: &str| "text")
        .register_fn("kind", |_: &[f64]| "list")
        .register_fn("kind", |_: Option<char>, _: (u8, bool)| "two")
        .register_fn("kind", || "none");
    let calls = "[kind(1), kind(0x01), kind(1.0), kind(1f0), kind(1//2), kind(\"\"), kind(1:2),
        kind(nothing, (1, true)), kind()]";
    let kinds = engine.eval::<Vec<String>>(calls)?.join(" ");
    assert_eq!(kinds, "integer integer float float float text list two none");
    assert_fails(engine.run("kind('a')"), ErrorKind::Exception, "MethodError");
    assert_fails(engine.run("kind([\"a\"])"), ErrorKind::Exception, "ArgumentError");
    Ok(())
}

#[test]
fn a_closure_can_be_replaced_and_keeps_state() -> Outcome {
    let (mut engine, count) = (Engine::new(), Cell::new(0i64));
    engine.run("f() = next() + next()")?;
    engine.register_fn("next", move || count.replace(count.get() + 1));
    let f = engine.function::<(), i64>("f")?;
    assert_eq!([f.call(&mut engine, ())?, f.call(&mut engine, ())?], [1, 5]);
    engine.register_fn("next", || 50i64);
    assert_eq!(f.call(&mut engine, ())?, 100);
    Ok(())
}

#[test]
fn a_name_of_the_library_is_hidden_or_extended() -> Outcome {
    let mut engine = Engine::new();
    engine
        .register_fn("log", |text: &str| text.len())
        .register_fn("Base.abs", |text: &str| text.len());
    assert_eq!(
        engine.eval::<(i64, f64, i64, i64)>(r#"(log("ab"), Base.log(1), abs("abc"), abs(-1))"#)?,
        (2, 0.0, 3, 1)
    );
    Ok(())
}

#[test]
fn calls_are_inferred_and_unboxed() -> Outcome {
    let mut engine = Engine::new();
    engine.register_fn("scale", |x: f64, k: i32| Ok::<_, String>(x * f64::from(k)));
    engine.run("total(n) = sum(i -> scale(i, 2), 1:n); cost() = @allocated total(1000); cost()")?;
    assert_eq!(engine.eval::<(f64, i64)>("(total(1000), cost())")?, (1_001_000.0, 0));
    assert_fails(
        engine.function::<(f64, i32), String>("scale"),
        ErrorKind::Conversion,
        "gives Float64",
    );
    Ok(())
}

#[test]
fn an_err_becomes_an_exception() -> Outcome {
    let mut engine = Engine::new();
    engine.register_fn("check", |n: u8| if n > 0 { Ok(n) } else { Err(format!("{n} is too few")) });
    engine.register_fn(
        "relay",
        |context: &mut Context, f: Value| -> Result<(), Box<dyn std::error::Error>> {
            Ok(f.call(context, ())?)
        },
    );
    assert_eq!(engine.eval::<String>("try check(0) catch e; e.msg end")?, "0 is too few");
    assert_fails(engine.run("check(0)"), ErrorKind::Exception, "0 is too few");
    assert_fails(engine.run("check(256)"), ErrorKind::Exception, "InexactError");
    assert_eq!(engine.eval::<i64>("try relay(() -> throw(42)) catch e; e end")?, 42);
    assert_fails(engine.run("try relay(() -> exit(4)) catch end"), ErrorKind::Exit(4), "");
    Ok(())
}

#[test]
fn a_panic_ends_the_run_and_spares_the_engine() -> Outcome {
    let mut engine = Engine::new();
    engine.register_fn("explode", |n: i64| -> i64 { panic!("at {n}") });
    engine.register_fn("relay", |context: &mut Context, f: Value| f.call::<i64>(context, ()));
    engine.run("deep(n) = n == 0 ? relay(() -> explode(7)) : try 1 + deep(n - 1) catch; 0 end")?;
    let deep = engine.function::<(i64,), i64>("deep")?;
    for _ in 0..2 {
        assert_fails(deep.call(&mut engine, (50,)), ErrorKind::Panic, "at 7");
        assert_computes(&mut engine);
    }
    Ok(())
}

#[test]
fn a_closure_can_use_another_engine() -> Outcome {
    let mut engine = Engine::new();
    engine.register_fn("elsewhere", |text: &str| Engine::new().eval::<i64>(text));
    assert_eq!(
        engine.eval::<i64>("elsewhere(\"1 + 2\") + try elsewhere(\"exit()\") catch; 10 end")?,
        13
    );
    Ok(())
}
