//! Calls, unwinding, the slow paths and the limits.

use std::sync::atomic::Ordering::Relaxed;

use RegClass::{Float, Int};

use super::*;

fn call(callee: Callee, argument: VReg, result: VReg, site: u32) -> Inst {
    Inst::Call {
        callee,
        arguments: [argument][..].into(),
        results: [result][..].into(),
        site: Site(site),
    }
}

/// Doubles an even number, and throws from site 1 for an odd one.
pub fn thrower() -> Function {
    let (mut builder, n) = Builder::new();
    let odd = builder.binary(BinaryOp::And, n, Source::Imm(1));
    let condition = test(IntTest::Ne, odd, Source::Imm(0));
    builder.push(Inst::Guard { condition, fails_if: true, trap: reversal(&[n], 1) });
    let double = builder.binary(BinaryOp::Add, n, Source::Reg(n));
    builder.finish(&[double])
}

/// Passes its argument on from `site`, and adds one to the result.
fn caller(callee: Callee, site: u32) -> Function {
    let (mut builder, n) = Builder::new();
    let result = builder.define(Int, |result| call(callee, n, result, site));
    let sum = builder.binary(BinaryOp::Add, result, Source::Imm(1));
    builder.finish(&[sum])
}

/// Gives the callee's result, or if that throws, a hundred times the argument.
pub fn catcher(callee: Callee, site: u32) -> Function {
    let (mut builder, n) = Builder::new();
    let hundredfold = builder.binary(BinaryOp::Mul, n, Source::Imm(100));
    let result = builder.register(Int);
    let handler = builder.catch(call(callee, n, result, site));
    builder.give(&[result]);
    builder.current = handler;
    builder.finish(&[hundredfold])
}

/// Runs what `build` adds while as many values are live as there are registers.
pub fn under_pressure(runtime: &Runtime, build: impl FnOnce(&mut Builder, VReg)) -> Option<()> {
    let (mut builder, memory) = Builder::new();
    // One register is left for `memory`.
    let classes: Vec<_> =
        Host::CONVENTION.allocatable.into_iter().skip(1).map(|it| it.class()).collect();
    let values: Vec<_> = classes
        .iter()
        .enumerate()
        .map(|(at, &class)| builder.load(class, word(memory, at)))
        .collect();
    build(&mut builder, memory);
    for (position, &value) in values.iter().rev().enumerate() {
        builder.store(value, word(memory, position));
    }
    let code = runtime.compile(&builder.finish(&[memory]));
    let mut words: Vec<u64> =
        (1..=classes.len() as u64).map(|n| n * 0x0101_0101_0101_0101).collect();
    let expected: Vec<u64> = words.iter().rev().copied().collect();
    runtime.call_on(&code, &mut words)?;
    assert_eq!(words, expected);
    Some(())
}

#[test]
fn an_error_unwinds_through_frames_to_a_handler_or_to_rust() {
    in_every_mode(|runtime| {
        let inner = runtime.compile(&thrower());
        let middle = runtime.compile(&caller(Callee::Address(inner.entry), 2));
        let catching = runtime.compile(&catcher(Callee::Address(middle.entry), 3));
        let outer = runtime.compile(&caller(Callee::Address(catching.entry), 4));
        assert_eq!(runtime.call(&outer, 4), Some(10));
        assert_eq!(runtime.call(&outer, 5), Some(501));
        assert_eq!(runtime.call(&middle, 7), None);
        assert_eq!(runtime.logged("site"), [1, 2, 3, 1, 2]);
        assert_eq!(runtime.logged("word"), [5, 7]);
    });
}

