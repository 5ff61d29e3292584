//! Small questions about the code for typical functions.

use RegClass::{Float, Int};

use super::*;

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

/// The mnemonics, without AVX's prefix.
fn mnemonics(code: &Code) -> Vec<String> {
    let mnemonic =
        |line: &str| line.split_whitespace().nth(1).unwrap().trim_start_matches('v').into();
    disassemble(code).lines().map(mnemonic).collect()
}

#[test]
fn a_base_case_returns_without_a_frame() {
    in_every_mode(|runtime| {
        let code = runtime.compile(&fibonacci());
        assert_eq!(runtime.call(&code, 20), Some(6765));
        if runtime.effort == Effort::Full {
            assert_eq!(mnemonics(&code)[..3], ["cmp", "jge", "ret"], "{}", disassemble(&code));
        }
    });
}

#[test]
fn a_counted_loop_has_no_move_and_takes_one_jump() {
    in_every_mode(|runtime| {
        let code = runtime.compile(&sum_of_halves());
        let mut array = [3, 2f64.to_bits(), 4f64.to_bits(), 8f64.to_bits()];
        assert_eq!(runtime.call_on(&code, &mut array), Some(7));
        let expected = "nop cmp jnb movsd mulsd addsd add cmp jl cvttsd2si";
        let found = mnemonics(&code).join(" ");
        assert!(
            runtime.effort == Effort::Quick || found.contains(expected),
            "{}",
            disassemble(&code)
        );
    });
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
    let code = runtime.compile(&builder.finish(&[sum]));
    assert_eq!(runtime.call(&code, 10), Some(110));
    let found = mnemonics(&code).join(" ");
    assert!(found.contains("nop cmp jz add add test jnz"), "{}", disassemble(&code));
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
