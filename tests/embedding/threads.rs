//! Engines among a host's threads.

use std::thread;
use std::time::Duration;

use philia::{Engine, Error, ErrorKind, Function, InterruptHandle, Value};
use rayon::prelude::*;

use crate::{Outcome, assert_computes, assert_fails, engine_with};

const _: () = {
    const fn is_shareable<T: Send + Sync>() {}
    is_shareable::<(Error, Value, InterruptHandle, Function<(i64,), i64>)>();
};

#[test]
fn a_small_stack_serves() -> Outcome {
    let work = || {
        let mut engine = engine_with("depth(n) = n == 0 ? 0 : 1 + depth(n - 1)");
        let depth = engine.function::<(i64,), i64>("depth")?;
        assert_eq!(depth.call(&mut engine, (100_000,))?, 100_000);
        let overflow = depth.call(&mut engine, (-1,)).unwrap_err();
        assert!(overflow.to_string().contains("StackOverflowError"));
        // Each handler is a first call, just short of the overflow.
        engine.run("brink(n) = try brink(n + 1) catch; length(repr([n => 1.5])) end; brink(0)")?;
        let nested = |open: &str, count| format!("{}1{}", open.repeat(count), ")".repeat(count));
        assert_eq!(engine.formula::<(), i64>(&nested("-(", 200), &[])?.call(&mut engine, ())?, 1);
        engine.run(&format!("closures() = {}", nested("(() -> ", 200)))?;
        assert!(engine.run(&nested("(", 100_000)).is_err());
        engine.run("chain = foldl((rest, _) -> Any[rest], 1:200_000; init = []); GC.gc()")?;
        assert_computes(&mut engine);
        Ok(())
    };
    thread::Builder::new().stack_size(256 << 10).spawn(work).unwrap().join().unwrap()
}

#[test]
fn an_engine_moves_through_tokio() -> Outcome {
    let mut engine = Engine::builder().time_limit(Duration::from_secs(100)).build();
    engine.run("seen = Int[]; note(n) = sum(push!(seen, n))")?;
    let note = engine.function::<(i64,), i64>("note")?;
    tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(async {
        for (n, expected) in [(1, 1), (2, 3), (3, 6)] {
            let note = note.clone();
            let work = move || (note.call(&mut engine, (n,)), engine);
            let total;
            (total, engine) = tokio::task::spawn_blocking(work).await.unwrap();
            assert_eq!(total?, expected);
        }
        assert_eq!(note.call(&mut engine, (4,))?, 10);
        Ok(())
    })
}

#[test]
fn many_engines_run_at_once() -> Outcome {
    let total = |n: i64| {
        let mut engine = Engine::builder().memory_limit(1 << 20).build();
        engine.set_const("N", n)?;
        engine.eval::<i64>(
            "let total = 0; for _ in 1:2000; total += fill(N, 100)[end] end; total end",
        )
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(8).build().unwrap();
    let totals =
        pool.install(|| (0..16i64).into_par_iter().map(total).collect::<Result<Vec<_>, _>>())?;
    assert_eq!(totals, Vec::from_iter((0..16).map(|n| 2000 * n)));
    Ok(())
}

#[test]
fn an_engine_refuses_what_another_made() -> Outcome {
    let [mut first, mut second] = [(); 2].map(|()| engine_with("f(x) = x"));
    let list: Value = first.eval("[1]")?;
    let [foreign, own] = [first.function::<(Value,), Value>("f")?, second.function("f")?];
    let (kind, smuggled) = (ErrorKind::WrongEngine, list.clone());
    for _ in 0..2 {
        assert_fails(foreign.call(&mut second, (Value::NOTHING,)), kind, "function");
        assert_fails(foreign.compile_ahead(&mut second), kind, "function");
        assert_fails(own.call(&mut second, (list.clone(),)), kind, "value");
        assert_fails(second.set_global("x", vec![(1, &list)]), kind, "value");
        assert_fails(second.call::<()>("f", (&foreign,)), kind, "function");
        assert_fails(list.to::<Vec<i64>>(&mut second), kind, "value");
        first = Engine::new();
    }
    second.register_fn("smuggle", move || smuggled.clone());
    assert_fails(second.run("smuggle()"), ErrorKind::Exception, "another engine");
    assert_eq!(first.eval::<Value>("3")?.to::<i64>(&mut second)?, 3);
    let handle = first.interrupt_handle();
    drop(first);
    handle.interrupt();
    Ok(())
}
