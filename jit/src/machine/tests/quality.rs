//! Small questions about the code for typical functions.

use RegClass::{Float, Int};

use super::listings::listing;
use super::*;
use crate::machine::listing::{Architecture, Stage};

pub fn fibonacci() -> Function {
    let (mut builder, n) = Builder::new();
    let (join, result) = builder.block(&[Int]);
    let recurse = builder.branch(test(IntTest::Lt, n, Source::Imm(2)));
    builder.jump(join, &[n]);
    builder.current = recurse;
    let [a, b] = [1, 2].map(|step| {
        let arguments = [builder.binary(BinaryOp::Sub, n, Source::Imm(step))][..].into();
        let (callee, site) = (Callee::Itself, Site(1));
        builder.define(Int, |to| Inst::Call { callee, arguments, results: [to][..].into(), site })
    });
    let sum = builder.binary(BinaryOp::Add, a, Source::Reg(b));
    builder.jump(join, &[sum]);
    builder.current = join;
    builder.finish(&result)
}

/// Adds up half of each float of an array that begins with its length, as a naive front would.
pub fn sum_of_halves() -> Function {
    let (mut builder, array) = Builder::new();
    let (head, state) = builder.block(&[Int, Float, Int]);
    let (index, sum, unused) = (state[0], state[1], state[2]);
    let length = builder.load(Int, word(array, 0));
    let start = [builder.constant(Int, 0), builder.constant(Float, 0), length];
    builder.jump(head, &start);

    builder.current = head;
    let exit = builder.branch(test(IntTest::Lt, index, Source::Reg(length)));
    let bound = builder.load(Int, word(array, 0));
    let trap = reversal(&[array, index, builder.constant(Int, 1 << 50)], 1);
    let condition = test(IntTest::Below, index, Source::Reg(bound));
    builder.push(Inst::Guard { condition, fails_if: false, trap });
    let element = builder.load(Float, Address { index: Some((index, 3)), ..word(array, 1) });
    let half = builder.constant(Float, 0.5f64.to_bits());
    let mut float = |op, a, b| {
        builder.define(Float, |to| Inst::FloatBinary {
            op,
            width: Width::W64,
            to,
            a,
            b,
            reassociates: false,
        })
    };
    let term = float(FloatBinaryOp::Mul, half, element);
    let total = float(FloatBinaryOp::Add, sum, term);
    let next = builder.binary(BinaryOp::Add, index, Source::Imm(1));
    let unused = builder.binary(BinaryOp::Mul, unused, Source::Reg(index));
    builder.jump(head, &[next, total, unused]);

    builder.current = exit;
    let (op, width) = (FloatUnaryOp::ToInt, Width::W64);
    let result = builder.define(Int, |to| Inst::FloatUnary { op, width, to, a: sum });
    builder.finish(&[result])
}

/// Asserts a row of mnemonics for each architecture, leaving out AVX's prefix.
#[track_caller]
fn assert_code_has(function: &Function, rows: [&str; 2]) {
    for (&architecture, row) in Architecture::ALL.iter().zip(rows) {
        let text = listing(function, architecture, Stage::Assembly).to_string();
        let mnemonics = text.lines().filter_map(|line| line.split_whitespace().nth(1));
        let found: Vec<_> = mnemonics.map(|it| it.trim_start_matches('v')).collect();
        assert!(format!("^{}", found.join(" ")).contains(row), "{text}");
    }
}

#[test]
fn a_base_case_returns_without_a_frame() {
    in_every_mode(|runtime| {
        assert_eq!(runtime.call(&runtime.compile(&fibonacci()), 20), Some(6765))
    });
    assert_code_has(&fibonacci(), ["^cmp jge ret", "^cmp b.ge ret"]);
}

#[test]
fn a_counted_loop_has_no_move_and_takes_one_jump() {
    in_every_mode(|runtime| {
        let mut array = [3, 2f64.to_bits(), 4f64.to_bits(), 8f64.to_bits()];
        assert_eq!(runtime.call_on(&runtime.compile(&sum_of_halves()), &mut array), Some(7));
    });
    let rows = [
        "cmp jnb movsd mulsd addsd add cmp jl cvttsd2si",
        "ldr cmp b.hs add ldr fmov fmul fadd add cmp b.lt fcvtzs",
    ];
    assert_code_has(&sum_of_halves(), rows);
}

#[test]
fn products_shifts_and_tests_of_bits_fold_into_their_users() {
    let (mut builder, values) = Builder::with_parameters(&[Int; 3]);
    let product = builder.binary(BinaryOp::Mul, values[1], Source::Reg(values[2]));
    let sum = builder.binary(BinaryOp::Add, product, Source::Reg(values[0]));
    let scaled = builder.binary(BinaryOp::Shl, values[1], Source::Imm(3));
    let total = builder.binary(BinaryOp::Add, scaled, Source::Reg(sum));
    let bits = builder.binary(BinaryOp::And, total, Source::Imm(6));
    let (condition, otherwise) = (test(IntTest::Eq, bits, Source::Imm(0)), values[1]);
    let result = builder.define(Int, |to| Inst::Select { to, condition, then: total, otherwise });
    assert_code_has(
        &builder.finish(&[result]),
        ["imul add lea mov test cmov", "^madd add tst csel ret"],
    );
}

#[test]
fn a_loop_keeps_its_registers_among_calls() {
    let (mut builder, n) = Builder::new();
    let call = |builder: &mut Builder, value| {
        let (call, results) = (reversal(&[value], 1), Registers::new());
        builder.push(Inst::Native { call, results, leaf: false });
    };
    (0..3).for_each(|_| call(&mut builder, n));
    let (head, state) = builder.block(&[Int, Int]);
    builder.jump(head, &[n, n]);

    builder.current = head;
    let (latch, _) = builder.block(&[]);
    let usual = builder.branch(test(IntTest::Eq, state[0], Source::Imm(4)));
    builder.function.blocks[builder.current.index()].cold = true;
    (0..3).for_each(|_| call(&mut builder, n));
    builder.jump(latch, &[]);
    builder.current = usual;
    builder.jump(latch, &[]);

    builder.current = latch;
    let sum = builder.binary(BinaryOp::Add, state[1], Source::Reg(n));
    let count = builder.binary(BinaryOp::Sub, state[0], Source::Imm(1));
    let exit = builder.branch(test(IntTest::Ne, count, Source::Imm(0)));
    builder.jump(head, &[count, sum]);
    builder.current = exit;
    (0..3).for_each(|_| call(&mut builder, sum));

    let runtime = Runtime::new(Machine::new().unwrap(), Effort::Full);
    let function = builder.finish(&[sum]);
    assert_eq!(runtime.call(&runtime.compile(&function), 10), Some(110));
    assert_code_has(&function, ["nop cmp jz add add test jnz", "cmp b.eq add sub cbnz"]);
}

#[test]
fn a_function_prints_as_it_was_compiled() {
    let mut function = fibonacci();
    Machine::new().unwrap().compile(&mut function, Effort::Quick).unwrap();
    let expected = "\
b0(v0):
    branch lt.64(v0, 2) ? b1 : b2
b1():
    return (v0)
b2():
    v2 = sub.64 v0, 1
    v3 = call itself(v2) @1
    v4 = sub.64 v0, 2
    v5 = call itself(v4) @1
    v6 = add.64 v3, v5
    return (v6)
";
    assert_eq!(function.to_string(), expected);
}
