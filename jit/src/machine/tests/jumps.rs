//! Switches and tail calls.

use std::sync::atomic::Ordering::Relaxed;

use RegClass::{Float, Int};

use super::calls::{catcher, thrower};
use super::*;

/// Gives one more than the position of its argument among `keys`, or zero.
pub fn lookup(keys: &[i64]) -> Function {
    let (mut builder, value) = Builder::new();
    let arms: Vec<_> = (0..=keys.len()).map(|_| builder.block(&[]).0).collect();
    let cases = keys.iter().copied().zip(arms[1..].iter().copied()).collect();
    builder.end(Terminator::Switch { value, cases, default: arms[0] });
    for (number, arm) in (0..).zip(arms) {
        builder.current = arm;
        let result = builder.constant(Int, number);
        builder.give(&[result]);
    }
    builder.function
}

#[test]
fn a_switch_finds_each_key_and_has_a_table_if_they_are_dense() {
    let (least, most) = (i64::MIN, i64::MAX);
    let sets: [(&[i64], usize); 6] = [
        (&[], 0),
        (&[3, 1, 2], 0),
        (&[5, -2, 0, 1, 3], 1),
        (&[most, least, 0, 1 << 40, -77, 1000], 0),
        (&[least, least + 1, least + 2, least + 4, most, most - 1, most - 3, most - 5], 2),
        (&(0..500).map(|key| 3 * key).collect::<Vec<_>>(), 1),
    ];
    in_every_mode(|runtime| {
        for (keys, tables) in sets {
            let mut function = lookup(keys);
            let code = runtime.machine.compile(&mut function, runtime.effort).unwrap();
            assert_eq!(function.to_string().matches("table").count(), tables, "{function}");
            for key in
                keys.iter().chain(&[7]).flat_map(|key| [-1, 0, 1].map(|it| key.wrapping_add(it)))
            {
                let expected = keys.iter().position(|&it| it == key).map_or(0, |at| at + 1);
                assert_eq!(runtime.call(&code, key as usize), Some(expected), "{key}");
            }
        }
    });
}

#[test]
fn a_tail_call_leaves_no_frame_and_resolves_its_own_jump() {
    in_every_mode(|runtime| {
        let callee = runtime.compile(&thrower());
        for way in 0..3 {
            let (mut builder, n) = Builder::new();
            builder.function.scratch_size = 70_000 * way;
            let address = Callee::Register(builder.constant(Int, callee.entry as u64));
            let callee =
                [Callee::Address(callee.entry), address, Callee::Lazy(callee.entry)][way as usize];
            let next = builder.binary(BinaryOp::Add, n, Source::Imm(2));
            builder.end(Terminator::TailCall { callee, arguments: [next][..].into() });
            let middle = runtime.compile(&builder.function);
            let outer = runtime.compile(&catcher(Callee::Address(middle.entry), 5));
            if way == 2 {
                runtime.refuses.set(true);
                assert_eq!(runtime.call(&outer, 2), Some(200));
                runtime.refuses.set(false);
                runtime.log.take();
            }
            assert_eq!([2, 3, 4].map(|n| runtime.call(&outer, n)), [8, 300, 12].map(Some));
            assert_eq!(runtime.logged("site"), [1, 5]);
            assert_eq!(runtime.logged("resolve").len(), usize::from(way == 2));
            runtime.log.take();
        }
    });
}

#[test]
fn tail_calls_with_many_arguments_take_no_stack_and_poll() {
    const ROUNDS: usize = 50_003;
    in_every_mode(|runtime| {
        let (mut builder, mut arguments) =
            Builder::with_parameters(&[[Int; 21], [Float; 21]].concat());
        let again = builder.branch(test(IntTest::Eq, arguments[0], Source::Imm(0)));
        builder.give(&[arguments[1]]);
        builder.current = again;
        arguments[0] = builder.binary(BinaryOp::Sub, arguments[0], Source::Imm(1));
        arguments[1..21].rotate_left(1);
        arguments[21..].rotate_left(1);
        builder.end(Terminator::TailCall { callee: Callee::Itself, arguments });
        let callee = Callee::Lazy(runtime.compile(&builder.function).entry);

        let (mut builder, n) = Builder::new();
        let mut arguments: Registers =
            (0..42).map(|at| builder.constant([Int, Float][at / 21], at as u64)).collect();
        arguments[0] = n;
        builder.end(Terminator::TailCall { callee, arguments });
        let code = runtime.compile(&builder.function);
        let stack = Stack::new(256 << 10).unwrap();
        runtime.context.stack_limit.store(usize::MAX, Relaxed);
        let result = runtime.machine.on_stack(&stack, || runtime.call(&code, ROUNDS));
        assert_eq!((result, runtime.logged("poll").len()), (Some(1 + ROUNDS % 20), 1));
    });
}