#[test]
fn a_trap_gets_its_words_from_registers_slots_and_constants() {
    in_every_mode(|runtime| {
        let (mut builder, memory) = Builder::new();
        let mut arguments: Vec<_> =
            (0..40).map(|at| builder.load([Int, Float][at % 2], word(memory, at))).collect();
        builder.push(Inst::Poll { site: Site(1) });
        let constants = [5, 1 << 20, 1 << 40, u64::MAX];
        arguments.extend(constants.map(|bits| builder.constant(Int, bits)));
        let condition = test(IntTest::Eq, memory, Source::Imm(0));
        builder.push(Inst::Guard { condition, fails_if: false, trap: reversal(&arguments, 2) });
        let code = runtime.compile(&builder.finish(&[memory]));
        let mut words: Vec<u64> = (100..140).collect();
        assert_eq!(runtime.call_on(&code, &mut words), None);
        words.extend(constants);
        assert!(runtime.logged("word").into_iter().map(|word| word as u64).eq(words));
    });
}

#[test]
fn a_lazy_call_resolves_once_and_may_fail_to() {
    in_every_mode(|runtime| {
        let callee = runtime.compile(&thrower());
        let code = runtime.compile(&catcher(Callee::Lazy(callee.entry), 2));
        runtime.refuses.set(true);
        assert_eq!(runtime.call(&code, 2), Some(200));
        assert_eq!(runtime.logged("site"), [2]);
        runtime.refuses.set(false);
        assert_eq!([2, 3, 4].map(|n| runtime.call(&code, n)), [4, 300, 8].map(Some));
        assert_eq!(runtime.logged("resolve"), [callee.entry; 2]);
    });
}

#[test]
fn slow_paths_keep_every_register() {
    in_every_mode(|runtime| {
        let allocate = |builder: &mut Builder, header| {
            builder.define(Int, |to| Inst::Allocate {
                to,
                class: 20,
                size: 32,
                header,
                site: Site(2),
            });
        };
        runtime.context.stack_limit.store(usize::MAX, Relaxed);
        under_pressure(runtime, |builder, _| builder.push(Inst::Poll { site: Site(1) })).unwrap();
        under_pressure(runtime, |builder, _| allocate(builder, 7)).unwrap();
        under_pressure(runtime, |builder, _| allocate(builder, 1 << 40)).unwrap();
        under_pressure(runtime, |builder, object| builder.push(Inst::WriteBarrier { object }))
            .unwrap();
        let calls = ["poll", "refill", "remember"].map(|hook| runtime.logged(hook).len());
        assert_eq!(calls, [1, 1, 1]);
        assert_eq!((runtime.heap[0].get(), runtime.heap[4].get()), (7, 1 << 40));

        runtime.refuses.set(true);
        runtime.context.stack_limit.store(usize::MAX, Relaxed);
        assert_eq!(
            under_pressure(runtime, |builder, _| builder.push(Inst::Poll { site: Site(1) })),
            None
        );
        assert_eq!(under_pressure(runtime, |builder, _| allocate(builder, 7)), None);
        assert_eq!((runtime.logged("site"), runtime.logged("refill")), (vec![1, 2], vec![20, 20]));
    });
}

#[test]
fn a_barrier_reports_only_a_watched_object() {
    in_every_mode(|runtime| {
        let (mut builder, object) = Builder::new();
        builder.push(Inst::WriteBarrier { object });
        let code = runtime.compile(&builder.finish(&[object]));
        let watched = 1 << (8 * WATCHED_OFFSET);
        runtime.call_on(&code, &mut [!(0xff * watched)]);
        let object = runtime.call_on(&code, &mut [watched]).unwrap();
        assert_eq!(runtime.logged("remember"), [object]);
    });
}

#[test]
fn values_survive_calls_of_rust() {
    in_every_mode(|runtime| {
        for leaf in [false, true] {
            let native = |builder: &mut Builder, memory| {
                builder.push(Inst::Native {
                    call: reversal(&[memory], 1),
                    results: Registers::new(),
                    leaf,
                });
            };
            under_pressure(runtime, native).unwrap();
        }
    });
}

