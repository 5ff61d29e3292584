//! Running source, globals, handles, formulas and dynamic calls.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use philia::{Context, Engine, ErrorKind, Function, Level, Value};

use crate::{Outcome, assert_computes, assert_fails, engine_with, scratch_file};

#[test]
fn every_way_of_running_gives_the_same() -> Outcome {
    let limited = Engine::builder().memory_limit(64 << 20).time_limit(Duration::from_secs(100));
    let others = [
        Engine::builder().interpret(),
        Engine::builder().optimize(Level::O0),
        Engine::builder().gc_stress(true),
    ];
    for builder in others.into_iter().chain([limited]) {
        let mut engine = builder.build();
        engine.register_fn("scale", |x: f64, k: i64| x * k as f64);
        engine.run("f(x) = scale(x, 3) + 1; tag!(xs, s) = (xs[1] = 5; (s * \"!\", [xs[2]]))")?;
        assert_eq!(engine.eval::<i64>("sum(1:10)")?, 55);
        let f = engine.function::<(f64,), f64>("f")?;
        assert_eq!(f.call(&mut engine, (2.0,))?, 7.0);
        let tag = engine.function::<(&mut [u8], &str), (String, Vec<u8>)>("tag!")?;
        let mut bytes = [1, 2];
        assert_eq!(tag.call(&mut engine, (&mut bytes, "a"))?, ("a!".into(), vec![2]));
        assert_eq!(bytes, [5, 2]);
    }
    Ok(())
}

#[test]
fn a_file_runs_without_a_grant() -> Outcome {
    let mut engine = Engine::new();
    engine.run_file(scratch_file("answer.jl", "answer = 6 * 7"))?;
    assert_eq!(engine.global::<i64>("answer")?, 42);
    assert_fails(engine.run_file("no/such/file.jl"), ErrorKind::Io, "no/such/file.jl");
    Ok(())
}

#[test]
fn globals_are_read_and_assigned() -> Outcome {
    let mut engine = engine_with("typed::Float64 = 1; const FIXED = 2; module M; inner = 3; end");
    engine.set_global("typed", 4)?;
    assert!(engine.eval::<bool>("typed === 4.0")?);
    engine.set_global("M.inner", "text")?;
    assert_eq!(engine.global::<String>("M.inner")?, "text");
    assert_fails(engine.set_global("FIXED", 3), ErrorKind::Exception, "constant");
    assert_fails(engine.set_global("typed", "text"), ErrorKind::Exception, "convert");
    assert_fails(engine.global::<i64>("absent"), ErrorKind::Exception, "`absent` not defined");
    assert_fails(engine.global::<i64>("FIXED.x"), ErrorKind::Exception, "Module");

    engine.set_const("RATE", 2)?;
    let scaled = engine.formula::<(i64,), i64>("RATE * x", &["x"])?;
    assert_eq!(scaled.call(&mut engine, (5,))?, 10);
    engine.set_const("RATE", 3)?;
    assert_eq!(scaled.call(&mut engine, (5,))?, 15);
    Ok(())
}

#[test]
fn a_handle_is_checked_when_it_is_made() {
    let mut engine = engine_with("name(n::Int) = \"n\"");
    assert_fails(engine.function::<(i64,), i64>("nome"), ErrorKind::Exception, "`nome`");
    assert_fails(
        engine.function::<(f64,), String>("name"),
        ErrorKind::Exception,
        "name(::Float64)",
    );
    assert_fails(engine.function::<(), String>("name"), ErrorKind::Exception, "MethodError");
    assert_fails(engine.function::<(i64,), f64>("name"), ErrorKind::Conversion, "gives String");
}

#[test]
fn a_handle_follows_redefinitions_and_converts() -> Outcome {
    let mut engine = engine_with("helper(x) = x + 1; f(x) = helper(x)");
    let f = engine.function::<(i64,), f64>("f")?;
    for (source, expected) in [
        ("", 3.0),
        ("helper(x) = x / 4", 0.5),
        ("f(x::Int) = x > 1 ? 7 : 0.5", 7.0),
        ("f(x::Int) = x // 8", 0.25),
    ] {
        engine.run(source)?;
        assert_eq!([f.call(&mut engine, (2,))?, f.clone().call(&mut engine, (2,))?], [expected; 2]);
    }
    engine.run("f(x::Int) = \"text\"")?;
    assert_fails(f.call(&mut engine, (2,)), ErrorKind::Conversion, "String");

    engine.run("adder(k) = x -> x + k; g = adder(1)")?;
    let g = engine.function::<(i64,), i64>("g")?;
    assert_eq!(g.call(&mut engine, (1,))?, 2);
    engine.run("g = adder(10)")?;
    assert_eq!(g.call(&mut engine, (1,))?, 11);
    Ok(())
}

