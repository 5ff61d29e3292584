//! Calls of C functions.

use RegClass::{Float, Int};
use Scalar::*;

use super::calls::under_pressure;
use super::*;

/// Each kind of argument comes both in a register and on the stack.
#[rustfmt::skip]
extern "C" fn mixture(
    a: i8, b: u8, c: i16, d: f32, e: i32, f: i64, g: u16, h: i8, i: i64, j: i8, k: u16, l: i8, m: i32,
    n: i64, o: f64, p: f64, q: f64, r: f64, s: f64, t: f64, u: f64, v: f32, w: f32, x: f64,
) -> f32 {
    let all = [
        a.into(), b.into(), c.into(), d.into(), e.into(), f as f64, g.into(), h.into(), i as f64,
        j.into(), k.into(), l.into(), m.into(), n as f64, o, p, q, r, s, t, u, v.into(), w.into(), x,
    ];
    weigh(all.into_iter())
}

fn weigh(values: impl Iterator<Item = f64>) -> f32 {
    values.zip(1..).map(|(value, weight)| value * f64::from(weight)).sum::<f64>() as f32
}

fn call_c(function: *const (), arguments: Vec<CValue>, result: Option<CValue>) -> Inst {
    Inst::CallC(Box::new(CCall { function: function as usize, arguments, result }))
}

#[test]
fn arguments_of_every_kind_reach_c_and_spare_the_scratch_memory() {
    let scalars = [
        I8, I8, I16, F32, I32, I64, I16, I8, I64, I8, I16, I8, I32, I64, F64, F64, F64, F64, F64,
        F64, F64, F32, F32, F64,
    ];
    let number =
        |at: usize| if [1, 6, 10].contains(&at) { 200 + at as i64 } else { -(at as i64) - 1 };
    in_every_mode(|runtime| {
        let (mut builder, memory) = Builder::new();
        builder.function.scratch_size = 8;
        let scratch = Address::of(Base::Scratch, 0);
        builder.store(memory, scratch);
        let argument = |(at, &scalar): (usize, &Scalar)| {
            let bits = match scalar {
                F32 => model::bits(Width::W32, number(at) as f64),
                F64 => model::bits(Width::W64, number(at) as f64),
                _ => model::unary(UnaryOp::ZeroExtend(scalar), Width::W64, number(at) as u64),
            };
            CValue {
                register: builder.constant(scalar.class(), bits),
                scalar,
                signed: number(at) < 0,
            }
        };
        let arguments = scalars.iter().enumerate().map(argument).collect();
        let result = builder.define(Float, |register| {
            call_c(mixture as _, arguments, Some(CValue { register, scalar: F32, signed: false }))
        });
        let memory = builder.load(Int, scratch);
        builder.store(result, word(memory, 0));
        let mut words = [u64::MAX];
        runtime.call_on(&runtime.compile(&builder.finish(&[memory])), &mut words);
        assert_eq!(words, [weigh((0..24).map(|at| number(at) as f64)).to_bits().into()]);
    });
}

#[test]
fn a_narrow_result_has_zeros_above_it_and_other_values_survive() {
    extern "C" fn negate(value: i64) -> i64 {
        -value
    }
    extern "C" fn note(context: *const Context) {
        Runtime::note(context, "c", 0);
    }
    in_every_mode(|runtime| {
        for scalar in [I8, I16, I32, I64] {
            let (mut builder, register) = Builder::new();
            let argument = CValue { register, scalar: I64, signed: true };
            let result = builder.define(Int, |register| {
                call_c(negate as _, vec![argument], Some(CValue { register, scalar, signed: true }))
            });
            let code = runtime.compile(&builder.finish(&[result]));
            assert_eq!(runtime.call(&code, 1), Some(usize::MAX >> (64 - 8 * scalar.size())));
        }
        let call = |builder: &mut Builder, _| {
            let register = builder.constant(Int, &raw const runtime.context as u64);
            builder.push(call_c(
                note as _,
                vec![CValue { register, scalar: I64, signed: false }],
                None,
            ));
        };
        under_pressure(runtime, call).unwrap();
        assert_eq!(runtime.logged("c"), [0]);
    });
}

#[test]
fn a_multiply_add_rounds_once_on_any_processor() {
    in_every_mode(|runtime| {
        for (width, small) in [(Width::W32, 0.5f64.powi(20)), (Width::W64, 0.5f64.powi(40))] {
            let (mut builder, memory) = Builder::new();
            let [a, b, c] = [0, 1, 2].map(|at| builder.load(Float, word(memory, at)));
            let result = builder.define(Float, |to| Inst::MultiplyAdd { width, to, a, b, c });
            builder.store(result, word(memory, 0));
            let mut words = [1.0 + small, 1.0 - small, -1.0].map(|it| model::bits(width, it));
            runtime.call_on(&runtime.compile(&builder.finish(&[memory])), &mut words);
            assert_eq!(words[0], model::bits(width, -small * small));
        }
    });
}