#[test]
fn rust_may_enter_again_and_unwinding_stops_there() {
    unsafe extern "C" fn enter(context: *const Context, entry: usize, words: *mut u64) -> bool {
        let runtime = Runtime::note(context, "enter", entry);
        // SAFETY: the test passes one word, and the entry of a function that takes it.
        unsafe {
            *words = runtime.machine.enter(&*context, entry, *words as usize).unwrap_or(99) as u64;
        }
        true
    }
    in_every_mode(|runtime| {
        let inner = runtime.compile(&thrower());
        let (mut builder, n) = Builder::new();
        let call =
            Box::new(NativeCall { function: enter, data: inner.entry, ..*reversal(&[n], 2) });
        let result =
            builder.define(Int, |to| Inst::Native { call, results: [to][..].into(), leaf: false });
        let sum = builder.binary(BinaryOp::Add, result, Source::Reg(n));
        let code = runtime.compile(&builder.finish(&[sum]));
        assert_eq!([2, 3].map(|n| runtime.call(&code, n)), [Some(6), Some(102)]);
    });
}

#[test]
fn endless_recursion_stops_at_the_limit_whatever_the_frame() {
    in_every_mode(|runtime| {
        let stack = Stack::new(2 << 20).unwrap();
        let limit = stack.bottom() + (64 << 10);
        runtime.context.stack_limit.store(limit, Relaxed);
        for scratch_size in [0, 900, 70_000, 1_000_000] {
            let mut function = caller(Callee::Itself, 1);
            function.scratch_size = scratch_size;
            let code = runtime.compile(&function);
            assert_eq!(runtime.machine.on_stack(&stack, || runtime.call(&code, 0)), None);
            let depth = limit - runtime.logged("poll")[0];
            assert!((1..scratch_size as usize + 64).contains(&depth), "{depth}");
            assert_eq!(runtime.logged("site")[..2], [ENTRY_SITE.0 as usize, 1]);
            runtime.log.take();
        }
    });
}

#[test]
fn a_closure_runs_on_the_stack_and_its_panic_comes_back() {
    let (machine, stack) = (Machine::new().unwrap(), Stack::new(1 << 20).unwrap());
    let here = || std::hint::black_box(&std::hint::black_box(0u8)) as *const u8 as usize;
    let panics = || machine.on_stack(&stack, || std::panic::resume_unwind(Box::new(7u8)));
    let payload = std::panic::catch_unwind(std::panic::AssertUnwindSafe(panics)).unwrap_err();
    assert_eq!(payload.downcast_ref(), Some(&7u8));
    let nested = machine.on_stack(&stack, || machine.on_stack(&stack, here));
    assert!((stack.bottom()..stack.top()).contains(&nested));
    assert!(Stack::new(usize::MAX).is_err());
}

#[test]
fn freed_code_makes_room_for_more() {
    in_every_mode(|runtime| {
        let (first, second) = (runtime.compile(&thrower()), runtime.compile(&thrower()));
        let entry = first.entry;
        assert_eq!(runtime.call(&first, 2), Some(4));
        runtime.free(first);
        let third = runtime.compile(&reverser(&[Int]));
        assert_eq!(third.entry, entry);
        assert_eq!((runtime.call(&second, 2), runtime.call(&third, 2)), (Some(4), Some(2)));
    });
}

#[test]
fn limits_are_errors() {
    let machine = Machine::new().unwrap();
    let error = |mut function| machine.compile(&mut function, Effort::Quick).err();
    let most = Host::CONVENTION.integers.len() + OVERFLOW_WORDS;
    assert_eq!(error(reverser(&vec![Int; most])), None);
    assert_eq!(error(reverser(&vec![Int; most + 1])), Some(CompileError::TooManyRegisters));
    let function = Function { register_count: usize::MAX, ..thrower() };
    assert_eq!(error(function), Some(CompileError::TooManyRegisters));
    let function = Function { scratch_size: (1 << 22) + 1, ..thrower() };
    assert_eq!(error(function), Some(CompileError::FrameTooLarge));
    while machine.memory.allocate(1 << 20).or_else(|| machine.memory.allocate(1)).is_some() {}
    assert_eq!(error(thrower()), Some(CompileError::OutOfCodeMemory));
}
