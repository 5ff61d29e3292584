//! The tasks in each language, in the order of `TASKS`, by the fastest way that its API offers.

use std::time::Duration;

use crate::{Outcome, Work, adding};

pub fn philia(is_limited: bool) -> Outcome<[Work; 4]> {
    const ADD: &str = "add(a, b) = a + b";
    const FIB: &str = "fib(n) = n < 2 ? n : fib(n - 1) + fib(n - 2)";
    const LOOP: &str = "function count_up(n)
        total = 0
        for i in 1:n
            total = host_add(total, i)
        end
        return total
    end";
    let engine = move |source| -> Outcome<philia::Engine> {
        let mut builder = philia::Engine::builder();
        if is_limited {
            builder = builder.time_limit(Duration::from_secs(10)).memory_limit(64 << 20);
        }
        let mut engine = builder.build();
        engine.run(source)?;
        Ok(engine)
    };
    let (mut adder, mut recurser, mut caller) = (engine(ADD)?, engine(FIB)?, engine(LOOP)?);
    caller.register_fn("host_add", |a: i64, b: i64| a + b);
    let add = adder.function::<(i64, i64), i64>("add")?;
    let fib = recurser.function::<(i64,), i64>("fib")?;
    let count_up = caller.function::<(i64,), i64>("count_up")?;
    Ok([
        adding!(|a, b| add.call(&mut adder, (a, b))?),
        adding!(|total, _| total + fib.call(&mut recurser, (30,))?),
        adding!(|a, b| {
            let mut engine = engine(ADD)?;
            engine.function::<(i64, i64), i64>("add")?.call(&mut engine, (a, b))?
        }),
        Box::new(move |times| Ok(count_up.call(&mut caller, (times,))?)),
    ])
}

pub fn mlua() -> Outcome<[Work; 4]> {
    const ADD: &str = "return function(a, b) return a + b end";
    const FIB: &str = "local function fib(n)
        if n < 2 then return n else return fib(n - 1) + fib(n - 2) end
    end
    return fib";
    const LOOP: &str = "return function(n)
        local total, host_add = 0, host_add
        for i = 1, n do total = host_add(total, i) end
        return total
    end";
    let compiled = |source: &str| -> Outcome<(mlua::Function, mlua::Lua)> {
        let lua = mlua::Lua::new();
        Ok((lua.load(source).eval()?, lua))
    };
    let (add, fib, count_up) = (compiled(ADD)?, compiled(FIB)?, compiled(LOOP)?);
    let host_add = count_up.1.create_function(|_, (a, b): (i64, i64)| Ok(a + b))?;
    count_up.1.globals().set("host_add", host_add)?;
    // Each closure takes the whole pair, since a function does not keep its state alive.
    fn function(pair: &(mlua::Function, mlua::Lua)) -> &mlua::Function {
        &pair.0
    }
    Ok([
        adding!(|a, b| function(&add).call::<i64>((a, b))?),
        adding!(|total, _| total + function(&fib).call::<i64>(30)?),
        adding!(|a, b| function(&compiled(ADD)?).call::<i64>((a, b))?),
        Box::new(move |times| Ok(function(&count_up).call(times)?)),
    ])
}

pub fn rhai() -> Outcome<[Work; 4]> {
    const ADD: &str = "fn add(a, b) { a + b }";
    const FIB: &str = "fn fib(n) { if n < 2 { n } else { fib(n - 1) + fib(n - 2) } }";
    const LOOP: &str =
        "fn count_up(n) { let total = 0; for i in 1..=n { total = host_add(total, i); } total }";
    struct Script(rhai::Engine, rhai::AST);
    impl Script {
        fn new(source: &str) -> Outcome<Script> {
            let engine = rhai::Engine::new();
            let tree = engine.compile(source)?;
            Ok(Script(engine, tree))
        }

        fn call(&self, name: &str, arguments: impl rhai::FuncArgs) -> Outcome<i64> {
            let (options, mut scope) =
                (rhai::CallFnOptions::new().eval_ast(false), rhai::Scope::new());
            Ok(self.0.call_fn_with_options(options, &mut scope, &self.1, name, arguments)?)
        }
    }
    let (add, fib, mut count_up) = (Script::new(ADD)?, Script::new(FIB)?, Script::new(LOOP)?);
    count_up.0.register_fn("host_add", |a: i64, b: i64| a + b);
    Ok([
        adding!(|a, b| add.call("add", (a, b))?),
        adding!(|total, _| total + fib.call("fib", (30i64,))?),
        adding!(|a, b| Script::new(ADD)?.call("add", (a, b))?),
        Box::new(move |times| count_up.call("count_up", (times,))),
    ])
}

pub fn roto() -> Outcome<[Work; 4]> {
    const ADD: &str = "fn add(a: i64, b: i64) -> i64 { a + b }";
    const FIB: &str = "fn fib(n: i64) -> i64 { if n < 2 { n } else { fib(n - 1) + fib(n - 2) } }";
    const LOOP: &str = "fn count_up(n: i64) -> i64 {
        let total = 0;
        let i = 1;
        while i <= n { total = host_add(total, i); i = i + 1; }
        total
    }";
    macro_rules! compiled {
        ($runtime:expr, $source:expr, $name:literal: $signature:ty) => {
            roto::FileTree::test_file("benchmark.roto", $source, 0)
                .compile(&$runtime)
                .map_err(|error| error.to_string())?
                .get_function::<$signature>($name)
                .map_err(|error| error.to_string())?
        };
    }
    let library = roto::library! {
        /// Adds two numbers.
        fn host_add(a: i64, b: i64) -> i64 {
            a + b
        }
    };
    let runtime = roto::Runtime::from_lib(library).map_err(|error| error.to_string())?;
    let add = compiled!(runtime, ADD, "add": fn(i64, i64) -> i64);
    let fib = compiled!(runtime, FIB, "fib": fn(i64) -> i64);
    let count_up = compiled!(runtime, LOOP, "count_up": fn(i64) -> i64);
    Ok([
        adding!(|a, b| add.call(a, b)),
        adding!(|total, _| total + fib.call(30)),
        adding!(|a, b| compiled!(roto::Runtime::new(), ADD, "add": fn(i64, i64) -> i64).call(a, b)),
        Box::new(move |times| Ok(count_up.call(times))),
    ])
}
