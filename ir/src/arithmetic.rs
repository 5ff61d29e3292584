//! The meaning of the arithmetic opcodes, for constant folding and the interpreter.

use crate::opcode::Op;
use crate::types::{Class, Primitive, Store, Type};

/// Whether the opcode's first operand is the type to convert to.
pub fn is_conversion(op: Op) -> bool {
    use Op::*;
    matches!(
        op,
        TruncInt | SextInt | ZextInt | Bitcast | IntToFloat | FloatToInt | FloatExtend | FloatTrunc
    )
}

pub fn is_comparison(op: Op) -> bool {
    use Op::*;
    matches!(
        op,
        EqInt | NeInt | SltInt | SleInt | UltInt | UleInt | EqFloat | NeFloat | LtFloat | LeFloat
    )
}

pub fn is_division(op: Op) -> bool {
    matches!(op, Op::SignedDiv | Op::UnsignedDiv | Op::SignedRem | Op::UnsignedRem)
}

/// The result's type, or `None` if the opcode does not accept operands of these types.
pub fn result_type(store: &Store, op: Op, operands: &[Type]) -> Option<Type> {
    use Op::*;
    if is_conversion(op) {
        let target = store.type_argument(operands[0])?;
        return converts(op, target, operands[1])?.then_some(target);
    }
    let first = operands[0].primitive()?;
    let is_float = first.class == Class::Float;
    let alike = operands.iter().all(|&ty| ty == operands[0]);
    let accepted = match op {
        ShlInt | LshrInt | AshrInt => !is_float && operands[1].primitive()?.class != Class::Float,
        SignedMulHigh | UnsignedMulHigh => alike && !is_float && first.bits == 64,
        SwapBytes => !is_float && first.bits >= 8,
        AddFloat | SubFloat | MulFloat | DivFloat | NegFloat | AbsFloat | Sqrt | Floor | Ceil
        | Trunc | Rint | EqFloat | NeFloat | LtFloat | LeFloat => alike && is_float,
        _ => alike && !is_float,
    };
    accepted.then_some(if is_comparison(op) { Type::BOOL } else { operands[0] })
}

fn converts(op: Op, target: Type, source: Type) -> Option<bool> {
    let (to, from) = (target.primitive()?, source.primitive()?);
    let integers = to.class != Class::Float && from.class != Class::Float;
    Some(match op {
        Op::TruncInt => integers && to.bits <= from.bits,
        Op::SextInt | Op::ZextInt => integers && to.bits >= from.bits,
        Op::Bitcast => to.bits == from.bits || (source == Type::BOOL && to.bits == 8),
        Op::IntToFloat => to.class == Class::Float && source == Type::INT64,
        Op::FloatToInt => target == Type::INT64 && from.class == Class::Float,
        Op::FloatExtend => (target, source) == (Type::FLOAT64, Type::FLOAT32),
        _ => (target, source) == (Type::FLOAT32, Type::FLOAT64),
    })
}

/// Computes an operation whose types [`result_type`] accepted. `operand` describes `a`, which for
/// a conversion is the value converted. `None` is a `DivideError`.
pub fn evaluate(op: Op, result: Primitive, operand: Primitive, a: u64, b: u64) -> Option<u64> {
    let bits = match (op, operand.class) {
        (Op::Bitcast, _) => a,
        (Op::IntToFloat, _) if result.bits == 32 => u64::from((a as i64 as f32).to_bits()),
        (Op::IntToFloat, _) => (a as i64 as f64).to_bits(),
        (_, Class::Float) if operand.bits == 32 => {
            float32(op, f32::from_bits(a as u32), f32::from_bits(b as u32))
        }
        (_, Class::Float) => float64(op, f64::from_bits(a), f64::from_bits(b)),
        _ => integer(op, operand.bits, a, b)?,
    };
    Some(bits & (u64::MAX >> (64 - result.bits)))
}

/// The low `width` bits as a signed number.
pub fn sign_extend(bits: u64, width: u32) -> i64 {
    (bits << (64 - width)) as i64 >> (64 - width)
}

fn integer(op: Op, width: u32, a: u64, b: u64) -> Option<u64> {
    let (x, y) = (sign_extend(a, width), sign_extend(b, width));
    let unused = 64 - width;
    Some(match op {
        Op::AddInt => a.wrapping_add(b),
        Op::SubInt => a.wrapping_sub(b),
        Op::MulInt => a.wrapping_mul(b),
        Op::NegInt => a.wrapping_neg(),
        Op::SignedMulHigh => ((i128::from(x) * i128::from(y)) >> 64) as u64,
        Op::UnsignedMulHigh => ((u128::from(a) * u128::from(b)) >> 64) as u64,
        Op::SignedDiv if y == -1 && x == i64::MIN >> unused => return None,
        Op::SignedDiv => x.checked_div(y)? as u64,
        Op::SignedRem if y == -1 => 0,
        Op::SignedRem => x.checked_rem(y)? as u64,
        Op::UnsignedDiv => a.checked_div(b)?,
        Op::UnsignedRem => a.checked_rem(b)?,
        Op::AndInt => a & b,
        Op::OrInt => a | b,
        Op::XorInt => a ^ b,
        Op::NotInt => !a,
        Op::ShlInt | Op::LshrInt if b >= 64 => 0,
        Op::ShlInt => a << b,
        Op::LshrInt => a >> b,
        Op::AshrInt => (x >> b.min(63)) as u64,
        Op::CountOnes => a.count_ones().into(),
        Op::LeadingZeros => (a.leading_zeros() - unused).into(),
        Op::TrailingZeros => a.trailing_zeros().min(width).into(),
        Op::SwapBytes => a.swap_bytes() >> unused,
        Op::EqInt => (a == b).into(),
        Op::NeInt => (a != b).into(),
        Op::SltInt => (x < y).into(),
        Op::SleInt => (x <= y).into(),
        Op::UltInt => (a < b).into(),
        Op::UleInt => (a <= b).into(),
        Op::TruncInt | Op::ZextInt => a,
        Op::SextInt => x as u64,
        _ => unreachable!("{op:?} takes no integer"),
    })
}

macro_rules! float_operations {
    ($name:ident, $float:ty) => {
        fn $name(op: Op, a: $float, b: $float) -> u64 {
            let result = match op {
                Op::AddFloat => a + b,
                Op::SubFloat => a - b,
                Op::MulFloat => a * b,
                Op::DivFloat => a / b,
                Op::NegFloat => -a,
                Op::AbsFloat => a.abs(),
                Op::Sqrt => a.sqrt(),
                Op::Floor => a.floor(),
                Op::Ceil => a.ceil(),
                Op::Trunc => a.trunc(),
                Op::Rint => a.round_ties_even(),
                Op::EqFloat => return (a == b).into(),
                Op::NeFloat => return (a != b).into(),
                Op::LtFloat => return (a < b).into(),
                Op::LeFloat => return (a <= b).into(),
                Op::FloatToInt => return a as i64 as u64,
                Op::FloatExtend => return f64::from(a).to_bits(),
                Op::FloatTrunc => return (a as f32).to_bits().into(),
                _ => unreachable!("{op:?} takes no float"),
            };
            result.to_bits().into()
        }
    };
}

float_operations!(float32, f32);
float_operations!(float64, f64);
