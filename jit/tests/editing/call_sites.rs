//! Callees and arguments, C's convention, tail calls and bundles.

use std::time::Duration;

use philia_ir::passes::{Level, Pipeline};
use philia_ir::{CallingConvention, Const, EditError, IRCode, Module, Op, Operand, Type};
use philia_jit::{Execution, Runtime};

use crate::edits::{int, value};
use crate::{EXECUTIONS, call, define, parse, runtime, runtime_with};

const ARITHMETIC: &str = "
function add(_2, _3)
#1:
    %1 = add_int(_2, _3)
    return %1
end
function negate(_2)
#1:
    %1 = neg_int(_2)
    return %1
end";

fn calling(runtime: &Runtime, call: &str) -> IRCode {
    parse(runtime, &format!("function f(_2::Int64)\n#1:\n%1 = {call}\nreturn %1\nend"))
}

extern "C" fn triple(number: i64) -> i64 {
    3 * number
}

#[test]
fn callee_arguments_and_convention_are_read_and_set() -> Result<(), EditError> {
    for runtime in EXECUTIONS.map(runtime) {
        define(&runtime, ARITHMETIC);
        assert!(runtime.register_c("triple", triple as extern "C" fn(i64) -> i64));
        let (store, site) = (runtime.store(), value(1));
        let negate = calling(&runtime, "call(negate, _2)").statement(site)?.callee().unwrap();
        let mut code = calling(&runtime, "call(add, _2, 1) [tag(_2)]");
        assert_eq!(code.statement(site)?.arguments(), Some(&[Operand::Argument(1), int(1)][..]));
        assert_eq!(code.signature(site, &runtime)?.arguments, [Type::INT64; 2]);
        assert_eq!(call(&runtime, &code, "5"), "6");

        code.set_callee(site, negate)?;
        code.set_arguments(site, &[Operand::Argument(1)])?;
        assert_eq!(code.statement(site)?.convention(), Some(CallingConvention::Philia));
        assert_eq!(call(&runtime, &code, "5"), "-5");

        code.set_convention(site, CallingConvention::C, Const::Symbol(store.symbol("triple")))?;
        assert_eq!(code.statement(site)?.convention(), Some(CallingConvention::C));
        assert_eq!(call(&runtime, &code, "5"), "15");

        code.add_bundle(site, store.symbol("more"), &[int(1), int(2)])?;
        code.remove_bundle(site, 0)?;
        assert_eq!(code, calling(&runtime, "ccall(:triple, _2) [more(1, 2)]"));
    }
    Ok(())
}

type Mixed = extern "C" fn(i8, f32, u16, bool, i64, f64, i32, u8, i16, u64, u32, i8) -> f64;

#[allow(clippy::too_many_arguments)]
extern "C" fn mixed(
    a: i8,
    b: f32,
    c: u16,
    d: bool,
    e: i64,
    f: f64,
    g: i32,
    h: u8,
    i: i16,
    j: u64,
    k: u32,
    l: i8,
) -> f64 {
    let all = [
        a.into(),
        b.into(),
        c.into(),
        d.into(),
        e as f64,
        f,
        g.into(),
        h.into(),
        i.into(),
        j as f64,
        k.into(),
        l.into(),
    ];
    all.into_iter().fold(0.0, |sum, each: f64| 2.0 * sum + each)
}

extern "C" fn minus_one() -> i8 {
    -1
}

extern "C" fn idle() {}

#[test]
fn a_c_call_passes_every_kind_of_number_and_checks_it() {
    for runtime in EXECUTIONS.map(runtime) {
        assert!(runtime.register_c("mixed", mixed as Mixed));
        assert!(runtime.register_c("minus_one", minus_one as extern "C" fn() -> i8));
        assert!(runtime.register_c("idle", idle as extern "C" fn()));
        assert!(!runtime.register_c("idle", triple as extern "C" fn(i64) -> i64));
        let source = "
            function f(_2)
            #1:
                %1 = ccall(:minus_one)
                %2 = ccall(:idle)
                %3 = zext_int(Int64, %1)
                %4 = ccall(:mixed, %1, 2.5f0, 0xffff, true, %3, _2, Int32(-7), 0xff, Int16(-9), 0x000000000000000a, 0xffffffff, %1)
                %5 = tuple(%2, %4)
                return %5
            end";
        let expected = mixed(-1, 2.5, 0xffff, true, 255, 0.5, -7, 0xff, -9, 10, u32::MAX, -1);
        let expected = runtime.store().display_const(Const::float(expected));
        assert_eq!(
            call(&runtime, &parse(&runtime, source), "0.5"),
            format!("Tuple(nothing, {expected})")
        );
        assert_eq!(call(&runtime, &parse(&runtime, source), "1"), "throws TypeError");
        let rule = |call| {
            let source = format!("function f(_2)\n#1:\n%1 = ccall({call})\nreturn %1\nend");
            IRCode::parse(&source, &runtime).unwrap_err().rule
        };
        assert_eq!(rule(":system"), "there is no C function `system`");
        assert_eq!(rule(":idle, 1"), "`idle` takes 0 arguments");
        assert_eq!(rule("_2"), "a C function is named by a constant symbol");
    }
}