#[test]
fn code_that_is_still_in_use_survives_many_redefinitions() -> Outcome {
    let mut engine = engine_with(
        "@noinline pick(x, k) = k == 0 ? x : pick(x, k - 1) + 1; stays(x) = pick(x, 3) + x^5
        rest(xs...) = length(xs)",
    );
    let stays = engine.function::<(i64,), i64>("stays")?;
    let rest = engine.function::<((), ()), i64>("rest")?;
    for n in 0..400 {
        assert_eq!(engine.eval::<i64>(&format!("f(x) = pick(x, {n}) + x^{}; f(1)", n % 7))?, n + 2);
        if n % 100 == 99 {
            assert_eq!(
                [stays.call(&mut engine, (2,))?, rest.call(&mut engine, ((), ()))?],
                [37, 2]
            );
        }
    }
    Ok(())
}

#[test]
fn a_handle_passes_every_kind_of_argument() -> Outcome {
    let mut engine = engine_with("all_of(xs...) = xs; or_zero(x) = something(x, 0); neg(x) = -x");
    type Many = (i8, u16, i32, u64, f32, f64, bool, char, String, (i64, f64), Vec<i64>, ());
    let many: Many = (-1, 2, -3, 4, 0.5, 1.5, true, 'é', "s".into(), (1, 2.0), vec![7], ());
    assert_eq!(engine.function::<Many, Many>("all_of")?.call(&mut engine, many.clone())?, many);
    let or_zero = engine.function::<(Option<i64>,), i64>("or_zero")?;
    assert_eq!(
        [or_zero.call(&mut engine, (None,))?, or_zero.call(&mut engine, (Some(3),))?],
        [0, 3]
    );
    assert_eq!(engine.function::<(i8,), i64>("neg")?.call(&mut engine, (5,))?, -5);
    assert_eq!(engine.function::<(u8,), f64>("neg")?.call(&mut engine, (5,))?, 251.0);
    assert_eq!(engine.function::<(f32,), f32>("neg")?.call(&mut engine, (0.5,))?, -0.5);
    assert_eq!(engine.function::<(i64,), f32>("Float32")?.call(&mut engine, (3,))?, 3.0);
    Ok(())
}

#[test]
fn a_formula_defines_nothing_and_knows_its_names() -> Outcome {
    let mut engine = engine_with("tax(x) = x / 10");
    let total =
        engine.formula::<(f64, i64), f64>("(net = price * n) + tax(net)", &["price", "n"])?;
    let squares = engine.formula::<(i64,), i64>("sum(k^2 for k in 1:n)", &["n"])?;
    assert_eq!(total.call(&mut engine, (5.0, 2))?, 11.0);
    assert_eq!(squares.call(&mut engine, (3,))?, 14);
    assert!(!engine.eval::<bool>("@isdefined(net) || @isdefined(price) || @isdefined(formula)")?);

    let mut formula = |text| engine.formula::<(f64,), f64>(text, &["x"]);
    assert_fails(formula("x > 0 ? x : prize"), ErrorKind::Exception, "`prize`");
    assert_fails(formula("sum(y -> y + z, 1:x)"), ErrorKind::Exception, "`z`");
    assert_fails(formula("global kept = x"), ErrorKind::Syntax, "global `kept`");
    assert_fails(formula("x\nx"), ErrorKind::Syntax, "one expression");
    assert_fails(formula(""), ErrorKind::Syntax, "one expression");
    assert_fails(formula("string(x)"), ErrorKind::Conversion, "String");
    for text in
        ["x +", "x end; f(x) = begin x", "struct S end", "Base.abs(y::Int) = 1", "const c = 1"]
    {
        assert!(formula(text).is_err(), "{text}");
    }
    assert_eq!(formula("x + prize").unwrap_err().position().map(|at| at.column), Some(5));
    assert_fails(engine.formula::<(f64,), f64>("1", &["a b"]), ErrorKind::Syntax, "a b");
    assert_fails(engine.formula::<(f64,), f64>("1", &[]), ErrorKind::Conversion, "0 names");
    assert_eq!(total.call(&mut engine, (10.0, 1))?, 11.0);
    Ok(())
}

