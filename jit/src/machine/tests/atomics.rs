//! Atomic operations: their values, and that threads lose none of them.

use std::sync::atomic::AtomicU64;

use RegClass::Int;

use super::arithmetic::INTEGERS;
use super::*;

pub const INTEGER_SCALARS: [Scalar; 4] = [Scalar::I8, Scalar::I16, Scalar::I32, Scalar::I64];

pub const ATOMIC: [AtomicOp; 11] = {
    use AtomicOp::*;
    [Exchange, Add, Sub, And, Nand, Or, Xor, Max, Min, UnsignedMax, UnsignedMin]
};

pub const ORDERINGS: [Ordering; 5] = {
    use Ordering::*;
    [Relaxed, Acquire, Release, AcquireRelease, Sequential]
};

#[test]
fn each_operation_agrees_with_the_model() {
    in_every_mode(|runtime| {
        let forms = INTEGER_SCALARS.into_iter().flat_map(|it| (0..14).map(move |form| (it, form)));
        for ((scalar, form), ordering) in forms.zip(ORDERINGS.into_iter().cycle()) {
            let (mut builder, address) = Builder::new();
            let (value, to) = (builder.load(Int, word(address, 1)), builder.register(Int));
            let replacement = builder.constant(Int, 0x1122_3344_5566_7788);
            let atomic = Atomic { scalar, ordering, address };
            let sequential = Atomic { ordering: Ordering::Sequential, ..atomic };
            builder.push(match form {
                11 => Inst::CompareAndSwap { atomic, to, expected: value, replacement },
                12 | 13 => Inst::AtomicLoad { atomic: sequential, to },
                _ => Inst::AtomicUpdate { op: ATOMIC[form], atomic, to, value },
            });
            builder.push(Inst::Fence { ordering });
            if form == 13 {
                builder.push(Inst::AtomicStore { atomic: sequential, from: value });
            }
            let function = builder.finish(&[to]);
            let code = runtime.compile(&function);
            for words in INTEGERS.iter().flat_map(|&a| INTEGERS.map(|b| [a as u64, b as u64])) {
                let (mut found, mut expected) = (words, words);
                let old = model::interpret(&function, &mut expected).map(|old| old as usize);
                let result = runtime.call_on(&code, &mut found);
                assert_eq!((result, found), (old, expected), "{words:x?}\n{function}");
            }
        }
    });
}

#[test]
fn threads_lose_no_update() {
    const ROUNDS: usize = 20_001;
    let words = [const { AtomicU64::new(0) }; 2];
    let count = |machine: Machine, bit: u64| {
        let (mut builder, memory) = Builder::new();
        for (position, op, value) in [(0, AtomicOp::Add, 1), (1, AtomicOp::Xor, bit)] {
            let address = builder.binary(BinaryOp::Add, memory, Source::Imm(8 * position));
            let atomic = Atomic { scalar: Scalar::I64, ordering: Ordering::Relaxed, address };
            let value = builder.constant(Int, value);
            builder.define(Int, |to| Inst::AtomicUpdate { op, atomic, to, value });
        }
        let runtime = Runtime::new(machine, Effort::Full);
        let code = runtime.compile(&builder.finish(&[memory]));
        (0..ROUNDS).for_each(|_| _ = runtime.call(&code, words.as_ptr() as usize));
    };
    std::thread::scope(|scope| {
        scope.spawn(|| count(baseline_machine(), 1));
        count(Machine::new().unwrap(), 2);
    });
    assert_eq!(words.map(AtomicU64::into_inner), [2 * ROUNDS as u64, 3]);
}
