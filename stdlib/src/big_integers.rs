//! Arithmetic on integers of any size, for `BigInt`.
//!
//! A number travels as the bytes of a `String`, which the collector already knows how to keep. One
//! that fits an `i64` is its eight bytes. Any other is the 64-bit words of its magnitude, followed
//! by a byte that is 1 if it is negative. All is little-endian.

use num_bigint::{BigInt, Sign};
use philia_ir::Type;
use philia_jit::{Call, Native, Reply, Thrown};

use crate::big_steps::Steps;

const BIG: Type = Type::STRING;
const INT: Type = Type::INT64;

/// The most bits that a shift or a power may make. The library checks this first.
const BIT_LIMIT: u64 = 1 << 32;

/// An operation takes a few times the size of its numbers, outside the heap. From this size on it
/// first asks whether there is room.
const LARGE_BYTES: u64 = 1 << 20;
const COPIES: u64 = 4;

pub(crate) const NATIVES: &[Native] = &[
    Native::new("big_from_int", &[INT], BIG, |call| Ok(call.int(0).to_le_bytes().to_vec().into())),
    Native::new("big_small", &[BIG], INT, |call| Ok(small_or_sign(call.string(0)).into())),
    Native::new("big_low_bits", &[BIG], INT, |call| Ok(low_bits(call.string(0)).into())),
    Native::new("big_compare", &[BIG, BIG], INT, |call| {
        Ok((big(call, 0)?.cmp(&big(call, 1)?) as i64).into())
    }),
    Native::new("big_add", &[BIG, BIG], BIG, |call| sum(call, false)),
    Native::new("big_subtract", &[BIG, BIG], BIG, |call| sum(call, true)),
    Native::new("big_multiply", &[BIG, BIG], BIG, multiply),
    Native::new("big_divide", &[BIG, BIG], BIG, |call| reply(divide(call)?.0)),
    Native::new("big_remainder", &[BIG, BIG], BIG, |call| reply(divide(call)?.1)),
    Native::new("big_and", &[BIG, BIG], BIG, |call| reply(big(call, 0)? & big(call, 1)?)),
    Native::new("big_or", &[BIG, BIG], BIG, |call| reply(big(call, 0)? | big(call, 1)?)),
    Native::new("big_xor", &[BIG, BIG], BIG, |call| reply(big(call, 0)? ^ big(call, 1)?)),
    Native::new("big_shift", &[BIG, INT], BIG, shift),
    Native::new("big_power", &[BIG, INT], BIG, power),
    Native::new("big_square_root", &[BIG], BIG, |call| {
        reply(steps(call).square_root(big(call, 0)?.magnitude())?.into())
    }),
    Native::new("big_width", &[BIG], INT, |call| Ok((big(call, 0)?.bits() as i64).into())),
    Native::new("big_count_ones", &[BIG], INT, |call| {
        Ok((big(call, 0)?.magnitude().count_ones() as i64).into())
    }),
    Native::new("big_trailing_zeros", &[BIG], INT, |call| {
        Ok((big(call, 0)?.trailing_zeros().unwrap_or(0) as i64).into())
    }),
    Native::new("big_digits", &[BIG, INT], Type::STRING, |call| {
        require_room(call, 2 * call.string(0).len() as u64)?;
        Ok(steps(call).digits(big(call, 0)?.magnitude(), base(call)?)?.into())
    }),
    Native::new("big_from_digits", &[Type::STRING, INT], BIG, |call| {
        let (digits, base) = (call.string(0), base(call)?);
        if digits.iter().any(|&digit| u32::from(digit) >= base) {
            return Err(call.argument_error("a digit is too large for its base"));
        }
        reply(steps(call).number_of_digits(digits, base)?.into())
    }),
];

fn encode(number: &BigInt) -> Vec<u8> {
    if let Ok(small) = i64::try_from(number) {
        return small.to_le_bytes().to_vec();
    }
    let mut bytes = vec![0; 8 * number.iter_u64_digits().len() + 1];
    let (words, sign) = bytes.as_chunks_mut();
    words.iter_mut().zip(number.iter_u64_digits()).for_each(|(to, word)| *to = word.to_le_bytes());
    sign[0] = u8::from(number.sign() == Sign::Minus);
    bytes
}

fn sum(call: &Call, subtracts: bool) -> Result<Reply, Thrown> {
    require_room(call, call.string(0).len().max(call.string(1).len()) as u64)?;
    Ok(add_encoded(call.string(0), call.string(1), subtracts).into())
}

/// Decoding and encoding would each take longer than the addition.
fn add_encoded(a: &[u8], b: &[u8], subtracts: bool) -> Vec<u8> {
    let smalls = [a, b].map(|it| [small_or_sign(it).unsigned_abs().to_le_bytes()]);
    let mut terms =
        [(a, &smalls[0], false), (b, &smalls[1], subtracts)].map(|(bytes, small, flips)| {
            let words = if bytes.len() > 8 { bytes.as_chunks().0 } else { &small[..] };
            (words, (small_or_sign(bytes) < 0) != flips)
        });
    let value = |word: &[u8; 8]| u64::from_le_bytes(*word);
    let [first, second] = terms.map(|(words, _)| words.iter().rev().map(value));
    if first.len().cmp(&second.len()).then_with(|| first.cmp(second)).is_lt() {
        terms.reverse();
    }
    let [(larger, is_negative), (smaller, other_is_negative)] = terms;
    // To subtract is to add the complement and one.
    let mut carry = is_negative != other_is_negative;
    let flip = if carry { u64::MAX } else { 0 };
    let mut words = Vec::with_capacity(larger.len() + 2);
    let mut add = |a: u64, b: u64| {
        let total;
        (total, carry) = a.carrying_add(b ^ flip, carry);
        total.to_le_bytes()
    };
    words.extend(larger.iter().zip(smaller).map(|(a, b)| add(value(a), value(b))));
    words.extend(larger[smaller.len()..].iter().map(|a| add(value(a), 0)));
    words.push(add(0, 0));
    words.truncate(words.iter().rposition(|word| value(word) != 0).map_or(1, |last| last + 1));
    if let [only] = &words[..] {
        let magnitude = i128::from(value(only));
        return encode(&if is_negative { -magnitude } else { magnitude }.into());
    }
    let mut bytes = words.into_flattened();
    bytes.push(is_negative.into());
    bytes
}

