//! Scripts that would never end, or would fill the memory. A limit that fails to hold hangs a test.

use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use philia::{Context, Engine, ErrorKind, Value};

use crate::{Outcome, assert_computes, assert_fails};

/// Each calls `started()` when only its endless part is left.
const ENDLESS: &[&str] = &[
    "started(); while true end",
    "spin(n) = (started(); while n != 1; n += 2 end); spin(0)",
    "started(); for i in 1:typemax(Int), j in 1:3 end; while true end",
    "fib(n) = n < 2 ? n : fib(n - 1) + fib(n - 2); fib(1); started(); fib(100)",
    "stubborn() = (started(); while true; try while true end catch finally end end); stubborn()",
    "again() = try again() catch; again() end; started(); again()",
    "let xs = zeros(1000); started(); while true; xs .+= 1 end end",
    "let; started(); sum(x -> x & 3, Iterators.countfrom(1)) end",
    "sleep(0.001); started(); sleep(10^6)",
    "let; started(); Threads.@threads for i in 1:2; while true end end end",
    "swallow(() -> (started(); while true end)); while true end",
    "let; started(); patient() end",
    #[cfg(feature = "bigint")]
    "big(3)^2; started(); big(3)^(2 * 10^9)",
    #[cfg(feature = "bigint")]
    "let n = (big(1) << 10^8) - 1; string(n >> 10^8); started(); string(n) end",
    #[cfg(feature = "bigint")]
    "let n = (big(1) << 10^8) - 1; started(); n ÷ (n >> (10^8 ÷ 2) - 12345); isqrt(n) end",
];

/// An interrupt ends each at a known point, which a time limit could not on a slow machine.
#[test]
fn an_interrupt_stops_every_endless_script() {
    let mut engine = Engine::builder().threads(2.try_into().unwrap()).build();
    let (handle, (sender, starts)) = (engine.interrupt_handle(), mpsc::channel());
    engine.register_fn("started", move || sender.send(()));
    engine.register_fn("swallow", |context: &mut Context, f: Value| {
        f.call::<()>(context, ()).is_err()
    });
    engine.register_fn("patient", |context: &mut Context| -> Outcome {
        loop {
            context.check_limits()?;
        }
    });
    let interrupter = thread::spawn(move || {
        for () in starts {
            thread::sleep(Duration::from_millis(30));
            handle.interrupt();
        }
    });
    for script in ENDLESS {
        eprintln!("{script}");
        assert_fails(engine.run(script), ErrorKind::Interrupted, "");
        assert_computes(&mut engine);
    }
    engine.interrupt_handle().interrupt();
    assert_computes(&mut engine);
    drop(engine);
    interrupter.join().unwrap();
}

/// A slow or busy machine may need several tries for anything.
fn patiently<T>(mut work: impl FnMut() -> Result<T, philia::Error>) -> T {
    let is_late = |error: &philia::Error| error.kind() == ErrorKind::TimeLimit;
    let mut outcomes = std::iter::repeat_with(&mut work).take(50);
    outcomes.find(|outcome| !outcome.as_ref().is_err_and(is_late)).unwrap().unwrap()
}

#[test]
fn the_time_limit_is_for_each_run_and_call() {
    let mut engine = Engine::builder().time_limit(Duration::from_millis(100)).build();
    patiently(|| engine.run("spin(n) = (while n != 0; try n -= 2 catch end end; 7)"));
    let spin = patiently(|| engine.function::<(i64,), i64>("spin"));
    for idle in [0, 250] {
        thread::sleep(Duration::from_millis(idle));
        assert_fails(spin.call(&mut engine, (1,)), ErrorKind::TimeLimit, "time limit");
        assert_eq!(patiently(|| spin.call(&mut engine, (4,))), 7);
    }
    assert_fails(engine.run("while true; try spin(1) catch end end"), ErrorKind::TimeLimit, "");
    let unprintable =
        "struct Odd <: Exception end; Base.showerror(io::IO, ::Odd) = spin(1); throw(Odd())";
    assert!(engine.run(unprintable).is_err());
}

#[test]
fn the_time_limit_holds_in_the_compiler() {
    for script in [
        "grow(x, ::Val{N}) where {N} = grow(x, Val(N + 1)) + 1; while true; try grow(1, Val(0)) catch end end",
        "fork(x, n) = n == 0 ? 0 : fork((x, 1), n - 1) + fork((x, 1.0), n - 1); fork(1, 60)",
        &(0..60).fold("g0(x) = x\n".to_owned(), |all, n| {
            format!("{all}g{}(x) = g{n}(Ref(x)) === g{n}(Some(x))\n", n + 1)
        }),
    ] {
        let mut engine = Engine::builder().time_limit(Duration::from_millis(200)).build();
        assert_fails(engine.run(&format!("{script}\ng60(1)")), ErrorKind::TimeLimit, "");
    }
}