#[test]
fn compiling_ahead_leaves_nothing_for_the_first_call() -> Outcome {
    let mut engine = engine_with(
        "@noinline inner(x) = 2x; @noinline middle(x) = inner(x) + 1; outer(x) = middle(x) + 1",
    );
    let outer = engine.function::<(i64,), i64>("outer")?;
    outer.compile_ahead(&mut engine)?;
    let compiled = Arc::new(AtomicUsize::new(0));
    let counter = compiled.clone();
    engine.runtime()?.observe(move |_, _| _ = counter.fetch_add(1, Relaxed));
    assert_eq!(outer.call(&mut engine, (4,))?, 10);
    assert_eq!(compiled.load(Relaxed), 0);
    assert_eq!(engine.call::<f64>("outer", (4.0,))?, 10.0);
    assert_ne!(compiled.load(Relaxed), 0);
    Ok(())
}

#[test]
fn a_seed_repeats_the_random_numbers() -> Outcome {
    let draw = |seed| {
        let mut engine = Engine::new();
        engine.seed(seed)?;
        engine.eval::<(f64, f64)>("(rand(), rand())")
    };
    assert_eq!(draw(7)?, draw(7)?);
    assert_ne!(draw(7)?, draw(u64::MAX)?);
    Ok(())
}

#[test]
fn dynamic_values_stay_alive_and_can_be_used() -> Outcome {
    let mut engine = engine_with("mutable struct Box; item; end");
    let boxed: Value = engine.call("Box", (vec![1i64, 2],))?;
    let count: Value = engine.eval("let n = 0; k -> n += k end")?;
    engine.collect_garbage()?;
    assert_eq!(boxed.type_name(&mut engine)?, "Box");
    assert_eq!(boxed.get::<Vec<i64>>(&mut engine, "item")?, [1, 2]);
    boxed.set(&mut engine, "item", 'x')?;
    assert_eq!(boxed.repr(&mut engine)?, "Box('x')");
    assert_eq!(count.call::<i64>(&mut engine, (2,))?, 2);
    let three = engine.value(3i64)?;
    assert_eq!(format!("{three:?} {boxed:?}"), "Value(3) Value(..)");
    assert_eq!(count.apply::<i64>(&mut engine, &[three])?, 5);
    let typed: Function<(i64,), i64> = count.to(&mut engine)?;
    assert_eq!(typed.call(&mut engine, (1,))?, 6);
    assert_eq!(engine.call::<Vec<i64>>("map", (&typed, vec![1i64, 1]))?, [7, 8]);
    assert_fails(boxed.call::<()>(&mut engine, ()), ErrorKind::Exception, "not callable");
    Ok(())
}

#[test]
fn host_and_script_call_each_other_by_turns() -> Outcome {
    let mut engine = engine_with("down(n) = n == 0 ? 0 : 1 + through_host(n - 1)");
    engine.register_fn("through_host", |context: &mut Context, n: i64| {
        context.call::<i64>("down", (n,))
    });
    engine.register_fn("evaluate", |context: &mut Context, text: &str| context.eval::<Value>(text));
    assert_eq!(engine.call::<i64>("down", (500,))?, 500);
    assert_eq!(engine.eval::<i64>("evaluate(\"later() = 4; later()\") + invokelatest(later)")?, 8);
    assert_fails(engine.call::<i64>("down", (-1,)), ErrorKind::Exception, "StackOverflowError");
    assert_computes(&mut engine);
    Ok(())
}

#[test]
fn a_callback_outlives_the_call_that_gave_it() -> Outcome {
    let (sender, receiver) = std::sync::mpsc::channel();
    let mut engine = Engine::new();
    engine
        .register_fn("on_tick", move |handler: Function<(i64,), i64>| sender.send(handler).is_ok());
    engine.run("let seen = Int[]; on_tick() do n; sum(push!(seen, n)) end end")?;
    let handler = receiver.recv().unwrap();
    engine.collect_garbage()?;
    assert_eq!([handler.call(&mut engine, (1,))?, handler.call(&mut engine, (2,))?], [1, 3]);
    Ok(())
}
