//! Every operation on edge values, with its operands in registers, in memory and as constants.

use RegClass::{Float, Int};

use super::*;

pub const WIDTHS: [Width; 2] = [Width::W32, Width::W64];

pub const INTEGERS: [i64; 32] = [
    0,
    1,
    2,
    3,
    5,
    7,
    8,
    9,
    10,
    31,
    32,
    64,
    127,
    128,
    255,
    641,
    0xffff,
    1_000_000_007,
    0x7fff_ffff,
    0x8000_0000,
    0xffff_ffff,
    1 << 32,
    0x0123_4567_89ab_cdef,
    i64::MAX,
    -1,
    -2,
    -7,
    -128,
    -129,
    -0x8000_0000,
    i64::MIN + 1,
    i64::MIN,
];

pub const FLOATS: [f64; 18] = [
    0.0,
    -0.0,
    0.5,
    -0.5,
    1.0,
    1.5,
    2.5,
    -3.7,
    1e-40,
    5e-324,
    9.223372036854776e18,
    -9.223372036854776e18,
    1e19,
    -1e30,
    f64::MAX,
    f64::INFINITY,
    f64::NEG_INFINITY,
    f64::NAN,
];

pub const BINARY: [BinaryOp; 15] = {
    use BinaryOp::*;
    [
        Add,
        Sub,
        Mul,
        And,
        Or,
        Xor,
        Shl,
        Lshr,
        Ashr,
        SignedMulHigh,
        UnsignedMulHigh,
        SignedDiv,
        UnsignedDiv,
        SignedRem,
        UnsignedRem,
    ]
};

pub const UNARY: [UnaryOp; 14] = {
    use {Scalar::*, UnaryOp::*};
    [
        Neg,
        Not,
        CountOnes,
        LeadingZeros,
        TrailingZeros,
        SwapBytes,
        SignExtend(I8),
        SignExtend(I16),
        SignExtend(I32),
        SignExtend(I64),
        ZeroExtend(I8),
        ZeroExtend(I16),
        ZeroExtend(I32),
        ZeroExtend(I64),
    ]
};

pub const FLOAT_BINARY: [FloatBinaryOp; 4] =
    [FloatBinaryOp::Add, FloatBinaryOp::Sub, FloatBinaryOp::Mul, FloatBinaryOp::Div];

pub const FLOAT_UNARY: [FloatUnaryOp; 7] = {
    use FloatUnaryOp::*;
    [Neg, Abs, Sqrt, Floor, Ceil, Trunc, Nearest]
};

pub const INT_TESTS: [IntTest; 10] = {
    use IntTest::*;
    [Eq, Ne, Lt, Le, Gt, Ge, Below, BelowEq, Above, AboveEq]
};

pub const FLOAT_TESTS: [FloatTest; 4] =
    [FloatTest::Eq, FloatTest::Ne, FloatTest::Lt, FloatTest::Le];

/// What a register holds.
#[derive(Clone, Copy)]
struct Kind(RegClass, Width);

const WORD: Kind = Kind(Int, Width::W64);

impl Kind {
    fn edges(self) -> Vec<u64> {
        match self {
            Kind(Int, _) => INTEGERS.map(|value| value as u64).to_vec(),
            Kind(_, width) => FLOATS.map(|value| model::bits(width, value)).to_vec(),
        }
    }
}

#[derive(Clone, Copy, Debug)]
enum Form {
    /// From a load with no other use.
    Folded,
    /// In a register that is still needed afterwards.
    Kept,
    Constant(u64),
}