const GREEDY: &[&str] = &[
    "zeros(10^10)",
    "try zeros(10^7) catch end",
    "let xs = Int[]; while true; push!(xs, 1) end end",
    "let xs = []; while true; try push!(xs, zeros(100)) catch end end end",
    "mutable struct Link; next; end; let l = Link(0); while l.next !== nothing; l = Link(l) end end",
    "let s = \"x\"; while true; s *= s end end",
    "\"x\"^(10^10)",
    "let d = Dict{Int,Int}(); for i in 1:10^10; d[i] = i end end",
    "let io = IOBuffer(); while true; print(io, \"some text\") end end",
    #[cfg(feature = "bigint")]
    "big(3)^(10^9)",
    #[cfg(feature = "bigint")]
    "big(1) << 10^9",
];

#[test]
fn the_memory_limit_stops_every_greedy_script() {
    let mut engine = Engine::builder().memory_limit(4 << 20).build();
    let long = "x = [1, 2]\n".repeat(100_000);
    assert_fails(engine.run(&long), ErrorKind::MemoryLimit, "memory limit");
    for script in GREEDY {
        eprintln!("{script}");
        assert_fails(engine.run(script), ErrorKind::MemoryLimit, "memory limit");
        assert_computes(&mut engine);
        assert_eq!(engine.eval::<usize>("length(zeros(UInt8, 3 << 20))").unwrap(), 3 << 20);
    }
}

#[test]
fn symbols_and_types_count_towards_the_memory_limit() {
    for script in [
        "let s = \"s\"^10^4; for i in 1:10^10; Symbol(s, i) end end",
        "for i in 1:10^10; global v = Val(i) end",
    ] {
        let mut engine = Engine::builder().memory_limit(4 << 20).build();
        assert_fails(engine.run(script), ErrorKind::MemoryLimit, "memory limit");
        assert_computes(&mut engine);
    }
}

#[test]
fn garbage_does_not_count_and_hoarded_data_can_be_freed() -> Outcome {
    let mut engine = Engine::builder().memory_limit(4 << 20).build();
    let churn = "sum(_ -> length(zeros(1000)), 1:5000)";
    assert_eq!(engine.eval::<i64>(churn)?, 5_000_000);
    engine.run("hoard = []; more() = while true; push!(hoard, zeros(100)) end")?;
    assert_fails(engine.run("more()"), ErrorKind::MemoryLimit, "");
    assert_eq!(engine.eval::<i64>(churn)?, 5_000_000);
    for _ in 0..10 {
        assert_fails(engine.run("more()"), ErrorKind::MemoryLimit, "");
    }
    assert!(engine.collect_garbage()? < 12 << 20);
    engine.run("hoard = nothing")?;
    assert!(engine.collect_garbage()? < 1 << 20);
    assert_fails(
        engine.run("a = zeros(400_000); b = copy(a); c = copy(a)"),
        ErrorKind::MemoryLimit,
        "",
    );
    Ok(())
}

#[test]
fn a_result_cannot_fill_the_hosts_memory() -> Outcome {
    let mut engine = Engine::builder().memory_limit(4 << 20).build();
    let kind = ErrorKind::MemoryLimit;
    assert_fails(engine.eval::<Vec<String>>("fill(\"x\"^10^6, 10^5)"), kind, "");
    assert_fails(engine.eval::<Vec<Vec<f64>>>("fill(zeros(10^5), 10^5)"), kind, "");
    assert_fails(engine.eval::<Vec<i64>>("1:10^12"), kind, "");
    assert_fails(engine.eval::<Vec<()>>("Vector{Nothing}(undef, 10^15)"), kind, "");
    engine.register_fn("size_of", |texts: Vec<String>| texts.concat().len());
    assert_eq!(engine.eval::<i64>("sum(_ -> size_of([\"x\"^10^5]), 1:100)")?, 10_000_000);
    Ok(())
}

#[test]
fn values_with_shared_parts_are_compared_and_hashed_at_once() -> Outcome {
    let source = "struct Fork; left; right; end
        tree(leaf) = foldl((t, _) -> Fork(t, t), 1:200; init = leaf)
        doubled(t, n) = n == 0 ? t : doubled((t, t), n - 1)
        const DOUBLED = doubled(1, 40)
        odd() = Fork(tree(2), tree(1))
        (tree(1) === tree(1), Fork(tree(1), tree(1)) === odd(), objectid(tree(1)) == objectid(tree(1)))";
    assert_eq!(Engine::new().eval::<(bool, bool, bool)>(source)?, (true, false, true));
    Ok(())
}

#[cfg(feature = "regex")]
#[test]
fn a_regex_is_bounded_beforehand() {
    let mut engine = Engine::builder().memory_limit(16 << 20).build();
    for script in [r#"occursin(r"(\pL{999}){99}", "")"#, r#"Regex("\\w"^10^6)"#] {
        assert_fails(engine.run(script), ErrorKind::Unsupported, "regular expression");
    }
    assert_computes(&mut engine);
}

#[cfg(feature = "cli")]
#[test]
fn the_command_line_has_the_same_limits() {
    for (arguments, words) in [
        (["--timeout", "0.1", "-e", "while true; try while true end catch end end"], "time limit"),
        (["--max-memory", "4M", "-e", "xs = []; while true; push!(xs, [1]) end"], "memory limit"),
        (["--max-memory", "64K", "-e", "read(stdin)"], "memory limit"),
    ] {
        let run =
            crate::support::run(crate::support::philia().args(arguments), &"x".repeat(1 << 20));
        assert!(run.status == Some(1) && run.stderr.contains(words), "{run:?}");
    }
}