/// Each of these counts `_2` down and calls the next, which `_3` holds in the last two.
const COUNTDOWNS: [&str; 5] = [
    "itself(_2::Int64, _3) => itself, %2, _3",
    "ping(_2::Int64, _3) => pong, %2, _3, 1, 2.0, 3, 4.0, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14",
    "pong(_2::Int64, _3, _4, _5, _6, _7, _8, _9, _10, _11, _12, _13, _14, _15, _16, _17) => ping, %2, _3",
    "dynamic(_2::Int64, _3) => %3, %2, _3",
    "boxing(_2, _3) => %3, %2, _3",
];

fn countdowns(mark: &str) -> String {
    let function = |line: &str| {
        let (head, call) = line.split_once(" => ").unwrap();
        format!(
            "function {head}\n#1:\n%1 = eq_int(_2, 0)\ngoto #3 if not %1\n#2:\nreturn 7\n#3:\n\
             %2 = sub_int(_2, 1)\n%3 = getfield(_3, :contents)\n%4 = {mark} call({call})\nreturn %4\nend\n"
        )
    };
    COUNTDOWNS.map(function).concat()
}

fn count_down(runtime: &Runtime, function: &str, from: &str) -> String {
    let source = format!(
        "function f(_2::Int64)\n#1:\n%1 = new(Box, {function})\n%2 = tail call({function}, _2, %1)\nreturn %2\nend"
    );
    call(runtime, &parse(runtime, &source), from)
}

#[test]
fn tail_calls_use_no_stack() {
    for execution in EXECUTIONS {
        let depth = if execution == Execution::Interpreted { "600000" } else { "4000000" };
        let (marked, plain) = (runtime(execution), runtime(execution));
        define(&marked, &countdowns("tail"));
        define(&plain, &countdowns(""));
        assert_eq!(count_down(&plain, "dynamic", depth), "throws StackOverflowError");
        for function in ["itself", "ping", "dynamic", "boxing"] {
            assert_eq!(count_down(&marked, function, depth), "7", "{function}, {execution:?}");
        }
    }
}

#[test]
fn the_arguments_of_a_dynamic_tail_call_survive_collection() {
    for execution in EXECUTIONS {
        let runtime = runtime_with(execution, |options| options.gc_stress = true);
        define(&runtime, &countdowns("tail"));
        assert_eq!(count_down(&runtime, "boxing", "3000"), "7");
    }
}

#[test]
fn an_endless_chain_of_tail_calls_meets_the_time_limit() {
    for execution in EXECUTIONS {
        let limit = Some(Duration::from_millis(100));
        let runtime = runtime_with(execution, |options| options.time_limit = limit);
        let source = "function spin(_2)\n#1:\n%1 = tail call(spin, _2)\nreturn %1\nend";
        let defined = runtime.define_text(Module::MAIN, source, None);
        assert!(defined.is_ok());
        assert_eq!(call(&runtime, &calling(&runtime, "call(spin, _2)"), "1"), "TimeLimit");
    }
}

#[test]
fn a_bundle_survives_every_pass() {
    let runtime = runtime(Execution::Compiled(Level::O2));
    define(&runtime, ARITHMETIC);
    let source = "
        function f(_2::Int64)
        #1:
            %1 = mul_int(_2, _2)
            %2 = add_int(%1, 0)
            %3 = call(add, 1, 2) [state(%2, 5), empty()]
            return 0
        end";
    let code = runtime.transform(parse(&runtime, source), &Pipeline::standard(Level::O2)).unwrap();
    let [square, call] = code.values()[..] else { panic!("{}", code.display(&runtime)) };
    assert_eq!(code.statement(square).unwrap().op(), Op::MulInt);
    let bundles = code.statement(call).unwrap().bundles();
    let bundles: Vec<_> =
        bundles.map(|it| (runtime.store().symbol_text(it.tag), it.inputs)).collect();
    assert_eq!(bundles, [("state", &[square.into(), int(5)][..]), ("empty", &[])]);
}

/// Two of the arrays do not fit the memory at once.
#[test]
fn a_bundle_keeps_its_inputs_alive_during_the_call() {
    let source = "
        function allocate()
        #1:
            %1 = native(:collect_garbage)
            %2 = array_new(Array{UInt8, 1}, 10000000)
            %3 = native(:collect_garbage)
            return %2
        end
        function f()
        #1:
            %1 = call(allocate) [apart()]
            %2 = tuple(1, %1)
            %3 = call(allocate) [held(INPUT)]
            return 0
        end";
    let outcome = |execution, input| {
        let runtime = runtime_with(execution, |options| options.memory_limit = Some(16 << 20));
        define(&runtime, &source.replace("INPUT", input));
        call(&runtime, &calling(&runtime, "call(f)"), "0")
    };
    assert_eq!(outcome(Execution::Compiled(Level::O2), "1"), "0");
    for execution in EXECUTIONS {
        assert_eq!(outcome(execution, "%2"), "MemoryLimit");
    }
}
