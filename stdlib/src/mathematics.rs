//! Elementary functions of floats, and arithmetic that needs more than 64 bits.
//!
//! Exponentials and logarithms come from the system's library, which rounds them correctly almost
//! always. The circular functions come from `libm`, whose last bit agrees with Julia's more often.

use std::hash::{BuildHasher, RandomState};

use philia_ir::Type;
use philia_jit::Native;

const FLOAT: Type = Type::FLOAT64;
const WORD: Type = Type::UINT64;

macro_rules! unary {
    ($name:literal, $function:expr) => {{
        extern "C" fn function(x: f64) -> f64 {
            $function(x)
        }
        Native::of_float($name, function)
    }};
}

macro_rules! binary {
    ($name:literal, $function:expr) => {{
        extern "C" fn function(x: f64, y: f64) -> f64 {
            $function(x, y)
        }
        Native::of_floats($name, function)
    }};
}

pub(crate) const NATIVES: &[Native] = &[
    unary!("exp", f64::exp),
    unary!("exp2", f64::exp2),
    unary!("exp10", |x| 10_f64.powf(x)),
    unary!("expm1", f64::exp_m1),
    unary!("log", f64::ln),
    unary!("log2", f64::log2),
    unary!("log10", f64::log10),
    unary!("log1p", f64::ln_1p),
    unary!("cbrt", libm::cbrt),
    unary!("sin", libm::sin),
    unary!("cos", libm::cos),
    unary!("tan", libm::tan),
    unary!("asin", libm::asin),
    unary!("acos", libm::acos),
    unary!("atan", libm::atan),
    unary!("sinh", f64::sinh),
    unary!("cosh", f64::cosh),
    unary!("tanh", f64::tanh),
    unary!("asinh", libm::asinh),
    unary!("acosh", libm::acosh),
    unary!("atanh", libm::atanh),
    binary!("atan2", libm::atan2),
    binary!("pow", f64::powf),
    binary!("hypot", f64::hypot),
    binary!("fmod", libm::fmod),
    binary!("remainder", libm::remainder),
    Native::pure("fma", &[FLOAT, FLOAT, FLOAT], FLOAT, |call| {
        Ok(call.float(0).mul_add(call.float(1), call.float(2)).into())
    }),
    Native::pure("ldexp", &[FLOAT, Type::INT64], FLOAT, |call| {
        let power = call.int(1).clamp(i16::MIN.into(), i16::MAX.into());
        Ok(libm::ldexp(call.float(0), power as i32).into())
    }),
    Native::pure("multiply_modulo", &[WORD, WORD, WORD], WORD, |call| {
        let product = u128::from(call.bits(0)) * u128::from(call.bits(1));
        Ok((product.checked_rem(call.bits(2).into()).unwrap_or(0) as u64).into())
    }),
    // The standard library keys each `RandomState` from the system's source of randomness.
    Native::new("entropy", &[], WORD, |_| Ok(RandomState::new().hash_one(()).into())),
];