fn decode(bytes: &[u8]) -> BigInt {
    let first = small_or_sign(bytes);
    if bytes.len() == 8 {
        return first.into();
    }
    let words = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
    BigInt::new(if first < 0 { Sign::Minus } else { Sign::Plus }, words)
}

/// The value of a number that fits an `i64`, and the sign of any other.
fn small_or_sign(bytes: &[u8]) -> i64 {
    match bytes.try_into() {
        Ok(word) => i64::from_le_bytes(word),
        Err(_) if bytes.last() == Some(&1) => -1,
        Err(_) => 1,
    }
}

/// The lowest 64 bits, in two's complement, of a number that does not fit an `i64`.
fn low_bits(bytes: &[u8]) -> i64 {
    let magnitude = bytes.first_chunk().map_or(0, |&word| i64::from_le_bytes(word));
    magnitude.wrapping_mul(small_or_sign(bytes))
}

fn big(call: &Call, position: usize) -> Result<BigInt, Thrown> {
    require_room(call, call.string(position).len() as u64)?;
    Ok(decode(call.string(position)))
}

fn require_room(call: &Call, bytes: u64) -> Result<(), Thrown> {
    if bytes < LARGE_BYTES {
        Ok(())
    } else {
        call.runtime().require_room((COPIES * bytes) as usize)
    }
}

fn reply(number: BigInt) -> Result<Reply, Thrown> {
    Ok(encode(&number).into())
}

fn steps<'a>(call: &'a Call) -> Steps<impl Fn() -> Result<(), Thrown> + 'a> {
    Steps::new(|| call.runtime().poll())
}

fn multiply(call: &Call) -> Result<Reply, Thrown> {
    let (a, b) = (big(call, 0)?, big(call, 1)?);
    let product = steps(call).multiply(a.magnitude(), b.magnitude())?;
    reply(BigInt::from_biguint(a.sign() * b.sign(), product))
}

/// The quotient, rounded towards zero, and the remainder.
fn divide(call: &Call) -> Result<(BigInt, BigInt), Thrown> {
    let (a, b) = (big(call, 0)?, big(call, 1)?);
    if b.sign() == Sign::NoSign {
        return Err(call.argument_error("the divisor is zero"));
    }
    let (quotient, rest) = steps(call).divide(a.magnitude(), b.magnitude())?;
    Ok((BigInt::from_biguint(a.sign() * b.sign(), quotient), BigInt::from_biguint(a.sign(), rest)))
}

fn base(call: &Call) -> Result<u32, Thrown> {
    match call.int(1) {
        base @ 2..=256 => Ok(base as u32),
        _ => Err(call.argument_error("the base must be from 2 to 256")),
    }
}

fn shift(call: &Call) -> Result<Reply, Thrown> {
    let (number, places) = (big(call, 0)?, call.int(1).unsigned_abs());
    if call.int(1) < 0 || number.sign() == Sign::NoSign {
        return reply(number >> places);
    }
    if places > BIT_LIMIT {
        return Err(call.argument_error("the shifted number is too large"));
    }
    require_room(call, places / 8)?;
    reply(number << places)
}

fn power(call: &Call) -> Result<Reply, Thrown> {
    let number = big(call, 0)?;
    match u32::try_from(call.int(1)) {
        Ok(power) if number.bits().saturating_mul(power.into()) <= BIT_LIMIT => {
            require_room(call, number.bits() * u64::from(power) / 8)?;
            let sign = if power % 2 == 0 { Sign::Plus } else { number.sign() };
            reply(BigInt::from_biguint(sign, steps(call).power(number.magnitude(), power)?))
        }
        _ => Err(call.argument_error("the power is too large")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sums_of_encodings_are_the_encodings_of_sums() {
        let near = |places| (-1..=1).map(move |offset| (BigInt::from(1) << places) + offset);
        let magnitudes = [0, 1, 63, 64, 65, 127, 128, 192].into_iter().flat_map(near);
        let numbers: Vec<BigInt> = magnitudes.flat_map(|it: BigInt| [-&it, it]).collect();
        for (a, b) in numbers.iter().flat_map(|a| numbers.iter().map(move |b| (a, b))) {
            assert_eq!(add_encoded(&encode(a), &encode(b), false), encode(&(a + b)), "{a} + {b}");
            assert_eq!(add_encoded(&encode(a), &encode(b), true), encode(&(a - b)), "{a} - {b}");
        }
    }

    #[test]
    fn numbers_around_each_power_of_two_survive_encoding() {
        for places in 0..200 {
            for offset in -1..=1 {
                let magnitude: BigInt = (BigInt::from(1) << places) + offset;
                for number in [-&magnitude, magnitude] {
                    let bytes = encode(&number);
                    assert_eq!(decode(&bytes), number);
                    assert_eq!(bytes.len() == 8, i64::try_from(&number).is_ok());
                }
            }
        }
    }
}