/// Checks what `build` makes of two operands against `expect`, wherever that is defined.
fn check(
    runtime: &Runtime,
    (input, output): (Kind, Kind),
    build: impl Fn(&mut Builder, VReg, VReg) -> VReg,
    expect: impl Fn(u64, u64) -> Option<u64>,
) {
    let edges = input.edges();
    let mut forms = vec![[Form::Folded; 2], [Form::Kept; 2], [Form::Folded, Form::Kept]];
    forms.extend(edges.iter().map(|&bits| [Form::Kept, Form::Constant(bits)]));
    forms.extend(edges.iter().step_by(4).map(|&bits| [Form::Constant(bits), Form::Folded]));
    for forms in forms {
        let (mut builder, memory) = Builder::new();
        let operands = [0, 1].map(|position| match forms[position] {
            Form::Constant(bits) => builder.constant(input.0, bits),
            _ => builder.load(input.0, word(memory, position)),
        });
        let result = build(&mut builder, operands[0], operands[1]);
        builder.store(result, word(memory, 2));
        for position in (0..2).filter(|&position| matches!(forms[position], Form::Kept)) {
            builder.store(operands[position], word(memory, position));
        }
        let function = builder.finish(&[memory]);
        let code = runtime.compile(&function);
        let [left, right] = forms.map(|form| match form {
            Form::Constant(bits) => vec![bits],
            _ => edges.clone(),
        });
        for (a, b) in left.iter().flat_map(|&a| right.iter().map(move |&b| (a, b))) {
            let Some(expected) = expect(a, b) else { continue };
            let mut words = [a, b, 0];
            runtime.call_on(&code, &mut words).unwrap();
            let same_float = output.0 == Float && model::same_float(output.1, words[2], expected);
            assert!(
                words == [a, b, expected] || words[..2] == [a, b] && same_float,
                "{a:#x}, {b:#x}: {words:x?} for {expected:#x}\n{function}{}",
                disassemble(&code)
            );
        }
        runtime.free(code);
    }
}

#[test]
fn integer_operations() {
    in_every_mode(|runtime| {
        for width in WIDTHS {
            for op in BINARY.into_iter().filter(|&op| model::binary(op, width, 1, 1).is_some()) {
                let build = |builder: &mut Builder, a, b| {
                    builder.define(Int, |to| Inst::Binary { op, width, to, a, b: Source::Reg(b) })
                };
                check(runtime, (WORD, WORD), build, |a, b| model::binary(op, width, a, b));
            }
            for op in UNARY {
                let build = |builder: &mut Builder, _, a| {
                    builder.define(Int, |to| Inst::Unary { op, width, to, a })
                };
                check(runtime, (WORD, WORD), build, |_, a| Some(model::unary(op, width, a)));
            }
        }
    });
}

#[test]
fn division_by_a_constant() {
    let runtime = Runtime::new(Machine::new().unwrap(), Effort::Quick);
    let mut random = random::Random(1);
    for round in 0..600 {
        let divisor = if round < 200 { round - 100 } else { random.next() as i64 >> (round % 64) };
        for op in [BinaryOp::SignedDiv, BinaryOp::UnsignedDiv] {
            let (mut builder, a) = Builder::new();
            let quotient = builder.binary(op, a, Source::Imm(divisor));
            let code = runtime.compile(&builder.finish(&[quotient]));
            // The errors of a reciprocal are largest next to the largest multiples.
            let size = divisor.unsigned_abs().max(1);
            let top =
                [u64::MAX / (divisor as u64).max(1) * divisor as u64, (1 << 63) / size * size];
            for multiple in [top[0], top[1], top[1].wrapping_neg(), size, 0, random.next()] {
                for a in [-1, 0, 1].map(|step| multiple.wrapping_add_signed(step)) {
                    if let Some(expected) = model::binary(op, Width::W64, a, divisor as u64) {
                        let found = runtime.call(&code, a as usize);
                        assert_eq!(found, Some(expected as usize), "{op:?} {a:#x}, {divisor}");
                    }
                }
            }
        }
    }
}

#[test]
fn float_operations() {
    in_every_mode(|runtime| {
        for (width, other) in [(Width::W32, Width::W64), (Width::W64, Width::W32)] {
            let float = Kind(Float, width);
            for op in FLOAT_BINARY {
                let build = |builder: &mut Builder, a, b| {
                    builder.define(Float, |to| Inst::FloatBinary {
                        op,
                        width,
                        to,
                        a,
                        b,
                        reassociates: false,
                    })
                };
                check(runtime, (float, float), build, |a, b| {
                    Some(model::float_binary(op, width, a, b))
                });
            }
            let conversions = [
                (FloatUnaryOp::Resize, (Kind(Float, other), float)),
                (FloatUnaryOp::FromInt, (WORD, float)),
                (FloatUnaryOp::FromBits, (WORD, float)),
                (FloatUnaryOp::ToInt, (float, WORD)),
                (FloatUnaryOp::ToBits, (float, WORD)),
            ];
            for (op, kinds) in
                FLOAT_UNARY.map(|op| (op, (float, float))).into_iter().chain(conversions)
            {
                let build = |builder: &mut Builder, _, a| {
                    builder.define(kinds.1.0, |to| Inst::FloatUnary { op, width, to, a })
                };
                check(runtime, kinds, build, |_, a| Some(model::float_unary(op, width, a)));
            }
        }
    });
}

