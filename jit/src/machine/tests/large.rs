//! Functions and frames too large for the short forms of jumps and offsets.

use std::sync::atomic::Ordering::Relaxed;

use RegClass::{Float, Int};

use super::calls::thrower;
use super::*;

const CONSTANT: u64 = 0x0123_4567_89ab_cdef;

/// Goes round a loop over many polls, with every kind of jump, constant and slow path at its
/// start, and each way out at its end.
fn long_loop(callee: Callee, polls: usize) -> Function {
    let (mut builder, memory) = Builder::new();
    let (head, state) = builder.block(&[Int]);
    let (start, count) = (builder.load(Int, word(memory, 0)), state[0]);
    builder.jump(head, &[start]);
    builder.current = head;
    builder.push(Inst::Poll { site: Site(1) });
    let condition = test(IntTest::Eq, count, Source::Imm(77));
    builder.push(Inst::Guard { condition, fails_if: true, trap: reversal(&[count], 2) });
    for (position, class) in [(1, Int), (2, Float)] {
        let constant = builder.constant(class, CONSTANT);
        builder.store(constant, word(memory, position));
    }
    let bit = builder.binary(BinaryOp::And, count, Source::Imm(256));
    let tests = [(IntTest::Eq, bit, 0), (IntTest::Ne, count, 0), (IntTest::Lt, count, 200)];
    let mut exits = tests.map(|(how, a, b)| builder.branch(test(how, a, Source::Imm(b)))).to_vec();
    let (body, cased) = (builder.block(&[]).0, builder.block(&[]).0);
    let cases = (100..110).map(|key| (key, cased)).collect();
    builder.end(Terminator::Switch { value: count, cases, default: body });
    exits.push(cased);

    builder.current = body;
    let lazy = builder.branch(test(IntTest::Ne, count, Source::Imm(50)));
    (0..polls).for_each(|_| builder.push(Inst::Poll { site: Site(1) }));
    let next = builder.binary(BinaryOp::Sub, count, Source::Imm(1));
    builder.jump(head, &[next]);
    builder.current = lazy;
    builder.end(Terminator::TailCall { callee, arguments: [count][..].into() });
    for (number, exit) in (0..).zip(exits) {
        builder.current = exit;
        builder.function.blocks[exit.index()].cold = true;
        let result = builder.constant(Int, number);
        builder.give(&[result]);
    }
    builder.function
}

#[test]
fn functions_of_over_32_kilobytes_and_over_a_megabyte_run() {
    let runtime = Runtime::new(Machine::new().unwrap(), Effort::Quick);
    let callee = Callee::Lazy(runtime.compile(&thrower()).entry);
    for size in [32 << 10, 1 << 20] {
        let code = runtime.compile(&long_loop(callee, size / 20));
        assert!(code.range.len() > size);
        runtime.context.stack_limit.store(usize::MAX, Relaxed);
        let cases = [(256, Some(0)), (2, Some(1)), (200, Some(2)), (110, Some(3)), (78, None)];
        for (count, result) in cases.into_iter().chain([(51, Some(100)), (50, Some(100))]) {
            let mut words = [count, 0, 0];
            assert_eq!(runtime.call_on(&code, &mut words), result, "{count}");
            assert_eq!(words[1..], [CONSTANT; 2]);
        }
        assert_eq!(["poll", "resolve"].map(|hook| runtime.logged(hook).len()), [1, 1]);
        runtime.log.take();
    }
}

#[test]
fn a_frame_of_over_64_kilobytes_keeps_its_slots_and_its_scratch_memory() {
    const VALUES: usize = 100;
    in_every_mode(|runtime| {
        let (mut builder, memory) = Builder::new();
        builder.function.scratch_size = 100_008;
        let load = |at| builder.load([Int, Float][at % 2], word(memory, at));
        let values: Vec<_> = (0..VALUES).map(load).collect();
        let far = Address::of(Base::Scratch, 100_000);
        builder.store(values[4], far);
        let (call, results) = (reversal(&values[1..3], 1), Registers::new());
        let handler = builder.catch(Inst::Native { call, results, leaf: false });
        builder.give(&[memory]);

        builder.current = handler;
        for (position, &value) in values.iter().rev().enumerate() {
            builder.store(value, word(memory, position));
        }
        let condition = test(IntTest::Eq, values[0], Source::Imm(0));
        builder.push(Inst::Guard { condition, fails_if: false, trap: reversal(&values, 2) });
        let index = Some((values[2], 3));
        let result = builder.load(Int, Address { index, offset: far.offset - 16, ..far });
        let code = runtime.compile(&builder.finish(&[result]));

        let mut words: Vec<u64> = (0..VALUES as u64).collect();
        assert_eq!(runtime.call_on(&code, &mut words), Some(4));
        assert!(words.iter().rev().copied().eq(0..VALUES as u64));
        runtime.log.take();
        assert_eq!(runtime.call_on(&code, &mut (2..2 + VALUES as u64).collect::<Vec<_>>()), None);
        assert!(runtime.logged("word").into_iter().skip(2).eq(2..2 + VALUES));
    });
}
