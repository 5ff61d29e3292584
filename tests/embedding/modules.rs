//! Named modules, and their reloading.

use philia::{Engine, ErrorKind, Value};

use crate::{Outcome, assert_fails, scratch_file};

#[test]
fn modules_keep_their_names_apart() -> Outcome {
    let mut engine = Engine::new();
    engine.register_fn("base", || 100i64);
    engine.load_module("first", "k = 1; value() = base() + k")?;
    engine.load_module_file("second", scratch_file("second.jl", "k = 2; value() = base() + k"))?;
    assert_eq!(engine.call::<i64>("first.value", ())?, 101);
    assert_eq!(engine.eval::<i64>("second.value()")?, 102);
    assert_fails(engine.global::<i64>("k"), ErrorKind::Exception, "not defined");
    assert_fails(engine.load_module("Base", ""), ErrorKind::Syntax, "no name for a module");
    engine.unload_module("second")?;
    assert_fails(engine.call::<i64>("second.value", ()), ErrorKind::Exception, "not defined");
    Ok(())
}

#[test]
fn a_reload_drops_what_was_removed() -> Outcome {
    let mut engine = Engine::new();
    let common = "struct Point; x::Int; end; kind(x) = 0";
    let more = "kind(x::Int) = 1; gone() = 1; Base.length(::Point) = 9";
    engine.load_module("rule", &format!("{common}; {more}"))?;
    engine.run("using .rule: kind; caller(x) = kind(x) + 10")?;
    let kind = engine.function::<(i64,), i64>("rule.kind")?;
    let caller = engine.function::<(i64,), i64>("caller")?;
    let gone = engine.function::<(), i64>("rule.gone")?;
    let point: Value = engine.call("rule.Point", (3,))?;
    assert_eq!([kind.call(&mut engine, (5,))?, caller.call(&mut engine, (5,))?], [1, 11]);
    assert_eq!(engine.call::<i64>("length", (&point,))?, 9);

    engine.load_module("rule", &format!("{common}; across(p::Point) = p.x"))?;
    assert_eq!([kind.call(&mut engine, (5,))?, caller.call(&mut engine, (5,))?], [0, 10]);
    assert_fails(gone.call(&mut engine, ()), ErrorKind::Exception, "not defined");
    assert_fails(engine.call::<i64>("length", (&point,)), ErrorKind::Exception, "MethodError");
    assert_eq!(engine.call::<i64>("rule.across", (&point,))?, 3);

    engine.load_module("rule", "struct Point; x::Float64; y; end; gone() = Point(2, 3).x")?;
    assert_eq!(gone.call(&mut engine, ())?, 2);
    assert_eq!(point.get::<i64>(&mut engine, "x")?, 3);
    Ok(())
}

#[test]
fn a_reload_that_fails_keeps_the_old_version() -> Outcome {
    let mut engine = Engine::builder().memory_limit(8 << 20).build();
    let old = "const TABLE = [10]; calls = 0; f(x) = (global calls += 1; x + TABLE[1] + calls)";
    engine.load_module("rule", old)?;
    let f = engine.function::<(i64,), i64>("rule.f")?;
    let start = "const TABLE = [20]; calls = 50; f(x::Int) = -1; added() = 1; f(1)\n";
    for (calls, ending) in
        (1..).zip(["f(x) = (", "error()", "exit()", "zeros(10^9)", "macro m() end"])
    {
        assert!(engine.load_module("rule", &format!("{start}{ending}")).is_err());
        engine.collect_garbage()?;
        assert_eq!(f.call(&mut engine, (100,))?, 110 + calls, "{ending}");
        assert!(!engine.eval::<bool>("isdefined(rule, :added)")?);
    }
    assert!(engine.load_module("fresh", "g() = 1; error()").is_err());
    assert!(!engine.eval::<bool>("@isdefined fresh")?);
    Ok(())
}

#[test]
fn a_reload_frees_the_data_of_old_constants() -> Outcome {
    let mut engine = Engine::builder().memory_limit(8 << 20).build();
    let source = |n| {
        format!(
            "const TABLE = fill({n}, 10^5); const BOTH = (TABLE, fill(1, 10^5))
            total() = sum(TABLE) + sum(BOTH[2])"
        )
    };
    engine.load_module("rule", &source(0))?;
    let total = engine.function::<(), i64>("rule.total")?;
    for n in 1..=20 {
        engine.load_module("rule", &source(n))?;
        assert_eq!(total.call(&mut engine, ())?, (n + 1) * 100_000);
        if n == 3 {
            engine.run("const KEPT = rule.TABLE; kept() = KEPT[end]; kept(); held = rule.BOTH")?;
        }
    }
    engine.collect_garbage()?;
    assert_eq!(engine.eval::<i64>("kept() + held[2][end]")?, 4);
    Ok(())
}