/// Gives 1 or 0 by one of the instructions that take a condition.
fn decide(builder: &mut Builder, way: usize, condition: Condition) -> VReg {
    let class = if way == 2 { Float } else { Int };
    let [then, otherwise] = [u64::MAX, 0].map(|bits| builder.constant(class, bits));
    let mask = match way {
        0 => return builder.define(Int, |to| Inst::Set { to, condition }),
        1 => builder.define(Int, |to| Inst::Select { to, condition, then, otherwise }),
        2 => {
            let a = builder.define(Float, |to| Inst::Select { to, condition, then, otherwise });
            let (op, width) = (FloatUnaryOp::ToBits, Width::W64);
            builder.define(Int, |to| Inst::FloatUnary { op, width, to, a })
        }
        _ => {
            let (join, parameters) = builder.block(&[Int]);
            let other = builder.branch(condition);
            // Whichever side is cold is jumped to.
            builder.function.blocks[builder.current.index()].cold = way == 4;
            builder.jump(join, &[then]);
            builder.current = other;
            builder.jump(join, &[otherwise]);
            builder.current = join;
            parameters[0]
        }
    };
    builder.define(Int, |to| Inst::Unary { op: UnaryOp::Neg, width: Width::W64, to, a: mask })
}

#[test]
fn conditions() {
    in_every_mode(|runtime| {
        for (width, way) in WIDTHS.into_iter().flat_map(|width| (0..5).map(move |way| (width, way)))
        {
            for test in INT_TESTS {
                let build = |builder: &mut Builder, a, b| {
                    decide(builder, way, Condition::Int { test, width, a, b: Source::Reg(b) })
                };
                check(runtime, (WORD, WORD), build, |a, b| {
                    Some(model::int_test(test, width, a, b).into())
                });
            }
            for test in FLOAT_TESTS {
                let build = |builder: &mut Builder, a, b| {
                    decide(builder, way, Condition::Float { test, width, a, b })
                };
                let expect = |a, b| Some(model::float_test(test, width, a, b).into());
                check(runtime, (Kind(Float, width), WORD), build, expect);
            }
        }
    });
}

#[test]
fn loads_and_stores_of_each_size() {
    use Scalar::*;
    in_every_mode(|runtime| {
        for (scalar, shift) in [I8, I16, I32, I64, F32, F64].into_iter().zip((0..4).cycle()) {
            for value in INTEGERS {
                let (mut builder, memory) = Builder::new();
                let index = Some((builder.load(Int, word(memory, 0)), shift));
                let at = |offset| Address { index, ..Address::of(Base::Reg(memory), offset) };
                let constant = builder.constant(scalar.class(), value as u64);
                builder.push(Inst::Store {
                    scalar,
                    from: Source::Reg(constant),
                    address: at(1000),
                });
                let address = builder.define(Int, |to| Inst::AddressOf { to, address: at(1008) });
                let address = Address { offset: -8, ..word(address, 0) };
                let loaded =
                    builder.define(scalar.class(), |to| Inst::Load { scalar, to, address });
                builder.push(Inst::Store { scalar, from: Source::Reg(loaded), address: at(64) });
                builder.store(loaded, word(memory, 1));
                let function = builder.finish(&[memory]);

                let mut found = [0x5555_5555_5555_5555; 140];
                found[0] = 3;
                let mut expected = found;
                model::interpret(&function, &mut expected);
                runtime.call_on(&runtime.compile(&function), &mut found);
                assert_eq!(found, expected, "{function}");
            }
        }
    });
}
